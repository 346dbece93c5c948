"""Resolves a RawGrid and the caller's options into cell arrays. A cell that gets no cost is an error."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import CellKey, CellType, RawGrid, TypeIndices
from navbake.support.arrays import Flags, Floats
from navbake.support.text_files import quoted
from navbake.support.warn import warn
from navbake.surface.specs import COST_RANGE, checked_cost

_MAX_LISTED_TYPES, _MAX_LISTED_CELLS, _MAX_LISTED_KEYS = 3, 3, 40
"""How many a message lists. Cell types past the first few are named only by their keys."""
_MAX_MASK_CELLS = 1 << 31
_NO_COST = "has no cost"


class CostOptions(NamedTuple):
    """The cost arguments of `load_grid`. They override what the file says."""

    costs: dict[CellKey, float]
    blocked: frozenset[CellKey]
    default_cost: float | None
    min_cost: float | None

    @property
    def keys(self) -> frozenset[CellKey]:
        return self.blocked.union(self.costs)


def checked_cost_options(costs: object, blocked: object, default_cost: object, min_cost: object) -> CostOptions:
    if not isinstance(costs, Mapping | None):
        raise SettingsError(
            f"costs is {reprlib.repr(costs)}; it must map tiles or names to costs, as {{'mud': 3}} does."
        )
    blocked_keys = blocked if isinstance(blocked, Iterable) and not isinstance(blocked, str) else [blocked]
    return CostOptions(
        {as_key(key): checked_cost(f"costs[{key!r}]", cost) for key, cost in (costs or {}).items()},
        frozenset(() if blocked is None else map(as_key, blocked_keys)),
        None if default_cost is None else checked_cost("default_cost", default_cost),
        None if min_cost is None else checked_cost("min_cost", min_cost),
    )


def as_key(given: Any) -> CellKey:
    """Normalises a key: 3, 3.0 and "3" are equal, because the command line gives only text. Colours are lower case."""
    if not isinstance(given, str | int | float | np.number):
        raise SettingsError(
            f"{reprlib.repr(given)} names no cell; give a number or text, such as 3, 'mud' or '#00ff00'."
        )
    try:
        return float(given) if math.isfinite(float(given)) else str(given)
    except (ValueError, OverflowError):
        return str(given).lower() if str(given).startswith("#") else str(given)


def resolve_costs(raw: RawGrid, options: CostOptions) -> tuple[Flags, Floats, dict[str, Flags | bool]]:
    """Returns the walkable mask, the costs and the terrain masks.

    The top tile of a cell decides, except that a tile with only the default cost yields to one below with its own.
    """
    min_cost = max(options.min_cost or 0.0, raw.min_cost or 0.0, COST_RANGE[0])
    types = [_with_options(each, options, min_cost) for each in raw.cell_types]
    _check_usable(raw, types)
    _warn_of_unused(raw, options)

    is_empty = np.array([each.is_empty for each in types])
    priority = np.array([0 if each.is_empty else 1 if each.cost is None else 2 for each in types], np.int8)
    top, in_blocked_layer = raw.layers[0].type_indices, np.zeros(raw.layers[0].type_indices.shape, bool)
    for layer in raw.layers:
        if layer.is_blocked:
            in_blocked_layer |= ~is_empty[layer.type_indices]
        elif layer.type_indices is not top:
            top = np.where(priority[layer.type_indices] >= priority[top], layer.type_indices, top)
    costs = np.array([each.cost or options.default_cost or 1.0 for each in types])
    walkable = ~(np.array([each.is_blocked for each in types])[top] | in_blocked_layer)
    if not walkable.any():
        warn("No cell of the grid is open. Give some a cost, with costs= (--cost).")
    return walkable, np.where(walkable, costs[top], 1.0), _terrain_masks(types, top)


def _with_options(cell_type: CellType, options: CostOptions, min_cost: float) -> CellType:
    """Applies the caller's options. The result's cost is None if it takes the default.

    A cost for its terrain does not open a blocked cell type; a cost for one of its own keys does.
    """
    keys = _all_keys(cell_type)
    stays_blocked = cell_type.is_blocked and options.costs.keys().isdisjoint(cell_type.keys)
    if stays_blocked or not options.blocked.isdisjoint(keys):
        return cell_type._replace(is_blocked=True, cost=1.0, problem="")
    if given := [options.costs[key] for key in keys if key in options.costs]:
        cell_type = cell_type._replace(is_blocked=False, cost=given[0], problem="")
    elif cell_type.cost is None and cell_type.terrain:
        cell_type = cell_type._replace(cost=options.default_cost or max(1.0, min_cost))
    cost = options.default_cost if cell_type.cost is None else cell_type.cost
    return cell_type._replace(problem=cell_type.problem or _cost_problem(cost, min_cost))


def _all_keys(cell_type: CellType) -> tuple[CellKey, ...]:
    return (*cell_type.keys, as_key(cell_type.terrain)) if cell_type.terrain else cell_type.keys


def _cost_problem(cost: float | None, min_cost: float) -> str:
    if cost is None:
        return _NO_COST
    if not math.isfinite(cost):
        return f"costs {cost}, which is not finite"
    if cost < min_cost:
        return f"costs {cost:g}, which is under the minimum of {min_cost:g}"
    return f"costs {cost:g}, which is over the most of {COST_RANGE[1]:g}" if cost > COST_RANGE[1] else ""


def _check_usable(raw: RawGrid, types: list[CellType]) -> None:
    counts = np.zeros(len(types), np.int64)
    for layer in raw.layers:
        if not layer.is_blocked:
            counts += np.bincount(layer.type_indices.ravel(), minlength=len(types))
    unusable = [index for index in np.flatnonzero(counts).tolist() if types[index].problem]
    if not unusable:
        return
    listed = [_describe(raw, types[index], index, int(counts[index])) for index in unusable[:_MAX_LISTED_TYPES]]
    if others := unusable[_MAX_LISTED_TYPES:]:
        names = [next(map(_key_text, types[index].keys), types[index].label) for index in others[:_MAX_LISTED_KEYS]]
        more = " and so on" * (len(others) > _MAX_LISTED_KEYS)
        listed.append(f"{len(others):,} more cannot be used: {', '.join(names)}{more}")
    key = next((_key_text(key) for index in unusable for key in types[index].keys), "'name'")
    lacks_cost = any(types[index].problem == _NO_COST for index in unusable)
    rest = ", or price the rest by default_cost= (--default-cost)" if lacks_cost else ""
    raise LevelError(
        f"{'; '.join(listed)}. Cells are (column, row). {raw.advice}With load_grid or 'navbake grid', price each as "
        f"in costs={{{key}: 2}} (--cost {key}=2) or close it as in blocked=[{key}] (--blocked {key}){rest}."
    )


def _key_text(key: CellKey) -> str:
    return quoted(key) if isinstance(key, str) else f"{key:.15g}"


def _describe(raw: RawGrid, cell_type: CellType, index: int, count: int) -> str:
    """The problem of a cell type, and the first few of its `count` cells."""
    left, top = raw.first_cell_shown
    layer = next(layer for layer in raw.layers if not layer.is_blocked and (layer.type_indices == index).any())
    first_cells = np.flatnonzero(layer.type_indices == index)[:_MAX_LISTED_CELLS]
    rows, columns = np.unravel_index(first_cells, layer.type_indices.shape)
    cells = ", ".join(f"({left + x}, {top + y})" for x, y in zip(columns.tolist(), rows.tolist(), strict=True))
    of_layer = f" of the layer {reprlib.repr(layer.name)}" if layer.name else ""
    more = f" and {count - len(rows):,} more" if count > len(rows) else ""
    closing_comma = "," if ", " in cell_type.problem else ""
    return f"{cell_type.label} {cell_type.problem}{closing_comma} at {cells}{of_layer}{more}"


def _warn_of_unused(raw: RawGrid, options: CostOptions) -> None:
    if options.keys and (unused := options.keys.difference(*map(_all_keys, raw.cell_types))):
        listed = ", ".join(sorted(map(_key_text, unused)))
        warn(f"costs or blocked has {listed}, which the file does not. Check the spelling.")


def _terrain_masks(types: list[CellType], top: TypeIndices) -> dict[str, Flags | bool]:
    """A mask for each terrain name. Unused names stay, so that one query filter suits every map of a tileset."""
    terrain: dict[str, Flags | bool] = {cell_type.terrain: False for cell_type in types if cell_type.terrain}
    if terrain:
        names = np.array([cell_type.terrain for cell_type in types], object)
        present = set(names[np.flatnonzero(np.bincount(top.ravel()))].tolist()) - {""}
        if len(present) * top.size > _MAX_MASK_CELLS:
            raise LevelError(f"it has {len(present):,} terrains, too many for {top.size:,} cells. Use fewer names.")
        terrain |= {name: (names == name)[top] for name in present}
    return terrain
