"""The source triangles in the Z-up frame, with the limits that the bake held them to."""

import math

import numpy as np

from navbake.baker.config import EXACT_RADIUS, TOUCH, make_bake_config
from navbake.geometry.aabb import bounding_boxes, touching_box
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import TINY
from navbake.level.level import Level
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats, Longs

WIDTH_MARGIN = 1.04
"""The bake may close an opening that is less than this many times the agent's width."""


class SourceGeometry:
    def __init__(self, level: Level, agent: Agent, settings: BakeSettings) -> None:
        self.level, self.agent, self.settings = level, agent, settings
        self.triangles = to_z_up(level.vertices, level.up).take(level.faces, axis=0)
        self.boxes = bounding_boxes(self.triangles)
        self.tilts = _tilts(self.triangles, settings.two_sided)
        """Each face's angle from horizontal, in degrees; over 90 if it faces down."""
        self.epsilon = TOUCH * settings.cell_size
        """Geometry that is closer than this counts as touching."""
        self.config = make_bake_config(agent, settings)
        self.climb, self.max_slope = agent.climb + self.epsilon, math.degrees(math.acos(self.config.min_normal_z))
        """The agent's climb and slope, plus the bake's tolerances."""
        self.max_gap = self.config.max_gap * settings.cell_size
        """The widest crack or steep strip that is stepped over."""
        self.is_coarse = agent.radius < EXACT_RADIUS * settings.cell_size
        """Whether the cells are so large that the mesh's outline follows them, and not the exact walls."""
        self.clearance = agent.radius + self.is_coarse * 1.5 * settings.cell_size
        """About how far the mesh keeps from a wall."""

    def faces_in_box(self, low: Floats, high: Floats) -> Longs:
        return touching_box(self.boxes, low, high)

    def name(self, face: int) -> str:
        """The name of the face's object; empty if the file gives none."""
        return next(iter(self.level.label(face).names()), "")


def grade(degrees: float) -> float:
    return math.tan(math.radians(degrees))


def _tilts(triangles: Floats, two_sided: bool) -> Floats:
    (ax, ay, az), (bx, by, bz) = ((triangles[:, corner] - triangles[:, 0]).T for corner in (1, 2))
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return np.asarray(np.degrees(np.arctan2(np.sqrt(x * x + y * y) + TINY, np.abs(z) if two_sided else z)))
