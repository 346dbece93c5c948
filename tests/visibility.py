"""Shortest paths by brute force, sharing no code with navbake."""

import math

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra


def shortest_length(region: shapely.Geometry, start_xy, goal_xy) -> float:
    """The length of the shortest path inside a closed region of the plane, or inf when there is none.

    Parts that touch at one point are not joined. A hole that touches the outline at one point does let a path by.
    """
    ends = np.array([start_xy, goal_xy], float)
    # Lines that run along a wall must count as inside, whichever way their ends were rounded.
    slack = 1e-13 * np.abs(region.bounds).max() + 1e-9 * math.dist(region.bounds[:2], region.bounds[2:])
    lengths = [_within(part, ends, slack) for part in shapely.get_parts(region)]
    return min(lengths, default=math.inf)


def _within(part: shapely.Polygon, ends: np.ndarray, slack: float) -> float:
    if not shapely.dwithin(part, shapely.points(ends), slack).all():
        return math.inf
    if (ends[0] == ends[1]).all():
        return 0.0
    origin = ends[0]
    part = shapely.transform(part, lambda points: points - origin)
    nodes = np.unique(np.concatenate([ends - origin, _reflex_corners(part)]), axis=0)
    start, goal = (np.flatnonzero((nodes == end).all(axis=1))[0] for end in ends - origin)
    room = part.buffer(2 * slack, join_style="mitre")
    shapely.prepare(room)
    first, second = np.triu_indices(len(nodes), 1)
    seen = shapely.covers(room, shapely.linestrings(np.stack([nodes[first], nodes[second]], axis=1)))
    first, second = first[seen], second[seen]
    graph = np.full((len(nodes), len(nodes)), np.inf)
    graph[first, second] = np.linalg.norm(nodes[first] - nodes[second], axis=1)
    return float(dijkstra(np.ma.masked_invalid(graph), directed=False, indices=start)[goal])


def _reflex_corners(part: shapely.Polygon) -> np.ndarray:
    """The only places where a shortest path bends."""
    corners = []
    for ring in shapely.get_rings(shapely.orient_polygons(shapely.remove_repeated_points(part))):
        points = shapely.get_coordinates(ring)[:-1]
        before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
        corners.append(points[before[:, 0] * after[:, 1] < before[:, 1] * after[:, 0]])
    return np.concatenate(corners)
