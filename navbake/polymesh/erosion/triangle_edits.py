"""Local edits of a triangulation that is held in `subdivision.EDGE` records. They hold where floors overlap in plan.

Here an edge's `face` is the baked polygon that its start lies in, or REMOVED. No edit makes a triangle that is thinner
than `epsilon`, so rounding cannot turn one over.
"""

import math

from navbake.geometry.vectors import Pair, distance, dot, minus, orient2d, position
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.polymesh.carving.subdivision import REMOVED


@helper
def thickness(a: Pair, b: Pair, c: Pair) -> float:
    """The least height of a triangle; negative if it runs clockwise."""
    longest = max(distance(a, b), distance(b, c), distance(c, a))
    return orient2d(a, b, c) / longest if longest > 0 else 0.0


@helper
def cut_ear(edges: Records, tip: int, first_new: int) -> int:
    """Cuts the triangle at the start of an edge from its face, with two new edges. Returns the one that faces it."""
    before, after, inner, outer = edges[tip].previous + 0, edges[tip].next + 0, first_new + 0, first_new + 1
    _start_at(edges[inner], edges[after])
    _start_at(edges[outer], edges[before])
    edges[inner].twin, edges[outer].twin, edges[inner].side, edges[outer].side = outer, inner, -1, -1
    _chain(edges, edges[before].previous + 0, outer, after)
    _chain(edges, tip + 0, inner, before)
    return outer


@helper
def is_delaunay(edges: Records, edge: int) -> bool:
    """True where rounding leaves any doubt, so that flips come to an end."""
    own = edges[edge]
    far = position(edges[edges[own.twin].previous])
    a, b, c = (
        minus(position(own), far),
        minus(position(edges[own.next]), far),
        minus(position(edges[own.previous]), far),
    )
    origin = 0.0, 0.0
    terms = dot(a, a) * orient2d(origin, b, c), dot(b, b) * orient2d(origin, c, a), dot(c, c) * orient2d(origin, a, b)
    return terms[0] + terms[1] + terms[2] <= 1e-9 * (abs(terms[0]) + abs(terms[1]) + abs(terms[2]))


@helper
def flip(edges: Records, edge: int, epsilon: float) -> bool:
    """Makes an edge the other diagonal of its two triangles, if they form a convex shape."""
    own, twin = edge + 0, edges[edge].twin + 0
    b_to_c, c_to_a = edges[own].next + 0, edges[own].previous + 0
    a_to_d, d_to_b = edges[twin].next + 0, edges[twin].previous + 0
    a, b, c, d = position(edges[own]), position(edges[twin]), position(edges[c_to_a]), position(edges[d_to_b])
    if min(thickness(d, c, a), thickness(c, d, b)) <= epsilon:
        return False
    _start_at(edges[own], edges[d_to_b])
    _start_at(edges[twin], edges[c_to_a])
    _chain(edges, own, c_to_a, a_to_d)
    _chain(edges, a_to_d, own, c_to_a)
    _chain(edges, twin, d_to_b, b_to_c)
    _chain(edges, b_to_c, twin, d_to_b)
    return True


@helper
def turn_left(edges: Records, edge: int, first: int) -> int:
    """The next edge counter-clockwise that starts at the same vertex; -1 at a wall, or back at `first`."""
    following = edges[edges[edge].previous].twin + 0
    return -1 if following == first else following


@helper
def collapse(edges: Records, first: int, along: int, epsilon: float) -> bool:
    """Moves a vertex onto the other end of the edge `along`, if all its other triangles keep their shape.

    `first` starts at the vertex, and is its wall if it has one. `along` may also be the wall that ends there.
    """
    is_outward = position(edges[along]) == position(edges[first])
    target, twin = edges[edges[along].next + 0 if is_outward else along + 0], edges[along].twin + 0
    least, edge = math.inf, first + 0
    while edge >= 0:
        own = edges[edge]
        if edge != along and own.previous != along and own.previous != twin:
            least = min(least, thickness(position(target), position(edges[own.next]), position(edges[own.previous])))
        edge = turn_left(edges, edge, first)
    if least <= epsilon:
        return False
    edge = first + 0
    while edge >= 0:
        _start_at(edges[edge], target)
        edge = turn_left(edges, edge, first)
    _close_up(edges, along)
    if twin >= 0:
        _close_up(edges, twin)
    return True


@helper
def _close_up(edges: Records, edge: int) -> None:
    """Removes the triangle of an edge that has no length, and joins what lay across its other two sides."""
    one, other = edges[edges[edge].next], edges[edges[edge].previous]
    if one.twin >= 0:
        edges[one.twin].twin, edges[one.twin].side = other.twin, other.side if other.twin < 0 else -1
    if other.twin >= 0:
        edges[other.twin].twin, edges[other.twin].side = one.twin, one.side if one.twin < 0 else -1
    edges[edge].face = one.face = other.face = REMOVED


@helper
def _start_at(edge: Record, other: Record) -> None:
    edge.x, edge.y, edge.face = other.x, other.y, other.face


@helper
def _chain(edges: Records, first: int, second: int, third: int) -> None:
    edges[first].next, edges[second].previous, edges[second].next, edges[third].previous = second, first, third, second
