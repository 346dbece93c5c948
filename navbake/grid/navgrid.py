"""The grid, as users see it."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.formats.exporters import Exported, export
from navbake.formats.nav.grid import write_grid
from navbake.grid import straight
from navbake.grid.base import GridBase
from navbake.grid.filtered_grid import Standing, View
from navbake.grid.flow_field import GridField
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.router import Method, Router, checked_method
from navbake.grid.stats import GridStats, measure
from navbake.grid.to_mesh import mesh_of_cells
from navbake.navmesh.navmesh import NavMesh
from navbake.queries.arguments import checked_count, checked_length, off_surface, paired
from navbake.queries.hit import Hit, Ray
from navbake.queries.path import Path, Paths, PlainPaths
from navbake.support.arrays import Floats, Ints
from navbake.support.atomic_write import FilePath
from navbake.support.threads import in_chunks
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import Avoid, Costs

_ROUTES_PER_THREAD = 16
_NO_GROUND = "The grid has no ground: every cell is closed. Open one, or remove an obstacle."
_PICTURES = ("png", "svg", "html")


class NavGrid(GridBase):
    """Flat ground of square cells. `walkable[row, column]` has columns along x, and rows along z (y if Z is up).

    `origin` is the centre of cell (0, 0). `costs` is a number, or one for each cell. `terrain` is a name for each
    cell, or a mask for each name. Every query also takes plan pairs, and then answers in pairs.
    """

    @classmethod
    def from_mesh(cls, mesh: NavMesh, cell_size: float, floor: float | None = None) -> "NavGrid":
        """The cells whose centres are on one floor of a mesh, with its areas and links. `floor` is its height."""
        from navbake.grid.from_mesh import cells_of_floor  # It loads shapely.

        return cls(**cells_of_floor(mesh, cell_size, floor))

    def to_mesh(self) -> NavMesh:
        """A mesh of the cells that are open now, with the links, and with costs and terrain as areas."""
        with self._lock:
            return mesh_of_cells(self._view(), self._backend.specs())

    def stats(self) -> GridStats:
        with self._lock:
            return measure(self._view())

    def closest_point(self, point: ArrayLike, reachable_from: ArrayLike | None = None) -> Hit:
        """The nearest point of an open cell, however far. The hit's `polygon` is that cell: row * columns + column."""
        asked, in_pairs = self._frame.point("point", point)
        with self._lock:
            view = self._view()
            found, (_, nodes) = self._closest(view, asked[None], reachable_from)
            island = int(view.islands_of(nodes)[0])
        row, column = divmod(int(nodes[0]), view.board.width)
        cell, point = (row - 1) * self.shape[1] + column - 1, self._frame.lifted(found[0])
        return Hit(found[0] if in_pairs else point, math.dist(asked, point), island, cell)

    def closest_points(self, points: ArrayLike, reachable_from: ArrayLike | None = None) -> Floats:
        asked, in_pairs = self._frame.points("points", points)
        with self._lock:
            found = self._closest(self._view(), asked, reachable_from)[0]
        return found if in_pairs else self._frame.lifted(found)

    def islands_at(self, points: ArrayLike, *, snap: float | None = None) -> Ints:
        """The island that each point stands on, or -1 where it is off the surface. Links join no islands."""
        asked = self._frame.points("points", points)[0]
        with self._lock:
            view = self._view()
            return view.islands_of(view.standing(asked, _checked_snap(snap)).nodes)

    def find_path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        method: Method = "smooth",
    ) -> Path:
        """A path to the goal, or to the cheapest of several; if there is none, to the nearest place that has one.

        "astar" is the cheapest from cell to cell, "smooth" pulls that taut, and "theta" also searches at any angle.
        A body of the `radius` fits along all of it. `costs` and `avoid` take names of terrain, areas and links.
        """
        points, in_pairs = self._ends(start, goal)
        snap, method = _checked_snap(snap), checked_method(method)
        with self._lock:
            return self._router.route(self._view(costs, avoid, radius), points, snap, method, in_pairs)

    def find_paths(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        method: Method = "smooth",
    ) -> Paths:
        """`find_path` for rows of starts and goals, on every core. Either may be one point that all routes share."""
        first, in_pairs = self._frame.points("starts", starts, allow_one=True)
        ends = paired(first, self._frame.points("goals", goals, allow_one=True)[0])
        snap, method, found = _checked_snap(snap), checked_method(method), {}
        with self._lock:
            view, router = self._view(costs, avoid, radius), self._router

            def work(rows: slice) -> None:
                found[rows.start] = [router.route(view, points, snap, method, in_pairs) for points in ends[rows]]

            in_chunks(len(ends), _ROUTES_PER_THREAD, work)
        return PlainPaths(path for row in sorted(found) for path in found[row])

    def reachable(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> bool:
        """Whether `find_path` would be complete. It searches for no path."""
        points = self._ends(start, goal)[0]
        with self._lock:
            return self._router.reachable(self._view(costs, avoid, radius), points, _checked_snap(snap))

    def flow_field(
        self,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> FlowField:
        """The way to the cheapest of the goals from everywhere, in one search. Keywords are as for `find_path`."""
        with self._lock:
            return GridField(self, self._backend, goals, self._view(costs, avoid, radius), _checked_snap(snap))

    def raycast(
        self, start: ArrayLike, end: ArrayLike, *, snap: float | None = None, radius: float | None = None
    ) -> Ray:
        """Walks straight from where the start stands, by the line of sight that paths use. It ignores costs."""
        (first, in_pairs), last = self._frame.point("start", start), self._frame.point("end", end)[0]
        with self._lock:
            return straight.cast_ray(self._view(radius=radius), first, last, _checked_snap(snap), in_pairs)

    def slide(self, start: ArrayLike, end: ArrayLike, *, snap: float | None = None) -> Floats:
        """Where a point gets to that heads for the end, and slides along walls while that brings it nearer."""
        (first, in_pairs), last = self._frame.point("start", start), self._frame.point("end", end)[0]
        with self._lock:
            found = straight.slide(self._view(), first, last, _checked_snap(snap), in_pairs)
        if found is None:
            raise off_surface("start", first)
        return found

    def wall_distance(self, point: ArrayLike, *, snap: float | None = None) -> float:
        """How far it is to a closed cell, or to the edge of the grid. Off the surface, 0."""
        asked = self._frame.point("point", point)[0]
        with self._lock:
            return straight.wall_distance(self._view(), asked, _checked_snap(snap))

    def random_points(self, n: int, seed: int = 0, reachable_from: ArrayLike | None = None) -> Floats:
        """(n, 3) points, uniform over the open cells; pairs if `reachable_from` is one."""
        count, generator = checked_count("n", n), np.random.default_rng(checked_count("seed", seed))
        with self._lock:
            view = self._view()
            labels, in_pairs = self._labels_from(view, reachable_from)
            cells = np.flatnonzero(view.lattice.flags if labels is None else np.isin(view.labels, labels))
        if not len(cells):
            raise QueryError(_NO_GROUND)
        draws, skin = generator.random((count, 3)), self._frame.skin
        centres = view.centres(cells[(draws[:, 0] * len(cells)).astype(np.int64)])
        return self._frame.answer(centres + (draws[:, 1:] - 0.5) * (1 - 2 * skin), in_pairs)

    def save(self, path: FilePath) -> None:
        """Writes a .nav file for `load`, with the obstacles, areas and links. If it fails, an old file stays whole."""
        write_grid(path, self._saved())

    def export(self, path: FilePath, format: str | None = None, **options: object) -> Exported:
        """Writes a picture of the grid, or `to_mesh()` for other programs. The format comes from the suffix."""
        with self._lock:
            is_picture = str(path if format is None else format).lower().rpartition(".")[2] in _PICTURES
            return export(self if is_picture else self.to_mesh(), path, format, options)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<NavGrid: {rows} rows by {columns} columns of {self.cell_size:g}, {self.up.upper()} up>"

    @cached_property
    def _router(self) -> Router:
        return Router(self._backend, self._log)

    def _witness_path(self, start: ArrayLike, goal: ArrayLike, **options: Any) -> Path:
        """A wide body's shortcut may squeeze through a slanted gap that no search would take."""
        is_wide = (options["radius"] or 0.0) > self.cell_size / 2
        return self.find_path(start, goal, method="astar" if is_wide else "smooth", **options)

    def _ends(self, start: ArrayLike, goal: ArrayLike) -> tuple[Floats, bool]:
        """The start and then the goals, (n, 3); and whether the start was a pair."""
        first, in_pairs = self._frame.point("start", start)
        goals = self._frame.points("goal", goal, allow_one=True)[0].reshape(-1, 3)
        if not len(goals):
            raise QueryError("goal has no rows; give one point, or rows of points to reach the cheapest of.")
        return np.concatenate([first[None], goals]), in_pairs

    def _labels_from(self, view: View, origin: ArrayLike | None) -> tuple[list[int] | None, bool]:
        if origin is None:
            return None, False
        point, in_pairs = self._frame.point("reachable_from", origin)
        node = view.standing(point[None], None).nodes[0]
        if node == NO_NODE:
            raise off_surface("reachable_from", point)
        return view.labels_from(node), in_pairs

    def _closest(self, view: View, points: Floats, reachable_from: ArrayLike | None) -> tuple[Floats, Standing]:
        """The closest points as pairs, and as the kernels have them."""
        frame, labels = self._frame, self._labels_from(view, reachable_from)[0]
        if len(points) and view.price_range[0] == math.inf:
            raise QueryError(_NO_GROUND)
        found = view.closest(frame.spots(points[:, frame.plan]), labels=labels)
        return frame.unmoved(frame.pairs(found.spots), points[:, frame.plan]), found


def _checked_snap(snap: float | None) -> float | None:
    return None if snap is None else checked_length("snap", snap)
