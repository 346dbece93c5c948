"""Splits a face of a board by a line."""

import math

from navbake.geometry.vectors import norm, orient2d, position
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.polymesh.carving.subdivision import claim, is_turned, place_of_tick, tick_count
from navbake.polymesh.carving.tolerances import FLAT_SHARE


@helper
def _depth(line: Record, x: float, y: float) -> float:
    return float(line.a * x + line.b * y - line.c)


@helper
def split_face(
    corners: Records, edges: Records, faces: Records, tally: Record, face: int, line: Record, width: float
) -> bool:
    """Moves what lies outside the line into a new face. False, with no new face, if that is all of it."""
    inner = outer = -1
    edge = faces[face].edge
    while True:
        inside = _depth(line, edges[edge].x, edges[edge].y)
        inner, outer = (edge if inside > width else inner), (edge if inside < -width else outer)
        edge = edges[edge].next
        if edge == faces[face].edge:
            break
    if inner < 0 or outer < 0:
        return outer < 0
    leaving = _crossing(corners, edges, tally, inner, line, 1.0, width)
    entering = _crossing(corners, edges, tally, outer, line, -1.0, width)
    leaving = _nearest_on_line(edges, leaving, edges[entering], line, width)
    entering = _nearest_on_line(edges, entering, edges[leaving], line, width)
    if _is_flat(edges, entering, leaving, width):
        return False
    if _is_flat(edges, leaving, entering, width):
        return True
    chord, back = tally.edges, tally.edges + 1
    _add_chord(edges, chord, leaving, entering, back)
    _add_chord(edges, back, entering, leaving, chord)
    edges[entering].previous, edges[leaving].previous = chord, back
    faces[tally.faces].zone = faces[face].zone
    claim(edges, faces, face, chord)
    claim(edges, faces, tally.faces, back)
    tally.edges, tally.faces = tally.edges + 2, tally.faces + 1
    return True


@helper
def _nearest_on_line(edges: Records, edge: int, goal: Record, line: Record, width: float) -> int:
    """Of several corners in a row on the line, the one whose chord to `goal` runs past no other."""
    while True:
        here, there = edges[edge], edges[edges[edge].next]
        is_nearer = norm((there.x - goal.x, there.y - goal.y)) < norm((here.x - goal.x, here.y - goal.y))
        if not is_nearer or abs(_depth(line, there.x, there.y)) > width:
            return edge
        edge = here.next


@helper
def _is_flat(edges: Records, first: int, last: int, width: float) -> bool:
    """Whether a chord would cut off no area. Along a side that rounding has dented, it may even run outside."""
    start, edge, area, reach = edges[first], first, 0.0, 0.0
    while edge != last:
        here, there = edges[edge], edges[edges[edge].next]
        area += orient2d(position(start), position(here), position(there))
        reach, edge = max(reach, norm((there.x - start.x, there.y - start.y))), here.next
    return area <= FLAT_SHARE * width * reach


@helper
def _add_chord(edges: Records, index: int, start: int, end: int, twin: int) -> None:
    edge, source = edges[index], edges[start]
    edge.x, edge.y, edge.base, edge.next, edge.previous, edge.twin = source.x, source.y, -1, end, source.previous, twin
    edges[source.previous].next = index


@helper
def _crossing(
    corners: Records, edges: Records, tally: Record, edge: int, line: Record, sign: float, width: float
) -> int:
    """Going on from an edge that starts on one side of the line, the edge that starts on the line."""
    while True:
        following = edges[edges[edge].next]
        beyond = sign * _depth(line, following.x, following.y)
        if abs(beyond) <= width:
            return int(edges[edge].next)
        if beyond < 0:
            return _split_edge(corners, edges, tally, edge, line, width)
        edge = edges[edge].next


@helper
def _split_edge(corners: Records, edges: Records, tally: Record, edge: int, line: Record, width: float) -> int:
    start, end, twin = edges[edge], edges[edges[edge].next], edges[edge].twin
    if start.base >= 0:
        tick = _tick_on_line(corners, start.base, line, width)
        x, y = place_of_tick(corners, start.base, tick, width)
        return _insert_after(edges, tally, edge, x, y, tick)
    share = _depth(line, start.x, start.y) / (_depth(line, start.x, start.y) - _depth(line, end.x, end.y))
    x, y = start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)
    added, twin_added = _insert_after(edges, tally, edge, x, y, -1), _insert_after(edges, tally, twin, x, y, -1)
    start.twin, edges[twin_added].twin, edges[twin].twin, edges[added].twin = twin_added, edge, added, twin
    return added


@helper
def _tick_on_line(corners: Records, base: int, line: Record, width: float) -> int:
    turned = is_turned(corners, base)
    start = corners[corners[base].twin if turned else base]
    at_start, at_end = _depth(line, start.x, start.y), _depth(line, corners[start.next].x, corners[start.next].y)
    ticks = tick_count(corners, base, width)
    tick = math.floor(ticks * at_start / (at_start - at_end) + 0.5)
    return ticks - tick if turned else tick


@helper
def _insert_after(edges: Records, tally: Record, edge: int, x: float, y: float, tick: int) -> int:
    index, before = int(tally.edges), edges[edge]
    added = edges[index]
    added.x, added.y, added.base, added.face = x, y, before.base, before.face
    added.tick[0], added.tick[1], before.tick[1] = tick, before.tick[1], tick
    added.next, added.previous, added.twin = before.next, edge, -1
    edges[before.next].previous = index
    before.next = index
    tally.edges += 1
    return index
