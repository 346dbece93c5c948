"""Scenes for the router, with zones and links set directly. Y is up."""

import numpy as np

from navbake.polymesh.assemble import assemble
from navbake.polymesh.islands import label_islands
from navbake.polymesh.query_mesh import build_network
from navbake.polymesh.search.router import Prices, Router, Scene, attach
from navbake.polymesh.snap_extents import Window

WINDOW = Window(*[0.1] * 6)


class World:
    """Polygons with a cost each, and links as (start, end, two_way, cost)."""

    def __init__(self, polygons, costs=None, links=()):
        ends = np.cumsum([len(polygon) for polygon in polygons])
        data = assemble(np.concatenate(polygons), np.split(np.arange(ends[-1]), ends[:-1]), "y")
        network = build_network(data, label_islands(data), True)
        zones, network.ground.polygons["zone"] = np.unique(costs or [1.0] * len(polygons), return_inverse=True)
        ways = attach(network, [link[:2] for link in links], 0.1, [link[2] for link in links])
        self.scene = Scene(network, network, ways, tuple(range(len(links))), lambda base, _: base)
        self.prices, self.router = Prices(zones, [link[3] for link in links]), Router()

    def path(self, start, goals):
        return self.router.route(self.scene, start, goals, WINDOW, self.prices)

    def paths(self, ends):
        return self.router.routes(self.scene, ends, WINDOW, self.prices)

    def reachable(self, start, goal):
        return self.router.reachable(self.scene, start, goal, WINDOW, self.prices)

    def closest(self, points, origin):
        return self.router.closest(self.scene, np.array(points, float), origin, WINDOW, self.prices)
