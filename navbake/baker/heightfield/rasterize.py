"""Tile stage 1: the faces that touch each column, with the unrounded heights between which they do."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import FLAT, ROUNDING, Gauge
from navbake.baker.input.faces import WALKABLE, corner_of
from navbake.geometry.vectors import Triple
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

FRAGMENT = layout(
    low="f8",
    high="f8",
    face="i4",
    owner="i4",  # For a walkable fragment, its floor. Until there are floors, its list in `Voxels.start`.
)
_GROUND = layout(low="f8", high="f8")
"""The heights between which a column has walkable faces."""


class Voxels(NamedTuple):
    start: Ints
    """Each column has two lists of fragments: those that cannot be walked on, then the others, highest first."""
    fragments: Records


def voxelize(faces: Records, box: Floats, gauge: Gauge) -> Voxels:
    """Leaves out what is more than a border beyond the box. It may also leave out what is under all of a column's
    ground, or too far over it to block or bury any."""
    grounds = np.empty(gauge.side**2, _GROUND)
    loose = collect(_rasterize, FRAGMENT, 8 * (gauge.side**2 + len(faces)), faces, box, gauge, grounds)
    voxels = Voxels(np.zeros(2 * gauge.side**2 + 1, np.int32), np.empty(len(loose), FRAGMENT))
    _sort_by_column(loose, *voxels)
    return voxels


@helper
def in_column(start: Ints, column: int) -> tuple[int, int, int]:
    """A column's first fragment, its first walkable one, and the end of them all."""
    return start[2 * column], start[2 * column + 1], start[2 * column + 2]


@helper
def cells_between(low: float, high: float, pad: float, side: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), side)), math.floor(max(min(high + pad, side - 1.0), -1.0))


@kernel
def _rasterize(faces: Records, box: Floats, gauge: Gauge, grounds: Records, out: Records) -> int:
    """Walkable faces go first, and then tell at which heights the others matter."""
    for column in range(len(grounds)):
        grounds[column].low, grounds[column].high = np.inf, -np.inf
    count = _add_faces(faces, True, box, gauge, grounds, out, 0)
    if count == len(out):
        return count
    for index in range(count):
        fragment = out[index]
        ground = grounds[fragment.owner >> 1]
        ground.low, ground.high = min(ground.low, fragment.low), max(ground.high, fragment.high)
    return _add_faces(faces, False, box, gauge, grounds, out, count)


@helper
def _add_faces(
    faces: Records, walkable: bool, box: Floats, gauge: Gauge, grounds: Records, out: Records, count: int
) -> int:
    side, pad = gauge.side, gauge.pad
    least_x, most_x = cells_between(box[0, 0], box[1, 0], gauge.border + pad, side)
    least_y, most_y = cells_between(box[0, 1], box[1, 1], gauge.border + pad, side)
    for index in range(len(faces)):
        face = faces[index]
        if (face.kind == WALKABLE) != walkable:
            continue
        south, middle, north = _from_south(face)
        first_row, last_row = cells_between(south[1], north[1], pad, side)
        for row in range(max(first_row, least_y), min(last_row, most_y) + 1):
            if count + side >= len(out):
                return len(out)
            strip = _strip(south, middle, north, row - pad, row + 1 + pad)
            (west, east), (low, high) = _extent(strip, 0), _extent(strip, 2)
            first, last = cells_between(west, east, pad, side)
            first, last = max(first, least_x), min(last, most_x)
            if not walkable:
                reach = min(low - gauge.height, face.bottom - gauge.climb) - ROUNDING
                first, last = _near_ground(grounds, row * side, first, last, reach, high + ROUNDING)
            if first <= last:
                _add_strip(strip, index, 2 * row * side + walkable, first, last, pad, out, count - first)
                count += last + 1 - first
    return count


@helper
def _from_south(face: Record) -> tuple[Triple, Triple, Triple]:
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
    share = (y - start[1]) / (end[1] - start[1])
    return start[0] + share * (end[0] - start[0]), y, start[2] + share * (end[2] - start[2])


