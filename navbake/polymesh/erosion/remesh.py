"""Makes as few polygons of cut ground as the baker would. Searched as it was cut, it is three times as slow.

The faces are triangulated, and the vertices that are no corners are removed. Then, as in the baker, the triangles are
flipped until they are Delaunay, and merged by Hertel and Mehlhorn's rule.
"""

import math

import numpy as np

from navbake.geometry.vectors import distance, position, row_xy, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.polymesh.carving.cut import merge_all, merge_faces
from navbake.polymesh.carving.subdivision import EDGE, FACE, REMOVED, assign_face
from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.data import MeshData
from navbake.polymesh.erosion.triangle_edits import collapse, cut_ear, flip, is_delaunay, thickness, turn_left
from navbake.support.arrays import Flags, Floats, Ints, Longs

_MOST_PASSES = 6
"""A vertex that is still there after these stays. It only costs time."""


def remesh(data: MeshData, edges: Records, faces: Records, config: CarveConfig) -> tuple[Records, Records, Ints]:
    """New edges and faces for those of `cut_walls`, and for each edge the polygon of `data` that its start lies in."""
    merge_all(edges, faces, config.rounding / 4)
    room = np.empty(len(edges) + 2 * np.count_nonzero(edges["face"] != REMOVED), EDGE)
    room[: len(edges)].view(np.uint8)[:] = edges.view(np.uint8)
    edges = room[: _triangulate(room, len(edges), faces, config.epsilon)]
    _thin_out(data, edges, config.epsilon, np.empty(len(edges), np.int32), np.zeros(len(edges), np.bool_))
    sources, faces, lengths = np.array(edges["face"]), np.empty(len(edges), FACE), np.empty(len(edges))
    faces = faces[: _make_faces(edges, faces, lengths)]
    diagonals = np.flatnonzero(lengths)
    _merge(edges, faces, diagonals[np.argsort(-lengths[diagonals], kind="stable")], config.rounding / 4)
    return edges, faces, sources


@kernel
def _triangulate(edges: Records, count: int, faces: Records, epsilon: float) -> int:
    """Cuts ears from each face, and turns each edge's `face` into that face's zone. Returns the number of edges."""
    for index in range(count):
        if edges[index].face != REMOVED:
            edges[index].face = faces[edges[index].face].zone
    for index in range(len(faces)):
        edge = faces[index].edge + 0
        while faces[index].zone != REMOVED and edges[edges[edge].next].next != edges[edge].previous:
            edge, count = edges[cut_ear(edges, _find_ear(edges, edge, epsilon), count)].next + 0, count + 2
            edge = edges[edge].next + 0
    return count


@helper
def _find_ear(edges: Records, first: int, epsilon: float) -> int:
    """A corner of a convex face that is not straight, and whose chord runs past no other corner; or the nearest."""
    edge, best, best_thickness = first + 0, first + 0, -math.inf
    while True:
        before, after = edges[edges[edge].previous], edges[edges[edge].next]
        a, c = position(before), position(after)
        beyond = min(thickness(a, c, position(edges[after.next])), thickness(a, c, position(edges[before.previous])))
        least = min(thickness(a, position(edges[edge]), c), beyond)
        if least > best_thickness:
            best, best_thickness = edge, least
        edge = edges[edge].next + 0
        if least > epsilon or edge == first:
            return best


@kernel
def _thin_out(data: MeshData, edges: Records, epsilon: float, stack: Ints, is_queued: Flags) -> None:
    for _ in range(_MOST_PASSES):
        left = 0
        for edge in range(len(edges)):
            if edges[edge].face != REMOVED and _is_needless(data, edges, edge, epsilon):
                left += not _remove_vertex(edges, edge, epsilon)
        _legalize(edges, epsilon, stack, is_queued)
        if not left:
            return


@helper
def _is_needless(data: MeshData, edges: Records, first: int, epsilon: float) -> bool:
    """Whether an edge starts in the open, or is a wall that runs straight on from the last.

    Baked vertices in the open stay. They are the corners of tiles, and keep the polygons of a large terrain small.
    """
    own, last = edges[first], first + 0
    while turn_left(edges, last, first) >= 0:
        last = turn_left(edges, last, first)
    arriving = edges[edges[last].previous]
    if arriving.twin < 0:
        is_one_wall = own.twin < 0 and (own.side < 0) == (arriving.side < 0)
        return is_one_wall and segment_distance(position(own), position(arriving), position(edges[own.next])) <= epsilon
    for corner in range(data.corner_start[own.face], data.corner_start[own.face + 1]):
        if row_xy(data.vertices, data.corner_vertex[corner]) == position(own):
            return False
    return True


@helper
def _remove_vertex(edges: Records, first: int, epsilon: float) -> bool:
    """Collapses an edge at the start of `first`: on a wall, along that. While none will, it flips edges away."""
    is_on_wall = edges[first].twin < 0
    while True:
        edge = first + 0
        while edge >= 0:
            if (edge == first or not is_on_wall) and collapse(edges, first, edge, epsilon):
                return True
            arriving = edges[edge].previous + 0
            if edges[arriving].twin < 0 and collapse(edges, first, arriving, epsilon):
                return True
            edge = turn_left(edges, edge, first)
        edge = turn_left(edges, first, first)
        while edge >= 0 and not flip(edges, edge, epsilon):
            edge = turn_left(edges, edge, first)
        if edge < 0:
            return False


@helper
def _legalize(edges: Records, epsilon: float, stack: Ints, is_queued: Flags) -> None:
    """Lawson's flips."""
    for first in range(len(edges)):
        stack[0], count = first, int(edges[first].face != REMOVED and edges[first].twin > first)
        while count:
            count -= 1
            edge = stack[count] + 0
            is_queued[edge] = False
            if not is_delaunay(edges, edge) and flip(edges, edge, epsilon):
                own, twin = edges[edge], edges[edges[edge].twin]
                for beside in (own.next, own.previous, twin.next, twin.previous):
                    if edges[beside].twin >= 0 and not is_queued[beside]:
                        stack[count], is_queued[beside], count = beside, True, count + 1


@kernel
def _make_faces(edges: Records, faces: Records, lengths: Floats) -> int:
    """Makes a face of each triangle, and returns their number. Writes the length of one half of each diagonal."""
    count = 0
    for index in range(len(edges)):
        edge, lengths[index] = edges[index], 0.0
        if edge.face != REMOVED and edge.twin > index:
            lengths[index] = distance(position(edge), position(edges[edge.next]))
        if edge.face != REMOVED and index < min(edge.next, edge.previous):
            assign_face(edges, faces, count, index)
            faces[count].zone, count = 0, count + 1
    return count


@kernel
def _merge(edges: Records, faces: Records, diagonals: Longs, rounding: float) -> None:
    for slot in range(len(diagonals)):
        merge_faces(edges, faces, diagonals[slot], rounding)
