"""Finds the nearest of the points of a graph that are allowed."""

import numpy as np
from scipy.spatial import KDTree

from navbake.support.arrays import Flags, Floats, Ints, Longs

_NEIGHBOURS = 8


def nearest_allowed(tree: KDTree, allowed: Flags, points: Floats) -> tuple[Floats, Ints]:
    """For each of (n, 3) points, the distance and the index; infinity and -1 if none is allowed."""
    distances, indices = tree.query(points, range(1, 1 + min(_NEIGHBOURS, tree.n)))
    rows, first = np.arange(len(points)), allowed[indices].argmax(axis=1)
    distances, indices = distances[rows, first], indices[rows, first].astype(np.int32)
    if (missed := ~allowed[indices]).any():
        distances[missed], indices[missed] = nearest_among(tree.data, np.flatnonzero(allowed), points[missed])
    return distances, indices


def nearest_among(waypoints: Floats, among: Longs, points: Floats) -> tuple[Floats, Ints]:
    if not len(among):
        return np.full(len(points), np.inf), np.full(len(points), -1, np.int32)
    distances, indices = KDTree(waypoints[among], balanced_tree=False).query(points)
    return distances, among[indices].astype(np.int32)
