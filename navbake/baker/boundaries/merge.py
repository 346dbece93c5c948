"""Tile stage 4: merges the pieces of a straight barrier into one run, whatever faces they came from."""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import TOUCH, Gauge
from navbake.baker.heightfield.spans import within_climb
from navbake.geometry.clip import SIDE_X, SIDE_Y
from navbake.geometry.union_find import find_root, make_sets
from navbake.geometry.vectors import closest_t, norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_MOST_SLACK = 2 * TOUCH


class Runs(NamedTuple):
    barriers: Records
    """The first piece of a run has the extent of all of it. Through `next_in_run` it leads to one on each floor."""
    run: Ints
    """Per piece that a column lists, the first piece of its run. Only such a first piece leads to itself."""
    first_in_column: Ints
    """Leads, through `next_in_column`, to a piece of each run on each floor of the column."""


def merge_runs(barriers: Records, floors: Records, gauge: Gauge) -> Runs:
    runs = Runs(barriers, np.empty(len(barriers), np.int32), np.full(gauge.side**2, -1, np.int32))
    # A run must be straight in height too, or a deck's rim would join the wall under its ramp.
    _merge(*runs, floors, gauge.side, gauge.height / 4)
    return runs


@kernel
def _merge(barriers: Records, run: Ints, first_in_column: Ints, floors: Records, side: int, most_drift: float) -> None:
    make_sets(run)
    for piece in range(len(barriers)):
        floor = floors[barriers[piece].floor]
        column = floor.y * side + floor.x
        if _is_covered(barriers, run, piece, first_in_column[column], most_drift):
            continue
        sides = _sides_reached(barriers[piece], floor, side)
        listed = _merge_with(barriers, run, floors, piece, first_in_column[column], most_drift)
        for way in range(4):
            if sides >> way & 1:
                beside = first_in_column[column + SIDE_Y[way] * side + SIDE_X[way]]
                _merge_with(barriers, run, floors, piece, beside, most_drift)
        if not listed:
            barriers[piece].next_in_column, first_in_column[column] = first_in_column[column], piece
    for column in range(len(first_in_column)):
        piece = first_in_column[column]
        while piece >= 0:
            first = run[piece] = find_root(run, piece)
            if first != piece:
                barriers[piece].next_in_run, barriers[first].next_in_run = barriers[first].next_in_run, piece
            piece = barriers[piece].next_in_column


@helper
def _is_covered(barriers: Records, run: Ints, piece: int, other: int, most_drift: float) -> bool:
    """Puts the piece in a run of its own floor that holds all of it already. Faces that meet give many such pieces."""
    mine = barriers[piece]
    while other >= 0:
        if barriers[other].floor == mine.floor and _holds(barriers[find_root(run, other)], mine, most_drift):
            run[piece] = other
            return True
        other = barriers[other].next_in_column
    return False


@helper
def _holds(barrier: Record, piece: Record, most_drift: float) -> bool:
    x, y = barrier.x[1] - barrier.x[0], barrier.y[1] - barrier.y[0]
    x0, y0 = piece.x[0] - barrier.x[0], piece.y[0] - barrier.y[0]
    x1, y1 = piece.x[1] - barrier.x[0], piece.y[1] - barrier.y[0]
    aside, squared = max(abs(x0 * y - y0 * x), abs(x1 * y - y1 * x)), x * x + y * y
    if aside * aside >= _MOST_SLACK**2 * squared:
        return False
    slack, drift = _stray(piece, barrier, 0, barrier, 1)
    if slack > _MOST_SLACK or drift > most_drift:
        return False
    barrier.slack, barrier.drift = max(barrier.slack, slack), max(barrier.drift, drift)
    return True


@helper
def _sides_reached(piece: Record, floor: Record, side: int) -> int:
    """A bit for each side of its cell that a piece reaches, and that has a column beyond it."""
    sides = 0
    for way in range(4):
        x, y = SIDE_X[way], SIDE_Y[way]
        out = max(x * piece.x[0] + y * piece.y[0], x * piece.x[1] + y * piece.y[1])
        reached = out - x * (floor.x + 0.5) - y * (floor.y + 0.5) > 0.5 - TOUCH
        if reached and min(floor.x + x, floor.y + y) >= 0 and max(floor.x + x, floor.y + y) < side:
            sides |= 1 << way
    return sides


