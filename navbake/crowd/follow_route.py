"""Route following: advances each agent past corners by raycasts, and sets its steer point to the next corner.

Skipping a corner when the one after it is in sight is Detour's `optimizePathVisibility`. Raycasts go to the surface in
batches of MOVE records, so one kernel writes each batch and another reads the results.
"""

import math

import numpy as np

from navbake.crowd.agent_record import (
    AT_GOAL,
    MOVING,
    goal_distance,
    length_scale,
    start_move,
    steer_point,
)
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.repaths import NO_REPATH, OFF_ROUTE
from navbake.crowd.routes import LOOK_INTERVAL
from navbake.geometry.vectors import Pair, Triple, dot, minus, norm, origin_distance, position, position3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Ints
from navbake.surface.motion_queries import MotionQueries

_MAX_CORNERS_PER_STEP = 8
_OFF_ROUTE_RADII = 8.0
"""An agent is off its route at this many radii from its current leg."""
_AT_RADII, _NEAR_RADII = 0.01, 0.5
"""An agent is at a corner or a leg, or near it, within this many radii."""
_WAKE_RADII = 0.5
"""An agent that has arrived lets itself be pushed this many radii further from its goal."""


def follow_routes(queries: MotionQueries, table: AgentTable, waypoints: Records) -> None:
    agents, routes, routed = table.agents, table.routes, np.empty(len(table.agents), np.int32)
    routed = routed[: _list_routed(agents, routed)]
    rays, rows = np.empty(len(routed), MOVE), routed.copy()
    for _ in range(_MAX_CORNERS_PER_STEP):
        rows = rows[: _write_rays(agents, routes, waypoints, rows, 1, rays)]
        if not len(rows):
            break
        queries.raycast(rays[: len(rows)], table.filters)
        rows = rows[: _pass_corners(agents, routes, waypoints, rows, rays)]
    rows = routed.copy()
    rows = rows[: _write_rays(agents, routes, waypoints, rows, 0, rays)]
    if len(rows):
        queries.raycast(rays[: len(rows)], table.filters)
        _mark_off_route(agents, routes, waypoints, rows, rays)
    _steer_to_corners(agents, waypoints, routed)


@kernel
def _list_routed(agents: Records, out: Ints) -> int:
    """Lists the agents that are walking along a route, and returns their count."""
    count = 0
    for index in range(len(agents)):
        out[count] = index
        count += agents[index].state == MOVING and agents[index].next < agents[index].end
    return count


@kernel
def _write_rays(agents: Records, routes: Records, waypoints: Records, rows: Ints, skip: int, rays: Records) -> int:
    """Writes a ray to the next corner (`skip` 0) or to the one after it (`skip` 1), for each agent that is due for one.

    Those agents are packed at the front of `rows`, and their count is returned.
    """
    count = 0
    for index in range(len(rows)):
        agent, ray = agents[rows[index]], rays[count]
        corner = waypoints[agent.next]
        if skip and (corner.starts_link or agent.next + 1 == agent.end):
            continue
        is_past = skip == 1 and _is_past(agent, corner)
        if is_past or (routes[rows[index]].look_timer <= 0 and (corner.unit_cost or not skip)):
            start_move(ray, agent)
            ray.dx, ray.dy = minus(position(waypoints[agent.next + skip]), position(agent))
            ray.avoids_costs = skip == 1 and not is_past  # A shortcut must not cross costly ground.
            rows[count] = rows[index]
            count += 1
    return count


