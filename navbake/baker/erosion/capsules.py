"""Phase 4b: grows each merged segment by the radius into a capsule, a convex polygon given by its half-planes.

Its sides lie exactly one radius out. An end is round only in the directions in which no other segment is nearer, and
there the lines are tangents, which enclose the true arc. Elsewhere they are chords, which stay inside the neighbour.
"""

import math

from navbake.baker.boundaries.merge import MergedSegments
from navbake.baker.boundaries.segment import direction_and_length, end_xy
from navbake.baker.config import JITTER, TOUCH
from navbake.geometry.arcs import ARC_STEP
from navbake.geometry.hashing import mix
from navbake.geometry.vectors import Pair, cross, dot, minus, norm, segment_distance
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

MAX_LINES = 24
CAPSULE = layout(a=f"{MAX_LINES}f8", b=f"{MAX_LINES}f8", c=f"{MAX_LINES}f8", lines="i8", left="i8", straight="2f8")
"""Holds the points with a x + b y < c for every line. (a, b) has length 1.

Its sides are the first line and the line `left`. Only they bound it where a y - b x of the first is within `straight`.
"""

_QUARTER = math.pi / 2
_NO_ANGLE = 1e-3


@helper
def make_capsules(merged: MergedSegments, capsule_of: Ints, radius: float, salt: int, capsules: Records) -> None:
    """Fills in the capsule of each merged segment that `capsule_of` gives one. `salt` picks the jitter."""
    segments, root, first_on_span = merged
    for index in range(len(segments)):
        if capsule_of[index] < 0:
            continue
        segment, capsule = segments[index], capsules[capsule_of[index]]
        ahead, capsule.lines = direction_and_length(segment)[0], 0
        for end in range(2):
            ahead, first_part = (-ahead[0], -ahead[1]), first_on_span[segment.end_span[end]]
            capsule.left = capsule.lines
            right, left = _arc_angles(segments, root, first_part, index, end, ahead)
            _add_end(capsule, end_xy(segment, end), ahead, radius + segment.xy_error, right, left)
        capsule.straight[0], capsule.straight[1] = -dot(ahead, end_xy(segment, 1)), -dot(ahead, end_xy(segment, 0))
        for line in range(capsule.lines):
            capsule.c[line] += JITTER * (mix(mix(salt, index), line) & 0xFFFFFF) / 0xFFFFFF


@helper
def _arc_angles(segments: Records, root: Ints, part: int, index: int, end: int, ahead: Pair) -> Pair:
    """The angles from `ahead` between which no other segment that meets this end is nearer. `part` lists those."""
    segment = segments[index]
    centre, right, left = end_xy(segment, end), -_QUARTER, _QUARTER
    while part >= 0:
        other, beside = segments[root[part]], root[part] != index
        part = segments[part].next_on_span
        if not beside or segment_distance(centre, end_xy(other, 0), end_xy(other, 1)) > TOUCH:
            continue
        for tip in range(2):
            # Not along the other segment: two ends that overlap a little must not each leave the arc to the other.
            to_tip = minus(end_xy(other, tip), centre)
            if norm(to_tip) > 4 * TOUCH:
                angle = math.atan2(cross(ahead, to_tip), dot(ahead, to_tip))
                if angle > 0:
                    left = min(left, angle - _QUARTER)
                else:
                    right = max(right, angle + _QUARTER)
    return right, left


@helper
def _add_end(capsule: Record, centre: Pair, ahead: Pair, radius: float, right: float, left: float) -> None:
    """Adds the right side, and the lines round the end up to the left side."""
    _add_line(capsule, centre, (ahead[1], -ahead[0]), 0.0, radius)
    if left - right < _NO_ANGLE:
        _add_chords(capsule, centre, ahead, radius, -_QUARTER, _QUARTER)
        return
    steps = math.ceil((left - right) / ARC_STEP)
    for step in range(steps + 1):
        angle = right + (left - right) * step / steps
        if abs(angle) < _QUARTER - _NO_ANGLE:
            _add_line(capsule, centre, ahead, angle, radius)
    _add_chords(capsule, centre, ahead, radius, -_QUARTER, right)
    _add_chords(capsule, centre, ahead, radius, left, _QUARTER)


@helper
def _add_chords(capsule: Record, centre: Pair, ahead: Pair, radius: float, right: float, left: float) -> None:
    """Adds chords of up to a quarter turn between two angles."""
    chords = math.ceil((left - right - _NO_ANGLE) / _QUARTER)
    for chord in range(chords):
        half = (left - right) / chords / 2
        # A little further out, so that segments that only just meet leave no notch between them.
        _add_line(capsule, centre, ahead, right + (2 * chord + 1) * half, radius * math.cos(half) + 2 * TOUCH)


@helper
def _add_line(capsule: Record, centre: Pair, ahead: Pair, angle: float, distance: float) -> None:
    """Adds the line that lies `distance` from a point, in the direction `ahead` turned left by `angle`."""
    cos, sin = math.cos(angle), math.sin(angle)
    a, b = ahead[0] * cos - ahead[1] * sin, ahead[0] * sin + ahead[1] * cos
    capsule.a[capsule.lines], capsule.b[capsule.lines] = a, b
    capsule.c[capsule.lines] = dot((a, b), centre) + distance
    capsule.lines += 1
