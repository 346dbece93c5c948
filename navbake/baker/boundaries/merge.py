"""Phase 3d: merges collinear boundary segments that touch, by union-find, whatever faces they came from.

A part is a segment as it was found, within one cell. A group of merged parts is named by its root, its first part.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.segment import direction_and_length, end_xy
from navbake.baker.config import DX, DY, TOUCH, BakeConfig
from navbake.baker.heightfield.spans import CompactHeightfield, spans_under, within_climb
from navbake.geometry.union_find import find_root, make_sets
from navbake.geometry.vectors import dot, minus, orient2d
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_MAX_XY_ERROR = 2 * TOUCH


class MergedSegments(NamedTuple):
    segments: Records
    """A root is extended over its whole group. Its `next_in_group` list has a part on each of the group's spans."""
    root: Ints
    """The root of each part that a span lists. Only a root is its own."""
    first_on_span: Ints
    """Starts each span's `next_on_span` list, which has a part of each group on it."""


def merge_segments(segments: Records, compact: CompactHeightfield, config: BakeConfig) -> MergedSegments:
    merged = MergedSegments(segments, np.empty(len(segments), np.int32), np.empty(len(compact.spans), np.int32))
    # A group must be straight in height too, or a deck's ledge would join the wall under its ramp.
    _merge(*merged, compact, config.height / 4)
    return merged


@kernel
def _merge(segments: Records, root: Ints, first_on_span: Ints, compact: CompactHeightfield, max_z_error: float) -> None:
    """Merges each part with those in its own column and in the columns that it touches, then links up each group."""
    make_sets(root)
    for index in range(len(first_on_span)):
        first_on_span[index] = -1
    merged, width = MergedSegments(segments, root, first_on_span), compact.width
    for part in range(len(segments)):
        holder = segments[part].span
        if _is_covered(segments, root, part, first_on_span[holder], max_z_error):
            continue
        span = compact.spans[holder]
        column, sides = span.y * width + span.x, _sides_reached(segments[part], span, width)
        listed = _merge_with(merged, compact, part, column, max_z_error)
        for direction in range(4):
            if sides >> direction & 1:
                _merge_with(merged, compact, part, column + DY[direction] * width + DX[direction], max_z_error)
        if not listed:
            segments[part].next_on_span, first_on_span[holder] = first_on_span[holder], part
    for index in range(len(first_on_span)):
        part = first_on_span[index]
        while part >= 0:
            first = root[part] = find_root(root, part)
            if first != part:
                segments[part].next_in_group, segments[first].next_in_group = segments[first].next_in_group, part
            part = segments[part].next_on_span


@helper
def _is_covered(segments: Records, root: Ints, part: int, other: int, max_z_error: float) -> bool:
    """Puts the part in a group on its own span that already contains it. Faces that meet give many such parts."""
    mine = segments[part]
    while other >= 0:
        if _contains(segments[find_root(root, other)], mine, max_z_error):
            root[part] = other
            return True
        other = segments[other].next_on_span
    return False


@helper
def _contains(segment: Record, part: Record, max_z_error: float) -> bool:
    """Whether a part lies on a segment, within the limits. If so, the segment's errors grow to cover it."""
    if _scaled_offset(part, segment) ** 2 >= _MAX_XY_ERROR**2 * _squared_length(segment):
        return False
    xy_error, z_error = _errors_against(part, segment, 0, segment, 1)
    if xy_error > _MAX_XY_ERROR or z_error > max_z_error:
        return False
    segment.xy_error, segment.z_error = max(segment.xy_error, xy_error), max(segment.z_error, z_error)
    return True


@helper
def _scaled_offset(segment: Record, line: Record) -> float:
    """How far the ends of a segment lie to the side of another, at most, times the length of that other."""
    a, b = end_xy(line, 0), end_xy(line, 1)
    return max(abs(orient2d(a, b, end_xy(segment, 0))), abs(orient2d(a, b, end_xy(segment, 1))))


