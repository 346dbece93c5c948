"""Phase 3c: a fallback. Where spans do not connect and no ledge or wall is near, the cell's side is the boundary."""

import math

import numpy as np

from navbake.baker.boundaries.segment import BoundarySegmentList, add_segment
from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.heightfield.spans import CLEAR, CompactHeightfield, span_beside
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_FAR = 1 << 20


def find_cell_edges(compact: CompactHeightfield, config: BakeConfig, segments: BoundarySegmentList) -> None:
    steps, queue = np.empty((2, len(compact.spans)), np.int32)
    segments.extend(_find_cell_edges, compact, segments.found, steps, queue, config)


@kernel
def _find_cell_edges(
    compact: CompactHeightfield, segments: Records, steps: Ints, queue: Ints, config: BakeConfig, out: Records
) -> int:
    """Writes a segment for each unconnected side of a clear span, unless one of `segments` is a few steps away."""
    spans = compact.spans
    _count_steps(spans, segments, steps, queue, 1 + math.ceil(config.tread_gap))
    count, margin = 0, math.ceil(1.5 * config.tread_gap) + 1  # Ledges were not looked for nearer to the grid's edge.
    for index in range(len(spans)):
        span = spans[index]
        if span.state != CLEAR or steps[index] < _FAR:
            continue
        inside = min(span.x, span.y) >= margin and max(span.x, span.y) < config.width - margin
        for direction in range(4):
            if inside and span.neighbour[direction] < 0 and not _is_beside_wall(compact, steps, span):
                x, y = span.x + (1 + DX[direction]) / 2, span.y + (1 + DY[direction]) / 2
                half_x, half_y, z = DY[direction] / 2, DX[direction] / 2, span.high
                count = add_segment(out, count, index, (x - half_x, y - half_y, z), (x + half_x, y + half_y, z))
    return count


@helper
def _count_steps(spans: Records, segments: Records, steps: Ints, queue: Ints, max_steps: int) -> None:
    """Breadth-first search: the steps from each span to one that holds a segment, or _FAR beyond `max_steps`."""
    for index in range(len(spans)):
        steps[index] = _FAR
    done = queued = 0
    for segment in range(len(segments)):
        holder = segments[segment].span
        if steps[holder] != 0:
            steps[holder], queue[queued] = 0, holder
            queued += 1
    while done < queued and steps[queue[done]] < max_steps:
        for direction in range(4):
            other = spans[queue[done]].neighbour[direction]
            if other >= 0 and steps[other] > steps[queue[done]] + 1:
                steps[other], queue[queued] = steps[queue[done]] + 1, other
                queued += 1
        done += 1


@helper
def _is_beside_wall(compact: CompactHeightfield, steps: Ints, span: Record) -> bool:
    """Whether a blocked span in the 3 by 3 cells round this one holds a segment."""
    for around in range(9):
        other = span_beside(compact, span, around % 3 - 1, around // 3 - 1)
        if other >= 0 and steps[other] == 0 and compact.spans[other].state > CLEAR:
            return True
    return False
