"""Scenes for the router, with zones and links set directly. Y is up."""

import numpy as np

from navbake.polymesh.assemble import assemble
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import build_query_mesh
from navbake.polymesh.search.context import CostTable, SearchContext
from navbake.polymesh.search.off_mesh_links import snap_links
from navbake.polymesh.search.router import Router
from navbake.polymesh.snap_extents import SnapExtents

WINDOW = SnapExtents(*[0.1] * 6)


class World:
    """Polygons with a cost each, and links as (start, end, two_way, cost)."""

    def __init__(self, polygons, costs=None, links=()):
        ends = np.cumsum([len(polygon) for polygon in polygons])
        data = assemble(np.concatenate(polygons), np.split(np.arange(ends[-1]), ends[:-1]), "y")
        network = build_query_mesh(data, label_islands(data), True)
        zones, network.detail.polygons["zone"] = np.unique(costs or [1.0] * len(polygons), return_inverse=True)
        ways = snap_links(network, [link[:2] for link in links], 0.1, [link[2] for link in links])
        self.scene = SearchContext(network, network, ways, tuple(range(len(links))), lambda base, _: base)
        self.prices, self.router = CostTable(zones, [link[3] for link in links]), Router()

    def path(self, start, goals):
        return self.router.route(self.scene, start, goals, WINDOW, self.prices)

    def paths(self, ends):
        return self.router.routes(self.scene, ends, WINDOW, self.prices)

    def reachable(self, start, goal):
        return self.router.reachable(self.scene, start, goal, WINDOW, self.prices)

    def closest(self, points, origin):
        return self.router.closest(self.scene, np.array(points, float), origin, WINDOW, self.prices)
