"""Polyanya's search nodes: their layout, their successors and their f-values. All geometry is in plan.

A node is a root, and an interval of an edge that is visible from it. The root is the start or a vertex that the path
bends at. Unlike the paper, a node stores its interval as two rays from the root. Each passes through a vertex, never
through a computed point, so no rounding builds up, and nodes that share a ray agree about it.
"""

from typing import NamedTuple

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.half_edges import HalfEdges, edge_from, may_reach
from navbake.polymesh.tolerances import GRAZING, OVERLAP_ANGLE

Nodes = Records

OBSERVABLE, INITIAL, NON_OBSERVABLE_RIGHT, NON_OBSERVABLE_LEFT = range(4)
"""The kinds of node. An observable successor keeps its parent's root. A non-observable one turns right or left round a
vertex, which is its root. An initial node has its root in or on its polygon, and sees all of it."""

UNBOUNDED = (0.0, 0.0)
"""As a node's right or left ray: no limit on that side."""
START_ROOT = -1
"""As a node's `root`."""
OUT_OF_CAPACITY, NO_PATH = -1, -2
"""In place of the final node of a search."""

_FLOATS = ["root_x", "root_y", "g", "right_x", "right_y", "left_x", "left_y"]
NODE = layout(**dict.fromkeys(_FLOATS, "f8"), kind="i4", edge="i4", root="i4", parent="i4")
"""`root` is a half-edge that starts at the root, or START_ROOT, and `g` the cost of the path up to the root. `right`
and `left` are the directions of the rays. `edge` is a half-edge of the polygon that the node looks into: the portal
that holds the interval of an observable node, or the half-edge that starts at the root of a non-observable one."""


class PolyanyaQuery(NamedTuple):
    """What stays the same through one search."""

    start: Pair
    start_edge: int
    """Any half-edge of the start's polygon."""
    goal_polygon: int
    """-1 unless the search is for a single goal."""
    goal_rank: int
    """For `may_reach`. ANY_RANK prunes no dead ends."""
    tolerance: float
    slack: float
    """See `collinear_slack`."""
    search_id: int
    """Differs from that of every earlier search in the same memory, so old marks need no clearing."""


@helper
def root_of(node: Record) -> Pair:
    return node.root_x, node.root_y


@helper
def has_capacity(nodes: Nodes, count: int) -> bool:
    """Whether the successors at one more edge would fit."""
    return count + 2 <= len(nodes)


@helper
def add_node(nodes: Nodes, count: int, parent: int, kind: int, edge: int, right: Pair, left: Pair) -> int:
    """Appends a node with its parent's root and g. Like all that append nodes, it returns the new count."""
    node, source = nodes[count], nodes[parent]
    node.root_x, node.root_y, node.g, node.root = source.root_x, source.root_y, source.g, source.root
    node.right_x, node.right_y = right
    node.left_x, node.left_y = left
    node.kind, node.edge, node.parent = kind, edge, parent
    return count + 1


@helper
def add_successors(
    edges: HalfEdges, nodes: Nodes, count: int, parent: int, first: int, end: int, query: PolyanyaQuery
) -> int:
    """Appends a node's successors at the half-edges of its polygon from `first` up to, but not including, `end`."""
    node = nodes[parent]
    root, right, left = root_of(node), (node.right_x, node.right_y), (node.left_x, node.left_y)
    index, is_thin = first, node.kind == OBSERVABLE and cross(right, left) < GRAZING * dot(right, left)
    right_min, left_min = -query.slack * l1_norm(right), -query.slack * l1_norm(left)
    b = minus(position(edges[index]), root)
    b_right, b_left = cross(right, b), cross(b, left)  # Both are 0 or more if b is between the rays.
    while has_capacity(nodes, count):
        edge, a, a_right, a_left = edges[index], b, b_right, b_left
        b = minus(position(edges[edge.next]), root)
        b_right, b_left = cross(right, b), cross(b, left)
        facing = cross(a, b)
        is_observable = (facing > 0) & ((a_right >= 0) | (b_right > 0)) & ((b_left >= 0) | (a_left > 0))
        if is_observable & may_reach(edge, query.goal_rank) and not (is_thin and doubles_back(edges, node, a, b)):
            # If the rays coincide, points straight behind the root also test as between them.
            new_right = a if a_right >= 0 and not (is_thin and dot(a, right) <= 0) else right
            new_left = b if b_left >= 0 and not (is_thin and dot(b, left) <= 0) else left
            count = add_node(nodes, count, parent, OBSERVABLE, edge.twin, new_right, new_left)
        # An edge that faces away from the root, or is collinear with it, is reached by turning at its nearer end.
        # The tests err towards turning: a needless successor costs a little time, but a missing one loses the path.
        sees_a, sees_b = (a_right >= right_min) & (a_left >= left_min), (b_right >= right_min) & (b_left >= left_min)
        if (facing <= query.slack * (l1_norm(a) + l1_norm(b))) & (sees_a | sees_b):
            if sees_a and not (sees_b and dot(b, b) < dot(a, a)):
                count = _add_non_observable(edges, nodes, count, parent, NON_OBSERVABLE_RIGHT, index)
            else:
                count = _add_non_observable(edges, nodes, count, parent, NON_OBSERVABLE_LEFT, edge.next)
        index = edge.next
        if index == end:
            break
    return count


