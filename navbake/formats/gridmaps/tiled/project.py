"""Finds a map's .tiled-project file, whose classes give their properties to the tiles that have them."""

import contextlib
import os
from functools import cached_property
from pathlib import Path

from navbake.errors import LevelError
from navbake.formats.gridmaps.tiled.xml_json import TiledObject, get_objects, get_text, read_document
from navbake.support.formatting import listed
from navbake.support.text_files import quoted

_SUFFIX = ".tiled-project"


class TiledClasses:
    """The project is read only when something has a class."""

    def __init__(self, map_path: Path) -> None:
        self._map = Path(os.path.abspath(map_path))

    def with_inherited(self, node: TiledObject, use: str) -> TiledObject:
        """A tile or a map, with those members of its class that it does not override. `use` is "tile" or "map"."""
        name = class_of(node) if use == "tile" else get_text(node, "class")
        if not name:
            return node
        found = [_members(project, name, use) for project in self._projects.values()]
        if any(members != found[0] for members in found):
            raise LevelError(
                f"the projects {listed([file.name for file in self._projects])} disagree on the class {quoted(name)}. "
                "Keep one of them in that folder."
            )
        own = get_objects(node, "properties")
        names = [each.get("name") for each in own]
        return node | {"properties": own + [each for each in next(iter(found), []) if each.get("name") not in names]}

    @cached_property
    def _projects(self) -> dict[Path, TiledObject]:
        """Those in the nearest folder that has any, from the map's up. Of several, those that list the map's folder."""
        for folder in self._map.parents:
            with contextlib.suppress(OSError):
                if projects := {file: _read(file) for file in sorted(folder.glob(f"*{_SUFFIX}")) if file.is_file()}:
                    return {file: each for file, each in projects.items() if self._is_in(each, folder)} or projects
        return {}

    def _is_in(self, project: TiledObject, folder: Path) -> bool:
        names = project.get("folders")
        folders = [os.path.normpath(folder / str(name)) for name in names] if isinstance(names, list) else []
        return any(map(self._map.is_relative_to, folders))


def class_of(tile: TiledObject) -> str:
    """Tiled 1.9 writes `class`, and other versions `type`."""
    return get_text(tile, "class") or get_text(tile, "type")


def _read(file: Path) -> TiledObject:
    try:
        return read_document(file, "project")
    except LevelError as error:
        raise LevelError(f"its project {file}: {error}") from None


def _members(project: TiledObject, name: str, use: str) -> list[TiledObject]:
    for kind in get_objects(project, "propertyTypes"):
        uses = kind.get("useAs")
        if kind.get("type") == "class" and kind.get("name") == name and (not isinstance(uses, list) or use in uses):
            return get_objects(kind, "members")
    return []
