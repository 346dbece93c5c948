"""Reads and writes the sections of a .nav file that holds a mesh. See docs/nav-format.md."""

import json
import math
from dataclasses import asdict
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
from navbake.polymesh.data import MeshData, no_polygons
from navbake.polymesh.outline import Outlines, count_jumps
from navbake.polymesh.stats import DroppedGround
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


def write_nav(path: FilePath, contents: MeshContents) -> None:
    write_whole(path, encode_nav(contents))


def encode_nav(contents: MeshContents) -> list[bytes]:
    """The parts of a file."""
    if len(contents.data.corner_start) < 2 and not contents.source:
        raise MeshError("The mesh has no ground to save. Load some of its chunks first, with keep_loaded.")
    sections = {"meta": canonical_json(encode_meta(contents))}
    arrays: tuple[NDArray[Any], ...] = contents.data
    for (name, dtype), array in zip(_ARRAYS.items(), arrays, strict=True):
        sections[name] = encode_array(array, dtype)
    if contents.specs:
        sections[CHANGES_SECTION] = encode_changes(contents.specs)
    sections |= encode_outlines(contents.outlines)
    if contents.source:
        sections |= encode_live(contents.source, contents.data)
        if count_jumps(contents.source.outlines) != count_jumps(contents.outlines):
            sections |= encode_outlines(contents.source.outlines, TILE_OUTLINE_SECTIONS)
    return pack(sections, () if contents.settings and contents.settings.jumps else OUTLINE_SECTIONS)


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


def read_nav(path: FilePath, *, check_geometry: bool = True) -> MeshContents | GridContents:
    """The mesh or grid in a file. Without `check_geometry`, a mesh is not validated well enough for a kernel."""
    path = checked_path(path)
    optional = *GRID_SECTIONS, *LIVE_SECTIONS, *OUTLINE_SECTIONS, *TILE_OUTLINE_SECTIONS, CHANGES_SECTION
    sections = unpack(path, ["meta", *_ARRAYS, *optional, "world"])
    if "world" in sections:
        raise FileError(f"{path} is the index of a world of chunks. Give its folder.")
    if "grid" in sections:
        return decode_grid(path, sections)
    if "meta" not in sections:
        raise damaged(path, "it lacks the section 'meta'")
    data = MeshData._make(decode_array(path, sections, name, dtype) for name, dtype in _ARRAYS.items())
    specs, has_tiles = decode_changes(path, sections), LIVE_SECTIONS[0] in sections
    try:
        if has_tiles and len(data.corner_start) == 1:  # All the ground of a live mesh may have been removed.
            data = no_polygons()
        elif check_geometry:
            from navbake.polymesh.validate.validate import validate  # It loads numba.

            validate(data)
        else:
            check_arrays(data)
        contents = with_meta(data, json.loads(bytes(sections["meta"])))._replace(specs=specs)
    except (MeshError, SettingsError) as error:
        raise damaged(path, fault_of(error)) from error
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise unreadable(path, "meta", error) from error
    contents = contents._replace(outlines=decode_outlines(path, sections))
    if any(count_jumps(contents.outlines).values()) and not (
        contents.agent and contents.settings and contents.settings.jumps
    ):
        raise damaged(path, "it has generated links, but no agent or no limits for them")
    if not check_geometry:
        return contents
    source = decode_live(path, sections, data, contents.up, contents.agent, contents.settings) if has_tiles else None
    if not (source and source.level) and any(isinstance(spec, GroundSpec) for spec in specs):
        raise damaged(path, "it has geometry, but no level")
    outlines = decode_outlines(path, sections, TILE_OUTLINE_SECTIONS) or contents.outlines
    return contents._replace(source=source and source._replace(outlines=outlines))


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
