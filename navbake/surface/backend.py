"""What a kind of surface provides, so that the rest of `Surface` can be shared."""

from typing import Protocol

from numpy.typing import ArrayLike

from navbake.support.arrays import Flags, Floats
from navbake.surface.change_log import Builder


class World(Builder, Protocol):
    def lifted(self, name: str, points: ArrayLike) -> Floats:
        """Rows of points, or of plan pairs if it takes those, as (n, 3)."""

    def standing(self, points: Floats, snap: float | None) -> Floats:
        """Where each of (n, 3) points snaps to; NaN where it is off the surface."""

    def still_ground(self, points: Floats) -> Flags:
        """Whether each point that was on the ground still is."""

    def margin(self, roundness: float) -> float:
        """How far beyond its outline a blocker may take ground, if that outline has arcs of this radius."""
