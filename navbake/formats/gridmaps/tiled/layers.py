"""Lays the tile layers of a map, with their groups and chunks, over one rectangle of cells."""

import reprlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import MOST_CELLS_IN_ALL_LAYERS, check_size
from navbake.formats.gridmaps.tiled.document import Node, children, text, whole
from navbake.formats.gridmaps.tiled.encodings import Tiles, decode_tiles

Names = str | Iterable[str] | None


class Patch(NamedTuple):
    """A chunk, or all of a layer that has none."""

    left: int
    top: int
    columns: int
    rows: int
    data: object


class TileLayer(NamedTuple):
    path: tuple[str, ...]
    """The names of its groups, and its own."""
    node: Node
    patches: list[Patch]

    @property
    def name(self) -> str:
        return "/".join(self.path)

    def answers_to(self, name: str) -> bool:
        return name in self.path or f"{self.name}/".startswith(f"{name}/")


def tile_layers(document: Node) -> list[TileLayer]:
    """From the bottom up. Hidden ones count, since a layer of collisions is often hidden."""
    is_infinite, found = document.get("infinite") in (True, "1"), []
    waiting: list[tuple[tuple[str, ...], Node]]
    waiting = [((text(node, "name"),), node) for node in reversed(children(document, "layers"))]
    while waiting:
        path, node = waiting.pop()
        if node.get("type") == "group":
            waiting += [((*path, text(child, "name")), child) for child in reversed(children(node, "layers"))]
        elif node.get("type") == "tilelayer":
            parts = children(node, "chunks") or (
                [] if is_infinite and not str(node.get("data") or "").strip() else [node]
            )
            found.append(TileLayer(path, node, [_patch(part, document if part is node else {}) for part in parts]))
    if not any(layer.patches for layer in found):
        raise LevelError("it has no layer with tiles. Paint one, or give a Tiled map.")
    return found


def chosen(layers: list[TileLayer], option: str, names: Names) -> list[bool]:
    """Whether each layer has one of the names, or is in a group that has."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        if not isinstance(name, str) or not any(layer.answers_to(name) for layer in layers):
            known = ", ".join(reprlib.repr(layer.name) for layer in layers[:20])
            raise SettingsError(f"{option} has {reprlib.repr(name)}, but the map's tile layers are {known}.")
    return [any(layer.answers_to(str(name)) for name in listed) for layer in layers]


def extent(layers: list[TileLayer]) -> Patch:
    """The rectangle round all layers. It does not depend on which are chosen, so grids of one map line up."""
    patches = [patch for layer in layers for patch in layer.patches]
    left, top = min(patch.left for patch in patches), min(patch.top for patch in patches)
    columns = max(patch.left + patch.columns for patch in patches) - left
    rows = max(patch.top + patch.rows for patch in patches) - top
    check_size(columns, rows, "the map")
    return Patch(left, top, columns, rows, None)


def painted(layers: list[TileLayer], area: Patch) -> list[Tiles]:
    """The number of the tile in each cell of each layer."""
    sizes = [sum(patch.columns * patch.rows for patch in layer.patches) for layer in layers]
    if (total := sum(max(size, area.columns * area.rows) for size in sizes)) > MOST_CELLS_IN_ALL_LAYERS:
        raise LevelError(
            f"its layers have {total:,} cells, which is past the limit of {MOST_CELLS_IN_ALL_LAYERS:,}. Choose some "
            "by layers= (--layer)."
        )
    return [_painted(layer, area) for layer in layers]


def _painted(layer: TileLayer, area: Patch) -> Tiles:
    tiles = np.zeros((area.rows, area.columns), np.uint32)
    try:
        for left, top, columns, rows, data in layer.patches:
            decoded = decode_tiles(data, text(layer.node, "encoding"), text(layer.node, "compression"), columns * rows)
            tiles[top - area.top :, left - area.left :][:rows, :columns] = decoded.reshape(rows, columns)
    except LevelError as error:
        raise LevelError(f"the layer {reprlib.repr(layer.name)}: {error}") from None
    return tiles


def _patch(node: Node, defaults: Node) -> Patch:
    columns, rows = (whole(defaults | node, key) for key in ("width", "height"))
    check_size(columns, rows, "a layer or a chunk")
    return Patch(whole(node, "x", 0), whole(node, "y", 0), columns, rows, node.get("data"))
