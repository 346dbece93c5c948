"""A surface of triangles that can be edited."""

from collections.abc import Iterable, Sequence

import numpy as np

from navbake.formats.engines.plan import Place
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

Triangle = tuple[int, int, int]
Plane = tuple[float, float, float, float, float]
"""A point, and the rise along x and y."""


def height_on(plane: Plane, place: Place) -> float:
    return plane[2] + plane[3] * (place[0] - plane[0]) + plane[4] * (place[1] - plane[1])


class Sheet:
    """Counter-clockwise triangles, in the inner frame. Each remembers the plane of the ground that it stands for."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = list(points)
        self.stars: list[set[int]] = [set() for _ in points]
        """The triangles at each point."""
        self.triangles: dict[int, Triangle] = {}
        self.planes: list[Plane | None] = []
        """By triangle. A ramp has none."""
        self.at_steps: set[int] = set()
        """The points of the ramps that stand for steps."""

    def add(self, triangle: Triangle, plane: Plane | None) -> None:
        self.planes.append(plane)
        self._put(len(self.planes) - 1, triangle)

    def add_point(self, point: Point) -> int:
        self.points.append(point)
        self.stars.append(set())
        return len(self.points) - 1

    def remove(self, number: int) -> Triangle:
        triangle = self.triangles.pop(number)
        for point in triangle:
            self.stars[point].remove(number)
        return triangle

    def beside(self, a: int, b: int) -> set[int]:
        """The one or two triangles on an edge."""
        return self.stars[a] & self.stars[b]

    def facing(self, number: int, point: int) -> tuple[int, int]:
        """The edge of a triangle that lies opposite one of its points."""
        a, b, c = self.triangles[number]
        return (b, c) if point == a else (c, a) if point == b else (a, b)

    def neighbours(self, point: int) -> set[int]:
        return {other for number in self.stars[point] for other in self.triangles[number]} - {point}

    def outline_at(self, point: int) -> list[tuple[int, int]]:
        """The edges of the outline that reach and leave a point, with the ground on their left. None, within."""
        rim = [self.facing(number, point) for number in self.stars[point]]
        tails, heads = {tail for tail, _ in rim}, {head for _, head in rim}
        return [(before, point) for before in heads - tails] + [(point, after) for after in tails - heads]

    def heights(self, triangles: Iterable[int], place: Place) -> list[float]:
        """What the planes of these triangles make of a place."""
        return [height_on(plane, place) for number in triangles if (plane := self.planes[number])]

    def split(self, a: int, b: int, point: Point) -> None:
        """Puts a new point on an edge."""
        middle = self.add_point(point)
        for number in sorted(self.beside(a, b)):
            triangle = self.remove(number)
            self._put(number, _replaced(triangle, a, middle))
            self.add(_replaced(triangle, b, middle), self.planes[number])

    def merge(self, lost: int, kept: int) -> None:
        """Shrinks an edge to one of its ends."""
        for number in list(self.stars[lost]):
            triangle = self.remove(number)
            if kept not in triangle:
                self._put(number, _replaced(triangle, lost, kept))

    def can_merge(self, a: int, b: int) -> bool:
        """Whether shrinking an edge leaves every island, hole and passage."""
        beside = self.beside(a, b)
        if len(self.neighbours(a) & self.neighbours(b)) != len(beside):
            return False
        if len(beside) == 2:
            return not (self.outline_at(a) and self.outline_at(b))
        return len(self.stars[a] | self.stars[b]) > 1

    def arrays(self) -> tuple[Floats, Longs]:
        """The points in use, and the triangles."""
        triangles = np.array([self.triangles[number] for number in sorted(self.triangles)], np.int64)
        used, ids = np.unique(triangles, return_inverse=True)
        return np.array(self.points)[used], ids.reshape(-1, 3)

    def _put(self, number: int, triangle: Triangle) -> None:
        self.triangles[number] = triangle
        for point in triangle:
            self.stars[point].add(number)


def _replaced(triangle: Triangle, old: int, new: int) -> Triangle:
    a, b, c = triangle
    return new if a == old else a, new if b == old else b, new if c == old else c
