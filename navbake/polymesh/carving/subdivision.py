"""One baked polygon, cut into convex faces that share whole edges.

Every cut splits a convex face by a line, and splits the edges that it ends on for both their faces. So no rounding
can leave a gap, an overlap or a T-junction.
"""

import math

import numpy as np

from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.carving.tolerances import TICKS_PER_WIDTH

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
    return max(math.ceil(norm((end.x - start.x, end.y - start.y)) * TICKS_PER_WIDTH / width), 1)


@helper
def is_turned(corners: Records, base: int) -> bool:
    """Both sides of a baked edge measure from the same end."""
    return bool(0 <= corners[base].twin < base)


@helper
def place_of_tick(corners: Records, base: int, tick: int, width: float) -> tuple[float, float]:
    ticks = tick_count(corners, base, width)
    if is_turned(corners, base):
        base, tick = corners[base].twin, ticks - tick
    start, end = corners[base], corners[corners[base].next]
    return start.x + (end.x - start.x) * (tick / ticks), start.y + (end.y - start.y) * (tick / ticks)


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
