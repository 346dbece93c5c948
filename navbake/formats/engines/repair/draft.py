"""An imported mesh under repair: its polygons may still be concave, degenerate or unconnected."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError
from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.polygon_math import Ring, ring_edges
from navbake.geometry.adjacency import components, twin_edges
from navbake.polymesh.topology import next_corners, owners
from navbake.settings import LARGEST_COORDINATE
from navbake.support.arrays import Floats, Ints, Longs, starts

ROUNDING_STEPS = 4


@dataclass(eq=False)
class DraftPolygon:
    ring: Ring
    detail: Floats
    source: int
    """The file's polygon that it comes from."""


class DraftEdges:
    """The half-edges of some polygons, in order."""

    def __init__(self, polygons: list[DraftPolygon]) -> None:
        self.start: Ints = starts(np.array([len(polygon.ring) for polygon in polygons], np.int32))
        self.polygon, self.following = owners(self.start), next_corners(self.start)
        self.tails: Longs = np.fromiter(itertools.chain.from_iterable(polygon.ring for polygon in polygons), np.int64)
        self.heads = self.tails[self.following]

    def twins(self) -> Longs:
        twins = twin_edges(self.tails, self.heads)
        return np.where(self.polygon[twins] == self.polygon, -1, twins)


class DraftMesh:
    """Polygons in the Z-up frame. Two are neighbours exactly where they share an edge by vertex ids."""

    def __init__(self, vertices: Floats, rings: list[Ring], details: Iterable[Floats]) -> None:
        self.vertices = vertices
        self.polygons = list(map(DraftPolygon, rings, details, itertools.count()))
        self.rounding = ROUNDING_STEPS * float32_step(vertices)
        """How far the file's float32 numbers may have moved a vertex."""

    def edges(self) -> DraftEdges:
        if not self.polygons:
            raise MeshError("it has no polygon with any area seen from above")
        return DraftEdges(self.polygons)

    def neighbours(self) -> Longs:
        """(pairs, 2). The file's polygons that share an edge."""
        edges = self.edges()
        twins, source = edges.twins(), np.array([polygon.source for polygon in self.polygons])[edges.polygon]
        return np.column_stack([source, source[twins]])[twins >= 0]

    def weld(self, ones: ArrayLike, others: ArrayLike) -> None:
        """Merges each pair of vertices. A polygon with fewer than three left is dropped, and its neighbours meet."""
        ids = components(len(self.vertices), ones, others).tolist()
        for polygon in self.polygons:
            ring = [ids[vertex] for vertex in polygon.ring]
            polygon.ring = [vertex for index, vertex in enumerate(ring) if vertex != ring[index - 1]]
        self.polygons = [polygon for polygon in self.polygons if len(set(polygon.ring)) >= 3]

    def insert(self, additions: dict[tuple[int, int], set[int]]) -> None:
        """Inserts vertices into half-edges, which are given as (tail, head)."""
        xy = self.vertices[:, :2]
        for polygon in self.polygons:
            ring = []
            for tail, head in ring_edges(polygon.ring):
                ring.append(tail)
                if added := additions.get((tail, head)):
                    new = np.array(sorted(added.difference(polygon.ring)), np.int64)
                    along = (xy[new] - xy[tail]) @ (xy[head] - xy[tail])
                    ring += new[np.argsort(along, kind="stable")].tolist()
            polygon.ring = ring


def check_range(vertices: Floats) -> None:
    if not (np.abs(vertices) <= LARGEST_COORDINATE).all():
        raise MeshError(f"it has a coordinate that is NaN, or beyond {LARGEST_COORDINATE:g}")
