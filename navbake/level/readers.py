"""Chooses the reader for a level file by its suffix, and adds the file's name to any error."""

import os
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.gltf.read import read_gltf_level
from navbake.level.labelled_geometry import LabelledGeometry, LevelFile, concatenated, scaled
from navbake.level.obj.read import read_obj
from navbake.level.ply.read import read_ply
from navbake.level.stl import read_stl
from navbake.settings import Up

_OWN_READERS = {".obj": read_obj, ".ply": read_ply}
_GLTF_SUFFIXES = (".glb", ".gltf")
_LIBRARY_FORMATS = {".stl": "STL", ".dae": "COLLADA"}
_HEIGHTMAP_SUFFIX = ".png"
LEVEL_SUFFIXES = (*_OWN_READERS, *_GLTF_SUFFIXES, *_LIBRARY_FORMATS, _HEIGHTMAP_SUFFIX)
_NOT_LEVELS = {
    **dict.fromkeys((".nav", ".navmesh"), "it is baked already. Give the level that it was baked from."),
    ".tres": "it is a Godot resource, not a level. For a navigation mesh, give the level that it was baked from.",
    ".toml": "it holds settings, not a level. Give the level files that its sources name.",
}
"""Suffixes that users often give by mistake, with the advice for each."""


def is_heightmap(path: Path) -> bool:
    return path.suffix.lower() == _HEIGHTMAP_SUFFIX


def read_geometry(
    path: Path, up: Up, scale: float, with_shapes: bool, pixel_size: float | None, white_height: float | None
) -> LevelFile:
    """A file's triangles, scaled. There is at least one, and every coordinate is finite."""
    unread_shapes: tuple[str, ...] = ()
    try:
        with np.errstate(all="ignore"):  # An overflow is reported later, as a coordinate that is not finite.
            if is_heightmap(path):
                from navbake.level.png import read_png  # Other formats need not import Pillow.

                geometry = read_png(path, up, pixel_size, white_height)
            elif path.suffix.lower() in _GLTF_SUFFIXES:
                geometry, unread_shapes = read_gltf_level(path, with_shapes)
            else:
                geometry = concatenated([_read(path, up, scale)])
        return LevelFile(geometry._replace(vertices=scaled(geometry.vertices, scale)), unread_shapes)
    except LevelError as error:
        raise LevelError(f"{path}: {error}") from error.__cause__


def _read(path: Path, up: Up, scale: float) -> LabelledGeometry:
    suffix = path.suffix.lower()
    if os.path.isdir(path):
        raise LevelError("it is a folder. Give the level's files, such as FOLDER/*.glb.")
    if suffix in _OWN_READERS:
        return _OWN_READERS[suffix](path)
    if suffix in _NOT_LEVELS:
        raise LevelError(_NOT_LEVELS[suffix])
    if suffix not in _LIBRARY_FORMATS:
        raise LevelError(f"a level file must end in one of {', '.join(LEVEL_SUFFIXES)}. Export it as GLB.")
    try:
        if suffix == ".dae":
            from navbake.level.collada.read import read_collada  # Other formats need not import XML.

            return read_collada(path, up, scale)
        return read_stl(path)
    except (LevelError, MemoryError, Warning):
        raise
    except RecursionError:
        raise LevelError("its nodes form a cycle, or are nested too deeply. Export it as glTF.") from None
    except Exception as error:  # trimesh and pycollada raise all kinds of errors on a damaged file.
        cause = f"{type(error).__name__}: {str(error).removeprefix(type(error).__name__ + ': ')[:200]}"
        raise LevelError(f"it cannot be read as {_LIBRARY_FORMATS[suffix]} ({cause}). Export it again.") from error
