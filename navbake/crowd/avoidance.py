"""Local avoidance by ORCA: gives each disc the safe velocity nearest to its preferred one.

See van den Berg, Guy, Lin and Manocha, "Reciprocal n-body collision avoidance", 2011. The same pass over the
neighbours notes pushes, deadlocks and pairs in contact. Each result depends only on the state before the step, so it is
the same for any number of threads.
"""

import math

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, IDLE, ON_LINK, is_kinematic
from navbake.crowd.contacts import start_displacement
from navbake.crowd.discs import offset_to, responsibility
from navbake.crowd.linear_program import set_half_plane, solve_velocity
from navbake.crowd.proximity_grid import (
    OrcaBuffers,
    ProximityGrid,
    find_neighbours,
    list_pairs,
    neighbour_slot,
    sort_nearest,
)
from navbake.crowd.right_of_way import PUSH_SPEED, note_neighbour
from navbake.crowd.walls import blocking_wall
from navbake.geometry.vectors import Pair, cross, dot, minus, norm, position
from navbake.jit import helper, kernel, prefetch_to_l2
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_SlotRange = tuple[int, int]
MAX_WALL_PLANES = 4
"""The first rows of half-planes are for walls, and fill backwards. Further walls are left to `move_along_surface`."""
_CLOSE_GAP = 0.5
"""Two discs are close when the gap between them is under this fraction of the sum of their radii."""
_QUEUE_GAP = 1.0
"""Likewise, the gap that a disc leaves behind one that waits, so that oncoming traffic can get through the queue."""
_PUSH_STEP = 0.5
"""While it pushes, a disc closes in by under this fraction of its radius in each step."""
_LEAD_ROWS = 3
"""Discs are prefetched about this many rows of the grid ahead, before any query reaches them."""
_HEAD_ON = 0.01
"""Two discs meet head-on if their relative velocity is within this many radians of the line between them."""


@kernel
def avoid(
    discs: Records,
    deltas: Records,
    grid: ProximityGrid,
    walls: Records,
    slots: _SlotRange,
    dt: float,
    buffers: OrcaBuffers,
    pairs: Ints,
) -> int:
    """Sets the safe velocity and the displacement of each disc in a range of slots, and lists the pairs that may touch.

    Returns the number of pairs, including any that did not fit.
    """
    listed, lead = 0, _LEAD_ROWS * len(discs) // grid.rows
    for slot in range(slots[0], slots[1]):
        prefetch_to_l2(discs, min(slot + lead, len(discs) - 1))
        disc, kept = discs[slot], 0
        if disc.radius > 0:
            count, kept = find_neighbours(discs, grid, disc, buffers)
            listed = list_pairs(discs, slot, buffers, count, pairs, listed)
        if is_kinematic(disc):
            disc.safe_x, disc.safe_y = disc.preferred_x, disc.preferred_y
        else:
            planes_end, speed = MAX_WALL_PLANES, disc.max_speed
            if not _note_neighbours(discs, disc, buffers, kept) or disc.first_wall < disc.end_wall or disc.pushes:
                sort_nearest(buffers.nearest, kept, disc.neighbours)
                planes_end, speed = _add_neighbour_planes(discs, disc, dt, buffers)
            disc.safe_x, disc.safe_y = _solve_with_walls(buffers.planes, planes_end, walls, disc, speed)
        start_displacement(deltas[slot], disc, dt)
    return listed


@helper
def _note_neighbours(discs: Records, disc: Record, buffers: OrcaBuffers, count: int) -> bool:
    """Records how a disc's neighbours bear on it. Returns whether they are all too far off to rule out its preferred
    velocity, as they are for most of a crowd that flows. Their half-planes are then not needed."""
    at, velocity, heading = position(disc), (disc.vx, disc.vy), (disc.heading_x, disc.heading_y)
    change, clearance = norm(minus((disc.preferred_x, disc.preferred_y), velocity)), math.inf
    is_free = norm((disc.preferred_x, disc.preferred_y)) <= (1 + 1e-9) * disc.max_speed
    close = 0  # Their slots are listed in `found`, which saves a branch that cannot be predicted.
    for index in range(count):
        slot = buffers.found[np.uint64(close)] = neighbour_slot(buffers, index)
        other = discs[np.uint32(slot)]
        offset, radii = minus(position(other), at), disc.radius + other.radius
        gap, closing = norm(offset) - radii, abs(other.vx - velocity[0]) + abs(other.vy - velocity[1])
        # The velocity obstacle is at least gap / horizon - closing away, and the disc may use its share of that.
        share = other.priority / (disc.priority + other.priority)
        is_free &= share * (gap - closing * disc.horizon) > change * disc.horizon
        clearance = min(clearance, math.inf if other.state == ON_LINK else gap)
        close += gap < _CLOSE_GAP * radii
        if other.waits and gap < _QUEUE_GAP * radii and dot(offset, heading) > 0.5 * norm(offset):
            disc.behind_waiter = True
    for index in range(close):
        other = discs[buffers.found[index]]
        note_neighbour(disc, other, buffers.found[index], offset_to(disc, other))
    disc.clearance = clearance
    return bool(is_free)


