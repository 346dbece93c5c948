"""Converts between the level's frame and grid coordinates, and checks the points that users give."""

import math
import reprlib
from collections.abc import Sequence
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
"""The grid coordinates of the centre of cell (0, 0), since the kernels' cells are padded with a closed ring."""
_FINEST_QUANTUM, _COARSEST_QUANTUM = 2.0**-36, 2.0**-14
_QUANTA_PER_SKIN = 32


def point_in_3d(point: Sequence[float], up: Up, height: float) -> Point:
    """A plan pair at this height. A point of three numbers stays as it is."""
    axis = "xyz".index(up)
    x, y, z = (*point[:axis], height, *point[axis:]) if len(point) == 2 else point
    return x, y, z


@dataclass(frozen=True)
class GridFrame:
    """Grid coordinates (`coords`) are the kernels': in cells, x along a row. `xy` is a plan pair of the level."""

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
    def xy_axes(self) -> slice:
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
        """In cells: how far inside its cell a snapped point lies."""
        return _QUANTA_PER_SKIN * self._quantum

    def to_grid(self, points: Floats) -> Floats:
        """Takes (..., 2) or (..., 3). It rounds, so that a cell's centre, side or corner is exact in any units."""
        xy = points if points.shape[-1] == 2 else points[..., self.xy_axes]
        quanta: Floats = np.rint((xy - self._origin_xy) / (self.cell_size * self._quantum))
        return quanta * self._quantum + _FIRST_CENTRE

    def to_xy(self, coords: Floats) -> Floats:
        return (coords - _FIRST_CENTRE) * self.cell_size + self._origin_xy

    def to_3d(self, xy: Floats, height: float | None = None) -> Floats:
        """Plan pairs as points, on the ground unless a height is given."""
        points = np.empty((*xy.shape[:-1], 3))
        points[..., self.xy_axes], points[..., self.height_axis] = xy, self.ground if height is None else height
        return points

    def to_level(self, coords: NDArray[Any]) -> Floats:
        return self.to_3d(self.to_xy(coords))

    def unrounded(self, found: Floats, asked: Floats) -> Floats:
        """The plan pairs that were found, with the coordinates that were asked wherever only `to_grid` changed them."""
        return np.where(np.abs(found - asked) <= self._quantum * self.cell_size, asked, found)

    def checked_point(self, name: str, value: ArrayLike) -> tuple[Floats, bool]:
        """One checked point as (3,), and whether it was given as a pair."""
        numbers = as_numbers(value)
        if numbers is None or numbers.shape not in ((2,), (3,)):
            raise QueryError(f"{name} is {reprlib.repr(value)}; it must be two or three numbers, such as (0, 0).")
        is_2d = len(numbers) == 2
        return np.array(checked_point(name, self.to_3d(numbers) if is_2d else numbers)), is_2d

    def checked_points(self, name: str, value: ArrayLike, *, allow_one: bool = False) -> tuple[Floats, bool]:
        """The same for (n, 3). Where one bare point is allowed, it stays (3,)."""
        numbers = as_numbers(value)
        if numbers is not None and numbers.shape == (0,):
            return np.empty((0, 3)), False
        if allow_one and (numbers is None or numbers.ndim < 2):
            return self.checked_point(name, value)
        if numbers is None or numbers.ndim != 2 or numbers.shape[1] not in (2, 3):
            raise QueryError(f"{name} is {reprlib.repr(value)}; it must be rows of two or three numbers.")
        is_2d = numbers.shape[1] == 2
        return checked_points(name, self.to_3d(numbers) if is_2d else numbers), is_2d

    @cached_property
    def _origin_xy(self) -> Floats:
        return np.array(self.origin)[self.xy_axes].copy()

    @cached_property
    def _quantum(self) -> float:
        """In cells, a power of two that is well above the rounding of any point on the grid."""
        farthest = float(np.abs(self._origin_xy).max()) / self.cell_size + max(self.shape)
        return max(_FINEST_QUANTUM, 16 * math.ulp(min(farthest, 1e300)))
