"""Phase 2a: conservative rasterization of a tile's faces into a heightfield. Lengths are in cells.

A raw span is the height range of one face in one column. Unlike Recast's, these are neither rounded nor merged, and
each keeps its face, so that later phases can go back to the exact triangle.
"""

from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import trimmed
from navbake.baker.config import FLAT, ROUNDING, BakeConfig
from navbake.baker.heightfield.bands import BAND_BITS, Bands, count_by_band, list_by_band
from navbake.baker.heightfield.runs import HEIGHT_RANGE, RUN, add_runs, measure_ground, size_lists, write_run
from navbake.baker.input.faces import value_range
from navbake.jit import helper, kernel, prefetch_record
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints

RAW_SPAN = np.dtype([("low", "f8"), ("high", "f8"), ("face", "i4")])
"""It is not padded, since a tile has so many."""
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
    """No walkable raw span has a greater height range."""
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
    runs, heights = np.empty(bands.most_in_band + 2, RUN), np.empty(bands.most_in_band + 1, HEIGHT_RANGE)
    ground, changes = np.empty(size, HEIGHT_RANGE), np.zeros(2 * size + 2, np.int32)
    unsorted, spare = np.empty(size + 1, np.int32), np.empty(1, RAW_SPAN)
    list_by_band(faces, bands, members)
    thickness, walkable_count, start[0], runs[0].heights = 0.0, 0, 0, 0
    for band in range(len(bands.start) // 2):
        (west, east, south, north), row = bands.window, band << BAND_BITS
        window = west, east, max(south, row), min(north, row + (1 << BAND_BITS) - 1)
        count, (first, others, end) = 0, in_column(bands.start, band)
        for slot in range(first, end if first < others else first):  # With no ground, nothing matters.
            face = faces[members[slot]]
            if slot < others:
                low, high = value_range(face.z)
                thickness = max(thickness, min(high - low, abs(face.slope_x) + abs(face.slope_y) + FLAT))
            elif slot == others:
                measure_ground(runs, count, heights, ground)
            prefetch_record(faces, members[min(slot + _LOOKAHEAD, len(members) - 1)] + 0)
            count = add_runs(face, members[slot], window, config, ground, runs, heights, count)
        lists = start[2 * band * size : 2 * (band + 1) * size + 1]
        walkable, listed = size_lists(runs, count, changes, lists, unsorted)
        walkable_count += walkable
        for index in range(count - 1, -1, -1):
            write_run(runs[index], heights, lists, raw_spans)
        for slot in range(listed):
            _sort_column(raw_spans, lists, unsorted[slot], spare[0])
    return thickness, walkable_count


@helper
def _sort_column(raw_spans: Records, start: Ints, column: int, spare: Record) -> None:
    first, top, end = in_column(start, column)
    _sort_by_height(raw_spans, top, end, spare)
    if is_tall(start, column):
        _sort_by_height(raw_spans, first, top, spare)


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
