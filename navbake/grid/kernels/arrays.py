"""The arrays that the grid's kernels read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.jit import helper
from navbake.jit.records import layout
from navbake.support.arrays import Floats

Spot = tuple[float, float]

STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])
"""Directions 0 to 3 are straight. Direction 4 + k is the diagonal between k and the next straight one."""

MOVES = 0xFF
"""A node's flags begin with a bit for each direction that it can be left in."""
FORCED = 1 << 8
"""Shifted by a straight direction: a wall ends beside a body that arrives that way."""
ROUGH = 1 << 12
"""The fare changes next to the node, or its moves are not those of "no_corner_cutting"."""
MOUTH = 1 << 13
"""A link starts at it."""
OPEN = 1 << 14

NO_NODE = NO_WAY = -1

WAY = layout(tail="i8", head="i8", start="2f8", end="2f8", fee="f8", cost="f8", link="i8")
"""A link in one direction, between two nodes. `fee` is its own cost; `cost` adds the walks from and to the nodes."""


class Board(NamedTuple):
    """The cells, within a ring of closed ones, as one body sees them."""

    prices: Floats
    """By cell, row after row. A closed cell's is infinite."""
    width: int
    height: int
    sides: int
    """How many of the two cells beside a corner must be open for a line to pass through it."""
    radius: float
    skin: float
    """How far inside its cell a snapped point lies. It is far more than any rounding."""
    is_wide: bool
    """Whether the body also steps on the sides and corners of cells."""


class Lattice(NamedTuple):
    """The places that a search steps between."""

    flags: NDArray[np.uint16]
    fares: Floats
    """By node, what a step on to it costs per cell of length. It is infinite where the body does not fit."""
    width: int
    height: int
    spacing: float
    """1 if the nodes are the centres of cells; 0.5 if they are also their corners and the middles of their sides."""


@helper
def spot_of(lattice: Lattice, node: int) -> Spot:
    row = node // lattice.width
    return 0.5 + (node - row * lattice.width) * lattice.spacing, 0.5 + row * lattice.spacing


@helper
def stride(lattice: Lattice, direction: int) -> int:
    return int(STEP_X[direction] + STEP_Y[direction] * lattice.width)


@helper
def step_length(lattice: Lattice, direction: int) -> float:
    return lattice.spacing * (1.0 if direction < 4 else 2**0.5)


@helper
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@helper
def gap(a: Spot, b: Spot) -> float:
    return float(np.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2))
