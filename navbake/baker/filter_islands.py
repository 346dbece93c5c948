"""Phase 9: drops the islands that are too small, or that hold no seed."""

import numpy as np

from navbake.errors import BakeError
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.select import keep_polygons, xy_areas
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Flags
from navbake.support.warn import warn


def filter_islands(data: MeshData, up: Up, agent: Agent, settings: BakeSettings) -> MeshData:
    if settings.min_island_area:
        data = keep_polygons(data, _large_enough(data, settings.min_island_area))
    if settings.seeds:
        data = keep_polygons(data, _seeded(data, up, agent, settings))
    return data


def _large_enough(data: MeshData, least: float) -> Flags:
    island = label_islands(data)
    areas = np.bincount(island, xy_areas(data))
    if areas.max() < least:
        raise BakeError(
            f"min_island_area is {least:g}, which leaves nothing: the largest island has {areas.max():.4g}."
        )
    return np.asarray(areas[island] >= least)


def _seeded(data: MeshData, up: Up, agent: Agent, settings: BakeSettings) -> Flags:
    mesh = NavMesh(data, up=up, agent=agent, settings=settings)
    reached = mesh.islands_at(np.array(settings.seeds))
    lost = [
        _nearest_ground_text(mesh, seed) for seed, island in zip(settings.seeds, reached, strict=True) if island < 0
    ]
    if len(lost) == len(reached):
        raise BakeError(f"No seed is on walkable ground. {lost[0]}")
    for message in lost:
        warn(f"A seed keeps nothing. {message}")
    return np.isin(label_islands(data), reached)


def _nearest_ground_text(mesh: NavMesh, seed: tuple[float, ...]) -> str:
    nearest = ", ".join(f"{value:.7g}" for value in mesh.closest_point(seed).point.round(3) + 0.0)
    return f"The nearest ground to {seed} is at ({nearest})."
