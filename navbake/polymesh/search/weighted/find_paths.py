"""The journey kernel: finds what is in reach, searches, refines where borders are crossed, and writes it down."""

import math

import numpy as np

from navbake.geometry.vectors import Triple, dot, minus, norm, point_to_z_up, position, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.nearest import Place, on_ground
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.find_paths import Scratch, is_in_range, next_number
from navbake.polymesh.search.nodes import root_of
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    BASE,
    COST,
    GOAL_DISTANCE,
    GOAL_INDEX,
    KNOTS_END,
    LINK,
    LOST,
    OFF_SURFACE,
    PARTIAL,
    PLAN_LENGTH,
    STATUS,
    STEPS_END,
    WASTE,
    Trail,
    add_knot,
    distance,
    finish_knots,
    list_views,
    name_steps,
)
from navbake.polymesh.search.polyanya import NO_WAY, OUT_OF_ROOM
from navbake.polymesh.search.weighted.heuristic import weigh_shortcuts
from navbake.polymesh.search.weighted.polyanya import explore
from navbake.polymesh.search.weighted.reachability import closest_reached, lay_links, list_stops, set_goal, survey
from navbake.polymesh.search.weighted.state import LINK_END, ON_BORDER, Board, place_at_root, price_at
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.tolerances import (
    CROSSINGS_PER_ROUTE,
    DENTS_IN_A_ROW,
    FINEST_CROSSING,
    GOOD_GAIN,
    ZOOM,
)
from navbake.support.arrays import Floats, Ints


@kernel
def find_journeys(
    mesh: QueryMesh,
    scratch: Scratch,
    board: Board,
    ways: Records,
    costs: Floats,
    ends: Floats,
    extents: SnapExtents,
    summaries: Floats,
    weighted: bool | None,
) -> int:
    """`find_routes`, for a start and any number of goals in each row of `ends`."""
    detail, state, knots_end, steps_end = mesh.detail, board.state[0], 0, 0
    state.tolerance, state.slack = detail.tolerance, detail.tolerance + DENTS_IN_A_ROW * mesh.concavity
    lay_links(board, ways, costs)
    for index in range(len(ends)):
        points, summary = ends[index], summaries[index]
        trail = Trail(scratch.trail.knots[knots_end:], scratch.trail.steps[steps_end:])
        status, steps, state.knots, summary[COST], summary[GOAL_INDEX] = BAD_POINT, 0, 0, 0.0, 0
        end = point_to_z_up(row(points, 0), detail.y_up)
        if is_in_range(row(points, 0)) and is_in_range(row(points, 1)):
            status, first = survey(detail, scratch.stack, scratch.searches, board, points, extents)
            if status == PARTIAL:
                _settle_for_nearest(detail, scratch.stack, board, points)
            if status != OFF_SURFACE:
                steps = _find_journey(mesh, scratch, board, first, trail, summary, weighted)
                if steps == OUT_OF_ROOM:
                    return index
                status, steps, end = (LOST, 0, end) if steps < 0 else (status, steps, row(trail.knots, state.knots - 1))
        summary[GOAL_DISTANCE] = distance(point_to_z_up(row(points, 1 + int(summary[GOAL_INDEX])), detail.y_up), end)
        summary[STATUS], summary[PLAN_LENGTH] = status, finish_knots(trail.knots, state.knots, detail.y_up)
        knots_end, steps_end = knots_end + state.knots, steps_end + steps
        summary[KNOTS_END], summary[STEPS_END], summary[WASTE] = knots_end, steps_end, 0
    return len(ends)


@helper
def _settle_for_nearest(detail: DetailMesh, stack: Ints, board: Board, points: Floats) -> None:
    """Makes the one goal the place in reach that is nearest to any of those asked for."""
    least, chosen, nearest = math.inf, 0, (-1, (0.0, 0.0, 0.0))
    for goal in range(len(points) - 1):
        asked = point_to_z_up(row(points, 1 + goal), detail.y_up)
        tried = closest_reached(detail, stack, board, asked, least)
        if tried[0] >= 0:
            least, chosen, nearest = distance(asked, tried[1]), goal, tried
    set_goal(detail, board, board.state[0].first_goal + chosen, nearest)


