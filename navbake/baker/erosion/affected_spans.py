"""Phase 4a: finds the spans that are within the radius of each merged segment. Lengths are in cells.

It uses a short breadth-first flood over connected spans, so that the ledge of a deck does not erode the road under it.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.merge import MergedSegments
from navbake.baker.boundaries.segment import direction_and_length
from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, TOUCH, BakeConfig
from navbake.baker.heightfield.spans import CLEAR, ERODED, CompactHeightfield, facing_span, spans_under
from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

TOUCHED = layout(span="i4", root="i4", next="i4")
"""A span, and a merged segment that may erode part of it. `erode` lists those of one span through `next`."""
_VISIT = layout(squared_distance="f8", span="i4", steps="i4")
HALF_DIAGONAL = math.sqrt(0.5) + 4 * TOUCH
_AROUND = 9


class _FloodScratch(NamedTuple):
    seen: Ints
    """For each span, the latest segment whose flood met it."""
    queue: Records
    nearest: Ints
    """Rows of the spans that `_find_nearest` lists, each up to a -1."""
    nearest_row: Ints
    """For each blocked span that was seen, its row. One more item at the end counts the rows."""


def find_affected_spans(merged: MergedSegments, compact: CompactHeightfield, config: BakeConfig) -> Records:
    """Marks as ERODED the spans whose whole cell is within the radius, and returns those that may be so in part."""
    guess = config.width**2 + 4 * len(merged.root)
    return collect_trimmed(_flood, TOUCHED, guess, merged, compact, config.radius)


@kernel
def _flood(merged: MergedSegments, compact: CompactHeightfield, radius: float, out: Records) -> int:
    """Floods from each merged segment in turn: erodes the spans well within the radius, and lists those near it."""
    (segments, roots, _), spans = merged, compact.spans
    seen, queue = np.full(len(spans), -1, np.int32), np.empty(len(spans), _VISIT)
    nearest = np.empty((min(len(compact.at_edge), len(roots)), _AROUND + 1), np.int32)
    search = _FloodScratch(seen, queue, nearest, np.empty(len(spans) + 1, np.int32))
    count, max_steps, search.nearest_row[-1] = 0, math.ceil(math.sqrt(2) * ARC_VERTEX_RADIUS * radius) + 3, 0
    inner, outer = max(radius - HALF_DIAGONAL, 0.0) ** 2, (ARC_VERTEX_RADIUS * radius + HALF_DIAGONAL) ** 2
    for root in range(len(segments)):
        if roots[root] != root:
            continue
        segment, done, queued = segments[root], 0, _seed(segments, root, compact, search)
        line = _line_of(segment)
        low, high = min(segment.z[0], segment.z[1]) - compact.climb, max(segment.z[0], segment.z[1]) + compact.climb
        for slot in range(queued):
            queue[slot].squared_distance = _squared_distance(line, spans[queue[slot].span].x, spans[queue[slot].span].y)
        while done < queued:
            index, steps, here = queue[done].span, queue[done].steps, queue[done].squared_distance
            span, done = spans[index], done + 1
            if here < inner:
                span.state = ERODED
            elif here < outer and span.state == CLEAR:
                entry = out[min(count, len(out) - 1)]
                entry.span, entry.root, count = index, root, count + 1
            for direction in range(4 if steps < max_steps else 0):
                other = span.neighbour[direction]
                if other < 0 or seen[other] == root:
                    continue
                there = _squared_distance(line, span.x + DX[direction], span.y + DY[direction])
                if there < outer and not (there < here and _is_on_other_floor(compact, other, low, high)):
                    seen[other], visit, queued = root, queue[queued], queued + 1
                    visit.span, visit.steps, visit.squared_distance = other, steps + 1, there
    return count


@helper
def _line_of(segment: Record) -> tuple[float, float, float, float, float]:
    """Its start less half a cell, its direction, and its length."""
    (dx, dy), length = direction_and_length(segment)
    return segment.x[0] - 0.5, segment.y[0] - 0.5, dx, dy, length


@helper
def _squared_distance(line: tuple[float, float, float, float, float], x: int, y: int) -> float:
    """From the centre of a cell to a segment."""
    start_x, start_y, dx, dy, length = line
    along, across = (x - start_x) * dx + (y - start_y) * dy, (y - start_y) * dx - (x - start_x) * dy
    beyond = max(-along, along - length, 0.0)
    return beyond * beyond + across * across


@helper
def _is_on_other_floor(compact: CompactHeightfield, index: int, low: float, high: float) -> bool:
    """Whether another span of this one's column is at the heights of a segment, and this one is not.

    A flood must not turn back there. From the wall under open stairs it could reach their foot, and would then erode
    the treads over that wall.
    """
    span = compact.spans[index]
    if span.low <= high and span.high >= low:
        return False
    for other in range(*spans_under(compact, span.y * compact.width + span.x, high)):
        if compact.spans[other].low <= high:
            return bool(compact.spans[other].high >= low)
    return False


@helper
def _seed(segments: Records, root: int, compact: CompactHeightfield, search: _FloodScratch) -> int:
    """Queues the spans that hold a part of a merged segment; for a blocked one, the nearest with headroom instead."""
    (seen, queue, nearest, rows), queued, part = search, 0, root
    while part >= 0:
        span = segments[part].span
        if compact.spans[span].state <= ERODED:
            queued = _enqueue(span, root, seen, queue, queued)
        elif seen[span] != root:
            if seen[span] < 0:
                rows[span], rows[-1] = rows[-1], rows[-1] + 1
                _find_nearest(compact, span, nearest[rows[span]])
            seen[span], slot = root, 0
            while nearest[rows[span], slot] >= 0:
                queued, slot = _enqueue(nearest[rows[span], slot], root, seen, queue, queued), slot + 1
        part = segments[part].next_in_group
    return queued


@helper
def _find_nearest(compact: CompactHeightfield, span: int, out: Ints) -> None:
    """Lists the spans with headroom one cell from a blocked span; if there are none, those two cells from it."""
    count = 0
    for steps in (1, 2):
        for around in range(0 if count else _AROUND):
            dx, dy = around % 3 - 1, around // 3 - 1
            other = facing_span(compact, span, dx, dy)
            if steps == 2 and other >= 0:
                other = facing_span(compact, other, dx, dy)
            if other >= 0 and compact.spans[other].state <= ERODED:
                out[count], count = other, count + 1
    out[count] = -1


@helper
def _enqueue(span: int, root: int, seen: Ints, queue: Records, queued: int) -> int:
    if seen[span] == root:
        return queued
    seen[span], queue[queued].span, queue[queued].steps = root, span, 0
    return queued + 1