@helper
def l1_norm(vector: Pair) -> float:
    """A cheap upper bound of the length."""
    return abs(vector[0]) + abs(vector[1])


@helper
def doubles_back(edges: HalfEdges, node: Record, a: Pair, b: Pair) -> bool:
    """Whether the edge a-b is nearer to the root than the node's portal. Along a concave side, that could cycle."""
    c, d = edge_from(edges, node.edge, root_of(node))
    middle = node.right_x + node.left_x, node.right_y + node.left_y
    return max(dot(a, middle), dot(b, middle)) <= min(dot(c, middle), dot(d, middle))


@helper
def _add_non_observable(edges: HalfEdges, nodes: Nodes, count: int, parent: int, kind: int, edge: int) -> int:
    """Appends the successor that turns round the start of a half-edge. Paths bend only at vertices on a wall."""
    if not edges[edge].on_wall:
        return count
    x, y = heading = minus(position(edges[edge]), root_of(nodes[parent]))
    if kind == NON_OBSERVABLE_RIGHT:
        add_node(nodes, count, parent, kind, edge, UNBOUNDED, (x - OVERLAP_ANGLE * y, y + OVERLAP_ANGLE * x))
    else:
        add_node(nodes, count, parent, kind, edge, (x + OVERLAP_ANGLE * y, y - OVERLAP_ANGLE * x), UNBOUNDED)
    node = nodes[count]
    node.root_x, node.root_y = position(edges[edge])
    node.root = edge
    node.g += norm(heading)
    return count + 1


@helper
def f_value(edges: HalfEdges, node: Record, goal: Pair, slack: float) -> float:
    """g + h, where h is the Euclidean distance from the root, through the interval, to the goal."""
    g: float = node.g
    target = minus(goal, root_of(node))
    if node.kind != OBSERVABLE:
        return g + norm(target)
    b, a = edge_from(edges, node.edge, root_of(node))
    portal = minus(b, a)
    root_side = cross(portal, minus(target, a))
    if root_side > 0:  # The path must cross the portal and come back, so mirror the goal in it.
        scale = 2 * root_side / dot(portal, portal)
        target = target[0] + scale * portal[1], target[1] - scale * portal[0]
    ray = _occluding_ray(node, target, slack)
    if ray == UNBOUNDED:
        return g + norm(target)
    bend = lerp(a, b, clamp01(cross(a, ray) / (cross(a, ray) - cross(b, ray))))
    return g + norm(bend) + norm(minus(target, bend))


@helper
def is_visible(node: Record, point: Pair, slack: float) -> bool:
    """Whether a point of the node's polygon is visible from its root."""
    return node.kind != OBSERVABLE or _occluding_ray(node, minus(point, root_of(node)), slack) == UNBOUNDED


@helper
def _occluding_ray(node: Record, target: Pair, slack: float) -> Pair:
    """The ray that a point, given relative to the root, lies outside of; UNBOUNDED if it is between the two."""
    right, left = (node.right_x, node.right_y), (node.left_x, node.left_y)
    if cross(target, right) > slack * l1_norm(right):
        return right
    return left if cross(left, target) > slack * l1_norm(left) else UNBOUNDED


@helper
def is_cycling(nodes: Nodes, index: int, edge_count: int) -> bool:
    """Whether a chain of observable nodes has crossed more edges than there are. More capacity would not end it."""
    while nodes[index].kind == OBSERVABLE and edge_count >= 0:
        index, edge_count = nodes[index].parent, edge_count - 1
    return edge_count < 0
