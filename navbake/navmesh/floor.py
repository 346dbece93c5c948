"""Picks one floor of a mesh, for the outputs that are flat."""

import math
import reprlib

import numpy as np

from navbake.errors import SettingsError
from navbake.geometry.clip_box import clip_to_box
from navbake.geometry.floors import FLOOR_TOLERANCE, find_floors, floor_of
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import owners
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints, Longs
from navbake.support.formatting import decimal, listed


def floor_triangles(data: MeshData, islands: Ints, agent: Agent | None, floor_at: object) -> tuple[Floats, Ints]:
    """The ground of a floor in the Z-up frame, and the polygon of each triangle.

    A floor is a band of height, as in a picture, without the islands that come nowhere near `floor_at`, such as the
    tops of walls. With None it is all the ground, which must then be one band.
    """
    is_number = isinstance(floor_at, int | float | np.integer | np.floating) and not isinstance(floor_at, bool)
    height = float(floor_at) if is_number else math.nan  # type: ignore[arg-type]
    if floor_at is not None and not math.isfinite(height):
        raise SettingsError(f"floor_at is {reprlib.repr(floor_at)}; it must be the height of a floor.")
    triangles, polygons, headroom = data.detail_triangles, owners(data.detail_start), (agent or Agent()).height
    floors = find_floors(triangles, headroom)
    if floor_at is None or not len(triangles):
        if len(floors) > 1:
            found = listed([decimal(_main_height(_between(triangles, *floor[:2])[0]), 0.01) for floor in floors])
            raise SettingsError(f"The mesh has floors at the heights {found}. Choose one by floor_at= (--floor-at).")
        return triangles, polygons
    floor = floors[floor_of(floors, height + headroom * FLOOR_TOLERANCE)]
    triangles, source = _between(triangles, floor.low, floor.high)
    polygons, heights = polygons[source], triangles[..., 2]
    distances = np.abs(np.clip(height, heights.min(axis=1), heights.max(axis=1)) - height)
    if distances.min() > headroom:
        raise SettingsError(
            f"floor_at is {height:g}; the mesh has no ground within {headroom:g} of that height. The nearest floor is "
            f"at {decimal(_main_height(triangles), 0.01)}."
        )
    is_near = distances <= max(headroom / 2, distances.min() + headroom * FLOOR_TOLERANCE)
    kept = np.isin(islands[polygons], islands[polygons[is_near]])
    return triangles[kept], polygons[kept]


def _between(triangles: Floats, low: float, high: float) -> tuple[Floats, Longs]:
    return clip_to_box(triangles, np.array([(-math.inf, -math.inf, low), (math.inf, math.inf, high)]))


def _main_height(triangles: Floats) -> float:
    """The median height, by area."""
    heights = triangles[..., 2].mean(axis=1)
    return float(np.quantile(heights, 0.5, weights=np.abs(doubled_areas(triangles)), method="inverted_cdf"))
