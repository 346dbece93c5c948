"""A half-edge mesh on an integer lattice, shared by `triangulate` and `hertel_mehlhorn`. Edge e has the twin e ^ 1."""

from navbake.jit import helper
from navbake.jit.records import Record, Records, layout

POINT = layout(x="i8", y="i8", edge="i4")
"""`edge` is one of those that leave it. Coordinates stay under 2**30, so that `orientation` is exact."""

FREE, CONTOUR, SEAM, OUTSIDE = 0, 1, 2, 3
"""Roles of a half-edge: unconstrained; on a contour; on a contour along a seam; the twin of one of those two."""

LATTICE_EDGE = layout(
    origin="i4",
    next="i4",  # Counter-clockwise round the face on its left.
    layer="i4",  # -1 unless there is ground on its left.
    role="i1",
    queued="?",
)


@helper
def orientation(a: Record, b: Record, c: Record) -> int:
    """Positive if c lies left of the line from a to b, and zero if it lies on it."""
    return int((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x))


@helper
def side_of(edges: Records, points: Records, edge: int, point: int) -> int:
    """The orientation of a point to a half-edge."""
    return orientation(points[edges[edge].origin], points[edges[edge ^ 1].origin], points[point])


@helper
def previous(edges: Records, edge: int) -> int:
    before = edges[edge].next
    while edges[before].next != edge:
        before = edges[before].next
    return int(before)
