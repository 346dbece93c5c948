"""Closed contours as doubly linked lists of vertices, with the ground on the left of each edge."""

from navbake.jit.records import layout

CONTOUR_VERTEX = layout(
    x="f8",
    y="f8",
    error="f8",  # How far simplification has moved the edge that leaves it.
    next="i4",  # -1 once it has been removed.
    previous="i4",
    layer="i4",  # Contours of one layer never cross. Vertices are stored in order of layer.
    seam="?",  # The edge that leaves it borders another layer or tile, and must not move.
)


class TangledContourError(Exception):
    """Rounding made a contour cross itself or fail to close. Its arguments are the x and y of a point near that."""
