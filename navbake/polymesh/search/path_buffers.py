"""How kernels write down a route: a row of figures, its knots, and the polygons that it steps through.

Nothing in it refers to the live network, so it stays readable after any change.
"""

import math
from typing import NamedTuple

from navbake.geometry.vectors import (
    Triple,
    dot3,
    minus,
    minus3,
    norm,
    origin_distance,
    point_from_z_up,
    row,
    set_row,
    xy,
)
from navbake.jit import helper
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.search.nodes import Views
from navbake.support.arrays import Floats, Ints

COMPLETE, PARTIAL, OFF_SURFACE, BAD_POINT, LOST = range(5)

STATUS, PLAN_LENGTH, COST, GOAL_DISTANCE, GOAL_INDEX, KNOTS_END, STEPS_END, WASTE = range(8)
"""The columns of a route's summary. Its knots and steps begin where those of the route before it end. WASTE counts
the views that a `Guide` might have spared."""
SUMMARY_SIZE = 8

FIRST_STEP, LINK = 3, 4
"""The columns of a knot, after its point: the first step of the leg that leaves it, and that leg's link or WALK."""
KNOT_SIZE = 5
WALK = -1

BASE, ORDINAL = range(2)
"""The columns of a step."""


class Trail(NamedTuple):
    """Room to write routes in."""

    knots: Floats
    steps: Ints


@helper
def list_views(views: Views, last: int, trail: Trail) -> int:
    """Lists the views that lead to `last` in the steps, for `name_steps`. Returns their count, or -1 for no room."""
    count, index = 0, last
    while index >= 0:
        count, index = count + 1, views[index].parent
    if count > len(trail.steps) or 2 * count + 2 > len(trail.knots):
        return -1
    index = last
    for step in range(count - 1, -1, -1):
        trail.steps[step, BASE], index = index, views[index].parent
    return count


@helper
def name_steps(mesh: QueryMesh, views: Views, steps: Ints, count: int) -> None:
    """Replaces each listed view by its polygon."""
    for step in range(count):
        polygon = mesh.detail.polygons[mesh.edges[views[steps[step, BASE]].corner].polygon]
        steps[step, BASE], steps[step, ORDINAL] = polygon.base, polygon.ordinal


@helper
def add_knot(knots: Floats, count: int, fixed: int, point: Triple, step: int, tolerance: float) -> int:
    """Adds a knot in place of those that no longer bend the route, bar the first `fixed`. Returns the new count."""
    while count > fixed:
        bend = xy(row(knots, count - 1))
        if origin_distance(minus(xy(row(knots, count - 2)), bend), minus(xy(point), bend)) > tolerance:
            break
        count -= 1
    set_row(knots, count, point)
    knots[count, FIRST_STEP], knots[count, LINK] = step, WALK
    return count + 1


@helper
def distance(a: Triple, b: Triple) -> float:
    return math.sqrt(dot3(minus3(a, b), minus3(a, b)))


@helper
def finish_knots(knots: Floats, count: int, y_up: bool) -> float:
    """Turns the knots into the level's frame. Returns their length in plan, in which a link counts in full."""
    length = 0.0
    for index in range(count):
        point = row(knots, index)
        if index + 1 < count:
            after = row(knots, index + 1)
            length += norm(minus(xy(after), xy(point))) if knots[index, LINK] == WALK else distance(point, after)
        set_row(knots, index, point_from_z_up(point, y_up))
    return length
