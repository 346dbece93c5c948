"""Tile stage 3c: cell sides as barriers, where floors fail to join and the triangles showed no exact cause."""

import math

import numpy as np

from navbake.arrays import Flags, Ints
from navbake.baker.barrier import BARRIER, add_barrier
from navbake.baker.floors import CLEAR, Floors, within_climb
from navbake.baker.gauge import Gauge
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.jit import helper, kernel
from navbake.records import Record, Records, collect


def find_stops(floors: Floors, barriers: Records, gauge: Gauge) -> Records:
    explained = np.zeros(len(floors.floors), np.bool_)
    explained[barriers["floor"]] = True
    return collect(_find_stops, BARRIER, 256, *floors, explained, gauge)


@kernel
def _find_stops(start: Ints, floors: Records, explained: Flags, gauge: Gauge, out: Records) -> int:
    count = 0
    reach = 1 + math.ceil(gauge.pad)
    # Nearer to the edge of the border, rims were not looked for.
    margin = math.ceil(1.5 * gauge.bridge) + 1
    for index in range(len(floors)):
        floor = floors[index]
        inside = min(floor.x, floor.y) >= margin and max(floor.x, floor.y) < gauge.side - margin
        for way in range(4):
            if floor.link[way] >= 0 or floor.state != CLEAR or explained[index] or not inside:
                continue
            if not _is_explained_nearby(start, floors, explained, floor, reach, gauge.side, gauge.climb):
                x, y = floor.x + (1 + SIDE_X[way]) / 2, floor.y + (1 + SIDE_Y[way]) / 2
                half_x, half_y, z = SIDE_Y[way] / 2, SIDE_X[way] / 2, floor.high
                count = add_barrier(out, count, index, x - half_x, y - half_y, z, x + half_x, y + half_y, z)
    return count


@helper
def _is_explained_nearby(
    start: Ints, floors: Records, explained: Flags, floor: Record, reach: int, side: int, climb: float
) -> bool:
    for row in range(floor.y - reach, floor.y + reach + 1):
        for other in range(start[row * side + floor.x - reach], start[row * side + floor.x + reach + 1]):
            if explained[other] and within_climb(floor, floors[other], climb + reach):
                return True
    return False
