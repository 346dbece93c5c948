"""The proximity grid, like Detour's `dtProximityGrid`, and the search for a disc's nearest neighbours in it.

The inner loops are branch-free, because the processor could not predict their tests.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.crowd.discs import avoids
from navbake.crowd.step_lists import StepLists
from navbake.geometry.vectors import Pair, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints, Longs

_MAX_CELLS_PER_DISC = 4
_SPARE = 3
"""A disc's next query is narrowed to find about this many more than it needs."""
_SLOT_BITS = 31


class ProximityGrid(NamedTuple):
    """Square cells that wrap round at the edges, so that groups that lie far apart need no more of them."""

    min_x: float
    min_y: float
    cells_per_unit: float
    columns: int
    rows: int
    starts: Ints
    """Cell c has the slots from starts[c] up to starts[c + 1]. Cells are numbered along the rows."""
    points: Floats
    """(discs, 2). A copy of the centres, so that a query reads little memory."""


class OrcaBuffers(NamedTuple):
    """What one thread of avoidance knows of the disc that it is working on."""

    found: Ints
    """The slots within the query radius, in no order."""
    squared_distances: Floats
    nearest: Longs
    """The keys of the nearest neighbours: a quantised squared distance, and below it `_SLOT_BITS` of slot."""
    planes: Records
    """The HALF_PLANE records that `avoidance` makes of those neighbours and of walls."""


