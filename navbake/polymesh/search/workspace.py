"""Chooses the path kernel for a query, runs it, and grows its working memory when that runs out."""

import operator
import struct
from typing import Any

import numpy as np

from navbake.jit.direct_call import DirectCall
from navbake.jit.records import Records
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.find_plain_paths import PathScratch, find_plain_paths, new_scratch
from navbake.polymesh.search.find_weighted_paths import find_weighted_paths
from navbake.polymesh.search.lazy_table import LazyTable
from navbake.polymesh.search.path_buffers import (
    CORRIDOR_END,
    ROW_BYTES,
    SUMMARY,
    WAYPOINT_BYTES,
    WAYPOINTS_END,
    SummaryRow,
    unpack_summary,
)
from navbake.polymesh.search.reachability import find_reachable
from navbake.polymesh.search.weighted.search import PAUSED
from navbake.polymesh.search.weighted.state import WeightedSearch, new_weighted_search
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats
from navbake.support.threads import stop_if_interrupted

_FIRST_CAPACITY = 4096
_pack_ends = struct.Struct("6d").pack_into
_find_plain_paths, _find_weighted_paths = DirectCall(find_plain_paths), DirectCall(find_weighted_paths)
_find_reachable = DirectCall(find_reachable)


class PolyanyaWorkspace:
    """The memory for one search at a time. It outlives changes to the mesh."""

    def __init__(self, landmarks: LazyTable, graph: LazyTable) -> None:
        self._landmarks, self._graph = landmarks, graph
        self._use(new_scratch(0, _FIRST_CAPACITY, np.zeros(1, np.int64)))
        self._weighted: WeightedSearch | None = None
        self._fitted: tuple[object, ...] = ()
        """What `_weighted` was made for."""
        # The arguments of a single path, kept so that it allocates none.
        self._ends, self._summaries = np.empty((1, 2, 3)), np.empty(1, SUMMARY)
        self._end_bytes, self._summary_bytes = self._ends.data.cast("B"), self._summaries.view(np.uint8).data

    def find_one(
        self, context: SearchContext, start: Any, goal: Any, extents: SnapExtents, costs: CostTable
    ) -> tuple[SummaryRow, bytes, bytes]:
        """The summary, waypoints and corridor of the path between two points, each of three floats.

        It repeats the first try of `run`, and `copy_output`: a Python call takes as long as a short search.
        """
        (x0, y0, z0), (x1, y1, z1), mesh = start, goal, context.mesh
        _pack_ends(self._end_bytes, 0, x0, y0, z0, x1, y1, z1)
        if not (
            costs.is_plain
            and len(mesh.edges) <= self._edge_capacity
            and _find_plain_paths.call(
                mesh,
                self._landmarks.table,
                self._graph.table,
                self._scratch,
                self._ends,
                extents,
                costs.default_factor,
                self._summaries,
            )
        ):
            self.run(context, self._ends, extents, costs, self._summaries)
        summary = unpack_summary(self._summary_bytes)
        waypoints = self._waypoint_bytes[: WAYPOINT_BYTES * summary[WAYPOINTS_END]].tobytes()
        return summary, waypoints, self._corridor_bytes[: ROW_BYTES * summary[CORRIDOR_END]].tobytes()

    def find_cheapest(
        self, context: SearchContext, start: Any, goals: Floats, extents: SnapExtents, costs: CostTable
    ) -> tuple[SummaryRow, bytes, bytes]:
        """`find_one`, to any of (n, 3) goals."""
        self.run(context, np.vstack([start, goals])[None], extents, costs, self._summaries)
        return self._summaries.item(), *self.copy_output(self._summaries.item())

    def run(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, costs: CostTable, summaries: Records
    ) -> int:
        """Finds as many of the paths as fit the buffers, at least one, and returns their count.

        `ends` is (paths, 1 + goals, 3). Both arrays must be C-contiguous.
        """
        mesh, scratch, edges = context.mesh, self._scratch, len(context.mesh.edges)
        if edges > self._edge_capacity:
            scratch = self._use(new_scratch(edges, len(scratch.arrays.nodes), scratch.last_search_id))
        while True:
            if costs.is_plain and ends.shape[1] == 2:
                tables = self._landmarks.table, self._graph.table
                done = _find_plain_paths.call(mesh, *tables, scratch, ends, extents, costs.default_factor, summaries)
            else:
                search = self._fit_weighted(context, costs, ends.shape[1])
                done = _find_weighted_paths.call(mesh, scratch, search, ends, extents, summaries)
            if done > 0:
                return done
            stop_if_interrupted()
            if done != PAUSED:
                scratch = self._use(new_scratch(edges, 4 * len(scratch.arrays.nodes), scratch.last_search_id))

    def copy_output(self, last: SummaryRow) -> tuple[bytes, bytes]:
        """The waypoints and corridors up to the `last` path."""
        waypoints = self._waypoint_bytes[: WAYPOINT_BYTES * last[WAYPOINTS_END]]
        return waypoints.tobytes(), self._corridor_bytes[: ROW_BYTES * last[CORRIDOR_END]].tobytes()

    def flood(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, costs: CostTable
    ) -> tuple[int, WeightedSearch]:
        """Runs `find_reachable`. Its marks stay in the returned search until this workspace is used again."""
        weighted, scratch = self._fit_weighted(context, costs, len(ends)), self._scratch
        return _find_reachable.call(context.mesh.detail, scratch.stack, weighted, ends, extents), weighted

    def _use(self, scratch: PathScratch) -> PathScratch:
        """A memoryview is sliced several times faster than an array."""
        self._scratch, self._edge_capacity = scratch, len(scratch.arrays.root_best)
        self._waypoint_bytes, self._corridor_bytes = (each.view(np.uint8).reshape(-1).data for each in scratch.out)
        return scratch

    def _fit_weighted(self, context: SearchContext, costs: CostTable, goals: int) -> WeightedSearch:
        """It keeps the last one while it fits, and with it the marks that the query filter decides."""
        search, (nodes, open_list, _) = self._weighted, self._scratch.arrays
        wanted = context, costs, costs.landmarks.table, nodes
        if search is None or len(search.goals) < goals or not all(map(operator.is_, wanted, self._fitted)):
            self._weighted = None
            search = new_weighted_search(search, context, costs, nodes, open_list, goals)
            self._fitted, self._weighted = wanted, search
        return search
