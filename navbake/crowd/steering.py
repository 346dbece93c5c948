"""Fills in each agent's disc for one step: its preferred velocity towards its steer point, and its right of way."""

import math

from navbake.crowd.agent_record import BLOCKED_AFTER, MOVING, OBSTACLE, ON_LINK, is_kinematic, start_move, steer_offset
from navbake.crowd.discs import BOOSTED_RANK
from navbake.geometry.vectors import dot, minus, norm
from navbake.jit import helper, kernel
from navbake.jit.prefetch import prefetch_ahead
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Ints

_STOP_FRACTION = 0.8
"""An agent brakes to stop at this fraction of its arrival radius from its goal, so that it arrives slowly."""
_MIN_SWEEP = 0.25
"""A disc's swept radius exceeds its radius by at least this fraction, however slow it is."""
_PUSH_IMPATIENCE = 0.5
"""The impatience from which an agent pushes through those of lower rank."""
_HORIZON_CUT = 0.8
"""The fraction of its time horizon that an agent gives up at full impatience. A long horizon freezes a jam."""
_VEER = 0.5
"""The radians by which an agent at full impatience turns right when it meets an oncoming one."""
_HEIGHT_FRACTION = 0.999
"""A disc is a little shorter than its agent, since floors may be exactly an agent's height apart."""


@kernel
def fill_discs(
    agents: Records, rows: Ints, slots: Ints, near_walls: Ints, starts: Ints, dt: float, discs: Records, moves: Records
) -> None:
    """Writes a DISC and the start of a MOVE for each agent in `rows`. Discs go by slot, and moves in the rows' order.

    `near_walls` is a subsequence of `rows`. Its agent i has the walls from starts[i] up to starts[i + 1].
    """
    near = 0
    for index in range(len(rows)):
        prefetch_ahead(discs, slots, index)
        prefetch_ahead(agents, rows, index)
        agent, disc, move = agents[rows[index]], discs[slots[index]], moves[index]
        disc.agent, disc.state, disc.first_wall = rows[index], agent.state, starts[near]
        near += near < len(near_walls) and near_walls[near] == rows[index]
        disc.end_wall = starts[near]
        _copy_to_disc(agent, disc, dt)
        _steer(agent, disc, dt)
        start_move(move, agent)
        move.wall_range, move.location = agent.wall_distance, NO_LOCATION if is_kinematic(agent) else agent.location


@helper
def _copy_to_disc(agent: Record, disc: Record, dt: float) -> None:
    """Sets the fields of a disc that follow from its agent's state, and resets those that avoidance fills in."""
    disc.x, disc.y, disc.vx, disc.vy, disc.radius = agent.x, agent.y, agent.vx, agent.vy, agent.radius
    height = _HEIGHT_FRACTION * agent.height
    disc.bottom, disc.top = agent.z, agent.z + height
    if agent.state == ON_LINK and norm(steer_offset(agent)) < 4 * agent.radius:
        # Agents at the end of the link must make way before it gets to their height.
        disc.bottom, disc.top = min(disc.bottom, agent.steer_z), max(disc.top, agent.steer_z + height)
    disc.layers, disc.mask = (agent.layers, agent.mask) if agent.radius > 0 else (agent.layers & 0, agent.mask & 0)
    disc.swept_radius = agent.radius + max(agent.max_speed * dt, _MIN_SWEEP * agent.radius)
    disc.priority, disc.max_speed, disc.margin = agent.priority, agent.max_speed, agent.margin
    disc.neighbour_distance, disc.max_neighbours = agent.neighbour_distance, agent.max_neighbours
    disc.query_radius, disc.neighbours, disc.capped, disc.passing_width = agent.query_radius, 0, False, 0.0
    disc.horizon = max(agent.horizon * (1 - _HORIZON_CUT * agent.impatience), dt)
    disc.wall_horizon, disc.clearance = max(agent.wall_horizon, dt), math.inf
    disc.in_standoff = disc.wedged = False
    disc.pushes = agent.state == MOVING and (agent.impatience >= _PUSH_IMPATIENCE or agent.excluded)
    disc.excluded = agent.excluded
    disc.cornered, disc.stalled, disc.rank = agent.cornered, agent.stall_time > 2 * BLOCKED_AFTER, _rank(agent)


