"""Turns convex parts into the regions to cut from one base polygon, each an intersection of half-planes.

An obstacle's region is where it is within a body's height, grown by the radius. If that is not the same for the whole
polygon, as on a ramp, each detail triangle gets a region of its own.
"""

import math

import numpy as np

from navbake.geometry.arcs import ARC_STEP, ARC_VERTEX_RADIUS
from navbake.geometry.bvh import next_overlap
from navbake.geometry.clip import NO_TAG, Z, box_xy, clip_to_slab, doubled_area_xy, extent, scratch_polygons, set_vertex
from navbake.geometry.vectors import Pair, cross3, dot, minus, minus3, norm, orient2d, position, row, row_xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.query_mesh import DetailMesh
from navbake.support.arrays import Floats

LINE = layout(
    a="f8",  # The region is where a x + b y >= c for all its lines. (a, b) has length 1.
    b="f8",
    c="f8",
    box="4f8",  # This and the next two are set on a region's first line.
    area="i8",
    size="i8",
)
_HIT = layout(polygon="i8", part="i8")
_NONE, _SOME, _ALL = range(3)
_ARC_LINES = math.ceil(2 * math.pi / ARC_STEP) + 4
"""The most lines that the arcs of a region add, beyond two for each corner."""
_HAIRPIN = 3.0
"""Radians. A turn this sharp is the end of a flat part, which needs lines to close it even at radius 0."""

Rectangle = tuple[float, float, float, float]


def parts_by_polygon(parts: Records, detail: DetailMesh, first_polygon: int, config: CarveConfig) -> dict[int, Records]:
    """The base polygons from `first_polygon` on that the parts may touch, each with those parts."""
    hits = collect(_find_polygons, _HIT, 256, parts, detail, first_polygon, config)
    parts_of: dict[int, set[int]] = {}
    for polygon, part in hits.tolist():
        parts_of.setdefault(polygon, set()).add(part)
    sizes = parts["size"].tolist()
    return {
        polygon: parts.take([point for part in sorted(found) for point in range(part, part + sizes[part])])
        for polygon, found in parts_of.items()
    }


def make_clip_regions(parts: Records, detail: Floats, config: CarveConfig) -> Records:
    """The lines of the regions that the parts cover, on a polygon with these detail triangles."""
    footprint, spare = scratch_polygons(2, 2 * int(parts["size"].max()) + 8)
    return collect(_make_regions, LINE, 4 * len(parts) + 64, parts, detail, config, footprint, spare)


@helper
def _margin(part: Record, config: CarveConfig) -> float:
    """How far from a part its region may extend."""
    return ARC_VERTEX_RADIUS * part.radius + 4 * config.epsilon if part.is_grown else 0.0


@helper
def _box(parts: Records, first: int, size: int, margin: float) -> Rectangle:
    west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
    for index in range(first, first + size):
        point = parts[index]
        west, south, east, north = min(west, point.x), min(south, point.y), max(east, point.x), max(north, point.y)
    return west - margin, south - margin, east + margin, north + margin


@kernel
def covered_box(parts: Records, config: CarveConfig) -> Rectangle:
    """Round all that the parts of one shape may cover, in plan."""
    return _box(parts, 0, len(parts), _margin(parts[0], config) if len(parts) else 0.0)


@kernel
def _find_polygons(parts: Records, detail: DetailMesh, first_polygon: int, config: CarveConfig, out: Records) -> int:
    """Queries the BVH with each part's grown box, and writes a (polygon, part) pair for the hits."""
    tree, count, first = detail.tree, 0, 0
    while first < len(parts):
        margin = _margin(parts[first], config)
        west, south, east, north = _box(parts, first, parts[first].size, margin)
        low, high, rise = np.inf, -np.inf, margin * config.max_gradient
        for index in range(first, first + parts[first].size):
            low, high = min(low, parts[index].low - rise), max(high, parts[index].high + rise)
        leaf, latest = next_overlap(tree, 0, (west, south, low, east, north, high)), -1
        while leaf < len(tree):
            polygon = detail.owner[tree[leaf].item]
            if polygon != latest and polygon >= first_polygon and detail.polygons[polygon].base == polygon:
                hit, latest = out[min(count, len(out) - 1)], polygon
                hit.polygon, hit.part = latest, first
                count += 1
            leaf = next_overlap(tree, leaf + 1, (west, south, low, east, north, high))
        first += parts[first].size
    return count


@kernel
def _make_regions(
    parts: Records, detail: Floats, config: CarveConfig, footprint: Records, spare: Records, out: Records
) -> int:
    """Writes one region for a part whose heights hold all the ground near it, or else one per detail triangle."""
    count = first = 0
    while first < len(parts):
        part, margin = parts[first], _margin(parts[first], config)
        box = _box(parts, first, parts[first].size, margin)
        least, most = _ALL, _NONE
        for triangle in range(len(detail)):
            if _is_near(parts, first, box, margin, detail[triangle]):
                coverage = _clip_by_height(parts, first, detail[triangle], margin, footprint, spare)[0]
                least, most = min(least, coverage), max(most, coverage)
        for triangle in range(len(detail) if most != _NONE else 0):
            if not _is_near(parts, first, box, margin, detail[triangle]):
                continue
            coverage, corners = _clip_by_height(parts, first, detail[triangle], margin, footprint, spare)
            if coverage == _NONE:
                continue
            if count + 2 * corners + _ARC_LINES >= len(out):
                return len(out)
            start = count
            count = _add_grown(footprint, corners, part, config, out, count)
            if least != _ALL:
                count = _add_triangle_sides(detail[triangle], out, count)
            out[start].area, out[start].size = part.area, count - start
            out[start].box[0], out[start].box[1], out[start].box[2], out[start].box[3] = box
            if least == _ALL:
                break
        first += part.size
    return count


