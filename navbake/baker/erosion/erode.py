"""Tile stage 6: for each floor, whether anything is left of it, and the lines that cut its cell."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.merge import Runs
from navbake.baker.config import EXACT_RADIUS, MARGIN, ROUNDING, TOUCH, Gauge
from navbake.baker.erosion.affected_spans import TOUCHED, flood_runs
from navbake.baker.erosion.capsules import CAPSULE, MOST_LINES, grow
from navbake.baker.heightfield.spans import CLEAR, ERODED, Floors, is_by_tile, within_climb
from navbake.geometry.clip import EAST, NORTH, SIDE_X, SIDE_Y
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Flags, Floats, Ints

CUT = layout(
    a="f8",
    b="f8",
    c="f8",
    capsule="i4",
    end="i4",  # The index after the last line of the same capsule in this cell.
)
CELL_SIDES = 4
_NO_FENCES = np.zeros(0, CAPSULE)


class Cuts(NamedTuple):
    start: Ints
    """Floor f has the lines from start[f] up to start[f + 1]."""
    lines: Records
    """The first CELL_SIDES are free for the sides of whichever cell is being outlined."""


def erode(runs: Runs, floors: Floors, box: Floats, gauge: Gauge, attempt: int) -> Cuts:
    """Also marks the floors that have nothing left. Each `attempt` moves the lines a little."""
    cells, bounded = floors.floors, math.isfinite(box[0, 0])
    touched = flood_runs(runs, floors, gauge) if gauge.radius else np.empty(0, TOUCHED)
    if gauge.radius < EXACT_RADIUS:
        # The radius is too small to clear the part of a cell that hangs over a rim.
        holders = runs.barriers["floor"]
        cells["state"][holders[cells["state"][holders] == CLEAR]] = ERODED
    if bounded:
        cells["state"][(cells["state"] == CLEAR) & _leaves(cells, box)] = ERODED
    first, following = np.full(len(cells), -1, np.int32), np.empty(len(touched), np.int32)
    slot = np.full(len(runs.run), -1, np.int32)
    used = _list_by_floor(touched, cells, gauge, first, following, slot)
    fences = _fences(box, attempt) if bounded else _NO_FENCES
    capsules = np.empty(used, CAPSULE)
    _grow_used(*runs, cells, gauge.side, slot, gauge.radius + MARGIN * (1 + attempt), attempt, capsules)
    start = np.empty(len(cells) + 1, np.int32)
    lines = collect(_cut_cells, CUT, gauge.side**2, cells, touched, first, following, slot, capsules, fences, start)
    _part_strangers(*floors, gauge.side)
    return Cuts(start, lines)


def _leaves(floors: Records, box: Floats) -> Flags:
    return np.asarray((floors["top_low"] < box[0, 2] - TOUCH) | (floors["high"] > box[1, 2] + TOUCH))


def _fences(box: Floats, attempt: int) -> Records:
    """What lies beyond each side of the bounds, as a capsule of one line."""
    fences = np.zeros(4, CAPSULE)
    for way, fence in enumerate(fences):
        a, b = -SIDE_X[way], -SIDE_Y[way]
        fence["a"][0], fence["b"][0], fence["lines"] = a, b, 1
        fence["c"][0] = a * box[way // 2, 0] + b * box[way // 2, 1] + MARGIN * (0.5 + attempt)
    return fences


@kernel
def _list_by_floor(touched: Records, floors: Records, gauge: Gauge, first: Ints, following: Ints, slot: Ints) -> int:
    """Lists the runs that touch each floor of the tile, and of the ring of cells round it. Numbers those runs."""
    used = 0
    for index in range(len(touched)):
        entry = touched[index]
        floor = floors[entry.floor]
        if floor.state == CLEAR and is_by_tile(floor, gauge):
            following[index], first[entry.floor] = first[entry.floor], index
            if slot[entry.run] < 0:
                slot[entry.run] = used
                used += 1
    return used


@kernel
def _grow_used(
    barriers: Records,
    run: Ints,
    first_in_column: Ints,
    floors: Records,
    side: int,
    slot: Ints,
    radius: float,
    salt: int,
    capsules: Records,
) -> None:
    for index in range(len(barriers)):
        if slot[index] >= 0:
            grow(barriers, run, first_in_column, floors, side, index, radius, salt, capsules[slot[index]])


@kernel
def _cut_cells(
    floors: Records,
    touched: Records,
    first: Ints,
    following: Ints,
    slot: Ints,
    capsules: Records,
    fences: Records,
    start: Ints,
    out: Records,
) -> int:
    count = CELL_SIDES
    for index in range(len(floors)):
        floor, entry = floors[index], first[index]
        start[index] = count
        while entry >= 0 and floor.state == CLEAR:
            if count + MOST_LINES >= len(out):
                return len(out)
            count = _cut_cell(floor, capsules[slot[touched[entry].run]], slot[touched[entry].run], out, count)
            entry = following[entry]
        for fence in range(len(fences) if floor.state == CLEAR else 0):
            if count + 1 >= len(out):
                return len(out)
            count = _cut_cell(floor, fences[fence], len(capsules) + fence, out, count)
        count = _drop_hidden(floor, out, start[index], count) if floor.state == CLEAR else start[index]
    start[len(floors)] = count
    return count


@helper
def _cut_cell(floor: Record, capsule: Record, name: int, out: Records, first: int) -> int:
    """Appends the capsule's lines that cross the cell. If the cell is inside them all, it is eroded."""
    count = first
    for line in range(capsule.lines):
        a, b, c = capsule.a[line], capsule.b[line], capsule.c[line]
        outside, spread = a * (floor.x + 0.5) + b * (floor.y + 0.5) - c, (abs(a) + abs(b)) / 2
        if outside >= spread:
            return first
        if outside > -spread:
            cut = out[count]
            cut.a, cut.b, cut.c, cut.capsule = a, b, c, name
            count += 1
    for line in range(first, count):
        out[line].end = count
    if count == first:
        floor.state = ERODED
    return count


