"""`WalkQueries` on a mesh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.jit.records import Records
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.contexts import filtered_context
from navbake.navmesh.distances import distances
from navbake.navmesh.local_queries import MeshLocalQueries
from navbake.polymesh.flow_field.covered import covered_triangles
from navbake.polymesh.flow_field.sample import FieldData, sample_field
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.local.included import closest_included, standing
from navbake.polymesh.nearest import ANY_ISLAND, find_closest, new_stack
from navbake.polymesh.query_mesh import live_triangles
from navbake.polymesh.sampling import TriangleSampler
from navbake.polymesh.search.path import MeshPath
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.arguments import no_such_island
from navbake.queries.flow import FLOW_SAMPLE
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.query_filter import QueryFilter

_ALL_AVOIDED = "The mesh has no ground but what is avoided. Avoid less."
_NO_LOCATIONS = np.empty(0, np.int32)


class MeshWalkQueries(MeshLocalQueries):
    def __init__(self, backend: MeshBackend, query_filter: QueryFilter, snap: float | None = None) -> None:
        super().__init__(backend, *filtered_context(backend, query_filter), backend.extents_for(snap))
        self._router, self._filter = backend.router, query_filter

    def is_excluded(self, points: Floats) -> Flags:
        if not self._costs.has_excluded:
            return np.zeros(len(points), bool)
        polygons = self._standing(points)[1]
        return np.asarray((polygons >= 0) & ~self._is_included(polygons))

    def closest(self, points: Floats) -> Floats:
        return self.nearest(points, None)[0]

    def nearest(self, points: Floats, reachable_from: ArrayLike | None) -> tuple[Floats, Ints]:
        """The closest ground, or the closest that has a path from an unchecked point; and its triangles."""
        detail = self._mesh.detail
        found, triangles = self._router.closest(self._context, points, reachable_from, self._extents, self._costs)
        if len(triangles) and triangles[0] < 0:
            raise _no_ground(self._backend)
        if self._costs.has_excluded and (is_excluded := ~self._is_included(detail.owner[triangles])).any():
            found[is_excluded], triangles[is_excluded] = closest_included(detail, points[is_excluded], self._zones)
            if triangles.min() < 0:
                raise QueryError(_ALL_AVOIDED)
        return found, triangles

    def find_path(self, start: Floats, goal: Floats, in_pairs: bool = False) -> Path:
        return self._router.find_path(self._context, start, goal, self._extents, self._costs)

    def straight_path(self, start: Floats, end: Floats, in_pairs: bool = False) -> Path:
        path = self._router.find_path(self._context, start, end, self._extents, self._costs.by_length())
        return path.with_costs(self._costs.zones) if isinstance(path, MeshPath) else path

    def in_3d(self, points: Floats) -> Floats:
        return np.array(points)

    def reachable(self, start: Floats, goal: Floats) -> bool:
        return self._router.reachable(self._context, start, goal, self._extents, self._costs)

    def distances(self, starts: Floats, goals: Floats) -> Floats:
        return distances(self._router, self._context, self._costs, starts, goals, self._extents)

    def spread(self, origins: Floats, limit: float) -> "_MeshSpread":
        field = self._backend.fields.build(self._context, self._costs, *self._standing(origins), limit, outward=True)
        return _MeshSpread(field, self._mesh.edges, self._costs.zones, self._extents)

    def ground(self, reachable_from: Floats | None, island: int | None) -> TriangleSampler:
        state = self._backend.state()
        islands = None if island is None else self._islands_within(island)
        if not self._filter.avoid:
            if reachable_from is not None:
                reached = state.islands_from(int(self._standing(reachable_from[None])[1][0]))
                islands = [each for each in reached if islands is None or each in islands]
            return state.carved.ground(islands)
        detail = self._mesh.detail
        triangles = live_triangles(detail)
        polygons = detail.owner[triangles]
        is_kept = self._is_included(polygons)
        if reachable_from is not None:
            is_kept &= self._router.reached(self._context, reachable_from, polygons, self._extents, self._costs)
        if island is not None:
            is_kept &= np.isin(state.carved.islands[state.public_ids(polygons)], islands or [])
        return TriangleSampler.of(detail.triangles[triangles[is_kept]], self.up)

    def is_on_island(self, points: Floats, island: int) -> Flags:
        state, polygons = self._backend.state(), self._standing(points)[1]
        is_on = polygons >= 0
        is_on[is_on] = np.isin(state.carved.islands[state.public_ids(polygons[is_on])], self._islands_within(island))
        return np.asarray(is_on)

    def _islands_within(self, island: int) -> list[int]:
        """Those of this body's ground that lie on one that users see."""
        narrowest, own = self._backend.narrowest, self._backend.state().carved
        state = narrowest.state()
        if island >= state.carved.island_count:
            raise no_such_island(island, state.carved.island_count)
        if narrowest is self._backend:
            return [island]
        polygons = narrowest.snapped(own.point_of_each_island(), narrowest.extents)[1]
        return list(np.flatnonzero(state.carved.islands[state.public_ids(polygons)] == island).tolist())

    def _standing(self, points: Floats) -> tuple[Floats, Ints]:
        return standing(self._mesh.detail, points, self._extents, self._zones)


def nearest_one(backend: MeshBackend, point: Floats) -> tuple[Floats, Ints]:
    """`nearest` for one row, with nothing excluded. Setting up a batch would take longer than the query."""
    found, triangles = np.empty((1, 3)), np.empty(1, np.int32)
    find_closest(backend.state().mesh.detail, new_stack(), point, ANY_ISLAND, found, triangles)
    if triangles[0] < 0:
        raise _no_ground(backend)
    return found, triangles


def _no_ground(backend: MeshBackend) -> QueryError:
    return QueryError(f"The mesh has no ground: {backend.why_empty()}")


class _MeshSpread(NamedTuple):
    field: FieldData
    edges: HalfEdges
    zone_factors: Floats
    extents: SnapExtents

    def read(self, points: Floats) -> Records:
        samples, polygons = np.empty(len(points), FLOW_SAMPLE), _NO_LOCATIONS
        if self.zone_factors.max() == np.inf:  # A point on the border of excluded ground may snap to either side.
            polygons = standing(self.field.detail, points, self.extents, self.zone_factors)[1]
        sample_field(self.field, new_stack(), self.extents, points, polygons, self.field.detail.polygons, samples)
        return samples

    def ground(self) -> TriangleSampler:
        triangles = covered_triangles(self.field, self.edges, self.zone_factors)
        return TriangleSampler.of(triangles, "y" if self.field.detail.y_up else "z")
