"""Checks the points and options that queries are given."""

import math
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError, SettingsError
from navbake.settings import LARGEST_COORDINATE, checked_count, checked_number
from navbake.support.arrays import Floats

_ARRAY = np.ndarray
_RANGE = f"coordinates must be finite, and within {LARGEST_COORDINATE:g}"


def as_numbers(value: object) -> Floats | None:
    """The value as an array of floats, or None if it holds anything else, such as text."""
    try:
        array = np.asarray(value)
        return array.astype(np.float64, copy=False) if array.dtype.kind in "fiuO" else None
    except (TypeError, ValueError, OverflowError):
        return None


def three_floats(value: Any) -> Sequence[float] | None:
    """A quick way for the commonest points: an array, a tuple or a list of three floats. Anything else gives None."""
    kind = type(value)
    if kind is _ARRAY and value.ndim == 1:
        value = value.tolist()
    elif kind is not tuple and kind is not list:
        return None
    return value if len(value) == 3 and type(value[0]) is type(value[1]) is type(value[2]) is float else None


def three_numbers(name: str, value: ArrayLike) -> Floats:
    """A point whose range is still to be checked."""
    point = as_numbers(value)
    if point is None or point.shape != (3,):
        raise QueryError(f"{name} is {reprlib.repr(value)}; it must be three numbers, such as (0, 0, 0).")
    return point


def checked_point(name: str, value: ArrayLike) -> tuple[float, float, float]:
    x, y, z = three_floats(value) or three_numbers(name, value).tolist()
    if not (abs(x) <= LARGEST_COORDINATE and abs(y) <= LARGEST_COORDINATE and abs(z) <= LARGEST_COORDINATE):
        raise QueryError(f"{name} is {(x, y, z)}; {_RANGE}.")
    return x, y, z


def checked_points(name: str, value: ArrayLike, *, allow_one: bool = False) -> Floats:
    """A new (n, 3) array. Where one bare point is allowed, it stays (3,)."""
    points = as_numbers(value)
    if points is None:
        raise QueryError(f"{name} is {reprlib.repr(value)}; it must be rows of three numbers.")
    if points.shape == (0,):
        return np.empty((0, 3))
    if allow_one and points.shape == (3,):
        return np.array(checked_point(name, points))
    if points.ndim != 2 or points.shape[1] != 3:
        raise QueryError(f"{name} has shape {points.shape}; it must be (n, 3): rows of three numbers.")
    if not np.abs(points).max(initial=0.0) <= LARGEST_COORDINATE:
        index = int(np.argmin((np.abs(points) <= LARGEST_COORDINATE).all(axis=1)))
        raise QueryError(f"{name}[{index}] is {tuple(points[index].tolist())}; {_RANGE}.")
    return np.array(points, order="C")


def paired(starts: Floats, goals: Floats, name: str = "goals") -> Floats:
    """Checked starts and goals as (n, 2, 3). Either may be one bare point that all share."""
    if starts.ndim == goals.ndim == 2 and len(starts) != len(goals):
        raise QueryError(f"There are {len(starts)} starts and {len(goals)} {name}; give as many of each.")
    return np.stack(np.broadcast_arrays(np.atleast_2d(starts), np.atleast_2d(goals)), axis=1)


def checked_points_or_pairs(name: str, value: ArrayLike) -> Floats:
    """One or more points as (n, 3), or plan pairs as (n, 2). Only a grid takes pairs."""
    points = as_numbers(value)
    if points is None or points.ndim not in (1, 2) or points.shape[-1] != 2:
        return checked_points(name, value, allow_one=True).reshape(-1, 3)
    if not np.abs(points).max(initial=0.0) <= LARGEST_COORDINATE:
        raise QueryError(f"{name} is {reprlib.repr(value)}; {_RANGE}.")
    return np.array(points).reshape(-1, 2)


def checked_point_or_pair(name: str, value: ArrayLike) -> tuple[float, ...]:
    """A point, or a plan pair."""
    point = as_numbers(value)
    if point is None or point.shape != (2,):
        return checked_point(name, value)
    return tuple(checked_points_or_pairs(name, value)[0].tolist())


def off_surface(name: str, point: ArrayLike) -> QueryError:
    shown = tuple(np.asarray(point).tolist())
    return QueryError(f"{name} is {shown}, which is off the surface; take its closest_point first.")


def checked_length(name: str, value: object) -> float:
    try:
        return min(checked_number(name, value, allow_zero=True), 4 * LARGEST_COORDINATE)
    except SettingsError as error:
        raise QueryError(str(error)) from None


def checked_limit(name: str, value: object) -> float:
    """A length or a cost that bounds a query. None and infinity set no bound."""
    return (
        math.inf if value is None or (isinstance(value, float) and value == math.inf) else checked_length(name, value)
    )


def lifted_pairs(value: ArrayLike, to_3d: Callable[[Floats], Floats | None]) -> tuple[ArrayLike, bool]:
    """Plan pairs as points, if `to_3d` takes (n, 2) pairs; anything else as it is. Also whether they were pairs."""
    numbers = as_numbers(value)
    if numbers is not None and numbers.ndim in (1, 2) and numbers.shape[-1] == 2:
        lifted = to_3d(numbers.reshape(-1, 2))
        if lifted is not None:
            return lifted.reshape(*numbers.shape[:-1], 3), True
    return value if numbers is None or numbers.shape[-1:] != (3,) else numbers, False


def checked_generator(name: str, seed: object) -> np.random.Generator:
    """The caller's own generator, or a new one: from a whole number, or for None from the system's entropy."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng(checked_count(name, seed, 0, QueryError))


def no_such_island(island: int, count: int) -> QueryError:
    return QueryError(f"island is {island}; it must be less than the number of islands, {count}.")
