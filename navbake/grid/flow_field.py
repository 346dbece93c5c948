"""The flow field of a grid: runs the kernels that build and sample it, and leads points off excluded ground."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.backend import GridBackend
from navbake.grid.base import GridBase
from navbake.grid.field_builder import BuiltField
from navbake.grid.filtered_grid import FilteredGrid, GridLocations
from navbake.grid.kernels.arrays import NO_NODE
from navbake.jit.records import Record, Records
from navbake.queries.flow import FLOW_SAMPLE, NO_GOAL, NO_LINK
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter

_ON_THE_BORDER = 0.01
"""In cells. A point no deeper than this in excluded ground is sampled as if it were beside it."""
_UNREACHABLE = np.array((np.inf, 0, np.nan, np.nan, NO_LINK, NO_GOAL), FLOW_SAMPLE)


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
        links = tuple(grid.overlays.handles.values())
        find_path = functools.partial(self.surface.find_path, goal=self.goals, **self._keywords())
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
    links: tuple[Any, ...]
    find_path: Callable[[Floats], Path]
    """From a point to the goals."""

    def read(self, points: Floats, locations: Ints | None, samples: Records) -> None:
        grid = self.backend.filtered(self.query_filter, self.radius)  # A change may have been made and undone.
        located = grid.locate(points, self.snap)
        self._sample(grid, located, samples)
        if self.query_filter.avoid:
            self._lead_off_excluded(grid, points, located, samples)
        if self.max_cost < np.inf:
            samples[samples["cost"] > self.max_cost] = _UNREACHABLE

    def _sample(self, grid: FilteredGrid, located: GridLocations, samples: Records) -> None:
        first, *others = self.fields
        self.backend.fields.sample(grid, first, located, samples)
        for field in others:
            with_path_costs = np.empty_like(samples)
            self.backend.fields.sample(grid, field, located, with_path_costs)
            samples["cost"] = np.where(samples["cost"] < np.inf, with_path_costs["cost"], np.inf)

    def _lead_off_excluded(self, grid: FilteredGrid, points: Floats, located: GridLocations, out: Records) -> None:
        """Rewrites the samples of points on excluded ground: straight off it, or by a path if a wall is in the way."""
        moved = np.linalg.norm(located.coords - grid.frame.to_grid(points), axis=1)
        rows = np.flatnonzero((located.nodes == NO_NODE) | (moved > _ON_THE_BORDER))
        if self.max_cost < np.inf:
            rows = rows[self._may_be_within_limit(grid, points[rows])]
        if not len(rows):
            return
        unexcluded = self.backend.filtered(QueryFilter(self.query_filter.costs), self.radius)
        coords, nodes = unexcluded.locate(points[rows], self.snap)
        excluded = (nodes != NO_NODE) & (grid.closest(coords, _ON_THE_BORDER).nodes == NO_NODE)
        rows, coords = rows[excluded], coords[excluded]
        if not len(rows):
            return
        out[rows] = self._straight_out(grid, unexcluded, coords)
        for row in rows[out["cost"][rows] == np.inf].tolist():
            self._write_path(self.find_path(points[row]), out[row])

    def _may_be_within_limit(self, grid: FilteredGrid, points: Floats) -> Flags:
        """False for points that are too far from every goal, and from the start of every link that leads to one."""
        exits, coords = self.fields[0].exits, grid.frame.to_grid(points)
        ends = exits["point"][exits["g"] < np.inf]
        reach = self.max_cost / grid.frame.cell_size / min(grid.factor_range[0], 1.0)
        low, high = ends.min(axis=0, initial=np.inf) - reach, ends.max(axis=0, initial=-np.inf) + reach
        return np.asarray(((low <= coords) & (coords <= high)).all(axis=1))

    def _straight_out(self, grid: FilteredGrid, unexcluded: FilteredGrid, coords: Floats) -> Records:
        """Samples that head for the nearest ground that leads to a goal; unreachable where that line is blocked."""
        frame, exits, samples = grid.frame, self.fields[0].exits, np.full(len(coords), _UNREACHABLE)
        labels = np.unique(grid.labels[exits["node"][exits["g"] < np.inf]]).tolist()
        if not labels:
            return samples
        outside = grid.closest(coords, labels=labels)
        self._sample(grid, outside, samples)
        offsets = outside.coords - coords
        samples["cost"] += unexcluded.segment_costs(coords, outside.coords) * frame.cell_size
        samples["direction"] = frame.to_3d(offsets / np.linalg.norm(offsets, axis=1, keepdims=True), 0.0)
        samples["waypoint"], samples["link"], samples["link_end"] = frame.to_level(outside.coords), NO_LINK, np.nan
        samples[samples["cost"] == np.inf] = _UNREACHABLE
        return samples

    def _write_path(self, path: Path, sample: Record) -> None:
        if not path.complete:
            return
        ahead = 0 if 0 in path.links else min(1, len(path.points) - 1)
        offset = path.points[min(1, len(path.points) - 1)] - path.points[0]
        sample["cost"], sample["goal"], sample["waypoint"] = path.cost, path.goal_index, path.points[ahead]
        sample["direction"] = offset / (np.linalg.norm(offset) or 1.0)
        if ahead in path.links:
            sample["link"], sample["link_end"] = self.links.index(path.links[ahead]), path.points[ahead + 1]
