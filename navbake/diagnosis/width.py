"""The narrowest place that a leg passes through. It need not pass through the middle."""

from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Longs
from navbake.diagnosis.barriers import Barriers
from navbake.diagnosis.flat import cross, intersect, length, nearest_on

_NEAREST = 40
"""Barriers that are compared on each side."""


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
        [nearest_on(run / 2, starts, ends), starts, ends, *(nearest_on(run * k, starts, ends) for k in (0, 1))]
    )
    distances, sides = length(points - nearest_on(points, origin, run)), cross(run, points)
    nearest = distances.argmin(axis=0), np.arange(len(faces))
    order = np.argsort(distances[nearest])
    order = order[distances[nearest][order] < widest]
    left, right = (order[sign * sides[nearest][order] > 0][:_NEAREST] for sign in (1, -1))
    if not (len(left) and len(right)):
        return None
    spans, pairs = [], []
    for ours, theirs in (left, right), (right, left):
        here = points[:, ours, None]
        there = nearest_on(here, starts[theirs], ends[theirs])
        kind, one, other = np.nonzero(intersect(here, there, origin, run))
        spans.append(np.stack([here[kind, one, 0], there[kind, one, other]], axis=1))
        pairs.append(np.stack([faces[ours[one]], faces[theirs[other]]], axis=1))
    return _least(np.concatenate(spans) + leg[0], np.concatenate(pairs), widest, abs(leg).max() * 1e-14)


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
    row = ties[length(middles - centre).argmin()]
    return Throat(float(widths.min()), spans[row], centre, (int(faces[row, 0]), int(faces[row, 1])))
