"""The footprint of an obstacle as a shapely geometry, for tests that need no carving. Lengths are the level's."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from navbake.geometry.vectors import row_xy, segment_distance
from navbake.jit import kernel
from navbake.settings import Up
from navbake.shapes import Box, Cylinder, Prism, Shape
from navbake.support.arrays import Flags, Floats

Circle = tuple[float, float, float]
"""Its centre in plan, and its radius."""


class Extrusion(NamedTuple):
    """All that lies within `radius` of a shapely geometry of plan pairs, between two heights."""

    core: Any
    radius: float
    bottom: float
    top: float
    up: Up

    def contains(self, points: Floats) -> Flags:
        heights = points[:, _height_axis(self.up)]
        within = shapely.dwithin(self.core, shapely.points(to_xy(points, self.up)), self.radius)
        return np.asarray(within & (self.bottom <= heights) & (heights <= self.top))

    def misses(self, lines: Any, margin: float) -> bool:
        return not shapely.dwithin(lines, self.core, self.radius + margin)


def extrusion_of(shape: Shape, up: Up) -> Extrusion:
    axis = _height_axis(up)
    if isinstance(shape, Cylinder):
        bottom = shape.base[axis]
        return Extrusion(
            shapely.Point(to_xy(np.array(shape.base), up)), shape.radius, bottom, bottom + shape.height, up
        )
    if isinstance(shape, Prism):
        return Extrusion(shapely.Polygon(shape.outline, shape.holes), 0.0, shape.bottom, shape.top, up)
    assert isinstance(shape, Box)
    angle = math.radians(-shape.yaw if up == "y" else shape.yaw)  # About Y, a turn takes z towards x.
    rotation = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * to_xy(np.array(shape.half_extents), up)
    middle, half = shape.center[axis], shape.half_extents[axis]
    core = shapely.Polygon(corners @ rotation + to_xy(np.array(shape.center), up))
    return Extrusion(core, 0.0, middle - half, middle + half, up)


class RouteLines(NamedTuple):
    """The end points and path segments of a route, in plan."""

    geometry: Any
    segments: Floats
    """The same as (n, 2, 2), with each point as a segment of no length."""

    def is_clear_of(self, shape: Shape, circle: Circle, up: Up, margin: float) -> bool:
        """Whether the shape keeps `margin` away. Its bounding circle settles most cases, and is faster than shapely."""
        x, y, radius = circle
        return _distance_to(self.segments, x, y) > radius + margin or extrusion_of(shape, up).misses(
            self.geometry, margin
        )


@kernel
def _distance_to(segments: Floats, x: float, y: float) -> float:
    """The distance in plan from a point to the nearest of (n, 2, 2) segments."""
    least = math.inf
    for each in segments:
        least = min(least, segment_distance((x, y), row_xy(each, 0), row_xy(each, 1)))
    return least


def bounding_circle(shape: Shape, up: Up) -> Circle:
    across = 3 - _height_axis(up)
    if isinstance(shape, Cylinder):
        return shape.base[0], shape.base[across], shape.radius
    if isinstance(shape, Box):
        return shape.center[0], shape.center[across], math.hypot(shape.half_extents[0], shape.half_extents[across])
    assert isinstance(shape, Prism)
    x, y = shape.outline[0]
    return x, y, max(math.dist((x, y), corner) for corner in shape.outline)


def route_lines(points: Floats, segments: Floats, up: Up) -> RouteLines:
    """Of points, (n, 3), and segments, (n, 2, 3)."""
    lines = to_xy(segments, up)
    is_point = (lines[:, 0] == lines[:, 1]).all(axis=1)
    dots = shapely.points(np.concatenate([to_xy(points, up), lines[is_point, 0]]))
    geometry = shapely.GeometryCollection([*dots, *shapely.linestrings(lines[~is_point])])
    return RouteLines(geometry, np.concatenate([lines, np.repeat(to_xy(points, up)[:, None], 2, axis=1)]).copy())


def to_xy(points: Floats, up: Up) -> Floats:
    return points[..., ::2] if up == "y" else points[..., :2]


def _height_axis(up: Up) -> int:
    return 1 if up == "y" else 2
