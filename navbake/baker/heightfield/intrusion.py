"""The exact headroom test of phase 2b: clips a face to the space that a body on a span would fill, within one cell.

What is left is the face's intrusion, as a polygon of `geometry.clip`. Phase 3b makes walls of its edges.
"""

import numpy as np

from navbake.baker.config import EAST, NORTH, ROUNDING, SOUTH, TOUCH, WEST, BakeConfig
from navbake.baker.heightfield.headroom import WHOLE_SPAN, blocks_entirely, free_height, ground_at
from navbake.baker.heightfield.rasterize import Heightfield, walkable_under
from navbake.baker.input.faces import corner_of, edge_line, load_face, plane_height, value_range, vertical_hit
from navbake.geometry.clip import centroid, clip, clip_in_place, clip_line_to_slab, clip_segment_to_triangle, set_vertex
from navbake.geometry.slab_extent import x_extent_between
from navbake.geometry.vectors import Pair, Triple, advanced, cross3, dot, lerp, minus, minus3, norm, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records

INNER_EDGE, OUTER_EDGE = -1, 4
"""Tags of an intrusion's edges: what blocks continues beyond, or it ends there. Tags 0 to 3 are sides of the cell."""


@helper
def intrusion(
    heightfield: Heightfield, raw: Record, span: Record, ground: int, config: BakeConfig, spare: Records, out: Records
) -> int:
    """Writes the part of a raw span's face that blocks a body, and returns its vertex count. Ignore its heights.

    The body stands on `ground`, which is one of the span's own raw spans, or WHOLE_SPAN. Of a vertical face, the part
    is the segment that it is from above.
    """
    faces, raw_spans = heightfield.faces, heightfield.raw_spans
    face = faces[raw.face]
    if ground != WHOLE_SPAN and raw.low >= raw_spans[ground].high + config.height:
        return 0
    if face.facing == 0:
        return _vertical_intrusion(heightfield, raw, span, ground, config, out)
    count = _clip_to_cell(face, span, spare, out)
    if count == 0 or blocks_entirely(raw, span, config.climb, config.height):
        return count
    step = free_height(face, span, config.climb)
    if ground != WHOLE_SPAN:
        count = _clip_over(faces[raw_spans[ground].face], out, count, spare)
    else:
        if span.high + TOUCH < raw.high <= span.high + step:
            step = max(step - _drop_beside(heightfield, face, span, centroid(out, count), config), TOUCH)
        for index in range(count):
            out[index].z -= ground_at(heightfield, span, out[index].x, out[index].y)
    count = clip_in_place(out, count, 0.0, 0.0, 1.0, step, OUTER_EDGE, spare)
    return clip_in_place(out, count, 0.0, 0.0, -1.0, -config.height, OUTER_EDGE, spare)


@helper
def _clip_to_cell(face: Record, span: Record, spare: Records, out: Records) -> int:
    """Writes the part of a face that is in a span's cell, with its edges tagged. Returns its vertex count."""
    load_face(face, out)
    for edge in range(3):
        out[edge].tag = OUTER_EDGE if face.open[edge] else INNER_EDGE
    (west, east), (south, north), x, y, count = value_range(face.x), value_range(face.y), span.x + 0.0, span.y + 0.0, 3
    if south < y or north > y + 1:
        count = clip(spare, clip(out, count, 0.0, 1.0, 0.0, y, SOUTH, spare), 0.0, -1.0, 0.0, -y - 1, NORTH, out)
    if west < x or east > x + 1:
        count = clip(spare, clip(out, count, 1.0, 0.0, 0.0, x, WEST, spare), -1.0, 0.0, 0.0, -x - 1, EAST, out)
    return count


@helper
def _clip_over(ground: Record, polygon: Records, count: int, spare: Records) -> int:
    """Keeps the part of a polygon that is over a face, and makes its heights relative to that face."""
    for edge in range(3):
        a, b, limit = edge_line(ground, edge)
        count = clip_in_place(polygon, count, a, b, 0.0, limit, OUTER_EDGE if ground.open[edge] else INNER_EDGE, spare)
    for index in range(count):
        polygon[index].z -= plane_height(ground, polygon[index].x, polygon[index].y)
    return count


