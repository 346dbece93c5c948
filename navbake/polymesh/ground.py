"""The baked ground of a mesh at one time, before any carving: in one piece, or as tiles that can come and go."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.polymesh.data import MeshData, no_polygons
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import QueryMesh, build_query_mesh
from navbake.polymesh.seams import LoosePolygons, SeamLimits, gathered, join_seams
from navbake.support.arrays import Floats, Ints

TileKey = tuple[int, int]
"""The row and the column of a tile."""


class WholeGround:
    """It never changes. All that is derived from it is computed when it is first read."""

    def __init__(self, data: MeshData, y_up: bool) -> None:
        self.data, self.y_up = data, y_up

    @cached_property
    def islands(self) -> Ints:
        return label_islands(self.data)

    @cached_property
    def base(self) -> QueryMesh:
        """It needs at least one polygon."""
        return build_query_mesh(self.data, self.islands, self.y_up)


class TiledGround(WholeGround):
    """Its polygons are those of its tiles, in the order of their keys. No tile is empty."""

    def __init__(self, tiles: Mapping[TileKey, LoosePolygons], limits: SeamLimits, reach: float, y_up: bool) -> None:
        self.tiles, self.limits, self.y_up = tiles, limits, y_up
        self.reach = reach
        """No coordinate is larger. Tolerances follow from it, so that they do not depend on which tiles are there."""

    @cached_property
    def data(self) -> MeshData:  # type: ignore[override]
        return self.joined(sorted(self.tiles))

    def joined(self, keys: Iterable[TileKey]) -> MeshData:
        parts = [self.tiles[key] for key in keys]
        return join_seams(gathered(parts), self.limits) if parts else no_polygons()

    def with_tiles(self, changes: Mapping[TileKey, LoosePolygons | None]) -> "TiledGround":
        """None, or a tile with no polygons, removes its key."""
        tiles, reach = dict(self.tiles), self.reach
        for key, tile in changes.items():
            if tile:
                tiles[key], reach = tile, max(reach, reach_of(tile.detail_triangles))
            else:
                tiles.pop(key, None)
        return TiledGround(tiles, self.limits, reach, self.y_up)


def tiled_ground(tiles: Mapping[TileKey, LoosePolygons], limits: SeamLimits, y_up: bool) -> TiledGround:
    return TiledGround({}, limits, 1.0, y_up).with_tiles(tiles)


def split_by_tile(values: NDArray[Any], tiles: Mapping[TileKey, LoosePolygons]) -> dict[TileKey, NDArray[Any]]:
    """Values for the polygons of these tiles, in the order of their keys, as an array for each tile."""
    keys = sorted(tiles)
    return dict(zip(keys, np.split(values, np.cumsum([len(tiles[key]) for key in keys])[:-1]), strict=True))


def reach_of(points: Floats) -> float:
    """A power of two above every coordinate."""
    return math.ldexp(1.0, math.frexp(float(np.abs(points).max(initial=0)))[1])


def with_neighbours(keys: Iterable[TileKey]) -> set[TileKey]:
    """The tiles, and those that share a side with one."""
    steps = (0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)
    return {(row + down, column + across) for row, column in keys for down, across in steps}
