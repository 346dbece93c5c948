"""Phase 7: builds the detail mesh, the triangles that give each polygon its heights. Lengths are in cells.

Recast samples heights from the heightfield. Here each polygon is split along the creases of the faces under it, as in a
BSP tree, until every piece lies on one plane. So steps are sharp, and flat ground needs no extra triangles.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.bridges import bridges_over_ground
from navbake.baker.buffers import appended
from navbake.baker.config import LATTICE, TOUCH, BakeConfig
from navbake.baker.detail.cuts import choose_cut, halving_line, overlaps, set_mean_plane, sides_reached
from navbake.baker.detail.rough_fan import add_rough_fan
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.bands import cells_between
from navbake.baker.heightfield.rasterize import Heightfield
from navbake.baker.input.faces import (
    FACE,
    TRIANGLE,
    add_triangle,
    edge_line,
    on_plane,
    plane_height,
    value_range,
    vertical_hit,
)
from navbake.geometry.clip import (
    NO_TAG,
    VERTEX,
    Y,
    centroid,
    clip,
    clip_in_place,
    extent,
    set_vertex,
)
from navbake.geometry.hertel_mehlhorn import ConvexPolygons
from navbake.geometry.slab_extent import x_extent_between
from navbake.geometry.vectors import orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

_PIECE = layout(
    corners="i8",
    faces="i8",  # How many faces, from the front of the list, may lie under it.
    depth="i8",
    cut="3f8",  # The line that it was cut off on last, which it is in front of.
)
_MAX_DEPTH = 64
_CELL = layout(span="i4", face="i4")
_NO_GROUND = -2


class _PieceStack(NamedTuple):
    pieces: Records
    outlines: Records
    """Row n is piece n as a polygon of `geometry.clip`. Rows above the top of the stack are scratch."""
    plane: Records
    """One face, as scratch."""
    under: Ints
    """The faces that may lie under the polygon."""


class _LayerColumns(NamedTuple):
    """The spans of one layer at a time, by column."""

    spans: Records
    by_layer: Records
    """What `assign_layers` returns."""
    in_column: Records
    """The span of each column and its face, or -1 and _NO_GROUND."""
    width: int


def build_detail_triangles(
    polygons: ConvexPolygons, heightfield: Heightfield, spans: Records, by_layer: Records, config: BakeConfig
) -> tuple[Ints, Floats]:
    """Where each polygon's detail triangles start, and the triangles. The polygons are in the order of their layers."""
    first_bridge, start = len(heightfield.faces), np.zeros(len(polygons.start), np.int32)
    if len(bridges := bridges_over_ground(heightfield, spans, config)):
        heightfield = heightfield._replace(faces=appended(heightfield.faces, bridges))
    guess = 8 * len(polygons.corners) + 2 * min(len(heightfield.faces), len(by_layer))
    arguments = polygons, heightfield, first_bridge, spans, by_layer, config, start
    return start, collect(_build, TRIANGLE, guess, *arguments)["corners"]


@kernel
def _build(
    polygons: ConvexPolygons,
    heightfield: Heightfield,
    first_bridge: int,
    spans: Records,
    by_layer: Records,
    config: BakeConfig,
    start: Ints,
    out: Records,
) -> int:
    """Writes the detail triangles of each polygon in turn, and in `start` where they begin. Returns their number."""
    (corner_start, corners, layers), faces, most_corners = polygons, heightfield.faces, 0
    for polygon in range(len(layers)):
        most_corners = max(most_corners, corner_start[polygon + 1] - corner_start[polygon])
    under = FaceSet(np.empty(len(faces), np.int32), np.full(len(faces), -1, np.int32))
    outlines = np.empty((_MAX_DEPTH + 3, 2 * (most_corners + _MAX_DEPTH)), VERTEX)
    stack = _PieceStack(np.empty(_MAX_DEPTH + 2, _PIECE), outlines, np.empty(1, FACE), under.members)
    layer = _LayerColumns(spans, by_layer, np.empty(config.width**2, _CELL), config.width)
    for column in range(len(layer.in_column)):
        layer.in_column[column].span, layer.in_column[column].face = -1, _NO_GROUND
    whole, outline, count = stack.pieces[0], outlines[0], 0
    shown = 0, 0
    for polygon in range(len(layers)):
        if polygon == 0 or layers[polygon] != layers[polygon - 1]:
            shown = _switch_layer(layer, shown, layers[polygon])
        whole.corners, whole.depth = corner_start[polygon + 1] - corner_start[polygon], 0
        for index in range(whole.corners):
            corner = corners[corner_start[polygon] + index]
            set_vertex(outline[index], corner.x / LATTICE, corner.y / LATTICE, 0.0, NO_TAG)
        whole.faces, low, high = _list_faces(stack.outlines, whole.corners, heightfield, layer, polygon, under)
        for index in range(first_bridge, len(heightfield.faces)):
            bridge = heightfield.faces[index]
            if low - TOUCH <= bridge.z[0] <= high + TOUCH and overlaps(outline, whole.corners, bridge):
                whole.faces = add_face(under, whole.faces, index, polygon)
        count = start[polygon + 1] = _triangulate(stack, heightfield, layer, config, out, count)
    return count


