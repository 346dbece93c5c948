"""Line of sight between two points, and the cost of the straight walk. Every query on a grid uses this one rule.

A line on the border of two cells is in the one of the higher row or column. Through a corner, it obeys the diagonal
rule. A body with a radius may touch a closed cell, but not overlap it.
"""

import math

from navbake.geometry.vectors import Pair, distance, segment_distance
from navbake.grid.kernels.arrays import STEP_X, STEP_Y, GridArrays, Lattice, clamp, node_xy, step_offset
from navbake.jit import helper
from navbake.support.arrays import Ints

_TIE = 1 / 8
"""A line that misses a corner by this fraction of the skin passes through it."""


@helper
def traverse(grid: GridArrays, a: Pair, b: Pair, cells: Ints | None) -> tuple[float, float, int, int, int]:
    """Steps through the cells on the line from a, in an open cell, until b or a wall (Amanatides and Woo, 1987).

    Returns the cost factor integrated over t, the t reached, the last cell, the cell that it could not enter (or -1),
    and the number of cells entered. Those are written to `cells`. The body's radius is ignored.
    """
    factors, width = grid.factors, grid.width
    dx, dy, x, y = b[0] - a[0], b[1] - a[1], int(a[0]), int(a[1])
    columns, rows = abs(int(clamp(b[0], 0.0, width - 1.0)) - x), abs(int(clamp(b[1], 0.0, grid.height - 1.0)) - y)
    step_x, step_y = (1 if dx > 0 else -1), (width if dy > 0 else -width)
    border_x, border_y = (x + 1 - a[0] if dx > 0 else a[0] - x), (y + 1 - a[1] if dy > 0 else a[1] - y)
    t_per_x, t_per_y = 1 / abs(dx), 1 / abs(dy)
    tie = _TIE * grid.skin * distance(a, b) * t_per_x * t_per_y if columns and rows else 0.0
    cell, t_summed, total, count = y * width + x, 0.0, 0.0, 0
    while columns or rows:
        t_x, t_y = (border_x * t_per_x if columns else math.inf), (border_y * t_per_y if rows else math.inf)
        across, down, t = t_x <= t_y + tie, t_y <= t_x + tie, min(t_x, t_y)
        next_cell = cell + across * step_x + down * step_y
        if factors[next_cell] != factors[cell]:
            total, t_summed = total + (t - t_summed) * factors[cell], t
        if factors[next_cell] == math.inf or (across and down and not _corner_open(grid, cell + step_x, cell + step_y)):
            return total, t, cell, next_cell, count
        columns, rows, border_x, border_y = columns - across, rows - down, border_x + across, border_y + down
        if cells is not None:
            cells[count] = next_cell
        cell, count = next_cell, count + 1
    return total + (1 - t_summed) * factors[cell], 1.0, cell, -1, count


@helper
def _corner_open(grid: GridArrays, one_side: int, other_side: int) -> bool:
    return int(grid.factors[one_side] < math.inf) + int(grid.factors[other_side] < math.inf) >= grid.open_sides


@helper
def factor_at(grid: GridArrays, point: Pair) -> float:
    if not (0 <= point[0] < grid.width and 0 <= point[1] < grid.height):
        return math.inf
    return float(grid.factors[int(point[1]) * grid.width + int(point[0])])


@helper
def line_integral(grid: GridArrays, a: Pair, b: Pair) -> tuple[float, int]:
    """Sums the length in each cell times its cost factor; infinity if blocked. Also gives a blocking cell, or -1."""
    first, last = (a, b) if a[0] < b[0] or (a[0] == b[0] and a[1] <= b[1]) else (b, a)  # So rounding is symmetric.
    if factor_at(grid, first) == math.inf:
        return math.inf, -1
    total, _, _, blocker, _ = traverse(grid, first, last, None)
    if blocker < 0 and grid.radius > 0:
        blocker = _cell_within_radius(grid, first, last)
    return (total * distance(a, b) if blocker < 0 else math.inf), blocker


