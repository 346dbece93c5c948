"""Phases 2 to 7 for one tile. It only reads the tile's own faces, so any thread or process can run it."""

import functools
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.bridges import bridges_over_cells
from navbake.baker.boundaries.cell_edges import find_cell_edges
from navbake.baker.boundaries.ledge_edges import find_ledges
from navbake.baker.boundaries.merge import MergedSegments, merge_segments
from navbake.baker.boundaries.segment import BoundarySegmentList
from navbake.baker.boundaries.wall_edges import find_walls
from navbake.baker.buffers import appended
from navbake.baker.config import LATTICE, MARGIN, SIMPLIFY_FRACTION, TOUCH, BakeConfig
from navbake.baker.contours.edges import find_contour_edges
from navbake.baker.contours.layers import assign_layers
from navbake.baker.contours.trace import trace_contours
from navbake.baker.detail.outline_kinds import find_outline_parts
from navbake.baker.detail.triangles import build_detail_triangles
from navbake.baker.erosion.erode import erode, with_seams_on_bounds
from navbake.baker.heightfield.filter_spans import filter_spans
from navbake.baker.heightfield.rasterize import Heightfield, rasterize
from navbake.baker.heightfield.solid_cells import count_in_solids
from navbake.baker.heightfield.spans import CompactHeightfield, build_compact_heightfield
from navbake.baker.holes import NO_HOLES, cut_holes, with_hole_at
from navbake.baker.input.steps import find_steps
from navbake.baker.rough.thin import thin_faces
from navbake.baker.stopwatch import Stopwatch
from navbake.geometry.contours import TangledContourError
from navbake.geometry.hertel_mehlhorn import CORNER, ConvexPolygons, merge_convex
from navbake.geometry.simplify import simplify
from navbake.geometry.triangulate import triangulate
from navbake.jit import kernel
from navbake.jit.cache import source_hash
from navbake.jit.records import Records, joined
from navbake.polymesh.outline import NO_OUTLINE
from navbake.support.arrays import Floats, Ints

_ATTEMPTS = 8


class TileInput(NamedTuple):
    """All that is needed to bake one tile, measured from the corner of its border."""

    origin: tuple[int, int]
    """The cell of the whole grid at that corner."""
    faces: Records
    box: Floats
    """(2, 3). The lowest and highest corner of the bounds; infinite without any."""
    config: BakeConfig
    holes: Records = NO_HOLES
    """Ground to give up."""


class BakedTile(NamedTuple):
    """Polygons in lattice steps, and detail triangles in cells, both measured on the whole grid."""

    corner_start: Ints
    corners: Records
    detail_start: Ints
    detail_triangles: Floats
    in_solids: Records
    """The CELLS_IN_SOLID that were dropped."""
    holes: Records
    outline: Records
    """OUTLINE_PARTs."""
    seconds: dict[str, float]


def baker_version() -> str:
    """A hash of all the code that bakes a tile."""
    return source_hash("baker.tile")


@functools.cache
def keep_freed_memory() -> None:
    """Stops glibc from giving large blocks back to the system, which makes each tile fault every page in again.

    Freeing a block raises its mmap threshold to that size. The block is never touched, so it costs nothing.
    """
    np.empty(30 << 20, np.uint8)


def bake_tile(tile: TileInput) -> BakedTile:
    """Retries with other jitter if rounding tangles a contour, and then gives up the ground at the tangle."""
    keep_freed_memory()
    watch = Stopwatch()
    while True:
        for attempt in range(_ATTEMPTS):
            try:
                return _copied(_attempt(tile, attempt, watch))
            except TangledContourError as error:
                x, y = np.add(error.args, tile.origin)
        tile = tile._replace(holes=with_hole_at(tile.holes, (x, y, np.nan), 0.1, tile.config))


