"""Phase 8: joins the polygons of all layers and tiles into one mesh, along their seams.

A seam is a polygon edge on a cell side, with ground of another layer or tile beyond it. Both sides of a seam get a
corner wherever either has one, so there are no T-junctions. Positions are in lattice steps, and heights in cells.
"""

from collections.abc import Sequence

import numpy as np

from navbake.baker.config import LATTICE, ROUNDING, TOUCH, BakeConfig, from_cells, make_bake_config
from navbake.baker.tile import BakedTile
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.geometry.vectors import closest_t, segment_distance, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, joined, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats, Ints, Longs, starts

_SEAM = layout(
    line="i8",  # Twice the coordinate that is fixed along it, plus the axis that it runs along.
    low="i8",
    high="i8",
    corner="i8",
    polygon="i8",
    max_step="f8",  # How far in height the ground across it may be.
    ascending="?",  # It runs from low to high.
)
_CONTACT = layout(corner="2i8", start="2i8", length="i8")
"""An interval that two seams share. `start` is how far along each corner's edge it begins."""
_ALONG_BITS = 28
"""The sort key of a point on an edge is the edge's corner, shifted by this, plus the distance along the edge."""


def stitch(tiles: Sequence[BakedTile], agent: Agent, settings: BakeSettings) -> MeshData:
    """The mesh of one or more tiles that were baked with these settings, in the level's units."""
    corner_start = starts(np.concatenate([np.diff(tile.corner_start) for tile in tiles]))
    detail_start = starts(np.concatenate([np.diff(tile.detail_start) for tile in tiles]))
    detail = np.concatenate([tile.detail_triangles for tile in tiles])
    corners = joined(*(tile.corners for tile in tiles))
    sizes = [len(tile.corners) for tile in tiles]
    twin = np.where(corners["twin"] < 0, -1, corners["twin"] + np.repeat(np.cumsum(sizes) - sizes, sizes))
    points = np.stack([corners["x"], corners["y"]], axis=1)

    seams = _list_seams(points, corners, corner_start, make_bake_config(agent, settings))
    paired_to = np.empty(len(seams), np.int64)
    contacts = collect(_find_contacts, _CONTACT, len(seams), seams, detail_start, detail, paired_to)
    points, twin, corner_start = _split_edges(points, twin, corner_start, contacts)

    polygon = owners(corner_start)
    corner_vertex, vertices = np.empty(len(points), np.int32), np.empty((len(points), 3))
    count = _weld(points, twin, next_corners(corner_start), polygon, detail_start, detail, corner_vertex, vertices)
    neighbour = np.where(twin < 0, -1, polygon[twin]).astype(np.int32)
    vertices, detail = from_cells(vertices[:count], settings.cell_size), from_cells(detail, settings.cell_size)
    return MeshData(vertices, corner_start, corner_vertex, neighbour, detail_start, detail)


def _list_seams(points: Longs, corners: Records, corner_start: Ints, config: BakeConfig) -> Records:
    """The seams, sorted along each grid line.

    Every other boundary edge on a cell side is listed too, but joins only ground of the same height. These are the ends
    that tracing cut from a seam, and the edges where each of two tiles took the other's side to be eroded.
    """
    ahead = points[next_corners(corner_start)]
    corner = np.flatnonzero(((points == ahead) & (points % LATTICE == 0)).any(axis=1) & (corners["twin"] < 0))
    start, end = points[corner], ahead[corner]
    axis, row = (start[:, 0] == end[:, 0]).astype(np.int64), np.arange(len(corner))
    seams = np.empty(len(corner), _SEAM)
    seams["line"] = 2 * start[row, 1 - axis] + axis
    seams["corner"], seams["polygon"] = corner, owners(corner_start)[corner]
    seams["low"], seams["high"] = np.minimum(start, end)[row, axis], np.maximum(start, end)[row, axis]
    same_height = min(4 * config.detail_error, config.climb + 4 * TOUCH)
    seams["max_step"] = np.where(corners["seam"][corner], (config.climb + config.height) / 2, same_height)
    seams["ascending"] = start[row, axis] == seams["low"]
    return seams.take(np.lexsort((seams["low"], seams["line"])))


