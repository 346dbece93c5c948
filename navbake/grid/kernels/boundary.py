"""Lists the sides of cells where the ground ends, joined into runs."""

import math

import numpy as np

from navbake.geometry.vectors import Pair, distance
from navbake.grid.kernels.arrays import STEP_X, STEP_Y, GridArrays
from navbake.grid.kernels.line_of_sight import nearest_in_cell
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.queries.batches import OBSTACLE_EDGE, UNKNOWN_EDGE, WALL_EDGE
from navbake.support.arrays import Flags

_NO_EDGE = -1
Cell = tuple[int, int]


@kernel
def flood_near(grid: GridArrays, centre: Pair, within: float, corner: Cell, reached: Flags) -> None:
    """Flags the open cells that are joined to the centre's within a distance of it. `reached` starts at `corner`."""
    height, width = reached.shape
    queue, x, y = np.empty(height * width, np.int64), int(centre[0]) - corner[0], int(centre[1]) - corner[1]
    queue[0], reached[y, x], done, count = y * width + x, True, 0, 1
    while done < count:
        row, column = divmod(queue[done], width)
        done += 1
        for direction in range(8 if grid.open_sides == 0 else 4):
            x, y = column + STEP_X[direction], row + STEP_Y[direction]
            if 0 <= x < width and 0 <= y < height and not reached[y, x]:
                is_open = grid.factors[(y + corner[1]) * grid.width + x + corner[0]] < math.inf
                if is_open and distance(centre, nearest_in_cell(centre, x + corner[0], y + corner[1], 0.0)) <= within:
                    queue[count], reached[y, x], count = y * width + x, True, count + 1


@kernel
def list_sides(grid: GridArrays, walkable: Flags, corner: Cell, cells: Flags, out: Records) -> int:
    """Writes a BOUNDARY_EDGE for each run of closed sides of the flagged cells, in grid coordinates with the ground to
    its left. For `records.collect`."""
    listed = 0
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            for direction in range(4 if cells[y, x] else 0):
                kind = _kind(grid, walkable, corner, cells, (x, y), direction)
                dx, dy, length = -STEP_Y[direction], STEP_X[direction], 1
                if kind == _NO_EDGE or _kind(grid, walkable, corner, cells, (x - dx, y - dy), direction) == kind:
                    continue
                while _kind(grid, walkable, corner, cells, (x + length * dx, y + length * dy), direction) == kind:
                    length += 1
                edge, listed = out[min(listed, len(out) - 1)], listed + 1
                edge.a[0], edge.a[1] = x + corner[0] + (1 + dy - dx) / 2, y + corner[1] + (1 - dx - dy) / 2
                edge.b[0], edge.b[1], edge.kind = edge.a[0] + length * dx, edge.a[1] + length * dy, kind
    return listed


@helper
def _kind(grid: GridArrays, walkable: Flags, corner: Cell, cells: Flags, cell: Cell, direction: int) -> int:
    x, y = cell
    if not (0 <= x < cells.shape[1] and 0 <= y < cells.shape[0] and cells[y, x]):
        return _NO_EDGE
    x, y = x + corner[0] + STEP_X[direction], y + corner[1] + STEP_Y[direction]
    if grid.factors[y * grid.width + x] < math.inf:
        return _NO_EDGE
    if not (0 < x < grid.width - 1 and 0 < y < grid.height - 1):
        return UNKNOWN_EDGE
    return OBSTACLE_EDGE if walkable[y - 1, x - 1] else WALL_EDGE
