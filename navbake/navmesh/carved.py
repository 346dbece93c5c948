"""A snapshot of the whole carved mesh, with its public ids. Each array is computed when it is first read."""

import itertools
from functools import cached_property

import numpy as np

from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.polymesh.carving.snapshot import Snapshot
from navbake.polymesh.data import MeshData
from navbake.polymesh.sampling import TriangleSampler
from navbake.polymesh.topology import owners
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints


class CarvedMesh:
    """It never changes, so it needs no lock."""

    def __init__(self, snapshot: Snapshot, up: Up) -> None:
        self._snapshot, self._up = snapshot, up
        self.polygon_ids = snapshot.polygon_ids
        """The ids of polygons, from their base polygons and ordinals."""

    @cached_property
    def data(self) -> MeshData:
        return self._snapshot.data

    @cached_property
    def islands(self) -> Ints:
        return self._snapshot.islands

    @cached_property
    def island_count(self) -> int:
        return int(self.islands.max(initial=-1)) + 1

    @cached_property
    def vertices(self) -> Floats:
        vertices = from_z_up(self.data.vertices, self._up)
        vertices.setflags(write=False)
        return vertices

    @cached_property
    def polygons(self) -> tuple[Ints, ...]:
        corners, start = self.data.corner_vertex.copy(), self.data.corner_start.tolist()
        corners.setflags(write=False)
        return tuple(corners[first:last] for first, last in itertools.pairwise(start))

    def ground(self, islands: list[int] | None) -> TriangleSampler:
        """That of these islands, or all."""
        areas = self._triangle_areas
        areas = areas if islands is None else areas * np.isin(self._triangle_islands, islands)
        return TriangleSampler(self.data.detail_triangles, areas, self._up)

    def point_of_each_island(self) -> Floats:
        firsts = np.unique(self._triangle_islands, return_index=True)[1]
        return from_z_up(self.data.detail_triangles[firsts].mean(axis=1), self._up)

    @cached_property
    def _triangle_areas(self) -> Floats:
        return np.asarray(np.abs(doubled_areas(self.data.detail_triangles)) / 2)

    @cached_property
    def _triangle_islands(self) -> Ints:
        return self.islands[owners(self.data.detail_start)]