@kernel
def _find_contacts(seams: Records, detail_start: Ints, detail: Floats, paired_to: Longs, out: Records) -> int:
    """Writes the overlaps of seams that face each other on the same floor. No part of a seam is paired twice."""
    for index in range(len(seams)):
        paired_to[index] = seams[index].low
    count = 0
    for index in range(len(seams)):
        seam = seams[index]
        for other_index in range(index + 1, len(seams)):
            other = seams[other_index]
            if other.line != seam.line or other.low >= seam.high:
                break
            low, high = other.low, min(seam.high, other.high)
            if other.ascending == seam.ascending or low < max(paired_to[index], paired_to[other_index]):
                continue
            middle = (low + high) / 2
            step = _seam_height(seam, middle, detail_start, detail) - _seam_height(other, middle, detail_start, detail)
            if abs(step) < min(seam.max_step, other.max_step):
                paired_to[index] = paired_to[other_index] = high
                contact = out[min(count, len(out) - 1)]
                contact.corner[0], contact.corner[1], contact.length = seam.corner, other.corner, high - low
                contact.start[0] = low - seam.low if seam.ascending else seam.high - high
                contact.start[1] = low - other.low if other.ascending else other.high - high
                count += 1
    return count


@helper
def _seam_height(seam: Record, along: float, detail_start: Ints, detail: Floats) -> float:
    x, y = (float(seam.line >> 1), along) if seam.line & 1 else (along, float(seam.line >> 1))
    return _height(x / LATTICE, y / LATTICE, detail, detail_start[seam.polygon], detail_start[seam.polygon + 1])


@helper
def _height(x: float, y: float, detail: Floats, first: int, end: int) -> float:
    """The height of a polygon at a point of its boundary, from the nearest edge of its detail triangles."""
    nearest, height = np.inf, 0.0
    for triangle in range(first, end):
        for corner in range(3):
            before = corner - 1 if corner > 0 else 2
            ax, ay, az = detail[triangle, corner, 0], detail[triangle, corner, 1], detail[triangle, corner, 2]
            bx, by, bz = detail[triangle, before, 0], detail[triangle, before, 1], detail[triangle, before, 2]
            if max(min(ax, bx) - x, x - max(ax, bx), min(ay, by) - y, y - max(ay, by)) >= nearest:
                continue
            distance = segment_distance((x, y), (ax, ay), (bx, by))
            if distance < nearest:
                nearest, height = distance, az + closest_t((x, y), (ax, ay), (bx, by)) * (bz - az)
        if nearest < ROUNDING:
            break
    return height


def _split_edges(points: Longs, twin: Longs, corner_start: Ints, contacts: Records) -> tuple[Longs, Longs, Ints]:
    """Adds a corner at both ends of each contact, and makes twins of the edges in it."""
    step = points[next_corners(corner_start)] - points
    begins = (contacts["corner"] << _ALONG_BITS) + contacts["start"]
    ends = begins + contacts["length"][:, None]
    short = contacts["start"] + contacts["length"][:, None] < np.abs(step).max(axis=1)[contacts["corner"]]
    old = np.arange(len(points) + 1) << _ALONG_BITS
    keys = np.sort(np.concatenate([old[:-1], begins.ravel(), ends[short]]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    source, along = np.divmod(keys, 1 << _ALONG_BITS)
    moved = np.searchsorted(keys, old)
    new_twin = np.where(twin[source] < 0, -1, moved[twin[source]])
    pairs = np.searchsorted(keys, begins)
    new_twin[pairs] = pairs[:, ::-1]
    return points[source] + np.sign(step[source]) * along[:, None], new_twin, moved[corner_start].astype(np.int32)


@kernel
def _weld(
    points: Longs, twin: Longs, following: Ints, polygon: Ints, start: Ints, detail: Floats, ids: Ints, out: Floats
) -> int:
    """Welds into one vertex the corners that twin edges join, by union-find. Ground that only touches stays apart.

    Writes the vertices, and in `ids` each corner's, and returns their number. `start` indexes `detail` by polygon.
    """
    parents = np.empty(len(points), np.int32)
    make_sets(parents)
    for corner in range(len(points)):
        if twin[corner] >= 0:
            union(parents, corner, following[twin[corner]])
    count = 0
    for corner in range(len(points)):
        first = find_root(parents, corner)
        if first < corner:
            ids[corner] = ids[first]
            continue
        x, y = points[corner, 0] / LATTICE, points[corner, 1] / LATTICE
        set_row(out, count, (x, y, _height(x, y, detail, start[polygon[corner]], start[polygon[corner] + 1])))
        ids[corner] = count
        count += 1
    return count
