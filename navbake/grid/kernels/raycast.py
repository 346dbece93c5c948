"""The queries that need no search: the cost of segments, raycasts, sliding along walls, and the nearest wall."""

import math

from navbake.geometry.discs import t_leaving_disc
from navbake.geometry.vectors import Pair, cross, distance, lerp, minus, row_xy
from navbake.grid.kernels.arrays import GridArrays, clamp
from navbake.grid.kernels.line_of_sight import (
    factor_at,
    farthest_in_sight,
    line_of_sight,
    nearest_in_cell,
    segment_cost,
    traverse,
)
from navbake.jit import kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats

GRID_RAY = layout(stop="2f8", normal="2f8", fraction="f8", arrives="?")

_MOST_BODY_SLIDES = 4096
_EASINGS = 8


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
        clearance, wall = nearest_wall(grid, hit, math.inf)
        return False, hit, ((hit[0] - wall[0]) / clearance, (hit[1] - wall[1]) / clearance)
    if blocker < 0:
        return False, hit, (0.0, 0.0)
    dx, dy = blocker % grid.width - x, blocker // grid.width - y
    closed_x, closed_y = grid.factors[cell + dx] == math.inf, grid.factors[cell + dy * grid.width] == math.inf
    if dx != 0 and dy != 0 and closed_x != closed_y:  # At a corner of the cell, the wall is the closed side.
        dx, dy = dx * closed_x, dy * closed_y
    return False, hit, (0.0 - dx / math.hypot(dx, dy), 0.0 - dy / math.hypot(dx, dy))


@kernel
def cast_rays(grid: GridArrays, starts: Floats, ends: Floats, out: Records) -> None:
    """Writes a GRID_RAY for each of (n, 2) starts and ends."""
    for row in range(len(out)):
        a, b, ray = row_xy(starts, row), row_xy(ends, row), out[row]
        ray.arrives, stop, (ray.normal[0], ray.normal[1]) = cast_ray(grid, a, b)
        ray.stop[0], ray.stop[1] = stop
        ray.fraction = 1.0 if ray.arrives else distance(a, stop) / distance(a, b)


@kernel
def slide_all(grid: GridArrays, starts: Floats, ends: Floats, out: Floats) -> None:
    for row in range(len(out)):
        a, b = row_xy(starts, row), row_xy(ends, row)
        out[row, 0], out[row, 1] = _eased(grid, _slide_body(grid, a, b)) if grid.radius > 0 else slide(grid, a, b)


@kernel
def slide(grid: GridArrays, a: Pair, b: Pair) -> Pair:
    """Moves a point from a towards b, and returns where it stops. At a wall it sidesteps into a cell nearer to b.

    It ends no farther from a than b is.
    """
    start, step = a, distance(a, b)
    while True:
        _, t, cell, blocker, _ = traverse(grid, a, b, None)
        if blocker < 0:
            return b
        y, x = divmod(cell, grid.width)
        dx, dy = int(b[0] >= x + 1) - int(b[0] < x), int(b[1] >= y + 1) - int(b[1] < y)
        dx *= grid.factors[cell + dx] < math.inf
        dy *= grid.factors[cell + dy * grid.width] < math.inf
        hit = lerp(a, b, t)
        if dx == 0 and dy == 0:
            a = nearest_in_cell(b, x, y, grid.skin)
        elif dy == 0 or (dx != 0 and abs(b[0] - hit[0]) >= abs(b[1] - hit[1])):
            a = nearest_in_cell(hit, x + dx, y, grid.skin)
        else:
            a = nearest_in_cell(hit, x, y + dy, grid.skin)
        if distance(start, a) > step + 2 * grid.skin:
            return nearest_in_cell(lerp(hit, a, t_leaving_disc(hit, a, start, step)), x, y, grid.skin)
        if dx == 0 and dy == 0:
            return a


@kernel
def _slide_body(grid: GridArrays, a: Pair, b: Pair) -> Pair:
    """`slide` for a body with a radius: by turns straight towards b, and along the tangent of what it touches."""
    start, step = a, distance(a, b)
    for _ in range(_MOST_BODY_SLIDES):
        before = distance(a, b)
        arrives, hit, normal = cast_ray(grid, a, b)
        if arrives:
            return hit
        longest = 1.0 if normal[0] == 0 or normal[1] == 0 else grid.radius / 2  # Round a corner the tangent turns.
        along = clamp(cross(normal, minus(b, hit)), -longest, longest)
        # It steps off the wall by a hair, or rounding would stop it at once.
        ahead = hit[0] + grid.skin * normal[0] - along * normal[1], hit[1] + grid.skin * normal[1] + along * normal[0]
        a = farthest_in_sight(grid, hit, hit, lerp(hit, ahead, t_leaving_disc(hit, ahead, start, step)))
        if distance(a, b) >= before - 8 * grid.skin:
            break
    return a


@kernel
def _eased(grid: GridArrays, point: Pair) -> Pair:
    """Moves a body out of the slight overlap that line of sight allows, so that it still fits once it is rounded."""
    for _ in range(_EASINGS):
        clearance, wall = nearest_wall(grid, point, grid.radius)
        if not 0 < clearance < grid.radius:
            break
        point = lerp(wall, point, grid.radius / clearance)
    return point


@kernel
def fill_wall_distances(grid: GridArrays, points: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = nearest_wall(grid, row_xy(points, row), math.inf)[0] - grid.radius


@kernel
def nearest_wall(grid: GridArrays, point: Pair, limit: float) -> tuple[float, Pair]:
    """The distance from a point on the grid to the nearest closed cell, and its closest point. It searches in rings.

    If none is within the limit, it gives that and the point itself.
    """
    column, row, ring = int(point[0]), int(point[1]), 0
    best, least = point, limit
    while ring - 1 < least:
        for y in range(row - ring, row + ring + 1):
            for x in range(column - ring, column + ring + 1, 1 if abs(y - row) == ring else 2 * ring):
                if factor_at(grid, (x + 0.5, y + 0.5)) == math.inf:
                    wall = nearest_in_cell(point, x, y, 0.0)
                    if distance(point, wall) < least:
                        best, least = wall, distance(point, wall)
        ring += 1
    return least, best
