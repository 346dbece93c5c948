"""Runs the kernels of a grid's flow field. A bounded field keeps only the nodes that it covers."""

import contextlib
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.grid.filtered_grid import FilteredGrid, GoalLocations, GridLocations
from navbake.grid.kernels.flow_build import EXIT, FIELD_NODE, LINK_END, GridFieldArrays, build_field
from navbake.grid.kernels.flow_sample import GridToLevel, sample_field
from navbake.jit.records import Records
from navbake.queries.flow import NO_LINK
from navbake.support.arrays import Ints, Longs
from navbake.support.threads import stop_if_interrupted

_FORWARD = "start", "from_node", "end", "to_node"


class BuiltField(NamedTuple):
    """The result of one search."""

    covered: Ints | None
    """The nodes that it settled, which `nodes` and `states` are of. None if those are of the whole lattice."""
    nodes: Records
    states: NDArray[np.uint8]
    exits: Records
    link_ends: Longs
    uses_path_costs: bool


class _LatticeScratch:
    """Arrays of the lattice's size. `states` is 0 but for the nodes of the field that is `loaded`."""

    def __init__(self, count: int) -> None:
        self.nodes, self.states = np.empty(count, FIELD_NODE), np.zeros(count, np.uint8)
        self.open_list, self.settled = np.empty((2, count), np.int32)
        self.loaded: BuiltField | None = None

    def load(self, field: BuiltField | None) -> None:
        if self.loaded is not field:
            if self.loaded:
                self.states[self.loaded.covered] = 0
            if field:
                self.nodes.put(field.covered, field.nodes)  # type: ignore[arg-type]
                self.states[field.covered] = field.states
            self.loaded = field


class GridFieldBuilder:
    """Safe from any number of threads. It holds only the working memory that bounded fields share."""

    def __init__(self) -> None:
        self._idle: dict[tuple[int, bool], list[_LatticeScratch]] = {}

    def build(
        self, grid: FilteredGrid, goals: GoalLocations, max_g: float, *, uses_path_costs: bool, outward: bool = False
    ) -> BuiltField:
        """`max_g` is in cells. An `outward` field takes one-way links from their ends to their starts."""
        exits, link_ends = _exits(grid, goals, outward)
        is_bounded = max_g < math.inf
        with self._scratch(grid, uses_path_costs) if is_bounded else _own_scratch(grid) as scratch:
            scratch.load(None)
            field = BuiltField(None, scratch.nodes, scratch.states, exits, link_ends, uses_path_costs)
            scratch.states[link_ends] = LINK_END
            counts = np.zeros(2, np.int64)
            while not build_field(_arrays(grid, field), scratch.open_list, scratch.settled, max_g, counts):
                stop_if_interrupted()
            if is_bounded:
                covered = np.sort(scratch.settled[: counts[1]])
                field = field._replace(covered=covered, nodes=field.nodes.take(covered), states=field.states[covered])
                scratch.states[link_ends] &= ~np.uint8(LINK_END)
                scratch.loaded = field
        return field

    def sample(self, grid: FilteredGrid, field: BuiltField, located: GridLocations, samples: Records) -> None:
        """Writes a FLOW_SAMPLE for each location."""
        frame = grid.frame
        to_level = GridToLevel(tuple(frame.to_xy(np.zeros(2)).tolist()), frame.cell_size, frame.ground, frame.up == "y")
        if field.covered is None:
            sample_field(_arrays(grid, field), to_level, *located, samples)
            return
        with self._scratch(grid, field.uses_path_costs) as scratch:
            scratch.load(field)
            spread = field._replace(nodes=scratch.nodes, states=scratch.states)
            sample_field(_arrays(grid, spread), to_level, *located, samples)

    @contextlib.contextmanager
    def _scratch(self, grid: FilteredGrid, uses_path_costs: bool) -> Iterator[_LatticeScratch]:
        """After an exception it may be half written, and is not used again."""
        idle = self._idle.setdefault((len(grid.lattice.flags), uses_path_costs), [])
        try:
            scratch = idle.pop()
        except IndexError:
            scratch = _LatticeScratch(len(grid.lattice.flags))
        yield scratch
        idle.append(scratch)


def _own_scratch(grid: FilteredGrid) -> contextlib.AbstractContextManager[_LatticeScratch]:
    return contextlib.nullcontext(_LatticeScratch(len(grid.lattice.flags)))


def _arrays(grid: FilteredGrid, field: BuiltField) -> GridFieldArrays:
    _, nodes, states, exits, link_ends, uses_path_costs = field
    return GridFieldArrays(
        grid.arrays, grid.lattice, nodes, states, exits, link_ends, *grid.factor_range, uses_path_costs
    )


def _exits(grid: FilteredGrid, goals: GoalLocations, outward: bool) -> tuple[Records, Longs]:
    """The EXIT of each link and goal, and the node at which each of those links ends."""
    start, node, end, end_node = ("end", "to_node", "start", "from_node") if outward else _FORWARD
    links = grid.links[np.argsort(grid.links[end_node], kind="stable")]
    exits = np.zeros(len(links) + len(goals.nodes), EXIT)
    by_link, at_goal = exits[: len(links)], exits[len(links) :]
    if len(links):
        by_link["point"], by_link["node"], by_link["link_end"] = links[start], links[node], links[end]
        by_link["g"], by_link["link_cost"] = np.inf, links["link_cost"]
        by_link["link"] = links["serial"]
    at_goal["point"], at_goal["node"], at_goal["goal"], at_goal["link"] = *goals, NO_LINK
    return exits, links[end_node].copy()
