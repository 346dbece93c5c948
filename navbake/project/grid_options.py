"""A navbake.toml whose level is a grid."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.suffixes import FORMATS
from navbake.level.readers import LEVEL_SUFFIXES, is_heightmap
from navbake.project.keys import AGENT_TABLE, BAKE_KEYS, GRID_TABLE, HEIGHTMAP_KEYS, JUMP_FLAGS, LEVEL_KEYS
from navbake.project.toml_table import TomlTable

_SUFFIXES = {suffix for suffixes in FORMATS.values() for suffix in suffixes}
_NOT_FOR_GRIDS = {*LEVEL_KEYS, *AGENT_TABLE, *BAKE_KEYS, *JUMP_FLAGS, "faces", "areas"} - {"up", "radius", "output"}
_IF_A_HEIGHTMAP = " If the PNG is a heightmap, give pixel_size and white_height under [level]."


def read_grid_options(root: TomlTable, sources: list[Path]) -> dict[str, Any] | None:
    """Keywords of `load_grid`; None if the level is triangles."""
    options, suffix = root.table("grid").checked(GRID_TABLE), sources[0].suffix.lower()
    has_heightmaps = any(key in root.table("level").values for key in HEIGHTMAP_KEYS)
    others = [source for source in sources if not (has_heightmaps and is_heightmap(source))]
    if not any(source.suffix.lower() in {".nav", *_SUFFIXES} for source in others):
        if "grid" not in root.values:
            return None
        if suffix in LEVEL_SUFFIXES:
            raise root.error("grid", f"[grid] is for a grid file, but {sources[0].name} holds triangles. Remove it.")
    or_else = _IF_A_HEIGHTMAP if any(map(is_heightmap, others)) else ""
    if len(sources) > 1:
        message = f"a grid is one file, and cannot be joined to others. Give it alone.{or_else}"
        raise root.table("level").error("sources", message)
    tables = [root.table("level"), root.table("bake")]
    for group in map(root.table, ("agents", "areas")):
        tables += map(group.table, group.values)
    for table in tables:
        for key in (key for key in table.values if key in _NOT_FOR_GRIDS):
            fix = "Move it to [grid]." if key in GRID_TABLE else "Remove it."
            raise table.error(
                key, f"{key} is for a level of triangles, but {sources[0].name} is a grid. {fix}{or_else}"
            )
    if suffix == ".nav" and options:
        raise root.error("grid", f"{sources[0].name} holds its own settings. Remove [grid].")
    return options


def refuse_grid_files(sources: list[Path]) -> None:
    for source in (source for source in sources if source.suffix.lower() in _SUFFIXES):
        raise LevelError(f"{source} is not a level of triangles. If it is a grid, read it with 'navbake grid'.")


def refuse_flags(flags: Mapping[str, Any]) -> None:
    for key in (key for key in flags if key in _NOT_FOR_GRIDS):
        raise SettingsError(f"{key} is for a level of triangles, but this one is a grid. Leave that flag out.")
