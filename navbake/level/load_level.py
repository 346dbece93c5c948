"""`load_level` and `as_level`: make a Level from files or a trimesh object, selecting faces by name."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeGuard

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.level.arrays import checked_faces, checked_vertices
from navbake.level.collision import colliding, collision_names
from navbake.level.labelled_geometry import (
    LabelledGeometry,
    LevelFile,
    concatenated,
    scaled,
    transformed_copies,
    with_labels,
)
from navbake.level.level import Level, geometry_of, level_of, unread_shapes_of
from navbake.level.names import Label
from navbake.level.patterns import MAX_NAMES_SHOWN, checked_patterns, labels_matching, matching_labels
from navbake.level.readers import is_heightmap, read_geometry
from navbake.level.size_limits import check_limit
from navbake.settings import Up, checked_flag, checked_number, checked_up
from navbake.support.arrays import Flags
from navbake.support.atomic_write import FilePath
from navbake.support.formatting import quoted_names

if TYPE_CHECKING:
    import trimesh

LevelSource: TypeAlias = "Level | FilePath | Sequence[FilePath] | trimesh.Trimesh | trimesh.Scene"
_OPTIONS = "include", "exclude", "unwalkable"


def load_level(
    path: FilePath | Sequence[FilePath],
    up: str = "y",
    scale: float = 1.0,
    include: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    *,
    unwalkable: str | Sequence[str] = (),
    collision_only: bool = False,
    pixel_size: float | None = None,
    white_height: float | None = None,
) -> Level:
    """Reads one file, or several as one level: OBJ, glTF, GLB, STL, PLY, COLLADA or a PNG heightmap.

    Args:
        path: A file, or a list of them.
        up: The axis that points up in the files, "y" or "z". The level is not turned.
        scale: Multiplies every coordinate.
        include: Keep only the faces that these patterns match. See `Level.matching`.
        exclude: Leave these out, even if they are included.
        unwalkable: These block, but are never stood on.
        collision_only: Keep what Godot or Unreal would collide with, going by the names and by glTF's physics shapes.
        pixel_size: The distance between the pixels of a heightmap, before `scale`.
        white_height: The height of white in a heightmap, before `scale`. Black is at 0.

    Raises:
        LevelError: A file cannot be read. The message names it, the line or node, and the cause.
        SettingsError: An option cannot be used, or a pattern matches nothing.
    """
    patterns = {"include": include, "exclude": exclude, "unwalkable": unwalkable}
    files = level_files(path, up, scale, collision_only, pixel_size, white_height, **patterns)
    geometry, unread_shapes = files.read()
    geometry, unwalkable_faces = _selected(geometry, files.patterns, files.collision_only)
    return level_of(geometry, files.up, unwalkable_faces, unread_shapes)


class LevelFiles(NamedTuple):
    """The checked arguments of `load_level`."""

    paths: Sequence[Path]
    up: Up
    scale: float
    patterns: dict[str, tuple[str, ...]]
    collision_only: bool
    pixel_size: float | None
    white_height: float | None

    def read(self) -> LevelFile:
        parts, triangles = [], 0
        for file in self.paths:
            parts.append(read_geometry(file, self.up, self.scale, *self[4:]))
            triangles += len(parts[-1].geometry.faces)
            check_limit("triangles", triangles, str(file))
        unread_shapes = tuple(name for part in parts for name in part.unread_shapes)
        return LevelFile(concatenated([part.geometry for part in parts]), unread_shapes)

    def part_of(self, geometry: LabelledGeometry) -> Level | None:
        """What the patterns keep of some of a level's files. Here a pattern may match nothing, and nothing be left."""
        included, excluded, unwalkable = (labels_matching(geometry.labels, self.patterns[key]) for key in _OPTIONS)
        kept = (included if self.patterns["include"] else True) & ~excluded
        if self.collision_only:
            kept &= bool(collision_names(geometry.labels)) and np.array(colliding(geometry.labels))
        if not kept[geometry.face_labels].any():
            return None
        return level_of(
            with_labels(geometry, kept), self.up, unwalkable[geometry.face_labels][kept[geometry.face_labels]]
        )


def level_files(
    path: object,
    up: str = "y",
    scale: float = 1.0,
    collision_only: bool = False,
    pixel_size: float | None = None,
    white_height: float | None = None,
    **patterns: str | Sequence[str],
) -> LevelFiles:
    axis, scale = checked_up(up), checked_number("scale", scale)
    collision_only = checked_flag("collision_only", collision_only)
    checked = {option: checked_patterns(option, patterns.get(option)) for option in _OPTIONS}
    if not are_paths(path):
        raise LevelError(f"path is {path!r}; it must be the path of a level file, or a list of them.")
    files = [Path(file) for file in ([path] if isinstance(path, str | os.PathLike) else path)]
    pixel_size = _checked_heightmap_option("pixel_size", pixel_size, files)
    white_height = _checked_heightmap_option("white_height", white_height, files)
    return LevelFiles(files, axis, scale, checked, collision_only, pixel_size, white_height)


