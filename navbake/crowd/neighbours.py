"""Chooses the neighbours that a disc avoids, and lists the pairs that may touch.

The loops here decide by arithmetic and not by branches, which no processor could predict.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.crowd.proximity_grid import Cells, gather, minds
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints, Longs

_SEARCH_SLACK = 1.1
"""The next search starts this much wider than the last one needed to be."""
_SLOT_BITS = 31
_NONE = 2**63 - 1


class Scratch(NamedTuple):
    """Working room for one thread."""

    found: Ints
    squares: Floats
    nearest: Longs
    """In order. Each has a slot in its low bits, and above them a number that grows with the distance."""
    planes: Records


@helper
def choose_neighbours(discs: Records, cells: Cells, disc: Record, room: Scratch) -> int:
    """Fills in `nearest`, and returns how many are in `found`. It searches wider until it has one more than the cap."""
    radius, most = max(min(disc.search_radius, disc.sight), 2 * disc.span), min(disc.max_neighbours + 1, len(discs))
    while True:
        count = gather(cells, disc.x, disc.y, radius, room.found, room.squares)
        kept = _keep_nearest(discs, disc, room, count, most, (1 << _SLOT_BITS) / (radius * radius))
        if kept >= most or radius >= disc.sight:
            break
        radius = min(1.5 * radius, disc.sight)
    disc.capped, disc.neighbours = kept > disc.max_neighbours, min(kept, disc.max_neighbours)
    disc.search_radius = disc.sight
    if disc.capped:
        disc.search_radius = _SEARCH_SLACK * radius * math.sqrt((room.nearest[most - 1] >> _SLOT_BITS) / 2**_SLOT_BITS)
    return count


@helper
def neighbour(room: Scratch, index: int) -> int:
    return int(room.nearest[index] & ((1 << _SLOT_BITS) - 1))


@helper
def _keep_nearest(discs: Records, disc: Record, room: Scratch, count: int, most: int, scale: float) -> int:
    nearest, kept = room.nearest, 0
    for place in range(most):
        nearest[place] = _NONE
    for index in range(count):
        slot, squared = np.uint32(room.found[index]), room.squares[index]
        other = discs[slot]
        if minds(disc, other) & (other.body != disc.body) & (squared < disc.sight * disc.sight):
            key = int(squared * scale) << _SLOT_BITS | np.int64(slot)
            kept += 1
            for place in range(min(kept, most)):
                nearest[place], key = min(nearest[place], key), max(nearest[place], key)
    return kept


@helper
def list_pairs(discs: Records, slot: int, room: Scratch, count: int, pairs: Ints, listed: int) -> int:
    """The wider of a pair lists it, since only its search is sure to find the other. Pairs that do not fit count."""
    disc, near = discs[slot], 0
    for index in range(count):
        room.found[near], room.squares[near] = room.found[index], room.squares[index]
        near += (room.squares[index] < 4 * disc.span * disc.span) & (room.found[index] != slot)
    for index in range(near):
        other, pair = discs[room.found[index]], min(listed, len(pairs) - 1)
        is_wider = (disc.span > other.span) | ((disc.span == other.span) & (slot < room.found[index]))
        pairs[pair, 0], pairs[pair, 1] = slot, room.found[index]
        is_near = room.squares[index] < (disc.span + other.span) ** 2
        listed += is_wider & is_near & (minds(disc, other) | minds(other, disc))
    return listed
