"""The flow field of a grid: runs the kernels that build and sample it, and leads points off excluded ground."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.backend import GridBackend
from navbake.grid.base import GridBase
from navbake.grid.filtered_grid import FilteredGrid, GoalLocations, GridLocations
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.flow_build import EXIT, FIELD_NODE, LINK_END, GridFieldArrays, build_field
from navbake.grid.kernels.flow_sample import GridToLevel, sample_field
from navbake.jit.records import Record, Records
from navbake.queries.flow import FLOW_SAMPLE, NO_GOAL, NO_LINK
from navbake.queries.path import Path
from navbake.support.arrays import Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter

_ON_THE_BORDER = 0.01
"""In cells. A point no deeper than this in excluded ground is sampled as if it were beside it."""
_UNREACHABLE = np.array((np.inf, 0, np.nan, np.nan, NO_LINK, NO_GOAL), FLOW_SAMPLE)


class GridField(FlowField):
    def __init__(self, surface: GridBase, goals: ArrayLike, grid: FilteredGrid, snap: float | None) -> None:
        self._backend, self._query_filter = backend_of(surface), grid.query_filter
        self._radius, self._snap = grid.arrays.radius, snap
        super().__init__(surface, goals)

    def _search(self) -> "_GridSolution":
        grid = self._backend.filtered(self._query_filter, self._radius)
        goals, (least, greatest) = grid.locate_goals(np.array(self.goals), self._snap), grid.factor_range
        # Directions follow the line integral of the cost. Costs must be those of paths, which differ if factors vary.
        fields = [_build(grid, goals, uses_path_costs=False)]
        if least < greatest and not grid.arrays.is_wide:
            fields.append(_build(grid, goals, uses_path_costs=True))
        links = tuple(grid.overlays.handles.values())
        find_path = functools.partial(self.surface.find_path, goal=self.goals, **self._keywords())
        return _GridSolution(self._backend, self._query_filter, self._radius, self._snap, fields, links, find_path)

    def _keywords(self) -> dict[str, Any]:
        (costs, avoid), radius = self._query_filter, self._radius * self._backend.overlays.frame.cell_size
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
    fields: list[GridFieldArrays]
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

    def _sample(self, grid: FilteredGrid, located: GridLocations, samples: Records) -> None:
        frame = grid.frame
        to_level = GridToLevel(tuple(frame.to_xy(np.zeros(2)).tolist()), frame.cell_size, frame.ground, frame.up == "y")
        first, *others = (field._replace(grid=grid.arrays, lattice=grid.lattice) for field in self.fields)
        sample_field(first, to_level, *located, samples)
        for field in others:
            with_path_costs = np.empty_like(samples)
            sample_field(field, to_level, *located, with_path_costs)
            samples["cost"] = with_path_costs["cost"]

    def _lead_off_excluded(self, grid: FilteredGrid, points: Floats, located: GridLocations, out: Records) -> None:
        """Rewrites the samples of points on excluded ground: straight off it, or by a path if a wall is in the way."""
        moved = np.linalg.norm(located.coords - grid.frame.to_grid(points), axis=1)
        rows = np.flatnonzero((located.nodes == NO_NODE) | (moved > _ON_THE_BORDER))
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


def _build(grid: FilteredGrid, goals: GoalLocations, uses_path_costs: bool) -> GridFieldArrays:
    links, count = grid.links[np.argsort(grid.links["to_node"], kind="stable")], len(grid.lattice.flags)
    nodes, states, link_ends = np.empty(count, FIELD_NODE), np.zeros(count, np.uint8), links["to_node"].copy()
    states[link_ends] = LINK_END
    exits = np.zeros(len(links) + len(goals.nodes), EXIT)
    by_link, at_goal = exits[: len(links)], exits[len(links) :]
    by_link[["point", "node", "link_end", "link_cost"]] = links[["start", "from_node", "end", "link_cost"]]
    by_link["g"], by_link["link"] = np.inf, np.searchsorted(list(grid.overlays.links), links["serial"])
    at_goal["point"], at_goal["node"], at_goal["goal"], at_goal["link"] = *goals, NO_LINK
    field = GridFieldArrays(
        grid.arrays, grid.lattice, nodes, states, exits, link_ends, *grid.factor_range, uses_path_costs
    )
    build_field(field, np.empty(count, np.int32), np.empty(count, np.int32))
    return field
