"""Leads agents round moving obstacles that have stopped.

ORCA slides round one disc in the open, but leads into the notch between two, or between one and a wall. An agent that
is held up there turns from its course until it clears every parked disc, as in the Tangent Bug algorithm. If it is
still held up, it tries the other side. With both sides shut it is barred, and `detours` looks for another way.
"""

import math

from navbake.crowd.agent_record import MOVING, is_solid, is_waiting, steer_offset
from navbake.crowd.right_of_way import turned
from navbake.geometry.vectors import Pair, dot, minus, norm, origin_distance, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records

BARRED_FAILURES = 2
PARKED_SPEED = 0.1
"""An obstacle is parked if it is slower than this fraction of an agent's maximum speed."""
_TOUCHING, _CLEARING = 0.99, 1.03
"""As fractions of the sum of two radii: a course nearer than the first is blocked, and one is laid at the second."""
_NEAR_RADII, _AHEAD_RADII = 3.0, 24.0
"""How far ahead an agent looks, before it starts on a bypass and while it is on one."""
_GIVE_UP_AFTER, _RETRY_AFTER = 0.6, 8.0
"""Seconds of being held up on one side before it tries the other: at first, and once it is barred."""


@kernel
def steer_round_parked(agents: Records, first_obstacle: int, dt: float) -> None:
    """Sets the bypass of each agent. The moving obstacles follow the agents in the array."""
    for index in range(first_obstacle):
        agent = agents[index]
        if agent.bypass_side == 0 and agent.impatience == 0:
            continue
        offset, reach = steer_offset(agent), (_AHEAD_RADII if agent.bypass_side else _NEAR_RADII) * agent.radius
        straight, reach = (offset[0] / norm(offset), offset[1] / norm(offset)), min(reach, norm(offset))
        is_free = agent.state == MOVING and is_solid(agent) and not (agent.excluded or is_waiting(agent)) and reach > 0
        if not is_free or _first_hit(agents, first_obstacle, agent, straight, reach) < 0:
            agent.bypass_side, agent.bypass_failures, agent.bypass_stall = 0, 0, 0.0
            continue
        left = _clear_heading(agents, first_obstacle, agent, straight, reach, 1.0)
        right = _clear_heading(agents, first_obstacle, agent, straight, reach, -1.0)
        _choose_side(agent, 1 if dot(left, straight) > dot(right, straight) else -1, dt)
        agent.bypass_x, agent.bypass_y = left if agent.bypass_side > 0 else right


@helper
def _choose_side(agent: Record, nearer: int, dt: float) -> None:
    is_slow = dot((agent.vx, agent.vy), (float(agent.bypass_x), float(agent.bypass_y))) < 0.15 * agent.free_speed
    agent.bypass_stall = agent.bypass_stall + dt if is_slow and agent.bypass_side else 0.0
    if agent.bypass_side == 0:
        agent.bypass_side = nearer
    elif agent.bypass_stall > (_GIVE_UP_AFTER if agent.bypass_failures < BARRED_FAILURES else _RETRY_AFTER):
        agent.bypass_side, agent.bypass_stall = -agent.bypass_side, 0.0
        agent.bypass_failures = min(agent.bypass_failures + 1, BARRED_FAILURES)


@helper
def _clear_heading(agents: Records, first: int, agent: Record, heading: Pair, reach: float, side: float) -> Pair:
    """Turns a heading to one side, from the tangent of one parked disc to that of the next, until none is hit."""
    for _ in range(first, len(agents)):
        hit = _first_hit(agents, first, agent, heading, reach)
        if hit < 0:
            break
        offset, radii = minus(position(agents[hit]), position(agent)), agent.radius + agents[hit].radius
        distance = max(norm(offset), 1e-9 * radii)
        heading = turned((offset[0] / distance, offset[1] / distance), side * min(_CLEARING * radii / distance, 1.0))
        reach = distance + radii
    return heading


@helper
def _first_hit(agents: Records, first: int, agent: Record, heading: Pair, reach: float) -> int:
    """The nearest parked obstacle on a course, or -1. One that covers the agent's goal is not to be gone round."""
    found, least = -1, math.inf
    for index in range(first, len(agents)):
        other = agents[index]
        offset, radii = minus(position(other), position(agent)), agent.radius + other.radius
        if not (norm(offset) < min(least, reach + radii) and dot(offset, heading) > 1e-6 * radii):
            continue
        miss = origin_distance(offset, minus(offset, (reach * heading[0], reach * heading[1])))
        covers_goal = norm(minus(position(other), (agent.goal_x, agent.goal_y))) < radii
        if miss < _TOUCHING * radii and _is_parked_for(agent, other) and not covers_goal:
            found, least = index, norm(offset)
    return found


@helper
def _is_parked_for(agent: Record, other: Record) -> bool:
    is_level = agent.z < other.z + other.height and other.z < agent.z + agent.height
    is_slow = other.max_speed < PARKED_SPEED * agent.max_speed
    return bool(is_level and is_slow and other.radius > 0 and agent.mask & other.layers != 0)
