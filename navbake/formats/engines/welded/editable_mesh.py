"""An indexed triangle mesh with the usual local edits: edge split and edge collapse."""

from collections.abc import Iterable, Sequence

import numpy as np

from navbake.formats.engines.polygon_math import XY, Plane, distance_xy, height_on
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

Triangle = tuple[int, int, int]


class EditableMesh:
    """Counter-clockwise triangles in the Z-up frame. Each keeps the plane of the detail triangle that it came from."""

    def __init__(self, vertices: Sequence[Point]) -> None:
        self.vertices = list(vertices)
        self.stars: list[set[int]] = [set() for _ in vertices]
        """The triangles at each vertex."""
        self.triangles: dict[int, Triangle] = {}
        self.planes: list[Plane | None] = []
        """By triangle. A ramp has none."""
        self.step_vertices: set[int] = set()
        """The vertices of the ramps that replace steps."""

    def add(self, corners: Triangle, plane: Plane | None) -> None:
        self.planes.append(plane)
        self._put(len(self.planes) - 1, corners)

    def add_vertex(self, point: Point) -> int:
        self.vertices.append(point)
        self.stars.append(set())
        return len(self.vertices) - 1

    def remove(self, triangle: int) -> Triangle:
        corners = self.triangles.pop(triangle)
        for vertex in corners:
            self.stars[vertex].remove(triangle)
        return corners

    def edge_triangles(self, a: int, b: int) -> set[int]:
        return self.stars[a] & self.stars[b]

    def edge_length(self, a: int, b: int) -> float:
        return distance_xy(self.vertices[a], self.vertices[b])

    def opposite_edge(self, triangle: int, vertex: int) -> tuple[int, int]:
        a, b, c = self.triangles[triangle]
        return (b, c) if vertex == a else (c, a) if vertex == b else (a, b)

    def neighbours(self, vertex: int) -> set[int]:
        return {other for triangle in self.stars[vertex] for other in self.triangles[triangle]} - {vertex}

    def boundary_edges(self, vertex: int) -> list[tuple[int, int]]:
        """The boundary half-edges that arrive at and leave a vertex. An interior vertex has none."""
        link = [self.opposite_edge(triangle, vertex) for triangle in self.stars[vertex]]
        tails, heads = {tail for tail, _ in link}, {head for _, head in link}
        return [(before, vertex) for before in heads - tails] + [(vertex, after) for after in tails - heads]

    def heights(self, triangles: Iterable[int], point: XY) -> list[float]:
        """The height of each of these triangles' planes at a point."""
        return [height_on(plane, point) for triangle in triangles if (plane := self.planes[triangle])]

    def split(self, a: int, b: int, point: Point) -> None:
        """Splits an edge at a new vertex."""
        middle = self.add_vertex(point)
        for triangle in sorted(self.edge_triangles(a, b)):
            corners = self.remove(triangle)
            self._put(triangle, _replaced(corners, a, middle))
            self.add(_replaced(corners, b, middle), self.planes[triangle])

    def collapse(self, removed: int, kept: int) -> None:
        """Collapses an edge to one of its ends."""
        for triangle in list(self.stars[removed]):
            corners = self.remove(triangle)
            if kept not in corners:
                self._put(triangle, _replaced(corners, removed, kept))

    def can_collapse(self, a: int, b: int) -> bool:
        """The link condition: whether collapsing an edge keeps every island, hole and passage."""
        edge_triangles = self.edge_triangles(a, b)
        if len(self.neighbours(a) & self.neighbours(b)) != len(edge_triangles):
            return False
        if len(edge_triangles) == 2:
            return not (self.boundary_edges(a) and self.boundary_edges(b))
        return len(self.stars[a] | self.stars[b]) > 1

    def arrays(self) -> tuple[Floats, Longs]:
        """The vertices in use, and the triangles."""
        triangles = np.array([self.triangles[triangle] for triangle in sorted(self.triangles)], np.int64)
        used, ids = np.unique(triangles, return_inverse=True)
        return np.array(self.vertices)[used], ids.reshape(-1, 3)

    def _put(self, triangle: int, corners: Triangle) -> None:
        self.triangles[triangle] = corners
        for vertex in corners:
            self.stars[vertex].add(triangle)


def _replaced(corners: Triangle, old: int, new: int) -> Triangle:
    a, b, c = corners
    return new if a == old else a, new if b == old else b, new if c == old else c
