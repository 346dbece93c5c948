"""Phase 4a: finds the spans that are within the radius of each merged segment. Lengths are in cells.

It uses a short breadth-first flood over connected spans, so that the ledge of a deck does not erode the road under it.
"""

import math

import numpy as np

from navbake.baker.boundaries.merge import MergedSegments
from navbake.baker.boundaries.segment import end_xy
from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.heightfield.spans import CLEAR, ERODED, CompactHeightfield, facing_span
from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.geometry.vectors import segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Ints

TOUCHED = layout(span="i4", root="i4", next="i4")
"""A span, and a merged segment that may erode part of it. `erode` lists those of one span through `next`."""
_VISIT = layout(span="i4", steps="i4")
_NEAREST = layout(count="i4", spans="9i4")
_HALF_DIAGONAL = math.sqrt(0.5) + 4 * TOUCH


def find_affected_spans(merged: MergedSegments, compact: CompactHeightfield, config: BakeConfig) -> Records:
    """Marks as ERODED the spans whose whole cell is within the radius, and returns those that may be so in part."""
    count = len(compact.spans)
    scratch = np.empty(count, np.int32), np.empty(count, _NEAREST), np.empty(count, _VISIT)
    return collect(_flood, TOUCHED, 4 * config.width**2, merged, compact, config.radius, *scratch)


@kernel
def _flood(
    merged: MergedSegments,
    compact: CompactHeightfield,
    radius: float,
    seen: Ints,
    nearest: Records,
    queue: Records,
    out: Records,
) -> int:
    """Floods from each merged segment in turn: erodes the spans well within the radius, and lists those near it."""
    for index in range(len(seen)):
        seen[index] = -1
    (segments, roots, _), spans = merged, compact.spans
    count, max_steps = 0, math.ceil(math.sqrt(2) * ARC_VERTEX_RADIUS * radius) + 3
    for root in range(len(segments)):
        if roots[root] != root:
            continue
        segment, done, queued = segments[root], 0, _seed(segments, root, compact, seen, nearest, queue)
        start, end = end_xy(segment, 0), end_xy(segment, 1)
        while done < queued:
            index, steps = queue[done].span, queue[done].steps
            span, done = spans[index], done + 1
            distance = segment_distance((span.x + 0.5, span.y + 0.5), start, end)
            touched = distance < ARC_VERTEX_RADIUS * radius + _HALF_DIAGONAL
            if distance < radius - _HALF_DIAGONAL:
                span.state = ERODED
            elif touched and span.state == CLEAR:
                entry = out[min(count, len(out) - 1)]
                entry.span, entry.root, count = index, root, count + 1
            if steps == 0 or (touched and steps < max_steps):
                for direction in range(4):
                    other = span.neighbour[direction]
                    if other >= 0 and seen[other] != root and not _turns_back(compact, other, segment, distance):
                        queued = _enqueue(other, steps + 1, root, seen, queue, queued)
    return count


@helper
def _turns_back(compact: CompactHeightfield, index: int, segment: Record, distance: float) -> bool:
    """Whether a span is nearer to the segment than `distance`, but on a floor above or below the segment's own.

    A flood from the wall under open stairs could reach their foot, and would then erode the treads over that wall.
    """
    (start, spans, width, climb), span = compact, compact.spans[index]
    low, high = min(segment.z[0], segment.z[1]) - climb, max(segment.z[0], segment.z[1]) + climb
    if span.low <= high and span.high >= low:
        return False
    for other in range(start[span.y * width + span.x], start[span.y * width + span.x + 1]):
        if spans[other].low <= high and spans[other].high >= low:
            return segment_distance((span.x + 0.5, span.y + 0.5), end_xy(segment, 0), end_xy(segment, 1)) < distance
    return False


@helper
def _seed(
    segments: Records, root: int, compact: CompactHeightfield, seen: Ints, nearest: Records, queue: Records
) -> int:
    """Queues the spans that hold a part of a merged segment; for a blocked one, the nearest with headroom instead."""
    queued, part = 0, root
    while part >= 0:
        span = segments[part].span
        if compact.spans[span].state <= ERODED:
            queued = _enqueue(span, 0, root, seen, queue, queued)
        elif seen[span] != root:
            if seen[span] < 0:
                _find_nearest(compact, span, nearest[span])
            seen[span] = root
            for index in range(nearest[span].count):
                queued = _enqueue(nearest[span].spans[index], 0, root, seen, queue, queued)
        part = segments[part].next_in_group
    return queued


@helper
def _find_nearest(compact: CompactHeightfield, span: int, nearest: Record) -> None:
    """Lists the spans with headroom one cell from a blocked span; if there are none, those two cells from it."""
    nearest.count = 0
    for steps in (1, 2):
        for around in range(0 if nearest.count else 9):
            dx, dy = around % 3 - 1, around // 3 - 1
            other = facing_span(compact, span, dx, dy)
            if steps == 2 and other >= 0:
                other = facing_span(compact, other, dx, dy)
            if other >= 0 and compact.spans[other].state <= ERODED:
                nearest.spans[nearest.count] = other
                nearest.count += 1


@helper
def _enqueue(span: int, steps: int, root: int, seen: Ints, queue: Records, queued: int) -> int:
    if seen[span] == root:
        return queued
    seen[span], queue[queued].span, queue[queued].steps = root, span, steps
    return queued + 1
