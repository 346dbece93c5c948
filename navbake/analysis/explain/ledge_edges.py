"""Tells a ledge from an edge where the ground carries on."""

import numpy as np

from navbake.geometry.aabb import boxes_round, touching
from navbake.geometry.triangles import relative_triangle
from navbake.geometry.vectors import Pair, Triple, clip_interval, cross, minus, minus3, row, xy
from navbake.geometry.vectors_numpy import length
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats, Longs

_COVER = layout(edge="i8", start="f8", end="f8")
"""The shares of an edge between which it has a floor beside it."""


def without_footing(
    edges: Floats, outward: Floats, floors: Floats, climb: float, bridge: float
) -> tuple[Floats, Longs]:
    """The parts of the edges with no floor within a step, just outside them or a crack away; and their edges."""
    edge, floor = touching(boxes_round(edges, np.array([bridge, bridge, 2 * climb])), boxes_round(floors))
    found = np.empty(2 * len(edge), _COVER)
    found = found[: _list_covers(edges, outward, floors, edge, floor, climb, bridge, found)]
    covers: list[list[tuple[float, float]]] = [[] for _ in edges]
    for index, start, end in found.tolist():
        covers[index].append((start, end))
    rows, shares = [], []
    for index, size in enumerate(length(edges[:, 1] - edges[:, 0]).tolist()):
        reached = 0.0
        for start, end in [*sorted(covers[index]), (1.0, 1.0)]:
            if (start - reached) * size > bridge or start - reached == 1:
                rows.append(index)
                shares.append((reached, start))
            reached = max(reached, end)
    bare = edges[rows]
    return bare[:, :1] + np.reshape(shares, (-1, 2, 1)) * (bare[:, 1:] - bare[:, :1]), np.array(rows, np.int64)


@kernel
def _list_covers(
    edges: Floats, outward: Floats, floors: Floats, edge: Longs, floor: Longs, climb: float, bridge: float, out: Records
) -> int:
    """`out` has room for two covers of each pair of an edge and a floor."""
    count = 0
    for pair in range(len(edge)):
        origin = row(edges[edge[pair]], 0)
        run = minus3(row(edges[edge[pair]], 1), origin)
        a, b, c = relative_triangle(floors, floor[pair], origin)
        for reach in (bridge / 4, bridge):
            offset = reach * outward[edge[pair], 0], reach * outward[edge[pair], 1]
            start, end = _part_over(xy(a), xy(b), xy(c), offset, xy(run))
            middle = (start + end) / 2
            if start < end and _is_within(a, b, c, (middle * run[0], middle * run[1], middle * run[2]), climb):
                out[count].edge, out[count].start, out[count].end = edge[pair], start, end
                count += 1
    return count


@helper
def _part_over(a: Pair, b: Pair, c: Pair, start: Pair, run: Pair) -> Pair:
    """The shares of a run between which it lies over a triangle of either winding."""
    area, low, high = cross(minus(b, a), minus(c, a)), 0.0, 1.0
    winding = 1.0 if area > 0 else -1.0
    for corner, following in ((a, b), (b, c), (c, a)):
        side = minus(following, corner)
        depth, rate = winding * cross(side, minus(start, corner)), winding * cross(side, run)
        low, high = clip_interval(low, high, depth, depth + rate)
    return low, high


@helper
def _is_within(a: Triple, b: Triple, c: Triple, point: Triple, height: float) -> bool:
    """Whether a point is within a height of a triangle's plane."""
    first, second, offset = minus3(b, a), minus3(c, a), minus3(point, a)
    rise = cross(xy(offset), xy(second)) * first[2] + cross(xy(first), xy(offset)) * second[2]
    area = cross(xy(first), xy(second))
    return abs(rise - offset[2] * area) <= height * abs(area)
