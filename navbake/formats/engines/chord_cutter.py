"""Cuts the convex polygons of a mesh along lines, and splits their neighbours' edges so that no T-junction is left."""

import itertools

import numpy as np

from navbake.formats.engines.polygon_math import (
    XY,
    Ring,
    distance_xy,
    doubled_area,
    lerp3,
    orient2d,
    ring_edges,
    split_ring,
)
from navbake.geometry.adjacency import components
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners
from navbake.polymesh.twins import twin_corners
from navbake.settings import Point
from navbake.support.arrays import Floats


class ChordCutter:
    """Polygons as rings of vertex ids. Two are neighbours exactly where they share an edge.

    Every cut is a chord, so rounding can never change which polygons are connected.
    """

    def __init__(self, data: MeshData, snap: float) -> None:
        self.snap = snap
        """A cut goes through any corner that is this near its line."""
        twins = twin_corners(data)
        portals = np.flatnonzero(twins >= 0)
        # Polygons that only touch at a vertex each get their own copy of it.
        vertex_ids = components(len(twins), portals, next_corners(data.corner_start)[twins[portals]])
        firsts, ids = np.unique(vertex_ids, return_inverse=True)
        self.vertices: list[Point] = [(x, y, z) for x, y, z in data.vertices[data.corner_vertex[firsts]].tolist()]
        listed = ids.tolist()
        self.polygons: list[Ring] = [listed[first:last] for first, last in itertools.pairwise(data.corner_start)]
        self._edge_splits: dict[tuple[int, int], int] = {}

    def with_splits(self, ring: Ring) -> Ring:
        """The ring with the vertices that later cuts have put on its edges."""
        done, pending = ring[:1], [ring[0], *ring[:0:-1]]
        while pending:
            split = self._edge_splits.get((done[-1], pending[-1]))
            if split is None:
                done.append(pending.pop())
            else:
                pending.append(split)
        return done[:-1]

    def corners(self, ring: Ring) -> Floats:
        return np.array([self.vertices[vertex] for vertex in ring])

    def doubled_area(self, ring: Ring) -> float:
        return doubled_area([self.vertices[vertex] for vertex in ring])

    def cut(self, ring: Ring, start: XY, end: XY) -> tuple[Ring, Ring] | None:
        """The parts to the left and the right of a line, if it passes through the ring."""
        ring, length = self.with_splits(ring), distance_xy(start, end)
        sides = {vertex: orient2d(start, end, self.vertices[vertex]) / length for vertex in ring}
        leftmost, rightmost = max(ring, key=sides.__getitem__), min(ring, key=sides.__getitem__)
        if sides[leftmost] <= self.snap or sides[rightmost] >= -self.snap:
            return None
        entry, leaving = self._crossing(ring, sides, leftmost), self._crossing(ring, sides, rightmost)
        ring = self.with_splits(ring)
        return split_ring(ring, ring.index(entry), ring.index(leaving))

    def _crossing(self, ring: Ring, sides: dict[int, float], first: int) -> int:
        """The vertex where the ring, followed from `first`, meets the line. It splits an edge if none is near."""
        index = ring.index(first)
        a, b = next(edge for edge in ring_edges(ring[index:] + ring[:index]) if sides[edge[1]] * sides[first] <= 0)
        nearer = a if abs(sides[a]) < abs(sides[b]) else b
        if abs(sides[nearer]) <= self.snap:
            return nearer
        self._edge_splits[a, b] = self._edge_splits[b, a] = len(self.vertices)
        self.vertices.append(lerp3(self.vertices[a], self.vertices[b], sides[a] / (sides[a] - sides[b])))
        return len(self.vertices) - 1
