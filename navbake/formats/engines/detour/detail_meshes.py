"""Clips the detail triangles to the polygons that Detour gets, and indexes them as its detail meshes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.formats.engines.chord_cutter import Line, line_through, side_of_line
from navbake.formats.engines.detour.structs import MAX_DETAIL, POLY_DETAIL
from navbake.formats.engines.editable_mesh import FaceRings
from navbake.geometry.clip import NO_TAG, clip_to_left, doubled_area_xy, scratch_polygons, set_vertex
from navbake.geometry.vectors import (
    Triple,
    cross3,
    distance,
    dot3,
    minus3,
    orient2d,
    position,
    position3,
    row,
    row_xy,
    set_row,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import rounding
from navbake.support.arrays import Flags, Floats, Ints, starts

_TRIANGLE = layout(corners="(3,3)f8")
_PART = layout(first="i8", last="i8", count="i8", is_whole="?")
"""A polygon: the range of its source's detail triangles, how many it gets itself, and whether it is all the source."""


class DetailMeshes(NamedTuple):
    """In the Z-up frame."""

    ranges: Records
    """A POLY_DETAIL for each polygon."""
    vertices: NDArray[np.float32]
    """Besides the corners."""
    triangles: NDArray[np.uint8]
    """Three indices, and the flags of the edges that are on the polygon's outline."""
    boxes: Floats
    is_too_large: Flags


class _Tolerances(NamedTuple):
    rounding: float
    flatness: float
    """Also the shortest edge whose direction rounding leaves usable."""
    first_new: int
    """The vertices from here on were made by cuts."""


def clip_details(data: MeshData, rings: FaceRings, sources: Ints, first_new: int, snap: float) -> tuple[Ints, Floats]:
    """The polygons' ranges of triangles, and those. It also puts each vertex that a cut made on the ground."""
    parts = np.zeros(len(sources), _PART)
    parts["first"], parts["last"] = data.detail_start[sources], data.detail_start[sources + 1]
    parts["is_whole"] = np.bincount(sources)[sources] == 1
    tolerances = _Tolerances(4 * rounding(data.vertices), snap / 100, first_new)
    capacity, scratch = 3 * len(data.detail_triangles) + 4 * len(parts), scratch_polygons(2)
    found = collect(_clip_all, _TRIANGLE, capacity, rings, parts, data.detail_triangles, tolerances, *scratch)
    return starts(parts["count"]), found.view(np.float64).reshape(-1, 3, 3)


def index_details(rings: FaceRings, start: Ints, triangles: Floats, slack: float) -> DetailMeshes:
    points, first = triangles.reshape(-1, 3), 3 * start[:-1]
    meshes = DetailMeshes(
        np.zeros(len(first), POLY_DETAIL),
        np.empty((len(points), 3), np.float32),
        np.zeros((len(triangles), 4), np.uint8),
        np.hstack([np.minimum.reduceat(points, first), np.maximum.reduceat(points, first)]),
        np.zeros(len(first), bool),
    )
    count = _index_all(rings, start, triangles, slack, meshes, np.empty((MAX_DETAIL + 1, 3), np.float32))
    return meshes._replace(vertices=meshes.vertices[:count])


@kernel
def _clip_all(
    rings: FaceRings,
    parts: Records,
    detail: Floats,
    tolerances: _Tolerances,
    piece: Records,
    spare: Records,
    out: Records,
) -> int:
    """It clips the originals, since clipping twice would multiply them."""
    count = 0
    for polygon in range(len(parts)):
        part, before = parts[polygon], count
        apex, normal = _plane_of(detail, part.first, part.last, tolerances.flatness)
        for index in range(part.first, part.last if part.is_whole or normal[2] == 0 else part.first):
            for corner in range(3):
                x, y, z = row(detail[index], corner)
                set_vertex(piece[corner], x, y, z, NO_TAG)
            size = 3 if part.is_whole else _clip_to_polygon(rings, polygon, tolerances, piece, spare)
            count = _add_fan(piece, size, -np.inf if part.is_whole else tolerances.rounding, out, count)
        if count == before:
            size = rings.start[polygon + 1] - rings.start[polygon]
            for corner in range(size):
                x, y, z = _corner(rings, polygon, corner)
                rise = dot3(normal, minus3(apex, (x, y, z))) / normal[2] if normal[2] else 0.0
                set_vertex(piece[corner], x, y, z + rise, NO_TAG)
            count = _add_fan(piece, size, -np.inf, out, count)
        if count >= len(out):
            return count
        part.count = count - before
        if not part.is_whole:
            _lower_new_corners(rings, polygon, tolerances.first_new, out, before, count)
    return count


@helper
def _corner(rings: FaceRings, polygon: int, index: int) -> Triple:
    first = rings.start[polygon]
    return row(rings.points, rings.corner_vertex[first + index % (rings.start[polygon + 1] - first)])


@helper
def _edge_line(rings: FaceRings, polygon: int, index: int) -> Line:
    return line_through(xy(_corner(rings, polygon, index)), xy(_corner(rings, polygon, index + 1)))


