"""Phase 1b: matches the edges that faces share, and groups the faces into connected components.

Edge e is edge `e % 3` of face `e // 3`. Edges with the same two ends form a circular list, through `next_match`.
"""

import numpy as np

from navbake.baker.config import CREASE_SLOPE
from navbake.baker.input.faces import STEEP, WALKABLE
from navbake.geometry.hashing import mix
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Flags, Ints, Longs


def find_components(faces: Records, corner_keys: Longs) -> tuple[Ints, Flags]:
    """Each face's component, and its edges that the component leaves unmatched. Also sets `open` and `crease`.

    An edge joins its faces only if as many run along it in one direction as in the other. So a box stays closed when it
    shares an edge with a floor.
    """
    next_match, sign = _matches(corner_keys)
    component, unmatched = np.empty(len(faces), np.int32), np.zeros(len(sign), np.bool_)
    _join(faces, next_match, sign, component, np.zeros(len(faces), np.int32), unmatched)
    return component, unmatched.reshape(-1, 3)


def find_shells(corner_keys: Longs) -> Ints:
    """The first triangle of each one's shell: all that shared edges connect, whichever way those run."""
    shell = np.empty(len(corner_keys), np.int32)
    _join_all(_matches(corner_keys)[0], shell)
    return shell


def _matches(corner_keys: Longs) -> tuple[Ints, Ints]:
    edges = corner_keys.size
    table = np.full(1 << (edges + edges // 4).bit_length(), -1, np.int32)
    next_match, sign = np.empty(edges, np.int32), np.empty(edges, np.int32)
    _match_edges(corner_keys, table, np.empty(edges, np.int64), next_match, sign)
    return next_match, sign


@kernel
def _join_all(next_match: Ints, shell: Ints) -> None:
    make_sets(shell)
    for edge in range(len(next_match)):
        union(shell, edge // 3, next_match[edge] // 3)
    for face in range(len(shell)):
        shell[face] = find_root(shell, face)


@kernel
def _match_edges(corner_keys: Longs, table: Ints, keys: Longs, next_match: Ints, sign: Ints) -> None:
    """Builds the lists with a hash table. `sign` is an edge's direction: 1 or -1, or 0 if it has no length."""
    for face in range(len(corner_keys)):
        for corner in range(3):
            start, end = corner_keys[face, corner], corner_keys[face, (corner + 1) % 3]
            sign[3 * face + corner] = (start < end) - (start > end)
            keys[3 * face + corner] = mix(min(start, end), max(start, end))
    for edge in range(len(next_match)):
        slot = keys[edge] & (len(table) - 1)
        while table[slot] >= 0 and keys[table[slot]] != keys[edge]:
            slot = (slot + 1) & (len(table) - 1)
        latest = table[slot]
        table[slot] = next_match[edge] = edge
        if latest >= 0:
            next_match[edge], next_match[latest] = next_match[latest], edge


@kernel
def _join(faces: Records, next_match: Ints, sign: Ints, component: Ints, balance: Ints, unmatched: Flags) -> None:
    """Labels the components by union-find, and then marks their unmatched edges."""
    make_sets(component)
    # A list is in ascending order, so its last edge is the only one that points back.
    for edge in range(len(next_match)):
        if next_match[edge] <= edge and sign[edge] != 0:
            unmatched[edge] = not _join_matches(faces, next_match, sign, edge, component)
    for face in range(len(component)):
        component[face] = find_root(component, face)
    for edge in range(len(next_match)):
        if unmatched[edge]:
            unmatched[edge] = False
            _mark_unmatched(next_match, sign, edge, component, balance, unmatched)


@helper
def _join_matches(faces: Records, next_match: Ints, sign: Ints, last: int, component: Ints) -> bool:
    """Unites the faces of one list of edges, if their signs cancel out. Returns whether they do."""
    first = edge = next_match[last]
    total = sign[last]
    while edge != last:
        total += sign[edge]
        edge = next_match[edge]
    if total != 0:
        return False
    if next_match[first] == last:
        _mark_continuous(faces[first // 3], first % 3, faces[last // 3], last % 3)
    edge = first
    while edge != last:
        union(component, edge // 3, last // 3)
        edge = next_match[edge]
    return True


@helper
def _mark_continuous(face: Record, edge: int, other: Record, other_edge: int) -> None:
    """Clears `open` on the edge between two faces of one kind, and `crease` too if they are coplanar."""
    # Whether a steep face blocks depends on its own height, so each keeps all of its edges.
    if face.kind != other.kind or face.kind == STEEP or face.facing != other.facing or face.facing == 0:
        return
    face.open[edge] = other.open[other_edge] = False
    if face.kind == WALKABLE and abs(face.slope_x - other.slope_x) + abs(face.slope_y - other.slope_y) < CREASE_SLOPE:
        face.crease[edge] = other.crease[other_edge] = False


@helper
def _mark_unmatched(next_match: Ints, sign: Ints, last: int, component: Ints, balance: Ints, unmatched: Flags) -> None:
    """Marks as many edges of one list as each component has in excess, and leaves `balance` at zero."""
    edge = -1
    while edge != last:
        edge = next_match[last if edge < 0 else edge]
        balance[component[edge // 3]] += sign[edge]
    edge = -1
    while edge != last:
        edge = next_match[last if edge < 0 else edge]
        if balance[component[edge // 3]] * sign[edge] > 0:
            balance[component[edge // 3]] -= sign[edge]
            unmatched[edge] = True
