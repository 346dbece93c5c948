"""The backend of a `NavMesh`: that of the baked radius, with a bounded cache of those of wider bodies."""

import threading
import weakref
from functools import partial

from navbake.formats.nav.mesh import MeshContents
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.mixed_motion import MixedMotionQueries
from navbake.navmesh.walk_queries import MeshWalkQueries
from navbake.navmesh.wide_backend import WideBackend
from navbake.settings import CROUCH
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import QueryFilter

_MOST_RADII = 8
_SAME_RADIUS = 1 + 1e-6
"""A radius that has been through a float32 is still the baked one."""


class AnyRadiusBackend(MeshBackend):
    def __init__(self, contents: MeshContents) -> None:
        super().__init__(contents)
        self.radii = self.radius, max(self.radius, (contents.settings and contents.settings.max_radius) or 0.0)
        """The least and the greatest radius that it tells apart."""
        self._recent: dict[float, WideBackend] = {}
        """Least recently used first."""
        self._alive: weakref.WeakValueDictionary[float, WideBackend] = weakref.WeakValueDictionary()
        """Also those that a flow field or a crowd holds."""
        self._cache_lock = threading.RLock()
        self._mixed: MixedMotionQueries | None = None

    def for_radius(self, radius: float | None) -> MeshBackend:
        return self if radius is None else self.widened(min(radius, self.radii[1]))

    def widened(self, radius: float, *, keep: bool = True) -> MeshBackend:
        """`for_radius`, beyond the greatest radius too. Unless it is to `keep` the backend, no other is evicted."""
        if radius <= self.radii[0] * _SAME_RADIUS:
            return self
        with self._cache_lock:
            wide = self._recent.get(radius) or self._alive.get(radius)
            if wide is None:
                wide = self._alive[radius] = WideBackend(self, self._contents, radius, partial(self.widened, radius))
            if keep:
                self._recent[radius] = self._recent.pop(radius, wide)
                while len(self._recent) > _MOST_RADII:
                    del self._recent[next(iter(self._recent))]
        return wide

    def walk(self, query_filter: QueryFilter, snap: float | None = None) -> MeshWalkQueries:
        return MeshWalkQueries(self, query_filter, snap)

    def terrain_names(self) -> frozenset[str]:
        """A filter may name "crouch" even if the level has no such ground."""
        return frozenset([CROUCH] if self._settings and self._settings.crouch_height else [])

    def motion_queries(self) -> MotionQueries:
        if self.radii[0] == self.radii[1]:
            return super().motion_queries()
        state, mixed = self.state(), self._mixed
        if mixed is None or mixed.state is not state:
            mixed = self._mixed = MixedMotionQueries(self, self.radii, partial(self.widened, keep=False), mixed)
        return mixed
