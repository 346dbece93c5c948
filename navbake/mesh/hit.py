"""The answer to a closest-point query."""

from dataclasses import dataclass

from navbake.arrays import Floats


@dataclass(frozen=True, eq=False)
class Hit:
    """The place on a surface that is closest to a point."""

    point: Floats
    """(3,), on the ground."""
    distance: float
    """From the point that was asked about, in 3D."""
    island: int
    """The island that it lies on. Island 0 is the largest."""
    polygon: int
    """The polygon that it lies in."""
