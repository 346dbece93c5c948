"""Subtraction of intervals on a line, inside kernels. A set is the first `count` records of an array, in no order."""

from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

INTERVAL = layout(start="f8", end="f8", start_label="i4", end_label="i4")
"""A label is the caller's id for whatever made that end."""
UNLABELLED = (0, 0)


@helper
def set_interval(interval: Record, start: float, end: float, labels: tuple[int, int]) -> None:
    interval.start, interval.end = start, end
    interval.start_label, interval.end_label = labels


@helper
def copy_interval(source: Record, target: Record) -> None:
    target.start, target.end = source.start, source.end
    target.start_label, target.end_label = source.start_label, source.end_label


@helper
def subtract(intervals: Records, count: int, start: float, end: float, labels: tuple[int, int]) -> int:
    """Takes one interval out of the set, and returns the new count, which is at most one more."""
    if start >= end:
        return count
    for index in range(count - 1, -1, -1):
        interval = intervals[index]
        if end <= interval.start or start >= interval.end:
            continue
        if end < interval.end:
            copy_interval(interval, intervals[count])
            intervals[count].start, intervals[count].start_label = end, labels[1]
            count += 1
        if start > interval.start:
            interval.end, interval.end_label = start, labels[0]
        else:
            count -= 1
            copy_interval(intervals[count], interval)
    return count
