"""Clips arrays of triangles and segments to a box. Each function also returns the index of every piece's source."""

import numpy as np

from navbake.geometry.clip_numpy import clip_triangles
from navbake.support.arrays import Floats, Longs


def clip_to_box(triangles: Floats, box: Floats) -> tuple[Floats, Longs]:
    """`box` is a lowest and a highest corner, and may be infinite. The pieces keep their winding."""
    sides = zip(*np.nonzero(np.isfinite(box)), strict=True)
    depths = ((triangles[..., axis] - box[side, axis]) * (-1 if side else 1) for side, axis in sides)
    cutting = [depth for depth in depths if (depth < 0).any()]
    return clip_triangles(triangles, np.array(cutting)) if cutting else (triangles, np.arange(len(triangles)))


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
    """The segments of polylines of (..., n, axes) points, as (..., segments, 2, axes)."""
    segments = np.stack([points, np.roll(points, -1, axis=-2)], axis=-2)
    return segments if closed else segments[..., :-1, :, :]
