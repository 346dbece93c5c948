"""Carries the result of a step back to the agents: where they are, how they fared, and who has arrived."""

import math

from navbake.crowd.agent_record import BLOCKED_AFTER, BOOST, CROSSING, DRIVEN, MOVING, RESTING
from navbake.geometry.vectors import dot, norm
from navbake.jit import helper, kernel
from navbake.jit.prefetch import fetch_ahead
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints

_HELD_BACK = 0.4
"""An agent loses patience while others keep it under this share of its pace."""
_TIME_TO_ANGER, _TIME_TO_CALM = 0.4, 2.0
_CARE = 1.0
_CRAWL = 0.1
"""An agent gets nowhere while it keeps under this share of its top speed."""
_PACKING = 0.6
"""The share of the ground round a goal that those gathered there are taken to cover."""
_SAME_GOAL = 0.9
"""Two goals are one within this share of the radii of those sent there. Further apart, each can stand at its own."""
_BESIDE = 1.2
"""Two bodies stand together within this share of their radii."""


@kernel
def load_strides(moves: Records, slots: Ints, strides: Records) -> None:
    for index in range(len(slots)):
        strides[index].dx, strides[index].dy = moves[slots[index]].dx, moves[slots[index]].dy


@kernel
def unload_strides(moves: Records, slots: Ints, strides: Records) -> None:
    for index in range(len(slots)):
        move, stride = moves[slots[index]], strides[index]
        move.bent_in = 0
        if stride.location >= 0:
            move.dx, move.dy = stride.x - move.x, stride.y - move.y


@kernel
def commit(
    bodies: Records, rows: Ints, discs: Records, moves: Records, slots: Ints, strides: Records, dt: float, go: bool
) -> None:
    """Sets the velocities, and with `go` the positions too."""
    for index in range(len(slots)):
        fetch_ahead(discs, slots, index)
        fetch_ahead(moves, slots, index)
        fetch_ahead(bodies, rows, index)
        disc, move, stride = discs[slots[index]], moves[slots[index]], strides[index]
        body = bodies[rows[index]]
        if body.mode == DRIVEN:
            continue
        body.vx, body.vy, body.vz = move.dx / dt, move.dy / dt, 0.0
        body.safe_x, body.safe_y, body.opposed = disc.safe_x, disc.safe_y, disc.opposed
        body.search_radius, body.neighbours, body.capped = disc.search_radius, disc.neighbours, disc.capped
        body.in_standoff = disc.in_standoff
        body.least_clearance = min(body.least_clearance, disc.clearance)
        if body.mode == CROSSING:
            _cross(body, move, dt, go)
        elif go and not move.stopped:
            body.x, body.y, body.z, body.location = stride.x, stride.y, stride.z, stride.location
            body.wall_gap -= norm((move.dx, move.dy))
        _keep_score(body, disc, move, dt)


@helper
def _cross(body: Record, move: Record, dt: float, go: bool) -> None:
    if body.manual_links or move.stopped:
        return
    length = norm((norm((body.aim_x - body.x, body.aim_y - body.y)), body.aim_z - body.z))
    share = min(body.max_speed * dt / length, 1.0) if length > 0 else 1.0
    body.vz, body.remaining = share * (body.aim_z - body.z) / dt, (1 - share) * length if go else length
    if go:
        body.x, body.y, body.z = body.x + move.dx, body.y + move.dy, body.z + body.vz * dt


@helper
def _keep_score(body: Record, disc: Record, move: Record, dt: float) -> None:
    progress = dot((body.vx, body.vy), (disc.heading_x, disc.heading_y))
    is_hindered = norm((body.vx - disc.want_x, body.vy - disc.want_y)) > 1e-3 * body.pace
    if body.pace > 0 and is_hindered and progress < _HELD_BACK * body.pace:
        body.impatience = min(body.impatience + dt / _TIME_TO_ANGER, 1.0)
    else:
        body.impatience = max(body.impatience - dt / _TIME_TO_CALM, 0.0)
    # Alone, only walls can hold an agent back, and only missing a corner can turn its aim behind it.
    is_astray = disc.clearance > body.radius and (body.impatience == 1 or disc.overshot)
    body.boost = BOOST if disc.wedged else max(body.boost - dt, 0.0)
    body.away += dt if body.away > 0 else 0.0
    body.care = _CARE if is_astray else max(body.care - dt, 0.0)
    is_trying = body.mode == MOVING or (body.mode == CROSSING and move.stopped)
    if is_trying and norm((body.x - body.anchor_x, body.y - body.anchor_y)) <= _CRAWL * BLOCKED_AFTER * body.max_speed:
        body.stall += dt
        body.longest_stall = max(body.longest_stall, body.stall)
    elif body.mode != CROSSING:
        body.stall, body.anchor_x, body.anchor_y = 0.0, body.x, body.y


@kernel
def meet(bodies: Records, discs: Records, moves: Records, pairs: Ints, areas: Floats) -> None:
    """Brings to rest those that join others at their goal. `areas` is 0 for each body at first."""
    for slot in range(len(discs)):
        if moves[slot].rests:
            areas[bodies[discs[slot].body].host] += discs[slot].radius ** 2
    for pair in range(len(pairs)):
        one, other = moves[pairs[pair, 0]], moves[pairs[pair, 1]]
        if not (one.rests | other.rests):
            continue
        distance = norm((other.x + other.dx - one.x - one.dx, other.y + other.dy - one.y - one.dy))
        for side in range(2 if distance < _BESIDE * (one.radius + other.radius) else 0):
            if moves[pairs[pair, 1 - side]].rests:
                _join(bodies[discs[pairs[pair, side]].body], bodies[discs[pairs[pair, 1 - side]].body], areas)


@helper
def _join(body: Record, settled: Record, areas: Floats) -> None:
    """An agent is as near its goal as it will get when it stands among those who took it, or cannot get among them."""
    reach = body.radius + settled.radius
    apart = norm((body.goal_x - settled.goal_x, body.goal_y - settled.goal_y))
    if apart >= _SAME_GOAL * reach or abs(body.goal_z - settled.goal_z) >= body.height:
        return
    if body.mode == RESTING:
        body.host = min(body.host, settled.host)
    elif body.mode == MOVING and not body.to_link:
        distance = norm((body.goal_x - body.x, body.goal_y - body.y))
        gathering = math.sqrt((areas[settled.host] + body.radius**2) / _PACKING) + body.radius / 2
        if (distance <= gathering and body.remaining <= 2 * gathering) or body.stall > BLOCKED_AFTER:
            body.mode, body.host, body.leash, body.stall = RESTING, settled.host, distance + reach / 2, 0.0
            areas[settled.host] += body.radius**2
