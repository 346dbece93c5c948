"""Lays faces across the cracks that are bridged, at the height of their lower side. Lengths are in cells.

Most cracks need none: the ledge test finds ground beyond them, and each of their cells has a span. Phase 2 needs them
where a crack can hold a whole cell. Phase 7 needs them where a crack has ground at its bottom, or the mesh would dip.
"""

import math

import numpy as np

from navbake.baker.boundaries.edge_frame import (
    EDGE_FRAME,
    is_abreast,
    list_nearby,
    point_on_edge,
    set_frame_in_grid,
    subtract_face,
    to_edge_frame,
)
from navbake.baker.config import DX, DY, ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.rasterize import Heightfield, in_column, walkable_under
from navbake.baker.heightfield.spans import CLEAR, within_climb
from navbake.baker.input.faces import FACE, WALKABLE, on_plane, set_face
from navbake.geometry.clip import CLIPPED_CORNERS, VERTEX, X, Y, Z, clip_to_slab, extent
from navbake.geometry.intervals import INTERVAL, UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, Triple, clamp01, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect
from navbake.support.arrays import Flags, Ints


def bridges_over_cells(heightfield: Heightfield, config: BakeConfig) -> Records:
    """Across the cracks that leave a cell with no ground."""
    if config.max_gap <= 1 + TOUCH:
        return heightfield.faces[:0]
    is_at_crack = np.zeros(len(heightfield.faces), np.bool_)
    _mark_crack_sides(heightfield, config, is_at_crack)
    return collect(_bridge, FACE, len(is_at_crack), heightfield, is_at_crack, 1.0, config)


def bridges_over_ground(heightfield: Heightfield, spans: Records, config: BakeConfig) -> Records:
    """From the faces that lie above or below another in some span of the mesh."""
    is_at_step = np.zeros(len(heightfield.faces), np.bool_)
    _mark_steps(heightfield.raw_spans, spans, config.detail_error, is_at_step)
    return collect(_bridge, FACE, len(is_at_step), heightfield, is_at_step, 0.0, config)


@kernel
def _mark_crack_sides(heightfield: Heightfield, config: BakeConfig, is_at_crack: Flags) -> None:
    """Marks the walkable faces from which a row or a column of cells loses the ground, and soon finds it again."""
    for column in range(config.width**2):
        _, first, end = in_column(heightfield.start, column)
        for index in range(first, end):
            raw = heightfield.raw_spans[index]
            for direction in range(0 if is_at_crack[raw.face] else 4):
                is_at_crack[raw.face] |= _steps_to_ground(heightfield, raw, column, direction, config) > 1


@helper
def _steps_to_ground(heightfield: Heightfield, raw: Record, column: int, direction: int, config: BakeConfig) -> int:
    """How many cells away there is ground as high again, within the climb; 0 if that is beyond any crack.

    Lower ground is the bottom of the crack. From there, the far side may be more than a step up.
    """
    lowest = raw.low - max(config.detail_error, config.roughness)
    x, y = column % config.width, column // config.width
    for step in range(1, math.ceil(math.sqrt(2) * config.max_gap) + 1):
        x, y, reach = x + DX[direction], y + DY[direction], config.climb + (step - 1) * (raw.high - raw.low)
        if min(x, y) < 0 or max(x, y) >= config.width:
            break
        for index in range(*walkable_under(heightfield, y * config.width + x, raw.high + reach)):
            other = heightfield.raw_spans[index]
            if other.high < raw.low - reach:
                break
            if within_climb(raw, other, reach) and other.high >= lowest - (step - 1) * (raw.high - raw.low):
                return step
    return 0


@kernel
def _mark_steps(raw_spans: Records, spans: Records, error: float, is_at_step: Flags) -> None:
    """Marks the faces of each clear span that has ground at more than one height."""
    for index in range(len(spans)):
        span = spans[index]
        if (span.face >= 0) | (span.state != CLEAR) | (span.high - span.low <= error):
            continue
        for slot in range(span.first_raw, span.end_raw - 1):
            raw, lowest = raw_spans[slot], raw_spans[span.end_raw - 1]
            if raw.high > lowest.high + error and raw.low > lowest.low + error:
                is_at_step[raw.face] = is_at_step[lowest.face] = True