@helper
def _extent(strip: tuple[Triple, ...], axis: int) -> tuple[float, float]:
    a, b, c, d, e = strip[0][axis], strip[1][axis], strip[2][axis], strip[3][axis], strip[4][axis]
    return min(a, b, c, d, e), max(a, b, c, d, e)


@helper
def _near_ground(grounds: Records, row_start: int, first: int, last: int, low: float, high: float) -> tuple[int, int]:
    """Leaves out the cells at both ends of a strip that have no ground between two heights."""
    while first <= last and (grounds[row_start + first].low > high or grounds[row_start + first].high < low):
        first += 1
    while first < last and (grounds[row_start + last].low > high or grounds[row_start + last].high < low):
        last -= 1
    return first, last


@helper
def _add_strip(
    strip: tuple[Triple, ...], face: int, row_list: int, first: int, last: int, pad: float, out: Records, shift: int
) -> None:
    """Writes the fragment of each cell at `shift + cell`."""
    (west, east), (low, high) = _extent(strip, 0), _extent(strip, 2)
    uniform = high - low < FLAT or west == east or math.floor(west - pad) == math.floor(east + pad)
    # Turned inside out, the range grows from the edges below.
    low, high = (low, high) if uniform else (high, low)
    for cell in range(first, last + 1):
        fragment = out[shift + cell]
        fragment.low, fragment.high, fragment.face, fragment.owner = low, high, face, row_list + 2 * cell
    if uniform:
        return
    before = strip[4]
    for corner in strip:
        if before[0] != corner[0]:  # Else the edges before and after it have both its ends.
            _widen_by_edge(before, corner, first, last, pad, out, shift)
        before = corner


@helper
def _widen_by_edge(start: Triple, end: Triple, first: int, last: int, pad: float, out: Records, shift: int) -> None:
    """A plane is highest and lowest on the outline of a convex piece, so the edges give each cell's exact range."""
    (west, _, height), (east, _, far_height) = (start, end) if start[0] < end[0] else (end, start)
    gradient = (far_height - height) / (east - west)
    first, last = max(first, math.floor(west - pad)), min(last, math.floor(east + pad))
    for cell in range(first, last + 1):
        entering = height + gradient * (max(west, cell - pad) - west)
        leaving = height + gradient * (min(east, cell + 1 + pad) - west)
        fragment = out[shift + cell]
        fragment.low = min(fragment.low, entering, leaving)
        fragment.high = max(fragment.high, entering, leaving)


@kernel
def _sort_by_column(loose: Records, start: Ints, fragments: Records) -> None:
    for index in range(len(loose)):
        start[loose[index].owner] += 1
    for place in range(1, len(start)):
        start[place] += start[place - 1]
    for index in range(len(loose) - 1, -1, -1):
        start[loose[index].owner] -= 1
        _copy(loose[index], fragments[start[loose[index].owner]])
    for place in range(1, len(start), 2):
        if start[place + 1] - start[place] > 1:
            _sort_by_height(fragments, start[place], start[place + 1], loose[0])


@helper
def _sort_by_height(fragments: Records, first: int, end: int, spare: Record) -> None:
    """Shell sort, which needs no memory, and is an insertion sort on the few fragments of most columns."""
    gap = 1
    while 9 * gap < end - first:
        gap = 3 * gap + 1
    while gap > 0:
        for place in range(first + gap, end):
            _copy(fragments[place], spare)
            while place - gap >= first and fragments[place - gap].high < spare.high:
                _copy(fragments[place - gap], fragments[place])
                place -= gap
            _copy(spare, fragments[place])
        gap //= 3


@helper
def _copy(source: Record, target: Record) -> None:
    """numba would assign a record byte by byte."""
    target.low, target.high, target.face, target.owner = source.low, source.high, source.face, source.owner
