"""`NavGrid` and its queries."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.formats.export_job import Exported
from navbake.formats.exporters import GRID_FORMATS, export, notebook_picture
from navbake.formats.nav.grid import write_grid
from navbake.grid.base import GridBase
from navbake.grid.flow_field import GridField
from navbake.grid.router import METHODS, ROUTES_PER_THREAD, GridRouter, Method
from navbake.grid.stats import GridStats, measure
from navbake.grid.to_mesh import mesh_of_cells
from navbake.grid.walk_queries import GridWalkQueries
from navbake.navmesh.navmesh import NavMesh
from navbake.queries.arguments import checked_length, off_surface, paired
from navbake.queries.hit import Hit, Ray
from navbake.queries.path import Path, Paths, PlainPaths
from navbake.settings import checked_choice
from navbake.support.arrays import Floats, Ints
from navbake.support.atomic_write import FilePath
from navbake.support.threads import in_chunks
from navbake.surface.feature_rows import feature_rows
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.reshape import all_off_walls, off_walls
from navbake.surface.widest import BodyRange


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
            return mesh_of_cells(self._filtered(), self._backend.specs())

    def stats(self) -> GridStats:
        with self._lock:
            stats = measure(np.isfinite(self.prices()), self._frame, self.diagonal, self.terrain_names)
            attached = [link.attached for link in self.links.added()]
            return replace(stats, **feature_rows(self._backend.specs(), attached))

    def closest_point(
        self,
        point: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Hit:
        """The nearest point of an open cell, however far. The hit's `polygon` is that cell: row * columns + column."""
        asked, is_2d = self._frame.checked_point("point", point)
        with self._lock:
            walk, whole = self._walk(checked_filter(None, avoid), None, radius), self._filtered()
            found, (coords, nodes) = walk.nearest(asked[None], self._origin(reachable_from))
            nodes = whole.closest(coords).nodes if radius else nodes  # A wide body has nodes of its own.
            island, zones = int(whole.islands_of(nodes)[0]), whole.overlays.zones()
        row, column = divmod(int(nodes[0]), whole.arrays.width)
        cell, point = (row - 1) * self.shape[1] + column - 1, self._frame.to_3d(found[0])
        normal, areas = np.eye(3)[self._frame.height_axis], zones.areas_at(cell)
        return Hit(found[0] if is_2d else point, math.dist(asked, point), island, cell, normal, areas)

    def closest_points(
        self,
        points: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Floats:
        asked, is_2d = self._frame.checked_points("points", points)
        with self._lock:
            found = self._walk(checked_filter(None, avoid), None, radius).nearest(asked, self._origin(reachable_from))[
                0
            ]
        return found if is_2d else self._frame.to_3d(found)

    def islands_at(self, points: ArrayLike, *, snap: float | None = None) -> Ints:
        """The island that each point stands on, or -1 where it is off the surface. Links join no islands."""
        asked = self._frame.checked_points("points", points)[0]
        with self._lock:
            filtered = self._filtered()
            return filtered.islands_of(filtered.locate(asked, _checked_snap(snap)).nodes)

    def find_path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
        method: Method = "smooth",
    ) -> Path:
        """A path to the goal, or to the cheapest of several; if there is none, to the nearest point that has one.

        "astar" is the cheapest from cell to cell, "smooth" adds string pulling, and "theta" also runs Theta*.
        A body of the `radius` fits along all of it. `costs` and `avoid` take names of terrain, areas and links.
        """
        points, is_2d = self._start_and_goals(start, goal)
        snap, method = _checked_snap(snap), checked_choice("method", method, METHODS, QueryError)
        with self._lock:
            filtered = self._filtered(costs, avoid, radius)
            path = self._router.route(filtered, points, snap, method, is_2d)
            return path if margin is None else off_walls(self._router.walk(filtered), path, margin)

    def find_paths(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
        method: Method = "smooth",
    ) -> Paths:
        """`find_path` for rows of starts and goals, on every core. Either may be one point that all routes share."""
        first, is_2d = self._frame.checked_points("starts", starts, allow_one=True)
        ends = paired(first, self._frame.checked_points("goals", goals, allow_one=True)[0])
        snap, method, found = _checked_snap(snap), checked_choice("method", method, METHODS, QueryError), {}
        with self._lock:
            filtered, router = self._filtered(costs, avoid, radius), self._router

            def work(rows: slice) -> None:
                found[rows.start] = [router.route(filtered, points, snap, method, is_2d) for points in ends[rows]]

            in_chunks(len(ends), ROUTES_PER_THREAD, work)
            paths = PlainPaths(path for row in sorted(found) for path in found[row])
            return paths if margin is None else all_off_walls(router.walk(filtered), paths, margin)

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
        points = self._start_and_goals(start, goal)[0]
        with self._lock:
            return self._router.reachable(self._filtered(costs, avoid, radius), points, _checked_snap(snap))

    def flow_field(
        self,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        max_cost: float | None = None,
    ) -> FlowField:
        """The direction to the cheapest goal from everywhere, in one search.

        Where the cost is over `max_cost` no goal counts as reachable, and nothing is searched. The other keywords are
        as for `find_path`.
        """
        with self._lock:
            return GridField(self, goals, self._filtered(costs, avoid, radius), _checked_snap(snap), max_cost)

    def raycast(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Ray:
        """Walks straight from where the start stands, by the line of sight that paths use. It ignores costs."""
        (first, is_2d), last = self._frame.checked_point("start", start), self._frame.checked_point("end", end)[0]
        with self._lock:
            rays = self._walk(checked_filter(None, avoid), snap, radius).raycasts(first[None], last[None])
        axes = self._frame.xy_axes if is_2d else slice(3)
        return Ray(bool(rays.clear[0]), rays.points[0, axes], rays.normals[0, axes], float(rays.fractions[0]))

    def slide(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats:
        """Where a body gets to that heads for the end, and slides along walls while that brings it nearer.

        It ends no farther from the start than the end is.
        """
        (first, is_2d), last = self._frame.checked_point("start", start), self._frame.checked_point("end", end)[0]
        with self._lock:
            point: Floats = self._walk(checked_filter(None, avoid), snap, radius).slides(first[None], last[None])[0]
        if math.isnan(point[0]):
            raise off_surface("start", first)
        return point[self._frame.xy_axes] if is_2d else point

    def wall_distance(
        self, point: ArrayLike, *, avoid: Avoid = None, snap: float | None = None, radius: float | None = None
    ) -> float:
        """How far the body can move before it touches a closed cell, or the edge of the grid. Off the surface, 0."""
        asked = self._frame.checked_point("point", point)[0]
        with self._lock:
            return float(self._walk(checked_filter(None, avoid), snap, radius).wall_distances(asked[None])[0])

    def save(self, path: FilePath) -> None:
        """Writes a .nav file for `load`, with the obstacles, areas and links. If it fails, an old file stays whole."""
        with self._lock:
            contents = self._contents()
            stats = self.stats() if contents.specs else None
        write_grid(path, contents, stats)

    def export(self, path: FilePath, format: str | None = None, **options: object) -> Exported:
        """Writes a picture or a ROS map of the grid, or else `to_mesh()`. The format comes from the suffix."""
        with self._lock:
            has_cells = str(path if format is None else format).lower().rpartition(".")[2] in GRID_FORMATS
            return export(self if has_cells else self.to_mesh(), path, format, options)

    def _repr_png_(self) -> bytes:
        return notebook_picture(self)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<NavGrid: {rows} rows by {columns} columns of {self.cell_size:g}, {self.up.upper()} up>"

    @cached_property
    def _router(self) -> GridRouter:
        return GridRouter(self._backend, GridWalkQueries)

    def _witness_path(self, start: ArrayLike, goal: ArrayLike, **options: Any) -> Path:
        """Unsmoothed for a wide body, since its shortcuts may pass slanted gaps that no search would find again."""
        is_wide = (options["radius"] or 0.0) > self.cell_size / 2
        return self.find_path(start, goal, method="astar" if is_wide else "smooth", **options)

    def _start_and_goals(self, start: ArrayLike, goal: ArrayLike) -> tuple[Floats, bool]:
        """The start and then the goals, (n, 3); and whether the start was a pair."""
        first, is_2d = self._frame.checked_point("start", start)
        goals = self._frame.checked_points("goal", goal, allow_one=True)[0].reshape(-1, 3)
        if not len(goals):
            raise QueryError("goal has no rows; give one point, or rows of points to reach the cheapest of.")
        return np.concatenate([first[None], goals]), is_2d

    def _bodies(self, snap: float | None) -> BodyRange:
        return BodyRange(0.0, min(self.shape) * self.cell_size / 2, lambda each, radius: self._walk(each, snap, radius))

    def _walk(self, query_filter: QueryFilter, snap: float | None, radius: float | None) -> GridWalkQueries:
        return GridWalkQueries(
            self._backend, self._router, self._filtered_by(query_filter, radius), _checked_snap(snap)
        )

    def _pairs_in_3d(self, pairs: Floats) -> Floats:
        return self._frame.to_3d(pairs)

    def _origin(self, reachable_from: ArrayLike | None) -> Floats | None:
        return None if reachable_from is None else self._frame.checked_point("reachable_from", reachable_from)[0]


def _checked_snap(snap: float | None) -> float | None:
    return None if snap is None else checked_length("snap", snap)
