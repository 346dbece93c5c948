"""Looks up gids in a map's tilesets, and reads each tile's custom properties."""

import bisect
import functools
import math
import reprlib
from pathlib import Path
from typing import Any, NamedTuple

from navbake.errors import LevelError
from navbake.formats.gridmaps.costs import as_key
from navbake.formats.gridmaps.raw_grid import CellType
from navbake.formats.gridmaps.tiled.project import TiledClasses, class_of
from navbake.formats.gridmaps.tiled.xml_json import TiledObject, get_int, get_objects, get_text, read_document
from navbake.support.file_watch import note_input
from navbake.support.text_files import is_remote, referenced

NUMBER, TEXT, BOOL = ("float", "int"), ("string",), ("bool",)
_PYTHON_TYPES: dict[str, list[type]] = {"float": [int, float], "int": [int, float], "string": [str], "bool": [bool]}


class PropertyNames(NamedTuple):
    """The names of the custom properties that are read."""

    cost: str
    terrain: str
    walkable: str
    blocked: str


class _Tileset(NamedTuple):
    name: str
    tile_count: float
    tiles: dict[int, TiledObject]


class _PropertyError(LevelError):
    """Its message is a predicate, such as "has the property 'cost' twice". The catcher supplies the subject."""


class Tilesets:
    def __init__(self, document: TiledObject, path: Path, classes: TiledClasses) -> None:
        @functools.cache
        def external(file: Path) -> _Tileset:
            return _tileset(read_document(file, "tileset"), file, classes)

        self._by_first_gid: dict[int, _Tileset] = {}
        for node in get_objects(document, "tilesets"):
            if source := get_text(node, "source"):
                with referenced("tileset", source, path) as file:
                    self._by_first_gid[get_int(node, "firstgid")] = external(file)
            else:
                self._by_first_gid[get_int(node, "firstgid")] = _tileset(node, path, classes)
        self._first_gids = sorted(self._by_first_gid)

    def property_names(self) -> list[str]:
        tilesets = {id(tileset): tileset for tileset in self._by_first_gid.values()}.values()
        tiles = [tile for tileset in tilesets for tile in tileset.tiles.values()]
        return sorted({get_text(each, "name") for tile in tiles for each in get_objects(tile, "properties")})

    def described_gids(self) -> list[int]:
        """The gids of the tiles that their tileset describes. A tileset that is listed twice counts once."""
        first_gids = {id(self._by_first_gid[first]): first for first in reversed(self._first_gids)}
        return [first + local_id for first in first_gids.values() for local_id in self._by_first_gid[first].tiles]

    def cell_type(self, gid: int, names: PropertyNames) -> CellType:
        if gid == 0:
            return CellType("an empty cell", (0.0,), is_blocked=True, is_empty=True)
        index = bisect.bisect_right(self._first_gids, gid) - 1
        tileset = self._by_first_gid[self._first_gids[index]] if index >= 0 else _Tileset("", 0, {})
        local_id = gid - self._first_gids[index] if index >= 0 else 0
        if local_id >= tileset.tile_count and local_id not in tileset.tiles:
            return CellType(f"tile {gid}", (float(gid),), problem="is in no tileset")
        tile = tileset.tiles.get(local_id, {})
        keys = (gid, f"{tileset.name}:{local_id}", class_of(tile) or gid)
        cell_type = CellType(f"tile {gid} (ID {local_id} of {reprlib.repr(tileset.name)})", tuple(map(as_key, keys)))
        try:
            walkable = get_property(tile, names.walkable, BOOL)
            blocked = walkable is False or get_property(tile, names.blocked, BOOL)
            terrain = get_property(tile, names.terrain, TEXT) or ""
            cell_type = cell_type._replace(is_blocked=bool(blocked), terrain=terrain)
            cost = get_property(tile, names.cost, NUMBER)
            is_described = terrain or (walkable, blocked, cost) != (None, None, None)
            return cell_type._replace(cost=cost, is_blocked=bool(blocked) if is_described else _has_shape(tile))
        except _PropertyError as error:
            return cell_type._replace(problem=str(error))


def get_property(node: TiledObject, name: str, types: tuple[str, ...]) -> Any:
    """A custom property, which must have one of the types; None if there is none."""
    found = [each for each in get_objects(node, "properties") if each.get("name") == name]
    if not found:
        return None
    if len(found) > 1:
        raise _PropertyError(f"has the property {name!r} twice")
    kind = get_text(found[0], "type", "string")
    value: Any = found[0].get("value")
    if kind not in types:
        expected = " or ".join(types)
        raise _PropertyError(f"has the {kind[:20]} {reprlib.repr(value)} for {name!r}, whose type must be {expected}")
    if type(value) not in _PYTHON_TYPES[kind]:
        raise _PropertyError(f"has {reprlib.repr(value)} for {name!r}, which is no {kind}")
    try:
        return float(value) if types is NUMBER else value
    except OverflowError:
        return math.inf


def _tileset(node: TiledObject, file: Path, classes: TiledClasses) -> _Tileset:
    for image in (each.get("image") for each in (node, *get_objects(node, "tiles"))):
        if isinstance(image, str) and not is_remote(image):  # It is not read, but is part of the map.
            note_input(file.parent / image.replace("\\", "/"))
    count = get_int(node, "tilecount") if "tilecount" in node else math.inf
    tiles = {get_int(tile, "id"): classes.with_inherited(tile, "tile") for tile in get_objects(node, "tiles")}
    return _Tileset(get_text(node, "name"), count, tiles)


def _has_shape(tile: TiledObject) -> bool:
    """Whether a shape was drawn on it in Tiled's collision editor. A point only marks a place."""
    group = tile.get("objectgroup")
    return isinstance(group, dict) and not all(shape.get("point") for shape in get_objects(group, "objects"))
