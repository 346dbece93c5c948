"""Phase 8: converts baked tiles from cells to the level's units. `polymesh/seams.py` then joins them."""

from collections.abc import Sequence

import numpy as np

from navbake.baker.config import LATTICE, from_cells, to_cells
from navbake.baker.tile import BakedTile
from navbake.baker.tiling.split import LevelTiles
from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import joined
from navbake.polymesh.ground import TileKey
from navbake.polymesh.outline import NO_OUTLINE, TileOutline
from navbake.polymesh.seams import LOOSE_CORNER, LoosePolygons, gathered
from navbake.settings import BakeSettings, Up
from navbake.support.arrays import Floats, starts


def loose_polygons(tiles: Sequence[BakedTile], settings: BakeSettings, up: Up) -> LoosePolygons:
    """Those of one or more tiles that were baked with these settings."""
    whole = gathered([LoosePolygons(*tile[:4]) for tile in tiles])
    lattice = np.column_stack([whole.corners["x"], whole.corners["y"]])
    points, detail = lattice / LATTICE, whole.detail_triangles
    points, detail = (_in_level_units(each, settings, up) for each in (points, detail))
    corners = np.zeros(len(points), LOOSE_CORNER)
    corners["x"], corners["y"] = points.T
    corners["twin"], corners["seam"] = whole.corners["twin"], whole.corners["seam"]
    return LoosePolygons(whole.corner_start, corners, whole.detail_start, detail)


def tiles_by_key(
    tiles: LevelTiles, baked: Sequence[BakedTile], settings: BakeSettings, up: Up
) -> dict[TileKey, LoosePolygons]:
    """Without those that have no polygons."""
    counts = [len(tile.corner_start) - 1 for tile in baked]
    if not any(counts):
        return {}
    whole, start = loose_polygons(baked, settings, up), starts(np.array(counts)).tolist()
    return {tiles.key(index): whole.part(*start[index : index + 2]) for index, count in enumerate(counts) if count}


def outlines_by_key(
    tiles: LevelTiles, baked: Sequence[BakedTile], settings: BakeSettings
) -> dict[TileKey, TileOutline]:
    """Of the tiles that have polygons. They have no links yet."""
    outlines = {}
    for index, tile in enumerate(baked):
        if len(tile.corners):
            parts = joined(tile.outline)
            parts["ends"] = from_cells(parts["ends"], settings.cell_size)
            outlines[tiles.key(index)] = NO_OUTLINE._replace(parts=parts)
    return outlines


def _in_level_units(cells: Floats, settings: BakeSettings, up: Up) -> Floats:
    """A side of the bounds was rounded to the lattice. Points on it get its exact coordinate, so that bakes merge."""
    points = from_cells(cells, settings.cell_size)
    if settings.bounds is not None:
        bounds = np.array(settings.bounds)
        for exact, side in zip(to_z_up(bounds, up), to_cells(bounds, up, settings.cell_size), strict=True):
            for axis in range(2):
                is_on_side = np.abs(cells[..., axis] * LATTICE - np.rint(side[axis] * LATTICE)) < 0.5
                points[..., axis][is_on_side] = exact[axis]
    return points
