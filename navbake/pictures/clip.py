"""Clips arrays of triangles and segments to a box. Each function also returns the index of every piece's source."""

import numpy as np

from navbake.support.arrays import Floats, Longs


def clip_triangles(triangles: Floats, box: Floats) -> tuple[Floats, Longs]:
    """`box` is a lowest and a highest corner, and may be infinite. The pieces keep their winding."""
    source = np.arange(len(triangles))
    for side, axis in zip(*np.nonzero(np.isfinite(box)), strict=True):
        depth = (triangles[..., axis] - box[side, axis]) * (-1 if side else 1)
        if (depth < 0).any():
            triangles, kept = _clip_to_plane(triangles, depth)
            source = source[kept]
    return triangles, source


def clip_segments(segments: Floats, box: Floats) -> tuple[Floats, Longs]:
    """Liang-Barsky, for all the segments at once."""
    start, run = segments[:, 0], segments[:, 1] - segments[:, 0]
    with np.errstate(all="ignore"):
        t_at_sides = (box[:, None] - start) / run
    moves = run != 0
    enters = np.where(moves, t_at_sides.min(axis=0), 0).max(axis=1, initial=0)
    leaves = np.where(moves, t_at_sides.max(axis=0), 1).min(axis=1, initial=1)
    source = np.flatnonzero((enters < leaves) & (moves | ((start >= box[0]) & (start <= box[1]))).all(axis=1))
    t = np.column_stack([enters, leaves])[source, :, None]
    return start[source, None] + t * run[source, None], source


def chained(points: Floats, *, closed: bool = False) -> Floats:
    """The segments of a polyline, as (n, 2, axes)."""
    segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)
    return segments if closed else segments[:-1]


def _clip_to_plane(triangles: Floats, depth: Floats) -> tuple[Floats, Longs]:
    """Keeps the parts where `depth`, the signed distance of each corner from a plane, is 0 or more."""
    count = (depth >= 0).sum(axis=1)
    whole, one_inside, two_inside = (np.flatnonzero(count == corners) for corners in (3, 1, 2))
    one = _with_crossings(triangles[one_inside], depth[one_inside], depth[one_inside].argmax(axis=1))
    two = _with_crossings(triangles[two_inside], depth[two_inside], depth[two_inside].argmin(axis=1))
    pieces = [triangles[whole], one[:, [0, 1, 4]], two[:, [1, 2, 3]], two[:, [1, 3, 4]]]
    return np.concatenate(pieces), np.concatenate([whole, one_inside, two_inside, two_inside])


def _with_crossings(triangles: Floats, depth: Floats, lone: Longs) -> Floats:
    """Five points round each triangle: the corner that is alone on its side, a crossing, two corners, a crossing."""
    order = (lone[:, None] + np.arange(3)) % 3
    corners, depth = np.take_along_axis(triangles, order[..., None], axis=1), np.take_along_axis(depth, order, axis=1)
    t = depth[:, :1] / (depth[:, :1] - depth[:, 1:])
    crossings = corners[:, :1] + t[..., None] * (corners[:, 1:] - corners[:, :1])
    return np.concatenate([corners[:, :1], crossings[:, :1], corners[:, 1:], crossings[:, 1:]], axis=1)
