"""The export formats and their options. Importing it loads no encoder, so the command line can list them quickly."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from navbake.errors import FileError, QueryError, SettingsError
from navbake.formats.export_job import Exported, ExportJob
from navbake.settings import Point, checked_number, checked_up
from navbake.support.atomic_write import FilePath, check_writable, checked_path, write_whole
from navbake.support.warn import warn

if TYPE_CHECKING:
    from navbake.surface.surface import Surface


@dataclass(frozen=True)
class Option:
    """A keyword of `export`, and the flag of `navbake export` that gives it."""

    name: str
    help: str
    parse: Callable[[str], object]
    """Turns the flag's text into the value."""
    metavar: str
    """Empty for a flag that takes no text, and gives True."""
    check: Callable[[str, Any], object] = lambda name, value: value
    """Takes the name and the value, and gives what the encoder gets. A picture checks its own options."""


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def _checked_size(name: str, value: object) -> float | None:
    return None if value is None else checked_number(name, value)


def _checked_godot_cell(name: str, value: object) -> float | None:
    if (cell := _checked_size(name, value)) and not 1e-4 <= cell <= 1e4:
        raise SettingsError(f"{name} is {cell:g}; it must be from 0.0001 to 10000.")
    return cell


def _checked_godot(name: str, value: object) -> int:
    if value not in (3, 4):
        raise SettingsError(f"{name} is {value!r}; it must be 4 or 3.")
    return 3 if value == 3 else 4


def _checked_flag(name: str, value: object) -> bool:
    from navbake.surface.specs import checked_flag  # It loads numpy.

    return checked_flag(name, value)


def _checked_origin(name: str, value: Any) -> Point | None:
    from navbake.queries.arguments import checked_point  # It loads numpy.

    try:
        return None if value is None else checked_point(name, value)
    except QueryError as error:
        raise SettingsError(str(error)) from None


PICTURE_FORMATS = "png", "svg", "html"
_ROS_FORMATS = "yaml", "yml"
GRID_FORMATS = *PICTURE_FORMATS, *_ROS_FORMATS
"""Those that take a grid's cells as they are."""
_NOTEBOOK_WIDTH = 800
_FLOOR_AT = Option("floor_at", "only the floor that holds this height", float, "H")
PICTURE_OPTIONS = (
    Option("level", "draw this level file too", str, "FILE"),
    Option("level_scale", "the scale that the level was baked at", float, "K"),
    Option("colour", "of the ground: island, area or plain", str, "BY"),
    Option("floor", "show one floor; the lowest is 1", int, "N"),
    _FLOOR_AT,
    Option("heights", "show the ground between two heights", numbers, "LOW,HIGH"),
    Option("region", "show what lies between two corners in plan", numbers, "A,B,C,D"),
    Option("width", "in pixels", int, "N"),
    Option("title", "the heading", str, "TEXT"),
)

_ORIGIN = Option("origin", "the point of the level to write as 0,0,0", numbers, "X,Y,Z", _checked_origin)
_UP = Option("up", "the file's up axis; by default y", str, "y|z", lambda _, up: checked_up(up))
_GODOT = Option("godot", "the version of Godot; by default 4", int, "4|3", _checked_godot)
_CELL_SIZE = Option("cell_size", "of the Godot 4 map, by default 0.25; of a ROS map, 0.05", float, "N", _checked_size)
_GODOT_CELL = replace(_CELL_SIZE, check=_checked_godot_cell)
_EXACT = Option("exact", "give up no height for Godot 4, however many polygons that takes", bool, "", _checked_flag)
_HABITAT = Option("habitat", "write the form that habitat-sim reads, with its agent", bool, "", _checked_flag)
_TILE_SIZE = Option(
    "tile_size", "the side of a Detour tile; by default one tile, if the mesh fits", float, "N", _checked_size
)

