"""Straight lines from the outline of one island to another, along which they might be joined."""

from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats, Ints, Longs
from navbake.diagnosis.flat import boxes_round, dot, heights_at, length, nearest_on, rightward, touching
from navbake.diagnosis.scenery import Scenery
from navbake.mesh.select import plan_areas
from navbake.mesh.topology import next_corners, owners
from navbake.navmesh.navmesh import NavMesh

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
        carved = mesh._carved()
        data, islands = carved.data, carved.islands
        outer = np.flatnonzero(data.corner_neighbour < 0)
        corners = np.stack([outer, next_corners(data.corner_start)[outer]], axis=1)
        self.edges: Floats = data.vertices[data.corner_vertex[corners]]
        self.edge_islands: Ints = islands[owners(data.corner_start)[outer]]
        self.ground, self.ground_islands = data.ground, islands[owners(data.ground_start)]
        self.areas = np.bincount(islands, plan_areas(data))
        self.edge_boxes, self.ground_boxes = boxes_round(self.edges), boxes_round(self.ground)

    def points(self, island: int) -> Floats:
        return np.asarray(self.edges[self.edge_islands == island, 0])


def near_crossings(scenery: Scenery, shores: Shores, edges: Longs, most_samples: float = np.inf) -> Crossings:
    """From samples of these edges to the nearest point of each island in reach, and to the ground past a ledge."""
    runs = shores.edges[edges, 1] - shores.edges[edges, 0]
    spacing = max(_SPACING * scenery.clearance, float(length(runs).sum()) / most_samples)
    counts = np.ceil(length(runs) / spacing).astype(np.int64)
    row = np.repeat(np.arange(len(edges)), counts)
    shares = (np.arange(len(row)) - np.repeat(np.cumsum(counts) - counts, counts)) / counts[row]
    points = shores.edges[edges[row], 0] + shares[:, None] * runs[row]
    outward, homes = rightward(runs)[row], shores.edge_islands[edges[row]]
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
    starts, ends = shores.edges[edge, 0], shores.edges[edge, 1]
    feet = nearest_on(points[sample], starts, ends)
    runs = feet - points[sample]
    sizes = length(runs)
    facing = (dot(runs, outward[sample]) > 0.2 * sizes) & (dot(runs, rightward(ends - starts)) < 0)
    # Outlines that are closer than this at different heights are on floors that overlap.
    apart = (np.abs(runs[:, 2]) <= scenery.agent.climb + sizes) | (sizes > scenery.clearance)
    rows = np.flatnonzero(facing & apart & (sizes <= reach) & (sizes > 2 * scenery.touch))
    keys = sample[rows] * len(shores.areas) + shores.edge_islands[edge[rows]]
    order = np.lexsort((sizes[rows] + np.abs(runs[rows, 2]), keys))
    rows = rows[order[np.diff(keys[order], prepend=-1) != 0]]
    return sample[rows], feet[rows], shores.edge_islands[edge[rows]]


def _past_ledges(
    scenery: Scenery, shores: Shores, points: Floats, outward: Floats, homes: Ints
) -> tuple[Longs, Floats, Ints]:
    """The floor under a balcony has no outline there, so it is looked for straight down."""
    beyond = points + 2.2 * scenery.clearance * outward
    boxes = boxes_round(beyond[:, None])
    boxes[0, 2] = -np.inf
    sample, triangle = touching(boxes, shores.ground_boxes)
    heights = heights_at(beyond[sample], shores.ground[triangle])
    rows = np.flatnonzero(heights < points[sample, 2])
    rows = rows[np.lexsort((-heights[rows], sample[rows]))]
    rows = rows[np.diff(sample[rows], prepend=-1) != 0]
    rows = rows[shores.ground_islands[triangle[rows]] != homes[sample[rows]]]
    ends = np.column_stack([beyond[sample[rows], :2], heights[rows]])
    return sample[rows], ends, shores.ground_islands[triangle[rows]]


def far_crossings(shores: Shores, home: int, other: int) -> Floats:
    """(n, 2, 3): the shortest few lines between the outlines of two islands, however far apart."""
    ours, theirs = (shores.edges[shores.edge_islands == island] for island in (home, other))
    lines = np.concatenate([_shortest(ours, theirs), _shortest(theirs, ours)[:, ::-1]])
    return np.asarray(lines[np.argsort(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1))])


def _shortest(ours: Floats, theirs: Floats) -> Floats:
    points = np.concatenate([ours.mean(axis=1), ours[:, 0]])
    low, high = theirs.min(axis=(0, 1)), theirs.max(axis=(0, 1))
    nearest = np.argsort(np.linalg.norm(points - points.clip(low, high), axis=1), kind="stable")[: 4 * _FAR_SAMPLES]
    points = points[nearest[:: len(nearest) // _FAR_SAMPLES + 1]]
    feet = nearest_on(points[:, None], theirs[:, 0], theirs[:, 1])
    distances = np.linalg.norm(feet - points[:, None], axis=2)
    best = np.argsort(distances.min(axis=1).round(9), kind="stable")[:_FAR_CROSSINGS]
    return np.stack([points[best], feet[best, distances[best].argmin(axis=1)]], axis=1)
