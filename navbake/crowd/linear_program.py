"""Finds the velocity nearest to a preferred one within half-planes and a top speed, one half-plane at a time."""

import math

from navbake.geometry.vectors import Pair, dot, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

PLANE = layout(nx="f8", ny="f8", least="f8")
"""The velocities whose part along the unit normal is at least `least`."""

_PARALLEL = 1e-9
_FAR = 1e6
"""The velocity nearest to one this many times the top speed is the one that goes furthest that way."""


@helper
def set_plane(plane: Record, normal: Pair, least: float) -> None:
    plane.nx, plane.ny, plane.least = normal[0], normal[1], least


@helper
def best_velocity(planes: Records, first: int, soft: int, end: int, speed: float, preferred: Pair) -> Pair:
    """Solves for the planes from `first` up to `end`. As many rows again after those are used as working room.

    If they leave no velocity, those from `soft` on give way alike, by as little as they can.
    """
    failed, velocity = _nearest(planes, first, end, speed, preferred)
    worst = 0.0
    for index in range(max(failed, soft), end):
        plane = planes[index]
        if _shortfall(plane, velocity) > worst:
            last = _no_worse_than(planes, first, soft, index, end)
            stopped, tried = _nearest(planes, end, last, speed, (_FAR * speed * plane.nx, _FAR * speed * plane.ny))
            if stopped == last:  # Only rounding can fail it.
                velocity = tried
            worst = _shortfall(plane, velocity)
    return velocity


@helper
def _shortfall(plane: Record, velocity: Pair) -> float:
    return float(plane.least - dot((plane.nx, plane.ny), velocity))


@helper
def _no_worse_than(planes: Records, first: int, soft: int, index: int, out: int) -> int:
    """Writes the planes within which the hard ones hold, and no earlier soft one falls shorter than that at `index`."""
    for other in range(first, index):
        weight = 1.0 if other >= soft else 0.0
        normal = planes[other].nx - weight * planes[index].nx, planes[other].ny - weight * planes[index].ny
        length = norm(normal)
        if length > _PARALLEL:
            least = planes[other].least - weight * planes[index].least
            set_plane(planes[out], (normal[0] / length, normal[1] / length), least / length)
            out += 1
    return out


@helper
def _nearest(planes: Records, first: int, end: int, speed: float, preferred: Pair) -> tuple[int, Pair]:
    """The first plane that cannot be met, or `end`, and the best velocity within those before it."""
    scale = speed / norm(preferred) if dot(preferred, preferred) > speed * speed else 1.0
    velocity = scale * preferred[0], scale * preferred[1]
    for index in range(first, end):
        plane = planes[index]
        if _shortfall(plane, velocity) > 0:
            low, high = _free_stretch(planes, first, index, speed)
            if low > high:
                return index, velocity
            shift = min(max(dot((-plane.ny, plane.nx), preferred), low), high)
            velocity = plane.least * plane.nx - shift * plane.ny, plane.least * plane.ny + shift * plane.nx
    return end, velocity


@helper
def _free_stretch(planes: Records, first: int, index: int, speed: float) -> Pair:
    """The part of a plane's border that the top speed and the earlier planes leave, measured from its middle."""
    plane = planes[index]
    if abs(plane.least) > speed:
        return 1.0, -1.0
    high = math.sqrt(speed * speed - plane.least * plane.least)
    low, middle = -high, (plane.least * plane.nx, plane.least * plane.ny)
    for other in range(first, index):
        rate = dot((planes[other].nx, planes[other].ny), (-plane.ny, plane.nx))
        shortfall = _shortfall(planes[other], middle)
        if abs(rate) <= _PARALLEL and shortfall > _PARALLEL * speed:
            return 1.0, -1.0
        low = max(low, shortfall / rate if rate > _PARALLEL else low)
        high = min(high, shortfall / rate if rate < -_PARALLEL else high)
    return low, high
