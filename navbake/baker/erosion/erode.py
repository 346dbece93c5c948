"""Phase 4c: gives each span the lines of the capsules that cut its cell, or marks it ERODED if nothing is left.

Recast erodes whole cells by a distance transform. Here phase 5 subtracts the capsules, so the radius is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.merge import MergedSegments
from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, EXACT_RADIUS, LATTICE, MARGIN, ROUNDING, TOUCH, BakeConfig
from navbake.baker.erosion.affected_spans import HALF_DIAGONAL, TOUCHED, find_affected_spans
from navbake.baker.erosion.capsules import CAPSULE, MAX_LINES, make_capsules
from navbake.baker.heightfield.spans import CLEAR, ERODED, CompactHeightfield, is_near_tile, spans_under, within_climb
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

CUT = layout(a="f8", b="f8", c="f8", capsule="i4", end="i4")
"""A line of a capsule, as in CAPSULE. `end` is the index after the last line of the same capsule in this cell."""
CELL_SIDES = 4
_NO_BOUNDS = np.zeros(0, CAPSULE)


class CellCuts(NamedTuple):
    start: Ints
    """Span s has the lines from start[s] up to start[s + 1], capsule by capsule."""
    lines: Records
    """The first CELL_SIDES are scratch, for the sides of whichever cell phase 5 is working on."""


def erode(
    merged: MergedSegments, compact: CompactHeightfield, box: Floats, config: BakeConfig, attempt: int
) -> CellCuts:
    """Erodes the spans by the radius, and cuts them to the box. Each `attempt` moves the lines a little."""
    spans, bounded = compact.spans, math.isfinite(box[0, 0])
    touched = find_affected_spans(merged, compact, config) if config.radius else np.empty(0, TOUCHED)
    if config.radius < EXACT_RADIUS:
        # The radius is too small to clear the part of a cell that hangs over a ledge.
        holders = merged.segments["span"]
        spans["state"][holders[spans["state"][holders] == CLEAR]] = ERODED
    if bounded:
        outside = (spans["top_low"] < box[0, 2] - TOUCH) | (spans["high"] > box[1, 2] + TOUCH)
        spans["state"][(spans["state"] == CLEAR) & outside] = ERODED
    bounds, start = _bounds_planes(box, attempt) if bounded else _NO_BOUNDS, np.empty(len(spans) + 1, np.int32)
    guess = 2 * len(touched) + len(bounds) * config.width
    return CellCuts(start, collect_trimmed(_cut, CUT, guess, merged, compact, touched, bounds, config, attempt, start))


def with_seams_on_bounds(contours: Records, box: Floats, attempt: int) -> Records:
    """Moves the edges that the bounds made out onto them, as seams: a bake beyond them has the very same line."""
    if math.isfinite(box[0, 0]):
        for axis, name in enumerate("xy"):
            for side, inwards in zip(box[:, axis], (1, -1), strict=True):
                is_on = np.abs(contours[name] - (side + inwards * _bounds_inset(attempt))) < ROUNDING / 8
                contours[name][is_on] = np.rint(side * LATTICE) / LATTICE
                contours["seam"] |= is_on & is_on[contours["next"]]
    return contours


def _bounds_inset(attempt: int) -> float:
    return MARGIN * (0.5 + attempt)


def _bounds_planes(box: Floats, attempt: int) -> Records:
    """What lies beyond each side of the bounds, as a capsule of one line."""
    bounds = np.zeros(4, CAPSULE)
    for direction, plane in enumerate(bounds):
        a, b = -DX[direction], -DY[direction]
        plane["a"][0], plane["b"][0], plane["lines"] = a, b, 1
        plane["c"][0] = a * box[direction // 2, 0] + b * box[direction // 2, 1] + _bounds_inset(attempt)
    return bounds


@kernel
def _cut(
    merged: MergedSegments,
    compact: CompactHeightfield,
    touched: Records,
    bounds: Records,
    config: BakeConfig,
    attempt: int,
    start: Ints,
    out: Records,
) -> int:
    """Makes the capsules that are needed, and writes the `CellCuts`. Returns the number of lines."""
    first, capsule_of = np.full(len(compact.spans), -1, np.int32), np.full(len(merged.root), -1, np.int32)
    capsules = np.empty(_list_by_span(touched, compact.spans, config, first, capsule_of), CAPSULE)
    make_capsules(merged, capsule_of, config.radius + MARGIN * (1 + attempt), attempt, capsules)
    count = _cut_cells(compact.spans, touched, first, capsule_of, capsules, bounds, start, out)
    if count < len(out):
        _drop_unconnected_touching(compact)
    return count


@helper
def _list_by_span(touched: Records, spans: Records, config: BakeConfig, first: Ints, capsule_of: Ints) -> int:
    """Links the entries of each clear span near the tile, and numbers their segments' capsules. Returns how many."""
    used = 0
    for index in range(len(touched)):
        entry = touched[index]
        if spans[entry.span].state == CLEAR and is_near_tile(spans[entry.span], config):
            entry.next, first[entry.span] = first[entry.span], index
            if capsule_of[entry.root] < 0:
                capsule_of[entry.root], used = used, used + 1
    return used


