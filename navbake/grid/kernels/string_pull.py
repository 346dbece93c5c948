"""Turns the nodes that a search found into the points of a path, and pulls them taut."""

import math

import numpy as np

from navbake.grid.kernels.arrays import NO_WAY, Board, Lattice, Spot, gap, spot_of
from navbake.grid.kernels.line_of_sight import charge, follow, sees
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats, Ints, Longs

KNOT = layout(x="f8", y="f8", paid="f8", way="i8")
"""A point of a route, the cost up to it, and the way that leaves it, or NO_WAY."""

_SAME_COST = 1 + 1e-12
_TRIES_WHILE_DEARER = 32
"""After a shortcut that is open but dearer, the next is shorter by one part in this many. Each is a long walk."""


@kernel
def lay_knots(board: Board, lattice: Lattice, ways: Records, chain: Longs, start: Spot, end: Spot) -> Records:
    """A knot at the start, at every node that the chain steps on, at both ends of each link, and at the end."""
    room = 2
    for index in range(len(chain)):
        room += 3 + _steps(lattice, chain[max(index - 1, 0), 0], chain[index, 0])
    knots = np.empty(room, KNOT)
    knots[0].x, knots[0].y, knots[0].paid, knots[0].way = start[0], start[1], 0.0, NO_WAY
    count, walking = 1, False
    for index in range(len(chain)):
        node, way = chain[index, 0], chain[index, 1]
        leaves = end if way == NO_WAY else (ways[way].start[0], ways[way].start[1])
        if walking:
            count = _step_to(board, lattice, knots, count, chain[index - 1, 0], node)
        elif (way == NO_WAY and index + 1 < len(chain)) or not sees(board, _at(knots, count - 1), leaves):
            count = _walk_to(board, knots, count, spot_of(lattice, node))
        walking = way == NO_WAY
        if not walking:
            count = _walk_to(board, knots, count, leaves)
            knots[count - 1].way = way
            count = _add(knots, count, (ways[way].end[0], ways[way].end[1]), ways[way].fee)
    return knots[: _walk_to(board, knots, count, end)]


@helper
def _at(knots: Records, index: int) -> Spot:
    return knots[index].x, knots[index].y


@helper
def _add(knots: Records, count: int, spot: Spot, cost: float) -> int:
    knots[count].x, knots[count].y = spot
    knots[count].paid, knots[count].way = knots[count - 1].paid + cost, NO_WAY
    return count + 1


@helper
def _walk_to(board: Board, knots: Records, count: int, spot: Spot) -> int:
    last = _at(knots, count - 1)
    return count if gap(last, spot) == 0 else _add(knots, count, spot, charge(board, last, spot)[0])


