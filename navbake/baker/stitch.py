"""Stage 6: joins the polygons of all sheets and tiles along their seams, into one mesh.

Both sides of a seam get a corner wherever either has one, so there are no T-junctions.
"""

from collections.abc import Sequence

import numpy as np

from navbake.baker.config import LATTICE, ROUNDING, TOUCH, Gauge, from_cells
from navbake.baker.tile import BakedTile
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.geometry.vectors import closest_t, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, joined, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import starts
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Floats, Ints, Longs

_SEAM = layout(
    line="i8",  # Twice the coordinate that is fixed along it, plus the axis that it runs along.
    low="i8",
    high="i8",
    corner="i8",
    polygon="i8",
    reach="f8",  # How far in height the ground across it may be.
    rising="?",  # It runs from low to high.
)
_CONTACT = layout(corner="2i8", start="2i8", length="i8")
"""A stretch that two seams share. `start` is how far along each corner's edge it begins."""
_ALONG_BITS = 28
"""A place on a polygon's outline is its edge's corner, shifted by this, plus the distance along the edge."""


def stitch(tiles: Sequence[BakedTile], gauge: Gauge, cell_size: float) -> MeshData:
    corner_start = starts(np.concatenate([np.diff(tile.corner_start) for tile in tiles]))
    detail_start = starts(np.concatenate([np.diff(tile.detail_start) for tile in tiles]))
    ground = np.concatenate([tile.ground for tile in tiles])
    corners = joined(*(tile.corners for tile in tiles))
    sizes = [len(tile.corners) for tile in tiles]
    twin = np.where(corners["twin"] < 0, -1, corners["twin"] + np.repeat(np.cumsum(sizes) - sizes, sizes))
    plan = np.stack([corners["x"], corners["y"]], axis=1)

    seams = _list_seams(plan, corners, corner_start, gauge)
    taken = np.empty(len(seams), np.int64)
    contacts = collect(_find_contacts, _CONTACT, len(seams), seams, detail_start, ground, taken)
    plan, twin, corner_start = _split_edges(plan, twin, corner_start, contacts)

    polygon = owners(corner_start)
    corner_vertex, vertices = np.empty(len(plan), np.int32), np.empty((len(plan), 3))
    count = _weld(plan, twin, next_corners(corner_start), polygon, detail_start, ground, corner_vertex, vertices)
    neighbour = np.where(twin < 0, -1, polygon[twin]).astype(np.int32)
    vertices, ground = from_cells(vertices[:count], cell_size), from_cells(ground, cell_size)
    return MeshData(vertices, corner_start, corner_vertex, neighbour, detail_start, ground)


def _list_seams(plan: Longs, corners: Records, corner_start: Ints, gauge: Gauge) -> Records:
    """In order along each line.

    Any other outline along a cell side is listed too, but joins only ground at its very height. Such are the scraps
    cut from the ends of a seam, and stretches where each of two tiles took the other's side for eroded.
    """
    ahead = plan[next_corners(corner_start)]
    corner = np.flatnonzero(((plan == ahead) & (plan % LATTICE == 0)).any(axis=1) & (corners["twin"] < 0))
    start, end = plan[corner], ahead[corner]
    axis, row = (start[:, 0] == end[:, 0]).astype(np.int64), np.arange(len(corner))
    seams = np.empty(len(corner), _SEAM)
    seams["line"], seams["corner"], seams["polygon"] = (
        2 * start[row, 1 - axis] + axis,
        corner,
        owners(corner_start)[corner],
    )
    seams["low"], seams["high"] = np.minimum(start, end)[row, axis], np.maximum(start, end)[row, axis]
    seams["reach"] = np.where(
        corners["seam"][corner], (gauge.climb + gauge.height) / 2, min(4 * gauge.ground_error, gauge.climb + 4 * TOUCH)
    )
    seams["rising"] = start[row, axis] == seams["low"]
    return seams.take(np.lexsort((seams["low"], seams["line"])))


