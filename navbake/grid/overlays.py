"""All that lies on a grid at present, and what each cell costs a unit."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from navbake.grid.arguments import Diagonal
from navbake.grid.cells import Block, Cells
from navbake.grid.frame import Frame
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats
from navbake.surface.change_log import Entry
from navbake.surface.handles import Link
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import AreaSpec, LinkSpec

if TYPE_CHECKING:
    from navbake.grid.footprint import Footprint


class Scenery:
    def __init__(self, frame: Frame, diagonal: Diagonal, cells: Cells) -> None:
        self.frame, self.diagonal, self.cells = frame, diagonal, cells
        self.on_cover: Callable[[Block], None] = lambda block: None
        """Is told of the cells where a shape has come, gone or changed its price."""
        self.blockers = np.zeros(frame.shape, np.int32)
        """How many obstacles cover each cell."""
        self.areas: dict[int, AreaSpec] = {}
        self.links: dict[int, LinkSpec] = {}
        self.handles: dict[int, Link] = {}
        """All three are by serial, oldest first."""
        self._footprints: dict[int, tuple[Footprint, bool]] = {}
        self._waiting: dict[int, CarveShape | None] = {}

    def note_shapes(self, shapes: Mapping[int, CarveShape | None]) -> None:
        self._waiting.update(shapes)

    def catch_up(self) -> None:
        """Finds the cells under the shapes that were noted. All else here needs that done."""
        for serial, footing in list(self._waiting.items()):
            from navbake.grid.footprint import footprint_of  # It loads shapely.

            footprint = footprint_of(*footing, self.frame) if footing else None
            if serial in self._footprints:
                self._count(*self._footprints.pop(serial), -1)
            if footing and footprint:
                self._footprints[serial] = footprint, footing[1]
                self._count(footprint, footing[1], 1)
            del self._waiting[serial]

    def footprint(self, serial: int) -> "Footprint | None":
        return self._footprints[serial][0] if serial in self._footprints else None

    def reprice(self, weighted: tuple[Entry, ...]) -> None:
        areas = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, AreaSpec)}
        for serial, area in areas.items():
            if area is not self.areas.get(serial) and (footprint := self.footprint(serial)):
                self.on_cover(footprint.block)
        self.areas = areas
        self.links = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, LinkSpec)}
        self.handles = {entry.serial: entry.handle for entry in weighted if entry.serial in self.links}

    def prices(self, terms: QueryFilter, block: Block) -> Floats:
        """An area's price replaces a cell's, and a newer area's an older one's. Any ban holds, and is infinite."""
        cells = self.cells
        prices, closed = cells.costs[block].copy(), ~cells.walkable[block] | (self.blockers[block] > 0)
        for name, cost in terms.costs:
            if name in cells.names:
                prices[cells.terrain[block] == name] = cost
        for name in terms.avoid & cells.names:
            closed |= cells.terrain[block] == name
        for serial, price in zip(self.areas, terms.costs_of(self.areas.values()), strict=True):
            if overlap := _overlap(self.footprint(serial), block):
                (closed if price == math.inf else prices)[overlap.block][overlap.covered] = price
        prices[closed] = math.inf
        return prices

    def names_over(self, row: int, column: int) -> set[str]:
        """Those of a cell's terrain and areas."""
        cell, names = (slice(row, row + 1), slice(column, column + 1)), {self.cells.terrain[row, column]}
        for serial, area in self.areas.items():
            if area.name and (overlap := _overlap(self.footprint(serial), cell)) and overlap.covered.any():
                names.add(area.name)
        return names - {""}

    def _count(self, footprint: "Footprint", blocks: bool, change: int) -> None:
        self.on_cover(footprint.block)
        if blocks:
            self.blockers[footprint.block] += change * footprint.covered


def _overlap(footprint: "Footprint | None", block: Block) -> "Footprint | None":
    """The part of a footprint within a block, counted from the block's first cell."""
    if footprint is None:
        return None
    within, part = [], []
    for own, other in zip(footprint.block, block, strict=True):
        first, last = max(own.start, other.start), min(own.stop, other.stop)
        if first >= last:
            return None
        within.append(slice(first - other.start, last - other.start))
        part.append(slice(first - own.start, last - own.start))
    return footprint._replace(block=(within[0], within[1]), covered=footprint.covered[part[0], part[1]])
