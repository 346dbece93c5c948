"""Splits a convex face of a subdivision by a line. A vertex within `epsilon` of the line counts as on it."""

import math

from navbake.geometry.vectors import Pair, norm, orient2d, position
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.polymesh.carving.subdivision import assign_face, baked_ends, is_reversed, tick_count, tick_position
from navbake.polymesh.carving.tolerances import SLIVER_FRACTION


@helper
def _depth(line: Record, x: float, y: float) -> float:
    return float(line.a * x + line.b * y - line.c)


@helper
def split_face(
    outline: Records, edges: Records, faces: Records, counts: Record, face: int, line: Record, epsilon: float
) -> bool:
    """Moves what lies outside the line into a new face. False, with no new face, if that is all of it."""
    inner = outer = -1
    edge = faces[face].edge
    while True:
        inside = _depth(line, edges[edge].x, edges[edge].y)
        inner, outer = (edge if inside > epsilon else inner), (edge if inside < -epsilon else outer)
        edge = edges[edge].next
        if edge == faces[face].edge:
            break
    if inner < 0 or outer < 0:
        return outer < 0
    leaving = _crossing(outline, edges, counts, inner, line, 1.0, epsilon)
    entering = _crossing(outline, edges, counts, outer, line, -1.0, epsilon)
    leaving = _nearest_on_line(edges, leaving, edges[entering], line, epsilon)
    entering = _nearest_on_line(edges, entering, edges[leaving], line, epsilon)
    if _is_sliver(edges, entering, leaving, epsilon):
        return False
    if _is_sliver(edges, leaving, entering, epsilon):
        return True
    chord, back = counts.edges, counts.edges + 1
    _add_chord(edges, chord, leaving, entering, back)
    _add_chord(edges, back, entering, leaving, chord)
    edges[entering].previous, edges[leaving].previous = chord, back
    faces[counts.faces].zone = faces[face].zone
    assign_face(edges, faces, face, chord)
    assign_face(edges, faces, counts.faces, back)
    counts.edges, counts.faces = counts.edges + 2, counts.faces + 1
    return True


@helper
def _nearest_on_line(edges: Records, edge: int, goal: Record, line: Record, epsilon: float) -> int:
    """Of several corners in a row on the line, the one whose chord to `goal` runs past no other."""
    while True:
        here, there = edges[edge], edges[edges[edge].next]
        is_nearer = norm((there.x - goal.x, there.y - goal.y)) < norm((here.x - goal.x, here.y - goal.y))
        if not is_nearer or abs(_depth(line, there.x, there.y)) > epsilon:
            return edge
        edge = here.next


@helper
def _is_sliver(edges: Records, first: int, last: int, epsilon: float) -> bool:
    """Whether a chord would cut off no area. Along a side that rounding has made concave, it may even run outside."""
    start, edge, area, size = edges[first], first, 0.0, 0.0
    while edge != last:
        here, there = edges[edge], edges[edges[edge].next]
        area += orient2d(position(start), position(here), position(there))
        size, edge = max(size, norm((there.x - start.x, there.y - start.y))), here.next
    return area <= SLIVER_FRACTION * epsilon * size


@helper
def _add_chord(edges: Records, index: int, start: int, end: int, twin: int) -> None:
    edge, source = edges[index], edges[start]
    edge.x, edge.y, edge.side, edge.next, edge.previous, edge.twin = source.x, source.y, -1, end, source.previous, twin
    edges[source.previous].next = index


@helper
def _crossing(
    outline: Records, edges: Records, counts: Record, edge: int, line: Record, sign: float, epsilon: float
) -> int:
    """Walks on from an edge to where the face's boundary crosses the line. Returns the edge that starts there."""
    while True:
        following = edges[edges[edge].next]
        beyond = sign * _depth(line, following.x, following.y)
        if abs(beyond) <= epsilon:
            return int(edges[edge].next)
        if beyond < 0:
            return _split_edge(outline, edges, counts, edge, line, epsilon)
        edge = edges[edge].next


@helper
def _split_edge(outline: Records, edges: Records, counts: Record, edge: int, line: Record, epsilon: float) -> int:
    """Splits an edge and its twin where a line crosses them; a baked edge, at a tick. Returns the new edge."""
    start, end, twin = edges[edge], edges[edges[edge].next], edges[edge].twin
    if start.side >= 0:
        first, last = baked_ends(outline[start.side])
        tick = _tick_on_line(first, last, line, epsilon)
        x, y = tick_position(first, last, tick, epsilon)
        return _insert_after(edges, counts, edge, x, y, tick)
    t = _depth(line, start.x, start.y) / (_depth(line, start.x, start.y) - _depth(line, end.x, end.y))
    x, y = start.x + t * (end.x - start.x), start.y + t * (end.y - start.y)
    added, twin_added = _insert_after(edges, counts, edge, x, y, -1), _insert_after(edges, counts, twin, x, y, -1)
    start.twin, edges[twin_added].twin, edges[twin].twin, edges[added].twin = twin_added, edge, added, twin
    return added


@helper
def _tick_on_line(start: Pair, end: Pair, line: Record, epsilon: float) -> int:
    """The tick of a baked edge that is nearest to where a line crosses it."""
    backwards, ticks = is_reversed(start, end), tick_count(start, end, epsilon)
    if backwards:
        start, end = end, start
    at_start, at_end = _depth(line, start[0], start[1]), _depth(line, end[0], end[1])
    tick = math.floor(ticks * at_start / (at_start - at_end) + 0.5)
    return ticks - tick if backwards else tick


@helper
def _insert_after(edges: Records, counts: Record, edge: int, x: float, y: float, tick: int) -> int:
    """Splits one half-edge at a point, and returns its second part, which has no twin yet."""
    index, before = int(counts.edges), edges[edge]
    added = edges[index]
    added.x, added.y, added.side, added.face = x, y, before.side, before.face
    added.tick[0], added.tick[1], before.tick[1] = tick, before.tick[1], tick
    added.next, added.previous, added.twin = before.next, edge, -1
    edges[before.next].previous = index
    before.next = index
    counts.edges += 1
    return index
