"""Fills in each agent's disc for one step: its preferred velocity towards its steer point, or out of the way."""

import math

from navbake.crowd.agent_record import (
    MOVING,
    NO_PASSAGE,
    OBSTACLE,
    ON_LINK,
    is_kinematic,
    is_solid,
    start_move,
    steer_offset,
)
from navbake.crowd.discs import HEIGHT_FRACTION
from navbake.crowd.right_of_way import PUSH_SPEED, gets_in_line, is_yielding, set_rank, turned
from navbake.crowd.turns import WAIT_RADII
from navbake.geometry.vectors import Pair, dot, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.prefetch import prefetch_ahead
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Ints

_STOP_FRACTION = 0.8
"""An agent brakes to stop at this fraction of its arrival radius from its goal, so that it arrives slowly."""
_MIN_SWEEP = 0.25
"""A disc's swept radius exceeds its radius by at least this fraction, however slow it is."""
_HORIZON_CUT = 0.8
"""The fraction of its time horizon that an agent gives up when impatient or crowded. A long one freezes a jam."""
_MERGING_HORIZON = 0.15
"""The fraction that it keeps when it has the turn at a passage, so that a queue merges at speed."""
_BRAKING = 0.7
"""The fraction of its acceleration with which an agent plans to brake. The rest is left for turning."""
_LEFT_BERTH, _RIGHT_BERTH, _MOST_BERTH_SINE = 4.0, 1.0, 0.7
"""In a crowd, an agent aims this many radii wide of a corner. So traffic keeps right, and two ways get a lane each."""
_VEER = 0.5
"""The radians by which an agent at full impatience turns right when it meets an oncoming one."""


@kernel
def fill_discs(
    agents: Records, rows: Ints, near_walls: Ints, starts: Ints, dt: float, discs: Records, moves: Records
) -> None:
    """Writes a DISC and the start of a MOVE for each slot, from the agent whose row `rows` has there.

    `near_walls` is a subsequence of `rows`. Its agent i has the walls from starts[i] up to starts[i + 1].
    """
    near = 0
    for slot in range(len(rows)):
        prefetch_ahead(agents, rows, slot)
        agent, disc, move = agents[rows[slot]], discs[slot], moves[slot]
        disc.agent, disc.state, disc.first_wall = rows[slot], agent.state, starts[near]
        near += near < len(near_walls) and near_walls[near] == rows[slot]
        disc.end_wall = starts[near]
        _copy_to_disc(agent, disc, dt)
        set_rank(agent, disc)
        _steer(agent, disc, dt)
        start_move(move, agent)
        move.wall_range, move.location = agent.wall_distance, NO_LOCATION if is_kinematic(agent) else agent.location


@helper
def _copy_to_disc(agent: Record, disc: Record, dt: float) -> None:
    """Sets the fields of a disc that follow from its agent's state, and resets those that avoidance fills in."""
    disc.x, disc.y, disc.vx, disc.vy, disc.radius = agent.x, agent.y, agent.vx, agent.vy, agent.radius
    height = HEIGHT_FRACTION * agent.height
    disc.bottom, disc.top = agent.z, agent.z + height
    if agent.state == ON_LINK:  # Others must make way before it gets to their height, above all at the link's end.
        end = agent.link_end
        far_z = end[2] if norm(minus((end[0], end[1]), position(agent))) < 4 * agent.radius else agent.z
        disc.bottom, disc.top = min(agent.z, agent.steer_z, far_z), max(agent.z, agent.steer_z, far_z) + height
    disc.layers, disc.mask = agent.layers, agent.mask
    if not is_solid(agent):
        disc.radius, disc.layers, disc.mask = 0.0, 0, 0
    disc.swept_radius = agent.radius + max(agent.max_speed * dt, _MIN_SWEEP * agent.radius)
    disc.priority, disc.max_speed, disc.margin = agent.priority, agent.max_speed, agent.margin
    disc.neighbour_distance, disc.max_neighbours = agent.neighbour_distance, agent.max_neighbours
    disc.query_radius, disc.neighbours, disc.capped = agent.query_radius, 0, False
    disc.horizon = max(agent.horizon * (1 - _HORIZON_CUT * max(agent.impatience, agent.crowding)), dt)
    disc.has_turn = (agent.admitted or agent.in_passage) and not agent.held
    if disc.has_turn:
        disc.horizon = max(_MERGING_HORIZON * agent.horizon, dt)
    disc.wall_horizon, disc.clearance = max(agent.wall_horizon, dt), math.inf


