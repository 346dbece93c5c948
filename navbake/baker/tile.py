"""Bakes one tile, from nothing but its own faces. Any thread or process can run this, and the tile is only read."""

import functools
from typing import NamedTuple

import numpy as np

from navbake.baker.boundaries.cell_edges import find_stops
from navbake.baker.boundaries.ledge_edges import find_rims
from navbake.baker.boundaries.merge import Runs, merge_runs
from navbake.baker.boundaries.segment import Barriers
from navbake.baker.boundaries.wall_edges import find_walls
from navbake.baker.config import LATTICE, MARGIN, SIMPLIFY_SHARE, TOUCH, Gauge, shifted
from navbake.baker.contours.edges import outline_sheets
from navbake.baker.contours.layers import assign_sheets
from navbake.baker.contours.trace import trace_rings
from navbake.baker.detail_mesh import lay_ground
from navbake.baker.erosion.erode import erode
from navbake.baker.heightfield.mark_blocked_border import mark_fringe
from navbake.baker.heightfield.rasterize import Voxels, voxelize
from navbake.baker.heightfield.spans import Floors, find_floors
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tiling.split import Tile
from navbake.errors import BakeError
from navbake.geometry.hertel_mehlhorn import CORNER, Polygons, merge_convex
from navbake.geometry.rings import TangledOutlineError
from navbake.geometry.simplify import simplify
from navbake.geometry.triangulate import triangulate
from navbake.jit.cache import source_hash
from navbake.jit.records import Records
from navbake.support.arrays import Floats, Ints

_ATTEMPTS = 8


class BakedTile(NamedTuple):
    """Polygons in steps of the lattice, and ground in cells, both on the whole grid."""

    corner_start: Ints
    corners: Records
    detail_start: Ints
    ground: Floats
    seconds: dict[str, float]


def baker_version() -> str:
    """A hash of all the code that bakes a tile."""
    return source_hash("baker.tile")


@functools.cache
def keep_freed_memory() -> None:
    """glibc gives large blocks back to the system, and the next tile would fault every page in again.

    Once it has seen a block of this size freed, it keeps smaller ones. The block is never touched, so it costs nothing.
    """
    np.empty(30 << 20, np.uint8)


def bake_tile(tile: Tile) -> BakedTile:
    """Rounding can tangle an outline where lines all but coincide. Another attempt moves them apart."""
    keep_freed_memory()
    watch = Stopwatch()
    for attempt in range(_ATTEMPTS):
        try:
            return _attempt(tile, attempt, watch)
        except TangledOutlineError:
            continue
    raise BakeError(
        f"The outline of the tile at cell {tile.origin} could not be traced. This is a fault in navbake; "
        "a slightly different cell size avoids it."
    )


def _attempt(tile: Tile, attempt: int, watch: Stopwatch) -> BakedTile:
    faces, gauge = tile.faces, tile.gauge
    voxels = voxelize(faces, tile.box, gauge)
    watch.lap("voxelize")
    floors = find_floors(faces, voxels, gauge)
    has_room = mark_fringe(floors, gauge)
    watch.lap("floors")
    if not has_room:
        start = np.zeros(1, np.int32)
        return BakedTile(start, np.empty(0, CORNER), start, np.empty((0, 3, 3)), watch.seconds)
    runs = _find_barriers(faces, voxels, floors, gauge)
    watch.lap("barriers")
    rings = make_rings(runs, floors, tile.box, gauge, attempt)
    watch.lap("erode")
    polygons = make_polygons(rings, gauge)
    watch.lap("polygons")
    detail_start, ground = lay_ground(polygons, faces, voxels.fragments, floors, gauge)
    watch.lap("heights")
    x, y = tile.origin
    polygons.corners["x"] += x * LATTICE
    polygons.corners["y"] += y * LATTICE
    return BakedTile(polygons.start, polygons.corners, detail_start, shifted(ground.copy(), x, y), watch.seconds)


def _find_barriers(faces: Records, voxels: Voxels, floors: Floors, gauge: Gauge) -> Runs:
    barriers = Barriers(gauge.side**2 + 4 * len(faces))
    find_rims(faces, voxels, floors, gauge, barriers)
    find_walls(faces, voxels, floors, gauge, barriers)
    find_stops(floors, gauge, barriers)
    return merge_runs(barriers.found, floors.floors, gauge)


def make_rings(runs: Runs, floors: Floors, box: Floats, gauge: Gauge, attempt: int) -> Records:
    cuts = erode(runs, floors, box, gauge, attempt)
    assign_sheets(floors.floors, gauge)
    return trace_rings(outline_sheets(floors.floors, cuts, gauge), gauge.side)


def make_polygons(rings: Records, gauge: Gauge) -> Polygons:
    tolerance = SIMPLIFY_SHARE * gauge.radius
    simplify(rings, MARGIN / 4, 4 * TOUCH, tolerance, 2 * tolerance * gauge.radius)
    return merge_convex(*triangulate(rings, LATTICE))
