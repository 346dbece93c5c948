"""`Path` and `Paths` for a mesh. They keep the kernels' output, and derive the rest when it is first read."""

import bisect
import operator
from collections.abc import Mapping
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from navbake.jit.records import Records
from navbake.polymesh.search.context import SearchContext
from navbake.polymesh.search.path_buffers import BASE, COMPLETE, NO_LINK, ORDINAL, WAYPOINT, PathSummary
from navbake.polymesh.search.path_heights import ground_points
from navbake.queries.path import Path, Paths, Status, read_only
from navbake.support.arrays import Flags, Floats, Ints

_STATUSES: tuple[Status, ...] = ("complete", "partial", "off_surface")


class MeshPath(Path):
    __slots__ = ("_context", "_corridor", "_ground_points", "_points", "_summary", "_waypoints")

    def __init__(self, context: SearchContext, summary: PathSummary, waypoints: bytes, corridor: Ints) -> None:
        """`waypoints` are the bytes of WAYPOINT records."""
        self._context, self._summary, self._waypoints, self._corridor = context, summary, waypoints, corridor
        self._points: Floats | None = None
        self._ground_points: Floats | None = None

    @property
    def status(self) -> Status:
        return _STATUSES[self._summary.status]

    @property
    def complete(self) -> bool:
        return self._summary.status == COMPLETE

    @property
    def points(self) -> Floats:
        """(n, 3): the start, each corner, each change of cost, both ends of each link, and the end."""
        if self._points is None:
            self._points = np.frombuffer(self._waypoints, WAYPOINT)["point"].copy()
        return read_only(self._points)

    @property
    def ground_points(self) -> Floats:
        if self._ground_points is None:
            base, waypoints = self._context.base, np.frombuffer(self._waypoints, WAYPOINT)
            self._ground_points = ground_points(base, waypoints, self._corridor) if len(waypoints) else self.points
        return read_only(self._ground_points)

    @property
    def polygons(self) -> Ints:
        """The corridor, from the start's polygon to the end's. Each shares an edge with the next, or a link."""
        rows = self._corridor[np.diff(self._corridor, axis=0, prepend=-1).any(axis=1)]
        return read_only(self._context.polygon_ids(rows[:, BASE].astype(np.int32), rows[:, ORDINAL].astype(np.int32)))

    @property
    def links(self) -> Mapping[int, Any]:
        return {segment: self._context.handles[link] for segment, link in self._link_indices().items()}

    @property
    def valid(self) -> bool:
        validity = self._context.validity
        return validity is None or bool(validity.is_valid(self.points, self._link_indices()))

    @property
    def goal_index(self) -> int:
        return self._summary.goal_index

    @property
    def goal_distance(self) -> float:
        return self._summary.goal_distance

    @property
    def plan_length(self) -> float:
        return self._summary.plan_length

    @property
    def cost(self) -> float:
        return self._summary.cost

    def _link_indices(self) -> dict[int, int]:
        """For each segment that is a link, the link's index in the context."""
        links = np.frombuffer(self._waypoints, WAYPOINT)["link"].tolist()
        return {segment: link for segment, link in enumerate(links) if link != NO_LINK}


class PathBlock(NamedTuple):
    """The output of one kernel call: the paths of a batch from `first_path` on."""

    first_path: int
    waypoints: bytes
    corridor: Ints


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
        path = range(len(self))[operator.index(index)]
        block, size = self._blocks[bisect.bisect_right(self._first_paths, path) - 1], WAYPOINT.itemsize
        summary, waypoints_start, corridor_start = PathSummary._make(self._summaries.item(path)), 0, 0
        if path > block.first_path:
            before = PathSummary._make(self._summaries.item(path - 1))
            waypoints_start, corridor_start = before.waypoints_end, before.corridor_end
        waypoints = block.waypoints[size * waypoints_start : size * summary.waypoints_end]
        return MeshPath(self._context, summary, waypoints, block.corridor[corridor_start : summary.corridor_end].copy())
