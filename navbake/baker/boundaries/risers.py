"""Tells walls from the risers of stairs, for phase 3b. Lengths are in cells.

Seen from the floor beside a staircase, a riser has raised ground on both sides. As a wall it would narrow the stairs.
"""

import math

import numpy as np

from navbake.baker.config import ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.rasterize import Heightfield, in_column
from navbake.baker.input.faces import corner_of, plane_height
from navbake.geometry.clip import clip_segment_to_triangle
from navbake.geometry.intervals import UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, minus, norm, orient2d, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_MIDDLE = 4
"""The index of the middle one of 3 by 3 columns."""


@helper
def list_raised(heightfield: Heightfield, span: Record, config: BakeConfig, raised: FaceSet, visit: int) -> int:
    """Lists the walkable faces that are over a span but too low to pass under; if any, also those `max_gap` away."""
    count, stride = 0, math.ceil(config.max_gap - config.pad)
    for around in range(_MIDDLE, _MIDDLE + 9):
        x, y = span.x + stride * (around % 3 - 1), span.y + stride * (around % 9 // 3 - 1)
        if min(x, y) < 0 or max(x, y) >= config.width:
            continue
        _, first, end = in_column(heightfield.start, y * config.width + x)
        for index in range(first, end):
            raw = heightfield.raw_spans[index]
            if raw.high <= span.high:
                break
            if raw.high < span.high + config.height:
                count = add_face(raised, count, raw.face, visit)
        if count == 0:
            break
    return count


@helper
def wall_intervals(a: Pair, b: Pair, faces: Records, raised: Ints, lowest: float, max_gap: float, out: Records) -> int:
    """Writes the intervals of t where edge ab lacks ground above `lowest` on one side. Returns their number."""
    length = norm(minus(b, a))
    set_interval(out[0], 0.0, 1.0, UNLABELLED)
    if len(raised) == 0 or length == 0:
        return 1
    count = _uncovered(a, b, faces, raised, lowest, 4 * TOUCH / length, max_gap / length, out)
    if count == 1 and out[0].end - out[0].start == 1:
        return 1
    return count + _uncovered(a, b, faces, raised, lowest, -4 * TOUCH / length, -max_gap / length, out[count:])


@helper
def _uncovered(
    a: Pair, b: Pair, faces: Records, raised: Ints, lowest: float, near: float, far: float, out: Records
) -> int:
    """Writes the intervals of t with no raised face from `near` to `far` on the left of edge ab, in edge lengths."""
    set_interval(out[0], 0.0, 1.0, UNLABELLED)
    count, (dx, dy) = 1, minus(b, a)
    for index in range(len(raised)):
        face = faces[raised[index]]
        if count == 0 or plane_height(face, a[0] + dx / 2, a[1] + dy / 2) <= lowest:
            continue
        p, q, r = xy(corner_of(face, 0)), xy(corner_of(face, 1)), xy(corner_of(face, 2))
        at_p, at_q, at_r = orient2d(a, b, p), orient2d(a, b, q), orient2d(a, b, r)
        # The furthest offset alone could overshoot a shallow tread, into the gap behind it.
        for offset in (near, far / 2, far):
            if min(at_p, at_q, at_r) <= offset * (dx * dx + dy * dy) <= max(at_p, at_q, at_r):
                shifted = a[0] - offset * dy, a[1] + offset * dx
                start, end = clip_segment_to_triangle(-np.inf, np.inf, shifted, (dx, dy), p, q, r, 0.0)
                count = subtract(out, count, start - ROUNDING, end + ROUNDING, UNLABELLED)
    return count
