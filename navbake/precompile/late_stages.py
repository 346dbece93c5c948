"""Runs the last stages of `navbake bake` on next to nothing, which compiles them without the stages before."""

import numpy as np

from navbake.analysis.explain.crossings import Shores, near_crossings
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.survey import survey, walk_along
from navbake.baker.boundaries.merge import Runs
from navbake.baker.boundaries.segment import BARRIER
from navbake.baker.config import make_gauge
from navbake.baker.detail_mesh import lay_ground
from navbake.baker.heightfield.rasterize import FRAGMENT
from navbake.baker.heightfield.spans import FLOOR, Floors
from navbake.baker.input.faces import FACE
from navbake.baker.tile import make_polygons, make_rings
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, BakeSettings

_STRIP, _ALONG_IT = [(0, -0.3, 0), (9, 0, 0), (0, 0.3, 0)], [(1.0, 0, 0), (2.0, 0, 0)]


def rehearse_last_stages() -> None:
    agent, settings = Agent(), BakeSettings(cell_size=0.25, cell_height=0.01)
    gauge = make_gauge(agent, settings)
    floors = Floors(np.zeros(1, np.int32), np.empty(0, FLOOR))
    runs = Runs(np.empty(0, BARRIER), np.empty(0, np.int32), np.empty(0, np.int32))
    polygons = make_polygons(make_rings(runs, floors, np.full((2, 3), np.inf), gauge, 0), gauge)
    lay_ground(polygons, np.empty(0, FACE), np.empty(0, FRAGMENT), floors, gauge)
    mesh = NavMesh.from_polygons(_STRIP, [(0, 1, 2)], up="z")
    mesh.stats()
    # The near misses.
    scenery, trail = Scenery(Level(_STRIP, [(0, 1, 2)], "z"), agent, settings), np.array(_ALONG_IT)
    near_crossings(scenery, Shores(mesh), np.arange(3))
    survey(scenery, Obstacles(None), trail, walk_along(scenery, trail))
