"""Compiles the last stages of `navbake bake` by running them on tiny inputs, without the earlier stages."""

import numpy as np

from navbake.analysis.explain.candidate_lines import IslandOutlines, near_lines
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import measure_passage, profile_along
from navbake.analysis.explain.solids import solid_around
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.baker.boundaries.merge import MergedSegments
from navbake.baker.boundaries.segment import BOUNDARY_SEGMENT
from navbake.baker.config import make_bake_config
from navbake.baker.detail.triangles import build_detail_triangles
from navbake.baker.heightfield.rasterize import RAW_SPAN, Heightfield
from navbake.baker.heightfield.spans import SPAN, CompactHeightfield
from navbake.baker.input.faces import FACE
from navbake.baker.input.prepare import LevelFaces
from navbake.baker.tile import make_contours, make_polygons
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, BakeSettings

_STRIP, _ALONG_IT = [(0, -0.3, 0), (9, 0, 0), (0, 0.3, 0)], [(1.0, 0, 0), (2.0, 0, 0)]


def compile_late_stages() -> None:
    agent, settings = Agent(), BakeSettings(cell_size=0.25, cell_height=0.01)
    config = make_bake_config(agent, settings)
    heightfield = Heightfield(np.empty(0, FACE), np.zeros(1, np.int32), np.empty(0, RAW_SPAN))
    compact = CompactHeightfield(np.zeros(1, np.int32), np.empty(0, SPAN), config.width, config.climb)
    merged = MergedSegments(np.empty(0, BOUNDARY_SEGMENT), np.empty(0, np.int32), np.empty(0, np.int32))
    polygons = make_polygons(make_contours(merged, compact, np.full((2, 3), np.inf), config, 0), config)
    build_detail_triangles(polygons, heightfield, compact, config)
    mesh = NavMesh.from_polygons(_STRIP, [(0, 1, 2)], up="z")
    mesh.stats()
    # The near misses.
    source, line = SourceGeometry(Level(_STRIP, [(0, 1, 2)], "z"), agent, settings), np.array(_ALONG_IT)
    solid_around(LevelFaces(heightfield.faces, np.empty(0, np.int64)), line[0])
    near_lines(source, IslandOutlines(mesh), np.arange(3))
    measure_passage(source, ObstacleFootprints(None), line, profile_along(source, line))
