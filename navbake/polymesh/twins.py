"""Pairs each corner of a mesh with its twin: the corner of the neighbour whose edge is the same, reversed."""

import numpy as np

from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.support.arrays import Ints


def twin_corners(data: MeshData) -> Ints:
    """The corner whose edge is each corner's edge reversed; -1 at a wall, or where the two sides disagree."""
    twins = np.full(len(data.corner_vertex), -1, np.int32)
    _find_twins(data, twins)
    return twins


@helper
def next_corner(corner_start: Ints, polygon: int, corner: int) -> int:
    """`next_corners`, for one corner."""
    return corner + 1 if corner + 1 < corner_start[polygon + 1] else corner_start[polygon]


@kernel
def _find_twins(data: MeshData, twins: Ints) -> None:
    """Pairs each edge with the one between the same vertices in the neighbour that it names."""
    start, vertex, neighbour = data.corner_start, data.corner_vertex, data.corner_neighbour
    for polygon in range(len(start) - 1):
        for corner in range(start[polygon], start[polygon + 1]):
            other = neighbour[corner]
            if other < 0 or other == polygon or twins[corner] >= 0:
                continue
            if start[other + 1] - start[other] > start[polygon + 1] - start[polygon]:
                continue  # Searching only the smaller of the two keeps the whole linear.
            end = vertex[next_corner(start, polygon, corner)]
            for twin in range(start[other], start[other + 1]):
                is_reversed = vertex[twin] == end and vertex[next_corner(start, other, twin)] == vertex[corner]
                if is_reversed and neighbour[twin] == polygon and twins[twin] < 0:
                    twins[corner], twins[twin] = twin, corner
                    break
