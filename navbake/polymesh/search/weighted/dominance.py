"""Drops a cone when others reach every point of its edge more cheaply. Else each root would flood all that it sees."""

import math

from navbake.geometry.vectors import Pair, clamp01, clip_interval, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.search.nodes import root_of
from navbake.polymesh.search.weighted.state import Board, price_at


@helper
def is_outdone(board: Board, index: int) -> bool:
    """If the cone is not, it becomes a rival to those that come to its edge later, from either side."""
    state, cone, span = board.state[0], board.views[index], board.spans[index]
    corner = min(cone.corner, board.corners[cone.corner].twin)
    note, edge = board.notes[corner], board.corners[corner]
    if note.rivals_noted != state.number:
        note.rivals_noted, note.rival = state.number, -1
    root = root_of(cone)
    _measure(span, cone, minus(position(edge), root), minus(position(board.corners[edge.next]), root))
    span.walked = cone.walked / price_at(board, corner)
    low, high, rival = span.low, span.high, note.rival
    while rival >= 0:
        # Along the edge both lengths are convex: this cone's is above its tangent, and the rival's below its chord.
        other, middle = board.spans[rival], (low + high) / 2
        length = norm((middle - span.foot, span.gap))
        least = span.walked + length - 4 * state.slack
        rise = (middle - span.foot) / max(length, state.tolerance) * (high - middle)
        first, last = clip_interval(
            0.0, 1.0, _length_to(other, low) - least + rise, _length_to(other, high) - least - rise
        )
        if first > last:
            return True
        low, high, rival = low + first * (high - low), low + last * (high - low), other.next
    span.next, note.rival = note.rival, index
    return False


@helper
def _measure(span: Record, cone: Record, a: Pair, b: Pair) -> None:
    """Fills in where a cone meets the edge from a to b, as seen from its root."""
    edge = minus(b, a)
    length = norm(edge)
    right, left = (cone.right_x, cone.right_y), (cone.left_x, cone.left_y)
    one, other = clamp01(cross(right, a) / cross(edge, right)), clamp01(cross(left, a) / cross(edge, left))
    span.low, span.high = length * min(one, other), length * max(one, other)
    span.foot, span.gap = -dot(a, edge) / length, cross(a, edge) / length


@helper
def _length_to(span: Record, at: float) -> float:
    """To a point of the edge, straight where the cone sees it, and else on along the edge."""
    seen = min(max(at, span.low), span.high)
    return float(span.walked + math.sqrt((seen - span.foot) ** 2 + span.gap**2) + abs(at - seen))
