"""Builds the search graph: the steps that leave each node, and the connected components that they form."""

import math

import numpy as np

from navbake.geometry.union_find import find_root, union
from navbake.grid.kernels.arrays import FORCED, NO_NODE, NON_UNIFORM, OPEN, GridArrays, Lattice, node_xy, step_offset
from navbake.grid.kernels.line_of_sight import line_of_sight
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats, Ints

_WEST, _NORTH, _NORTH_WEST, _NORTH_EAST = 1 << 2, 1 << 3, 1 << 6, 1 << 7


@kernel
def set_flags(grid: GridArrays, lattice: Lattice, diagonals: bool, block: tuple[int, int, int, int]) -> None:
    """Computes the flags of a block of nodes. Their cost factors must be up to date to one node beyond it."""
    top, bottom, left, right = block
    for row in range(max(top, 1), min(bottom, lattice.height - 1)):
        for node in range(row * lattice.width + max(left, 1), row * lattice.width + min(right, lattice.width - 1)):
            lattice.flags[node] = _flags(grid, lattice, diagonals, node) if lattice.factors[node] < math.inf else 0


@helper
def _flags(grid: GridArrays, lattice: Lattice, diagonals: bool, node: int) -> int:
    """The steps of an open node, and its FORCED and NON_UNIFORM bits, from its eight neighbours."""
    here, open_neighbours, flags = node_xy(lattice, node), 0, OPEN
    for direction in range(8):
        factor = lattice.factors[node + step_offset(lattice, direction)]
        if factor < math.inf:
            open_neighbours |= 1 << direction
            flags |= NON_UNIFORM if factor != lattice.factors[node] else 0
    flags |= open_neighbours & 0xF
    for first in range(4):
        second, diagonal = (first + 1) & 3, 4 + first
        open_sides = (open_neighbours >> first & 1) + (open_neighbours >> second & 1)
        if not open_neighbours >> diagonal & 1:
            if open_sides == 2:  # To a jump that comes from either side, the other side is a forced neighbour.
                flags |= FORCED << (first ^ 2) | FORCED << (second ^ 2)
        elif open_sides == 2:
            flags |= 1 << diagonal if diagonals else NON_UNIFORM
        elif diagonals and line_of_sight(grid, here, node_xy(lattice, node + step_offset(lattice, diagonal))):
            flags |= 1 << diagonal | NON_UNIFORM
    return flags


@kernel
def label_components(lattice: Lattice) -> Ints:
    """Labels each node with the lowest node of its component, or NO_NODE if it is closed. Two passes of union-find."""
    flags, width = lattice.flags, lattice.width
    parents = np.empty(len(flags), np.int32)
    for node in range(len(flags)):
        steps = flags[node]
        parents[node] = parents[node - 1] if steps & _WEST else node if steps else NO_NODE
        if steps & _NORTH:
            if parents[node] != parents[node - width]:
                union(parents, node, node - width)
                parents[node] = find_root(parents, node)
        else:
            if steps & _NORTH_WEST:
                union(parents, node, node - width - 1)
            if steps & _NORTH_EAST:
                union(parents, node, node - width + 1)
    for node in range(len(flags)):
        if parents[node] != NO_NODE:
            parents[node] = parents[parents[node]]
    return parents


@kernel
def finite_range(factors: Floats) -> tuple[float, float]:
    """The lowest and the highest cost factor of the open cells; (inf, 0) if none is open."""
    lowest, highest = math.inf, 0.0
    for factor in factors:
        if factor < lowest:
            lowest = factor
        if highest < factor < math.inf:
            highest = factor
    return lowest, highest
