"""Tile stage 7: splits the tile's floors into sheets, each of which nowhere lies over itself.

Sheets grow by whole rows of joined floors, so that the seams between them are straight.
"""

import numpy as np

from navbake.baker.config import Gauge
from navbake.baker.heightfield.spans import CLEAR
from navbake.geometry.clip import EAST, NORTH, SIDE_X, SIDE_Y, SOUTH, WEST
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.support.arrays import Ints


def assign_sheets(floors: Records, gauge: Gauge) -> None:
    """Sets `sheet` on each clear floor of the tile, its border left out."""
    owner = np.full(gauge.side**2, -1, np.int32)
    tried, queue = np.full(len(floors), -1, np.int32), np.empty(len(floors), np.int32)
    _assign(floors, gauge.border, gauge.side, owner, tried, queue)


@kernel
def _assign(floors: Records, border: int, side: int, owner: Ints, tried: Ints, queue: Ints) -> None:
    """`owner` holds the floor that took each column last, and `tried` the sheet that last tried each floor."""
    sheet = 0
    for seed in range(len(floors)):
        if not _is_free(floors, seed, border, side):
            continue
        done, queued = 0, _try_row(floors, seed, sheet, border, side, owner, tried, queue, 0)
        while done < queued:
            for way in range(SOUTH, NORTH + 1, 2):
                other = floors[queue[done]].link[way]
                if other >= 0 and tried[other] != sheet and _is_free(floors, other, border, side):
                    queued = _try_row(floors, other, sheet, border, side, owner, tried, queue, queued)
            done += 1
        sheet += 1


@helper
def _is_free(floors: Records, index: int, border: int, side: int) -> bool:
    if index < 0:
        return False
    floor = floors[index]
    inside = min(floor.x, floor.y) >= border and max(floor.x, floor.y) < side - border
    return bool(inside and floor.state == CLEAR and floor.sheet < 0)


@helper
def _try_row(
    floors: Records, index: int, sheet: int, border: int, side: int, owner: Ints, tried: Ints, queue: Ints, queued: int
) -> int:
    """Adds the row through a floor to the sheet and the queue, unless it clashes with the sheet."""
    while _is_free(floors, floors[index].link[WEST], border, side):
        index = floors[index].link[WEST]
    end, fits = queued, True
    while _is_free(floors, index, border, side):
        tried[index], queue[end] = sheet, index
        fits = fits and not _clashes(floors, index, sheet, side, owner)
        index = floors[index].link[EAST]
        end += 1
    if not fits:
        return queued
    for place in range(queued, end):
        floor = floors[queue[place]]
        floor.sheet, owner[floor.y * side + floor.x] = sheet, queue[place]
    return end


@helper
def _clashes(floors: Records, index: int, sheet: int, side: int, owner: Ints) -> bool:
    """Whether the sheet has this column already, or a floor beside it that this one does not join."""
    floor = floors[index]
    other = owner[floor.y * side + floor.x]
    if other >= 0 and floors[other].sheet == sheet:
        return True
    for way in range(4):
        other = owner[(floor.y + SIDE_Y[way]) * side + floor.x + SIDE_X[way]]
        if other != floor.link[way] and other >= 0 and floors[other].sheet == sheet:
            return True
    return False
