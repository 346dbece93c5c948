"""Clips a segment to a disc."""

import math

from navbake.geometry.vectors import Pair, clamp01, distance, dot, minus
from navbake.jit import helper


@helper
def t_leaving_disc(a: Pair, b: Pair, centre: Pair, radius: float) -> float:
    """Where a segment that starts in a disc leaves it; 1 if it does not."""
    if distance(b, centre) <= radius:
        return 1.0
    offset, line = minus(a, centre), minus(b, a)
    along, squared = dot(offset, line), dot(line, line)
    root = math.sqrt(max(along * along - squared * (dot(offset, offset) - radius * radius), 0.0))
    return clamp01((root - along) / squared)
