"""Phase 2a: conservative rasterization of a tile's faces into a heightfield, row by row. Lengths are in cells.

A raw span is the height range of one face in one column. Unlike Recast's, these are neither rounded nor merged, and
each keeps its face, so that later phases can go back to the exact triangle.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import trimmed
from navbake.baker.config import FLAT, ROUNDING, BakeConfig
from navbake.baker.heightfield.bands import BAND_BITS, Bands, CellBox, cells_within, count_by_band, list_by_band
from navbake.baker.heightfield.strips import bounds_of, outline_of, set_heights, strip_extent, strip_of
from navbake.baker.input.faces import WALKABLE
from navbake.jit import helper, kernel, prefetch_record
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

RAW_SPAN = layout(
    low="f8",
    high="f8",
    face="i4",
    owner="i4",  # If walkable, its span. Else, in a tall column, the last raw span before it that reaches lower.
)
_RUN = layout(low="f8", high="f8", face="i4", first="i4", last="i4")
"""Equal raw spans, for every other list of a row from the first to the last."""
_HEIGHT_RANGE = layout(low="f8", high="f8")
"""The heights between which a column has walkable faces."""
_LOOKAHEAD = 6
"""How many faces ahead of its use each is prefetched."""
SHORT_LIST = 8
"""A list of up to this many is quicker to scan than to search."""


class Heightfield(NamedTuple):
    faces: Records
    by_storey: Ints
    """An order of the faces. Work in this order finds a tall building's spans still in the processor's cache."""
    start: Ints
    """Each column has two lists of raw spans: the unwalkable ones, then the walkable ones, highest first.

    In a column that `is_tall`, the unwalkable ones are sorted too.
    """
    raw_spans: Records
    thickness: float
    """The greatest height range of a walkable raw span."""
    walkable_count: int
    """Of the raw spans."""


def rasterize(faces: Records, box: Floats, config: BakeConfig) -> Heightfield:
    """The raw spans of the faces, up to a border beyond the box. Those too far from any ground may be left out."""
    bands, start = count_by_band(faces, box, config), np.empty(2 * config.width**2 + 1, np.int32)
    raw_spans = np.empty(bands.most_in_all, RAW_SPAN)
    thickness, walkable_count = _rasterize(faces, bands, config, start, raw_spans)
    return Heightfield(faces, bands.by_storey, start, trimmed(raw_spans, start[-1]), thickness, walkable_count)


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
def unwalkable_over(heightfield: Heightfield, column: int, height: float) -> tuple[int, int]:
    """A range of a column's unwalkable raw spans that holds all which reach up to a height."""
    first, end, _ = in_column(heightfield.start, column)
    low = first if is_tall(heightfield.start, column) else end
    while low < end:
        middle = (low + end) >> 1
        low, end = (middle + 1, end) if heightfield.raw_spans[middle].high >= height else (low, middle)
    return first, end


