"""Scenes whose moves are known from their geometry, and a sweep that shares no code with the baker's."""

import numpy as np
import shapely

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles
from fixtures.shapes import box, plane

AGENT = nb.Agent(radius=0.3, height=1.8, climb=0.4, slope=45)
JUMPS = nb.Jumps(drop=4.0, gap=2.5, rise=1.2)
WEST, EAST = (-3, 0, 0), (6, 0, 0)
WIDE = (-4, 4)


def ledge(height):
    """The west half is at 0, and the east half this much lower."""
    return {"west": box((-5, 0), (-9, 0), WIDE), "east": box((0, 8), (-9, -height), WIDE)}


def chasm(width):
    return {"west": box((-5, 0), (-1, 0), WIDE), "east": box((width, 8), (-1, 0), WIDE)}


def wall(height, thickness=0.2):
    return {"floor": plane((-5, 8), 0, WIDE), "wall": box((0, thickness), (0, height), (-5, 5))}


def slot(width, height=2.5):
    """A chasm with a screen in it, which has an opening."""
    sides = {"left": box((1, 1.1), (-3, 6), (-8, -width / 2)), "right": box((1, 1.1), (-3, 6), (width / 2, 8))}
    return chasm(2) | sides | {"lintel": box((1, 1.1), (height, 6), (-8, 8))}


def clutter(seed, count=45, size=14):
    """Boxes, plates and planks at all heights and angles, over a floor."""
    random, scene = np.random.default_rng(seed), {"floor": plane((-size - 3, size + 3), 0, (-size - 3, size + 3))}
    for index in range(count):
        half = random.uniform(0.2, 3, 3) * (1, 0.5, 1)
        half[random.integers(3)] *= random.choice([1, 0.1])
        shape = box(*np.column_stack([-half, half]))
        shape[..., 1] += random.choice([0, 0.4]) * shape[..., 0]
        place = Placement(random.uniform(0, 360), tuple(random.uniform((-size, 0, -size), (size, 3.5, size))))
        scene[f"box{index}"] = place.to_world(shape)
    return scene


class Jumping:
    """A bake in a placement, asked in the scene's own frame."""

    def __init__(self, scene, placement=None, jumps=JUMPS, agent=AGENT, **options):
        self.placement = placement or Placement()
        self.triangles = self.placement.to_world(triangles(scene))
        self.mesh = nb.bake(soup_level(self.triangles), agent, jumps=jumps, **options)

    def path(self, start, goal, **options):
        return self.mesh.find_path(*self.placement.to_world([start, goal]), **options)

    def moves(self, start, goal, **options):
        """The kinds of the links on the way, each of which is checked against the level. None if there is no way."""
        path = self.path(start, goal, **options)
        assert path.status != "off_surface"
        for feet in path.trajectories.values():
            assert not touches(self.triangles, feet, self.mesh.agent, options.get("radius"))
        return [min(link.tags) for link in path.links.values()] if path.complete else None


def touches(level, feet, agent, radius=None):
    """Whether a slightly smaller body touches the level at any of many places along a trajectory."""
    radius, slack = 0.95 * (radius or agent.radius), agent.height / 20
    legs = max(agent.climb, radius * np.tan(np.radians(agent.slope))) + slack
    low, high = feet.min(axis=0) - radius, feet.max(axis=0) + np.array([radius, agent.height, radius])
    near = level[((level.max(axis=1) >= low) & (level.min(axis=1) <= high)).all(axis=1)]
    along = np.append(0, np.linalg.norm(np.diff(feet, axis=0), axis=1).cumsum())
    shares = np.union1d(along, np.linspace(0, along[-1], 24))
    points = np.column_stack([np.interp(shares, along, axis) for axis in feet.T])
    bottom, top = points[:, 1, None, None] + legs, points[:, 1, None, None] + agent.height - slack
    # The part of a triangle between two heights is the hull of the parts of its edges between them.
    a, step = near, np.roll(near, -1, axis=1) - near
    rise = np.where(step[..., 1] == 0, 1e-30, step[..., 1])
    first, last = np.sort([(bottom - a[..., 1]) / rise, (top - a[..., 1]) / rise], axis=0)
    place, triangle, edge = np.nonzero(np.maximum(first, 0) <= np.minimum(last, 1))
    if not len(place):
        return False
    t = np.stack([first, last], axis=-1)[place, triangle, edge].clip(0, 1)[..., None]
    corners = (a[triangle, edge, None] + t * step[triangle, edge, None] - points[place, None])[..., ::2]
    part = np.unique(place * len(near) + triangle, return_inverse=True)[1]
    hulls = shapely.convex_hull(shapely.multipoints(corners.reshape(-1, 2), indices=np.repeat(part, 2)))
    return bool(shapely.distance(hulls, shapely.Point(0, 0)).min() < radius)


def links_of(mesh):
    """The generated links as sorted plain values."""
    return sorted((min(link.tags), link.segments.tolist(), link.trajectory().tolist()) for link in mesh.links.all())
