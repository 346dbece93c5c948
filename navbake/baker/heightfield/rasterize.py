"""Phase 2a: conservative rasterization of a tile's faces into a heightfield, row by row. Lengths are in cells.

A raw span is the height range of one face in one column. Unlike Recast's, these are neither rounded nor merged, and
each keeps its face, so that later phases can go back to the exact triangle.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import FLAT, ROUNDING, BakeConfig
from navbake.baker.input.faces import WALKABLE, corner_of
from navbake.geometry.vectors import Triple
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

RAW_SPAN = layout(
    low="f8",
    high="f8",
    face="i4",
    owner="i4",  # If walkable, the span that it is part of. Until phase 2b, its list in `Heightfield.start`.
)
_HEIGHT_RANGE = layout(low="f8", high="f8")
"""The heights between which a column has walkable faces."""


class Heightfield(NamedTuple):
    faces: Records
    start: Ints
    """Each column has two lists of raw spans: the unwalkable ones, then the walkable ones, highest first."""
    raw_spans: Records


def rasterize(faces: Records, box: Floats, config: BakeConfig) -> Heightfield:
    """The raw spans of the faces, up to a border beyond the box. Those too far from any ground may be left out."""
    columns = config.width**2
    ranges = np.empty(columns, _HEIGHT_RANGE)
    unsorted = collect(_rasterize, RAW_SPAN, 8 * (columns + len(faces)), faces, box, config, ranges)
    start, raw_spans = np.zeros(2 * columns + 1, np.int32), np.empty(len(unsorted), RAW_SPAN)
    _sort_by_column(unsorted, start, raw_spans)
    return Heightfield(faces, start, raw_spans)


@helper
def in_column(start: Ints, column: int) -> tuple[int, int, int]:
    """A column's first raw span, its first walkable one, and the end of them all."""
    return start[2 * column], start[2 * column + 1], start[2 * column + 2]


@helper
def cells_between(low: float, high: float, pad: float, width: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), width)), math.floor(max(min(high + pad, width - 1.0), -1.0))


@kernel
def _rasterize(faces: Records, box: Floats, config: BakeConfig, ranges: Records, out: Records) -> int:
    """Writes the raw spans of all faces. Walkable faces go first, since they tell at which heights others matter."""
    for column in range(len(ranges)):
        ranges[column].low, ranges[column].high = np.inf, -np.inf
    count = _add_faces(faces, True, box, config, ranges, out, 0)
    if count == len(out):
        return count
    for index in range(count):
        raw = out[index]
        walkable = ranges[raw.owner >> 1]
        walkable.low, walkable.high = min(walkable.low, raw.low), max(walkable.high, raw.high)
    return _add_faces(faces, False, box, config, ranges, out, count)


@helper
def _add_faces(
    faces: Records, walkable: bool, box: Floats, config: BakeConfig, ranges: Records, out: Records, count: int
) -> int:
    """Appends the raw spans of either the walkable faces or the others. Returns the new count."""
    width = config.width
    min_x, max_x = cells_between(box[0, 0], box[1, 0], config.border, width)
    min_y, max_y = cells_between(box[0, 1], box[1, 1], config.border, width)
    for index in range(len(faces)):
        face = faces[index]
        if (face.kind == WALKABLE) != walkable:
            continue
        south, middle, north = _sorted_by_y(face)
        first_row, last_row = cells_between(south[1], north[1], 0.0, width)
        for row in range(max(first_row, min_y), min(last_row, max_y) + 1):
            if count + width >= len(out):
                return len(out)
            strip = _strip(south, middle, north, float(row), row + 1.0)
            (west, east), (low, high) = _extent(strip, 0), _extent(strip, 2)
            first, last = cells_between(west, east, 0.0, width)
            first, last = max(first, min_x), min(last, max_x)
            if not walkable:
                lowest = min(low - config.height, face.bottom - config.climb) - ROUNDING
                first, last = _trim_to_ground(ranges, row * width, first, last, lowest, high + ROUNDING)
            if first <= last:
                _add_strip(strip, index, 2 * row * width + walkable, first, last, out, count - first)
                count += last + 1 - first
    return count


@helper
def _sorted_by_y(face: Record) -> tuple[Triple, Triple, Triple]:
    a, b, c = corner_of(face, 0), corner_of(face, 1), corner_of(face, 2)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    return (c, a, b) if c[1] < a[1] else (a, c, b) if c[1] < b[1] else (a, b, c)


