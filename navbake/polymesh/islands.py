"""Finds the islands of a mesh: the connected components of its polygons, without links."""

import numpy as np

from navbake.geometry.union_find import find_root, make_sets, union
from navbake.jit import kernel
from navbake.polymesh.data import MeshData
from navbake.polymesh.select import xy_areas
from navbake.support.arrays import Ints


def label_islands(data: MeshData) -> Ints:
    """The island of each polygon. Islands are numbered from 0, by falling area in plan."""
    lowest = np.empty(len(data.corner_start) - 1, np.int32)
    _find_components(data.corner_start, data.corner_neighbour, lowest)
    firsts = np.flatnonzero(lowest == np.arange(len(lowest)))
    areas = np.bincount(lowest, xy_areas(data))[firsts]
    labels = np.empty(len(lowest), np.int32)
    labels[firsts[np.argsort(-areas, kind="stable")]] = np.arange(len(firsts))
    return labels[lowest]


@kernel
def _find_components(corner_start: Ints, corner_neighbour: Ints, lowest: Ints) -> None:
    """Writes the lowest polygon id on each polygon's island, by union-find."""
    make_sets(lowest)
    for polygon in range(len(lowest)):
        for corner in range(corner_start[polygon], corner_start[polygon + 1]):
            if corner_neighbour[corner] > polygon:
                union(lowest, polygon, corner_neighbour[corner])
    for polygon in range(len(lowest)):
        lowest[polygon] = find_root(lowest, polygon)
