"""Measures the gap between a wall that a body touches and the wall across the route from it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.checking.sweep.body import SweepLimits
from navbake.checking.sweep.ground_probe import SweepSoup, cast_probe
from navbake.checking.sweep.segment import RouteSegment, clipped
from navbake.support.arrays import Floats


class WallGap(NamedTuple):
    width: float
    middle: Floats
    face: int
    """The face on the far side."""


def find_gap(soup: SweepSoup, point: Floats, segments: list[RouteSegment], limits: SweepLimits) -> WallGap | None:
    """The narrowest gap from a point on a wall across these segments, if the body does not fit through it."""
    max_width = 2 * limits.radius
    low, high = point - (max_width, max_width, limits.height), np.add(point, (max_width, max_width, 2 * limits.height))
    near = soup.within(low, high)
    walls = near.within(
        np.append(low[:2], point[2] + limits.wall_foot), np.append(high[:2], point[2] + limits.wall_top)
    )
    gaps = []
    for offset in _nearest_walls(walls, point, limits):
        width = math.hypot(*offset)
        origin = _route_crossing(point, offset, segments) if 0 < width < max_width else None
        if origin is None:
            continue
        covered = math.dist(origin[:2], point[:2])
        for hit in cast_probe(near, origin, offset / width, max_width - covered, limits):
            if hit.kind == "wall":
                across = covered + hit.distance
                middle = np.array([*(point[:2] + offset / width * across / 2), origin[2]])
                gaps.append(WallGap(across, middle, hit.face))
    return min(gaps, key=lambda gap: gap.width, default=None)


def _nearest_walls(soup: SweepSoup, point: Floats, limits: SweepLimits) -> list[Floats]:
    """The xy offsets from the point to the nearest point of each triangle, within the heights of a wall."""
    offsets = []
    for triangle in (soup.triangles - point).tolist():
        if polygon := clipped(clipped(triangle, 2, limits.wall_foot, 1), 2, limits.wall_top, -1):
            corners = np.array(polygon)[:, :2]
            runs = np.roll(corners, -1, axis=0) - corners
            t = -(corners * runs).sum(axis=1) / np.maximum((runs**2).sum(axis=1), np.finfo(float).tiny)
            points = corners + t.clip(0, 1)[:, None] * runs
            nearest = points[np.argmin((points**2).sum(axis=1))]
            inwards = corners.mean(axis=0) - nearest  # A probe that aims at the very edge may miss it.
            offsets.append(nearest + inwards * min(1.0, limits.epsilon / max(math.hypot(*inwards), limits.epsilon)))
    return offsets


def _route_crossing(point: Floats, offset: Floats, segments: list[RouteSegment]) -> Floats | None:
    """Where the route crosses the line from `point` to `point + offset`."""
    for segment in segments:
        aside, run = float((point - segment.start)[:2] @ segment.left), float(offset @ segment.left)
        if run != 0 and 0 <= -aside / run <= 1:
            ahead = float((point[:2] - aside / run * offset - segment.start[:2]) @ segment.heading)
            if 0 <= ahead <= segment.length:
                return segment.at(ahead)
    return None
