"""Phase 5b: subtracts the capsules from each cell, and writes the edges of what is left, with ground on their left.

Each line of a capsule and each side of a cell starts as one interval, and whatever covers it is subtracted. An end of
an edge is computed from its two lines, to the same bits from either line and either cell. So edges chain up exactly.
"""

import numpy as np

from navbake.baker.buffers import collect_trimmed
from navbake.baker.config import DX, DY, ROUNDING
from navbake.baker.erosion.erode import CELL_SIDES, CellCuts
from navbake.baker.heightfield.spans import CLEAR
from navbake.geometry.intervals import INTERVAL, UNLABELLED, copy_interval, set_interval, subtract
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Ints

EDGE = layout(
    x="2f8",
    y="2f8",
    line="3f8",  # The line that it lies on.
    layer="i4",
    seam="?",  # The ground continues, in another layer or tile.
)
_PARALLEL = 1e-12


def find_contour_edges(spans: Records, cuts: CellCuts) -> Records:
    return collect_trimmed(_find_edges, EDGE, len(cuts.lines) + len(spans) // 8, spans, cuts)


@kernel
def _find_edges(spans: Records, cuts: CellCuts, out: Records) -> int:
    """Writes the contour edges in the cell of each span that has a layer: on its capsules, then on its sides."""
    (start, lines), count = cuts, 0
    free, shared = np.empty(4 * len(lines) + 8, INTERVAL), np.empty(2 * len(lines) + 4, INTERVAL)
    for index in range(len(spans)):
        span = spans[index]
        if span.layer < 0 or (start[index] == start[index + 1] and _is_interior(spans, start, span)):
            continue
        _set_sides(lines, span)
        first = start[index]
        for line in range(start[index], start[index + 1]):
            first = line if line == lines[first].end else first
            low, high, end_lines = _clip_to_capsule(lines, line, first)
            parts = _set_in_cell(lines, line, low, high, end_lines, free[0]) if low < high else 0
            parts = _subtract_capsules(lines, line, start[index], start[index + 1], free, parts)
            count = _add_edges(lines, line, free, parts, span.layer, False, out, count)
        for direction in range(CELL_SIDES):
            count = _add_side_edges(spans, cuts, index, direction, free, shared, out, count)
    return count


@helper
def _is_interior(spans: Records, start: Ints, span: Record) -> bool:
    """Whether a span has four uncut neighbours in its own layer."""
    for direction in range(4):
        other = span.neighbour[direction]
        if other < 0 or spans[other].layer != span.layer or start[other] != start[other + 1]:
            return False
    return True


@helper
def _set_sides(lines: Records, span: Record) -> None:
    """Writes the sides of a cell as the first lines. What lies beyond each is subtracted like a capsule."""
    for direction in range(CELL_SIDES):
        line = lines[direction]
        line.a, line.b, line.end = -DX[direction], -DY[direction], direction + 1
        line.c = line.a * (span.x + 0.5) + line.b * (span.y + 0.5) - 0.5


@helper
def _add_side_edges(
    spans: Records, cuts: CellCuts, index: int, direction: int, free: Records, shared: Records, out: Records, count: int
) -> int:
    """Appends the parts of a cell's side with no ground beyond, and as seams those with ground of another layer."""
    (start, lines), span = cuts, spans[index]
    other = span.neighbour[direction]
    continues = other >= 0 and spans[other].state == CLEAR
    seam = continues and spans[other].layer != span.layer
    if continues and not seam and _has_all_capsules(start, lines, index, other, span, direction):
        return count
    parts = _set_in_cell(lines, direction, -np.inf, np.inf, UNLABELLED, free[0])
    parts = _subtract_capsules(lines, direction, start[index], start[index + 1], free, parts)
    if continues:
        for part in range(parts):
            copy_interval(free[part], shared[part])
        shared_parts = _subtract_capsules(lines, direction, start[other], start[other + 1], shared, parts)
        count = _add_edges(lines, direction, shared, shared_parts if seam else 0, span.layer, True, out, count)
        for part in range(shared_parts):
            both = shared[part]
            parts = subtract(free, parts, both.start, both.end, (both.start_label + 0, both.end_label + 0))
    return _add_edges(lines, direction, free, parts, span.layer, False, out, count)


@helper
def _has_all_capsules(start: Ints, lines: Records, index: int, other: int, span: Record, direction: int) -> bool:
    """Whether a span is cut by each of the other's capsules that may touch the side between them."""
    theirs = start[other]
    while theirs < start[other + 1]:
        mine = start[index]
        while mine < start[index + 1] and lines[mine].capsule != lines[theirs].capsule:
            mine = lines[mine].end
        if mine == start[index + 1] and not _misses_side(lines, theirs, span, direction):
            return False
        theirs = lines[theirs].end
    return True


@helper
def _misses_side(lines: Records, first: int, span: Record, direction: int) -> bool:
    """Whether one of a capsule's lines separates it from a side of the cell."""
    x, y = span.x + (1 + DX[direction]) / 2, span.y + (1 + DY[direction]) / 2
    for index in range(first, lines[first].end):
        line = lines[index]
        if line.a * x + line.b * y - line.c > abs(line.a * DY[direction] + line.b * DX[direction]) / 2 + ROUNDING:
            return True
    return False


@helper
def _set_in_cell(lines: Records, target: int, low: float, high: float, end_lines: tuple[int, int], out: Record) -> int:
    """Writes the part of an interval on a line that is within the cell's sides. Returns 1, or 0 if there is none."""
    (low_line, high_line), a, b, c = end_lines, lines[target].a, lines[target].b, lines[target].c
    for side in range(2):  # Each with the opposite one.
        (slope, depth), (far_slope, far_depth) = _crossing(lines[side], a, b, c), _crossing(lines[side + 2], a, b, c)
        if abs(slope) < _PARALLEL:
            if ((depth > 0) & (side != target)) | ((far_depth > 0) & (side + 2 != target)):
                return 0
            continue
        near, far, entered = depth / slope, far_depth / far_slope, side if slope > 0 else side + 2
        low_line = entered if min(near, far) > low else low_line
        high_line = entered ^ 2 if max(near, far) < high else high_line
        low, high = max(low, min(near, far)), min(high, max(near, far))
    set_interval(out, low, high, (low_line, high_line))
    return 1 if low < high else 0


@helper
def _crossing(line: Record, a: float, b: float, c: float) -> tuple[float, float]:
    """The slope and depth such that the line a x + b y = c is behind another wherever slope * t < depth."""
    return line.a * b - line.b * a, line.c - c * (line.a * a + line.b * b)


@helper
def _subtract_capsules(lines: Records, target: int, first: int, end: int, free: Records, parts: int) -> int:
    """Subtracts a range of capsules from the intervals on the line `target`, but for that line's own capsule."""
    while first < end and parts > 0:
        if not first <= target < lines[first].end:
            low, high, end_lines = _clip_to_capsule(lines, target, first)
            parts = subtract(free, parts, low, high, end_lines)
        first = lines[first].end
    return parts


@helper
def _clip_to_capsule(lines: Records, target: int, first: int) -> tuple[float, float, tuple[int, int]]:
    """The interval of a line within the capsule that starts at `first` (Cyrus-Beck), and the lines that end it."""
    a, b, c = lines[target].a, lines[target].b, lines[target].c
    low, high, low_line, high_line = -np.inf, np.inf, 0, 0
    for index in range(first, lines[first].end):
        if index == target:
            continue
        slope, depth = _crossing(lines[index], a, b, c)
        if abs(slope) < _PARALLEL:
            if depth <= 0:
                return 0.0, 0.0, (low_line, high_line)
        elif slope > 0 and depth / slope < high:
            high, high_line = depth / slope, index
        elif slope < 0 and depth / slope > low:
            low, low_line = depth / slope, index
    return low, high, (low_line, high_line)


@helper
def _add_edges(
    lines: Records, target: int, intervals: Records, parts: int, layer: int, seam: bool, out: Records, count: int
) -> int:
    """Appends an edge for each interval on a line. Its ends are where the lines in its labels cross that line."""
    line = lines[target]
    for part in range(parts):
        edge = out[min(count + part, len(out) - 1)]
        edge.line[0], edge.line[1], edge.line[2], edge.layer, edge.seam = line.a, line.b, line.c, layer, seam
        for end in range(2):
            other = lines[intervals[part].end_label if end else intervals[part].start_label]
            determinant = line.a * other.b - other.a * line.b
            edge.x[end] = (line.c * other.b - other.c * line.b) / determinant
            edge.y[end] = (line.a * other.c - other.a * line.c) / determinant
    return count + parts
