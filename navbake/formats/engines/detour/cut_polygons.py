"""Cuts polygons at tile borders, and then until each is within Detour's limits on corners and detail triangles."""

import math
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.chord_cutter import cut_face, extent_across
from navbake.formats.engines.detour.detail_meshes import DetailMeshes, clip_details, index_details
from navbake.formats.engines.detour.structs import MAX_DETAIL, VERTS_PER_POLYGON
from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    FaceRings,
    add_chord,
    corner_count,
    corner_twins,
    doubled_area_between,
    editable_mesh,
    edited,
    face_rings,
    has_room,
    tail_xy,
)
from navbake.geometry.vectors import Pair, distance
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.jit import helper, kernel
from navbake.polymesh.data import MeshData
from navbake.support.arrays import Floats, Ints, Longs, starts


class DetourTileGrid(NamedTuple):
    """The grid of square tiles along Detour's x and z. Its z is -y in the Z-up frame."""

    origin: Pair
    size: float

    def tiles(self, points: Floats) -> Longs:
        return np.asarray(np.floor((points[:, :2] * (1, -1) - self.origin) / self.size), np.int64)


class DetourPolygons(NamedTuple):
    rings: FaceRings
    twins: Ints
    """Of each corner."""
    sources: Ints
    """The mesh's polygon that each is part of."""
    details: DetailMeshes


def cut_polygons(data: MeshData, grid: DetourTileGrid, snap: float) -> DetourPolygons:
    whole = editable_mesh(data)
    mesh = edited(whole, len(data.corner_vertex) // 2, _cut_at_borders, grid, snap)
    faces, lines = np.empty(0, np.int64), np.empty((0, 4))
    while True:
        count = mesh.used[0]["faces"]
        mesh = edited(mesh, int(count), _cut_to_limits, faces, lines, snap)
        rings = face_rings(mesh)
        sources = mesh.faces["polygon"][rings.faces]
        start, triangles = clip_details(data, rings, sources, len(whole.vertices), snap)
        details = index_details(rings, start, triangles, snap / 10)
        large = np.flatnonzero(details.is_too_large)
        if len(faces) and len(sources) == count:
            details = index_details(rings, *_largest_only(start, triangles, large), snap / 10)
        if not details.is_too_large.any():
            break
        faces = rings.faces[large].astype(np.int64)
        lines = np.array([_dividing_line(rings, start, triangles, polygon) for polygon in large.tolist()])
    return DetourPolygons(rings, corner_twins(mesh, rings), sources, details)


def _dividing_line(rings: FaceRings, start: Ints, triangles: Floats, polygon: int) -> tuple[float, ...]:
    """A point in the middle of a polygon, and the axis that its detail is most spread along."""
    x, y, _ = rings.points[rings.corner_vertex[rings.start[polygon] : rings.start[polygon + 1]]].mean(axis=0)
    along_x, along_y, _ = np.ptp(triangles[start[polygon] : start[polygon + 1]].mean(axis=1), axis=0)
    return (x, y, 1.0, 0.0) if along_x > along_y else (x, y, 0.0, 1.0)


def _largest_only(start: Ints, triangles: Floats, polygons: Longs) -> tuple[Ints, Floats]:
    """These polygons are too small to cut, so their largest detail triangles give the height well enough."""
    kept, counts, most = np.ones(len(triangles), bool), np.diff(start), (MAX_DETAIL - VERTS_PER_POLYGON) // 3
    for polygon in polygons:
        kept[start[polygon] + np.argsort(-doubled_areas(triangles[start[polygon] : start[polygon + 1]]))[most:]] = False
        counts[polygon] = min(counts[polygon], most)
    return starts(counts), triangles[kept]


@kernel
def _cut_at_borders(mesh: EditableMesh, grid: DetourTileGrid, snap: float) -> None:
    """Each face is cut at the first border that it crosses, and the rest of it waits its turn as a new face."""
    for axis in range(2):
        normal, face = (-1.0, 0.0) if axis == 0 else (0.0, 1.0), 0  # It points towards the lower tiles.
        while face < mesh.used[0].faces:
            low, high, _, _ = extent_across(mesh, face, (grid.origin[0], -grid.origin[1], normal[0], normal[1]))
            for border in range(math.floor(-high / grid.size) + 1, math.floor(-low / grid.size) + 1):
                x, z = grid.origin[0] + border * grid.size, grid.origin[1] + border * grid.size
                if cut_face(mesh, face, (x, -z, normal[0], normal[1]), snap) != NONE:
                    break
            face += 1


@kernel
def _cut_to_limits(mesh: EditableMesh, faces: Longs, lines: Floats, snap: float) -> None:
    """Cuts each of these faces along its line, or else across it; and then halves all with too many corners."""
    for index in range(len(faces)):
        x, y, a, b = lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]
        if cut_face(mesh, faces[index], (x, y, a, b), snap) == NONE:
            cut_face(mesh, faces[index], (x, y, b, a), snap)
    face = 0
    while face < mesh.used[0].faces and has_room(mesh):
        if corner_count(mesh, face) > VERTS_PER_POLYGON:
            _halve(mesh, face)
        else:
            face += 1


@helper
def _halve(mesh: EditableMesh, face: int) -> None:
    """Splits a face by the chord between opposite corners that leaves the thinner part widest."""
    size, edges = corner_count(mesh, face), mesh.edges
    one = other = mesh.faces[face].edge
    for _ in range(size // 2):
        other = edges[other].next
    first, last, widest = one, other, -np.inf
    for _ in range(size):
        area = min(doubled_area_between(mesh, one, other), doubled_area_between(mesh, other, one))
        width = area / (distance(tail_xy(mesh, one), tail_xy(mesh, other)) or 1.0)
        if width > widest:
            first, last, widest = one, other, width
        one, other = edges[one].next, edges[other].next
    add_chord(mesh, first, last)