@helper
def _switch_layer(layer: _LayerColumns, shown: tuple[int, int], number: int) -> tuple[int, int]:
    """Takes one range of `by_layer` out of the columns, and puts a later layer in. Returns the range of that."""
    by_layer, in_column, first = layer.by_layer, layer.in_column, shown[1]
    for slot in range(shown[0], shown[1]):
        cell = in_column[by_layer[slot].column]
        cell.span, cell.face = -1, _NO_GROUND
    while by_layer[first].layer < number:
        first += 1
    end = first
    while end < len(by_layer) and by_layer[end].layer == number:
        cell = in_column[by_layer[end].column]
        cell.span, cell.face, end = by_layer[end].span, by_layer[end].face, end + 1
    return first, end


@helper
def _span_at(layer: _LayerColumns, x: float, y: float) -> int:
    """Or -1."""
    return int(layer.in_column[math.floor(y) * layer.width + math.floor(x)].span)


@helper
def _list_faces(
    outlines: Records, corners: int, heightfield: Heightfield, layer: _LayerColumns, visit: int, under: FaceSet
) -> tuple[int, float, float]:
    """Lists the faces of the layer's spans under the first outline. Returns their number, and the spans' heights."""
    count, cells, width, low, high = 0, layer.in_column, layer.width, np.inf, -np.inf
    south, north = extent(outlines[0], corners, Y)
    first_row, last_row = cells_between(south, north, TOUCH, width)
    for row in range(first_row, last_row + 1):
        west, east = x_extent_between(outlines[0], corners, row - TOUCH, row + 1 + TOUCH)
        first, last = cells_between(west, east, TOUCH, width)
        column, end = row * width + first, row * width + last + 1
        while column < end:
            cell, column = cells[column], column + 1
            if cell.face == _NO_GROUND:
                continue
            span = other_end = layer.spans[cell.span]
            if cell.face >= 0:  # Of a run of cells on one face, the two ends have the least and greatest height.
                while column < end and cells[column].face == cell.face:
                    column += 1
                count, other_end = add_face(under, count, cell.face, visit), layer.spans[cells[column - 1].span]
            else:
                for raw in range(span.first_raw, span.end_raw):
                    count = add_face(under, count, heightfield.raw_spans[raw].face, visit)
            low, high = min(low, span.low, other_end.low), max(high, span.high, other_end.high)
    return count, low, high


@helper
def _triangulate(
    stack: _PieceStack,
    heightfield: Heightfield,
    layer: _LayerColumns,
    config: BakeConfig,
    out: Records,
    count: int,
) -> int:
    """Splits the piece on the stack until each part lies on the plane of one face, and appends their triangles."""
    faces, spans, under, top = heightfield.faces, layer.spans, stack.under, 0
    best = int(under[0])
    while top >= 0:
        piece, outline = stack.pieces[top], stack.outlines[top]
        if piece.corners < 3:
            top -= 1
            continue
        piece.faces = _keep_overlapping(outline, piece, faces, under)
        x, y = centroid(outline, piece.corners)
        span = _span_at(layer, x, y)
        kept = _drop_overhead(x, y, spans[span].high + TOUCH if span >= 0 else np.inf, faces, under, piece.faces)
        # A floor that is ground elsewhere in the polygon may pass far below, and show through a crack.
        highest = _highest_at(x, y, spans[span].low - config.climb if span >= 0 else -np.inf, faces, under, kept)
        best = highest if highest >= 0 else _nearest(x, y, heightfield, spans[span]) if span >= 0 else best
        plane, (a, b, c) = stack.plane[0], (0.0, 0.0, 0.0)
        if not (config.roughness and set_mean_plane(plane, outline, piece.corners, faces, under[:kept], config)):
            plane = _levelled(faces[best], stack.plane[0]) if highest < 0 and faces[best].is_step else faces[best]
            a, b, c = choose_cut(outline, piece.corners, faces, under, kept, plane, highest < 0, config.detail_error)
        if a == 0 and b == 0 and not _stays_near_spans(outline, piece.corners, plane, layer, config):
            a, b, c = halving_line(outline, piece.corners)
        if (a == 0 and b == 0) or piece.depth == _MAX_DEPTH:
            if config.roughness:
                count = add_rough_fan(outline, piece.corners, plane, heightfield, config, out, count)
            else:
                count = _add_fan(outline, piece.corners, plane, out, count)
            top -= 1
        else:
            other, spare = stack.pieces[top + 1], stack.outlines[top + 2]
            other.corners = clip(outline, piece.corners, a, b, 0.0, c, NO_TAG, stack.outlines[top + 1])
            piece.corners = clip_in_place(outline, piece.corners, -a, -b, 0.0, -c, NO_TAG, spare)
            other.cut[0], other.cut[1], other.cut[2] = a, b, c
            piece.cut[0], piece.cut[1], piece.cut[2] = -a, -b, -c
            piece.depth += 1
            other.faces, other.depth, top = piece.faces, piece.depth, top + 1
    return count


