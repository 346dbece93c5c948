"""A surface as triangles with their islands, and how finely two surfaces can be told apart."""

from typing import NamedTuple

import numpy as np
import shapely

from navbake.analysis.statistics import triangles_of
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Point, Up, checked_number
from navbake.support.arrays import Floats, Ints, Longs

_HAIR = 0.05
"""Share of the radius by which two bakes of one level may differ in outline."""
_FLOAT = 0.45
"""Share of the agent's height by which a voxel baker's mesh may float. Under a half, so it mixes up no floors."""
_LEVELNESS = 0.01
"""Share of the agent's height by which two meshes of one kind may differ."""
_HEIGHT_PER_SIZE = 0.02
"""With no agent, one is assumed whose height is this share of the ground's diagonal."""


class Fineness(NamedTuple):
    min_width: float
    height_tolerance: float
    storey: float
    """Ground nearer than this in height is the same floor, even if it has moved."""


def fineness_of(
    old: NavMesh | NavGrid, new: NavMesh | NavGrid, min_width: float | None, height_tolerance: float | None
) -> Fineness:
    meshes = [each for each in (old, new) if isinstance(each, NavMesh)]
    agents = [mesh.agent for mesh in meshes if mesh.agent]
    size = max(float(np.linalg.norm(np.ptp(each.stats().bounds, axis=0))) for each in (old, new)) or 1.0
    height = min((agent.height for agent in agents), default=_HEIGHT_PER_SIZE * size)
    scales = [max(agent.radius, agent.height / 20) for agent in agents]
    scales += [each.cell_size for each in (old, new) if isinstance(each, NavGrid)]
    errors = [mesh.settings.cell_height for mesh in meshes if mesh.settings]
    usual = _FLOAT * height if len(errors) == 1 else sum(errors) or _LEVELNESS * height
    width = _HAIR * min(scales, default=height / 20) if min_width is None else checked_number("min_width", min_width)
    tolerance = usual if height_tolerance is None else checked_number("height_tolerance", height_tolerance)
    return Fineness(width, tolerance, max(tolerance, _FLOAT * height))


class Frame(NamedTuple):
    """The inner frame, moved to the ground so that a far-off level keeps its precision."""

    origin: Floats
    up: Up

    def outward(self, points: Floats) -> Floats:
        return from_z_up(points + self.origin, self.up)

    def point(self, point: Floats) -> Point:
        x, y, z = self.outward(point).tolist()
        return x, y, z


def frame_of(old: NavMesh | NavGrid, new: NavMesh | NavGrid) -> Frame:
    mesh = new if new.stats().islands else old
    return Frame(to_z_up(np.array(mesh.stats().bounds[0]), mesh.up).round(), new.up)


class Ground:
    def __init__(self, triangles: Floats, islands: Ints) -> None:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        kept = (normals[:, 2] > 0) & (islands >= 0)
        self.triangles, self.islands, normals = triangles[kept], islands[kept], normals[kept]
        self.areas: Floats = normals[:, 2] / 2
        self.grades: Floats = -normals[:, :2] / normals[:, 2:]
        self.lows, self.highs = self.triangles[..., 2].min(axis=1), self.triangles[..., 2].max(axis=1)
        self.shapes = shapely.polygons(self.triangles[..., :2])
        self.tree = shapely.STRtree(self.shapes)
        self.island_areas: Floats = np.bincount(self.islands, self.areas).astype(float)

    def lifted(self, triangles: Longs, points: Floats) -> Floats:
        """(n, 2) points, each put on its triangle."""
        first = self.triangles[triangles, 0]
        heights = first[:, 2] + ((points - first[:, :2]) * self.grades[triangles]).sum(axis=1)
        return np.column_stack([points, heights.clip(self.lows[triangles], self.highs[triangles])])

    def middle_of(self, island: int) -> Floats:
        return np.asarray(self.triangles[np.argmax(self.areas * (self.islands == island))].mean(axis=0))


def ground_of(mesh: NavMesh | NavGrid, frame: Frame) -> Ground:
    triangles = triangles_of(mesh)
    return Ground(to_z_up(triangles, mesh.up) - frame.origin, mesh.islands_at(triangles.mean(axis=1)))
