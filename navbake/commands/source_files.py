"""Tells whether a file is a level, and whether it is one that a .nav file was made from.

A .nav file names no source, because equal meshes must give equal bytes. So `bake` and `grid` list the files that they
read in an extended attribute of it. Where that is missing or stale, the file's triangles and its name are the evidence.
"""

import contextlib
import json
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

import navbake as nb
from navbake.errors import NavbakeError
from navbake.formats.gridmaps.suffixes import has_grid_suffix, is_map_export

_ATTRIBUTE = "user.navbake.sources"
_OTHER_LEVEL_SUFFIXES = (".fbx", ".blend", ".usd", ".usda", ".usdc", ".usdz", ".tscn", ".scn", ".tsx", ".tsj")
"""Levels that navbake does not read, and Tiled's tilesets."""
_USUAL_SCALES = (1, 0.01, 0.001, 0.1, 0.0254, 0.3048, 0.5, 2, 10, 100)


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def is_level(path: Path) -> bool:
    """Whether a file is there that has the name of a level or a grid map, and that navbake did not write."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    from navbake.formats.engines.metadata import is_export
    from navbake.formats.nav.container import is_nav_file
    from navbake.level.readers import LEVEL_SUFFIXES

    path = Path(os.path.realpath(path))
    has_its_name = path.suffix.lower() in (*LEVEL_SUFFIXES, *_OTHER_LEVEL_SUFFIXES) or has_grid_suffix(path)
    return has_its_name and not (is_nav_file(path) or is_export(path) or is_map_export(path))


def record_sources(nav: Path, sources: Iterable[Path]) -> None:
    """Each is listed by its absolute and its relative path, so that the .nav file may move alone or with them."""
    folder, files = os.path.dirname(os.path.realpath(nav)), list(map(os.path.realpath, sources))
    if hasattr(os, "setxattr"):
        with contextlib.suppress(OSError):  # Not every file system has attributes.
            names = files + [os.path.relpath(file, folder) for file in files]
            os.setxattr(nav, _ATTRIBUTE, json.dumps(names).encode())


def copy_sources(nav: Path, export: Path) -> None:
    """An export can be read as a mesh in its turn, and was made from the same files."""
    if sources := dict.fromkeys(file.resolve() for file in _recorded_sources(nav) if os.path.exists(file)):
        record_sources(export, sources)


def is_source_of(path: Path, nav: Path, surface: "nb.NavMesh | nb.NavGrid") -> bool:
    recorded = [file for file in _recorded_sources(nav) if os.path.exists(file)]
    if any(is_same_file(path, file) for file in recorded):
        return True
    if not is_level(path):
        return False
    with warnings.catch_warnings(action="ignore"):
        if _is_in_project(path, nav):
            return True
        if isinstance(surface, nb.NavGrid):
            return not recorded and _has_same_cells(path, surface)
        # A world of chunks may have thousands of sources, which no attribute holds.
        return _has_same_triangles(path, surface, or_any=nav.is_dir() or (not recorded and path.stem == nav.stem))


def _recorded_sources(nav: Path) -> list[Path]:
    if hasattr(os, "getxattr"):
        with contextlib.suppress(OSError, ValueError, TypeError):
            return [Path(os.path.realpath(nav)).parent / name for name in json.loads(os.getxattr(nav, _ATTRIBUTE))]
    return []


def _is_in_project(path: Path, nav: Path) -> bool:
    """Whether a navbake.toml, in the current folder or above the .nav file, bakes that file from this one."""
    from navbake.project.file import read_project
    from navbake.project.plan import DEFAULT_FILE

    for file in filter(os.path.isfile, (folder / DEFAULT_FILE for folder in (Path(), *nav.absolute().parents))):
        with contextlib.suppress(NavbakeError):
            project = read_project(file)
            is_its_output = any(is_same_file(nav, agent["output"]) for agent in project.agents.values())
            if is_its_output and any(is_same_file(path, source) for source in project.sources):
                return True
    return False


def _has_same_triangles(path: Path, mesh: "nb.NavMesh", or_any: bool) -> bool:
    """Whether it is the level of the mesh, at a usual scale. With `or_any`, whether it is a level at all."""
    from navbake.level.level import has_source_hash
    from navbake.level.load_level import as_level
    from navbake.level.readers import is_heightmap

    if not mesh.source_hash:
        return False
    size = 1 if is_heightmap(path) else None
    try:
        level = nb.load_level(path, mesh.up, pixel_size=size, white_height=size)
        return or_any or any(has_source_hash(as_level(level, scale=scale), mesh.source_hash) for scale in _USUAL_SCALES)
    except NavbakeError:
        return False


def _has_same_cells(path: Path, grid: "nb.NavGrid") -> bool:
    """Whether it is a map with the grid's rows and columns. What the cells hold depends on options that are lost."""
    try:
        return nb.load_grid(path, default_cost=1, origin=(0, 0)).shape == grid.shape
    except NavbakeError:
        return False
