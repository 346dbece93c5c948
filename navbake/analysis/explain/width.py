"""Measures the chokepoint that a line passes through: the shortest chord between boundary segments on its two sides."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.nearby_boundary import NearbyBoundary
from navbake.geometry.vectors import Pair, cross, minus, norm, row, xy
from navbake.geometry.vectors_numpy import closest_on_segment, closest_on_segments, intersect, length
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.settings import Point, as_point
from navbake.support.arrays import Floats, Longs

_MAX_PER_SIDE = 40
"""How many of the nearest boundary segments are compared on each side."""
_CHORD = layout(ends="(2,3)f8", segments="2i8")


class Chokepoint(NamedTuple):
    width: float
    ends: Floats
    """(2, 3): the points on either side that are closest to each other."""
    centre: Point
    """Halfway between them in plan, at the height of the line."""
    faces: tuple[int, int]


def find_chokepoint(boundary: NearbyBoundary, line: Floats, max_width: float) -> Chokepoint | None:
    """The shortest chord between two boundary segments that crosses the line, if it is under `max_width`."""
    segments, faces = boundary.segments - line[0], boundary.faces
    origin, run = np.zeros(3), line[1] - line[0]
    # A face that lies across the line is a step or a wall, which the profile reports.
    across = intersect(segments[:, 0], segments[:, 1], origin, run)
    if across.any():
        beside = ~np.isin(faces, faces[across])
        segments, faces = segments[beside], faces[beside]
    distinct = _distinct(segments, max_width * 1e-6)
    (starts, ends), faces = segments[distinct].transpose(1, 0, 2), faces[distinct]
    # Between parallel walls the closest pair may be anywhere, so points abreast of the line are tried too.
    abreast = [closest_on_segments(run * t, starts, ends) for t in (0.5, 1e-4, 1 - 1e-4)]
    points = np.stack([abreast[0], starts, ends, *abreast[1:]])
    distances, sides = length(points - closest_on_segments(points, origin, run)), points @ (-run[1], run[0], 0.0)
    nearest = distances.argmin(axis=0), np.arange(len(faces))
    order = np.argsort(distances[nearest])
    order = order[distances[nearest][order] < max_width]
    left, right = (order[sign * sides[nearest][order] > 0][:_MAX_PER_SIDE] for sign in (1, -1))
    if not (len(left) and len(right)):
        return None
    points, segments = np.ascontiguousarray(points), segments[distinct]
    chords = np.empty(2 * len(points) * len(left) * len(right), _CHORD)
    chords = chords[: _list_chords(points, segments, left, right, (run[0], run[1]), max_width, chords)]
    return _shortest_chord(chords["ends"] + line[0], faces[chords["segments"]], max_width, line)


@kernel
def _list_chords(
    points: Floats, segments: Floats, left: Longs, right: Longs, run: Pair, max_width: float, out: Records
) -> int:
    """Lists the chords from sample points of each segment to the closest point of each segment on the other side.

    It keeps those that are under `max_width` and cross the line from the origin to `run`, and returns their count.
    `points` is (samples, segments, 3); `left` and `right` index the segments on each side.
    """
    count = 0
    for ours, theirs in ((left, right), (right, left)):
        for sample in range(len(points)):
            for one in ours:
                here = row(points[sample], one)
                for other in theirs:
                    there = closest_on_segment(here, row(segments[other], 0), row(segments[other], 1))
                    if norm(minus(xy(there), xy(here))) < max_width and _crosses(xy(here), xy(there), run):
                        chord = out[count]
                        chord.segments[0], chord.segments[1] = one, other
                        for axis in range(3):
                            chord.ends[0, axis], chord.ends[1, axis] = here[axis], there[axis]
                        count += 1
    return count


@helper
def _crosses(a: Pair, b: Pair, run: Pair) -> bool:
    """Whether segment ab crosses the segment from the origin to `run`. It is the scalar form of `intersect`."""
    turn, first, second = cross(minus(b, a), run), cross(run, a), cross(minus(b, a), a)
    return first * (first - turn) < 0 and second * (second - turn) <= 0


def _distinct(segments: Floats, tolerance: float) -> Longs:
    """The indices of the segments that differ in plan. A wall of many rows of triangles repeats each segment."""
    # Hashes each rounded end, and then the pair in either order.
    keys = np.sort(np.rint(segments[..., :2] / tolerance) @ (1.0, np.pi * 1e3), axis=1) @ (1.0, 1j)
    return np.unique(keys, return_index=True)[1]


def _shortest_chord(chords: Floats, faces: Longs, max_width: float, line: Floats) -> Chokepoint | None:
    """The shortest chord. Among equally short ones, as between parallel walls, the one in the middle."""
    widths = length(chords[:, 1] - chords[:, 0])
    if not (widths < max_width).any():
        return None
    ties = np.flatnonzero(widths <= widths.min() + max_width * 1e-6 + abs(line).max() * 1e-14)
    middles = chords[ties].mean(axis=1)
    centre = (middles.min(axis=0) + middles.max(axis=0)) / 2
    best = ties[length(middles - centre).argmin()]
    at = as_point((*centre[:2], closest_on_segments(centre, line[0], line[1])[2]))
    return Chokepoint(float(widths.min()), chords[best], at, (int(faces[best, 0]), int(faces[best, 1])))
