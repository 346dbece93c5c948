"""Simulates how Godot and three-pathfinding connect triangles: by the grid cells of an edge's ends, not by index."""

import math
from array import array
from typing import NamedTuple

import numpy as np

from navbake.geometry.adjacency import components, row_ids, twin_edges
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

Key = tuple[int, int, int]


class KeyGrid(NamedTuple):
    cell: float
    offset: float = 0.0
    """0 for an engine that rounds down, and 0.5 for one that rounds to the nearest."""

    def key(self, point: Point) -> Key:
        """The cell of a point of the Z-up frame, along the engine's x, y and z and in its float32 arithmetic."""
        x, y, z, cell = array("f", (point[0], point[2], -point[1], self.cell))
        x, y, z = array("f", (x / cell, y / cell, z / cell))
        return math.floor(x + self.offset), math.floor(y + self.offset), math.floor(z + self.offset)


def misjoined_edges(points: Floats, triangles: Longs, grid: KeyGrid) -> Floats:
    """The midpoints of the edges that an engine would connect wrongly, or fail to connect."""
    cells = row_ids([grid.key(point) for point in points.tolist()])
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
    """Whether the islands change if coordinates are truncated to multiples of `tolerance`, and equal ones welded."""
    truncated = np.trunc(points.astype(np.float32).astype(np.float64) / tolerance) + 0.0
    welded = row_ids(truncated)[triangles]
    return not np.array_equal(_islands(triangles), _islands(welded))


def _islands(triangles: Longs) -> Longs:
    ends = np.sort([triangles.ravel(), triangles[:, (1, 2, 0)].ravel()], axis=0)
    edges = np.flatnonzero(ends[0] != ends[1])
    _, firsts, groups = np.unique((ends[0] << 32 | ends[1])[edges], return_index=True, return_inverse=True)
    return components(len(triangles), edges // 3, edges[firsts[groups]] // 3)
