"""The state behind a `NavGrid`: its overlays, and a cache of filtered grids that follow its changes."""

import math
import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from navbake.grid.cells import CellBlock
from navbake.grid.field_builder import GridFieldBuilder
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.frame import point_in_3d
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.motion_queries import GridMotionQueries
from navbake.grid.overlays import GridOverlays
from navbake.shapes import Box, CarveShape, Cylinder, with_values
from navbake.support.arrays import Flags, Floats
from navbake.surface.backend import Backend
from navbake.surface.change_log import Entry
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec

_MOST_CACHED, _FEWEST_CACHED = 64, 4
_MOST_NODES = 2**25
"""Beyond _FEWEST_CACHED, filtered grids are kept only while they have at most this many nodes in all."""


class GridBackend(Backend):
    """A change only marks its cells as dirty. The next query that needs them brings them up to date."""

    def __init__(self, overlays: GridOverlays) -> None:
        super().__init__(overlays.cells)
        self._motion: GridMotionQueries | None = None
        self.overlays, self._frame = overlays, overlays.frame
        self.fields = GridFieldBuilder()
        self.version = 0
        """Grows with every change, also with one that is undone."""
        self._cache: dict[tuple[QueryFilter, float], FilteredGrid] = {}
        """By query filter and radius, least recently used first."""
        self._cache_lock = threading.RLock()
        overlays.cells.on_change, overlays.on_change = self._note_edit, self._mark_dirty

    def filtered(self, query_filter: QueryFilter = DEFAULT_FILTER, radius: float = 0.0) -> FilteredGrid:
        """The grid for a query filter and a radius in cells. It is up to date for as long as the lock is held."""
        with self._cache_lock:
            self.overlays.flush()
            filtered = self._cache.pop((query_filter, radius), None)
            if filtered is None:
                self._evict()
                filtered = FilteredGrid(self.overlays, query_filter, radius)
            if filtered.version != self.version:
                filtered.refresh(self.version)
            self._cache[query_filter, radius] = filtered
            return filtered

    def on_any_ground(self, grid: FilteredGrid) -> FilteredGrid:
        """The same body's grid with no cell excluded, on which it finds its way out of those that are."""
        return self.filtered(grid.query_filter._replace(on_any_ground=True), grid.arrays.radius)

    def motion_queries(self) -> GridMotionQueries:
        self.log.flush()
        if self._motion is None or self._motion.version != self.version:
            self._motion = GridMotionQueries(self._frame, self.filtered, self.version)
        return self._motion

    def terrain_names(self) -> frozenset[str]:
        return self.overlays.cells.names

    def tags(self) -> frozenset[str]:
        self.log.flush()
        return self.overlays.tags

    def spec_in_3d(self, spec: Spec) -> Spec:
        """What was given in plan is put on the ground."""
        on_ground = partial(point_in_3d, up=self._frame.up, height=self._frame.ground)
        if isinstance(spec, LinkSpec):
            return spec.moved(on_ground)
        assert isinstance(spec, ObstacleSpec | AreaSpec)
        shape = spec.shape
        if isinstance(shape, Box) and len(shape.center) == 2:
            halves = point_in_3d(shape.half_extents, self._frame.up, self._frame.headroom / 2)
            return replace(spec, shape=with_values(shape, center=on_ground(shape.center), half_extents=halves))
        if isinstance(shape, Cylinder) and len(shape.base) == 2:
            return replace(spec, shape=with_values(shape, base=on_ground(shape.base)))
        return spec

    def points_in_3d(self, name: str, points: ArrayLike) -> Floats:
        return self._frame.checked_points(name, points)[0]

    def rebuild(self, shapes: Mapping[int, CarveShape | None], weighted: tuple[Entry, ...] | None) -> None:
        self.version += 1
        self.overlays.pending.update(shapes)
        if weighted is not None:
            self.overlays.set_areas_and_links(weighted)

    def loose_ends(self, serial: int) -> list[str]:
        found = self.filtered().locate_link_ends([self.overlays.links[serial]])[0].nodes.reshape(-1, 2) != NO_NODE
        if found.all(axis=1).any():
            return []
        return [end for end, each in zip(("start", "end"), found.T, strict=True) if not each.any()] or ["start", "end"]

    def snap_points(self, points: Floats, snap: float | None) -> Floats:
        coords, nodes = self.filtered().locate(points, snap)
        return np.where((nodes == NO_NODE)[:, None], math.nan, self._frame.to_level(coords))

    def still_walkable(self, points: Floats) -> Flags:
        return np.asarray(self.filtered().locate(points, 0.0).nodes != NO_NODE)

    def carve_margin(self, roundness: float) -> float:
        return (math.sqrt(2) + 4 * self._frame.skin) * self._frame.cell_size

    def _note_edit(self, block: CellBlock) -> None:
        self.version += 1
        self._mark_dirty(block)

    def _mark_dirty(self, block: CellBlock) -> None:
        for filtered in self._cache.values():
            filtered.mark_dirty(block)

    def _evict(self) -> None:
        while len(self._cache) >= _FEWEST_CACHED:
            nodes = sum(len(filtered.lattice.flags) for filtered in self._cache.values())
            if len(self._cache) < _MOST_CACHED and nodes <= _MOST_NODES:
                return
            del self._cache[next(iter(self._cache))]
