"""Straight lines from the outline of one island to another, along which they might be joined."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import Scenery
from navbake.geometry.aabb import boxes_round, touching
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
from navbake.polymesh.select import plan_areas
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.surface.backend import backend_of

_REACH = 7.0
"""In clearances: the longest crossing that is tried from every part of an outline."""
_SPACING = 1.5
"""In clearances: under the agent's width, so that no opening falls between two samples."""
_FAR_SAMPLES, _FAR_CROSSINGS = 48, 4


class Crossings(NamedTuple):
    lines: Floats
    """(n, 2, 3)."""
    islands: Longs
    """(n, 2): the island at each end."""


class Shores:
    """The islands of a mesh, and their outlines."""

    def __init__(self, mesh: NavMesh) -> None:
        carved = backend_of(mesh).carved()
        data, islands = carved.data, carved.islands
        outer = np.flatnonzero(data.corner_neighbour < 0)
        corners = np.stack([outer, next_corners(data.corner_start)[outer]], axis=1)
        self.edges: Floats = data.vertices[data.corner_vertex[corners]]
        self._polygons, self._ground_start = owners(data.corner_start)[outer], data.detail_start
        self.edge_islands: Ints = islands[self._polygons]
        self.ground, self.ground_islands = data.detail_triangles, islands[owners(data.detail_start)]
        self.areas = np.bincount(islands, plan_areas(data))
        self.edge_boxes, self.ground_boxes = boxes_round(self.edges), boxes_round(self.ground)
        low, high = self.ground_boxes[:, 2]
        self._is_uneven = np.maximum.reduceat(high, data.detail_start[:-1]) > np.minimum.reduceat(
            low, data.detail_start[:-1]
        )

    def draped(self, points: Floats, edges: Longs) -> Floats:
        """Points on these edges, at the height of the ground, which may bend along an edge."""
        first, last = self._ground_start[self._polygons[edges]], self._ground_start[self._polygons[edges] + 1]
        uneven = np.flatnonzero(self._is_uneven[self._polygons[edges]])
        owner, place = _runs((last - first)[uneven])
        owner = uneven[owner]
        inward = -1e-5 * (self.edges[edges, 1] - self.edges[edges, 0])[:, [1, 0, 2]] * (1, -1, 0)
        heights = heights_at((points + inward)[owner], self.ground, first[owner] + place)
        draped, over = points.copy(), ~np.isnan(heights)
        draped[owner[over], 2] = heights[over]
        return draped

    def crossed(self, lines: Floats, islands: tuple[int, int], height: float) -> Flags:
        """Whether each line passes over some other island than these, within a height of it."""
        line, edge = touching(boxes_round(lines, np.array([0, 0, height])), self.edge_boxes)
        meets = intersect(lines[line, 0], lines[line, 1], self.edges[edge, 0], self.edges[edge, 1])
        return np.bincount(line[meets & ~np.isin(self.edge_islands[edge], islands)], minlength=len(lines)) > 0

    def points(self, island: int) -> Floats:
        return np.asarray(self.edges[self.edge_islands == island, 0])


