"""The table of formats that a surface is exported in. It loads no heavy library, so the command line can list it."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from navbake.errors import FileError, SettingsError
from navbake.support.atomic_write import FilePath, checked_path, write_whole

if TYPE_CHECKING:
    from navbake.surface.surface import Surface


@dataclass(frozen=True)
class Option:
    """A keyword of `export`, and the flag of `navbake export` that gives it. The encoder checks its value."""

    name: str
    help: str
    parse: Callable[[str], object]
    """Turns the flag's text into the value."""
    metavar: str


@dataclass(frozen=True)
class Format:
    encoder: str
    """As "module:function". It takes a `Job` and the options that were given, and gives the file's bytes in parts."""
    options: tuple[Option, ...] = ()


@dataclass
class Exported:
    """What `export` wrote."""

    output: str
    format: str
    notes: list[str] = field(default_factory=list)
    """What the format cannot hold, and what its reader must be told. Each was also given as a warning."""
    areas: list[dict[str, Any]] = field(default_factory=list)
    """For a format that numbers its areas: the `id`, `names` and `cost` of each."""


@dataclass(frozen=True)
class Job:
    """What an encoder works on."""

    surface: "Surface"
    result: Exported

    def note(self, message: str) -> None:
        self.result.notes.append(message)


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


PICTURE_OPTIONS = (
    Option("level", "draw this level file too", str, "FILE"),
    Option("level_scale", "the scale that the level was baked at", float, "K"),
    Option("colour", "of the ground: island, area or plain", str, "BY"),
    Option("floor", "show one floor; the lowest is 1", int, "N"),
    Option("floor_at", "show the floor that holds this height", float, "H"),
    Option("heights", "show the ground between two heights", numbers, "LOW,HIGH"),
    Option("region", "show what lies between two corners in plan", numbers, "A,B,C,D"),
    Option("width", "in pixels", int, "N"),
    Option("title", "the heading", str, "TEXT"),
)
_PICTURE = Format("navbake.pictures.draw:encode_picture", PICTURE_OPTIONS)

_ORIGIN = Option("origin", "the point of the level to write as 0,0,0", numbers, "X,Y,Z")
_UP = Option("up", "the file's up axis; by default y", str, "y|z")
_GODOT = Option("godot", "the version of Godot; by default 4", int, "4|3")
_CELL_SIZE = Option("cell_size", "the cell size of the Godot 4 map; by default 0.25", float, "N")
_TILE_SIZE = Option("tile_size", "the side of a Detour tile; by default one tile, if the mesh fits", float, "N")

FORMATS: dict[str, Format] = {
    "obj": Format("navbake.formats.engines.obj_gltf:encode_obj", (_ORIGIN, _UP)),
    "glb": Format("navbake.formats.engines.obj_gltf:encode_glb", (_ORIGIN,)),
    "gltf": Format("navbake.formats.engines.obj_gltf:encode_gltf", (_ORIGIN,)),
    "json": Format("navbake.formats.engines.json_mesh:encode_json", (_ORIGIN,)),
    "tres": Format("navbake.formats.engines.godot.write:encode_tres", (_ORIGIN, _GODOT, _CELL_SIZE)),
    "navmesh": Format("navbake.formats.engines.detour.write:encode_navmesh", (_ORIGIN, _TILE_SIZE)),
    "png": _PICTURE,
    "svg": _PICTURE,
    "html": _PICTURE,
}
"""By suffix."""


def export(surface: "Surface", path: FilePath, format: str | None, options: Mapping[str, object]) -> Exported:
    from navbake.support.warn import warn

    path = checked_path(path)
    name = _format_name(path, format)
    _check_options(name, options)
    module, _, function = FORMATS[name].encoder.partition(":")
    encode = getattr(importlib.import_module(module), function)
    job = Job(surface, Exported(str(path), name))
    write_whole(path, list(encode(job, **options)))
    for note in job.result.notes:
        warn(note)
    return job.result


def formats_with(option: str) -> list[str]:
    return [name for name, known in FORMATS.items() if any(each.name == option for each in known.options)]


def _format_name(path: Path, format: str | None) -> str:
    name = str(path.suffix if format is None else format).lower().removeprefix(".")
    if name not in FORMATS:
        fault = f"the format {name!r} is not known" if name else "it has no suffix to tell the format by"
        hint = " To write a .nav file, use save." if name == "nav" else ""
        raise FileError(f"Cannot export {path}: {fault}. The formats are: {', '.join(FORMATS)}.{hint}")
    return name


def _check_options(name: str, options: Mapping[str, object]) -> None:
    known = [option.name for option in FORMATS[name].options]
    for option in options:
        if option not in known:
            others = formats_with(option)
            elsewhere = f", which is for {', '.join(others)}" if others else ""
            advice = f"Its options are: {', '.join(known)}" if known else "Leave it out"
            raise SettingsError(f"The format {name} has no option {option!r}{elsewhere}. {advice}.")
