"""Phase 3a: finds the ledges, the parts of a walkable face's edges that have no ground just outside them.

Each open edge starts as one interval, and what nearby faces support is subtracted from it. Every open edge is tested,
not only those where spans fail to connect, so a drop or a gap cannot hide within a cell. Lengths are in cells.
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
from navbake.baker.boundaries.segment import add_segment
from navbake.baker.config import ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.rasterize import Heightfield
from navbake.baker.heightfield.spans import BLOCKED_BORDER, CompactHeightfield, spans_under
from navbake.baker.input.faces import WALKABLE
from navbake.geometry.clip import CLIPPED_CORNERS, VERTEX
from navbake.geometry.intervals import INTERVAL, UNLABELLED, set_interval
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints


@kernel
def find_ledges(heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig, out: Records) -> int:
    """Writes the unsupported parts of the open edges of walkable faces, cell by cell. Returns their number."""
    faces, frames, polygons = heightfield.faces, np.empty(1, EDGE_FRAME), np.empty((3, CLIPPED_CORNERS), VERTEX)
    nearby = FaceSet(np.empty(len(faces), np.int32), np.full(len(faces), -1, np.int32))
    intervals, count = np.empty((2, 6 * len(faces) + 4), INTERVAL), 0
    for index in heightfield.by_storey:
        face, frame = faces[index], frames[0]
        for edge in range(3 if face.kind == WALKABLE else 0):
            if not (face.open[edge] and set_frame_in_grid(frame, face, edge, config)):
                continue
            # An early out: most edges of a detailed level are on spans where nobody can stand.
            if _next_part(frame, frame.first, frame.last, index, heightfield.raw_spans, compact)[0] < 0:
                continue
            visit = 3 * index + edge
            add_face(nearby, 0, index, visit)  # Marks its own face as seen, which keeps that off the list.
            for ledge in range(_list_ledges(frame, visit, heightfield, config, nearby, polygons, intervals)):
                count = _add_by_cell(frame, intervals[0, ledge], index, heightfield.raw_spans, compact, out, count)
    return count


@helper
def _list_ledges(
    frame: Record,
    visit: int,
    heightfield: Heightfield,
    config: BakeConfig,
    nearby: FaceSet,
    polygons: Records,
    intervals: Records,
) -> int:
    """Lists the faces near an edge, and runs `edge_ledges` on them.

    Those beyond the edge's ends matter only to a ledge that is short enough for a crack, so they are listed only then.
    """
    found, ledges, is_short = 0, 0, False
    for beyond in (0.0, config.tread_gap):
        before, found = found, list_nearby(frame, beyond, heightfield, config, nearby, visit, found)
        if found > before or not is_short:
            ledges = edge_ledges(frame, heightfield.faces, nearby.members[:found], config, polygons, intervals)
        for ledge in range(ledges):
            is_short |= intervals[0, ledge].end - intervals[0, ledge].start < config.tread_gap
        if not is_short:
            break
    return ledges


@helper
def edge_ledges(
    frame: Record, faces: Records, nearby: Ints, config: BakeConfig, polygons: Records, intervals: Records
) -> int:
    """The ledge test, for the bake and for `explain`: the intervals of an edge that no nearby walkable face supports.

    It writes them to `intervals[0]`, without the mouths of cracks, and returns their number. `intervals[1]` is scratch.
    """
    out, count = intervals[0], 0
    # A narrow `max_gap` leaves no room to measure a tread's depth, so it gets a pass of its own.
    for narrow in range(2 if config.max_gap < config.tread_gap else 1):
        depth, gap = (2 * TOUCH, config.max_gap) if narrow else (config.min_step_depth, config.tread_gap)
        found = _unsupported(frame, faces, nearby, depth, gap, config, polygons, out[count:])
        for index in range(count, count + found):
            start, end = out[index].start, out[index].end
            middle = (start + end) / 2
            if end - start >= gap or not _is_crack(frame, middle, faces, nearby, gap, config, polygons, intervals[1]):
                set_interval(out[count], start, end, UNLABELLED)
                count += 1
    return count


@helper
def _unsupported(
    frame: Record,
    faces: Records,
    nearby: Ints,
    depth: float,
    gap: float,
    config: BakeConfig,
    polygons: Records,
    out: Records,
) -> int:
    """Writes the intervals of an edge with no ground from `depth` to `gap` beyond it, and returns their number."""
    set_interval(out[0], frame.first, frame.last, UNLABELLED)
    count, climb, level = 1, config.climb, config.climb / 4 + TOUCH
    for index in range(len(nearby)):
        if not is_abreast(frame, faces[nearby[index]]):
            continue
        to_edge_frame(frame, faces[nearby[index]], polygons[0])
        count = subtract_face(polygons, depth, gap, -climb, climb, out, count)
        # A step must have some depth, but ground that continues almost level counts however narrow it is.
        count = subtract_face(polygons, 2 * TOUCH, depth, -level, level, out, count)
        # An edge that lies under other ground is not one that the agent walks up to.
        count = subtract_face(polygons, -TOUCH, -TOUCH / 2, 4 * TOUCH, config.height, out, count)
        if count == 0:
            break
    return count


@helper
def _is_crack(
    frame: Record,
    at: float,
    faces: Records,
    nearby: Ints,
    max_gap: float,
    config: BakeConfig,
    polygons: Records,
    gaps: Records,
) -> bool:
    """Whether a short unsupported interval round `at` is only the mouth of a crack, which is as narrow further out."""
    count = 1
    set_interval(gaps[0], at - max_gap, at + max_gap, UNLABELLED)
    for index in range(len(nearby)):
        to_edge_frame(frame, faces[nearby[index]], polygons[0])
        count = subtract_face(polygons, max_gap / 2, max_gap, -config.climb, config.climb, gaps, count)
    for index in range(count):
        if gaps[index].start <= at < gaps[index].end:
            return bool(gaps[index].end - gaps[index].start < max_gap)
    return False


@helper
def _add_by_cell(
    frame: Record, ledge: Record, face: int, raw_spans: Records, compact: CompactHeightfield, out: Records, count: int
) -> int:
    """Appends a ledge as one segment for each cell, on the span that the face is part of there."""
    start = ledge.start
    while True:
        span, start, length = _next_part(frame, start, ledge.end, face, raw_spans, compact)
        if span < 0:
            return count
        x, y, z = point_on_edge(frame, start)
        end = x + length * frame.along_x, y + length * frame.along_y, z + length * frame.along_z
        count = add_segment(out, count, span, (x, y, z), end)
        start += max(length, ROUNDING)


@helper
def _next_part(
    frame: Record, at: float, end: float, face: int, raw_spans: Records, compact: CompactHeightfield
) -> tuple[int, float, float]:
    """The span, start and length of the edge's next one-cell part on a clear or border span; span -1 with none."""
    while at < end:
        x, y, z = point_on_edge(frame, at)
        length = min(end - at, _distance_to_next_cell(x, frame.along_x), _distance_to_next_cell(y, frame.along_y))
        row = math.floor(y + length * frame.along_y / 2)
        column, reach = row * compact.width + math.floor(x + length * frame.along_x / 2), abs(frame.along_z) + TOUCH
        for index in range(*spans_under(compact, column, z + reach)):
            span = compact.spans[index]
            if span.high < z - reach:
                break
            if span.state <= BLOCKED_BORDER and span.low <= z + reach and _has_face(span, raw_spans, face):
                return index, at, length
        at += max(length, ROUNDING)
    return -1, at, 0.0


@helper
def _has_face(span: Record, raw_spans: Records, face: int) -> bool:
    if span.face >= 0:
        return bool(span.face == face)
    for index in range(span.first_raw, span.end_raw):
        if raw_spans[index].face == face:
            return True
    return False


@helper
def _distance_to_next_cell(start: float, slope: float) -> float:
    """How far a line goes before it next crosses a cell side on one axis."""
    if slope == 0:
        return np.inf
    ahead = start if slope > 0 else -start
    return (math.floor(ahead + ROUNDING) + 1 - ahead) / abs(slope)
