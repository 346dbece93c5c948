"""Drives the router without a NavMesh, with zones and links set directly. Y is up."""

import numpy as np

from navbake.navmesh.links import MeshLinks
from navbake.polymesh.assemble import assemble
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import build_query_mesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.router import MeshRouter
from navbake.polymesh.snap_extents import SnapExtents
from navbake.surface.query_filter import DEFAULT_FILTER
from navbake.surface.specs import LinkSpec

EXTENTS = SnapExtents(*[0.1] * 6)


class RouterScene:
    """Polygons with a cost each, and links as (start, end, two_way, cost)."""

    def __init__(self, polygons, costs=None, links=()):
        ends = np.cumsum([len(polygon) for polygon in polygons])
        data = assemble(np.concatenate(polygons), np.split(np.arange(ends[-1]), ends[:-1]), "y")
        mesh = build_query_mesh(data, label_islands(data), True)
        zones, mesh.detail.polygons["zone"] = np.unique(costs or [1.0] * len(polygons), return_inverse=True)
        specs = [LinkSpec(None, cost < np.inf, a, b, two_way, 0.1, min(cost, 1e9)) for a, b, two_way, cost in links]
        index, keys = MeshLinks("y", 0.0), range(len(links))
        index.update(mesh, dict(enumerate(specs)), np.empty((0, 6)))
        self.context = SearchContext(mesh, mesh, index.index.arrays, keys, lambda zone: (zone,), lambda base, _: base)
        self.costs, self.router = CostTable(zones, index.costs(DEFAULT_FILTER)), MeshRouter()

    def path(self, start, goals):
        return self.router.find_path(self.context, start, goals, EXTENTS, self.costs)

    def paths(self, ends):
        return self.router.find_paths(self.context, ends, EXTENTS, self.costs)

    def reachable(self, start, goal):
        return self.router.reachable(self.context, start, goal, EXTENTS, self.costs)

    def closest(self, points, origin):
        found, triangles = self.router.closest(self.context, np.array(points, float), origin, EXTENTS, self.costs)
        return found, self.context.mesh.detail.owner[triangles]
