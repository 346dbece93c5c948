"""Phase 2b: merges walkable raw spans into spans, tests their headroom, and connects neighbours. Lengths are in cells.

The result is like Recast's compact heightfield, but a span is the height range of the ground, not of the space over it.
"""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import SOUTH, WEST, BakeConfig
from navbake.baker.heightfield.headroom import MAYBE, YES, ground_range, intrudes
from navbake.baker.heightfield.in_solid import enclosing_solid
from navbake.baker.heightfield.intrusion import intrusion
from navbake.baker.heightfield.rasterize import Heightfield, in_column
from navbake.geometry.clip import scratch_polygons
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
    solid="i4",  # The solid that it is inside, or -1.
)


class CompactHeightfield(NamedTuple):
    start: Ints
    """Column c has the spans from start[c] up to start[c + 1], highest first."""
    spans: Records
    width: int
    climb: float


def build_compact_heightfield(heightfield: Heightfield, config: BakeConfig) -> CompactHeightfield:
    start, spans = np.empty(config.width**2 + 1, np.int32), np.empty(len(heightfield.raw_spans), SPAN)
    spare, polygon = scratch_polygons(2)
    _build_spans(heightfield, config, spare, polygon, start, spans)
    return CompactHeightfield(start, spans[: start[-1]], config.width, config.climb)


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
    (start, spans, width, climb), x, y = compact, span.x + dx, span.y + dy
    if 0 <= x < width and 0 <= y < width:
        for index in range(start[y * width + x], start[y * width + x + 1]):
            if within_climb(span, spans[index], climb):
                return index
    return -1


@helper
def facing_span(compact: CompactHeightfield, index: int, dx: int, dy: int) -> int:
    """The span in the column that is (dx, dy) away whose `span_beside` is this one; or -1.

    So the span under a ramp does not face the ramp's foot, though that is within its climb.
    """
    start, spans, width, climb = compact
    x, y = spans[index].x + dx, spans[index].y + dy
    if 0 <= x < width and 0 <= y < width:
        for other in range(start[y * width + x], start[y * width + x + 1]):
            if (
                within_climb(spans[index], spans[other], climb)
                and span_beside(compact, spans[other], -dx, -dy) == index
            ):
                return other
    return -1


@kernel
def _build_spans(
    heightfield: Heightfield, config: BakeConfig, spare: Records, polygon: Records, start: Ints, spans: Records
) -> None:
    """Builds the spans of each column from the top down, sets their states, and connects them west and south."""
    faces, raw_start, raw_spans = heightfield
    count = start[0] = 0
    for y in range(config.width):
        for x in range(config.width):
            column = y * config.width + x
            first, top, end = in_column(raw_start, column)
            while top < end:
                span = spans[count]
                _start_span(span, raw_spans, top, x, y)
                _merge_raw_spans(raw_spans, end, span, count, config.climb, config.height)
                if top > first and _is_blocked(heightfield, first, span, config, spare, polygon):
                    span.state = BLOCKED
                elif top > first:
                    span.solid = enclosing_solid(faces, raw_spans, first, span, span.high + config.climb)
                    span.state = CLEAR if span.solid < 0 else IN_SOLID
                top, count = span.end_raw, count + 1
            start[column + 1] = count
            if x > 0:
                _connect(start, spans, column, WEST, column - 1, config.climb)
            if y > 0:
                _connect(start, spans, column, SOUTH, column - config.width, config.climb)


@helper
def _start_span(span: Record, raw_spans: Records, top: int, x: int, y: int) -> None:
    span.low = span.top_low = raw_spans[top].low
    span.high, span.first_raw, span.end_raw, span.x, span.y = raw_spans[top].high, top, top, x, y
    span.layer, span.state, span.solid = -1, CLEAR, -1
    for direction in range(4):
        span.neighbour[direction] = -1


@helper
def _merge_raw_spans(raw_spans: Records, end: int, span: Record, index: int, climb: float, height: float) -> None:
    """Adds each next raw span that is within the climb, but not so far down that a rack of shelves joins two floors."""
    deepest = span.top_low - max(climb, height / 2)
    while span.end_raw < end and raw_spans[span.end_raw].high >= max(span.low - climb, deepest):
        raw = raw_spans[span.end_raw]
        raw.owner, span.low = index, min(span.low, raw.low)
        span.end_raw += 1


@helper
def _is_blocked(
    heightfield: Heightfield, first: int, span: Record, config: BakeConfig, spare: Records, polygon: Records
) -> bool:
    """Whether any raw span from `first` up to the span's own blocks a body. Clips only if the quick test is unsure."""
    (faces, _, raw_spans), first_unsure = heightfield, span.first_raw
    for index in range(first, span.first_raw):
        verdict = intrudes(faces, raw_spans[index], span, config.climb, config.height)
        if verdict == YES:
            return True
        first_unsure = min(first_unsure, index) if verdict == MAYBE else first_unsure
    for index in range(first_unsure, span.first_raw):
        raw = raw_spans[index]
        if intrudes(faces, raw, span, config.climb, config.height) == MAYBE:
            for ground in range(*ground_range(raw, span, config.climb, config.height)):
                if intrusion(heightfield, raw, span, ground, config, spare, polygon):
                    return True
    return False


@helper
def _connect(start: Ints, spans: Records, column: int, direction: int, beside: int, climb: float) -> None:
    """Makes neighbours of the clear spans of two columns that are each other's `span_beside`, in one merge pass."""
    other = start[beside]
    for index in range(start[column], start[column + 1]):
        span = spans[index]
        while other < start[beside + 1] and spans[other].low - span.high > climb:
            other += 1
        if other == start[beside + 1]:
            return
        taken = index > start[column] and within_climb(spans[index - 1], spans[other], climb)
        taken = taken or spans[other].neighbour[direction ^ 2] >= 0
        if within_climb(span, spans[other], climb) and not taken and span.state == spans[other].state == CLEAR:
            span.neighbour[direction], spans[other].neighbour[direction ^ 2] = other, index
