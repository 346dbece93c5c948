"""Phase 9: drops the islands that are too small, or that no seed reaches."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from navbake.errors import BakeError
from navbake.formats.nav.mesh import MeshContents
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.islands import label_islands
from navbake.polymesh.select import keep_polygons, xy_areas
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Point
from navbake.support.arrays import Flags
from navbake.support.formatting import point_text
from navbake.support.warn import warn
from navbake.surface.backend import backend_of


def without_small_islands(contents: MeshContents, least: float) -> MeshContents:
    if not least:
        return contents
    island = label_islands(contents.data)
    areas = np.bincount(island, xy_areas(contents.data))
    if areas.max() < least:
        raise BakeError(
            f"min_island_area is {least:g}, which leaves nothing: the largest island has {areas.max():.4g}."
        )
    return _keeping(contents, areas[island] >= least, "min_island_area")


def reached_from(contents: MeshContents, seeds: tuple[Point, ...], links: Iterable[Mapping[str, Any]]) -> MeshContents:
    """The islands that the seeds reach. `links` are keywords of `add_link`; those that are off count too."""
    if not seeds:
        return contents
    mesh = NavMesh(**contents._asdict())
    with warnings.catch_warnings(action="ignore"), mesh.changes():  # The finished mesh warns of loose links.
        for link in links:
            mesh.add_link(**{**link, "enabled": True})
    backend = backend_of(mesh)
    polygons = backend.snapped(np.array(seeds), backend.extents)[1]
    lost = [
        f"The nearest ground to {seed} is at {point_text(mesh.closest_point(seed).point)}."
        for seed, polygon in zip(seeds, polygons, strict=True)
        if polygon < 0
    ]
    if len(lost) == len(seeds):
        raise BakeError(f"No seed is on walkable ground. {lost[0]}")
    for message in lost:
        warn(f"A seed keeps nothing. {message}")
    reached = [island for polygon in polygons[polygons >= 0] for island in backend.state().islands_from(polygon)]
    return _keeping(contents, np.isin(label_islands(contents.data), reached), "seeds")


def _keeping(contents: MeshContents, keep: Flags, cause: str) -> MeshContents:
    lost, kept = np.bincount(keep, xy_areas(contents.data), minlength=2).tolist()
    dropped = (DroppedGround(cause, lost, lost > kept),) if lost else ()
    return contents._replace(data=keep_polygons(contents.data, keep), dropped=contents.dropped + dropped)
