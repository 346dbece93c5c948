"""The flow field of a mesh."""

import math
import weakref
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import Records
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.mixed_motion import MixedMotionQueries
from navbake.navmesh.state import MeshState
from navbake.polymesh.flow_field.sample import FieldData, sample_field
from navbake.polymesh.local.excluded import ways_out
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.path import Path
from navbake.queries.way_out import lead_out
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter
from navbake.surface.surface import Surface

_NO_LOCATIONS = np.empty(0, np.int32)


class MeshFlowField(FlowField):
    def __init__(
        self,
        surface: Surface,
        backend: MeshBackend,
        goals: ArrayLike,
        query_filter: QueryFilter,
        extents: SnapExtents,
        max_cost: float | None,
    ) -> None:
        self._backend, self._filter, self._extents = backend, query_filter, extents
        self._wider: dict[float, FlowField] = {}
        super().__init__(surface, goals, max_cost)

    def _search(self) -> "MeshSolution":
        backend, state = self._backend, self._backend.state()
        goals, polygons = backend.snapped(np.array(self.goals), self._extents)
        goals, costs = to_z_up(goals, self.surface.up), state.costs(self._filter)
        found = backend.fields.build(backend.search_context(), costs, goals, polygons, self._max_cost)
        return MeshSolution(
            found,
            state.handles,
            backend,
            self._extents,
            weakref.ref(state),
            self._filter,
            self._path_finder(),
            backend.numbering,
        )

    def _can_read(self, solution: "MeshSolution") -> bool:
        if self._max_cost == math.inf:
            return solution.numbering == self._backend.numbering
        return solution.state() is self._backend.state()

    def _by_radius(self, radii: Floats) -> list[tuple[FlowField, Flags]]:
        with self._backend.lock:
            motion = self._backend.narrowest.motion_queries()
            if not isinstance(motion, MixedMotionQueries):
                return super()._by_radius(radii)
            rounded = np.maximum(motion.ground_radii(radii), self._backend.radius)
            return [(self._for_radius(radius), rounded == radius) for radius in np.unique(rounded).tolist()]

    def _for_radius(self, radius: float) -> FlowField:
        backend = self._backend.narrowest.for_radius(radius)
        assert isinstance(backend, MeshBackend)
        if backend is not self._backend and radius not in self._wider:
            extents = backend.extents_for(self._keywords()["snap"])
            self._wider[radius] = MeshFlowField(
                self.surface, backend, self.goals, self._filter, extents, self._max_cost
            )
        return self._wider.get(radius, self)

    def _keywords(self) -> dict[str, Any]:
        snap = None if self._extents == self._backend.extents else self._extents.radius
        radius = self._backend.radius
        return {"costs": dict(self._filter.costs), "avoid": self._filter.avoid, "snap": snap, "radius": radius}


class MeshSolution(NamedTuple):
    data: FieldData
    links: Mapping[int, Any]
    backend: MeshBackend
    extents: SnapExtents
    state: "weakref.ref[MeshState]"
    """The one that was searched."""
    query_filter: QueryFilter
    find_path: Callable[[Floats], Path]
    numbering: int

    def read(self, points: Floats, locations: Ints | None, samples: Records) -> None:
        known = _NO_LOCATIONS if locations is None else np.require(locations, np.int32, ["C", "W"])
        live = self.backend.state().mesh.detail.polygons
        sample_field(self.data, new_stack(), self.extents, points, known, live, samples)
        if self.query_filter.avoid:
            self._lead_out(points, samples)

    def _lead_out(self, points: Floats, samples: Records) -> None:
        """Rewrites the samples of points on excluded ground."""
        state, data = self.backend.state(), self.data
        ways = ways_out(state.mesh, points, self.extents, state.costs(self.query_filter).zones)
        if len(ways):
            ends, beyond = np.array(ways["end"]), np.empty(len(ways), samples.dtype)
            live = state.mesh.detail.polygons
            sample_field(data, new_stack(), self.extents, ends, ways["location"].copy(), live, beyond)
            lead_out(samples, ways, beyond, 1 if data.detail.y_up else 2, self.find_path, self.links, data.max_cost)
