"""ORCA's linear program: the velocity nearest to the preferred one within half-planes and a maximum speed.

It is solved incrementally, one half-plane at a time, as in Seidel's algorithm but with no shuffle.
"""

import math

from navbake.geometry.vectors import Pair, dot, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

HALF_PLANE = layout(nx="f8", ny="f8", bound="f8")
"""The velocities v with dot(v, n) >= bound, for the unit normal n."""

_PARALLEL = 1e-9
_FAR = 1e6
"""To optimise for a direction, the preferred velocity is set to this many times the maximum speed."""


@helper
def set_half_plane(plane: Record, normal: Pair, bound: float) -> None:
    plane.nx, plane.ny, plane.bound = normal[0], normal[1], bound


@helper
def solve_velocity(planes: Records, first: int, first_soft: int, end: int, speed: float, preferred: Pair) -> Pair:
    """Solves for the half-planes from `first` up to `end`, and uses as many rows again after them as a buffer.

    If no velocity is feasible, it keeps those before `first_soft`, and minimises the largest violation of the rest:
    the paper's three-dimensional linear program for dense crowds.
    """
    failed, velocity = _solve_2d(planes, first, end, speed, preferred)
    worst = 0.0
    for index in range(max(failed, first_soft), end):
        plane = planes[index]
        if _violation(plane, velocity) > worst:
            last = _project_planes(planes, first, first_soft, index, end)
            stopped, tried = _solve_2d(planes, end, last, speed, (_FAR * speed * plane.nx, _FAR * speed * plane.ny))
            if stopped == last:  # It is feasible, but for rounding.
                velocity = tried
            worst = _violation(plane, velocity)
    return velocity


@helper
def _violation(plane: Record, velocity: Pair) -> float:
    return float(plane.bound - dot((plane.nx, plane.ny), velocity))


@helper
def _project_planes(planes: Records, first: int, first_soft: int, index: int, out: int) -> int:
    """Writes from row `out` the half-planes in which the hard ones hold, and no earlier soft one is violated more than
    that at `index`. Returns the row after the last."""
    for other in range(first, index):
        weight = 1.0 if other >= first_soft else 0.0
        normal = planes[other].nx - weight * planes[index].nx, planes[other].ny - weight * planes[index].ny
        length = norm(normal)
        if length > _PARALLEL:
            bound = planes[other].bound - weight * planes[index].bound
            set_half_plane(planes[out], (normal[0] / length, normal[1] / length), bound / length)
            out += 1
    return out


@helper
def _solve_2d(planes: Records, first: int, end: int, speed: float, preferred: Pair) -> tuple[int, Pair]:
    """The first half-plane that is infeasible, or `end`, and the best velocity within those before it."""
    scale = speed / norm(preferred) if dot(preferred, preferred) > speed * speed else 1.0
    velocity = scale * preferred[0], scale * preferred[1]
    for index in range(first, end):
        plane = planes[index]
        if _violation(plane, velocity) > 0:
            low, high = _feasible_interval(planes, first, index, speed)
            if low > high:
                return index, velocity
            along = min(max(dot((-plane.ny, plane.nx), preferred), low), high)
            velocity = plane.bound * plane.nx - along * plane.ny, plane.bound * plane.ny + along * plane.nx
    return end, velocity


@helper
def _feasible_interval(planes: Records, first: int, index: int, speed: float) -> Pair:
    """The part of a half-plane's boundary line that the maximum speed and the earlier half-planes allow. It is measured
    from the line's point nearest to the origin, and has low > high if it is empty."""
    plane = planes[index]
    if abs(plane.bound) > speed:
        return 1.0, -1.0
    high = math.sqrt(speed * speed - plane.bound * plane.bound)
    low, middle = -high, (plane.bound * plane.nx, plane.bound * plane.ny)
    for other in range(first, index):
        slope = dot((planes[other].nx, planes[other].ny), (-plane.ny, plane.nx))
        violation = _violation(planes[other], middle)
        if abs(slope) <= _PARALLEL and violation > _PARALLEL * speed:
            return 1.0, -1.0
        low = max(low, violation / slope if slope > _PARALLEL else low)
        high = min(high, violation / slope if slope < -_PARALLEL else high)
    return low, high
