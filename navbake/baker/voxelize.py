"""Tile stage 1: the faces that touch each column, with the unrounded heights between which they do."""

import math
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.gauge import Gauge
from navbake.geometry.clip import clip_to_row, extent, load_triangle, scratch_polygon
from navbake.jit import helper, kernel
from navbake.records import Records, collect, layout

UNCLAIMED = -2
FRAGMENT = layout(
    low="f8",
    high="f8",
    face="i4",
    next="i4",  # The next fragment of the same floor, -1 after the last; UNCLAIMED if it is part of none.
)
_LOOSE_FRAGMENT = layout(low="f8", high="f8", face="i4", column="i4")


class Voxels(NamedTuple):
    start: Ints
    """Column c has the fragments from start[c] up to start[c + 1]."""
    fragments: Records


def voxelize(faces: Records, gauge: Gauge) -> Voxels:
    scratch = scratch_polygon(), scratch_polygon(), scratch_polygon()
    guess = 6 * gauge.side**2 + 8 * len(faces)
    loose = collect(_rasterize, _LOOSE_FRAGMENT, guess, faces, gauge.side, gauge.pad, *scratch)
    voxels = Voxels(np.zeros(gauge.side**2 + 1, np.int32), np.empty(len(loose), FRAGMENT))
    _sort_by_column(loose, *voxels)
    return voxels


@kernel
def _rasterize(
    faces: Records, side: int, pad: float, triangle: Floats, spare: Floats, strip: Floats, out: Records
) -> int:
    count = 0
    for face in range(len(faces)):
        load_triangle(faces[face], triangle)
        south, north = extent(triangle, 3, 1)
        first_row, last_row = cells_between(south, north, pad, side)
        for row in range(first_row, last_row + 1):
            if count + side >= len(out):
                return len(out)
            corners = clip_to_row(triangle, 3, row - pad, row + 1 + pad, spare, strip)
            count = _rasterize_row(strip, corners, face, row, side, pad, out, count)
    return count


@helper
def cells_between(low: float, high: float, pad: float, side: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), side)), math.floor(max(min(high + pad, side - 1.0), -1.0))


@helper
def _rasterize_row(
    strip: Floats, corners: int, face: int, row: int, side: int, pad: float, out: Records, count: int
) -> int:
    west, east = extent(strip, corners, 0)
    low, high = extent(strip, corners, 2)
    first, last = cells_between(west, east, pad, side)
    uniform = low == high or math.floor(west - pad) == math.floor(east + pad)
    shift = count - first
    for cell in range(first, last + 1):
        fragment = out[shift + cell]
        fragment.face, fragment.column = face, row * side + cell
        # Turned inside out, the range grows from the edges below.
        fragment.low, fragment.high = (low, high) if uniform else (high, low)
    if not uniform:
        for corner in range(corners):
            _widen_by_edge(strip, corner, corner + 1 if corner + 1 < corners else 0, side, pad, out, shift)
    return count + max(last + 1 - first, 0)


@helper
def _widen_by_edge(strip: Floats, start: int, end: int, side: int, pad: float, out: Records, shift: int) -> None:
    """A plane is highest and lowest on the outline of a convex piece, so the edges give each cell's exact range."""
    if strip[start, 0] > strip[end, 0]:
        start, end = end, start
    west, east, height = strip[start, 0], strip[end, 0], strip[start, 2]
    # Each corner starts one edge, so an edge with no length in x can be taken for a point.
    gradient = (strip[end, 2] - height) / (east - west) if east > west else 0.0
    first, last = cells_between(west, east, pad, side)
    for cell in range(first, last + 1):
        entering = height + gradient * (max(west, cell - pad) - west)
        leaving = height + gradient * (min(east, cell + 1 + pad) - west)
        fragment = out[shift + cell]
        fragment.low = min(fragment.low, entering, leaving)
        fragment.high = max(fragment.high, entering, leaving)


@kernel
def _sort_by_column(loose: Records, start: Ints, fragments: Records) -> None:
    for index in range(len(loose)):
        start[loose[index].column] += 1
    for column in range(1, len(start)):
        start[column] += start[column - 1]
    for index in range(len(loose) - 1, -1, -1):
        source = loose[index]
        start[source.column] -= 1
        fragment = fragments[start[source.column]]
        fragment.low, fragment.high, fragment.face, fragment.next = source.low, source.high, source.face, UNCLAIMED