@helper
def _plane_of(detail: Floats, first: int, last: int, flatness: float) -> tuple[Triple, Triple]:
    """A point and a normal of the one plane that these triangles lie in. The normal is zero if there is none."""
    largest = first
    for index in range(first, last):
        if doubled_area_xy(detail[index]) > doubled_area_xy(detail[largest]):
            largest = index
    apex = row(detail[largest], 0)
    normal = cross3(minus3(row(detail[largest], 1), apex), minus3(row(detail[largest], 2), apex))
    for index in range(3 * first, 3 * last):
        if abs(dot3(normal, minus3(row(detail[index // 3], index % 3), apex))) > flatness * normal[2]:
            return apex, (0.0, 0.0, 0.0)
    return apex, normal


@helper
def _clip_to_polygon(rings: FaceRings, polygon: int, tolerances: _Tolerances, piece: Records, spare: Records) -> int:
    size = 3
    for edge in range(rings.start[polygon + 1] - rings.start[polygon]):
        if distance(xy(_corner(rings, polygon, edge)), xy(_corner(rings, polygon, edge + 1))) <= tolerances.flatness:
            continue
        line, low, high = _edge_line(rings, polygon, edge), np.inf, -np.inf
        for corner in range(size):
            side = side_of_line(line, position(piece[corner]))
            low, high = min(low, side), max(high, side)
        if high < tolerances.rounding:
            return 0
        if low < -tolerances.rounding:
            size = clip_to_left(piece, size, (line[0], line[1]), (line[3], -line[2]), spare)
    return size


@helper
def _add_fan(piece: Records, size: int, min_width: float, out: Records, count: int) -> int:
    for last in range(2, size):
        a, b, c = position(piece[0]), position(piece[last - 1]), position(piece[last])
        if not orient2d(a, b, c) <= min_width * max(distance(a, b), distance(a, c)):
            corners, count = out[min(count, len(out) - 1)].corners, count + 1
            set_row(corners, 0, position3(piece[0]))
            set_row(corners, 1, position3(piece[last - 1]))
            set_row(corners, 2, position3(piece[last]))
    return count


@helper
def _lower_new_corners(rings: FaceRings, polygon: int, first_new: int, detail: Records, first: int, last: int) -> None:
    """Each takes the height of the nearest detail vertex."""
    for corner in range(rings.start[polygon], rings.start[polygon + 1]):
        vertex, nearest = rings.corner_vertex[corner], np.inf
        for index in range(3 * first, 3 * last if vertex >= first_new else 0):
            point = row(detail[index // 3].corners, index % 3)
            if distance(xy(point), row_xy(rings.points, vertex)) < nearest:
                nearest, rings.points[vertex, 2] = distance(xy(point), row_xy(rings.points, vertex)), point[2]


@kernel
def _index_all(
    rings: FaceRings, start: Ints, triangles: Floats, slack: float, meshes: DetailMeshes, known: NDArray[np.float32]
) -> int:
    """Returns the number of detail vertices."""
    total = 0
    for polygon in range(len(start) - 1):
        first, last, corners = start[polygon], start[polygon + 1], rings.start[polygon + 1] - rings.start[polygon]
        for corner in range(corners):
            known[corner, 0], known[corner, 1], known[corner, 2] = _corner(rings, polygon, corner)
        count = int(corners)
        for index in range(3 * first, 3 * last if last - first <= MAX_DETAIL else 0):
            found = _index_of(known, count, row(triangles[index // 3], index % 3))
            meshes.triangles[index // 3, index % 3], count = found, max(count, found + 1)
            if count > MAX_DETAIL:
                break
        meshes.is_too_large[polygon] = max(count, last - first) > MAX_DETAIL
        ranges = meshes.ranges[polygon]
        ranges.first_vertex, ranges.first_triangle, ranges.vertices, ranges.triangles = (
            total,
            first,
            count - corners,
            last - first,
        )
        for index in range(corners, count):
            for axis in range(3):
                meshes.vertices[total, axis] = known[index, axis]
            total += 1
        _flag_outline(rings, polygon, triangles, first, last, slack, meshes.triangles)
    return total


@helper
def _index_of(known: NDArray[np.float32], count: int, point: Triple) -> int:
    """Where a point is among the known ones, in float32. A new one is put after them."""
    known[count, 0], known[count, 1], known[count, 2] = point
    x, y, z, index = known[count, 0], known[count, 1], known[count, 2], 0
    while known[index, 0] != x or known[index, 1] != y or known[index, 2] != z:
        index += 1
    return index


@helper
def _flag_outline(
    rings: FaceRings, polygon: int, triangles: Floats, first: int, last: int, slack: float, out: NDArray[np.uint8]
) -> None:
    """Detour looks for the nearest point of a polygon only on edges flagged as boundary, and crashes if none is."""
    outermost, least = 3 * first, np.inf
    for edge in range(rings.start[polygon + 1] - rings.start[polygon]):
        line = _edge_line(rings, polygon, edge)
        for index in range(3 * first, 3 * last):
            triangle, corner = triangles[index // 3], index % 3
            depth = max(
                side_of_line(line, row_xy(triangle, corner)), side_of_line(line, row_xy(triangle, (corner + 1) % 3))
            )
            if depth <= slack:
                out[index // 3, 3] |= 1 << 2 * corner
            if depth < least:
                outermost, least = index, depth
    out[outermost // 3, 3] |= 1 << 2 * (outermost % 3)
