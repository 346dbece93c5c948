"""Makes a level from files, or from a trimesh object."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import numpy as np

from navbake.errors import LevelError
from navbake.level.level import Level, checked_faces, checked_vertices
from navbake.level.names import Label
from navbake.level.pieces import Piece, joined, placed
from navbake.level.readers import read_piece
from navbake.level.selection import Selection, checked_selection, selected_level
from navbake.level.size_limits import check_limit
from navbake.settings import checked_number, checked_up

if TYPE_CHECKING:
    import trimesh

FilePath: TypeAlias = str | os.PathLike[str]
LevelSource: TypeAlias = "Level | FilePath | Sequence[FilePath] | trimesh.Trimesh | trimesh.Scene"


def load_level(
    path: FilePath | Sequence[FilePath],
    up: str = "y",
    scale: float = 1.0,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    *,
    unwalkable: str | Sequence[str] = (),
    collision_only: bool = False,
) -> Level:
    """Reads one file, or several as one level: OBJ, glTF, GLB, STL, PLY or COLLADA.

    Args:
        path: A file, or a list of them.
        up: The axis that points up in the files, "y" or "z". The level is not turned.
        scale: Multiplies every coordinate.
        include: Keep only the faces that these patterns match. See `Level.matching`.
        exclude: Leave these out, even if they are included.
        unwalkable: These block, but are never stood on.
        collision_only: Keep what Godot or Unreal would collide with, going by the names.

    Raises:
        LevelError: A file cannot be read. The message names it, the line or node, and the cause.
        SettingsError: An option cannot be used, or a pattern matches nothing.
    """
    up, scale = checked_up(up), checked_number("scale", scale)
    selection = checked_selection(include, exclude, unwalkable, collision_only)
    if not _are_paths(path):
        raise LevelError(f"path is {path!r}; it must be the path of a level file, or a list of them.")
    pieces, triangles = [], 0
    for one in [path] if isinstance(path, str | os.PathLike) else path:
        pieces.append(read_piece(Path(one), up, scale))
        triangles += len(pieces[-1].faces)
        check_limit("triangles", triangles, str(one))
    return selected_level(joined(pieces), up, selection)


def as_level(source: LevelSource) -> Level:
    """The level itself, or the Y-up level in files or a trimesh object."""
    if isinstance(source, Level):
        return source
    if _are_paths(source):
        return load_level(source)
    # Whoever holds a trimesh object has imported trimesh already.
    library = sys.modules.get("trimesh")
    if library and isinstance(source, library.Trimesh):
        return Level(source.vertices, source.faces)
    if library and isinstance(source, library.Scene):
        return selected_level(_scene_piece(source), "y", Selection())
    raise LevelError(
        f"level is of type {type(source).__name__}; it must be a Level, a path, or a trimesh Trimesh or Scene. "
        "For arrays, use Level(vertices, faces)."
    )


def _are_paths(given: object) -> TypeGuard[FilePath | Sequence[FilePath]]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return isinstance(paths, Sequence) and bool(paths) and all(isinstance(one, str | os.PathLike) for one in paths)


def _scene_piece(scene: "trimesh.Scene") -> Piece:
    pieces = []
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        if len(getattr(mesh, "faces", ())):
            vertices = checked_vertices(mesh.vertices)
            copy = Label(str(node), str(name)), np.array([transform], np.float64)
            pieces.append(placed(vertices, checked_faces(mesh.faces, len(vertices)), [copy]))
    if not pieces:
        raise LevelError("the trimesh Scene holds no triangles. Add its meshes first.")
    return joined(pieces)
