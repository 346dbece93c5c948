"""One baked polygon, cut into convex faces that share whole edges.

Every cut splits a convex face by a line, and splits the edges that it ends on for both their faces. So no rounding
can leave a gap, an overlap or a T-junction.
"""

import math

import numpy as np

from navbake.geometry.plan import norm
from navbake.jit import helper
from navbake.mesh.carving.measures import TICKS_PER_WIDTH
from navbake.records import Record, Records, layout

GONE = -1
EDGE = layout(
    x="f8",  # Where it starts.
    y="f8",
    tick="2i8",  # Where it starts and ends along the baked edge that it lies on.
    base="i4",  # The corner that starts that baked edge, or -1 inside the polygon.
    next="i4",
    previous="i4",
    twin="i4",
    face="i4",  # GONE once it has been removed.
)
FACE = layout(
    box="4f8",
    edge="i4",
    zone="i4",  # GONE where an obstacle is, and once it has been merged into another.
)
ZONE = layout(area="i8", within="i8")
"""The ground of zone `within` that one more area covers. Zone 0 is plain."""
TALLY = layout(edges="i8", faces="i8", zones="i8")


@helper
def tick_count(corners: Records, base: int, width: float) -> int:
    start, end = corners[base], corners[corners[base].next]
    return max(math.ceil(norm(end.x - start.x, end.y - start.y) * TICKS_PER_WIDTH / width), 1)


@helper
def _is_turned(corners: Records, base: int) -> bool:
    """Both sides of a baked edge measure from the same end."""
    return bool(0 <= corners[base].twin < base)


@helper
def place_of_tick(corners: Records, base: int, tick: int, width: float) -> tuple[float, float]:
    ticks = tick_count(corners, base, width)
    if _is_turned(corners, base):
        base, tick = corners[base].twin, ticks - tick
    start, end = corners[base], corners[corners[base].next]
    return start.x + (end.x - start.x) * (tick / ticks), start.y + (end.y - start.y) * (tick / ticks)


@helper
def depth(line: Record, x: float, y: float) -> float:
    return float(line.a * x + line.b * y - line.c)


@helper
def lay_out(
    corners: Records, first: int, size: int, width: float, edges: Records, faces: Records, tally: Record
) -> None:
    for index in range(size):
        edge = edges[index]
        edge.x, edge.y, edge.base = corners[first + index].x, corners[first + index].y, first + index
        edge.tick[0], edge.tick[1] = 0, tick_count(corners, first + index, width)
        edge.next, edge.previous, edge.twin = (index + 1) % size, (index - 1) % size, -1
    faces[0].zone = 0
    claim(edges, faces, 0, 0)
    tally.edges, tally.faces, tally.zones = size, 1, 1


@helper
def claim(edges: Records, faces: Records, face: int, first: int) -> None:
    """Makes the ring through an edge the outline of a face."""
    box, edge = faces[face].box, first
    box[0], box[1], box[2], box[3] = np.inf, np.inf, -np.inf, -np.inf
    faces[face].edge = first
    while True:
        here = edges[edge]
        box[0], box[1], box[2], box[3] = (
            min(box[0], here.x),
            min(box[1], here.y),
            max(box[2], here.x),
            max(box[3], here.y),
        )
        here.face, edge = face, here.next
        if edge == first:
            return


@helper
def split_face(
    corners: Records, edges: Records, faces: Records, tally: Record, face: int, line: Record, width: float
) -> bool:
    """Moves what lies outside the line into a new face. False, with no change, if that is all of it."""
    inner = outer = -1
    edge = faces[face].edge
    while True:
        inside = depth(line, edges[edge].x, edges[edge].y)
        inner, outer = (edge if inside > width else inner), (edge if inside < -width else outer)
        edge = edges[edge].next
        if edge == faces[face].edge:
            break
    if inner < 0 or outer < 0:
        return outer < 0
    leaving = _crossing(corners, edges, tally, inner, line, 1.0, width)
    entering = _crossing(corners, edges, tally, outer, line, -1.0, width)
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
        beyond = sign * depth(line, following.x, following.y)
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
    share = depth(line, start.x, start.y) / (depth(line, start.x, start.y) - depth(line, end.x, end.y))
    x, y = start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)
    added, twin_added = _insert_after(edges, tally, edge, x, y, -1), _insert_after(edges, tally, twin, x, y, -1)
    start.twin, edges[twin_added].twin, edges[twin].twin, edges[added].twin = twin_added, edge, added, twin
    return added


@helper
def _tick_on_line(corners: Records, base: int, line: Record, width: float) -> int:
    turned = _is_turned(corners, base)
    start = corners[corners[base].twin if turned else base]
    at_start, at_end = depth(line, start.x, start.y), depth(line, corners[start.next].x, corners[start.next].y)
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
