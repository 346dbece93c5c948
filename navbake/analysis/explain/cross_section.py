"""Cross-sections of the level: the segments in which its triangles meet the vertical plane through a line."""

from bisect import bisect
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.vectors import cross, dot, lerp3, minus, minus3, norm, row, xy
from navbake.geometry.vectors_numpy import TINY, heights_at
from navbake.jit import kernel
from navbake.support.arrays import Flags, Floats, Longs

FaceCut = tuple[float, float, int]
"""Two heights and a face: a surface's heights at both ends of an interval, or a vertical face's bottom and top."""
_MAX_SURFACES = 12
"""An interval with more surfaces than this is not split where they cross each other."""
_WALL_NOISE = 40.0
"""Degrees by which the faces of a rough wall may lean."""
_VERTICAL = np.array([0.0, 0.0, np.inf])
_RAY_OFFSET = np.array([0.13, 0.07, 0.0])
"""In epsilons: shifts a vertical ray off the edges that lie on round coordinates."""


class CrossSections(NamedTuple):
    """One row for each segment in which a face meets the plane of a line, sorted by line."""

    line: Longs
    face: Longs
    along: Floats
    """(n, 2): the xy distances of the segment's ends from the line's start, rising. They may lie beyond the line."""
    heights: Floats
    """(n, 2): the heights of those ends."""

    def of(self, line: int) -> "CrossSections":
        rows = slice(*self.line.searchsorted((line, line + 1)).tolist())
        return CrossSections(self.line[rows], self.face[rows], self.along[rows], self.heights[rows])

    def crossings(self, heights: Floats) -> tuple[Longs, Longs, Floats]:
        """Where horizontal rays meet the segments: the ray, the row, and the distance. `heights` is (rays, lines)."""
        first, last = self.heights.T[:, None] - heights[:, self.line]
        ray, rows = np.nonzero(first * last < 0)
        start, end = self.along[rows].T
        return ray, rows, start + (end - start) * first[ray, rows] / (first[ray, rows] - last[ray, rows])

    def rays_hit(self, heights: Floats, lengths: Floats) -> Flags:
        """Whether each horizontal ray along a line meets a face. `heights` and the result are (rays, lines)."""
        ray, rows, along = self.crossings(heights)
        line = self.line[rows]
        meets, hit = (along > 0) & (along < lengths[line]), np.zeros(heights.shape, np.bool_)
        hit[ray[meets], line[meets]] = True
        return hit

    def signature(self, source: SourceGeometry) -> frozenset[object]:
        """Equal for two sections that have the same kinds of face at the same heights, however those are divided."""
        tilts = source.tilts[self.face]
        is_vertical = np.abs(tilts - 90) < 1e-3
        heights = np.where(is_vertical[:, None], source.boxes[:, 2, self.face].T, self.heights)
        keys = np.rint([*(heights.T / source.epsilon), tilts * 100]).astype(np.int64).tolist()
        return frozenset(zip(*keys, source.unwalkable[self.face].tolist(), strict=True))


class SectionInterval(NamedTuple):
    """A part of a cross-section, by distance along its line, in which no surface starts or ends."""

    start: float
    end: float
    surfaces: list[FaceCut]
    verticals: list[FaceCut]
    """The vertical faces at its start. Those that are stacked on each other are merged."""


def cross_sections(source: SourceGeometry, lines: Floats) -> CrossSections:
    """The cross-sections along (n, 2, 3) lines, from one agent height below each to two above."""
    boxes = bounding_boxes(lines, source.epsilon)
    boxes[0, 2] -= source.agent.height
    boxes[1, 2] += 2 * source.agent.height
    line, face = touching_pairs(boxes, source.boxes)
    along, heights = np.empty((2, len(line), 2))
    count = _intersect_planes(source.triangles, np.ascontiguousarray(lines), source.epsilon, line, face, along, heights)
    return CrossSections(line[:count], face[:count], along[:count], heights[:count])


@kernel
def _intersect_planes(
    triangles: Floats, lines: Floats, epsilon: float, line: Longs, face: Longs, along: Floats, heights: Floats
) -> int:
    """Intersects the triangle of each (line, face) pair with the line's vertical plane, and returns how many meet.

    Those pairs are compacted to the front of `line` and `face`, and their segments written to `along` and `heights`.
    """
    count, nudge = 0, epsilon / 7  # Shifts the plane off the round coordinates that edges lie on.
    for pair in range(len(line)):
        start, triangle = row(lines[line[pair]], 0), triangles[face[pair]]
        run = minus(xy(row(lines[line[pair]], 1)), xy(start))
        direction, origin = (run[0] / (norm(run) + TINY), run[1] / (norm(run) + TINY)), (start[0], start[1], 0.0)
        met, first, last = 0, (0.0, 0.0), (0.0, 0.0)
        for edge in range(3):
            a, b = minus3(row(triangle, edge), origin), minus3(row(triangle, (edge + 1) % 3), origin)
            here, there = cross(direction, xy(a)) + nudge, cross(direction, xy(b)) + nudge
            if (here > 0) != (there > 0):
                point = lerp3(a, b, here / (here - there))
                met, first, last = met + 1, last, (dot(xy(point), direction), point[2])
        first, last = (last, first) if first[0] > last[0] else (first, last)
        if met and last[0] >= 0 and first[0] <= norm(run):
            line[count], face[count] = line[pair], face[pair]
            along[count, 0], heights[count, 0] = first
            along[count, 1], heights[count, 1] = last
            count += 1
    return count