@helper
def _cut_cells(
    spans: Records,
    touched: Records,
    first: Ints,
    capsule_of: Ints,
    capsules: Records,
    bounds: Records,
    start: Ints,
    out: Records,
) -> int:
    """Writes, for each clear span, the lines of its capsules and of the bounds that cross its cell."""
    count = CELL_SIDES
    for index in range(len(spans)):
        span, entry = spans[index], first[index]
        start[index] = count
        if entry < 0 and len(bounds) == 0:
            continue
        while entry >= 0 and span.state == CLEAR:
            if count + MAX_LINES >= len(out):
                return len(out)
            capsule, entry = capsule_of[touched[entry].root], touched[entry].next
            count = _cut_cell(span, capsules[capsule], capsule, out, count)
        for plane in range(len(bounds) if span.state == CLEAR else 0):
            if count + 1 >= len(out):
                return len(out)
            count = _cut_cell(span, bounds[plane], len(capsules) + plane, out, count)
        count = _drop_hidden(span, out, start[index], count) if span.state == CLEAR else start[index]
    start[len(spans)] = count
    return count


@helper
def _cut_cell(span: Record, capsule: Record, capsule_id: int, out: Records, first: int) -> int:
    """Appends the capsule's lines that cross the cell. If the cell is inside them all, it is eroded."""
    count, along = first, capsule.a[0] * (span.y + 0.5) - capsule.b[0] * (span.x + 0.5)
    is_straight = (capsule.straight[0] < along - HALF_DIAGONAL) & (along + HALF_DIAGONAL < capsule.straight[1])
    line, step, end = 0, capsule.left if is_straight else 1, capsule.left + 1 if is_straight else capsule.lines
    while line < end:
        a, b, c = capsule.a[line], capsule.b[line], capsule.c[line]
        outside, spread = a * (span.x + 0.5) + b * (span.y + 0.5) - c, (abs(a) + abs(b)) / 2
        if outside >= spread:
            return first
        cut = out[count]
        cut.a, cut.b, cut.c, cut.capsule = a, b, c, capsule_id
        count, line = count + (outside > -spread), line + step
    for line in range(first, count):
        out[line].end = count
    if count == first:
        span.state = ERODED
    return count


@helper
def _drop_hidden(span: Record, lines: Records, first: int, end: int) -> int:
    """Drops each capsule whose part of the cell lies within another's, as a wall's does behind its skirting board."""
    capsule = first
    while capsule < end:
        other, size = first, lines[capsule].end - capsule
        while other < end and (other == capsule or not _hides(span, lines, other, capsule)):
            other = lines[other].end
        if other == end:
            capsule += size
            continue
        end -= size
        for index in range(capsule, end):
            line, moved = lines[index], lines[index + size]
            line.a, line.b, line.c, line.capsule, line.end = moved.a, moved.b, moved.c, moved.capsule, moved.end - size
    return end


@helper
def _hides(span: Record, lines: Records, outer: int, inner: int) -> bool:
    """Whether each line of one capsule lies beyond some line of another, all through the cell."""
    for index in range(outer, lines[outer].end):
        line, beyond = lines[index], False
        for inner_index in range(inner, lines[inner].end):
            other = lines[inner_index]
            a, b, c = line.a - other.a, line.b - other.b, line.c - other.c
            beyond |= a * (span.x + 0.5) + b * (span.y + 0.5) + (abs(a) + abs(b)) / 2 < c - ROUNDING
        if not beyond:
            return False
    return True


@helper
def _drop_unconnected_touching(compact: CompactHeightfield) -> None:
    """Erodes the first of two spans that touch but are not neighbours, as when a column offers two to connect to."""
    spans, width = compact.spans, compact.width
    for slot in range(len(compact.at_edge)):  # Of two such spans, one has no neighbour on that side.
        index = compact.at_edge[slot]
        span = spans[index]
        for direction in range(4 if span.state == CLEAR else 0):
            x, y = span.x + DX[direction], span.y + DY[direction]
            if span.neighbour[direction] >= 0 or min(x, y) < 0 or max(x, y) >= width:
                continue
            for other in range(*spans_under(compact, y * width + x, span.high + TOUCH)):
                if spans[other].high < span.low - TOUCH:
                    break
                if spans[other].state == CLEAR and within_climb(span, spans[other], TOUCH):
                    spans[min(index, other)].state = ERODED