@helper
def _vertical_intrusion(
    heightfield: Heightfield, raw: Record, span: Record, ground: int, config: BakeConfig, out: Records
) -> int:
    """Works in the face's own plane, where t is the distance along it, and the ground is a straight line."""
    face = heightfield.faces[raw.face]
    origin, along, corners = _vertical_frame(face)
    first, last = clip_line_to_slab(min(corners), max(corners), origin[0], along[0], span.x - TOUCH, span.x + 1 + TOUCH)
    first, last = clip_line_to_slab(first, last, origin[1], along[1], span.y - TOUCH, span.y + 1 + TOUCH)
    if ground != WHOLE_SPAN:
        floor = heightfield.faces[heightfield.raw_spans[ground].face]
        a, b, c = xy(corner_of(floor, 0)), xy(corner_of(floor, 1)), xy(corner_of(floor, 2))
        first, last = clip_segment_to_triangle(first, last, origin, along, a, b, c, 0.0)
    if first <= last and not blocks_entirely(raw, span, config.climb, config.height):
        start, end = advanced(origin, along, first), advanced(origin, along, last)
        step = free_height(face, span, config.climb)
        if ground != WHOLE_SPAN:
            floor = heightfield.faces[heightfield.raw_spans[ground].face]
            first_z, last_z = plane_height(floor, *start), plane_height(floor, *end)
        else:
            first_z, last_z = ground_at(heightfield, span, *start), ground_at(heightfield, span, *end)
            if span.high + TOUCH < raw.high <= span.high + step:
                step = max(step - _drop_beside(heightfield, face, span, lerp(start, end, 0.5), config), TOUCH)
        gradient = (last_z - first_z) / max(last - first, ROUNDING)
        for corner in range(3):
            height = face.z[corner] - (first_z - first * gradient) - gradient * corners[corner]
            set_vertex(out[corner], corners[corner], height, 0.0, INNER_EDGE)
        low, high = x_extent_between(out, 3, step, config.height)
        first, last = max(first, low), min(last, high)
    set_vertex(out[0], *advanced(origin, along, first), 0.0, OUTER_EDGE)
    set_vertex(out[1], *advanced(origin, along, last), 0.0, INNER_EDGE)
    return 2 if first <= last else 0


@helper
def _vertical_frame(face: Record) -> tuple[Pair, Pair, Triple]:
    """A vertical face's first corner, its direction, and how many times that direction each corner lies from there."""
    origin = xy(corner_of(face, 0))
    second, third = minus(xy(corner_of(face, 1)), origin), minus(xy(corner_of(face, 2)), origin)
    along = third if abs(third[0]) + abs(third[1]) > abs(second[0]) + abs(second[1]) else second
    scale = 1 / dot(along, along)
    return origin, along, (0.0, dot(second, along) * scale, dot(third, along) * scale)


@helper
def _drop_beside(heightfield: Heightfield, face: Record, span: Record, point: Pair, config: BakeConfig) -> float:
    """How far under the span's top the ground lies, `min_step_depth` away on either side of a low face.

    A fence's height counts from there, even if a skirting board runs along its foot.
    """
    (x, y), origin = point, corner_of(face, 0)
    normal = xy(cross3(minus3(corner_of(face, 1), origin), minus3(corner_of(face, 2), origin)))
    length, top, drop = norm(normal), ground_at(heightfield, span, x, y), 0.0
    for side in range(2 if length > 0 else 0):
        scale = (2 * side - 1) * config.min_step_depth / length
        ground = _face_within_climb(heightfield, x + scale * normal[0], y + scale * normal[1], span, config)
        if ground >= 0:
            drop = max(drop, top - plane_height(heightfield.faces[ground], x, y))
    return drop


@helper
def _face_within_climb(heightfield: Heightfield, x: float, y: float, span: Record, config: BakeConfig) -> int:
    """The highest walkable face at a point that is within the climb of a span, or -1."""
    best, best_height, limit = -1, span.low - config.climb, span.high + config.climb
    if 0 <= min(x, y) and max(x, y) < config.width:
        for index in range(*walkable_under(heightfield, int(y) * config.width + int(x), limit + TOUCH)):
            raw = heightfield.raw_spans[index]
            if raw.high < best_height - TOUCH:
                break
            height = vertical_hit(heightfield.faces[raw.face], x, y) if raw.low <= limit + TOUCH else -np.inf
            if best_height < height <= limit:
                best, best_height = raw.face, height
    return best