@helper
def _sides_reached(part: Record, span: Record, width: int) -> int:
    """A bit for each side of its cell that a part reaches, and that has a column beyond it."""
    sides = 0
    for direction in range(4):
        x, y = DX[direction], DY[direction]
        out = max(x * part.x[0] + y * part.y[0], x * part.x[1] + y * part.y[1])
        reached = out - x * (span.x + 0.5) - y * (span.y + 0.5) > 0.5 - TOUCH
        if reached and min(span.x + x, span.y + y) >= 0 and max(span.x + x, span.y + y) < width:
            sides |= 1 << direction
    return sides


@helper
def _merge_with(
    merged: MergedSegments, compact: CompactHeightfield, part: int, column: int, max_z_error: float
) -> bool:
    """Tries to merge the part with each at its height in a column. True if one on its own span is now in its group."""
    (segments, root, first_on_span), listed = merged, False
    span = compact.spans[segments[part].span]
    for index in range(*spans_under(compact, column, span.high + max_z_error)):
        if compact.spans[index].high < span.low - max_z_error:
            break
        other = first_on_span[index] if within_climb(span, compact.spans[index], max_z_error) else -1
        while other >= 0:
            mine, theirs = find_root(root, part), find_root(root, other)
            kept, lost = min(mine, theirs), max(mine, theirs)
            if kept == lost or _absorb(segments[kept], segments[lost], max_z_error):
                root[lost], listed = kept, listed or index == segments[part].span
            other = segments[other].next_on_span
    return listed


@helper
def _absorb(kept: Record, lost: Record, max_z_error: float) -> bool:
    """Extends `kept` over `lost` and returns True, if one segment can stand for both within the limits."""
    longer, shorter = (kept, lost) if _squared_length(kept) >= _squared_length(lost) else (lost, kept)
    if _scaled_offset(shorter, longer) ** 2 > (4 * _MAX_XY_ERROR) ** 2 * _squared_length(longer):
        return False
    origin, (ahead, length) = end_xy(longer, 0), direction_and_length(longer)
    along0, along1 = dot(minus(end_xy(shorter, 0), origin), ahead), dot(minus(end_xy(shorter, 1), origin), ahead)
    if max(along0, along1) < -TOUCH or min(along0, along1) > length + TOUCH:
        return False
    behind = 0 if along0 < along1 else 1
    first, start = (shorter, behind) if min(along0, along1) < 0 else (longer, 0)
    last, end = (shorter, 1 - behind) if max(along0, along1) > length else (longer, 1)
    kept_xy, kept_z = _errors_against(kept, first, start, last, end)
    lost_xy, lost_z = _errors_against(lost, first, start, last, end)
    if max(kept_xy, lost_xy) > _MAX_XY_ERROR or max(kept_z, lost_z) > max_z_error:
        return False
    kept.xy_error, kept.z_error = max(kept_xy, lost_xy), max(kept_z, lost_z)
    kept.x[0], kept.x[1] = first.x[start], last.x[end]
    kept.y[0], kept.y[1] = first.y[start], last.y[end]
    kept.z[0], kept.z[1] = first.z[start], last.z[end]
    kept.end_span[0], kept.end_span[1] = first.end_span[start], last.end_span[end]
    return True


@helper
def _squared_length(segment: Record) -> float:
    x, y = segment.x[1] - segment.x[0], segment.y[1] - segment.y[0]
    return float(x * x + y * y)


@helper
def _errors_against(segment: Record, first: Record, start: int, last: Record, end: int) -> tuple[float, float]:
    """A segment's errors in plan and height, were it replaced by one from an end of `first` to an end of `last`."""
    ax, ay, az, bx, by, bz = first.x[start], first.y[start], first.z[start], last.x[end], last.y[end], last.z[end]
    dx, dy, squared_error, z_error = bx - ax, by - ay, 0.0, 0.0
    scale = 1 / max(dx * dx + dy * dy, 1e-300)
    for tip in range(2):
        x, y = segment.x[tip] - ax, segment.y[tip] - ay
        t = min(max((x * dx + y * dy) * scale, 0.0), 1.0)
        squared_error = max(squared_error, (t * dx - x) ** 2 + (t * dy - y) ** 2)
        z_error = max(z_error, abs(az + t * (bz - az) - segment.z[tip]))
    return segment.xy_error + math.sqrt(squared_error), segment.z_error + z_error