@helper
def _steps(lattice: Lattice, node: int, other: int) -> int:
    """The number of steps between two nodes in a line; 1 if they are in none of the eight directions."""
    dx, dy = abs(node % lattice.width - other % lattice.width), abs(node // lattice.width - other // lattice.width)
    return max(dx, dy, 1) if dx == dy or dx * dy == 0 else 1


@helper
def _step_to(board: Board, lattice: Lattice, knots: Records, count: int, node: int, other: int) -> int:
    steps = _steps(lattice, node, other)
    for step in range(1, steps + 1):
        count = _walk_to(board, knots, count, spot_of(lattice, node + (other - node) // steps * step))
    return count


@kernel
def pull(board: Board, knots: Records, taut: bool) -> Records:
    """Drops the knots where the route runs straight on. If `taut`, it first takes each shortcut that is no dearer."""
    kept = np.empty(len(knots), KNOT)
    kept[0].x, kept[0].y, kept[0].paid, kept[0].way = knots[0].x, knots[0].y, 0.0, knots[0].way
    count, anchor, leg_end, pace = 1, 0, 0, 1.0
    for index in range(1, len(knots)):
        if knots[index - 1].way == NO_WAY:
            pace = max(pace, abs(knots[index].x - knots[index - 1].x), abs(knots[index].y - knots[index - 1].y))
    while anchor + 1 < len(knots):
        while leg_end + 1 < len(knots) and (leg_end < anchor or knots[leg_end].way == NO_WAY):
            leg_end += 1
        target, cost = _farthest(board, knots, anchor, leg_end if taut else anchor, pace)
        if count > 1 and _runs_on(kept, count, _at(knots, target)):
            count, cost = count - 1, cost + kept[count - 1].paid - kept[count - 2].paid
        count = _add(kept, count, _at(knots, target), cost)
        kept[count - 1].way, anchor = knots[target].way, target
    return kept[:count]


@helper
def _farthest(board: Board, knots: Records, anchor: int, last: int, pace: float) -> tuple[int, float]:
    """The farthest knot up to the last that a straight walk reaches for no more than the route, and its cost."""
    a, wall, target = _at(knots, anchor), (math.nan, math.nan), last
    while target > anchor + 1:
        b = _at(knots, target)
        depth = _depth_in_shadow(a, b, wall)
        if depth > 0:  # One wall hides many knots, which spares walking up to it for each.
            target -= 1 + int(depth / pace)
            continue
        stop = follow(board, a, b, None)[3]  # From the anchor, since the nearest wall hides the most.
        cost, stop = charge(board, a, b) if stop < 0 else (math.inf, stop)
        if cost <= (knots[target].paid - knots[anchor].paid) * _SAME_COST:
            return target, cost
        if stop >= 0 and board.prices[stop] == math.inf:
            wall = stop % board.width + 0.5, stop // board.width + 0.5
        target -= 1 if cost == math.inf else 1 + (target - anchor) // _TRIES_WHILE_DEARER
    return anchor + 1, knots[anchor + 1].paid - knots[anchor].paid


@helper
def _depth_in_shadow(a: Spot, b: Spot, centre: Spot) -> float:
    """How far b can move along each axis, with the line from a sure to pierce the cell with this centre; or under 0."""
    dx, dy, x, y = b[0] - a[0], b[1] - a[1], centre[0] - a[0], centre[1] - a[1]
    if not x * dx + y * dy > 0 or max(abs(x), abs(y)) < 1:
        return -1.0
    aside = (0.499 * (abs(dx) + abs(dy)) - abs(x * dy - y * dx)) / (abs(x) + abs(y) + 1)
    beyond = (x * dx + y * dy - x * x - y * y) / (abs(x) + abs(y)) - 0.5
    return min(aside, beyond)


@helper
def _runs_on(kept: Records, count: int, spot: Spot) -> bool:
    before, last = kept[count - 2], kept[count - 1]
    ax, ay, bx, by = last.x - before.x, last.y - before.y, spot[0] - last.x, spot[1] - last.y
    return bool(before.way == last.way == NO_WAY and ax * by == ay * bx and ax * bx + ay * by > 0)


@kernel
def describe(board: Board, knots: Records) -> tuple[Floats, Ints, float]:
    """A route's points; the cells that it enters, numbered without the ring; and its length."""
    spots, room, length = np.empty((len(knots), 2)), 0, 0.0
    for index in range(len(knots)):
        a, b = _at(knots, max(index - 1, 0)), _at(knots, index)
        spots[index, 0], spots[index, 1] = b
        room, length = room + int(abs(b[0] - a[0]) + abs(b[1] - a[1])) + 3, length + gap(a, b)
    cells, count = np.empty(room, np.int32), 0
    for index in range(len(knots)):
        if index and knots[index - 1].way == NO_WAY:
            count += follow(board, _at(knots, index - 1), _at(knots, index), cells[count:])[4]
        else:
            cells[count], count = int(knots[index].y) * board.width + int(knots[index].x), count + 1
    for index in range(count):
        row, column = divmod(cells[index], board.width)
        cells[index] = (row - 1) * (board.width - 2) + column - 1
    return spots, cells[:count], length
