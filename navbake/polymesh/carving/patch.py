"""Carves one base polygon, or one cell of it, into a patch: convex pieces with their detail triangles.

A patch depends on nothing but that polygon and the parts on it, so a mesh has no history and an undo is exact.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.clip import box_xy, clip_to_left, doubled_area, doubled_area_xy, scratch_polygons
from navbake.geometry.triangles import closest_in_xy, relative_triangle
from navbake.geometry.vectors import Pair, minus, orient2d, position, row, row_xy, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.carving.cut import cut_polygon
from navbake.polymesh.carving.subdivision import REMOVED
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.tolerances import DETAIL_FIT
from navbake.support.arrays import Floats, Ints

PATCH_CORNER = layout(x="f8", y="f8", z="f8", tick="2i8", side="i4", twin="i4", piece="i4")
"""Its fields are those of `subdivision.EDGE`. `twin` counts within the patch."""
PATCH_TRIANGLE = layout(corners="(3,3)f8", source="i4", piece="i4")
"""`source` is the baked triangle that it is part of, counted within the polygon."""


class PolygonPatch(NamedTuple):
    start: Ints
    """Piece p has the corners from start[p] up to start[p + 1]."""
    corners: Records
    triangles: Records
    """In order of their source."""
    areas: list[tuple[int, ...]]
    """Per piece, the keys of the areas that cover it."""


def carve(
    outline: Records, detail: Floats, lines: Records, config: CarveConfig, even_if_whole: bool = False
) -> PolygonPatch | None:
    """Cuts an outline of SIDE records by the lines of clip regions. None if they leave it whole."""
    if not (len(lines) or even_if_whole):
        return None
    edges, faces, zones = cut_polygon(outline, lines, config)
    if not (even_if_whole or faces["zone"].any()):
        return None
    faces = faces.take(np.flatnonzero(faces["zone"] != REMOVED))
    start = np.zeros(len(faces) + 1, np.int32)
    corners = np.empty(np.count_nonzero(edges["face"] != REMOVED), PATCH_CORNER)
    list_corners(edges, faces, np.full(len(edges), -1, np.int32), start, corners)
    scratch = *scratch_polygons(2, 2 * len(corners) + 8), np.empty(len(corners))
    guess = 2 * len(corners) + 4 * len(detail)
    triangles = collect(clip_detail, PATCH_TRIANGLE, guess, detail, faces, start, corners, *scratch)
    triangles = triangles.take(np.argsort(triangles["source"], kind="stable"))
    areas: list[tuple[int, ...]] = [()]
    for area, parent, _ in zones[1:].tolist():
        areas.append((*areas[parent], area))
    return PolygonPatch(start, corners, triangles, [areas[zone] for zone in faces["zone"].tolist()])


@kernel
def list_corners(edges: Records, faces: Records, corner_of: Ints, start: Ints, corners: Records) -> None:
    """Walks round each face of the subdivision, and writes its edges as the corners of one piece."""
    count = 0
    for piece in range(len(faces)):
        index = faces[piece].edge
        while corner_of[index] < 0:
            corner, edge = corners[count], edges[index]
            corner.x, corner.y, corner.side, corner.piece = edge.x, edge.y, edge.side, piece
            corner.tick[0], corner.tick[1] = edge.tick[0], edge.tick[1]
            corner.twin = corner_of[edge.twin] if edge.twin >= 0 else -1
            if corner.twin >= 0:
                corners[corner.twin].twin = count
            corner_of[index], count, index = count, count + 1, edge.next
        start[piece + 1] = count


@kernel
def clip_detail(
    detail: Floats,
    faces: Records,
    start: Ints,
    corners: Records,
    polygon: Records,
    spare: Records,
    distances: Floats,
    out: Records,
) -> int:
    """Clips the baked detail triangles to each piece, and gives its corners their heights. Returns their number."""
    count = 0
    for piece in range(len(faces)):
        first, box, first_triangle = start[piece], faces[piece].box, count
        size, nearest, nearest_squared = start[piece + 1] - first, 0, np.inf
        for corner in range(first, first + size):
            distances[corner] = np.inf
        for source in range(len(detail)):
            west, south, east, north = box_xy(detail[source])
            apart = max(west - box[2], box[0] - east, south - box[3], box[1] - north)
            if apart > 0 and apart * apart > nearest_squared:
                continue
            squared = _update_heights(detail, source, corners, first, size, distances)
            nearest, nearest_squared = (source, squared) if squared < nearest_squared else (nearest, nearest_squared)
            if _is_within(detail[source], corners, first, size):
                count = _add_whole(detail, source, piece, out, count)
                continue
            kept = _clip_to_triangle(detail[source], corners, first, size, spare, polygon)
            count = _add_fan(detail, source, piece, polygon, kept, out, count)
        _load_piece(corners, first, size, (0.0, 0.0), polygon)
        if count < len(out) and not _is_tiled(polygon, size, box, out, first_triangle, count):
            # The piece is so thin that it lies in a crack between the baked triangles, or where they overlap.
            count = _add_fan(detail, nearest, piece, polygon, size, out, first_triangle)
            _copy_corner_heights(corners, first, size, out, first_triangle, min(count, len(out)))
    return count


@helper
def _is_tiled(polygon: Records, size: int, box: Floats, triangles: Records, first: int, end: int) -> bool:
    """Whether the triangles have the polygon's area and fill its box, well within what validation allows."""
    area, west, south, east, north = 0.0, np.inf, np.inf, -np.inf, -np.inf
    for index in range(first, end):
        area += doubled_area_xy(triangles[index].corners)
        x0, y0, x1, y1 = box_xy(triangles[index].corners)
        west, south, east, north = min(west, x0), min(south, y0), max(east, x1), max(north, y1)
    scale = max(box[2] - box[0], box[3] - box[1])
    gap = max(west - box[0], south - box[1], box[2] - east, box[3] - north)
    return bool(gap <= DETAIL_FIT * scale and abs(area - doubled_area(polygon, size)) <= DETAIL_FIT * scale * scale)


