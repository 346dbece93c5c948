"""The boundary segment: a part of a ledge or a wall, which the agent's centre must keep its radius from."""

from collections.abc import Callable
from typing import Any

import numpy as np

from navbake.baker.buffers import trimmed
from navbake.geometry.vectors import Pair, Triple, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

BOUNDARY_SEGMENT = layout(
    x="2f8",
    y="2f8",
    z="2f8",  # Height of the ground.
    xy_error="f8",  # How far in plan the parts that were merged into it may lie from it.
    z_error="f8",  # The same, in height.
    span="i4",  # The span where it was found. Merging leaves this as it is.
    end_span="2i4",  # The span at each end.
    next_on_span="i4",
    next_in_group="i4",
)


class BoundarySegmentList:
    """A growing array that several kernels append to in turn, without a copy to join their results."""

    def __init__(self, guess: int) -> None:
        self._buffer, self._count = np.empty(guess, BOUNDARY_SEGMENT), 0

    @property
    def found(self) -> Records:
        return self._buffer[: self._count]

    def finished(self) -> Records:
        """`found`, once no more are to come."""
        return trimmed(self._buffer, self._count)

    def extend(self, fill: Callable[..., int], *arguments: Any) -> None:
        """`fill` is as for `records.collect`, and counts all that it would write."""
        while (count := fill(*arguments, self._buffer[self._count :])) >= len(self._buffer) - self._count:
            found, self._buffer = self.found, np.empty(self._count + 2 * count + 1, BOUNDARY_SEGMENT)
            self._buffer[: self._count].view(np.uint8)[:] = found.view(np.uint8)
        self._count += count


@helper
def end_xy(segment: Record, end: int) -> Pair:
    return segment.x[end], segment.y[end]


@helper
def direction_and_length(segment: Record) -> tuple[Pair, float]:
    """In plan. A segment with no length points east."""
    x, y = minus(end_xy(segment, 1), end_xy(segment, 0))
    length = norm((x, y))
    return (x / length, y / length) if length > 0 else (1.0, 0.0), length


@helper
def add_segment(out: Records, count: int, span: int, start: Triple, end: Triple) -> int:
    """Appends a segment that lies in one cell, and returns the new count, which may exceed the capacity of `out`."""
    segment = out[min(count, len(out) - 1)]
    segment.x[0], segment.y[0], segment.z[0] = start
    segment.x[1], segment.y[1], segment.z[1] = end
    segment.xy_error = segment.z_error = 0.0
    segment.span = segment.end_span[0] = segment.end_span[1] = span
    segment.next_on_span = segment.next_in_group = -1
    return count + 1
