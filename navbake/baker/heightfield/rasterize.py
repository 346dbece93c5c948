"""Phase 2a: conservative rasterization of a tile's faces into a heightfield, row by row. Lengths are in cells.

A raw span is the height range of one face in one column. Unlike Recast's, these are neither rounded nor merged, and
each keeps its face, so that later phases can go back to the exact triangle.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import FLAT, ROUNDING, BakeConfig
from navbake.baker.input.faces import WALKABLE, corner_of, value_range
from navbake.geometry.vectors import Triple
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

RAW_SPAN = layout(
    low="f8",
    high="f8",
    face="i4",
    owner="i4",  # If walkable, the span that it is part of.
)
_RUN = layout(low="f8", high="f8", face="i4", first="i4", last="i4", row="i4")
"""Equal raw spans in one row, for every other list in `Heightfield.start` from the first to the last."""
_HEIGHT_RANGE = layout(low="f8", high="f8")
"""The heights between which a column has walkable faces."""
_MAX_STOREYS = 1024
SHORT_LIST = 8
"""A list of up to this many is quicker to scan than to search."""


class Heightfield(NamedTuple):
    faces: Records
    start: Ints
    """Each column has two lists of raw spans: the unwalkable ones, then the walkable ones, highest first.

    In a column that `is_tall`, the unwalkable ones are sorted too.
    """
    raw_spans: Records
    thickness: float
    """The greatest height range of a walkable raw span."""


def rasterize(faces: Records, box: Floats, config: BakeConfig) -> Heightfield:
    """The raw spans of the faces, up to a border beyond the box. Those too far from any ground may be left out."""
    columns, order = config.width**2, np.empty(len(faces), np.int32)
    guess = 2 * (columns + _order_by_storey(faces, config, order))
    runs = collect_trimmed(_rasterize, _RUN, guess, faces, order, box, config, np.empty(columns, _HEIGHT_RANGE))
    start, in_row = np.zeros(2 * columns + 2, np.int32), np.zeros(config.width, np.int32)
    raw_spans = np.empty(_count_by_list(runs, start, in_row), RAW_SPAN)
    return Heightfield(faces, start, raw_spans, _sort_by_column(runs, start, in_row, raw_spans))


@helper
def in_column(start: Ints, column: int) -> tuple[int, int, int]:
    """A column's first raw span, its first walkable one, and the end of them all."""
    return start[2 * column], start[2 * column + 1], start[2 * column + 2]


@helper
def is_tall(start: Ints, column: int) -> bool:
    return bool(start[2 * column + 2] - start[2 * column + 1] > 2 * SHORT_LIST)


@helper
def walkable_under(heightfield: Heightfield, column: int, height: float) -> tuple[int, int]:
    """A range of a column's walkable raw spans that holds all which reach down to a height, and few others."""
    _, first, end = in_column(heightfield.start, column)
    last = end
    while last - first > SHORT_LIST:
        middle = (first + last) >> 1
        is_over = heightfield.raw_spans[middle].high - heightfield.thickness > height + ROUNDING
        first, last = (middle, last) if is_over else (first, middle)
    return first, end


@helper
def cells_between(low: float, high: float, pad: float, width: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), width)), math.floor(max(min(high + pad, width - 1.0), -1.0))


@kernel
def _order_by_storey(faces: Records, config: BakeConfig, order: Ints) -> int:
    """Lists the faces from the highest storey down, by counting sort. That leaves little to sort in each column.

    Returns how many rows they touch in all.
    """
    low, high, rows, storeys = np.inf, -np.inf, 0, np.empty(len(faces), np.int32)
    for index in range(len(faces)):
        south, north = value_range(faces[index].y)
        first, last = cells_between(south, north, 0.0, config.width)
        low, high, rows = min(low, faces[index].z[0]), max(high, faces[index].z[0]), rows + last + 1 - first
    scale, start = 1 / max(config.height, (high - low) / _MAX_STOREYS), np.full(_MAX_STOREYS + 2, 0, np.int32)
    for index in range(len(faces)):
        storeys[index] = int(max(high - value_range(faces[index].z)[1], 0.0) * scale)
        start[storeys[index] + 1] += 1
    for storey in range(_MAX_STOREYS):
        start[storey + 1] += start[storey]
    for index in range(len(faces)):
        order[start[storeys[index]]] = index
        start[storeys[index]] += 1
    return rows


