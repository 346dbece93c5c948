"""`MotionQueries` for bodies of any radius. Each moves on the ground of its own, so none enters too narrow a gap.

A location is that on the body's ground, plus an offset that tells which ground it is.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from navbake.jit.records import Records, joined
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.motion_queries import MeshMotionQueries
from navbake.queries.motion_records import NO_LOCATION, WALL
from navbake.support.arrays import Floats, Ints, Longs, starts
from navbake.surface.query_filter import QueryFilter

_ROUNDING = 0.02
"""The most that a radius is rounded up by, so that a crowd of many sizes needs few grounds."""
_FINEST = 1e-3
"""No step between two radii is under this fraction of the greatest."""


class MixedMotionQueries:
    margin_fraction = 0.0
    plane = None

    def __init__(
        self,
        narrowest: MeshBackend,
        radii: tuple[float, float],
        backend_for: Callable[[float], MeshBackend],
        last: "MixedMotionQueries | None",
    ) -> None:
        """`last` is the object from before a change. Its grounds are held until it is known which are still needed."""
        self.state, self.agent = narrowest.state(), narrowest.own_motion_queries().agent
        self._radii, self._backend_for, self._adding = radii, backend_for, threading.RLock()
        self._grounds: dict[float, tuple[int, MeshBackend, MeshMotionQueries]] = {}
        """By radius: the offset of its locations, its backend, and its queries."""
        self._held: list[MeshBackend] = last.backends() if last else []

    def backends(self) -> list[MeshBackend]:
        return [backend for _, backend, _ in self._grounds.values()] or self._held

    def ground_radius(self, radius: float) -> float:
        """Rounds up to a step of 1, 2.5 or 5 times a power of ten, which leaves a radius such as 0.45 as it is."""
        least, most = self._radii
        if not least < radius < most:
            return max(radius, least)
        widest_step = max(_ROUNDING * radius, _FINEST * most)
        power = 10.0 ** math.floor(math.log10(widest_step))
        step = max(each * power for each in (1, 2.5, 5) if each * power <= widest_step or each == 1)
        return min(float(f"{math.ceil(radius / step - 1e-9) * step:.12g}"), most)

    def ground_radii(self, radii: Floats) -> Floats:
        """The same for many, but never above the greatest radius."""
        distinct, inverse = np.unique(radii, return_inverse=True)
        return np.minimum(list(map(self.ground_radius, distinct.tolist())), self._radii[1])[inverse]

    def locate(self, points: Floats, radii: Floats) -> tuple[Floats, Ints]:
        found, locations = np.empty_like(points), np.empty(len(points), np.int32)
        rounded = self.ground_radii(radii)
        for radius in np.unique(rounded).tolist():
            rows, (offset, _, queries) = np.flatnonzero(rounded == radius), self._ground(radius)
            found[rows], own = queries.locate(points[rows], radii[rows])
            locations[rows] = np.where(own == NO_LOCATION, own, own + offset)
        return found, locations

    def field_locations(self, locations: Ints) -> None:
        """A field may be of another radius than its agents."""

    def mark_excluded(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for queries, _, own in self._by_ground(moves):
            queries.mark_excluded(own, filters)

    def move_along_surface(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for queries, _, own in self._by_ground(moves):
            queries.move_along_surface(own, filters)

    def raycast(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        for queries, _, own in self._by_ground(moves):
            queries.raycast(own, filters)

    def walls(self, moves: Records, filters: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        parts, owners = [np.empty(0, WALL)], [np.empty(0, np.int64)]
        for queries, rows, own in self._by_ground(moves):
            walls, bounds = queries.walls(own, filters)
            parts.append(walls)
            owners.append(rows.repeat(np.diff(bounds)))
        owner = np.concatenate(owners)
        counts = np.bincount(owner, minlength=len(moves)).astype(np.int32)
        return joined(*parts).take(owner.argsort(kind="stable")), starts(counts)

    def _ground(self, radius: float) -> tuple[int, MeshBackend, MeshMotionQueries]:
        with self._adding:
            if radius not in self._grounds:
                offset = sum(len(queries.state.mesh.detail.owner) + 1 for _, _, queries in self._grounds.values())
                backend = self._backend_for(radius)
                self._grounds = {**self._grounds, radius: (offset, backend, backend.own_motion_queries())}
            return self._grounds[radius]

    def _by_ground(self, moves: Records) -> Iterator[tuple[MeshMotionQueries, Longs, Records]]:
        """The moves on each ground, with its own locations. What the caller makes of them is copied back."""
        grounds = list(self._grounds.values()) or [self._ground(self._radii[0])]
        index = np.searchsorted([offset for offset, _, _ in grounds[1:]], moves["location"], "right")
        order = index.argsort(kind="stable")
        own, bounds = moves.take(order), np.searchsorted(index[order], np.arange(len(grounds) + 1)).tolist()
        offsets = np.array([offset for offset, _, _ in grounds], np.int32)[index[order]]
        own["location"] -= offsets
        for (_, _, queries), first, end in zip(grounds, bounds, bounds[1:], strict=False):
            if first < end:
                yield queries, order[first:end], own[first:end]
        own["location"] += offsets * (own["location"] != NO_LOCATION)
        moves.put(order, own)