@helper
def _find_journey(
    mesh: QueryMesh, scratch: Scratch, board: Board, first: Place, trail: Trail, summary: Floats, weighted: bool | None
) -> int:
    """Writes the journey's trail, cost and goal. Returns its count of steps, or OUT_OF_ROOM, or NO_WAY."""
    detail, state = mesh.detail, board.state[0]
    corner, best, steps = detail.polygons[detail.owner[first[0]]].corner, math.inf, NO_WAY
    _take_bearings(board, first[1])
    crosses, length = False, 0.0
    while True:
        state.number = next_number(scratch)
        list_stops(detail, board, True)
        found = explore(board, scratch.heap, scratch.arrivals, trail.knots, corner, weighted)
        if found == OUT_OF_ROOM:
            return OUT_OF_ROOM
        cost = board.views[found].walked if found >= 0 else math.inf
        # While a search still gains much, its crossings may be a long way from their best, so it keeps its step.
        if state.knots == 0 or cost > (1 - GOOD_GAIN) * best:
            state.step /= ZOOM
        if cost < best - state.tolerance:
            best, steps = cost, list_views(board.views, found, trail)
            if steps < 0:
                return OUT_OF_ROOM
            summary[COST], length, crosses = _list_knots(detail, board, trail, steps, first[1])
            summary[GOAL_INDEX] = place_at_root(board.views[found].root) - state.first_goal
            name_steps(mesh, board.views, trail.steps, steps)
        if not crosses or state.step <= max(FINEST_CROSSING * length, state.tolerance):
            return steps


@helper
def _take_bearings(board: Board, start: Triple) -> None:
    """Notes the start and the nearest goal, and from them the `spacing` of the first places on borders.

    `step` is the widest gap between such places. It stays 0 until a border is seen that can be crossed.
    """
    state, least = board.state[0], math.inf
    state.start_x, state.start_y = xy(start)
    for goal in range(state.first_goal, state.last_goal):
        gap = norm(minus(position(board.places[goal]), xy(start)))
        if board.places[goal].polygon >= 0 and gap < least:
            least, (state.goal_x, state.goal_y) = gap, position(board.places[goal])
    state.spacing, state.step = max(least / CROSSINGS_PER_ROUTE, state.tolerance), 0.0
    weigh_shortcuts(board)


@helper
def _list_knots(detail: DetailMesh, board: Board, trail: Trail, steps: int, start: Triple) -> tuple[float, float, bool]:
    """Writes the knots of the listed views. Returns the cost, the length walked, and whether refining could help."""
    state, knots, tolerance = board.state[0], trail.knots, detail.tolerance
    count = fixed = add_knot(knots, 0, 1, start, 0, tolerance)
    cost, length, crosses, last_price = 0.0, 0.0, False, math.nan
    heading, was_on_border = (0.0, 0.0), False
    for step in range(1, steps):
        before, view = board.views[trail.steps[step - 1, BASE]], board.views[trail.steps[step, BASE]]
        if view.root == before.root:
            continue
        place, polygon = np.int64(place_at_root(view.root)), board.corners[before.corner].polygon
        is_link = place >= 0 and board.places[place].kind == LINK_END
        if place >= 0:
            at = board.places[place ^ 1 if is_link else place]
            point, on_border = (at.x, at.y, at.z), at.kind >= ON_BORDER
        else:
            point, on_border = (view.root_x, view.root_y, board.corners[view.root].z), False
        price, walk = price_at(board, before.corner), norm(minus(xy(point), root_of(before)))
        cost += walk * (1.0 if board.polygons[polygon].zone == state.lifted else price)
        if walk > tolerance:
            onward = (point[0] - before.root_x) / walk, (point[1] - before.root_y) / walk
            crosses |= was_on_border and (price != last_price or _could_cut(board, price, dot(heading, onward)))
            length, heading, was_on_border = length + walk, onward, on_border
        point = on_ground(detail, polygon, point) if on_border else point
        is_there = walk <= tolerance and (not is_link or abs(point[2] - knots[count - 1, 2]) <= tolerance)
        if not is_there or (step == steps - 1 and count == 1):
            fixed = fixed if price == last_price else count
            count, last_price = add_knot(knots, count, fixed, point, step, state.slack), price
        if is_link:
            knots[count - 1, LINK], cost = place // 2, cost + board.places[place ^ 1].toll
            end = board.places[place]
            count = fixed = add_knot(knots, count, count, (end.x, end.y, end.z), step, tolerance)
    state.knots = count
    return cost, length, crosses


@helper
def _could_cut(board: Board, price: float, turn_cosine: float) -> bool:
    """Whether ground of any other price is cheap enough to cut a corner through."""
    chord, least = math.sqrt(max(1 + turn_cosine, 0.0) / 2), math.inf
    for other in board.zones:
        least = least if other == price else min(least, other)
    return least * chord < price
