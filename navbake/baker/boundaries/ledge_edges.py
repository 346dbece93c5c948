"""Phase 3a: finds the ledges, the parts of a walkable face's edges that have no ground just outside them.

Each open edge starts as one interval, and what nearby faces support is subtracted from it. Every open edge is tested,
not only those where spans fail to connect, so a drop or a gap cannot hide within a cell. Lengths are in cells.
"""

import math

import numpy as np

from navbake.baker.boundaries.segment import BoundarySegmentList, add_segment
from navbake.baker.config import ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face, clear_face_set, new_face_set
from navbake.baker.heightfield.rasterize import Heightfield, cells_between, in_column
from navbake.baker.heightfield.spans import BLOCKED_BORDER, CompactHeightfield
from navbake.baker.input.faces import WALKABLE, corner_of, edge_line, plane_height
from navbake.geometry.clip import NO_TAG, X, Y, Z, clip_line_to_slab, clip_to_slab, extent, scratch_polygons, set_vertex
from navbake.geometry.intervals import INTERVAL, UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, Triple, minus3, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

EDGE_FRAME = layout(
    x="f8",  # The start of the edge that is being tested.
    y="f8",
    z="f8",
    along_x="f8",  # Its direction, of length 1 in plan.
    along_y="f8",
    along_z="f8",
    out_x="f8",  # Its outward normal.
    out_y="f8",
    first="f8",  # The interval to test, as distances in plan from its start.
    last="f8",
)


def find_ledges(
    heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig, segments: BoundarySegmentList
) -> None:
    intervals = np.empty((2, 3 * len(heightfield.faces) + 2), INTERVAL)
    scratch = np.empty(1, EDGE_FRAME), new_face_set(heightfield.faces), scratch_polygons(3), intervals
    segments.extend(_find_ledges, heightfield, compact.spans, config, *scratch)


@kernel
def _find_ledges(
    heightfield: Heightfield,
    spans: Records,
    config: BakeConfig,
    frames: Records,
    nearby: FaceSet,
    polygons: Records,
    intervals: Records,
    out: Records,
) -> int:
    """Writes the unsupported parts of the open edges of walkable faces, cell by cell. Returns their number."""
    faces, members, frame, count = heightfield.faces, nearby.members, frames[0], 0
    clear_face_set(nearby)
    for edge in range(3 * len(faces)):
        index, face = edge // 3, faces[edge // 3]
        if face.kind != WALKABLE or not face.open[edge % 3] or not _set_frame_in_grid(frame, face, edge % 3, config):
            continue
        # An early out: most edges of a detailed level are on spans where nobody can stand.
        if _next_part(frame, frame.first, frame.last, index, heightfield, spans, config.width)[0] < 0:
            continue
        add_face(nearby, 0, index, edge)  # Marks the edge's own face as seen, which keeps it off the list.
        found = _list_nearby(frame, heightfield, config, nearby, edge)
        for ledge in range(edge_ledges(frame, faces, members[:found], config, polygons, intervals)):
            count = _add_by_cell(frame, intervals[0, ledge], index, heightfield, spans, config.width, out, count)
    return count


@helper
def set_frame(frame: Record, face: Record, edge: int) -> float:
    """Lays the frame along an edge, and returns the edge's length in plan. The caller sets the interval to test."""
    frame.x, frame.y, frame.z = corner_of(face, edge)
    dx, dy, dz = minus3(corner_of(face, (edge + 1) % 3), corner_of(face, edge))
    length, (inward_x, inward_y, _) = norm((dx, dy)), edge_line(face, edge)
    frame.along_x, frame.along_y, frame.along_z = dx / length, dy / length, dz / length
    frame.out_x, frame.out_y = -inward_x, -inward_y
    return length


@helper
def point_on_edge(frame: Record, at: float) -> Triple:
    return frame.x + at * frame.along_x, frame.y + at * frame.along_y, frame.z + at * frame.along_z


