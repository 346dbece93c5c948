"""Reads a Tiled map."""

import math
import reprlib
from pathlib import Path

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import Layer, Sheet
from navbake.formats.gridmaps.tiled.document import Node, read_document, text
from navbake.formats.gridmaps.tiled.layers import Names, chosen, extent, painted, tile_layers
from navbake.formats.gridmaps.tiled.tilesets import NUMBER, Properties, Tilesets, value_of

_SQUARE = ("orthogonal", "isometric")
_MOST_TILES = 1 << 18


def read_tiled(
    path: Path,
    *,
    layers: Names = None,
    blocked_layers: Names = None,
    cost_property: str = "cost",
    terrain_property: str = "terrain",
    walkable_property: str = "walkable",
    blocked_property: str = "blocked",
) -> Sheet:
    names = Properties(cost_property, terrain_property, walkable_property, blocked_property)
    for field, name in names._asdict().items():
        if not isinstance(name, str):
            raise SettingsError(f"{field}_property is {reprlib.repr(name)}; it must be the name of a tile's property.")
    document = read_document(path, "map")
    if (orientation := text(document, "orientation", _SQUARE[0])) not in _SQUARE:
        raise LevelError(f"its cells are {reprlib.repr(orientation)}, and a grid's are square. Use an orthogonal map.")

    every = tile_layers(document)
    blocks = chosen(every, "blocked_layers", () if blocked_layers is None else blocked_layers)
    wanted = [True] * len(every) if layers is None else chosen(every, "layers", layers)
    used = [index for index in range(len(every)) if wanted[index] or blocks[index]]
    area, tilesets = extent(every), Tilesets(document, path)
    tiles = painted([every[index] for index in used], area)
    numbers = np.unique(np.concatenate([np.zeros(1, np.uint32), *map(np.unique, tiles)]))
    if len(numbers) > _MOST_TILES:
        raise LevelError(f"it has {len(numbers):,} different tiles, past the limit of {_MOST_TILES:,}. Use fewer.")

    stack = [Layer(np.broadcast_to(np.int32(0), (area.rows, area.columns)))]
    for index, each in zip(used, tiles, strict=True):
        stack.append(
            Layer(np.searchsorted(numbers, each).astype(np.int32), every[index].name * (len(used) > 1), blocks[index])
        )
    return Sheet(
        [tilesets.kind(number, names) for number in (*numbers.tolist(), *tilesets.described())],
        stack,
        first_cell=(area.left, area.top),
        counted_from=(area.left, area.top),
        min_cost=_min_cost(document),
        advice=_advice(names, tilesets, len(used)),
    )


def _min_cost(document: Node) -> float | None:
    try:
        least: float | None = value_of(document, "min_cost", NUMBER)
    except LevelError as error:
        raise LevelError(f"the map {error}. Mend it in Tiled.") from None
    if least is not None and not 0 <= least < math.inf:
        raise LevelError(f"the map's min_cost is {least:g}; it must be finite, and 0 or more.")
    return least


def _advice(names: Properties, tilesets: Tilesets, layers: int) -> str:
    advice = f"In Tiled, give each a float {names.cost!r}, a string {names.terrain!r} or a false {names.walkable!r}. "
    if (found := tilesets.property_names()) and names.cost not in found:
        advice += f"The tiles have {reprlib.repr(found)}: cost_property= (--cost-property) reads another name. "
    return advice + "layers= (--layer) leaves out decoration. " * (layers > 1)