@helper
def _is_near(parts: Records, first: int, box: Rectangle, margin: float, triangle: Floats) -> bool:
    """False if the triangle has no area, or a separating axis puts it further than `margin` from the part."""
    west, south, east, north = box_xy(triangle)
    if west >= box[2] or east <= box[0] or south >= box[3] or north <= box[1] or doubled_area_xy(triangle) <= 0:
        return False
    for corner in range(3):
        start, end, deepest = row_xy(triangle, (corner + 2) % 3), row_xy(triangle, corner), -np.inf
        for index in range(first, first + parts[first].size):
            deepest = max(deepest, orient2d(start, end, position(parts[index])))
        if deepest <= -margin * norm(minus(end, start)):
            return False
    return True


@helper
def _clip_by_height(
    parts: Records, first: int, triangle: Floats, margin: float, footprint: Records, spare: Records
) -> tuple[int, int]:
    """Writes the footprint of a part, clipped to where the triangle's plane is within the part's heights.

    Returns how much of it is left (_NONE, _SOME or _ALL), and its vertex count.
    """
    part = parts[first]
    normal = cross3(minus3(row(triangle, 1), row(triangle, 0)), minus3(row(triangle, 2), row(triangle, 0)))
    slope_x, slope_y = -normal[0] / normal[2], -normal[1] / normal[2]
    for slot in range(part.size):
        point = parts[first + slot]
        height = triangle[0, 2] + slope_x * (point.x - triangle[0, 0]) + slope_y * (point.y - triangle[0, 1])
        set_vertex(footprint[slot], point.x, point.y, height - point.low, NO_TAG)
    thickness, rise = part.high - part.low, margin * norm((slope_x - part.slope_x, slope_y - part.slope_y))
    low, high = extent(footprint, part.size, Z)
    # Only the plane near the triangle counts: carried further, it may be far from the ground.
    near_low, near_high = np.inf, -np.inf
    for corner in range(3):
        x, y = triangle[corner, 0] - part.x, triangle[corner, 1] - part.y
        over = triangle[corner, 2] - part.low - part.slope_x * x - part.slope_y * y
        near_low, near_high = min(near_low, over - rise), max(near_high, over + rise)
    low, high = max(low, near_low), min(high, near_high)
    if low >= thickness or high <= 0:
        return _NONE, 0
    if low >= 0 and high <= thickness:
        return _ALL, part.size
    corners = clip_to_slab(footprint, part.size, Z, 0.0, thickness, spare, footprint)
    return (_SOME if corners else _NONE), corners


@helper
def add_line(out: Records, count: int, normal: Pair, point: Pair, clearance: float) -> int:
    """Appends the half-plane with this inward normal that holds a point, with `clearance` to spare."""
    out[count].a, out[count].b, out[count].c = normal[0], normal[1], dot(normal, point) - clearance
    return count + 1


@helper
def _add_triangle_sides(triangle: Floats, out: Records, count: int) -> int:
    for corner in range(3):
        x, y = row_xy(triangle, (corner + 2) % 3)
        a, b = y - triangle[corner, 1], triangle[corner, 0] - x
        count = add_line(out, count, (a / norm((a, b)), b / norm((a, b))), (x, y), 0.0)
    return count


@helper
def _add_grown(footprint: Records, corners: int, part: Record, config: CarveConfig, out: Records, count: int) -> int:
    """Appends the footprint's sides as lines. They are moved out by the part's radius, with tangents between."""
    is_grown = _margin(part, config) > 0
    first, clearance, before = count, part.radius + 2 * config.epsilon if is_grown else 0.0, (0.0, 0.0)
    # The first lap only finds the normal of the last side.
    for step in range(2 * corners):
        point, following = position(footprint[step % corners]), position(footprint[(step + 1) % corners])
        a, b = point[1] - following[1], following[0] - point[0]
        length = norm((a, b))
        if length > config.epsilon:
            normal = a / length, b / length
            if step >= corners:
                angle = math.acos(min(max(dot(before, normal), -1.0), 1.0))
                if is_grown and (part.radius or angle > _HAIRPIN):
                    count = _add_arc(out, count, before, angle, point, clearance)
                count = add_line(out, count, normal, point, clearance)
            before = normal
    if count == first:
        count = add_line(out, count, (1.0, 0.0), position(footprint[0]), clearance)
        count = _add_arc(out, count, (1.0, 0.0), 2 * math.pi, position(footprint[0]), clearance)
    return count


@helper
def _add_arc(out: Records, count: int, normal: Pair, angle: float, centre: Pair, clearance: float) -> int:
    """Appends the tangents between one normal and that normal turned left by `angle`."""
    (a, b), steps = normal, math.ceil(angle / ARC_STEP)
    for step in range(1, steps):
        cos, sin = math.cos(angle * step / steps), math.sin(angle * step / steps)
        count = add_line(out, count, (a * cos - b * sin, a * sin + b * cos), centre, clearance)
    return count