@kernel
def _rasterize(faces: Records, order: Ints, box: Floats, config: BakeConfig, ranges: Records, out: Records) -> int:
    """Writes the runs of all faces. Walkable faces go first, since they tell at which heights others matter."""
    for column in range(len(ranges)):
        ranges[column].low, ranges[column].high = np.inf, -np.inf
    count = _add_faces(faces, order, True, box, config, ranges, out, 0)
    if count >= len(out):
        return count
    for index in range(count):
        low, high = out[index].low, out[index].high
        for column in range(out[index].first >> 1, (out[index].last >> 1) + 1):
            ranges[column].low, ranges[column].high = min(ranges[column].low, low), max(ranges[column].high, high)
    return _add_faces(faces, order, False, box, config, ranges, out, count)


@helper
def _add_faces(
    faces: Records,
    order: Ints,
    walkable: bool,
    box: Floats,
    config: BakeConfig,
    ranges: Records,
    out: Records,
    count: int,
) -> int:
    """Appends the runs of either the walkable faces or the others. Returns the new count."""
    width = config.width
    min_x, max_x = cells_between(box[0, 0], box[1, 0], config.border, width)
    min_y, max_y = cells_between(box[0, 1], box[1, 1], config.border, width)
    for slot in range(len(order)):
        index, face = order[slot], faces[order[slot]]
        if (face.kind == WALKABLE) != walkable:
            continue
        south, middle, north = _sorted_by_y(face)
        first_row, last_row = cells_between(south[1], north[1], 0.0, width)
        for row in range(max(first_row, min_y), min(last_row, max_y) + 1):
            if count + width >= len(out):
                return 4 * len(out)  # Fewer reruns than by doubling.
            strip = _strip(south, middle, north, float(row), row + 1.0)
            (west, east), (low, high) = _extent(strip, 0), _extent(strip, 2)
            first, last = cells_between(west, east, 0.0, width)
            first, last = max(first, min_x), min(last, max_x)
            if not walkable:
                lowest = min(low - config.height, face.bottom - config.climb) - ROUNDING
                first, last = _trim_to_ground(ranges, row * width, first, last, lowest, high + ROUNDING)
            if first <= last:
                count = _add_strip(strip, index, row, 2 * row * width + walkable, first, last, out, count)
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
    strip: tuple[Triple, ...], face: int, row: int, row_list: int, first: int, last: int, out: Records, count: int
) -> int:
    """Appends a strip as one run if it is level, or else as one for each cell. Returns the new count."""
    (west, east), (low, high), shift = _extent(strip, 0), _extent(strip, 2), count - first
    if high - low < FLAT or math.floor(west) == math.floor(east):
        run = out[count]
        run.low, run.high, run.face, run.row = low, high, face, row
        run.first, run.last = row_list + 2 * first, row_list + 2 * last
        return count + 1
    for cell in range(first, last + 1):  # Each range starts inverted, and the strip's edges widen it.
        run = out[shift + cell]
        run.low, run.high, run.face, run.row = high, low, face, row
        run.first = run.last = row_list + 2 * cell
    before = strip[4]
    for corner in strip:
        if before[0] != corner[0]:  # Else the edges before and after it have both its ends.
            _widen_by_edge(before, corner, first, last, out, shift)
        before = corner
    return shift + last + 1