def with_upright_walls(source: SourceGeometry, section: CrossSections) -> CrossSections:
    """The section of one line, with each rough wall or riser squeezed into one vertical, so that no bump overhangs."""
    is_wall = (np.abs(source.tilts[section.face] - 90) < _WALL_NOISE) & ~source.is_retilted[section.face]
    if not is_wall.any():
        return section
    starts, ends = np.sort(section.along[is_wall], axis=0).T
    is_apart = starts[1:] > ends[:-1] + source.settings.roughness
    starts, ends = starts[np.append(True, is_apart)], ends[np.append(is_apart, True)]
    wall = np.maximum(starts.searchsorted(section.along, "right") - 1, 0)
    is_within = (starts[wall] <= section.along) & (section.along <= ends[wall])
    return section._replace(along=np.where(is_within, (starts + ends)[wall] / 2, section.along))


def column_at(source: SourceGeometry, point: Floats) -> tuple[Longs, Floats]:
    """The faces over and under a point, and their heights there, rising."""
    faces = source.faces_in_box(point - _VERTICAL, point + _VERTICAL)
    heights = heights_at(np.tile(point + _RAY_OFFSET * source.epsilon, (len(faces), 1)), source.triangles, faces)
    order = np.argsort(heights)[: np.count_nonzero(~np.isnan(heights))]
    if (copies := faces[order] >= len(source.level.faces)).any():  # A step stands in for the face that it is on.
        order = order[~np.isin(faces[order], source.rows[faces[order][copies]])]
    return faces[order], heights[order]


def section_intervals(section: CrossSections, length: float, epsilon: float) -> Iterator[SectionInterval]:
    """Splits the cross-section of one line into intervals, in order from its start."""
    breaks = [0.0]
    for distance in np.sort(section.along, axis=None).tolist():
        if breaks[-1] + epsilon < distance < length - epsilon:
            breaks.append(distance)
    parts = [SectionInterval(start, end, [], []) for start, end in pairwise([*breaks, length])]
    breaks.append(length - epsilon)
    cuts = zip(section.along.tolist(), section.heights.tolist(), section.face.tolist(), strict=True)
    for (t0, t1), (z0, z1), face in cuts:
        first, last = bisect(breaks, t0) - 1, bisect(breaks, t1) - 1
        if first == last:
            if 0 <= first < len(parts):
                parts[first].verticals.append((z0, z1, face) if z0 < z1 else (z1, z0, face))
            continue
        gradient = (z1 - z0) / (t1 - t0)
        for start, end, surfaces, _ in parts[max(first, 0) : last]:
            surfaces.append((z0 + gradient * max(start - t0, 0), z0 + gradient * (min(end, t1) - t0), face))
    for part in parts:
        if len(part.verticals) > 1:
            part.verticals[:] = _stacked(part.verticals, epsilon)
        yield from _split_at_crossings(part, epsilon) if len(part.surfaces) > 1 else (part,)


def _stacked(verticals: list[FaceCut], epsilon: float) -> list[FaceCut]:
    """Merges vertical faces that touch or overlap in height. Each stack is named by its taller part."""
    stacks: list[FaceCut] = []
    for bottom, top, face in sorted(verticals):
        if not stacks or bottom > stacks[-1][1] + epsilon:
            stacks.append((bottom, top, face))
        elif top > stacks[-1][1]:
            lowest, height, named = stacks[-1]
            stacks[-1] = lowest, top, face if top - height > height - lowest else named
    return stacks


def _split_at_crossings(part: SectionInterval, epsilon: float) -> Iterator[SectionInterval]:
    """Splits an interval where two surfaces cross, so that their order in height is fixed within each part."""
    splits = {
        (a0 - b0) / (a0 - b0 - a1 + b1)
        for (a0, a1, _), (b0, b1, _) in combinations(part.surfaces if len(part.surfaces) <= _MAX_SURFACES else (), 2)
        if (a0 - b0) * (a1 - b1) < 0 and min(abs(a0 - b0), abs(a1 - b1)) > epsilon
    }
    if not splits:
        yield part
        return
    length = part.end - part.start
    for low, high in pairwise([0.0, *sorted(splits), 1.0]):
        surfaces = [(z0 + (z1 - z0) * low, z0 + (z1 - z0) * high, face) for z0, z1, face in part.surfaces]
        verticals = [] if low else part.verticals
        yield SectionInterval(part.start + length * low, part.start + length * high, surfaces, verticals)