@kernel
def _find_contacts(seams: Records, detail_start: Ints, ground: Floats, taken: Longs, out: Records) -> int:
    """Pairs the seams that overlap from opposite sides, on the same floor. `taken` is how far each is paired."""
    for index in range(len(seams)):
        taken[index] = seams[index].low
    count = 0
    for index in range(len(seams)):
        seam = seams[index]
        for other_index in range(index + 1, len(seams)):
            other = seams[other_index]
            if other.line != seam.line or other.low >= seam.high:
                break
            low, high = other.low, min(seam.high, other.high)
            if other.rising == seam.rising or low < max(taken[index], taken[other_index]):
                continue
            middle = (low + high) / 2
            step = _seam_height(seam, middle, detail_start, ground) - _seam_height(other, middle, detail_start, ground)
            if abs(step) < min(seam.reach, other.reach):
                taken[index] = taken[other_index] = high
                contact = out[min(count, len(out) - 1)]
                contact.corner[0], contact.corner[1], contact.length = seam.corner, other.corner, high - low
                contact.start[0] = low - seam.low if seam.rising else seam.high - high
                contact.start[1] = low - other.low if other.rising else other.high - high
                count += 1
    return count


@helper
def _seam_height(seam: Record, along: float, detail_start: Ints, ground: Floats) -> float:
    x, y = (float(seam.line >> 1), along) if seam.line & 1 else (along, float(seam.line >> 1))
    return _height(x / LATTICE, y / LATTICE, ground, detail_start[seam.polygon], detail_start[seam.polygon + 1])


@helper
def _height(x: float, y: float, ground: Floats, first: int, end: int) -> float:
    """The height of a polygon's ground at a point of its outline, from the nearest edge of any of its triangles."""
    nearest, height = np.inf, 0.0
    for triangle in range(first, end):
        for corner in range(3):
            before = corner - 1 if corner > 0 else 2
            ax, ay, az = ground[triangle, corner, 0], ground[triangle, corner, 1], ground[triangle, corner, 2]
            bx, by, bz = ground[triangle, before, 0], ground[triangle, before, 1], ground[triangle, before, 2]
            if max(min(ax, bx) - x, x - max(ax, bx), min(ay, by) - y, y - max(ay, by)) >= nearest:
                continue
            distance = segment_distance((x, y), (ax, ay), (bx, by))
            if distance < nearest:
                nearest, height = distance, az + closest_t((x, y), (ax, ay), (bx, by)) * (bz - az)
        if nearest < ROUNDING:
            break
    return height


def _split_edges(plan: Longs, twin: Longs, corner_start: Ints, contacts: Records) -> tuple[Longs, Longs, Ints]:
    """Adds a corner at both ends of each contact, and makes twins of the edges in it."""
    step = plan[next_corners(corner_start)] - plan
    begins = (contacts["corner"] << _ALONG_BITS) + contacts["start"]
    ends = begins + contacts["length"][:, None]
    short = contacts["start"] + contacts["length"][:, None] < np.abs(step).max(axis=1)[contacts["corner"]]
    old = np.arange(len(plan) + 1) << _ALONG_BITS
    places = np.sort(np.concatenate([old[:-1], begins.ravel(), ends[short]]))
    places = places[np.diff(places, prepend=-1) > 0]
    source, along = np.divmod(places, 1 << _ALONG_BITS)
    moved = np.searchsorted(places, old)
    new_twin = np.where(twin[source] < 0, -1, moved[twin[source]])
    pairs = np.searchsorted(places, begins)
    new_twin[pairs] = pairs[:, ::-1]
    return plan[source] + np.sign(step[source]) * along[:, None], new_twin, moved[corner_start].astype(np.int32)


@kernel
def _weld(
    plan: Longs,
    twin: Longs,
    following: Ints,
    polygon: Ints,
    detail_start: Ints,
    ground: Floats,
    corner_vertex: Ints,
    vertices: Floats,
) -> int:
    """Gives one vertex to the corners that neighbours lead round to, so ground that only touches is not joined."""
    same = np.empty(len(plan), np.int32)
    make_sets(same)
    for corner in range(len(plan)):
        if twin[corner] >= 0:
            union(same, corner, following[twin[corner]])
    count = 0
    for corner in range(len(plan)):
        first = find_root(same, corner)
        if first < corner:
            corner_vertex[corner] = corner_vertex[first]
            continue
        x, y = plan[corner, 0] / LATTICE, plan[corner, 1] / LATTICE
        vertices[count, 0], vertices[count, 1] = x, y
        vertices[count, 2] = _height(x, y, ground, detail_start[polygon[corner]], detail_start[polygon[corner] + 1])
        corner_vertex[corner] = count
        count += 1
    return count
