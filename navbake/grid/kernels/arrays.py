"""The arrays that the grid's kernels read: the cells, and the graph of nodes that searches run on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.vectors import Pair
from navbake.jit import helper
from navbake.jit.records import layout
from navbake.support.arrays import Floats

STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])
"""By direction. 0 to 3 are straight, and 4 + k is the diagonal between k and the next straight one."""

STEPS = 0xFF
"""The low bits of a node's flags: one for each direction in which a step leaves it."""
FORCED = 1 << 8
"""Shifted left by a straight direction: a jump that arrives in that direction has a forced neighbour here."""
NON_UNIFORM = 1 << 12
"""A neighbour has another cost factor, or the node's steps are not those of "no_corner_cutting"."""
LINK_START = 1 << 13
OPEN = 1 << 14

NO_NODE = -1

DIRECTED_LINK = layout(from_node="i8", to_node="i8", start="2f8", end="2f8", link_cost="f8", cost="f8", serial="i8")
"""One direction of an off-mesh link. `cost` is `link_cost` plus the walks between the link's ends and their nodes."""


class GridArrays(NamedTuple):
    """The cells, padded with a ring of closed ones, for one query filter and one radius of body."""

    factors: Floats
    """The cost factor of each cell, row after row; infinite if it is closed."""
    width: int
    height: int
    open_sides: int
    """How many of the two cells beside a corner must be open for a line to pass through it."""
    radius: float
    skin: float
    """How far inside its cell a snapped point lies. It is far more than any rounding error."""
    is_wide: bool
    """Whether the radius is over half a cell. Such a body also has nodes on the sides and corners of cells."""


class Lattice(NamedTuple):
    """The nodes of the search graph, row after row. Each has steps to up to eight neighbours."""

    flags: NDArray[np.uint16]
    factors: Floats
    """The cost factor of each node; infinite where the body does not fit."""
    width: int
    height: int
    spacing: float
    """1 if the nodes are the centres of cells; 0.5 if they are also their corners and the middles of their sides."""


@helper
def node_xy(lattice: Lattice, node: int) -> Pair:
    row = node // lattice.width
    return 0.5 + (node - row * lattice.width) * lattice.spacing, 0.5 + row * lattice.spacing


@helper
def step_offset(lattice: Lattice, direction: int) -> int:
    """What a step in this direction adds to a node's index."""
    return int(STEP_X[direction] + STEP_Y[direction] * lattice.width)


@helper
def step_length(lattice: Lattice, direction: int) -> float:
    return lattice.spacing * (1.0 if direction < 4 else 2**0.5)


@helper
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