@kernel
def _bridge(heightfield: Heightfield, chosen: Flags, narrowest: float, config: BakeConfig, out: Records) -> int:
    """Writes quads from each open edge of the chosen faces to the far side of its crack, and counts their faces."""
    faces, frames, polygons = heightfield.faces, np.empty(1, EDGE_FRAME), np.empty((3, CLIPPED_CORNERS), VERTEX)
    nearby = FaceSet(np.empty(len(faces), np.int32), np.full(len(faces), -1, np.int32))
    gaps, count = np.empty(3 * len(faces) + 2, INTERVAL), 0
    for visit in range(3 * len(faces)):
        own, edge, frame = heightfield.by_storey[visit // 3], visit % 3, frames[0]
        face = faces[own]
        if not (chosen[own] and face.open[edge] and set_frame_in_grid(frame, face, edge, config)):
            continue
        add_face(nearby, 0, own, visit)
        found = list_nearby(frame, 0.0, heightfield, config, nearby, visit, 0)
        near = nearby.members[:found]
        parts = _list_gaps(frame, faces, near, max(narrowest, 4 * TOUCH), config, polygons, gaps)
        for index in range(len(near) if parts else 0):
            if not is_abreast(frame, faces[near[index]]):
                continue
            first, last = _far_side(frame, faces[near[index]], config, polygons)
            for part in range(parts):
                low, high = max(first[0], gaps[part].start), min(last[0], gaps[part].end)
                if high - low > 4 * TOUCH:
                    if high > frame.last - TOUCH:
                        found = list_nearby(frame, config.tread_gap, heightfield, config, nearby, visit, found)
                        high += _crossing_crack(frame, faces, nearby.members[:found], config, polygons)
                    a, b = _beside(frame, face, low, 0.0), _beside(frame, face, high, 0.0)
                    c = _beside(frame, face, high, _width_at(high, first, last))
                    d = _beside(frame, face, low, _width_at(low, first, last))
                    count = _add_half((c, a, b), config, out, _add_half((a, c, d), config, out, count))
            parts = subtract(gaps, parts, first[0] - ROUNDING, last[0] + ROUNDING, UNLABELLED)
    return count


@helper
def _add_half(corners: tuple[Triple, Triple, Triple], config: BakeConfig, out: Records, count: int) -> int:
    """Appends half of a quad, which starts with the diagonal, if it is walkable. Returns the new count."""
    face = out[min(count, len(out) - 1)]
    set_face(face, corners, config.min_normal_z, True)
    face.crease[0] = False
    return count + (1 if face.kind == WALKABLE else 0)


@helper
def _list_gaps(
    frame: Record, faces: Records, near: Ints, width: float, config: BakeConfig, polygons: Records, gaps: Records
) -> int:
    """Writes the intervals of an edge with no ground as high or higher within `width`, and returns their number."""
    set_interval(gaps[0], frame.first, frame.last, UNLABELLED)
    parts = 1
    for index in range(len(near)):
        if parts > 0 and is_abreast(frame, faces[near[index]]):
            to_edge_frame(frame, faces[near[index]], polygons[0])
            parts = subtract_face(polygons, 2 * TOUCH, width, -config.detail_error, config.climb, gaps, parts)
    return parts


@helper
def _far_side(frame: Record, face: Record, config: BakeConfig, polygons: Records) -> tuple[Pair, Pair]:
    """The first and last point, in the edge's frame, of a face across the crack. They are in reverse if it is lower."""
    part, spare = polygons[1], polygons[2]
    to_edge_frame(frame, face, polygons[0])
    near, far = extent(polygons[0], 3, Y)
    is_across = near <= config.max_gap and far >= 2 * TOUCH
    corners = clip_to_slab(polygons[0], 3, Y, 2 * TOUCH, config.max_gap, spare, part) if is_across else 0
    # A face that rises away from the edge is measured where it is, since its plane passes under the edge.
    rise = max(face.slope_x * frame.out_x + face.slope_y * frame.out_y, 0.0) * extent(part, corners, Y)[0]
    first, last = (np.inf, 0.0), (-np.inf, 0.0)
    if corners > 0:
        for corner in range(clip_to_slab(part, corners, Z, -config.detail_error - rise, config.climb, spare, part)):
            point = position(part[corner])
            first, last = point if point[0] < first[0] else first, point if point[0] > last[0] else last
    return first, last


@helper
def _crossing_crack(frame: Record, faces: Records, near: Ints, config: BakeConfig, polygons: Records) -> float:
    """The width of a crack that crosses at the end of the edge, beyond which the edge's own side goes on; or 0."""
    width, part, spare = np.inf, polygons[1], polygons[2]
    for index in range(len(near)):
        to_edge_frame(frame, faces[near[index]], polygons[0])
        corners = clip_to_slab(polygons[0], 3, Y, -8 * TOUCH, -4 * TOUCH, spare, part)
        start, end = extent(part, clip_to_slab(part, corners, Z, -config.detail_error, config.climb, spare, part), X)
        if end > frame.last + 8 * TOUCH:
            width = min(width, max(start - frame.last, 0.0))
    return width if width <= config.max_gap else 0.0


@helper
def _width_at(along: float, first: Pair, last: Pair) -> float:
    return first[1] + clamp01((along - first[0]) / (last[0] - first[0])) * (last[1] - first[1])


@helper
def _beside(frame: Record, face: Record, along: float, out: float) -> Triple:
    """The point of the face's plane at these coordinates of the edge's frame."""
    x, y, _ = point_on_edge(frame, along)
    return on_plane(face, (x + out * frame.out_x, y + out * frame.out_y))
