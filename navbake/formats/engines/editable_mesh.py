"""A half-edge mesh of convex faces that kernels edit in place: edge splits, chords, flips and collapses.

The twin of half-edge e is e ^ 1, and one on the outside of a wall has no face. Edits only ever split or merge what is
there, so rounding cannot change which faces are connected.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from navbake.geometry.adjacency import components
from navbake.geometry.vectors import Pair, Triple, distance, orient2d, position, position3
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.polymesh.twins import twin_corners
from navbake.support.arrays import Floats, Ints, Longs, starts

NONE = -1
_VERTEX = layout(
    x="f8",
    y="f8",
    z="f8",
    cell="i8",  # Its cell in an engine's grid.
    edge="i8",  # A half-edge that leaves it; NONE once it is removed.
    next_in_bucket="i8",
    on_step="?",
    is_moved="?",  # It may have left the ground: an edit moved it, or an end of the edge that it splits.
)
_HALF_EDGE = layout(origin="i8", next="i8", previous="i8", face="i8")
"""All indices are 64-bit, since numba compiles a helper again for each width that it is called with."""
_FACE = layout(
    **dict.fromkeys(["x", "y", "z", "slope_x", "slope_y"], "f8"),  # The plane of the ground under it.
    below="f8",  # How far the ground may be below that plane,
    above="f8",  # and above it.
    edge="i8",  # NONE once it is removed.
    polygon="i4",  # The mesh's polygon that it was cut from,
    detail="i4",  # and the detail triangle.
    region="i4",  # Faces of different regions are never merged. That of a closed door is negative.
    is_ramp="?",  # It stands in for a step, and has no plane.
    is_narrow="?",  # Its plane is unreliable.
    is_bent="?",  # Only the fan from its first corner follows the ground.
)
_SIZES = layout(vertices="i8", edges="i8", faces="i8")
_RESERVE = 8
"""More rows than any one edit adds."""


class EditableMesh(NamedTuple):
    """In the Z-up frame, with faces counter-clockwise. The arrays have spare rows at their ends."""

    vertices: Records
    edges: Records
    faces: Records
    used: Records
    """One record: how many rows of each array are in use."""


class FaceRings(NamedTuple):
    """The faces of an `EditableMesh` that are left, as indexed polygons."""

    points: Floats
    start: Ints
    corner_vertex: Ints
    corner_edge: Ints
    """The half-edge that leaves each corner."""
    faces: Ints
    """The face that each polygon is."""


def editable_mesh(data: MeshData) -> EditableMesh:
    """Polygons that only touch at a vertex each get their own copy of it."""
    twins, following = twin_corners(data), next_corners(data.corner_start)
    portals, walls = np.flatnonzero(twins >= 0), np.flatnonzero(twins < 0)
    firsts, tails = np.unique(components(len(twins), portals, following[twins[portals]]), return_inverse=True)
    is_first = (twins < 0) | (twins > np.arange(len(twins)))
    ids = 2 * (np.cumsum(is_first) - 1)
    ids[~is_first] = ids[twins[~is_first]] + 1

    vertices, edges = np.zeros(len(firsts), _VERTEX), np.zeros(2 * np.count_nonzero(is_first), _HALF_EDGE)
    vertices["x"], vertices["y"], vertices["z"] = data.vertices[data.corner_vertex[firsts]].T
    edges["origin"][ids], edges["next"][ids], edges["face"][ids] = tails, ids[following], owners(data.corner_start)
    vertices["edge"] = ids[firsts]
    outside, heads = ids[walls] + 1, tails[following[walls]]
    vertices["edge"][heads] = outside
    edges["origin"][outside], edges["next"][outside], edges["face"][outside] = (
        heads,
        vertices["edge"][tails[walls]],
        NONE,
    )
    edges["previous"][edges["next"]] = np.arange(len(edges))
    faces = np.zeros(len(data.corner_start) - 1, _FACE)
    faces["edge"], faces["polygon"] = ids[data.corner_start[:-1]], np.arange(len(faces))
    return EditableMesh(vertices, edges, faces, np.array([(len(vertices), len(edges), len(faces))], _SIZES))


def edited(mesh: EditableMesh, spare: int, edit: Callable[..., None], *arguments: Any) -> EditableMesh:
    """A copy with room for `spare` more faces, after `edit(copy, *arguments)`. If it fills up, it grows."""
    spare += 2 * _RESERVE
    while True:
        sizes = zip(mesh[:3], mesh.used[0].tolist(), (spare, 4 * spare, spare), strict=True)
        vertices, edges, faces = (_with_room(rows[:used], extra) for rows, used, extra in sizes)
        copy = EditableMesh(vertices, edges, faces, mesh.used.copy())
        edit(copy, *arguments)
        if all(used + _RESERVE <= len(rows) for rows, used in zip(copy[:3], copy.used[0].tolist(), strict=True)):
            return copy
        spare *= 4


def _with_room(rows: Records, extra: int) -> Records:
    """They are copied as bytes, because numpy would copy them field by field."""
    grown = np.zeros(len(rows) + extra, rows.dtype)
    grown[: len(rows)].view(np.uint8)[:] = rows.view(np.uint8)
    return grown


def live_faces(mesh: EditableMesh) -> Ints:
    return np.flatnonzero(mesh.faces["edge"][: mesh.used[0]["faces"]] != NONE).astype(np.int32)


def face_rings(mesh: EditableMesh) -> FaceRings:
    """In the order of the polygons and detail triangles that they came from."""
    faces = live_faces(mesh)
    faces = faces[np.lexsort((mesh.faces["detail"][faces], mesh.faces["polygon"][faces]))]
    edges = mesh.edges[: mesh.used[0]["edges"]]
    sizes = np.bincount(edges["face"][edges["face"] != NONE], minlength=len(mesh.faces))[faces]
    start, corner_edge = starts(sizes), np.empty(sizes.sum(), np.int32)
    slots, ends, current = start[:-1], start[1:], mesh.faces["edge"][faces]
    while len(slots):
        corner_edge[slots] = current
        more = slots + 1 < ends
        slots, ends, current = slots[more] + 1, ends[more], edges["next"][current[more]]
    origins, is_used = edges["origin"][corner_edge], np.zeros(len(mesh.vertices), bool)
    is_used[origins] = True
    ids = (np.cumsum(is_used, dtype=np.int32) - 1)[origins]
    return FaceRings(points_of(mesh, np.flatnonzero(is_used)), start, ids, corner_edge, faces)


def points_of(mesh: EditableMesh, vertices: Ints | Longs) -> Floats:
    return np.column_stack([mesh.vertices[axis][vertices] for axis in "xyz"])


def corner_twins(mesh: EditableMesh, rings: FaceRings) -> Ints:
    """The corner whose edge is each corner's edge reversed; -1 at a wall."""
    corners = np.full(len(mesh.edges), -1, np.int32)
    corners[rings.corner_edge] = np.arange(len(rings.corner_edge))
    return corners.take(rings.corner_edge ^ 1)


