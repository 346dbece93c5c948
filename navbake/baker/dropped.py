"""Accounts for the ground that solids hold, and warns when a bake has lost much."""

from collections.abc import Sequence

import numpy as np

from navbake.baker.input.faces import WALKABLE, corners_of
from navbake.baker.input.prepare import LevelFaces
from navbake.baker.tile import BakedTile
from navbake.baker.tiling.split import LevelTiles
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.jit.records import Records
from navbake.level.level import Level, face_labels_of, labels_of
from navbake.level.scan_hint import scan_hint
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Longs
from navbake.support.formatting import decimal, listed
from navbake.support.warn import warn

_MAX_NAMES = 3
_LARGE_AREA = 25
"""In squares of the agent's height. Less ground than this under a block is no level, even if there is little else."""


def dropped_in_solids(
    level: Level, prepared: LevelFaces, tiles: LevelTiles, baked: Sequence[BakedTile], cell_size: float, kept: float
) -> DroppedGround | None:
    """`kept` is the area of the mesh."""
    faces, counts = prepared.faces, [(index, tile.in_solids) for index, tile in enumerate(baked) if len(tile.in_solids)]
    if not counts:
        return None
    solids = faces["solid"][np.concatenate([tiles.members(index)[found["solid"]] for index, found in counts])]
    cells = np.bincount(solids, np.concatenate([found["cells"] for _, found in counts]))
    largest = sorted(np.flatnonzero(cells).tolist(), key=lambda solid: -cells[solid])[:_MAX_NAMES]
    is_most = _is_most(faces, largest[0], cells, kept / cell_size**2, tiles.config.height)
    names = (_name_of(level, prepared, solid) for solid in largest)
    return DroppedGround(
        "solids", float(cells.sum() * cell_size**2), is_most, tuple(dict.fromkeys(filter(None, names)))
    )


def _name_of(level: Level, prepared: LevelFaces, solid: int) -> str:
    """Objects that share edges are one solid. It is named for the one whose tops rise most above the lowest top."""
    triangle = prepared.triangles[solid]
    if len(labels_of(level)) > 1:
        own = np.flatnonzero(prepared.faces["solid"][: len(prepared.triangles)] == solid)
        corners, triangles = corners_of(prepared.faces.take(own)), prepared.triangles[own]
        areas, heights = doubled_areas(corners).clip(min=0), corners[..., 2].mean(axis=1)
        volumes = areas * (heights - heights.min(initial=heights.max(), where=areas > 0))
        labels = face_labels_of(level)[triangles]
        triangle = triangles[np.bincount(labels, volumes)[labels].argmax()]
    return next(iter(level.label(int(triangle)).names()), "")


def _is_most(faces: Records, solid: int, cells: Longs, kept: float, height: float) -> bool:
    """Whether the solids hold most of the ground, or one encloses the level. The top of a sky dome does not count."""
    if cells.sum() > max(kept, _LARGE_AREA * height**2):
        return True
    shell = corners_of(faces.compress(faces["solid"] == solid))
    if cells[solid] < kept - np.abs(doubled_areas(shell)).sum() / 4:
        return False
    floors = corners_of(faces[(faces["kind"] == WALKABLE) & (faces["solid"] != solid)])
    low, high, areas = shell.min(axis=(0, 1)), shell.max(axis=(0, 1)), np.abs(doubled_areas(floors))
    enclosed = areas[((low < floors) & (floors < high)).all(axis=(1, 2))].sum()
    return bool(cells[solid] > _LARGE_AREA * height**2 or min(enclosed, 2 * cells[solid]) > 0.9 * areas.sum())


def warn_of_lost_ground(
    level: Level | None, agent: Agent, settings: BakeSettings, in_solids: DroppedGround | None
) -> None:
    """Ground is lost to a scan's noise, or inside solids. `level` is None if it was never read whole."""
    if level and not settings.roughness and (hint := scan_hint(level, agent)):
        warn(hint)
    if in_solids and in_solids.is_most:
        warn(f"Most of the level's ground is missing. {in_solids_text(in_solids)}")


def in_solids_text(dropped: DroppedGround) -> str:
    which = f", such as {listed([repr(name) for name in dropped.names])}" if dropped.names else ""
    return (
        f"An area of {decimal(dropped.area)} is inside closed solids{which}, and was dropped. If that is a sky dome or "
        "a room that faces outwards, leave it out, or keep the ground with solids=False (--no-solids)."
    )
