"""Lines, rings and triangles seen from above."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.vectors_numpy import signed_distances
from navbake.support.arrays import Floats, Ints, Longs

Place = Sequence[float]
"""x and y; a height may follow."""


def turn(a: Place, b: Place, c: Place) -> float:
    """Twice the area of a triangle; below zero if it is clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def apart(a: Place, b: Place) -> float:
    return math.hypot(b[0] - a[0], b[1] - a[1])


def width(a: Place, b: Place, c: Place) -> float:
    """A triangle's height over its longest side; below zero if it is clockwise."""
    return turn(a, b, c) / (max(apart(a, b), apart(b, c), apart(c, a)) or 1.0)


def ring_turn(ring: Sequence[Place]) -> float:
    """Twice the area of a polygon."""
    return sum(turn(ring[0], ring[corner - 1], ring[corner]) for corner in range(2, len(ring)))


def fan(corners: Floats) -> Floats:
    """Triangles over a convex polygon."""
    return np.stack(np.broadcast_arrays(corners[:1], corners[1:-1], corners[2:]), axis=1)


def clipped(triangles: Floats, starts: Floats, ends: Floats, slack: float) -> Floats:
    """The parts of triangles that lie left of all these lines. A point within `slack` of a line is on it."""
    if not len(triangles):
        return triangles
    sides = signed_distances(starts, ends, triangles.reshape(-1, 3)).T.reshape(len(triangles), 3, -1)
    meets, crosses = (sides.max(axis=1) > slack).all(axis=1), (sides.min(axis=1) < -slack).any(axis=1)
    parts = triangles[meets & ~crosses].tolist()
    for ring in np.concatenate([triangles, sides], axis=2)[meets & crosses].tolist():
        for column in range(3, 3 + len(starts)):
            ring = _kept_part(ring, column, slack)
        parts += [[ring[0][:3], a[:3], b[:3]] for a, b in itertools.pairwise(ring[1:])]
    return np.array(parts).reshape(-1, 3, 3)


def _kept_part(ring: list[list[float]], column: int, slack: float) -> list[list[float]]:
    """Of a convex ring, the part where one column is not below zero."""
    kept = []
    for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
        if a[column] >= -slack:
            kept.append(a)
        if min(a[column], b[column]) < -slack and max(a[column], b[column]) > slack:
            share = a[column] / (a[column] - b[column])
            kept.append([one + (other - one) * share for one, other in zip(a, b, strict=True)])
    return kept


def planes_of(triangles: Floats) -> Floats:
    """(n, 5). A point of each triangle, and its rise along x and y."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.column_stack([triangles[:, 0], -normals[:, :2] / np.where(normals[:, 2:] > 0, normals[:, 2:], np.inf)])


def heights_on(planes: Floats, points: Floats) -> Floats:
    """(planes, points)."""
    return np.asarray(planes[:, 2:3] + ((points[:, :2] - planes[:, None, :2]) * planes[:, None, 3:]).sum(axis=2))


def halves(ring: list[int], one: int, other: int) -> tuple[list[int], list[int]]:
    """The rings to the left and the right of the chord from one place in a ring to another."""
    twice = ring + ring
    size = len(ring)
    return twice[other : other + (one - other) % size + 1], twice[one : one + (other - one) % size + 1]


def components(count: int, ones: ArrayLike, others: ArrayLike) -> Longs:
    """For each of so many items, the lowest item that these pairs join it to."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = np.asarray(ones, np.int64), np.asarray(others, np.int64)
    labels = connected_components(coo_array((np.ones(len(pairs[0]), bool), pairs), (count, count)), directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels], np.int64)


def twin_edges(tails: Ints | Longs, heads: Ints | Longs) -> Longs:
    """The edge that is each one reversed, or -1. Of edges that run the same way between two ids, the first counts."""
    ids, firsts = np.unique(tails.astype(np.int64) << 32 | heads, return_index=True)
    reversed_ids = heads.astype(np.int64) << 32 | tails
    slots = np.searchsorted(ids, reversed_ids).clip(max=len(ids) - 1)
    twins = np.where(ids[slots] == reversed_ids, firsts[slots], -1)
    return np.where(twins[twins] == np.arange(len(twins)), twins, -1)
