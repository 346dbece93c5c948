"""Finds the joined floors that are nowhere wide enough for a body: sills, beams, rails and the tops of walls.

Erosion would remove them, but only after finding their barriers, which on a detailed level can be half of them all.
Steps so steep that a cell holds more than one floor of them count too, unless they lead to a landing.
"""

import math

from navbake.baker.config import Gauge
from navbake.baker.heightfield.spans import CLEAR, NARROW, floor_beside, is_by_tile
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Ints


@helper
def keep_if_roomy(start: Ints, floors: Records, first: int, gauge: Gauge, roomy: Flags, queue: Ints) -> bool:
    """Marks a clear floor and all that it joins as narrow, and returns False, unless one of them may hold a body.

    The flood marks floors as it goes, and takes that back if it finds room. `roomy` remembers those.
    """
    floors[first].state, queue[0] = NARROW, first
    done, queued, found = 0, 1, False
    while done < queued and not found:
        found = roomy[queue[done]] or _may_hold_body(start, floors, queue[done], gauge)
        for way in range(0 if found else 4):
            other = floors[queue[done]].link[way]
            if other >= 0 and floors[other].state != NARROW:
                floors[other].state, queue[queued] = NARROW, other
                queued += 1
        done += 1
    for place in range(queued if found else 0):
        floors[queue[place]].state, roomy[queue[place]] = CLEAR, True
    return found


@helper
def _may_hold_body(start: Ints, floors: Records, index: int, gauge: Gauge) -> bool:
    """Wherever in the cell a body stands, each cell that it touches has a floor, and each that it covers is clear."""
    if not is_by_tile(floors[index], gauge):
        return False
    # Cells are grown by `pad`, so the far side of the body's own row is up to 1 + pad from its centre. Its chord there
    # covers this many cells whole, however it lies against their sides.
    chord = 2 * math.sqrt(max(gauge.radius**2 - (1 + gauge.pad) ** 2, 0.0))
    covered = math.floor(chord - 2 * gauge.pad) - 1
    for way in range(2):
        ahead, behind = _joined(start, floors, index, way, gauge), _joined(start, floors, index, way ^ 2, gauge)
        if min(ahead, behind) < 0 or ahead + 1 + behind < covered:
            return False
    return True


@helper
def _joined(start: Ints, floors: Records, index: int, way: int, gauge: Gauge) -> int:
    """How many of the cells within a radius to one side are joined to a floor; -1 if the ground ends sooner."""
    count = 0
    for step in range(math.floor(gauge.radius)):
        floor = floors[index]
        index = floor.link[way]
        if index < 0:
            index = floor_beside(start, floors, floor, SIDE_X[way], SIDE_Y[way], gauge.side, gauge.climb)
        elif count == step:
            count += 1
        if index < 0:
            return -1
    return count
