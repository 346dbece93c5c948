"""Turns a draft into mesh data that passes validation, and keeps the file's heights and connectivity."""

from typing import NamedTuple

import numpy as np

from navbake.formats.engines.polygon_math import triangle_fan
from navbake.formats.engines.repair.draft import DraftMesh, DraftPolygon
from navbake.formats.engines.repair.make_convex import make_convex
from navbake.geometry.adjacency import components
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import dot, doubled_areas, length, signed_distances
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.tolerances import DETAIL_FIT, MAX_CONCAVITY, rounding
from navbake.polymesh.topology import owners
from navbake.polymesh.validate.overlaps import faulty_pairs
from navbake.polymesh.validate.polygons import check_polygons
from navbake.settings import Up
from navbake.support.arrays import Floats, Longs, starts
from navbake.surface.specs import LinkSpec

_MAX_ROUNDS = 20


class RepairedMesh(NamedTuple):
    data: MeshData
    sources: Longs
    """The file's polygon that each detail triangle comes from."""
    links: list[LinkSpec]
    """Where the file connects polygons in a way that no edge can: through a vertex, or a flipped polygon."""


def to_mesh_data(draft: DraftMesh, neighbours: Longs, up: Up) -> RepairedMesh:
    """`neighbours` are the pairs of the file's polygons that must stay connected."""
    make_convex(draft)
    edges = draft.edges()
    twins, (used, ids) = edges.twins(), np.unique(edges.tails, return_inverse=True)
    details = [_fit_detail(polygon, draft.vertices[polygon.ring], draft.rounding) for polygon in draft.polygons]
    data = MeshData(
        vertices=draft.vertices[used],
        corner_start=edges.start,
        corner_vertex=ids.astype(np.int32),
        corner_neighbour=np.where(twins < 0, -1, edges.polygon[twins]).astype(np.int32),
        detail_start=starts(np.array(list(map(len, details)), np.int32)),
        detail_triangles=np.concatenate(details),
    )
    _separate_overlaps(data)
    sources = np.array([polygon.source for polygon in draft.polygons])[owners(data.detail_start)]
    return RepairedMesh(data, sources, _connecting_links(data, sources, neighbours, up, draft.rounding))


def _fit_detail(polygon: DraftPolygon, corners: Floats, slack: float) -> Floats:
    """A polygon's detail triangles, with their boundary snapped to its edges; or new ones if they do not cover it."""
    points = polygon.detail.reshape(-1, 3).copy()
    if not len(points):
        return triangle_fan(corners)
    if points.shape == corners.shape and (points[:, :2] == corners[:, :2]).all():
        return polygon.detail
    ends = np.roll(corners, -1, axis=0)
    along, offsets = (ends - corners)[:, :2], points[:, None, :2] - corners[:, :2]
    closest = (dot(offsets, along) / length(along) ** 2).clip(0, 1)[..., None] * along
    gaps = length(offsets - closest)
    on_boundary = (gaps.min(axis=1) <= slack) | (signed_distances(corners, ends, points).min(axis=0) < -slack)
    points[on_boundary, :2] = (corners[:, :2] + closest)[on_boundary, gaps.argmin(axis=1)[on_boundary]]
    distances = length(points[:, None] - corners)
    at_corner = distances.min(axis=1) <= slack
    points[at_corner, :2] = corners[distances.argmin(axis=1)[at_corner], :2]
    detail = points.reshape(-1, 3, 3)
    detail = detail[doubled_areas(detail) > 1e-12 * length(along).sum() ** 2]
    if _covers(detail, corners, slack):
        return np.asarray(detail)
    corners = np.column_stack([corners[:, :2], points[distances.argmin(axis=0), 2]])
    detail = _delaunay(np.concatenate([corners, points[~at_corner]]))
    return detail if _covers(detail, corners, slack) else triangle_fan(corners)


def _covers(detail: Floats, corners: Floats, slack: float) -> bool:
    if not len(detail):
        return False
    perimeter, points = length(np.roll(corners, -1, axis=0) - corners).sum(), detail.reshape(-1, 3)
    allowed = DETAIL_FIT * perimeter / 2
    misfit = abs(doubled_areas(detail).sum() - doubled_areas(triangle_fan(corners)).sum())
    gaps = [np.abs(end(points, axis=0) - end(corners, axis=0))[:2].max() for end in (np.min, np.max)]
    return bool(misfit <= min(slack, allowed) * perimeter and max(gaps) <= allowed)


def _delaunay(points: Floats) -> Floats:
    """New triangles through the same points, for when the file's own overlap or leave a hole."""
    from scipy.spatial import Delaunay, QhullError

    try:
        detail = points[Delaunay(points[:, :2] - points[0, :2]).simplices]
    except QhullError:  # The polygon is a sliver.
        return np.empty((0, 3, 3))
    return np.asarray(detail[doubled_areas(detail) > 0])


def _separate_overlaps(data: MeshData) -> None:
    """Lifts one of two polygons slightly, if they overlap or touch on one floor without being neighbours."""
    tolerance = rounding(data.vertices)
    for attempt in range(_MAX_ROUNDS):
        boxes, is_valid = check_polygons(data, tolerance), True
        for one, other, _ in faulty_pairs(data, boxes, tolerance, 0.0):
            size = max((boxes[each, 3:5] - boxes[each, :2]).sum() for each in (one, other))
            lifted, is_valid = max(one, other), False
            lift = (2.5 + attempt) * (MAX_CONCAVITY * size + tolerance)
            data.detail_triangles[data.detail_start[lifted] : data.detail_start[lifted + 1], :, 2] += lift
        if is_valid:
            return


def _connecting_links(data: MeshData, sources: Longs, neighbours: Longs, up: Up, snap: float) -> list[LinkSpec]:
    """Short links that reconnect the islands which are one in the file, nearest first."""
    from scipy.spatial import KDTree

    count = int(max(sources.max(), neighbours.max(initial=0))) + 1
    file_islands = components(count, neighbours[:, 0], neighbours[:, 1])[sources]
    islands, centroids = label_islands(data)[owners(data.detail_start)], data.detail_triangles.mean(axis=1)
    ids, counts = np.unique(np.unique(np.column_stack([file_islands, islands]), axis=0)[:, 0], return_counts=True)
    links: list[LinkSpec] = []
    for file_island in ids[counts > 1]:
        members = np.flatnonzero(file_islands == file_island)
        reached = islands[members] == islands[members].min()
        while not reached.all():
            near, far = members[reached], members[~reached]
            distances, nearest = KDTree(centroids[near]).query(centroids[far])
            ends = near[nearest[distances.argmin()]], far[distances.argmin()]
            start, end = from_z_up(centroids[list(ends)], up).tolist()
            links.append(LinkSpec(f"join {len(links)}", True, start, end, True, snap, 1.0))
            reached |= islands[members] == islands[ends[1]]
    return links
