"""A shape as triangles in the Z-up frame, for pictures, the body sweep and live geometry."""

from typing import NamedTuple

import numpy as np
import shapely

from navbake.geometry.vectors_numpy import doubled_areas
from navbake.settings import Up
from navbake.shapes import Shape
from navbake.support.arrays import Floats
from navbake.surface.footprint import extrusion_of
from navbake.surface.handles import Obstacle


class Solid(NamedTuple):
    """A counter-clockwise outline and its clockwise holes, each (n, 2), between two heights."""

    name: str | None
    enabled: bool
    rings: list[Floats]
    bottom: float
    top: float

    def cap(self) -> Floats:
        """Triangles in plan, (n, 3, 2), that cover it."""
        from mapbox_earcut import triangulate_float64

        points, ends = np.concatenate(self.rings), np.cumsum([len(ring) for ring in self.rings]).astype(np.uint32)
        return np.asarray(points[triangulate_float64(points - points[0], ends)].reshape(-1, 3, 2))

    def sides(self) -> Floats:
        """(n, 4, 3): two corners along the bottom, then two back along the top."""
        edges = np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)], axis=1) for ring in self.rings])
        low, high = (np.insert(edges, 2, height, axis=2) for height in (self.bottom, self.top))
        return np.concatenate([low, high[:, ::-1]], axis=1)

    def faces(self, *, underside: bool) -> Floats:
        """(n, 3, 3), facing outwards."""
        sides, cap = self.sides(), self.cap()
        cap = np.where((doubled_areas(cap) < 0)[:, None, None], cap[:, ::-1], cap)
        caps = [np.insert(cap, 2, self.top, axis=2)] + [np.insert(cap[:, ::-1], 2, self.bottom, axis=2)] * underside
        return np.concatenate([*caps, sides[:, :3], sides[:, [0, 2, 3]]])


def solid_of(obstacle: Obstacle, up: Up, cylinder_sides: int = 48) -> Solid:
    return solid_of_shape(obstacle.shape, up, cylinder_sides)._replace(name=obstacle.name, enabled=obstacle.enabled)


def solid_of_shape(shape: Shape, up: Up, cylinder_sides: int = 48) -> Solid:
    outline = extrusion_of(shape, up)
    plan = outline.core.buffer(outline.radius, cylinder_sides // 4) if outline.radius else outline.core
    rings = [shapely.get_coordinates(ring)[:-1] * (1, -1 if up == "y" else 1) for ring in shapely.get_rings(plan)]
    is_turned = [shapely.LinearRing(ring).is_ccw == bool(index) for index, ring in enumerate(rings)]
    rings = [ring[::-1] if turn else ring for ring, turn in zip(rings, is_turned, strict=True)]
    return Solid(None, True, rings, float(outline.bottom), float(outline.top))
