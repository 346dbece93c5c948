"""Checks the arrays that a `Level` is made from, and gives read-only copies."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navbake.errors import LevelError
from navbake.support.arrays import Flags, Floats, Ints


def checked_vertices(vertices: ArrayLike) -> Floats:
    """A read-only copy, every coordinate finite."""
    points = np.array(_rows_of_three("vertices", vertices, "x, y and z"), np.float64, order="C")
    if not np.isfinite(points).all():
        first = int(np.argmin(np.isfinite(points).all(axis=1)))
        raise LevelError(
            f"vertex {first} is {tuple(points[first].tolist())}; a coordinate cannot be NaN or infinite. "
            "Mend or remove that vertex."
        )
    points.flags.writeable = False
    return points


def checked_faces(faces: ArrayLike, vertex_count: int) -> Ints:
    """A read-only copy, every index in range."""
    given = _rows_of_three("faces", faces, "the three vertex indices of a triangle")
    is_valid = (given >= 0) & (given < vertex_count)
    if given.dtype.kind == "f":
        is_valid &= given == np.floor(given)
    if not is_valid.all():
        first = int(np.argmin(is_valid.all(axis=1)))
        raise LevelError(
            f"face {first} is {tuple(given[first].tolist())}; "
            f"each index must be a whole number from 0 to {vertex_count - 1}."
        )
    indices = np.array(given, np.int32, order="C")
    indices.flags.writeable = False
    return indices


def checked_flags(unwalkable: ArrayLike | None, face_count: int) -> Flags:
    try:
        flags = np.zeros(face_count, np.bool_) if unwalkable is None else np.array(unwalkable)
    except (TypeError, ValueError):
        flags = np.empty(0)
    if flags.dtype != np.bool_ or flags.shape != (face_count,):
        raise LevelError(f"unwalkable must hold True or False for each of the {face_count} faces.")
    flags.flags.writeable = False
    return flags


def _rows_of_three(name: str, rows: ArrayLike, meaning: str) -> NDArray[np.float64 | np.int64]:
    requirement = f"it must be an (n, 3) array of numbers, each row {meaning}."
    try:
        array = np.asarray(rows)
    except (TypeError, ValueError):
        raise LevelError(f"{name} has rows of different lengths; {requirement}") from None
    if array.size == 0:
        raise LevelError(f"{name} is empty; a level needs at least one triangle.")
    if array.dtype.kind not in "iuf":
        raise LevelError(f"{name} holds values of type {array.dtype}; {requirement}")
    if array.ndim != 2 or array.shape[1] != 3:
        raise LevelError(f"{name} has shape {array.shape}; {requirement}")
    return array
