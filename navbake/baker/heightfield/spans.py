"""Phase 2b: merges walkable raw spans into spans, tests their headroom, and connects neighbours. Lengths are in cells.

The result is like Recast's compact heightfield, but a span is the height range of the ground, not of the space over it.
"""

from typing import NamedTuple

import numpy as np

from navbake.baker.buffers import trimmed
from navbake.baker.config import SOUTH, WEST, BakeConfig
from navbake.baker.heightfield.headroom import MAYBE, YES, ground_range, intrudes
from navbake.baker.heightfield.in_solid import enclosing_solid
from navbake.baker.heightfield.intrusion import intrusion
from navbake.baker.heightfield.overhead import PROGRESS, Overhead, is_plainly_blocked, list_overhead
from navbake.baker.heightfield.rasterize import SHORT_LIST, Heightfield, in_column
from navbake.geometry.clip import CLIPPED_CORNERS, VERTEX
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

CLEAR, ERODED, BLOCKED_BORDER, BLOCKED, IN_SOLID, NARROW = 0, 1, 2, 3, 4, 5
"""States of a span; code relies on their order. The first two have headroom, but the mesh keeps no part of an ERODED
one. A BLOCKED span lacks headroom somewhere in its cell, and is a BLOCKED_BORDER if it is near a clear one."""

SPAN = layout(
    low="f8",
    high="f8",
    top_low="f8",  # The low end of its highest raw span. The walking surface in the cell is nowhere lower.
    first_raw="i4",  # It is made of the raw spans from this one, the highest, up to `end_raw`.
    end_raw="i4",
    x="i2",
    y="i2",
    neighbour="4i4",  # Per direction, the span that it connects to, or -1.
    layer="i4",
    state="i4",
    face="i4",  # Its face, or -1 if it has several. If it is IN_SOLID, the face that stands for the solid.
)


class CompactHeightfield(NamedTuple):
    start: Ints
    """Column c has the spans from start[c] up to start[c + 1], highest first."""
    spans: Records
    width: int
    climb: float
    at_edge: Ints
    """The spans that lack a neighbour, in order. Those that were never clear have none."""


def build_compact_heightfield(heightfield: Heightfield, config: BakeConfig) -> CompactHeightfield:
    start, spans = np.empty(config.width**2 + 1, np.int32), np.empty(heightfield.walkable_count, SPAN)
    at_edge = np.empty(len(spans), np.int32)
    edges = _build_spans(heightfield, config, start, spans, at_edge)
    return CompactHeightfield(start, trimmed(spans, start[-1]), config.width, config.climb, trimmed(at_edge, edges))


@helper
def spans_under(compact: CompactHeightfield, column: int, height: float) -> tuple[int, int]:
    """A range of a column's spans that holds all which reach down to a height, and few others."""
    first, last = compact.start[column] + 0, compact.start[column + 1] + 0
    while last - first > SHORT_LIST:
        middle = (first + last) >> 1
        first, last = (middle, last) if compact.spans[middle].low > height else (first, middle)
    return first, compact.start[column + 1] + 0


@helper
def within_climb(span: Record, other: Record, climb: float) -> bool:
    """Compares height ranges, not heights, so a walkable ramp connects however large the cells are."""
    return bool(max(span.low, other.low) - min(span.high, other.high) <= climb)


@helper
def is_near_tile(span: Record, config: BakeConfig) -> bool:
    """Whether a span is in the tile, or in the ring of cells round it, which its seams depend on."""
    return bool(min(span.x, span.y) >= config.border - 1 and max(span.x, span.y) <= config.border + config.tile_size)


@helper
def span_beside(compact: CompactHeightfield, span: Record, dx: int, dy: int) -> int:
    """The highest span of any state within the climb of this one, in the column that is (dx, dy) away; or -1."""
    x, y = span.x + dx, span.y + dy
    if 0 <= x < compact.width and 0 <= y < compact.width:
        for index in range(*spans_under(compact, y * compact.width + x, span.high + compact.climb)):
            if within_climb(span, compact.spans[index], compact.climb):
                return index
            if compact.spans[index].high < span.low:
                break
    return -1


@helper
def facing_span(compact: CompactHeightfield, index: int, dx: int, dy: int) -> int:
    """The span in the column that is (dx, dy) away whose `span_beside` is this one; or -1.

    So the span under a ramp does not face the ramp's foot, though that is within its climb.
    """
    span = compact.spans[index]
    x, y, is_highest = span.x + dx, span.y + dy, index == compact.start[span.y * compact.width + span.x]
    if 0 <= x < compact.width and 0 <= y < compact.width:
        for other in range(*spans_under(compact, y * compact.width + x, span.high + compact.climb)):
            beside = compact.spans[other]
            if within_climb(span, beside, compact.climb):
                if is_highest or not within_climb(compact.spans[index - 1], beside, compact.climb):
                    return other
            elif beside.high < span.low:
                break
    return -1


