"""Takes a flow field's search across links. It comes to the side where agents land, and goes on from where they enter.

The ends of a side are candidates, as corners are. Between them, windows compete for a wide side as they do for an edge.
"""

import math

from navbake.geometry.vectors import Triple, advanced, distance3, xy
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.cost_profile import (
    CostProfile,
    cost_and_slope,
    interval_of,
    link_profile,
    next_window,
    refracted_interval,
)
from navbake.polymesh.edge_window import EdgeWindow
from navbake.polymesh.flow_field.propagate import propagate_landing, propagate_source
from navbake.polymesh.flow_field.state import (
    Wavefront,
    add_source,
    add_walked_source,
    cost_factor_in,
    is_beyond_limit,
    link_factor_to,
)
from navbake.polymesh.links.table import side_point
from navbake.polymesh.tolerances import FIT_OF_PATH


@helper
def cross_link_at(front: Wavefront, landing: int, side: int, t: float, cost: float) -> None:
    """Goes on from the source `landing`, which is at t on a side and has this cost in the search."""
    sides = front.links.sides
    start, end = side_point(sides[side ^ 1], t), side_point(sides[side], t)
    link_cost = link_factor_to(front, side) * distance3(start, end)
    if not is_beyond_limit(front, cost + link_cost):
        at = start[0], start[1], math.nan if 0 < t < 1 else start[2]
        source = add_source(front, landing, at, sides[side ^ 1].polygon, front.sources[landing].cost + link_cost)
        _set_link(front, front.sources[source], side, end, end)
        front.sources[source].end_polygon = sides[side].polygon if 0 < t < 1 else -1
        propagate_source(front, source, sides[side ^ 1].polygon, cost + link_cost)


@helper
def cross_link(front: Wavefront, parent: int, side: int, window: EdgeWindow) -> None:
    """Goes on from a window that the source `parent` has on a side."""
    near, far = front.links.sides[side], front.links.sides[side ^ 1]
    factor, link_factor = cost_factor_in(front, near.polygon), link_factor_to(front, side)
    profile = link_profile(window, near, far, (factor, link_factor, cost_factor_in(front, far.polygon)))
    low, high = interval_of(profile)
    first, last = refracted_interval(profile, low, high)
    for t, is_needed in ((first, low < first < high), (last, first < last < high)):
        if is_needed:
            landing = add_walked_source(front, parent, side_point(near, t), near.polygon)
            cost = cost_and_slope(profile, t)[0] - link_factor * distance3(side_point(near, t), side_point(far, t))
            cross_link_at(front, landing, side, t, cost)
    while (last - first) * far.length > 0 and not front.state[0].is_full:
        allowed = FIT_OF_PATH * cost_and_slope(profile, first)[0] + profile.far_factor * front.state[0].slack
        end, part = next_window(profile, first, last, allowed)
        for one, other in ((first, end), (end, first)):
            _add_beam(front, parent, side, profile, part, one, other)
        first = end


@helper
def _add_beam(
    front: Wavefront, parent: int, side: int, profile: CostProfile, window: EdgeWindow, one: float, other: float
) -> None:
    """Appends and propagates the source whose rays leave a window to the left of the way from t = `one` to `other`."""
    near, far, sign = front.links.sides[side], front.links.sides[side ^ 1], 1.0 if one < other else -1.0
    foot = advanced(xy(side_point(far, 0.0)), (far.ux, far.uy), window.foot)
    x, y = advanced(foot, (far.uy, -far.ux), sign * window.depth)
    index = add_source(front, parent, (x, y, math.nan), far.polygon, profile.near_factor * profile.window.sigma)
    source = front.sources[index]
    source.ax, source.ay, source.az = side_point(far, one)
    source.bx, source.by, source.bz = side_point(far, other)
    source.is_refracted, source.factor, source.link_factor = True, profile.near_factor, profile.link_factor
    _set_link(front, source, side, side_point(near, one), side_point(near, other))
    source.end_polygon = near.polygon
    propagate_landing(front, index, window)


@helper
def _set_link(front: Wavefront, source: Record, side: int, end_a: Triple, end_b: Triple) -> None:
    source.link = front.links.links[front.links.sides[side].link].key
    source.end_a[0], source.end_a[1], source.end_a[2] = end_a
    source.end_b[0], source.end_b[1], source.end_b[2] = end_b
