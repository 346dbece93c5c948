"""Rounds the corners of a line in plan from the outside, as a string is drawn taut round discs.

A shortest path touches a wall at each corner, so an arc that cut the corner would leave the ground. Each disc instead
holds its corner on its rim. Corners that are too close for a disc each share one.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from navbake.support.arrays import Floats, Longs

MAX_ARC_STEP = math.radians(10)
_MAX_SWERVE = math.radians(60)
"""A tangent that is further than this from the line's own heading shows that its discs are too large for their gap."""
_CLEARANCE = 1 + 1e-6


class _TurnDisc(NamedTuple):
    first: int
    last: int
    """The points of the line that it holds."""
    centre: complex
    radius: float
    """Positive for a turn to the left, and negative for one to the right."""


class RoundedLine(NamedTuple):
    points: Floats
    """(n, 2)."""
    first: Longs
    last: Longs
    """Each point is on the arc round these points of the old line."""
    crowded: list[range]
    """Points of the old line whose radii are too large. If there are any, the rest is not valid."""


def round_corners(plan: Floats, radii: Floats) -> RoundedLine:
    """`plan` is (n, 2), with no point twice in a row. `radii` has one for each point, and 0 for both ends."""
    points = plan[:, 0] + 1j * plan[:, 1]
    headings = np.unwrap(np.angle(np.diff(points))).tolist()
    discs = _merged(
        [_disc(points, headings, radii, index, index) for index in range(len(plan))], points, headings, radii
    )
    while True:
        tangents = [_tangent(one, other, headings[one.last]) for one, other in itertools.pairwise(discs)]
        crowded = [range(a.first, b.last + 1) for a, b, t in zip(discs, discs[1:], tangents, strict=False) if t is None]
        if crowded:
            return RoundedLine(plan, np.empty(0, np.int64), np.empty(0, np.int64), crowded)
        sweeps = np.diff(np.array(tangents, float)) * np.sign([disc.radius for disc in discs[1:-1]])
        if not (sweeps < 0).any():
            return _traced(discs, np.array(tangents, float).tolist())
        del discs[1 + int(sweeps.argmin())]  # The string has lifted off it.


def _merged(discs: list[_TurnDisc], points: Floats, headings: list[float], radii: Floats) -> list[_TurnDisc]:
    """Joins neighbours that turn the same way, while the later one does not lie ahead of the earlier."""
    merged: list[_TurnDisc] = []
    for disc in discs:
        merged.append(disc)
        while len(merged) > 1 and merged[-2].radius * merged[-1].radius > 0:
            one, other = merged[-2:]
            if _tangent(one, other, headings[one.last]) is not None:
                break
            merged[-2:] = [_disc(points, headings, radii, one.first, other.last)]
    return merged


def _disc(points: Floats, headings: list[float], radii: Floats, first: int, last: int) -> _TurnDisc:
    """The disc that holds these corners, and sticks out of their turn as little as it can."""
    radius = float(radii[first : last + 1].min())
    if radius == 0:
        return _TurnDisc(first, last, complex(points[first]), 0.0)
    side, middle = math.copysign(1, headings[last] - headings[first - 1]), (headings[first - 1] + headings[last]) / 2
    ahead = complex(math.cos(middle), math.sin(middle))
    corners = (points[first : last + 1] - points[first]) / ahead
    centre = (corners.real.min() + corners.real.max()) / 2
    across = np.abs(corners.real - centre)
    radius = max(radius, float(across.max()) * _CLEARANCE)
    depth = (np.sqrt(radius**2 - across**2) + side * corners.imag).min()
    return _TurnDisc(first, last, points[first] + complex(centre, side * depth) * ahead, side * radius * _CLEARANCE)


def _tangent(one: _TurnDisc, other: _TurnDisc, heading: float) -> float | None:
    """The heading of the string from one disc to the next, if it has one near the line's own."""
    offset, shift = other.centre - one.centre, other.radius - one.radius
    if abs(shift) >= abs(offset):
        return None
    swerve = math.remainder(math.atan2(offset.imag, offset.real) - math.asin(shift / abs(offset)) - heading, math.tau)
    return heading + swerve if abs(swerve) <= _MAX_SWERVE else None


def _traced(discs: list[_TurnDisc], tangents: list[float]) -> RoundedLine:
    """Each arc becomes a polygon that touches it from the outside."""
    parts = []
    for disc, before, after in zip(discs, [0.0, *tangents], [*tangents, 0.0], strict=True):
        count = max(math.ceil(abs(after - before) / MAX_ARC_STEP), 1) if disc.radius else 1
        step = (after - before) / count if disc.radius else 0.0
        rim = -1j * disc.radius / math.cos(step / 2) * np.exp(1j * (before + step * (np.arange(count) + 0.5)))
        parts.append(disc.centre + rim)
    points, counts = np.concatenate(parts), [len(part) for part in parts]
    first, last = np.repeat([(disc.first, disc.last) for disc in discs], counts, axis=0).T
    return RoundedLine(np.column_stack([points.real, points.imag]), first, last, [])