@helper
def _rank(agent: Record) -> float:
    """A sort key for the right of way. From high to low: kinematic, excluded, cornered, boosted, moving, displaced,
    standing.

    Within each, priority decides, and then nearness to the goal. Displaced agents go by their time away instead: by
    nearness, two would push each other off their goals for ever.
    """
    if is_kinematic(agent):
        return 6.0
    if agent.excluded:
        return 5.0
    if agent.state != MOVING:
        return 0.5
    tier = 4.0 if agent.cornered else BOOSTED_RANK if agent.boost_timer else 1.0 if agent.displaced_time else 2.0
    tie_break = agent.max_speed / (agent.max_speed + agent.remaining) if agent.remaining > 0 else 1.0
    if agent.displaced_time:
        tie_break = agent.displaced_time / (1 + agent.displaced_time)
    return float(tier + 0.9 * agent.priority / (1 + agent.priority) + 1e-4 * tie_break)


@helper
def _steer(agent: Record, disc: Record, dt: float) -> None:
    """Sets the heading and the preferred velocity: towards the steer point, within one step's acceleration."""
    heading, speed, offset, velocity = (0.0, 0.0), 0.0, steer_offset(agent), (agent.vx, agent.vy)
    distance = norm(offset)
    if agent.state == MOVING and distance > 0:
        heading, speed = (offset[0] / distance, offset[1] / distance), _free_speed(agent, distance, dt)
        # Walls beyond the steer point do not matter, since the agent turns or stops there.
        disc.wall_horizon = max(min(agent.wall_horizon, distance / agent.max_speed), dt)
    disc.heading_x, disc.heading_y = heading
    agent.free_speed, disc.overshot = speed, dot(velocity, heading) < 0 and distance < 2 * norm(velocity) * dt
    if agent.cornered and agent.in_standoff:
        speed = 0.0
    if agent.passing_width > 0:
        cos, sin = math.cos(_VEER * agent.impatience), math.sin(_VEER * agent.impatience)
        heading = cos * heading[0] + sin * heading[1], cos * heading[1] - sin * heading[0]
    change, preferred = minus((speed * heading[0], speed * heading[1]), velocity), (0.0, 0.0)
    if agent.state == MOVING:
        fraction = min(1.0, agent.acceleration * dt / norm(change)) if norm(change) > 0 else 0.0
        preferred = agent.vx + fraction * change[0], agent.vy + fraction * change[1]
    elif agent.state == OBSTACLE:
        preferred = velocity
    elif agent.state == ON_LINK and not agent.manual_links and distance > 0:
        inverse_time = min(agent.max_speed / norm((distance, agent.steer_z - agent.z)), 1 / dt)
        preferred = inverse_time * offset[0], inverse_time * offset[1]
    disc.preferred_x, disc.preferred_y = agent.preferred_x, agent.preferred_y = preferred


@helper
def _free_speed(agent: Record, distance: float, dt: float) -> float:
    """The highest speed from which an agent can brake for its goal, and for the corner `distance` ahead.

    It plans to brake at half its acceleration. The rest is left for turning, so it cannot orbit its goal.
    """
    to_stop = max(agent.remaining - _STOP_FRACTION * agent.arrival_radius, 0.0)
    speed = min(agent.max_speed, to_stop / dt, math.sqrt(agent.acceleration * to_stop))
    at_corner = 0.0 if agent.careful_timer > 0 else agent.corner_speed
    if at_corner < speed:
        speed = min(speed, math.sqrt(at_corner**2 + agent.acceleration * distance), max(distance / dt, at_corner))
    return float(speed)
