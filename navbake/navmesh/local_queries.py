"""`LocalQueries` on a mesh."""

import numpy as np

from navbake.geometry.up_axis import to_z_up
from navbake.jit.records import Records, collect
from navbake.navmesh.backend import MeshBackend
from navbake.polymesh.local.boundary import list_edges, list_polygons_near
from navbake.polymesh.local.edge_kinds import with_kinds
from navbake.polymesh.local.raycast import RayArrays, raycast_all
from navbake.polymesh.local.retract import retract
from navbake.polymesh.local.slide import slide_all
from navbake.polymesh.local.wall_distance import wall_distance_all
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.query_mesh import live_triangles
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.snap_extents import SnapExtents
from navbake.queries.batches import BOUNDARY_EDGE, Rays
from navbake.queries.retraction import RETRACTED, WantedRoom
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.threads import in_chunks

NO_COSTS = np.empty(0)
"""For the kernels of `polymesh.local`: nothing is excluded."""
_ROWS_PER_THREAD = 4096


class MeshLocalQueries:
    def __init__(self, backend: MeshBackend, context: SearchContext, costs: CostTable, extents: SnapExtents) -> None:
        self._backend, self._context, self._costs, self._extents = backend, context, costs, extents
        self._mesh, self._zones = context.mesh, costs.zones if costs.has_excluded else NO_COSTS
        self.up: Up = "y" if context.mesh.detail.y_up else "z"

    def locate(self, points: Floats) -> Floats:
        return self._backend.snapped(points, self._extents)[0]

    def raycasts(self, starts: Floats, ends: Floats) -> Rays:
        clear, fractions = np.empty(len(starts), bool), np.empty(len(starts))
        rays = RayArrays(starts, ends, clear, np.empty_like(starts), np.empty_like(starts), fractions)

        def work(rows: slice) -> None:
            part = RayArrays._make(each[rows] for each in rays)
            raycast_all(self._mesh, new_stack(), self._extents, self._zones, part)

        in_chunks(len(starts), _ROWS_PER_THREAD, work)
        return Rays(clear, rays.points, rays.normals, fractions)

    def slides(self, starts: Floats, ends: Floats) -> Floats:
        out = np.empty_like(starts)

        def work(rows: slice) -> None:
            slide_all(self._mesh, new_stack(), starts[rows], ends[rows], self._extents, self._zones, out[rows])

        in_chunks(len(starts), _ROWS_PER_THREAD, work)
        return out

    def wall_distances(self, points: Floats) -> Floats:
        out = np.empty(len(points))

        def work(rows: slice) -> None:
            wall_distance_all(self._mesh, new_stack(), points[rows], self._extents, self._zones, out[rows])

        in_chunks(len(points), _ROWS_PER_THREAD, work)
        return out

    def boundary_edges(self, near: Floats | None, within: float) -> Records:
        mesh, x, y = self._mesh, 0.0, 0.0
        if near is None:
            polygons = np.unique(mesh.detail.owner[live_triangles(mesh.detail)])
            polygons = polygons[self._is_included(polygons)]
        else:
            polygons = list_polygons_near(mesh, new_stack(), tuple(near.tolist()), within, self._extents, self._zones)
            x, y, _ = to_z_up(near, self.up).tolist()
        arguments = mesh, self._context.base, np.array(polygons), (x, y), within, self._zones
        edges, outline = (
            collect(list_edges, BOUNDARY_EDGE, 4 * len(polygons), *arguments),
            self._backend.outline_index(),
        )
        return edges if outline is None else with_kinds(edges, outline)

    def retract(self, starts: Floats, ends: Floats, rule: WantedRoom) -> Records:
        start, end = map(tuple, to_z_up(np.array([rule.start, rule.end]), self.up).tolist())
        out, rule = np.empty(len(starts), RETRACTED), rule._replace(start=start, end=end)
        retract(self._mesh, new_stack(), np.stack([starts, ends], axis=1), rule, self._extents, self._zones, out)
        return out

    def _is_included(self, polygons: Ints) -> Flags:
        return np.asarray(self._costs.zones[self._mesh.detail.polygons["zone"][polygons]] < np.inf)
