"""Compiles the last stages of `navbake bake` by running them on tiny inputs, without the earlier stages."""

import numpy as np

from navbake.analysis.explain.candidate_lines import IslandOutlines, near_lines
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import measure_passage, profile_along
from navbake.analysis.explain.solids import solid_around
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.baker.boundaries.cell_edges import find_cell_edges
from navbake.baker.boundaries.merge import MergedSegments, merge_segments
from navbake.baker.boundaries.segment import BOUNDARY_SEGMENT
from navbake.baker.boundaries.wall_edges import find_walls
from navbake.baker.config import make_bake_config
from navbake.baker.contours.edges import EDGE, find_contour_edges
from navbake.baker.contours.layers import IN_LAYER, assign_layers
from navbake.baker.contours.trace import trace_contours
from navbake.baker.detail.outline_kinds import find_outline_parts
from navbake.baker.detail.triangles import build_detail_triangles
from navbake.baker.erosion.erode import CUT, CellCuts
from navbake.baker.heightfield.rasterize import RAW_SPAN, Heightfield
from navbake.baker.heightfield.spans import SPAN, CompactHeightfield
from navbake.baker.input.faces import FACE
from navbake.baker.input.prepare import LevelFaces
from navbake.baker.tile import make_contours, make_polygons
from navbake.geometry.contours import CONTOUR_VERTEX
from navbake.geometry.hertel_mehlhorn import CORNER, ConvexPolygons
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.seams import join_seams, loosened, seam_limits
from navbake.settings import Agent, BakeSettings
from navbake.surface.backend import backend_of

_STRIP, _ALONG_IT = [(0, -0.3, 0), (9, 0, 0), (0, 0.3, 0)], [(1.0, 0, 0), (2.0, 0, 0)]
_AGENT, _SETTINGS = Agent(), BakeSettings(cell_size=0.25, cell_height=0.01)
_CONFIG = make_bake_config(_AGENT, _SETTINGS)
_NONE, _START = np.empty(0, np.int32), np.zeros(1, np.int32)
_HEIGHTFIELD = Heightfield(np.empty(0, FACE), _NONE, _START, np.empty(0, RAW_SPAN), 0.0, 0)
_COMPACT = CompactHeightfield(_START, np.empty(0, SPAN), _CONFIG.width, _CONFIG.climb, _NONE)


def _near_misses() -> None:
    source, line = SourceGeometry(Level(_STRIP, [(0, 1, 2)], "z"), _AGENT, _SETTINGS), np.array(_ALONG_IT)
    solid_around(LevelFaces(np.empty(0, FACE), np.empty(0, np.int64)), line[0])
    measure_passage(source, ObstacleFootprints(None), line, profile_along(source, line))
    mesh = NavMesh.from_polygons(_STRIP, [(0, 1, 2)], up="z")
    mesh.stats()
    backend_of(mesh).state()
    near_lines(source, IslandOutlines(mesh), np.arange(3))


def _seams() -> None:
    data = backend_of(NavMesh.from_polygons(_STRIP, [(0, 1, 2)], up="z")).contents.data
    join_seams(loosened(data, np.ones(3, np.bool_)), seam_limits(_AGENT, _SETTINGS))


def _detail() -> None:
    polygons = ConvexPolygons(_START, np.empty(0, CORNER), _NONE)
    detail = build_detail_triangles(polygons, _HEIGHTFIELD, _COMPACT.spans, np.empty(0, IN_LAYER), _CONFIG)
    find_outline_parts(polygons, *detail, _HEIGHTFIELD, _CONFIG)


def _polygons() -> None:
    make_polygons(np.empty(0, CONTOUR_VERTEX), _CONFIG)


def _contours() -> None:
    trace_contours(np.empty(0, EDGE))
    find_contour_edges(_COMPACT.spans, CellCuts(_START, np.empty(0, CUT)))
    assign_layers(_COMPACT.spans, _CONFIG)
    merged = MergedSegments(np.empty(0, BOUNDARY_SEGMENT), _NONE, _NONE)
    make_contours(merged, _COMPACT, np.full((2, 3), np.inf), _CONFIG, 0)


def _boundaries() -> None:
    segments = np.empty(0, BOUNDARY_SEGMENT)
    merge_segments(segments, _COMPACT, _CONFIG)
    find_cell_edges(_COMPACT, segments, _CONFIG, segments)
    find_walls(_HEIGHTFIELD, _COMPACT, _CONFIG, segments)


LATE_STAGES = (_near_misses, _seams, _detail, _polygons, _contours, _boundaries)
"""The last stage comes first, so that these meet a bake that compiles from its start, wherever that is by then."""