@helper
def _widen_by_edge(start: Triple, end: Triple, first: int, last: int, out: Records, shift: int) -> None:
    """Widens each cell's range to hold an edge. The extremes of a convex piece lie on its edges, so that is exact."""
    (west, _, height), (east, _, far_height) = (start, end) if start[0] < end[0] else (end, start)
    gradient = (far_height - height) / (east - west)
    first, last = max(first, math.floor(west)), min(last, math.floor(east))
    for cell in range(first, last + 1):
        entering = height + gradient * (max(west, cell) - west)
        leaving = height + gradient * (min(east, cell + 1) - west)
        run = out[shift + cell]
        run.low, run.high = min(run.low, entering, leaving), max(run.high, entering, leaving)


@kernel
def _count_by_list(runs: Records, start: Ints, in_row: Ints) -> int:
    """Counts the runs of each row, and writes to `start` where each list ends. Returns the number of raw spans."""
    for index in range(len(runs)):
        in_row[runs[index].row] += 1
        start[runs[index].first] += 1  # For now, the difference from the column before.
        start[runs[index].last + 2] -= 1
    total = unwalkable = walkable = 0
    for column in range(len(start) // 2):
        unwalkable, walkable = unwalkable + start[2 * column], walkable + start[2 * column + 1]
        start[2 * column], total = total + unwalkable, total + unwalkable + walkable
        start[2 * column + 1] = total
    return total


@kernel
def _sort_by_column(runs: Records, start: Ints, in_row: Ints, raw_spans: Records) -> float:
    """Writes the runs' raw spans into their lists, and sorts those. Returns the `thickness`.

    It goes row by row, since one row fits in the processor's cache.
    """
    width, order, spare = len(in_row), np.empty(len(runs), np.int32), np.empty(1, RAW_SPAN)
    for row in range(1, width):
        in_row[row] += in_row[row - 1]
    for index in range(len(runs) - 1, -1, -1):
        in_row[runs[index].row] -= 1
        order[in_row[runs[index].row]] = index
    thickness, end = 0.0, len(runs)
    for row in range(width - 1, -1, -1):
        for slot in range(end - 1, in_row[row] - 1, -1):
            run = runs[order[slot]]
            thickness = max(thickness, (run.high - run.low) * (run.first & 1))
            _write_run(run, start, raw_spans)
        for column in range(row * width, (row + 1) * width if end > in_row[row] else 0):
            first, top, last = in_column(start, column)
            if last - top > 1:
                _sort_by_height(raw_spans, top, last, spare[0])
                if is_tall(start, column):
                    _sort_by_height(raw_spans, first, top, spare[0])
        end = in_row[row]
    return thickness


@helper
def _write_run(run: Record, start: Ints, raw_spans: Records) -> None:
    """Fills each of its lists from the end."""
    low, high, face, slot, last = run.low, run.high, run.face, run.first + 0, run.last
    while slot <= last:
        place = start[slot] = start[slot] - 1
        raw = raw_spans[place]
        raw.low, raw.high, raw.face, slot = low, high, face, slot + 2


@helper
def _sort_by_height(raw_spans: Records, first: int, end: int, spare: Record) -> None:
    """Shell sort, which needs no memory, and is an insertion sort on the few raw spans of most columns."""
    gap = 0
    for slot in range(first + 1, end):
        gap |= raw_spans[slot - 1].high < raw_spans[slot].high
    while 0 < 9 * gap < end - first:
        gap = 3 * gap + 1
    while gap > 0:
        for slot in range(first + gap, end):
            if raw_spans[slot - gap].high >= raw_spans[slot].high:
                continue
            _copy(raw_spans[slot], spare)
            while slot - gap >= first and raw_spans[slot - gap].high < spare.high:
                _copy(raw_spans[slot - gap], raw_spans[slot])
                slot -= gap
            _copy(spare, raw_spans[slot])
        gap //= 3


@helper
def _copy(source: Record, target: Record) -> None:
    """numba would assign a record byte by byte."""
    target.low, target.high, target.face = source.low, source.high, source.face
