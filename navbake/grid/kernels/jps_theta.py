"""A* over the lattice, and Theta*.

A* jumps over nodes where it can (Harabor and Grastien, AAAI 2011). A move is left out only if another route, no
dearer, lies within the 3 x 3 nodes round its start. That holds where those have one fare and no corner is cut, so a
jump ends at any other node (ROUGH), and all the moves of that node are tried.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.heap import ENTRY, pop, push
from navbake.grid.kernels.arrays import (
    FORCED,
    MOUTH,
    MOVES,
    NO_NODE,
    NO_WAY,
    ROUGH,
    Board,
    Lattice,
    gap,
    spot_of,
    step_length,
    stride,
)
from navbake.grid.kernels.line_of_sight import charge, step_fare
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Flags, Longs

VISIT = layout(cost="f8", parent="i4", mark="i4")
"""`mark` is the search's own once it reaches the node, and one more once it expands it, so nothing is ever cleared.

A `parent` under NO_NODE stands for a way.
"""

_LONGEST_JUMP = 64
"""On open ground a longer one would scan far more than A* needs."""


class Aim(NamedTuple):
    """The box of nodes round the goals, and what the rest of a route costs at least."""

    left: int
    right: int
    top: int
    bottom: int
    rate: float
    """Per node of distance."""
    slant: float
    """What a diagonal step adds to a straight one."""
    any_angle: bool


class Search(NamedTuple):
    lattice: Lattice
    aim: Aim
    visits: Records
    is_goal: Flags
    mark: int


@kernel
def find_chain(board: Board, search: Search, ways: Records, tails: Longs, start: int, cheapest: float) -> Longs:
    """The nodes from the start to the cheapest goal, each with the way that leaves it. Ways are sorted by `tails`."""
    lattice, visits = search.lattice, search.visits
    heap = np.empty(1024, ENTRY)
    size, node = _reach(search, heap, 0, start, NO_NODE, 0.0), NO_NODE
    while size:
        node, size = pop(heap, size), size - 1
        if search.is_goal[node]:
            break
        if visits[node].mark != search.mark:
            continue
        visits[node].mark += 1
        while size + 8 + len(ways) > len(heap):
            heap = _doubled(heap)
        if search.aim.any_angle:
            size = _look_round(board, search, heap, size, node, cheapest)
        else:
            size = _jump_on(board, search, heap, size, node)
        if lattice.flags[node] & MOUTH:
            for way in range(lower_bound(tails, node), lower_bound(tails, node + 1)):
                size = _reach(search, heap, size, ways[way].head, NO_NODE - 1 - way, visits[node].cost + ways[way].cost)
    chain = np.empty((_unwind(visits, ways, node, None), 2), np.int64)
    _unwind(visits, ways, node, chain)
    return chain


@kernel
def _doubled(heap: Records) -> Records:
    larger = np.empty(2 * len(heap), ENTRY)
    for slot in range(len(heap)):
        larger[slot].key, larger[slot].item = heap[slot].key, heap[slot].item
    return larger


@helper
def _unwind(visits: Records, ways: Records, node: int, chain: Longs | None) -> int:
    count, way = 0, NO_WAY
    while node != NO_NODE:
        count += 1
        if chain is not None:
            chain[len(chain) - count, 0], chain[len(chain) - count, 1] = node, way
        parent = visits[node].parent
        way = NO_NODE - 1 - parent if parent < NO_NODE else NO_WAY
        node = parent if way == NO_WAY else ways[way].tail
    return count


@helper
def _reach(search: Search, heap: Records, size: int, node: int, parent: int, cost: float) -> int:
    visit, aim = search.visits[node], search.aim
    if visit.mark > search.mark or (visit.mark == search.mark and visit.cost <= cost):
        return size
    visit.cost, visit.parent, visit.mark = cost, parent, search.mark
    y, x = divmod(node, search.lattice.width)
    dx, dy = max(aim.left - x, x - aim.right, 0), max(aim.top - y, y - aim.bottom, 0)
    rest = math.sqrt(dx * dx + dy * dy) if aim.any_angle else max(dx, dy) + aim.slant * min(dx, dy)
    push(heap, size, cost + aim.rate * rest, node)
    return size + 1


@helper
def _jump_on(board: Board, search: Search, heap: Records, size: int, node: int) -> int:
    lattice, visit = search.lattice, search.visits[node]
    moves = _worth_trying(lattice, node, visit.parent)
    for direction in range(8):
        if moves >> direction & 1:
            steps = _jump_straight(search, node, direction) if direction < 4 else _jump_aslant(search, node, direction)
            if steps:
                end = node + steps * stride(lattice, direction)
                # Only a jump's first step can change the fare, as it leaves a ROUGH node for another.
                fare = step_fare(board, lattice, node, direction) if steps == 1 else lattice.fares[end]
                cost = visit.cost + steps * step_length(lattice, direction) * fare
                size = _reach(search, heap, size, end, node, cost)
    return size


@helper
def _worth_trying(lattice: Lattice, node: int, parent: int) -> int:
    flags = int(lattice.flags[node])
    if flags & ROUGH or parent < 0:
        return flags & MOVES
    (y, x), (parent_y, parent_x) = divmod(node, lattice.width), divmod(parent, lattice.width)
    if x != parent_x and y != parent_y:
        first = (0 if y > parent_y else 3) if x > parent_x else (1 if y > parent_y else 2)
        return flags & (1 << first | 1 << ((first + 1) & 3) | 16 << first)
    ahead = (0 if x > parent_x else 2) if y == parent_y else (1 if y > parent_y else 3)
    left, right, moves = (ahead + 1) & 3, (ahead + 3) & 3, 1 << ahead
    if not flags & 16 << left:  # The diagonal behind on that side is closed, so the parent could not take it.
        moves |= 1 << left | 16 << ahead
    if not flags & 16 << (ahead ^ 2):
        moves |= 1 << right | 16 << right
    return flags & moves


@helper
def _jump_straight(search: Search, node: int, direction: int) -> int:
    """The steps to the next node that must be expanded; 0 at a dead end."""
    flags, is_goal, step = search.lattice.flags, search.is_goal, stride(search.lattice, direction)
    stops, onward = FORCED << direction | ROUGH | MOUTH, 1 << direction
    may_hit = _may_hit_goal(search, node, direction)
    for steps in range(1, _LONGEST_JUMP):
        node += step
        if flags[node] & stops or (may_hit and is_goal[node]):
            return steps
        if not flags[node] & onward:
            return 0
    return _LONGEST_JUMP


@helper
def _may_hit_goal(search: Search, node: int, direction: int) -> bool:
    (y, x), aim = divmod(node, search.lattice.width), search.aim
    return aim.left <= x <= aim.right if direction & 1 else aim.top <= y <= aim.bottom


@helper
def _jump_aslant(search: Search, node: int, direction: int) -> int:
    flags, step = search.lattice.flags, stride(search.lattice, direction)
    for steps in range(1, _LONGEST_JUMP):
        node += step
        if flags[node] & (ROUGH | MOUTH) or search.is_goal[node]:
            return steps
        for side in (direction & 3, (direction + 1) & 3):
            if flags[node] >> side & 1 and _jump_straight(search, node, side):
                return steps
        if not flags[node] >> direction & 1:
            return 0
    return _LONGEST_JUMP


@helper
def _look_round(board: Board, search: Search, heap: Records, size: int, node: int, cheapest: float) -> int:
    """Theta*: each neighbour is reached by a step, or straight from this node's parent if that is no dearer."""
    lattice, visits, parent = search.lattice, search.visits, search.visits[node].parent
    for direction in range(8):
        other = node + stride(lattice, direction)
        if not lattice.flags[node] >> direction & 1 or visits[other].mark > search.mark:
            continue
        fare = step_fare(board, lattice, node, direction)
        source, cost = node, visits[node].cost + step_length(lattice, direction) * fare
        if parent >= 0:
            a, b = spot_of(lattice, parent), spot_of(lattice, other)
            if visits[other].mark < search.mark or visits[parent].cost + gap(a, b) * cheapest < visits[other].cost:
                straight = visits[parent].cost + charge(board, a, b)[0]
                if straight <= cost * (1 + 1e-12):
                    source, cost = parent, straight
        size = _reach(search, heap, size, other, source, cost)
    return size