@helper
def _set_frame_in_grid(frame: Record, face: Record, edge: int, config: BakeConfig) -> bool:
    """Sets the frame to the part of an edge that is far enough inside the grid to be tested. False if none is."""
    length, low, high = set_frame(frame, face, edge), 1.5 * config.max_gap, config.width - 1.5 * config.max_gap
    first, last = clip_line_to_slab(0.0, length, frame.x, frame.along_x, low, high)
    frame.first, frame.last = clip_line_to_slab(first, last, frame.y, frame.along_y, low, high)
    return bool(frame.first < frame.last)


@helper
def _list_nearby(frame: Record, heightfield: Heightfield, config: BakeConfig, nearby: FaceSet, visit: int) -> int:
    """Lists the walkable faces near the strip, `max_gap` wide, outside the edge. Returns their number."""
    count, half = 0, config.max_gap / 2
    first, last = frame.first - config.max_gap, frame.last + config.max_gap
    x, y = frame.x + half * frame.out_x, frame.y + half * frame.out_y
    pad_x, pad_y = half * abs(frame.out_x) + TOUCH, half * abs(frame.out_y) + TOUCH
    south, north = _value_range(y, frame.along_y, first, last)
    first_row, last_row = cells_between(south, north, pad_y, config.width)
    for row in range(first_row, last_row + 1):
        south, north = row - pad_y - ROUNDING, row + 1 + pad_y + ROUNDING
        entering, leaving = clip_line_to_slab(first, last, y, frame.along_y, south, north)
        west, east = _value_range(x, frame.along_x, entering, leaving)
        low, high = _value_range(frame.z, frame.along_z, entering, leaving)
        first_cell, last_cell = cells_between(west, east, pad_x, config.width)
        for column in range(row * config.width + first_cell, row * config.width + last_cell + 1):
            _, top, end = in_column(heightfield.start, column)
            for index in range(top, end):
                raw = heightfield.raw_spans[index]
                if raw.high <= low - config.height:
                    break
                if raw.low < high + config.height:
                    count = add_face(nearby, count, raw.face, visit)
    return count


@helper
def _value_range(start: float, slope: float, first: float, last: float) -> Pair:
    return start + min(slope * first, slope * last), start + max(slope * first, slope * last)


@helper
def edge_ledges(
    frame: Record, faces: Records, nearby: Ints, config: BakeConfig, polygons: Records, intervals: Records
) -> int:
    """The ledge test, for the bake and for `explain`: the intervals of an edge that no nearby walkable face supports.

    It writes them to `intervals[0]`, without the mouths of cracks, and returns their number. `intervals[1]` is scratch.
    """
    out = intervals[0]
    set_interval(out[0], frame.first, frame.last, UNLABELLED)
    count, climb, level = 1, config.climb, config.climb / 4 + TOUCH
    for index in range(len(nearby)):
        _to_edge_frame(frame, faces[nearby[index]], polygons[0])
        count = _subtract_face(polygons, config.min_step_depth, config.max_gap, -climb, climb, out, count)
        # A step must have some depth, but ground that continues almost level counts however narrow it is.
        count = _subtract_face(polygons, 2 * TOUCH, config.min_step_depth, -level, level, out, count)
        # An edge that lies under other ground is not one that the agent walks up to.
        count = _subtract_face(polygons, -TOUCH, -TOUCH / 2, 4 * TOUCH, config.height, out, count)
        if count == 0:
            break
    kept = 0
    for index in range(count):
        start, end = out[index].start, out[index].end
        is_short = end - start < config.max_gap
        if not (is_short and _is_crack(frame, (start + end) / 2, faces, nearby, config, polygons, intervals[1])):
            set_interval(out[kept], start, end, UNLABELLED)
            kept += 1
    return kept


