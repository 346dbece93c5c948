"""How near the ground a start or a goal must be to count as on it."""

from typing import NamedTuple

import numpy as np

from navbake.polymesh.tolerances import SNAP_SHARE
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats


class SnapExtents(NamedTuple):
    reach: float
    """How far the point may be from the ground in plan."""
    above: float
    """How far the point may be above the ground."""
    below: float
    """How far the point may be below the ground."""
    drop: float
    """Ground this far straight below the point is taken before any ground to the side."""
    rise: float
    """So is ground this far straight above it."""
    sunk: float
    """Ground further than this above the point is overhead, and gives way to a floor below."""

    def resized(self, snap: float) -> "SnapExtents":
        """A window of one size in every direction. Making it larger does not make a far floor count as underfoot."""
        return SnapExtents(snap, snap, snap, min(self.drop, snap), min(self.rise, snap), min(self.sunk, snap))


def default_extents(vertices: Floats, agent: Agent | None, settings: BakeSettings | None) -> SnapExtents:
    if agent is None:
        return SnapExtents(*[SNAP_SHARE * float(np.linalg.norm(np.ptp(vertices, axis=0)))] * 6)
    cell = float(settings.cell_size) if settings else agent.radius / 2 or agent.height / 20
    above, below = max(agent.height, cell), max(agent.climb, cell)
    return SnapExtents(max(2 * agent.radius, cell), above, below, above, below, cell)
