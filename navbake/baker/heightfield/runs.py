"""The runs of a band: each is the raw spans of one strip, before they have their places. Lengths are in cells."""

import math

import numpy as np

from navbake.baker.config import FLAT, ROUNDING, BakeConfig
from navbake.baker.heightfield.bands import BAND_BITS, CellBox, cells_within
from navbake.baker.heightfield.strips import bounds_of, set_heights, sorted_by_y, strip_extent, strip_of
from navbake.baker.input.faces import WALKABLE
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

RUN = layout(
    face="i4",
    first="i4",  # It has a raw span in every other list of a band, from this one to the last.
    last="i4",
    heights="i4",  # Where the height ranges of those start.
    step="i4",  # 1 if each has its own, and 0 if they share one.
)
"""The raw spans of one strip."""
HEIGHT_RANGE = layout(low="f8", high="f8")


@helper
def measure_ground(runs: Records, count: int, heights: Records, ground: Records) -> None:
    """Writes the heights between which each column of a band has walkable faces."""
    for cell in range(len(ground)):
        ground[cell].low, ground[cell].high = np.inf, -np.inf
    for index in range(count):
        at, step = runs[index].heights + 0, runs[index].step + 0
        for cell in range(runs[index].first >> 1, (runs[index].last >> 1) + 1):
            low, high, at = heights[at].low, heights[at].high, at + step
            ground[cell].low, ground[cell].high = min(ground[cell].low, low), max(ground[cell].high, high)


@helper
def add_runs(
    face: Record,
    index: int,
    window: CellBox,
    config: BakeConfig,
    ground: Records,
    runs: Records,
    heights: Records,
    count: int,
) -> int:
    """Appends a run for each strip of a face in part of a band. The run after the last has its `heights` set."""
    by_y, bounds, walkable = sorted_by_y(face), bounds_of(face), face.kind == WALKABLE
    (first_row, last_row), at = cells_within(face.y, 0.0, window[2], window[3]), runs[count].heights + 0
    for row in range(first_row, last_row + 1):
        strip, shift = strip_of(by_y, row), (row & ((1 << BAND_BITS) - 1)) * config.width
        (west, east), (low, high) = strip_extent(strip, 0), strip_extent(strip, 1)
        first, last = shift + max(math.floor(west), window[0]), shift + min(math.floor(east), window[1])
        if not walkable:
            lowest = min(low - config.height, face.bottom - config.climb) - ROUNDING
            first, last = _trim_to_ground(ground, first, last, lowest, high + ROUNDING)
        if first > last:
            continue
        run, count = runs[count], count + 1
        run.face, run.first, run.last, run.heights = index, 2 * first + walkable, 2 * last + walkable, at
        if (high - low < FLAT) | (math.floor(west) == math.floor(east)):
            heights[at].low, heights[at].high, run.step, at = low, high, 0, at + 1
        else:
            set_heights(face, bounds, strip, row, first - shift, last - shift, heights, at - first + shift)
            run.step, at = 1, at + last + 1 - first
    runs[count].heights = at
    return count


@helper
def _trim_to_ground(ground: Records, first: int, last: int, low: float, high: float) -> tuple[int, int]:
    """Narrows a range of cells in a row, past those at both ends that have no ground from `low` to `high`."""
    while first <= last and (ground[first].low > high) | (ground[first].high < low):
        first += 1
    while first < last and (ground[last].low > high) | (ground[last].high < low):
        last -= 1
    return first, last


@helper
def size_lists(runs: Records, count: int, changes: Ints, start: Ints, unsorted: Ints) -> tuple[int, int]:
    """Writes where each list of a band ends, given where the first starts. Counts the band's walkable raw spans.

    Also lists the columns that have several of those, and returns their number.

    `changes` is zeros before and after. In between, it is how much longer each list is than that of the column before.
    """
    cells, total, unwalkable, walkable, walkable_count, listed = len(start) // 2, start[0] + 0, 0, 0, 0, 0
    if count == 0:
        for slot in range(len(start)):
            start[slot] = total
        return 0, 0
    for index in range(count):
        changes[runs[index].first] += 1
        changes[runs[index].last + 2] -= 1
    for cell in range(cells):
        unwalkable, walkable = unwalkable + changes[2 * cell], walkable + changes[2 * cell + 1]
        start[2 * cell], total = total + unwalkable, total + unwalkable + walkable
        start[2 * cell + 1], changes[2 * cell], changes[2 * cell + 1] = total, 0, 0
        unsorted[listed], listed, walkable_count = cell, listed + (walkable > 1), walkable_count + walkable
    start[2 * cells], changes[2 * cells], changes[2 * cells + 1] = total, 0, 0
    return walkable_count, listed


@helper
def write_run(run: Record, heights: Records, start: Ints, raw_spans: Records) -> None:
    """Fills each of its lists from the end."""
    face, slot, last, at, step = run.face, run.first + 0, run.last, run.heights + 0, run.step + 0
    while slot <= last:
        place = start[slot] = start[slot] - 1
        raw = raw_spans[place]
        raw.low, raw.high, raw.face, slot, at = heights[at].low, heights[at].high, face, slot + 2, at + step
