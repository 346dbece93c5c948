"""Phase 1a: classifies the level's triangles by slope, drops duplicates, and sorts them. Lengths are in cells.

The order depends only on their coordinates, so the order of a level's triangles never changes its mesh.
"""

import math

import numpy as np

from navbake.baker.buffers import with_room
from navbake.baker.config import STEEP_SLOPE, TOUCH, BakeConfig
from navbake.geometry.bvh import Aabb
from navbake.geometry.clip import NO_TAG, set_vertex
from navbake.geometry.hashing import hash_row, mix
from navbake.geometry.vectors import Pair, Triple, norm, orient2d, row, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

DEGENERATE, WALKABLE, STEEP, WALL, UNWALKABLE, CAP = 0, 1, 2, 3, 4, 5
"""Kinds of face. STEEP faces up, but is over the slope limit. WALL is steeper still, or faces down. UNWALKABLE was
marked so by the user. A CAP closes the open bottom of a solid, and blocks nothing."""

FACE = layout(
    x="3f8",
    y="3f8",
    z="3f8",
    slope_x="f8",
    slope_y="f8",
    bottom="f8",  # The lowest point of its solid in the tile; infinite without one.
    solid="i4",  # A face that stands for the solid or closed room that it belongs to, or -1.
    open="3i2",  # Per edge: no face of the same kind continues beyond it.
    crease="3i1",  # Per edge: no face in the same plane continues beyond it.
    kind="i1",
    facing="i1",  # 1 up, -1 down, 0 vertical.
    is_step="?",  # It is walkable as part of a step, however steep. Its plane says nothing of the ground beyond it.
)
"""It has no padding, so the bytes of equal faces are equal, and can be hashed."""
TRIANGLE = layout(corners="(3,3)f8")
_BLOCK = 8
MIN_STEEP_NORMAL_Z = math.cos(math.radians(STEEP_SLOPE))


def make_faces(
    points: Floats, triangles: Ints, unwalkable: Flags, config: BakeConfig, two_sided: bool
) -> tuple[Records, Longs, Longs]:
    """The distinct faces, for each of their corners a key that is equal where corners meet, and each one's triangle.

    A triangle that is given twice is unwalkable only if both are, since a flush unwalkable face does not block.
    """
    # What is kept comes first on the heap, so that all the rest is one free block afterwards.
    faces, rows = with_room(len(triangles), FACE), np.empty(len(triangles), np.int64)
    rotated = np.array(triangles, np.int32)
    hashes, sort_keys = _hashes_and_sort_keys(points, rotated)
    order = _order_of(sort_keys)
    hashes = hashes[order]
    distinct = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
    faces, rows = faces[: len(distinct)], order.take(distinct, out=rows[: len(distinct)], mode="clip")
    rotated = rotated.take(rows, axis=0)
    _fill_faces(points, rotated, config.min_normal_z, two_sided, faces)
    if unwalkable.any():
        mark_unwalkable(faces, np.logical_and.reduceat(unwalkable[order], distinct))
    return faces, weld_keys(points).take(rotated), rows


def _order_of(keys: Longs) -> Longs:
    """A quicker `argsort`: sorts the keys with their rows as their low bits, and then mends the few out of order."""
    mask = (1 << len(keys).bit_length()) - 1
    order = np.sort(keys & ~mask | np.arange(len(keys))) & mask
    return np.asarray(order[np.argsort(keys[order], kind="stable")])


def sort_keys_of(faces: Records) -> Longs:
    """What `make_faces` sorts by. It also serves as a hash of each face's corners."""
    points = corners_of(faces).reshape(-1, 3)
    return np.asarray(_hashes_and_sort_keys(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3))[1])


def _hashes_and_sort_keys(points: Floats, triangles: Ints) -> Longs:
    keys = np.empty((2, len(triangles)), np.int64)
    _make_sort_keys(points, (points + 0.0).view(np.int64), triangles, *keys)
    return keys


def classify_triangles(points: Floats, triangles: Ints, config: BakeConfig, two_sided: bool) -> Records:
    """A face for each triangle, not yet joined to any other."""
    faces = with_room(len(triangles), FACE)
    _fill_faces(points, triangles, config.min_normal_z, two_sided, faces)
    return faces


@helper
def add_triangle(a: Triple, b: Triple, c: Triple, out: Records, count: int) -> int:
    """Appends a TRIANGLE, and returns the new count, which may exceed the capacity of `out`."""
    corners = out[min(count, len(out) - 1)].corners
    set_row(corners, 0, a)
    set_row(corners, 1, b)
    set_row(corners, 2, c)
    return count + 1


def corners_of(faces: Records) -> Floats:
    """(faces, 3, 3)."""
    return np.stack([faces[axis] for axis in "xyz"], axis=-1)


def mark_unwalkable(faces: Records, unwalkable: Flags) -> None:
    faces["kind"][unwalkable & (faces["kind"] != DEGENERATE)] = UNWALKABLE


@kernel
def weld_keys(points: Floats) -> Longs:
    """A key for each point, which is equal where points meet."""
    keys = np.zeros(len(points), np.int64)
    for index in range(len(points)):
        for axis in range(3):
            keys[index] = mix(keys[index], np.int64(np.rint(points[index, axis] / TOUCH)))  # type: ignore[arg-type]
    return keys


@helper
def corner_of(face: Record, corner: int) -> Triple:
    return face.x[corner], face.y[corner], face.z[corner]


