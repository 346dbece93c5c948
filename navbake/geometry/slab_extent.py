"""Measures the part of a convex polygon that lies in a slab, without clipping it."""

import numpy as np

from navbake.geometry.clip import clip_line_to_slab
from navbake.geometry.vectors import Pair, position
from navbake.jit import helper
from navbake.jit.records import Records


@helper
def x_extent_between(polygon: Records, corners: int, south: float, north: float) -> Pair:
    """The least and greatest x between two values of y; (inf, -inf) if none of the polygon is there."""
    west, east, (x, y) = np.inf, -np.inf, position(polygon[corners - 1])
    for corner in range(corners):
        next_x, next_y = position(polygon[corner])
        if min(y, next_y) <= north and max(y, next_y) >= south:
            first, last = clip_line_to_slab(0.0, 1.0, y, next_y - y, south, north)
            first, last = x + first * (next_x - x), x + last * (next_x - x)
            west, east = min(west, first, last), max(east, first, last)
        x, y = next_x, next_y
    return west, east
