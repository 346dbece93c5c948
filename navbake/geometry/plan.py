"""Measures points and segments seen from above, inside kernels."""

import math

from navbake.jit import helper


@helper
def turn(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> float:
    """Twice the area of the triangle a, b, c: positive if c lies left of the line from a to b."""
    return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)


@helper
def norm(x: float, y: float) -> float:
    """The length of a vector; several times faster than `math.hypot`."""
    return math.sqrt(x * x + y * y)


@helper
def share_along(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """Where the segment from a to b comes nearest to a point, from 0 at a to 1 at b."""
    along = (x - ax) * (bx - ax) + (y - ay) * (by - ay)
    squared = (bx - ax) * (bx - ax) + (by - ay) * (by - ay)
    return 0.0 if along <= 0 else 1.0 if along >= squared else along / squared


@helper
def segment_distance(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    share = share_along(x, y, ax, ay, bx, by)
    return norm(ax + share * (bx - ax) - x, ay + share * (by - ay) - y)
