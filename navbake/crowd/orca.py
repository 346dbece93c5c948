"""The ORCA half-plane between two discs (van den Berg, Guy, Lin and Manocha, "Reciprocal n-body collision
avoidance", 2011)."""

import math

from navbake.crowd.discs import responsibility
from navbake.crowd.linear_program import set_half_plane
from navbake.geometry.vectors import Pair, cross, dot, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record

_HEAD_ON = 0.01
"""Two discs meet head-on if their relative velocity is within this many radians of the line between them."""


@helper
def orca_half_plane(disc: Record, other: Record, offset: Pair, dt: float, out: Record) -> None:
    """Writes the HALF_PLANE of velocities with which a disc does its part to miss another that is at `offset`."""
    velocity, relative = (disc.vx, disc.vy), (disc.vx - other.vx, disc.vy - other.vy)
    normal, depth = _nearest_boundary(offset, relative, disc.radius + other.radius, disc.horizon, dt)
    set_half_plane(out, normal, dot(velocity, normal) + responsibility(disc, other) * depth)


@helper
def _nearest_boundary(offset: Pair, relative: Pair, radii: float, horizon: float, dt: float) -> tuple[Pair, float]:
    """The paper's n, and u as a multiple of n: the velocity obstacle's outward normal nearest to the relative velocity,
    and how deep inside that velocity lies.

    The obstacle is a cone with two legs, cut off by a circle at the time horizon. `radii` is the two radii added.
    """
    squared = dot(offset, offset)
    is_apart = squared > radii * radii
    inverse_time = 1 / horizon if is_apart else 1 / dt  # Discs that overlap must part within the step.
    from_centre = minus(relative, (offset[0] * inverse_time, offset[1] * inverse_time))
    ahead, side, approach = dot(from_centre, offset), cross(offset, relative), dot(relative, offset)
    # A head-on pair takes the right leg. On the circle, both would only brake, and stay face to face.
    is_head_on = abs(side) < _HEAD_ON * approach and approach * horizon > squared - radii * math.sqrt(squared)
    faces_circle = (ahead < 0) & (ahead * ahead > radii * radii * dot(from_centre, from_centre))
    on_circle = (not is_apart) | (faces_circle & (not is_head_on))
    # The circle and the legs share one square root and one division, so the choice between them needs no branch.
    root = math.sqrt(dot(from_centre, from_centre) if on_circle else squared - radii * radii)
    if root == 0:
        return (-offset[0] / norm(offset), -offset[1] / norm(offset)), radii * inverse_time
    leg = root if (side > 0) & (not is_head_on) else -root
    leg_normal = -radii * offset[0] - leg * offset[1], leg * offset[0] - radii * offset[1]
    outward, scale = from_centre if on_circle else leg_normal, 1 / (root if on_circle else squared)
    normal = outward[0] * scale, outward[1] * scale
    return normal, radii * inverse_time - root if on_circle else -dot(relative, normal)
