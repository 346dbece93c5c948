"""Writes the result of a step back to the agents: velocities, positions, deadlock timers, and who has arrived."""

import math

from navbake.crowd.agent_record import (
    AT_GOAL,
    BLOCKED_AFTER,
    MOVING,
    OBSTACLE,
    ON_LINK,
    goal_distance,
    steer_point,
    triple,
)
from navbake.crowd.right_of_way import update_right_of_way
from navbake.geometry.vectors import clamp01, dot, norm
from navbake.jit import helper, kernel
from navbake.jit.prefetch import prefetch_ahead
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints

_HELD_BACK = 0.4
"""An agent grows impatient while avoidance keeps it under this fraction of its free speed."""
_FREE = 0.6
"""Its `delay` grows while it gets on at under this fraction."""
_IMPATIENCE_RISE, _IMPATIENCE_FALL, _CAREFUL_TIME = 0.4, 2.0, 1.0
"""Seconds for impatience to go from 0 to 1 and back, and for which `careful_timer` runs."""
_CROWDING_RISE, _CROWDING_FALL, _DELAY_FADE = 0.3, 2.0, 1.0
"""Seconds for `crowding` to go from 0 to 1 and back, and the time constant with which `delay` fades."""
_STALL_SPEED = 0.1
"""An agent stalls while its mean speed is under this fraction of its maximum."""
_PACKING = 0.6
"""The fraction of the ground that a cluster of agents round a goal is taken to cover."""
_SAME_GOAL, _ADJACENT = 0.9, 1.2
"""As fractions of the sum of two agents' radii: goals nearer than the first are too near for each to stand on its own,
and agents nearer than the second stand side by side."""


@kernel
def update_agents(
    agents: Records, rows: Ints, discs: Records, deltas: Records, moves: Records, dt: float, advance: bool
) -> None:
    """Sets each agent's velocity, probe values and timers from its disc, and with `advance` its position too."""
    for slot in range(len(rows)):
        prefetch_ahead(agents, rows, slot)
        agent, disc, delta, move = agents[rows[slot]], discs[slot], deltas[slot], moves[slot]
        if agent.state == OBSTACLE:
            continue
        agent.vx, agent.vy, agent.vz = delta.dx / dt, delta.dy / dt, 0.0
        agent.safe_x, agent.safe_y = disc.safe_x, disc.safe_y
        agent.query_radius, agent.neighbours, agent.capped = disc.query_radius, disc.neighbours, disc.capped
        agent.behind_waiter, agent.least_clearance = disc.behind_waiter, min(agent.least_clearance, disc.clearance)
        if agent.state == ON_LINK:
            _move_along_link(agent, delta, dt, advance)
        elif advance and not delta.stopped:
            agent.x, agent.y, agent.z, agent.location = move.x, move.y, move.z, move.location
            agent.wall_distance -= norm((delta.dx, delta.dy))
        _update_timers(agent, disc, delta, dt)
        _update_delays(agent, disc, dt)
        update_right_of_way(agent, disc, discs, dt)


@helper
def _move_along_link(agent: Record, delta: Record, dt: float, advance: bool) -> None:
    """Moves an agent straight towards its steer point at its maximum speed, in 3D."""
    if agent.manual_links or delta.stopped:
        return
    length = norm((norm((agent.steer_x - agent.x, agent.steer_y - agent.y)), agent.steer_z - agent.z))
    t = min(agent.max_speed * dt / length, 1.0) if length > 0 else 1.0
    agent.vz, agent.remaining = t * (agent.steer_z - agent.z) / dt, (1 - t) * length if advance else length
    if steer_point(agent) != triple(agent.link_end):
        agent.remaining = math.inf
    if advance:
        agent.x, agent.y, agent.z = agent.x + delta.dx, agent.y + delta.dy, agent.z + agent.vz * dt


