"""Finds the nodes where a body wider than a cell fits, by a Euclidean distance transform."""

import math

import numpy as np

from navbake.support.arrays import Floats

_ROWS_AT_ONCE = 256


def set_node_factors(node_factors: Floats, factors: Floats, radius: float, rows: range, columns: range) -> None:
    """Sets the cost factors of the nodes on and between the centres of a block of cells. The radius is in cells.

    A node takes the greatest factor of the cells that it touches, or infinity if its clearance is under the radius.
    The closest point of a closed cell to a node is itself a node, so the transform gives the exact clearance.
    """
    from scipy.ndimage import distance_transform_edt

    margin = math.ceil(radius) + 1
    left, right = max(columns.start - margin, 0), columns.stop + margin
    for first in range(rows.start, rows.stop, _ROWS_AT_ONCE):
        last, top = min(first + _ROWS_AT_ONCE, rows.stop - 1), max(first - margin, 0)
        near = _with_midpoints(_with_midpoints(factors[top : last + margin + 1, left:right]).T).T
        if np.isinf(near).any():
            near[distance_transform_edt(near < math.inf) < 2 * radius] = math.inf
        node_factors[2 * first : 2 * last + 1, 2 * columns.start : 2 * columns.stop - 1] = near[
            2 * (first - top) : 2 * (last - top) + 1, 2 * (columns.start - left) : 2 * (columns.stop - left) - 1
        ]


def _with_midpoints(factors: Floats) -> Floats:
    """The rows, with the maximum of each two neighbours inserted between them."""
    doubled = np.empty((2 * len(factors) - 1, factors.shape[1]))
    doubled[::2], doubled[1::2] = factors, np.maximum(factors[:-1], factors[1:])
    return doubled
