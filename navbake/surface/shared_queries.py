"""The public queries that meshes and grids share. Each checks its arguments, takes the lock, and asks `WalkQueries`."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.geometry.up_axis import from_z_up
from navbake.queries.arguments import (
    checked_generator,
    checked_length,
    checked_limit,
    checked_point,
    checked_points,
    lifted_pairs,
    off_surface,
    paired,
)
from navbake.queries.batches import EDGE_KINDS, BoundaryEdges, Rays
from navbake.queries.path import Path
from navbake.settings import Up, checked_count
from navbake.support.arrays import Floats
from navbake.support.lock import ReadWriteLock
from navbake.support.warn import warn
from navbake.surface.flee import flee
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.random_points import points_anywhere, points_near
from navbake.surface.walk_queries import WalkQueries
from navbake.surface.widest import BodyRange, widest_path

_ALL_AXES = slice(3)
_XY_AXES = {"y": slice(0, 3, 2), "z": slice(0, 2)}


class SharedQueries(ABC):
    """Part of `Surface`. `avoid`, `snap` and `radius` are as for `find_path`."""

    _lock: ReadWriteLock

    @property
    @abstractmethod
    def up(self) -> Up: ...

    def distances(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats:
        """(n, m): the `cost` of `find_path` from each start to each goal, or infinity if that is not complete."""
        first, last = self._rows("starts", starts)[0].reshape(-1, 3), self._rows("goals", goals)[0].reshape(-1, 3)
        with self._lock:
            return self._walk(checked_filter(costs, avoid), snap, radius).distances(first, last)

    def widest_path(
        self, start: ArrayLike, goal: ArrayLike, *, costs: Costs = None, avoid: Avoid = None, snap: float | None = None
    ) -> Path:
        """The path of the widest body that gets through, whose radius is the path's `max_radius`.

        On a mesh that is at most the bake's `max_radius`. If no body gets through, it is the narrowest one's path, with
        a `max_radius` of 0.
        """
        (first, axes), last = self._point("start", start), self._point("goal", goal)[0]
        with self._lock:
            bodies = self._bodies(snap)
            if bodies.least == bodies.most:
                warn("This mesh answers for one radius, so that is the widest. Bake it with a max_radius.")
            return widest_path(bodies, checked_filter(costs, avoid), np.array([first, last]), axes != _ALL_AXES)

    def flee(
        self,
        start: ArrayLike,
        threats: ArrayLike,
        distance: float,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Path:
        """A path no longer than `distance`, to the place that is the longest walk from the nearest of the threats.

        It goes by length, and ignores costs. A threat that is off the surface stands on the ground closest to it.
        """
        (first, axes), others = self._point("start", start), self._rows("threats", threats)[0].reshape(-1, 3)
        distance, query_filter = checked_length("distance", distance), _by_length(avoid)
        with self._lock:
            return flee(self._walk(query_filter, snap, radius), first, others, distance, axes != _ALL_AXES)

    def random_points(
        self,
        n: int,
        seed: int | np.random.Generator | None = 0,
        reachable_from: ArrayLike | None = None,
        *,
        near: ArrayLike | None = None,
        within: float | None = None,
        island: int | None = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats:
        """(n, 3) points, uniform by area in plan. A seed always gives the same; a Generator or None gives new ones.

        Each keyword narrows the ground: to what has a path from `reachable_from`, is `within` a walk of `near`, is on
        an `island`, or is not avoided.
        """
        count, generator = checked_count("n", n, 0, QueryError), checked_generator("seed", seed)
        island = None if island is None else checked_count("island", island, 0, QueryError)
        origin, axes = (None, _ALL_AXES) if reachable_from is None else self._point("reachable_from", reachable_from)
        around = self._around(near, within)
        with self._lock:
            if around is None:
                walk = self._walk(checked_filter(None, avoid), snap, radius)
                return _with_axes(points_anywhere(walk, generator, count, origin, island), axes)
            (centre, axes, limit), walk = around, self._walk(_by_length(avoid), snap, radius)
            return _with_axes(points_near(walk, generator, count, centre, limit, origin, island), axes)

    def raycasts(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Rays:
        """`raycast` for (n, 3) starts and ends, on every core. Either may be one point that all rays share."""
        first, last, axes = self._segments(starts, ends)
        with self._lock:
            rays = self._walk(checked_filter(None, avoid), snap, radius).raycasts(first, last)
        return Rays(rays.clear, _with_axes(rays.points, axes), _with_axes(rays.normals, axes), rays.fractions)

    def slides(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats:
        """`slide` for (n, 3) starts and ends, on every core. Either may be one point that all moves share."""
        first, last, axes = self._segments(starts, ends)
        with self._lock:
            points = self._walk(checked_filter(None, avoid), snap, radius).slides(first, last)
        for row in np.flatnonzero(np.isnan(points[:, 0]))[:1]:
            raise off_surface(f"starts[{row}]", first[row, axes])
        return _with_axes(points, axes)

    def wall_distances(
        self, points: ArrayLike, *, avoid: Avoid = None, snap: float | None = None, radius: float | None = None
    ) -> Floats:
        """The `wall_distance` of each of (n, 3) points, on every core."""
        asked = self._rows("points", points)[0].reshape(-1, 3)
        with self._lock:
            return self._walk(checked_filter(None, avoid), snap, radius).wall_distances(asked)

    def boundary_edges(
        self,
        near: ArrayLike | None = None,
        within: float | None = None,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> BoundaryEdges:
        """The edges of the ground: all of them, or those that come `within` a distance of `near` in plan.

        Those are on ground that is joined to `near` within that distance, so another floor or room has none.
        """
        around = self._around(near, within)
        with self._lock:
            walk = self._walk(checked_filter(None, avoid), snap, radius)
            if around is None:
                edges, axes = walk.boundary_edges(None, math.inf), _ALL_AXES
            else:
                centre, axes = walk.locate(around[0][None]), around[1]
                if np.isnan(centre[0, 0]):
                    raise off_surface("near", around[0][axes])
                edges = walk.boundary_edges(centre[0], around[2])
        x, y, _ = (edges["b"] - edges["a"]).T
        normals = np.column_stack([0.0 - y, x, np.zeros_like(x)]) / np.hypot(x, y)[:, None]
        segments = from_z_up(np.stack([edges["a"], edges["b"]], axis=1), self.up)
        normals = from_z_up(normals, self.up)
        return BoundaryEdges(_with_axes(segments, axes), _with_axes(normals, axes), EDGE_KINDS[edges["kind"]])

    @abstractmethod
    def _walk(self, query_filter: QueryFilter, snap: float | None, radius: float | None) -> WalkQueries:
        """The ground for one body. It checks its arguments. The caller holds the lock."""

    @abstractmethod
    def _bodies(self, snap: float | None) -> BodyRange:
        """The radii that `widest_path` tries. The caller holds the lock."""

    def _pairs_in_3d(self, pairs: Floats) -> Floats | None:
        """Plan pairs as points, on a surface that takes pairs."""
        return None

    def _point(self, name: str, value: ArrayLike) -> tuple[Floats, slice]:
        """One checked point, and the axes that it was given with."""
        lifted, in_pairs = lifted_pairs(value, self._pairs_in_3d)
        return np.array(checked_point(name, lifted)), _XY_AXES[self.up] if in_pairs else _ALL_AXES

    def _rows(self, name: str, value: ArrayLike) -> tuple[Floats, slice]:
        """The same for (n, 3) points, or one bare point."""
        lifted, in_pairs = lifted_pairs(value, self._pairs_in_3d)
        return checked_points(name, lifted, allow_one=True), _XY_AXES[self.up] if in_pairs else _ALL_AXES

    def _segments(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Floats, Floats, slice]:
        (first, axes), last = self._rows("starts", starts), self._rows("ends", ends)[0]
        if first.ndim == 1 or first.shape != last.shape:
            first, last = np.array(paired(first, last, "ends").transpose(1, 0, 2), order="C")
        return first, last, axes

    def _around(self, near: ArrayLike | None, within: float | None) -> tuple[Floats, slice, float] | None:
        if near is None and within is None:
            return None
        if near is None or within is None:
            raise QueryError("near and within go together: give a point and a distance from it, or neither.")
        return *self._point("near", near), checked_limit("within", within)


def _by_length(avoid: Avoid) -> QueryFilter:
    return checked_filter(None, avoid)._replace(ignores_costs=True)


def _with_axes(points: Floats, axes: slice) -> Floats:
    return np.ascontiguousarray(points[..., axes])


def bodies_of(surface: SharedQueries, snap: float | None) -> BodyRange:
    return surface._bodies(snap)  # noqa: SLF001
