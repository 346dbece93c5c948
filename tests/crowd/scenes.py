"""Scenes for crowds, and a runner that measures them through the public API."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.distance import pdist

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane


@dataclass
class Scene:
    """A floor round the origin, its walls as (x interval, z interval), and each agent's start and target, in plan."""

    half_size: tuple
    starts: np.ndarray
    targets: np.ndarray
    radius: float = 0.3
    walls: list = field(default_factory=list)


def block(columns, rows, spacing, centre, rng=None):
    points = (np.mgrid[:columns, :rows].reshape(2, -1).T - (np.array([columns, rows]) - 1) / 2) * spacing + centre
    return points if rng is None else points + rng.uniform(-0.08, 0.08, points.shape) * spacing


def wall_with_door(width, thickness=0.2):
    across = (-thickness / 2, thickness / 2)
    return [(across, (-6, -width / 2)), (across, (width / 2, 6))]


def head_on(rng=None):
    return Scene((8, 4), np.array([(-5.0, 0), (5, 0)]), np.array([(5.0, 0), (-5, 0)]), 0.5)


def circle(rng=None, size=12.0, radius=0.5):
    angles = np.arange(60) * 2 * np.pi / 60
    starts = size * np.column_stack([np.cos(angles), np.sin(angles)])
    return Scene((size + 3, size + 3), starts, -starts, radius)


def doorway(rng):
    targets = rng.permutation(block(3, 5, 1.0, (6, 0)))
    return Scene((10, 6), block(3, 5, 0.8, (-4, 0), rng), targets, walls=wall_with_door(1.6))


def doorway_to_one_point(rng):
    return Scene((10, 6), block(3, 5, 0.8, (-4, 0), rng), np.tile((6.0, 0), (15, 1)), walls=wall_with_door(1.6))


def doorway_both_ways(rng, width=1.6):
    starts = np.vstack([block(2, 4, 0.9, (-4, 0), rng), block(2, 4, 0.9, (4, 0), rng)])
    return Scene((10, 6), starts, starts * (-1.6, 1), walls=wall_with_door(width))


def streams(rng):
    east, north = block(6, 4, 1.0, (-8, 0), rng), block(4, 6, 1.0, (0, -8), rng)
    return Scene((14, 14), np.vstack([east, north]), np.vstack([east + np.array([16, 0]), north + np.array([0, 16])]))


def corridor(width):
    """Two agents face each other in a passage 12 long."""
    walls = [((-6, 6), (-6, -width / 2)), ((-6, 6), (width / 2, 6))]
    return Scene((10, 6), np.array([(-8.0, 0), (8, 0)]), np.array([(8.0, 0), (-8, 0)]), walls=walls)


class World:
    """A scene baked in a placement. `from_xy` and `to_xy` convert between the scene's 2D points and the level's."""

    def __init__(self, scene, placement=None, up="y"):
        self.scene, self._placement, self._up = scene, placement or Placement(), up
        x, z = scene.half_size
        soup = np.concatenate([plane((-x, x), 0, (-z, z)), *(box(xs, (0, 3), zs) for xs, zs in scene.walls)])
        level = soup_level(self._placed(soup))
        self.surface = nb.bake(nb.Level(level.vertices, level.faces, up=up), nb.Agent(scene.radius, 1.8, 0.4))

    def from_xy(self, xy):
        return self._placed(np.insert(np.asarray(xy, float), 1, 0.0, axis=-1))

    def to_xy(self, points):
        upright = points[..., [0, 2, 1]] * (1, 1, -1) if self._up == "z" else points
        return self._placement.to_scene(upright)[..., ::2]

    def crowd(self, **settings):
        crowd = nb.Crowd(self.surface)
        ids = crowd.add(self.from_xy(self.scene.starts), **{"radius": self.scene.radius, **settings})
        crowd.set_targets(ids, self.from_xy(self.scene.targets))
        return crowd

    def _placed(self, points):
        placed = self._placement.to_world(points)
        return placed[..., [0, 2, 1]] * (1, -1, 1) if self._up == "z" else placed


class GridWorld(World):
    """The scene as a grid, which takes 2D pairs."""

    def __init__(self, scene, cell=0.2):
        self.scene = scene
        x, z = (np.arange(-half + cell / 2, half, cell) for half in scene.half_size)
        walkable = np.ones((len(z), len(x)), bool)
        for xs, zs in scene.walls:
            rows, columns = (
                np.abs(axis - np.mean(interval)) < np.ptp(interval) / 2 + 0.49 * cell
                for axis, interval in ((z, zs), (x, xs))
            )
            walkable[np.ix_(rows, columns)] = False
        self.surface = nb.NavGrid(walkable, cell, origin=(x[0], 0, z[0]))

    def from_xy(self, xy):
        return np.asarray(xy, float)

    def to_xy(self, points):
        return points


@dataclass
class Run:
    trajectory: np.ndarray
    """(steps + 1, agents, 3 or 2)."""
    min_separation: float
    """The least distance between two agents, as a fraction of the sum of their radii."""
    max_off_surface: float
    seconds: float


def run(crowd, dt, limit=60.0, each_step=None):
    """Steps until all have arrived, or for `limit` seconds."""
    trajectory, min_separation, max_off_surface, began = [crowd.positions], np.inf, 0.0, crowd.time
    radii = pdist(crowd.radii[:, None], lambda a, b: a[0] + b[0])
    while crowd.time - began < limit and not crowd.arrived.all():
        if each_step:
            each_step(crowd)
        crowd.step(dt)
        points = crowd.positions
        trajectory.append(points)
        walking = points[crowd.states != "on_link"]
        max_off_surface = max(max_off_surface, np.abs(crowd.surface.closest_points(walking) - walking).max(initial=0))
        min_separation = min(min_separation, (pdist(points) / radii).min(initial=np.inf))
    return Run(np.array(trajectory), min_separation, max_off_surface, crowd.time - began)


def assert_all_arrive(crowd, dt, limit=60.0, each_step=None):
    result = run(crowd, dt, limit, each_step)
    assert result.seconds > 0  # Or else nothing below was measured.
    assert set(crowd.states) == {"arrived"}
    assert result.min_separation >= 0.95
    assert result.max_off_surface < 1e-6
    return result
