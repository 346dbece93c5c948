"""The cost of walks that are straight in plan, along the ground."""

import math

from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    cross,
    distance,
    distance3,
    dot,
    minus,
    point_to_z_up,
    position,
    position3,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.geodesic.graph import GroundGraph, GroundScratch, factor_of
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.local.edges import may_cross, neighbour
from navbake.polymesh.query_mesh import DetailMesh
from navbake.polymesh.search.path_buffers import BASE, NO_LINK, PathBuffers, point_of
from navbake.polymesh.search.path_heights import crossing_point, list_crossings, next_crossing
from navbake.support.arrays import Floats

NO_STEP = -1


@helper
def walk_cost(graph: GroundGraph, scratch: GroundScratch, start: Record, end: Record) -> float:
    """Between two places, each with its polygon. It is infinite if a wall is in the way."""
    if not find_steps(graph, scratch, start, end):
        return math.inf
    detail, a, b = graph.mesh.detail, position(start), position(end)
    cost, last, index, factor = 0.0, position3(start), 0, 0.0
    while index != NO_STEP:
        step = scratch.steps[index]
        until, index = 1.0 if step.next == NO_STEP else scratch.steps[step.next].entry, step.next
        if until > step.entry or factor == 0:
            base, factor = detail.polygons[step.polygon].base, factor_of(graph, step.polygon)
            length, last, _ = _follow(detail, base, a, b, (step.entry, until), last, scratch.crossings)
            cost += factor * length
    return cost + factor * distance3(last, position3(end))


@helper
def find_steps(graph: GroundGraph, scratch: GroundScratch, start: Record, end: Record) -> bool:
    """Chains the polygons of a walk in `scratch.steps`, from row 0, each with the t of its `entry`. False if blocked.

    It floods through every portal that the segment touches, so passing through a vertex is no special case.
    """
    mesh, steps, walked, a = graph.mesh, scratch.steps, scratch.walked, position(start)
    length, (x, y) = distance(a, position(end)), minus(position(end), a)
    heading = (x / length, y / length) if length > 0 else (1.0, 0.0)
    slack = graph.slack + _side_slack(graph, start) + _side_slack(graph, end)
    walked[-1] += 1
    steps[0].polygon, steps[0].entry, walked[start.polygon], done, count = start.polygon, 0.0, walked[-1], 0, 1
    while done < count and steps[done].polygon != end.polygon:
        first = edge = mesh.detail.polygons[steps[done].polygon].edge
        while True:
            near, far = _touched_interval(edge_from(mesh.edges, edge, a), heading, slack)
            if near <= length + slack and far >= steps[done].entry * length - slack:
                if may_cross(mesh, edge, graph.zone_factors) and walked[neighbour(mesh, edge)] != walked[-1]:
                    step, count = steps[count], count + 1
                    step.polygon, step.parent = neighbour(mesh, edge), done
                    step.entry, walked[step.polygon] = max(clamp01(near / length), steps[done].entry), walked[-1]
            edge = mesh.edges[edge].next
            if edge == first:
                break
        done += 1
    if done == count:
        return False
    steps[done].next = NO_STEP
    while done > 0:
        steps[steps[done].parent].next, done = done, steps[done].parent + 0
    return True


@helper
def _side_slack(graph: GroundGraph, place: Record) -> float:
    return float(graph.links.sides[place.side].slack) if place.side >= 0 else 0.0


@helper
def _touched_interval(edge: tuple[Pair, Pair], heading: Pair, slack: float) -> Pair:
    """How far along a line from the origin an edge meets it, first and last. If it never does, (inf, -inf)."""
    tail, head = cross(heading, edge[0]), cross(heading, edge[1])
    if min(tail, head) > slack or max(tail, head) < -slack:
        return math.inf, -math.inf
    one, other = dot(heading, edge[0]), dot(heading, edge[1])
    if max(abs(tail), abs(head)) <= slack:
        return min(one, other), max(one, other)
    at = one + (other - one) * clamp01(tail / (tail - head))
    return at, at


@helper
def _follow(
    detail: DetailMesh, base: int, a: Pair, b: Pair, interval: Pair, last: Triple, crossings: Records
) -> tuple[float, Triple, float]:
    """Follows an interval of t on a-b over a base polygon, from the point `last`. Returns the length, end and t."""
    length, done_t = 0.0, interval[0]
    listed = list_crossings(detail, base, a, b, interval, crossings)
    for _ in range(listed):
        index = next_crossing(detail, crossings, listed, done_t, distance(a, b))
        if index < 0:
            break
        entry = crossing_point(detail, crossings[index], a, b, max(done_t, crossings[index].entry))
        done_t = crossings[index].exit
        end = crossing_point(detail, crossings[index], a, b, done_t)
        length, last = length + distance3(last, entry) + distance3(entry, end), end
    return length, last, done_t


@kernel
def walked_costs(detail: DetailMesh, zone_factors: Floats, path: PathBuffers, crossings: Records) -> Pair:
    """What a finished path's walks cost in plan, and along the ground. Its links count for nothing."""
    waypoints, in_plan, on_ground = path.waypoints, 0.0, 0.0
    last = point_to_z_up(point_of(waypoints[0]), detail.y_up)
    for index in range(len(waypoints) - 1):
        waypoint, following = waypoints[index], waypoints[index + 1]
        a, end = xy(point_to_z_up(point_of(waypoint), detail.y_up)), point_to_z_up(point_of(following), detail.y_up)
        if waypoint.link != NO_LINK:
            last = end
            continue
        total, done_t = 0.0, 0.0
        for row in range(waypoint.corridor_start, following.corridor_start):
            length, last, done_t = _follow(detail, path.corridor[row, BASE], a, xy(end), (done_t, 1.0), last, crossings)
            total += length
        if index + 2 < len(waypoints) and following.link == NO_LINK:
            end = end[0], end[1], last[2]  # At a step, a vertex may have the height of the side that is not walked on.
        on_ground += zone_factors[waypoint.zone] * (total + distance3(last, end))
        in_plan, last = in_plan + zone_factors[waypoint.zone] * distance(a, xy(end)), end
    return in_plan, on_ground
