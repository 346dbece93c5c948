"""Checks what a graph is made of."""

import reprlib
from collections.abc import Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.errors import QueryError, SettingsError
from navbake.queries.arguments import as_numbers, checked_points
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.specs import COST_RANGE


def checked_waypoints(points: Any) -> Floats:
    try:
        checked = checked_points("points", points)
    except QueryError as error:
        raise SettingsError(str(error)) from None
    if not len(checked):
        raise SettingsError("points is empty; a graph needs at least one.")
    return checked


def checked_indices(name: str, given: object, count: int, what: str) -> Ints:
    """An array of any shape. A negative index is refused, since it more often means "none" than "from the end"."""
    indices = as_numbers(list(given) if isinstance(given, Set | Iterator) else given)
    if indices is None:
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must hold indices of {what}.")
    bad = ~((indices >= 0) & (indices < count) & (indices == np.floor(indices)))
    if bad.any():
        raise SettingsError(f"{_first(name, indices, bad)}; there are {count} {what}, numbered from 0.")
    return indices.astype(np.int32)


def checked_edges(edges: object, points: int) -> Ints:
    pairs = as_numbers(list(edges) if isinstance(edges, Set | Iterator) else edges)
    if pairs is None or (pairs.shape != (0,) and pairs.shape[1:] != (2,)):
        raise SettingsError(
            f"edges is {reprlib.repr(edges)}; it must be pairs of indices. Give weights= and bidirectional= apart."
        )
    return checked_indices("edges", pairs.reshape(-1, 2), points, "points")


def checked_weights(given: object, shape: tuple[int, ...]) -> Floats:
    weights, (least, most) = as_numbers(given), COST_RANGE
    if weights is None or weights.shape not in ((), shape):
        raise SettingsError(f"weights is {reprlib.repr(given)}; it must be a number, or one for each edge.")
    if (bad := ~((least <= weights) & (weights <= most))).any():
        raise SettingsError(f"{_first('weights', weights, bad)}; it must be from {least:g} to {most:g}.")
    return np.array(np.broadcast_to(weights, shape))


def checked_directions(given: Any, count: int) -> Flags:
    flags = np.array(given, object)
    if flags.shape not in ((), (count,)) or not all(
        isinstance(flag, int | np.bool_) and flag in (0, 1) for flag in flags.flat
    ):
        raise SettingsError(f"bidirectional is {reprlib.repr(given)}; it must be True or False, or that for each edge.")
    return np.array(np.broadcast_to(flags, count), bool)


def _first(name: str, array: NDArray[Any], bad: Flags) -> str:
    index = np.unravel_index(np.argmax(bad), bad.shape)
    return f"{name}{[int(axis) for axis in index] or ''} is {array[index]:g}"