def _copied(tile: BakedTile) -> BakedTile:
    """Moves a result out of the memory that its tile has freed. There it would push the next tile to fresh pages."""
    start, corners, detail_start, detail, in_solids, holes, outline, seconds = tile
    copies = start.copy(), joined(corners), detail_start.copy(), detail.copy(), joined(in_solids)
    return BakedTile(*copies, holes, joined(outline), seconds)


def _attempt(tile: TileInput, attempt: int, watch: Stopwatch) -> BakedTile:
    config = tile.config
    faces = thin_faces(tile.faces, config) if config.roughness else tile.faces
    heightfield = rasterize(appended(faces, find_steps(faces, config)), tile.box, config)
    if len(bridges := bridges_over_cells(heightfield, config)):
        heightfield = rasterize(appended(heightfield.faces, bridges), tile.box, config)
    watch.lap("voxelize")
    compact = build_compact_heightfield(heightfield, config)
    has_ground = filter_spans(compact, config)
    in_solids = count_in_solids(compact, len(tile.faces), tile.box, config)
    watch.lap("floors")
    if not has_ground:
        start = np.zeros(1, np.int32)
        nothing = start, np.empty(0, CORNER), start, np.empty((0, 3, 3))
        return BakedTile(*nothing, in_solids, tile.holes, NO_OUTLINE.parts, watch.seconds)
    merged = _find_boundaries(heightfield, compact, config)
    watch.lap("barriers")
    cut_holes(compact.spans, tile.holes, tile.origin, config)
    contours, by_layer = make_contours(merged, compact, tile.box, config, attempt)
    del merged
    watch.lap("erode")
    polygons = make_polygons(contours, config)
    watch.lap("polygons")
    detail_start, detail = build_detail_triangles(polygons, heightfield, compact.spans, by_layer, config)
    outline = find_outline_parts(polygons, detail_start, detail, heightfield, config)
    watch.lap("heights")
    _move_to_grid(polygons.corners, detail, outline, *tile.origin)
    return BakedTile(
        polygons.start, polygons.corners, detail_start, detail, in_solids, tile.holes, outline, watch.seconds
    )


def _find_boundaries(heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig) -> MergedSegments:
    """Phase 3."""
    segments = BoundarySegmentList(2 * len(compact.at_edge) + len(heightfield.faces))
    segments.extend(find_ledges, heightfield, compact, config)
    segments.extend(find_walls, heightfield, compact, config)
    segments.extend(find_cell_edges, compact, segments.found, config)
    return merge_segments(segments.finished(), compact, config)


def make_contours(
    merged: MergedSegments, compact: CompactHeightfield, box: Floats, config: BakeConfig, attempt: int
) -> tuple[Records, Records]:
    """Phases 4 and 5: the contours, and the spans in the order of their layers."""
    cuts = erode(merged, compact, box, config, attempt)
    by_layer = assign_layers(compact.spans, config)
    contours = trace_contours(find_contour_edges(compact.spans, cuts))
    return with_seams_on_bounds(contours, box, attempt), by_layer


def make_polygons(contours: Records, config: BakeConfig) -> ConvexPolygons:
    """Phase 6: simplifies the contours, triangulates them, and merges the triangles into convex polygons."""
    tolerance = max(SIMPLIFY_FRACTION * config.radius, min(1.5 * config.roughness, config.radius / 3))
    simplify(contours, MARGIN / 4, 4 * TOUCH, tolerance, (4 if config.roughness else 2) * tolerance * config.radius)
    return merge_convex(*triangulate(contours, LATTICE))


@kernel
def _move_to_grid(corners: Records, detail: Floats, outline: Records, x: int, y: int) -> None:
    """Adds the tile's origin."""
    for index in range(len(corners)):
        corners[index].x += x * LATTICE
        corners[index].y += y * LATTICE
    for index in range(len(detail)):
        for corner in range(3):
            detail[index, corner, 0] += x
            detail[index, corner, 1] += y
    for index in range(len(outline)):
        for end in range(2):
            outline[index].ends[end, 0] += x
            outline[index].ends[end, 1] += y
