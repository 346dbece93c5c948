"""A run grown by the radius, as a convex polygon that is given by its lines.

Its sides lie exactly one radius out. An end is round only in the directions for which it is the nearest point of
any barrier, and there the lines are tangents, so they enclose the true arc. Elsewhere they are chords, which cannot
poke through the side of a neighbour.
"""

import math

from navbake.baker.config import JITTER, TOUCH
from navbake.geometry.arcs import ARC_STEP
from navbake.geometry.hashing import mix
from navbake.geometry.vectors import norm, segment_distance
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

MOST_LINES = 24
CAPSULE = layout(a=f"{MOST_LINES}f8", b=f"{MOST_LINES}f8", c=f"{MOST_LINES}f8", lines="i8")
"""Holds the points with a x + b y < c for every line. (a, b) has length 1."""

_QUARTER = math.pi / 2
_NO_ANGLE = 1e-3


@helper
def grow(
    barriers: Records,
    run: Ints,
    first_in_column: Ints,
    floors: Records,
    side: int,
    index: int,
    radius: float,
    salt: int,
    capsule: Record,
) -> None:
    """Fills in the capsule of one run. `salt` picks the jitter."""
    barrier = barriers[index]
    radius += barrier.slack
    x, y = barrier.x[1] - barrier.x[0], barrier.y[1] - barrier.y[0]
    length = norm((x, y))
    x, y = (x / length, y / length) if length > 0 else (1.0, 0.0)
    capsule.lines = 0
    for end in range(2):
        x, y = -x, -y
        floor = floors[barrier.end_floor[end]]
        right, left = _round_angles(barriers, run, first_in_column[floor.y * side + floor.x], index, end, x, y)
        _add_end(capsule, barrier.x[end], barrier.y[end], x, y, radius, right, left)
    for line in range(capsule.lines):
        capsule.c[line] += JITTER * (mix(mix(salt, index), line) & 0xFFFFFF) / 0xFFFFFF


@helper
def _round_angles(
    barriers: Records, run: Ints, piece: int, index: int, end: int, x: float, y: float
) -> tuple[float, float]:
    """The angles from the direction (x, y) between which no other run that meets this end lies nearer."""
    barrier = barriers[index]
    at_x, at_y = barrier.x[end], barrier.y[end]
    right, left = -_QUARTER, _QUARTER
    while piece >= 0:
        other = barriers[run[piece]]
        beside = run[piece] != index and barriers[piece].floor == barrier.end_floor[end]
        piece = barriers[piece].next_in_column
        if not beside or segment_distance((at_x, at_y), (other.x[0], other.y[0]), (other.x[1], other.y[1])) > TOUCH:
            continue
        for tip in range(2):
            # Towards the tip, not along the run: two ends that overlap a little must not each leave it to the other.
            way_x, way_y = other.x[tip] - at_x, other.y[tip] - at_y
            if norm((way_x, way_y)) > 4 * TOUCH:
                angle = math.atan2(x * way_y - y * way_x, x * way_x + y * way_y)
                right, left = (
                    (right, min(left, angle - _QUARTER)) if angle > 0 else (max(right, angle + _QUARTER), left)
                )
    return right, left


@helper
def _add_end(
    capsule: Record, at_x: float, at_y: float, x: float, y: float, radius: float, right: float, left: float
) -> None:
    """Adds the right side, and the lines round the end up to the left side."""
    _add_line(capsule, at_x, at_y, y, -x, 0.0, radius)
    if left - right < _NO_ANGLE:
        _add_chords(capsule, at_x, at_y, x, y, radius, -_QUARTER, _QUARTER)
        return
    steps = math.ceil((left - right) / ARC_STEP)
    for step in range(steps + 1):
        angle = right + (left - right) * step / steps
        if abs(angle) < _QUARTER - _NO_ANGLE:
            _add_line(capsule, at_x, at_y, x, y, angle, radius)
    _add_chords(capsule, at_x, at_y, x, y, radius, -_QUARTER, right)
    _add_chords(capsule, at_x, at_y, x, y, radius, left, _QUARTER)


@helper
def _add_chords(
    capsule: Record, at_x: float, at_y: float, x: float, y: float, radius: float, right: float, left: float
) -> None:
    chords = math.ceil((left - right - _NO_ANGLE) / _QUARTER)
    for chord in range(chords):
        half = (left - right) / chords / 2
        # A little further out, so that runs that only just meet leave no notch between them.
        _add_line(capsule, at_x, at_y, x, y, right + (2 * chord + 1) * half, radius * math.cos(half) + 2 * TOUCH)


@helper
def _add_line(capsule: Record, at_x: float, at_y: float, x: float, y: float, angle: float, distance: float) -> None:
    """Adds the line that lies `distance` from a point, in the direction (x, y) turned left by `angle`."""
    cos, sin = math.cos(angle), math.sin(angle)
    a, b = x * cos - y * sin, x * sin + y * cos
    capsule.a[capsule.lines], capsule.b[capsule.lines] = a, b
    capsule.c[capsule.lines] = a * at_x + b * at_y + distance
    capsule.lines += 1
