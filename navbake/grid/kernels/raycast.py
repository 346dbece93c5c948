"""Straight walks: rays, slides, and the distance to a wall."""

import math

from navbake.grid.kernels.arrays import Board, Spot, gap
from navbake.grid.kernels.line_of_sight import advance, charge, follow, nearest_in_cell, price_at, sees
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats


@kernel
def charge_each(board: Board, starts: Floats, ends: Floats, costs: Floats) -> None:
    for row in range(len(costs)):
        costs[row] = charge(board, (starts[row, 0], starts[row, 1]), (ends[row, 0], ends[row, 1]))[0]


@kernel
def cast_ray(board: Board, a: Spot, b: Spot) -> tuple[bool, Spot, Spot]:
    """Whether a body gets from where it fits to the end, where it stops, and the normal of the wall there."""
    if sees(board, a, b):
        return True, b, (0.0, 0.0)
    _, share, cell, stop, _ = follow(board, a, b, None)
    y, x = divmod(cell, board.width)
    at = nearest_in_cell((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])), x, y, board.skin)
    if board.radius > 0:
        at = advance(board, a, a, at)
        wall = nearest_wall(board, at)
        return False, at, ((at[0] - wall[0]) / gap(at, wall), (at[1] - wall[1]) / gap(at, wall))
    if stop < 0:
        return False, at, (0.0, 0.0)
    dx, dy = stop % board.width - x, stop // board.width - y
    side_x, side_y = board.prices[cell + dx] == math.inf, board.prices[cell + dy * board.width] == math.inf
    if dx != 0 and dy != 0 and side_x != side_y:  # At a corner of the cell, the wall is the closed side.
        dx, dy = dx * side_x, dy * side_y
    return False, at, (0.0 - dx / math.hypot(dx, dy), 0.0 - dy / math.hypot(dx, dy))


@kernel
def slide_to(board: Board, a: Spot, b: Spot) -> Spot:
    """Heads for the end. When stopped, it follows the wall into the next cell that is nearer, and heads there again."""
    while True:
        _, share, cell, stop, _ = follow(board, a, b, None)
        if stop < 0:
            return b
        y, x = divmod(cell, board.width)
        dx, dy = int(b[0] >= x + 1) - int(b[0] < x), int(b[1] >= y + 1) - int(b[1] < y)
        dx *= board.prices[cell + dx] < math.inf
        dy *= board.prices[cell + dy * board.width] < math.inf
        if dx == 0 and dy == 0:
            return nearest_in_cell(b, x, y, board.skin)
        at = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
        if dy == 0 or (dx != 0 and abs(b[0] - at[0]) >= abs(b[1] - at[1])):
            a = nearest_in_cell(at, x + dx, y, board.skin)
        else:
            a = nearest_in_cell(at, x, y + dy, board.skin)


@kernel
def wall_distance(board: Board, spot: Spot) -> float:
    return gap(spot, nearest_wall(board, spot))


@helper
def nearest_wall(board: Board, spot: Spot) -> Spot:
    """The closest point of any closed cell, to a point on the board."""
    column, row, ring = int(spot[0]), int(spot[1]), 0
    best, least = spot, math.inf
    while ring - 1 < least:
        for y in range(row - ring, row + ring + 1):
            for x in range(column - ring, column + ring + 1, 1 if abs(y - row) == ring else 2 * ring):
                if price_at(board, (x + 0.5, y + 0.5)) == math.inf:
                    wall = nearest_in_cell(spot, x, y, 0.0)
                    if gap(spot, wall) < least:
                        best, least = wall, gap(spot, wall)
        ring += 1
    return best
