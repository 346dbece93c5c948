"""Reads a Tiled map as a RawGrid, with a cell type for each gid."""

import math
import reprlib
from pathlib import Path

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import RawGrid, RawLayer
from navbake.formats.gridmaps.tiled.layers import LayerNames, decode_layers, extent, layers_named, tile_layers
from navbake.formats.gridmaps.tiled.project import TiledClasses
from navbake.formats.gridmaps.tiled.tilesets import NUMBER, PropertyNames, Tilesets, get_property
from navbake.formats.gridmaps.tiled.xml_json import TiledObject, get_text, read_document

_ORIENTATIONS = ("orthogonal", "isometric", "oblique")
_MAX_TILES = 1 << 18


def read_tiled(
    path: Path,
    *,
    layers: LayerNames = None,
    blocked_layers: LayerNames = None,
    cost_property: str = "cost",
    terrain_property: str = "terrain",
    walkable_property: str = "walkable",
    blocked_property: str = "blocked",
) -> RawGrid:
    names = PropertyNames(cost_property, terrain_property, walkable_property, blocked_property)
    for field, name in names._asdict().items():
        if not isinstance(name, str):
            raise SettingsError(f"{field}_property is {reprlib.repr(name)}; it must be the name of a tile's property.")
    document = read_document(path, "map")
    if (orientation := get_text(document, "orientation", _ORIENTATIONS[0])) not in _ORIENTATIONS:
        raise LevelError(f"its cells are {reprlib.repr(orientation)}, and a grid's are square. Use an orthogonal map.")

    all_layers = tile_layers(document)
    is_blocked = layers_named(all_layers, "blocked_layers", () if blocked_layers is None else blocked_layers)
    is_chosen = [True] * len(all_layers) if layers is None else layers_named(all_layers, "layers", layers)
    used = [index for index in range(len(all_layers)) if is_chosen[index] or is_blocked[index]]
    classes = TiledClasses(path)
    bounds, tilesets = extent(all_layers), Tilesets(document, path, classes)
    layer_gids = decode_layers([all_layers[index] for index in used], bounds)
    gids = np.unique(np.concatenate([np.zeros(1, np.uint32), *map(np.unique, layer_gids)]))
    if len(gids) > _MAX_TILES:
        raise LevelError(f"it has {len(gids):,} different tiles, past the limit of {_MAX_TILES:,}. Use fewer.")

    raw_layers = [RawLayer(np.broadcast_to(np.int32(0), (bounds.rows, bounds.columns)))]  # An empty base layer.
    for index, each in zip(used, layer_gids, strict=True):
        name = all_layers[index].name if len(used) > 1 else ""
        raw_layers.append(RawLayer(np.searchsorted(gids, each).astype(np.int32), name, is_blocked[index]))
    return RawGrid(
        [tilesets.cell_type(gid, names) for gid in (*gids.tolist(), *tilesets.described_gids())],
        raw_layers,
        first_cell=(bounds.left, bounds.top),
        first_cell_shown=(bounds.left, bounds.top),
        min_cost=_min_cost(classes.with_inherited(document, "map")),
        advice=_advice(names, tilesets, len(used)),
    )


def _min_cost(document: TiledObject) -> float | None:
    try:
        min_cost: float | None = get_property(document, "min_cost", NUMBER)
    except LevelError as error:
        raise LevelError(f"the map {error}. Mend it in Tiled.") from None
    if min_cost is not None and not 0 <= min_cost < math.inf:
        raise LevelError(f"the map's min_cost is {min_cost:g}; it must be finite, and 0 or more.")
    return min_cost


def _advice(names: PropertyNames, tilesets: Tilesets, layer_count: int) -> str:
    advice = f"In Tiled, give each a float {names.cost!r}, a string {names.terrain!r} or a false {names.walkable!r}. "
    if (found := tilesets.property_names()) and names.cost not in found:
        advice += f"The tiles have {reprlib.repr(found)}: cost_property= (--cost-property) reads another name. "
    return advice + "layers= (--layer) leaves out decoration. " * (layer_count > 1)
