"""Points, triangles and convex rings in plan, for plain Python, which cannot call `geometry.vectors`."""

import math
from collections.abc import Sequence

import numpy as np

from navbake.support.arrays import Floats

XY = Sequence[float]
"""x and y; a height may follow."""
Ring = list[int]
"""The vertex ids of a polygon, counter-clockwise."""


def orient2d(a: XY, b: XY, c: XY) -> float:
    """Twice the signed area of a triangle: negative if it is clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def distance_xy(a: XY, b: XY) -> float:
    return math.hypot(b[0] - a[0], b[1] - a[1])


def triangle_width(a: XY, b: XY, c: XY) -> float:
    """A triangle's altitude over its longest edge: negative if it is clockwise."""
    return orient2d(a, b, c) / (max(distance_xy(a, b), distance_xy(b, c), distance_xy(c, a)) or 1.0)


def doubled_area(corners: Sequence[XY]) -> float:
    return sum(orient2d(corners[0], corners[index - 1], corners[index]) for index in range(2, len(corners)))


def triangle_fan(corners: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(corners[:1], corners[1:-1], corners[2:]), axis=1)


def ring_edges(ring: Ring) -> list[tuple[int, int]]:
    return list(zip(ring, ring[1:] + ring[:1], strict=True))


def split_ring(ring: Ring, one: int, other: int) -> tuple[Ring, Ring]:
    """The rings to the left and the right of the chord from one index of a ring to another."""
    twice, size = ring + ring, len(ring)
    return twice[other : other + (one - other) % size + 1], twice[one : one + (other - one) % size + 1]
