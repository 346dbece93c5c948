"""Sets of intervals on a line, inside kernels.

A set is the first rows of a (rows, 4) array, in no order: start, end, and a label for each that says what cut it.
"""

from navbake.jit import helper
from navbake.support.arrays import Floats

START, END, START_LABEL, END_LABEL = 0, 1, 2, 3


@helper
def put(intervals: Floats, row: int, start: float, end: float, start_label: float, end_label: float) -> None:
    intervals[row, START], intervals[row, END] = start, end
    intervals[row, START_LABEL], intervals[row, END_LABEL] = start_label, end_label


@helper
def copy_row(source: Floats, row: int, target: Floats, target_row: int) -> None:
    for field in range(4):
        target[target_row, field] = source[row, field]


@helper
def subtract(intervals: Floats, count: int, start: float, end: float, start_label: float, end_label: float) -> int:
    """Takes one interval out of the set, and returns the new count. That is at most one more."""
    if start >= end:
        return count
    for row in range(count - 1, -1, -1):
        low, high = intervals[row, START], intervals[row, END]
        if end <= low or start >= high:
            continue
        if end < high:
            put(intervals, count, end, high, end_label, intervals[row, END_LABEL])
            count += 1
        if start > low:
            intervals[row, END], intervals[row, END_LABEL] = start, start_label
        else:
            count -= 1
            copy_row(intervals, count, intervals, row)
    return count