@helper
def _steer(agent: Record, disc: Record, dt: float) -> None:
    """Sets the heading and the preferred velocity: towards the steer point, within one step's acceleration."""
    heading, speed, offset, velocity = (0.0, 0.0), 0.0, steer_offset(agent), (agent.vx, agent.vy)
    # Straight up or down a link, rounding must not count as a move in plan, which a neighbour could stop.
    distance = 0.0 if agent.state == ON_LINK and norm(offset) < 1e-6 * agent.radius else norm(offset)
    if (agent.state == MOVING or agent.state == ON_LINK) and distance > 0:
        heading = offset[0] / distance, offset[1] / distance
    if agent.state == MOVING and distance > 0:
        heading, speed = _walking_heading(agent, heading, distance), _free_speed(agent, distance, dt)
        # Walls beyond the steer point do not matter, since the agent turns or stops there.
        disc.wall_horizon = max(min(agent.wall_horizon, distance / agent.max_speed), dt)
    if disc.waits:
        heading, speed = _stand_clear(agent, heading, speed)
    disc.backs_off = is_yielding(agent) and gets_in_line(agent)
    if is_yielding(agent):
        heading, speed = (
            (float(agent.yield_x), float(agent.yield_y)),
            (1.0 if disc.backs_off else PUSH_SPEED) * agent.max_speed,
        )
    is_scattering = agent.piled and not agent.excluded
    if is_scattering:
        heading, speed = (math.cos(float(agent.scatter_angle)), math.sin(float(agent.scatter_angle))), agent.max_speed
    disc.heading_x, disc.heading_y = heading
    agent.free_speed, disc.overshot = speed, dot(velocity, heading) < 0 and distance < 2 * norm(velocity) * dt
    if agent.opposed_timer > 0 and not (is_yielding(agent) or disc.waits):
        heading = turned(heading, -math.sin(_VEER * agent.impatience))
    change, preferred = minus((speed * heading[0], speed * heading[1]), velocity), (0.0, 0.0)
    if agent.state == MOVING or is_yielding(agent) or is_scattering:
        fraction = min(1.0, agent.acceleration * dt / norm(change)) if norm(change) > 0 else 0.0
        preferred = agent.vx + fraction * change[0], agent.vy + fraction * change[1]
    elif agent.state == OBSTACLE:
        preferred = velocity
    elif agent.state == ON_LINK and not agent.manual_links and distance > 0:
        inverse_time = min(agent.max_speed / norm((distance, agent.steer_z - agent.z)), 1 / dt)
        preferred = inverse_time * offset[0], inverse_time * offset[1]
    disc.preferred_x, disc.preferred_y = agent.preferred_x, agent.preferred_y = preferred


@helper
def _walking_heading(agent: Record, straight: Pair, distance: float) -> Pair:
    if agent.bypass_side:
        return float(agent.bypass_x), float(agent.bypass_y)
    is_at_mouth = agent.passage != NO_PASSAGE and agent.mouth_distance < 2 * WAIT_RADII * agent.radius
    if agent.crowding == 0 or agent.corner_side == 0 or agent.excluded or agent.narrow or is_at_mouth:
        return straight
    berth = agent.crowding * agent.radius * (_LEFT_BERTH if agent.corner_side > 0 else _RIGHT_BERTH)
    return turned(straight, -agent.corner_side * min(berth / distance, _MOST_BERTH_SINE * agent.crowding))


@helper
def _stand_clear(agent: Record, heading: Pair, speed: float) -> tuple[Pair, float]:
    """The heading and speed with which a waiting agent stops short of a passage's mouth or a link, or backs off."""
    away, distance = minus(position(agent), (agent.mouth_x, agent.mouth_y)), float(agent.mouth_distance)
    if agent.link_wait > 0 and (not agent.held or norm(steer_offset(agent)) < distance):
        away, distance = minus(position(agent), (agent.steer_x, agent.steer_y)), norm(steer_offset(agent))
        away = away if distance > 0 else (1.0, 0.0)
    room = distance - WAIT_RADII * agent.radius
    if room < -agent.radius and norm(away) > 0:
        return (away[0] / norm(away), away[1] / norm(away)), 0.5 * agent.max_speed
    braking = math.sqrt(agent.acceleration * max(room - agent.radius, 0.0))
    return heading, 0.0 if agent.behind_waiter else min(speed, braking)


@helper
def _free_speed(agent: Record, distance: float, dt: float) -> float:
    """The highest speed from which an agent can brake for its goal, and for the corner `distance` ahead."""
    to_stop = max(agent.remaining - _STOP_FRACTION * agent.arrival_radius, 0.0)
    speed = min(agent.max_speed, to_stop / dt, math.sqrt(2 * _BRAKING * agent.acceleration * to_stop))
    at_corner = 0.0 if agent.careful_timer > 0 else agent.corner_speed
    if at_corner < speed:
        speed = min(
            speed, math.sqrt(at_corner**2 + 2 * _BRAKING * agent.acceleration * distance), max(distance / dt, at_corner)
        )
    return float(speed)
