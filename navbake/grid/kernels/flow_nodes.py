"""What a flow field knows of each node."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.grid.kernels.arrays import Board, Lattice, Spot, spot_of, stride
from navbake.grid.kernels.line_of_sight import charge, survey
from navbake.jit import helper
from navbake.jit.records import Records, layout
from navbake.support.arrays import Longs

LEAD = layout(rest="f8", anchor="i4", goal="i4")
"""What is left to pay from a node. An `anchor` under 0 is the exit `~anchor`."""
EXIT = layout(spot="2f8", node="i8", rest="f8", goal="i8", end="2f8", fee="f8", link="i8")
"""Where a walk ends: at a goal, or at the start of a way. `link` is -1 for a goal."""

REACHED, SETTLED, PLAIN, HEAD = 1, 2, 4, 8
"""Bits of a node's state. PLAIN: the line to its anchor has one price. HEAD: a way ends at it."""

LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class Flood(NamedTuple):
    board: Board
    lattice: Lattice
    leads: Records
    states: NDArray[np.uint8]
    exits: Records
    """Ways first, sorted by `heads`."""
    heads: Longs
    cheapest: float
    dearest: float
    on_entering: bool
    """Whether a walk costs what a path is charged, or its length in each cell times the price."""


@helper
def cost_of(flood: Flood, a: Spot, b: Spot) -> float:
    return charge(flood.board, a, b)[0] if flood.on_entering else survey(flood.board, a, b)[0]


@helper
def anchored(flood: Flood, anchor: int) -> tuple[Spot, float, int]:
    """Where an anchor is, what is left to pay from it, and its goal."""
    if anchor >= 0:
        return spot_of(flood.lattice, anchor), flood.leads[anchor].rest, int(flood.leads[anchor].goal)
    door = flood.exits[~anchor]
    return (door.spot[0], door.spot[1]), door.rest, door.goal


@helper
def neighbours(flood: Flood, node: int, settled: int) -> int:
    """A bit for each move from a node to one that is SETTLED; or given 0, to one that is not."""
    found = 0
    for direction in range(8):
        found |= (flood.states[node + stride(flood.lattice, direction)] & SETTLED == settled) << direction
    return int(found & flood.lattice.flags[node])


@helper
def fare_of(flood: Flood, node: int) -> float:
    return flood.cheapest if flood.cheapest == flood.dearest else float(flood.lattice.fares[node])


@helper
def leads_plainly(flood: Flood, node: int, anchor: int) -> bool:
    return bool((flood.states[node] & PLAIN != 0) & (flood.leads[node].anchor == anchor))
