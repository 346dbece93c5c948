"""Cuts triangles and segments to a box. Each also returns where every piece came from."""

import numpy as np

from navbake.support.arrays import Floats, Longs


def clip_triangles(triangles: Floats, box: Floats) -> tuple[Floats, Longs]:
    """`box` is a lowest and a highest corner, and may be infinite. The pieces keep their winding."""
    source = np.arange(len(triangles))
    for side, axis in zip(*np.nonzero(np.isfinite(box)), strict=True):
        depth = (triangles[..., axis] - box[side, axis]) * (-1 if side else 1)
        if (depth < 0).any():
            triangles, kept = _inside(triangles, depth)
            source = source[kept]
    return triangles, source


def clip_segments(segments: Floats, box: Floats) -> tuple[Floats, Longs]:
    start, run = segments[:, 0], segments[:, 1] - segments[:, 0]
    with np.errstate(all="ignore"):
        meets = (box[:, None] - start) / run
    moves = run != 0
    enters = np.where(moves, meets.min(axis=0), 0).max(axis=1, initial=0)
    leaves = np.where(moves, meets.max(axis=0), 1).min(axis=1, initial=1)
    source = np.flatnonzero((enters < leaves) & (moves | ((start >= box[0]) & (start <= box[1]))).all(axis=1))
    shares = np.column_stack([enters, leaves])[source, :, None]
    return start[source, None] + shares * run[source, None], source


def chained(points: Floats, *, closed: bool = False) -> Floats:
    """The segments between points that follow each other."""
    segments = np.stack([points, np.roll(points, -1, axis=0)], axis=1)
    return segments if closed else segments[:-1]


def _inside(triangles: Floats, depth: Floats) -> tuple[Floats, Longs]:
    count = (depth >= 0).sum(axis=1)
    whole, tips, stumps = (np.flatnonzero(count == corners) for corners in (3, 1, 2))
    tip = _split(triangles[tips], depth[tips], depth[tips].argmax(axis=1))
    stump = _split(triangles[stumps], depth[stumps], depth[stumps].argmin(axis=1))
    pieces = [triangles[whole], tip[:, [0, 1, 4]], stump[:, [1, 2, 3]], stump[:, [1, 3, 4]]]
    return np.concatenate(pieces), np.concatenate([whole, tips, stumps, stumps])


def _split(triangles: Floats, depth: Floats, lone: Longs) -> Floats:
    """Five points round each triangle: the corner that is alone on its side, a crossing, two corners, a crossing."""
    order = (lone[:, None] + np.arange(3)) % 3
    corners, depth = np.take_along_axis(triangles, order[..., None], axis=1), np.take_along_axis(depth, order, axis=1)
    shares = depth[:, :1] / (depth[:, :1] - depth[:, 1:])
    crossings = corners[:, :1] + shares[..., None] * (corners[:, 1:] - corners[:, :1])
    return np.concatenate([corners[:, :1], crossings[:, :1], corners[:, 1:], crossings[:, 1:]], axis=1)
