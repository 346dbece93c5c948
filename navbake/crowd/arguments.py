"""Checks a crowd's arguments, and converts points between the user's form and the Z-up frame."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.errors import QueryError, SettingsError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Records
from navbake.queries.arguments import as_numbers, checked_points
from navbake.settings import LARGEST_COORDINATE, Up
from navbake.support.arrays import Floats

_MAY_BE_ZERO = ("radius", "neighbour_distance")
_INTEGER_LIMITS = {"max_neighbours": 2**16, "layers": 2**32 - 1, "mask": 2**32 - 1}
_POSITIVE = ("height", "max_speed", "acceleration", "arrival_radius", "horizon", "wall_horizon", "priority")
_SETTINGS = (*_MAY_BE_ZERO, *_POSITIVE, *_INTEGER_LIMITS, "manual_links")


def checked_setting(name: str, value: Any, count: int) -> NDArray[Any]:
    """Checks a setting of `count` agents, which is one value for all or one for each."""
    if name not in _SETTINGS:
        raise SettingsError(f"An agent has no setting {name!r}. It has {', '.join(sorted(_SETTINGS))}.")
    if name == "manual_links":
        values, wanted = np.asarray(value, object), "True or False"
        is_good = np.reshape([isinstance(each, bool | np.bool_) for each in values.flat], values.shape)
    else:
        numbers = as_numbers(value)
        values = np.array(np.nan) if numbers is None else numbers
        if name in _INTEGER_LIMITS:
            limit = _INTEGER_LIMITS[name]
            is_good, wanted = values == values.clip(0, limit).round(), f"a whole number from 0 to {limit}"
        elif name in _MAY_BE_ZERO:
            is_good, wanted = (values >= 0) & (values <= LARGEST_COORDINATE), "a finite number of 0 or more"
        else:
            is_good, wanted = (values > 0) & (values <= LARGEST_COORDINATE), "a finite number above 0"
    if values.shape not in ((), (count,)):
        raise SettingsError(f"{name} has shape {values.shape}; give one value, or one for each of {count} agents.")
    if not is_good.all():
        index = int(np.argmin(is_good))
        given = f"{name}[{index}] is {values[index]}" if values.ndim else f"{name} is {reprlib.repr(value)}"
        raise SettingsError(f"{given}; it must be {wanted}.")
    return values


def checked_vectors(name: str, value: ArrayLike, up: Up, plane: float | None) -> tuple[Floats, bool]:
    """(n, 3) or (3,) in the level's frame, and whether they were 2D pairs. Pairs need a `plane`, as their height."""
    numbers = as_numbers(value)
    if plane is None or numbers is None or numbers.ndim not in (1, 2) or numbers.shape[-1] != 2:
        return checked_points(name, value, allow_one=True), False
    return checked_points(name, np.insert(numbers, "xyz".index(up), plane, axis=-1), allow_one=True), True


class CrowdFrame:
    """Converts the user's points to the Z-up frame, and back: to the level's frame, or to 2D pairs if `in_pairs`."""

    def __init__(self, up: Up, plane: float | None) -> None:
        self.up, self.plane, self.in_pairs = up, plane, False

    def checked(self, name: str, value: ArrayLike, count: int, is_velocity: bool = False) -> Floats:
        """(count, 3) in the Z-up frame, from one point or velocity for all agents, or one for each."""
        rows, _ = checked_vectors(name, value, self.up, 0.0 if is_velocity and self.plane is not None else self.plane)
        if rows.ndim == 2 and len(rows) not in (1, count):
            raise QueryError(f"There are {len(rows)} {name} for {count} agents; give one, or one each.")
        return to_z_up(np.broadcast_to(rows, (count, 3)), self.up)

    def user_fields(self, records: Records, *fields: str) -> Floats:
        """The user's form of the vector that two or three fields of each record hold in the Z-up frame."""
        vectors = np.zeros((len(records), 3))
        for axis, name in enumerate(fields):
            vectors[:, axis] = records[name]
        return self.user_points(from_z_up(vectors, self.up))

    def user_points(self, points: Floats) -> Floats:
        """The user's form of points in the level's frame."""
        return np.delete(points, "xyz".index(self.up), axis=-1) if self.in_pairs else points
