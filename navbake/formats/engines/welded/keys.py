"""How engines join triangles: by the cells that the ends of their edges fall in, whatever their indices."""

import math
from array import array
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.plan import components, twin_edges
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

Key = tuple[int, int, int]


class Keying(NamedTuple):
    cell: float
    offset: float = 0.0
    """0 for an engine that rounds down, and 0.5 for one that rounds to the nearest."""

    def key(self, point: Point) -> Key:
        """Of a point in the inner frame; along the engine's x, y and z, and in its float32 arithmetic."""
        x, y, z, cell = array("f", (point[0], point[2], -point[1], self.cell))
        x, y, z = array("f", (x / cell, y / cell, z / cell))
        return math.floor(x + self.offset), math.floor(y + self.offset), math.floor(z + self.offset)


def misjoined(points: Floats, triangles: Longs, keying: Keying) -> Floats:
    """The middles of the edges that an engine would join wrongly, or fail to join."""
    cells = np.unique([keying.key(point) for point in points.tolist()], axis=0, return_inverse=True)[1].ravel()
    tails, heads = triangles.ravel(), triangles[:, (1, 2, 0)].ravel()
    ends = np.sort([cells[tails], cells[heads]], axis=0)
    keys = ends[0] << 32 | ends[1]
    order = np.argsort(keys, kind="stable")
    ranks = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    seconds = np.flatnonzero(ranks == 1)  # The first two edges on a key are joined, and any more are dropped.
    joined = np.full(len(keys), -1)
    joined[order[seconds]], joined[order[seconds - 1]] = order[seconds - 1], order[seconds]
    wrong = joined != twin_edges(tails, heads)
    return np.asarray((points[tails[wrong]] + points[heads[wrong]]) / 2)


def welding_changes_islands(points: Floats, triangles: Longs, tolerance: float) -> bool:
    """For an engine that cuts coordinates down to a multiple of `tolerance`, and welds those that are then equal."""
    cut = np.trunc(points.astype(np.float32).astype(np.float64) / tolerance) + 0.0
    welded = np.unique(cut, axis=0, return_inverse=True)[1].ravel()[triangles]
    return not np.array_equal(_islands(triangles), _islands(welded))


def _islands(triangles: Longs) -> Longs:
    ends = np.sort([triangles.ravel(), triangles[:, (1, 2, 0)].ravel()], axis=0)
    edges = np.flatnonzero(ends[0] != ends[1])
    _, firsts, groups = np.unique((ends[0] << 32 | ends[1])[edges], return_index=True, return_inverse=True)
    return components(len(triangles), edges // 3, edges[firsts[groups]] // 3)
