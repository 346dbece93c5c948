"""What the parts take from one baked polygon, as convex regions that are given by their lines.

An obstacle takes the ground within the radius of where it is in a body's way. Where that is not the same for all of
the polygon, as on a ramp, each ground triangle is judged by its own plane.
"""

import math

import numpy as np

from navbake.geometry.arcs import ARC_REACH, ARC_STEP
from navbake.geometry.bvh import Bvh, next_overlap
from navbake.geometry.clip import clip, doubled_area, extent
from navbake.geometry.vectors import norm, orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.polymesh.carving.convex_parts import OBSTACLE
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.support.arrays import Floats, Ints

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
_ARC_LINES = 16

Box = tuple[float, float, float, float]


def parts_by_polygon(parts: Records, tree: Bvh, owner: Ints, config: CarveConfig) -> dict[int, Records]:
    """The baked polygons that the parts may touch, each with its share of them."""
    hits = collect(_find_hits, _HIT, 256, parts, tree, owner, config)
    starts: dict[int, set[int]] = {}
    for polygon, part in hits.tolist():
        starts.setdefault(polygon, set()).add(part)
    sizes = parts["size"].tolist()
    return {
        polygon: parts.take([point for part in sorted(found) for point in range(part, part + sizes[part])])
        for polygon, found in starts.items()
    }


def make_cutters(parts: Records, detail: Floats, config: CarveConfig) -> Records:
    footprint, spare = np.zeros((2, 2 * int(parts["size"].max()) + 8, 4))
    return collect(_make_cutters, LINE, 4 * len(parts) + 64, parts, detail, config, footprint, spare)


@helper
def _reach(part: Record, config: CarveConfig) -> float:
    return ARC_REACH * config.radius + 4 * config.width if part.area == OBSTACLE else 0.0


@helper
def _box(parts: Records, first: int, reach: float) -> Box:
    west, south, east, north = np.inf, np.inf, -np.inf, -np.inf
    for index in range(first, first + parts[first].size):
        point = parts[index]
        west, south, east, north = min(west, point.x), min(south, point.y), max(east, point.x), max(north, point.y)
    return west - reach, south - reach, east + reach, north + reach


@kernel
def _find_hits(parts: Records, tree: Bvh, owner: Ints, config: CarveConfig, out: Records) -> int:
    count = first = 0
    while first < len(parts):
        reach = _reach(parts[first], config)
        west, south, east, north = _box(parts, first, reach)
        low, high, rise = np.inf, -np.inf, reach * config.steepness
        for index in range(first, first + parts[first].size):
            low, high = min(low, parts[index].low - rise), max(high, parts[index].high + rise)
        leaf, latest = next_overlap(tree, 0, (west, south, low, east, north, high)), -1
        while leaf < len(tree):
            if owner[tree[leaf].item] != latest:
                hit, latest = out[min(count, len(out) - 1)], owner[tree[leaf].item]
                hit.polygon, hit.part = latest, first
                count += 1
            leaf = next_overlap(tree, leaf + 1, (west, south, low, east, north, high))
        first += parts[first].size
    return count


@kernel
def _make_cutters(
    parts: Records, detail: Floats, config: CarveConfig, footprint: Floats, spare: Floats, out: Records
) -> int:
    count = first = 0
    while first < len(parts):
        part, reach = parts[first], _reach(parts[first], config)
        box = _box(parts, first, reach)
        least, most = _ALL, _NONE
        for triangle in range(len(detail)):
            if _is_near(parts, first, box, reach, detail[triangle]):
                share = _clip_by_height(parts, first, detail[triangle], reach, footprint, spare)[0]
                least, most = min(least, share), max(most, share)
        for triangle in range(len(detail) if most != _NONE else 0):
            if not _is_near(parts, first, box, reach, detail[triangle]):
                continue
            share, corners = _clip_by_height(parts, first, detail[triangle], reach, footprint, spare)
            if share == _NONE:
                continue
            if count + 2 * corners + _ARC_LINES >= len(out):
                return len(out)
            start = count
            count = _add_grown(footprint, corners, config.radius if reach else 0.0, reach > 0, config.width, out, count)
            if least != _ALL:
                count = _add_sides(detail[triangle], out, count)
            out[start].area, out[start].size = part.area, count - start
            out[start].box[0], out[start].box[1], out[start].box[2], out[start].box[3] = box
            if least == _ALL:
                break
        first += part.size
    return count


