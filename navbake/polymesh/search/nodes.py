"""The nodes of the interval search: what can be seen of one polygon from one root, and what that leads to.

A root is the start, or a corner that the path bends at. The sides of a cone always run from the root through a
vertex, never through a computed point, so no rounding builds up, and cones that share a side agree about it.
"""

from typing import NamedTuple

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import HalfEdges, may_reach
from navbake.polymesh.tolerances import GRAZING, OVERLAP_ANGLE

Views = Records

CONE, START, RIGHT_TURN, LEFT_TURN = range(4)
UNBOUNDED = (0.0, 0.0)
"""As the side of a view, it hides nothing."""

_FLOATS = ["root_x", "root_y", "walked", "right_x", "right_y", "left_x", "left_y"]
VIEW = layout(**dict.fromkeys(_FLOATS, "f8"), kind="i4", corner="i4", root="i4", parent="i4")
"""`root` is the root's corner, or -1 for the start, and `walked` the length of the path up to it. `right` and `left`
are the directions of the view's sides. `corner` is in the polygon that is seen: for a CONE, it has the edge that the
cone enters by; for a turn, it is the root."""


class Aim(NamedTuple):
    """What all the views of one search share."""

    rank: int
    """That of the goal's polygon."""
    slack: float
    """How far a corner may be from a line, and yet be meant to lie on it."""


@helper
def root_of(view: Record) -> Pair:
    return view.root_x, view.root_y


@helper
def add_view(views: Views, count: int, parent: int, kind: int, corner: int, right: Pair, left: Pair) -> int:
    """Adds a view with the same root as its parent, and returns the new count."""
    view, source = views[count], views[parent]
    view.root_x, view.root_y, view.walked, view.root = source.root_x, source.root_y, source.walked, source.root
    view.right_x, view.right_y = right
    view.left_x, view.left_y = left
    view.kind, view.corner, view.parent = kind, corner, parent
    return count + 1


@helper
def look_across(corners: HalfEdges, views: Views, count: int, parent: int, first: int, last: int, aim: Aim) -> int:
    """Adds what a view leads to at the edges from corner `first` round to corner `last`. Returns the new count."""
    view = views[parent]
    root, right, left = root_of(view), (view.right_x, view.right_y), (view.left_x, view.left_y)
    corner, grazes = first, view.kind == CONE and cross(right, left) < GRAZING * dot(right, left)
    right_edge, left_edge = -aim.slack * _size(right), -aim.slack * _size(left)
    b = minus(position(corners[corner]), root)
    b_right, b_left = cross(right, b), cross(b, left)  # Both are 0 or more where b is in view.
    while True:
        edge, a, a_right, a_left = corners[corner], b, b_right, b_left
        b = minus(position(corners[edge.next]), root)
        b_right, b_left = cross(right, b), cross(b, left)
        facing = cross(a, b)
        in_view = (facing > 0) & ((a_right >= 0) | (b_right > 0)) & ((b_left >= 0) | (a_left > 0))
        if in_view & may_reach(edge, aim.rank) and not (grazes and _doubles_back(corners, view, a, b)):
            # A cone with no width also has what is straight behind it between its sides.
            cone_right = a if a_right >= 0 and not (grazes and dot(a, right) <= 0) else right
            cone_left = b if b_left >= 0 and not (grazes and dot(b, left) <= 0) else left
            count = add_view(views, count, parent, CONE, edge.twin, cone_right, cone_left)
        # What lies beyond an edge that faces away, or is seen end on, is reached round its nearer end. In doubt a
        # turn is made: one too many costs a little time, but one too few loses the path.
        a_seen, b_seen = (
            (a_right >= right_edge) & (a_left >= left_edge),
            (b_right >= right_edge) & (b_left >= left_edge),
        )
        if (facing <= aim.slack * (_size(a) + _size(b))) & (a_seen | b_seen):
            if a_seen and not (b_seen and dot(b, b) < dot(a, a)):
                count = _add_turn(corners, views, count, parent, RIGHT_TURN, corner)
            else:
                count = _add_turn(corners, views, count, parent, LEFT_TURN, edge.next)
        corner = edge.next
        if corner == last or not has_room(views, count):
            return count


@helper
def has_room(views: Views, count: int) -> bool:
    """Whether one more edge can be looked at. Once this is false, it stays so."""
    return count + 2 <= len(views)


@helper
def _size(vector: Pair) -> float:
    """A cheap stand-in for the length, and never below it."""
    return abs(vector[0]) + abs(vector[1])


@helper
def _doubles_back(corners: HalfEdges, view: Record, a: Pair, b: Pair) -> bool:
    """Whether a cone would leave by an edge behind the one it came in by. Along a dented side it could, for ever."""
    entry = corners[view.corner]
    c, d = minus(position(entry), root_of(view)), minus(position(corners[entry.next]), root_of(view))
    middle = view.right_x + view.left_x, view.right_y + view.left_y
    return max(dot(a, middle), dot(b, middle)) <= min(dot(c, middle), dot(d, middle))


@helper
def _add_turn(corners: HalfEdges, views: Views, count: int, parent: int, kind: int, corner: int) -> int:
    """Adds the view of the shadow behind a corner. Only the outline casts one."""
    if not corners[corner].on_outline:
        return count
    x, y = heading = minus(position(corners[corner]), root_of(views[parent]))
    if kind == RIGHT_TURN:
        add_view(views, count, parent, kind, corner, UNBOUNDED, (x - OVERLAP_ANGLE * y, y + OVERLAP_ANGLE * x))
    else:
        add_view(views, count, parent, kind, corner, (x + OVERLAP_ANGLE * y, y - OVERLAP_ANGLE * x), UNBOUNDED)
    view = views[count]
    view.root_x, view.root_y = position(corners[corner])
    view.root = corner
    view.walked += norm(heading)
    return count + 1


@helper
def least_length(corners: HalfEdges, view: Record, goal: Pair, slack: float) -> float:
    """No path to the goal through this view is shorter."""
    walked: float = view.walked
    target = minus(goal, root_of(view))
    if view.kind != CONE:
        return walked + norm(target)
    entry = corners[view.corner]
    b, a = minus(position(entry), root_of(view)), minus(position(corners[entry.next]), root_of(view))
    edge = minus(b, a)
    in_front = cross(edge, minus(target, a))
    if in_front > 0:  # The path must cross the edge and come back, which is as far as to the goal's mirror image.
        scale = 2 * in_front / dot(edge, edge)
        target = target[0] + scale * edge[1], target[1] - scale * edge[0]
    ray = _passed_side(view, target, slack)
    if ray == UNBOUNDED:
        return walked + norm(target)
    bend = lerp(a, b, clamp01(cross(a, ray) / (cross(a, ray) - cross(b, ray))))
    return walked + norm(bend) + norm(minus(target, bend))


@helper
def sees(view: Record, point: Pair, slack: float) -> bool:
    """Whether a point of the view's polygon is in a straight line from its root."""
    return view.kind != CONE or _passed_side(view, minus(point, root_of(view)), slack) == UNBOUNDED


@helper
def _passed_side(view: Record, target: Pair, slack: float) -> Pair:
    """The side of a cone that a point beyond its edge lies outside of, or UNBOUNDED."""
    right, left = (view.right_x, view.right_y), (view.left_x, view.left_y)
    if cross(target, right) > slack * _size(right):
        return right
    return left if cross(left, target) > slack * _size(left) else UNBOUNDED