def build_grid(lists: StepLists) -> tuple[ProximityGrid, Ints]:
    """A grid with cells about as wide as a query's radius, and the rows of the active agents by slot."""
    min_x, min_y, max_x, max_y = lists.bounds
    size = max(0.7 * lists.mean_query_radius, 1e-9 * max(max_x - min_x, max_y - min_y)) or 1.0
    max_cells, by_slot = _MAX_CELLS_PER_DISC * len(lists.active), np.empty_like(lists.active)
    columns, rows = int((max_x - min_x) / size) + 1, int((max_y - min_y) / size) + 1
    rows = min(rows, max(math.isqrt(max_cells), max_cells // columns))
    columns = min(columns, max_cells // rows)
    starts = np.zeros(columns * rows + 2, np.int32)
    grid = ProximityGrid(min_x, min_y, 1 / size, columns, rows, starts, np.empty_like(lists.points))
    _sort_by_cell(grid, lists.points, lists.active, by_slot)
    return grid, by_slot


@kernel
def _sort_by_cell(grid: ProximityGrid, points: Floats, rows: Ints, by_slot: Ints) -> None:
    """A counting sort of agents by cell. It fills in the grid, whose `starts` must be 0, and the row in each slot."""
    starts, cells = grid.starts, np.empty(len(points), np.int32)
    for index in range(len(points)):
        column = int((points[index, 0] - grid.min_x) * grid.cells_per_unit) % grid.columns
        row = int((points[index, 1] - grid.min_y) * grid.cells_per_unit) % grid.rows
        cells[index] = row * grid.columns + column
        starts[cells[index] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    for index in range(len(points)):
        slot = starts[cells[index] + 1]
        starts[cells[index] + 1] += 1
        by_slot[slot], grid.points[slot, 0], grid.points[slot, 1] = rows[index], points[index, 0], points[index, 1]


@helper
def find_neighbours(discs: Records, grid: ProximityGrid, disc: Record, buffers: OrcaBuffers) -> tuple[int, int]:
    """Finds the `max_neighbours` nearest discs within `neighbour_distance`, and a few more. Returns how many slots are
    in `found`, and how many keys in `nearest`.

    It widens the query until it has at least one too many, which tells whether the limit cut any off.
    """
    radius = max(min(disc.query_radius, disc.neighbour_distance), 2 * disc.swept_radius)
    wanted = min(disc.max_neighbours + 1, len(discs))
    while True:
        count = _query(grid, position(disc), radius, buffers)
        kept = _list_avoided(discs, disc, buffers, count, (1 << _SLOT_BITS) / (radius * radius))
        if kept >= wanted or radius >= disc.neighbour_distance:
            break
        radius = min(1.3 * radius, disc.neighbour_distance)
    disc.capped, disc.neighbours = kept > disc.max_neighbours, min(kept, disc.max_neighbours)
    disc.query_radius = (
        radius * math.sqrt(min((wanted + _SPARE) / kept, 1.0)) if disc.capped else disc.neighbour_distance
    )
    return count, kept


@helper
def sort_nearest(nearest: Longs, count: int, wanted: int) -> None:
    """An insertion sort that moves the least `wanted` of `count` keys to the front."""
    for index in range(count):
        key = nearest[index]
        for at in range(min(index, wanted)):
            nearest[at], key = min(nearest[at], key), max(nearest[at], key)
        nearest[index] = key


@helper
def neighbour_slot(buffers: OrcaBuffers, index: int) -> int:
    return int(buffers.nearest[index] & ((1 << _SLOT_BITS) - 1))


@helper
def _query(grid: ProximityGrid, centre: Pair, radius: float, buffers: OrcaBuffers) -> int:
    """Lists the discs whose centres are within a circle in `found`, and returns their count."""
    column, width = _cell_range(centre[0] - grid.min_x, radius, grid.cells_per_unit, grid.columns)
    row, height = _cell_range(centre[1] - grid.min_y, radius, grid.cells_per_unit, grid.rows)
    count, wrapped = 0, column + width - grid.columns
    for _ in range(height):
        first = row * grid.columns
        end = first + min(column + width, grid.columns)
        count = _scan_cells(grid, first + column, end, centre, radius, buffers, count)
        if wrapped > 0:
            count = _scan_cells(grid, first, first + wrapped, centre, radius, buffers, count)
        row = row + 1 if row + 1 < grid.rows else 0
    return count


@helper
def _cell_range(middle: float, radius: float, cells_per_unit: float, cells: int) -> tuple[int, int]:
    """The first cell that an interval covers along one axis, and how many it covers."""
    low, high = max(middle - radius, 0.0) * cells_per_unit, (middle + radius) * cells_per_unit
    first = int(low)
    return first if first < cells else first % cells, min(int(min(high, low + cells)) - first + 1, cells)


@helper
def _scan_cells(
    grid: ProximityGrid, first: int, end: int, centre: Pair, radius: float, buffers: OrcaBuffers, count: int
) -> int:
    """Appends the discs within a circle from a run of cells. It writes every disc, and counts only those within."""
    for slot in range(np.uint32(grid.starts[first]), np.uint32(grid.starts[end])):
        dx, dy = grid.points[slot, 0] - centre[0], grid.points[slot, 1] - centre[1]
        buffers.found[np.uint64(count)], buffers.squared_distances[np.uint64(count)] = slot, dx * dx + dy * dy
        count += dx * dx + dy * dy <= radius * radius
    return count


@helper
def _list_avoided(discs: Records, disc: Record, buffers: OrcaBuffers, count: int, scale: float) -> int:
    """Writes to `nearest` the keys of the found discs that this one must avoid, and returns their count."""
    kept = 0
    for index in range(count):
        slot, squared = np.uint32(buffers.found[index]), buffers.squared_distances[index]
        other, in_range = discs[slot], squared < disc.neighbour_distance * disc.neighbour_distance
        buffers.nearest[np.uint64(kept)] = int(squared * scale) << _SLOT_BITS | np.int64(slot)
        kept += avoids(disc, other) & (other.agent != disc.agent) & in_range
    return kept


@helper
def list_pairs(discs: Records, slot: int, buffers: OrcaBuffers, count: int, pairs: Ints, listed: int) -> int:
    """Appends to `pairs` the found discs that this one may touch in the step. The count includes any that did not fit.

    The disc with the larger swept radius lists a pair, since only its query is sure to have found the other.
    """
    disc, found, squared, near = discs[slot], buffers.found, buffers.squared_distances, 0
    for index in range(count):
        found[near], squared[near] = found[index], squared[index]
        near += (squared[index] < 4 * disc.swept_radius * disc.swept_radius) & (found[index] != slot)
    for index in range(near):
        other, pair = discs[found[index]], min(listed, len(pairs) - 1)
        wins_tie = (disc.swept_radius == other.swept_radius) & (slot < found[index])
        pairs[pair, 0], pairs[pair, 1] = slot, found[index]
        is_near = squared[index] < (disc.swept_radius + other.swept_radius) ** 2
        is_larger = (disc.swept_radius > other.swept_radius) | wins_tie
        listed += is_larger & is_near & (avoids(disc, other) | avoids(other, disc))
    return listed