@helper
def has_room(mesh: EditableMesh) -> bool:
    """Whether one more edit fits. A kernel skips those that do not, and `edited` runs it again."""
    used = mesh.used[0]
    return bool(
        min(len(mesh.vertices) - used.vertices, len(mesh.edges) - used.edges, len(mesh.faces) - used.faces) >= _RESERVE
    )


@helper
def tail(mesh: EditableMesh, edge: int) -> Record:
    return mesh.vertices[mesh.edges[edge].origin]


@helper
def tail_xy(mesh: EditableMesh, edge: int) -> Pair:
    return position(tail(mesh, edge))


@helper
def tail_point(mesh: EditableMesh, edge: int) -> Triple:
    return position3(tail(mesh, edge))


@helper
def head_of(mesh: EditableMesh, edge: int) -> int:
    return int(mesh.edges[edge ^ 1].origin)


@helper
def edge_length(mesh: EditableMesh, edge: int) -> float:
    """In plan."""
    return distance(tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1))


@helper
def is_wall(mesh: EditableMesh, edge: int) -> bool:
    return bool(mesh.edges[edge].face == NONE or mesh.edges[edge ^ 1].face == NONE)


@helper
def next_in_face(mesh: EditableMesh, edge: int) -> int:
    """For a loop that starts at the face's own `edge`: the next half-edge, or NONE after the last."""
    here = mesh.edges[edge]
    return NONE if here.next == mesh.faces[here.face].edge else int(here.next)


