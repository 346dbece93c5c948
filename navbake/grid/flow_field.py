"""The flow field of a grid."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.backend import GridBackend
from navbake.grid.filtered_grid import Standing, View
from navbake.grid.goals import Ends, ends_of
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.flow_build import spread
from navbake.grid.kernels.flow_nodes import EXIT, HEAD, LEAD, Flood
from navbake.grid.kernels.flow_sample import Placing, steer
from navbake.jit.records import Record, Records
from navbake.queries.flow import FLOW_SAMPLE, NO_GOAL, NO_LINK
from navbake.queries.path import Path
from navbake.support.arrays import Floats, Ints
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter
from navbake.surface.surface import Surface

_ON_THE_BORDER = 0.01
"""In cells. A point no deeper in avoided ground is read as if it were beside it."""
_UNREACHABLE = np.array((np.inf, 0, np.nan, np.nan, NO_LINK, NO_GOAL), FLOW_SAMPLE)


class GridField(FlowField):
    def __init__(self, surface: Surface, world: GridBackend, goals: ArrayLike, view: View, snap: float | None) -> None:
        self._ground, self._terms, self._radius, self._snap = world, view.terms, view.board.radius, snap
        super().__init__(surface, goals)

    def _search(self) -> "_GridSolution":
        view = self._ground.view(self._terms, self._radius)
        goals, (cheapest, dearest) = ends_of(view, np.array(self.goals), self._snap), view.price_range
        # A walker steers by the price under its feet. Paths are charged on entering, which differs where prices do.
        differs = cheapest < dearest and not view.board.is_wide
        floods = tuple(_flood(view, goals, on_entering) for on_entering in (False, True)[: 1 + differs])
        links = tuple(view.scenery.handles.values())
        route = functools.partial(self.surface.find_path, goal=self.goals, **self._keywords())
        return _GridSolution(self._ground, view.terms, self._radius, self._snap, floods, links, route)

    def _keywords(self) -> dict[str, Any]:
        radius = self._radius * self._ground.scenery.frame.cell_size
        return {"costs": dict(self._terms.costs), "avoid": self._terms.avoid, "snap": self._snap, "radius": radius}

    def _lifted(self, pairs: Floats) -> Floats:
        return self._ground.scenery.frame.lifted(pairs)

    def _surface_state(self) -> object:
        return super()._surface_state(), [edit.serial for edit in self._ground.scenery.cells.open_edits]


class _GridSolution(NamedTuple):
    world: GridBackend
    terms: QueryFilter
    radius: float
    snap: float | None
    floods: tuple[Flood, ...]
    """The first gives directions, and the last costs."""
    links: tuple[Any, ...]
    route: Callable[[Floats], Path]
    """From a point to the goals."""

    def read(self, points: Floats, places: Ints | None, readings: Records) -> None:
        view = self.world.view(self.terms, self.radius)  # It catches up with any change that was undone.
        standing = view.standing(points, self.snap)
        self._steer(view, standing, readings)
        if self.terms.avoid:
            self._lead_off_bans(view, points, standing, readings)

    def _steer(self, view: View, standing: Standing, readings: Records) -> None:
        frame = view.frame
        x, y = frame.pairs(np.zeros(2)).tolist()
        placing = Placing((x, y), frame.cell_size, frame.ground, frame.up == "y")
        first, *others = (flood._replace(board=view.board, lattice=view.lattice) for flood in self.floods)
        steer(first, placing, *standing, readings)
        for flood in others:
            charged = np.empty_like(readings)
            steer(flood, placing, *standing, charged)
            readings["cost"] = charged["cost"]

    def _lead_off_bans(self, view: View, points: Floats, standing: Standing, readings: Records) -> None:
        """A point on avoided ground heads for the nearest place that leads to a goal; round walls, by its own path."""
        frame = view.frame
        moved = np.linalg.norm(standing.spots - frame.spots(points[:, frame.plan]), axis=1)
        rows = np.flatnonzero((standing.nodes == NO_NODE) | (moved > _ON_THE_BORDER))
        if not len(rows):
            return
        unbanned = self.world.view(QueryFilter(self.terms.costs), self.radius)
        spots, nodes = unbanned.standing(points[rows], self.snap)
        banned = (nodes != NO_NODE) & (view.closest(spots, _ON_THE_BORDER).nodes == NO_NODE)
        rows, spots = rows[banned], spots[banned]
        if not len(rows):
            return
        readings[rows] = self._straight_out(view, unbanned, spots)
        for row in rows[readings["cost"][rows] == np.inf].tolist():
            self._write_path(self.route(points[row]), readings[row])

    def _straight_out(self, view: View, unbanned: View, spots: Floats) -> Records:
        frame, exits, beyond = view.frame, self.floods[0].exits, np.empty(len(spots), FLOW_SAMPLE)
        labels = np.unique(view.labels[exits["node"][exits["rest"] < np.inf]]).tolist()
        if not labels:
            beyond[:] = _UNREACHABLE
            return beyond
        ways_out = view.closest(spots, labels=labels)
        self._steer(view, ways_out, beyond)
        offsets = ways_out.spots - spots
        beyond["cost"] += unbanned.charges(spots, ways_out.spots) * frame.cell_size
        beyond["direction"] = frame.lifted(offsets / np.linalg.norm(offsets, axis=1, keepdims=True), 0.0)
        beyond["waypoint"], beyond["link"], beyond["link_end"] = frame.answer(ways_out.spots, False), NO_LINK, np.nan
        beyond[beyond["cost"] == np.inf] = _UNREACHABLE
        return beyond

    def _write_path(self, path: Path, reading: Record) -> None:
        if not path.complete:
            return
        ahead = 0 if 0 in path.links else min(1, len(path.points) - 1)
        offset = path.points[min(1, len(path.points) - 1)] - path.points[0]
        reading["cost"], reading["goal"], reading["waypoint"] = path.cost, path.goal_index, path.points[ahead]
        reading["direction"] = offset / (np.linalg.norm(offset) or 1.0)
        if ahead in path.links:
            reading["link"], reading["link_end"] = self.links.index(path.links[ahead]), path.points[ahead + 1]


def _flood(view: View, goals: Ends, on_entering: bool) -> Flood:
    ways, count = view.ways[np.argsort(view.ways["head"], kind="stable")], len(view.lattice.flags)
    states = np.zeros(count, np.uint8)
    states[ways["head"]] = HEAD
    leads, exits, heads = np.empty(count, LEAD), _exits(view, ways, goals), ways["head"].copy()
    flood = Flood(view.board, view.lattice, leads, states, exits, heads, *view.price_range, on_entering)
    spread(flood, np.empty(count, np.int32), np.empty(count, np.int32))
    return flood


def _exits(view: View, ways: Records, goals: Ends) -> Records:
    exits = np.zeros(len(ways) + len(goals.nodes), EXIT)
    doors, ends = exits[: len(ways)], exits[len(ways) :]
    doors["spot"], doors["node"], doors["end"], doors["fee"] = ways["start"], ways["tail"], ways["end"], ways["fee"]
    doors["rest"], doors["link"] = np.inf, np.searchsorted(list(view.scenery.links), ways["link"])
    ends["spot"], ends["node"], ends["goal"], ends["link"] = *goals, NO_LINK
    return exits
