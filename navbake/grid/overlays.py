"""The obstacles, areas and links that lie over a grid's cells, and the cost factors that result."""

import math
from collections.abc import Callable

import numpy as np

from navbake.grid.arguments import Diagonal
from navbake.grid.cells import CellBlock, CellFootprint, EditableCells
from navbake.grid.frame import GridFrame
from navbake.grid.zones import GridZones
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats
from navbake.surface.change_log import Entry
from navbake.surface.handles import Area, Link
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import AreaSpec, LinkSpec


class GridOverlays:
    def __init__(self, frame: GridFrame, diagonal: Diagonal, cells: EditableCells) -> None:
        self.frame, self.diagonal, self.cells = frame, diagonal, cells
        self.on_change: Callable[[CellBlock], None] = lambda block: None
        """Is called with the cells where a shape has come, gone or changed its cost."""
        self.obstacle_counts = np.zeros(frame.shape, np.int32)
        self.areas: dict[int, AreaSpec] = {}
        self.links: dict[int, LinkSpec] = {}
        self.handles: dict[int, Link] = {}
        """All three are by serial, oldest first."""
        self._area_handles: dict[int, Area] = {}
        self._zones: GridZones | None = None
        self.tags: frozenset[str] = frozenset()
        self._footprints: dict[int, tuple[CellFootprint, bool]] = {}
        self._is_counting = False
        self.pending: dict[int, CarveShape | None] = {}
        """The shapes that have come, moved or (None) gone since the last `flush`."""

    def flush(self) -> None:
        """Rasterizes the pending shapes. Call it before reading footprints or cost factors."""
        for serial, carved in list(self.pending.items()):
            from navbake.grid.footprint import footprint_of  # It loads shapely.

            footprint = footprint_of(carved.shape, carved.blocks, self.frame) if carved else None
            if self._is_counting:  # An interrupt may have left any count wrong.
                self._count_again()
            self._is_counting = True
            if serial in self._footprints:
                self._count(*self._footprints[serial], -1)
                del self._footprints[serial]
            if carved and footprint:
                self._footprints[serial] = footprint, carved.blocks
                self._count(footprint, carved.blocks, 1)
            self._is_counting = False
            del self.pending[serial]

    def footprint(self, serial: int) -> CellFootprint | None:
        return self._footprints[serial][0] if serial in self._footprints else None

    def zones(self) -> GridZones:
        """After `flush`: the areas over each cell. The result never changes."""
        if self._zones is None:
            footprints = ((handle, self.footprint(serial)) for serial, handle in self._area_handles.items())
            self._zones = GridZones(self.frame.shape, [(handle, each) for handle, each in footprints if each])
        return self._zones

    def set_areas_and_links(self, weighted: tuple[Entry, ...]) -> None:
        areas = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, AreaSpec)}
        for serial, area in areas.items():
            if area is not self.areas.get(serial) and (footprint := self.footprint(serial)):
                self.on_change(footprint.block)
        self.areas, self.tags = areas, frozenset().union(*(entry.spec.tags for entry in weighted))
        self._zones, self._area_handles = (
            None,
            {entry.serial: entry.handle for entry in weighted if entry.serial in areas},
        )
        self.links = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, LinkSpec)}
        self.handles = {entry.serial: entry.handle for entry in weighted if entry.serial in self.links}

    def factors(self, query_filter: QueryFilter, block: CellBlock) -> Floats:
        """The cost factors of a block, infinite where closed or excluded. The newest area over a cell wins."""
        cells = self.cells
        factors, closed = cells.costs[block].copy(), ~cells.walkable[block] | (self.obstacle_counts[block] > 0)
        if query_filter.on_any_ground:
            return np.where(closed | (factors == math.inf), math.inf, 1.0)
        for name, cost in query_filter.costs:
            if name in cells.names:
                factors[cells.terrain[block] == name] = cost
        for name in query_filter.avoid & cells.names:
            closed |= cells.terrain[block] == name
        for serial, factor in zip(self.areas, query_filter.costs_of(self.areas.values()), strict=True):
            if overlap := _overlap(self.footprint(serial), block):
                (closed if factor == math.inf else factors)[overlap.block][overlap.covered] = factor
        if query_filter.ignores_costs:
            factors[factors < math.inf] = 1.0
        factors[closed] = math.inf
        return factors

    def _count_again(self) -> None:
        self.obstacle_counts[...] = 0
        for footprint, blocks in self._footprints.values():
            self._count(footprint, blocks, 1)

    def _count(self, footprint: CellFootprint, blocks: bool, change: int) -> None:
        self.on_change(footprint.block)
        if blocks:
            self.obstacle_counts[footprint.block] += change * footprint.covered


def _overlap(footprint: CellFootprint | None, block: CellBlock) -> CellFootprint | None:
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
    return CellFootprint((within[0], within[1]), footprint.covered[part[0], part[1]])
