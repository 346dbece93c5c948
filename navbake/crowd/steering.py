"""Turns each agent's aim into the velocity that it would like, and says who has the right of way."""

import math

from navbake.crowd.agent_record import BLOCKED_AFTER, BOOSTED, CROSSING, DRIVEN, MOVING
from navbake.geometry.vectors import Pair, dot, minus, norm
from navbake.jit import helper, kernel
from navbake.jit.prefetch import fetch_ahead
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Ints

STOP_WITHIN = 0.8
"""An agent brakes for this share of its arrival radius, so that it enters that radius slowly."""

_TOUCH = 0.25
"""A body counts as touching others within this share of its radius, however little it can move."""
PRESSES_FROM = 0.5
"""The impatience from which an agent presses through those that it outranks."""
_HORIZON_LOST = 0.8
"""How much of its horizon an agent gives up as it loses patience. A long one freezes a jam."""
_VEER = 0.5
"""How many radians an impatient agent bears right of one that comes the other way."""
_STOREY = 0.999
"""Storeys may be exactly a body's height apart."""


@kernel
def fill_discs(
    bodies: Records, rows: Ints, slots: Ints, by_walls: Ints, bounds: Ints, dt: float, discs: Records, strides: Records
) -> None:
    """`by_walls` is those of the rows that have walls listed, and `bounds` is where each one's begin."""
    walled = 0
    for index in range(len(rows)):
        fetch_ahead(discs, slots, index)
        fetch_ahead(bodies, rows, index)
        body, disc, stride = bodies[rows[index]], discs[slots[index]], strides[index]
        disc.body, disc.mode, disc.first_wall = rows[index], body.mode, bounds[walled]
        walled += walled < len(by_walls) and by_walls[walled] == rows[index]
        disc.end_wall = bounds[walled]
        _describe(body, disc, dt)
        _steer(body, disc, dt)
        stride.x, stride.y, stride.z, stride.margin = body.x, body.y, body.z, body.margin
        stride.wall_range = body.wall_gap
        stride.location, stride.filter = (
            NO_LOCATION if body.mode == CROSSING or body.mode == DRIVEN else body.location,
            body.filter,
        )


@helper
def _describe(body: Record, disc: Record, dt: float) -> None:
    disc.x, disc.y, disc.vx, disc.vy, disc.radius = body.x, body.y, body.vx, body.vy, body.radius
    disc.low, disc.high = body.z, body.z + _STOREY * body.height
    if body.mode == CROSSING and norm((body.aim_x - body.x, body.aim_y - body.y)) < 4 * body.radius:
        # It must have room where it lands before it gets to that height.
        disc.low, disc.high = min(disc.low, body.aim_z), max(disc.high, body.aim_z + _STOREY * body.height)
    disc.layers, disc.mask = (body.layers, body.mask) if body.radius > 0 else (body.layers & 0, body.mask & 0)
    disc.span = body.radius + max(body.max_speed * dt, _TOUCH * body.radius)
    disc.priority, disc.max_speed, disc.margin = body.priority, body.max_speed, body.margin
    disc.sight, disc.max_neighbours = body.neighbour_distance, body.max_neighbours
    disc.search_radius, disc.neighbours, disc.capped, disc.opposed = body.search_radius, 0, False, 0.0
    disc.horizon = max(body.horizon * (1 - _HORIZON_LOST * body.impatience), dt)
    disc.wall_horizon, disc.clearance = max(body.wall_horizon, dt), math.inf
    disc.in_standoff = disc.wedged = False
    disc.presses = body.mode == MOVING and body.impatience >= PRESSES_FROM
    disc.cornered, disc.stuck, disc.rank = body.cornered, body.stall > 2 * BLOCKED_AFTER, _rank(body)


@helper
def _rank(body: Record) -> float:
    """Grows with the right of way: by class, by priority, then by nearness to the goal or time away from it."""
    if body.mode == CROSSING or body.mode == DRIVEN:
        return 6.0
    if body.mode != MOVING:
        return 0.5
    standing = 4.0 if body.cornered else BOOSTED if body.boost > 0 else 1.0 if body.away > 0 else 2.0
    claim = body.max_speed / (body.max_speed + body.remaining) if body.remaining > 0 else 1.0
    if body.away > 0:  # By nearness, whoever it nudged on its way back would push it out again, for ever.
        claim = body.away / (1 + body.away)
    return float(standing + 0.9 * body.priority / (1 + body.priority) + 1e-4 * claim)


@helper
def _steer(body: Record, disc: Record, dt: float) -> None:
    heading, speed = (0.0, 0.0), 0.0
    offset = body.aim_x - body.x, body.aim_y - body.y
    distance = norm(offset)
    if body.mode == MOVING and distance > 0:
        heading, speed = (offset[0] / distance, offset[1] / distance), _pace(body, distance, dt)
        # Walls beyond the aim are no concern of an agent that will have turned or stopped there.
        disc.wall_horizon = max(min(body.wall_horizon, distance / body.max_speed), dt)
    disc.heading_x, disc.heading_y = heading
    body.pace, velocity = speed, (body.vx, body.vy)
    disc.overshot = dot(velocity, heading) < 0 and distance < 2 * norm(velocity) * dt
    if body.cornered and body.in_standoff:
        speed = 0.0
    if body.opposed > 0:
        heading = _turned_right(heading, _VEER * body.impatience)
    change = minus((speed * heading[0], speed * heading[1]), velocity)
    share = min(1.0, body.acceleration * dt / norm(change)) if norm(change) > 0 else 0.0
    want = (body.vx + share * change[0], body.vy + share * change[1]) if body.mode == MOVING else (0.0, 0.0)
    if body.mode == DRIVEN:
        want = body.vx, body.vy
    elif body.mode == CROSSING and not body.manual_links and distance > 0:
        rate = min(body.max_speed / norm((distance, body.aim_z - body.z)), 1 / dt)
        want = rate * offset[0], rate * offset[1]
    disc.want_x, disc.want_y = body.preferred_x, body.preferred_y = want


@helper
def _pace(body: Record, distance: float, dt: float) -> float:
    """It plans to brake at half its acceleration, and keeps the rest for steering. That is why it cannot orbit."""
    to_stop = max(body.remaining - STOP_WITHIN * body.arrival_radius, 0.0)
    speed = min(body.max_speed, to_stop / dt, math.sqrt(body.acceleration * to_stop))
    at_aim = 0.0 if body.care > 0 else body.aim_speed
    if at_aim < speed:
        speed = min(speed, math.sqrt(at_aim**2 + body.acceleration * distance), max(distance / dt, at_aim))
    return float(speed)


@helper
def _turned_right(heading: Pair, angle: float) -> Pair:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * heading[0] + sin * heading[1], cos * heading[1] - sin * heading[0]
