"""Tells whether a later change has broken a path on a grid."""

import math
from typing import Any

import numpy as np

from navbake.grid.backend import GridBackend
from navbake.grid.filtered_grid import View
from navbake.grid.kernels.arrays import NO_NODE
from navbake.support.arrays import Floats
from navbake.surface.change_log import ChangeLog
from navbake.surface.specs import LinkSpec


class Validity:
    """Watches one path, which is given as spots, with the serial of each segment that is a link."""

    __slots__ = ("_holds_at", "_links", "_log", "_radius", "_spots", "_terms", "_world")

    def __init__(self, log: ChangeLog, world: GridBackend, view: View, spots: Floats, links: dict[int, int]) -> None:
        self._log, self._world, self._spots = log, world, spots
        self._terms, self._radius, self._holds_at = view.terms, view.board.radius, world.version
        self._links = {segment: (serial, world.scenery.links[serial]) for segment, serial in links.items()}

    def is_valid(self, path: object) -> bool:
        with self._log.lock:
            self._log.flush()
            if self._holds_at != self._world.version and self._holds(self._world.view(self._terms, self._radius)):
                self._holds_at = self._world.version
            return self._holds_at == self._world.version

    def __deepcopy__(self, memo: object) -> "Validity":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()

    def _holds(self, view: View) -> bool:
        costs = view.charges(self._spots, np.concatenate([self._spots[1:], self._spots[-1:]]))
        costs[list(self._links)] = 0
        return bool((costs < math.inf).all()) and all(
            self._link_holds(view, segment, *link) for segment, link in self._links.items()
        )

    def _link_holds(self, view: View, segment: int, serial: int, old: LinkSpec) -> bool:
        new = view.scenery.links.get(serial)
        if new is None or not new.enabled or (old.start, old.end) != (new.start, new.end):
            return False
        (spots, nodes), used = view.landings([new]), self._spots[segment : segment + 2]
        return NO_NODE not in nodes and any(np.array_equal(spots, ends) for ends in (used, used[::-1]))
