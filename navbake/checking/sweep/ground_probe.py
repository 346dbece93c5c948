"""Casts a probe along the ground from a body's axis outwards, in one vertical slice through the triangles.

Heights count from the ground that the probe has reached, so a slope or a flight of stairs is not in the way.
"""

import itertools
import math
from typing import Literal, NamedTuple

import numpy as np

from navbake.checking.sweep.body import SweepLimits
from navbake.support.arrays import Flags, Floats, Longs

HitKind = Literal["step", "headroom", "wall"]
_MIN_WIDTH = 1e-6
"""A vertical triangle's segment is given this fraction of the probe's length as its width."""


class SweepSoup(NamedTuple):
    """Some of a level's triangles, in the Z-up frame."""

    triangles: Floats
    is_ground: Flags
    faces: Longs
    """Their numbers: first the level's, then those of obstacles."""
    lows: Floats
    highs: Floats
    """(3, n): the corners of each triangle's bounding box."""

    def within(self, low: Floats, high: Floats) -> "SweepSoup":
        near = np.flatnonzero(((self.highs >= low[:, None]) & (self.lows <= high[:, None])).all(axis=0))
        triangles, is_ground, faces, lows, highs = self
        return SweepSoup(triangles[near], is_ground[near], faces[near], lows[:, near], highs[:, near])


class ProbeHit(NamedTuple):
    kind: HitKind
    face: int
    distance: float
    """From the probe's origin, in plan."""
    ground: float
    """The height of the ground before it."""
    height: float
    """Of a step or a ceiling, over that ground."""


class _SliceCut(NamedTuple):
    """The segment in which a triangle meets the slice. `near` and `far` are distances from the probe's origin."""

    near: float
    far: float
    near_height: float
    far_height: float
    is_ground: bool
    face: int

    def at(self, distance: float) -> float:
        return self.near_height + (self.far_height - self.near_height) * (distance - self.near) / (self.far - self.near)


def cast_probe(
    soup: SweepSoup, origin: Floats, heading: Floats, length: float, limits: SweepLimits, rest_z: float = -math.inf
) -> list[ProbeHit]:
    """The first wall that the probe hits; or else the highest step and the lowest ceiling, if they are past the limits.

    `rest_z` is the height of other ground that the body rests on, if that is higher than the origin.
    """
    cuts = _cuts(soup, origin, heading, length)
    breaks = sorted({0.0, length}.union(end for cut in cuts for end in (cut.near, cut.far) if 0 < end < length))
    ground = float(origin[2])
    support = max(ground, rest_z)  # The body rests on the highest ground so far, so it spans cracks.
    steps, ceilings = [], []
    for near, far in itertools.pairwise(breaks):
        here = [(cut, cut.at(near), cut.at(far)) for cut in cuts if cut.near <= near and far <= cut.far]
        low, high = ground - limits.wall_foot, support + limits.wall_foot
        floors = [(cut, first, last) for cut, first, last in here if cut.is_ground and low <= first <= high]
        before = support
        start = max((first for _, first, _ in floors), default=ground)
        ground = max((last for _, _, last in floors), default=ground)
        start_support, support = max(before, start), max(before, start, ground)
        if near > 0:
            steps += [ProbeHit("step", cut.face, near, before, first - before) for cut, first, _ in floors]
        for cut, first, last in here:
            rises, headrooms = (first - start_support, last - support), (first - start, last - ground)
            if max(rises) <= limits.wall_foot:
                steps.append(ProbeHit("step", cut.face, far if rises[1] > rises[0] else near, support, max(rises)))
            elif min(headrooms) >= limits.wall_top:
                lowest = (near, start) if headrooms[0] < headrooms[1] else (far, ground)
                ceilings.append(ProbeHit("headroom", cut.face, *lowest, min(headrooms)))
            else:
                t = _entry_t(rises, headrooms, limits)
                return [ProbeHit("wall", cut.face, near + (far - near) * t, support, 0.0)]
    highest = sorted((hit for hit in steps if hit.height > limits.step), key=lambda hit: -hit.height)
    lowest_first = sorted((hit for hit in ceilings if hit.height < limits.height), key=lambda hit: hit.height)
    return highest[:1] + lowest_first[:1]


def _entry_t(rises: tuple[float, float], headrooms: tuple[float, float], limits: SweepLimits) -> float:
    """The parameter t at which a segment enters the heights of a wall."""
    if rises[0] <= limits.wall_foot:
        return (limits.wall_foot - rises[0]) / (rises[1] - rises[0])
    if headrooms[0] >= limits.wall_top:
        return (headrooms[0] - limits.wall_top) / (headrooms[0] - headrooms[1])
    return 0.0


def _cuts(soup: SweepSoup, origin: Floats, heading: Floats, length: float) -> list[_SliceCut]:
    """The triangles' segments in the vertical plane along the probe."""
    offsets = soup.triangles[..., :2] - origin[:2]
    along, across = offsets @ heading, offsets @ (-heading[1], heading[0])
    crossed = (across.min(axis=1) <= 0) & (across.max(axis=1) > 0) & (along.max(axis=1) >= 0)
    crossed &= along.min(axis=1) <= length
    corners = np.stack([along[crossed], across[crossed], soup.triangles[crossed, :, 2]], axis=2).tolist()
    grounds, faces, cuts = soup.is_ground[crossed].tolist(), soup.faces[crossed].tolist(), []
    for (a, b, c), is_ground, face in zip(corners, grounds, faces, strict=True):
        ends = [_crossing(p, q) for p, q in ((a, b), (b, c), (c, a)) if (p[1] > 0) != (q[1] > 0)]
        (near, first), (far, last) = sorted(ends)
        width = _MIN_WIDTH * length
        if far >= 0 and near <= length and math.hypot(far - near, last - first) > width:
            cuts.append(_SliceCut(near, max(far, near + width), first, last, is_ground, face))
    return cuts


def _crossing(p: list[float], q: list[float]) -> tuple[float, float]:
    """Where an edge crosses the plane, as (along, height). Its ends are (along, across, height)."""
    p, q = (p, q) if p[1] < q[1] else (q, p)  # Both triangles on an edge get the very same point.
    t = p[1] / (p[1] - q[1])
    return p[0] + t * (q[0] - p[0]), p[2] + t * (q[2] - p[2])
