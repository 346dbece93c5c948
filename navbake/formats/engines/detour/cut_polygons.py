"""Cuts polygons at tile borders, and then until each is within Detour's limits on vertices and detail triangles."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.chord_cutter import ChordCutter
from navbake.formats.engines.detour.structs import MAX_DETAIL, VERTS_PER_POLYGON
from navbake.formats.engines.polygon_math import XY, Ring, distance_xy, heights_on, planes_of, split_ring, triangle_fan
from navbake.geometry.clip_numpy import left_of_lines
from navbake.geometry.vectors_numpy import doubled_areas, length
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import rounding
from navbake.support.arrays import Floats

_MAX_DETAIL_VERTICES = MAX_DETAIL - VERTS_PER_POLYGON


class DetourTileGrid(NamedTuple):
    """The tile grid along Detour's x and z. Its z is -y in the Z-up frame."""

    origin: tuple[float, float]
    size: tuple[float, float]

    def tile(self, point: XY) -> tuple[int, int]:
        x, z = (point[0] - self.origin[0]) / self.size[0], (-point[1] - self.origin[1]) / self.size[1]
        return math.floor(x), math.floor(z)

    def border(self, axis: int, index: int) -> tuple[XY, XY]:
        """The line at which the tiles with this index start, with those before them on its left."""
        at = self.origin[axis] + index * self.size[axis]
        return ((at, 0.0), (at, 1.0)) if axis == 0 else ((0.0, -at), (1.0, -at))


class DetourPolygon(NamedTuple):
    ring: Ring
    detail: Floats
    source: int
    """The mesh's polygon that it is part of."""


class DetourCutter:
    def __init__(self, data: MeshData, snap: float) -> None:
        self.chords = ChordCutter(data, snap)
        self._details = np.split(data.detail_triangles, data.detail_start[1:-1])
        self._slack = 4 * rounding(data.vertices)

    def cut(self, grid: DetourTileGrid) -> list[DetourPolygon]:
        first_new = len(self.chords.vertices)
        polygons = [DetourPolygon(ring, self._details[index], index) for index, ring in enumerate(self.chords.polygons)]
        for axis in range(2):
            polygons = [part for polygon in polygons for part in self._cut_at_borders(polygon, grid, axis)]
        count = 0
        while count < len(polygons):  # A cut gives its neighbours more corners.
            count, polygons = len(polygons), [part for polygon in polygons for part in self._cut_to_limits(polygon)]
        for polygon in polygons:  # A new vertex takes the height of the nearest detail vertex.
            points = polygon.detail.reshape(-1, 3)
            for vertex in (vertex for vertex in polygon.ring if vertex >= first_new):
                x, y, _ = self.chords.vertices[vertex]
                z = points[np.hypot(points[:, 0] - x, points[:, 1] - y).argmin(), 2]
                self.chords.vertices[vertex] = x, y, float(z)
        return polygons

    def _cut_at_borders(self, polygon: DetourPolygon, grid: DetourTileGrid, axis: int) -> Iterator[DetourPolygon]:
        tiles = [grid.tile(self.chords.vertices[vertex])[axis] for vertex in polygon.ring]
        for index in range(min(tiles) + 1, max(tiles) + 1):
            if rings := self.chords.cut(polygon.ring, *grid.border(axis, index)):
                before, polygon = self._parts(polygon, rings)
                yield before
        yield polygon

    def _cut_to_limits(self, polygon: DetourPolygon) -> list[DetourPolygon]:
        polygon = polygon._replace(ring=self.chords.with_splits(polygon.ring))
        if len(polygon.ring) > VERTS_PER_POLYGON:
            return self._parts(polygon, self._halve(polygon.ring))
        if _fits_detail_limits(polygon.detail):
            return [polygon]
        x, y, _ = self.chords.corners(polygon.ring).mean(axis=0).tolist()
        centroids = polygon.detail.mean(axis=1)
        lines = [(x, y + 1), (x + 1, y)]
        for end in lines if np.ptp(centroids[:, 0]) > np.ptp(centroids[:, 1]) else lines[::-1]:
            if rings := self.chords.cut(polygon.ring, (x, y), end):
                return self._parts(polygon, rings)
        # It is too small to cut, so its largest detail triangles give the height well enough.
        largest = np.argsort(-doubled_areas(polygon.detail))[: _MAX_DETAIL_VERTICES // 3]
        return [polygon._replace(detail=polygon.detail[largest])]

    def _halve(self, ring: Ring) -> tuple[Ring, Ring]:
        """Splits a ring by the chord between opposite corners that leaves the thinner part widest."""
        vertices, size = self.chords.vertices, len(ring)

        def thickness(parts: tuple[Ring, Ring]) -> float:
            chord_length = distance_xy(vertices[parts[0][0]], vertices[parts[0][-1]])
            return min(map(self.chords.doubled_area, parts)) / (chord_length or 1.0)

        return max((split_ring(ring, one, (one + size // 2) % size) for one in range(size)), key=thickness)

    def _parts(self, polygon: DetourPolygon, rings: tuple[Ring, Ring]) -> list[DetourPolygon]:
        return [polygon._replace(ring=ring, detail=self._clip_detail(polygon.source, ring)) for ring in rings]

    def _clip_detail(self, source: int, ring: Ring) -> Floats:
        """The detail triangles of a part. It clips the originals, since clipping twice would multiply them."""
        original, corners = self._details[source], self.chords.corners(ring)
        plane, points = planes_of(original[[doubled_areas(original).argmax()]]), original.reshape(-1, 3)
        if np.abs(heights_on(plane, points) - points[:, 2]).max() <= self.chords.snap / 100:
            return triangle_fan(np.column_stack([corners[:, :2], heights_on(plane, corners)[0]]))
        ends = np.roll(corners, -1, axis=0)
        is_long = length(ends - corners) > self.chords.snap / 100  # Rounding tilts the line of a very short edge.
        if is_long.sum() < 2:
            return triangle_fan(corners)
        detail = left_of_lines(original, corners[is_long], ends[is_long], self._slack)
        return detail if len(detail) else triangle_fan(corners)


def _fits_detail_limits(detail: Floats) -> bool:
    if 3 * len(detail) <= _MAX_DETAIL_VERTICES:
        return True
    vertices = np.unique(detail.reshape(-1, 3).astype(np.float32), axis=0)
    return len(detail) <= MAX_DETAIL and len(vertices) <= _MAX_DETAIL_VERTICES
