"""What the tilesets of a map say about each tile."""

import bisect
import functools
import math
import reprlib
from pathlib import Path
from typing import Any, NamedTuple

from navbake.errors import LevelError
from navbake.formats.gridmaps.costs import as_key
from navbake.formats.gridmaps.raw_grid import Kind
from navbake.formats.gridmaps.references import referenced
from navbake.formats.gridmaps.tiled.document import Node, children, read_document, text, whole

NUMBER, TEXT, TRUTH = ("float", "int"), ("string",), ("bool",)
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "float": (int, float),
    "int": (int, float),
    "string": (str,),
    "bool": (bool,),
}


class Properties(NamedTuple):
    """The names of the custom properties that are read."""

    cost: str
    terrain: str
    walkable: str
    blocked: str


class _Tileset(NamedTuple):
    name: str
    size: float
    tiles: dict[int, Node]


class _PropertyError(LevelError):
    """Its text goes after the name of what has the property."""


class Tilesets:
    def __init__(self, document: Node, path: Path) -> None:
        @functools.cache
        def external(file: Path) -> _Tileset:
            return _tileset(read_document(file, "tileset"))

        self._by_first: dict[int, _Tileset] = {}
        for node in children(document, "tilesets"):
            if source := text(node, "source"):
                with referenced("tileset", source, path) as file:
                    self._by_first[whole(node, "firstgid")] = external(file)
            else:
                self._by_first[whole(node, "firstgid")] = _tileset(node)
        self._firsts = sorted(self._by_first)

    def property_names(self) -> list[str]:
        tilesets = {id(tileset): tileset for tileset in self._by_first.values()}.values()
        tiles = [tile for tileset in tilesets for tile in tileset.tiles.values()]
        return sorted({text(each, "name") for tile in tiles for each in children(tile, "properties")})

    def described(self) -> list[int]:
        """The numbers of the tiles that have an entry of their own. A tileset that is named twice counts once."""
        firsts = {id(tileset): first for first, tileset in sorted(self._by_first.items(), key=lambda each: -each[0])}
        return [first + own_id for first in firsts.values() for own_id in self._by_first[first].tiles]

    def kind(self, number: int, names: Properties) -> Kind:
        """The tile that has this number in the map."""
        if number == 0:
            return Kind("an empty cell", (0.0,), is_blocked=True, is_nothing=True)
        place = bisect.bisect_right(self._firsts, number) - 1
        tileset = self._by_first[self._firsts[place]] if place >= 0 else _Tileset("", 0, {})
        own_id = number - self._firsts[place] if place >= 0 else 0
        if own_id >= tileset.size and own_id not in tileset.tiles:
            return Kind(f"tile {number}", (float(number),), fault="is in no tileset")
        tile = tileset.tiles.get(own_id, {})
        keys = (number, f"{tileset.name}:{own_id}", text(tile, "class") or text(tile, "type") or number)
        kind = Kind(f"tile {number} (ID {own_id} of {reprlib.repr(tileset.name)})", tuple(map(as_key, keys)))
        try:
            is_blocked = value_of(tile, names.walkable, TRUTH) is False or value_of(tile, names.blocked, TRUTH) is True
            kind = kind._replace(is_blocked=is_blocked, terrain=value_of(tile, names.terrain, TEXT) or "")
            return kind._replace(cost=value_of(tile, names.cost, NUMBER))
        except _PropertyError as error:
            return kind._replace(fault=str(error))


def value_of(node: Node, name: str, types: tuple[str, ...]) -> Any:
    """A custom property, which must have one of the types; None if there is none."""
    found = [each for each in children(node, "properties") if each.get("name") == name]
    if not found:
        return None
    if len(found) > 1:
        raise _PropertyError(f"has the property {name!r} twice")
    kind = text(found[0], "type", "string")
    value: Any = found[0].get("value")
    if kind not in types:
        wanted = " or ".join(types)
        raise _PropertyError(f"has the {kind[:20]} {reprlib.repr(value)} for {name!r}, whose type must be {wanted}")
    if type(value) not in _PYTHON_TYPES[kind]:
        raise _PropertyError(f"has {reprlib.repr(value)} for {name!r}, which is no {kind}")
    try:
        return float(value) if types is NUMBER else value
    except OverflowError:
        return math.inf


def _tileset(node: Node) -> _Tileset:
    count = whole(node, "tilecount") if "tilecount" in node else math.inf
    return _Tileset(text(node, "name"), count, {whole(tile, "id"): tile for tile in children(node, "tiles")})