@helper
def _merge_with(barriers: Records, run: Ints, floors: Records, piece: int, other: int, most_drift: float) -> bool:
    """Tries the piece against a column's list. True if a listed piece on its own floor is now in its run."""
    listed, floor = False, barriers[piece].floor
    while other >= 0:
        if within_climb(floors[floor], floors[barriers[other].floor], most_drift):
            mine, theirs = find_root(run, piece), find_root(run, other)
            kept, lost = min(mine, theirs), max(mine, theirs)
            if kept == lost or _absorb(barriers[kept], barriers[lost], most_drift):
                run[lost], listed = kept, listed or barriers[other].floor == floor
        other = barriers[other].next_in_column
    return listed


@helper
def _absorb(kept: Record, lost: Record, most_drift: float) -> bool:
    """Stretches `kept` over `lost`, if one segment can stand for both."""
    longer, shorter = (kept, lost) if _squared_length(kept) >= _squared_length(lost) else (lost, kept)
    x, y = longer.x[1] - longer.x[0], longer.y[1] - longer.y[0]
    x0, y0 = shorter.x[0] - longer.x[0], shorter.y[0] - longer.y[0]
    x1, y1 = shorter.x[1] - longer.x[0], shorter.y[1] - longer.y[0]
    aside = max(abs(x0 * y - y0 * x), abs(x1 * y - y1 * x))
    if aside * aside > (4 * _MOST_SLACK) ** 2 * (x * x + y * y):
        return False
    length = norm((x, y))
    x, y = (x / length, y / length) if length > 0 else (1.0, 0.0)
    along0, along1 = x0 * x + y0 * y, x1 * x + y1 * y
    if max(along0, along1) < -TOUCH or min(along0, along1) > length + TOUCH:
        return False
    behind = 0 if along0 < along1 else 1
    first, start = (shorter, behind) if min(along0, along1) < 0 else (longer, 0)
    last, end = (shorter, 1 - behind) if max(along0, along1) > length else (longer, 1)
    kept_slack, kept_drift = _stray(kept, first, start, last, end)
    lost_slack, lost_drift = _stray(lost, first, start, last, end)
    if max(kept_slack, lost_slack) > _MOST_SLACK or max(kept_drift, lost_drift) > most_drift:
        return False
    kept.slack, kept.drift = max(kept_slack, lost_slack), max(kept_drift, lost_drift)
    kept.x[0], kept.x[1] = first.x[start], last.x[end]
    kept.y[0], kept.y[1] = first.y[start], last.y[end]
    kept.z[0], kept.z[1] = first.z[start], last.z[end]
    kept.end_floor[0], kept.end_floor[1] = first.end_floor[start], last.end_floor[end]
    return True


@helper
def _squared_length(barrier: Record) -> float:
    x, y = barrier.x[1] - barrier.x[0], barrier.y[1] - barrier.y[0]
    return float(x * x + y * y)


@helper
def _stray(barrier: Record, first: Record, start: int, last: Record, end: int) -> tuple[float, float]:
    """The barrier's slack and drift, were it replaced by the segment from an end of `first` to an end of `last`."""
    ax, ay, az, bx, by, bz = first.x[start], first.y[start], first.z[start], last.x[end], last.y[end], last.z[end]
    slack = drift = 0.0
    for tip in range(2):
        share = closest_t((barrier.x[tip], barrier.y[tip]), (ax, ay), (bx, by))
        slack = max(slack, norm((ax + share * (bx - ax) - barrier.x[tip], ay + share * (by - ay) - barrier.y[tip])))
        drift = max(drift, abs(az + share * (bz - az) - barrier.z[tip]))
    return barrier.slack + slack, barrier.drift + drift
