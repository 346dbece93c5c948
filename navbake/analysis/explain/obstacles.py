"""The footprints of a mesh's obstacles, as boundary segments."""

from typing import Any, NamedTuple

import numpy as np

from navbake.analysis.explain.nearby_boundary import NearbyBoundary
from navbake.geometry.aabb import bounding_boxes, touching_box
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, Up
from navbake.support.arrays import Floats
from navbake.surface.handles import Obstacle

_CYLINDER_SIDES = 64


class _Footprint(NamedTuple):
    edges: Floats
    """(n, 2, 3), at height 0."""
    polygon: Any
    corners: Floats
    """The lowest and highest corner of the obstacle's box."""


class ObstacleFootprints:
    """The enabled obstacles. Each is known by its index in `mesh.obstacles.all()`."""

    def __init__(self, mesh: NavMesh | None) -> None:
        self.handles = mesh.obstacles.all() if mesh else []
        self._footprints = [
            (index, _footprint(handle, mesh.up)) for index, handle in enumerate(self.handles) if mesh and handle.enabled
        ]
        self._boxes = bounding_boxes(np.reshape([each.corners for _, each in self._footprints], (-1, 2, 3)))

    def name(self, index: int) -> str:
        return self.handles[index].name or ""

    def near(self, line: Floats, agent: Agent, radius: float) -> dict[int, float]:
        """The xy distance to each obstacle within `radius` of the line, at the agent's height; 0 if they meet."""
        distances = {index: _distance(each.polygon, line) for index, each in self._overlapping(line, agent, radius)}
        return {index: distance for index, distance in distances.items() if distance <= radius}

    def added_to(self, boundary: NearbyBoundary, line: Floats, agent: Agent, radius: float) -> NearbyBoundary:
        """The boundary plus the edges of the obstacles near the line. Their face is `~index`, which is negative."""
        near = self._overlapping(line, agent, radius)
        segments = np.concatenate([boundary.segments, *(each.edges for _, each in near)])
        faces = np.concatenate([boundary.faces, *([~index] * len(each.edges) for index, each in near)])
        return NearbyBoundary(segments, faces, np.pad(boundary.is_ledge, (0, len(faces) - len(boundary.faces))))

    def _overlapping(self, line: Floats, agent: Agent, radius: float) -> list[tuple[int, _Footprint]]:
        if not self._footprints:
            return []
        low = line.min(axis=0) - np.array([radius, radius, 0])
        high = line.max(axis=0) + np.array([radius, radius, agent.height])
        return [self._footprints[row] for row in touching_box(self._boxes, low, high)]


def _footprint(obstacle: Obstacle, up: Up) -> _Footprint:
    import shapely  # A mesh with no obstacles can do without it.

    from navbake.surface.solids import solid_of

    solid = solid_of(obstacle, up, _CYLINDER_SIDES)
    sides, polygon = solid.sides(), shapely.Polygon(solid.rings[0], solid.rings[1:])
    return _Footprint(sides[:, :2] * (1, 1, 0), polygon, np.array([sides.min(axis=(0, 1)), sides.max(axis=(0, 1))]))


def _distance(polygon: Any, line: Floats) -> float:
    """The xy distance from a line to a footprint; 0 if it crosses an edge or lies inside."""
    import shapely

    return float(polygon.distance(shapely.multipoints(line[:, :2]).convex_hull))