@helper
def _is_crack(
    frame: Record, at: float, faces: Records, nearby: Ints, config: BakeConfig, polygons: Records, gaps: Records
) -> bool:
    """Whether a short unsupported interval round `at` is only the mouth of a crack, which is as narrow further out."""
    count, max_gap = 1, config.max_gap
    set_interval(gaps[0], at - max_gap, at + max_gap, UNLABELLED)
    for index in range(len(nearby)):
        _to_edge_frame(frame, faces[nearby[index]], polygons[0])
        count = _subtract_face(polygons, max_gap / 2, max_gap, -config.climb, config.climb, gaps, count)
    for index in range(count):
        if gaps[index].start <= at < gaps[index].end:
            return bool(gaps[index].end - gaps[index].start < max_gap)
    return False


@helper
def _to_edge_frame(frame: Record, face: Record, out: Records) -> None:
    """Writes a face with x along the edge, y out from it, and z the step from the edge to the face's plane.

    The step is measured at the edge itself, so that the slope beyond does not count.
    """
    for corner in range(3):
        x, y = face.x[corner] - frame.x, face.y[corner] - frame.y
        along = x * frame.along_x + y * frame.along_y
        height = plane_height(face, frame.x + along * frame.along_x, frame.y + along * frame.along_y)
        step = height - frame.z - along * frame.along_z
        set_vertex(out[corner], along, x * frame.out_x + y * frame.out_y, step, NO_TAG)


@helper
def _subtract_face(
    polygons: Records, near: float, far: float, low: float, high: float, out: Records, count: int
) -> int:
    """Subtracts the interval where the face `polygons[0]` is from `near` to `far` out, a step of `low` to `high` up."""
    face, part, spare = polygons[0], polygons[1], polygons[2]
    (min_y, max_y), (min_z, max_z) = extent(face, 3, Y), extent(face, 3, Z)
    if count == 0 or max_y < near or min_y > far or max_z < low or min_z > high:
        return count
    corners = clip_to_slab(face, 3, Y, near, far, spare, part)
    if min_z < low or max_z > high:
        corners = clip_to_slab(part, corners, Z, low, high, spare, part)
    start, end = extent(part, corners, X)
    # Faces that meet must leave no gap between them, whatever the rounding.
    return subtract(out, count, start - ROUNDING, end + ROUNDING, UNLABELLED)


@helper
def _add_by_cell(
    frame: Record,
    ledge: Record,
    face: int,
    heightfield: Heightfield,
    spans: Records,
    width: int,
    out: Records,
    count: int,
) -> int:
    """Appends a ledge as one segment for each cell, on the span that the face is part of there."""
    start = ledge.start
    while True:
        span, start, length = _next_part(frame, start, ledge.end, face, heightfield, spans, width)
        if span < 0:
            return count
        x, y, z = point_on_edge(frame, start)
        end = x + length * frame.along_x, y + length * frame.along_y, z + length * frame.along_z
        count = add_segment(out, count, span, (x, y, z), end)
        start += max(length, ROUNDING)


@helper
def _next_part(
    frame: Record, at: float, end: float, face: int, heightfield: Heightfield, spans: Records, width: int
) -> tuple[int, float, float]:
    """The span, start and length of the edge's next one-cell part on a clear or border span; span -1 with none."""
    raw_spans = heightfield.raw_spans
    while at < end:
        x, y, _ = point_on_edge(frame, at)
        length = min(end - at, _distance_to_next_cell(x, frame.along_x), _distance_to_next_cell(y, frame.along_y))
        column = math.floor(y + length * frame.along_y / 2) * width + math.floor(x + length * frame.along_x / 2)
        _, top, bottom = in_column(heightfield.start, column)
        for index in range(top, bottom):
            if raw_spans[index].face == face and spans[raw_spans[index].owner].state <= BLOCKED_BORDER:
                return raw_spans[index].owner + 0, at, length
        at += max(length, ROUNDING)
    return -1, at, 0.0


@helper
def _distance_to_next_cell(start: float, slope: float) -> float:
    """How far a line goes before it next crosses a cell side on one axis."""
    if slope == 0:
        return np.inf
    ahead = start if slope > 0 else -start
    return (math.floor(ahead + ROUNDING) + 1 - ahead) / abs(slope)
