"""The result of a flow field's search: a tree of sources, and the wedge of each polygon that each source sees."""

import math

from navbake.geometry.vectors import (
    Pair,
    Triple,
    clamp01,
    cross,
    distance3,
    dot,
    lerp,
    lerp3,
    minus,
    norm,
    position,
    xy,
)
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

SOURCE = layout(
    **dict.fromkeys(["x", "y", "z", "ax", "ay", "az", "bx", "by", "bz", "cost", "factor", "link_factor"], "f8"),
    end_a="3f8",
    end_b="3f8",
    **dict.fromkeys(["is_refracted", "polygon", "parent", "goal", "link", "end_polygon"], "i4"),
)
"""A goal, or a pseudo-source: a waypoint from which the path goes on to its `parent`, by `link` if that is not -1.

It is the point (x, y, z), where z is NaN if it must be looked up in `polygon`, and the path from it costs `cost`. If it
`is_refracted`, the waypoint is anywhere on the interval a-b of a cost border, and (x, y) is the virtual point that the
refracted rays come from. The path then costs `cost`, plus `factor` times the distance to the parent's (x, y).

A link leads from a to `end_a`, and from b to `end_b`; from a point, to both. Heights there are looked up in
`end_polygon`, unless that is -1. On an interval, the link's length times `link_factor` adds to the cost.
"""

WEDGE = layout(**dict.fromkeys(["x", "y", "sigma", "ax", "ay", "bx", "by", "lowest"], "f8"), source="i4", polygon="i4")
"""The part of a polygon that the source at (x, y) sees through a window, from a on its right to b on its left.

A source that touches the polygon sees all of it, and has a and b at (x, y). Distances are costs divided by the
polygon's cost factor: `sigma` is that at (x, y), and `lowest` the lowest in the polygon.
"""


@helper
def distance_via(wedge: Record, point: Pair, limit: float, slack: float) -> tuple[float, bool, Pair]:
    """The distance from a point of a wedge's polygon to the goal, or inf from `limit` on; if the path bends, and where.

    A point outside the wedge goes by an end of the window, which it can, since polygons are convex. So each wedge
    gives a real path from all of its polygon, and a gap between wedges strands no agent.
    """
    source = position(wedge)
    offset = minus(point, source)
    distance = wedge.sigma + norm(offset)
    if distance >= limit:
        return math.inf, False, source
    right, left = minus((wedge.ax, wedge.ay), source), minus((wedge.bx, wedge.by), source)
    if beyond_window(wedge, point, 4 * slack) < 0:  # Only a link's window has ground on both sides.
        is_right = norm(minus(offset, right)) < norm(minus(offset, left))
    elif distance < wedge.lowest - slack:  # In line with the window, but nearer to the source: not in view.
        is_right = dot(right, right) < dot(left, left)
    else:
        is_right = cross(offset, right) > slack * (abs(right[0]) + abs(right[1]))
        if not is_right and cross(left, offset) <= slack * (abs(left[0]) + abs(left[1])):
            return distance, False, source
    bend = (wedge.ax, wedge.ay) if is_right else (wedge.bx, wedge.by)
    distance = wedge.sigma + norm(right if is_right else left) + norm(minus(point, bend))
    return distance if distance < limit else math.inf, True, bend


@helper
def beyond_window(wedge: Record, point: Pair, slack: float) -> float:
    """Negative if a point is more than `slack` on the source's side of a wedge's window. It is linear in the point."""
    across: Pair = wedge.bx - wedge.ax, wedge.by - wedge.ay
    return cross(minus(point, (wedge.ax, wedge.ay)), across) + slack * (abs(across[0]) + abs(across[1]))


@helper
def waypoint_of(source: Record, point: Pair) -> Pair:
    """Where a point that sees the source heads for: the source, or where the ray from it crosses a-b."""
    if not source.is_refracted:
        return position(source)
    return lerp((source.ax, source.ay), (source.bx, source.by), _crossing_t(source, point))


@helper
def link_end_of(source: Record, point: Pair) -> Triple:
    """Where a point that sees a source with a link lands."""
    a, b = (source.end_a[0], source.end_a[1], source.end_a[2]), (source.end_b[0], source.end_b[1], source.end_b[2])
    return lerp3(a, b, _crossing_t(source, point)) if source.is_refracted else a


@helper
def _crossing_t(source: Record, point: Pair) -> float:
    a = source.ax, source.ay
    border, to_point, to_source = minus((source.bx, source.by), a), minus(point, a), minus(position(source), a)
    # A point that rounding has put behind the border counts as on it. Its ray could otherwise cross anywhere.
    ahead, behind = max(cross(border, to_point), 0.0), abs(cross(border, to_source))
    crossing = lerp(to_point, to_source, clamp01(ahead / (ahead + behind)))
    return clamp01(dot(crossing, border) / dot(border, border))


@helper
def cost_via(sources: Records, index: int, point: Pair, factor: float) -> float:
    """The cost to the goal from a point that sees a source across ground of this cost factor."""
    source = sources[index]
    waypoint = waypoint_of(source, point)
    cost: float = source.cost + factor * norm(minus(waypoint, point))
    if source.is_refracted and source.link >= 0:
        z = source.az + (source.bz - source.az) * _crossing_t(source, point)
        end = link_end_of(source, point)
        cost, waypoint = cost + source.link_factor * distance3((waypoint[0], waypoint[1], z), end), xy(end)
    if source.is_refracted:
        cost += source.factor * norm(minus(waypoint, position(sources[source.parent])))
    return cost
