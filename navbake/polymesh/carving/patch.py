"""The pieces that are left of one baked polygon. They depend on nothing but that polygon and the parts on it."""

from typing import NamedTuple

import numpy as np

from navbake.geometry.clip import clip, doubled_area, extent
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import orient2d, row_xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.carving.clip_regions import make_cutters
from navbake.polymesh.carving.cut import cut_polygon
from navbake.polymesh.carving.subdivision import GONE
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import GROUND_FIT
from navbake.support.arrays import Floats, Ints

PATCH_CORNER = layout(x="f8", y="f8", z="f8", tick="2i8", base="i4", twin="i4", piece="i4")
"""As an edge of the board. `twin` counts within the patch."""
PATCH_TRIANGLE = layout(corners="(3,3)f8", source="i4", piece="i4")
"""`source` is the baked triangle that it is part of, counted within the polygon."""


class Patch(NamedTuple):
    start: Ints
    """Piece p has the corners from start[p] up to start[p + 1]."""
    corners: Records
    triangles: Records
    """In order of their source."""
    areas: list[tuple[int, ...]]
    """Per piece, the keys of the areas that cover it."""


def carve(data: MeshData, corners: Records, polygon: int, parts: Records, config: CarveConfig) -> Patch | None:
    """None if the parts leave the polygon as it is. `corners` are those of the uncarved network."""
    detail = data.detail_triangles[data.detail_start[polygon] : data.detail_start[polygon + 1]]
    lines = make_cutters(parts, detail, config)
    if not len(lines):
        return None
    first, end = data.corner_start[polygon : polygon + 2].tolist()
    edges, faces, zones = cut_polygon(corners, first, end - first, lines, config)
    if not faces["zone"].any():
        return None
    faces = faces.take(np.flatnonzero(faces["zone"] != GONE))
    start, kept = np.zeros(len(faces) + 1, np.int32), np.empty(np.count_nonzero(edges["face"] != GONE), PATCH_CORNER)
    _list_corners(edges, faces, np.full(len(edges), -1, np.int32), start, kept)
    scratch = np.zeros((2, 2 * len(kept) + 8, 4))
    guess = 2 * len(kept) + 4 * len(detail)
    triangles = collect(_lay_ground, PATCH_TRIANGLE, guess, detail, faces, start, kept, *scratch, np.empty(len(kept)))
    triangles = triangles.take(np.argsort(triangles["source"], kind="stable"))
    areas: list[tuple[int, ...]] = [()]
    for area, within in zones[1:].tolist():
        areas.append((*areas[within], area))
    return Patch(start, kept, triangles, [areas[zone] for zone in faces["zone"].tolist()])


@kernel
def _list_corners(edges: Records, faces: Records, corner_of: Ints, start: Ints, corners: Records) -> None:
    count = 0
    for piece in range(len(faces)):
        index = faces[piece].edge
        while corner_of[index] < 0:
            corner, edge = corners[count], edges[index]
            corner.x, corner.y, corner.base, corner.piece = edge.x, edge.y, edge.base, piece
            corner.tick[0], corner.tick[1] = edge.tick[0], edge.tick[1]
            corner.twin = corner_of[edge.twin] if edge.twin >= 0 else -1
            if corner.twin >= 0:
                corners[corner.twin].twin = count
            corner_of[index], count, index = count, count + 1, edge.next
        start[piece + 1] = count


@kernel
def _lay_ground(
    detail: Floats,
    faces: Records,
    start: Ints,
    corners: Records,
    polygon: Floats,
    spare: Floats,
    gaps: Floats,
    out: Records,
) -> int:
    """Cuts the baked triangles to each piece, and gives its corners their heights."""
    count = 0
    for piece in range(len(faces)):
        first, box, had = start[piece], faces[piece].box, count
        size, nearest, nearest_gap = start[piece + 1] - first, 0, np.inf
        for corner in range(first, first + size):
            gaps[corner] = np.inf
        for source in range(len(detail)):
            west, east = extent(detail[source], 3, 0)
            south, north = extent(detail[source], 3, 1)
            apart = max(west - box[2], box[0] - east, south - box[3], box[1] - north)
            if apart > 0 and apart * apart > nearest_gap:
                continue
            gap = _take_heights(detail, source, corners, first, size, gaps)
            nearest, nearest_gap = (source, gap) if gap < nearest_gap else (nearest, nearest_gap)
            _load(corners, first, size, polygon)
            count = _add_fan(detail, source, piece, spare, _clip_to(detail[source], polygon, size, spare), out, count)
        _load(corners, first, size, polygon)
        if count < len(out) and not _is_tiled(polygon, size, box, out, had, count):
            # So thin that it lies in a crack between the baked triangles, or where they overlap.
            count = _add_fan(detail, nearest, piece, polygon, size, out, had)
            _lift_to_corners(corners, first, size, out, had, min(count, len(out)))
    return count


