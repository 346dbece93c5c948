"""Shortest paths between the houses of a town, on a visibility graph that shares no code with navbake's search."""

import math

import numpy as np
import shapely

import navbake as nb
from navbake.support.arrays import Floats

_SLACK = 1e-7
"""A line along a wall must count as clear, whichever way its ends were rounded."""
_PROBES = np.split(np.arange(5.0, 1000, 5), [8, 32])
"""Distances along a line, in three rounds: most lines meet a house soon."""


class Streets:
    """Level ground with a convex rim, less the convex hull of each house. No coordinate is negative.

    A path between points outside the hulls gains nothing by entering one, so long as no two overlap.
    """

    def __init__(self, hulls: np.ndarray) -> None:
        self._walls, cores = (
            shapely.multipolygons(shapely.buffer(hulls, -depth, join_style="mitre")) for depth in (_SLACK, 0.71)
        )
        shapely.prepare([self._walls, cores])
        x, y = np.ogrid[: int(cores.bounds[2]) + 2, : int(cores.bounds[3]) + 2]
        self._is_solid = shapely.contains_xy(cores, x + 0.5, y + 0.5)  # Square metres that lie wholly in a hull.
        # Each corner is a complex number, with the directions of the edges to its two neighbours.
        outlines = [shapely.get_coordinates(hull)[:-1] @ (1, 1j) for hull in hulls]
        self._corners = np.concatenate(outlines)
        edges = np.array([np.concatenate([np.roll(each, step) - each for each in outlines]) for step in (1, -1)])
        self._edges = edges / np.abs(edges)

    def shortest(self, start: Floats, goal: Floats, most: float) -> float:
        """The length in plan, by A*; inf if it is over `most`. Only corners that so short a path can reach count."""
        first, last = complex(*start[::2]), complex(*goal[::2])
        near = np.abs(self._corners - first) + np.abs(self._corners - last) <= most
        nodes = np.concatenate([[first, last], self._corners[near]])
        edges = np.concatenate([np.zeros((2, 2)), self._edges[:, near]], axis=1)
        rest, walked, bounds = np.abs(nodes - last), np.full(len(nodes), math.inf), np.full(len(nodes), math.inf)
        walked[0] = bounds[0] = 0
        while np.isfinite(bounds[here := int(bounds.argmin())]) and here != 1:
            bounds[here] = math.inf
            lines = nodes - nodes[here]
            others = np.flatnonzero(_grazes(lines, *edges[:, here]))
            others = others[_grazes(lines[others], edges[0, others], edges[1, others])]
            lengths = walked[here] + np.abs(lines[others])
            others = self._seen(nodes, here, others[(lengths < walked[others]) & (lengths + rest[others] <= most)])
            walked[others] = walked[here] + np.abs(lines[others])
            bounds[others] = walked[others] + rest[others]
        return float(walked[1])

    def _seen(self, nodes: np.ndarray, here: int, others: np.ndarray) -> np.ndarray:
        """Probes along each line rule out most, for a small part of what the exact test costs."""
        for distances in _PROBES:
            lines = nodes[others, None] - nodes[here]
            probes = nodes[here] + lines * np.minimum(distances / np.abs(lines), 1)
            x, y = probes.real.astype(int), probes.imag.astype(int)
            cells = np.ravel_multi_index((x, y), self._is_solid.shape, "clip")
            others = others[~self._is_solid.ravel()[cells].any(axis=1)]
        ends = np.stack([np.full(len(others), nodes[here]), nodes[others]], axis=1)
        return others[~shapely.intersects(self._walls, shapely.linestrings(ends.real, ends.imag))]


def hulls_of(mesh: nb.NavMesh) -> np.ndarray:
    """Of the holes in the ground at height 0."""
    vertices = mesh.vertices
    rings = (vertices[polygon] for polygon in mesh.polygons)
    ground = shapely.union_all([shapely.Polygon(ring[:, ::2]) for ring in rings if ring[:, 1].min() < 0.1])
    holes = shapely.get_rings(max(shapely.get_parts(ground), key=shapely.area))[1:]
    return np.asarray(shapely.get_parts(shapely.union_all(shapely.convex_hull(holes))))


def _grazes(lines: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Whether each line has both edges of a corner on one side. A shortest path bends at no other."""
    return np.asarray((lines * before.conj()).imag * (lines * after.conj()).imag > -_SLACK)


def worst_excess(mesh: nb.NavMesh, starts: Floats, goals: Floats, lengths: Floats) -> float:
    """The most by which a length exceeds the shortest. It is inf if one is shorter than any path can be."""
    streets = Streets(hulls_of(mesh))
    least = np.array([streets.shortest(*each) for each in zip(starts, goals, lengths + _SLACK, strict=True)])
    return float(np.abs(lengths - least).max())
