"""Stage 2: which faces meet along an edge, and the connected parts that they form."""

import numpy as np

from navbake.baker.config import CREASE_SLOPE
from navbake.baker.input.faces import BANK, WALKABLE
from navbake.geometry.hashing import mix
from navbake.geometry.union_find import find_root, make_sets, union
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Flags, Ints, Longs


def join_faces(faces: Records, corner_keys: Longs) -> tuple[Ints, Flags]:
    """Clears `open` and `crease` where faces carry on. Returns each face's part, and its edges that the part leaves
    unmatched.

    An edge joins its faces into one part only if as many run along it one way as the other. So a box stays closed
    when it shares an edge with a floor.
    """
    edges = corner_keys.size
    table = np.full(1 << (edges + edges // 4).bit_length(), -1, np.int32)
    fellow, way = np.empty(edges, np.int32), np.empty(edges, np.int32)
    _ring_edges(corner_keys, table, np.empty(edges, np.int64), fellow, way)
    part, loose = np.empty(len(faces), np.int32), np.zeros(edges, np.bool_)
    _join(faces, fellow, way, part, np.zeros(len(faces), np.int32), loose)
    return part, loose.reshape(-1, 3)


@kernel
def _ring_edges(corner_keys: Longs, table: Ints, keys: Longs, fellow: Ints, way: Ints) -> None:
    """Links the edges with the same two ends into a ring, through `fellow`. `way` is 1 or -1; 0 with no length."""
    for edge in range(len(fellow)):
        start, end = corner_keys[edge // 3, edge % 3], corner_keys[edge // 3, (edge + 1) % 3]
        way[edge] = 1 if start < end else -1 if start > end else 0
        keys[edge] = mix(min(start, end), max(start, end))
        slot = keys[edge] & (len(table) - 1)
        while table[slot] >= 0 and keys[table[slot]] != keys[edge]:
            slot = (slot + 1) & (len(table) - 1)
        latest = table[slot]
        table[slot] = fellow[edge] = edge
        if latest >= 0:
            fellow[edge], fellow[latest] = fellow[latest], edge


@kernel
def _join(faces: Records, fellow: Ints, way: Ints, part: Ints, balance: Ints, loose: Flags) -> None:
    make_sets(part)
    # A ring runs in rising order, so its last edge is the only one that leads back.
    for edge in range(len(fellow)):
        if fellow[edge] <= edge and way[edge] != 0:
            loose[edge] = not _join_ring(faces, fellow, way, edge, part)
    for face in range(len(part)):
        part[face] = find_root(part, face)
    for edge in range(len(fellow)):
        if loose[edge]:
            loose[edge] = False
            _mark_loose(fellow, way, edge, part, balance, loose)


@helper
def _join_ring(faces: Records, fellow: Ints, way: Ints, last: int, part: Ints) -> bool:
    first = edge = fellow[last]
    total = way[last]
    while edge != last:
        total += way[edge]
        edge = fellow[edge]
    if total != 0:
        return False
    if fellow[first] == last:
        _carry_on(faces[first // 3], first % 3, faces[last // 3], last % 3)
    edge = first
    while edge != last:
        union(part, edge // 3, last // 3)
        edge = fellow[edge]
    return True


@helper
def _carry_on(face: Record, edge: int, other: Record, other_edge: int) -> None:
    # Whether a bank blocks depends on its own height, so one cannot stand in for the next.
    if face.kind != other.kind or face.kind == BANK or face.facing != other.facing or face.facing == 0:
        return
    face.open[edge] = other.open[other_edge] = False
    if face.kind == WALKABLE and abs(face.slope_x - other.slope_x) + abs(face.slope_y - other.slope_y) < CREASE_SLOPE:
        face.crease[edge] = other.crease[other_edge] = False


@helper
def _mark_loose(fellow: Ints, way: Ints, last: int, part: Ints, balance: Ints, loose: Flags) -> None:
    """Marks as many edges of the ring as each part has in excess, and leaves `balance` at zero."""
    edge = -1
    while edge != last:
        edge = fellow[last if edge < 0 else edge]
        balance[part[edge // 3]] += way[edge]
    edge = -1
    while edge != last:
        edge = fellow[last if edge < 0 else edge]
        if balance[part[edge // 3]] * way[edge] > 0:
            balance[part[edge // 3]] -= way[edge]
            loose[edge] = True
