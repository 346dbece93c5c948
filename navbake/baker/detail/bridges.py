"""Phase 7a: lays faces across the cracks that have ground at their bottom, at the height of their lower side.

Without them, the detail mesh would dip into each gap of a deck that lies within a step of the floor. Lengths are in
cells.
"""

import numpy as np

from navbake.baker.boundaries.edge_frame import (
    EDGE_FRAME,
    list_nearby,
    point_on_edge,
    set_frame_in_grid,
    subtract_face,
    to_edge_frame,
)
from navbake.baker.config import ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face, clear_face_set, new_face_set
from navbake.baker.heightfield.rasterize import Heightfield
from navbake.baker.input.faces import TRIANGLE, add_triangle, faces_of, on_plane
from navbake.geometry.clip import Y, Z, clip_to_slab, extent, scratch_polygons
from navbake.geometry.intervals import INTERVAL, UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, Triple, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect
from navbake.support.arrays import Flags, Ints


def find_bridges(heightfield: Heightfield, spans: Records, config: BakeConfig) -> Records:
    faces, is_raised = heightfield.faces, np.zeros(len(heightfield.faces), np.bool_)
    _mark_raised(heightfield.raw_spans, spans, config.detail_error, is_raised)
    scratch = np.empty(1, EDGE_FRAME), new_face_set(faces), scratch_polygons(3), np.empty(3 * len(faces) + 2, INTERVAL)
    bridges = faces_of(collect(_bridge, TRIANGLE, len(faces), heightfield, is_raised, config, *scratch), config, True)
    bridges["crease"][:, 0] = False  # The diagonal of each quad.
    return bridges.compress(bridges["facing"] != 0)


@kernel
def _mark_raised(raw_spans: Records, spans: Records, error: float, is_raised: Flags) -> None:
    """Marks the faces that lie above another face in a span of the mesh."""
    for index in range(len(spans)):
        span = spans[index]
        for raw in range(span.first_raw, span.end_raw - 1 if span.layer >= 0 else 0):
            is_raised[raw_spans[raw].face] |= raw_spans[raw].high > raw_spans[span.end_raw - 1].high + error and (
                raw_spans[raw].low > raw_spans[span.end_raw - 1].low + error
            )


@kernel
def _bridge(
    heightfield: Heightfield,
    is_raised: Flags,
    config: BakeConfig,
    frames: Records,
    nearby: FaceSet,
    polygons: Records,
    gaps: Records,
    out: Records,
) -> int:
    """Writes the triangles from each open edge of a raised face to the far side of its crack. Returns their number."""
    faces, frame, count = heightfield.faces, frames[0], 0
    clear_face_set(nearby)
    for edge in range(3 * len(faces)):
        face = faces[edge // 3]
        if is_raised[edge // 3] and face.open[edge % 3] and set_frame_in_grid(frame, face, edge % 3, config):
            add_face(nearby, 0, edge // 3, edge)
            near = nearby.members[: list_nearby(frame, heightfield, config, nearby, edge)]
            parts = _list_gaps(frame, faces, near, config, polygons, gaps)
            for index in range(len(near) if parts else 0):
                to_edge_frame(frame, faces[near[index]], polygons[0])
                parts, count = _bridge_to(frame, face, config, polygons, gaps, parts, out, count)
    return count


@helper
def _list_gaps(frame: Record, faces: Records, near: Ints, config: BakeConfig, polygons: Records, gaps: Records) -> int:
    """Writes the intervals, on an edge and `max_gap` past its ends, where no ground continues as high or higher."""
    set_interval(gaps[0], frame.first - config.max_gap, frame.last + config.max_gap, UNLABELLED)
    parts = 1
    for index in range(len(near)):
        to_edge_frame(frame, faces[near[index]], polygons[0])
        parts = subtract_face(polygons, 2 * TOUCH, 4 * TOUCH, -config.detail_error, config.climb, gaps, parts)
    return parts


@helper
def _bridge_to(
    frame: Record,
    face: Record,
    config: BakeConfig,
    polygons: Records,
    gaps: Records,
    parts: int,
    out: Records,
    count: int,
) -> tuple[int, int]:
    """Covers the gaps that lie across from the face `polygons[0]`, if that is no lower. Returns both new counts."""
    part, spare = polygons[1], polygons[2]
    if extent(polygons[0], 3, Z)[1] < -config.detail_error:
        return parts, count
    corners = clip_to_slab(polygons[0], 3, Y, 2 * TOUCH, config.max_gap, spare, part)
    corners = clip_to_slab(part, corners, Z, -config.detail_error, config.climb, spare, part)
    if corners == 0:
        return parts, count
    first = last = position(part[0])
    for corner in range(1, corners):
        point = position(part[corner])
        first, last = point if point[0] < first[0] else first, point if point[0] > last[0] else last
    # A face past an end of the edge is reached from that end, which covers the place where two cracks cross.
    start, end = min(first[0], frame.last), max(last[0], frame.first)
    for index in range(parts):
        low, high = max(start, gaps[index].start), min(end, gaps[index].end)
        if high - low > 4 * TOUCH and min(gaps[index].end, frame.last) - max(gaps[index].start, frame.first) > TOUCH:
            a, b = _beyond_edge(frame, face, low, 0.0), _beyond_edge(frame, face, high, 0.0)
            c, d = _far_side(frame, face, high, first, last), _far_side(frame, face, low, first, last)
            count = add_triangle(c, a, b, out, add_triangle(a, c, d, out, count))
    return subtract(gaps, parts, first[0] - ROUNDING, last[0] + ROUNDING, UNLABELLED), count


@helper
def _far_side(frame: Record, face: Record, along: float, first: Pair, last: Pair) -> Triple:
    t = min(max((along - first[0]) / max(last[0] - first[0], ROUNDING), 0.0), 1.0)
    return _beyond_edge(frame, face, along, first[1] + t * (last[1] - first[1]))


@helper
def _beyond_edge(frame: Record, face: Record, along: float, out: float) -> Triple:
    x, y, _ = point_on_edge(frame, along)
    return on_plane(face, (x + out * frame.out_x, y + out * frame.out_y))
