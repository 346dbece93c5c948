"""Tile stage 5: the floors that each run erodes.

They are found by a short flood over joined floors, so a deck's rim leaves the road under it alone.
"""

import math

import numpy as np

from navbake.baker.boundaries.merge import Runs
from navbake.baker.config import TOUCH, Gauge
from navbake.baker.heightfield.spans import CLEAR, ERODED, Floors, facing_floor
from navbake.geometry.arcs import ARC_REACH
from navbake.geometry.vectors import segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Ints

TOUCHED = layout(floor="i4", run="i4")
_VISIT = layout(floor="i4", steps="i4")
_NEAREST = layout(count="i4", floors="9i4")
_HALF_DIAGONAL = math.sqrt(0.5) + 4 * TOUCH


def flood_runs(runs: Runs, floors: Floors, gauge: Gauge) -> Records:
    """Marks the floors that a run covers whole as eroded, and returns those that it may cover in part."""
    count = len(floors.floors)
    scratch = np.empty(count, np.int32), np.empty(count, _NEAREST), np.empty(count, _VISIT)
    return collect(_flood_runs, TOUCHED, 4 * gauge.side**2, runs.barriers, runs.run, *floors, gauge, *scratch)


@kernel
def _flood_runs(
    barriers: Records,
    run: Ints,
    start: Ints,
    floors: Records,
    gauge: Gauge,
    seen: Ints,
    nearest: Records,
    queue: Records,
    out: Records,
) -> int:
    for index in range(len(seen)):
        seen[index] = -1
    count = 0
    for index in range(len(barriers)):
        if run[index] == index:
            seeds = _seed(barriers, index, start, floors, gauge, seen, nearest, queue)
            count = _spread(barriers[index], index, floors, gauge.radius, seen, queue, seeds, out, count)
    return count


@helper
def _seed(
    barriers: Records,
    run: int,
    start: Ints,
    floors: Records,
    gauge: Gauge,
    seen: Ints,
    nearest: Records,
    queue: Records,
) -> int:
    """Queues the floors that hold a piece of the run; for a piece on the fringe, the nearest floors round it."""
    queued, piece = 0, run
    while piece >= 0:
        home = barriers[piece].floor
        if floors[home].state <= ERODED:
            queued = _enqueue(home, 0, run, seen, queue, queued)
        elif seen[home] != run:
            if seen[home] < 0:
                _find_nearest(home, start, floors, gauge, nearest[home])
            seen[home] = run
            for place in range(nearest[home].count):
                queued = _enqueue(nearest[home].floors[place], 0, run, seen, queue, queued)
        piece = barriers[piece].next_in_run
    return queued


@helper
def _find_nearest(home: int, start: Ints, floors: Records, gauge: Gauge, nearest: Record) -> None:
    """Looks a second cell away only if the first has none, and only by way of a floor in it."""
    nearest.count = 0
    for steps in (1, 2):
        for around in range(0 if nearest.count else 9):
            x, y = around % 3 - 1, around // 3 - 1
            other = facing_floor(start, floors, home, x, y, gauge.side, gauge.climb)
            if steps == 2 and other >= 0:
                other = facing_floor(start, floors, other, x, y, gauge.side, gauge.climb)
            if other >= 0 and floors[other].state <= ERODED:
                nearest.floors[nearest.count] = other
                nearest.count += 1


@helper
def _enqueue(floor: int, steps: int, run: int, seen: Ints, queue: Records, queued: int) -> int:
    if seen[floor] == run:
        return queued
    seen[floor] = run
    queue[queued].floor, queue[queued].steps = floor, steps
    return queued + 1


@helper
def _spread(
    barrier: Record,
    run: int,
    floors: Records,
    radius: float,
    seen: Ints,
    queue: Records,
    queued: int,
    out: Records,
    count: int,
) -> int:
    most_steps = math.ceil(math.sqrt(2) * ARC_REACH * radius) + 3
    done = 0
    while done < queued:
        index, steps = queue[done].floor, queue[done].steps
        floor = floors[index]
        done += 1
        distance = segment_distance(
            (floor.x + 0.5, floor.y + 0.5), (barrier.x[0], barrier.y[0]), (barrier.x[1], barrier.y[1])
        )
        touched = distance < ARC_REACH * radius + _HALF_DIAGONAL
        if distance < radius - _HALF_DIAGONAL:
            floor.state = ERODED
        elif touched and floor.state == CLEAR:
            entry = out[min(count, len(out) - 1)]
            entry.floor, entry.run = index, run
            count += 1
        if steps == 0 or (touched and steps < most_steps):
            for way in range(4):
                if floor.link[way] >= 0:
                    queued = _enqueue(floor.link[way], steps + 1, run, seen, queue, queued)
    return count
