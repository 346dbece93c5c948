"""Finds the cells of a face, for passes that keep no heightfield. Lengths are in cells."""

import numpy as np

from navbake.baker.heightfield.bands import cells_between
from navbake.baker.input.faces import load_face, value_range
from navbake.geometry.clip import NO_TAG, X, clip_in_place, clip_to_slab, extent
from navbake.jit import helper
from navbake.jit.records import Record, Records

QUANTUM = 2.0**-16


@helper
def quantized(value: float) -> float:
    """Sums of products of two such values are exact, so that the order of the level's triangles changes nothing."""
    return float(np.rint(value * (1 / QUANTUM)) * QUANTUM)


@helper
def is_small(face: Record) -> bool:
    """Whether it fits in a cell in plan. Its corners can then stand for it, which saves clipping it."""
    (west, east), (south, north) = value_range(face.x), value_range(face.y)
    return east - west <= 1 and north - south <= 1


@helper
def rows_of(face: Record, width: int) -> tuple[int, int]:
    """The range of rows that a face touches."""
    south, north = value_range(face.y)
    first, last = cells_between(south, north, 0.0, width)
    return first, last + 1


@helper
def clip_to_row(face: Record, row: int, polygons: Records) -> int:
    """Writes the part of a face that is in a row to `polygons[0]`, and returns its corners."""
    load_face(face, polygons[0])
    corners = clip_in_place(polygons[0], 3, 0.0, 1.0, 0.0, float(row), NO_TAG, polygons[2])
    return clip_in_place(polygons[0], corners, 0.0, -1.0, 0.0, -row - 1.0, NO_TAG, polygons[2])


@helper
def cells_in_row(face: Record, corners: int, width: int, polygons: Records) -> tuple[int, int]:
    """The range of cells that the part from `clip_to_row` touches; with no corners yet, that the face's box does."""
    west, east = value_range(face.x) if corners < 0 else extent(polygons[0], corners, X)
    first, last = cells_between(west, east, 0.0, width)
    return first, last + 1


@helper
def clip_to_cell(corners: int, x: int, polygons: Records) -> int:
    """Cuts the part from `clip_to_row` to one cell, in `polygons[1]`, and returns its corners."""
    return clip_to_slab(polygons[0], corners, X, float(x), x + 1.0, polygons[2], polygons[1])
