"""`Path` and `Paths` for a mesh. They keep `PathBuffers` as bytes, and derive the rest when it is first read."""

import bisect
import operator
from collections.abc import Mapping
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from navbake.geometry.trajectory import trajectory
from navbake.jit.records import Records
from navbake.polymesh.search.context import SearchContext
from navbake.polymesh.search.path_buffers import (
    BASE,
    COMPLETE,
    CORRIDOR_END,
    COST,
    GOAL_DISTANCE,
    GOAL_INDEX,
    NO_LINK,
    ORDINAL,
    PLAN_LENGTH,
    ROW_BYTES,
    STATUS,
    WAYPOINT,
    WAYPOINT_BYTES,
    WAYPOINTS_END,
    PathBuffers,
    PathSummary,
    SummaryRow,
)
from navbake.polymesh.search.path_heights import ground_points
from navbake.queries.path import Path, Paths, Smoother, Status, read_only
from navbake.support.arrays import Flags, Floats, Ints

_STATUSES: tuple[Status, ...] = ("complete", "partial", "off_surface")


class MeshPath(Path):
    __slots__ = ("_context", "_corridor", "_ground_points", "_points", "_summary", "_waypoints")

    def __init__(self, context: SearchContext, summary: SummaryRow, waypoints: bytes, corridor: bytes) -> None:
        self._context, self._summary, self._waypoints, self._corridor = context, summary, waypoints, corridor
        self._points: Floats | None = None
        self._ground_points: Floats | None = None

    @property
    def status(self) -> Status:
        return _STATUSES[int(self._summary[STATUS])]

    @property
    def complete(self) -> bool:
        return bool(self._summary[STATUS] == COMPLETE)

    @property
    def points(self) -> Floats:
        """(n, 3): the start, each corner, each border of an area, both ends of each link, and the end."""
        if self._points is None:
            self._points = np.frombuffer(self._waypoints, WAYPOINT)["point"].copy()
        return read_only(self._points)

    @property
    def ground_points(self) -> Floats:
        if self._ground_points is None:
            base, waypoints = self._context.base, np.frombuffer(self._waypoints, WAYPOINT)
            self._ground_points = (
                ground_points(base, waypoints, self._corridor_rows()) if len(waypoints) else self.points
            )
        return read_only(self._ground_points)

    @property
    def polygons(self) -> Ints:
        """The corridor, from the start's polygon to the end's. Each shares an edge with the next, or a link."""
        if self._context.corridor_of:
            return read_only(self._context.corridor_of(self))
        rows = self._corridor_rows()
        rows = rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)]
        return read_only(self._context.polygon_ids(rows[:, BASE].astype(np.int32), rows[:, ORDINAL].astype(np.int32)))

    @property
    def links(self) -> Mapping[int, Any]:
        return {segment: self._context.handles[link] for segment, link in self._link_keys().items()}

    @property
    def trajectories(self) -> Mapping[int, Floats]:
        points, arcs = self.points, np.frombuffer(self._waypoints, WAYPOINT)["arc"]
        height_axis = 1 if self._context.base.detail.y_up else 2
        return {
            segment: read_only(trajectory(points[segment], points[segment + 1], arcs[segment].tolist(), height_axis))
            for segment in self._link_keys()
        }

    @property
    def areas(self) -> tuple[tuple[Any, ...], ...]:
        return tuple(map(self._context.areas_of, np.frombuffer(self._waypoints, WAYPOINT)["zone"][:-1].tolist()))

    @property
    def valid(self) -> bool:
        validity = self._context.validity
        return validity is None or bool(validity.is_valid(self.points, self._link_keys()))

    @property
    def goal_index(self) -> int:
        return int(self._summary[GOAL_INDEX])

    @property
    def goal_distance(self) -> float:
        return float(self._summary[GOAL_DISTANCE])

    @property
    def plan_length(self) -> float:
        return float(self._summary[PLAN_LENGTH])

    @property
    def cost(self) -> float:
        return float(self._summary[COST])

    def with_costs(self, zones: Floats) -> "MeshPath":
        """The same walk, priced by the cost factors of other zones. It must take no link."""
        steps = np.diff(np.delete(self.points, 1 if self._context.base.detail.y_up else 2, axis=1), axis=0)
        lengths, factors = np.hypot(*steps.T), zones[np.frombuffer(self._waypoints, WAYPOINT)["zone"][:-1]]
        summary = PathSummary._make(self._summary)._replace(cost=float(lengths[lengths > 0] @ factors[lengths > 0]))
        return MeshPath(self._context, summary, self._waypoints, self._corridor)

    def _smoother(self) -> Smoother | None:
        return getattr(self._context.validity, "smoother", None)

    def contents(self) -> tuple[PathSummary, PathBuffers]:
        """Copies of what it was made from."""
        waypoints = np.frombuffer(bytearray(self._waypoints), WAYPOINT)
        return PathSummary._make(self._summary), PathBuffers(waypoints, self._corridor_rows().copy())

    def _corridor_rows(self) -> Ints:
        return np.frombuffer(self._corridor, np.int32).reshape(-1, 2)

    def _link_keys(self) -> dict[int, int]:
        """For each segment that is a link, the link's key."""
        links = np.frombuffer(self._waypoints, WAYPOINT)["link"].tolist()
        return {segment: link for segment, link in enumerate(links) if link != NO_LINK}


class PathBlock(NamedTuple):
    """The output of one kernel call: the paths of a batch from `first_path` on."""

    first_path: int
    waypoints: bytes
    corridor: bytes


class MeshPaths(Paths):
    def __init__(self, context: SearchContext, summaries: Records, blocks: list[PathBlock]) -> None:
        self._context, self._summaries, self._blocks = context, summaries, sorted(blocks)
        self._first_paths = [block.first_path for block in self._blocks]

    @property
    def complete(self) -> Flags:
        complete: Flags = self._summaries["status"] == COMPLETE
        return complete

    @property
    def plan_lengths(self) -> Floats:
        return read_only(self._summaries["plan_length"])

    @property
    def costs(self) -> Floats:
        return read_only(self._summaries["cost"])

    @property
    def goal_distances(self) -> Floats:
        return read_only(self._summaries["goal_distance"])

    def __len__(self) -> int:
        return len(self._summaries)

    def __getitem__(self, index: SupportsIndex) -> Path:
        path, item = range(len(self))[operator.index(index)], self._summaries.item
        block, summary = self._blocks[bisect.bisect_right(self._first_paths, path) - 1], item(path)
        before = item(path - 1) if path > block.first_path else (0,) * len(summary)
        waypoints = block.waypoints[WAYPOINT_BYTES * before[WAYPOINTS_END] : WAYPOINT_BYTES * summary[WAYPOINTS_END]]
        corridor = block.corridor[ROW_BYTES * before[CORRIDOR_END] : ROW_BYTES * summary[CORRIDOR_END]]
        return MeshPath(self._context, summary, waypoints, corridor)
