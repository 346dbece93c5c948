"""Cuts polygons into triangles that each lie on one plane of the ground, and meet edge to edge."""

from collections.abc import Iterator

import numpy as np

from navbake.formats.engines.cells import Cells, Ring
from navbake.formats.engines.plan import apart, heights_on, planes_of, ring_turn, turn
from navbake.formats.engines.welded.sheet import Plane, Sheet, Triangle
from navbake.geometry.vectors_numpy import doubled_areas, length, signed_distances
from navbake.polymesh.data import MeshData
from navbake.settings import Point
from navbake.support.arrays import Floats, Longs

_MOST_LINES = 128
"""So many of the longest edges are tried as the next cut."""
_GRAZE = 1e-3
"""A triangle that reaches into a part by less than this share of `snap`, or of the polygon's width, only touches it."""


def faceted(data: MeshData, snap: float, flatness: float) -> tuple[Sheet, set[int]]:
    """No cut leaves a part narrower than `snap`, and planes within `flatness` are one. Heights are not yet set.

    Also gives the triangles of the parts that were narrower to begin with, whose planes may be far out.
    """
    cells, planes, ground = Cells(data, snap), planes_of(data.detail_triangles), data.detail_triangles
    widths = doubled_areas(ground) / np.maximum(length(ground - np.roll(ground, 1, axis=1)).max(axis=1), snap)
    facets: list[tuple[Ring, int]] = []
    for polygon, ring in enumerate(cells.polygons):
        own = np.arange(data.detail_start[polygon], data.detail_start[polygon + 1])
        rings = _as_rings(cells, ring, ground[own]) if widths[own].min() > snap else None
        if rings:
            facets += zip(rings, own.tolist(), strict=True)
        else:
            graze = _GRAZE * min(snap, widths[own].max())
            facets += _facets(
                cells, ring, own[widths[own] >= min(graze, widths[own].max())], ground, planes, flatness, graze
            )
    sheet = Sheet(cells.points)
    unsure: set[int] = set()
    for ring, under in facets:
        plane: Plane = tuple(planes[under].tolist())
        corners, first = [cells.points[point] for point in ring], len(sheet.planes)
        for triangle in _ears(cells.whole(ring), cells.points):
            sheet.add(triangle, plane)
        if ring_turn(corners) < snap * max(apart(corners[0], corner) for corner in corners):
            unsure.update(range(first, len(sheet.planes)))
    return sheet, unsure


def _as_rings(cells: Cells, ring: Ring, ground: Floats) -> list[Ring] | None:
    """A polygon's own ground triangles, if they use all its corners and no other points."""
    if len(ground) != len(ring) - 2:
        return None
    ids = {cells.points[point][:2]: point for point in ring}
    rings = [[ids.get((x, y), -1) for x, y, _ in triangle] for triangle in ground.tolist()]
    return rings if {point for each in rings for point in each} == set(ring) else None


def _facets(
    cells: Cells, polygon: Ring, own: Longs, ground: Floats, planes: Floats, flatness: float, graze: float
) -> Iterator[tuple[Ring, int]]:
    """Convex parts of a polygon, each with the ground triangle whose plane it lies on."""
    stack = [(polygon, own)]
    while stack:
        ring, under = stack.pop()
        if len(under) == 1:
            yield ring, int(under[0])
            continue
        corners, triangles = cells.corners(ring), ground[under]
        starts, ends = triangles.reshape(-1, 3), triangles[:, (1, 2, 0)].reshape(-1, 3)
        sides = signed_distances(starts, ends, corners).reshape(len(under), 3, -1)
        meets = sides.max(axis=2).min(axis=1) > graze
        crosses = np.flatnonzero(meets[:, None] & (sides.min(axis=2) < -cells.snap) & (sides.max(axis=2) > cells.snap))
        parts = None
        if len(crosses) and np.ptp(heights_on(planes[under[meets]], corners), axis=0).max() > flatness:
            line, left, right = _best_line(starts[crosses], ends[crosses], triangles[meets], graze)
            parts = cells.cut(ring, starts[crosses[line]].tolist(), ends[crosses[line]].tolist())
        if parts is None:
            yield ring, int(under[sides.mean(axis=2).min(axis=1).argmax()])
        else:
            under = under[meets]
            for part, chosen in zip(parts, (left, right), strict=True):
                stack.append((part, under[chosen] if len(chosen) else under))


def _best_line(starts: Floats, ends: Floats, triangles: Floats, graze: float) -> tuple[int, Longs, Longs]:
    """The line that cuts the fewest triangles, and most evenly; and the triangles to its left and its right."""
    tried = np.argsort(-length(ends - starts), kind="stable")[:_MOST_LINES]
    sides = signed_distances(starts[tried], ends[tried], triangles.reshape(-1, 3)).reshape(len(tried), -1, 3)
    left, right = sides.max(axis=2) > graze, sides.min(axis=2) < -graze
    best = np.argmin((left & right).sum(axis=1) * len(triangles) + np.abs(left.sum(axis=1) - right.sum(axis=1)))
    return int(tried[best]), np.flatnonzero(left[best]), np.flatnonzero(right[best])


def _ears(ring: Ring, points: list[Point]) -> Iterator[Triangle]:
    """Triangles over a convex ring, plumpest first. It may have many corners in a straight line."""
    rest = ring_turn([points[point] for point in ring])

    def plumpness(place: int) -> float:
        a, b, c = points[ring[place - 2]], points[ring[place - 1]], points[ring[place]]
        area = turn(a, b, c)
        return min(area, rest - area) / (max(apart(a, b), apart(b, c), apart(c, a)) ** 2 or 1.0)

    while len(ring) > 3:
        place = max(range(len(ring)), key=plumpness)
        a, b, c = ring[place - 2], ring[place - 1], ring[place]
        yield a, b, c
        rest -= turn(points[a], points[b], points[c])
        del ring[place - 1]
    yield ring[0], ring[1], ring[2]