FORMATS: dict[str, tuple[Option, ...]] = {
    "obj": (_ORIGIN, _UP),
    "glb": (_ORIGIN,),
    "gltf": (_ORIGIN,),
    "json": (_ORIGIN,),
    "tres": (_ORIGIN, _GODOT, _GODOT_CELL, _EXACT),
    "tscn": (_ORIGIN, _GODOT_CELL, _EXACT),
    "navmesh": (_ORIGIN, _TILE_SIZE, _HABITAT),
    **dict.fromkeys(_ROS_FORMATS, (_CELL_SIZE, _FLOOR_AT)),
    **dict.fromkeys(PICTURE_FORMATS, PICTURE_OPTIONS),
}
"""The options of each format, by suffix."""


def export(surface: "Surface", path: FilePath, format: str | None, options: Mapping[str, object]) -> Exported:
    path = checked_path(path)
    name, options = checked_export(path, format, options)
    job = ExportJob(surface, Exported(str(path), name))
    parts = list(_encoder(name)(job, **options))
    if job.side_files:
        check_writable(path)
    for side_file, content in job.side_files.items():
        write_whole(side_file, [content])
    write_whole(path, parts)
    for note in job.result.notes:
        warn(note)
    return job.result


def notebook_picture(surface: "Surface") -> bytes:
    return b"".join(_encoder("png")(ExportJob(surface, Exported("", "png")), width=_NOTEBOOK_WIDTH))


def _encoder(name: str) -> Callable[..., Iterable[bytes]]:
    """A format's encoder, imported on first use. It takes an `ExportJob` and options, and gives the file in parts."""
    if name in PICTURE_FORMATS:
        from navbake.pictures.draw import encode_picture

        return encode_picture
    if name in _ROS_FORMATS:
        from navbake.grid.ros_export import encode_ros

        return encode_ros
    from navbake.formats.engines.detour.write import encode_navmesh
    from navbake.formats.engines.godot.scene import encode_tscn
    from navbake.formats.engines.godot.write import encode_tres
    from navbake.formats.engines.json_mesh import encode_json
    from navbake.formats.engines.obj_gltf import encode_glb, encode_gltf, encode_obj

    encoders: dict[str, Callable[..., Iterable[bytes]]] = {"obj": encode_obj, "glb": encode_glb, "gltf": encode_gltf}
    encoders |= {"json": encode_json, "tres": encode_tres, "tscn": encode_tscn, "navmesh": encode_navmesh}
    return encoders[name]


def formats_with(option: str) -> list[str]:
    return [name for name, known in FORMATS.items() if any(each.name == option for each in known)]


def picture_format(path: FilePath, format: str | None = None) -> str:
    name = str(checked_path(path).suffix if format is None else format).lower().removeprefix(".")
    if name not in PICTURE_FORMATS:
        raise FileError(f"Cannot draw {path}: a picture's name must end in one of .{', .'.join(PICTURE_FORMATS)}.")
    return name


def checked_export(path: Path, format: str | None, options: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """The name of the format, and the options for its encoder. It needs no surface."""
    name = _format_name(path, format)
    _check_option_names(name, options)
    checked = {each.name: each.check(each.name, options[each.name]) for each in FORMATS[name] if each.name in options}
    if checked.get("godot") == 3 and checked.get("cell_size"):
        raise SettingsError("cell_size is that of a Godot 4 map. Godot 3 has none to set; leave it out.")
    if name in _ROS_FORMATS and path.suffix.lower() == ".pgm":
        raise FileError(f"Cannot export {path}: that is the name of the map's image. End the name in .yaml.")
    return name, checked


def _format_name(path: Path, format: str | None) -> str:
    name = str(path.suffix if format is None else format).lower().removeprefix(".")
    if name not in FORMATS:
        fault = f"the format {name!r} is not known" if name else "it has no suffix to tell the format by"
        hint = " To write a .nav file, use save in Python, or `navbake bake -o`." if name == "nav" else ""
        raise FileError(f"Cannot export {path}: {fault}. The formats are: {', '.join(FORMATS)}.{hint}")
    return name


def _check_option_names(name: str, options: Mapping[str, object]) -> None:
    known = [option.name for option in FORMATS[name]]
    for option in options:
        if option not in known:
            others, listed = formats_with(option), ", ".join(known)
            elsewhere = f", which is for {', '.join(others)}" if others else ""
            raise SettingsError(f"The format {name} has no option {option!r}{elsewhere}. Its options are: {listed}.")
