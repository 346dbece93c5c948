"""Cuts polygons at the borders of tiles, and until each is small enough for Detour."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.cells import Cells, Ring
from navbake.formats.engines.detour.structs import MOST_CORNERS, MOST_DETAIL
from navbake.formats.engines.plan import Place, apart, clipped, fan, halves, heights_on, planes_of, ring_turn
from navbake.geometry.vectors_numpy import doubled_areas, length
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import rounding
from navbake.support.arrays import Floats

_MOST_POINTS = MOST_DETAIL - MOST_CORNERS


class Grid(NamedTuple):
    """Tiles, along Detour's x and z. Its z is the inner frame's -y."""

    origin: tuple[float, float]
    size: tuple[float, float]

    def tile(self, place: Place) -> tuple[int, int]:
        x, z = (place[0] - self.origin[0]) / self.size[0], (-place[1] - self.origin[1]) / self.size[1]
        return math.floor(x), math.floor(z)

    def border(self, axis: int, number: int) -> tuple[Place, Place]:
        """The line at which the tiles with this number start, with those before them on its left."""
        at = self.origin[axis] + number * self.size[axis]
        return ((at, 0.0), (at, 1.0)) if axis == 0 else ((0.0, -at), (1.0, -at))


class Piece(NamedTuple):
    ring: Ring
    ground: Floats
    polygon: int
    """The one that it is part of."""


class Cutter:
    def __init__(self, data: MeshData, snap: float) -> None:
        self.cells = Cells(data, snap)
        self._data, self._slack = data, 4 * rounding(data.vertices)

    def pieces(self, grid: Grid) -> list[Piece]:
        grounds, first_new = (
            np.split(self._data.detail_triangles, self._data.detail_start[1:-1]),
            len(self.cells.points),
        )
        pieces = [Piece(ring, grounds[number], number) for number, ring in enumerate(self.cells.polygons)]
        for axis in range(2):
            pieces = [part for piece in pieces for part in self._tiled(piece, grid, axis)]
        count = 0
        while count < len(pieces):  # A cut gives its neighbours more corners.
            count, pieces = len(pieces), [part for piece in pieces for part in self._small(piece)]
        for piece in pieces:
            self._put_on_ground([point for point in piece.ring if point >= first_new], piece.ground.reshape(-1, 3))
        return pieces

    def _tiled(self, piece: Piece, grid: Grid, axis: int) -> Iterator[Piece]:
        numbers = [grid.tile(self.cells.points[point])[axis] for point in piece.ring]
        for number in range(min(numbers) + 1, max(numbers) + 1):
            if rings := self.cells.cut(piece.ring, *grid.border(axis, number)):
                before, piece = self._parts(piece, rings)
                yield before
        yield piece

    def _small(self, piece: Piece) -> list[Piece]:
        piece = piece._replace(ring=self.cells.whole(piece.ring))
        if len(piece.ring) > MOST_CORNERS:
            return self._parts(piece, self._halved(piece.ring))
        if _fits(piece.ground):
            return [piece]
        x, y, _ = self.cells.corners(piece.ring).mean(axis=0).tolist()
        middles = piece.ground.mean(axis=1)
        lines = [(x, y + 1), (x + 1, y)]
        for end in lines if np.ptp(middles[:, 0]) > np.ptp(middles[:, 1]) else lines[::-1]:
            if rings := self.cells.cut(piece.ring, (x, y), end):
                return self._parts(piece, rings)
        # Hundreds of triangles meet in a speck, where a few of them give the height as well as all.
        return [piece._replace(ground=piece.ground[np.argsort(-doubled_areas(piece.ground))[: _MOST_POINTS // 3]])]

    def _halved(self, ring: Ring) -> tuple[Ring, Ring]:
        """By the chord across it that leaves the thinner part widest."""
        points = self.cells.points

        def thickness(parts: tuple[Ring, Ring]) -> float:
            least = min(ring_turn([points[point] for point in part]) for part in parts)
            return least / (apart(points[parts[0][0]], points[parts[0][-1]]) or 1.0)

        return max((halves(ring, one, (one + len(ring) // 2) % len(ring)) for one in range(len(ring))), key=thickness)

    def _parts(self, piece: Piece, rings: tuple[Ring, Ring]) -> list[Piece]:
        return [Piece(ring, self._ground(piece.polygon, self.cells.corners(ring)), piece.polygon) for ring in rings]

    def _ground(self, polygon: int, corners: Floats) -> Floats:
        """Always cut from the polygon's own triangles: cutting what was cut would double their number each time."""
        whole = self._data.detail_triangles[self._data.detail_start[polygon] : self._data.detail_start[polygon + 1]]
        plane, points = planes_of(whole[[doubled_areas(whole).argmax()]]), whole.reshape(-1, 3)
        if np.abs(heights_on(plane, points) - points[:, 2]).max() <= self.cells.snap / 100:
            return fan(np.column_stack([corners[:, :2], heights_on(plane, corners)[0]]))
        ends = np.roll(corners, -1, axis=0)
        is_long = length(ends - corners) > self.cells.snap / 100  # Rounding tilts the line of a very short edge.
        ground = clipped(whole, corners[is_long], ends[is_long], self._slack) if is_long.sum() > 1 else whole[:0]
        return ground if len(ground) else fan(corners)

    def _put_on_ground(self, points: list[int], ground: Floats) -> None:
        for point in points:
            x, y, _ = self.cells.points[point]
            self.cells.points[point] = x, y, float(ground[np.hypot(ground[:, 0] - x, ground[:, 1] - y).argmin(), 2])


def _fits(ground: Floats) -> bool:
    if 3 * len(ground) <= _MOST_POINTS:
        return True
    points = np.unique(ground.reshape(-1, 3).astype(np.float32), axis=0)
    return len(ground) <= MOST_DETAIL and len(points) <= _MOST_POINTS
