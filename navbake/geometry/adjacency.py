"""Matches vertices and half-edges by id, and finds connected components."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.support.arrays import Ints, Longs


def row_ids(rows: ArrayLike) -> Longs:
    """An id for each row, which equal rows share."""
    return np.unique(np.asarray(rows), axis=0, return_inverse=True)[1].ravel()


def components(count: int, ones: ArrayLike, others: ArrayLike) -> Longs:
    """For each of `count` items, the lowest item of its component in the graph with these edges."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = np.asarray(ones, np.int64), np.asarray(others, np.int64)
    labels = connected_components(coo_array((np.ones(len(pairs[0]), bool), pairs), (count, count)), directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels], np.int64)


def twin_edges(tails: Ints | Longs, heads: Ints | Longs) -> Longs:
    """The twin of each half-edge, or -1. Of half-edges with the same tail and head, only the first can have one."""
    ids, firsts = np.unique(tails.astype(np.int64) << 32 | heads, return_index=True)
    reversed_ids = heads.astype(np.int64) << 32 | tails
    slots = np.searchsorted(ids, reversed_ids).clip(max=len(ids) - 1)
    twins = np.where(ids[slots] == reversed_ids, firsts[slots], -1)
    return np.where(twins[twins] == np.arange(len(twins)), twins, -1)


def twin_pairs(edges: Longs, tails: Longs, heads: Longs) -> tuple[Longs, Longs]:
    """Those of some half-edges that have a twin among them, and those twins."""
    twins = twin_edges(tails[edges], heads[edges])
    return edges[twins >= 0], edges[twins[twins >= 0]]
