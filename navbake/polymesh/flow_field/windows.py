"""What a search leaves behind: the sources that the wave spreads from, and the beams that they cast into polygons."""

import math

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

SOURCE = layout(
    **dict.fromkeys(["x", "y", "z", "ax", "ay", "bx", "by", "cost", "price"], "f8"),
    link_end="3f8",
    **dict.fromkeys(["on_border", "polygon", "parent", "goal", "link"], "i4"),
)
"""A waypoint, from which the way goes on to its `parent`; a goal has none.

It is the point (x, y, z), where z is NaN if it must be looked up in its `polygon`. Or it is `on_border`: the stretch
from a to b of a border between prices, which bends the wave so that it seems to come from (x, y). The way on costs
`cost`; from a border, plus `price` times the distance to the parent's (x, y).
"""

BEAM = layout(**dict.fromkeys(["x", "y", "lead", "ax", "ay", "bx", "by", "least"], "f8"), source="i4", polygon="i4")
"""The light that comes from (x, y) into a polygon, through the stretch of an edge from a on its right to b on its left.

A source that touches the polygon lights all of it, and has a and b at (x, y). Costs are in lengths of this polygon's
ground: `lead` is that at (x, y), and `least` the lowest in the polygon.
"""


@helper
def is_whole(beam: Record) -> bool:
    return bool(beam.ax == beam.bx and beam.ay == beam.by)


@helper
def reach(beam: Record, point: Pair, limit: float, near: float) -> tuple[float, bool, Pair]:
    """The length to any point of a beam's polygon, whether the way bends, and where. Infinite if not under the limit.

    A point in the shade is reached round an end of the beam's stretch, since polygons are convex. So one beam gives a
    true way from all of its polygon, and no gap between beams can strand anyone.
    """
    root = beam.x, beam.y
    offset = minus(point, root)
    length = beam.lead + norm(offset)
    if length >= limit:
        return math.inf, False, root
    right, left = minus((beam.ax, beam.ay), root), minus((beam.bx, beam.by), root)
    if length < beam.least - near:  # Light that comes in along a side must not shine back along it.
        is_right = dot(right, right) < dot(left, left)
    else:
        is_right = cross(offset, right) > near * (abs(right[0]) + abs(right[1]))
        if not is_right and cross(left, offset) <= near * (abs(left[0]) + abs(left[1])):
            return length, False, root
    bend = (beam.ax, beam.ay) if is_right else (beam.bx, beam.by)
    length = beam.lead + norm(right if is_right else left)
    length += norm(minus(point, bend))
    return length if length < limit else math.inf, True, bend


@helper
def waypoint_of(source: Record, point: Pair) -> Pair:
    """Where a point that the source lights heads for."""
    if not source.on_border:
        return source.x, source.y
    a, b = (source.ax, source.ay), (source.bx, source.by)
    side, to_point, to_root = minus(b, a), minus(point, a), minus((source.x, source.y), a)
    # A point that rounding has put behind the border is on it. Its ray could else cross anywhere.
    ahead, behind = max(cross(side, to_point), 0.0), abs(cross(side, to_root))
    crossing = lerp(to_point, to_root, clamp01(ahead / (ahead + behind)))
    return lerp(a, b, clamp01(dot(crossing, side) / dot(side, side)))


@helper
def cost_through(sources: Records, index: int, point: Pair, price: float) -> float:
    """The cost from a point that a source lights across ground of this price."""
    source = sources[index]
    waypoint = waypoint_of(source, point)
    cost: float = source.cost + price * norm(minus(waypoint, point))
    if source.on_border:
        cost += source.price * norm(minus(waypoint, (sources[source.parent].x, sources[source.parent].y)))
    return cost
