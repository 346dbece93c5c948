"""Lists the faces that touch each band, a few rows of a tile, from the highest storey down. Lengths are in cells."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import ROUNDING, BakeConfig
from navbake.baker.input.faces import WALKABLE, value_range, xy_area
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.support.arrays import Floats, Ints

BAND_BITS = 3
"""A band has 2 ** BAND_BITS rows."""
_MAX_STOREYS = 1024

CellBox = tuple[int, int, int, int]
"""The first and last cell along x, and then along y."""


class Bands(NamedTuple):
    start: Ints
    """Each band has two lists: the walkable faces, then the others. This is where each ends, until `list_by_band`."""
    by_storey: Ints
    """All the faces."""
    window: CellBox
    """The cells that are wanted."""
    most_in_band: int
    """No band has more raw spans than this."""
    most_in_all: int


def count_by_band(faces: Records, box: Floats, config: BakeConfig) -> Bands:
    """Sizes the lists for the cells up to a border beyond the box. `list_by_band` fills them."""
    start, order = np.zeros(2 * ((config.width - 1) >> BAND_BITS) + 3, np.int32), np.empty(len(faces), np.int32)
    return Bands(start, order, *_count(faces, box, config, start, order))


@helper
def cells_between(low: float, high: float, pad: float, width: int) -> tuple[int, int]:
    """The first and last cell on one axis that an interval touches, once grown by `pad`."""
    return math.floor(min(max(low - pad, 0.0), width)), math.floor(max(min(high + pad, width - 1.0), -1.0))


@helper
def cells_within(values: Floats, pad: float, first: int, last: int) -> tuple[int, int]:
    """The part of a range of cells that one coordinate of a face touches, once grown by `pad`."""
    low, high = value_range(values)
    return max(math.floor(low - pad), first), min(math.floor(high + pad), last)


@kernel
def _count(faces: Records, box: Floats, config: BakeConfig, start: Ints, order: Ints) -> tuple[CellBox, int, int]:
    """Fills in the two arrays of `Bands`, and returns the rest."""
    west, east = cells_between(box[0, 0], box[1, 0], config.border, config.width)
    south, north = cells_between(box[0, 1], box[1, 1], config.border, config.width)
    cells, most_in_all, low, high = np.zeros(len(start), np.int64), 0, np.inf, -np.inf
    for index in range(len(faces)):
        face = faces[index]
        first, last = cells_within(face.x, ROUNDING, west, east)
        first_row, last_row = cells_within(face.y, 0.0, south, north)
        wide, deep = max(last + 1 - first, 0), max(last_row + 1 - first_row, 0)
        # The cells that a convex shape touches lie within that shape, grown by one cell.
        most = int(min(wide * deep, xy_area(face) + 2 * (wide + deep) + 5))
        most_in_all, low, high = most_in_all + most, min(low, face.z[0]), max(high, face.z[0])
        for band in range(first_row >> BAND_BITS, (last_row >> BAND_BITS) + 1):
            start[2 * band + (face.kind != WALKABLE)] += 1
            cells[band] += min(wide << BAND_BITS, most)
    most_in_band = 0
    for slot in range(1, len(start)):
        start[slot] += start[slot - 1]
        most_in_band = max(most_in_band, cells[slot - 1])
    scale = 1 / max(config.height, (high - low) / _MAX_STOREYS)
    _order_by_storey(faces, high, scale, np.empty(len(faces), np.int32), np.zeros(_MAX_STOREYS + 2, np.int32), order)
    return (west, east, south, north), most_in_band, most_in_all


@helper
def _order_by_storey(faces: Records, top: float, scale: float, storeys: Ints, start: Ints, order: Ints) -> None:
    """A counting sort, which leaves little to sort in each column."""
    lowest = 0
    for index in range(len(faces)):
        storeys[index] = int(max(top - value_range(faces[index].z)[1], 0.0) * scale)
        start[storeys[index] + 1] += 1
        lowest = max(lowest, storeys[index])
    for storey in range(lowest):
        start[storey + 1] += start[storey]
    for index in range(len(faces)):
        order[start[storeys[index]]] = index
        start[storeys[index]] += 1


@helper
def list_by_band(faces: Records, bands: Bands, members: Ints) -> None:
    """Fills each list from its end, which leaves `bands.start` at its start."""
    for slot in range(len(faces) - 1, -1, -1):
        face = faces[bands.by_storey[slot]]
        first_row, last_row = cells_within(face.y, 0.0, bands.window[2], bands.window[3])
        for band in range(first_row >> BAND_BITS, (last_row >> BAND_BITS) + 1):
            place = 2 * band + (face.kind != WALKABLE)
            bands.start[place] -= 1
            members[bands.start[place]] = bands.by_storey[slot]