@helper
def _strip(south: Triple, middle: Triple, north: Triple, low: float, high: float) -> tuple[Triple, ...]:
    """The part of a triangle between two values of y, as five corners, of which some may coincide."""
    entering, leaving = south, north
    if low > south[1]:
        entering = _at_y(south, middle, low) if low <= middle[1] else _at_y(middle, north, low)
    if high < north[1]:
        leaving = _at_y(middle, north, high) if high >= middle[1] else _at_y(south, middle, high)
    bend = entering if low > middle[1] else leaving if high < middle[1] else middle
    far_entering = _at_y(south, north, low) if low > south[1] else south
    return entering, bend, leaving, _at_y(south, north, high) if high < north[1] else north, far_entering


@helper
def _at_y(start: Triple, end: Triple, y: float) -> Triple:
    t = (y - start[1]) / (end[1] - start[1])
    return start[0] + t * (end[0] - start[0]), y, start[2] + t * (end[2] - start[2])


@helper
def _extent(strip: tuple[Triple, ...], axis: int) -> tuple[float, float]:
    a, b, c, d, e = strip[0][axis], strip[1][axis], strip[2][axis], strip[3][axis], strip[4][axis]
    return min(a, b, c, d, e), max(a, b, c, d, e)


@helper
def _trim_to_ground(ranges: Records, row_start: int, first: int, last: int, low: float, high: float) -> tuple[int, int]:
    """Narrows a range of cells in a row, past those at both ends that have no ground from `low` to `high`."""
    while first <= last and (ranges[row_start + first].low > high or ranges[row_start + first].high < low):
        first += 1
    while first < last and (ranges[row_start + last].low > high or ranges[row_start + last].high < low):
        last -= 1
    return first, last


@helper
def _add_strip(
    strip: tuple[Triple, ...], face: int, row_list: int, first: int, last: int, out: Records, shift: int
) -> None:
    """Writes the raw span of each cell of a strip, at `shift + cell`."""
    (west, east), (low, high) = _extent(strip, 0), _extent(strip, 2)
    uniform = high - low < FLAT or west == east or math.floor(west) == math.floor(east)
    # Otherwise each range starts inverted, and the strip's edges widen it.
    low, high = (low, high) if uniform else (high, low)
    for cell in range(first, last + 1):
        raw = out[shift + cell]
        raw.low, raw.high, raw.face, raw.owner = low, high, face, row_list + 2 * cell
    if uniform:
        return
    before = strip[4]
    for corner in strip:
        if before[0] != corner[0]:  # Else the edges before and after it have both its ends.
            _widen_by_edge(before, corner, first, last, out, shift)
        before = corner


@helper
def _widen_by_edge(start: Triple, end: Triple, first: int, last: int, out: Records, shift: int) -> None:
    """Widens each cell's range to hold an edge. The extremes of a convex piece lie on its edges, so that is exact."""
    (west, _, height), (east, _, far_height) = (start, end) if start[0] < end[0] else (end, start)
    gradient = (far_height - height) / (east - west)
    first, last = max(first, math.floor(west)), min(last, math.floor(east))
    for cell in range(first, last + 1):
        entering = height + gradient * (max(west, cell) - west)
        leaving = height + gradient * (min(east, cell + 1) - west)
        raw = out[shift + cell]
        raw.low = min(raw.low, entering, leaving)
        raw.high = max(raw.high, entering, leaving)


@kernel
def _sort_by_column(unsorted: Records, start: Ints, raw_spans: Records) -> None:
    """Sorts raw spans into their columns' lists by counting sort, and then each walkable list by height."""
    for index in range(len(unsorted)):
        start[unsorted[index].owner] += 1
    for slot in range(1, len(start)):
        start[slot] += start[slot - 1]
    for index in range(len(unsorted) - 1, -1, -1):
        start[unsorted[index].owner] -= 1
        _copy(unsorted[index], raw_spans[start[unsorted[index].owner]])
    for slot in range(1, len(start), 2):
        if start[slot + 1] - start[slot] > 1:
            _sort_by_height(raw_spans, start[slot], start[slot + 1], unsorted[0])


@helper
def _sort_by_height(raw_spans: Records, first: int, end: int, spare: Record) -> None:
    """Shell sort, which needs no memory, and is an insertion sort on the few raw spans of most columns."""
    gap = 1
    while 9 * gap < end - first:
        gap = 3 * gap + 1
    while gap > 0:
        for slot in range(first + gap, end):
            _copy(raw_spans[slot], spare)
            while slot - gap >= first and raw_spans[slot - gap].high < spare.high:
                _copy(raw_spans[slot - gap], raw_spans[slot])
                slot -= gap
            _copy(spare, raw_spans[slot])
        gap //= 3


@helper
def _copy(source: Record, target: Record) -> None:
    """numba would assign a record byte by byte."""
    target.low, target.high, target.face, target.owner = source.low, source.high, source.face, source.owner
