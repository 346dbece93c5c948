"""Phase 3c: a fallback. Where spans do not connect and no ledge or wall is near, the cell's side is the boundary."""

import math

import numpy as np

from navbake.baker.boundaries.segment import add_segment
from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.heightfield.spans import CLEAR, CompactHeightfield, span_beside
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_HOLDS, _SEEN = 1, 2
"""Marks of a span: it holds a segment; the current search has met it."""


@kernel
def find_cell_edges(compact: CompactHeightfield, segments: Records, config: BakeConfig, out: Records) -> int:
    """Writes a segment for each unconnected side of a clear span, unless one of `segments` is a few steps away."""
    spans, max_steps = compact.spans, 1 + math.ceil(config.tread_gap)
    marks, queue = np.zeros(len(spans), np.int32), np.empty(len(spans), np.int32)
    for segment in range(len(segments)):
        marks[segments[segment].span] = _HOLDS
    count, margin = 0, math.ceil(1.5 * config.tread_gap) + 1  # Ledges were not looked for nearer to the grid's edge.
    for slot in range(len(compact.at_edge)):
        index = compact.at_edge[slot]
        span = spans[index]
        inside = min(span.x, span.y) >= margin and max(span.x, span.y) < config.width - margin
        if marks[index] == _HOLDS or span.state != CLEAR or not inside or _is_beside_wall(compact, marks, span):
            continue
        for direction in range(0 if _is_near_segment(spans, index, max_steps, marks, queue) else 4):
            if span.neighbour[direction] < 0:
                x, y = span.x + (1 + DX[direction]) / 2, span.y + (1 + DY[direction]) / 2
                half_x, half_y, z = DY[direction] / 2, DX[direction] / 2, span.high
                count = add_segment(out, count, index, (x - half_x, y - half_y, z), (x + half_x, y + half_y, z))
    return count


@helper
def _is_near_segment(spans: Records, first: int, max_steps: int, marks: Ints, queue: Ints) -> bool:
    """Whether a breadth-first search finds a span that holds a segment within so many steps."""
    marks[first], queue[0], done, queued, found = _SEEN, first, 0, 1, False
    for _ in range(max_steps):
        end = queued
        while done < end and not found:
            for direction in range(4):
                other = spans[queue[done]].neighbour[direction]
                found |= other >= 0 and marks[other] == _HOLDS
                if other >= 0 and marks[other] == 0:
                    marks[other], queue[queued] = _SEEN, other
                    queued += 1
            done += 1
    for slot in range(queued):
        marks[queue[slot]] = 0
    return found


@helper
def _is_beside_wall(compact: CompactHeightfield, marks: Ints, span: Record) -> bool:
    """Whether a blocked span in the 3 by 3 cells round this one holds a segment."""
    for around in range(8):
        direction, following = around & 3, (around + 1) & 3
        if around >= 4:
            other = span_beside(compact, span, DX[direction] + DX[following], DY[direction] + DY[following])
        else:
            other = span_beside(compact, span, DX[direction], DY[direction]) if span.neighbour[direction] < 0 else -1
        if other >= 0 and marks[other] == _HOLDS and compact.spans[other].state > CLEAR:
            return True
    other = span_beside(compact, span, 0, 0)
    return bool(marks[other] == _HOLDS and compact.spans[other].state > CLEAR)
