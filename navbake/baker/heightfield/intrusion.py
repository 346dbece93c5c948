"""The exact headroom test of phase 2b: clips a face to the space that a body on a span would fill, within one cell.

What is left is the face's intrusion, as a polygon of `geometry.clip`. Phase 3b makes walls of its edges.
"""

import numpy as np

from navbake.baker.config import EAST, NORTH, SOUTH, TOUCH, WEST, BakeConfig
from navbake.baker.heightfield.headroom import WHOLE_SPAN, blocks_entirely, free_height, ground_at, is_level
from navbake.baker.heightfield.rasterize import Heightfield, walkable_under
from navbake.baker.input.faces import corner_of, edge_line, load_face, plane_height, value_range, vertical_hit
from navbake.geometry.clip import X, Y, centroid, clip, clip_in_place, clip_line_to_slab, extent, set_vertex
from navbake.geometry.vectors import Pair, cross3, minus3, norm, position, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records

INNER_EDGE, OUTER_EDGE = -1, 4
"""Tags of an intrusion's edges: what blocks continues beyond, or it ends there. Tags 0 to 3 are sides of the cell."""


@helper
def intrusion_xy(
    heightfield: Heightfield, raw: Record, span: Record, ground: int, config: BakeConfig, spare: Records, out: Records
) -> int:
    """`intrusion`, but that of a vertical face is reduced to the segment that it is from above."""
    face = heightfield.faces[raw.face]
    if face.facing == 0 and is_level(span) and raw.high > span.high + config.climb:
        return _vertical_intrusion(face, span, config, out)
    corners = intrusion(heightfield, raw, span, ground, config, spare, out)
    return _flatten(out, corners) if face.facing == 0 and corners > 0 else corners


@helper
def intrusion(
    heightfield: Heightfield, raw: Record, span: Record, ground: int, config: BakeConfig, spare: Records, out: Records
) -> int:
    """Writes the part of a raw span's face that blocks a body, and returns its vertex count. Ignore its heights.

    The body stands on `ground`, which is one of the span's own raw spans, or WHOLE_SPAN.
    """
    faces, raw_spans = heightfield.faces, heightfield.raw_spans
    face = faces[raw.face]
    if ground != WHOLE_SPAN and raw.low >= raw_spans[ground].high + config.height:
        return 0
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
def _vertical_intrusion(face: Record, span: Record, config: BakeConfig, out: Records) -> int:
    """A fast path for the commonest case: a vertical face, higher than a step, on a level span."""
    low, high = span.high + free_height(face, span, config.climb), span.high + config.height
    x, y = face.x[0], face.y[0]
    dx, dy, other_x, other_y = face.x[1] - x, face.y[1] - y, face.x[2] - x, face.y[2] - y
    if abs(other_x) + abs(other_y) > abs(dx) + abs(dy):
        dx, dy = other_x, other_y
    first, last, scale = np.inf, -np.inf, 1 / (dx * dx + dy * dy)
    along, height = (other_x * dx + other_y * dy) * scale, face.z[2]
    for corner in range(3):
        next_along = ((face.x[corner] - x) * dx + (face.y[corner] - y) * dy) * scale
        if min(height, face.z[corner]) <= high and max(height, face.z[corner]) >= low:
            start, end = clip_line_to_slab(0.0, 1.0, height, face.z[corner] - height, low, high)
            start, end = along + start * (next_along - along), along + end * (next_along - along)
            first, last = min(first, start, end), max(last, start, end)
        along, height = next_along, face.z[corner]
    first, last = clip_line_to_slab(first, last, x, dx, span.x - TOUCH, span.x + 1 + TOUCH)
    first, last = clip_line_to_slab(first, last, y, dy, span.y - TOUCH, span.y + 1 + TOUCH)
    set_vertex(out[0], x + first * dx, y + first * dy, 0.0, OUTER_EDGE)
    set_vertex(out[1], x + last * dx, y + last * dy, 0.0, INNER_EDGE)
    return 2 if first <= last else 0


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


@helper
def _flatten(polygon: Records, corners: int) -> int:
    """Reduces a vertical polygon to the segment that it is from above."""
    west, east = extent(polygon, corners, X)
    south, north = extent(polygon, corners, Y)
    axis = X if east - west > north - south else Y
    low = high = position(polygon[0])
    for corner in range(1, corners):
        point = position(polygon[corner])
        low, high = point if point[axis] < low[axis] else low, point if point[axis] > high[axis] else high
    set_vertex(polygon[0], low[0], low[1], 0.0, OUTER_EDGE)
    set_vertex(polygon[1], high[0], high[1], 0.0, INNER_EDGE)
    return 2
