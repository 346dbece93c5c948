"""The path along the ground: the one that is cheapest in plan, unless the graph has one that is cheaper."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.polymesh.geodesic.searcher import ground_searcher
from navbake.polymesh.geodesic.walk import walked_costs
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.excluded_start import path_from_excluded
from navbake.polymesh.search.path import MeshPath
from navbake.polymesh.search.path_buffers import PathBuffers
from navbake.polymesh.search.path_heights import CROSSING, most_triangles
from navbake.polymesh.search.router import MeshRouter
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.path import Path, Paths, PlainPaths
from navbake.support.arrays import Floats
from navbake.support.threads import in_chunks, stop_if_interrupted

_NEARLY_LEVEL = 1.004
"""No path costs less along the ground than the cheapest does in plan. One within this factor of that is kept."""
_PATHS_PER_THREAD = 32


class GroundRouter(NamedTuple):
    router: MeshRouter
    context: SearchContext
    extents: SnapExtents
    costs: CostTable

    def find_path(self, start: ArrayLike, goals: ArrayLike) -> Path:
        """As `MeshRouter.find_path`."""
        in_plan = self.router.find_path(self.context, start, goals, self.extents, self.costs)
        return self._from_plan(in_plan, np.array(start, float), np.array(goals, float))

    def find_paths(self, ends: Floats) -> Paths:
        in_plan, found = self.router.find_paths(self.context, ends, self.extents, self.costs), {}

        def work(rows: slice) -> None:
            for row in range(len(ends))[rows]:
                found[row] = self._from_plan(in_plan[row], *ends[row])
                stop_if_interrupted()

        in_chunks(len(ends), _PATHS_PER_THREAD, work)
        return PlainPaths(found[row] for row in range(len(ends)))

    def measured(self, path: Path) -> Path:
        """A path of the search in plan, with its cost along the ground."""
        return self._cheapest(path, None, self.costs) if isinstance(path, MeshPath) else path

    def _from_plan(self, in_plan: Path, start: Floats, goals: Floats) -> Path:
        if isinstance(in_plan, MeshPath):
            return self._cheapest(in_plan, goals, self.costs)

        def search(start: Floats, goals: Floats, costs: CostTable) -> Path:
            path = self.router.search(self.context, self.extents, start, goals, costs)
            return self._cheapest(path, goals if costs is self.costs else None, costs)

        return path_from_excluded(search, self.context, start, goals, self.extents, self.costs)

    def _cheapest(self, in_plan: MeshPath, goals: Floats | None, costs: CostTable) -> MeshPath:
        """With no `goals` it is only measured again, as the way off excluded ground is."""
        if in_plan.status == "off_surface":
            return in_plan
        summary, out = in_plan.contents()
        plan_cost, ground_cost = self._walked_costs(out, costs)
        summary = summary._replace(cost=summary.cost - plan_cost + ground_cost)
        if summary.cost > _NEARLY_LEVEL * in_plan.cost and goals is not None:
            searcher, goals = ground_searcher(self.context, costs), goals.reshape(-1, 3)
            ends = searcher.places(
                np.vstack([in_plan.points[0], goals if in_plan.complete else in_plan.points[-1]]), self.extents
            )
            if ends["polygon"][0] >= 0 and (found := searcher.path(ends[:1], ends[1:], summary.cost)):
                cost = found[0].cost + self._walked_costs(found[1], costs)[1]
                if cost < summary.cost:
                    goal, out = found[0].goal_index if in_plan.complete else summary.goal_index, found[1]
                    away = math.dist(goals[goal], out.waypoints["point"][-1])
                    summary = found[0]._replace(cost=cost, status=summary.status, goal_index=goal, goal_distance=away)
        return MeshPath(self.context, summary, out.waypoints.tobytes(), out.corridor.tobytes())

    def _walked_costs(self, path: PathBuffers, costs: CostTable) -> tuple[float, float]:
        detail = self.context.base.detail
        return walked_costs(detail, costs.zones, path, np.empty(most_triangles(detail, path.corridor), CROSSING))
