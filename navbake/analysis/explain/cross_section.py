"""Cuts the level along upright planes."""

from bisect import bisect
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import Scenery
from navbake.geometry.aabb import boxes_round, touching
from navbake.geometry.vectors import cross, dot, lerp3, minus, minus3, norm, row, xy
from navbake.geometry.vectors_numpy import TINY
from navbake.jit import kernel
from navbake.support.arrays import Flags, Floats, Longs

Cut = tuple[float, float, int]
"""Two heights and a face: the ends of a surface over a stretch, or the bottom and top of an upright."""
_MOST_CROSSED = 12
"""With more surfaces than this over a stretch, it is not split where they pass through each other."""


class Sections(NamedTuple):
    """Where faces meet the planes through some lines, in order of line."""

    line: Longs
    face: Longs
    along: Floats
    """(n, 2): rising distances from the line's start. They may run past its ends."""
    heights: Floats
    """(n, 2)."""

    def of(self, line: int) -> "Sections":
        rows = slice(*self.line.searchsorted((line, line + 1)).tolist())
        return Sections(self.line[rows], self.face[rows], self.along[rows], self.heights[rows])

    def crossed(self, heights: Floats, lengths: Floats) -> Flags:
        """Whether level rays along each line, at (rays, lines) heights, meet a face."""
        first, last = self.heights.T[:, None] - heights[:, self.line]
        ray, cuts = np.nonzero(first * last < 0)
        (start, end), line = self.along[cuts].T, self.line[cuts]
        along = start + (end - start) * first[ray, cuts] / (first[ray, cuts] - last[ray, cuts])
        meets, crossed = (along > 0) & (along < lengths[line]), np.zeros(heights.shape, np.bool_)
        crossed[ray[meets], line[meets]] = True
        return crossed

    def likeness(self, scenery: Scenery) -> frozenset[float]:
        """Equal for two sections that have the same kinds of face at the same heights, however those are divided."""
        tilts = scenery.tilts[self.face]
        is_upright = np.abs(tilts - 90) < 1e-3
        heights = np.where(is_upright[:, None], scenery.boxes[:, 2, self.face].T, self.heights)
        kinds = np.rint(tilts * 100) + scenery.level.unwalkable[self.face] / 2
        return frozenset((np.rint(heights / scenery.touch) @ (np.pi * 1e4, np.e * 1e4) + kinds).tolist())


class Stretch(NamedTuple):
    """A part of a section in which no surface starts or ends."""

    start: float
    end: float
    surfaces: list[Cut]
    uprights: list[Cut]
    """Those at its start. Any that stand on each other are one."""


def cut(scenery: Scenery, lines: Floats) -> Sections:
    """Along (n, 2, 3) lines, as far over and under them as an agent could go."""
    boxes = boxes_round(lines, scenery.touch)
    boxes[0, 2] -= scenery.agent.height
    boxes[1, 2] += 2 * scenery.agent.height
    line, face = touching(boxes, scenery.boxes)
    along, heights = np.empty((2, len(line), 2))
    count = _cut(scenery.triangles, np.ascontiguousarray(lines), scenery.touch, line, face, along, heights)
    return Sections(line[:count], face[:count], along[:count], heights[:count])


@kernel
def _cut(
    triangles: Floats, lines: Floats, touch: float, line: Longs, face: Longs, along: Floats, heights: Floats
) -> int:
    """Moves the pairs of a line and a face that meet to the front, and writes where they do."""
    count, nudge = 0, touch / 7  # Off the round numbers that edges lie on.
    for pair in range(len(line)):
        start, triangle = row(lines[line[pair]], 0), triangles[face[pair]]
        run = minus(xy(row(lines[line[pair]], 1)), xy(start))
        way, origin = (run[0] / (norm(run) + TINY), run[1] / (norm(run) + TINY)), (start[0], start[1], 0.0)
        met, first, last = 0, (0.0, 0.0), (0.0, 0.0)
        for edge in range(3):
            a, b = minus3(row(triangle, edge), origin), minus3(row(triangle, (edge + 1) % 3), origin)
            here, there = cross(way, xy(a)) + nudge, cross(way, xy(b)) + nudge
            if (here > 0) != (there > 0):
                point = lerp3(a, b, here / (here - there))
                met, first, last = met + 1, last, (dot(xy(point), way), point[2])
        first, last = (last, first) if first[0] > last[0] else (first, last)
        if met and last[0] >= 0 and first[0] <= norm(run):
            line[count], face[count] = line[pair], face[pair]
            along[count, 0], heights[count, 0] = first
            along[count, 1], heights[count, 1] = last
            count += 1
    return count


def stretches(section: Sections, size: float, touch: float) -> Iterator[Stretch]:
    """The section along one line of this size, from its start."""
    places = [0.0]
    for place in np.sort(section.along, axis=None).tolist():
        if places[-1] + touch < place < size - touch:
            places.append(place)
    parts = [Stretch(start, end, [], []) for start, end in pairwise([*places, size])]
    places.append(size - touch)
    for (t0, t1), (z0, z1), face in zip(
        section.along.tolist(), section.heights.tolist(), section.face.tolist(), strict=True
    ):
        first, last = bisect(places, t0) - 1, bisect(places, t1) - 1
        if first == last:
            if 0 <= first < len(parts):
                parts[first].uprights.append((z0, z1, face) if z0 < z1 else (z1, z0, face))
            continue
        rate = (z1 - z0) / (t1 - t0)
        for start, end, surfaces, _ in parts[max(first, 0) : last]:
            surfaces.append((z0 + rate * max(start - t0, 0), z0 + rate * (min(end, t1) - t0), face))
    for part in parts:
        if len(part.uprights) > 1:
            part.uprights[:] = _stacked(part.uprights, touch)
        yield from _uncrossed(part, touch) if len(part.surfaces) > 1 else (part,)


def _stacked(uprights: list[Cut], touch: float) -> list[Cut]:
    stacks: list[Cut] = []
    for bottom, top, face in sorted(uprights):
        if not stacks or bottom > stacks[-1][1] + touch:
            stacks.append((bottom, top, face))
        elif top > stacks[-1][1]:
            lowest, height, named = stacks[-1]
            stacks[-1] = lowest, top, face if top - height > height - lowest else named
    return stacks


def _uncrossed(part: Stretch, touch: float) -> Iterator[Stretch]:
    shares = {
        (a0 - b0) / (a0 - b0 - a1 + b1)
        for (a0, a1, _), (b0, b1, _) in combinations(part.surfaces if len(part.surfaces) <= _MOST_CROSSED else (), 2)
        if (a0 - b0) * (a1 - b1) < 0 and min(abs(a0 - b0), abs(a1 - b1)) > touch
    }
    if not shares:
        yield part
        return
    size = part.end - part.start
    for low, high in pairwise([0.0, *sorted(shares), 1.0]):
        surfaces = [(z0 + (z1 - z0) * low, z0 + (z1 - z0) * high, face) for z0, z1, face in part.surfaces]
        yield Stretch(part.start + size * low, part.start + size * high, surfaces, [] if low else part.uprights)
