"""Answers the queries that choose a route."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import MeshError, QueryError
from navbake.polymesh.nearest import ANY_ISLAND, are_joined, find_closest, find_islands, new_stack
from navbake.polymesh.search.alt_tables import Landmarks
from navbake.polymesh.search.context import Prices, Scene
from navbake.polymesh.search.off_mesh_links import WAY, attach
from navbake.polymesh.search.path import MeshPath, MeshPaths
from navbake.polymesh.search.path_buffers import BAD_POINT, COMPLETE, LOST, STATUS, SUMMARY_SIZE, WASTE
from navbake.polymesh.search.weighted.reachability import find_closest_reached
from navbake.polymesh.search.workspace import Block, Workspace
from navbake.polymesh.snap_extents import Window
from navbake.queries.arguments import as_numbers, checked_point, checked_points, three_numbers
from navbake.settings import Point
from navbake.support.arrays import Floats, Ints
from navbake.support.threads import in_chunks

__all__ = ["WAY", "Prices", "Router", "Scene", "attach"]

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

    def route(self, scene: Scene, start: ArrayLike, goals: ArrayLike, window: Window, prices: Prices) -> MeshPath:
        """The cheapest route to one goal, or to any of (n, 3). It checks the points."""
        first, last = three_numbers("start", start), _one_or_more(goals)
        space = self._borrow()
        if last.ndim == 1:
            space.start[...], space.goal[...], ends = first, last, space.ends
        else:
            ends = np.vstack([first, last])[None]
        space.run(scene, ends, window, prices, space.summaries)
        summary = space.summary.tolist()
        path = MeshPath(scene, window, prices, summary, *space.written(summary))
        self._idle.append(space)
        if summary[STATUS] >= BAD_POINT:
            raise _lost(checked_point("start", first), checked_point("goal", last) if last.ndim == 1 else "any goal")
        if summary[WASTE] and not self.landmarks.is_settled:
            self.landmarks.note(summary[WASTE], scene.base)
        return path

    def routes(self, scene: Scene, ends: Floats, window: Window, prices: Prices) -> MeshPaths:
        """A route for each checked start and goal, (routes, 2, 3). The batch keeps them all, through any change."""
        ends = np.ascontiguousarray(ends, np.float64)
        summaries = np.empty((len(ends), SUMMARY_SIZE))
        chunks: dict[int, list[Block]] = {}

        def work(rows: slice) -> None:
            space = self._borrow()
            chunks[rows.start] = space.run_all(scene, ends[rows], window, prices, summaries[rows])
            self._idle.append(space)

        # The first routes of a long batch tell whether the rest would gain by landmarks.
        sampled = 0 if self.landmarks.is_settled or len(ends) < 8 * _SAMPLE else _SAMPLE
        if sampled:
            work(slice(0, sampled))
            self.landmarks.note(summaries[:sampled, WASTE].mean() * len(ends), scene.base)
        in_chunks(len(ends) - sampled, _ROUTES_PER_THREAD, lambda rows: work(_shifted(rows, sampled)))
        if not (sampled or self.landmarks.is_settled):
            self.landmarks.note(summaries[:, WASTE].sum(), scene.base)
        lost = ends[summaries[:, STATUS] == LOST]
        if len(lost):
            raise _lost(*lost[0].tolist())
        blocks = [block for first in sorted(chunks) for block in chunks[first]]
        return MeshPaths(scene, window, prices, summaries, blocks)

    def reachable(self, scene: Scene, start: ArrayLike, goal: ArrayLike, window: Window, prices: Prices) -> bool:
        """Whether the route would be complete. It checks the points."""
        first, goals = checked_point("start", start), _one_or_more(goal)
        if goals.ndim == 1:
            return self._reaches(scene, first, checked_point("goal", goals), window, prices)
        return self._floods_to(scene, np.vstack([first, goals]), window, prices)

    def _reaches(self, scene: Scene, first: Point, last: Point, window: Window, prices: Prices) -> bool:
        if not prices.has_bans:
            is_joined = bool(are_joined(scene.network.ground, new_stack(), first, last, window))
            if is_joined or not prices.has_links:
                return is_joined
        return self._floods_to(scene, np.array([first, last]), window, prices)

    def _floods_to(self, scene: Scene, ends: Floats, window: Window, prices: Prices) -> bool:
        space = self._borrow()
        status, _ = space.reach(scene, ends, window, prices)
        self._idle.append(space)
        return status == COMPLETE

    def closest(
        self, scene: Scene, points: Floats, reachable_from: ArrayLike | None, window: Window, prices: Prices
    ) -> tuple[Floats, Ints]:
        """The nearest ground to each checked point, and its live polygon. With no ground: the point itself, and -1."""
        ground, island = scene.network.ground, np.array([ANY_ISLAND], np.int32)
        found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
        space, board = self._borrow(), None
        if reachable_from is not None:
            origin = checked_point("reachable_from", reachable_from)
            find_islands(ground, new_stack(), np.array([origin]), window, island)
            if island[0] < 0:
                raise QueryError(f"reachable_from is {origin}, which is off the surface; take its closest_point first.")
            if prices.has_links or prices.has_bans:
                _, board = space.reach(scene, np.array([origin]), window, prices)

        def work(rows: slice) -> None:
            if board is None:
                find_closest(ground, new_stack(), points[rows], int(island[0]), found[rows], triangles[rows])
            else:
                find_closest_reached(ground, new_stack(), board, points[rows], found[rows], triangles[rows])

        in_chunks(len(points), _POINTS_PER_THREAD, work)
        self._idle.append(space)
        return found, np.where(triangles >= 0, ground.owner[triangles], np.int32(-1))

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
