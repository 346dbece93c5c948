"""Checks the arguments of a `NavGrid`, and the values that are assigned to its cells."""

import reprlib
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from navbake.errors import SettingsError
from navbake.queries.arguments import as_numbers
from navbake.support.arrays import Flags, Floats
from navbake.surface.specs import COST_RANGE

Diagonal = Literal["never", "always", "past_one_corner", "no_corner_cutting"]
Names = NDArray[np.object_]

OPEN_SIDES: dict[Diagonal, int] = {"no_corner_cutting": 2, "past_one_corner": 1, "always": 0, "never": 2}
"""How many of the two cells beside a corner must be open for a line to pass through it."""

_MOST_CELLS = 2**28
"""A wide body has four nodes a cell, and nodes are numbered in 32 bits."""


def checked_flags(name: str, given: object) -> Flags:
    try:
        array = np.asarray(given)
    except (TypeError, ValueError):
        raise SettingsError(f"{name} is {reprlib.repr(given)}; its rows must all be as long.") from None
    if array.dtype.kind not in "biuf":
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must hold True and False, or 1 and 0.")
    if array.dtype.kind != "b" and (bad := (array != 0) & (array != 1)).any():
        raise SettingsError(
            f"{_culprit(name, array, bad)}; it must be True or False, or 1 or 0. Compare the array, as in `cells > 0`."
        )
    return array.astype(bool)


def checked_mask(walkable: object) -> Flags:
    mask = checked_flags("walkable", walkable)
    if mask.ndim != 2 or not mask.size:
        raise SettingsError(f"walkable has shape {mask.shape}; it must have rows and columns, at least one of each.")
    if (mask.shape[0] + 2) * (mask.shape[1] + 2) > _MOST_CELLS:
        raise SettingsError(f"walkable has shape {mask.shape}; that is over {_MOST_CELLS:,} cells. Use larger ones.")
    return mask


def checked_costs(given: object, walkable: Flags | None = None) -> Floats:
    """Given a mask, the costs are broadcast to its shape, and an invalid cost on a closed cell becomes 1."""
    costs = as_numbers(given)
    if costs is None:
        raise SettingsError(f"costs is {reprlib.repr(given)}; it must be a number, or one for each cell.")
    if walkable is not None:
        costs = _broadcast("costs", costs, walkable.shape)
    least, most = COST_RANGE
    unusable = ~((least <= costs) & (costs <= most))
    if (bad := unusable if walkable is None else unusable & walkable).any():
        raise SettingsError(
            f"{_culprit('costs', costs, bad)}; it must be from {least:g} to {most:g}. To close a cell, use walkable."
        )
    return np.where(unusable, 1.0, costs)


def checked_names(given: object) -> Names:
    """None becomes "", which is no terrain."""
    names = np.array(given, object)
    for name in names.flat:
        if not isinstance(name, str | None):
            raise SettingsError(f"terrain holds {reprlib.repr(name)}; it must hold names, with '' or None for none.")
    return np.array([str(name or "") for name in names.flat], object).reshape(names.shape)


def checked_terrain(given: Any, shape: tuple[int, ...]) -> tuple[Names, list[str]]:
    """Takes a name for each cell, or a mask for each name. Returns the name of each cell, and all the names."""
    terrain = np.full(shape, "", object)
    if given is None:
        return terrain, []
    if not isinstance(given, Mapping):
        terrain[...] = _broadcast("terrain", checked_names(given), shape)
        return terrain, sorted(set(terrain.flat) - {""})
    for name, cells in given.items():
        if not isinstance(name, str) or not name:
            raise SettingsError(f"terrain has the key {reprlib.repr(name)}; each must be a name.")
        label = f"terrain[{name!r}]"
        terrain[_broadcast(label, checked_flags(label, cells), shape)] = str(name)
    return terrain, sorted(map(str, given))


def _broadcast(name: str, array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if array.shape not in ((), shape):
        raise SettingsError(f"{name} has shape {array.shape}; it must have that of walkable, {shape}.")
    return np.broadcast_to(array, shape)


def _culprit(name: str, array: NDArray[Any], bad: Flags) -> str:
    index, count = np.unravel_index(np.argmax(bad), bad.shape), np.count_nonzero(bad)
    others = f", and {count - 1:,} more cannot be used" if count > 1 else ""
    return f"{name}{[int(axis) for axis in index] or ''} is {array[index]}{others}"
