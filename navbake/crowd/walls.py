"""The walls near each agent, like Detour's `dtLocalBoundary`, and the test of a move against them.

A WALL record is relative to its agent, so here the agent is always at the origin.
"""

import math

from navbake.crowd.agent_record import start_move
from navbake.crowd.narrow_ground import narrow_range
from navbake.geometry.vectors import Pair, closest_t, cross, dot, lerp, minus, norm, origin_distance
from navbake.jit import helper, kernel
from navbake.jit.prefetch import prefetch_ahead
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_GRAZE = 1e-6
"""A move that crosses a wall's end or its line by less than this fraction of its own length only grazes it."""


@helper
def wall_query_range(agent: Record, dt: float) -> float:
    """The distance within which an agent could hit a wall during its wall horizon, or be hemmed in by one."""
    reach = agent.margin + agent.max_speed * max(agent.wall_horizon, dt)
    return float(max(reach, narrow_range(agent.radius, agent.margin)))


@kernel
def write_wall_queries(agents: Records, rows: Ints, dt: float, moves: Records) -> None:
    """Writes a MOVE record for each of these agents, with which `MotionQueries.walls` finds the walls near it."""
    for index in range(len(rows)):
        prefetch_ahead(agents, rows, index)
        start_move(moves[index], agents[rows[index]])
        moves[index].wall_range = wall_query_range(agents[rows[index]], dt)


@helper
def blocking_wall(walls: Records, first: int, end: int, margin: float, delta: Pair) -> tuple[Pair, float]:
    """The unit vector to the nearest wall that a move by `delta` would hit, and the clearance to it: inf if none.

    Grazing is no hit, since a shortest path runs along walls and touches their ends.
    """
    direction, least, tolerance = (0.0, 0.0), math.inf, _GRAZE * norm(delta)
    for index in range(first, end):
        a, b = (walls[index].ax, walls[index].ay), (walls[index].bx, walls[index].by)
        edge, closest = minus(b, a), lerp(a, b, closest_t((0.0, 0.0), a, b))
        distance = norm(closest)
        outward, length = (closest, distance) if distance > tolerance else ((edge[1], -edge[0]), norm(edge))
        towards, clearance = (outward[0] / length, outward[1] / length), max(distance - margin, 0.0)
        is_nearer = clearance < least and dot(towards, delta) > clearance + tolerance
        if is_nearer and _hits(a, b, delta, margin, tolerance):
            direction, least = towards, clearance
    return direction, least


@helper
def _hits(a: Pair, b: Pair, delta: Pair, margin: float, tolerance: float) -> bool:
    """Whether a move by `delta` crosses the wall from a to b, or comes within `margin` of it."""
    bound = tolerance * norm(delta)
    if cross(delta, a) < -bound and cross(delta, b) > bound and cross(minus(b, a), minus(delta, a)) < 0:
        return True
    if margin == 0:
        return False
    to_wall_ends = min(origin_distance(a, minus(a, delta)), origin_distance(b, minus(b, delta)))
    return min(to_wall_ends, origin_distance(minus(a, delta), minus(b, delta))) < margin
