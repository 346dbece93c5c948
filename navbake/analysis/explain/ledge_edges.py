"""Finds ledges: the parts of the ground's border edges beyond which no ground continues within a step."""

import numpy as np

from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.triangles import relative_triangle
from navbake.geometry.vectors import Pair, Triple, clip_interval, cross, minus, minus3, row, xy
from navbake.geometry.vectors_numpy import length
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats, Longs

_COVER = layout(edge="i8", start="f8", end="f8")
"""An interval of an edge, in its parameter t, that has ground beside it."""


def ledge_parts(edges: Floats, outward: Floats, ground: Floats, climb: float, max_gap: float) -> tuple[Floats, Longs]:
    """The parts of the edges that have no ground within `climb` beside them, and the edge of each part."""
    edge, face = touching_pairs(bounding_boxes(edges, np.array([max_gap, max_gap, 2 * climb])), bounding_boxes(ground))
    records = np.empty(2 * len(edge), _COVER)
    records = records[: _list_covers(edges, outward, ground, edge, face, climb, max_gap, records)]
    covers: list[list[tuple[float, float]]] = [[] for _ in edges]
    for index, start, end in records.tolist():
        covers[index].append((start, end))
    rows, intervals = [], []
    for index, edge_length in enumerate(length(edges[:, 1] - edges[:, 0]).tolist()):
        reached = 0.0
        for start, end in [*sorted(covers[index]), (1.0, 1.0)]:
            if (start - reached) * edge_length > max_gap or start - reached == 1:
                rows.append(index)
                intervals.append((reached, start))
            reached = max(reached, end)
    starts, ends = edges[rows, :1], edges[rows, 1:]
    return starts + np.reshape(intervals, (-1, 2, 1)) * (ends - starts), np.array(rows, np.int64)


@kernel
def _list_covers(
    edges: Floats, outward: Floats, ground: Floats, edge: Longs, face: Longs, climb: float, max_gap: float, out: Records
) -> int:
    """For each pair of an edge and a ground triangle, lists the intervals of the edge that the triangle continues.

    The edge is shifted outward, by a quarter of `max_gap` and by all of it, and clipped to the triangle in plan. An
    interval counts if its middle is within `climb` of the triangle's plane. `out` needs a capacity of two for each
    pair. Returns the count.
    """
    count = 0
    for pair in range(len(edge)):
        origin = row(edges[edge[pair]], 0)
        run = minus3(row(edges[edge[pair]], 1), origin)
        a, b, c = relative_triangle(ground, face[pair], origin)
        for shift in (max_gap / 4, max_gap):
            offset = shift * outward[edge[pair], 0], shift * outward[edge[pair], 1]
            start, end = _part_over(xy(a), xy(b), xy(c), offset, xy(run))
            middle = (start + end) / 2
            if start < end and _is_within(a, b, c, (middle * run[0], middle * run[1], middle * run[2]), climb):
                out[count].edge, out[count].start, out[count].end = edge[pair], start, end
                count += 1
    return count


@helper
def _part_over(a: Pair, b: Pair, c: Pair, start: Pair, run: Pair) -> Pair:
    """The interval of t in which `start + t * run` lies in a triangle of either winding (Cyrus-Beck clipping)."""
    area, low, high = cross(minus(b, a), minus(c, a)), 0.0, 1.0
    winding = 1.0 if area > 0 else -1.0
    for corner, following in ((a, b), (b, c), (c, a)):
        side = minus(following, corner)
        depth, change = winding * cross(side, minus(start, corner)), winding * cross(side, run)
        low, high = clip_interval(low, high, depth, depth + change)
    return low, high


@helper
def _is_within(a: Triple, b: Triple, c: Triple, point: Triple, height: float) -> bool:
    """Whether a point is at most `height` above or below a triangle's plane."""
    first, second, offset = minus3(b, a), minus3(c, a), minus3(point, a)
    rise = cross(xy(offset), xy(second)) * first[2] + cross(xy(first), xy(offset)) * second[2]
    area = cross(xy(first), xy(second))
    return abs(rise - offset[2] * area) <= height * abs(area)
