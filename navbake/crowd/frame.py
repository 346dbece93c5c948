"""Turns a user's points into the inner frame, and back into the form that they came in."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.arguments import checked_vectors, one_each
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Records
from navbake.settings import Up
from navbake.support.arrays import Floats


class Frame:
    def __init__(self, up: Up, plane: float | None) -> None:
        self.up, self.plane = up, plane
        self.in_pairs = False
        """Whether answers are plan pairs."""

    def points(self, name: str, value: ArrayLike, count: int) -> Floats:
        """(count, 3), from one point or one each."""
        return to_z_up(one_each(name, checked_vectors(name, value, self.up, self.plane)[0], count), self.up)

    def vectors(self, name: str, value: ArrayLike, count: int) -> Floats:
        level = None if self.plane is None else 0.0
        return to_z_up(one_each(name, checked_vectors(name, value, self.up, level)[0], count), self.up)

    def outward(self, records: Records, *fields: str) -> Floats:
        """Two or three fields of each record, as a new array."""
        inner = np.zeros((len(records), 3))
        for axis, name in enumerate(fields):
            inner[:, axis] = records[name]
        return self.shown(from_z_up(inner, self.up))

    def shown(self, points: Floats) -> Floats:
        """Points in the level's frame, as the user takes them."""
        return np.delete(points, "xyz".index(self.up), axis=-1) if self.in_pairs else points
