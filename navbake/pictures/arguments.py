"""Checks the paths, markers and patches that `draw` is given, in any of their forms, and turns them to Z up."""

import reprlib
from typing import Any

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.up_axis import to_z_up
from navbake.pictures.drawing import DrawnPath
from navbake.pictures.markers import Marker, Patch, checked_array
from navbake.queries.arguments import as_numbers
from navbake.queries.path import Path
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.support.formatting import decimal


def checked_paths(paths: Any, up: Up, height: float) -> tuple[DrawnPath, ...]:
    """`paths` is one or several, each a Path or its points. Plan pairs are put at `height`."""
    is_one = isinstance(paths, Path) or _has_axes(paths, 2)
    checked = []
    for path in [paths] if is_one else _listed("paths", paths):
        given = path.ground_points if isinstance(path, Path) else path
        rows = checked_array("A path", given, [(-1, 3), (-1, 2)], "a navbake.Path, or rows of points")
        checked.append(DrawnPath(_z_up(rows, up, height), _path_text(path) if isinstance(path, Path) else ""))
    return tuple(checked)


def checked_markers(markers: Any, up: Up, height: float) -> tuple[Marker, ...]:
    listed = [markers] if isinstance(markers, Marker) or _has_axes(markers, 1) else _listed("markers", markers)
    made = [marker if isinstance(marker, Marker) else Marker(marker) for marker in listed]
    return tuple(Marker(_z_up(marker.at, up, height), marker.text.replace("\n", " "), marker.colour) for marker in made)


def checked_patches(patches: Any, up: Up) -> tuple[Patch, ...]:
    listed = [patches] if isinstance(patches, Patch) else _listed("patches", patches)
    made = [patch if isinstance(patch, Patch) else Patch(patch) for patch in listed]
    return tuple(Patch(to_z_up(patch.triangles, up), patch.text, patch.colour) for patch in made)


def _has_axes(value: object, count: int) -> bool:
    """Whether it is a non-empty array of numbers with this many axes."""
    numbers = as_numbers(value) if isinstance(value, list | tuple | np.ndarray) else None
    return numbers is not None and numbers.ndim == count and numbers.size > 0


def _listed(name: str, given: Any) -> list[Any]:
    if given is not None and (not np.iterable(given) or isinstance(given, str | bytes)):
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must be a list.")
    return [] if given is None else list(given)


def _z_up(points: Floats, up: Up, height: float) -> Floats:
    return to_z_up(points if points.shape[-1] == 3 else np.insert(points, "xyz".index(up), height, axis=-1), up)


def _path_text(path: Path) -> str:
    if path.status == "off_surface":
        return "its start is off the surface"
    length = f"{decimal(path.length, 0.01)} long"
    return length if path.complete else f"{length}, ends {decimal(path.goal_distance, 0.01)} short"
