"""A half-edge subdivision of one base polygon, or one cell of it, into convex faces that share whole edges.

Every cut splits a convex face by a line, and splits the edges that it ends on for both their faces. So no rounding can
leave a gap, an overlap or a T-junction. A position along a baked edge is an integer, a number of equal ticks, so that
the polygons on both sides compute the very same points. A chord between two cells counts as a baked edge.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.carving.tolerances import TICKS_PER_WIDTH

REMOVED = -1
SIDE = layout(
    x="f8",  # Where it starts.
    y="f8",
    start="2f8",  # The ends of the baked edge that it lies on.
    end="2f8",
    tick="2i8",  # Where it starts and ends along that.
    baked="i4",  # That edge's index in the base polygon; for a chord, the complement of the depth that it halves.
)
"""A side of the outline that is to be subdivided."""
EDGE = layout(
    x="f8",  # Where it starts.
    y="f8",
    tick="2i8",  # Where it starts and ends along the baked edge that it lies on.
    side="i4",  # The side of the outline that it is part of, or -1 inside.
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
ZONE = layout(area="i8", parent="i8", child="i8")
"""A set of overlapping areas: those of the zone `parent`, and one more. Zone 0 has none. `child` is its latest."""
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
def tick_count(start: Pair, end: Pair, epsilon: float) -> int:
    return max(math.ceil(norm(minus(end, start)) * TICKS_PER_WIDTH / epsilon), 1)


@helper
def is_reversed(start: Pair, end: Pair) -> bool:
    """Whether ticks are counted from the end instead, so that both sides of an edge measure from the same point."""
    return end[0] < start[0] or (end[0] == start[0] and end[1] < start[1])


@helper
def tick_position(start: Pair, end: Pair, tick: int, epsilon: float) -> Pair:
    ticks = tick_count(start, end, epsilon)
    if is_reversed(start, end):
        start, end, tick = end, start, ticks - tick
    return start[0] + (end[0] - start[0]) * (tick / ticks), start[1] + (end[1] - start[1]) * (tick / ticks)


@helper
def baked_ends(side: Record) -> tuple[Pair, Pair]:
    return (side.start[0], side.start[1]), (side.end[0], side.end[1])


@helper
def init_subdivision(outline: Records, edges: Records, faces: Records, counts: Record) -> None:
    """Starts with the whole outline as the only face."""
    size = len(outline)
    for index in range(size):
        edge, side = edges[index], outline[index]
        edge.x, edge.y, edge.side, edge.tick[0], edge.tick[1] = side.x, side.y, index, side.tick[0], side.tick[1]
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
