"""Where a body wider than a cell can stand."""

import math

import numpy as np

from navbake.support.arrays import Floats

_ROWS_AT_ONCE = 256


def fit_fares(fares: Floats, prices: Floats, radius: float, rows: range, columns: range) -> None:
    """Sets the fares of the nodes on and between the centres of some cells.

    A node pays the dearest cell that it touches. The closest point of a closed cell is always a node too, so a
    distance transform of the nodes gives the exact clearance.
    """
    from scipy.ndimage import distance_transform_edt

    reach = math.ceil(radius) + 1
    left, right = max(columns.start - reach, 0), columns.stop + reach
    for first in range(rows.start, rows.stop, _ROWS_AT_ONCE):
        last, top = min(first + _ROWS_AT_ONCE, rows.stop - 1), max(first - reach, 0)
        near = _between(_between(prices[top : last + reach + 1, left:right]).T).T
        if np.isinf(near).any():
            near[distance_transform_edt(near < math.inf) < 2 * radius] = math.inf
        fares[2 * first : 2 * last + 1, 2 * columns.start : 2 * columns.stop - 1] = near[
            2 * (first - top) : 2 * (last - top) + 1, 2 * (columns.start - left) : 2 * (columns.stop - left) - 1
        ]


def _between(prices: Floats) -> Floats:
    """The rows, with the greater of each two in between."""
    doubled = np.empty((2 * len(prices) - 1, prices.shape[1]))
    doubled[::2], doubled[1::2] = prices, np.maximum(prices[:-1], prices[1:])
    return doubled
