"""The one line-of-sight rule, and what a straight walk costs.

A line on the border of two cells is in the later one. Through a corner, it obeys the diagonal rule. A body with width
may touch a closed cell, but not overlap it.
"""

import math

from navbake.grid.kernels.arrays import STEP_X, STEP_Y, Board, Lattice, Spot, clamp, gap, spot_of, stride
from navbake.jit import helper
from navbake.support.arrays import Ints

_TIE = 1 / 8
"""A line that misses a corner by this share of the skin passes through it."""


@helper
def follow(board: Board, a: Spot, b: Spot, cells: Ints | None) -> tuple[float, float, int, int, int]:
    """Walks a line from a point in an open cell, until it ends or is stopped. `cells` gets each cell that it enters.

    Gives the sum of each cell's price times the share of the line in it, the share that was walked, the last cell, the
    one that it could not enter (or -1), and the number entered.
    """
    prices, width = board.prices, board.width
    dx, dy, x, y = b[0] - a[0], b[1] - a[1], int(a[0]), int(a[1])
    columns, rows = abs(int(clamp(b[0], 0.0, width - 1.0)) - x), abs(int(clamp(b[1], 0.0, board.height - 1.0)) - y)
    step_x, step_y = (1 if dx > 0 else -1), (width if dy > 0 else -width)
    ahead_x, ahead_y = (x + 1 - a[0] if dx > 0 else a[0] - x), (y + 1 - a[1] if dy > 0 else a[1] - y)
    per_x, per_y = 1 / abs(dx), 1 / abs(dy)
    tie = _TIE * board.skin * gap(a, b) * per_x * per_y if columns and rows else 0.0
    cell, walked, total, count = y * width + x, 0.0, 0.0, 0
    while columns or rows:
        at_x, at_y = (ahead_x * per_x if columns else math.inf), (ahead_y * per_y if rows else math.inf)
        across, down, share = at_x <= at_y + tie, at_y <= at_x + tie, min(at_x, at_y)
        following = cell + across * step_x + down * step_y
        if prices[following] != prices[cell]:
            total, walked = total + (share - walked) * prices[cell], share
        if prices[following] == math.inf or (across and down and not _passes(board, cell + step_x, cell + step_y)):
            return total, share, cell, following, count
        columns, rows, ahead_x, ahead_y = columns - across, rows - down, ahead_x + across, ahead_y + down
        if cells is not None:
            cells[count] = following
        cell, count = following, count + 1
    return total + (1 - walked) * prices[cell], 1.0, cell, -1, count


@helper
def _passes(board: Board, one_side: int, other_side: int) -> bool:
    return int(board.prices[one_side] < math.inf) + int(board.prices[other_side] < math.inf) >= board.sides


@helper
def price_at(board: Board, spot: Spot) -> float:
    if not (0 <= spot[0] < board.width and 0 <= spot[1] < board.height):
        return math.inf
    return float(board.prices[int(spot[1]) * board.width + int(spot[0])])


@helper
def survey(board: Board, a: Spot, b: Spot) -> tuple[float, int]:
    """The length in each cell times its price, or infinity if the body cannot go straight; and a cell in the way."""
    first, last = (a, b) if a[0] < b[0] or (a[0] == b[0] and a[1] <= b[1]) else (b, a)  # So rounding is symmetric.
    if price_at(board, first) == math.inf:
        return math.inf, -1
    total, _, _, stop, _ = follow(board, first, last, None)
    if stop < 0 and board.radius > 0:
        stop = _grazed(board, first, last)
    return (total * gap(a, b) if stop < 0 else math.inf), stop


@helper
def sees(board: Board, a: Spot, b: Spot) -> bool:
    return survey(board, a, b)[0] < math.inf


@helper
def charge(board: Board, a: Spot, b: Spot) -> tuple[float, int]:
    """As `survey`, but the length in the first cell pays the price of the last. So a step pays for what it enters.

    Not so for a wide body. It turns on the sides of cells, and from there would cross a whole cell without paying.
    """
    total, stop = survey(board, a, b)
    if total == math.inf or board.is_wide or price_at(board, a) == price_at(board, b):
        return total, stop
    within = gap(a, b) * min(_share_within(a[0], b[0]), _share_within(a[1], b[1]))
    return max(total - within * price_at(board, a), 0.0) + within * price_at(board, b), stop


@helper
def step_fare(board: Board, lattice: Lattice, node: int, direction: int) -> float:
    """What `charge` asks for a move, by length. A wide body's lies in one cell, often cheaper than its ends' fares."""
    if not board.is_wide:
        return float(lattice.fares[node + stride(lattice, direction)])
    x, y = spot_of(lattice, node)
    return float(board.prices[int(y + STEP_Y[direction] / 4) * board.width + int(x + STEP_X[direction] / 4)])


@helper
def _share_within(start: float, end: float) -> float:
    return 1.0 if int(start) == int(end) else (int(start) + (end > start) - start) / (end - start)


@helper
def _grazed(board: Board, a: Spot, b: Spot) -> int:
    """A closed cell within the radius of a line that enters none, or -1. The line runs towards rising x."""
    radius = board.radius - min(board.skin * _TIE, board.radius / 2)
    slope = (b[1] - a[1]) / (b[0] - a[0]) if b[0] > a[0] else 0.0
    for x in range(int(max(a[0] - radius, 0.0)), int(min(b[0] + radius, board.width - 1.0)) + 1):
        first = a[1] + slope * max(x - radius - a[0], 0.0)
        last = b[1] - slope * max(b[0] - (x + 1 + radius), 0.0)
        low, high = max(min(first, last) - radius, 0.0), min(max(first, last) + radius, board.height - 1.0)
        for y in range(int(low), int(high) + 1):
            if board.prices[y * board.width + x] == math.inf and _distance(a, b, x, y) < radius:
                return y * board.width + x
    return -1


@helper
def _distance(a: Spot, b: Spot, x: int, y: int) -> float:
    """Between a cell and a line that does not enter it."""
    least = min(gap(a, nearest_in_cell(a, x, y, 0.0)), gap(b, nearest_in_cell(b, x, y, 0.0)))
    dx, dy = b[0] - a[0], b[1] - a[1]
    if dx != 0 or dy != 0:
        for index in range(4):
            corner = float(x + (index & 1)), float(y + (index >> 1))
            share = clamp(((corner[0] - a[0]) * dx + (corner[1] - a[1]) * dy) / (dx * dx + dy * dy), 0.0, 1.0)
            least = min(least, gap(corner, (a[0] + share * dx, a[1] + share * dy)))
    return least


@helper
def nearest_in_cell(spot: Spot, x: int, y: int, inset: float) -> Spot:
    return clamp(spot[0], x + inset, x + 1 - inset), clamp(spot[1], y + inset, y + 1 - inset)


@helper
def advance(board: Board, origin: Spot, a: Spot, b: Spot) -> Spot:
    """A point as far from a to b as is in sight of the origin, which a is."""
    if sees(board, origin, b):
        return b
    while gap(a, b) > board.skin:
        middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
        if sees(board, origin, middle):
            a = middle
        else:
            b = middle
    return a
