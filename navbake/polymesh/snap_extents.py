"""How near the ground a start or a goal must be to count as on it. Detour's counterpart is `halfExtents`."""

from typing import NamedTuple

import numpy as np

from navbake.polymesh.tolerances import SNAP_FRACTION
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats


class SnapExtents(NamedTuple):
    radius: float
    """How far the point may be from the ground in plan."""
    above: float
    """How far the point may be above the ground."""
    below: float
    """How far the point may be below the ground."""
    straight_down: float
    """Ground this far straight below the point is taken before any ground to the side."""
    straight_up: float
    """So is ground this far straight above it."""
    overhead: float
    """Ground further than this above the point is taken only if there is none straight below."""

    def resized(self, snap: float) -> "SnapExtents":
        """Extents of one size in every direction. The last three never grow, or a far floor would be preferred."""
        return SnapExtents(snap, snap, snap, *(min(limit, snap) for limit in self[3:]))


def default_extents(vertices: Floats, agent: Agent | None, settings: BakeSettings | None) -> SnapExtents:
    if agent is None:
        return SnapExtents(*[SNAP_FRACTION * float(np.linalg.norm(np.ptp(vertices, axis=0)))] * 6)
    cell = float(settings.cell_size) if settings else agent.radius / 2 or agent.height / 20
    above, below = max(agent.height, cell), max(agent.climb, cell)
    return SnapExtents(max(2 * agent.radius, cell), above, below, above, below, cell)
