"""Chooses the path kernel for a query, runs it, and grows its working memory when that runs out."""

import operator

import numpy as np

from navbake.jit.direct_call import call_direct
from navbake.jit.records import Records
from navbake.polymesh.search.alt_tables import LazyLandmarks
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.find_plain_paths import PathScratch, find_plain_paths, new_scratch
from navbake.polymesh.search.find_weighted_paths import find_weighted_paths
from navbake.polymesh.search.path_buffers import ROW_BYTES, SUMMARY, WAYPOINT_BYTES, PathSummary
from navbake.polymesh.search.reachability import find_reachable
from navbake.polymesh.search.weighted.search import PAUSED
from navbake.polymesh.search.weighted.state import WeightedSearch, new_weighted_search
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Floats
from navbake.support.threads import stop_if_interrupted

_FIRST_CAPACITY = 4096


class PolyanyaWorkspace:
    """The memory for one search at a time. It outlives changes to the mesh."""

    def __init__(self, landmarks: LazyLandmarks) -> None:
        self._landmarks = landmarks
        self._use(new_scratch(0, _FIRST_CAPACITY, np.zeros(1, np.int64)))
        self._weighted: WeightedSearch | None = None
        self._fitted: tuple[object, ...] = ()
        """What `_weighted` was made for."""
        # The arguments of a single path, kept so that it allocates none.
        self.ends, self.summaries = np.empty((1, 2, 3)), np.empty(1, SUMMARY)
        (self.start, self.goal), self.summary_bytes = self.ends[0], self.summaries.view(np.uint8).data

    def run(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, costs: CostTable, summaries: Records
    ) -> int:
        """Finds as many of the paths as fit the buffers, at least one, and returns their count.

        `ends` is (paths, 1 + goals, 3). Both arrays must be C-contiguous.
        """
        mesh, scratch, edges = context.mesh, self._scratch, len(context.mesh.edges)
        if edges > len(scratch.arrays.root_best):
            scratch = self._use(new_scratch(edges, len(scratch.arrays.nodes), scratch.last_search_id))
        while True:
            if costs.is_plain and ends.shape[1] == 2:
                table, factor = self._landmarks.table, costs.default_factor
                done = call_direct("plain", find_plain_paths, mesh, table, scratch, ends, extents, factor, summaries)
            else:
                search = self._fit_weighted(context, costs, ends.shape[1])
                done = call_direct("weighted", find_weighted_paths, mesh, scratch, search, ends, extents, summaries)
            if done > 0:
                return done
            stop_if_interrupted()
            if done != PAUSED:
                scratch = self._use(new_scratch(edges, 4 * len(scratch.arrays.nodes), scratch.last_search_id))

    def copy_output(self, last: PathSummary) -> tuple[bytes, bytes]:
        """The waypoints and corridors up to the `last` path."""
        waypoints = self._waypoint_bytes[: WAYPOINT_BYTES * last.waypoints_end]
        return waypoints.tobytes(), self._corridor_bytes[: ROW_BYTES * last.corridor_end].tobytes()

    def flood(
        self, context: SearchContext, ends: Floats, extents: SnapExtents, costs: CostTable
    ) -> tuple[int, WeightedSearch]:
        """Runs `find_reachable`. Its marks stay in the returned search until this workspace is used again."""
        weighted, scratch = self._fit_weighted(context, costs, len(ends)), self._scratch
        arguments = context.mesh.detail, scratch.stack, weighted, ends, extents
        return call_direct("reachable", find_reachable, *arguments), weighted

    def _use(self, scratch: PathScratch) -> PathScratch:
        """A memoryview is sliced several times faster than an array."""
        self._scratch = scratch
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
