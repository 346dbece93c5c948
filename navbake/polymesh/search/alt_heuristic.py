"""Bounds on the rest of a path, from each corner's distance to a few landmarks (Goldberg and Harrelson, SODA 2005).

The straight line says nothing of a goal on another floor, so a search would flood each floor on its way. The distances
are those of the uncarved mesh. Carving only makes ways longer, so they still give bounds; its new corners have none.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.half_edges import HalfEdges
from navbake.polymesh.search.nodes import CONE, root_of
from navbake.support.arrays import Floats, Ints

LANDMARKS = 8
_X, _Y = LANDMARKS, LANDMARKS + 1
_LEAST, _MOST = range(2)
_GRAZING = 1e-3


class Guide(NamedTuple):
    table: Floats
    """For each base corner, its distance to each landmark of its island, and then its x and y."""
    corner_start: Ints
    """Of the base polygons."""


NO_GUIDE = Guide(np.empty((0, LANDMARKS + 2)), np.empty(0, np.int32))


def new_bearings() -> Floats:
    """Room for the least and the most that one goal can be from each landmark."""
    return np.empty((2, LANDMARKS))


@helper
def take_bearings(guide: Guide, base_polygon: int, goal: Pair, bearings: Floats) -> None:
    if len(guide.table) == 0:
        return
    for landmark in range(LANDMARKS):
        bearings[_LEAST, landmark], bearings[_MOST, landmark] = -np.inf, np.inf
    for corner in range(guide.corner_start[base_polygon], guide.corner_start[base_polygon + 1]):
        gap = norm(minus((guide.table[corner, _X], guide.table[corner, _Y]), goal))
        for landmark in range(LANDMARKS):
            bearings[_LEAST, landmark] = max(bearings[_LEAST, landmark], guide.table[corner, landmark] - gap)
            bearings[_MOST, landmark] = min(bearings[_MOST, landmark], guide.table[corner, landmark] + gap)


@helper
def guided_length(corners: HalfEdges, view: Record, table: Floats, bearings: Floats) -> float:
    """No path to the goal through this view is shorter, but for rounding."""
    walked: float = view.walked
    if view.kind != CONE:
        return walked + _least_rest(table, bearings, view.root)
    entry = corners[view.corner]
    b, a = minus(position(entry), root_of(view)), minus(position(corners[entry.next]), root_of(view))
    from_b, from_a = _least_rest(table, bearings, view.corner), _least_rest(table, bearings, entry.next)
    edge = minus(b, a)
    length = norm(edge)
    first = _share_met(a, edge, (view.right_x, view.right_y), 0.0)
    last = _share_met(a, edge, (view.left_x, view.left_y), 1.0)
    # Along the edge, each end's bound falls faster than the way there can grow. So the least is where the two meet.
    share = min(max((from_a - from_b + length) / (2 * length), min(first, last)), max(first, last))
    return walked + norm(lerp(a, b, share)) + max(from_a - share * length, from_b - (1 - share) * length)


@helper
def _share_met(start: Pair, edge: Pair, side: Pair, otherwise: float) -> float:
    """How far along an edge the side of a cone meets it, unless it grazes the edge, where rounding would decide."""
    across = cross(edge, side)
    return clamp01(cross(side, start) / across) if abs(across) > _GRAZING * abs(dot(edge, side)) else otherwise


@helper
def _least_rest(table: Floats, bearings: Floats, corner: int) -> float:
    rest = 0.0
    if corner < len(table):
        for landmark in range(LANDMARKS):
            distance = table[corner, landmark]
            rest = max(rest, max(distance - bearings[_MOST, landmark], bearings[_LEAST, landmark] - distance))
    return rest
