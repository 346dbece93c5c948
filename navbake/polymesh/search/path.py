"""Paths on a mesh, which work out their details when these are first read."""

import bisect
import itertools
import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np

from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.path_buffers import (
    BASE,
    COMPLETE,
    COST,
    GOAL_DISTANCE,
    GOAL_INDEX,
    KNOTS_END,
    LINK,
    ORDINAL,
    PLAN_LENGTH,
    STATUS,
    STEPS_END,
    WALK,
)
from navbake.polymesh.search.path_heights import drape
from navbake.polymesh.search.workspace import Block
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.path import Path, Paths, Status
from navbake.support.arrays import Flags, Floats, Ints

_STATUSES: tuple[Status, ...] = ("complete", "partial", "off_surface")


class MeshPath(Path):
    __slots__ = ("_context", "_extents", "_ground_points", "_knots", "_points", "_prices", "_steps", "_summary")

    def __init__(
        self,
        context: SearchContext,
        extents: SnapExtents,
        prices: CostTable,
        summary: list[float],
        knots: Floats,
        steps: Ints,
    ) -> None:
        self._context, self._extents, self._prices = context, extents, prices
        self._summary, self._knots, self._steps = summary, knots, steps
        self._points: Floats | None = None
        self._ground_points: Floats | None = None

    @property
    def status(self) -> Status:
        return _STATUSES[int(self._summary[STATUS])]

    @property
    def complete(self) -> bool:
        return self._summary[STATUS] == COMPLETE

    @property
    def points(self) -> Floats:
        """(n, 3): the start, each corner, each change of cost, both ends of each link, and the end."""
        if self._points is None:
            self._points = self._knots[:, :3].copy()
        self._points.setflags(write=False)
        return self._points

    @property
    def ground_points(self) -> Floats:
        if self._ground_points is None:
            self._ground_points = (
                drape(self._context.base, self._knots, self._steps) if len(self._knots) else self.points
            )
        self._ground_points.setflags(write=False)
        return self._ground_points

    @property
    def polygons(self) -> Ints:
        """The corridor, from the start's polygon to the end's. Each shares an edge with the next, or a link."""
        steps = self._steps[np.diff(self._steps, axis=0, prepend=-1).any(axis=1)]
        corridor = self._context.number(steps[:, BASE].astype(np.int32), steps[:, ORDINAL].astype(np.int32))
        corridor.setflags(write=False)
        return corridor

    @property
    def links(self) -> Mapping[int, Any]:
        return {segment: self._context.handles[way] for segment, way in self._ways.items()}

    @property
    def valid(self) -> bool:
        return self._context.validity is None or bool(self._context.validity.is_valid(self.points, self._ways))

    @property
    def goal_index(self) -> int:
        return int(self._summary[GOAL_INDEX])

    @property
    def goal_distance(self) -> float:
        return self._summary[GOAL_DISTANCE]

    @property
    def plan_length(self) -> float:
        return self._summary[PLAN_LENGTH]

    @property
    def cost(self) -> float:
        return self._summary[COST]

    @property
    def _ways(self) -> dict[int, int]:
        """The index in the scene of each segment's link."""
        return {segment: int(way) for segment, way in enumerate(self._knots[:, LINK].tolist()) if way != WALK}


class MeshPaths(Paths):
    def __init__(
        self, context: SearchContext, extents: SnapExtents, prices: CostTable, summaries: Floats, blocks: list[Block]
    ) -> None:
        self._context, self._extents, self._prices = context, extents, prices
        self._summaries, self._blocks = summaries, blocks
        self._firsts = [0, *itertools.accumulate(count for count, _, _ in blocks)]

    @property
    def complete(self) -> Flags:
        complete: Flags = self._summaries[:, STATUS] == COMPLETE
        return complete

    @property
    def plan_lengths(self) -> Floats:
        return self._column(PLAN_LENGTH)

    @property
    def costs(self) -> Floats:
        return self._column(COST)

    @property
    def goal_distances(self) -> Floats:
        return self._column(GOAL_DISTANCE)

    def __len__(self) -> int:
        return len(self._summaries)

    def __getitem__(self, index: SupportsIndex) -> Path:
        route = range(len(self))[operator.index(index)]
        block = bisect.bisect_right(self._firsts, route) - 1
        summary, (_, knots, steps) = self._summaries[route].tolist(), self._blocks[block]
        before = self._summaries[route - 1] if route > self._firsts[block] else np.zeros(len(summary))
        knots = knots[int(before[KNOTS_END]) : int(summary[KNOTS_END])].copy()
        steps = steps[int(before[STEPS_END]) : int(summary[STEPS_END])].copy()
        return MeshPath(self._context, self._extents, self._prices, summary, knots, steps)

    def _column(self, column: int) -> Floats:
        values = self._summaries[:, column]
        values.setflags(write=False)
        return values
