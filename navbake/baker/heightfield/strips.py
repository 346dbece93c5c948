"""The strip of a face, which is its part in one row of cells, and its exact heights in each. Lengths are in cells."""

import math

import numpy as np

from navbake.baker.input.faces import corner_of, plane_height
from navbake.geometry.vectors import Pair, Triple
from navbake.jit import helper
from navbake.jit.records import Record, Records

_LEAST_DEPTH = 1e-200
"""Stands for that of an edge along x, whose slopes are only ever multiplied by 0."""
Strip = tuple[Pair, Pair, Pair, Pair, Pair]
"""The x and z of its corners, of which some may coincide."""
_Bound = tuple[float, float, float, float]
"""A line of height against x: its gradient, an x, and its height there as an upper and as a lower bound."""
Bounds = tuple[_Bound, _Bound, _Bound]
SortedFace = tuple[Triple, Triple, Triple, Pair, Pair, Pair]
"""A face's corners in the order of y; then the slopes of x and z against y, on its long edge and its two short ones."""


@helper
def sorted_by_y(face: Record) -> SortedFace:
    a = 1 if face.y[0] > face.y[1] else 0
    first, last = 2 if face.y[2] < face.y[a] else a, 1 - a if face.y[2] < face.y[1 - a] else 2
    south, middle, north = corner_of(face, first), corner_of(face, 3 - first - last), corner_of(face, last)
    return south, middle, north, _slopes(south, north), _slopes(south, middle), _slopes(middle, north)


@helper
def _slopes(start: Triple, end: Triple) -> Pair:
    scale = 1 / max(end[1] - start[1], _LEAST_DEPTH)
    return (end[0] - start[0]) * scale, (end[2] - start[2]) * scale


@helper
def strip_of(face: SortedFace, row: int) -> Strip:
    """The part of a face in a row that it touches."""
    south, middle, north, long, lower, upper = face
    low, high = max(float(row), south[1]), min(row + 1.0, north[1])
    return (
        _at_y(south, long, long, low),
        _at_y(middle, lower, upper, low),
        _at_y(middle, lower, upper, min(max(middle[1], low), high)),
        _at_y(middle, lower, upper, high),
        _at_y(north, long, long, high),
    )


@helper
def _at_y(corner: Triple, before: Pair, after: Pair, y: float) -> Pair:
    """On a line that has some slopes before a corner, and others after it."""
    back, ahead = min(y - corner[1], 0.0), max(y - corner[1], 0.0)
    return corner[0] + back * before[0] + ahead * after[0], corner[2] + back * before[1] + ahead * after[1]


@helper
def strip_extent(strip: Strip, axis: int) -> Pair:
    a, b, c, d, e = strip[0][axis], strip[1][axis], strip[2][axis], strip[3][axis], strip[4][axis]
    return min(a, b, c, d, e), max(a, b, c, d, e)


@helper
def bounds_of(face: Record) -> Bounds:
    return _edge_bound(face, 0), _edge_bound(face, 1), _edge_bound(face, 2)


@helper
def set_heights(
    face: Record, bounds: Bounds, strip: Strip, row: int, first: int, last: int, out: Records, shift: int
) -> None:
    """Sets `low` and `high` of `out[shift + cell]`, for a range of the strip's cells.

    Seen along y, a strip is convex. So a cell has its extremes at its sides, unless it holds one of the whole strip.
    """
    (low, high), (a, b, c) = strip_extent(strip, 1), bounds
    sides, rise = (0.0, 0.0, high, low), face.slope_y
    if face.facing != 0:
        height = plane_height(face, float(first), float(row))
        sides = face.slope_x, float(first), height + max(rise, 0.0), height + min(rise, 0.0)
    west_low, west_high = _heights_at(float(first), a, b, c, sides)
    for cell in range(first, last + 1):
        east_low, east_high = _heights_at(cell + 1.0, a, b, c, sides)
        out[shift + cell].low = min(max(min(west_low, east_low), low), high)
        out[shift + cell].high = max(min(max(west_high, east_high), high), out[shift + cell].low)
        west_low, west_high = east_low, east_high
    lowest, highest = math.floor(_x_at(strip, low)), math.floor(_x_at(strip, high))
    if (first <= lowest) & (lowest <= last):
        out[shift + lowest].low = low
    if (first <= highest) & (highest <= last):
        out[shift + highest].high = high


@helper
def _edge_bound(face: Record, edge: int) -> _Bound:
    """An edge bounds the face on one side, and on none if it keeps its x."""
    x, z, end, other = face.x[edge], face.z[edge], (edge + 1) % 3, (edge + 2) % 3
    dx, dz = face.x[end] - x, face.z[end] - z
    side = dx * (dx * (face.z[other] - z) - dz * (face.x[other] - x))
    return dz / dx if dx != 0 else 0.0, x, z if side < 0 else np.inf, z if side > 0 else -np.inf


@helper
def _heights_at(x: float, a: _Bound, b: _Bound, c: _Bound, d: _Bound) -> Pair:
    on_a, on_b, on_c, on_d = a[0] * (x - a[1]), b[0] * (x - b[1]), c[0] * (x - c[1]), d[0] * (x - d[1])
    low = max(on_a + a[3], on_b + b[3], on_c + c[3], on_d + d[3])
    return low, min(on_a + a[2], on_b + b[2], on_c + c[2], on_d + d[2])


@helper
def _x_at(strip: Strip, height: float) -> float:
    """That of a corner which has this very height."""
    a, b, c, d, e = strip
    x = b[0] if b[1] == height else a[0]
    x = c[0] if c[1] == height else x
    x = d[0] if d[1] == height else x
    return e[0] if e[1] == height else x
