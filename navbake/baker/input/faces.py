"""Stage 1: the level's triangles, classified, and in an order that depends on nothing but their coordinates."""

import math

import numpy as np

from navbake.baker.config import BANK_SLOPE, TOUCH, Gauge
from navbake.geometry.hashing import mix
from navbake.geometry.vectors import Triple, orient2d
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Floats, Ints, Longs

SPECK, WALKABLE, BANK, SOLID, BARRED, CAP = 0, 1, 2, 3, 4, 5
"""Kinds of face. A speck has no area. A bank is too steep, but faces up. A barred face was marked as unwalkable.
A cap closes the open bottom of a solid, and blocks nothing."""

FACE = layout(
    x="3f8",
    y="3f8",
    z="3f8",
    slope_x="f8",
    slope_y="f8",
    bottom="f8",  # How low its closed part reaches in the tile; infinite without one.
    solid="i4",  # The closed part that it belongs to, or -1.
    kind="i1",
    facing="i1",  # 1 up, -1 down, 0 upright.
    open="3i1",  # Per edge: no face of the same kind carries on beyond it.
    crease="3i1",  # Per edge: no face in the same plane carries on beyond it.
)
_BLOCK = 8
_LEAST_BANK_UPNESS = math.cos(math.radians(BANK_SLOPE))


def make_faces(points: Floats, triangles: Ints, barred: Flags, gauge: Gauge, two_sided: bool) -> tuple[Records, Longs]:
    """The distinct faces, and for each of their corners a key that is equal where corners meet."""
    exact = _hash_rows((points + 0.0).view(np.int64))
    welded = _hash_rows(np.rint(points / TOUCH).astype(np.int64))
    turned = np.array(triangles, np.int32)
    hashes, ranks = np.empty((2, len(turned)), np.int64)
    _rank(points, exact, turned, hashes, ranks)
    order = np.argsort(ranks)
    hashes = hashes[order]
    distinct = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
    turned = turned.take(order[distinct], axis=0)
    faces = classified(points, turned, gauge, two_sided)
    if barred.any():
        faces["kind"][np.logical_or.reduceat(barred[order], distinct) & (faces["kind"] != SPECK)] = BARRED
    return faces, welded.take(turned)


def classified(points: Floats, triangles: Ints, gauge: Gauge, two_sided: bool) -> Records:
    """A face for each triangle, not yet joined to any other."""
    faces = np.zeros(len(triangles), FACE)
    _fill_faces(points, triangles, gauge.least_upness, two_sided, faces)
    return faces


@helper
def corner_of(face: Record, corner: int) -> Triple:
    return face.x[corner], face.y[corner], face.z[corner]


@helper
def height_on(face: Record, x: float, y: float) -> float:
    """The height of the face's plane."""
    return float(face.z[0] + face.slope_x * (x - face.x[0]) + face.slope_y * (y - face.y[0]))


@helper
def crossing(face: Record, x: float, y: float) -> float:
    """The height at which an upright line meets the face, or -inf. Of two faces on one edge, only one is met."""
    for corner in range(3):
        following = (corner + 1) % 3
        ax, ay, bx, by = face.x[corner], face.y[corner], face.x[following], face.y[following]
        inside = orient2d((x, y), (ax, ay), (bx, by)) * face.facing
        if face.facing == 0 or inside < 0 or (inside == 0 and (by - ay if by != ay else bx - ax) * face.facing < 0):
            return -np.inf
    return height_on(face, x, y)


@helper
def part_over(face: Record, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """The multiples of a run between which a line from (x, y) lies over the face; the first is greater if it misses."""
    low, high = -np.inf, np.inf
    for corner in range(3):
        following = (corner + 1) % 3
        edge_x, edge_y = face.x[following] - face.x[corner], face.y[following] - face.y[corner]
        depth = (edge_x * (y - face.y[corner]) - edge_y * (x - face.x[corner])) * face.facing
        rate = (edge_x * run_y - edge_y * run_x) * face.facing
        if rate > 0:
            low = max(low, -depth / rate)
        elif rate < 0:
            high = min(high, -depth / rate)
        elif depth < 0:
            return np.inf, -np.inf
    return low, high


@helper
def inward_normal(face: Record, edge: int) -> tuple[float, float]:
    """The unit vector in plan from an edge into a face that is not upright."""
    following = (edge + 1) % 3
    x, y = face.y[edge] - face.y[following], face.x[following] - face.x[edge]
    scale = face.facing / math.sqrt(x * x + y * y)
    return x * scale, y * scale


@kernel
def _hash_rows(rows: Longs) -> Longs:
    hashes = np.empty(len(rows), np.int64)
    for row in range(len(rows)):
        hashes[row] = mix(mix(mix(0, rows[row, 0]), rows[row, 1]), rows[row, 2])
    return hashes


@kernel
def _rank(points: Floats, keys: Longs, triangles: Ints, hashes: Longs, ranks: Longs) -> None:
    """Starts each triangle at its corner of least key, keeping its winding, and hashes it.

    Ranks go by block of the plan first, so that faces that are near each other can be so in memory too. They keep 47
    bits of the hash: ten million faces have one chance in ten thousand of a tie, whose order is then not fixed.
    """
    for row in range(len(triangles)):
        a, b, c = triangles[row, 0], triangles[row, 1], triangles[row, 2]
        while keys[a] > min(keys[b], keys[c]):
            a, b, c = b, c, a
        triangles[row, 0], triangles[row, 1], triangles[row, 2] = a, b, c
        hashes[row] = mix(mix(mix(0, keys[a]), keys[b]), keys[c])
        x, y = int(points[a, 0] / _BLOCK) & 0xFF, int(points[a, 1] / _BLOCK) & 0xFF
        ranks[row] = (y << 55 | x << 47) + (hashes[row] >> 17)


@kernel
def _fill_faces(points: Floats, triangles: Ints, least_upness: float, two_sided: bool, faces: Records) -> None:
    for row in range(len(triangles)):
        face = faces[row]
        face.solid = -1
        for corner in range(3):
            point = triangles[row, corner]
            face.x[corner], face.y[corner], face.z[corner] = points[point, 0], points[point, 1], points[point, 2]
            face.open[corner] = face.crease[corner] = True
        _classify(face, least_upness, two_sided)


@helper
def _classify(face: Record, least_upness: float, two_sided: bool) -> None:
    ax, ay, az = face.x[1] - face.x[0], face.y[1] - face.y[0], face.z[1] - face.z[0]
    bx, by, bz = face.x[2] - face.x[0], face.y[2] - face.y[0], face.z[2] - face.z[0]
    nx, ny, nz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    area = math.sqrt(nx * nx + ny * ny + nz * nz)
    plan_size = math.sqrt(max(ax * ax + ay * ay, bx * bx + by * by))
    if area <= TOUCH * TOUCH * max(plan_size, abs(az), abs(bz)):
        face.kind = SPECK
    elif abs(nz) <= TOUCH * min(plan_size, area):
        face.kind = SOLID
    else:
        face.facing = 1 if nz > 0 else -1
        face.slope_x, face.slope_y = -nx / nz, -ny / nz
        upness = (abs(nz) if two_sided else nz) / area
        face.kind = WALKABLE if upness >= least_upness else BANK if upness >= _LEAST_BANK_UPNESS else SOLID
