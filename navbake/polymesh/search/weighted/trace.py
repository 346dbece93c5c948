"""Writes the waypoints of a weighted path, from its traced nodes."""

from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    cross,
    distance3,
    dot,
    lerp3,
    minus,
    norm,
    position,
    position3,
    xy,
)
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.links.table import entry_factor, side_point
from navbake.polymesh.nearest import on_ground
from navbake.polymesh.query_mesh import DetailMesh, QueryMesh
from navbake.polymesh.search.nodes import INITIAL, root_of
from navbake.polymesh.search.path_buffers import (
    NO_LINK,
    SEARCH_NODE,
    PathBuffers,
    add_walk,
    point_of,
    set_link,
    set_waypoint,
)
from navbake.polymesh.search.weighted.state import AT_BORDER, AT_GOAL, AT_LINK, TURN, WeightedSearch

_SAME_PLACE = 1e-7
"""As a fraction of a link's width: the error of the place where it is crossed."""


@helper
def write_waypoints(
    mesh: QueryMesh, search: WeightedSearch, out: PathBuffers, steps: int, start: Triple
) -> tuple[int, float]:
    """Returns their count, and the path's cost."""
    _place_crossings(search, out, steps)
    nodes, edges, slack = search.nodes, search.edges, search.state[0].slack
    count, first, cost, near = set_waypoint(out.waypoints, 0, start, 0), 0, 0.0, slack
    for step in range(1, steps):
        index = out.corridor[step, SEARCH_NODE]
        node, window = nodes[index], search.windows[index]
        side, is_turn = window.segment - len(edges), node.kind == TURN
        if is_turn:
            point = position3(edges[node.edge])
        elif node.kind == AT_BORDER:
            point = on_ground(mesh.detail, edges[node.edge].polygon, _crossing_point(search, window))
        elif node.kind == AT_LINK:
            point = _on_side(mesh.detail, search.links.sides[side], window.t)
            near = max(near, slack + _SAME_PLACE * search.links.sides[side].length)
        elif node.kind == AT_GOAL:
            point = position3(search.goals[window.segment])
        else:
            continue
        count, first = (
            add_walk(mesh, nodes, out, count, first, step + (not is_turn), point, slack),
            step + (not is_turn),
        )
        is_repeat = distance3(point_of(out.waypoints[count - 2]), point) <= near
        if node.kind == AT_LINK:
            count -= is_repeat and (count == 2 or out.waypoints[count - 3].link != NO_LINK)
            cost += _add_link(mesh.detail, search, out, count, side, window.t, first)
            count += 1
        elif node.kind == AT_GOAL and count > 2 and out.waypoints[count - 3].link != NO_LINK:
            count -= is_repeat
    for index in range(count - 1):
        waypoint = out.waypoints[index]
        if waypoint.link == NO_LINK:
            length = norm(minus(xy(point_of(out.waypoints[index + 1])), xy(point_of(waypoint))))
            cost += search.zone_factors[waypoint.zone] * length
    return count, cost


@helper
def _place_crossings(search: WeightedSearch, out: PathBuffers, steps: int) -> None:
    """Sets the t of each crossing, from the goal back: the ray from the virtual root to the next waypoint has it."""
    target = (0.0, 0.0)
    for step in range(steps - 1, 0, -1):
        index = out.corridor[step, SEARCH_NODE]
        node, window = search.nodes[index], search.windows[index]
        if node.kind == AT_BORDER or node.kind == AT_LINK:
            child = out.corridor[step + 1, SEARCH_NODE]
            beyond = search.windows[child]
            window.t = beyond.t if search.nodes[child].kind == INITIAL else _ray_t(search, beyond, target)
            target = xy(_crossing_point(search, window))
        elif node.kind == AT_GOAL or node.kind == TURN:
            target = root_of(node)


@helper
def _ray_t(search: WeightedSearch, window: Record, target: Pair) -> float:
    if window.segment < len(search.edges):
        mark = search.segment_marks[window.segment]
        start, heading, length = position(search.edges[window.segment]), (mark.ux, mark.uy), mark.length
    else:
        side = search.links.sides[window.segment - len(search.edges)]
        start, heading, length = (side.ax, side.ay), (side.ux, side.uy), side.length
    along, aside = dot(minus(target, start), heading), abs(cross(heading, minus(target, start)))
    at = along + (window.foot - along) * clamp01(aside / (aside + window.depth))
    return clamp01(min(max(at, window.low), window.high) / length)


@helper
def _crossing_point(search: WeightedSearch, window: Record) -> Triple:
    edges = search.edges
    if window.segment >= len(edges):
        return side_point(search.links.sides[window.segment - len(edges)], window.t)
    return lerp3(position3(edges[window.segment]), position3(edges[edges[window.segment].next]), window.t)


@helper
def _on_side(detail: DetailMesh, side: Record, t: float) -> Triple:
    return on_ground(detail, side.polygon, side_point(side, t)) if 0 < t < 1 else side_point(side, t)


@helper
def _add_link(
    detail: DetailMesh, search: WeightedSearch, out: PathBuffers, count: int, side: int, t: float, step: int
) -> float:
    """Makes the last waypoint the start of a link, and writes its end. Returns its cost."""
    waypoint, end = out.waypoints[count - 1], _on_side(detail, search.links.sides[side ^ 1], t)
    set_link(waypoint, search.links, side)
    set_waypoint(out.waypoints, count, end, step)
    return entry_factor(search.links, search.link_costs, side) * distance3(point_of(waypoint), end)
