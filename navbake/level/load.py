"""Makes a level from files, or from a trimesh object."""

import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.errors import LevelError
from navbake.level.level import Level, checked_faces, checked_vertices
from navbake.settings import checked_number, checked_up

if TYPE_CHECKING:
    import trimesh

FilePath: TypeAlias = str | os.PathLike[str]
LevelSource: TypeAlias = "Level | FilePath | trimesh.Trimesh | trimesh.Scene"
_Part: TypeAlias = tuple[Floats, Ints]

_SUFFIXES = (".obj", ".glb", ".gltf", ".stl", ".ply")
_OBJ_GEOMETRY = re.compile(r"^[ \t]*([vf])[ \t]+([^#\n]*)", re.MULTILINE)
_OBJ_ATTRIBUTE_INDICES = re.compile(r"/\S*")


def load_level(path: FilePath | Sequence[FilePath], up: str = "y", scale: float = 1.0) -> Level:
    """Reads one file, or several as one level. `up` names the file's up axis; `scale` multiplies every coordinate."""
    up, scale = checked_up(up), checked_number("scale", scale)
    paths = [path] if isinstance(path, str | os.PathLike) else path
    if not isinstance(paths, Sequence) or not paths or not all(isinstance(one, str | os.PathLike) for one in paths):
        raise LevelError(f"path is {path!r}; it must be the path of a level file, or a list of them.")
    return _joined([part for one in paths for part in _read(Path(one), scale)], up)


def as_level(source: LevelSource) -> Level:
    """The level itself, or the Y-up level in a file or a trimesh object."""
    if isinstance(source, Level):
        return source
    if isinstance(source, str | os.PathLike):
        return load_level(source)
    # Whoever holds a trimesh object has imported trimesh already.
    library = sys.modules.get("trimesh")
    if library and isinstance(source, library.Trimesh):
        return Level(source.vertices, source.faces)
    if library and isinstance(source, library.Scene):
        return _joined(_placed_parts(source, 1.0), "y")
    raise LevelError(
        f"level is of type {type(source).__name__}; it must be a Level, a path, or a trimesh Trimesh or Scene. "
        "For arrays, use Level(vertices, faces)."
    )


def _read(path: Path, scale: float) -> list[_Part]:
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise LevelError(f"{path}: a level file must end in one of {', '.join(_SUFFIXES)}.")
    try:
        content = path.read_bytes()
    except (OSError, ValueError) as error:
        raise LevelError(f"{path}: cannot be read ({getattr(error, 'strerror', error)}). Check the path.") from None

    import trimesh

    try:
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(
                io.BytesIO(_obj_geometry(content) if suffix == ".obj" else content),
                file_type=suffix[1:],
                resolver=trimesh.resolvers.FilePathResolver(str(path)),
                skip_materials=True,
                process=False,
            )
            return _placed_parts(scene, scale)
    except LevelError as error:
        raise LevelError(f"{path}: {error}") from None
    except Exception as error:  # trimesh lets through whatever its parsers trip over.
        raise LevelError(
            f"{path}: cannot be read as {suffix[1:].upper()} ({type(error).__name__}: {error}). Export it again."
        ) from error


def _obj_geometry(content: bytes) -> bytes:
    """Positions and faces alone: trimesh would want Pillow for texture coordinates, and a guesser for encodings."""
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = "\n".join(content.decode(encoding, "replace").splitlines()).replace("\\\n", " ")
    lines = "\n".join(f"{kind} {values}" for kind, values in _OBJ_GEOMETRY.findall(text))
    return _OBJ_ATTRIBUTE_INDICES.sub("", lines).encode()


def _placed_parts(scene: "trimesh.Scene", scale: float) -> list[_Part]:
    parts: list[_Part] = []
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        if len(getattr(mesh, "faces", ())) == 0:
            continue
        vertices = (checked_vertices(mesh.vertices) @ transform[:3, :3].T + transform[:3, 3]) * scale
        faces = checked_faces(mesh.faces, len(vertices))
        mirrored = np.linalg.det(transform[:3, :3]) < 0
        parts.append((checked_vertices(vertices), faces[:, ::-1] if mirrored else faces))
    if not parts:
        raise LevelError("the level holds no triangles. Export it with its meshes.")
    return parts


def _joined(parts: list[_Part], up: str) -> Level:
    starts = np.cumsum([0] + [len(vertices) for vertices, _ in parts[:-1]])
    return Level(
        np.concatenate([vertices for vertices, _ in parts]),
        np.concatenate([faces + start for (_, faces), start in zip(parts, starts, strict=True)]),
        up,
    )
