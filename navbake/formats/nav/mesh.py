"""Reads and writes the sections of a .nav file that holds a mesh. See docs/nav-format.md."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from navbake.errors import FileError, MeshError, SettingsError
from navbake.formats.nav.changes import CHANGES_SECTION, decode_changes, encode_changes
from navbake.formats.nav.container import (
    canonical_json,
    damaged,
    decode_array,
    encode_array,
    fault_of,
    pack,
    unpack,
    unreadable,
)
from navbake.formats.nav.grid import GRID_SECTIONS, GridContents, decode_grid
from navbake.formats.nav.live import LIVE_SECTIONS, decode_live, encode_live
from navbake.formats.nav.outline import OUTLINE_SECTIONS, TILE_OUTLINE_SECTIONS, decode_outlines, encode_outlines
from navbake.formats.nav.stats import STATS_SECTION, encode_stats
from navbake.polymesh.data import MeshData, no_polygons
from navbake.polymesh.outline import Outlines, count_jumps
from navbake.polymesh.stats import DroppedGround, Stats
from navbake.polymesh.validate.arrays import check_arrays
from navbake.settings import Agent, BakeSettings, Jumps, Point, Up, as_point, checked_number, checked_up
from navbake.support.atomic_write import FilePath, checked_path, write_whole
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.specs import Spec

_ARRAYS = {
    "vertices": "<3f8",
    "corner_start": "<i4",
    "corner_vertex": "<i4",
    "corner_neighbour": "<i4",
    "ground_start": "<i4",
    "ground": "<(3,3)f8",
}
"""The sections that hold the arrays of a `MeshData`, in the order of its fields. `ground` is the detail mesh."""
_AGENT_KEYS = ("radius", "height", "climb", "slope")
_OPTIONAL_NUMBERS = ("max_gap", "max_radius", "crouch_height")


class MeshContents(NamedTuple):
    """A mesh with all that a file says of it."""

    data: MeshData
    up: Up
    agent: Agent | None
    settings: BakeSettings | None
    source_hash: str | None
    specs: tuple[Spec, ...] = ()
    """Obstacles, areas and links, in the order they were added. In a file, `data` is not carved by them."""
    dropped: tuple[DroppedGround, ...] = ()
    source: Any = None
    """For a mesh that keeps its tiles: a `LiveContents` on the way to or from a file, and else a `GroundSource`."""
    outlines: Outlines = {}  # noqa: RUF012


def write_nav(path: FilePath, contents: MeshContents, stats: Stats | None = None) -> None:
    write_whole(path, encode_nav(contents, stats))


def encode_nav(contents: MeshContents, stats: Stats | None = None) -> list[bytes]:
    """The parts of a file. `stats` are those of the mesh with its `specs` applied."""
    if len(contents.data.corner_start) < 2 and not contents.source:
        raise MeshError("The mesh has no ground to save. Load some of its chunks first, with keep_loaded.")
    sections = {"meta": canonical_json(encode_meta(contents))}
    arrays: tuple[NDArray[Any], ...] = contents.data
    for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True):
        sections[name] = encode_array(array, dtype)
    if contents.specs:
        sections[CHANGES_SECTION] = encode_changes(contents.specs)
        if stats:
            sections[STATS_SECTION] = encode_stats(stats)
    sections |= encode_outlines(contents.outlines)
    if contents.source:
        sections |= encode_live(contents.source, contents.data)
        if count_jumps(contents.source.outlines) != count_jumps(contents.outlines):
            sections |= encode_outlines(contents.source.outlines, TILE_OUTLINE_SECTIONS)
    has_jumps = contents.settings and contents.settings.jumps
    return pack(sections, (STATS_SECTION, *(() if has_jumps else OUTLINE_SECTIONS)))


def encode_meta(contents: MeshContents) -> dict[str, Any]:
    agent = contents.agent
    meta: dict[str, Any] = {
        "up": contents.up,
        "agent": agent and {key: getattr(agent, key) for key in _AGENT_KEYS},
        "settings": contents.settings and _encode_settings(contents.settings),
        "source_hash": contents.source_hash,
    }
    if contents.dropped:
        meta["dropped"] = list(map(vars, contents.dropped))
    return meta


def read_nav(path: FilePath, *, as_tiles: bool = False) -> MeshContents | GridContents:
    """The mesh or grid in a file.

    The ground of a live mesh comes from its tiles, as does that of a chunk with `as_tiles`. Those are then the
    `source`, and are validated in place of the `data`.
    """
    path = checked_path(path)
    sections = unpack_nav(path)
    contents = decode_nav(path, sections)
    if isinstance(contents, GridContents):
        return contents
    data, up, agent, settings = contents[:4]
    uses_tiles = LIVE_SECTIONS[0] in sections and (as_tiles or not settings or settings.live)
    source = decode_live(path, sections, data, up, agent, settings) if uses_tiles else None
    if not (source and source.level) and any(isinstance(spec, GroundSpec) for spec in contents.specs):
        raise damaged(path, "it has geometry, but no level")
    if source:
        outlines = decode_outlines(path, sections, TILE_OUTLINE_SECTIONS) or contents.outlines
        return contents._replace(source=source._replace(outlines=outlines))

    from navbake.polymesh.validate.validate import validate  # It loads numba.

    try:
        validate(data)
    except MeshError as error:
        raise damaged(path, fault_of(error)) from error
    return contents


def unpack_nav(path: Path) -> dict[str, memoryview]:
    others = *GRID_SECTIONS, *LIVE_SECTIONS, *OUTLINE_SECTIONS, *TILE_OUTLINE_SECTIONS, CHANGES_SECTION, STATS_SECTION
    sections = unpack(path, ["meta", *_ARRAYS, *others, "world"])
    if "world" in sections:
        raise FileError(f"{path} is the index of a world of chunks. Give its folder.")
    return sections


def decode_nav(path: Path, sections: Mapping[str, memoryview]) -> MeshContents | GridContents:
    """A mesh comes without its tiles, and is not validated well enough for a kernel."""
    if "grid" in sections:
        return decode_grid(path, sections)
    if "meta" not in sections:
        raise damaged(path, "it lacks the section 'meta'")
    data = MeshData._make(decode_array(path, sections, name, dtype) for name, dtype in _ARRAYS.items())
    specs = decode_changes(path, sections)
    try:
        if LIVE_SECTIONS[0] in sections and len(data.corner_start) == 1:  # A live mesh may have no ground left.
            data = no_polygons()
        else:
            check_arrays(data)
        contents = with_meta(data, json.loads(bytes(sections["meta"])))
    except (MeshError, SettingsError) as error:
        raise damaged(path, fault_of(error)) from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise unreadable(path, "meta", error) from error
    outlines = decode_outlines(path, sections)
    if any(count_jumps(outlines).values()) and not (contents.agent and contents.settings and contents.settings.jumps):
        raise damaged(path, "it has generated links, but no agent or no limits for them")
    return contents._replace(specs=specs, outlines=outlines)


def with_meta(data: MeshData, meta: Any) -> MeshContents:
    agent, settings, source_hash = meta["agent"], meta["settings"], meta["source_hash"]
    if not isinstance(source_hash, str | None):
        raise TypeError("source_hash is not text")
    return MeshContents(
        data,
        checked_up(meta["up"]),
        None if agent is None else Agent(*(agent[key] for key in _AGENT_KEYS)),
        None if settings is None else _checked_settings(settings),
        source_hash,
        dropped=tuple(map(_checked_dropped, meta.get("dropped", ()))),
    )


def _checked_dropped(values: Any) -> DroppedGround:
    area = checked_number("The dropped area", values["area"])
    return DroppedGround(str(values["cause"]), area, bool(values["is_most"]), tuple(map(str, values["names"])))


def _encode_settings(settings: BakeSettings) -> dict[str, Any]:
    """The optional keys are left out at their defaults, so that a file that lacks them is saved as it was."""
    defaults = {"roughness": 0.0, "solids": True, "live": False, "jumps": None} | dict.fromkeys(_OPTIONAL_NUMBERS)
    values = asdict(_checked_settings(asdict(settings)))
    return {key: value for key, value in values.items() if key not in defaults or value != defaults[key]}


def _checked_settings(values: Any) -> BakeSettings:
    """Settings with every number a float. Keys that a later version added are skipped."""
    bounds, (max_gap, widest, lowest) = None, map(values.get, _OPTIONAL_NUMBERS)
    if values["bounds"] is not None:
        low, high = values["bounds"]
        bounds = _checked_point(low), _checked_point(high)
    return BakeSettings(
        cell_size=checked_number("cell_size", values["cell_size"]),
        cell_height=checked_number("cell_height", values["cell_height"]),
        bounds=bounds,
        seeds=tuple(map(_checked_point, values["seeds"])),
        min_island_area=checked_number("min_island_area", values["min_island_area"], allow_zero=True),
        two_sided=bool(values["two_sided"]),
        max_gap=None if max_gap is None else checked_number("max_gap", max_gap, allow_zero=True),
        roughness=checked_number("roughness", values.get("roughness", 0), allow_zero=True),
        solids=bool(values.get("solids", True)),
        jumps=Jumps(*(values["jumps"][key] for key in ("drop", "gap", "rise"))) if values.get("jumps") else None,
        live=bool(values.get("live", False)),
        max_radius=None if widest is None else checked_number("max_radius", widest, allow_zero=True),
        crouch_height=None if lowest is None else checked_number("crouch_height", lowest),
    )


def _checked_point(value: Any) -> Point:
    point = as_point(value)
    if not all(map(math.isfinite, point)):
        raise SettingsError(f"The settings hold the point {point}; it must be finite.")
    return point