@helper
def _add_neighbour_planes(discs: Records, disc: Record, dt: float, buffers: OrcaBuffers) -> tuple[int, float]:
    """Writes a half-plane for each neighbour that a disc gives way to. Returns their end, and its speed limit."""
    end, speed, heading = MAX_WALL_PLANES, disc.max_speed, (disc.heading_x, disc.heading_y)
    for index in range(disc.neighbours):
        other = discs[neighbour_slot(buffers, index)]
        offset = offset_to(disc, other)
        if _is_standing(disc) & _is_standing(other):
            continue  # Under ORCA they would nudge each other for ever. `contacts` keeps them apart.
        if disc.pushes and disc.rank > other.rank:
            if norm(offset) < (1 + _CLOSE_GAP) * (disc.radius + other.radius) and dot(offset, heading) > 0:
                closing = min((1.0 if disc.has_turn else PUSH_SPEED) * disc.max_speed, _PUSH_STEP * disc.radius / dt)
                speed = min(speed, closing + max(dot((other.vx, other.vy), heading), 0.0))
                if other.backs_off:  # It needs a lead, or it would be pressed against a wall.
                    speed = min(speed, 0.75 * min(disc.max_speed, other.max_speed))
            continue
        _orca_half_plane(disc, other, offset, dt, buffers.planes[end])
        end += 1
    return end, speed


@helper
def _is_standing(disc: Record) -> bool:
    return bool((disc.state == IDLE) | (disc.state == AT_GOAL))


@helper
def _solve_with_walls(planes: Records, end: int, walls: Records, disc: Record, speed: float) -> Pair:
    """Solves the linear program, and again with a hard half-plane for each wall that the result would hit.

    With a half-plane for every wall in range, agents would creep round corners.
    """
    first, horizon = MAX_WALL_PLANES, disc.wall_horizon
    while True:
        velocity = solve_velocity(planes, first, MAX_WALL_PLANES, end, speed, (disc.preferred_x, disc.preferred_y))
        if first == 0 or disc.first_wall == disc.end_wall or norm(velocity) == 0:
            return velocity
        delta = velocity[0] * horizon, velocity[1] * horizon
        towards, clearance = blocking_wall(walls, disc.first_wall, disc.end_wall, disc.margin, delta)
        if clearance == math.inf:
            return velocity
        first -= 1
        set_half_plane(planes[first], (-towards[0], -towards[1]), -clearance / horizon)


@helper
def _orca_half_plane(disc: Record, other: Record, offset: Pair, dt: float, out: Record) -> None:
    """Writes the HALF_PLANE of velocities with which a disc does its part to miss another that is at `offset`."""
    velocity, relative = (disc.vx, disc.vy), (disc.vx - other.vx, disc.vy - other.vy)
    normal, depth = _nearest_boundary(offset, relative, disc.radius + other.radius, disc.horizon, dt)
    set_half_plane(out, normal, dot(velocity, normal) + responsibility(disc, other) * depth)


@helper
def _nearest_boundary(offset: Pair, relative: Pair, radii: float, horizon: float, dt: float) -> tuple[Pair, float]:
    """The paper's n, and u as a multiple of n: the velocity obstacle's outward normal nearest to the relative velocity,
    and how deep inside that velocity lies.

    The obstacle is a cone with two legs, cut off by a circle at the time horizon. `radii` is the two radii added.
    """
    squared = dot(offset, offset)
    is_apart = squared > radii * radii
    inverse_time = 1 / horizon if is_apart else 1 / dt  # Discs that overlap must part within the step.
    from_centre = minus(relative, (offset[0] * inverse_time, offset[1] * inverse_time))
    ahead, side, approach = dot(from_centre, offset), cross(offset, relative), dot(relative, offset)
    # A head-on pair takes the right leg. On the circle, both would only brake, and stay face to face.
    is_head_on = abs(side) < _HEAD_ON * approach and approach * horizon > squared - radii * math.sqrt(squared)
    faces_circle = (ahead < 0) & (ahead * ahead > radii * radii * dot(from_centre, from_centre))
    on_circle = (not is_apart) | (faces_circle & (not is_head_on))
    # The circle and the legs share one square root and one division, so the choice between them needs no branch.
    root = math.sqrt(dot(from_centre, from_centre) if on_circle else squared - radii * radii)
    if root == 0:
        return (-offset[0] / norm(offset), -offset[1] / norm(offset)), radii * inverse_time
    leg = root if (side > 0) & (not is_head_on) else -root
    leg_normal = -radii * offset[0] - leg * offset[1], leg * offset[0] - radii * offset[1]
    outward, scale = from_centre if on_circle else leg_normal, 1 / (root if on_circle else squared)
    normal = outward[0] * scale, outward[1] * scale
    return normal, radii * inverse_time - root if on_circle else -dot(relative, normal)
