"""A half-edge subdivision of one base polygon into convex faces that share whole edges.

Every cut splits a convex face by a line, and splits the edges that it ends on for both their faces. So no rounding can
leave a gap, an overlap or a T-junction. A position along a baked edge is an integer, a number of equal ticks, so that
the polygons on both sides compute the very same points. `base` is the uncarved mesh's half-edges.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.carving.tolerances import TICKS_PER_WIDTH
from navbake.polymesh.half_edges import HalfEdges

REMOVED = -1
EDGE = layout(
    x="f8",  # Where it starts.
    y="f8",
    tick="2i8",  # Where it starts and ends along the baked edge that it lies on.
    base="i4",  # That baked half-edge, or -1 inside the polygon.
    next="i4",
    previous="i4",
    twin="i4",
    face="i4",  # Or REMOVED.
)
FACE = layout(
    box="4f8",
    edge="i4",
    zone="i4",  # REMOVED where an obstacle is, and once it has been merged into another.
)
ZONE = layout(area="i8", parent="i8")
"""A set of overlapping areas: those of the zone `parent`, and one more. Zone 0 has none."""
COUNTS = layout(edges="i8", faces="i8", zones="i8")


class Subdivision(NamedTuple):
    edges: Records
    faces: Records
    zones: Records
    counts: Records
    """One record: how many of each are in use."""


def new_subdivision(size: int) -> Subdivision:
    return Subdivision(np.empty(size, EDGE), np.empty(size, FACE), np.empty(size, ZONE), np.empty(1, COUNTS))


@helper
def tick_count(base: HalfEdges, edge: int, epsilon: float) -> int:
    start, end = base[edge], base[base[edge].next]
    return max(math.ceil(norm((end.x - start.x, end.y - start.y)) * TICKS_PER_WIDTH / epsilon), 1)


@helper
def is_reversed(base: HalfEdges, edge: int) -> bool:
    """Whether ticks are counted along the twin instead, so that both sides measure from the same end."""
    return bool(0 <= base[edge].twin < edge)


@helper
def tick_position(base: HalfEdges, edge: int, tick: int, epsilon: float) -> tuple[float, float]:
    ticks = tick_count(base, edge, epsilon)
    if is_reversed(base, edge):
        edge, tick = base[edge].twin, ticks - tick
    start, end = base[edge], base[base[edge].next]
    return start.x + (end.x - start.x) * (tick / ticks), start.y + (end.y - start.y) * (tick / ticks)


@helper
def init_subdivision(
    base: HalfEdges, first: int, size: int, epsilon: float, edges: Records, faces: Records, counts: Record
) -> None:
    """Starts with the whole base polygon as the only face."""
    for index in range(size):
        edge = edges[index]
        edge.x, edge.y, edge.base = base[first + index].x, base[first + index].y, first + index
        edge.tick[0], edge.tick[1] = 0, tick_count(base, first + index, epsilon)
        edge.next, edge.previous, edge.twin = (index + 1) % size, (index - 1) % size, -1
    faces[0].zone = 0
    assign_face(edges, faces, 0, 0)
    counts.edges, counts.faces, counts.zones = size, 1, 1


@helper
def assign_face(edges: Records, faces: Records, face: int, first: int) -> None:
    """Makes the loop of edges through `first` the boundary of a face, and fits the face's box to it."""
    box, edge = faces[face].box, first
    box[0], box[1], box[2], box[3] = np.inf, np.inf, -np.inf, -np.inf
    faces[face].edge = first
    while True:
        here = edges[edge]
        box[0], box[1] = min(box[0], here.x), min(box[1], here.y)
        box[2], box[3] = max(box[2], here.x), max(box[3], here.y)
        here.face, edge = face, here.next
        if edge == first:
            return
