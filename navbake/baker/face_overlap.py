"""How a convex region in plan lies against walkable faces. A region is a polygon as in `geometry.clip`."""

import numpy as np

from navbake.baker.config import TOUCH
from navbake.baker.input.faces import height_on, inward_normal
from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.support.arrays import Floats


@helper
def centre(region: Floats, corners: int) -> tuple[float, float]:
    x = y = 0.0
    for corner in range(corners):
        x, y = x + region[corner, 0], y + region[corner, 1]
    return x / corners, y / corners


@helper
def edge_line(face: Record, edge: int) -> tuple[float, float, float]:
    """(a, b, c) such that a x + b y - c is the distance from the edge into the face."""
    a, b = inward_normal(face, edge)
    return a, b, a * face.x[edge] + b * face.y[edge]


@helper
def straddle(region: Floats, corners: int, a: float, b: float, c: float) -> tuple[float, float]:
    """The least and greatest value of a x + b y - c in the region."""
    low, high = np.inf, -np.inf
    for corner in range(corners):
        value = a * region[corner, 0] + b * region[corner, 1] - c
        low, high = min(low, value), max(high, value)
    return low, high


@helper
def overlaps(region: Floats, corners: int, face: Record) -> bool:
    """Whether the two share more than a hairline."""
    for corner in range(corners):
        before = corner - 1 if corner > 0 else corners - 1
        x, y = region[corner, 0], region[corner, 1]
        a, b = region[before, 1] - y, x - region[before, 0]
        depth = max(a * face.x[0] + b * face.y[0], a * face.x[1] + b * face.y[1], a * face.x[2] + b * face.y[2])
        length = norm((a, b))
        if length > TOUCH * TOUCH and depth - a * x - b * y <= TOUCH * length:
            return False
    for edge in range(3):
        a, b, c = edge_line(face, edge)
        if straddle(region, corners, a, b, c)[1] <= TOUCH:
            return False
    return True


@helper
def meeting_line(face: Record, other: Record) -> tuple[float, float, float]:
    """(a, b, c) such that a x + b y - c is how far the plane of `face` lies above that of `other`."""
    return (
        face.slope_x - other.slope_x,
        face.slope_y - other.slope_y,
        height_on(other, 0.0, 0.0) - height_on(face, 0.0, 0.0),
    )


@helper
def rise_over(region: Floats, corners: int, face: Record, other: Record) -> tuple[float, float]:
    """Bounds on how far the part of `face` in the region lies above the plane of `other`."""
    a, b, c = meeting_line(face, other)
    low, high = straddle(region, corners, a, b, c)
    first, second = a * face.x[0] + b * face.y[0] - c, a * face.x[1] + b * face.y[1] - c
    third = a * face.x[2] + b * face.y[2] - c
    return max(low, min(first, second, third)), min(high, max(first, second, third))


@helper
def within(first: float, last: float, start: float, rate: float, low: float, high: float) -> tuple[float, float]:
    """The part of a range of t where start + t * rate is from `low` to `high`. With none, the first is greater."""
    if rate == 0:
        return (first, last) if low <= start <= high else (np.inf, -np.inf)
    entering, leaving = (low - start) / rate, (high - start) / rate
    return max(first, min(entering, leaving)), min(last, max(entering, leaving))
