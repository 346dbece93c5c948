"""Finds the neighbours of islands, and candidate lines: straight lines along which two islands might be joined."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import bounding_boxes, touching_box, touching_pairs
from navbake.geometry.vectors import cross, dot, minus, norm, row, set_row, xy
from navbake.geometry.vectors_numpy import (
    TINY,
    closest_on_segment,
    closest_on_segments,
    heights_at,
    intersect,
    length,
    right_normals,
)
from navbake.jit import kernel
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.select import xy_areas
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.surface.backend import backend_of

_MAX_LENGTH = 7.0
"""In clearances: the longest line between neighbouring islands."""
_SPACING = 1.5
"""In clearances, between samples of an outline. It is under the agent's width, so no opening falls between two."""
_FAR_SAMPLES, _FAR_LINES, _FAR_NEIGHBOURS = 48, 4, 3


class CandidateLines(NamedTuple):
    lines: Floats
    """(n, 2, 3)."""
    islands: Longs
    """(n, 2): the island at each end."""


class IslandOutlines:
    """The border edges and detail triangles of a mesh, each with its island."""

    def __init__(self, mesh: NavMesh) -> None:
        carved = backend_of(mesh).carved()
        data, islands = carved.data, carved.islands
        border = np.flatnonzero(data.corner_neighbour < 0)
        corners = np.stack([border, next_corners(data.corner_start)[border]], axis=1)
        self.edges: Floats = data.vertices[data.corner_vertex[corners]]
        self._polygons, self._detail_start = owners(data.corner_start)[border], data.detail_start
        self.edge_islands: Ints = islands[self._polygons]
        self.triangles, self.triangle_islands = data.detail_triangles, islands[owners(data.detail_start)]
        self.areas = np.bincount(islands, xy_areas(data))
        self.edge_boxes, self.triangle_boxes = bounding_boxes(self.edges), bounding_boxes(self.triangles)
        low, high = self.triangle_boxes[:, 2]
        firsts = data.detail_start[:-1]
        self._is_uneven = np.maximum.reduceat(high, firsts) > np.minimum.reduceat(low, firsts)

    def on_ground(self, points: Floats, edges: Longs) -> Floats:
        """Points on these edges, moved to the height of the detail mesh, which may bend along an edge."""
        first, last = self._detail_start[self._polygons[edges]], self._detail_start[self._polygons[edges] + 1]
        uneven = np.flatnonzero(self._is_uneven[self._polygons[edges]])
        owner, index = _group_indices((last - first)[uneven])
        owner = uneven[owner]
        inward = -1e-5 * (self.edges[edges, 1] - self.edges[edges, 0])[:, [1, 0, 2]] * (1, -1, 0)
        heights = heights_at((points + inward)[owner], self.triangles, first[owner] + index)
        moved, over = points.copy(), ~np.isnan(heights)
        moved[owner[over], 2] = heights[over]
        return moved

    def crosses_other_island(self, lines: Floats, islands: tuple[int, int], height: float) -> Flags:
        """Whether each line crosses the outline of a third island, within `height` above or below it."""
        line, edge = touching_pairs(bounding_boxes(lines, np.array([0, 0, height])), self.edge_boxes)
        meets = intersect(lines[line, 0], lines[line, 1], self.edges[edge, 0], self.edges[edge, 1])
        return np.bincount(line[meets & ~np.isin(self.edge_islands[edge], islands)], minlength=len(lines)) > 0

    def points(self, island: int) -> Floats:
        return np.asarray(self.edges[self.edge_islands == island, 0])


