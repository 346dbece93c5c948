"""Accounts for the ground that solids hold."""

from collections.abc import Sequence

import numpy as np

from navbake.baker.input.faces import WALKABLE, corners_of
from navbake.baker.input.prepare import LevelFaces
from navbake.baker.tile import BakedTile
from navbake.baker.tiling.split import LevelTiles
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.level.level import Level
from navbake.polymesh.stats import DroppedGround
from navbake.support.formatting import decimal, listed

_MAX_NAMES = 3
_ENCLOSING = 3
"""A solid encloses the level if it holds this many times the ground that is neither inside it nor on top of it."""


def dropped_in_solids(
    level: Level, prepared: LevelFaces, tiles: LevelTiles, baked: Sequence[BakedTile], cell_size: float, kept: float
) -> DroppedGround | None:
    """`kept` is the area of the mesh."""
    faces, counts = prepared.faces, [(index, tile.in_solids) for index, tile in enumerate(baked) if len(tile.in_solids)]
    if not counts:
        return None
    solids = faces["solid"][np.concatenate([tiles.members(index)[found["solid"]] for index, found in counts])]
    areas = np.bincount(solids, np.concatenate([found["cells"] for _, found in counts])) * cell_size**2
    largest = sorted(np.flatnonzero(areas), key=lambda solid: -areas[solid])[:_MAX_NAMES]
    top = faces[(faces["solid"] == largest[0]) & (faces["kind"] == WALKABLE)]
    elsewhere = kept - np.abs(doubled_areas(corners_of(top))).sum() / 2 * cell_size**2
    is_most = areas.sum() > kept or areas[largest[0]] > _ENCLOSING * elsewhere
    names = (next(iter(level.label(int(prepared.triangles[solid])).names()), "") for solid in largest)
    return DroppedGround("solids", float(areas.sum()), bool(is_most), tuple(dict.fromkeys(filter(None, names))))


def in_solids_text(dropped: DroppedGround) -> str:
    which = f", such as {listed([repr(name) for name in dropped.names])}" if dropped.names else ""
    return (
        f"An area of {decimal(dropped.area)} is inside closed solids{which}, and was dropped. If that is a sky dome or "
        "a room that faces outwards, leave it out, or keep the ground with solids=False (--no-solids)."
    )
