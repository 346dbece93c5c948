"""Gathers a drawing from a surface and what users add to it."""

import math
import reprlib
from typing import Any

import numpy as np

from navbake.arrays import Floats
from navbake.errors import SettingsError
from navbake.geometry.frame import to_inner
from navbake.pictures.drawing import Jump, Pin, Solid, Stain, Trail
from navbake.pictures.notes import Marker, Patch, checked_array
from navbake.pictures.words import figure
from navbake.queries.path import Path
from navbake.queries.points import as_numbers
from navbake.settings import Up
from navbake.shapes import Box, Cylinder, Prism
from navbake.surface.handles import Link, Obstacle

_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)


def solid_of(obstacle: Obstacle, up: Up) -> Solid:
    shape = obstacle.shape
    if isinstance(shape, Box):
        centre, half = to_inner(np.array([shape.center, shape.half_extents]), up)
        corners = np.array([1, -1, -1, 1]) * half[0] + np.array([1j, 1j, -1j, -1j]) * abs(half[1])
        rings = [_around(centre, corners * np.exp(1j * math.radians(shape.yaw)))]
        bottom, top = centre[2] - half[2], centre[2] + half[2]
    elif isinstance(shape, Cylinder):
        base = to_inner(np.array(shape.base), up)
        rings, bottom, top = [_around(base, shape.radius * _CIRCLE)], base[2], base[2] + shape.height
    else:
        assert isinstance(shape, Prism)
        rings = [np.array(ring) * (1, -1 if up == "y" else 1) for ring in (shape.outline, *shape.holes)]
        bottom, top = shape.bottom, shape.top
    return Solid(obstacle.name, obstacle.enabled, rings, float(bottom), float(top))


def jump_of(link: Link, up: Up) -> Jump:
    return Jump(
        link.name, link.enabled, link.attached, link.bidirectional, to_inner(np.array([link.start, link.end]), up)
    )


def trails_of(paths: Any, up: Up, height: float) -> tuple[Trail, ...]:
    """`paths` is one or several, each a Path or its points. Plan pairs are put at `height`."""
    is_one = isinstance(paths, Path) or _has_axes(paths, 2)
    trails = []
    for path in [paths] if is_one else _listed("paths", paths):
        given = path.ground_points if isinstance(path, Path) else path
        rows = checked_array("A path", given, [(-1, 3), (-1, 2)], "a navbake.Path, or rows of points")
        trails.append(Trail(_inner(rows, up, height), _path_text(path) if isinstance(path, Path) else ""))
    return tuple(trails)


def pins_of(markers: Any, up: Up, height: float) -> tuple[Pin, ...]:
    listed = [markers] if isinstance(markers, Marker) or _has_axes(markers, 1) else _listed("markers", markers)
    made = [marker if isinstance(marker, Marker) else Marker(marker) for marker in listed]
    return tuple(Pin(_inner(marker.at, up, height), marker.text.replace("\n", " "), marker.colour) for marker in made)


def stains_of(patches: Any, up: Up) -> tuple[Stain, ...]:
    listed = [patches] if isinstance(patches, Patch) else _listed("patches", patches)
    made = [patch if isinstance(patch, Patch) else Patch(patch) for patch in listed]
    return tuple(Stain(to_inner(patch.triangles, up), patch.text, patch.colour) for patch in made)


def _around(centre: Floats, offsets: Any) -> Floats:
    return np.asarray(centre[:2] + np.column_stack([offsets.real, offsets.imag]))


def _has_axes(value: object, count: int) -> bool:
    """Whether it is numbers, nested this deep."""
    numbers = as_numbers(value) if isinstance(value, list | tuple | np.ndarray) else None
    return numbers is not None and numbers.ndim == count and numbers.size > 0


def _listed(name: str, given: Any) -> list[Any]:
    if given is not None and (not np.iterable(given) or isinstance(given, str | bytes)):
        raise SettingsError(f"{name} is {reprlib.repr(given)}; it must be a list.")
    return [] if given is None else list(given)


def _inner(points: Floats, up: Up, height: float) -> Floats:
    return to_inner(points if points.shape[-1] == 3 else np.insert(points, "xyz".index(up), height, axis=-1), up)


def _path_text(path: Path) -> str:
    if path.status == "off_surface":
        return "its start is off the surface"
    length = f"{figure(path.length)} long"
    return length if path.complete else f"{length}, ends {figure(path.goal_distance)} short"
