"""Closed outlines as linked vertices, with the ground on the left of each edge."""

from navbake.jit.records import layout

RING_VERTEX = layout(
    x="f8",
    y="f8",
    error="f8",  # How far the edge that leaves it has retreated from the outline as it was traced.
    next="i4",  # -1 once it has been removed.
    previous="i4",
    sheet="i4",  # Rings of one sheet lie in one plane and never cross. Vertices are stored in order of sheet.
    seam="?",  # The edge that leaves it must stay as it is.
)


class TangledOutlineError(Exception):
    """Rounding made an outline cross itself or fail to close."""
