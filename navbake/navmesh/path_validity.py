"""`path.valid` on a mesh: whether a later change has broken a path."""

import math
import weakref
from collections.abc import Mapping

import numpy as np

from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.state import MeshState
from navbake.polymesh.local.raycast import are_walkable
from navbake.polymesh.nearest import new_stack
from navbake.queries.path import Path
from navbake.support.arrays import Floats
from navbake.surface.query_filter import QueryFilter
from navbake.surface.reshape import rounded
from navbake.surface.specs import AreaSpec


class MeshPathValidity:
    """Shared by the paths that were found in one state of the mesh, with one set of exclusions."""

    def __init__(self, backend: MeshBackend, query_filter: QueryFilter) -> None:
        self._find_backend, self._filter = backend.finder(), query_filter
        state = backend.state()
        self._areas, self._state = state.areas, weakref.ref(state)

    def is_valid(self, points: Floats, links: Mapping[int, int]) -> bool:
        """`links` gives the key of the link that each segment takes, if it takes one."""
        backend = self._find_backend()
        with backend.lock:
            state, config = backend.state(), backend.config
            if state is self._state() or len(points) == 0:
                return True
            for segment, key in links.items():
                ends, costs = points[segment : segment + 2], state.links.costs(self._filter)
                if not state.links.leads(key, ends, costs, config.touch_tolerance):
                    return False
            walked = np.ones(len(points) - 1, bool)
            walked[list(links)] = False
            rise = config.climb + config.detail_error
            return bool(
                are_walkable(state.mesh, new_stack(), np.array(points), walked, rise, self._new_exclusions(state))
            )

    def smoother(self, path: Path, turn_radius: float) -> Path:
        backend = self._find_backend()
        with backend.lock:
            return rounded(backend.walk(backend.narrowest.known_part(self._filter)), path, turn_radius)

    def _new_exclusions(self, state: MeshState) -> Floats:
        """A cost factor for each zone: infinite under an avoided area that was not there when the path was found."""
        if not self._filter.avoid:
            return np.empty(0)
        before = self._avoided(self._areas)
        new = {serial for serial, shape in self._avoided(state.areas).items() if before.get(serial) != shape}
        return np.array([1.0 if new.isdisjoint(zone) else math.inf for zone in state.zones])

    def _avoided(self, areas: Mapping[int, AreaSpec]) -> dict[int, object]:
        """The shape of each avoided area, by serial."""
        costs = zip(areas.items(), self._filter.costs_of(areas.values()), strict=True)
        return {serial: area.shape for (serial, area), cost in costs if area.enabled and cost == math.inf}
