"""Connected components of a graph, in numpy alone: `navbake stats` must not load numba."""

import numpy as np

from navbake.support.arrays import Floats, Ints, Longs


def lowest_connected(count: int, firsts: Ints | Longs, seconds: Ints | Longs) -> Ints:
    """For each of `count` nodes, the lowest node that these edges connect it to.

    Each round hooks every root to its lowest neighbour, and flattens the trees by pointer jumping.
    """
    lowest = np.arange(count, dtype=np.int32)
    while (joins := firsts != seconds).any():
        firsts, seconds = firsts[joins], seconds[joins]
        np.minimum.at(lowest, np.maximum(firsts, seconds), np.minimum(firsts, seconds).astype(np.int32))
        while ((jumped := lowest[lowest]) != lowest).any():
            lowest = jumped
        firsts, seconds = lowest[firsts], lowest[seconds]
    return lowest


def by_falling_size(lowest: Ints, sizes: Floats) -> Ints:
    """Numbers the components of `lowest_connected` from 0, the largest first. `sizes` has one for each node."""
    roots = np.flatnonzero(lowest == np.arange(len(lowest)))
    labels = np.empty(len(lowest), np.int32)
    labels[roots[np.argsort(-np.bincount(lowest, sizes)[roots], kind="stable")]] = np.arange(len(roots))
    return labels[lowest]


def largest_of_each(labels: Ints, sizes: Floats) -> Longs:
    """For each label from 0 up, the first of its largest items."""
    most = np.full(labels.max(initial=-1) + 1, -np.inf)
    np.maximum.at(most, labels, sizes)
    largest = np.flatnonzero(sizes == most[labels])
    return largest[np.unique(labels[largest], return_index=True)[1]]
