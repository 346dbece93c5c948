"""`Flow`, the result of sampling a flow field, and the helpers with which kernels fill in its records."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from navbake.geometry.vectors import Triple, dot3, minus3
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Floats, Ints

FLOW_SAMPLE = layout(cost="f8", direction="3f8", waypoint="3f8", link_end="3f8", link="i4", goal="i4")
"""One point of a `Flow`, in the level's frame. `link` is a link's key, or NO_LINK."""

NO_LINK = NO_GOAL = -1
UNREACHABLE = np.array((np.inf, 0, np.nan, np.nan, NO_LINK, NO_GOAL), FLOW_SAMPLE)


class Flow:
    """The answer of `FlowField.read`. Each array has a row for each point, or no such axis for one bare point."""

    __slots__ = ("_axes", "_handles", "_samples")

    def __init__(self, samples: Records, handles: Mapping[int, Any], axes: slice = slice(None)) -> None:
        self._samples, self._handles, self._axes = samples, handles, axes

    @property
    def costs(self) -> Floats:
        """From each point to its goal; infinite where none can be reached, or the point is off the surface."""
        costs: Floats = self._column("cost")
        return costs

    @property
    def reachable(self) -> Flags:
        return self.costs < math.inf

    @property
    def directions(self) -> Floats:
        """Level unit vectors to the waypoints; along the link, at its very start. Zero at a goal and if unreachable."""
        return self._vectors("direction")

    @property
    def waypoints(self) -> Floats:
        """The end of the straight walk ahead: a corner, a change of cost, a link or a goal. NaN if unreachable."""
        return self._vectors("waypoint")

    @property
    def takes_link(self) -> Flags:
        """Whether the waypoint is where a link is entered."""
        return np.asarray(self._samples["link"] != NO_LINK)[()]

    @property
    def link_ends(self) -> Floats:
        """Where that link is left; NaN where the waypoint is no link."""
        return self._vectors("link_end")

    @property
    def links(self) -> Mapping[int, Any]:
        """Those links, by the index of the point."""
        links = self._samples["link"].reshape(-1)
        return {point: self._handles[int(links[point])] for point in np.flatnonzero(links != NO_LINK).tolist()}

    @property
    def goal_indices(self) -> Ints:
        """Which goal the way leads to; -1 if unreachable."""
        indices: Ints = self._column("goal")
        return indices

    def __repr__(self) -> str:
        return f"<Flow: {np.count_nonzero(self.reachable)} of {self._samples.size} points reach a goal>"

    def _column(self, name: str) -> Any:
        return self._samples[name].copy()[()]

    def _vectors(self, name: str) -> Floats:
        return np.ascontiguousarray(self._samples[name][..., self._axes])


@helper
def write_unreachable(sample: Record) -> None:
    sample.cost, sample.link, sample.goal = math.inf, NO_LINK, NO_GOAL
    for axis in range(3):
        sample.direction[axis], sample.waypoint[axis], sample.link_end[axis] = 0.0, math.nan, math.nan


@helper
def write_walk(sample: Record, at: Triple, waypoint: Triple, cost: float, goal: int, y_up: bool, near: float) -> None:
    """Records a straight walk to a waypoint, in the level's frame. One within `near` in plan gives no direction."""
    x, y, z = minus3(waypoint, at)
    _set_direction(sample, (x, 0.0, z) if y_up else (x, y, 0.0), near)
    sample.cost, sample.link, sample.goal = cost, NO_LINK, goal
    for axis in range(3):
        sample.waypoint[axis], sample.link_end[axis] = waypoint[axis], math.nan


@helper
def write_link(sample: Record, link: int, end: Triple) -> None:
    """After `write_walk`, marks the waypoint as the start of a link."""
    sample.link = link
    sample.link_end[0], sample.link_end[1], sample.link_end[2] = end
    if sample.direction[0] == sample.direction[1] == sample.direction[2] == 0:
        _set_direction(sample, minus3(end, (sample.waypoint[0], sample.waypoint[1], sample.waypoint[2])), 0.0)


@helper
def _set_direction(sample: Record, offset: Triple, near: float) -> None:
    """Sets the direction to the unit vector along an offset, or to zero if that is no longer than `near`."""
    length = math.sqrt(dot3(offset, offset))
    for axis in range(3):
        sample.direction[axis] = offset[axis] / length if length > near else 0.0
