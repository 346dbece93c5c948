"""Tests a move of a vertex before it is made: it must flip no triangle, and must not extend the ground."""

from navbake.formats.engines.polygon_math import XY, distance_xy, orient2d, triangle_width
from navbake.formats.engines.welded.editable_mesh import EditableMesh


class VertexMove:
    """A move of one vertex, or of both ends of an edge, to a new point."""

    def __init__(self, mesh: EditableMesh, *moved: int) -> None:
        self.moved = moved
        self.triangles = mesh.stars[moved[0]] | mesh.stars[moved[-1]]
        self.boundary = sorted({edge for vertex in moved for edge in mesh.boundary_edges(vertex)})
        self._mesh = mesh

    def area_lost(self, point: XY, slack: float, min_length: float = 0.0) -> float | None:
        """The area that is given up; None if the boundary would move outward by more than `slack`.

        An edge counts as at least `min_length` long, since a deep notch lengthens paths however small its area.
        """
        lost = 0.0
        for tail, head in self.boundary:
            a, b = self._mesh.vertices[tail], self._mesh.vertices[head]
            area = orient2d(a, b, point)
            if area < 0 and triangle_width(a, b, point) < -slack:
                return None
            lost += area / 2 * max(1.0, min_length / (distance_xy(a, b) or 1.0))
        return lost

    def height(self, point: XY) -> tuple[float, float]:
        """The height at a point that best fits the planes of the triangles round it, and its error."""
        heights = self._mesh.heights(self.triangles, point)
        if not heights:  # They are all ramps.
            ends = [self._mesh.vertices[vertex] for vertex in self.moved]
            return min(ends, key=lambda end: distance_xy(end, point))[2], 0.0
        low, high = min(heights), max(heights)
        return (low + high) / 2, (high - low) / 2

    def keeps_shape(self, point: XY, min_width: float) -> bool:
        """Whether no triangle flips, or gets thinner and ends below `min_width`."""
        mesh, vertices = self._mesh, self._mesh.vertices
        for vertex in self.moved:
            for triangle in mesh.stars[vertex]:
                a, b = mesh.opposite_edge(triangle, vertex)
                if a not in self.moved and b not in self.moved:
                    new = triangle_width(point, vertices[a], vertices[b])
                    if new < min_width and new < triangle_width(vertices[vertex], vertices[a], vertices[b]):
                        return False
        return True
