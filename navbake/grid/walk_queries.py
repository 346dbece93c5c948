"""`WalkQueries` on a grid."""

import math
from typing import NamedTuple

import numpy as np

from navbake.errors import QueryError
from navbake.grid.backend import GridBackend
from navbake.grid.field_builder import BuiltField
from navbake.grid.filtered_grid import FilteredGrid, GridLocations
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.flow_build import SETTLED
from navbake.grid.local_queries import GridLocalQueries
from navbake.grid.router import GridRouter
from navbake.jit.records import Records
from navbake.queries.arguments import no_such_island
from navbake.queries.flow import FLOW_SAMPLE
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats, Longs
from navbake.surface.random_points import way_in

_NO_GROUND = "The grid has no ground: every cell is closed. Open one, or remove an obstacle."
_NO_ROOM = "The grid has no ground that is not avoided, and that a body of this radius fits on."


class GridWalkQueries(GridLocalQueries):
    def __init__(self, backend: GridBackend, router: GridRouter, grid: FilteredGrid, snap: float | None) -> None:
        super().__init__(backend, grid, snap)
        self._router = router

    def closest(self, points: Floats) -> Floats:
        return self._frame.to_3d(self.nearest(points, None)[0])

    def nearest(self, points: Floats, reachable_from: Floats | None) -> tuple[Floats, GridLocations]:
        """The closest ground, or the closest that has a path from a point: as plan pairs, and as grid locations."""
        grid, frame = self._grid, self._frame
        labels = (
            None if reachable_from is None else self._labels_from(way_in(self, "reachable_from", reachable_from)[0])
        )
        has_cells = grid.factor_range[0] < math.inf
        found = grid.closest(frame.to_grid(points), math.inf if has_cells else 0.0, labels)
        if (found.nodes == NO_NODE).any():
            raise QueryError(_NO_ROOM if has_cells or grid.query_filter.avoid else _NO_GROUND)
        return frame.unrounded(frame.to_xy(found.coords), points[:, frame.xy_axes]), found

    def find_path(self, start: Floats, goal: Floats, in_pairs: bool = False) -> Path:
        return self._router.route(self._grid, np.array([start, goal]), self._snap, "smooth", in_pairs)

    def straight_path(self, start: Floats, end: Floats, in_pairs: bool = False) -> Path:
        return self._router.straight(self._grid, np.array([start, end]), in_pairs)

    def in_3d(self, points: Floats) -> Floats:
        return self._frame.to_3d(points) if points.shape[1] == 2 else np.array(points)

    def reachable(self, start: Floats, goal: Floats) -> bool:
        return self._router.reachable(self._grid, np.array([start, goal]), self._snap)

    def distances(self, starts: Floats, goals: Floats) -> Floats:
        return self._router.distances(self._grid, starts, goals, self._snap)

    def spread(self, origins: Floats, limit: float) -> "_GridSpread":
        grid, max_g = self._grid, limit / self._frame.cell_size
        field = self._backend.fields.build(
            grid, grid.locate_goals(origins, None), max_g, uses_path_costs=False, outward=True
        )
        return _GridSpread(self._backend, grid, field, limit)

    def ground(self, reachable_from: Floats | None, island: int | None) -> "_CellSampler":
        grid = self._grid
        labels = None if reachable_from is None else self._labels_from(reachable_from)
        cells = _cells_round(
            grid, np.flatnonzero(grid.lattice.flags if labels is None else np.isin(grid.labels, labels))
        )
        if island is not None:
            cells = cells[self._backend.filtered().labels[cells] == self._label_of(island)]
        return _CellSampler(grid, cells, labels)

    def is_on_island(self, points: Floats, island: int) -> Flags:
        whole = self._backend.filtered()
        nodes = whole.locate(points, None).nodes
        return np.asarray((nodes != NO_NODE) & (whole.labels[nodes] == self._label_of(island)))

    def _label_of(self, island: int) -> int:
        labels = self._backend.filtered().islands[0]
        if island >= len(labels):
            raise no_such_island(island, len(labels))
        return int(labels[island])

    def _labels_from(self, point: Floats) -> list[int]:
        return self._grid.reachable_labels(self._grid.locate(point[None], None).nodes[0])


class _CellSampler(NamedTuple):
    """A `GroundSampler` of cells, by their indices in the padded grid."""

    grid: FilteredGrid
    cells: Longs
    labels: list[int] | None
    """The components that a wide body's points must be in. One cell may have nodes of several."""

    def centres(self) -> Floats:
        return self.grid.frame.to_level(self._coords(self.cells))

    def only(self, pieces: Flags) -> "_CellSampler":
        return self._replace(cells=self.cells[pieces])

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        if not len(self.cells):
            return np.empty((0, 3))
        grid, draws = self.grid, generator.random((count, 3))
        coords = self._coords(self.cells[(draws[:, 0] * len(self.cells)).astype(np.int64)])
        coords += (draws[:, 1:] - 0.5) * (1 - 2 * grid.frame.skin)
        if grid.arrays.radius > 0:
            coords = coords[grid.fits(coords)]
            coords = coords[grid.closest(coords, 0.0, self.labels).nodes != NO_NODE]
        return grid.frame.to_level(coords)

    def _coords(self, cells: Longs) -> Floats:
        return np.asarray(0.5 + np.column_stack(np.divmod(cells, self.grid.arrays.width)[::-1]))


class _GridSpread(NamedTuple):
    backend: GridBackend
    grid: FilteredGrid
    field: BuiltField
    limit: float

    def read(self, points: Floats) -> Records:
        samples = np.empty(len(points), FLOW_SAMPLE)
        self.backend.fields.sample(self.grid, self.field, self.grid.locate(points, 0.0), samples)
        samples["cost"][samples["cost"] > self.limit] = math.inf
        return samples

    def ground(self) -> _CellSampler:
        field = self.field
        nodes = np.flatnonzero(field.states & SETTLED) if field.covered is None else field.covered.astype(np.int64)
        return _CellSampler(self.grid, _cells_round(self.grid, nodes), None)


def _cells_round(grid: FilteredGrid, nodes: Longs) -> Longs:
    """The cells that hold or touch these nodes."""
    if not grid.arrays.is_wide:
        return nodes
    rows, columns = np.divmod(nodes, grid.lattice.width)
    return np.unique(
        [(rows + down) // 2 * grid.arrays.width + (columns + across) // 2 for down in (0, 1) for across in (0, 1)]
    )