@helper
def line_of_sight(grid: GridArrays, a: Pair, b: Pair) -> bool:
    return line_integral(grid, a, b)[0] < math.inf


@helper
def segment_cost(grid: GridArrays, a: Pair, b: Pair) -> tuple[float, int]:
    """The cost of a path's segment: `line_integral`, with the length in the first cell at the factor of the last.

    So a step costs its length times the factor of the cell that it enters. A wide body pays the plain integral: it
    turns on the sides of cells, and from there would cross a whole cell at the factor of another.
    """
    total, blocker = line_integral(grid, a, b)
    if total == math.inf or grid.is_wide or factor_at(grid, a) == factor_at(grid, b):
        return total, blocker
    in_first = distance(a, b) * min(_t_leaving_cell(a[0], b[0]), _t_leaving_cell(a[1], b[1]))
    return max(total - in_first * factor_at(grid, a), 0.0) + in_first * factor_at(grid, b), blocker


@helper
def step_factor(grid: GridArrays, lattice: Lattice, node: int, direction: int) -> float:
    """`segment_cost` of one step, per unit of length. A wide body's step lies in one cell, whose factor it takes."""
    if not grid.is_wide:
        return float(lattice.factors[node + step_offset(lattice, direction)])
    x, y = node_xy(lattice, node)
    return float(grid.factors[int(y + STEP_Y[direction] / 4) * grid.width + int(x + STEP_X[direction] / 4)])


@helper
def _t_leaving_cell(start: float, end: float) -> float:
    """The t at which one coordinate of a segment leaves its first cell; 1 if it never does."""
    return 1.0 if int(start) == int(end) else (int(start) + (end > start) - start) / (end - start)


@helper
def _cell_within_radius(grid: GridArrays, a: Pair, b: Pair) -> int:
    """A closed cell that the body overlaps along a segment, or -1. The segment enters none, and has a.x <= b.x."""
    radius = grid.radius - min(grid.skin * _TIE, grid.radius / 2)
    slope = (b[1] - a[1]) / (b[0] - a[0]) if b[0] > a[0] else 0.0
    for x in range(int(max(a[0] - radius, 0.0)), int(min(b[0] + radius, grid.width - 1.0)) + 1):
        first = a[1] + slope * max(x - radius - a[0], 0.0)
        last = b[1] - slope * max(b[0] - (x + 1 + radius), 0.0)
        low, high = max(min(first, last) - radius, 0.0), min(max(first, last) + radius, grid.height - 1.0)
        for y in range(int(low), int(high) + 1):
            if grid.factors[y * grid.width + x] == math.inf and _distance_to_cell(a, b, x, y) < radius:
                return y * grid.width + x
    return -1


@helper
def _distance_to_cell(a: Pair, b: Pair, x: int, y: int) -> float:
    """From a segment to a cell that it does not enter."""
    least = min(distance(a, nearest_in_cell(a, x, y, 0.0)), distance(b, nearest_in_cell(b, x, y, 0.0)))
    for corner in range(4):
        least = min(least, segment_distance((float(x + (corner & 1)), float(y + (corner >> 1))), a, b))
    return least


@helper
def nearest_in_cell(point: Pair, x: int, y: int, inset: float) -> Pair:
    return clamp(point[0], x + inset, x + 1 - inset), clamp(point[1], y + inset, y + 1 - inset)


@helper
def farthest_in_sight(grid: GridArrays, origin: Pair, a: Pair, b: Pair) -> Pair:
    """Bisects from a towards b for the last point with line of sight to the origin. Point a must have it."""
    if line_of_sight(grid, origin, b):
        return b
    while distance(a, b) > grid.skin:
        middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
        a, b = (middle, b) if line_of_sight(grid, origin, middle) else (a, middle)
    return a
