"""Rasterizes a shape conservatively: it covers each cell that it overlaps, however little, but none that it touches."""

from typing import Any

import numpy as np
import shapely

from navbake.grid.cells import CellFootprint
from navbake.grid.frame import GridFrame
from navbake.shapes import Faces, Shape
from navbake.support.arrays import Flags, Floats
from navbake.surface.footprint import extrusion_of

_TOUCH = 1e-6
"""In cells. It lets a shape with rounded coordinates lie flush against a cell."""


def footprint_of(shape: Shape, blocks: bool, frame: GridFrame) -> CellFootprint | None:
    """None if it covers nothing."""
    core, radius = _outline_xy(shape, blocks, frame)
    if core is None or core.is_empty:
        return None
    core = shapely.transform(core, lambda xy: frame.to_grid(xy) - 1)
    bounds = np.reshape(core.bounds, (2, 2)) + np.array([[-radius], [radius]])
    (left, top), (right, bottom) = np.clip([np.floor(bounds[0]), np.ceil(bounds[1])], 0, frame.shape[::-1]).astype(int)
    y, x = np.mgrid[top:bottom, left:right] + 0.5
    covered = _under_disc(core.x - x, core.y - y, radius) if radius else _under_polygon(core, x, y)
    block = slice(int(top), int(bottom)), slice(int(left), int(right))
    return CellFootprint(block, covered) if covered.any() else None


def _outline_xy(shape: Shape, blocks: bool, frame: GridFrame) -> tuple[Any, float]:
    """A shapely geometry, or None if the shape is clear of the ground; and the radius that inflates it, in cells."""
    tolerance = _TOUCH * frame.cell_size
    if isinstance(shape, Faces):
        triangles = np.array(shape.triangles)
        near = np.abs(triangles[..., frame.height_axis] - frame.ground).min(axis=1) <= frame.headroom / 4
        polygons = shapely.polygons(triangles[near][..., frame.xy_axes])
        return shapely.union_all(polygons[shapely.area(polygons) > 0]), 0.0
    outline = extrusion_of(shape, frame.up)
    reaches = outline.top > frame.ground + (tolerance if blocks else -tolerance)
    if not (reaches and outline.bottom < frame.ground + frame.headroom - tolerance):
        return None, 0.0
    return outline.core, outline.radius / frame.cell_size


def _under_disc(dx: Floats, dy: Floats, radius: float) -> Flags:
    distances = np.hypot(np.maximum(np.abs(dx) - 0.5, 0), np.maximum(np.abs(dy) - 0.5, 0))
    return np.asarray(distances <= max(radius - _TOUCH, 0))


def _under_polygon(polygon: Any, x: Floats, y: Floats) -> Flags:
    """Which cells, given by their centres, a polygon overlaps. Only those near its edge are tested as squares."""
    near_edge = shapely.buffer(polygon.boundary, 0.75)
    shapely.prepare([polygon, near_edge])
    covered: Flags = shapely.contains_xy(polygon, x, y)
    near = ~covered & shapely.contains_xy(near_edge, x, y)
    x, y = x[near], y[near]
    half = 0.5 - min(_TOUCH, polygon.area / polygon.length / 2)  # So that the thinnest wall on a border still blocks.
    covered[near] = shapely.intersects(polygon, shapely.box(x - half, y - half, x + half, y + half))
    return covered
