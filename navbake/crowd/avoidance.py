"""Gives each disc its safe velocity. Each depends only on the state before the step, so threads cannot change it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.crowd.bodies import CROSSING, DRIVEN
from navbake.crowd.discs import Cells, gather, minds, offset_to
from navbake.crowd.orca import escape
from navbake.crowd.program import best_velocity, set_plane
from navbake.crowd.walls import wall_in_way
from navbake.geometry.vectors import Pair, dot, norm
from navbake.jit import helper, kernel
from navbake.records import Record, Records

MOST_WALL_PLANES = 4
"""More walls than this are left to the surface, which lets no move through any."""

_SEARCH_SLACK = 1.15
"""The next search starts this much wider than the last one needed to be."""
_CLOSE = 0.5
"""Two bodies are at close quarters when their gap is under this share of their radii."""
_PRESS_SPEED, _PRESS_STRIDE = 0.6, 0.5
"""Pressing through, a body keeps under this share of its top speed, and moves this share of its radius in a step."""
_ONCOMING = -0.3
"""The cosine between headings that are opposed."""


class Scratch(NamedTuple):
    """Working room for one thread."""

    found: Ints
    squares: Floats
    planes: Records


@kernel
def avoid(
    discs: Records, cells: Cells, walls: Records, first: int, end: int, dt: float, room: Scratch, pairs: Ints
) -> int:
    """Steers a range of discs, and lists the pairs that may touch. Returns their count, even if they did not fit."""
    listed = 0
    for slot in range(first, end):
        disc = discs[slot]
        count = 0
        if disc.radius > 0:
            count, listed = _choose_neighbours(discs, cells, slot, room, pairs, listed)
        if disc.mode != CROSSING and disc.mode != DRIVEN:
            disc.safe_x, disc.safe_y = _safe_velocity(discs, disc, count, walls, dt, room)
        else:
            disc.safe_x, disc.safe_y = disc.want_x, disc.want_y
    return listed


@helper
def _choose_neighbours(
    discs: Records, cells: Cells, slot: int, room: Scratch, pairs: Ints, listed: int
) -> tuple[int, int]:
    """Leaves the nearest in range at the front of `found`. The search widens until it finds one more than the cap."""
    disc, found, squares = discs[slot], room.found, room.squares
    radius = max(min(disc.search_radius, disc.sight), 2 * disc.span)
    while True:
        kept, now_listed = 0, listed
        for index in range(gather(cells, disc.x, disc.y, radius, found, squares)):
            other_slot, squared = np.int64(found[index]), squares[index]
            other = discs[other_slot]
            is_minded = minds(disc, other) & (other_slot != slot)
            # The wider of a pair lists it, since only its search is sure to find the other.
            is_wider = (disc.span > other.span) | ((disc.span == other.span) & (slot < other_slot))
            pair = min(now_listed, len(pairs) - 1)
            pairs[pair, 0], pairs[pair, 1] = slot, other_slot
            now_listed += is_wider & (squared < (disc.span + other.span) ** 2) & (is_minded | minds(other, disc))
            if is_minded and squared < disc.sight * disc.sight:
                kept = _insert(found, squares, kept, disc.max_neighbours + 1, other_slot, squared)
        if kept > disc.max_neighbours or radius >= disc.sight:
            break
        radius = min(1.5 * radius, disc.sight)
    disc.capped, disc.neighbours = kept > disc.max_neighbours, min(kept, disc.max_neighbours)
    disc.search_radius = _SEARCH_SLACK * math.sqrt(squares[kept - 1]) if disc.capped else disc.sight
    return int(disc.neighbours), now_listed


@helper
def _insert(found: Ints, squares: Floats, count: int, most: int, slot: int, squared: float) -> int:
    """Keeps the `most` nearest in order."""
    if count == most and squared >= squares[count - 1]:
        return count
    place = min(count, most - 1)
    while place > 0 and squares[place - 1] > squared:
        found[place], squares[place] = found[place - 1], squares[place - 1]
        place -= 1
    found[place], squares[place] = slot, squared
    return min(count + 1, most)


@helper
def _safe_velocity(discs: Records, disc: Record, count: int, walls: Records, dt: float, room: Scratch) -> Pair:
    planes, end, speed = room.planes, MOST_WALL_PLANES, disc.max_speed
    for index in range(count):
        other = discs[room.found[index]]
        offset, reach = offset_to(disc, other), disc.radius + other.radius
        disc.clearance = min(disc.clearance, math.sqrt(room.squares[index]) - reach)
        is_close = room.squares[index] < ((1 + _CLOSE) * reach) ** 2
        is_oncoming = dot((disc.heading_x, disc.heading_y), (other.heading_x, other.heading_y)) < _ONCOMING
        if is_oncoming and is_close:
            disc.opposed = max(disc.opposed, reach)
            disc.in_standoff |= other.cornered and dot(offset, (disc.heading_x, disc.heading_y)) > 0
        if disc.presses and disc.rank > other.rank and not (is_oncoming and other.cornered):
            if is_close:
                speed = min(speed, _PRESS_SPEED * disc.max_speed, _PRESS_STRIDE * disc.radius / dt)
            continue
        normal, depth = escape(offset, (disc.vx - other.vx, disc.vy - other.vy), reach, disc.horizon, dt)
        set_plane(planes[end], normal, dot((disc.vx, disc.vy), normal) + share_of(disc, other) * depth)
        end += 1
    return _within_walls(planes, end, walls, disc, speed)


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
