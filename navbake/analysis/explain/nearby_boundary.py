"""The boundary segments (walls and ledges) beside a short line on the ground, exact in plan.

It applies the baker's rules to the source triangles directly, with heights taken from the ground along the line.
"""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.ledge_edges import ledge_parts
from navbake.analysis.explain.source_geometry import SourceGeometry, max_slope
from navbake.baker.config import STEEP_SLOPE
from navbake.geometry.aabb import bounding_boxes, touching_box
from navbake.geometry.vectors_numpy import TINY, dot, doubled_areas, right_normals
from navbake.settings import Agent
from navbake.support.arrays import Floats, Longs

_NEXT = [1, 2, 0]


class NearbyBoundary(NamedTuple):
    segments: Floats
    """(n, 2, 3)."""
    faces: Longs


def boundary_near(source: SourceGeometry, agent: Agent, line: Floats, radius: float) -> NearbyBoundary:
    """The walls and ledges that stop this agent within `radius` of the line."""
    low = line.min(axis=0) - np.array([radius, radius, agent.climb + radius])
    high = line.max(axis=0) + np.array([radius, radius, agent.height])
    faces = source.faces_in_box(low - source.max_gap, high + source.max_gap)
    triangles, run = source.triangles[faces], line[1] - line[0]
    heights = triangles[..., 2] - line[0, 2] - dot(triangles - line[0], run) * run[2] / (dot(run, run) + TINY)
    unwalkable, tilts = source.level.unwalkable[faces], source.tilts[faces]
    is_ground = (tilts <= max_slope(agent)) & ~unwalkable
    climb, height = agent.climb + 2 * source.epsilon, agent.height - 2 * source.epsilon
    # Unwalkable faces and steep slopes block from their foot, and other faces only from the climb up.
    is_steep = (tilts < STEEP_SLOPE) & (heights.max(axis=1) > climb)
    blocks_from = np.where(unwalkable | is_steep, 4 * source.epsilon, climb)
    is_wall = ~is_ground & (heights.max(axis=1) > blocks_from) & (heights.min(axis=1) < height)
    walls, wall_rows = _slab_outlines(triangles[is_wall], heights[is_wall], blocks_from[is_wall, None], height)

    edges, rows = _clipped_edges(triangles[is_ground], heights[is_ground], np.array(-climb - source.max_gap), height)
    chosen = _unshared(edges, source.epsilon, touching_box(bounding_boxes(edges), low, high))
    floors = triangles[is_ground]
    outward = right_normals(edges[chosen, 1] - edges[chosen, 0]) * np.sign(doubled_areas(floors))[rows[chosen], None]
    ledges, ledge_rows = ledge_parts(edges[chosen], np.ascontiguousarray(outward), floors, climb, source.max_gap)
    owners = faces[is_wall][wall_rows], faces[is_ground][rows[chosen][ledge_rows]]
    return NearbyBoundary(np.concatenate([walls, ledges]), np.concatenate(owners))


def _slab_outlines(triangles: Floats, heights: Floats, low: Floats, high: float) -> tuple[Floats, Longs]:
    """The outline of each triangle's part between two heights above the ground: its segments, and their triangles."""
    parts = [_clipped_edges(triangles, heights, low, high)]
    for above in heights - low, heights - high:
        row, edge = np.nonzero((above > 0) != (above[:, _NEXT] > 0))
        here, there, start = above[row, edge], above[row, (edge + 1) % 3], triangles[row, edge]
        points = start + (triangles[row, (edge + 1) % 3] - start) * (here / (here - there))[:, None]
        parts.append((points.reshape(-1, 2, 3), row[::2]))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _clipped_edges(triangles: Floats, heights: Floats, low: Floats, high: float) -> tuple[Floats, Longs]:
    """The triangles' own edges, clipped to between two heights above the ground, and the triangle of each."""
    rises = heights[:, _NEXT] - heights
    rises = np.where(np.abs(rises) < 1e-30, 1e-30, rises)
    enter, leave = (low - heights) / rises, (high - heights) / rises
    first, last = np.maximum(np.minimum(enter, leave), 0), np.minimum(np.maximum(enter, leave), 1)
    row, edge = np.nonzero(first < last)
    start, t = triangles[row, edge], np.stack([first[row, edge], last[row, edge]], axis=1)
    return start[:, None] + t[..., None] * (triangles[row, (edge + 1) % 3] - start)[:, None], row


def _unshared(edges: Floats, epsilon: float, chosen: Longs) -> Longs:
    """Those of the chosen edges that have no twin: no other edge with the same ends, reversed."""
    if not len(chosen):
        return chosen
    keys = np.rint((edges[chosen] - edges[chosen[0], 0]) / epsilon) @ (1.0, np.pi * 1e3, np.e * 1e6)  # Hashes.
    present = set(map(tuple, keys.tolist()))
    return chosen[[(end, start) not in present for start, end in keys.tolist()]]
