"""Prepares two surfaces for comparison: their triangles in a spatial index, a common frame, and the tolerances."""

from typing import NamedTuple

import numpy as np
import shapely

from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import normals_of
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Point, Up, checked_number
from navbake.support.arrays import Floats, Longs

_OUTLINE_ERROR = 0.05
"""Fraction of the radius by which two bakes of one level may differ in outline."""
_FOREIGN_HEIGHT_ERROR = 0.45
"""Fraction of the agent's height by which a voxel baker's mesh may float. Under a half, so floors stay apart."""
_HEIGHT_ERROR = 0.01
"""Fraction of the agent's height by which two meshes of one kind may differ."""
_HEIGHT_PER_SIZE = 0.02
"""With no agent, one is assumed whose height is this fraction of the ground's diagonal."""


class DiffTolerances(NamedTuple):
    min_width: float
    height_tolerance: float
    floor_tolerance: float
    """Ground nearer than this in height is the same floor, even if it has moved."""


def choose_tolerances(
    old: NavMesh | NavGrid, new: NavMesh | NavGrid, min_width: float | None, height_tolerance: float | None
) -> DiffTolerances:
    meshes = [each for each in (old, new) if isinstance(each, NavMesh)]
    agents = [mesh.agent for mesh in meshes if mesh.agent]
    size = max(float(np.linalg.norm(np.ptp(each.stats().bounds, axis=0))) for each in (old, new)) or 1.0
    height = min((agent.height for agent in agents), default=_HEIGHT_PER_SIZE * size)
    scales = [max(agent.radius, agent.height / 20) for agent in agents]
    scales += [each.cell_size for each in (old, new) if isinstance(each, NavGrid)]
    errors = [mesh.settings.cell_height for mesh in meshes if mesh.settings]
    default_width = _OUTLINE_ERROR * min(scales, default=height / 20)
    default_tolerance = _FOREIGN_HEIGHT_ERROR * height if len(errors) == 1 else sum(errors) or _HEIGHT_ERROR * height
    width = default_width if min_width is None else checked_number("min_width", min_width)
    tolerance = default_tolerance if height_tolerance is None else checked_number("height_tolerance", height_tolerance)
    return DiffTolerances(width, tolerance, max(tolerance, _FOREIGN_HEIGHT_ERROR * height))


class DiffFrame(NamedTuple):
    """The Z-up frame, moved to the ground so that a far-off level keeps its precision."""

    origin: Floats
    up: Up

    def to_level(self, points: Floats) -> Floats:
        return from_z_up(points + self.origin, self.up)

    def point(self, point: Floats) -> Point:
        x, y, z = self.to_level(point).tolist()
        return x, y, z


def frame_of(old: NavMesh | NavGrid, new: NavMesh | NavGrid) -> DiffFrame:
    mesh = new if new.stats().islands else old
    return DiffFrame(to_z_up(np.array(mesh.stats().bounds[0]), mesh.up).round(), new.up)


class IndexedGround:
    """A surface's triangles in a `DiffFrame`, with their islands and an R-tree in plan."""

    def __init__(self, surface: NavMesh | NavGrid, frame: DiffFrame) -> None:
        self.frame, triangles = frame, _triangles_of(surface)
        islands, triangles = surface.islands_at(triangles.mean(axis=1)), to_z_up(triangles, surface.up) - frame.origin
        normals = normals_of(triangles)
        kept = (normals[:, 2] > 0) & (islands >= 0)
        self.triangles, self.islands, normals = triangles[kept], islands[kept], normals[kept]
        self.areas: Floats = normals[:, 2] / 2
        self.gradients: Floats = -normals[:, :2] / normals[:, 2:]
        self.lows, self.highs = self.triangles[..., 2].min(axis=1), self.triangles[..., 2].max(axis=1)
        self.shapes = shapely.polygons(self.triangles[..., :2])
        self.tree = shapely.STRtree(self.shapes)
        self.island_areas: Floats = np.bincount(self.islands, self.areas).astype(float)

    def with_heights(self, triangles: Longs, points: Floats) -> Floats:
        """(n, 2) points, each put on its triangle."""
        first = self.triangles[triangles, 0]
        heights = first[:, 2] + ((points - first[:, :2]) * self.gradients[triangles]).sum(axis=1)
        return np.column_stack([points, heights.clip(self.lows[triangles], self.highs[triangles])])

    def point_on(self, island: int) -> Point:
        """The centroid of an island's largest triangle, in the level's frame."""
        return self.frame.point(self.triangles[np.argmax(self.areas * (self.islands == island))].mean(axis=0))


def _triangles_of(surface: NavMesh | NavGrid) -> Floats:
    """(n, 3, 3), facing up. A grid has two for each run of open cells along a row."""
    if isinstance(surface, NavMesh):
        return surface.triangles()
    ends = np.argwhere(np.diff(np.isfinite(surface.prices()), axis=1, prepend=False, append=False))
    tops, bottoms = (surface.center_of(np.add(ends, (side, -0.5))).reshape(-1, 2, 3) for side in (-0.5, 0.5))
    triangles = np.concatenate([tops, bottoms], axis=1)[:, [(0, 1, 3), (0, 3, 2)]].reshape(-1, 3, 3)
    return triangles if surface.up == "z" else triangles[:, ::-1]
