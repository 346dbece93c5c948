"""A barrier: a segment on a floor that the agent's centre must keep its radius from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from navbake.jit import helper
from navbake.jit.records import Records, joined, layout

BARRIER = layout(
    x="2f8",
    y="2f8",
    z="2f8",  # Height of the ground.
    slack="f8",  # How far in plan the pieces that were merged into it may stray from it.
    drift="f8",  # The same, in height.
    floor="i4",  # Where it was found. Merging leaves this as it is.
    end_floor="2i4",
    next_in_column="i4",
    next_in_run="i4",
)


class Barriers:
    """A list that kernels append to, so that the pieces of one are not copied to join those of the next."""

    def __init__(self, guess: int) -> None:
        self._room, self._count = np.empty(guess, BARRIER), 0

    @property
    def found(self) -> Records:
        return self._room[: self._count]

    def extend(self, fill: Callable[..., int], *arguments: Any) -> None:
        """`fill` is as for `records.collect`, and counts all that it would write."""
        while (count := fill(*arguments, self._room[self._count :])) >= len(self._room) - self._count:
            self._room = joined(self.found, np.empty(2 * count, BARRIER))
        self._count += count


@helper
def add_barrier(
    out: Records, count: int, floor: int, x0: float, y0: float, z0: float, x1: float, y1: float, z1: float
) -> int:
    """Appends a piece that lies in one cell, and returns the new count, which may exceed the room in `out`."""
    piece = out[min(count, len(out) - 1)]
    piece.x[0], piece.y[0], piece.z[0] = x0, y0, z0
    piece.x[1], piece.y[1], piece.z[1] = x1, y1, z1
    piece.slack = piece.drift = 0.0
    piece.floor = piece.end_floor[0] = piece.end_floor[1] = floor
    piece.next_in_column = piece.next_in_run = -1
    return count + 1
