"""The narrowest place that a leg passes through. It need not pass through the middle."""

from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats
from navbake.diagnosis.barriers import Barriers
from navbake.diagnosis.flat import cross, intersect, length, nearest_on

_NEAREST = 40
"""Barriers that are compared on each side."""


class Throat(NamedTuple):
    width: float
    ends: Floats
    """(2, 3): the points on either side that are closest to each other."""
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
    starts, ends = segments[:, 0], segments[:, 1]
    # Between parallel walls the closest pair may be anywhere, so points abreast of the leg are tried too.
    points = np.stack(
        [nearest_on(run / 2, starts, ends), starts, ends, *(nearest_on(run * k, starts, ends) for k in (0, 1))]
    )
    distances, sides = length(points - nearest_on(points, origin, run)), cross(run, points)
    nearest = distances.argmin(axis=0), np.arange(len(faces))
    order = np.argsort(distances[nearest])
    order = order[distances[nearest][order] < widest]
    left, right = (order[sign * sides[nearest][order] > 0][:_NEAREST] for sign in (1, -1))
    best = None
    for ours, theirs in ((left, right), (right, left)) if len(left) and len(right) else ():
        here = points[:, ours, None]
        there = nearest_on(here, starts[theirs], ends[theirs])
        widths = np.where(intersect(here, there, origin, run), length(there - here), np.inf)
        kind, one, other = np.unravel_index(np.argmax(widths <= widths.min() * (1 + 1e-9)), widths.shape)
        if widths[kind, one, other] < (best.width * (1 - 1e-9) if best else widest):
            pair = np.array([here[kind, one, 0], there[kind, one, other]]) + leg[0]
            best = Throat(float(widths[kind, one, other]), pair, (int(faces[ours[one]]), int(faces[theirs[other]])))
    return best