@helper
def _update_timers(agent: Record, disc: Record, delta: Record, dt: float) -> None:
    """Updates the fields that break deadlocks, by how much progress the agent made in this step."""
    progress = dot((agent.vx, agent.vy), (disc.heading_x, disc.heading_y))
    is_deflected = norm((agent.vx - disc.preferred_x, agent.vy - disc.preferred_y)) > 1e-3 * agent.free_speed
    if agent.free_speed > 0 and is_deflected and progress < _HELD_BACK * agent.free_speed:
        agent.impatience = min(agent.impatience + dt / _IMPATIENCE_RISE, 1.0)
    else:
        agent.impatience = max(agent.impatience - dt / _IMPATIENCE_FALL, 0.0)
    # With no neighbour near, impatience means that a wall is in the way, and overshooting that it missed a corner.
    needs_care = disc.clearance > agent.radius and (agent.impatience == 1 or disc.overshot)
    agent.careful_timer = _CAREFUL_TIME if needs_care else max(agent.careful_timer - dt, 0.0)
    agent.displaced_time += dt if agent.displaced_time > 0 else 0.0
    is_trying = agent.state == MOVING or (agent.state == ON_LINK and delta.stopped)
    stall_radius = _STALL_SPEED * BLOCKED_AFTER * agent.max_speed
    if is_trying and norm((agent.x - agent.stall_x, agent.y - agent.stall_y)) <= stall_radius:
        agent.stall_time += dt
        agent.longest_stall = max(agent.longest_stall, agent.stall_time)
    elif agent.state != ON_LINK or not delta.stopped:
        agent.stall_time, agent.stall_x, agent.stall_y = 0.0, agent.x, agent.y


@helper
def _update_delays(agent: Record, disc: Record, dt: float) -> None:
    """Updates the fields that tell how crowded an agent is, and how much time that has cost it."""
    change = dt / _CROWDING_RISE if disc.clearance < 2 * agent.radius else -dt / _CROWDING_FALL
    agent.crowding = clamp01(agent.crowding + change)
    progress = dot((agent.vx, agent.vy), (disc.heading_x, disc.heading_y))
    if agent.state == MOVING:
        agent.lost_time += dt * (1 - clamp01(progress / agent.max_speed))
    is_held_up = disc.waits or agent.bypass_failures > 0 or agent.lent_timer > 0 or progress < _FREE * agent.free_speed
    if agent.state == MOVING and is_held_up:
        agent.delay += dt
    else:
        agent.delay = max(agent.delay * (1 - dt / _DELAY_FADE) - dt, 0.0)


@kernel
def gather_at_goals(agents: Records, discs: Records, deltas: Records, pairs: Ints, sizes: Floats) -> None:
    """Lets agents arrive by joining a cluster that stands round their goal, since only one can stand on the point.

    `sizes` must be 0 for each agent. It takes the sum of the squared radii in each cluster.
    """
    for slot in range(len(discs)):
        if deltas[slot].at_goal:
            sizes[agents[discs[slot].agent].cluster] += discs[slot].radius ** 2
    for pair in range(len(pairs)):
        a, b = deltas[pairs[pair, 0]], deltas[pairs[pair, 1]]
        if not (a.at_goal | b.at_goal):
            continue
        distance = norm((b.x + b.dx - a.x - a.dx, b.y + b.dy - a.y - a.dy))
        for side in range(2 if distance < _ADJACENT * (a.radius + b.radius) else 0):
            if deltas[pairs[pair, 1 - side]].at_goal:
                _join_cluster(agents[discs[pairs[pair, side]].agent], agents[discs[pairs[pair, 1 - side]].agent], sizes)


@helper
def _join_cluster(agent: Record, member: Record, sizes: Floats) -> None:
    """Stops an agent beside one that has arrived at the same goal, if it is within their cluster or is blocked."""
    radii = agent.radius + member.radius
    goals_apart = norm((agent.goal_x - member.goal_x, agent.goal_y - member.goal_y))
    if goals_apart >= _SAME_GOAL * radii or abs(agent.goal_z - member.goal_z) >= agent.height:
        return
    if agent.state == AT_GOAL:
        agent.cluster = min(agent.cluster, member.cluster)
    elif agent.state == MOVING and not (agent.link_ahead or agent.excluded):
        distance = goal_distance(agent)
        cluster_radius = math.sqrt((sizes[member.cluster] + agent.radius**2) / _PACKING) + agent.radius / 2
        is_blocked = max(agent.stall_time, agent.displaced_time) > BLOCKED_AFTER
        if (distance <= cluster_radius and agent.remaining <= 2 * cluster_radius) or is_blocked:
            agent.state, agent.cluster = AT_GOAL, member.cluster
            agent.wake_distance, agent.stall_time = distance + radii / 2, 0.0
            sizes[member.cluster] += agent.radius**2
