"""A grid as one unit sees it: with its own prices, bans and width."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.grid.arguments import OPEN_SIDES
from navbake.grid.cells import Block
from navbake.grid.kernels.arrays import MOUTH, NO_NODE, WAY, Board, Lattice
from navbake.grid.kernels.connectivity import chart, label, price_range
from navbake.grid.kernels.nearest import find_standing
from navbake.grid.kernels.raycast import charge_each
from navbake.grid.overlays import Scenery
from navbake.grid.widths import fit_fares
from navbake.jit.records import Records
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import LinkSpec

_ANY = np.empty(0, np.int32)
_CELLS_PER_CHANGE = 2000
"""To work out one small change takes as long as that many cells of the whole grid."""


class Standing(NamedTuple):
    spots: Floats
    nodes: Longs
    """NO_NODE for a point that is off the surface."""


class View:
    """It catches up with the scenery in `refresh`, in place, and only where that has changed."""

    def __init__(self, scenery: Scenery, terms: QueryFilter, radius: float) -> None:
        self.scenery, self.terms, self.frame = scenery, terms, scenery.frame
        height, width = (count + 2 for count in self.frame.shape)
        self.prices = np.full((height, width), math.inf)
        radius = min(radius, float(min(height, width)))  # No more fits than at that.
        sides, skin = OPEN_SIDES[scenery.diagonal], self.frame.skin
        # Centres alone would keep a wide body out of a gap of two cells, though it fits in the middle.
        is_wide = bool(radius > 0.5 + skin / 16)
        self.board = Board(self.prices.reshape(-1), width, height, sides, radius, skin, is_wide)
        self._fares = np.full((2 * height - 1, 2 * width - 1), math.inf) if is_wide else self.prices
        flags, (rows, columns) = np.zeros(self._fares.size, np.uint16), self._fares.shape
        self.lattice = Lattice(flags, self._fares.reshape(-1), columns, rows, 0.5 if is_wide else 1.0)
        self.ways: Records = np.empty(0, WAY)
        """Those that this unit can take, sorted by their `tails`. A way's `link` is a serial."""
        self.tails: Longs = np.empty(0, np.int64)
        self.version = -1
        self._whole = slice(0, height - 2), slice(0, width - 2)
        self._waiting: list[Block] = [self._whole]

    def note_change(self, block: Block) -> None:
        if len(self._waiting) > self.prices.size // _CELLS_PER_CHANGE:
            self._waiting = [self._whole]
        elif self._waiting[:1] != [self._whole]:
            self._waiting.append(block)

    def refresh(self, version: int) -> None:
        for block in self._waiting:
            self._reprice(block)
        for block in self._waiting:
            self._rechart(block)
        self._waiting = []
        self.lattice.flags[self.tails] &= ~np.uint16(MOUTH)
        self.ways = self._ways()
        self.tails = self.ways["tail"].copy()
        self.lattice.flags[self.tails] |= MOUTH
        for name in ("joins", "link_rate"):
            vars(self).pop(name, None)
        self.version = version

    @cached_property
    def labels(self) -> Ints:
        """By node, equal for those that a walk joins."""
        return label(self.lattice)

    @cached_property
    def islands(self) -> tuple[Ints, Longs]:
        """The labels in use, and the number of nodes with each; the largest first."""
        sizes = np.bincount(self.labels[self.labels != NO_NODE])
        labels = np.flatnonzero(sizes).astype(np.int32)
        labels = labels[np.argsort(-sizes[labels], kind="stable")]
        return labels, sizes[labels]

    def islands_of(self, nodes: Longs) -> Ints:
        labels = self.islands[0]
        order, islands, stands = np.argsort(labels), np.full(len(nodes), -1, np.int32), nodes != NO_NODE
        islands[stands] = order[np.searchsorted(labels, self.labels[nodes[stands]], sorter=order)]
        return islands

    @cached_property
    def price_range(self) -> tuple[float, float]:
        return price_range(self.board.prices)

    @cached_property
    def link_rate(self) -> float:
        """The least that a way costs for each straight step that it saves."""
        (rows, columns), width = np.divmod([self.tails, self.ways["head"]], self.lattice.width), self.lattice.spacing
        steps = np.abs(rows[0] - rows[1]) + np.abs(columns[0] - columns[1])
        return float((self.ways["cost"][steps > 0] / (steps[steps > 0] * width)).min(initial=math.inf))

    @cached_property
    def joins(self) -> dict[int, set[int]]:
        """For a label, those that one link leads to."""
        joins: dict[int, set[int]] = {}
        for tail, head in self.labels[np.column_stack([self.tails, self.ways["head"]])].tolist():
            joins.setdefault(tail, set()).add(head)
        return joins

    def labels_from(self, node: int) -> list[int]:
        reached = [int(self.labels[node])]
        for each in reached if len(self.ways) else ():
            reached.extend(self.joins.get(each, set()).difference(reached))
        return reached

    def closest(self, spots: Floats, reach: float = math.inf, labels: list[int] | None = None) -> Standing:
        """The nearest places that the body fits, within reach, and with one of these labels."""
        found, nodes = np.array(spots, order="C"), np.empty(len(spots), np.int64)
        allowed = (_ANY, _ANY) if labels is None else (self.labels, np.array(labels, np.int32))
        find_standing(self.board, self.lattice, *allowed, reach, found, nodes)
        return Standing(found, nodes)

    def reach(self, snap: float | None) -> float:
        """How far, in cells, a point on the surface may be from where it stands."""
        return max(2 * self.board.radius, 1.0) if snap is None else snap / self.frame.cell_size

    def level_with(self, points: Floats, snap: float | None) -> Flags:
        frame = self.frame
        heights = np.abs(points[:, frame.height_axis] - frame.ground)
        return np.asarray(heights <= (frame.headroom if snap is None else snap) + frame.skin * frame.cell_size)

    def standing(self, points: Floats, snap: float | None) -> Standing:
        """Where each of (n, 3) points snaps to."""
        standing = self.closest(self.frame.spots(points[:, self.frame.plan]), self.reach(snap))
        standing.nodes[~self.level_with(points, snap)] = NO_NODE
        return standing

    def landings(self, links: list[LinkSpec]) -> Standing:
        """Two rows a link. An end finds ground within its snap, in 3D; a wide body may stand further off."""
        frame, snaps = self.frame, np.repeat([link.snap for link in links], 2) / self.frame.cell_size
        points = np.array([(link.start, link.end) for link in links]).reshape(-1, 3)
        asked, heights = frame.spots(points[:, frame.plan]), points[:, frame.height_axis] - frame.ground
        slack = math.sqrt(2) * self.board.radius + 2 * frame.skin
        landed = self.closest(asked, snaps.max(initial=0.0) + slack)
        aside = np.maximum(np.linalg.norm(landed.spots - asked, axis=1) - slack, 0)
        landed.nodes[np.hypot(aside, heights / frame.cell_size) > snaps] = NO_NODE
        return landed

    def charges(self, starts: Floats, ends: Floats) -> Floats:
        """What each straight walk between two spots costs, in cells; infinity if the body cannot take it."""
        costs = np.empty(len(starts))
        charge_each(self.board, np.array(starts, order="C"), np.array(ends, order="C"), costs)
        return costs

    def centres(self, nodes: Longs) -> Floats:
        rows, columns = np.divmod(nodes, self.lattice.width)
        return np.asarray(0.5 + np.column_stack([columns, rows]) * self.lattice.spacing)

    def _reprice(self, block: Block) -> None:
        prices, known = self.scenery.prices(self.terms, block), self.prices[1:-1, 1:-1][block]
        if not np.array_equal(np.isinf(prices), np.isinf(known)):
            vars(self).pop("labels", None)
            vars(self).pop("islands", None)
        vars(self).pop("price_range", None)
        known[...] = prices

    def _rechart(self, block: Block) -> None:
        reach, split = math.ceil(self.board.radius) + 1, 2 if self.board.is_wide else 1
        rows, columns = (
            range(max(span.start + 1 - reach, 0), min(span.stop + 1 + reach, count))
            for span, count in zip(block, self.prices.shape, strict=True)
        )
        if self.board.is_wide:
            fit_fares(self._fares, self.prices, self.board.radius - self.frame.skin / 16, rows, columns)
        bounds = split * rows.start - 1, split * rows.stop, split * columns.start - 1, split * columns.stop
        chart(self.board, self.lattice, self.scenery.diagonal != "never", *bounds)

    def _ways(self) -> Records:
        links = self.scenery.links
        if not links:
            return np.empty(0, WAY)
        spots, nodes = self.landings(list(links.values()))
        ways, other_end = np.empty(len(nodes), WAY), np.arange(len(nodes)) ^ 1
        ways["tail"], ways["head"], ways["start"], ways["end"] = nodes, nodes[other_end], spots, spots[other_end]
        ways["link"], prices = np.repeat(list(links), 2), np.repeat(self.terms.costs_of(links.values()), 2)
        usable = (prices < math.inf) & (ways["tail"] != NO_NODE) & (ways["head"] != NO_NODE)
        usable[1::2] &= [link.bidirectional for link in links.values()]
        ways = ways[usable]
        ways["fee"] = prices[usable] * np.linalg.norm(ways["end"] - ways["start"], axis=1)
        ways["cost"] = ways["fee"] + self.charges(self.centres(ways["tail"]), ways["start"])
        ways["cost"] += self.charges(ways["end"], self.centres(ways["head"]))
        return np.asarray(ways[np.argsort(ways["tail"], kind="stable")])
