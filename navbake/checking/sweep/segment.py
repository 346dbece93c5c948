"""A short, straight part of a route, and what a body touches on it."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navbake.checking.sweep.body import Limits
from navbake.checking.sweep.ground_probe import Kind, Soup, feel
from navbake.support.arrays import Floats

Corner = tuple[float, float, float]
"""Ahead of a stride's start, to its left, and over its ground."""


class Contact(NamedTuple):
    kind: Kind
    face: int
    point: Floats
    """On the ground at the foot of what is touched."""
    height: float
    """Of a step or a ceiling."""
    is_ahead: bool
    """Whether the route itself runs into it, and not only the body's side."""


class Stride:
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

    def contacts(self, soup: Soup, limits: Limits, all_round: bool) -> Iterator[Contact]:
        """What the body meets at its front and sides; with `all_round`, behind its start too."""
        length = limits.reach * (1 + 1e-3)
        perch = functools.cache(lambda root: _perch(soup, self.at(root), limits))
        for root, ahead, aside in self._feelers(soup, limits, all_round):
            distance = math.hypot(ahead, aside)
            heading = (ahead * self.heading + aside * self.left) / distance if distance else self.heading
            start = self.at(root)
            touches = feel(soup, start, heading, length, limits)
            if touches and touches[0].kind == "wall" and perch(root) > start[2] + limits.nudge:
                touches = feel(soup, start, heading, length, limits, perch(root))
            for touch in touches:
                point = np.array([*(start[:2] + touch.distance * heading), touch.ground])
                yield Contact(touch.kind, touch.face, point, touch.height, abs(aside) <= limits.nudge)

    def _feelers(self, soup: Soup, limits: Limits, all_round: bool) -> set[Corner]:
        """Where each starts, and the way from there to its aim: the nearest and the farthest parts of each triangle."""
        feelers = set()
        for polygon in self._in_the_way(soup, limits, all_round):
            middle = np.mean(polygon, axis=0).tolist()
            for ahead, aside in self._extremes(polygon, limits.reach, all_round):
                # A feeler that aims at the very edge of a triangle may miss it.
                ahead, aside = ahead + 1e-3 * (middle[0] - ahead), aside + 1e-3 * (middle[1] - aside)
                first_touch = math.sqrt(max(limits.reach**2 - aside**2, 0.0))
                for lead in (first_touch, min(first_touch, 4 * limits.nudge)):
                    root = min(max(ahead - lead, 0.0), self.length)
                    feelers.add((root, ahead - root, aside))
        return feelers

    def _in_the_way(self, soup: Soup, limits: Limits, all_round: bool) -> Iterator[list[Corner]]:
        """The parts of triangles in the box that the body passes through, if the ground were as level as the stride."""
        offsets = soup.triangles - self.start
        ahead = offsets[..., :2] @ self.heading
        local = np.stack([ahead, offsets[..., :2] @ self.left, offsets[..., 2] - self.grade * ahead], axis=2)
        low = (-limits.reach if all_round else 0.0, -limits.reach, limits.step)
        high = (self.length + limits.reach, limits.reach, limits.height)
        for polygon in local[((local.max(axis=1) >= low) & (local.min(axis=1) <= high)).all(axis=1)].tolist():
            for axis in range(3):
                polygon = clipped(clipped(polygon, axis, low[axis], 1), axis, high[axis], -1)
            if polygon:
                yield polygon

    def _extremes(self, polygon: list[Corner], reach: float, all_round: bool) -> Iterator[tuple[float, float]]:
        """Its corners and its crossings of the axis, and where its edges enter, near and leave the round ends."""
        yield from (corner[:2] for corner in clipped(clipped(polygon, 0, 0.0, 1), 0, self.length, -1))
        for p, q in itertools.pairwise([*polygon, polygon[0]]):
            run_x, run_y = q[0] - p[0], q[1] - p[1]
            if (p[1] > 0) != (q[1] > 0):
                yield p[0] - p[1] * run_x / run_y, 0.0
            for centre in (0.0, self.length) if all_round else (self.length,):
                for share in _shares_in_disc(p[0] - centre, p[1], run_x, run_y, reach):
                    yield p[0] + share * run_x, p[1] + share * run_y


def _perch(soup: Soup, centre: Floats, limits: Limits) -> float:
    """The highest ground under a body's rim that is within a step. From there, a low wall may be one more step."""
    highest = 0.0
    near = soup.within(
        centre - (limits.reach, limits.reach, 0), np.add(centre, (limits.reach, limits.reach, limits.wall_foot))
    )
    for triangle in (near.triangles[near.is_ground] - centre).tolist():
        polygon = clipped(triangle, 2, limits.wall_foot, -1)
        for p, q in itertools.pairwise(polygon + polygon[:1]):
            for share in _shares_in_disc(p[0], p[1], q[0] - p[0], q[1] - p[1], limits.reach):
                highest = max(highest, p[2] + share * (q[2] - p[2]))
    return float(centre[2]) + highest


def _shares_in_disc(x: float, y: float, run_x: float, run_y: float, radius: float) -> set[float]:
    """Where an edge enters a disc about the origin, comes nearest to its centre, and leaves it."""
    square = run_x**2 + run_y**2
    if square == 0:
        return {0.0} if math.hypot(x, y) <= radius else set()
    nearest = -(x * run_x + y * run_y) / square
    spare = radius**2 - (x + nearest * run_x) ** 2 - (y + nearest * run_y) ** 2
    half = math.sqrt(max(spare, 0.0) / square)
    if spare < 0 or nearest + half < 0 or nearest - half > 1:
        return set()
    return {min(max(share, 0.0), 1.0) for share in (nearest - half, nearest, nearest + half)}


def clipped(polygon: list[Corner], axis: int, limit: float, side: int) -> list[Corner]:
    """The part of a convex polygon that is above a limit on one axis, or below it if `side` is -1."""
    kept = []
    for p, q in itertools.pairwise(polygon + polygon[:1]):
        here, there = side * (p[axis] - limit), side * (q[axis] - limit)
        if here >= 0:
            kept.append(p)
        if (here < 0) != (there < 0):
            share = here / (here - there)
            kept.append((p[0] + share * (q[0] - p[0]), p[1] + share * (q[1] - p[1]), p[2] + share * (q[2] - p[2])))
    return kept
