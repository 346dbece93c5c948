"""Adjacency in `MeshData`: the polygon of each corner, and the corner after it. It loads no numba."""

import numpy as np

from navbake.support.arrays import Ints


def owners(start: Ints) -> Ints:
    """The polygon of each corner or detail triangle, given `corner_start` or `detail_start`."""
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


def next_corners(corner_start: Ints) -> Ints:
    """The corner that follows each one, counter-clockwise."""
    following = np.arange(1, corner_start[-1] + 1, dtype=np.int32)
    following[corner_start[1:] - 1] = corner_start[:-1]
    return following
