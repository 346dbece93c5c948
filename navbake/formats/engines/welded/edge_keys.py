"""Simulates how Godot and three-pathfinding connect polygons: by the grid cells of an edge's ends, not by index."""

import math
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.editable_mesh import NONE, EditableMesh, tail_point
from navbake.geometry.adjacency import components
from navbake.geometry.hashing import mix
from navbake.geometry.vectors import Triple
from navbake.jit import helper, kernel
from navbake.support.arrays import Flags, Floats, Ints, Longs


class KeyGrid(NamedTuple):
    cell: float
    offset: float = 0.0
    """0 for an engine that rounds down, and 0.5 for one that rounds to the nearest."""


class EdgeTable(NamedTuple):
    """A hash table of edge keys, with open addressing."""

    keys: Longs
    edges: Longs
    """The edge that has each slot's key, or NONE."""


def edge_table(mesh: EditableMesh) -> EdgeTable:
    size = 1 << len(mesh.edges).bit_length()
    return EdgeTable(np.empty(size, np.int64), np.full(size, NONE, np.int64))


def clashing_edges(mesh: EditableMesh, grid: KeyGrid) -> Longs:
    """A half-edge of each edge that has the key of another. An engine may connect those wrongly, or not at all."""
    clashes = np.zeros(len(mesh.edges), bool)
    _mark_clashes(mesh, grid, edge_table(mesh), clashes)
    return np.flatnonzero(clashes)


def cells_of(points: Floats, grid: KeyGrid) -> Floats:
    """`cell_index`, for the engine's x, y and z of many points."""
    ratios = (points[:, (0, 2, 1)] * (1, 1, -1)).astype(np.float32) / np.float32(grid.cell)
    return np.asarray(np.floor(ratios.astype(np.float64) + grid.offset))


def welding_changes_islands(points: Floats, triangles: Ints, tolerance: float) -> bool:
    """Whether the islands change if coordinates are truncated to multiples of `tolerance`, and equal ones welded."""
    truncated = np.trunc(points.astype(np.float32).astype(np.float64) / tolerance) + 0.0
    order = np.lexsort(truncated.T)
    is_new = np.append(True, np.diff(truncated[order], axis=0).any(axis=1))
    if is_new.all():
        return False
    welded = np.empty(len(points), np.int32)
    welded[order] = np.cumsum(is_new)
    return not np.array_equal(_islands(triangles), _islands(welded[triangles]))


def _islands(triangles: Ints) -> Longs:
    ends = np.sort([triangles.ravel(), triangles[:, (1, 2, 0)].ravel()], axis=0).astype(np.int64)
    edges = np.flatnonzero(ends[0] != ends[1])
    _, firsts, groups = np.unique((ends[0] << 32 | ends[1])[edges], return_index=True, return_inverse=True)
    return components(len(triangles), edges // 3, edges[firsts[groups]] // 3)


@helper
def cell_index(value: float, grid: KeyGrid) -> int:
    """In the engine's float32 arithmetic."""
    return math.floor(np.float64(np.float32(value) / np.float32(grid.cell)) + grid.offset)


@helper
def cell_key(point: Triple, grid: KeyGrid) -> int:
    """A hash of the cell of a point of the Z-up frame."""
    return mix(mix(mix(0, cell_index(point[0], grid)), cell_index(point[2], grid)), cell_index(-point[1], grid))


@helper
def slot_of(table: EdgeTable, cell: int, other: int) -> int:
    """The slot that holds the edge between two cells, or would. A free one is given the key, but no edge."""
    key, mask = mix(min(cell, other), max(cell, other)), len(table.keys) - 1
    slot = key & mask
    while table.edges[slot] != NONE and table.keys[slot] != key:
        slot = (slot + 1) & mask
    table.keys[slot] = key
    return slot


@helper
def slot_of_edge(mesh: EditableMesh, table: EdgeTable, edge: int, grid: KeyGrid) -> int:
    """NONE for an edge that has been removed."""
    if mesh.edges[edge].face == NONE and mesh.edges[edge ^ 1].face == NONE:
        return NONE
    return slot_of(table, cell_key(tail_point(mesh, edge), grid), cell_key(tail_point(mesh, edge ^ 1), grid))


@kernel
def _mark_clashes(mesh: EditableMesh, grid: KeyGrid, table: EdgeTable, clashes: Flags) -> None:
    for edge in range(0, mesh.used[0].edges, 2):
        slot = slot_of_edge(mesh, table, edge, grid)
        if slot != NONE and table.edges[slot] == NONE:
            table.edges[slot] = edge
        elif slot != NONE:
            clashes[edge] = clashes[table.edges[slot]] = True
