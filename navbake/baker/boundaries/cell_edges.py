"""Tile stage 3c: cell sides as barriers, where floors fail to join and the triangles showed no exact cause."""

import math

import numpy as np

from navbake.baker.boundaries.segment import Barriers, add_barrier
from navbake.baker.config import Gauge
from navbake.baker.heightfield.spans import CLEAR, Floors, floor_beside
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_FAR = 1 << 20


def find_stops(floors: Floors, gauge: Gauge, barriers: Barriers) -> None:
    steps, queue = np.empty((2, len(floors.floors)), np.int32)
    barriers.extend(_find_stops, *floors, barriers.found, steps, queue, gauge)


@kernel
def _find_stops(
    start: Ints, floors: Records, barriers: Records, steps: Ints, queue: Ints, gauge: Gauge, out: Records
) -> int:
    """A barrier explains the floors a few steps from it."""
    _count_steps(floors, barriers, steps, queue, 2 + 2 * math.ceil(gauge.pad))
    # Nearer to the edge of the border, rims were not looked for.
    count, margin = 0, math.ceil(1.5 * gauge.bridge) + 1
    for index in range(len(floors)):
        floor = floors[index]
        if floor.state != CLEAR or steps[index] < _FAR:
            continue
        for way in range(4):
            if floor.link[way] >= 0 or min(floor.x, floor.y) < margin or max(floor.x, floor.y) >= gauge.side - margin:
                continue
            if not _faces_a_wall(start, floors, steps, floor, gauge.side, gauge.climb):
                x, y = floor.x + (1 + SIDE_X[way]) / 2, floor.y + (1 + SIDE_Y[way]) / 2
                half_x, half_y, z = SIDE_Y[way] / 2, SIDE_X[way] / 2, floor.high
                count = add_barrier(out, count, index, x - half_x, y - half_y, z, x + half_x, y + half_y, z)
    return count


@helper
def _count_steps(floors: Records, barriers: Records, steps: Ints, queue: Ints, most: int) -> None:
    for index in range(len(floors)):
        steps[index] = _FAR
    done = queued = 0
    for piece in range(len(barriers)):
        holder = barriers[piece].floor
        if steps[holder] != 0:
            steps[holder], queue[queued] = 0, holder
            queued += 1
    while done < queued and steps[queue[done]] < most:
        for way in range(4):
            other = floors[queue[done]].link[way]
            if other >= 0 and steps[other] > steps[queue[done]] + 1:
                steps[other], queue[queued] = steps[queue[done]] + 1, other
                queued += 1
        done += 1


@helper
def _faces_a_wall(start: Ints, floors: Records, steps: Ints, floor: Record, side: int, climb: float) -> bool:
    for around in range(9):
        other = floor_beside(start, floors, floor, around % 3 - 1, around // 3 - 1, side, climb)
        if other >= 0 and steps[other] == 0 and floors[other].state > CLEAR:
            return True
    return False
