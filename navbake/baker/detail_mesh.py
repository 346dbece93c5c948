"""Phase 7: builds the detail mesh, the triangles that give each polygon its heights. Lengths are in cells.

Recast samples heights from the heightfield. Here each polygon is split along the creases of the faces under it, as in a
BSP tree, until every piece lies on one plane. So steps are sharp, and flat ground needs no extra triangles.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import LATTICE, TOUCH, BakeConfig
from navbake.baker.detail_cuts import choose_cut, halving_line, overlaps
from navbake.baker.face_set import FaceSet, add_face, clear_face_set, new_face_set
from navbake.baker.heightfield.rasterize import Heightfield, cells_between
from navbake.baker.heightfield.spans import CompactHeightfield
from navbake.baker.input.faces import plane_height, vertical_hit
from navbake.geometry.clip import NO_TAG, VERTEX, X, Y, centroid, clip, clip_in_place, clip_to_slab, extent, set_vertex
from navbake.geometry.hertel_mehlhorn import ConvexPolygons
from navbake.geometry.vectors import orient2d, position, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

_TRIANGLE = layout(corners="(3,3)f8")
_PIECE = layout(
    corners="i8",
    faces="i8",  # How many faces, from the front of the list, may lie under it.
    depth="i8",
)
_MAX_DEPTH = 64


class _PieceStack(NamedTuple):
    pieces: Records
    outlines: Records
    """Row n is piece n as a polygon of `geometry.clip`. Rows above the top of the stack are scratch."""


def build_detail_triangles(
    polygons: ConvexPolygons, heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig
) -> tuple[Ints, Floats]:
    """Where each polygon's detail triangles start, and the triangles."""
    capacity = 2 * (int((polygons.start[1:] - polygons.start[:-1]).max(initial=0)) + _MAX_DEPTH)
    stack = _PieceStack(np.empty(_MAX_DEPTH + 2, _PIECE), np.empty((_MAX_DEPTH + 3, capacity), VERTEX))
    under, start = new_face_set(heightfield.faces), np.zeros(len(polygons.start), np.int32)
    guess = 8 * len(polygons.corners) + 2 * len(heightfield.faces)
    triangles = collect(_build, _TRIANGLE, guess, polygons, heightfield, compact, config, under, stack, start)
    return start, triangles["corners"]


@kernel
def _build(
    polygons: ConvexPolygons,
    heightfield: Heightfield,
    compact: CompactHeightfield,
    config: BakeConfig,
    under: FaceSet,
    stack: _PieceStack,
    start: Ints,
    out: Records,
) -> int:
    """Writes the detail triangles of each polygon in turn, and in `start` where they begin. Returns their number."""
    clear_face_set(under)
    (corner_start, corners, layers), whole, outline, count = polygons, stack.pieces[0], stack.outlines[0], 0
    for polygon in range(len(layers)):
        whole.corners, whole.depth = corner_start[polygon + 1] - corner_start[polygon], 0
        for index in range(whole.corners):
            corner = corners[corner_start[polygon] + index]
            set_vertex(outline[index], corner.x / LATTICE, corner.y / LATTICE, 0.0, NO_TAG)
        layer = layers[polygon]
        whole.faces = _list_faces(stack.outlines, whole.corners, layer, heightfield.raw_spans, compact, polygon, under)
        count = start[polygon + 1] = _triangulate(stack, under.members, heightfield, compact, layer, config, out, count)
    return count


@helper
def _span_at(compact: CompactHeightfield, x: float, y: float, layer: int) -> int:
    """The span of a layer at a point, or -1."""
    column = math.floor(y) * compact.width + math.floor(x)
    for index in range(compact.start[column], compact.start[column + 1]):
        if compact.spans[index].layer == layer:
            return index
    return -1


@helper
def _list_faces(
    outlines: Records,
    corners: int,
    layer: int,
    raw_spans: Records,
    compact: CompactHeightfield,
    visit: int,
    under: FaceSet,
) -> int:
    """Lists the faces of the layer's spans in the cells that the first outline touches. Returns their number."""
    count, width, strip = 0, compact.width, outlines[2]
    south, north = extent(outlines[0], corners, Y)
    first_row, last_row = cells_between(south, north, TOUCH, width)
    for row in range(first_row, last_row + 1):
        kept = clip_to_slab(outlines[0], corners, Y, row - TOUCH, row + 1 + TOUCH, outlines[1], strip)
        west, east = extent(strip, kept, X)
        first, last = cells_between(west, east, TOUCH, width)
        for index in range(compact.start[row * width + first], compact.start[row * width + last + 1]):
            span = compact.spans[index]
            for raw in range(span.first_raw, span.end_raw if span.layer == layer else 0):
                count = add_face(under, count, raw_spans[raw].face, visit)
    return count


