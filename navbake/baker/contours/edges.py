"""Tile stage 8: the edges of what erosion leaves of each sheet, cell by cell, with the ground on their left.

Each end of an edge is where two lines meet, computed in a way that gives the same bits from either line and from
either side of a cell border. So edges chain up with no tolerance.
"""

import numpy as np

from navbake.baker.config import ROUNDING, Gauge
from navbake.baker.erosion.erode import CELL_SIDES, Cuts
from navbake.baker.heightfield.spans import CLEAR
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.geometry.intervals import END, END_LABEL, START, START_LABEL, copy_row, put, subtract
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

EDGE = layout(
    x="2f8",
    y="2f8",
    line="3f8",  # The line that it lies on.
    sheet="i4",
    seam="?",  # The ground carries on, in another sheet or tile.
)
_PARALLEL = 1e-12


def outline_sheets(floors: Records, cuts: Cuts, gauge: Gauge) -> Records:
    room = 2 * len(cuts.lines) + 4
    return collect(_outline, EDGE, gauge.side**2 // 2, floors, *cuts, np.empty((2 * room, 4)), np.empty((room, 4)))


@kernel
def _outline(floors: Records, start: Ints, lines: Records, free: Floats, shared: Floats, out: Records) -> int:
    count = 0
    for index in range(len(floors)):
        floor = floors[index]
        if floor.sheet < 0 or (start[index] == start[index + 1] and _is_inland(floors, start, floor)):
            continue
        _set_sides(lines, floor)
        first = start[index]
        for line in range(start[index], start[index + 1]):
            first = line if line == lines[first].end else first
            low, high, low_line, high_line = _inside(lines, line, first)
            put(free, 0, low, high, low_line, high_line)
            parts = _cut_away(lines, line, 0, CELL_SIDES, free, 1 if low < high else 0)
            parts = _cut_away(lines, line, start[index], start[index + 1], free, parts)
            count = _add_edges(lines, line, free, parts, floor.sheet, False, out, count)
        for way in range(CELL_SIDES):
            count = _outline_side(floors, start, lines, index, way, free, shared, out, count)
    return count


@helper
def _is_inland(floors: Records, start: Ints, floor: Record) -> bool:
    for way in range(4):
        other = floor.link[way]
        if other < 0 or floors[other].sheet != floor.sheet or start[other] != start[other + 1]:
            return False
    return True


@helper
def _set_sides(lines: Records, floor: Record) -> None:
    """What lies beyond a side of the cell is cut away like a capsule of one line."""
    for way in range(CELL_SIDES):
        line = lines[way]
        line.a, line.b, line.end = -SIDE_X[way], -SIDE_Y[way], way + 1
        line.c = line.a * (floor.x + 0.5) + line.b * (floor.y + 0.5) - 0.5


@helper
def _outline_side(
    floors: Records,
    start: Ints,
    lines: Records,
    index: int,
    way: int,
    free: Floats,
    shared: Floats,
    out: Records,
    count: int,
) -> int:
    """A side is outline where the next cell's ground is missing, and a seam where it is in another sheet."""
    floor = floors[index]
    other = floor.link[way]
    carries_on = other >= 0 and floors[other].state == CLEAR
    seam = carries_on and floors[other].sheet != floor.sheet
    if carries_on and not seam and _has_all_capsules(start, lines, index, other, floor, way):
        return count
    put(free, 0, -np.inf, np.inf, 0.0, 0.0)
    parts = _cut_away(lines, way, 0, CELL_SIDES, free, 1)
    parts = _cut_away(lines, way, start[index], start[index + 1], free, parts)
    if carries_on:
        for row in range(parts):
            copy_row(free, row, shared, row)
        both = _cut_away(lines, way, start[other], start[other + 1], shared, parts)
        count = _add_edges(lines, way, shared, both if seam else 0, floor.sheet, True, out, count)
        for row in range(both):
            low, high = shared[row, START], shared[row, END]
            parts = subtract(free, parts, low, high, shared[row, START_LABEL], shared[row, END_LABEL])
    return _add_edges(lines, way, free, parts, floor.sheet, False, out, count)


@helper
def _has_all_capsules(start: Ints, lines: Records, index: int, other: int, floor: Record, way: int) -> bool:
    """Whether a floor is cut by each of the other's capsules that may reach the side between them."""
    theirs = start[other]
    while theirs < start[other + 1]:
        mine = start[index]
        while mine < start[index + 1] and lines[mine].capsule != lines[theirs].capsule:
            mine = lines[mine].end
        if mine == start[index + 1] and not _misses_side(lines, theirs, floor, way):
            return False
        theirs = lines[theirs].end
    return True


@helper
def _misses_side(lines: Records, first: int, floor: Record, way: int) -> bool:
    x, y = floor.x + (1 + SIDE_X[way]) / 2, floor.y + (1 + SIDE_Y[way]) / 2
    for index in range(first, lines[first].end):
        line = lines[index]
        if line.a * x + line.b * y - line.c > abs(line.a * SIDE_Y[way] + line.b * SIDE_X[way]) / 2 + ROUNDING:
            return True
    return False


@helper
def _cut_away(lines: Records, carrier: int, first: int, end: int, free: Floats, parts: int) -> int:
    """Takes what a range of capsules covers out of the intervals on a line, but for the line's own capsule."""
    while first < end and parts > 0:
        if not first <= carrier < lines[first].end:
            low, high, low_line, high_line = _inside(lines, carrier, first)
            parts = subtract(free, parts, low, high, low_line, high_line)
        first = lines[first].end
    return parts


@helper
def _inside(lines: Records, carrier: int, first: int) -> tuple[float, float, float, float]:
    """The interval of a line that lies within the capsule that starts at `first`, and the lines that end it."""
    a, b, c = lines[carrier].a, lines[carrier].b, lines[carrier].c
    low, high, low_line, high_line = -np.inf, np.inf, 0.0, 0.0
    for index in range(first, lines[first].end):
        if index == carrier:
            continue
        line = lines[index]
        rate, room = line.a * b - line.b * a, line.c - c * (line.a * a + line.b * b)
        if abs(rate) < _PARALLEL:
            if room <= 0:
                return 0.0, 0.0, 0.0, 0.0
        elif rate > 0 and room / rate < high:
            high, high_line = room / rate, float(index)
        elif rate < 0 and room / rate > low:
            low, low_line = room / rate, float(index)
    return low, high, low_line, high_line


@helper
def _add_edges(
    lines: Records, carrier: int, intervals: Floats, parts: int, sheet: int, seam: bool, out: Records, count: int
) -> int:
    line = lines[carrier]
    for row in range(parts):
        edge = out[min(count + row, len(out) - 1)]
        edge.line[0], edge.line[1], edge.line[2], edge.sheet, edge.seam = line.a, line.b, line.c, sheet, seam
        for end in range(2):
            other = lines[int(intervals[row, START_LABEL + end])]
            determinant = line.a * other.b - other.a * line.b
            edge.x[end] = (line.c * other.b - other.c * line.b) / determinant
            edge.y[end] = (line.a * other.c - other.a * line.c) / determinant
    return count + parts
