"""Gives each disc its safe velocity. Each depends only on the state before the step, so threads cannot change it."""

import math

from navbake.crowd.agent_record import BOOSTED, CROSSING, DRIVEN, IDLE, RESTING
from navbake.crowd.linear_program import best_velocity, set_plane
from navbake.crowd.neighbours import Scratch, choose_neighbours, list_pairs, neighbour
from navbake.crowd.orca import escape
from navbake.crowd.proximity_grid import Cells, offset_to
from navbake.crowd.walls import wall_in_way
from navbake.geometry.vectors import Pair, dot, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

MOST_WALL_PLANES = 4
"""More walls than this are left to the surface, which lets no move through any."""

_CLOSE = 0.5
"""Two bodies are at close quarters when their gap is under this share of their radii."""
_PRESS_SPEED, _PRESS_STRIDE = 0.6, 0.5
"""Pressing through, a body keeps under this share of its top speed, and moves this share of its radius in a step."""
_ONCOMING = -0.3
"""The cosine between headings that are opposed."""


@kernel
def avoid(
    discs: Records, cells: Cells, walls: Records, first: int, end: int, dt: float, room: Scratch, pairs: Ints
) -> int:
    """Steers a range of discs, and lists the pairs that may touch. Returns their count, even if they did not fit."""
    listed = 0
    for slot in range(first, end):
        disc = discs[slot]
        if disc.radius > 0:
            listed = list_pairs(discs, slot, room, choose_neighbours(discs, cells, disc, room), pairs, listed)
        if disc.mode != CROSSING and disc.mode != DRIVEN:
            disc.safe_x, disc.safe_y = _safe_velocity(discs, disc, walls, dt, room)
        else:
            disc.safe_x, disc.safe_y = disc.want_x, disc.want_y
    return listed


@helper
def _safe_velocity(discs: Records, disc: Record, walls: Records, dt: float, room: Scratch) -> Pair:
    planes, end, speed = room.planes, MOST_WALL_PLANES, disc.max_speed
    for index in range(disc.neighbours):
        other = discs[neighbour(room, index)]
        offset, reach = offset_to(disc, other), disc.radius + other.radius
        distance = norm(offset)
        disc.clearance = min(disc.clearance, distance - reach)
        is_close = distance < (1 + _CLOSE) * reach
        is_oncoming = dot((disc.heading_x, disc.heading_y), (other.heading_x, other.heading_y)) < _ONCOMING
        is_ahead = dot(offset, (disc.heading_x, disc.heading_y)) > 0
        if is_close:
            _note_contest(disc, other, offset, is_oncoming, is_ahead)
        if _stands(disc) & _stands(other):  # They would pass each push on for ever. Contacts keep them apart.
            continue
        if disc.presses and disc.rank > other.rank and not (is_oncoming and other.cornered):
            if is_close and is_ahead:
                speed = min(speed, _PRESS_SPEED * disc.max_speed, _PRESS_STRIDE * disc.radius / dt)
            continue
        normal, depth = escape(offset, (disc.vx - other.vx, disc.vy - other.vy), reach, disc.horizon, dt)
        set_plane(planes[end], normal, dot((disc.vx, disc.vy), normal) + share_of(disc, other) * depth)
        end += 1
    return _within_walls(planes, end, walls, disc, speed)


@helper
def _note_contest(disc: Record, other: Record, offset: Pair, is_oncoming: bool, is_ahead: bool) -> None:
    if is_oncoming:
        disc.opposed = max(disc.opposed, disc.radius + other.radius)
        disc.in_standoff |= other.cornered and is_ahead
    if disc.stuck and other.stuck and is_ahead and disc.rank < other.rank < BOOSTED:
        disc.wedged |= dot(offset, (other.heading_x, other.heading_y)) < 0


@helper
def _stands(disc: Record) -> bool:
    return bool((disc.mode == IDLE) | (disc.mode == RESTING))


@helper
def share_of(disc: Record, other: Record) -> float:
    """How much of the avoiding falls to one of two discs."""
    if disc.mode == CROSSING or disc.mode == DRIVEN or (disc.mask & other.layers) == 0:
        return 0.0
    if other.mode == CROSSING or other.mode == DRIVEN or (other.mask & disc.layers) == 0:
        return 1.0
    return float(other.priority / (disc.priority + other.priority))


@helper
def _within_walls(planes: Records, end: int, walls: Records, disc: Record, speed: float) -> Pair:
    """A wall gets its half-plane only once the velocity would hit it, or else agents would creep round each corner."""
    first = MOST_WALL_PLANES
    while True:
        velocity = best_velocity(planes, first, MOST_WALL_PLANES, end, speed, (disc.want_x, disc.want_y))
        if first == 0 or disc.first_wall == disc.end_wall or norm(velocity) == 0:
            return velocity
        towards, gap = wall_in_way(walls, disc, (velocity[0] * disc.wall_horizon, velocity[1] * disc.wall_horizon))
        if gap == math.inf:
            return velocity
        first -= 1
        set_plane(planes[first], (-towards[0], -towards[1]), -gap / disc.wall_horizon)