@helper
def _drop_hidden(floor: Record, lines: Records, first: int, end: int) -> int:
    """Drops each capsule whose part of the cell lies within another's, as a wall's does behind its skirting board."""
    capsule = first
    while capsule < end:
        other, size = first, lines[capsule].end - capsule
        while other < end and (other == capsule or not _hides(floor, lines, other, capsule)):
            other = lines[other].end
        if other == end:
            capsule += size
            continue
        end -= size
        for index in range(capsule, end):
            line, moved = lines[index], lines[index + size]
            line.a, line.b, line.c, line.capsule, line.end = moved.a, moved.b, moved.c, moved.capsule, moved.end - size
    return end


@helper
def _hides(floor: Record, lines: Records, outer: int, inner: int) -> bool:
    """Whether each line of one capsule lies beyond some line of another, all through the cell."""
    for index in range(outer, lines[outer].end):
        line, beyond = lines[index], False
        for inner_index in range(inner, lines[inner].end):
            other = lines[inner_index]
            a, b, c = line.a - other.a, line.b - other.b, line.c - other.c
            beyond |= a * (floor.x + 0.5) + b * (floor.y + 0.5) + (abs(a) + abs(b)) / 2 < c - ROUNDING
        if not beyond:
            return False
    return True


@kernel
def _part_strangers(start: Ints, floors: Records, side: int) -> None:
    """Drops a floor that lies against another without joining it, as one may when a column offers two to join."""
    for index in range(len(floors)):
        floor = floors[index]
        for way in range(EAST, NORTH + 1):
            x, y = floor.x + SIDE_X[way], floor.y + SIDE_Y[way]
            if floor.state != CLEAR or x == side or y == side:
                continue
            first, end = start[y * side + x], start[y * side + x + 1]
            if floor.link[way] >= 0:  # Floors are in order, so any that it touches are next to the one that it joins.
                first, end = max(first, floor.link[way] - 1), min(end, floor.link[way] + 2)
            for other in range(first, end):
                if (
                    other != floor.link[way]
                    and floors[other].state == CLEAR
                    and within_climb(floor, floors[other], TOUCH)
                ):
                    floor.state = ERODED