@helper
def next_at_vertex(mesh: EditableMesh, edge: int) -> int:
    """Likewise for the half-edges that leave a vertex."""
    following = int(mesh.edges[edge ^ 1].next)
    return NONE if following == tail(mesh, edge).edge else following


@helper
def edge_between(mesh: EditableMesh, vertex: int, other: int) -> int:
    edge = mesh.vertices[vertex].edge
    while edge != NONE and head_of(mesh, edge) != other:
        edge = next_at_vertex(mesh, edge)
    return int(edge)


@helper
def wall_from(mesh: EditableMesh, vertex: int) -> int:
    """The half-edge with no face that leaves a vertex; NONE if the vertex is interior."""
    edge = mesh.vertices[vertex].edge
    while edge != NONE and mesh.edges[edge].face != NONE:
        edge = next_at_vertex(mesh, edge)
    return int(edge)


@helper
def corner_count(mesh: EditableMesh, face: int) -> int:
    count, edge = 0, mesh.faces[face].edge
    while edge != NONE:
        count, edge = count + 1, next_in_face(mesh, edge)
    return count


@helper
def doubled_area_between(mesh: EditableMesh, first: int, last: int) -> float:
    """Of the part of a face from the tail of one of its half-edges round to that of another, or all round to itself."""
    area, apex, edge = 0.0, tail_xy(mesh, first), mesh.edges[first].next
    while edge != last:
        area += orient2d(apex, tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1))
        edge = mesh.edges[edge].next
    return area


@helper
def plane_height(face: Record, point: Pair) -> float:
    return float(face.z + face.slope_x * (point[0] - face.x) + face.slope_y * (point[1] - face.y))


@helper
def copy_ground(source: Record, face: Record) -> None:
    """Copies all that a face knows, but its edge."""
    face.x, face.y, face.z, face.slope_x, face.slope_y = source.x, source.y, source.z, source.slope_x, source.slope_y
    face.below, face.above, face.is_ramp, face.is_narrow = source.below, source.above, source.is_ramp, source.is_narrow
    face.polygon, face.detail, face.region = source.polygon, source.detail, source.region


@helper
def split_edge(mesh: EditableMesh, edge: int, point: Triple) -> int:
    """Ends a half-edge at a new vertex, and returns the one that carries on from there."""
    used, edges, twin = mesh.used[0], mesh.edges, edge ^ 1
    vertex, new, head = used.vertices, used.edges, head_of(mesh, edge)
    used.vertices, used.edges = vertex + 1, new + 2
    middle = mesh.vertices[vertex]
    middle.x, middle.y, middle.z = point
    middle.is_moved = tail(mesh, edge).is_moved or mesh.vertices[head].is_moved
    middle.edge, mesh.vertices[head].edge = new, new + 1
    edges[new].origin, edges[new + 1].origin, edges[twin].origin = vertex, head, vertex
    edges[new].face, edges[new + 1].face = edges[edge].face, edges[twin].face
    _link(edges, new, edges[edge].next)
    _link(edges, edge, new)
    _link(edges, edges[twin].previous, new + 1)
    _link(edges, new + 1, twin)
    return int(new)


