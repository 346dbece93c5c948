"""Measures the gap between a wall that a body touches and whatever is across the route from it."""

import math
from typing import NamedTuple

import numpy as np

from navbake.checking.sweep.body import Limits
from navbake.checking.sweep.ground_probe import Soup, feel
from navbake.checking.sweep.segment import Stride, clipped
from navbake.support.arrays import Floats


class Gate(NamedTuple):
    width: float
    middle: Floats
    face: int
    """On the far side."""


def find_gate(soup: Soup, post: Floats, strides: list[Stride], limits: Limits) -> Gate | None:
    """The narrowest gap from a point of a wall across these strides, if the body does not fit through it."""
    widest = 2 * limits.reach
    near = soup.within(post - (widest, widest, limits.height), np.add(post, (widest, widest, 2 * limits.height)))
    gates = []
    for aim in _nearest_walls(near, post, limits):
        width = math.hypot(*aim)
        root = _crossing(post, aim, strides) if 0 < width < widest else None
        if root is None:
            continue
        done = math.dist(root[:2], post[:2])
        for touch in feel(near, root, aim / width, widest - done, limits):
            if touch.kind == "wall":
                across = done + touch.distance
                gates.append(Gate(across, np.array([*(post[:2] + aim / width * across / 2), root[2]]), touch.face))
    return min(gates, key=lambda gate: gate.width, default=None)


def _nearest_walls(soup: Soup, post: Floats, limits: Limits) -> list[Floats]:
    """The way in plan from the post to the nearest point of each triangle at a body's height."""
    aims = []
    for triangle in (soup.triangles - post).tolist():
        if polygon := clipped(clipped(triangle, 2, limits.wall_foot, 1), 2, limits.wall_top, -1):
            corners = np.array(polygon)[:, :2]
            runs = np.roll(corners, -1, axis=0) - corners
            shares = -(corners * runs).sum(axis=1) / np.maximum((runs**2).sum(axis=1), np.finfo(float).tiny)
            points = corners + shares.clip(0, 1)[:, None] * runs
            nearest = points[np.argmin((points**2).sum(axis=1))]
            inwards = corners.mean(axis=0) - nearest  # A feeler that aims at the very edge may miss it.
            aims.append(nearest + inwards * min(1.0, limits.nudge / max(math.hypot(*inwards), limits.nudge)))
    return aims


def _crossing(post: Floats, aim: Floats, strides: list[Stride]) -> Floats | None:
    """Where the route crosses the line from the post to its aim."""
    for stride in strides:
        aside, run = float((post - stride.start)[:2] @ stride.left), float(aim @ stride.left)
        if run != 0 and 0 <= -aside / run <= 1:
            ahead = float((post[:2] - aside / run * aim - stride.start[:2]) @ stride.heading)
            if 0 <= ahead <= stride.length:
                return stride.at(ahead)
    return None
