"""The state behind a `NavMesh`: its baked arrays, the carver that changes them, and its snapped links."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.formats.engines.export_mesh import ExportMesh
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.navmesh.carved import CarvedMesh
from navbake.navmesh.export_mesh import make_export_mesh
from navbake.navmesh.generated_links import GeneratedLinks
from navbake.navmesh.ground_source import GroundSource, GroundStates
from navbake.navmesh.link_handles import GeneratedLink, HandlesByKey
from navbake.navmesh.links import MeshLinks
from navbake.navmesh.motion_queries import MeshMotionQueries
from navbake.navmesh.state import MeshState
from navbake.polymesh.carving.carver import Carver
from navbake.polymesh.carving.snapshot import Snapshot
from navbake.polymesh.carving.tiles import TileRows
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.data import no_polygons
from navbake.polymesh.flow_field.build import FieldBuilder
from navbake.polymesh.ground import WholeGround
from navbake.polymesh.jumps.limits import make_jump_limits
from navbake.polymesh.local.edge_kinds import OutlineIndex, index_outline
from navbake.polymesh.local.raycast import snap_to_ground
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.outline import Outlines, link_bytes, whole_outline
from navbake.polymesh.search.alt_tables import build_tiled_table
from navbake.polymesh.search.context import SearchContext
from navbake.polymesh.search.router import MeshRouter
from navbake.polymesh.snap_extents import SnapExtents, default_extents
from navbake.queries.arguments import checked_length, checked_points
from navbake.settings import BakeSettings
from navbake.shapes import CarveShape
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import Backend
from navbake.surface.change_log import Entry
from navbake.surface.ground_specs import GroundSpec
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import AreaSpec, LinkSpec, Spec, checked_3d
from navbake.surface.walk_queries import WalkQueries

_DRIFT = 8
"""In units of `CarveConfig.epsilon`: how far carving may move ground that it does not take."""


class MeshBackend(Backend):
    """Nothing is indexed before the first query or change."""

    def __init__(self, contents: MeshContents) -> None:
        super().__init__()
        self._up, self._agent, self._settings = contents[1:4]
        self._ground_states: GroundStates | None = None
        self.ground = WholeGround(contents.data, contents.up == "y")
        if contents.source:
            specs = tuple(spec for spec in contents.specs if isinstance(spec, GroundSpec))
            self.log.ground_builder = self._ground_states = GroundStates(
                contents.source, specs, lambda: self.log.revision
            )
            self.ground, contents = contents.source.ground, contents._replace(data=no_polygons())
        self._contents = contents._replace(specs=(), source=None)
        self._first_build = threading.Lock()
        self._outline_index: tuple[Outlines, OutlineIndex | None] | None = None
        self._carved = CarvedMesh(Snapshot(self.ground, None, {}, None), contents.up)
        self._areas: dict[int, AreaSpec] = {}
        self._links: dict[int, LinkSpec] = {}
        self._handles: dict[int, Any] = {}
        self._mesh_links: MeshLinks | None = None
        """None before the first query or change, and while a change is at work on it."""
        self._tags: frozenset[str] = frozenset()
        self._motion: MeshMotionQueries | None = None
        self.radius = self._agent.radius if self._agent else 0.0
        self.fields, self.router = FieldBuilder(), MeshRouter()
        self._landmark_rows: TileRows | None = None

    @property
    def narrowest(self) -> "MeshBackend":
        """That of the baked radius. Its polygons and islands are the ones that users see."""
        return self

    def finder(self) -> Callable[[], "MeshBackend"]:
        """Gives this backend, or one like it, to what must not keep it alive."""
        return lambda: self

    @abstractmethod
    def walk(self, query_filter: QueryFilter, snap: float | None = None) -> WalkQueries:
        """The queries of this backend's body."""

    def flush(self) -> None:
        """Catches up with the change log."""
        self.log.flush()

    @property
    def source(self) -> GroundSource | None:
        """That of a live or a streamed mesh, as it is now."""
        self.log.flush()
        return self.any_source

    @property
    def any_source(self) -> GroundSource | None:
        """Some recent state of `source`, for what all its states share. It needs no lock, and bakes nothing."""
        return self._ground_states.source if self._ground_states else None

    @property
    def settings(self) -> BakeSettings | None:
        return self._settings

    @property
    def contents(self) -> MeshContents:
        """The mesh as it is baked now, without obstacles, areas or links."""
        source = self.source
        if source is None:
            return self._contents
        return self._contents._replace(data=source.ground.data, dropped=source.dropped, outlines=source.outlines)

    @property
    def outlines(self) -> Outlines:
        """As of the last flush."""
        if self.narrowest is not self:
            return self.narrowest.outlines
        return (self._ground_states.source if self._ground_states else self._contents).outlines

    def outline_index(self) -> OutlineIndex | None:
        """None if the mesh does not know its walls from its ledges."""
        outlines, known = self.outlines, self._outline_index
        if known is None or known[0] is not outlines:
            parts, inset = whole_outline(outlines).parts, self.radius - self.narrowest.radius
            slack, sliver = (
                self.config.touch_tolerance + inset / 8,
                self._settings.cell_size / 8 if self._settings else 0.0,
            )
            known = outlines, index_outline(parts, inset, slack, sliver) if len(parts) else None
            self._outline_index = known
        return known[1]

    def generated_links(self) -> list[Any]:
        self.log.flush()
        return list(map(self.narrowest.link_handle, link_bytes(whole_outline(self.outlines).jumps)))

    def why_empty(self) -> str:
        if (source := self.narrowest.source) and not source.ground.tiles:
            return source.why_empty
        return super().why_empty()

    def carved(self) -> CarvedMesh:
        """The whole mesh as it is now. It takes the lock itself, and the result needs none."""
        with self.lock:
            self.flush()
            return self._carved

    def state(self) -> MeshState:
        """What queries run on now. It is the same object until the next change."""
        if self.log.dirty:
            self.log.flush()
        return self._state

    def search_context(self, validity: Any = None) -> SearchContext:
        state = self.state()
        return SearchContext(
            state.mesh,
            self._carver.base,
            state.links.index.arrays,
            state.handles,
            state.areas_of,
            state.carved.polygon_ids,
            self.extents.radius / 2,
            validity,
        )

    def motion_queries(self) -> MotionQueries:
        return self.own_motion_queries()

    def own_motion_queries(self) -> MeshMotionQueries:
        """Those of this backend's radius alone."""
        state, motion = self.state(), self._motion
        if motion is None or motion.state is not state:
            motion = self._motion = MeshMotionQueries(state, self.extents, self._agent)
        return motion

    def export_mesh(self, switchable: bool = False) -> ExportMesh:
        state, specs = self.state(), {entry.serial: entry.spec for entry in self.log.in_order()}
        carver = Carver(self.ground, self._agent, self._settings) if switchable else None
        return make_export_mesh(state, self.contents, specs, carver)

    @cached_property
    def _state(self) -> MeshState:
        with self._first_build:  # Readers do this.
            if self._mesh_links is None:
                self._update_links(None, {}, np.empty((0, 6)))
            carver = self._carver
            if carver.tile_rows and carver.tile_rows is not self._landmark_rows:  # New ground may shorten any path.
                self.router.reset_landmarks(partial(build_tiled_table, self.ground, carver.tile_rows))
                self._landmark_rows = carver.tile_rows
        links, zones = self._mesh_links, tuple(self._carver.zones)
        assert links is not None
        handles = (
            HandlesByKey(self._handles, links.generated.by_key, self.narrowest.link_handle)
            if links.generated
            else self._handles
        )
        return MeshState(self._carver.mesh, self._carved, zones, self._areas, links, handles)

    @cached_property
    def extents(self) -> SnapExtents:
        return default_extents(self._contents.data.vertices, self._agent, self._settings)

    @property
    def numbering(self) -> int:
        """See `Carver.numbering`."""
        return self._carver.numbering

    @property
    def config(self) -> CarveConfig:
        return self._carver.config

    def extents_for(self, snap: float | None) -> SnapExtents:
        return self.extents if snap is None else self.extents.resized(checked_length("snap", snap))

    def tags(self) -> frozenset[str]:
        self.flush()
        return self._tags

    def spec_in_3d(self, spec: Spec) -> Spec:
        return checked_3d(spec)

    def points_in_3d(self, name: str, points: ArrayLike) -> Floats:
        return checked_points(name, points)

    def rebuild(self, shapes: Mapping[int, CarveShape | None], weighted: tuple[Entry, ...] | None) -> None:
        vars(self).pop("_state", None)
        self.router.corner_graph.reset()
        links, self._mesh_links, changed = self._mesh_links, None, np.empty((0, 6))
        ground = self._latest_ground()
        if shapes or ground is not self.ground:
            changed = self._carver.apply(shapes, ground)
            self.ground = ground
            self._carved = CarvedMesh(self._carver.snapshot(), self._up)
        if weighted is not None:
            self._tags = frozenset().union(*(entry.spec.tags for entry in weighted))
            self._areas = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, AreaSpec)}
            self._links = {entry.serial: entry.spec for entry in weighted if isinstance(entry.spec, LinkSpec)}
            self._handles = {entry.serial: entry.handle for entry in weighted}
        self._update_links(links, shapes, changed)

    def loose_ends(self, serial: int) -> list[str]:
        return self._state.links.loose_ends(serial)

    def snap_points(self, points: Floats, snap: float | None) -> Floats:
        return self.snapped(points, self.extents_for(snap))[0]

    def still_walkable(self, points: Floats) -> Flags:
        return self.snapped(points, SnapExtents(*[_DRIFT * self.config.epsilon] * len(SnapExtents._fields)))[1] >= 0

    def carve_margin(self, roundness: float) -> float:
        radius, drift = self.config.radius, _DRIFT * self.config.epsilon
        return radius + 2 * (ARC_VERTEX_RADIUS - 1) * (radius + roundness) + 2 * drift

    def snapped(self, points: Floats, extents: SnapExtents) -> tuple[Floats, Ints]:
        """Where each point stands, and in which live polygon; NaN and -1 off the surface."""
        self.flush()
        detail = self._carver.mesh.detail
        found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
        snap_to_ground(detail, new_stack(), points, extents, found, triangles)
        return found, np.where(triangles >= 0, detail.owner[triangles], np.int32(-1))

    def _update_links(self, links: MeshLinks | None, shapes: Mapping[int, CarveShape | None], changed: Floats) -> None:
        """With None for the links, they are made from nothing."""
        if links is None:
            links = MeshLinks(self._up, self._agent.radius if self._agent and self._settings else 0.0)
            if self._agent and self._settings and self._settings.jumps:
                limits = make_jump_limits(replace(self._agent, radius=self.narrowest.radius), self._settings)
                links.generated = GeneratedLinks(links.index, limits, self._up, self.radius - limits.radius)
                shapes = self._carver.shapes
        if self._links or links.rows or links.generated:
            links.update(self._carver.mesh, self._links, changed)
        if links.generated:
            links.generated.update(self._carver.mesh, self._carver.base, self.outlines, shapes)
        self._mesh_links = links

    def link_handle(self, link: bytes) -> GeneratedLink:
        return GeneratedLink(link, self._up, self._is_open)

    def _is_open(self, link: bytes) -> bool:
        with self.lock:
            links = self.state().links
            return bool(links.generated and any(len(links.index.parts(row)) for row in links.generated.open_rows(link)))

    def _latest_ground(self) -> WholeGround:
        """What the next rebuild is to carve."""
        return self._ground_states.source.ground if self._ground_states else self.ground

    @cached_property
    def _carver(self) -> Carver:
        return Carver(self.ground, self._agent, self._settings)
