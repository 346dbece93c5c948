"""The way of a body's feet along a link.

An arc is three numbers: how far its top is above the higher end, and the shares of the way in plan at which the feet
reach the top and leave it. They rise and fall along parabolas, and keep level between the two. So (0, 0, 1) goes
straight up, across and straight down, and (1, 0.5, 0.5) is one jump.
"""

import numpy as np

from navbake.support.arrays import Floats

Arc = tuple[float, float, float]

STRAIGHT: Arc = (-1.0, 0.0, 0.0)
"""A straight line, as is any arc whose top is negative."""

_CHORDS = 8
"""Of each parabola."""


def trajectory(start: Floats, end: Floats, arc: Arc, height_axis: int) -> Floats:
    """(n, 3) points from the start to the end."""
    top, reached, left = arc
    if top < 0:
        return np.array([start, end])
    low, high = start[height_axis], end[height_axis]
    apex = max(low, high) + top
    rising = np.linspace(0, 1, 2 + (_CHORDS - 1) * (reached > 0 and apex > low))
    falling = np.linspace(0, 1, 2 + (_CHORDS - 1) * (left < 1 and apex > high))
    points = start + np.append(reached * rising, left + (1 - left) * falling)[:, None] * (end - start)
    points[:, height_axis] = apex - np.append((apex - low) * (1 - rising) ** 2, (apex - high) * falling**2)
    points[0], points[-1] = start, end
    is_new = np.abs(np.diff(points[:-1], axis=0)).max(axis=1) > 0
    inner = points[1:-1][is_new & ~np.isclose(points[1:-1], end, rtol=1e-14, atol=0).all(axis=1)]
    return np.vstack([start, inner, end])