@helper
def value_range(values: Floats) -> Pair:
    """Of one coordinate of a face."""
    return min(values[0], values[1], values[2]), max(values[0], values[1], values[2])


@helper
def box_of(face: Record) -> Aabb:
    (west, east), (south, north), (low, high) = value_range(face.x), value_range(face.y), value_range(face.z)
    return west, south, low, east, north, high


@helper
def longest_side(face: Record) -> float:
    """Of its box."""
    west, south, low, east, north, high = box_of(face)
    return max(east - west, north - south, high - low)


@helper
def xy_area(face: Record) -> float:
    return abs(orient2d((face.x[0], face.y[0]), (face.x[1], face.y[1]), (face.x[2], face.y[2]))) / 2


@helper
def load_face(face: Record, out: Records) -> None:
    """Writes a face as a polygon of `geometry.clip`."""
    for corner in range(3):
        set_vertex(out[corner], face.x[corner], face.y[corner], face.z[corner], NO_TAG)


@helper
def plane_height(face: Record, x: float, y: float) -> float:
    """The height of the face's plane."""
    return float(face.z[0] + face.slope_x * (x - face.x[0]) + face.slope_y * (y - face.y[0]))


@helper
def on_plane(face: Record, point: Pair) -> Triple:
    return point[0], point[1], plane_height(face, point[0], point[1])


@helper
def vertical_hit(face: Record, x: float, y: float) -> float:
    """The height at which a vertical line hits the face, or -inf. On a shared edge, it hits only one face."""
    for corner in range(3):
        following = (corner + 1) % 3
        ax, ay, bx, by = face.x[corner], face.y[corner], face.x[following], face.y[following]
        inside = orient2d((x, y), (ax, ay), (bx, by)) * face.facing
        if face.facing == 0 or inside < 0 or (inside == 0 and (by - ay if by != ay else bx - ax) * face.facing < 0):
            return -np.inf
    return plane_height(face, x, y)


@helper
def edge_line(face: Record, edge: int) -> Triple:
    """(a, b, c) such that a x + b y - c is the distance in plan from an edge into a face that is not vertical."""
    following = (edge + 1) % 3
    x, y = face.y[edge] - face.y[following], face.x[following] - face.x[edge]
    scale = face.facing / norm((x, y))
    a, b = x * scale, y * scale
    return a, b, a * face.x[edge] + b * face.y[edge]


@kernel
def _make_sort_keys(points: Floats, bits: Longs, triangles: Ints, hashes: Longs, sort_keys: Longs) -> None:
    """Rotates each triangle to start at its corner of least key, hashes it, and gives it a sort key.

    The key's high bits are a block of cells, so that nearby faces are near in memory. It keeps 47 bits of the hash: ten
    million faces have one chance in ten thousand of a tie, whose order is then not fixed.
    """
    keys = np.empty(len(bits), np.int64)
    for index in range(len(bits)):
        keys[index] = hash_row(bits, index)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        while keys[a] > min(keys[b], keys[c]):
            a, b, c = b, c, a
        triangles[index, 0], triangles[index, 1], triangles[index, 2] = a, b, c
        hashes[index] = mix(mix(mix(0, keys[a]), keys[b]), keys[c])
        x, y = int(points[a, 0] / _BLOCK) & 0xFF, int(points[a, 1] / _BLOCK) & 0xFF
        sort_keys[index] = (y << 55 | x << 47) + (hashes[index] >> 17)


@kernel
def _fill_faces(points: Floats, triangles: Ints, min_normal_z: float, two_sided: bool, faces: Records) -> None:
    for index in range(len(triangles)):
        a, b, c = row(points, triangles[index, 0]), row(points, triangles[index, 1]), row(points, triangles[index, 2])
        set_face(faces[index], (a, b, c), min_normal_z, two_sided)


@helper
def set_face(face: Record, corners: tuple[Triple, Triple, Triple], min_normal_z: float, two_sided: bool) -> None:
    """Writes a classified face, with all of its edges open."""
    for corner in range(3):
        face.x[corner], face.y[corner], face.z[corner] = corners[corner]
        face.open[corner] = face.crease[corner] = True
    face.solid, face.bottom, face.is_step, face.facing, face.slope_x, face.slope_y = -1, np.inf, False, 0, 0.0, 0.0
    _classify(face, min_normal_z, two_sided)


@helper
def _classify(face: Record, min_normal_z: float, two_sided: bool) -> None:
    """Sets a face's kind, facing and slopes from its normal."""
    ax, ay, az = face.x[1] - face.x[0], face.y[1] - face.y[0], face.z[1] - face.z[0]
    bx, by, bz = face.x[2] - face.x[0], face.y[2] - face.y[0], face.z[2] - face.z[0]
    nx, ny, nz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    area = math.sqrt(nx * nx + ny * ny + nz * nz)
    xy_size = math.sqrt(max(ax * ax + ay * ay, bx * bx + by * by))
    if area <= TOUCH * TOUCH * max(xy_size, abs(az), abs(bz)):
        face.kind = DEGENERATE
    elif abs(nz) <= TOUCH * min(xy_size, area):
        face.kind = WALL
    else:
        face.facing = 1 if nz > 0 else -1
        face.slope_x, face.slope_y = -nx / nz, -ny / nz
        normal_z = (abs(nz) if two_sided else nz) / area
        face.kind = WALKABLE if normal_z >= min_normal_z else STEEP if normal_z >= MIN_STEEP_NORMAL_Z else WALL