def without_objects(level: Level, patterns: Sequence[str]) -> Level:
    geometry = geometry_of(level)
    kept = ~labels_matching(geometry.labels, patterns)
    if kept.all():
        return level
    if not kept.any():
        raise SettingsError(f"no triangles are left of the level without {', '.join(map(repr, patterns))}.")
    unwalkable = level.unwalkable[kept[geometry.face_labels]]
    return level_of(with_labels(geometry, kept), level.up, unwalkable, unread_shapes_of(level))


def as_level(source: LevelSource, up: str | None = None, scale: float = 1.0) -> Level:
    """The level in any source, scaled. Without `up`, a Level keeps its own axis, and any other source is Y-up."""
    scale = checked_number("scale", scale)
    if isinstance(source, Level):
        if up is not None and checked_up(up) != source.up:
            raise SettingsError(
                f"up is {up!r}, but the Level has {source.up} up. Give up to load_level or Level instead."
            )
        return _scaled_level(source, scale)
    up = checked_up("y" if up is None else up)
    if are_paths(source):
        return load_level(source, up, scale)
    # Whoever holds a trimesh object has imported trimesh already.
    library = sys.modules.get("trimesh")
    if library and isinstance(source, library.Trimesh):
        return _scaled_level(Level(source.vertices, source.faces, up), scale)
    if library and isinstance(source, library.Scene):
        geometry, unwalkable = _selected(_scene_geometry(source), {}, collision_only=False)
        return _scaled_level(level_of(geometry, up, unwalkable), scale)
    raise LevelError(
        f"level is of type {type(source).__name__}; it must be a Level, a path, or a trimesh Trimesh or Scene. "
        "For arrays, use Level(vertices, faces)."
    )


def _scaled_level(level: Level, scale: float) -> Level:
    if scale == 1:
        return level
    geometry = geometry_of(level)._replace(vertices=scaled(level.vertices, scale))
    return level_of(geometry, level.up, level.unwalkable, unread_shapes_of(level))


def _checked_heightmap_option(name: str, value: float | None, files: list[Path]) -> float | None:
    if value is not None and not any(map(is_heightmap, files)):
        raise SettingsError(f"{name} is for a PNG heightmap, but {files[0].name} is not one. Leave it out.")
    return None if value is None else checked_number(name, value)


def _selected(
    geometry: LabelledGeometry, patterns: dict[str, tuple[str, ...]], collision_only: bool
) -> tuple[LabelledGeometry, Flags]:
    """The faces that `patterns` keep, and which of them are unwalkable.

    All options are matched first, so that one cannot make another match nothing.
    """
    geometry = with_labels(geometry, np.ones(len(geometry.labels), np.bool_))  # Drops unused labels and vertices.
    included, excluded, unwalkable = (
        np.array(matching_labels(geometry.labels, patterns.get(option, ()), option), np.bool_) for option in _OPTIONS
    )
    kept = (included if patterns.get("include") else True) & ~excluded
    if collision_only:
        kept &= _checked_colliding(geometry.labels)
    if not kept.any():
        options = [name for name in ("include", "exclude") if patterns[name]] + ["collision_only"] * collision_only
        raise SettingsError(f"no triangles are left after {' and '.join(options)}. Leave out less.")
    flags = unwalkable[geometry.face_labels][kept[geometry.face_labels]]
    return geometry if kept.all() else with_labels(geometry, kept), flags


def _checked_colliding(labels: Sequence[Label]) -> list[bool]:
    if not collision_names(labels):
        names = sorted({name for label in labels for name in (label.node, label.mesh) if name})
        raise SettingsError(
            "collision_only matches nothing: there is no static physics shape, and no node's name ends in -col, "
            "-convcol, -colonly or -convcolonly, or starts with UCX_, UBX_, USP_ or UCP_. "
            f"The names present: {quoted_names(names, MAX_NAMES_SHOWN) or 'none'}."
        )
    return colliding(labels)


def are_paths(given: object) -> TypeGuard[FilePath | Sequence[FilePath]]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return isinstance(paths, Sequence) and bool(paths) and all(isinstance(file, str | os.PathLike) for file in paths)


def _scene_geometry(scene: "trimesh.Scene") -> LabelledGeometry:
    parts = []
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        if len(getattr(mesh, "faces", ())):
            vertices = checked_vertices(mesh.vertices)
            copy = Label(str(node), str(name)), np.array([transform], np.float64)
            parts.append(transformed_copies(vertices, checked_faces(mesh.faces, len(vertices)), [copy]))
    if not parts:
        raise LevelError("the trimesh Scene holds no triangles. Add its meshes first.")
    return concatenated(parts)
