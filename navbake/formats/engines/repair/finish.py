"""From a draft to mesh data that passes validation, with the file's heights and the file's connectivity."""

from typing import NamedTuple

import numpy as np

from navbake.formats.engines.plan import components, fan
from navbake.formats.engines.repair.draft import Draft, Face
from navbake.formats.engines.repair.shapes import mend_shapes
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas, length, signed_distances
from navbake.polymesh.data import MeshData
from navbake.polymesh.islands import label_islands
from navbake.polymesh.select import starts
from navbake.polymesh.tolerances import DENT, GROUND_FIT, rounding
from navbake.polymesh.topology import owners
from navbake.polymesh.validate.overlaps import clashes
from navbake.polymesh.validate.polygons import check_shapes
from navbake.settings import Up
from navbake.support.arrays import Floats, Longs
from navbake.surface.specs import LinkSpec

_MOST_ROUNDS = 20


class Finished(NamedTuple):
    data: MeshData
    sources: Longs
    """The file's polygon that each ground triangle comes from."""
    bridges: list[LinkSpec]
    """Links where the file joins polygons in a way that no edge can: through a point, or a polygon turned over."""


def finish(draft: Draft, joins: Longs, up: Up) -> Finished:
    """`joins` pairs the file's polygons that are neighbours."""
    mend_shapes(draft)
    edges = draft.edges()
    twins, (used, ids) = edges.twins(), np.unique(edges.tails, return_inverse=True)
    grounds = [_fitted(face, draft.points[face.ring], draft.rounding) for face in draft.faces]
    data = MeshData(
        vertices=draft.points[used],
        corner_start=edges.start,
        corner_vertex=ids.astype(np.int32),
        corner_neighbour=np.where(twins < 0, -1, edges.face[twins]).astype(np.int32),
        detail_start=starts(np.array(list(map(len, grounds)), np.int32)),
        detail_triangles=np.concatenate(grounds),
    )
    _set_apart(data)
    sources = np.array([face.source for face in draft.faces])[owners(data.detail_start)]
    return Finished(data, sources, _bridges(data, sources, joins, up, draft.rounding))


def _fitted(face: Face, corners: Floats, slack: float) -> Floats:
    """A face's ground, with its rim put exactly on the face's own."""
    points = face.ground.reshape(-1, 3).copy()
    if not len(points):
        return fan(corners)
    if points.shape == corners.shape and (points[:, :2] == corners[:, :2]).all():
        return face.ground
    ends = np.roll(corners, -1, axis=0)
    along, offsets = (ends - corners)[:, :2], points[:, None, :2] - corners[:, :2]
    feet = ((offsets * along).sum(axis=2) / length(along) ** 2).clip(0, 1)[..., None] * along
    gaps = length(offsets - feet)
    on_rim = (gaps.min(axis=1) <= slack) | (signed_distances(corners, ends, points).min(axis=0) < -slack)
    points[on_rim, :2] = (corners[:, :2] + feet)[on_rim, gaps.argmin(axis=1)[on_rim]]
    distances = length(points[:, None] - corners)
    at_corner = distances.min(axis=1) <= slack
    points[at_corner, :2] = corners[distances.argmin(axis=1)[at_corner], :2]
    ground = points.reshape(-1, 3, 3)
    ground = ground[doubled_areas(ground) > 1e-12 * length(along).sum() ** 2]
    if _covers(ground, corners, slack):
        return np.asarray(ground)
    corners = np.column_stack([corners[:, :2], points[distances.argmin(axis=0), 2]])
    ground = _laid_again(np.concatenate([corners, points[~at_corner]]))
    return ground if _covers(ground, corners, slack) else fan(corners)


def _covers(ground: Floats, corners: Floats, slack: float) -> bool:
    if not len(ground):
        return False
    perimeter, points = length(np.roll(corners, -1, axis=0) - corners).sum(), ground.reshape(-1, 3)
    allowed, misfit = GROUND_FIT * perimeter / 2, abs(doubled_areas(ground).sum() - doubled_areas(fan(corners)).sum())
    gaps = [np.abs(end(points, axis=0) - end(corners, axis=0))[:2].max() for end in (np.min, np.max)]
    return bool(misfit <= min(slack, allowed) * perimeter and max(gaps) <= allowed)


def _laid_again(points: Floats) -> Floats:
    """New triangles through the same points, where the file's own overlap or leave a hole."""
    from scipy.spatial import Delaunay, QhullError

    try:
        ground = points[Delaunay(points[:, :2] - points[0, :2]).simplices]
    except QhullError:  # The face is a sliver.
        return np.empty((0, 3, 3))
    return np.asarray(ground[doubled_areas(ground) > 0])


def _set_apart(data: MeshData) -> None:
    """Lifts one of two polygons by a hair, if they overlap or touch on one floor and the file does not join them."""
    tolerance = rounding(data.vertices)
    for round_number in range(_MOST_ROUNDS):
        boxes, is_sound = check_shapes(data, tolerance), True
        for one, other, _ in clashes(data, boxes, tolerance, 0.0):
            size = max((boxes[each, 3:5] - boxes[each, :2]).sum() for each in (one, other))
            lifted, is_sound = max(one, other), False
            lift = (2.5 + round_number) * (DENT * size + tolerance)
            data.detail_triangles[data.detail_start[lifted] : data.detail_start[lifted + 1], :, 2] += lift
        if is_sound:
            return


def _bridges(data: MeshData, sources: Longs, joins: Longs, up: Up, snap: float) -> list[LinkSpec]:
    from scipy.spatial import KDTree

    count = int(max(sources.max(), joins.max(initial=0))) + 1
    wanted = components(count, joins[:, 0], joins[:, 1])[sources]
    islands, middles = label_islands(data)[owners(data.detail_start)], data.detail_triangles.mean(axis=1)
    kinds, counts = np.unique(np.unique(np.column_stack([wanted, islands]), axis=0)[:, 0], return_counts=True)
    links: list[LinkSpec] = []
    for kind in kinds[counts > 1]:
        members = np.flatnonzero(wanted == kind)
        reached = islands[members] == islands[members].min()
        while not reached.all():
            near, far = members[reached], members[~reached]
            distances, nearest = KDTree(middles[near]).query(middles[far])
            ends = near[nearest[distances.argmin()]], far[distances.argmin()]
            start, end = from_z_up(middles[list(ends)], up).tolist()
            links.append(LinkSpec(f"join {len(links)}", True, start, end, True, snap, 1.0))
            reached |= islands[members] == islands[ends[1]]
    return links