@helper
def _is_tiled(polygon: Floats, size: int, box: Floats, triangles: Records, first: int, end: int) -> bool:
    """Whether the triangles have the polygon's area and fill its box, well within what validation allows."""
    excess, west, south, east, north = 0.0, np.inf, np.inf, -np.inf, -np.inf
    for index in range(first, end):
        points = triangles[index].corners
        excess += doubled_area(points, 3)
        for place in range(3):
            x, y = points[place, 0], points[place, 1]
            west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
    excess -= doubled_area(polygon, size)
    span = max(box[2] - box[0], box[3] - box[1])
    gap = max(west - box[0], south - box[1], box[2] - east, box[3] - north)
    return bool(gap <= GROUND_FIT * span and abs(excess) <= GROUND_FIT * span * span)


@helper
def _lift_to_corners(corners: Records, first: int, size: int, triangles: Records, start: int, end: int) -> None:
    """A long piece runs beside many baked triangles, and each corner has the height of its own."""
    for index in range(start, end):
        points = triangles[index].corners
        for place in range(3):
            for corner in range(first, first + size):
                if corners[corner].x == points[place, 0] and corners[corner].y == points[place, 1]:
                    points[place, 2] = corners[corner].z


@helper
def _take_heights(detail: Floats, source: int, corners: Records, first: int, size: int, gaps: Floats) -> float:
    """Gives the triangle's height to the corners that no triangle so far is nearer. Returns its least squared gap."""
    least = np.inf
    for index in range(first, first + size):
        corner = corners[index]
        x, y, z = closest_in_xy(relative_triangle(detail, source, (corner.x, corner.y, 0.0)))
        least = min(least, x * x + y * y)
        if x * x + y * y < gaps[index]:
            gaps[index], corner.z = x * x + y * y, z
    return least


@helper
def _load(corners: Records, first: int, size: int, polygon: Floats) -> None:
    for place in range(size):
        polygon[place, 0], polygon[place, 1] = corners[first + place].x, corners[first + place].y


@helper
def _clip_to(triangle: Floats, polygon: Floats, size: int, out: Floats) -> int:
    """Uses up `polygon`. Works from a corner of the triangle, which keeps far-off levels precise."""
    x, y = triangle[0, 0], triangle[0, 1]
    for place in range(size):
        polygon[place, 0], polygon[place, 1] = polygon[place, 0] - x, polygon[place, 1] - y
    source, target = polygon, out
    for corner in range(3):
        before = (corner + 2) % 3
        a, b = triangle[before, 1] - triangle[corner, 1], triangle[corner, 0] - triangle[before, 0]
        size = clip(source, size, a, b, 0.0, a * (triangle[corner, 0] - x) + b * (triangle[corner, 1] - y), 0, target)
        source, target = target, source
    for place in range(size):
        out[place, 0], out[place, 1] = out[place, 0] + x, out[place, 1] + y
    return size


@helper
def _add_fan(detail: Floats, source: int, piece: int, polygon: Floats, size: int, out: Records, count: int) -> int:
    for last in range(2, size):
        x, y = polygon[0, 0], polygon[0, 1]
        if orient2d((x, y), row_xy(polygon, last - 1), row_xy(polygon, last)) > 0:
            triangle = out[min(count, len(out) - 1)]
            triangle.source, triangle.piece = source, piece
            for place in range(3):
                x, y = polygon[last - 2 + place if place else 0, 0], polygon[last - 2 + place if place else 0, 1]
                height = closest_in_xy(relative_triangle(detail, source, (x, y, 0.0)))[2]
                triangle.corners[place, 0], triangle.corners[place, 1], triangle.corners[place, 2] = x, y, height
            count += 1
    return count
