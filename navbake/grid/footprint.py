"""The cells that a shape covers: those that it overlaps, however little. To touch a cell is not to cover it."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from navbake.grid.cells import Block
from navbake.grid.frame import Frame
from navbake.shapes import Faces, Shape
from navbake.support.arrays import Flags, Floats
from navbake.surface.footprint import outline_of

_TOUCH = 1e-6
"""In cells. It lets a shape with rounded coordinates lie flush against a cell."""


class Footprint(NamedTuple):
    block: Block
    covered: Flags


def footprint_of(shape: Shape, blocks: bool, frame: Frame) -> Footprint | None:
    """None if it covers nothing."""
    core, radius = _in_plan(shape, blocks, frame)
    if core is None or core.is_empty:
        return None
    core = shapely.transform(core, lambda pairs: frame.spots(pairs) - 1)
    bounds = np.reshape(core.bounds, (2, 2)) + np.array([[-radius], [radius]])
    (left, top), (right, bottom) = np.clip([np.floor(bounds[0]), np.ceil(bounds[1])], 0, frame.shape[::-1]).astype(int)
    y, x = np.mgrid[top:bottom, left:right] + 0.5
    covered = _under_disc(core.x - x, core.y - y, radius) if radius else _under_polygon(core, x, y)
    return Footprint((slice(int(top), int(bottom)), slice(int(left), int(right))), covered) if covered.any() else None


def _in_plan(shape: Shape, blocks: bool, frame: Frame) -> tuple[Any, float]:
    """A geometry, or None if the shape is clear of the ground; and the radius round it, in cells."""
    flush = _TOUCH * frame.cell_size
    if isinstance(shape, Faces):
        triangles = np.array(shape.triangles)
        near = np.abs(triangles[..., frame.height_axis] - frame.ground).min(axis=1) <= frame.headroom / 4
        polygons = shapely.polygons(triangles[near][..., frame.plan])
        return shapely.union_all(polygons[shapely.area(polygons) > 0]), 0.0
    outline = outline_of(shape, frame.up)
    reaches = outline.top > frame.ground + (flush if blocks else -flush)
    if not (reaches and outline.bottom < frame.ground + frame.headroom - flush):
        return None, 0.0
    return outline.core, outline.radius / frame.cell_size


def _under_disc(dx: Floats, dy: Floats, radius: float) -> Flags:
    gaps = np.hypot(np.maximum(np.abs(dx) - 0.5, 0), np.maximum(np.abs(dy) - 0.5, 0))
    return np.asarray(gaps <= max(radius - _TOUCH, 0))


def _under_polygon(polygon: Any, x: Floats, y: Floats) -> Flags:
    """Only the cells near its edge need more than a test of their centres."""
    rim = shapely.buffer(polygon.boundary, 0.75)
    shapely.prepare([polygon, rim])
    covered: Flags = shapely.contains_xy(polygon, x, y)
    near = ~covered & shapely.contains_xy(rim, x, y)
    x, y = x[near], y[near]
    half = 0.5 - min(_TOUCH, polygon.area / polygon.length / 2)  # So that the thinnest wall on a border still blocks.
    covered[near] = shapely.intersects(polygon, shapely.box(x - half, y - half, x + half, y + half))
    return covered
