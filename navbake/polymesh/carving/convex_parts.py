"""Decomposes a shape into parts that are convex in plan, each with the range of ground heights that it applies to."""

import math

import numpy as np

from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import normals_of
from navbake.jit.records import Records, layout
from navbake.polymesh.carving.tolerances import ROUNDNESS, CarveConfig
from navbake.settings import Up
from navbake.shapes import Box, CarveShape, Cylinder, Faces, Prism, Shape
from navbake.support.arrays import Floats

OBSTACLE = -1
PART_POINT = layout(
    x="f8",
    y="f8",
    low="f8",  # The part applies to ground between these heights, here.
    high="f8",
    slope_x="f8",  # How both rise across the part.
    slope_y="f8",
    radius="f8",  # By which it is grown.
    area="i8",  # The key of the area, or OBSTACLE.
    is_grown="i8",  # 1 if it is, even by 0. Not a byte: padding would spoil a sort by bytes.
    size="i8",  # The number of points in its part. They follow each other, counter-clockwise.
)


def make_parts(carve_shape: CarveShape, key: int, up: Up, config: CarveConfig) -> Records:
    """An obstacle applies to ground up to a body's height below it, and an area to ground up to a step below it."""
    shape, blocks = carve_shape.shape, carve_shape.blocks
    radius = config.radius if blocks else carve_shape.margin
    if isinstance(shape, Faces):
        parts = _face_parts(to_z_up(np.array(shape.triangles), up), config, blocks)
    else:
        outlines, bottom, top = _prism_parts(shape, up, radius)
        sizes = [len(outline) for outline in outlines]
        parts = np.zeros(sum(sizes), PART_POINT)
        parts["x"], parts["y"] = np.concatenate(outlines).T
        parts["low"], parts["high"], parts["size"] = bottom, top, np.repeat(sizes, sizes)
    parts["area"] = OBSTACLE if blocks and not carve_shape.marks else key
    parts["radius"], parts["is_grown"] = radius, blocks or radius > 0
    if blocks:
        under, over = config.height - config.touch_tolerance, -config.touch_tolerance
    elif isinstance(shape, Faces):
        # Within its margin it follows stairs, but not as far as the next floor.
        rise = min(config.climb + radius * config.max_gradient, config.floor_spacing / 2) if radius else 0.0
        under = over = max(config.detail_error, rise)
    else:
        under, over = config.climb + config.touch_tolerance, config.touch_tolerance
    parts["low"] -= under
    parts["high"] += over
    return parts


def prism_box(shape: Shape, up: Up, radius: float) -> Floats:
    """(6,): the lowest and the highest corner of the box round an obstacle, in the Z-up frame."""
    outlines, bottom, top = _prism_parts(shape, up, radius)
    x, y = np.concatenate(outlines).T.tolist()
    return np.array([min(x), min(y), bottom, max(x), max(y), top])


def prism_triangles(shape: Shape, up: Up, radius: float) -> Floats:
    """(n, 3, 3): the sides, tops and bottoms of the convex parts of an obstacle, in the Z-up frame."""
    outlines, bottom, top = _prism_parts(shape, up, radius)
    triangles = []
    for outline in outlines:
        low, high = (np.column_stack([outline, np.full(len(outline), height)]) for height in (bottom, top))
        here, there = np.arange(len(outline)), np.arange(1, len(outline) + 1) % len(outline)
        triangles += [(low, low[there], high), (low[there], high[there], high)]
        triangles += [(ring[0 * here[2:]], ring[1:-1], ring[2:]) for ring in (low, high)]
    return np.concatenate([np.stack(corners, axis=1) for corners in triangles])


def _prism_parts(shape: Shape, up: Up, radius: float) -> tuple[list[Floats], float, float]:
    """Convex outlines, and the heights of the bottom and the top."""
    if isinstance(shape, Box):
        centre, half = to_z_up(np.array([shape.center, shape.half_extents]), up)
        cos, sin = math.cos(math.radians(shape.yaw)), math.sin(math.radians(shape.yaw))
        corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * np.abs(half[:2])
        return [centre[:2] + corners @ np.array([[cos, sin], [-sin, cos]])], centre[2] - half[2], centre[2] + half[2]
    if isinstance(shape, Cylinder):
        base = to_z_up(np.array(shape.base), up)
        return [base[:2] + _round_outline(shape.radius, radius)], base[2], base[2] + shape.height
    if isinstance(shape, Prism):
        rings = [np.array(ring) * (1, -1 if up == "y" else 1) for ring in (shape.outline, *shape.holes)]
        return _convex_pieces(rings), shape.bottom, shape.top
    raise TypeError(f"{shape!r} is no known shape.")


def _round_outline(radius: float, clearance: float) -> Floats:
    """A polygon round a circle, with enough sides that, once grown, its error is that of any other round corner."""
    excess = max((ARC_VERTEX_RADIUS - 1) * clearance, ROUNDNESS * radius) / (radius + clearance)
    sides = 4 * math.ceil(math.pi / math.acos(1 / (1 + excess)) / 4)
    angles = (np.arange(sides) + 0.5) * 2 * math.pi / sides
    corner = radius / math.cos(math.pi / sides)
    return np.column_stack([corner * np.cos(angles), corner * np.sin(angles)])


def _convex_pieces(rings: list[Floats]) -> list[Floats]:
    import shapely

    polygon = shapely.Polygon(rings[0], rings[1:])
    hull = polygon.convex_hull
    pieces = hull if hull.area <= polygon.area * (1 + 1e-12) else shapely.constrained_delaunay_triangles(polygon)
    outlines = shapely.get_exterior_ring(shapely.orient_polygons(shapely.get_parts(pieces)))
    return [shapely.get_coordinates(outline)[:-1] for outline in outlines]


def _face_parts(triangles: Floats, config: CarveConfig, blocks: bool) -> Records:
    """A vertical face has no ground on it, but blocks between its lowest and highest point."""
    normal = normals_of(triangles)
    triangles = np.where(normal[:, 2, None, None] < 0, triangles[:, ::-1], triangles)
    vertical = np.abs(normal[:, 2]) <= config.epsilon * np.ptp(triangles, axis=1).max(axis=1)
    parts = np.zeros(triangles.shape[:2], PART_POINT)
    parts["x"], parts["y"], heights = triangles.transpose(2, 0, 1)
    parts["low"] = np.where(vertical[:, None], heights.min(axis=1, keepdims=True), heights)
    parts["high"] = np.where(vertical[:, None], heights.max(axis=1, keepdims=True), heights)
    slopes = -normal[:, :2] / np.where(vertical, np.inf, normal[:, 2])[:, None]
    parts["slope_x"], parts["slope_y"], parts["size"] = slopes[:, :1], slopes[:, 1:], 3
    return parts.compress(blocks | ~vertical, axis=0).ravel()
