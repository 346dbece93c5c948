"""The narrowest place that a leg passes through. It need not pass through the middle."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.barriers import Barriers
from navbake.geometry.vectors import Pair, cross, minus, norm, row, xy
from navbake.geometry.vectors_numpy import closest_on_segment, closest_on_segments, intersect, length
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Floats, Longs

_NEAREST = 40
"""Barriers that are compared on each side."""
_SPAN = layout(ends="(2,3)f8", barriers="2i8")


class Throat(NamedTuple):
    width: float
    ends: Floats
    """(2, 3): the points on either side that are closest to each other."""
    centre: Floats
    faces: tuple[int, int]


def narrowest(barriers: Barriers, leg: Floats, widest: float) -> Throat | None:
    """The shortest line from one barrier to another that crosses the leg, if it is under `widest`."""
    segments, faces = barriers.segments - leg[0], barriers.faces
    origin, run = np.zeros(3), leg[1] - leg[0]
    # What lies across the leg is a step or a wall, and is told as that.
    across = intersect(segments[:, 0], segments[:, 1], origin, run)
    if across.any():
        beside = ~np.isin(faces, faces[across])
        segments, faces = segments[beside], faces[beside]
    distinct = _distinct(segments, widest * 1e-6)
    (starts, ends), faces = segments[distinct].transpose(1, 0, 2), faces[distinct]
    # Between parallel walls the closest pair may be anywhere, so points abreast of the leg are tried too.
    points = np.stack(
        [
            closest_on_segments(run / 2, starts, ends),
            starts,
            ends,
            *(closest_on_segments(run * k, starts, ends) for k in (0, 1)),
        ]
    )
    distances, sides = length(points - closest_on_segments(points, origin, run)), points @ (-run[1], run[0], 0.0)
    nearest = distances.argmin(axis=0), np.arange(len(faces))
    order = np.argsort(distances[nearest])
    order = order[distances[nearest][order] < widest]
    left, right = (order[sign * sides[nearest][order] > 0][:_NEAREST] for sign in (1, -1))
    if not (len(left) and len(right)):
        return None
    points, segments = np.ascontiguousarray(points), segments[distinct]
    spans = np.empty(2 * len(points) * len(left) * len(right), _SPAN)
    spans = spans[: _list_spans(points, segments, left, right, (run[0], run[1]), widest, spans)]
    return _least(spans["ends"] + leg[0], faces[spans["barriers"]], widest, abs(leg).max() * 1e-14)


@kernel
def _list_spans(
    points: Floats, segments: Floats, left: Longs, right: Longs, run: Pair, widest: float, out: Records
) -> int:
    """From each point of a barrier to each barrier on the other side, where that crosses the run and is short."""
    count = 0
    for ours, theirs in ((left, right), (right, left)):
        for kind in range(len(points)):
            for one in ours:
                here = row(points[kind], one)
                for other in theirs:
                    there = closest_on_segment(here, row(segments[other], 0), row(segments[other], 1))
                    if norm(minus(xy(there), xy(here))) < widest and _crosses(xy(here), xy(there), run):
                        span = out[count]
                        span.barriers[0], span.barriers[1] = one, other
                        for axis in range(3):
                            span.ends[0, axis], span.ends[1, axis] = here[axis], there[axis]
                        count += 1
    return count


@helper
def _crosses(a: Pair, b: Pair, run: Pair) -> bool:
    """`intersect`, for a run from the origin."""
    turn, first, second = cross(minus(b, a), run), cross(run, a), cross(minus(b, a), a)
    return first * (first - turn) < 0 and second * (second - turn) <= 0


def _distinct(segments: Floats, grain: float) -> Longs:
    """A wall of many rows of triangles gives each of its segments many times."""
    keys = np.sort(np.rint(segments[..., :2] / grain) @ (1.0, np.pi * 1e3), axis=1) @ (1.0, 1j)
    return np.unique(keys, return_index=True)[1]


def _least(spans: Floats, faces: Longs, widest: float, rounding: float) -> Throat | None:
    """Of spans that are equally short, as between parallel walls, the middle."""
    widths = length(spans[:, 1] - spans[:, 0])
    if not (widths < widest).any():
        return None
    ties = np.flatnonzero(widths <= widths.min() + widest * 1e-6 + rounding)
    middles = spans[ties].mean(axis=1)
    centre = (middles.min(axis=0) + middles.max(axis=0)) / 2
    best = ties[length(middles - centre).argmin()]
    return Throat(float(widths.min()), spans[best], centre, (int(faces[best, 0]), int(faces[best, 1])))
