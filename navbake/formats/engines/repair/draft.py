"""Polygons on their way to being a mesh."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError
from navbake.formats.engines.cells import Ring
from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.plan import components, twin_edges
from navbake.polymesh.select import starts
from navbake.polymesh.tolerances import LARGEST_COORDINATE
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Floats, Ints, Longs

_ROUNDING_STEPS = 4


@dataclass(eq=False)
class Face:
    ring: Ring
    """Counter-clockwise from above."""
    ground: Floats
    source: int
    """The file's polygon that it comes from."""


class Edges:
    """All the edges of some faces, in order."""

    def __init__(self, faces: list[Face]) -> None:
        self.start: Ints = starts(np.array([len(face.ring) for face in faces], np.int32))
        self.face, self.following = owners(self.start), next_corners(self.start)
        self.tails: Longs = np.fromiter(itertools.chain.from_iterable(face.ring for face in faces), np.int64)
        self.heads = self.tails[self.following]

    def twins(self) -> Longs:
        twins = twin_edges(self.tails, self.heads)
        return np.where(self.face[twins] == self.face, -1, twins)


class Draft:
    """Faces in the inner frame. Two are neighbours exactly where they have the same two point ids in a row."""

    def __init__(self, points: Floats, faces: list[Face]) -> None:
        self.points, self.faces = points, faces
        self.rounding = _ROUNDING_STEPS * float32_step(points)
        """How far the file's float32 numbers may have moved a point."""

    def edges(self) -> Edges:
        if not self.faces:
            raise MeshError("it has no polygon with any area seen from above")
        return Edges(self.faces)

    def neighbours(self) -> Longs:
        """(joins, 2). The file's polygons that share an edge."""
        edges = self.edges()
        twins, source = edges.twins(), np.array([face.source for face in self.faces])[edges.face]
        return np.column_stack([source, source[twins]])[twins >= 0]

    def unite(self, ones: ArrayLike, others: ArrayLike) -> None:
        """Makes one point of each pair. A face that is left with no area goes, and its neighbours then meet."""
        ids = components(len(self.points), ones, others).tolist()
        for face in self.faces:
            ring = [ids[point] for point in face.ring]
            face.ring = [point for place, point in enumerate(ring) if point != ring[place - 1]]
        self.faces = [face for face in self.faces if len(set(face.ring)) >= 3]

    def insert(self, additions: dict[tuple[int, int], set[int]]) -> None:
        """Puts points on edges, which are given by their ends."""
        for face in self.faces:
            ring = []
            for tail, head in zip(face.ring, face.ring[1:] + face.ring[:1], strict=True):
                ring.append(tail)
                if added := additions.get((tail, head)):
                    new = np.array(sorted(added.difference(face.ring)), np.int64)
                    along = (self.points[new, :2] - self.points[tail, :2]) @ (self.points[head] - self.points[tail])[:2]
                    ring += new[np.argsort(along, kind="stable")].tolist()
            face.ring = ring


def check_range(points: Floats) -> None:
    if not (np.abs(points) <= LARGEST_COORDINATE).all():
        raise MeshError(f"it has a coordinate that is NaN, or beyond {LARGEST_COORDINATE:g}")
