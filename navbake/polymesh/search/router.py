"""Answers the queries that choose a route."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError, QueryError
from navbake.polymesh.nearest import ANY_ISLAND, are_joined, find_closest, find_islands, new_stack
from navbake.polymesh.search.alt_tables import Landmarks
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.path import MeshPath, MeshPaths
from navbake.polymesh.search.path_buffers import BAD_POINT, COMPLETE, LOST, STATUS, SUMMARY_SIZE, WASTE
from navbake.polymesh.search.weighted.reachability import find_closest_reached
from navbake.polymesh.search.workspace import Block, Workspace
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.arguments import as_numbers, checked_point, checked_points, three_numbers
from navbake.settings import Point
from navbake.support.arrays import Floats, Ints
from navbake.support.threads import in_chunks

_ROUTES_PER_THREAD = 64
_POINTS_PER_THREAD = 1024
_SAMPLE = 32


class Router:
    """Finds routes in the scenes of one mesh, from any number of threads. It holds only what it can make again."""

    def __init__(self) -> None:
        self._idle: list[Workspace] = []
        self.landmarks = Landmarks()

    def __reduce__(self) -> tuple[type["Router"], tuple[()]]:
        return Router, ()

    def route(
        self, context: SearchContext, start: ArrayLike, goals: ArrayLike, extents: SnapExtents, prices: CostTable
    ) -> MeshPath:
        """The cheapest route to one goal, or to any of (n, 3). It checks the points."""
        first, last = three_numbers("start", start), _one_or_more(goals)
        space = self._borrow()
        if last.ndim == 1:
            space.start[...], space.goal[...], ends = first, last, space.ends
        else:
            ends = np.vstack([first, last])[None]
        space.run(context, ends, extents, prices, space.summaries)
        summary = space.summary.tolist()
        path = MeshPath(context, extents, prices, summary, *space.written(summary))
        self._idle.append(space)
        if summary[STATUS] >= BAD_POINT:
            raise _lost(checked_point("start", first), checked_point("goal", last) if last.ndim == 1 else "any goal")
        if summary[WASTE] and not self.landmarks.is_settled:
            self.landmarks.note(summary[WASTE], context.base)
        return path

    def routes(self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable) -> MeshPaths:
        """A route for each checked start and goal, (routes, 2, 3). The batch keeps them all, through any change."""
        ends = np.ascontiguousarray(ends, np.float64)
        summaries = np.empty((len(ends), SUMMARY_SIZE))
        chunks: dict[int, list[Block]] = {}

        def work(rows: slice) -> None:
            space = self._borrow()
            chunks[rows.start] = space.run_all(context, ends[rows], extents, prices, summaries[rows])
            self._idle.append(space)

        # The first routes of a long batch tell whether the rest would gain by landmarks.
        sampled = 0 if self.landmarks.is_settled or len(ends) < 8 * _SAMPLE else _SAMPLE
        if sampled:
            work(slice(0, sampled))
            self.landmarks.note(summaries[:sampled, WASTE].mean() * len(ends), context.base)
        in_chunks(len(ends) - sampled, _ROUTES_PER_THREAD, lambda rows: work(_shifted(rows, sampled)))
        if not (sampled or self.landmarks.is_settled):
            self.landmarks.note(summaries[:, WASTE].sum(), context.base)
        lost = ends[summaries[:, STATUS] == LOST]
        if len(lost):
            raise _lost(*lost[0].tolist())
        blocks = [block for first in sorted(chunks) for block in chunks[first]]
        return MeshPaths(context, extents, prices, summaries, blocks)

    def reachable(
        self, context: SearchContext, start: ArrayLike, goal: ArrayLike, extents: SnapExtents, prices: CostTable
    ) -> bool:
        """Whether the route would be complete. It checks the points."""
        first, goals = checked_point("start", start), _one_or_more(goal)
        if goals.ndim == 1:
            return self._reaches(context, first, checked_point("goal", goals), extents, prices)
        return self._floods_to(context, np.vstack([first, goals]), extents, prices)

    def _reaches(
        self, context: SearchContext, first: Point, last: Point, extents: SnapExtents, prices: CostTable
    ) -> bool:
        if not prices.has_bans:
            is_joined = bool(are_joined(context.mesh.detail, new_stack(), first, last, extents))
            if is_joined or not prices.has_links:
                return is_joined
        return self._floods_to(context, np.array([first, last]), extents, prices)

    def _floods_to(self, context: SearchContext, ends: Floats, extents: SnapExtents, prices: CostTable) -> bool:
        space = self._borrow()
        status, _ = space.reach(context, ends, extents, prices)
        self._idle.append(space)
        return status == COMPLETE

    def closest(
        self,
        context: SearchContext,
        points: Floats,
        reachable_from: ArrayLike | None,
        extents: SnapExtents,
        prices: CostTable,
    ) -> tuple[Floats, Ints]:
        """The nearest ground to each checked point, and its live polygon. With no ground: the point itself, and -1."""
        detail, island = context.mesh.detail, np.array([ANY_ISLAND], np.int32)
        found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
        space, board = self._borrow(), None
        if reachable_from is not None:
            origin = checked_point("reachable_from", reachable_from)
            find_islands(detail, new_stack(), np.array([origin]), extents, island)
            if island[0] < 0:
                raise QueryError(f"reachable_from is {origin}, which is off the surface; take its closest_point first.")
            if prices.has_links or prices.has_bans:
                _, board = space.reach(context, np.array([origin]), extents, prices)

        def work(rows: slice) -> None:
            if board is None:
                find_closest(detail, new_stack(), points[rows], int(island[0]), found[rows], triangles[rows])
            else:
                find_closest_reached(detail, new_stack(), board, points[rows], found[rows], triangles[rows])

        in_chunks(len(points), _POINTS_PER_THREAD, work)
        self._idle.append(space)
        return found, np.where(triangles >= 0, detail.owner[triangles], np.int32(-1))

    def _borrow(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace(self.landmarks)


def _shifted(rows: slice, by: int) -> slice:
    return slice(rows.start + by, rows.stop + by)


def _one_or_more(goals: ArrayLike) -> Floats:
    """One goal whose range is still to be checked, or rows of checked ones."""
    points = goals if type(goals) is np.ndarray else as_numbers(goals)
    if points is None or points.ndim != 2:
        return three_numbers("goal", points if points is not None and points.shape == (3,) else goals)
    if not len(points):
        raise QueryError("goal has no rows; give one point, or (n, 3) points to reach the cheapest of.")
    return checked_points("goal", points)


def _lost(start: object, goal: object) -> MeshError:
    return MeshError(
        f"No route was found from {start} to {goal}, though there is one. If mesh.validate() finds no "
        "fault, this is a bug in navbake: please report it with the mesh."
    )