@helper
def _is_near(parts: Records, first: int, box: Box, reach: float, triangle: Floats) -> bool:
    """False if the triangle surely lies further than `reach` from the part, or has no area."""
    west, east = extent(triangle, 3, 0)
    south, north = extent(triangle, 3, 1)
    if west >= box[2] or east <= box[0] or south >= box[3] or north <= box[1] or doubled_area(triangle, 3) <= 0:
        return False
    for corner in range(3):
        before = (corner + 2) % 3
        x, y, to_x, to_y = triangle[before, 0], triangle[before, 1], triangle[corner, 0], triangle[corner, 1]
        deepest = -np.inf
        for index in range(first, first + parts[first].size):
            deepest = max(deepest, orient2d((x, y), (to_x, to_y), position(parts[index])))
        if deepest <= -reach * norm((to_x - x, to_y - y)):
            return False
    return True


@helper
def _clip_by_height(
    parts: Records, first: int, triangle: Floats, reach: float, footprint: Floats, spare: Floats
) -> tuple[int, int]:
    """Writes the footprint where the triangle's plane is at the part's heights. Returns how much that is of it, and
    its number of corners."""
    part = parts[first]
    ax, ay, az = triangle[1, 0] - triangle[0, 0], triangle[1, 1] - triangle[0, 1], triangle[1, 2] - triangle[0, 2]
    bx, by, bz = triangle[2, 0] - triangle[0, 0], triangle[2, 1] - triangle[0, 1], triangle[2, 2] - triangle[0, 2]
    slope_x, slope_y = (az * by - bz * ay) / doubled_area(triangle, 3), (bz * ax - az * bx) / doubled_area(triangle, 3)
    for place in range(part.size):
        point = parts[first + place]
        height = triangle[0, 2] + slope_x * (point.x - triangle[0, 0]) + slope_y * (point.y - triangle[0, 1])
        footprint[place, 0], footprint[place, 1], footprint[place, 2] = point.x, point.y, height - point.low
    thickness, rise = part.high - part.low, reach * norm((slope_x - part.slope_x, slope_y - part.slope_y))
    low, high = extent(footprint, part.size, 2)
    # Only the plane near the triangle itself matters, and a small face on a hill is soon far from the hill.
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
    corners = clip(footprint, part.size, 0.0, 0.0, 1.0, 0.0, 0, spare)
    corners = clip(spare, corners, 0.0, 0.0, -1.0, -thickness, 0, footprint)
    return (_SOME if corners else _NONE), corners


@helper
def _add_line(out: Records, count: int, a: float, b: float, x: float, y: float, clearance: float) -> int:
    line = out[count]
    line.a, line.b, line.c = a, b, a * x + b * y - clearance
    return count + 1


@helper
def _add_sides(triangle: Floats, out: Records, count: int) -> int:
    for corner in range(3):
        x, y = triangle[(corner + 2) % 3, 0], triangle[(corner + 2) % 3, 1]
        a, b = y - triangle[corner, 1], triangle[corner, 0] - x
        count = _add_line(out, count, a / norm((a, b)), b / norm((a, b)), x, y, 0.0)
    return count


@helper
def _add_grown(
    footprint: Floats, corners: int, radius: float, blocks: bool, width: float, out: Records, count: int
) -> int:
    """Adds the footprint's sides moved out by the radius, and tangents that enclose the arcs between them."""
    first, clearance = count, radius + 2 * width if blocks else 0.0
    a = b = 0.0
    # The first round only finds the side before the first.
    for step in range(2 * corners):
        x, y = footprint[step % corners, 0], footprint[step % corners, 1]
        next_a, next_b = y - footprint[(step + 1) % corners, 1], footprint[(step + 1) % corners, 0] - x
        length = norm((next_a, next_b))
        if length > width:
            next_a, next_b = next_a / length, next_b / length
            if step >= corners:
                angle = math.acos(min(max(a * next_a + b * next_b, -1.0), 1.0))
                count = _add_arc(out, count, a, b, angle if blocks and (radius or angle > 3) else 0.0, x, y, clearance)
                count = _add_line(out, count, next_a, next_b, x, y, clearance)
            a, b = next_a, next_b
    if count == first:
        count = _add_line(out, count, 1.0, 0.0, footprint[0, 0], footprint[0, 1], clearance)
        count = _add_arc(out, count, 1.0, 0.0, 2 * math.pi, footprint[0, 0], footprint[0, 1], clearance)
    return count


@helper
def _add_arc(out: Records, count: int, a: float, b: float, angle: float, x: float, y: float, clearance: float) -> int:
    """Adds the tangents between the direction (a, b) and that one turned left by `angle`."""
    steps = math.ceil(angle / ARC_STEP)
    for step in range(1, steps):
        cos, sin = math.cos(angle * step / steps), math.sin(angle * step / steps)
        count = _add_line(out, count, a * cos - b * sin, a * sin + b * cos, x, y, clearance)
    return count
