"""`LocalQueries` on a grid."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from navbake.geometry.up_axis import to_z_up
from navbake.grid.backend import GridBackend
from navbake.grid.excluded import ways_out
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.boundary import flood_near, list_sides
from navbake.grid.kernels.raycast import GRID_RAY, cast_rays, fill_wall_distances, slide_all
from navbake.grid.kernels.retract import retract
from navbake.jit.records import Records, collect
from navbake.queries.batches import BOUNDARY_EDGE, Rays
from navbake.queries.retraction import RETRACTED, WantedRoom
from navbake.support.arrays import Flags, Floats, Longs
from navbake.support.threads import in_chunks

_ROWS_PER_THREAD = 2048


class GridLocalQueries:
    def __init__(self, backend: GridBackend, grid: FilteredGrid, snap: float | None) -> None:
        self._backend, self._grid, self._snap, self._frame = backend, grid, snap, grid.frame
        self.up = grid.frame.up

    def is_excluded(self, points: Floats) -> Flags:
        flags = np.zeros(len(points), bool)
        if self._grid.query_filter.avoid:
            flags[ways_out(self._grid, self._backend.on_any_ground, points, self._snap)["index"]] = True
        return flags

    def locate(self, points: Floats) -> Floats:
        found = np.full_like(points, math.nan)
        for _, rows, coords in self._placed(points):
            found[rows] = self._to_level(coords, points[rows])
        return found

    def raycasts(self, starts: Floats, ends: Floats) -> Rays:
        out = Rays(np.zeros(len(starts), bool), starts.copy(), np.zeros_like(starts), np.zeros(len(starts)))
        for grid, rows, coords in self._placed(starts):
            rays, last = np.empty(len(coords), GRID_RAY), ends[rows]
            _in_threads(cast_rays, grid, coords, _ray_ends(grid, last), rays)
            out.clear[rows], out.fractions[rows] = (
                rays["arrives"] & grid.within_height(last, self._snap),
                rays["fraction"],
            )
            out.points[rows], out.normals[rows] = (
                self._to_level(rays["stop"], last),
                self._frame.to_3d(rays["normal"], 0.0),
            )
        return out

    def slides(self, starts: Floats, ends: Floats) -> Floats:
        found = np.full_like(starts, math.nan)
        for grid, rows, coords in self._placed(starts):
            stops, last = np.empty_like(coords), ends[rows]
            _in_threads(slide_all, grid, coords, _ray_ends(grid, last), stops)
            found[rows] = self._to_level(stops, last)
        return found

    def wall_distances(self, points: Floats) -> Floats:
        found = np.zeros(len(points))
        for grid, rows, coords in self._placed(points):
            cells = np.empty(len(coords))
            _in_threads(fill_wall_distances, grid, coords, cells)
            found[rows] = cells * self._frame.cell_size * (cells > 2 * self._frame.skin)
        return found

    def boundary_edges(self, near: Floats | None, within: float) -> Records:
        grid, frame, centre, reach = self._grid, self._frame, None, within / self._frame.cell_size
        if near is None:
            corner, cells = (0, 0), grid.factors < math.inf
        else:
            grid, centre = next((each, coords[0]) for each, _, coords in self._placed(near[None]) if len(coords))
            corner, cells = _cells_near(grid, centre, reach + 2 * grid.arrays.radius)
        walkable = self._backend.overlays.cells.walkable
        edges = collect(list_sides, BOUNDARY_EDGE, 4 * sum(cells.shape), grid.arrays, walkable, corner, cells)
        if grid.arrays.radius > 0:
            from navbake.grid.inset import inset_edges  # It loads shapely.

            edges = inset_edges(edges, grid.factors, grid.arrays.radius, centre)
        if centre is not None:
            edges = edges[_distances_to(edges["a"][:, :2] - centre, edges["b"][:, :2] - centre) <= reach]
        a, b = (to_z_up(frame.to_level(edges[end][:, :2]), frame.up) for end in "ab")
        edges["a"], edges["b"] = (b, a) if frame.up == "y" else (a, b)  # With Y up, the rows run the other way.
        return edges

    def retract(self, starts: Floats, ends: Floats, rule: WantedRoom) -> Records:
        frame, out = self._frame, np.empty(len(starts), RETRACTED)
        start, end = ((x, y, 0.0) for x, y in frame.to_grid(np.array([rule.start, rule.end])).tolist())
        margin, start_room, end_room = (
            each / frame.cell_size for each in (rule.margin, rule.start_room, rule.end_room)
        )
        in_cells = WantedRoom(margin, start, start_room, end, end_room)
        retract(self._grid.arrays, frame.to_grid(starts), frame.to_grid(ends), in_cells, out)
        out["point"] = frame.to_level(out["point"][:, :2])
        return out

    def _placed(self, points: Floats) -> Iterator[tuple[FilteredGrid, Longs | slice, Floats]]:
        """The rows of the points that are on the surface, and their grid coordinates, for each grid that some stand on.

        From excluded ground a body moves as if none were excluded.
        """
        parts: list[tuple[FilteredGrid, Longs | slice]] = [(self._grid, slice(None))]
        if self._grid.query_filter.avoid and (is_excluded := self.is_excluded(points)).any():
            any_ground = self._backend.on_any_ground(self._grid)
            parts = [(self._grid, np.flatnonzero(~is_excluded)), (any_ground, np.flatnonzero(is_excluded))]
        for grid, rows in parts:
            coords, nodes = grid.locate(points[rows], self._snap)
            is_on = nodes != NO_NODE
            if grid.arrays.is_wide:  # It can slide into a nook from which no node is in sight.
                asked = self._frame.to_grid(points[rows])
                stays = grid.fits(asked) & grid.within_height(points[rows], self._snap)
                coords[stays], is_on[stays] = asked[stays], True
            if is_on.all():
                yield grid, rows, coords
            else:
                yield grid, np.arange(len(points))[rows][is_on], coords[is_on]

    def _to_level(self, coords: Floats, asked: Floats) -> Floats:
        frame = self._frame
        return frame.to_3d(frame.unrounded(frame.to_xy(coords), asked[:, frame.xy_axes]))


def _in_threads(fill: Callable[..., None], grid: FilteredGrid, *arrays: Records) -> None:
    if len(arrays[0]) <= _ROWS_PER_THREAD:
        fill(grid.arrays, *arrays)
    else:
        in_chunks(len(arrays[0]), _ROWS_PER_THREAD, lambda rows: fill(grid.arrays, *(each[rows] for each in arrays)))


def _ray_ends(grid: FilteredGrid, ends: Floats) -> Floats:
    """Their grid coordinates. An end exactly on the edge of the ground is moved inside, as a start is."""
    coords = grid.frame.to_grid(ends)
    return coords if grid.arrays.radius > 0 else grid.closest(coords, 0.0).coords


def _cells_near(grid: FilteredGrid, centre: Floats, within: float) -> tuple[tuple[int, int], Flags]:
    """The first column and row of a window, and which of its cells are joined to the centre within a distance."""
    low, high = np.clip([centre - within, centre + within + 1], 0, grid.factors.shape[::-1]).astype(int)
    corner, cells = (int(low[0]), int(low[1])), np.zeros((high - low)[::-1], bool)
    flood_near(grid.arrays, tuple(centre.tolist()), within, corner, cells)
    return corner, cells


def _distances_to(tails: Floats, heads: Floats) -> Floats:
    """From the origin to each segment."""
    sides = heads - tails
    t = (-(tails * sides).sum(axis=1) / (sides**2).sum(axis=1)).clip(0, 1)
    return np.asarray(np.linalg.norm(tails + t[:, None] * sides, axis=1))
