"""Keeps bodies apart where ORCA cannot: in a jam it finds no safe velocity, and it sees only so many neighbours.

First the moves of bodies that would touch are bent, which is also how one presses through others. Then, once the
surface has had its say, whoever would still come too near stays where it is. That alone is the guarantee.
"""

import math

from navbake.crowd.agent_record import CROSSING, DRIVEN, RESTING
from navbake.crowd.avoidance import share_of
from navbake.crowd.proximity_grid import offset_to
from navbake.crowd.walls import wall_in_way
from navbake.geometry.vectors import Pair, clamp01, dot, lerp, minus, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

DISPLACEMENT = layout(x="f8", y="f8", dx="f8", dy="f8", radius="f8", bent_in="i4", stopped="?", rests="?")
"""A disc's move in this step, and the last round in which that changed."""

NEAREST = 0.96
"""No two bodies come nearer than this share of their radii."""
_TOUCHING = 0.995
_ROUNDS = 16
_GIVE = 0.9
"""The share of a push that the body without the right of way takes. In later rounds it may be wedged, so they halve."""


@kernel
def bend_moves(discs: Records, moves: Records, pairs: Ints, walls: Records, dt: float) -> None:
    for slot in range(len(discs)):
        disc, move = discs[slot], moves[slot]
        move.x, move.y, move.radius, move.bent_in, move.stopped = disc.x, disc.y, disc.radius, 0, False
        move.dx, move.dy, move.rests = disc.safe_x * dt, disc.safe_y * dt, disc.mode == RESTING
    for number in range(1, _ROUNDS + 1):
        is_settled = True
        for pair in range(len(pairs)):
            one, other = moves[pairs[pair, 0]], moves[pairs[pair, 1]]
            if max(one.bent_in, other.bent_in) >= number - 1 and _comes_within(one, other, _TOUCHING):
                if _push_apart(discs[pairs[pair, 0]], discs[pairs[pair, 1]], one, other, walls, dt, number):
                    one.bent_in, other.bent_in, is_settled = number, number, False
        if is_settled:
            break


@kernel
def stop_offenders(discs: Records, moves: Records, pairs: Ints) -> None:
    """Each round stops at least one more, and bodies that all stand still come no nearer, so this ends."""
    number, is_settled = 0, False
    while not is_settled:
        number, is_settled = number + 1, True
        for pair in range(len(pairs)):
            one, other = moves[pairs[pair, 0]], moves[pairs[pair, 1]]
            if max(one.bent_in, other.bent_in) >= number - 1 and _comes_within(one, other, NEAREST):
                offset = other.x - one.x, other.y - one.y
                fault = _fault(discs[pairs[pair, 0]], discs[pairs[pair, 1]], dot((one.dx, one.dy), offset))
                other_fault = _fault(discs[pairs[pair, 1]], discs[pairs[pair, 0]], -dot((other.dx, other.dy), offset))
                if max(fault, other_fault) > 0 and dot((one.dx - other.dx, one.dy - other.dy), offset) > 0:
                    move = one if fault >= other_fault else other
                    move.dx, move.dy, move.stopped, move.bent_in, is_settled = 0.0, 0.0, True, number, False


@helper
def _fault(disc: Record, other: Record, advance: float) -> float:
    """How far a disc advances on another, if it can be stopped for that."""
    passes = disc.mode == CROSSING and other.mode == CROSSING and (disc.stuck or other.stuck)
    return 0.0 if disc.mode == DRIVEN or (disc.mask & other.layers) == 0 or passes else advance


@helper
def _comes_within(one: Record, other: Record, share: float) -> bool:
    """Whether two are nearer than this share of their radii at any time in the step."""
    start, shift = (other.x - one.x, other.y - one.y), (one.dx - other.dx, one.dy - other.dy)
    nearest = lerp(start, minus(start, shift), clamp01(dot(start, shift) / dot(shift, shift)))
    return bool(dot(nearest, nearest) < (share * (one.radius + other.radius)) ** 2)


@helper
def _push_apart(a: Record, b: Record, one: Record, other: Record, walls: Records, dt: float, number: int) -> bool:
    offset, reach = offset_to(a, b), a.radius + b.radius
    distance = norm(offset)
    normal = offset[0] / distance, offset[1] / distance
    depth = reach - distance + dot((one.dx - other.dx, one.dy - other.dy), normal)
    share, other_share = share_of(a, b), share_of(b, a)
    if depth <= (1 - _TOUCHING) * reach or share + other_share == 0:
        return False
    if share > 0 and other_share > 0:
        share = 0.5 if 2 * number > _ROUNDS or a.rank == b.rank else _GIVE if a.rank < b.rank else 1 - _GIVE
        other_share = 1 - share
    # Whoever is pushed must be able to push on those behind.
    highest = max(a.rank, b.rank)
    inherited = highest - 1e-9 * abs(highest)
    a.rank, b.rank = max(a.rank, inherited), max(b.rank, inherited)
    _shift(a, one, normal, -share * depth, walls, dt)
    _shift(b, other, normal, other_share * depth, walls, dt)
    return True


@helper
def _shift(disc: Record, move: Record, normal: Pair, distance: float, walls: Records, dt: float) -> None:
    if distance == 0:
        return
    shifted = move.dx + distance * normal[0], move.dy + distance * normal[1]
    scale = min(1.0, disc.max_speed * dt / norm(shifted)) if norm(shifted) > 0 else 1.0
    shifted = scale * shifted[0], scale * shifted[1]
    for _ in range(2):  # Sliding along one wall may lead into another.
        towards, room = wall_in_way(walls, disc, shifted)
        if room == math.inf:
            break
        excess = dot(towards, shifted) - room
        shifted = shifted[0] - excess * towards[0], shifted[1] - excess * towards[1]
    move.dx, move.dy = shifted
