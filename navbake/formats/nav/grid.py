"""Reads and writes the sections of a .nav file that holds a grid. See docs/nav-format.md."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.formats.nav.changes import CHANGES_SECTION, decode_changes, encode_changes
from navbake.formats.nav.container import canonical_json, damaged, pack, unreadable
from navbake.formats.nav.stats import STATS_SECTION, encode_stats
from navbake.polymesh.stats import Stats
from navbake.settings import Point, Up
from navbake.support.arrays import Flags, Floats
from navbake.support.atomic_write import FilePath, write_whole
from navbake.surface.specs import Spec

GRID_SECTIONS = ("grid", "walkable", "costs", "terrain")
_SETTINGS = ("cell_size", "origin", "diagonal", "up")
_MOST_ISLANDS = 1000
"""Of a grid whose statistics are saved. An island takes as many bytes there as 400 cells, and a scan has many."""


class GridContents(NamedTuple):
    """The arguments of `NavGrid`, which checks them."""

    walkable: Flags
    cell_size: float
    origin: Point
    costs: Floats | None
    diagonal: str
    terrain: Mapping[str, Flags]
    up: Up
    specs: tuple[Spec, ...]


def write_grid(path: FilePath, grid: GridContents, stats: Stats | None) -> None:
    """`stats` are those of the grid with its `specs` applied."""
    rows, columns = grid.walkable.shape
    meta = {key: getattr(grid, key) for key in _SETTINGS}
    meta |= {"rows": rows, "columns": columns, "terrain": list(grid.terrain)}
    sections = {"grid": canonical_json(meta), "walkable": np.packbits(grid.walkable, bitorder="little").tobytes()}
    if grid.costs is not None and (grid.costs != 1).any():
        sections["costs"] = grid.costs.astype("<f8").tobytes()
    if grid.terrain:
        terrain_ids = np.zeros((rows, columns), "<u4")
        for terrain_id, cells in enumerate(grid.terrain.values(), 1):
            terrain_ids[cells] = terrain_id
        sections["terrain"] = terrain_ids.tobytes()
    if grid.specs:
        sections[CHANGES_SECTION] = encode_changes(grid.specs)
    if stats and stats.islands <= _MOST_ISLANDS:
        sections[STATS_SECTION] = encode_stats(stats)
    write_whole(path, pack(sections, [STATS_SECTION]))


def decode_grid(path: Path, sections: Mapping[str, memoryview]) -> GridContents:
    specs = decode_changes(path, sections)
    try:
        meta = json.loads(bytes(sections["grid"]))
        shape, names = (meta["rows"], meta["columns"]), meta["terrain"]
        settings = {key: meta[key] for key in _SETTINGS}
        if not all(type(count) is int and count > 0 for count in shape):
            raise ValueError("rows and columns must be whole numbers above 0")
        if not isinstance(names, list) or len(set(names)) != len(names):
            raise ValueError("terrain must be a list of different names")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise unreadable(path, "grid", error) from error

    def array(name: str, dtype: str, count: int) -> NDArray[Any]:
        if name not in sections:
            raise damaged(path, f"it lacks the section {name!r}")
        if len(sections[name]) != count * np.dtype(dtype).itemsize:
            raise damaged(path, f"its section {name!r} does not fit {shape[0]} rows of {shape[1]} cells")
        return np.frombuffer(sections[name], dtype)

    cells = shape[0] * shape[1]
    walkable = np.unpackbits(array("walkable", "u1", -(-cells // 8)), count=cells, bitorder="little").reshape(shape)
    costs = array("costs", "<f8", cells).reshape(shape) if "costs" in sections else None
    terrain_ids = array("terrain", "<u4", cells).reshape(shape) if names or "terrain" in sections else np.zeros(1)
    if terrain_ids.max() > len(names):
        raise damaged(path, "its section 'terrain' has a number with no name")
    terrain = {name: terrain_ids == terrain_id for terrain_id, name in enumerate(names, 1)}
    return GridContents(walkable.astype(bool), costs=costs, terrain=terrain, specs=specs, **settings)