def _group_indices(counts: Longs) -> tuple[Longs, Longs]:
    """For groups of these sizes laid end to end: the group of each item, and its index within the group."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def near_lines(
    source: SourceGeometry, outlines: IslandOutlines, edges: Longs, max_samples: float = np.inf
) -> CandidateLines:
    """Lines from samples of these edges to the nearest point of each island nearby, and to the ground below a ledge."""
    directions = outlines.edges[edges, 1] - outlines.edges[edges, 0]
    spacing = max(_SPACING * source.clearance, float(length(directions).sum()) / max_samples)
    counts = np.ceil(length(directions) / spacing).astype(np.int64)
    owner, index = _group_indices(counts)
    points = outlines.edges[edges[owner], 0] + (index / counts[owner])[:, None] * directions[owner]
    points = outlines.on_ground(points, edges[owner])
    outward, own_islands = right_normals(directions)[owner], outlines.edge_islands[edges[owner]]
    parts = [find(source, outlines, points, outward, own_islands) for find in (_to_outlines, _below_ledges)]
    sample, ends, islands = map(np.concatenate, zip(*parts, strict=True))
    return CandidateLines(np.stack([points[sample], ends], axis=1), np.stack([own_islands[sample], islands], axis=1))


def _to_outlines(
    source: SourceGeometry, outlines: IslandOutlines, points: Floats, outward: Floats, own_islands: Ints
) -> tuple[Longs, Floats, Ints]:
    """The nearest point of each other island to each sample. Returns the samples, those points and their islands."""
    max_length = _MAX_LENGTH * source.clearance
    margin = np.array([0.6 * max_length, 0.6 * max_length, max_length + 2 * source.agent.height])
    sample, edge = touching_pairs(
        bounding_boxes((points + 0.4 * max_length * outward)[:, None], margin), outlines.edge_boxes
    )
    is_other = own_islands[sample] != outlines.edge_islands[edge]
    sample, edge = sample[is_other], edge[is_other]
    closest, distances = np.empty((len(edge), 3)), np.empty(len(edge))
    limits = 2 * source.epsilon, max_length, source.clearance, source.agent.climb
    _closest_on_edges(points, np.ascontiguousarray(outward), outlines.edges, sample, edge, limits, closest, distances)
    rows = np.flatnonzero(distances < np.inf)
    keys = sample[rows] * len(outlines.areas) + outlines.edge_islands[edge[rows]]
    order = np.lexsort((distances[rows], keys))
    rows = rows[order[np.diff(keys[order], prepend=-1) != 0]]
    return sample[rows], outlines.on_ground(closest[rows], edge[rows]), outlines.edge_islands[edge[rows]]


@kernel
def _closest_on_edges(
    points: Floats,
    outward: Floats,
    edges: Floats,
    sample: Longs,
    edge: Longs,
    limits: tuple[float, float, float, float],
    closest: Floats,
    distances: Floats,
) -> None:
    """For each pair of a sample and an edge, writes the edge's closest point and the distance there (xy plus height).

    The distance is infinite if the line is too short or too long, or if the two outlines do not face each other.
    """
    shortest, longest, clearance, climb = limits
    for pair in range(len(sample)):
        point, start, end = row(points, sample[pair]), row(edges[edge[pair]], 0), row(edges[edge[pair]], 1)
        nearest = closest_on_segment(point, start, end)
        run, rise = minus(xy(nearest), xy(point)), abs(nearest[2] - point[2])
        distance, ahead = norm(run), dot(run, xy(row(outward, sample[pair])))
        facing = ahead > 0.2 * distance and cross(run, minus(xy(end), xy(start))) < 0
        # Outlines that are close in plan but far apart in height are on floors that overlap.
        no_overlap = rise <= climb + distance or distance > clearance
        set_row(closest, pair, nearest)
        distances[pair] = distance + rise if facing and no_overlap and shortest < distance <= longest else np.inf


def _below_ledges(
    source: SourceGeometry, outlines: IslandOutlines, points: Floats, outward: Floats, own_islands: Ints
) -> tuple[Longs, Floats, Ints]:
    """The same for the ground just beyond and below each sample, since a floor has no outline under a balcony."""
    beyond = points + 2.2 * source.clearance * outward
    boxes = bounding_boxes(beyond[:, None])
    boxes[0, 2] = -np.inf
    sample, triangle = touching_pairs(boxes, outlines.triangle_boxes)
    heights = heights_at(beyond[sample], outlines.triangles, triangle)
    rows = np.flatnonzero(heights < points[sample, 2])
    rows = rows[np.lexsort((-heights[rows], sample[rows]))]
    rows = rows[np.diff(sample[rows], prepend=-1) != 0]
    rows = rows[outlines.triangle_islands[triangle[rows]] != own_islands[sample[rows]]]
    ends = np.column_stack([beyond[sample[rows], :2], heights[rows]])
    return sample[rows], ends, outlines.triangle_islands[triangle[rows]]


def far_lines(outlines: IslandOutlines, home: int, other: int) -> Floats:
    """(n, 2, 3): the shortest few lines between the outlines of two islands, however far apart."""
    ours, theirs = (np.flatnonzero(outlines.edge_islands == island) for island in (home, other))
    return np.concatenate([_shortest(outlines, ours, theirs), _shortest(outlines, theirs, ours)[:, ::-1]])


def _shortest(outlines: IslandOutlines, ours: Longs, theirs: Longs) -> Floats:
    """The shortest few lines from the ends and middles of our edges to theirs."""
    points, own_edges = np.concatenate([outlines.edges[ours].mean(axis=1), outlines.edges[ours, 0]]), np.tile(ours, 2)
    starts, ends = outlines.edges[theirs].transpose(1, 0, 2)
    gaps = np.linalg.norm(points - points.clip(starts.min(axis=0), starts.max(axis=0)), axis=1)
    nearest = np.argsort(gaps, kind="stable")[: 4 * _FAR_SAMPLES]
    nearest = nearest[:: len(nearest) // _FAR_SAMPLES + 1]
    points, own_edges = points[nearest], own_edges[nearest]
    closest = closest_on_segments(points[:, None], starts, ends)
    distances = np.linalg.norm(closest - points[:, None], axis=2)
    best = np.argsort((distances.min(axis=1) / (distances.min() + TINY)).round(3), kind="stable")[:_FAR_LINES]
    edges = distances[best].argmin(axis=1)
    first, last = (points[best], own_edges[best]), (closest[best, edges], theirs[edges])
    return np.stack([outlines.on_ground(*first), outlines.on_ground(*last)], axis=1)


def linked_islands(mesh: NavMesh) -> list[tuple[int, int]]:
    """The (from, to) islands of each usable link. A bidirectional link gives both pairs."""
    backend = backend_of(mesh)
    with backend.lock:
        tails, heads = backend.state().linked_islands()
    return sorted(set(zip(tails.tolist(), heads.tolist(), strict=True)))


def by_neighbour(candidates: CandidateLines, island: int) -> dict[int, Floats]:
    """The lines with an end on `island`, turned to start there, and grouped by the island at their other end."""
    parts = defaultdict(list)
    for end, order in ((0, 1), (1, -1)):
        rows = np.flatnonzero(candidates.islands[:, end] == island)
        others = candidates.islands[rows, 1 - end]
        for other in set(others.tolist()):
            parts[other].append(candidates.lines[rows[others == other], ::order])
    return {other: np.concatenate(parts[other]) for other in sorted(parts)}


class IslandNeighbours:
    """Finds candidate lines on demand, and keeps them."""

    def __init__(self, source: SourceGeometry, outlines: IslandOutlines) -> None:
        self._source, self._outlines = source, outlines
        self._sampled = np.zeros(len(outlines.edges), np.bool_)
        self._found = CandidateLines(np.empty((0, 2, 3)), np.empty((0, 2), np.int64))

    def of(self, island: int) -> dict[int, Floats]:
        """The island's lines, by neighbour. Nearby outlines are sampled too, since a drop is found only from above."""
        points, margin = self._outlines.points(island), np.array([8, 8, np.inf]) * self._source.clearance
        near = touching_box(self._outlines.edge_boxes, points.min(axis=0) - margin, points.max(axis=0) + margin)
        if len(wanted := near[~self._sampled[near]]):
            self._sampled[wanted] = True
            new = near_lines(self._source, self._outlines, wanted)
            self._found = CandidateLines._make(map(np.concatenate, zip(self._found, new, strict=True)))
        return by_neighbour(self._found, island)


def nearest_islands(outlines: IslandOutlines, island: int) -> list[int]:
    """The few islands that are closest to this one's bounding box, itself included."""
    points = outlines.points(island)
    low, high = points.min(axis=0)[:, None], points.max(axis=0)[:, None]
    gaps = np.maximum(np.maximum(outlines.edge_boxes[0] - high, low - outlines.edge_boxes[1]), 0)
    distances = np.full(len(outlines.areas), np.inf)
    np.minimum.at(distances, outlines.edge_islands, np.square(gaps).sum(axis=0))
    return list(np.argsort(distances, kind="stable")[: _FAR_NEIGHBOURS + 1].tolist())
