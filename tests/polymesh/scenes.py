"""Drives the router without a NavMesh, with zones and links set directly. Y is up."""

import numpy as np

from navbake.polymesh.assemble import assemble
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import build_query_mesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.off_mesh_links import snap_links
from navbake.polymesh.search.router import MeshRouter
from navbake.polymesh.snap_extents import SnapExtents

EXTENTS = SnapExtents(*[0.1] * 6)


class RouterScene:
    """Polygons with a cost each, and links as (start, end, two_way, cost)."""

    def __init__(self, polygons, costs=None, links=()):
        ends = np.cumsum([len(polygon) for polygon in polygons])
        data = assemble(np.concatenate(polygons), np.split(np.arange(ends[-1]), ends[:-1]), "y")
        mesh = build_query_mesh(data, label_islands(data), True)
        zones, mesh.detail.polygons["zone"] = np.unique(costs or [1.0] * len(polygons), return_inverse=True)
        snapped = snap_links(mesh, [link[:2] for link in links], 0.1, [link[2] for link in links])
        self.context = SearchContext(mesh, mesh, snapped, tuple(range(len(links))), lambda base, _: base)
        self.costs, self.router = CostTable(zones, [link[3] for link in links]), MeshRouter()

    def path(self, start, goals):
        return self.router.find_path(self.context, start, goals, EXTENTS, self.costs)

    def paths(self, ends):
        return self.router.find_paths(self.context, ends, EXTENTS, self.costs)

    def reachable(self, start, goal):
        return self.router.reachable(self.context, start, goal, EXTENTS, self.costs)

    def closest(self, points, origin):
        return self.router.closest(self.context, np.array(points, float), origin, EXTENTS, self.costs)
