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
    is_apart = squared > reach * reach
    rate = 1 / horizon if is_apart else 1 / dt  # Discs that overlap must part within the step.
    from_centre = minus(closing, (offset[0] * rate, offset[1] * rate))
    ahead, side, approach = dot(from_centre, offset), cross(offset, closing), dot(closing, offset)
    # Braking alone would hold a mirrored pair face to face for ever.
    is_tie = abs(side) < _TIE * approach and approach * horizon > squared - reach * math.sqrt(squared)
    faces_circle = (ahead < 0) & (ahead * ahead > reach * reach * dot(from_centre, from_centre))
    on_circle = (not is_apart) | (faces_circle & (not is_tie))
    # Both answers come from one root and one division, so that the choice between them needs no branch.
    root = math.sqrt(dot(from_centre, from_centre) if on_circle else squared - reach * reach)
    if root == 0:
        return (-offset[0] / norm(offset), -offset[1] / norm(offset)), reach * rate
    tangent = root if (side > 0) & (not is_tie) else -root
    off_leg = -reach * offset[0] - tangent * offset[1], tangent * offset[0] - reach * offset[1]
    outward, scale = from_centre if on_circle else off_leg, 1 / (root if on_circle else squared)
    normal = outward[0] * scale, outward[1] * scale
    return normal, reach * rate - root if on_circle else -dot(closing, normal)
