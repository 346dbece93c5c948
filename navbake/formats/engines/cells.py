"""Cuts the polygons of a mesh along lines, and leaves no T-junction."""

import itertools

import numpy as np

from navbake.formats.engines.plan import Place, apart, components, halves, turn
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, twin_corners
from navbake.settings import Point
from navbake.support.arrays import Floats

Ring = list[int]


class Cells:
    """Convex rings of point ids. Two are neighbours exactly where they share an edge.

    Every cut is a chord, so rounding can never change what is joined to what.
    """

    def __init__(self, data: MeshData, snap: float) -> None:
        self.snap = snap
        """A cut goes through any corner that is this near its line."""
        twins = twin_corners(data)
        inner = np.flatnonzero(twins >= 0)
        # Polygons that only touch at a vertex get a point each.
        fans = components(len(twins), inner, next_corners(data.corner_start)[twins[inner]])
        firsts, ids = np.unique(fans, return_inverse=True)
        self.points: list[Point] = [(x, y, z) for x, y, z in data.vertices[data.corner_vertex[firsts]].tolist()]
        listed = ids.tolist()
        self.polygons: list[Ring] = [listed[first:last] for first, last in itertools.pairwise(data.corner_start)]
        self._middles: dict[tuple[int, int], int] = {}

    def whole(self, ring: Ring) -> Ring:
        """With the points that cuts in its neighbours have put on its edges."""
        done, ahead = ring[:1], [ring[0], *ring[:0:-1]]
        while ahead:
            middle = self._middles.get((done[-1], ahead[-1]))
            if middle is None:
                done.append(ahead.pop())
            else:
                ahead.append(middle)
        return done[:-1]

    def corners(self, ring: Ring) -> Floats:
        return np.array([self.points[point] for point in ring])

    def cut(self, ring: Ring, start: Place, end: Place) -> tuple[Ring, Ring] | None:
        """The parts to the left and the right of a line, if it passes through the ring."""
        ring, length = self.whole(ring), apart(start, end)
        sides = {point: turn(start, end, self.points[point]) / length for point in ring}
        leftmost, rightmost = max(ring, key=sides.__getitem__), min(ring, key=sides.__getitem__)
        if sides[leftmost] <= self.snap or sides[rightmost] >= -self.snap:
            return None
        entry, way_out = self._crossing(ring, sides, leftmost), self._crossing(ring, sides, rightmost)
        ring = self.whole(ring)
        return halves(ring, ring.index(entry), ring.index(way_out))

    def _crossing(self, ring: Ring, sides: dict[int, float], first: int) -> int:
        """The point where the ring, followed from `first`, meets the line."""
        place = ring.index(first)
        a, b = next(
            edge for edge in itertools.pairwise(ring[place:] + ring[:place]) if sides[edge[1]] * sides[first] <= 0
        )
        nearer = a if abs(sides[a]) < abs(sides[b]) else b
        if abs(sides[nearer]) <= self.snap:
            return nearer
        self._middles[a, b] = self._middles[b, a] = len(self.points)
        self.points.append(between(self.points[a], self.points[b], sides[a] / (sides[a] - sides[b])))
        return len(self.points) - 1


def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share
