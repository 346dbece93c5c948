"""The ground of one body that is wider than the baked one, with the obstacles, areas and links of the whole mesh."""

import threading
from collections.abc import Callable
from dataclasses import replace

from navbake.formats.nav.mesh import MeshContents
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.carved import CarvedMesh
from navbake.navmesh.state import MeshState
from navbake.navmesh.walk_queries import MeshWalkQueries
from navbake.polymesh.carving.snapshot import Snapshot
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.erosion.erode import eroded
from navbake.polymesh.ground import WholeGround
from navbake.shapes import CarveShape
from navbake.surface.change_log import carve_shape
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import ObstacleSpec, Spec, is_crouch_area


class WideBackend(MeshBackend):
    """It has no change log of its own. A change costs it nothing until it is next asked, and it then catches up.

    Nothing that it holds refers back to it, so it is freed as soon as it is dropped.
    """

    def __init__(
        self, narrowest: MeshBackend, contents: MeshContents, radius: float, finder: Callable[[], MeshBackend]
    ) -> None:
        """`contents` are those of the narrowest, with no specs and no source."""
        assert contents.agent
        super().__init__(contents._replace(agent=replace(contents.agent, radius=radius)))
        self.log, self.lock = narrowest.log, narrowest.lock
        self._narrowest, self._finder, self._updating = narrowest, finder, threading.RLock()
        self._depth = radius - narrowest.radius
        self._erosion: tuple[WholeGround, WholeGround] | None = None
        """The ground that was last eroded, and the result."""
        self._seen: MeshState | None = None
        self._built: dict[int, Spec | None] = {}
        """By serial. None stands for one whose rebuild was interrupted."""

    @property
    def narrowest(self) -> MeshBackend:
        return self._narrowest

    def finder(self) -> Callable[[], MeshBackend]:
        return self._finder

    def walk(self, query_filter: QueryFilter, snap: float | None = None) -> MeshWalkQueries:
        return MeshWalkQueries(self, query_filter, snap)

    def state(self) -> MeshState:
        self.flush()
        return self._state

    @property
    def config(self) -> CarveConfig:
        self.flush()
        return super().config

    def flush(self) -> None:
        """Readers do this, so they take turns. None of them reads this backend until it is done."""
        state = self._narrowest.state()
        if state is not self._seen:
            with self._updating:
                if state is not self._seen:
                    self._follow_ground()
                    self._follow_log()
                    self._seen = state

    def _follow_ground(self) -> None:
        source = self._narrowest.ground
        if self._erosion is None:
            self.ground = eroded(source, self._depth, self._narrowest.config)
            self._carved = CarvedMesh(Snapshot(self.ground, None, {}, None), self._up)
            self._erosion = source, self.ground
        elif source is not self._erosion[0]:
            self._erosion = source, eroded(source, self._depth, self._narrowest.config, self._erosion)

    def _latest_ground(self) -> WholeGround:
        assert self._erosion
        return self._erosion[1]

    def _follow_log(self) -> None:
        entries, built = self.log.entries, self._built
        changed = [serial for serial, entry in entries.items() if built.get(serial) is not entry.spec]
        changed += built.keys() - entries.keys()
        specs = {serial: entries[serial].spec if serial in entries else None for serial in sorted(changed)}
        reweighted = not all(
            isinstance(spec or built[serial], ObstacleSpec | GroundSpec) for serial, spec in specs.items()
        )
        shapes = {
            serial: self._shape(spec)
            for serial, spec in specs.items()
            if built.get(serial) is None or self._shape(spec) != self._shape(built[serial])
        }
        built.update(dict.fromkeys(specs))
        self.rebuild(shapes, self.log.weighted() if reweighted else None)
        self._built = {serial: entry.spec for serial, entry in entries.items()}

    def _shape(self, spec: Spec | None) -> CarveShape | None:
        """The area "crouch" keeps the baked radius from what is low, so it grows for a wider body."""
        shape = carve_shape(spec)
        return shape._replace(margin=self._depth) if shape and is_crouch_area(spec, self._settings) else shape
