"""Tile stage 2a: every floor of every column, whether a body fits on it, and which floors join."""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import Gauge
from navbake.baker.heightfield.headroom import MAYBE, YES, grounds, intrudes
from navbake.baker.heightfield.intrusion import intrusion
from navbake.baker.heightfield.rasterize import Voxels, in_column
from navbake.baker.input.solids import is_buried
from navbake.geometry.clip import SOUTH, WEST, scratch_polygon
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

CLEAR, ERODED, FRINGE, CRAMPED, BURIED, NARROW = 0, 1, 2, 3, 4, 5
"""States of a floor. A body fits on the first two, but the mesh keeps no part of an eroded one. A fringe floor is a
cramped one near a clear one, so it may hold the face of an obstacle. A narrow one is part of a ledge."""

FLOOR = layout(
    low="f8",
    high="f8",
    top_low="f8",  # The low end of its highest fragment. No ground in the cell is lower.
    top="i4",  # It has the fragments from this one, the highest, up to `end`.
    end="i4",
    x="i2",
    y="i2",
    link="4i4",  # Per side, the floor that it joins, or -1.
    sheet="i4",
    state="i4",
)


class Floors(NamedTuple):
    start: Ints
    """Column c has the floors from start[c] up to start[c + 1], highest first."""
    floors: Records


def find_floors(faces: Records, voxels: Voxels, gauge: Gauge) -> Floors:
    start, floors = np.empty(gauge.side**2 + 1, np.int32), np.empty(len(voxels.fragments), FLOOR)
    _stack_floors(faces, *voxels, gauge, scratch_polygon(), scratch_polygon(), start, floors)
    return Floors(start, floors[: start[-1]])


@helper
def within_climb(floor: Record, other: Record, climb: float) -> bool:
    """Compares height ranges, not heights, so a legal ramp joins however large the cells are."""
    return bool(max(floor.low, other.low) - min(floor.high, other.high) <= climb)


@helper
def is_by_tile(floor: Record, gauge: Gauge) -> bool:
    """Whether a floor is in the tile, or in the ring of cells round it, which its seams depend on."""
    return bool(min(floor.x, floor.y) >= gauge.border - 1 and max(floor.x, floor.y) <= gauge.border + gauge.tile)


@helper
def floor_beside(start: Ints, floors: Records, floor: Record, x: int, y: int, side: int, climb: float) -> int:
    """The highest floor within a step of this one, in the column that is (x, y) away; or -1."""
    x, y = floor.x + x, floor.y + y
    if 0 <= x < side and 0 <= y < side:
        for index in range(start[y * side + x], start[y * side + x + 1]):
            if within_climb(floor, floors[index], climb):
                return index
    return -1


@helper
def facing_floor(start: Ints, floors: Records, index: int, x: int, y: int, side: int, climb: float) -> int:
    """The floor in the column that is (x, y) away from which a step back leads to this one; or -1.

    So the floor under a ramp does not face the ramp's foot, though that is within a step of it.
    """
    floor = floors[index]
    if 0 <= floor.x + x < side and 0 <= floor.y + y < side:
        column = (floor.y + y) * side + floor.x + x
        for other in range(start[column], start[column + 1]):
            near = within_climb(floor, floors[other], climb)
            if near and floor_beside(start, floors, floors[other], -x, -y, side, climb) == index:
                return other
    return -1


@kernel
def _stack_floors(
    faces: Records,
    fragment_start: Ints,
    fragments: Records,
    gauge: Gauge,
    spare: Floats,
    polygon: Floats,
    start: Ints,
    floors: Records,
) -> None:
    count = start[0] = 0
    for y in range(gauge.side):
        for x in range(gauge.side):
            column = y * gauge.side + x
            first, top, end = in_column(fragment_start, column)
            while top < end:
                floor = floors[count]
                _start_floor(floor, fragments, top, x, y)
                _gather(fragments, end, floor, count, gauge.climb, gauge.height)
                if top > first and _is_cramped(faces, fragment_start, fragments, first, floor, gauge, spare, polygon):
                    floor.state = CRAMPED
                elif top > first and is_buried(faces, fragments, first, floor, floor.high + gauge.climb):
                    floor.state = BURIED
                top, count = floor.end, count + 1
            start[column + 1] = count
            if x > 0:
                _link(start, floors, column, WEST, column - 1, gauge.climb)
            if y > 0:
                _link(start, floors, column, SOUTH, column - gauge.side, gauge.climb)


@helper
def _start_floor(floor: Record, fragments: Records, top: int, x: int, y: int) -> None:
    floor.low = floor.top_low = fragments[top].low
    floor.high, floor.top, floor.end, floor.x, floor.y = fragments[top].high, top, top, x, y
    floor.sheet, floor.state = -1, CLEAR
    for side in range(4):
        floor.link[side] = -1


@helper
def _gather(fragments: Records, end: int, floor: Record, index: int, climb: float, height: float) -> None:
    """Takes the fragments that steps lead down to, but not so far down that shelves join two storeys."""
    deepest = floor.top_low - max(climb, height / 2)
    while floor.end < end and fragments[floor.end].high >= max(floor.low - climb, deepest):
        fragment = fragments[floor.end]
        fragment.owner, floor.low = index, min(floor.low, fragment.low)
        floor.end += 1


@helper
def _is_cramped(
    faces: Records,
    start: Ints,
    fragments: Records,
    first: int,
    floor: Record,
    gauge: Gauge,
    spare: Floats,
    polygon: Floats,
) -> bool:
    """Nothing is cut until height ranges alone have failed to tell."""
    doubt = floor.top
    for index in range(first, floor.top):
        verdict = intrudes(faces, fragments[index], floor, gauge.climb, gauge.height)
        if verdict == YES:
            return True
        doubt = min(doubt, index) if verdict == MAYBE else doubt
    for index in range(doubt, floor.top):
        fragment = fragments[index]
        if intrudes(faces, fragment, floor, gauge.climb, gauge.height) == MAYBE:
            for ground in range(*grounds(fragment, floor, gauge.climb, gauge.height)):
                if intrusion(faces, start, fragments, fragment, floor, ground, gauge, spare, polygon):
                    return True
    return False


@helper
def _link(start: Ints, floors: Records, column: int, way: int, beside: int, climb: float) -> None:
    """Joins the clear floors of two columns that are each other's `floor_beside`.

    Floors are in order, so a search for one can start where the search for the floor above it ended.
    """
    other = start[beside]
    for index in range(start[column], start[column + 1]):
        floor = floors[index]
        while other < start[beside + 1] and floors[other].low - floor.high > climb:
            other += 1
        if other == start[beside + 1]:
            return
        taken = index > start[column] and within_climb(floors[index - 1], floors[other], climb)
        taken = taken or floors[other].link[way ^ 2] >= 0
        if within_climb(floor, floors[other], climb) and not taken and floor.state == floors[other].state == CLEAR:
            floor.link[way], floors[other].link[way ^ 2] = other, index
