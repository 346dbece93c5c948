"""A rectangle of the plan, and where it lies on a canvas."""

import math
from dataclasses import dataclass

import numpy as np

from navbake.support.arrays import Flags, Floats


@dataclass(frozen=True)
class Window:
    box: Floats
    """The lowest and highest corner in plan, in the inner frame."""
    left: float
    top: float
    scale: float
    """Pixels to a unit."""

    @property
    def right(self) -> float:
        return self.left + self.scale * float(self.box[1, 0] - self.box[0, 0])

    @property
    def bottom(self) -> float:
        return self.top + self.scale * float(self.box[1, 1] - self.box[0, 1])

    def pixels(self, points: Floats) -> Floats:
        """Of inner points, (..., 2) or (..., 3). Plan y runs up the picture, so nothing is mirrored."""
        offsets = points[..., :2] - (self.box[0, 0], self.box[1, 1])
        return np.asarray(offsets * (self.scale, -self.scale) + (self.left, self.top))

    def between(self, low: float = -math.inf, high: float = math.inf) -> Floats:
        """The box in space that it shows of these heights."""
        return np.column_stack([self.box, (low, high)])

    def shows(self, points: Floats) -> Flags:
        return np.asarray(((points[..., :2] >= self.box[0]) & (points[..., :2] <= self.box[1])).all(axis=-1))