@kernel
def _rasterize(faces: Records, bands: Bands, config: BakeConfig, start: Ints, raw_spans: Records) -> tuple[float, int]:
    """Fills in `start` and the raw spans a band at a time, since one fits in the processor's cache.

    Walkable faces go first, since they tell at which heights others matter. Returns `thickness` and `walkable_count`.
    """
    members, size = np.empty(bands.start[-1], np.int32), config.width << BAND_BITS
    runs, ranges = np.empty(bands.most_in_band + 1, _RUN), np.empty(size, _HEIGHT_RANGE)
    changes, spare = np.zeros(2 * size + 2, np.int32), np.empty(1, RAW_SPAN)
    list_by_band(faces, bands, members)
    thickness, walkable_count, start[0] = 0.0, 0, 0
    for band in range(len(bands.start) // 2):
        (west, east, south, north), row = bands.window, band << BAND_BITS
        window = west, east, max(south, row), min(north, row + (1 << BAND_BITS) - 1)
        count, (first, others, end) = 0, in_column(bands.start, band)
        for slot in range(first, end):
            if slot == others:
                if count == 0:
                    break
                _measure_ranges(runs, count, ranges)
            prefetch_record(faces, members[min(slot + _LOOKAHEAD, len(members) - 1)] + 0)
            count = _add_face(faces[members[slot]], members[slot], window, config, ranges, runs, count)
        for index in range(count):
            if runs[index].first & 1 == 0:
                break
            thickness = max(thickness, runs[index].high - runs[index].low)
            walkable_count += (runs[index].last - runs[index].first) // 2 + 1
        _write_band(runs, count, changes, start[2 * band * size : 2 * (band + 1) * size + 1], raw_spans, spare[0])
    return thickness, walkable_count


@helper
def _measure_ranges(runs: Records, count: int, ranges: Records) -> None:
    for cell in range(len(ranges)):
        ranges[cell].low, ranges[cell].high = np.inf, -np.inf
    for index in range(count):
        low, high = runs[index].low, runs[index].high
        for cell in range(runs[index].first >> 1, (runs[index].last >> 1) + 1):
            ranges[cell].low, ranges[cell].high = min(ranges[cell].low, low), max(ranges[cell].high, high)


@helper
def _add_face(
    face: Record, index: int, window: CellBox, config: BakeConfig, ranges: Records, out: Records, count: int
) -> int:
    """Appends the runs of a face in part of a band. A level strip is one run, and any other has one for each cell."""
    outline, bounds, walkable = outline_of(face), bounds_of(face), face.kind == WALKABLE
    first_row, last_row = cells_within(face.y, 0.0, window[2], window[3])
    for row in range(first_row, last_row + 1):
        strip, shift = strip_of(outline, row), (row & ((1 << BAND_BITS) - 1)) * config.width
        (west, east), (low, high) = strip_extent(strip, 0), strip_extent(strip, 1)
        first, last = shift + max(math.floor(west), window[0]), shift + min(math.floor(east), window[1])
        if not walkable:
            lowest = min(low - config.height, face.bottom - config.climb) - ROUNDING
            first, last = _trim_to_ground(ranges, first, last, lowest, high + ROUNDING)
        if (high - low < FLAT) | (math.floor(west) == math.floor(east)) | (first > last):
            run, count = out[count], count + (1 if first <= last else 0)
            run.low, run.high, run.face = low, high, index
            run.first, run.last = 2 * first + walkable, 2 * last + walkable
            continue
        set_heights(face, bounds, strip, row, first - shift, last - shift, out, count - first + shift)
        for cell in range(first, last + 1):
            run, count = out[count], count + 1
            run.face, run.first, run.last = index, 2 * cell + walkable, 2 * cell + walkable
    return count


@helper
def _trim_to_ground(ranges: Records, first: int, last: int, low: float, high: float) -> tuple[int, int]:
    """Narrows a range of cells in a row, past those at both ends that have no ground from `low` to `high`."""
    while first <= last and (ranges[first].low > high) | (ranges[first].high < low):
        first += 1
    while first < last and (ranges[last].low > high) | (ranges[last].high < low):
        last -= 1
    return first, last


@helper
def _write_band(runs: Records, count: int, changes: Ints, start: Ints, raw_spans: Records, spare: Record) -> None:
    """Writes a band's runs into their lists, and sorts those. `start` is that of the band, and has its first item.

    `changes` is zeros before and after. In between, it is how much longer each list is than that of the column before.
    """
    width, total, unwalkable, walkable = len(start) // 2, start[0] + 0, 0, 0
    for index in range(count):
        changes[runs[index].first] += 1
        changes[runs[index].last + 2] -= 1
    for cell in range(width):
        unwalkable, walkable = unwalkable + changes[2 * cell], walkable + changes[2 * cell + 1]
        start[2 * cell], total = total + unwalkable, total + unwalkable + walkable
        start[2 * cell + 1], changes[2 * cell], changes[2 * cell + 1] = total, 0, 0
    start[2 * width], changes[2 * width], changes[2 * width + 1] = total, 0, 0
    for index in range(total, 2 * total - start[0], 2):  # The next row is written here, in scattered order.
        prefetch_record(raw_spans, index)
    for index in range(count - 1, -1, -1):
        _write_run(runs[index], start, raw_spans)
    for cell in range(width if count else 0):
        first, top, last = in_column(start, cell)
        if last - top > 1:
            _sort_by_height(raw_spans, top, last, spare)
            if is_tall(start, cell):
                _sort_by_height(raw_spans, first, top, spare)
                _link_to_lower(raw_spans, first, top)


@helper
def _link_to_lower(raw_spans: Records, first: int, end: int) -> None:
    """Sets `owner` on a tall column's unwalkable raw spans."""
    for index in range(first, end):
        lower = index - 1
        while lower >= first and raw_spans[lower].low >= raw_spans[index].low:
            lower = raw_spans[lower].owner
        raw_spans[index].owner = lower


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
