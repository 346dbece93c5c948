"""The flow field of a grid: runs the kernels that build and sample it, and leads points off excluded ground."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.backend import GridBackend
from navbake.grid.base import GridBase
from navbake.grid.excluded import ways_out
from navbake.grid.field_builder import BuiltField
from navbake.grid.filtered_grid import FilteredGrid, GridLocations
from navbake.jit.records import Records
from navbake.queries.flow import UNREACHABLE
from navbake.queries.path import Path
from navbake.queries.way_out import lead_out
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter


class GridField(FlowField):
    def __init__(
        self, surface: GridBase, goals: ArrayLike, grid: FilteredGrid, snap: float | None, max_cost: float | None
    ) -> None:
        self._backend, self._query_filter = backend_of(surface), grid.query_filter
        self._radius, self._snap = grid.arrays.radius, snap
        super().__init__(surface, goals, max_cost)

    def _search(self) -> "_GridSolution":
        grid = self._backend.filtered(self._query_filter, self._radius)
        goals, (least, greatest) = grid.locate_goals(np.array(self.goals), self._snap), grid.factor_range
        # Directions follow the line integral of the cost. Costs must be those of paths, which differ if factors vary.
        kinds = (False, True) if least < greatest and not grid.arrays.is_wide else (False,)
        max_g = self._max_cost / grid.frame.cell_size
        fields = [self._backend.fields.build(grid, goals, max_g, uses_path_costs=kind) for kind in kinds]
        links = grid.overlays.handles
        find_path = self._path_finder()
        return _GridSolution(
            self._backend, self._query_filter, self._radius, self._snap, self._max_cost, fields, links, find_path
        )

    def _keywords(self) -> dict[str, Any]:
        costs, avoid = self._query_filter.costs, self._query_filter.avoid
        radius = self._radius * self._backend.overlays.frame.cell_size
        return {"costs": dict(costs), "avoid": avoid, "snap": self._snap, "radius": radius}

    def _to_3d(self, pairs: Floats) -> Floats:
        return self._backend.overlays.frame.to_3d(pairs)

    def _surface_state(self) -> object:
        return super()._surface_state(), [edit.serial for edit in self._backend.overlays.cells.open_edits]


class _GridSolution(NamedTuple):
    backend: GridBackend
    query_filter: QueryFilter
    radius: float
    snap: float | None
    max_cost: float
    fields: list[BuiltField]
    """The first gives directions, and the last gives costs."""
    links: Mapping[int, Any]
    find_path: Callable[[Floats], Path]
    """From a point to the goals."""

    def read(self, points: Floats, locations: Ints | None, samples: Records) -> None:
        grid = self.backend.filtered(self.query_filter, self.radius)  # A change may have been made and undone.
        self._sample(grid, grid.locate(points, self.snap), samples)
        if self.query_filter.avoid:
            self._lead_out(grid, points, samples)
        if self.max_cost < np.inf:
            samples[samples["cost"] > self.max_cost] = UNREACHABLE

    def _sample(self, grid: FilteredGrid, located: GridLocations, samples: Records) -> None:
        first, *others = self.fields
        self.backend.fields.sample(grid, first, located, samples)
        for field in others:
            with_path_costs = np.empty_like(samples)
            self.backend.fields.sample(grid, field, located, with_path_costs)
            samples["cost"] = np.where(samples["cost"] < np.inf, with_path_costs["cost"], np.inf)

    def _lead_out(self, grid: FilteredGrid, points: Floats, samples: Records) -> None:
        """Rewrites the samples of points on excluded ground."""
        is_limited = self.max_cost < np.inf
        rows = np.flatnonzero(self._may_be_within_limit(grid, points)) if is_limited else np.arange(len(points))
        ways = ways_out(grid, self.backend.on_any_ground, points[rows], self.snap)
        if len(ways):
            ways["index"], beyond = rows[ways["index"]], np.empty(len(ways), samples.dtype)
            self._sample(grid, grid.locate(ways["end"], None), beyond)
            lead_out(samples, ways, beyond, grid.frame.height_axis, self.find_path, self.links, self.max_cost)

    def _may_be_within_limit(self, grid: FilteredGrid, points: Floats) -> Flags:
        """False for points that are too far from every goal, and from the start of every link that leads to one."""
        exits, coords = self.fields[0].exits, grid.frame.to_grid(points)
        ends = exits["point"][exits["g"] < np.inf]
        reach = self.max_cost / grid.frame.cell_size / min(grid.factor_range[0], 1.0)
        low, high = ends.min(axis=0, initial=np.inf) - reach, ends.max(axis=0, initial=-np.inf) + reach
        return np.asarray(((low <= coords) & (coords <= high)).all(axis=1))