@helper
def add_chord(mesh: EditableMesh, first: int, last: int) -> int:
    """Cuts a face between the tails of two of its half-edges. Returns the new face, which has `first`."""
    used = mesh.used[0]
    chord, face = used.edges, used.faces
    used.edges, used.faces = chord + 2, face + 1
    _insert_chord(mesh, first, last, chord, face)
    return int(face)


@helper
def remove_edge(mesh: EditableMesh, edge: int) -> None:
    """The face of its twin becomes part of its own, or of the outside."""
    edges, twin = mesh.edges, edge ^ 1
    kept, removed = edges[edge].face, edges[twin].face
    each = edges[twin].next
    while each != twin:
        edges[each].face, each = kept, edges[each].next
    mesh.faces[removed].edge = NONE
    if kept != NONE:
        mesh.faces[kept].edge = edges[edge].next
    tail(mesh, edge).edge, tail(mesh, twin).edge = edges[twin].next, edges[edge].next
    _link(edges, edges[edge].previous, edges[twin].next)
    _link(edges, edges[twin].previous, edges[edge].next)
    edges[edge].face = edges[twin].face = NONE


@helper
def flip_edge(mesh: EditableMesh, edge: int) -> None:
    """Turns the edge between two triangles. Both take the plane of its own face."""
    edges = mesh.edges
    first, last, face = edges[edge].previous, edges[edge ^ 1].previous, edges[edge ^ 1].face
    remove_edge(mesh, edge)
    _insert_chord(mesh, first, last, edge, face)


@helper
def can_collapse(mesh: EditableMesh, edge: int) -> bool:
    """The link condition, among triangles: whether collapsing an edge keeps every island, hole and passage."""
    edges, head = mesh.edges, head_of(mesh, edge)
    shared, each = 0, tail(mesh, edge).edge
    while each != NONE:
        shared += edge_between(mesh, head, head_of(mesh, each)) != NONE
        each = next_at_vertex(mesh, each)
    if not is_wall(mesh, edge):
        return shared == 2 and (wall_from(mesh, edges[edge].origin) == NONE or wall_from(mesh, head) == NONE)
    inside = edges[edge] if edges[edge].face != NONE else edges[edge ^ 1]
    return shared == 1 and not (is_wall(mesh, inside.next) and is_wall(mesh, inside.previous))


@helper
def collapse_edge(mesh: EditableMesh, edge: int) -> None:
    """Merges the tail of an edge into its head, and removes the triangles beside it."""
    edges, twin = mesh.edges, edge ^ 1
    removed, kept, has_right = tail(mesh, edge), head_of(mesh, edge), edges[twin].face != NONE
    if edges[edge].face != NONE:
        remove_edge(mesh, edges[edge].previous ^ 1)
    if has_right:
        remove_edge(mesh, edges[twin].next ^ 1)
    each = edges[twin].next
    while each != edge:
        edges[each].origin, each = kept, edges[each ^ 1].next
    removed.edge, mesh.vertices[kept].edge = NONE, edges[edge].next
    for side in (twin, edge):
        here = edges[side]
        _link(edges, here.previous, here.next)
        if here.face != NONE:
            mesh.faces[here.face].edge = here.next
        here.face = NONE


@helper
def _insert_chord(mesh: EditableMesh, first: int, last: int, chord: int, face: int) -> None:
    edges, twin = mesh.edges, chord ^ 1
    old = edges[first].face
    edges[chord].origin, edges[twin].origin, edges[chord].face = edges[first].origin, edges[last].origin, old
    _link(edges, edges[first].previous, chord)
    _link(edges, edges[last].previous, twin)
    _link(edges, chord, last)
    _link(edges, twin, first)
    copy_ground(mesh.faces[old], mesh.faces[face])
    mesh.faces[old].edge, mesh.faces[face].edge = chord, first
    edges[twin].face, each = face, first
    while each != twin:
        edges[each].face, each = face, edges[each].next


@helper
def _link(edges: Records, edge: int, following: int) -> None:
    edges[edge].next, edges[following].previous = following, edge
