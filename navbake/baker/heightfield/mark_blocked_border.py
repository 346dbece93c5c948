"""Tile stage 2b: the cramped floors that border on ground worth eroding. Walls are looked for only there."""

import numpy as np

from navbake.baker.config import Gauge
from navbake.baker.heightfield.filter_narrow import keep_if_roomy
from navbake.baker.heightfield.spans import CLEAR, CRAMPED, FRINGE, Floors, floor_beside
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Flags, Ints


def mark_fringe(floors: Floors, gauge: Gauge) -> bool:
    """Also marks the narrow floors. False if that leaves no clear one."""
    return _mark_fringe(*floors, gauge, np.zeros(len(floors.floors), np.bool_), np.empty(len(floors.floors), np.int32))


@kernel
def _mark_fringe(start: Ints, floors: Records, gauge: Gauge, roomy: Flags, queue: Ints) -> bool:
    """Looks across corners, since a slanting wall touches cells that have no clear floor at any side. Looks two cells
    deep, since what blocks the first may be no more than a post in front of the wall."""
    any_room = False
    for index in range(len(floors)):
        floor = floors[index]
        if floor.state != CLEAR or min(floor.link[0], floor.link[1], floor.link[2], floor.link[3]) >= 0:
            continue
        if not keep_if_roomy(start, floors, index, gauge, roomy, queue):
            continue
        any_room = True
        for way in range(4):
            if floor.link[way] >= 0:
                continue
            x, y, following = SIDE_X[way], SIDE_Y[way], (way + 1) % 4
            beside = _to_fringe(start, floors, floor, x, y, gauge)
            if beside >= 0:
                _to_fringe(start, floors, floors[beside], x, y, gauge)
            if floor.link[following] < 0:
                _to_fringe(start, floors, floor, x + SIDE_X[following], y + SIDE_Y[following], gauge)
    return any_room


@helper
def _to_fringe(start: Ints, floors: Records, floor: Record, x: int, y: int, gauge: Gauge) -> int:
    """Makes the floor beside this one part of the fringe, and returns it; -1 unless it is cramped."""
    other = floor_beside(start, floors, floor, x, y, gauge.side, gauge.climb)
    if other < 0 or not FRINGE <= floors[other].state <= CRAMPED:
        return -1
    floors[other].state = FRINGE
    return other
