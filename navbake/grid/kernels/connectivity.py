"""Works out the moves between nodes, and which nodes they join."""

import math

import numpy as np

from navbake.geometry.union_find import find_root, union
from navbake.grid.kernels.arrays import FORCED, NO_NODE, OPEN, ROUGH, Board, Lattice, spot_of, stride
from navbake.grid.kernels.line_of_sight import sees
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats, Ints

_WEST, _NORTH, _NORTH_WEST, _NORTH_EAST = 1 << 2, 1 << 3, 1 << 6, 1 << 7


@kernel
def chart(board: Board, lattice: Lattice, diagonals: bool, top: int, bottom: int, left: int, right: int) -> None:
    """Sets the flags of a block of nodes from the fares, which must be right one node beyond it."""
    for row in range(max(top, 1), min(bottom, lattice.height - 1)):
        for node in range(row * lattice.width + max(left, 1), row * lattice.width + min(right, lattice.width - 1)):
            lattice.flags[node] = _flags(board, lattice, diagonals, node) if lattice.fares[node] < math.inf else 0


@helper
def _flags(board: Board, lattice: Lattice, diagonals: bool, node: int) -> int:
    fares, around, flags = lattice.fares, 0, OPEN
    for direction in range(8):
        fare = fares[node + stride(lattice, direction)]
        if fare < math.inf:
            around |= 1 << direction
            flags |= ROUGH if fare != fares[node] else 0
    flags |= around & 0xF
    for first in range(4):
        second, diagonal = (first + 1) & 3, 4 + first
        sides = (around >> first & 1) + (around >> second & 1)
        if not around >> diagonal & 1:
            # Whoever comes from one side of this closed node sees the other side open up.
            flags |= FORCED << (first ^ 2) if sides == 2 else 0
            flags |= FORCED << (second ^ 2) if sides == 2 else 0
        elif sides == 2:
            flags |= 1 << diagonal if diagonals else ROUGH
        elif diagonals and sees(board, spot_of(lattice, node), spot_of(lattice, node + stride(lattice, diagonal))):
            flags |= 1 << diagonal | ROUGH
    return flags


@kernel
def label(lattice: Lattice) -> Ints:
    """For each node, the lowest that it is joined to; NO_NODE if it is closed."""
    flags, width = lattice.flags, lattice.width
    parents = np.empty(len(flags), np.int32)
    for node in range(len(flags)):
        moves = flags[node]
        parents[node] = parents[node - 1] if moves & _WEST else node if moves else NO_NODE
        if moves & _NORTH:
            if parents[node] != parents[node - width]:
                union(parents, node, node - width)
                parents[node] = find_root(parents, node)
        else:
            if moves & _NORTH_WEST:
                union(parents, node, node - width - 1)
            if moves & _NORTH_EAST:
                union(parents, node, node - width + 1)
    for node in range(len(flags)):
        if parents[node] != NO_NODE:
            parents[node] = parents[parents[node]]
    return parents


@kernel
def price_range(prices: Floats) -> tuple[float, float]:
    """The lowest and the highest of those that are finite."""
    lowest, highest = math.inf, 0.0
    for price in prices:
        if price < lowest:
            lowest = price
        if highest < price < math.inf:
            highest = price
    return lowest, highest
