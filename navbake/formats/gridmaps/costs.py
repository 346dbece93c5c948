"""Turns a file's kinds of cell into a mask, costs and terrain. No cell is open unless something gives it a cost."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from navbake.errors import LevelError, SettingsError
from navbake.formats.gridmaps.raw_grid import Codes, Key, Kind, Sheet
from navbake.support.arrays import Flags, Floats
from navbake.support.text_files import quoted
from navbake.support.warn import warn
from navbake.surface.specs import COST_RANGE, checked_cost

_MOST_KINDS, _MOST_CELLS, _MOST_KEYS = 3, 3, 40
"""How many of each a message lists. Further kinds are named by their keys alone, which the options take."""
_MOST_MASKED_CELLS = 1 << 31
_NO_COST = "has no cost"


class Tariff(NamedTuple):
    """What the caller says about costs. It goes before what the file says."""

    costs: dict[Key, float]
    blocked: frozenset[Key]
    default_cost: float | None
    min_cost: float | None

    @property
    def keys(self) -> frozenset[Key]:
        return self.blocked.union(self.costs)


class Cells(NamedTuple):
    walkable: Flags
    costs: Floats
    terrain: dict[str, Flags | bool]


def checked_tariff(costs: object, blocked: object, default_cost: object, min_cost: object) -> Tariff:
    if not isinstance(costs, Mapping | None):
        raise SettingsError(
            f"costs is {reprlib.repr(costs)}; it must map tiles or names to costs, as {{'mud': 3}} does."
        )
    closed = blocked if isinstance(blocked, Iterable) and not isinstance(blocked, str) else [blocked]
    return Tariff(
        {as_key(key): checked_cost(f"costs[{key!r}]", cost) for key, cost in (costs or {}).items()},
        frozenset(() if blocked is None else map(as_key, closed)),
        None if default_cost is None else checked_cost("default_cost", default_cost),
        None if min_cost is None else checked_cost("min_cost", min_cost),
    )


def as_key(given: Any) -> Key:
    """Numbers are alike however they are written, since the command line has only text. So are colours."""
    if not isinstance(given, str | int | float | np.number):
        raise SettingsError(
            f"{reprlib.repr(given)} names no cell; give a number or text, such as 3, 'mud' or '#00ff00'."
        )
    try:
        return float(given) if math.isfinite(float(given)) else str(given)
    except (ValueError, OverflowError):
        return str(given).lower() if str(given).startswith("#") else str(given)


def priced(sheet: Sheet, tariff: Tariff) -> Cells:
    """The top tile of a cell decides. One that has only the default cost leaves that to any tile below."""
    least = max(tariff.min_cost or 0.0, sheet.min_cost or 0.0, COST_RANGE[0])
    kinds = [_judged(kind, tariff, least) for kind in sheet.kinds]
    _refuse_faults(sheet, kinds)
    _warn_of_unused(sheet, tariff)

    is_nothing = np.array([kind.is_nothing for kind in kinds])
    weight = np.array([0 if kind.is_nothing else 1 if kind.cost is None else 2 for kind in kinds], np.int8)
    top, walled = sheet.layers[0].codes, np.zeros(sheet.layers[0].codes.shape, bool)
    for layer in sheet.layers:
        if layer.is_blocked:
            walled |= ~is_nothing[layer.codes]
        elif layer.codes is not top:
            top = np.where(weight[layer.codes] >= weight[top], layer.codes, top)
    costs = np.array([kind.cost or tariff.default_cost or 1.0 for kind in kinds])
    walkable = ~(np.array([kind.is_blocked for kind in kinds])[top] | walled)
    if not walkable.any():
        warn("No cell of the grid is open. Give some a cost, with costs= (--cost).")
    return Cells(walkable, np.where(walkable, costs[top], 1.0), _terrain(kinds, top))


def _judged(kind: Kind, tariff: Tariff, least: float) -> Kind:
    """The kind as the tariff has it. Its cost is None if it takes the default, and its fault says if it is unusable."""
    own = [tariff.costs[key] for key in kind.keys if key in tariff.costs]
    if not tariff.blocked.isdisjoint(_names(kind)) or (kind.is_blocked and not own):
        return kind._replace(is_blocked=True, cost=1.0, fault="")
    if own := own or [tariff.costs[key] for key in _names(kind) if key in tariff.costs]:
        kind = kind._replace(is_blocked=False, cost=own[0], fault="")
    elif kind.cost is None and kind.terrain:
        kind = kind._replace(cost=tariff.default_cost or max(1.0, least))
    return kind._replace(fault=kind.fault or _fault_of(tariff.default_cost if kind.cost is None else kind.cost, least))


def _names(kind: Kind) -> tuple[Key, ...]:
    return (*kind.keys, as_key(kind.terrain)) if kind.terrain else kind.keys


def _fault_of(cost: float | None, least: float) -> str:
    if cost is None:
        return _NO_COST
    if not math.isfinite(cost):
        return f"costs {cost}, which is not finite"
    if cost < least:
        return f"costs {cost:g}, which is under the minimum of {least:g}"
    return f"costs {cost:g}, which is over the most of {COST_RANGE[1]:g}" if cost > COST_RANGE[1] else ""


def _refuse_faults(sheet: Sheet, kinds: list[Kind]) -> None:
    counts = np.zeros(len(kinds), np.int64)
    for layer in sheet.layers:
        if not layer.is_blocked:
            counts += np.bincount(layer.codes.ravel(), minlength=len(kinds))
    faulty = [index for index in np.flatnonzero(counts).tolist() if kinds[index].fault]
    if not faulty:
        return
    listed = [
        f"{kinds[index].label} {_closed(kinds[index].fault)} at {_cells_with(sheet, index, int(counts[index]))}"
        for index in faulty[:_MOST_KINDS]
    ]
    if others := faulty[_MOST_KINDS:]:
        names = [next(map(_shown, kinds[index].keys), kinds[index].label) for index in others[:_MOST_KEYS]]
        more = " and so on" * (len(others) > _MOST_KEYS)
        listed.append(f"{len(others):,} more cannot be used: {', '.join(names)}{more}")
    key = next((_shown(key) for index in faulty for key in kinds[index].keys), "'name'")
    rest = ", or price the rest by default_cost= (--default-cost)" * any(kinds[i].fault == _NO_COST for i in faulty)
    raise LevelError(
        f"{'; '.join(listed)}. Cells are (column, row). {sheet.advice}With load_grid or 'navbake grid', price each as "
        f"in costs={{{key}: 2}} (--cost {key}=2) or close it as in blocked=[{key}] (--blocked {key}){rest}."
    )


def _closed(fault: str) -> str:
    """A clause that a comma opens needs one at its end, or the cells would read as part of it."""
    return f"{fault}," if ", " in fault else fault


def _shown(key: Key) -> str:
    return quoted(key) if isinstance(key, str) else f"{key:.15g}"


def _cells_with(sheet: Sheet, code: int, count: int) -> str:
    left, top = sheet.counted_from
    layer = next(layer for layer in sheet.layers if not layer.is_blocked and (layer.codes == code).any())
    rows, columns = np.unravel_index(np.flatnonzero(layer.codes == code)[:_MOST_CELLS], layer.codes.shape)
    cells = ", ".join(f"({left + x}, {top + y})" for x, y in zip(columns.tolist(), rows.tolist(), strict=True))
    of_layer = f" of the layer {reprlib.repr(layer.name)}" if layer.name else ""
    return f"{cells}{of_layer}" + (f" and {count - len(rows):,} more" if count > len(rows) else "")


def _warn_of_unused(sheet: Sheet, tariff: Tariff) -> None:
    if tariff.keys and (unused := tariff.keys.difference(name for kind in sheet.kinds for name in _names(kind))):
        listed = ", ".join(sorted(map(_shown, unused)))
        warn(f"costs or blocked has {listed}, which the file does not. Check the spelling.")


def _terrain(kinds: list[Kind], top: Codes) -> dict[str, Flags | bool]:
    """A mask for each name. One that no cell has is kept, so that one unit's prices suit every map of a tileset."""
    terrain: dict[str, Flags | bool] = {kind.terrain: False for kind in kinds if kind.terrain}
    if terrain:
        names = np.array([kind.terrain for kind in kinds], object)
        present = set(names[np.flatnonzero(np.bincount(top.ravel()))].tolist()) - {""}
        if len(present) * top.size > _MOST_MASKED_CELLS:
            raise LevelError(f"it has {len(present):,} terrains, too many for {top.size:,} cells. Use fewer names.")
        terrain |= {name: (names == name)[top] for name in present}
    return terrain
