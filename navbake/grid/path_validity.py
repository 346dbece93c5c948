"""Tells whether a later change has broken a path on a grid."""

import math
from collections.abc import Callable

import numpy as np

from navbake.grid.backend import GridBackend
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.kernels.arrays import NO_NODE
from navbake.queries.path import Path
from navbake.support.arrays import Floats
from navbake.surface.reshape import rounded
from navbake.surface.specs import LinkSpec
from navbake.surface.walk_queries import WalkQueries


class GridPathValidity:
    """Watches one path, in grid coordinates. `links` has the serial of the link at each segment that is one."""

    __slots__ = ("_backend", "_coords", "_links", "_query_filter", "_radius", "_valid_at", "_walk")

    def __init__(
        self,
        backend: GridBackend,
        grid: FilteredGrid,
        coords: Floats,
        links: dict[int, int],
        walk: Callable[[FilteredGrid], WalkQueries],
    ) -> None:
        self._backend, self._coords, self._valid_at = backend, coords, backend.version
        self._query_filter, self._radius, self._walk = grid.query_filter, grid.arrays.radius, walk
        self._links = {segment: (serial, backend.overlays.links[serial]) for segment, serial in links.items()}

    def is_valid(self, path: object) -> bool:
        backend = self._backend
        with backend.lock:
            backend.log.flush()
            is_stale = self._valid_at != backend.version
            if is_stale and self._is_walkable(backend.filtered(self._query_filter, self._radius)):
                self._valid_at = backend.version
            return self._valid_at == backend.version

    def smoother(self, path: Path, turn_radius: float) -> Path:
        with self._backend.lock:
            self._backend.log.flush()
            return rounded(self._walk(self._backend.filtered(self._query_filter, self._radius)), path, turn_radius)

    def _is_walkable(self, grid: FilteredGrid) -> bool:
        costs = grid.segment_costs(self._coords, np.concatenate([self._coords[1:], self._coords[-1:]]))
        costs[list(self._links)] = 0
        intact = (self._link_is_intact(grid, segment, *link) for segment, link in self._links.items())
        return bool((costs < math.inf).all()) and all(intact)

    def _link_is_intact(self, grid: FilteredGrid, segment: int, serial: int, old: LinkSpec) -> bool:
        new = grid.overlays.links.get(serial)
        if (
            new is None
            or self._query_filter.costs_of([new]) == [math.inf]
            or (old.start, old.end) != (new.start, new.end)
        ):
            return False
        (coords, nodes), used = grid.locate_link_ends([new])[0], self._coords[segment : segment + 2]
        pairs = coords.reshape(-1, 2, 2)[(nodes.reshape(-1, 2) != NO_NODE).all(axis=1)]
        return any((pairs == ends).all(axis=(1, 2)).any() for ends in (used, used[::-1]))
