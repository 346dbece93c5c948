"""A crowd's motion queries on a grid: move along the surface, raycast, and list walls. See `MotionQueries`.

A grid is not eroded, so these keep each body's margin from the walls themselves. MOVE records are in the Z-up frame.
Each kernel handles the moves of one query filter, and skips the others.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, distance, lerp
from navbake.grid.kernels.arrays import GridArrays
from navbake.grid.kernels.line_of_sight import factor_at, line_integral, nearest_in_cell
from navbake.grid.kernels.raycast import slide
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.queries.motion_records import WALL_SEARCH_FACTOR
from navbake.support.arrays import Ints

_PUSHES = 3
_BISECTIONS = 7
_RAY_MARGIN = 0.98
"""The fraction of the margin that a ray must keep. With all of it, a body at a wall could cast no ray along it."""


class MotionGrid(NamedTuple):
    """A grid under one query filter, and where it lies in the Z-up frame."""

    filter: int
    filtered: GridArrays
    unexcluded: GridArrays
    """The same with nothing excluded, for a body that stands on excluded ground."""
    x: float
    y: float
    """Where the kernels' (0, 0) is."""
    cell_x: float
    cell_y: float
    """From one column and one row to the next. The second is negative if the level has Y up."""


@kernel
def mark_excluded(motion: MotionGrid, moves: Records) -> None:
    for index in range(len(moves)):
        move = moves[index]
        if move.filter == motion.filter:
            move.is_excluded = factor_at(motion.filtered, _ends(motion, move)[0]) == math.inf


@kernel
def move_all(motion: MotionGrid, moves: Records) -> None:
    """Moves each body. Near a wall its end is pushed out to the margin and slid to; if that fails, the body stays."""
    for index in range(len(moves)):
        move = moves[index]
        if move.filter != motion.filter or move.location < 0 or (move.dx == 0 and move.dy == 0):
            continue
        start, end = _ends(motion, move)
        grid = motion.filtered if factor_at(motion.filtered, start) < math.inf else motion.unexcluded
        length, margin = distance(start, end), move.margin / motion.cell_x
        if move.wall_range / motion.cell_x <= margin + length:
            margin = _wall_within(grid, start, margin)[0]
            end = _pushed_out(grid, end, margin)
            end = slide(grid, start, lerp(start, end, min(1.0, length / distance(start, end)) if end != start else 0.0))
            if _wall_within(grid, end, margin)[0] < margin - grid.skin or distance(start, end) > length + grid.skin:
                continue
            end = nearest_in_cell(end, int(end[0]), int(end[1]), grid.skin)
        move.x, move.y = motion.x + end[0] * motion.cell_x, motion.y + end[1] * motion.cell_y


@kernel
def raycast_all(motion: MotionGrid, moves: Records) -> None:
    """Sets each move's `fraction` to how much of it has line of sight for the body, found by bisection."""
    for index in range(len(moves)):
        move = moves[index]
        if move.filter != motion.filter:
            continue
        start, end = _ends(motion, move)
        grid = motion.filtered if factor_at(motion.filtered, start) < math.inf else motion.unexcluded
        radius = _RAY_MARGIN * _wall_within(grid, start, move.margin / motion.cell_x)[0]
        for_body = GridArrays(grid.factors, grid.width, grid.height, grid.open_sides, radius, grid.skin, grid.is_wide)
        cost = line_integral(for_body, start, end)[0]
        is_clear = cost <= distance(start, end) * (1 + 1e-9) if move.avoids_costs else cost < math.inf
        move.fraction = 1.0 if is_clear else 0.0
        for bisection in range(0 if is_clear or move.avoids_costs else _BISECTIONS):
            t = move.fraction + 0.5 ** (bisection + 1)
            if line_integral(for_body, start, lerp(start, end, t))[0] < math.inf:
                move.fraction = t


