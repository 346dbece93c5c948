"""`WaypointGraph`: the public class."""

import copy
import math
import threading
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from navbake.errors import QueryError
from navbake.geometry.up_axis import to_z_up
from navbake.queries.arguments import checked_length, checked_point, checked_points, paired
from navbake.queries.hit import Hit, lazy_hit
from navbake.queries.path import Path, Paths, PlainPath, PlainPaths, Status, read_only
from navbake.settings import Up, checked_up
from navbake.support.arrays import Flags, Floats, Ints
from navbake.waypoints.arguments import (
    checked_directions,
    checked_edges,
    checked_indices,
    checked_waypoints,
    checked_weights,
)
from navbake.waypoints.search import build_arcs, explore, islands, nearest_allowed, nearest_among, trace

_NO_GOALS = np.empty(0, np.int32)


class WaypointGraph:
    """(n, 3) points, and (m, 2) edges between their indices. An edge costs its length in 3D times its weight.

    `weights` and `bidirectional` are one value, or one for each edge. A one-way edge runs from its first point to its
    second. A query takes a position or the index of a point. Every method is safe from any number of threads.
    """

    def __init__(
        self,
        points: ArrayLike,
        edges: ArrayLike,
        weights: ArrayLike = 1.0,
        bidirectional: ArrayLike = True,
        up: Up = "y",
    ) -> None:
        self._points, self._up = checked_waypoints(points), checked_up(up)
        self._edges = checked_edges(edges, len(self._points))
        self._weights = checked_weights(weights, (len(self._edges),))
        self._bidirectional = checked_directions(bidirectional, len(self._edges))
        # A change replaces arrays and edits none, so a query that has read them needs no lock.
        self._arcs = build_arcs(self._points, self._edges, self._weights, self._bidirectional)
        self._enabled, self._revision, self._changing = np.ones(len(self._points), bool), 0, threading.Lock()

    @property
    def up(self) -> Up:
        """It decides only what a path's `plan_length` leaves out."""
        return self._up

    @property
    def points(self) -> Floats:
        return _read_only(self._points)

    @property
    def edges(self) -> Ints:
        return _read_only(self._edges)

    @property
    def weights(self) -> Floats:
        """By edge; read-only, so change them by `set_weights`."""
        return _read_only(self._weights)

    @property
    def bidirectional(self) -> Flags:
        return _read_only(self._bidirectional)

    @property
    def enabled(self) -> Flags:
        """By point; read-only, so change them by `enable` and `disable`."""
        return _read_only(self._enabled)

    @property
    def revision(self) -> int:
        """Grows by one with each change that leaves something different."""
        return self._revision

    def enable(self, points: ArrayLike) -> None:
        """Switches on the points with these indices."""
        self._switch(points, True)

    def disable(self, points: ArrayLike) -> None:
        """Switches off the points with these indices. No path touches them, and none is anyone's closest point."""
        self._switch(points, False)

    def set_weights(self, edges: ArrayLike, weights: ArrayLike) -> None:
        """Gives the edges with these indices one weight, or one each."""
        indices = checked_indices("edges", edges, len(self._edges), "edges")
        with self._changing:
            changed = self._weights.copy()
            changed[indices] = checked_weights(weights, indices.shape)
            self._revision += not np.array_equal(changed, self._weights)
            self._weights, self._arcs = changed, build_arcs(self._points, self._edges, changed, self._bidirectional)

    def closest_point(self, point: ArrayLike, reachable_from: ArrayLike | None = None) -> Hit:
        """The nearest point that is on, however far. The hit's `polygon` is its index."""
        asked, enabled = np.array([checked_point("point", point)]), self._enabled
        distances, indices = self._closest(asked, enabled, reachable_from)
        distance, index = float(distances[0]), int(indices[0])
        return lazy_hit(
            lambda: int(islands(self._edges, enabled)[index]),
            lambda: index,
            point=self._points[index].copy(),
            distance=distance,
        )

    def closest_points(self, points: ArrayLike, reachable_from: ArrayLike | None = None) -> Floats:
        return self._points[self._closest(checked_points("points", points), self._enabled, reachable_from)[1]]

    def find_path(self, start: ArrayLike, goal: ArrayLike, *, snap: float | None = None) -> Path:
        """The cheapest path to a goal, or to any of (n, 3); if there is none, to the nearest point that has one.

        A position snaps to the nearest point that is on, if that is within `snap`. The path's `polygons` are indices.
        """
        enabled, limit = self._enabled, math.inf if snap is None else checked_length("snap", snap)
        origin, first = self._ends("start", start, enabled, limit)
        goals, lasts = self._ends("goal", goal, enabled, limit)
        if len(first) != 1:
            raise QueryError(f"start has {len(first)} rows; give one point, or use find_paths.")
        if first[0] < 0:
            gaps = np.linalg.norm(goals - origin, axis=1)
            return self._path("off_surface", _NO_GOALS, 0.0, int(gaps.argmin()), float(gaps.min()))
        end, visits = explore(self._points, enabled, self._arcs, int(first[0]), lasts[lasts >= 0])
        if is_complete := end >= 0:
            gaps = np.where(lasts == end, np.linalg.norm(goals - self._points[end], axis=1), math.inf)
        else:
            gaps, lasts = nearest_among(self._points, np.flatnonzero(visits["is_closed"]), goals)
            end = int(lasts[gaps.argmin()])
        status: Status = "complete" if is_complete else "partial"
        return self._path(status, trace(visits, end), float(visits[end]["cost"]), int(gaps.argmin()), float(gaps.min()))

    def find_paths(self, starts: ArrayLike, goals: ArrayLike, *, snap: float | None = None) -> Paths:
        """`find_path` for (n, 3) starts and goals. Either may be one position that all routes share."""
        first, last = checked_points("starts", starts, allow_one=True), checked_points("goals", goals, allow_one=True)
        return PlainPaths(self.find_path(start, goal, snap=snap) for start, goal in paired(first, last))

    def reachable(self, start: ArrayLike, goal: ArrayLike, *, snap: float | None = None) -> bool:
        """Whether `find_path` is complete. Edges may be one-way, so this does search."""
        return self.find_path(start, goal, snap=snap).complete

    def __repr__(self) -> str:
        return f"<WaypointGraph: {len(self._points)} points, {len(self._edges)} edges>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_changing", "_tree")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An array that comes out of a pickle may be read-only, for which the kernels would compile again."""
        vars(self).update(copy.deepcopy(state), _changing=threading.Lock())

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self._points)

    def _switch(self, points: ArrayLike, is_on: bool) -> None:
        indices = checked_indices("points", points, len(self._points), "points")
        with self._changing:
            changed = self._enabled.copy()
            changed[indices] = is_on
            self._revision += not np.array_equal(changed, self._enabled)
            self._enabled = changed

    def _ends(self, name: str, given: ArrayLike, enabled: Flags, limit: float) -> tuple[Floats, Ints]:
        """(n, 3) positions, and the point that each snaps to, or -1."""
        if isinstance(given, int | np.integer) and not isinstance(given, bool):
            if not 0 <= given < len(self._points):
                raise QueryError(f"{name} is {given}; there are {len(self._points)} points, numbered from 0.")
            return self._points[given][None], np.array([given if enabled[given] else -1], np.int32)
        positions = checked_points(name, given, allow_one=True).reshape(-1, 3)
        if not len(positions):
            raise QueryError(f"{name} has no rows; give a place, or the index of a point.")
        distances, indices = nearest_allowed(self._tree, enabled, positions)
        return positions, np.where(distances <= limit, indices, np.int32(-1))

    def _closest(self, positions: Floats, allowed: Flags, reachable_from: ArrayLike | None) -> tuple[Floats, Ints]:
        if reachable_from is not None:
            origin = self._ends("reachable_from", reachable_from, allowed, math.inf)[1]
            if len(origin) != 1 or origin[0] < 0:
                raise QueryError("reachable_from must be one place, or the index of a point that is switched on.")
            allowed = explore(self._points, allowed, self._arcs, int(origin[0]), _NO_GOALS)[1]["is_closed"]
        distances, indices = nearest_allowed(self._tree, allowed, positions)
        if (indices < 0).any():
            raise QueryError("Every point of the graph is switched off. Enable one.")
        return distances, indices

    def _path(self, status: Status, route: Ints, cost: float, goal: int, gap: float) -> Path:
        points = self._points[route]
        plan_length = float(np.linalg.norm(np.diff(to_z_up(points, self._up)[:, :2], axis=0), axis=1).sum())
        figures: dict[str, Any] = {"plan_length": plan_length, "cost": cost, "goal_index": goal, "goal_distance": gap}
        return PlainPath(status, points, route, watcher=_GraphPathValidity(self), **figures)


class _GraphPathValidity:
    def __init__(self, graph: WaypointGraph) -> None:
        self._graph = graph

    def is_valid(self, path: Path) -> bool:
        return bool(self._graph.enabled[path.polygons].all())


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view, since a kernel would be compiled again for an array that is itself read-only."""
    return read_only(array.view())
