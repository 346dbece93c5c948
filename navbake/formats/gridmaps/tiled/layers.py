"""Collects the tile layers of a map from their groups and chunks, and decodes them onto one rectangle."""

import reprlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import MAX_LAYER_CELLS, check_size
from navbake.formats.gridmaps.tiled.layer_data import Gids, decode_tiles
from navbake.formats.gridmaps.tiled.xml_json import TiledObject, get_int, get_objects, get_text

LayerNames = str | Iterable[str] | None


class TileChunk(NamedTuple):
    """A rectangle of cells with its encoded gids: a chunk of an infinite map, or a whole layer."""

    left: int
    top: int
    columns: int
    rows: int
    data: object


class TileLayer(NamedTuple):
    path: tuple[str, ...]
    """The names of its groups, and its own."""
    node: TiledObject
    chunks: list[TileChunk]

    @property
    def name(self) -> str:
        return "/".join(self.path)

    def is_named(self, name: str) -> bool:
        return name in self.path or f"{self.name}/".startswith(f"{name}/")


def tile_layers(document: TiledObject) -> list[TileLayer]:
    """From the bottom up. Hidden layers are included, because a collision layer is often hidden."""
    is_infinite, found = document.get("infinite") in (True, "1"), []
    stack: list[tuple[tuple[str, ...], TiledObject]]
    stack = [((get_text(node, "name"),), node) for node in reversed(get_objects(document, "layers"))]
    while stack:
        path, node = stack.pop()
        if node.get("type") == "group":
            stack += [((*path, get_text(child, "name")), child) for child in reversed(get_objects(node, "layers"))]
        elif node.get("type") == "tilelayer":
            is_blank = is_infinite and not str(node.get("data") or "").strip()
            parts = get_objects(node, "chunks") or ([] if is_blank else [node])
            found.append(TileLayer(path, node, [_chunk(part, document if part is node else {}) for part in parts]))
    if not any(layer.chunks for layer in found):
        raise LevelError("it has no layer with tiles. Paint one, or give a Tiled map.")
    return found


def layers_named(layers: list[TileLayer], option: str, names: LayerNames) -> list[bool]:
    """Whether each layer has one of the names, or is inside a group of that name."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        if not isinstance(name, str) or not any(layer.is_named(name) for layer in layers):
            known = ", ".join(reprlib.repr(layer.name) for layer in layers[:20])
            raise SettingsError(f"{option} has {reprlib.repr(name)}, but the map's tile layers are {known}.")
    return [any(layer.is_named(str(name)) for name in listed) for layer in layers]


def extent(layers: list[TileLayer]) -> TileChunk:
    """The bounding rectangle of all layers, chosen or not, so that all grids from one map line up."""
    chunks = [chunk for layer in layers for chunk in layer.chunks]
    left, top = min(chunk.left for chunk in chunks), min(chunk.top for chunk in chunks)
    columns = max(chunk.left + chunk.columns for chunk in chunks) - left
    rows = max(chunk.top + chunk.rows for chunk in chunks) - top
    check_size(columns, rows, "the map")
    return TileChunk(left, top, columns, rows, None)


def decode_layers(layers: list[TileLayer], bounds: TileChunk) -> list[Gids]:
    """For each layer, the (rows, columns) gids over `bounds`."""
    sizes = [sum(chunk.columns * chunk.rows for chunk in layer.chunks) for layer in layers]
    if (total := sum(max(size, bounds.columns * bounds.rows) for size in sizes)) > MAX_LAYER_CELLS:
        raise LevelError(
            f"its layers have {total:,} cells, which is past the limit of {MAX_LAYER_CELLS:,}. Choose some "
            "by layers= (--layer)."
        )
    return [_decode_layer(layer, bounds) for layer in layers]


def _decode_layer(layer: TileLayer, bounds: TileChunk) -> Gids:
    gids = np.zeros((bounds.rows, bounds.columns), np.uint32)
    try:
        for left, top, columns, rows, data in layer.chunks:
            encoding, compression = get_text(layer.node, "encoding"), get_text(layer.node, "compression")
            decoded = decode_tiles(data, encoding, compression, columns * rows)
            gids[top - bounds.top :, left - bounds.left :][:rows, :columns] = decoded.reshape(rows, columns)
    except LevelError as error:
        raise LevelError(f"the layer {reprlib.repr(layer.name)}: {error}") from None
    return gids


def _chunk(node: TiledObject, defaults: TiledObject) -> TileChunk:
    columns, rows = (get_int(defaults | node, key) for key in ("width", "height"))
    check_size(columns, rows, "a layer or a chunk")
    return TileChunk(get_int(node, "x", 0), get_int(node, "y", 0), columns, rows, node.get("data"))