@kernel
def list_walls(motion: MotionGrid, moves: Records, counts: Ints, out: Records) -> int:
    """Writes and counts each move's WALLs, for `records.collect`. The distance to the nearest goes in `fraction`."""
    listed = 0
    for index in range(len(moves)):
        move = moves[index]
        if move.filter != motion.filter:
            continue
        point = _ends(motion, move)[0]
        grid = motion.filtered if factor_at(motion.filtered, point) < math.inf else motion.unexcluded
        radius, before = move.wall_range / motion.cell_x, listed
        nearest = _wall_within(grid, point, WALL_SEARCH_FACTOR * radius)[0]
        if nearest <= radius:
            for axis in range(2):
                listed = _list_walls_along(motion, grid, point, radius, axis, out, listed)
        move.fraction, counts[index] = nearest * motion.cell_x, listed - before
    return listed


@helper
def _ends(motion: MotionGrid, move: Record) -> tuple[Pair, Pair]:
    start = (move.x - motion.x) / motion.cell_x, (move.y - motion.y) / motion.cell_y
    return start, (start[0] + move.dx / motion.cell_x, start[1] + move.dy / motion.cell_y)


@helper
def _wall_within(grid: GridArrays, point: Pair, radius: float) -> tuple[float, Pair]:
    """The distance to the nearest closed cell and its closest point; or, if none is nearer, the radius and `point`."""
    best = point
    for y in range(int(max(point[1] - radius, 0.0)), int(min(point[1] + radius, grid.height - 1.0)) + 1):
        for x in range(int(max(point[0] - radius, 0.0)), int(min(point[0] + radius, grid.width - 1.0)) + 1):
            if grid.factors[y * grid.width + x] == math.inf:
                wall = nearest_in_cell(point, x, y, 0.0)
                if distance(point, wall) < radius:
                    best, radius = wall, distance(point, wall)
    return radius, best


@helper
def _pushed_out(grid: GridArrays, point: Pair, margin: float) -> Pair:
    """Pushes a point away from the nearest wall to the margin, several times over for the sake of corners."""
    for _ in range(_PUSHES):
        clearance, wall = _wall_within(grid, point, margin)
        if clearance == 0 or clearance >= margin:
            break
        point = lerp(wall, point, margin / clearance)
    return point


@helper
def _list_walls_along(
    motion: MotionGrid, grid: GridArrays, point: Pair, radius: float, axis: int, out: Records, listed: int
) -> int:
    """Writes a WALL for each run of cell sides along one axis that faces the point. Returns the new count."""
    along, across = point[axis], point[1 - axis]
    length, lines = (grid.width, grid.height) if axis == 0 else (grid.height, grid.width)
    step, line_step = (1, grid.width) if axis == 0 else (grid.width, 1)
    first, end = int(max(along - radius, 0.0)), int(min(along + radius, length - 1.0)) + 1
    for line in range(int(max(across - radius, 0.0)) + 1, int(min(across + radius, lines - 1.0)) + 1):
        near, far = (line, line - 1) if line <= across else (line - 1, line)
        run_start = -1
        for cell in range(first, end + 1):
            is_wall = cell < end and grid.factors[far * line_step + cell * step] == math.inf
            is_wall = is_wall and grid.factors[near * line_step + cell * step] < math.inf
            if run_start >= 0 and not is_wall:
                wall, listed = out[min(listed, len(out) - 1)], listed + 1
                _write_wall(motion, axis, run_start - along, cell - along, line - across, wall)
            run_start = -1 if not is_wall else run_start if run_start >= 0 else cell
    return listed


@helper
def _write_wall(motion: MotionGrid, axis: int, low: float, high: float, across: float, wall: Record) -> None:
    a, b = ((low, across), (high, across)) if axis == 0 else ((across, low), (across, high))
    a, b = (a[0] * motion.cell_x, a[1] * motion.cell_y), (b[0] * motion.cell_x, b[1] * motion.cell_y)
    (wall.ax, wall.ay), (wall.bx, wall.by) = (b, a) if a[0] * b[1] < a[1] * b[0] else (a, b)  # The body is to its left.
