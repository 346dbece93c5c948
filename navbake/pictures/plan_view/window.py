"""The window-to-viewport transform of one panel: a rectangle in plan, and where it lies on the canvas."""

import math
from dataclasses import dataclass

import numpy as np

from navbake.support.arrays import Flags, Floats


@dataclass(frozen=True)
class PanelWindow:
    box: Floats
    """The lowest and highest corner in plan, in the Z-up frame."""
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
        """Where Z-up points, (..., 2) or (..., 3), are drawn. Their y runs up the picture, so nothing is mirrored."""
        offsets = points[..., :2] - (self.box[0, 0], self.box[1, 1])
        return np.asarray(offsets * (self.scale, -self.scale) + (self.left, self.top))

    def between(self, low: float = -math.inf, high: float = math.inf) -> Floats:
        """The 3D box that it shows between two heights."""
        return np.column_stack([self.box, (low, high)])

    def shows(self, points: Floats) -> Flags:
        return np.asarray(((points[..., :2] >= self.box[0]) & (points[..., :2] <= self.box[1])).all(axis=-1))
