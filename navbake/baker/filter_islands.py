"""Phase 9: drops the islands that are too small, or that no seed reaches."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from navbake.errors import BakeError
from navbake.formats.nav.mesh import MeshContents
from navbake.jit.records import Records
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.outline import Outlines, keeping_jumps, whole_outline
from navbake.polymesh.select import keep_polygons, xy_areas
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Point
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.support.formatting import point_text
from navbake.support.warn import warn
from navbake.surface.backend import backend_of


def filter_islands(contents: MeshContents, links: Iterable[Mapping[str, Any]]) -> tuple[MeshContents, Flags]:
    """What the settings keep, and which of the polygons those are.

    The seeds follow the `links`, which are keywords of `add_link`. Those that are off count too.
    """
    settings, kept = contents.settings, np.ones(len(contents.data.corner_start) - 1, bool)
    if settings and settings.min_island_area:
        kept = _on_large_islands(contents.data, settings.min_island_area)
        contents = _keeping(contents, kept, "min_island_area")
    if settings and settings.seeds:
        is_reached = _are_reached(contents, settings.seeds, links)
        contents = _keeping(contents, is_reached, "seeds")
        kept[kept.copy()] = is_reached
    return contents, kept


def _on_large_islands(data: MeshData, least: float) -> Flags:
    island = label_islands(data)
    return are_large(np.bincount(island, xy_areas(data)), least)[island]


def are_large(areas: Floats | Longs, least: float) -> Flags:
    if areas.max() < least:
        raise BakeError(
            f"min_island_area is {least:g}, which leaves nothing: the largest island has {areas.max():.4g}."
        )
    return areas >= least


def _are_reached(contents: MeshContents, seeds: tuple[Point, ...], links: Iterable[Mapping[str, Any]]) -> Flags:
    mesh = linked_mesh(contents, links)
    backend = backend_of(mesh)
    polygons = backend.snapped(np.array(seeds), backend.extents)[1]
    report_lost([lost_seed_text(mesh, seed) for seed, at in zip(seeds, polygons, strict=True) if at < 0], len(seeds))
    reached = [island for polygon in polygons[polygons >= 0] for island in backend.state().islands_from(polygon)]
    return np.isin(label_islands(contents.data), reached)


def linked_mesh(contents: MeshContents, links: Iterable[Mapping[str, Any]]) -> NavMesh:
    mesh = NavMesh(**contents._asdict())
    with warnings.catch_warnings(action="ignore"), mesh.changes():  # The finished mesh warns of loose links.
        for link in links:
            mesh.add_link(**{**link, "enabled": True})
    return mesh


def lost_seed_text(mesh: NavMesh, seed: Point) -> str:
    return f"The nearest ground to {seed} is at {point_text(mesh.closest_point(seed).point)}."


def report_lost(lost: list[str], seeds: int) -> None:
    if len(lost) == seeds:
        raise BakeError(f"No seed is on walkable ground. {lost[0]}")
    for message in lost:
        warn(f"A seed keeps nothing. {message}")


def _keeping(contents: MeshContents, keep: Flags, cause: str) -> MeshContents:
    lost, kept = np.bincount(keep, xy_areas(contents.data), minlength=2).tolist()
    dropped = (DroppedGround(cause, lost, lost > kept),) if lost else ()
    outlines = _kept_outlines(contents, keep) if lost else contents.outlines
    return contents._replace(
        data=keep_polygons(contents.data, keep), dropped=contents.dropped + dropped, outlines=outlines
    )


def _kept_outlines(contents: MeshContents, keep: Flags) -> Outlines:
    """Without the links that start or end on dropped ground."""
    polygons = polygons_under(whole_outline(contents.outlines).jumps, contents)
    return keeping_jumps(contents.outlines, np.asarray(np.append(keep, False)[polygons].all(axis=1)))


def polygons_under(jumps: Records, contents: MeshContents) -> Ints:
    """(n, 2): the polygon at the middle of the upper and the lower side of each JUMP_LINK, or -1."""
    if not len(jumps):
        return np.empty((0, 2), np.int32)
    backend = backend_of(NavMesh(contents.data, up="z", agent=contents.agent, settings=contents.settings))
    extents = backend.extents.resized(jumps["bend"].max() + backend.extents.radius / 1000)
    return backend.snapped(jumps["corners"].reshape(-1, 2, 3).mean(axis=1), extents)[1].reshape(-1, 2)