@helper
def _triangulate(
    stack: _PieceStack,
    under: Ints,
    heightfield: Heightfield,
    compact: CompactHeightfield,
    layer: int,
    config: BakeConfig,
    out: Records,
    count: int,
) -> int:
    """Splits the piece on the stack until each part lies on the plane of one face, and appends their triangles."""
    faces, spans, top, best = heightfield.faces, compact.spans, 0, int(under[0])
    while top >= 0:
        piece, outline = stack.pieces[top], stack.outlines[top]
        if piece.corners < 3:
            top -= 1
            continue
        piece.faces = _keep_overlapping(outline, piece.corners, faces, under, piece.faces)
        x, y = centroid(outline, piece.corners)
        span = _span_at(compact, x, y, layer)
        kept = _drop_overhead(x, y, spans[span].high + TOUCH if span >= 0 else np.inf, faces, under, piece.faces)
        highest = _highest_at(x, y, faces, under, kept)
        best = highest if highest >= 0 else heightfield.raw_spans[spans[span].first_raw].face if span >= 0 else best
        plane = faces[best]
        a, b, c = choose_cut(outline, piece.corners, faces, under, kept, plane, highest < 0, config.detail_error)
        if a == 0 and b == 0 and not _stays_near_spans(outline, piece.corners, plane, layer, compact, config):
            a, b, c = halving_line(outline, piece.corners)
        if (a == 0 and b == 0) or piece.depth == _MAX_DEPTH:
            count = _add_fan(outline, piece.corners, plane, out, count)
            top -= 1
        else:
            other, spare = stack.pieces[top + 1], stack.outlines[top + 2]
            other.corners = clip(outline, piece.corners, a, b, 0.0, c, NO_TAG, stack.outlines[top + 1])
            piece.corners = clip_in_place(outline, piece.corners, -a, -b, 0.0, -c, NO_TAG, spare)
            piece.depth += 1
            other.faces, other.depth, top = piece.faces, piece.depth, top + 1
    return count


@helper
def _keep_overlapping(outline: Records, corners: int, faces: Records, under: Ints, count: int) -> int:
    """Moves the faces that overlap a piece to the front, and counts them. Pieces lower on the stack keep theirs."""
    kept = 0
    for index in range(count):
        if overlaps(outline, corners, faces[under[index]]):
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
def _highest_at(x: float, y: float, faces: Records, under: Ints, count: int) -> int:
    """The highest listed face at a point; -1 if the point is in a crack."""
    best, best_height = -1, -np.inf
    for index in range(count):
        height = vertical_hit(faces[under[index]], x, y)
        if height > best_height:
            best, best_height = under[index], height
    return best


@helper
def _stays_near_spans(
    outline: Records, corners: int, plane: Record, layer: int, compact: CompactHeightfield, config: BakeConfig
) -> bool:
    """Whether the plane is near the span at each corner. Along a crack up a staircase, it may be far from them."""
    spans, tolerance = compact.spans, config.climb / 2 + 2 * config.detail_error
    for corner in range(corners):
        x, y = position(outline[corner])
        span = _span_at(compact, x, y, layer)
        if span >= 0 and not spans[span].low - tolerance <= plane_height(plane, x, y) <= spans[span].high + tolerance:
            return False
    return True


@helper
def _add_fan(outline: Records, corners: int, plane: Record, out: Records, count: int) -> int:
    """Appends a piece as a triangle fan on the plane of a face, without the triangles that have no area."""
    for last in range(2, corners):
        fan = position(outline[0]), position(outline[last - 1]), position(outline[last])
        if orient2d(fan[0], fan[1], fan[2]) > 0.25 / LATTICE**2:
            for corner in range(3):
                x, y = fan[corner]
                set_row(out[min(count, len(out) - 1)].corners, corner, (x, y, plane_height(plane, x, y)))
            count += 1
    return count
