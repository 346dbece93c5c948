"""Phase 2d: marks the blocked spans that border on clear ones. Phase 3b looks for walls only there."""

import numpy as np

from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.heightfield.filter_narrow import keep_if_wide
from navbake.baker.heightfield.spans import BLOCKED, BLOCKED_BORDER, CLEAR, CompactHeightfield, span_beside
from navbake.jit import helper, kernel
from navbake.jit.records import Record
from navbake.support.arrays import Flags, Ints


def mark_blocked_border(compact: CompactHeightfield, config: BakeConfig) -> bool:
    """Also runs phase 2c, on each clear span that lacks a neighbour. False if that leaves no clear span."""
    return _mark(compact, config, np.zeros(len(compact.spans), np.bool_), np.empty(len(compact.spans), np.int32))


@kernel
def _mark(compact: CompactHeightfield, config: BakeConfig, wide: Flags, queue: Ints) -> bool:
    """Marks the blocked spans up to two cells from a clear one, or diagonally next to it.

    A slanting wall touches cells with no clear span at any side, and a post may block the cell in front of a wall.
    """
    spans, any_clear = compact.spans, False
    for index in range(len(spans)):
        span = spans[index]
        if span.state != CLEAR or min(span.neighbour[0], span.neighbour[1], span.neighbour[2], span.neighbour[3]) >= 0:
            continue
        if not keep_if_wide(compact, index, config, wide, queue):
            continue
        any_clear = True
        for direction in range(4):
            if span.neighbour[direction] >= 0:
                continue
            dx, dy, following = DX[direction], DY[direction], (direction + 1) % 4
            beside = _mark_beside(compact, span, dx, dy)
            if beside >= 0:
                _mark_beside(compact, spans[beside], dx, dy)
            if span.neighbour[following] < 0:
                _mark_beside(compact, span, dx + DX[following], dy + DY[following])
    return any_clear


@helper
def _mark_beside(compact: CompactHeightfield, span: Record, dx: int, dy: int) -> int:
    """Marks the span that is (dx, dy) away as BLOCKED_BORDER, and returns it; -1 unless it is blocked."""
    other = span_beside(compact, span, dx, dy)
    if other < 0 or not BLOCKED_BORDER <= compact.spans[other].state <= BLOCKED:
        return -1
    compact.spans[other].state = BLOCKED_BORDER
    return other
