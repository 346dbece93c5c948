"""The places where a route may cross from one price to another.

Between them the search is exact. The first search spreads them thinly over every border that it sees. Each later one
has only a few, ever closer together, round the knots of the best route so far. They are made when first seen.
"""

import math

from navbake.geometry.vectors import Pair, cross, dot, lerp3, minus, norm, origin_distance, position, row, xy
from navbake.jit import helper
from navbake.polymesh.half_edges import clockwise, counter_clockwise
from navbake.polymesh.search.nodes import root_of, sees
from navbake.polymesh.search.weighted.state import BORDER_VERTEX, ON_BORDER, Board, offer, price_at, set_place
from navbake.polymesh.tolerances import BLUR, CROSSINGS_PER_EDGE, ZOOM
from navbake.support.arrays import Floats


@helper
def offer_crossings(board: Board, knots: Floats, index: int) -> None:
    """Offers each place on the borders of a view's polygon that the view sees."""
    corners, view, state = board.corners, board.views[index], board.state[0]
    corner, price = view.corner, price_at(board, view.corner)
    while True:
        edge = corners[corner]
        if edge.twin >= 0 and price_at(board, edge.twin) != price:
            for end in (corner, edge.next):
                if sees(view, position(corners[end]), 2 * state.slack):
                    _offer_walk(board, index, _vertex_place(board, knots, end), end, price)
            if price_at(board, edge.twin) < math.inf:
                first, last = _edge_places(board, knots, min(corner, edge.twin))
                for place in range(first, last):
                    if sees(view, position(board.places[place]), 2 * state.slack):
                        _offer_walk(board, index, place, edge.twin, price)
        corner = edge.next
        if corner == view.corner:
            return


@helper
def offer_way_out(board: Board, knots: Floats, index: int) -> None:
    """For a cone that meets cheaper ground, offers its nearest point, or a thin, dear strip is crossed askew."""
    state, cone = board.state[0], board.views[index]
    dear, cheap = price_at(board, board.views[cone.parent].corner), price_at(board, cone.corner)
    if cheap >= dear:
        return
    first, last = _edge_places(board, knots, min(cone.corner, board.corners[cone.corner].twin))
    added = state.places
    _add_on_edge(board, cone.corner, _share_nearest(board, cone.corner, root_of(cone)))
    if state.places == added:
        return
    foot = position(board.places[added])
    gap = norm(minus(foot, root_of(cone)))
    cost, is_useful = cone.walked + dear * gap, gap < ZOOM * state.step and sees(cone, foot, state.slack)
    for place in range(first, last):
        other = board.places[place]
        is_useful = is_useful and cost < other.best + cheap * norm(minus(foot, position(other))) - state.tolerance
    if is_useful:
        offer(board, cone.parent, added, cone.corner, cost)
    else:
        state.places = added


@helper
def _offer_walk(board: Board, index: int, place: int, corner: int, price: float) -> None:
    if place >= 0:
        view = board.views[index]
        offer(
            board, index, place, corner, view.walked + price * norm(minus(position(board.places[place]), root_of(view)))
        )


@helper
def _vertex_place(board: Board, knots: Floats, corner: int) -> int:
    """The place at a corner, or -1. The corners of a fan share one, unless banned ground parts them."""
    corners, state, notes = board.corners, board.state[0], board.notes
    if notes[corner].vertex_noted != state.number:
        at, place = corners[corner], -1
        if is_near_route(board, knots, position(at)) and _has_place(board):
            place, state.places = state.places, state.places + 1
            set_place(board.places, place, BORDER_VERTEX, at.polygon, (at.x, at.y, at.z))
        notes[corner].vertex_noted, notes[corner].vertex = state.number, place
        for is_clockwise in (True, False):
            other = corner
            while True:
                other = clockwise(corners, other) if is_clockwise else counter_clockwise(corners, other)
                if other < 0 or notes[other].vertex_noted == state.number or price_at(board, other) == math.inf:
                    break
                notes[other].vertex_noted, notes[other].vertex = state.number, place
    found: int = notes[corner].vertex
    return found


@helper
def is_near_route(board: Board, knots: Floats, point: Pair) -> bool:
    """Whether refining could move the best route to a point. With no route yet, it could."""
    count, reach = int(board.state[0].knots), ZOOM * board.state[0].step
    for leg in range(count - 1):
        if origin_distance(minus(xy(row(knots, leg)), point), minus(xy(row(knots, leg + 1)), point)) <= reach:
            return True
    return count == 0


@helper
def _edge_places(board: Board, knots: Floats, corner: int) -> tuple[int, int]:
    """The range of the places between the ends of an edge."""
    state, note = board.state[0], board.notes[corner]
    if note.edge_noted != state.number:
        note.edge_noted, note.first = state.number, state.places
        a, b = position(board.corners[corner]), position(board.corners[board.corners[corner].next])
        length = norm(minus(b, a))
        if state.knots == 0:
            parts = max(math.ceil(min(length / state.spacing, CROSSINGS_PER_EDGE)), 1)
            state.step = max(state.step, state.spacing, length / parts)
            for part in range(1, parts):
                _add_on_edge(board, corner, part / parts)
            start, goal = (state.start_x, state.start_y), (state.goal_x, state.goal_y)
            across = cross(minus(goal, start), minus(b, a))
            if across != 0:  # Refining only comes near the straight line, so a route straight across would waver.
                _add_on_edge(board, corner, cross(minus(goal, start), minus(start, a)) / across)
            for end in (start, goal):
                if origin_distance(minus(a, end), minus(b, end)) < ZOOM * state.step:
                    _add_on_edge(board, corner, _share_nearest(board, corner, end))
        for index in range(state.knots):
            knot = xy(row(knots, index))
            if origin_distance(minus(a, knot), minus(b, knot)) <= ZOOM * state.step:
                for shift in range(-ZOOM, ZOOM + 1):
                    _add_on_edge(board, corner, _share_nearest(board, corner, knot) + shift * state.step / length)
        note.last = state.places
    return note.first, note.last


@helper
def _share_nearest(board: Board, corner: int, point: Pair) -> float:
    a = position(board.corners[corner])
    edge = minus(position(board.corners[board.corners[corner].next]), a)
    return dot(minus(point, a), edge) / dot(edge, edge)


@helper
def _add_on_edge(board: Board, corner: int, share: float) -> None:
    """Adds a place this far along an edge, unless that is at an end or beyond."""
    state, a = board.state[0], board.corners[corner]
    b = board.corners[a.next]
    if min(share, 1 - share) * norm(minus(position(b), position(a))) > BLUR * state.tolerance and _has_place(board):
        set_place(board.places, state.places, ON_BORDER, a.polygon, lerp3((a.x, a.y, a.z), (b.x, b.y, b.z), share))
        state.places += 1


@helper
def _has_place(board: Board) -> bool:
    state = board.state[0]
    state.is_full |= state.places == len(board.places)
    return not state.is_full
