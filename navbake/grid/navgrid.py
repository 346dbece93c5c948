"""`NavGrid` and its queries."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.formats.export_job import Exported
from navbake.formats.exporters import PICTURE_FORMATS, export
from navbake.formats.nav.grid import write_grid
from navbake.geometry.vectors import Pair
from navbake.grid.base import GridBase
from navbake.grid.filtered_grid import FilteredGrid, GridLocations
from navbake.grid.flow_field import GridField
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.raycast import cast_ray, nearest_wall, slide
from navbake.grid.router import METHODS, GridRouter, Method
from navbake.grid.stats import GridStats, measure
from navbake.grid.to_mesh import mesh_of_cells
from navbake.navmesh.navmesh import NavMesh
from navbake.queries.arguments import checked_length, off_surface, paired
from navbake.queries.hit import Hit, Ray
from navbake.queries.path import Path, Paths, PlainPaths
from navbake.settings import checked_choice, checked_count
from navbake.support.arrays import Floats, Ints
from navbake.support.atomic_write import FilePath
from navbake.support.threads import in_chunks
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import Avoid, Costs

_ROUTES_PER_THREAD = 16
_NO_GROUND = "The grid has no ground: every cell is closed. Open one, or remove an obstacle."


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
            return measure(self._filtered())

    def closest_point(self, point: ArrayLike, reachable_from: ArrayLike | None = None) -> Hit:
        """The nearest point of an open cell, however far. The hit's `polygon` is that cell: row * columns + column."""
        asked, is_2d = self._frame.checked_point("point", point)
        with self._lock:
            filtered = self._filtered()
            found, (_, nodes) = self._closest(filtered, asked[None], reachable_from)
            island = int(filtered.islands_of(nodes)[0])
        row, column = divmod(int(nodes[0]), filtered.arrays.width)
        cell, point = (row - 1) * self.shape[1] + column - 1, self._frame.to_3d(found[0])
        return Hit(found[0] if is_2d else point, math.dist(asked, point), island, cell)

    def closest_points(self, points: ArrayLike, reachable_from: ArrayLike | None = None) -> Floats:
        asked, is_2d = self._frame.checked_points("points", points)
        with self._lock:
            found = self._closest(self._filtered(), asked, reachable_from)[0]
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
        method: Method = "smooth",
    ) -> Path:
        """A path to the goal, or to the cheapest of several; if there is none, to the nearest point that has one.

        "astar" is the cheapest from cell to cell, "smooth" adds string pulling, and "theta" also runs Theta*.
        A body of the `radius` fits along all of it. `costs` and `avoid` take names of terrain, areas and links.
        """
        points, is_2d = self._start_and_goals(start, goal)
        snap, method = _checked_snap(snap), checked_choice("method", method, METHODS, QueryError)
        with self._lock:
            return self._router.route(self._filtered(costs, avoid, radius), points, snap, method, is_2d)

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
        first, is_2d = self._frame.checked_points("starts", starts, allow_one=True)
        ends = paired(first, self._frame.checked_points("goals", goals, allow_one=True)[0])
        snap, method, found = _checked_snap(snap), checked_choice("method", method, METHODS, QueryError), {}
        with self._lock:
            filtered, router = self._filtered(costs, avoid, radius), self._router

            def work(rows: slice) -> None:
                found[rows.start] = [router.route(filtered, points, snap, method, is_2d) for points in ends[rows]]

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
        self, start: ArrayLike, end: ArrayLike, *, snap: float | None = None, radius: float | None = None
    ) -> Ray:
        """Walks straight from where the start stands, by the line of sight that paths use. It ignores costs."""
        frame = self._frame
        (start, is_2d), end = frame.checked_point("start", start), frame.checked_point("end", end)[0]
        with self._lock:
            filtered, snap = self._filtered(radius=radius), _checked_snap(snap)
            if (first := _locate_one(filtered, start, snap)) is None:
                point = start[frame.xy_axes] if is_2d else start
                return Ray(False, point, np.zeros_like(point), 0.0)
            last = _ray_end(filtered, end)
            arrives, stop, normal = cast_ray(filtered.arrays, first, last)
        fraction = 1.0 if arrives else math.dist(first, stop) / math.dist(first, last)
        point, facing = frame.unrounded(frame.to_xy(np.array(stop)), end[frame.xy_axes]), np.array(normal)
        if not is_2d:
            point, facing = frame.to_3d(point), frame.to_3d(facing, 0.0)
        return Ray(arrives and bool(filtered.within_height(end[None], snap)[0]), point, facing, fraction)

    def slide(self, start: ArrayLike, end: ArrayLike, *, snap: float | None = None) -> Floats:
        """Where a point gets to that heads for the end, and slides along walls while that brings it nearer."""
        frame = self._frame
        (start, is_2d), end = frame.checked_point("start", start), frame.checked_point("end", end)[0]
        with self._lock:
            filtered = self._filtered()
            if (first := _locate_one(filtered, start, _checked_snap(snap))) is None:
                raise off_surface("start", start)
            stop = slide(filtered.arrays, first, _ray_end(filtered, end))
        xy = frame.unrounded(frame.to_xy(np.array(stop)), end[frame.xy_axes])
        return xy if is_2d else frame.to_3d(xy)

    def wall_distance(self, point: ArrayLike, *, snap: float | None = None) -> float:
        """How far it is to a closed cell, or to the edge of the grid. Off the surface, 0."""
        asked = self._frame.checked_point("point", point)[0]
        with self._lock:
            filtered = self._filtered()
            located = _locate_one(filtered, asked, _checked_snap(snap))
            distance = 0.0 if located is None else nearest_wall(filtered.arrays, located)[0]
        return distance * self.cell_size if distance > 2 * self._frame.skin else 0.0

    def random_points(self, n: int, seed: int = 0, reachable_from: ArrayLike | None = None) -> Floats:
        """(n, 3) points, uniform over the open cells; pairs if `reachable_from` is one."""
        count, generator = (
            checked_count("n", n, 0, QueryError),
            np.random.default_rng(checked_count("seed", seed, 0, QueryError)),
        )
        with self._lock:
            filtered = self._filtered()
            labels, is_2d = self._reachable_labels(filtered, reachable_from)
            cells = np.flatnonzero(filtered.lattice.flags if labels is None else np.isin(filtered.labels, labels))
        if not len(cells):
            raise QueryError(_NO_GROUND)
        draws, skin = generator.random((count, 3)), self._frame.skin
        centres = filtered.node_coords(cells[(draws[:, 0] * len(cells)).astype(np.int64)])
        return self._frame.to_level(centres + (draws[:, 1:] - 0.5) * (1 - 2 * skin), is_2d)

    def save(self, path: FilePath) -> None:
        """Writes a .nav file for `load`, with the obstacles, areas and links. If it fails, an old file stays whole."""
        write_grid(path, self._contents())

    def export(self, path: FilePath, format: str | None = None, **options: object) -> Exported:
        """Writes a picture of the grid, or `to_mesh()` for other programs. The format comes from the suffix."""
        with self._lock:
            is_picture = str(path if format is None else format).lower().rpartition(".")[2] in PICTURE_FORMATS
            return export(self if is_picture else self.to_mesh(), path, format, options)

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<NavGrid: {rows} rows by {columns} columns of {self.cell_size:g}, {self.up.upper()} up>"

    @cached_property
    def _router(self) -> GridRouter:
        return GridRouter(self._backend)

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

    def _reachable_labels(self, filtered: FilteredGrid, origin: ArrayLike | None) -> tuple[list[int] | None, bool]:
        if origin is None:
            return None, False
        point, is_2d = self._frame.checked_point("reachable_from", origin)
        node = filtered.locate(point[None], None).nodes[0]
        if node == NO_NODE:
            raise off_surface("reachable_from", point)
        return filtered.reachable_labels(node), is_2d

    def _closest(
        self, filtered: FilteredGrid, points: Floats, reachable_from: ArrayLike | None
    ) -> tuple[Floats, GridLocations]:
        """The closest points as plan pairs, and as grid locations."""
        frame, labels = self._frame, self._reachable_labels(filtered, reachable_from)[0]
        if len(points) and filtered.factor_range[0] == math.inf:
            raise QueryError(_NO_GROUND)
        found = filtered.closest(frame.to_grid(points), labels=labels)
        return frame.unrounded(frame.to_xy(found.coords), points[:, frame.xy_axes]), found


def _locate_one(filtered: FilteredGrid, point: Floats, snap: float | None) -> Pair | None:
    coords, nodes = filtered.locate(point[None], snap)
    return None if nodes[0] == NO_NODE else (float(coords[0, 0]), float(coords[0, 1]))


def _ray_end(filtered: FilteredGrid, end: Floats) -> Pair:
    """Its grid coordinates. An end exactly on the edge of the ground is moved inside, as a start is."""
    x, y = filtered.closest(filtered.frame.to_grid(end[None]), 0.0).coords[0].tolist()
    return x, y


def _checked_snap(snap: float | None) -> float | None:
    return None if snap is None else checked_length("snap", snap)
