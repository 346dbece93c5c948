"""The source triangles as the diagnosis sees them: in the inner frame (Z up), and in the level's units."""

import math

import numpy as np

from navbake.baker.config import EXACT_RADIUS, SLOPE_SLACK, TOUCH, make_gauge
from navbake.geometry.aabb import boxes_round, within
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import TINY
from navbake.level.level import Level
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats, Longs

SPARE = 1.04
"""The bake may close a gap that is not this many times as wide as the agent."""


class Scenery:
    def __init__(self, level: Level, agent: Agent, settings: BakeSettings) -> None:
        self.level, self.agent, self.settings = level, agent, settings
        self.triangles = to_z_up(level.vertices, level.up).take(level.faces, axis=0)
        self.boxes = boxes_round(self.triangles)
        self.tilts = _tilts(self.triangles, settings.two_sided)
        """Degrees from level; over 90 for a face that looks down."""
        self.touch = TOUCH * settings.cell_size
        self.climb, self.steepest = agent.climb + self.touch, steepest(agent)
        """The agent's limits, with the bake's slack."""
        self.bridge = make_gauge(agent, settings).bridge * settings.cell_size
        """The widest crack or steep strip that is stepped over."""
        self.coarse = agent.radius < EXACT_RADIUS * settings.cell_size
        """Whether the outline of the mesh follows the cells."""
        self.clearance = agent.radius + self.coarse * 1.5 * settings.cell_size
        """About how far the mesh keeps from a wall."""

    def near(self, low: Floats, high: Floats) -> Longs:
        return within(self.boxes, low, high)

    def name(self, face: int) -> str:
        """Empty if the file gives none."""
        return next(iter(self.level.label(face).names()), "")


def steepest(agent: Agent) -> float:
    return agent.slope + SLOPE_SLACK


def grade(degrees: float) -> float:
    return math.tan(math.radians(degrees))


def _tilts(triangles: Floats, two_sided: bool) -> Floats:
    (ax, ay, az), (bx, by, bz) = ((triangles[:, corner] - triangles[:, 0]).T for corner in (1, 2))
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return np.asarray(np.degrees(np.arctan2(np.sqrt(x * x + y * y) + TINY, np.abs(z) if two_sided else z)))
