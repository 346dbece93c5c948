"""Runs the last stages of a bake on nothing, which compiles them without the stages before."""

import numpy as np

from navbake.baker.faces import FACE
from navbake.baker.floors import FLOOR, Floors
from navbake.baker.gauge import make_gauge
from navbake.baker.ground import lay_ground
from navbake.baker.tile import make_polygons
from navbake.baker.voxelize import FRAGMENT
from navbake.geometry.rings import RING_VERTEX
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, BakeSettings


def rehearse_last_stages() -> None:
    gauge = make_gauge(Agent(), BakeSettings(cell_size=1.0, cell_height=1.0))
    polygons = make_polygons(np.empty(0, RING_VERTEX), gauge)
    floors = Floors(np.zeros(1, np.int32), np.empty(0, FLOOR))
    lay_ground(polygons, np.empty(0, FACE), np.empty(0, FRAGMENT), floors, gauge)
    NavMesh.from_polygons([(0, 0, 0), (0, 0, 1), (1, 0, 0)], [(0, 1, 2)]).stats()
