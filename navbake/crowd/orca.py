"""The velocities that keep two discs apart (van den Berg, Guy, Lin and Manocha, "Reciprocal n-body collision
avoidance", 2011)."""

import math

from navbake.geometry.vectors import Pair, cross, dot, minus, norm
from navbake.jit import helper

_TIE = 0.01
"""Two agents mirror each other if their course is within this many radians of the line between them."""


@helper
def escape(offset: Pair, closing: Pair, reach: float, horizon: float, dt: float) -> tuple[Pair, float]:
    """The outward normal of the velocity obstacle where it is nearest to `closing`, and how deep inside that lies.

    The other disc is at `offset`, which is not zero. `closing` is this one's velocity relative to it, and `reach` is
    the sum of their radii. The obstacle is the cone that the other disc fills, cut off at the horizon by a circle.
    """
    squared = dot(offset, offset)
    if squared <= reach * reach:
        return _from_circle(offset, closing, reach, dt)
    from_centre = minus(closing, (offset[0] / horizon, offset[1] / horizon))
    ahead, side = dot(from_centre, offset), cross(offset, closing)
    # Braking alone would hold a mirrored pair face to face for ever.
    approach = dot(closing, offset)
    is_tie = abs(side) < _TIE * approach and approach * horizon > squared - reach * math.sqrt(squared)
    if not is_tie and ahead < 0 and ahead * ahead > reach * reach * dot(from_centre, from_centre):
        return _from_circle(offset, closing, reach, horizon)
    left = 1.0 if side > 0 and not is_tie else -1.0
    tangent = left * math.sqrt(squared - reach * reach)
    normal = (-reach * offset[0] - tangent * offset[1]) / squared, (tangent * offset[0] - reach * offset[1]) / squared
    return normal, -dot(closing, normal)


@helper
def _from_circle(offset: Pair, closing: Pair, reach: float, time: float) -> tuple[Pair, float]:
    away = minus(closing, (offset[0] / time, offset[1] / time))
    length = norm(away)
    if length == 0:
        return (-offset[0] / norm(offset), -offset[1] / norm(offset)), reach / time
    return (away[0] / length, away[1] / length), reach / time - length
