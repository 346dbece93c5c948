"""Moves the ground of a rough level onto the baker's smooth planes, so that no noisy triangle is measured."""

from typing import NamedTuple

import numpy as np

from navbake.baker.config import BakeConfig
from navbake.baker.input.faces import DEGENERATE, WALKABLE
from navbake.baker.rough.planes import smooth_ground
from navbake.baker.tiling.split import split_in_tiles
from navbake.jit.records import Records, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

_CELL_PLANE = layout(cell="i8", x="f8", y="f8", z="f8", slope_x="f8", slope_y="f8", is_walkable="?")
"""The plane of a patch, through a point of the whole grid."""
_EVERYWHERE = np.array([[-np.inf] * 3, [np.inf] * 3])


class SmoothLevel(NamedTuple):
    heights: Floats
    """Of each vertex, in cells."""
    ground: Longs
    """The triangles that lie on a plane."""
    tilts: Floats
    """Those of their planes, in degrees."""
    is_walkable: Flags
    """Whether the baker walks on each of those planes."""


def smooth_level(points: Floats, triangles: Ints, faces: Records, config: BakeConfig) -> SmoothLevel:
    """`points` are the level's vertices in cells, and `faces` are those of `prepare_faces`."""
    planes, is_floor = _planes(faces, config), np.zeros(len(points), np.bool_)
    is_floor[triangles[faces["kind"][: len(triangles)] == WALKABLE]] = True
    plane_of, heights = _nearest_planes(planes, points, np.flatnonzero(is_floor), config.roughness)
    ground = np.flatnonzero((plane_of[triangles] >= 0).all(axis=1))
    own, corners = planes[plane_of[triangles[ground, 0]]], triangles[ground].T
    # A riser has its corners on two planes.
    is_flush = np.abs(heights[corners] - _heights_on(own, points[corners])).max(axis=0) <= config.roughness / 2
    tilts = np.degrees(np.arctan(np.hypot(own["slope_x"], own["slope_y"])))
    return SmoothLevel(heights, ground[is_flush], tilts[is_flush], own["is_walkable"][is_flush])


def _planes(faces: Records, config: BakeConfig) -> Records:
    """The CELL_PLANE of each patch that is ground, sorted by cell."""
    tiles, parts = split_in_tiles(faces, _EVERYWHERE, config), [np.empty(0, _CELL_PLANE)]
    for tile in (tiles[index] for index in range(len(tiles))):
        patches = smooth_ground(tile.faces, tile.config).records
        cells = np.column_stack([patches["x"], patches["y"]]).astype(np.int64)
        in_tile = ((cells >= config.border) & (cells < config.border + tile.config.tile_size)).all(axis=1)
        rows = np.flatnonzero(in_tile & (patches["kind"] != DEGENERATE))
        planes, centres = np.empty(len(rows), _CELL_PLANE), cells[rows] + tile.origin + 0.5
        planes["cell"], planes["is_walkable"] = _cell_keys(centres), patches["kind"][rows] == WALKABLE
        planes["x"], planes["y"] = centres.T
        for field in ("z", "slope_x", "slope_y"):
            planes[field] = patches["plane"][field][rows]
        parts.append(planes)
    planes = np.concatenate(parts)
    return planes[np.argsort(planes["cell"], kind="stable")]


def _nearest_planes(planes: Records, points: Floats, rows: Longs, roughness: float) -> tuple[Longs, Floats]:
    """For each point, the nearest plane of its cell within the roughness, or -1; and its height once moved there."""
    plane_of, heights, least = np.full(len(points), -1), points[:, 2].copy(), np.full(len(points), roughness)
    plane, end = (planes["cell"].searchsorted(_cell_keys(points[rows]), side) for side in ("left", "right"))
    while (left := plane < end).any():
        rows, plane, end = rows[left], plane[left], end[left]
        smooth = _heights_on(planes[plane], points[rows])
        distances = np.abs(smooth - points[rows, 2])
        is_nearer = distances <= least[rows]
        moved = rows[is_nearer]
        plane_of[moved], heights[moved], least[moved] = plane[is_nearer], smooth[is_nearer], distances[is_nearer]
        plane = plane + 1
    return plane_of, heights


def _cell_keys(points: Floats) -> Longs:
    return np.asarray(np.floor(points[:, :2]).astype(np.int64) @ (1, 1 << 32))


def _heights_on(planes: Records, points: Floats) -> Floats:
    east, north = points[..., 0] - planes["x"], points[..., 1] - planes["y"]
    return np.asarray(planes["z"] + planes["slope_x"] * east + planes["slope_y"] * north)