@helper
def _copy_corner_heights(corners: Records, first: int, size: int, triangles: Records, start: int, end: int) -> None:
    """Gives a fan the heights of the piece's corners, which may come from different baked triangles."""
    for index in range(start, end):
        points = triangles[index].corners
        for point in range(3):
            for corner in range(first, first + size):
                if corners[corner].x == points[point, 0] and corners[corner].y == points[point, 1]:
                    points[point, 2] = corners[corner].z


@helper
def _update_heights(detail: Floats, source: int, corners: Records, first: int, size: int, distances: Floats) -> float:
    """Gives a triangle's height to the corners that it is nearest to so far. Returns its least squared distance."""
    least, (west, south, east, north) = np.inf, box_xy(detail[source])
    for index in range(first, first + size):
        corner = corners[index]
        if max(west - corner.x, corner.x - east, south - corner.y, corner.y - north, 0.0) ** 2 > distances[index]:
            continue
        x, y, z = closest_in_xy(relative_triangle(detail, source, (corner.x, corner.y, 0.0)))
        least = min(least, x * x + y * y)
        if x * x + y * y < distances[index]:
            distances[index], corner.z = x * x + y * y, z
    return least


@helper
def _is_within(triangle: Floats, corners: Records, first: int, size: int) -> bool:
    """Whether a triangle has area, and lies in a piece."""
    for index in range(size):
        start, end = position(corners[first + index]), position(corners[first + (index + 1 if index + 1 < size else 0)])
        for corner in range(3):
            if orient2d(start, end, row_xy(triangle, corner)) < 0:
                return False
    return doubled_area_xy(triangle) > 0


@helper
def _add_whole(detail: Floats, source: int, piece: int, out: Records, count: int) -> int:
    triangle = out[min(count, len(out) - 1)]
    triangle.source, triangle.piece = source, piece
    for corner in range(3):
        set_row(triangle.corners, corner, row(detail[source], corner))
    return count + 1


@helper
def _load_piece(corners: Records, first: int, size: int, origin: Pair, out: Records) -> None:
    for index in range(size):
        out[index].x, out[index].y = minus(position(corners[first + index]), origin)


@helper
def _clip_to_triangle(triangle: Floats, corners: Records, first: int, size: int, spare: Records, out: Records) -> int:
    """Writes the part of a piece that is in a triangle. Working from its corner keeps far-off levels precise."""
    origin = row_xy(triangle, 0)
    _load_piece(corners, first, size, origin, out)
    for corner in range(3):
        start, end = row_xy(triangle, (corner + 2) % 3), row_xy(triangle, corner)
        size = clip_to_left(out, size, minus(end, origin), minus(end, start), spare)
    for index in range(size):
        out[index].x, out[index].y = out[index].x + origin[0], out[index].y + origin[1]
    return size


@helper
def _add_fan(detail: Floats, source: int, piece: int, polygon: Records, size: int, out: Records, count: int) -> int:
    """Appends a polygon as a triangle fan, with the heights of the baked triangle `source`."""
    for last in range(2, size):
        fan = position(polygon[0]), position(polygon[last - 1]), position(polygon[last])
        if orient2d(fan[0], fan[1], fan[2]) > 0:
            triangle = out[min(count, len(out) - 1)]
            triangle.source, triangle.piece = source, piece
            for corner in range(3):
                x, y = fan[corner]
                z = closest_in_xy(relative_triangle(detail, source, (x, y, 0.0)))[2]
                set_row(triangle.corners, corner, (x, y, z))
            count += 1
    return count
