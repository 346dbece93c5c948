"""The queries that need no search: the cost of segments, raycasts, sliding along walls, and the nearest wall."""

import math

from navbake.geometry.vectors import Pair, distance, lerp, row_xy
from navbake.grid.kernels.arrays import GridArrays
from navbake.grid.kernels.line_of_sight import (
    factor_at,
    farthest_in_sight,
    line_of_sight,
    nearest_in_cell,
    segment_cost,
    traverse,
)
from navbake.jit import kernel
from navbake.support.arrays import Floats


@kernel
def fill_segment_costs(grid: GridArrays, starts: Floats, ends: Floats, costs: Floats) -> None:
    """Writes the `segment_cost` from each of (n, 2) starts to its end."""
    for row in range(len(costs)):
        costs[row] = segment_cost(grid, row_xy(starts, row), row_xy(ends, row))[0]


@kernel
def cast_ray(grid: GridArrays, a: Pair, b: Pair) -> tuple[bool, Pair, Pair]:
    """Moves the body straight from a, where it fits. Gives whether it reaches b, where it stops, and the hit normal."""
    if line_of_sight(grid, a, b):
        return True, b, (0.0, 0.0)
    _, t, cell, blocker, _ = traverse(grid, a, b, None)
    y, x = divmod(cell, grid.width)
    hit = nearest_in_cell(lerp(a, b, t), x, y, grid.skin)
    if grid.radius > 0:
        hit = farthest_in_sight(grid, a, a, hit)
        clearance, wall = nearest_wall(grid, hit)
        return False, hit, ((hit[0] - wall[0]) / clearance, (hit[1] - wall[1]) / clearance)
    if blocker < 0:
        return False, hit, (0.0, 0.0)
    dx, dy = blocker % grid.width - x, blocker // grid.width - y
    closed_x, closed_y = grid.factors[cell + dx] == math.inf, grid.factors[cell + dy * grid.width] == math.inf
    if dx != 0 and dy != 0 and closed_x != closed_y:  # At a corner of the cell, the wall is the closed side.
        dx, dy = dx * closed_x, dy * closed_y
    return False, hit, (0.0 - dx / math.hypot(dx, dy), 0.0 - dy / math.hypot(dx, dy))


@kernel
def slide(grid: GridArrays, a: Pair, b: Pair) -> Pair:
    """Moves a point from a towards b, and returns where it stops. At a wall it sidesteps into a cell nearer to b."""
    while True:
        _, t, cell, blocker, _ = traverse(grid, a, b, None)
        if blocker < 0:
            return b
        y, x = divmod(cell, grid.width)
        dx, dy = int(b[0] >= x + 1) - int(b[0] < x), int(b[1] >= y + 1) - int(b[1] < y)
        dx *= grid.factors[cell + dx] < math.inf
        dy *= grid.factors[cell + dy * grid.width] < math.inf
        if dx == 0 and dy == 0:
            return nearest_in_cell(b, x, y, grid.skin)
        hit = lerp(a, b, t)
        if dy == 0 or (dx != 0 and abs(b[0] - hit[0]) >= abs(b[1] - hit[1])):
            a = nearest_in_cell(hit, x + dx, y, grid.skin)
        else:
            a = nearest_in_cell(hit, x, y + dy, grid.skin)


@kernel
def nearest_wall(grid: GridArrays, point: Pair) -> tuple[float, Pair]:
    """The distance from a point on the grid to the nearest closed cell, and its closest point. It searches in rings."""
    column, row, ring = int(point[0]), int(point[1]), 0
    best, least = point, math.inf
    while ring - 1 < least:
        for y in range(row - ring, row + ring + 1):
            for x in range(column - ring, column + ring + 1, 1 if abs(y - row) == ring else 2 * ring):
                if factor_at(grid, (x + 0.5, y + 0.5)) == math.inf:
                    wall = nearest_in_cell(point, x, y, 0.0)
                    if distance(point, wall) < least:
                        best, least = wall, distance(point, wall)
        ring += 1
    return least, best
