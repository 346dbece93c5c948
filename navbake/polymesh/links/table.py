"""The records of off-mesh links, in the Z-up frame.

A link leads from the point at t on one segment to the point at t on another. A segment may be a single point. On the
mesh a link is cut into parts. A part has two sides, each a segment within one polygon.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, Triple, clip_interval, cross, lerp3, minus
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Floats, Ints

LINK = layout(
    **dict.fromkeys(["start_a", "start_b", "end_a", "end_b"], "3f8"),  # As given: `start_a` faces `end_a`.
    arc="3f8",  # The way of the feet; see `navbake.geometry.trajectory`.
    snap="f8",  # How far a point may move to the ground.
    plan_snap="f8",  # If more than `snap`: how far it may move in plan, where the uncarved mesh is beyond `snap`.
    cost="f8",  # Times the straight distance in 3D.
    max_radius="f8",  # Of the widest body that fits.
    key="i4",  # What paths and flow fields call it.
    label="i4",  # Links with one name and one set of tags share it; see `LinkIndex.label`.
    first_part="i4",  # The start side of a part, or NO_SIDE. The index sets it.
    two_way="?",
    enabled="?",
)

LINK_SIDE = layout(
    **dict.fromkeys(["ax", "ay", "az", "bx", "by", "bz"], "f8"),
    **dict.fromkeys(["ux", "uy", "length"], "f8"),  # From a to b in plan. A point has some direction too.
    slack="f8",  # How far it may lie outside its polygon.
    least_length="f8",  # Of the link, in 3D, anywhere on this part.
    polygon="i4",  # -1 in a row that is not in use.
    link="i4",
    next="i4",  # In its polygon's list.
    next_part="i4",
)
"""Rows 2i and 2i + 1 are the start side and the end side of one part."""

NO_SIDE = -1
ENTERED, ONLY_LEFT = range(2)
"""A polygon's two lists: the sides where a link can be entered, and the end sides of one-way links."""


class LinkArrays(NamedTuple):
    links: Records
    sides: Records
    first_side: Ints
    """(polygons, 2). It has no rows while there is no link."""


class LinkCosts(NamedTuple):
    """What a query filter makes of links."""

    factors: Floats
    """By label. It is 0 where links keep their own cost, and infinite where they are excluded."""
    radius: float
    """Of the body."""
    least_factor: float
    """Of any link that is enabled. If it is infinite, none is taken."""


WITHOUT_LINKS = LinkCosts(np.empty(0), 0.0, math.inf)


def no_links() -> LinkArrays:
    return LinkArrays(np.zeros(0, LINK), np.zeros(0, LINK_SIDE), np.zeros((0, 2), np.int32))


def side_ends(sides: Records) -> Floats:
    """(sides, 2, 3)."""
    return np.stack([sides[name] for name in ("ax", "ay", "az", "bx", "by", "bz")], axis=-1).reshape(-1, 2, 3)


def usable_sides(links: LinkArrays, costs: LinkCosts) -> Ints:
    """The sides where a link can be entered."""
    sides = np.flatnonzero((links.sides["polygon"] >= 0) & (costs.least_factor < math.inf))
    rows = links.links[links.sides["link"][sides]]
    is_usable = rows["enabled"] & (rows["max_radius"] >= costs.radius) & (costs.factors[rows["label"]] < math.inf)
    return np.asarray(sides[is_usable & (rows["two_way"] | (sides % 2 == 0))], np.int32)


def link_factors(links: LinkArrays, costs: LinkCosts, sides: Ints) -> Floats:
    """`entry_factor` for each of some usable sides."""
    rows = links.links[links.sides["link"][sides]]
    factors = costs.factors[rows["label"]]
    return np.asarray(np.where(factors > 0, factors, rows["cost"]))


@helper
def first_side(links: LinkArrays, polygon: int, which: int) -> int:
    return int(np.int64(links.first_side[polygon, which])) if len(links.first_side) else NO_SIDE


@helper
def entry_factor(links: LinkArrays, costs: LinkCosts, side: int) -> float:
    """The cost factor of a link that is entered at this side; infinite if it cannot be."""
    link = links.links[links.sides[side].link]
    if not link.enabled or link.max_radius < costs.radius or (side & 1 and not link.two_way):
        return math.inf
    factor: float = costs.factors[link.label]
    return factor if factor > 0 else link.cost


@helper
def seen_interval(side: Record, root: Pair, right: Pair, left: Pair, slack: float) -> Pair:
    """The interval of t on a side that is between two rays from a root, or within `slack`. If none is, low > high."""
    a, b = minus((side.ax, side.ay), root), minus((side.bx, side.by), root)
    by_right, by_left = slack * (abs(right[0]) + abs(right[1])), slack * (abs(left[0]) + abs(left[1]))
    low, high = clip_interval(0.0, 1.0, cross(right, a) + by_right, cross(right, b) + by_right)
    return clip_interval(low, high, cross(a, left) + by_left, cross(b, left) + by_left)


@helper
def side_point(side: Record, t: float) -> Triple:
    return (side.bx, side.by, side.bz) if t == 1 else lerp3((side.ax, side.ay, side.az), (side.bx, side.by, side.bz), t)