@helper
def _keep_overlapping(outline: Records, piece: Record, faces: Records, under: Ints) -> int:
    """Moves the faces that overlap a piece to the front, and counts them. Pieces lower on the stack keep theirs.

    All overlapped the piece before its last cut, so only those that reach across that need the whole test.
    """
    kept, cut = 0, (piece.cut[0], piece.cut[1], piece.cut[2])
    for index in range(piece.faces):
        in_front, behind = sides_reached(faces[under[index]], cut) if piece.depth else (True, True)
        if in_front and (not behind or overlaps(outline, piece.corners, faces[under[index]])):
            under[kept], under[index] = under[index], under[kept]
            kept += 1
    return kept


@helper
def _drop_overhead(x: float, y: float, ceiling: float, faces: Records, under: Ints, count: int) -> int:
    """Moves to the back the faces that are above `ceiling` at a point, and counts the rest."""
    for index in range(count - 1, -1, -1):
        if plane_height(faces[under[index]], x, y) > ceiling and vertical_hit(faces[under[index]], x, y) > ceiling:
            count -= 1
            under[count], under[index] = under[index], under[count]
    return count


@helper
def _highest_at(x: float, y: float, lowest: float, faces: Records, under: Ints, count: int) -> int:
    """The highest listed face at a point; -1 if none is above `lowest`, so that the point is in a crack."""
    best, best_height = -1, lowest
    for index in range(count):
        height = vertical_hit(faces[under[index]], x, y)
        if height > best_height:
            best, best_height = under[index], height
    return best


@helper
def _nearest(x: float, y: float, heightfield: Heightfield, span: Record) -> int:
    """The face of a span that a point in a crack is least far outside of."""
    best, best_depth = -1, -np.inf
    for index in range(span.first_raw, span.end_raw):
        face, depth = heightfield.raw_spans[index].face, np.inf
        for edge in range(3):
            a, b, c = edge_line(heightfield.faces[face], edge)
            depth = min(depth, a * x + b * y - c)
        if depth > best_depth:
            best, best_depth = face, depth
    return best


@helper
def _levelled(face: Record, out: Record) -> Record:
    """A level plane at the top of a face."""
    out.x[0], out.y[0], out.z[0], out.slope_x, out.slope_y = 0.0, 0.0, value_range(face.z)[1], 0.0, 0.0
    return out


@helper
def _stays_near_spans(outline: Records, corners: int, plane: Record, layer: _LayerColumns, config: BakeConfig) -> bool:
    """Whether the plane is near the span at each corner. Along a crack up a staircase, it may be far from them."""
    spans, tolerance = layer.spans, config.climb / 2 + 2 * config.detail_error
    for corner in range(corners):
        x, y = position(outline[corner])
        span = _span_at(layer, x, y)
        if span >= 0 and not spans[span].low - tolerance <= plane_height(plane, x, y) <= spans[span].high + tolerance:
            return False
    return True


@helper
def _add_fan(outline: Records, corners: int, plane: Record, out: Records, count: int) -> int:
    """Appends a piece as a triangle fan on the plane of a face, without the triangles that have no area."""
    for last in range(2, corners):
        a, b, c = position(outline[0]), position(outline[last - 1]), position(outline[last])
        if orient2d(a, b, c) > 0.25 / LATTICE**2:
            count = add_triangle(on_plane(plane, a), on_plane(plane, b), on_plane(plane, c), out, count)
    return count
