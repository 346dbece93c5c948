"""Gives an edge a key of its own by splitting it in another cell. That changes no ground, but needs a long edge."""

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    edge_length,
    edited,
    has_room,
    split_edge,
    tail,
    tail_point,
)
from navbake.formats.engines.welded.edge_keys import EdgeTable, KeyGrid, cell_key, edge_table, slot_of, slot_of_edge
from navbake.geometry.vectors import lerp3
from navbake.jit import helper, kernel

_SPLITS = 0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9
"""Where along an edge a split is tried."""


def split_clashes(polygons: EditableMesh, grid: KeyGrid) -> EditableMesh:
    """A copy in which, of the edges with one key, only the shortest stays whole. No split makes a new clash."""
    return edited(polygons, int(polygons.used[0]["edges"]) // 16, lambda mesh: _split_all(mesh, grid, edge_table(mesh)))


@kernel
def _split_all(mesh: EditableMesh, grid: KeyGrid, table: EdgeTable) -> None:
    slots = np.empty(mesh.used[0].edges // 2, np.int64)
    for pair in range(len(slots)):
        slot = slots[pair] = slot_of_edge(mesh, table, 2 * pair, grid)
        if slot != NONE:
            rival = table.edges[slot]
            if rival == NONE or edge_length(mesh, 2 * pair) < edge_length(mesh, rival):
                table.edges[slot] = 2 * pair
    for pair in range(len(slots)):
        if slots[pair] != NONE and table.edges[slots[pair]] != 2 * pair and has_room(mesh):
            _split(mesh, grid, table, 2 * pair)


@helper
def _split(mesh: EditableMesh, grid: KeyGrid, table: EdgeTable, edge: int) -> None:
    if _starts_bent_face(mesh, edge) or _starts_bent_face(mesh, edge ^ 1):
        return
    a, b = tail_point(mesh, edge), tail_point(mesh, edge ^ 1)
    start, end = cell_key(a, grid), cell_key(b, grid)
    for t in _SPLITS:
        middle = cell_key(lerp3(a, b, t), grid)
        if table.edges[slot_of(table, start, middle)] == table.edges[slot_of(table, middle, end)] == NONE:
            table.edges[slot_of(table, start, middle)] = edge
            rest = table.edges[slot_of(table, middle, end)] = split_edge(mesh, edge, lerp3(a, b, t))
            tail(mesh, rest).on_step = tail(mesh, edge).on_step or tail(mesh, rest ^ 1).on_step
            face = mesh.edges[edge].face
            if face != NONE and mesh.faces[face].edge == edge:  # Its first three corners must not be in line.
                mesh.faces[face].edge = rest
            return


@helper
def _starts_bent_face(mesh: EditableMesh, edge: int) -> bool:
    face = mesh.edges[edge].face
    return bool(face != NONE and mesh.faces[face].is_bent and mesh.faces[face].edge == edge)
