"""Bakes a scene in a placement, and queries it in the scene's own frame."""

from dataclasses import dataclass

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles

PERSON = nb.Agent(radius=0.3, height=1.8, climb=0.4, slope=45)
MILLIMETRE = 1e-3


def about(value):
    """Lengths and areas are right to 1%."""
    return pytest.approx(value, rel=0.01)


def at_heights(*heights):
    return pytest.approx(list(heights), abs=MILLIMETRE)


def placements(count):
    """The scene as built, which lies along the voxel grid, and `count` random turns and shifts of it."""
    return [pytest.param(Placement(), id="as-built")] + [
        pytest.param(Placement.random(seed), id=f"seed-{seed}") for seed in range(count)
    ]


@dataclass
class Walk:
    status: str
    points: np.ndarray
    ground_points: np.ndarray
    plan_length: float
    length: float

    @property
    def plan(self):
        return shapely.LineString(self.points[:, ::2])


class Baked:
    def __init__(self, mesh, placement):
        mesh.validate()
        self.mesh, self.placement = mesh, placement
        self.triangles = placement.to_scene(mesh.triangles())

    @property
    def islands(self):
        return self.mesh.stats().islands

    def walk(self, start, goal):
        placement, scale = self.placement, self.placement.scale
        path = self.mesh.find_path(placement.to_world(start), placement.to_world(goal))
        points, ground_points = placement.to_scene(path.points), placement.to_scene(path.ground_points)
        return Walk(path.status, points, ground_points, path.plan_length / scale, path.length / scale)

    def joined(self, a, b):
        """Whether a path joins two points. Both must be on the mesh, so that "no path" cannot mean "no ground"."""
        for x, y, z in (a, b):
            assert any(abs(height - y) < 0.05 for height in self.heights(x, z)), f"no mesh at {(x, y, z)}"
        there, back = self.walk(a, b).status, self.walk(b, a).status
        assert there == back
        assert there in ("complete", "partial")
        return there == "complete"

    def closest(self, point):
        return self.placement.to_scene(self.mesh.closest_point(self.placement.to_world(point)).point)

    def heights(self, x, z):
        """The height of each floor of the mesh over a point in plan, lowest first, read from its triangles."""
        corners = self.triangles[:, :, ::2] - (x, z)
        weights = _cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
        doubled_areas = weights.sum(axis=1)
        with_area = np.abs(doubled_areas) > 1e-12
        weights = weights[with_area] / doubled_areas[with_area, None]
        found = np.sort((weights * self.triangles[with_area, :, 1]).sum(axis=1)[(weights > -1e-7).all(axis=1)])
        return found[np.diff(found, prepend=-np.inf) > MILLIMETRE].tolist()

    def plan_at(self, height):
        """The part of the mesh that lies at one height, in plan."""
        level = (np.abs(self.triangles[:, :, 1] - height) < MILLIMETRE).all(axis=1)
        return shapely.union_all(shapely.make_valid(shapely.polygons(self.triangles[level][:, :, ::2])))


def bake(scene, placement, agent=PERSON, **options):
    return Baked(nb.bake(soup_level(placement.to_world(triangles(scene))), agent, **options), placement)


def footprint(*shapes):
    """What convex shapes cover in plan."""
    return shapely.union_all([shapely.MultiPoint(shape.reshape(-1, 3)[:, ::2]).convex_hull for shape in shapes])


def _cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
