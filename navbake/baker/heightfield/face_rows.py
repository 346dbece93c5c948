"""Lists the faces that touch each row of a tile's cells, from the highest storey down. Lengths are in cells."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import ROUNDING, BakeConfig
from navbake.baker.input.faces import WALKABLE, value_range, xy_area
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

_MEMBER = layout(face="i4", south="i1", middle="i1", north="i1")
"""A face, and its corners in the order of y."""
_MAX_STOREYS = 1024

CellBox = tuple[int, int, int, int]
"""The first and last cell along x, and then along y."""


class FaceRows(NamedTuple):
    start: Ints
    """Each row has two lists of members: the walkable faces, then the others."""
    members: Records
    by_storey: Ints
    """All the faces."""
    first_cell: int
    """This and the next are the part of each row that is wanted."""
    last_cell: int
    most_in_row: int
    """The faces touch no more cells than this in one row, if each is counted for every face."""
    most_in_all: int


def list_by_row(faces: Records, box: Floats, config: BakeConfig) -> FaceRows:
    """Up to a border beyond the box."""
    order, start = np.empty(len(faces), np.int32), np.zeros(2 * config.width + 1, np.int32)
    window, most_in_row, most_in_all = _count(faces, box, config, order, start)
    members = np.empty(start[-1], _MEMBER)
    _fill(faces, order, window, start, members)
    return FaceRows(start, members, order, window[0], window[1], most_in_row, most_in_all)


@helper
def cells_between(low: float, high: float, pad: float, width: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), width)), math.floor(max(min(high + pad, width - 1.0), -1.0))


@helper
def _cells_within(values: Floats, pad: float, first: int, last: int) -> tuple[int, int]:
    """The part of a range of cells that one coordinate of a face touches, once grown by `pad`."""
    low, high = value_range(values)
    return max(math.floor(low - pad), first), min(math.floor(high + pad), last)


@kernel
def _count(faces: Records, box: Floats, config: BakeConfig, order: Ints, start: Ints) -> tuple[CellBox, int, int]:
    """Writes the order of the faces, and in `start` where each list ends. Returns the cells wanted, and both bounds."""
    west, east = cells_between(box[0, 0], box[1, 0], config.border, config.width)
    south, north = cells_between(box[0, 1], box[1, 1], config.border, config.width)
    cells, most_in_all, low, high = np.zeros(config.width, np.int64), 0, np.inf, -np.inf
    for index in range(len(faces)):
        face = faces[index]
        first, last = _cells_within(face.x, ROUNDING, west, east)
        first_row, last_row = _cells_within(face.y, 0.0, south, north)
        wide, deep = max(last + 1 - first, 0), max(last_row + 1 - first_row, 0)
        # The cells that a convex shape touches lie within that shape, grown by one cell.
        most_in_all += int(min(wide * deep, xy_area(face) + 2 * (wide + deep) + 5))
        low, high = min(low, face.z[0]), max(high, face.z[0])
        for row in range(first_row, last_row + 1):
            start[2 * row + (face.kind != WALKABLE)] += 1
            cells[row] += wide
    most_in_row = 0
    for slot in range(1, len(start)):
        start[slot] += start[slot - 1]
        most_in_row = max(most_in_row, cells[(slot - 1) >> 1])
    scale = 1 / max(config.height, (high - low) / _MAX_STOREYS)
    _order_by_storey(faces, high, scale, np.empty(len(faces), np.int32), np.zeros(_MAX_STOREYS + 2, np.int32), order)
    return (west, east, south, north), most_in_row, most_in_all


@helper
def _order_by_storey(faces: Records, top: float, scale: float, storeys: Ints, start: Ints, order: Ints) -> None:
    """A counting sort, which leaves little to sort in each column."""
    for index in range(len(faces)):
        storeys[index] = int(max(top - value_range(faces[index].z)[1], 0.0) * scale)
        start[storeys[index] + 1] += 1
    for storey in range(_MAX_STOREYS):
        start[storey + 1] += start[storey]
    for index in range(len(faces)):
        order[start[storeys[index]]] = index
        start[storeys[index]] += 1


@kernel
def _fill(faces: Records, order: Ints, window: CellBox, start: Ints, members: Records) -> None:
    """Fills each list from its end."""
    for slot in range(len(order) - 1, -1, -1):
        index, face = order[slot], faces[order[slot]]
        (south, middle, north), is_other = _corners_by_y(face), face.kind != WALKABLE
        first_row, last_row = _cells_within(face.y, 0.0, window[2], window[3])
        for row in range(first_row, last_row + 1):
            place = start[2 * row + is_other] = start[2 * row + is_other] - 1
            member = members[place]
            member.face, member.south, member.middle, member.north = index, south, middle, north


@helper
def _corners_by_y(face: Record) -> tuple[int, int, int]:
    a = 1 if face.y[0] > face.y[1] else 0
    south, north = 2 if face.y[2] < face.y[a] else a, 1 - a if face.y[2] < face.y[1 - a] else 2
    return south, 3 - south - north, north
