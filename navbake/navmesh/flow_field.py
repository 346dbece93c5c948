"""The flow field of a mesh."""

import functools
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
from navbake.polymesh.geodesic.searcher import ground_searcher
from navbake.polymesh.local.excluded import ways_out
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.path import Path
from navbake.queries.way_out import lead_out
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.flow_field import FlowField
from navbake.surface.query_filter import QueryFilter
from navbake.surface.surface import Surface

_NO_LOCATIONS = np.empty(0, np.int32)
Sampler = Callable[[Floats, Ints, Records], None]
"""Fills in the samples of points. Their live polygons may be given, or -1; with no rows, none is."""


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
        return MeshSolution(
            self._build(backend.search_context(), state.costs(self._filter)),
            self._max_cost,
            state.handles,
            backend,
            self._extents,
            weakref.ref(state),
            self._filter,
            self._path_finder(),
            backend.numbering,
        )

    def _build(self, context: SearchContext, costs: CostTable) -> Sampler:
        backend, extents = self._backend, self._extents
        goals, polygons = backend.snapped(np.array(self.goals), extents)
        field = backend.fields.build(context, costs, to_z_up(goals, self.surface.up), polygons, self._max_cost)
        return functools.partial(_sample, field, backend, extents)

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
            self._wider[radius] = type(self)(self.surface, backend, self.goals, self._filter, extents, self._max_cost)
        return self._wider.get(radius, self)

    def _keywords(self) -> dict[str, Any]:
        snap = None if self._extents == self._backend.extents else self._extents.radius
        radius = self._backend.radius
        return {"costs": dict(self._filter.costs), "avoid": self._filter.avoid, "snap": snap, "radius": radius}


def _sample(
    field: FieldData, backend: MeshBackend, extents: SnapExtents, points: Floats, locations: Ints, samples: Records
) -> None:
    sample_field(field, new_stack(), extents, points, locations, backend.state().mesh.detail.polygons, samples)


class GroundFlowField(MeshFlowField):
    """With `metric="ground"`."""

    def _build(self, context: SearchContext, costs: CostTable) -> Sampler:
        searcher = ground_searcher(context, costs)
        tree = searcher.tree(searcher.places(self.goals, self._extents), self._max_cost)
        return functools.partial(searcher.sample, tree, self._extents)

    def _can_read(self, solution: "MeshSolution") -> bool:
        return solution.state() is self._backend.state()

    def _keywords(self) -> dict[str, Any]:
        return super()._keywords() | {"metric": "ground"}


class MeshSolution(NamedTuple):
    sample: Sampler
    max_cost: float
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
        self.sample(points, known, samples)
        if self.query_filter.avoid:
            self._lead_out(points, samples)

    def _lead_out(self, points: Floats, samples: Records) -> None:
        """Rewrites the samples of points on excluded ground."""
        state = self.backend.state()
        ways = ways_out(state.mesh, points, self.extents, state.costs(self.query_filter).zones)
        if len(ways):
            ends, beyond = np.array(ways["end"]), np.empty(len(ways), samples.dtype)
            self.sample(ends, ways["location"].copy(), beyond)
            height_axis = 1 if state.mesh.detail.y_up else 2
            lead_out(samples, ways, beyond, height_axis, self.find_path, self.links, self.max_cost)
