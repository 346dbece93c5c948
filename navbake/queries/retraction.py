"""What the kernels share that move points away from walls: the room that is wanted, and the largest empty disc.

A point is retracted straight away from its nearest wall, until it has the room that is wanted or another wall is as
near (Geraerts and Overmars, 2007). So in a narrow place it ends in the middle. Lengths are in one frame and unit, with
the height last.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, Triple, cross, distance3, dot, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record, layout

RETRACTED = layout(point="3f8", gain="f8")
"""Of the points of a segment, the one that gains most by retraction: where it goes, and the fraction of its room there
that it lacked."""

RIM_SHIFT = 1e-3
"""The disc grows from this fraction of a point's room off its nearest wall, so that it does not touch that wall."""

_RAMP = 0.8
"""From either end of a walk, the room that is wanted grows by this much for each unit of distance."""
_RAMP_ROUNDS = 8
_STEPS_PER_ROOM, _MOST_STEPS = 4, 512


class WantedRoom(NamedTuple):
    margin: float
    start: Triple
    start_room: float
    end: Triple
    end_room: float


@helper
def room_wanted(rule: WantedRoom, point: Triple) -> float:
    from_start = rule.start_room + _RAMP * distance3(point, rule.start)
    return min(rule.margin, from_start, rule.end_room + _RAMP * distance3(point, rule.end))


@helper
def room_wanted_along(rule: WantedRoom, point: Triple, room: float, away: Pair) -> float:
    """The room that is wanted where a point ends that moves along a unit vector until it has it."""
    wanted = room
    for _ in range(_RAMP_ROUNDS):
        moved = point[0] + (wanted - room) * away[0], point[1] + (wanted - room) * away[1], point[2]
        wanted = max(room_wanted(rule, moved), room)
    return wanted


@helper
def step_along(length: float, room: float, wanted: float) -> float:
    """How far to go along a segment to the next point that is tried. No point between lacks much more room."""
    return max(room - wanted, room / _STEPS_PER_ROOM, length / _MOST_STEPS)


@helper
def write_retracted(found: Record, point: Triple, gain: float) -> None:
    found.point[0], found.point[1], found.point[2] = point
    found.gain = gain


@helper
def touching_radius(a: Pair, b: Pair, away: Pair) -> float:
    """The radius at which a disc touches a segment, with the origin on its rim and its centre along a unit vector."""
    radius, edge = min(_radius_through(a, away), _radius_through(b, away)), minus(b, a)
    length = norm(edge)
    depth, closing = cross(a, edge) / length, cross(away, edge) / length
    if depth < 0:
        depth, closing = -depth, -closing
    if closing > -1:
        on_line = depth / (1 + closing)
        if 0 <= dot(minus((on_line * away[0], on_line * away[1]), a), edge) <= length * length:
            return min(radius, on_line)
    return radius


@helper
def _radius_through(point: Pair, away: Pair) -> float:
    ahead = dot(point, away)
    return dot(point, point) / (2 * ahead) if ahead > 0 else math.inf
