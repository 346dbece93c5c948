"""A short, straight segment of a route, and what a body touches along it.

The triangles are clipped to the body's swept box. A ground probe at the extreme points of each part then tells whether
it is a wall, a step, a ceiling, or just the ground rising.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.checking.sweep.body import SweepLimits
from navbake.checking.sweep.ground_probe import HitKind, SweepSoup, cast_probe
from navbake.support.arrays import Floats

LocalPoint = tuple[float, float, float]
"""A point in a segment's frame: ahead of its start, to its left, and above its ground."""


class BodyContact(NamedTuple):
    kind: HitKind
    face: int
    point: Floats
    """On the ground at the foot of what is touched."""
    height: float
    """Of a step or a ceiling."""
    is_ahead: bool
    """Whether the route itself runs into it, and not only the body's side."""
    is_left: bool
    distance: float
    """From the segment, in plan."""
    segment: int
    """The segment's index in its route."""


class RouteSegment:
    def __init__(self, start: Floats, end: Floats) -> None:
        self.start, self.end = start, end
        self.length = math.dist(start[:2], end[:2])
        self.heading = (end - start)[:2] / self.length if self.length else np.array([1.0, 0.0])
        self.left = np.array([-self.heading[1], self.heading[0]])
        self.grade = float(end[2] - start[2]) / self.length if self.length else 0.0

    def at(self, ahead: float) -> Floats:
        return np.asarray(self.start + ahead * np.array([*self.heading, self.grade]))

    def nearest(self, point: Floats) -> Floats:
        return self.at(min(max(float((point - self.start)[:2] @ self.heading), 0.0), self.length))

    def contacts(self, soup: SweepSoup, limits: SweepLimits, index: int) -> Iterator[BodyContact]:
        """What the body meets at its front and sides. On a route's first segment, also what is behind it."""
        length = limits.radius * (1 + 1e-3)
        rest_z = functools.cache(lambda origin: _rest_height(soup, self.at(origin), limits))
        for origin, ahead, aside in self._probes(soup, limits, all_round=index == 0):
            distance = math.hypot(ahead, aside)
            heading = (ahead * self.heading + aside * self.left) / distance if distance else self.heading
            start = self.at(origin)
            hits = cast_probe(soup, start, heading, length, limits)
            if hits and hits[0].kind == "wall" and rest_z(origin) > start[2] + limits.epsilon:
                hits = cast_probe(soup, start, heading, length, limits, rest_z(origin))
            for hit in hits:
                point = np.array([*(start[:2] + hit.distance * heading), hit.ground])
                is_ahead, is_left = abs(aside) <= limits.epsilon, bool((point - self.start)[:2] @ self.left > 0)
                clearance = math.dist(self.nearest(point)[:2], point[:2])
                yield BodyContact(hit.kind, hit.face, point, hit.height, is_ahead, is_left, clearance, index)

    def _probes(self, soup: SweepSoup, limits: SweepLimits, all_round: bool) -> set[LocalPoint]:
        """The probes to cast, each as its origin's distance along the segment, and its offset ahead and to the left."""
        probes = set()
        for polygon in self._in_the_way(soup, limits, all_round):
            middle = np.mean(polygon, axis=0).tolist()
            for ahead, aside in self._extremes(polygon, limits.radius, all_round):
                # A probe that aims at the very edge of a triangle may miss it.
                ahead, aside = ahead + 1e-3 * (middle[0] - ahead), aside + 1e-3 * (middle[1] - aside)
                first_touch = math.sqrt(max(limits.radius**2 - aside**2, 0.0))
                for lead in (first_touch, min(first_touch, 4 * limits.epsilon)):
                    origin = min(max(ahead - lead, 0.0), self.length)
                    probes.add((origin, ahead - origin, aside))
        if (
            limits.roughness
        ):  # A scan has thousands of faces in reach. Probes that are closer than its noise add nothing.
            return set({tuple(value // limits.roughness for value in probe): probe for probe in probes}.values())
        return probes

    def _in_the_way(self, soup: SweepSoup, limits: SweepLimits, all_round: bool) -> Iterator[list[LocalPoint]]:
        """The triangles clipped to the box that the body sweeps, taking the ground to follow the segment."""
        offsets = soup.triangles - self.start
        ahead = offsets[..., :2] @ self.heading
        local = np.stack([ahead, offsets[..., :2] @ self.left, offsets[..., 2] - self.grade * ahead], axis=2)
        low = (-limits.radius if all_round else 0.0, -limits.radius, limits.step)
        high = (self.length + limits.radius, limits.radius, limits.height)
        for polygon in local[((local.max(axis=1) >= low) & (local.min(axis=1) <= high)).all(axis=1)].tolist():
            for axis in range(3):
                polygon = clipped(clipped(polygon, axis, low[axis], 1), axis, high[axis], -1)
            if polygon:
                yield polygon

    def _extremes(self, polygon: list[LocalPoint], radius: float, all_round: bool) -> Iterator[tuple[float, float]]:
        """The points to aim at: a polygon's corners, and where its edges cross the axis or the sweep's round ends."""
        yield from (corner[:2] for corner in clipped(clipped(polygon, 0, 0.0, 1), 0, self.length, -1))
        for p, q in itertools.pairwise([*polygon, polygon[0]]):
            run_x, run_y = q[0] - p[0], q[1] - p[1]
            if (p[1] > 0) != (q[1] > 0):
                yield p[0] - p[1] * run_x / run_y, 0.0
            for centre in (0.0, self.length) if all_round else (self.length,):
                for t in _ts_in_disc(p[0] - centre, p[1], run_x, run_y, radius):
                    yield p[0] + t * run_x, p[1] + t * run_y


def _rest_height(soup: SweepSoup, centre: Floats, limits: SweepLimits) -> float:
    """The height of the highest ground under the body, within a step. From there, a low wall may be one more step."""
    highest, radius = 0.0, limits.radius
    near = soup.within(centre - (radius, radius, 0), np.add(centre, (radius, radius, limits.wall_foot)))
    for triangle in (near.triangles[near.is_ground] - centre).tolist():
        polygon = clipped(triangle, 2, limits.wall_foot, -1)
        for p, q in itertools.pairwise(polygon + polygon[:1]):
            for t in _ts_in_disc(p[0], p[1], q[0] - p[0], q[1] - p[1], radius):
                highest = max(highest, p[2] + t * (q[2] - p[2]))
    return float(centre[2]) + highest


def _ts_in_disc(x: float, y: float, run_x: float, run_y: float, radius: float) -> set[float]:
    """The parameters t at which an edge enters a disc about the origin, is closest to its centre, and leaves it."""
    square = run_x**2 + run_y**2
    if square == 0:
        return {0.0} if math.hypot(x, y) <= radius else set()
    nearest = -(x * run_x + y * run_y) / square
    slack = radius**2 - (x + nearest * run_x) ** 2 - (y + nearest * run_y) ** 2
    half = math.sqrt(max(slack, 0.0) / square)
    if slack < 0 or nearest + half < 0 or nearest - half > 1:
        return set()
    return {min(max(t, 0.0), 1.0) for t in (nearest - half, nearest, nearest + half)}


def clipped(polygon: list[LocalPoint], axis: int, limit: float, side: int) -> list[LocalPoint]:
    """The part of a convex polygon above a limit on one axis, or below it if `side` is -1 (Sutherland-Hodgman)."""
    kept = []
    for p, q in itertools.pairwise(polygon + polygon[:1]):
        here, there = side * (p[axis] - limit), side * (q[axis] - limit)
        if here >= 0:
            kept.append(p)
        if (here < 0) != (there < 0):
            t = here / (here - there)
            kept.append((p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1]), p[2] + t * (q[2] - p[2])))
    return kept
