"""A blocker seen from above, for the checks that need no carving."""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from navbake.arrays import Flags, Floats
from navbake.settings import Up
from navbake.shapes import Box, Cylinder, Prism, Shape


class Outline(NamedTuple):
    """All that lies within `radius` of a shapely geometry of plan pairs, between two heights."""

    core: Any
    radius: float
    bottom: float
    top: float
    up: Up

    def holds(self, points: Floats) -> Flags:
        heights = points[:, _height_axis(self.up)]
        within = shapely.dwithin(self.core, shapely.points(in_plan(points, self.up)), self.radius)
        return np.asarray(within & (self.bottom <= heights) & (heights <= self.top))

    def misses(self, trail: Any, margin: float) -> bool:
        return not shapely.dwithin(trail, self.core, self.radius + margin)


def outline_of(shape: Shape, up: Up) -> Outline:
    axis = _height_axis(up)
    if isinstance(shape, Cylinder):
        bottom = shape.base[axis]
        return Outline(
            shapely.Point(in_plan(np.array(shape.base), up)), shape.radius, bottom, bottom + shape.height, up
        )
    if isinstance(shape, Prism):
        return Outline(shapely.Polygon(shape.outline, shape.holes), 0.0, shape.bottom, shape.top, up)
    assert isinstance(shape, Box)
    angle = math.radians(-shape.yaw if up == "y" else shape.yaw)  # About Y, a turn takes z towards x.
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * in_plan(np.array(shape.half_extents), up)
    middle, half = shape.center[axis], shape.half_extents[axis]
    core = shapely.Polygon(corners @ turn + in_plan(np.array(shape.center), up))
    return Outline(core, 0.0, middle - half, middle + half, up)


def trail_of(points: Floats, segments: Floats, up: Up) -> Any:
    """Points, (n, 3), and segments, (n, 2, 3), as one geometry in plan."""
    lines = in_plan(segments, up)
    is_point = (lines[:, 0] == lines[:, 1]).all(axis=1)
    spots = shapely.points(np.concatenate([in_plan(points, up), lines[is_point, 0]]))
    return shapely.GeometryCollection([*spots, *shapely.linestrings(lines[~is_point])])


def in_plan(points: Floats, up: Up) -> Floats:
    return points[..., ::2] if up == "y" else points[..., :2]


def _height_axis(up: Up) -> int:
    return 1 if up == "y" else 2
