"""The entry point of path and reachability queries: checks their points, and shares batches out among threads."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError, QueryError
from navbake.polymesh.local.excluded import ways_out
from navbake.polymesh.nearest import ANY_ISLAND, are_connected, find_closest, find_island, new_stack
from navbake.polymesh.search.alt_heuristic import NO_LANDMARKS
from navbake.polymesh.search.alt_tables import build_landmark_table
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.corner_graph import NO_GRAPH, build_corner_graph
from navbake.polymesh.search.excluded_start import path_from_excluded
from navbake.polymesh.search.lazy_table import Build, LazyTable
from navbake.polymesh.search.path import MeshPath, MeshPaths, PathBlock
from navbake.polymesh.search.path_buffers import (
    BAD_POINT,
    COMPLETE,
    EXCESS_NODES,
    NODES,
    OFF_SURFACE,
    SEARCH_FAILED,
    STATUS,
    SUMMARY,
)
from navbake.polymesh.search.reachability import find_closest_reached, flag_reached
from navbake.polymesh.search.weighted.landmarks import build_landmark_costs
from navbake.polymesh.search.workspace import PolyanyaWorkspace
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.arguments import as_numbers, checked_point, checked_points, three_floats, three_numbers
from navbake.queries.path import Path, Paths, PlainPaths
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.threads import in_chunks, stop_if_interrupted

_PATHS_PER_THREAD = 64
_POINTS_PER_THREAD = 1024
_SAMPLE_PATHS = 32
_NODE_COUNTS = "nodes", "excess_nodes"


class MeshRouter:
    """Searches any revision of one mesh, from any number of threads. It holds only tables and working memory."""

    def __init__(self) -> None:
        self._idle: list[PolyanyaWorkspace] = []
        self.landmarks = LazyTable(NO_LANDMARKS)
        self.corner_graph = LazyTable(NO_GRAPH)
        """Of the mesh as it is now, so each change must reset it."""
        self._build_landmarks: Build = build_landmark_table

    def reset_landmarks(self, build: Build) -> None:
        """For other baked ground, whose table this function builds."""
        self._build_landmarks = build
        self.landmarks.reset()

    def find_path(
        self, context: SearchContext, start: ArrayLike, goals: ArrayLike, extents: SnapExtents, costs: CostTable
    ) -> Path:
        """The cheapest path to one goal, or to any of (n, 3). It checks the points."""
        path = self.search(context, extents, start, goals, costs)
        if costs.has_excluded and path.status == "off_surface":
            first, search = checked_point("start", start), partial(self.search, context, extents)
            if len(ways_out(context.mesh, np.array([first]), extents, costs.zones)):
                return path_from_excluded(search, context, np.array(first), _one_or_more(goals), extents, costs)
        return path

    def search(
        self, context: SearchContext, extents: SnapExtents, start: ArrayLike, goals: ArrayLike, costs: CostTable
    ) -> MeshPath:
        """`find_path`, but the path is "off_surface" if it starts on excluded ground."""
        first: Any = three_floats(start) or three_numbers("start", start)
        last: Any = three_floats(goals)
        is_one = last is not None or (last := _one_or_more(goals)).ndim == 1
        workspace = self._borrow()
        if is_one:
            summary, waypoints, corridor = workspace.find_one(context, first, last, extents, costs)
        else:
            summary, waypoints, corridor = workspace.find_cheapest(context, first, last, extents, costs)
        self._idle.append(workspace)
        if summary[STATUS] >= BAD_POINT:  # For a bad point, `checked_point` raises first.
            raise _failure(checked_point("start", first), checked_point("goal", last) if is_one else "any goal")
        if summary[NODES] and is_one:
            self._count_nodes(context, costs, summary[NODES], summary[EXCESS_NODES])
        return MeshPath(context, summary, waypoints, corridor)

    def find_paths(self, context: SearchContext, ends: Floats, extents: SnapExtents, costs: CostTable) -> Paths:
        """A path for each checked start and goal, (paths, 2, 3). The batch keeps them all, through any change."""
        ends = np.ascontiguousarray(ends, np.float64)
        summaries, blocks = np.empty(len(ends), SUMMARY), []

        def work(rows: slice, offset: int) -> None:
            workspace, first, end = self._borrow(), offset + rows.start, min(offset + rows.stop, len(ends))
            while first < end:
                done = workspace.run(context, ends[first:end], extents, costs, summaries[first:end])
                last = summaries.item(first + done - 1)
                blocks.append(PathBlock(first, *workspace.copy_output(last)))
                first += done
                stop_if_interrupted()
            self._idle.append(workspace)

        def count(rows: slice, times: float) -> None:
            self._count_nodes(context, costs, *(times * summaries[name][rows].sum() for name in _NODE_COUNTS))

        # The first paths of a long batch tell whether the rest would gain by a table.
        sampled = _SAMPLE_PATHS if len(ends) >= 8 * _SAMPLE_PATHS else 0
        if sampled:
            work(slice(0, sampled), 0)
            count(slice(sampled), len(ends) / sampled)
        in_chunks(len(ends) - sampled, _PATHS_PER_THREAD, lambda rows: work(rows, sampled))
        if not sampled:
            count(slice(None), 1)
        failed = ends[summaries["status"] == SEARCH_FAILED]
        if len(failed):
            raise _failure(*failed[0].tolist())
        paths = MeshPaths(context, summaries, blocks)
        if costs.has_excluded and OFF_SURFACE in summaries["status"]:
            return PlainPaths(
                self.find_path(context, start, goal, extents, costs) if path.status == "off_surface" else path
                for (start, goal), path in zip(ends, paths, strict=True)
            )
        return paths

    def reachable(
        self, context: SearchContext, start: ArrayLike, goal: ArrayLike, extents: SnapExtents, costs: CostTable
    ) -> bool:
        """Whether the path would be complete. It checks the points."""
        first, goals = checked_point("start", start), _one_or_more(goal)
        if goals.ndim == 1:
            last = checked_point("goal", goals)
            if not costs.has_excluded:
                is_connected = bool(are_connected(context.mesh.detail, new_stack(), first, last, extents))
                if is_connected or not costs.has_links:
                    return is_connected
        workspace = self._borrow()
        ends = np.array([first, last]) if goals.ndim == 1 else np.vstack([first, goals])
        status, _ = workspace.flood(context, ends, extents, costs)
        self._idle.append(workspace)
        if costs.has_excluded and status == OFF_SURFACE:
            return self.find_path(context, start, goal, extents, costs).complete
        return status == COMPLETE

    def closest(
        self,
        context: SearchContext,
        points: Floats,
        reachable_from: ArrayLike | None,
        extents: SnapExtents,
        costs: CostTable,
    ) -> tuple[Floats, Ints]:
        """The nearest ground to each checked point, and its triangle. With no ground: the point itself, and -1."""
        detail, island = context.mesh.detail, ANY_ISLAND
        found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
        workspace, flooded = self._borrow(), None
        if reachable_from is not None:
            origin = checked_point("reachable_from", reachable_from)
            island = find_island(detail, new_stack(), origin, extents)
            if island < 0:
                raise QueryError(f"reachable_from is {origin}, which is off the surface; take its closest_point first.")
            if costs.has_links or costs.has_excluded:
                # A path from excluded ground to its own start ends where it gets out.
                outside = self.find_path(context, origin, origin, extents, costs).points[-1:]
                status, flooded = workspace.flood(context, np.array(outside), extents, costs)
                if status == OFF_SURFACE:
                    raise QueryError(f"reachable_from is {origin}, which is on avoided ground with no way out.")

        def work(rows: slice) -> None:
            if flooded is None:
                find_closest(detail, new_stack(), points[rows], island, found[rows], triangles[rows])
            else:
                find_closest_reached(detail, new_stack(), flooded, points[rows], found[rows], triangles[rows])

        in_chunks(len(points), _POINTS_PER_THREAD, work)
        self._idle.append(workspace)
        return found, triangles

    def _count_nodes(self, context: SearchContext, costs: CostTable, nodes: float, excess: float) -> None:
        """See `PathSummary`. Plain searches need landmarks only while they have no corner graph."""
        if not costs.is_plain:
            if excess and not costs.landmarks.is_final:
                costs.landmarks.count_excess(excess, context.mesh, lambda _: build_landmark_costs(context, costs))
            return
        if not self.corner_graph.is_final:
            self.corner_graph.count_excess(nodes, context.mesh, build_corner_graph)
        if excess and not self.landmarks.is_final and self.corner_graph.table is NO_GRAPH:
            self.landmarks.count_excess(excess, context.base, self._build_landmarks)

    def reached(
        self, context: SearchContext, origin: Floats, polygons: Ints, extents: SnapExtents, costs: CostTable
    ) -> Flags:
        """Whether each live polygon has a path from a point on ground that is not excluded."""
        workspace, flags = self._borrow(), np.empty(len(polygons), bool)
        flag_reached(
            context.mesh.detail, workspace.flood(context, np.array([origin]), extents, costs)[1], polygons, flags
        )
        self._idle.append(workspace)
        return flags

    def _borrow(self) -> PolyanyaWorkspace:
        try:
            return self._idle.pop()
        except IndexError:
            return PolyanyaWorkspace(self.landmarks, self.corner_graph)


def _one_or_more(goals: ArrayLike) -> Floats:
    """One goal whose range is still to be checked, or rows of checked ones."""
    points = as_numbers(goals)
    if points is None or points.ndim != 2:
        return points if points is not None and points.shape == (3,) else three_numbers("goal", goals)
    if not len(points):
        raise QueryError("goal has no rows; give one point, or (n, 3) points to reach the cheapest of.")
    return checked_points("goal", points)


def _failure(start: object, goal: object) -> MeshError:
    return MeshError(
        f"No route was found from {start} to {goal}, though there is one. If mesh.validate() finds no "
        "fault, this is a bug in navbake: please report it with the mesh."
    )
