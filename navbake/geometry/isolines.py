"""The contour lines of a value that is linear over each triangle, by marching triangles."""

import numpy as np

from navbake.support.arrays import Floats, Longs


def isolines(triangles: Floats, values: Floats) -> tuple[Floats, Longs]:
    """The (n, 2, axes) segments where the value is a whole number, and that number. `values` is by corner."""
    order = values.argsort(axis=1)
    triangles, values = np.take_along_axis(triangles, order[..., None], axis=1), np.take_along_axis(values, order, 1)
    source, level = spread(np.floor(values[:, 0]) + 1, np.floor(values[:, 2]))

    def crossing(start: Longs | int, end: Longs | int) -> Floats:
        t = (level - values[source, start]) / (values[source, end] - values[source, start])
        return np.asarray(triangles[source, start] * (1 - t[:, None]) + triangles[source, end] * t[:, None])

    short = (level > values[source, 1]).astype(np.int64)
    return np.stack([crossing(0, 2), crossing(short, short + 1)], axis=1), level


def spread(firsts: Floats, lasts: Floats) -> tuple[Longs, Longs]:
    """Every whole number from each first to its last: the row that it is from, and the number."""
    rows = np.repeat(np.arange(len(firsts)), (lasts + 1 - firsts).astype(np.int64))
    return rows, firsts.astype(np.int64)[rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