@kernel
def _build_spans(heightfield: Heightfield, config: BakeConfig, start: Ints, spans: Records, at_edge: Ints) -> int:
    """Builds the spans of each column from the top down, and connects them west and south. Counts those `at_edge`."""
    overhead = Overhead(np.empty(len(heightfield.faces), np.int32), np.zeros(1, PROGRESS))
    raw_spans, width, polygons = heightfield.raw_spans, config.width, np.empty((2, CLIPPED_CORNERS), VERTEX)
    count = edges = start[0] = 0
    for y in range(width):
        for x in range(width):
            column = y * width + x
            first, top, end = in_column(heightfield.start, column)
            while top < end:
                span = spans[count]
                _start_span(span, raw_spans, top, x, y)
                _merge_raw_spans(raw_spans, end, span, config.climb, config.height)
                if top > first and is_plainly_blocked(heightfield, span, first, top, config):
                    span.state = BLOCKED
                elif top > first:
                    over = overhead.members[: list_overhead(heightfield, span, config, overhead)]
                    if len(over) > 0:
                        _set_state(heightfield, over, span, config, polygons)
                top, count = span.end_raw, count + 1
            start[column + 1] = count
            if x > 0 and count > start[column]:
                _connect(start, spans, column, WEST, column - 1, config.climb)
            if y > 0 and count > start[column]:
                _connect(start, spans, column, SOUTH, column - width, config.climb)
        if y > 0:  # The row before is now complete, and still in the processor's cache.
            edges = _list_at_edge(spans, start[(y - 1) * width], start[y * width], at_edge, edges)
    return _list_at_edge(spans, start[(width - 1) * width], count, at_edge, edges)


@helper
def _list_at_edge(spans: Records, first: int, end: int, at_edge: Ints, count: int) -> int:
    for index in range(first, end):
        neighbour, at_edge[count] = spans[index].neighbour, index
        count += 1 if neighbour[0] | neighbour[1] | neighbour[2] | neighbour[3] < 0 else 0
    return count


@helper
def _start_span(span: Record, raw_spans: Records, top: int, x: int, y: int) -> None:
    span.low = span.top_low = raw_spans[top].low
    span.high, span.first_raw, span.x, span.y = raw_spans[top].high, top, x, y
    span.layer, span.state, span.face = -1, CLEAR, raw_spans[top].face
    for direction in range(4):
        span.neighbour[direction] = -1


@helper
def _merge_raw_spans(raw_spans: Records, end: int, span: Record, climb: float, height: float) -> None:
    """Adds each next raw span that is within the climb, but not so far down that a rack of shelves joins two floors."""
    deepest, low, following = span.top_low - max(climb, height / 2), span.low, span.first_raw + 1
    while following < end and raw_spans[following].high >= max(low - climb, deepest):
        low, span.face, following = min(low, raw_spans[following].low), -1, following + 1
    span.low, span.end_raw = low, following


@helper
def _set_state(heightfield: Heightfield, over: Ints, span: Record, config: BakeConfig, polygons: Records) -> None:
    if _is_blocked(heightfield, over, span, config, polygons[0], polygons[1]):
        span.state = BLOCKED
        return
    solid = enclosing_solid(heightfield.faces, heightfield.raw_spans, over, span, span.high + config.climb)
    if solid >= 0:
        span.state, span.face = IN_SOLID, solid


@helper
def _is_blocked(
    heightfield: Heightfield, over: Ints, span: Record, config: BakeConfig, spare: Records, polygon: Records
) -> bool:
    """Whether any of the listed raw spans blocks a body. Clips only if the quick test is unsure."""
    faces, raw_spans, first_unsure = heightfield.faces, heightfield.raw_spans, len(over)
    for slot in range(len(over)):
        verdict = intrudes(faces, raw_spans[over[slot]], span, config.climb, config.height)
        if verdict == YES:
            return True
        first_unsure = min(first_unsure, slot) if verdict == MAYBE else first_unsure
    for slot in range(first_unsure, len(over)):
        raw = raw_spans[over[slot]]
        if intrudes(faces, raw, span, config.climb, config.height) == MAYBE:
            for ground in range(*ground_range(raw, span, config.climb, config.height)):
                if intrusion(heightfield, raw, span, ground, config, spare, polygon):
                    return True
    return False


@helper
def _connect(start: Ints, spans: Records, column: int, direction: int, beside: int, climb: float) -> None:
    """Makes neighbours of the clear spans of two columns that are each other's `span_beside`, in one merge pass."""
    first, end, other, other_end = start[column] + 0, start[column + 1] + 0, start[beside] + 0, start[beside + 1] + 0
    if (end - first == 1) & (other_end - other == 1):  # The commonest case.
        if (spans[first].state | spans[other].state == CLEAR) & within_climb(spans[first], spans[other], climb):
            spans[first].neighbour[direction], spans[other].neighbour[direction ^ 2] = other, first
        return
    for index in range(first, end):
        span = spans[index]
        while other < other_end and spans[other].low - span.high > climb:
            other += 1
        if other == other_end:
            return
        is_free = span.state == spans[other].state == CLEAR and spans[other].neighbour[direction ^ 2] < 0
        is_taken = index > first and within_climb(spans[index - 1], spans[other], climb)
        if is_free and not is_taken and within_climb(span, spans[other], climb):
            span.neighbour[direction], spans[other].neighbour[direction ^ 2] = other, index
