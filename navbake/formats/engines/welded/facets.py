"""Cuts polygons into facets that each lie in one plane of the detail mesh, and triangulates those."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.chord_cutter import ChordCutter
from navbake.formats.engines.polygon_math import Plane, Ring, distance_xy, doubled_area, heights_on, orient2d, planes_of
from navbake.formats.engines.welded.editable_mesh import EditableMesh, Triangle
from navbake.geometry.vectors_numpy import doubled_areas, length, signed_distances
from navbake.polymesh.data import MeshData
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

_MAX_LINES = 128
"""How many of the longest detail edges are tried as the next cut."""
_MIN_DEPTH = 1e-3
"""A triangle must overlap a part by this fraction of `snap`, or of the polygon's width, to count."""


def triangulate_facets(data: MeshData, snap: float, flatness: float) -> tuple[EditableMesh, set[int]]:
    """The triangles, whose heights are not yet set; and those of facets so narrow that their planes are unreliable.

    No cut leaves a part narrower than `snap`, and planes that differ by no more than `flatness` count as one.
    """
    cutter, planes, detail = ChordCutter(data, snap), planes_of(data.detail_triangles), data.detail_triangles
    widths = doubled_areas(detail) / np.maximum(length(detail - np.roll(detail, 1, axis=1)).max(axis=1), snap)
    facets: list[tuple[Ring, int]] = []
    for polygon, ring in enumerate(cutter.polygons):
        own = np.arange(data.detail_start[polygon], data.detail_start[polygon + 1])
        rings = _detail_as_rings(cutter, ring, detail[own]) if widths[own].min() > snap else None
        if rings:
            facets += zip(rings, own.tolist(), strict=True)
        else:
            min_depth = _MIN_DEPTH * min(snap, widths[own].max())
            own = own[widths[own] >= min(min_depth, widths[own].max())]
            facets += _partition(cutter, ring, own, detail, planes, flatness, min_depth)
    mesh = EditableMesh(cutter.vertices)
    unreliable: set[int] = set()
    for ring, source in facets:
        plane: Plane = tuple(planes[source].tolist())
        corners, first = [cutter.vertices[vertex] for vertex in ring], len(mesh.planes)
        for ear in _clip_ears(cutter.with_splits(ring), cutter.vertices):
            mesh.add(ear, plane)
        if doubled_area(corners) < snap * max(distance_xy(corners[0], corner) for corner in corners):
            unreliable.update(range(first, len(mesh.planes)))
    return mesh, unreliable


def _detail_as_rings(cutter: ChordCutter, ring: Ring, detail: Floats) -> list[Ring] | None:
    """A polygon's detail triangles as rings, if they use all its corners and no other points."""
    if len(detail) != len(ring) - 2:
        return None
    ids = {cutter.vertices[vertex][:2]: vertex for vertex in ring}
    rings = [[ids.get((x, y), -1) for x, y, _ in triangle] for triangle in detail.tolist()]
    return rings if {vertex for each in rings for vertex in each} == set(ring) else None


def _partition(
    cutter: ChordCutter, polygon: Ring, own: Longs, detail: Floats, planes: Floats, flatness: float, min_depth: float
) -> Iterator[tuple[Ring, int]]:
    """Binary space partition along detail edges. Gives convex facets, each with the detail triangle of its plane."""
    stack = [(polygon, own)]
    while stack:
        ring, candidates = stack.pop()
        if len(candidates) == 1:
            yield ring, int(candidates[0])
            continue
        corners, triangles = cutter.corners(ring), detail[candidates]
        starts, ends = triangles.reshape(-1, 3), triangles[:, (1, 2, 0)].reshape(-1, 3)
        sides = signed_distances(starts, ends, corners).reshape(len(candidates), 3, -1)
        meets = sides.max(axis=2).min(axis=1) > min_depth
        straddles = (sides.min(axis=2) < -cutter.snap) & (sides.max(axis=2) > cutter.snap)
        crosses = np.flatnonzero(meets[:, None] & straddles)
        parts = None
        if len(crosses) and np.ptp(heights_on(planes[candidates[meets]], corners), axis=0).max() > flatness:
            line, left, right = _best_line(starts[crosses], ends[crosses], triangles[meets], min_depth)
            parts = cutter.cut(ring, starts[crosses[line]].tolist(), ends[crosses[line]].tolist())
        if parts is None:
            yield ring, int(candidates[sides.mean(axis=2).min(axis=1).argmax()])
        else:
            candidates = candidates[meets]
            for part, chosen in zip(parts, (left, right), strict=True):
                stack.append((part, candidates[chosen] if len(chosen) else candidates))


def _best_line(starts: Floats, ends: Floats, triangles: Floats, min_depth: float) -> tuple[int, Longs, Longs]:
    """The line that cuts the fewest triangles, and most evenly; and the triangles to its left and its right."""
    tried = np.argsort(-length(ends - starts), kind="stable")[:_MAX_LINES]
    sides = signed_distances(starts[tried], ends[tried], triangles.reshape(-1, 3)).reshape(len(tried), -1, 3)
    left, right = sides.max(axis=2) > min_depth, sides.min(axis=2) < -min_depth
    best = np.argmin((left & right).sum(axis=1) * len(triangles) + np.abs(left.sum(axis=1) - right.sum(axis=1)))
    return int(tried[best]), np.flatnonzero(left[best]), np.flatnonzero(right[best])


def _clip_ears(ring: Ring, vertices: list[Point]) -> Iterator[Triangle]:
    """Triangulates a convex ring by ear clipping, best-shaped ear first. Its corners may be collinear."""
    rest = doubled_area([vertices[vertex] for vertex in ring])

    def quality(index: int) -> float:
        a, b, c = vertices[ring[index - 2]], vertices[ring[index - 1]], vertices[ring[index]]
        area = orient2d(a, b, c)
        return min(area, rest - area) / (max(distance_xy(a, b), distance_xy(b, c), distance_xy(c, a)) ** 2 or 1.0)

    while len(ring) > 3:
        index = max(range(len(ring)), key=quality)
        a, b, c = ring[index - 2], ring[index - 1], ring[index]
        yield a, b, c
        rest -= orient2d(vertices[a], vertices[b], vertices[c])
        del ring[index - 1]
    yield ring[0], ring[1], ring[2]
