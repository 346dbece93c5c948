"""Finds the passage that covers a place."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.vectors import Triple, minus, norm, position, position3, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Ints, Longs

_CELL_KEYS = 1 << 31
"""The key of a cell is its column times this, plus its row."""


class PassageMap(NamedTuple):
    """Finds the PASSAGE_POINTs that cover a place, by the square cell that it lies in."""

    points: Records
    keys: Longs
    """Sorted."""
    entries: Ints
    """The point for each key."""
    cells_per_unit: float


def map_of(points: Records) -> PassageMap:
    """Lists each point in every cell that its disc may touch."""
    size = 2 * points["radius"].max(initial=1e-9)
    columns, rows = (
        np.floor((points[axis] + np.array([[-1], [1]]) * points["radius"]) / size).astype(np.int64) for axis in "xy"
    )
    keys = (columns[:, None] * _CELL_KEYS + rows).reshape(-1)
    order = np.argsort(keys, kind="stable")
    return PassageMap(points, keys[order], np.tile(np.arange(len(points), dtype=np.int32), 4)[order], 1 / size)


@helper
def point_at(known: PassageMap, at: Triple, height: float) -> int:
    """The nearest PASSAGE_POINT that covers a place, or -1."""
    key = math.floor(at[0] * known.cells_per_unit) * _CELL_KEYS + math.floor(at[1] * known.cells_per_unit)
    entry, found, least = lower_bound(known.keys, key), -1, math.inf
    while entry < len(known.keys) and known.keys[entry] == key:
        point = known.points[known.entries[entry]]
        distance = norm(minus(position(point), xy(at)))
        if distance < min(point.radius, least) and abs(point.z - at[2]) < 0.75 * height:
            found, least = known.entries[entry], distance
        entry += 1
    return found


@kernel
def first_unmapped(agents: Records, rows: Ints, known: PassageMap) -> int:
    """The first of these agents that is in no known passage, nor a radius from one; or -1."""
    for row in rows:
        agent, is_mapped = agents[row], agents[row].in_passage
        for around in range(0 if is_mapped else 9):
            at = agent.x + (around % 3 - 1) * agent.radius, agent.y + (around // 3 - 1) * agent.radius, agent.z
            is_mapped |= point_at(known, at, agent.height) >= 0
        if not is_mapped:
            return int(row)
    return -1


@kernel
def mark_overlapped(points: Records, known: PassageMap, height: float, is_overlapped: Flags) -> None:
    """Marks each known passage that covers any of these points."""
    for index in range(len(points)):
        found = point_at(known, position3(points[index]), height)
        if found >= 0:
            is_overlapped[known.points[found].passage] = True
