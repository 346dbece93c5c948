"""Feels along the ground from a body's axis outwards, in one upright slice through the triangles.

Heights count from the ground that the feeler has reached, so a slope or a flight of stairs is not in the way.
"""

import itertools
import math
from typing import Literal, NamedTuple

import numpy as np

from navbake.checking.sweep.body import Limits
from navbake.support.arrays import Flags, Floats, Longs

Kind = Literal["step", "headroom", "wall"]
_UPRIGHT = 1e-6
"""An upright cut is given this share of the feeler's length as its width."""


class Soup(NamedTuple):
    """Some of a level's triangles, in the inner frame."""

    triangles: Floats
    is_ground: Flags
    faces: Longs
    """Their numbers: first the level's, then those of obstacles."""
    lows: Floats
    highs: Floats
    """(3, n): the box round each."""

    def within(self, low: Floats, high: Floats) -> "Soup":
        near = np.flatnonzero(((self.highs >= low[:, None]) & (self.lows <= high[:, None])).all(axis=0))
        return Soup(
            self.triangles[near], self.is_ground[near], self.faces[near], self.lows[:, near], self.highs[:, near]
        )


class Touch(NamedTuple):
    kind: Kind
    face: int
    distance: float
    """From the feeler's root, in plan."""
    ground: float
    """The height of the ground before it."""
    height: float
    """Of a step or a ceiling, over that ground."""


class _Cut(NamedTuple):
    """A triangle, as the line that it leaves in the slice."""

    near: float
    far: float
    near_height: float
    far_height: float
    is_ground: bool
    face: int

    def at(self, distance: float) -> float:
        return self.near_height + (self.far_height - self.near_height) * (distance - self.near) / (self.far - self.near)


def feel(
    soup: Soup, root: Floats, heading: Floats, length: float, limits: Limits, perch: float = -math.inf
) -> list[Touch]:
    """The first wall; or else the highest step and the lowest ceiling, if they are past the limits.

    `perch` is the height of other ground that the body rests on, if that is higher than the root.
    """
    cuts = _cuts(soup, root, heading, length)
    stops = sorted({0.0, length}.union(end for cut in cuts for end in (cut.near, cut.far) if 0 < end < length))
    ground = float(root[2])
    support = max(ground, perch)  # The body rests on the highest ground so far, so it spans cracks.
    steps, ceilings = [], []
    for near, far in itertools.pairwise(stops):
        here = [(cut, cut.at(near), cut.at(far)) for cut in cuts if cut.near <= near and far <= cut.far]
        floors = [
            each
            for each in here
            if each[0].is_ground and ground - limits.wall_foot <= each[1] <= support + limits.wall_foot
        ]
        before = support
        start = max((first for _, first, _ in floors), default=ground)
        ground = max((last for _, _, last in floors), default=ground)
        start_support, support = max(before, start), max(before, start, ground)
        if near > 0:
            steps += [Touch("step", cut.face, near, before, first - before) for cut, first, _ in floors]
        for cut, first, last in here:
            rises, clearances = (first - start_support, last - support), (first - start, last - ground)
            if max(rises) <= limits.wall_foot:
                steps.append(Touch("step", cut.face, far if rises[1] > rises[0] else near, support, max(rises)))
            elif min(clearances) >= limits.wall_top:
                lowest = (near, start) if clearances[0] < clearances[1] else (far, ground)
                ceilings.append(Touch("headroom", cut.face, *lowest, min(clearances)))
            else:
                return [Touch("wall", cut.face, near + (far - near) * _entry(rises, clearances, limits), support, 0.0)]
    highest = sorted((touch for touch in steps if touch.height > limits.step), key=lambda touch: -touch.height)
    lowest_first = sorted((touch for touch in ceilings if touch.height < limits.height), key=lambda touch: touch.height)
    return highest[:1] + lowest_first[:1]


def _entry(rises: tuple[float, float], clearances: tuple[float, float], limits: Limits) -> float:
    """How far along a cut it comes into a body's way, as a share."""
    if rises[0] <= limits.wall_foot:
        return (limits.wall_foot - rises[0]) / (rises[1] - rises[0])
    if clearances[0] >= limits.wall_top:
        return (clearances[0] - limits.wall_top) / (clearances[0] - clearances[1])
    return 0.0


def _cuts(soup: Soup, root: Floats, heading: Floats, length: float) -> list[_Cut]:
    offsets = soup.triangles[..., :2] - root[:2]
    along, across = offsets @ heading, offsets @ (-heading[1], heading[0])
    crossed = (across.min(axis=1) <= 0) & (across.max(axis=1) > 0) & (along.max(axis=1) >= 0)
    crossed &= along.min(axis=1) <= length
    corners = np.stack([along[crossed], across[crossed], soup.triangles[crossed, :, 2]], axis=2).tolist()
    cuts = []
    for (a, b, c), is_ground, face in zip(
        corners, soup.is_ground[crossed].tolist(), soup.faces[crossed].tolist(), strict=True
    ):
        (near, first), (far, last) = sorted(
            _crossing(p, q) for p, q in ((a, b), (b, c), (c, a)) if (p[1] > 0) != (q[1] > 0)
        )
        width = _UPRIGHT * length
        if far >= 0 and near <= length and math.hypot(far - near, last - first) > width:
            cuts.append(_Cut(near, max(far, near + width), first, last, is_ground, face))
    return cuts


def _crossing(p: list[float], q: list[float]) -> tuple[float, float]:
    p, q = (p, q) if p[1] < q[1] else (q, p)  # Both triangles on an edge get the very same point.
    share = p[1] / (p[1] - q[1])
    return p[0] + share * (q[0] - p[0]), p[2] + share * (q[2] - p[2])
