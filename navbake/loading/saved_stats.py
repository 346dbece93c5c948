"""The statistics of a .nav file or a folder of chunks, straight from its sections. It loads no numba."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from navbake.errors import NavbakeError
from navbake.formats.nav.chunks import INDEX_NAME, checksum_of, chunk_file, read_index, unpack_index
from navbake.formats.nav.container import is_nav_file
from navbake.formats.nav.grid import GridContents
from navbake.formats.nav.mesh import MeshContents, decode_nav, unpack_nav
from navbake.formats.nav.stats import STATS_SECTION, decode_stats
from navbake.grid import stats as grid_stats
from navbake.grid.arguments import OPEN_SIDES, checked_costs
from navbake.grid.frame import GridFrame, point_in_3d
from navbake.polymesh.islands import label_islands
from navbake.polymesh.select import xy_areas
from navbake.polymesh.stats import Stats, jump_counts, measure
from navbake.settings import checked_choice, checked_number, checked_up
from navbake.support.atomic_write import FilePath, checked_path
from navbake.surface.specs import checked_position


def saved_stats(path: FilePath) -> Stats | None:
    """None if it takes `load`: for another kind of file, for carving and snapping, or to report a fault."""
    path = checked_path(path)
    if is_nav_file(path / INDEX_NAME):
        return _of_world(path)
    if not is_nav_file(path):
        return None
    sections = unpack_nav(path)
    contents = decode_nav(path, sections)
    try:
        if not contents.specs:
            return _of_grid(contents) if isinstance(contents, GridContents) else _of_mesh(contents)
        if STATS_SECTION not in sections:
            return None
        changed = decode_stats(path, sections[STATS_SECTION], contents.specs)
        if isinstance(contents, GridContents):
            grid = _of_grid(contents)
            return replace(grid, **changed | {"area": changed["polygons"] * grid.cell_size**2})
        return Stats(**changed | jump_counts(contents.outlines), **_bake_fields(contents))
    except NavbakeError:
        return None


def _of_world(folder: Path) -> Stats | None:
    index, sections = read_index(folder), unpack_index(folder)
    if STATS_SECTION not in sections:
        return None
    try:
        for key, entry in index.chunks.items():
            unpack_nav(file := chunk_file(folder, key))  # It checks the file against its own checksum.
            if checksum_of(file) != entry.checksum:
                return None
        whole = decode_stats(folder / INDEX_NAME, sections[STATS_SECTION], index.contents.specs)
    except NavbakeError:
        return None
    return Stats(**whole, **_bake_fields(index.contents))


def _bake_fields(mesh: MeshContents) -> dict[str, Any]:
    return {name: getattr(mesh, name) for name in ("up", "agent", "settings", "dropped")}


def _of_mesh(mesh: MeshContents) -> Stats | None:
    if (xy_areas(mesh.data) <= 0).any():
        return None
    stats = measure(mesh.data, label_islands(mesh.data), mesh.up, mesh.dropped, mesh.agent, mesh.settings)
    return replace(stats, **jump_counts(mesh.outlines))


def _of_grid(grid: GridContents) -> grid_stats.GridStats:
    (rows, columns), up = grid.walkable.shape, checked_up(grid.up)
    checked_costs(1.0 if grid.costs is None else grid.costs, grid.walkable)
    origin = point_in_3d(checked_position("origin", grid.origin), up, 0.0)
    frame = GridFrame((rows, columns), checked_number("cell_size", grid.cell_size), origin, up)
    diagonal = checked_choice("diagonal", grid.diagonal, OPEN_SIDES)
    return grid_stats.measure(grid.walkable, frame, diagonal, tuple(sorted(map(str, grid.terrain))))
