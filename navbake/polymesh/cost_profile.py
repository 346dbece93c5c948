"""Carries a window across a cost border or a wide link, by Snell's law.

The cost of arriving is a convex function of the place, t, where a path crosses. Beyond, rays leave at the angle that
its slope gives. They have no common source, but those of a narrow interval nearly do: the point where its two outer
rays meet. So an interval is split until such a virtual source fits each part. Its sigma is raised by the error of the
fit, so that a search never underestimates a path.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, Triple, dot3, lerp3, minus3, norm
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.edge_window import MAX_SINE, EdgeWindow, distance_at, ray_tangent
from navbake.polymesh.links.table import side_point

_FAR = 1e4
"""Parallel rays get a virtual source that is this many times as far away as their window is wide."""
_BISECTIONS = 26
_NEAR = 1e-9
_NOWHERE = (0.0, 0.0, 0.0)


class CostProfile(NamedTuple):
    window: EdgeWindow
    """On the near segment."""
    near_length: float
    near_factor: float
    far_length: float
    far_factor: float
    link_factor: float
    first_hop: Triple
    """From the near segment to the far one, at t = 0."""
    last_hop: Triple


@helper
def border_profile(window: EdgeWindow, length: float, near_factor: float, far_factor: float) -> CostProfile:
    return CostProfile(window, length, near_factor, length, far_factor, 0.0, _NOWHERE, _NOWHERE)


@helper
def link_profile(window: EdgeWindow, near: Record, far: Record, factors: Triple) -> CostProfile:
    """`near` and `far` are the sides of a part. `factors` are those of the near ground, the link and the far ground."""
    first, last = (
        minus3(side_point(far, 0.0), side_point(near, 0.0)),
        minus3(side_point(far, 1.0), side_point(near, 1.0)),
    )
    return CostProfile(window, near.length, factors[0], far.length, factors[2], factors[1], first, last)


@helper
def interval_of(profile: CostProfile) -> Pair:
    """The window as an interval of t."""
    if profile.near_length == 0:
        return 0.0, 1.0
    return profile.window.low / profile.near_length, profile.window.high / profile.near_length


@helper
def cost_and_slope(profile: CostProfile, t: float) -> Pair:
    """The cost of arriving at t on the far segment, and its derivative."""
    along = t * profile.near_length - profile.window.foot
    walk = norm((along, profile.window.depth))
    cost = profile.near_factor * (profile.window.sigma + walk)
    slope = profile.near_factor * profile.near_length * along / walk if walk > 0 else 0.0
    if profile.link_factor > 0:
        hop = lerp3(profile.first_hop, profile.last_hop, t)
        length = math.sqrt(dot3(hop, hop))
        cost += profile.link_factor * length
        if length > 0:
            slope += profile.link_factor * dot3(hop, minus3(profile.last_hop, profile.first_hop)) / length
    return cost, slope


@helper
def refracted_interval(profile: CostProfile, low: float, high: float) -> Pair:
    """The part of an interval of t that is within the critical angle. If there is none, its cheapest point, twice."""
    limit = MAX_SINE * profile.far_factor * profile.far_length
    at_low, at_high = cost_and_slope(profile, low)[1], cost_and_slope(profile, high)[1]
    first = low if at_low >= -limit else high if at_high <= -limit else _where_slope(profile, low, high, -limit)[1]
    last = high if at_high <= limit else low if at_low >= limit else _where_slope(profile, low, high, limit)[0]
    return first, max(first, last) if profile.far_length > 0 else first


@helper
def _where_slope(profile: CostProfile, low: float, high: float, slope: float) -> Pair:
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if cost_and_slope(profile, middle)[1] < slope else (low, middle)
    return low, high


@helper
def next_window(profile: CostProfile, low: float, high: float, allowed: float) -> tuple[float, EdgeWindow]:
    """The t up to which one virtual source fits from `low` on, within an `allowed` cost; and its window."""
    length, scale = profile.far_length, 1 / (profile.far_factor * profile.far_length)
    low_cost, low_slope = cost_and_slope(profile, low)
    first, nearest = ray_tangent(low_slope * scale), profile.window.foot / profile.near_length
    if profile.link_factor == 0 and low + _NEAR < nearest < high - _NEAR:
        high = nearest  # Only a window's outer rays are exact, and a path at right angles to a border should not bend.
    while True:
        high_cost, high_slope = cost_and_slope(profile, high)
        last, width = ray_tangent(high_slope * scale), (high - low) * length
        depth = width / max(last - first, norm((1.0, (first + last) / 2)) / _FAR)
        foot = (low + high) / 2 * length - depth * (first + last) / 2
        fitted = EdgeWindow(low * length, high * length, foot, depth, 0.0)
        # The profile bends most near where its two tangents meet.
        share = (high_slope - (high_cost - low_cost) / (high - low)) / (high_slope - low_slope)
        middle = low + (high - low) * (min(max(share, 0.1), 0.9) if high_slope > low_slope else 0.5)
        one = low_cost - profile.far_factor * distance_at(fitted, fitted.low)
        other = high_cost - profile.far_factor * distance_at(fitted, fitted.high)
        third = cost_and_slope(profile, middle)[0] - profile.far_factor * distance_at(fitted, middle * length)
        most = max(one, other, third)
        error = most - min(one, other, third)
        if error <= allowed + profile.far_factor * width / _FAR or not low < middle < high:
            return high, EdgeWindow(fitted.low, fitted.high, foot, depth, (most + error / 4) / profile.far_factor)
        high = middle
