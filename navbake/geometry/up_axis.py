"""Turns points between a level's own frame and the inner one, where Z is up.

The turn is a rotation, so counter-clockwise from above means the same in both.
"""

import numpy as np

from navbake.settings import Up
from navbake.support.arrays import Floats


def to_z_up(points: Floats, up: Up) -> Floats:
    """A new array of any shape (..., 3), as (plan x, plan y, height)."""
    inner = np.array(points, np.float64, order="C")
    if up == "y":
        inner[..., 1], inner[..., 2] = 0.0 - points[..., 2], points[..., 1]
    return inner


def from_z_up(points: Floats, up: Up) -> Floats:
    """The inverse of `to_z_up`."""
    outer = np.array(points, np.float64, order="C")
    if up == "y":
        outer[..., 1], outer[..., 2] = points[..., 2], 0.0 - points[..., 1]
    return outer
