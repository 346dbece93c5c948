"""Checks what a crowd is given."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.errors import QueryError, SettingsError
from navbake.queries.arguments import as_numbers, checked_points
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.surface.backend import backend_of
from navbake.surface.surface import Surface

_LARGEST = 1e15
_MAY_BE_ZERO = ("radius", "neighbour_distance")
_MOST = {"max_neighbours": 2**16, "layers": 2**32 - 1, "mask": 2**32 - 1}
_LENGTHS = ("height", "max_speed", "acceleration", "arrival_radius", "horizon", "wall_horizon", "priority")
SETTINGS = (*_MAY_BE_ZERO, *_LENGTHS, *_MOST, "manual_links")


def checked_surface(surface: object) -> Surface:
    if not isinstance(surface, Surface):
        raise SettingsError(f"surface is {reprlib.repr(surface)}; it must be a NavMesh or a NavGrid.")
    return surface


def checked_count(name: str, value: object) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or value < 1:
        raise SettingsError(f"{name} is {reprlib.repr(value)}; it must be a whole number, 1 or more.")
    return int(value)


def checked_setting(name: str, value: Any, count: int) -> NDArray[Any]:
    """One value for all of `count` agents, or one each."""
    if name not in SETTINGS:
        raise SettingsError(f"An agent has no setting {name!r}. It has {', '.join(sorted(SETTINGS))}.")
    if name == "manual_links":
        values, wanted = np.asarray(value, object), "True or False"
        is_good = np.reshape([isinstance(each, bool | np.bool_) for each in values.flat], values.shape)
    else:
        numbers = as_numbers(value)
        values = np.array(np.nan) if numbers is None else numbers
        if name in _MOST:
            is_good, wanted = values == values.clip(0, _MOST[name]).round(), f"a whole number from 0 to {_MOST[name]}"
        elif name in _MAY_BE_ZERO:
            is_good, wanted = (values >= 0) & (values <= _LARGEST), "a finite number of 0 or more"
        else:
            is_good, wanted = (values > 0) & (values <= _LARGEST), "a finite number above 0"
    if values.shape not in ((), (count,)):
        raise SettingsError(f"{name} has shape {values.shape}; give one value, or one for each of {count} agents.")
    if not is_good.all():
        index = int(np.argmin(is_good))
        given = f"{name}[{index}] is {values[index]}" if values.ndim else f"{name} is {reprlib.repr(value)}"
        raise SettingsError(f"{given}; it must be {wanted}.")
    return values


def checked_vectors(name: str, value: ArrayLike, up: Up, plane: float | None) -> tuple[Floats, bool]:
    """(n, 3) rows or one bare row, and whether they were plan pairs. Pairs are lifted to `plane`, if there is one."""
    numbers = as_numbers(value)
    if plane is None or numbers is None or numbers.ndim not in (1, 2) or numbers.shape[-1] != 2:
        return checked_points(name, value, allow_one=True), False
    return checked_points(name, np.insert(numbers, "xyz".index(up), plane, axis=-1), allow_one=True), True


def plan_or_point(surface: Surface, name: str, value: ArrayLike) -> Floats:
    """A copy of a start or of goals, checked, and still in pairs if it was."""
    with backend_of(surface).lock:
        points, in_pairs = checked_vectors(name, value, surface.up, backend_of(surface).motion_queries().plane)
    if points.ndim != 1 and (name == "start" or not len(points)):
        raise QueryError(f"{name} has shape {np.shape(value)}; it must be one point.")
    return np.delete(points, "xyz".index(surface.up), axis=-1) if in_pairs else points


def one_each(name: str, rows: Floats, count: int) -> Floats:
    if rows.ndim == 2 and len(rows) not in (1, count):
        raise QueryError(f"There are {len(rows)} {name} for {count} agents; give one, or one each.")
    return np.array(np.broadcast_to(rows, (count, 3)), order="C")
