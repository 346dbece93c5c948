"""Phases 2c and 2d, in one pass over the clear spans that lack a neighbour.

2c drops connected spans that are nowhere wide enough for the agent: sills, beams, rails and wall tops. Erosion would
remove them too, but only after finding their boundary segments, which can be half of all those in a detailed level.
Stairs so steep that one cell holds several of their spans are dropped too, unless they have a landing.

2d marks the blocked spans that border on clear ones. Phase 3b looks for walls only there.
"""

import math

import numpy as np

from navbake.baker.config import DX, DY, BakeConfig
from navbake.baker.heightfield.spans import (
    BLOCKED,
    BLOCKED_BORDER,
    CLEAR,
    NARROW,
    CompactHeightfield,
    is_near_tile,
    span_beside,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record
from navbake.support.arrays import Flags, Ints


@kernel
def filter_spans(compact: CompactHeightfield, config: BakeConfig) -> bool:
    """Drops narrow spans, and marks the blocked border. Returns whether any clear span is left.

    That border is up to two cells from a clear span, or diagonally next to it. A slanting wall touches cells with no
    clear span at any side, and a post may block the cell in front of a wall.
    """
    spans, any_clear = compact.spans, False
    wide, queue = np.zeros(len(spans), np.bool_), np.empty(len(spans), np.int32)
    for slot in range(len(compact.at_edge)):
        index = compact.at_edge[slot]
        span = spans[index]
        if span.state != CLEAR:
            continue
        for direction in range(4):
            wide[index] |= span.neighbour[direction] >= 0 and wide[span.neighbour[direction]]
        if not (wide[index] or _keep_if_wide(compact, index, config, wide, queue)):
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


@helper
def _keep_if_wide(compact: CompactHeightfield, first: int, config: BakeConfig, wide: Flags, queue: Ints) -> bool:
    """Marks a clear span and all that it connects to as NARROW, and returns False, unless one of them may hold a body.

    A breadth-first flood marks spans as it goes, and undoes that if it finds a wide one. `wide` remembers those.
    """
    spans = compact.spans
    spans[first].state, queue[0] = NARROW, first
    done, queued, found = 0, 1, False
    while done < queued and not found:
        found = wide[queue[done]] or _may_hold_body(compact, queue[done], config)
        for direction in range(0 if found else 4):
            other = spans[queue[done]].neighbour[direction]
            if other >= 0 and spans[other].state != NARROW:
                spans[other].state, queue[queued] = NARROW, other
                queued += 1
        done += 1
    for slot in range(queued if found else 0):
        spans[queue[slot]].state, wide[queue[slot]] = CLEAR, True
    return found


@helper
def _may_hold_body(compact: CompactHeightfield, index: int, config: BakeConfig) -> bool:
    """False if no body fits in the cell: along both axes, each cell that it touches needs a span."""
    if not is_near_tile(compact.spans[index], config):
        return False
    # The far side of the body's own row is up to one cell from its centre. Its chord there covers this many cells
    # whole, however it lies against their sides, and those must be clear.
    chord = 2 * math.sqrt(max(config.radius**2 - 1, 0.0))
    covered, steps = math.floor(chord) - 1, math.floor(config.radius)
    for direction in range(2):
        ahead = _count_connected(compact, index, direction, steps)
        behind = _count_connected(compact, index, direction ^ 2, steps)
        if min(ahead, behind) < 0 or ahead + 1 + behind < covered:
            return False
    return True


@helper
def _count_connected(compact: CompactHeightfield, index: int, direction: int, steps: int) -> int:
    """How many of the next `steps` cells in one direction are connected to a span; -1 if the ground ends sooner."""
    count = 0
    for step in range(steps):
        span = compact.spans[index]
        index = span.neighbour[direction]
        if index < 0:
            index = span_beside(compact, span, DX[direction], DY[direction])
        elif count == step:
            count += 1
        if index < 0:
            return -1
    return count
