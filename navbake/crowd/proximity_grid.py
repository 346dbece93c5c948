"""What one step needs of each body, sorted by place so that neighbours lie together in memory."""

import math
from typing import NamedTuple

import numpy as np

from navbake.jit import helper, kernel
from navbake.jit.records import Record, layout
from navbake.support.arrays import Floats, Ints

_SEEN_BY_OTHERS = {
    "x": "f8",
    "y": "f8",
    "vx": "f8",
    "vy": "f8",
    "radius": "f8",
    "low": "f8",  # It meets the discs whose heights overlap its own.
    "high": "f8",
    "priority": "f8",
    "span": "f8",  # It touches nothing further than this from its centre during the step.
    "layers": "u4",
    "mask": "u4",
    "mode": "i4",
    "body": "i4",
}
_RIGHT_OF_WAY = {
    "rank": "f8",
    "heading_x": "f8",
    "heading_y": "f8",
    "opposed": "f8",
    "cornered": "?",
    "presses": "?",
    "stuck": "?",
}
_OWN = {
    "capped": "?",
    "overshot": "?",
    "in_standoff": "?",
    "wedged": "?",  # One that outranks it has long pressed on it in vain.
    "max_neighbours": "i4",
    "first_wall": "i4",
    "end_wall": "i4",
    "neighbours": "i4",
    "max_speed": "f8",
    "margin": "f8",
    "sight": "f8",
    "search_radius": "f8",
    "horizon": "f8",
    "wall_horizon": "f8",
    "clearance": "f8",
    "want_x": "f8",  # The preferred velocity.
    "want_y": "f8",
    "safe_x": "f8",
    "safe_y": "f8",
}
DISC = layout(**_SEEN_BY_OTHERS, **_RIGHT_OF_WAY, **_OWN)


class Cells(NamedTuple):
    """Square cells that wrap round, so that a crowd in parts that lie far apart needs no more of them."""

    left: float
    bottom: float
    per_unit: float
    columns: int
    rows: int
    starts: Ints
    """The discs of cell c are those from starts[c] up to starts[c + 1]. Cells are numbered along the rows."""
    points: Floats
    """(discs, 2). The centres again, so that a search reads little memory."""


@kernel
def sort_into(cells: Cells, points: Floats, slots: Ints) -> None:
    """Fills in the cells, whose `starts` are 0, and gives each point its slot among the discs."""
    starts = cells.starts
    for index in range(len(points)):
        column = int((points[index, 0] - cells.left) * cells.per_unit) % cells.columns
        row = int((points[index, 1] - cells.bottom) * cells.per_unit) % cells.rows
        slots[index] = row * cells.columns + column
        starts[slots[index] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for index in range(len(points)):
        slot = starts[slots[index] + 1]
        starts[slots[index] + 1] += 1
        slots[index], cells.points[slot, 0], cells.points[slot, 1] = slot, points[index, 0], points[index, 1]


@helper
def gather(cells: Cells, x: float, y: float, radius: float, found: Ints, squares: Floats) -> int:
    """Lists the discs whose centres are within the radius, with their squared distances. Returns their count."""
    column, width = _covered(x - cells.left, radius, cells.per_unit, cells.columns)
    row, height = _covered(y - cells.bottom, radius, cells.per_unit, cells.rows)
    count, wrapped = 0, column + width - cells.columns
    for _ in range(height):
        first = row * cells.columns
        last = first + min(column + width, cells.columns)
        count = _scan(cells, first + column, last, x, y, radius, found, squares, count)
        if wrapped > 0:
            count = _scan(cells, first, first + wrapped, x, y, radius, found, squares, count)
        row = row + 1 if row + 1 < cells.rows else 0
    return count


@helper
def _covered(middle: float, radius: float, per_unit: float, cells: int) -> tuple[int, int]:
    """The first cell that a range covers along one axis, and how many."""
    low, high = max(middle - radius, 0.0) * per_unit, (middle + radius) * per_unit
    first = int(low)
    return first if first < cells else first % cells, min(int(min(high, low + cells)) - first + 1, cells)


@helper
def _scan(
    cells: Cells, first: int, end: int, x: float, y: float, radius: float, found: Ints, squares: Floats, count: int
) -> int:
    for slot in range(np.uint32(cells.starts[first]), np.uint32(cells.starts[end])):
        dx, dy = cells.points[slot, 0] - x, cells.points[slot, 1] - y
        # Every disc is written and only the count depends on it, since a branch here could not be predicted.
        found[np.uint64(count)], squares[np.uint64(count)] = slot, dx * dx + dy * dy
        count += dx * dx + dy * dy <= radius * radius
    return count


@helper
def minds(disc: Record, other: Record) -> bool:
    """Whether one keeps clear of another."""
    return bool(((disc.mask & other.layers) != 0) & (disc.low < other.high) & (other.low < disc.high))


@helper
def offset_to(disc: Record, other: Record) -> tuple[float, float]:
    """From one centre to the other. Two on one spot get a tiny offset, and the opposite one the other way round."""
    if disc.x != other.x or disc.y != other.y:
        return other.x - disc.x, other.y - disc.y
    angle, length = float(disc.body + other.body), 1e-9 * (disc.radius + other.radius)
    length = length if disc.body < other.body else -length
    return length * math.cos(angle), length * math.sin(angle)
