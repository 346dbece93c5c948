"""Clips whole arrays of triangles to half-spaces, by Sutherland-Hodgman. `clip` takes one polygon, inside kernels.

Pieces keep their winding, and every coordinate is interpolated.
"""

import numpy as np

from navbake.geometry.vectors_numpy import signed_distances
from navbake.support.arrays import Floats, Longs


def clip_triangles(triangles: Floats, depths: Floats, slack: float = 0.0) -> tuple[Floats, Longs]:
    """The parts of (n, 3, axes) triangles that are inside every half-space, and the index of each piece's source.

    `depths` is (half-spaces, n, 3): how far inside each corner is. A corner less than `slack` from a boundary is on
    it, and a triangle that reaches no further in than that is dropped.
    """
    a, b, c = depths.transpose(2, 0, 1)
    meets = (np.maximum(np.maximum(a, b), c) >= slack).all(axis=0)
    crosses = meets & (np.minimum(np.minimum(a, b), c) < -slack)
    is_cut = crosses.any(axis=0)
    whole, cut, axes = (meets & ~is_cut).nonzero()[0], is_cut.nonzero()[0], triangles.shape[2]
    if not len(cut):
        return triangles[whole], whole

    # The rings lie end to end. A row is a vertex and then its depths, so that those are interpolated with it.
    rows = np.concatenate([triangles[cut], depths[:, cut].transpose(1, 2, 0)], axis=2).reshape(3 * len(cut), -1)
    source = cut.repeat(3)
    for half_space in crosses.any(axis=1).nonzero()[0]:
        rows, source = _clip_rings(rows, source, rows[:, axes + half_space], slack)
    last = (source[2:] == source[:-2]).nonzero()[0] + 2
    fans = np.array([source.searchsorted(source[last]), last - 1, last]).T
    return np.concatenate([triangles[whole], rows[fans, :axes]]), np.concatenate([whole, source[last]])


def left_of_lines(triangles: Floats, starts: Floats, ends: Floats, slack: float) -> Floats:
    """The parts of triangles that lie left of all these lines in plan."""
    if not len(triangles):
        return triangles
    depths = signed_distances(starts, ends, triangles.reshape(-1, 3))
    return clip_triangles(triangles, depths.reshape(len(starts), -1, 3), slack)[0]


def _clip_rings(rows: Floats, source: Longs, depth: Floats, slack: float) -> tuple[Floats, Longs]:
    """Keeps each vertex that is inside, and adds one after it where its edge crosses the boundary."""
    after = np.arange(1, len(rows) + 1)
    after = np.where(after == source.searchsorted(source, "right"), source.searchsorted(source), after)
    is_outside, is_inside = depth < -slack, depth >= slack
    crossing = ((is_outside & is_inside[after]) | (is_inside & is_outside[after])).nonzero()[0]
    counts, heads = 1 - is_outside, after[crossing]
    counts[crossing] += 1
    t = depth[crossing] / (depth[crossing] - depth[heads])
    kept = rows.repeat(counts, axis=0)
    kept[counts.cumsum()[crossing] - 1] = rows[crossing] + (rows[heads] - rows[crossing]) * t[:, None]
    return kept, source.repeat(counts)
