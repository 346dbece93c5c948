"""Clips triangles to half-planes, by Sutherland-Hodgman. Heights are interpolated."""

import itertools

import numpy as np

from navbake.geometry.vectors_numpy import signed_distances
from navbake.support.arrays import Floats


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
            t = a[column] / (a[column] - b[column])
            kept.append([one + (other - one) * t for one, other in zip(a, b, strict=True)])
    return kept