def _runs(counts: Longs) -> tuple[Longs, Longs]:
    """For runs of these lengths laid end to end, the run of each item and its place in it."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def near_crossings(scenery: Scenery, shores: Shores, edges: Longs, most_samples: float = np.inf) -> Crossings:
    """From samples of these edges to the nearest point of each island in reach, and to the ground past a ledge."""
    runs = shores.edges[edges, 1] - shores.edges[edges, 0]
    spacing = max(_SPACING * scenery.clearance, float(length(runs).sum()) / most_samples)
    counts = np.ceil(length(runs) / spacing).astype(np.int64)
    owner, place = _runs(counts)
    points = shores.draped(shores.edges[edges[owner], 0] + (place / counts[owner])[:, None] * runs[owner], edges[owner])
    outward, homes = right_normals(runs)[owner], shores.edge_islands[edges[owner]]
    parts = [find(scenery, shores, points, outward, homes) for find in (_to_outlines, _past_ledges)]
    sample, ends, islands = map(np.concatenate, zip(*parts, strict=True))
    return Crossings(np.stack([points[sample], ends], axis=1), np.stack([homes[sample], islands], axis=1))


def _to_outlines(
    scenery: Scenery, shores: Shores, points: Floats, outward: Floats, homes: Ints
) -> tuple[Longs, Floats, Ints]:
    reach = _REACH * scenery.clearance
    margin = np.array([0.6 * reach, 0.6 * reach, reach + 2 * scenery.agent.height])
    sample, edge = touching(boxes_round((points + 0.4 * reach * outward)[:, None], margin), shores.edge_boxes)
    abroad = homes[sample] != shores.edge_islands[edge]
    sample, edge = sample[abroad], edge[abroad]
    feet, costs = np.empty((len(edge), 3)), np.empty(len(edge))
    limits = 2 * scenery.touch, reach, scenery.clearance, scenery.agent.climb
    _rate_feet(points, np.ascontiguousarray(outward), shores.edges, sample, edge, limits, feet, costs)
    rows = np.flatnonzero(costs < np.inf)
    keys = sample[rows] * len(shores.areas) + shores.edge_islands[edge[rows]]
    order = np.lexsort((costs[rows], keys))
    rows = rows[order[np.diff(keys[order], prepend=-1) != 0]]
    return sample[rows], shores.draped(feet[rows], edge[rows]), shores.edge_islands[edge[rows]]


@kernel
def _rate_feet(
    points: Floats,
    outward: Floats,
    edges: Floats,
    sample: Longs,
    edge: Longs,
    limits: tuple[float, float, float, float],
    feet: Floats,
    costs: Floats,
) -> None:
    """For each sample and its edge, the edge's nearest point and the way there; infinite if that is no crossing."""
    shortest, longest, clearance, climb = limits
    for pair in range(len(sample)):
        point, start, end = row(points, sample[pair]), row(edges[edge[pair]], 0), row(edges[edge[pair]], 1)
        foot = closest_on_segment(point, start, end)
        run, rise = minus(xy(foot), xy(point)), abs(foot[2] - point[2])
        size, ahead = norm(run), dot(run, xy(row(outward, sample[pair])))
        facing = ahead > 0.2 * size and cross(run, minus(xy(end), xy(start))) < 0
        # Outlines that are closer than this at different heights are on floors that overlap.
        apart = rise <= climb + size or size > clearance
        set_row(feet, pair, foot)
        costs[pair] = size + rise if facing and apart and shortest < size <= longest else np.inf


def _past_ledges(
    scenery: Scenery, shores: Shores, points: Floats, outward: Floats, homes: Ints
) -> tuple[Longs, Floats, Ints]:
    """The floor under a balcony has no outline there, so it is looked for straight down."""
    beyond = points + 2.2 * scenery.clearance * outward
    boxes = boxes_round(beyond[:, None])
    boxes[0, 2] = -np.inf
    sample, triangle = touching(boxes, shores.ground_boxes)
    heights = heights_at(beyond[sample], shores.ground, triangle)
    rows = np.flatnonzero(heights < points[sample, 2])
    rows = rows[np.lexsort((-heights[rows], sample[rows]))]
    rows = rows[np.diff(sample[rows], prepend=-1) != 0]
    rows = rows[shores.ground_islands[triangle[rows]] != homes[sample[rows]]]
    ends = np.column_stack([beyond[sample[rows], :2], heights[rows]])
    return sample[rows], ends, shores.ground_islands[triangle[rows]]


def far_crossings(shores: Shores, home: int, other: int) -> Floats:
    """(n, 2, 3): the shortest few lines between the outlines of two islands, however far apart."""
    ours, theirs = (np.flatnonzero(shores.edge_islands == island) for island in (home, other))
    return np.concatenate([_shortest(shores, ours, theirs), _shortest(shores, theirs, ours)[:, ::-1]])


def _shortest(shores: Shores, ours: Longs, theirs: Longs) -> Floats:
    points, homes = np.concatenate([shores.edges[ours].mean(axis=1), shores.edges[ours, 0]]), np.tile(ours, 2)
    starts, ends = shores.edges[theirs].transpose(1, 0, 2)
    gaps = np.linalg.norm(points - points.clip(starts.min(axis=0), starts.max(axis=0)), axis=1)
    nearest = np.argsort(gaps, kind="stable")[: 4 * _FAR_SAMPLES]
    nearest = nearest[:: len(nearest) // _FAR_SAMPLES + 1]
    points, homes = points[nearest], homes[nearest]
    feet = closest_on_segments(points[:, None], starts, ends)
    distances = np.linalg.norm(feet - points[:, None], axis=2)
    best = np.argsort((distances.min(axis=1) / (distances.min() + TINY)).round(3), kind="stable")[:_FAR_CROSSINGS]
    edges = distances[best].argmin(axis=1)
    return np.stack([shores.draped(points[best], homes[best]), shores.draped(feet[best, edges], theirs[edges])], axis=1)
