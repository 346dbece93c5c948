"""A grid as one kind of agent sees it: the kernels' arrays for one query filter and one radius."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.grid.arguments import OPEN_SIDES
from navbake.grid.cells import CellBlock
from navbake.grid.clearance import set_node_factors
from navbake.grid.kernels.arrays import DIRECTED_LINK, LINK_START, NO_NODE, GridArrays, Lattice
from navbake.grid.kernels.connectivity import finite_range, label_components, set_flags
from navbake.grid.kernels.nearest import ComponentFilter, snap_all
from navbake.grid.kernels.raycast import fill_segment_costs
from navbake.grid.overlays import GridOverlays
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints, Longs, starts
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import LinkSpec

_ANY_COMPONENT = ComponentFilter(np.empty(0, np.int32), np.empty(0, np.int32))
_CELLS_PER_BLOCK = 2000
"""Updating one small dirty block takes as long as this many cells do in an update of the whole grid."""
_MIRRORS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])


class GridLocations(NamedTuple):
    """Snapped points in grid coordinates, each with a node in sight of it, or NO_NODE if it is off the surface."""

    coords: Floats
    nodes: Longs


class GoalLocations(NamedTuple):
    coords: Floats
    nodes: Longs
    goals: Longs
    """For each location, the index of its goal."""

    def only(self, rows: Flags | Longs | list[int]) -> "GoalLocations":
        return GoalLocations(self.coords[rows], self.nodes[rows], self.goals[rows])


class FilteredGrid:
    """Lengths and costs are in cells. `refresh` updates the arrays in place, and only in the dirty blocks."""

    def __init__(self, overlays: GridOverlays, query_filter: QueryFilter, radius: float) -> None:
        self.overlays, self.query_filter, self.frame = overlays, query_filter, overlays.frame
        height, width = (count + 2 for count in self.frame.shape)
        self.factors = np.full((height, width), math.inf)
        radius = min(radius, float(min(height, width)))  # A body this large already fits nowhere.
        open_sides, skin = OPEN_SIDES[overlays.diagonal], self.frame.skin
        # Nodes at the centres alone would keep a wide body out of a gap of two cells, though it fits in the middle.
        is_wide = bool(radius > 0.5 + skin / 16)
        self.arrays = GridArrays(self.factors.reshape(-1), width, height, open_sides, radius, skin, is_wide)
        self._node_factors = np.full((2 * height - 1, 2 * width - 1), math.inf) if is_wide else self.factors
        flags, (rows, columns) = np.zeros(self._node_factors.size, np.uint16), self._node_factors.shape
        self.lattice = Lattice(flags, self._node_factors.reshape(-1), columns, rows, 0.5 if is_wide else 1.0)
        self.links: Records = np.empty(0, DIRECTED_LINK)
        """The links that the agent can take, sorted by `from_node`. `link_starts` is a copy of that column."""
        self.link_starts: Longs = np.empty(0, np.int64)
        self.version = -1
        self._whole = slice(0, height - 2), slice(0, width - 2)
        self._dirty: list[CellBlock] = [self._whole]

    def mark_dirty(self, block: CellBlock) -> None:
        if len(self._dirty) > self.factors.size // _CELLS_PER_BLOCK:
            self._dirty = [self._whole]
        elif self._dirty[:1] != [self._whole]:
            self._dirty.append(block)

    def refresh(self, version: int) -> None:
        for block in self._dirty:
            self._update_factors(block)
        for block in self._dirty:
            self._update_lattice(block)
        self._dirty = []
        self.lattice.flags[self.link_starts] &= ~np.uint16(LINK_START)
        self.links = self._usable_links()
        self.link_starts = self.links["from_node"].copy()
        self.lattice.flags[self.link_starts] |= LINK_START
        self._forget("_linked_labels", "least_link_factor")
        self.version = version

    @cached_property
    def labels(self) -> Ints:
        """The connected component of each node. Links do not count."""
        return label_components(self.lattice)

    @cached_property
    def islands(self) -> tuple[Ints, Longs]:
        """The label of each island and its number of nodes, the largest first."""
        sizes = np.bincount(self.labels[self.labels != NO_NODE])
        labels = np.flatnonzero(sizes).astype(np.int32)
        labels = labels[np.argsort(-sizes[labels], kind="stable")]
        return labels, sizes[labels]

    def islands_of(self, nodes: Longs) -> Ints:
        labels = self.islands[0]
        order, islands, found = np.argsort(labels), np.full(len(nodes), -1, np.int32), nodes != NO_NODE
        islands[found] = order[np.searchsorted(labels, self.labels[nodes[found]], sorter=order)]
        return islands

    @cached_property
    def factor_range(self) -> tuple[float, float]:
        return finite_range(self.arrays.factors)

    @cached_property
    def least_link_factor(self) -> float:
        """The least cost of a link per cell of the Manhattan distance that it covers. It bounds the heuristic."""
        rows, columns = np.divmod([self.link_starts, self.links["to_node"]], self.lattice.width)
        lengths = (np.abs(rows[0] - rows[1]) + np.abs(columns[0] - columns[1])) * self.lattice.spacing
        return float((self.links["cost"][lengths > 0] / lengths[lengths > 0]).min(initial=math.inf))

    def reachable_labels(self, node: int) -> list[int]:
        """The node's own component, and all that links lead to from it."""
        reached = [int(self.labels[node])]
        for label in reached if len(self.links) else ():
            reached.extend(self._linked_labels.get(label, set()).difference(reached))
        return reached

    def closest(self, coords: Floats, limit: float = math.inf, labels: list[int] | None = None) -> GridLocations:
        """The nearest points where the body fits, no further than `limit`, and in one of these components."""
        found, nodes = np.array(coords, order="C"), np.empty(len(coords), np.int64)
        only = _ANY_COMPONENT if labels is None else ComponentFilter(self.labels, np.array(labels, np.int32))
        snap_all(self.arrays, self.lattice, only, limit, found, nodes)
        return GridLocations(found, nodes)

    def within_height(self, points: Floats, snap: float | None) -> Flags:
        frame = self.frame
        heights = np.abs(points[:, frame.height_axis] - frame.ground)
        return np.asarray(heights <= (frame.headroom if snap is None else snap) + frame.skin * frame.cell_size)

    def locate(self, points: Floats, snap: float | None) -> GridLocations:
        """Snaps (n, 3) points of the level. `snap` is in its units."""
        limit = max(2 * self.arrays.radius, 1.0) if snap is None else snap / self.frame.cell_size
        located = self.closest(self.frame.to_grid(points), limit)
        located.nodes[~self.within_height(points, snap)] = NO_NODE
        return located

    def locate_goals(self, goals: Floats, snap: float | None) -> GoalLocations:
        """Snaps (n, 3) goals, and drops those that fail.

        A goal in a closed cell may be equally near to several points. Its offset is mirrored eight ways to find them.
        """
        asked, tie, (coords, nodes) = self.frame.to_grid(goals), 8 * self.arrays.skin, self.locate(goals, snap)
        ends = GoalLocations(coords, nodes, np.arange(len(nodes))).only(nodes != NO_NODE)
        offsets = ends.coords - asked[ends.goals]
        if not (np.abs(offsets) > tie).any():
            return ends
        moved = np.abs(offsets).max(axis=1) > tie
        owners = ends.goals[moved].repeat(2 * len(_MIRRORS))
        mirrored = np.stack([offsets[moved], offsets[moved, ::-1]], axis=1)[:, :, None] * _MIRRORS
        ties = GoalLocations(*self.closest(asked[owners] + mirrored.reshape(-1, 2), tie), owners)
        ends = GoalLocations._make(map(np.concatenate, zip(ends, ties.only(ties.nodes != NO_NODE), strict=True)))
        return ends.only(np.sort(np.unique(np.column_stack([ends.goals, ends.nodes]), axis=0, return_index=True)[1]))

    def locate_link_ends(self, links: list[LinkSpec]) -> tuple[GridLocations, Longs]:
        """Snaps the start and the end of each link, within its `snap` in 3D plus what the body's radius needs.

        A wide link counts as one at every half cell of its width. The second result has the index of each one's link.
        """
        frame, segments = self.frame, np.array([link.segments for link in links])
        widths = np.linalg.norm(segments[:, :, 1] - segments[:, :, 0], axis=2).max(axis=1) / frame.cell_size
        counts = 1 + np.ceil(2 * np.minimum(widths, 2 * sum(frame.shape))).astype(np.int64)
        owners = np.arange(len(links)).repeat(counts)
        t = (np.arange(len(owners)) - starts(counts)[owners]) / np.maximum(counts - 1, 1)[owners]
        a, b = segments[owners, :, 0], segments[owners, :, 1]
        points = (a + t[:, None, None] * (b - a)).reshape(-1, 3)
        snaps = np.array([link.snap for link in links])[owners].repeat(2) / frame.cell_size
        asked, heights = frame.to_grid(points), points[:, frame.height_axis] - frame.ground
        slack = math.sqrt(2) * self.arrays.radius + 2 * frame.skin
        located = self.closest(asked, snaps.max(initial=0.0) + slack)
        moved = np.maximum(np.linalg.norm(located.coords - asked, axis=1) - slack, 0)
        located.nodes[np.hypot(moved, heights / frame.cell_size) > snaps] = NO_NODE
        return located, owners

    def segment_costs(self, starts: Floats, ends: Floats) -> Floats:
        """The cost of each straight walk between grid coordinates; infinity if it has no line of sight."""
        costs = np.empty(len(starts))
        fill_segment_costs(self.arrays, np.array(starts, order="C"), np.array(ends, order="C"), costs)
        return costs

    def fits(self, coords: Floats) -> Flags:
        """Whether the body overlaps no closed cell at each of these grid coordinates."""
        return np.asarray(self.segment_costs(coords, coords) < math.inf)

    def node_coords(self, nodes: Longs) -> Floats:
        rows, columns = np.divmod(nodes, self.lattice.width)
        return np.asarray(0.5 + np.column_stack([columns, rows]) * self.lattice.spacing)

    @cached_property
    def _linked_labels(self) -> dict[int, set[int]]:
        """For a component, those that one link leads to."""
        linked: dict[int, set[int]] = {}
        for start, end in self.labels[np.column_stack([self.link_starts, self.links["to_node"]])].tolist():
            linked.setdefault(start, set()).add(end)
        return linked

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    def _update_factors(self, block: CellBlock) -> None:
        new, old = self.overlays.factors(self.query_filter, block), self.factors[1:-1, 1:-1][block]
        if not np.array_equal(np.isinf(new), np.isinf(old)):
            self._forget("labels", "islands")
        self._forget("factor_range")
        old[...] = new

    def _update_lattice(self, block: CellBlock) -> None:
        """Updates the nodes of a block of cells, and those within the body's radius of it."""
        margin, per_cell = math.ceil(self.arrays.radius) + 1, 2 if self.arrays.is_wide else 1
        rows, columns = (
            range(max(interval.start + 1 - margin, 0), min(interval.stop + 1 + margin, count))
            for interval, count in zip(block, self.factors.shape, strict=True)
        )
        if self.arrays.is_wide:
            set_node_factors(self._node_factors, self.factors, self.arrays.radius - self.frame.skin / 16, rows, columns)
        nodes = per_cell * rows.start - 1, per_cell * rows.stop, per_cell * columns.start - 1, per_cell * columns.stop
        set_flags(self.arrays, self.lattice, self.overlays.diagonal != "never", nodes)

    def _usable_links(self) -> Records:
        specs = self.overlays.links
        if not specs:
            return np.empty(0, DIRECTED_LINK)
        (coords, nodes), owners = self.locate_link_ends(list(specs.values()))
        links, other = np.empty(len(nodes), DIRECTED_LINK), np.arange(len(nodes)) ^ 1
        links["from_node"], links["to_node"], links["start"], links["end"] = nodes, nodes[other], coords, coords[other]
        links["serial"] = np.array(list(specs))[owners].repeat(2)
        factors = np.array(self.query_filter.costs_of(specs.values()))[owners].repeat(2)
        usable = (factors < math.inf) & (links["from_node"] != NO_NODE) & (links["to_node"] != NO_NODE)
        usable[1::2] &= np.array([spec.bidirectional for spec in specs.values()])[owners]
        links = links[usable]
        links["link_cost"] = factors[usable] * np.linalg.norm(links["end"] - links["start"], axis=1)
        links["cost"] = links["link_cost"] + self.segment_costs(self.node_coords(links["from_node"]), links["start"])
        links["cost"] += self.segment_costs(links["end"], self.node_coords(links["to_node"]))
        return np.asarray(links[np.argsort(links["from_node"], kind="stable")])
