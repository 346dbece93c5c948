"""Windows, as in continuous Dijkstra, and the test of whether some dominate another.

A window is an interval of an edge, all reached in straight lines from one source. The flow field and the weighted
search both prune by the test.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record, Records

MAX_SINE = 0.999999
"""Of the flattest ray that is refracted. A point source sends the flatter ones."""
_TIE = 1e-8
"""Costs that differ by less than this fraction are equal, and the lower `source` wins."""
_BISECTIONS = 10


class EdgeWindow(NamedTuple):
    """All fields are lengths in plan. `low`, `high` and `foot` are measured along the edge from its start."""

    low: float
    high: float
    foot: float
    """Where the perpendicular from the source meets the edge's line."""
    depth: float
    """The length of that perpendicular."""
    sigma: float
    """The cost at the source, divided by the cost factor of the ground between it and the edge."""


WINDOW_FIELDS = dict.fromkeys(EdgeWindow._fields, "f8") | dict.fromkeys(["source", "edge", "next"], "i4")
"""For records that hold a window on the half-edge `edge`. `next` is an older window that it competes with, or -1.
A longer record must not begin with these fields, or numba takes it for a subtype, and warns."""


@helper
def window_of(record: Record) -> EdgeWindow:
    return EdgeWindow(record.low, record.high, record.foot, record.depth, record.sigma)


@helper
def distance_at(window: EdgeWindow, at: float) -> float:
    """Sigma, plus the distance from the source to a point of the edge."""
    return window.sigma + norm((at - window.foot, window.depth))


@helper
def min_distance(window: EdgeWindow) -> float:
    return distance_at(window, min(max(window.foot, window.low), window.high))


@helper
def ray_tangent(sine: float) -> float:
    """Of the angle between a ray and the normal of an edge, from its sine."""
    sine = min(max(sine, -MAX_SINE), MAX_SINE)
    return sine / math.sqrt(1 - sine * sine)


@helper
def dominated_until(windows: Records, index: int, first: int, length: float, from_end: bool, slack: float) -> float:
    """How far along the edge, from its start or its end, the windows listed from `first` dominate this one unbroken."""
    record = windows[index]
    own = _mirrored(window_of(record), length, from_end)
    at, other, tie = own.low, first, slack + _TIE * min_distance(own)
    while other >= 0 and at < own.high - slack:
        rival = windows[other]
        theirs, until = _mirrored(window_of(rival), length, from_end != (rival.edge != record.edge)), at
        if other != index and theirs.low <= at + slack < theirs.high:
            bonus = tie if rival.source <= record.source else -tie
            until = _cheaper_until(theirs, own, at, min(theirs.high, own.high), bonus)
        at, other = (until, first) if until > at + slack else (at, rival.next + 0)
    return at


@helper
def _mirrored(window: EdgeWindow, length: float, is_mirrored: bool) -> EdgeWindow:
    """The window, measured from the other end of its edge if `is_mirrored`."""
    low, high, foot, depth, sigma = window
    return EdgeWindow(length - high, length - low, length - foot, depth, sigma) if is_mirrored else window


@helper
def _cheaper_until(rival: EdgeWindow, own: EdgeWindow, low: float, high: float, bonus: float) -> float:
    """The end of the interval from `low` in which the rival's distance, less a bonus, is the lower. By bisection."""
    if distance_at(rival, low) - bonus > distance_at(own, low):
        return low
    # The difference of the two has one extreme, where their rays meet the edge at the same angle.
    extreme = (own.foot * rival.depth - rival.foot * own.depth) / (rival.depth - own.depth)
    if low < extreme < high and distance_at(rival, extreme) - bonus > distance_at(own, extreme):
        high = extreme
    elif distance_at(rival, high) - bonus <= distance_at(own, high):
        return high
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if distance_at(rival, middle) - bonus <= distance_at(own, middle) else (low, middle)
    return low
