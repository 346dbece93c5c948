"""Turns a table of heights into triangles."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import LevelError, SettingsError
from navbake.level.labelled_geometry import without_unused
from navbake.level.size_limits import check_limit
from navbake.settings import LARGEST_COORDINATE, Up
from navbake.support.arrays import Flags, Floats, Ints


def heightmap_triangles(heights: ArrayLike, cell_size: float, origin: ArrayLike, up: Up) -> tuple[Floats, Ints]:
    """Vertices and faces: two faces between four samples, or one if a sample is a hole."""
    table, shift = _checked_heights(heights), _checked_origin(origin)
    if cell_size * max(table.shape) > LARGEST_COORDINATE:
        raise SettingsError(f"samples {cell_size:g} apart reach past {LARGEST_COORDINATE:g}. Put them closer.")
    faces = _faces(~np.isnan(table))
    if not len(faces):
        raise LevelError("the heightmap is all holes: no three neighbouring samples have a height. Fill some in.")
    samples, faces = without_unused(np.arange(table.size), faces if up == "y" else faces[:, ::-1])
    rows, columns = np.divmod(samples, table.shape[1])
    x, across, height = columns * cell_size, rows * cell_size, table[rows, columns]
    return np.column_stack((x, height, across) if up == "y" else (x, across, height)) + shift, faces


def check_heightmap_size(rows: int, columns: int) -> None:
    size = f"the heightmap has {columns:,} by {rows:,} samples"
    if min(rows, columns) < 2:
        raise LevelError(f"{size}; it needs at least 2 by 2.")
    check_limit("triangles", 2 * (rows - 1) * (columns - 1), size)


def _faces(is_ground: Flags) -> Ints:
    """They face up if Y is up."""
    index = np.arange(is_ground.size, dtype=np.int32).reshape(is_ground.shape)
    squares = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
    present = is_ground.ravel()
    # A diagonal that ends at a hole would lose both faces, so take the other one.
    turned = ~(present[squares[:, 0]] & present[squares[:, 2]])
    squares[turned] = np.roll(squares[turned], 1, axis=1)
    faces = squares[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    whole: Ints = faces[present[faces].all(axis=1)]
    return whole


def _checked_heights(heights: ArrayLike) -> Floats:
    """As floats, with NaN where they are masked."""
    requirement = "it must be a table of numbers by [row, column], with NaN for a hole."
    try:
        given: Any = np.ma.asarray(heights)
    except (TypeError, ValueError):
        raise LevelError(f"heights has rows of different lengths; {requirement}") from None
    if given.dtype.kind not in "iuf":
        raise LevelError(f"heights is {reprlib.repr(heights)}; {requirement}")
    if given.ndim != 2:
        raise LevelError(f"heights has shape {given.shape}; {requirement}")
    check_heightmap_size(*given.shape)
    table: Floats = np.asarray(given.astype(np.float64).filled(np.nan))
    for row, column in np.argwhere(np.abs(table) > LARGEST_COORDINATE)[:1]:
        raise LevelError(f"heights[{row}, {column}] is {table[row, column]:g}. If that means no data, make it NaN.")
    return table


def _checked_origin(origin: ArrayLike) -> Floats:
    try:
        point = np.asarray(origin, np.float64)
    except (TypeError, ValueError, OverflowError):
        point = np.empty(0)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise SettingsError(f"origin is {reprlib.repr(origin)}; it must be three finite numbers: x, y and z.")
    return point
