"""The footprints of a mesh's obstacles, as boundary segments."""

import numpy as np

from navbake.analysis.explain.nearby_boundary import NearbyBoundary
from navbake.geometry.aabb import bounding_boxes, touching_box
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent
from navbake.support.arrays import Floats

_CYLINDER_SIDES = 64


class ObstacleFootprints:
    """The enabled obstacles. Each is known by its index in `mesh.obstacles.all()`."""

    def __init__(self, mesh: NavMesh | None) -> None:
        self.handles = mesh.obstacles.all() if mesh else []
        self._footprints: list[tuple[int, Floats]] = []
        corners = []
        for index, handle in enumerate(self.handles):
            if mesh and handle.enabled:
                from navbake.surface.solids import solid_of  # It loads shapely.

                sides = solid_of(handle, mesh.up, _CYLINDER_SIDES).sides()
                self._footprints.append((index, sides[:, :2] * (1, 1, 0)))
                corners.append([sides.min(axis=(0, 1)), sides.max(axis=(0, 1))])
        self._boxes = bounding_boxes(np.reshape(corners, (-1, 2, 3)))

    def name(self, index: int) -> str:
        return self.handles[index].name or ""

    def near(self, line: Floats, agent: Agent, radius: float) -> dict[int, float]:
        """The xy distance to each obstacle within `radius` of the line, at the agent's height; 0 if they meet."""
        distances = {index: _distance(edges, line) for index, edges in self._overlapping(line, agent, radius)}
        return {index: distance for index, distance in distances.items() if distance <= radius}

    def added_to(self, boundary: NearbyBoundary, line: Floats, agent: Agent, radius: float) -> NearbyBoundary:
        """The boundary plus the edges of the obstacles near the line. Their face is `~index`, which is negative."""
        near = self._overlapping(line, agent, radius)
        segments = np.concatenate([boundary.segments, *(edges for _, edges in near)])
        faces = np.concatenate([boundary.faces, *([~index] * len(edges) for index, edges in near)])
        return NearbyBoundary(segments, faces, np.pad(boundary.is_ledge, (0, len(faces) - len(boundary.faces))))

    def _overlapping(self, line: Floats, agent: Agent, radius: float) -> list[tuple[int, Floats]]:
        if not self._footprints:
            return []
        low = line.min(axis=0) - np.array([radius, radius, 0])
        high = line.max(axis=0) + np.array([radius, radius, agent.height])
        return [self._footprints[row] for row in touching_box(self._boxes, low, high)]


def _distance(edges: Floats, line: Floats) -> float:
    """The xy distance from a line to a footprint; 0 if it crosses an edge or lies inside."""
    import shapely

    footprint = shapely.build_area(shapely.multilinestrings(edges[..., :2]))
    return float(footprint.distance(shapely.multipoints(line[:, :2]).convex_hull))
