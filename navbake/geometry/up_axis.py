"""Converts points between the level's frame and the Z-up frame that navbake computes in.

The conversion is a rotation, so counter-clockwise from above means the same in both.
"""

import numpy as np

from navbake.settings import Up
from navbake.support.arrays import Floats


def to_z_up(points: Floats, up: Up) -> Floats:
    """A new array of any shape (..., 3), as (x, y, height)."""
    rotated = np.array(points, np.float64, order="C")
    if up == "y":
        rotated[..., 1], rotated[..., 2] = 0.0 - points[..., 2], points[..., 1]
    return rotated


def from_z_up(points: Floats, up: Up) -> Floats:
    """The inverse of `to_z_up`."""
    rotated = np.array(points, np.float64, order="C")
    if up == "y":
        rotated[..., 1], rotated[..., 2] = points[..., 2], 0.0 - points[..., 1]
    return rotated