@kernel
def _pass_corners(agents: Records, routes: Records, waypoints: Records, rows: Ints, rays: Records) -> int:
    """Advances by one corner each agent that sees the corner after it, or is past the corner and near the next leg.

    Those agents are packed at the front of `rows`, and their count is returned.
    """
    count = 0
    for index in range(len(rows)):
        agent, route, ray = agents[rows[index]], routes[rows[index]], rays[index]
        corner, after = waypoints[agent.next], waypoints[agent.next + 1]
        tolerance = length_scale(agent) * (_AT_RADII if agent.careful_timer else _NEAR_RADII)
        is_on_leg = not ray.avoids_costs and _leg_distance(agent, position(corner), after) < tolerance
        if is_on_leg or _ray_reached(agent, ray, after):
            agent.next, route.leg_x, route.leg_y = agent.next + 1, agent.x, agent.y
            rows[count] = rows[index]
            count += 1
    return count


@kernel
def _mark_off_route(agents: Records, routes: Records, waypoints: Records, rows: Ints, rays: Records) -> None:
    """Gives the reason OFF_ROUTE to each agent that is far from its current leg, or cannot see its next corner."""
    for index in range(len(rows)):
        agent, route = agents[rows[index]], routes[rows[index]]
        corner, route.look_timer = waypoints[agent.next], LOOK_INTERVAL
        distance = _leg_distance(agent, (route.leg_x, route.leg_y), corner)
        agent.outdated = agent.outdated or distance > 2 * length_scale(agent)
        is_off = distance > _OFF_ROUTE_RADII * length_scale(agent) or not _ray_reached(agent, rays[index], corner)
        if is_off and agent.repath == NO_REPATH:
            agent.repath = OFF_ROUTE


@helper
def _leg_distance(agent: Record, start: Pair, end: Record) -> float:
    return origin_distance(minus(start, position(agent)), minus(position(end), position(agent)))


@helper
def _is_past(agent: Record, corner: Record) -> bool:
    """Whether an agent is at a corner, or beyond the line that bisects its angle."""
    offset = minus(position(agent), position(corner))
    return dot(offset, (corner.tangent_x, corner.tangent_y)) >= 0 or norm(offset) < _AT_RADII * length_scale(agent)


@helper
def _ray_reached(agent: Record, ray: Record, waypoint: Record) -> bool:
    """Whether a ray was clear, and ended on the waypoint's floor and not on one above or below."""
    return bool(ray.fraction == 1 and abs(ray.z - waypoint.z) <= agent.height / 2)


@kernel
def _steer_to_corners(agents: Records, waypoints: Records, rows: Ints) -> None:
    """Sets each agent's steer point to its next corner, with its remaining distance and its speed at that corner."""
    for index in range(len(rows)):
        agent = agents[rows[index]]
        corner, turn_speed = waypoints[agent.next], math.sqrt(agent.acceleration * length_scale(agent))
        agent.remaining = corner.remaining + norm(minus(position(corner), position(agent)))
        agent.corner_speed = turn_speed / corner.turn if corner.turn > 0 else math.inf
        agent.corner_side = corner.side
        set_steer_point(agent, rows[index], position3(corner), corner.starts_link)
        if corner.starts_link:
            set_link_ahead(agent, position3(waypoints[agent.next + 1]))


@helper
def set_link_ahead(agent: Record, end: Triple) -> None:
    """Notes the ends of the link that starts at the steer point."""
    for axis in range(3):
        agent.link_start[axis], agent.link_end[axis] = steer_point(agent)[axis], end[axis]


@helper
def set_steer_point(agent: Record, row: int, point: Triple, starts_link: bool) -> None:
    """Also slows the agent for a link that starts there, or stops it if `remaining` is within its arrival radius."""
    agent.steer_x, agent.steer_y, agent.steer_z = point
    scale, agent.link_ahead = length_scale(agent), starts_link
    if starts_link:
        agent.corner_speed = math.sqrt(agent.acceleration * scale / 4)
    if starts_link or agent.excluded:
        agent.remaining = max(agent.remaining, agent.arrival_radius + scale)
    elif agent.remaining <= agent.arrival_radius:
        agent.state, agent.cluster = AT_GOAL, row
        agent.wake_distance = max(agent.arrival_radius, goal_distance(agent)) + _WAKE_RADII * scale
