"""Turns points of the level into places among the cells, and back."""

import math
import reprlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.errors import QueryError, SettingsError
from navbake.queries.arguments import as_numbers, checked_point, checked_points
from navbake.settings import Agent, Point, Up
from navbake.support.arrays import Floats

_FIRST_CENTRE = 1.5
"""Where the centre of cell (0, 0) is among the kernels' cells, which have a closed ring round them."""
_FINEST_QUANTUM, _COARSEST_QUANTUM = 2.0**-36, 2.0**-14
_QUANTA_PER_SKIN = 32


@dataclass(frozen=True)
class Frame:
    """A spot is a place in the kernels' cells: x along a row, then y across the rows."""

    shape: tuple[int, int]
    cell_size: float
    origin: Point
    up: Up

    def __post_init__(self) -> None:
        if self._quantum > _COARSEST_QUANTUM or not 1e-12 <= self.cell_size <= 1e12 / max(self.shape):
            raise SettingsError(
                f"cell_size is {self.cell_size:g}; floats cannot tell such cells apart at the origin {self.origin}. "
                "Choose other units, or an origin nearer to zero."
            )

    @cached_property
    def plan(self) -> slice:
        """The axes of a point that columns and rows run along."""
        return slice(0, 3, 2) if self.up == "y" else slice(0, 2)

    @property
    def height_axis(self) -> int:
        return 1 if self.up == "y" else 2

    @property
    def ground(self) -> float:
        return self.origin[self.height_axis]

    @cached_property
    def headroom(self) -> float:
        """How far above the ground a shape or a point still counts as on it."""
        return max(Agent().height, self.cell_size)

    @cached_property
    def skin(self) -> float:
        return _QUANTA_PER_SKIN * self._quantum

    def spots(self, pairs: Floats) -> Floats:
        """They are rounded, so that a centre, a side or a corner is exactly one whatever the units."""
        quanta = np.rint((pairs - self._plan_origin) / (self.cell_size * self._quantum))
        spots: Floats = quanta * self._quantum + _FIRST_CENTRE
        return spots

    def pairs(self, spots: Floats) -> Floats:
        return (spots - _FIRST_CENTRE) * self.cell_size + self._plan_origin

    def lifted(self, pairs: Floats, height: float | None = None) -> Floats:
        """Plan pairs as points, on the ground unless a height is given."""
        points = np.empty((*pairs.shape[:-1], 3))
        points[..., self.plan], points[..., self.height_axis] = pairs, self.ground if height is None else height
        return points

    def answer(self, spots: NDArray[Any], in_pairs: bool) -> Floats:
        return self.pairs(spots) if in_pairs else self.lifted(self.pairs(spots))

    def unmoved(self, found: Floats, asked: Floats) -> Floats:
        """The pairs that were found, with each coordinate as it was asked where only `spots` has rounded it."""
        return np.where(np.abs(found - asked) <= self._quantum * self.cell_size, asked, found)

    def point(self, name: str, value: ArrayLike) -> tuple[Floats, bool]:
        """One checked point as (3,), and whether it was given as a pair."""
        numbers = as_numbers(value)
        if numbers is None or numbers.shape not in ((2,), (3,)):
            raise QueryError(f"{name} is {reprlib.repr(value)}; it must be two or three numbers, such as (0, 0).")
        in_pairs = len(numbers) == 2
        return np.array(checked_point(name, self.lifted(numbers) if in_pairs else numbers)), in_pairs

    def points(self, name: str, value: ArrayLike, *, allow_one: bool = False) -> tuple[Floats, bool]:
        """The same for (n, 3). Where one bare point is allowed, it stays (3,)."""
        numbers = as_numbers(value)
        if numbers is not None and numbers.shape == (0,):
            return np.empty((0, 3)), False
        if allow_one and (numbers is None or numbers.ndim < 2):
            return self.point(name, value)
        if numbers is None or numbers.ndim != 2 or numbers.shape[1] not in (2, 3):
            raise QueryError(f"{name} is {reprlib.repr(value)}; it must be rows of two or three numbers.")
        in_pairs = numbers.shape[1] == 2
        return checked_points(name, self.lifted(numbers) if in_pairs else numbers), in_pairs

    @cached_property
    def _plan_origin(self) -> Floats:
        return np.array(self.origin)[self.plan].copy()

    @cached_property
    def _quantum(self) -> float:
        """In cells, a power of two that is well above the rounding of any point on the grid."""
        farthest = float(np.abs(self._plan_origin).max()) / self.cell_size + max(self.shape)
        return max(_FINEST_QUANTUM, 16 * math.ulp(min(farthest, 1e300)))
