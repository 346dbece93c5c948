"""A window, as in continuous Dijkstra: an interval of an edge, all reached in straight lines from one point."""

from typing import NamedTuple

from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record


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


WINDOW_FIELDS = dict.fromkeys(EdgeWindow._fields, "f8")
"""For records that hold a window."""


@helper
def window_of(record: Record) -> EdgeWindow:
    return EdgeWindow(record.low, record.high, record.foot, record.depth, record.sigma)


@helper
def distance_at(window: EdgeWindow, at: float) -> float:
    """Sigma, plus the distance from the source to a point of the edge."""
    return window.sigma + norm((at - window.foot, window.depth))
