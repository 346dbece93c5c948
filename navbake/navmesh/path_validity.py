"""Tells whether a later change has broken a path."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.state import MeshState
from navbake.polymesh.local.raycast import are_walkable
from navbake.polymesh.nearest import new_stack
from navbake.support.arrays import Floats


class MeshPathValidity:
    """The context of the paths that were found at one moment, with one set of bans."""

    def __init__(self, backend: MeshBackend, avoid: frozenset[str]) -> None:
        self._backend, self._avoid = backend, avoid
        state = backend.state()
        self._areas, self._links, self._ways = state.areas, state.links, state.ways

    def is_valid(self, points: Floats, ways: Mapping[int, int]) -> bool:
        with self._backend.lock:
            now, config = self._backend.state(), self._backend.config
            if now.ways is self._ways or len(points) == 0:
                return True
            if not all(self._link_holds(way, now, config.flush) for way in ways.values()):
                return False
            walked = np.ones(len(points) - 1, bool)
            walked[list(ways)] = False
            rise = config.climb + config.ground_error
            return bool(are_walkable(now.mesh, new_stack(), np.array(points), walked, rise, self._new_bans(now)))

    def __deepcopy__(self, memo: object) -> "MeshPathValidity":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled path has no surface that could change."""
        return type(None), ()

    def _link_holds(self, way: int, now: MeshState, slack: float) -> bool:
        serial = list(self._links)[way]
        old, new = self._links[serial], now.links.get(serial)
        if new is None or not new.enabled or (old.start, old.end) != (new.start, new.end):
            return False
        was, landed = self._ways[way], now.way(serial)
        return all(
            landed[f"{end}_polygon"] >= 0 and math.dist(was[end], landed[end]) <= slack for end in ("start", "end")
        )

    def _new_bans(self, now: MeshState) -> Floats:
        """A price for each zone: infinite under an avoided area that was not there when the path was found."""
        if not self._avoid:
            return np.empty(0)
        before = {serial: area.shape for serial, area in self._areas.items() if area.enabled}
        new = {
            serial
            for serial, area in now.areas.items()
            if area.name in self._avoid and before.get(serial) != area.shape
        }
        return np.array([1.0 if new.isdisjoint(zone) else math.inf for zone in now.zones])
