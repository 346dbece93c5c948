"""The tolerances of validation and queries."""

import numpy as np

from navbake.support.arrays import Floats

MAX_CONCAVITY = 1e-5
"""How far a corner may lie inside a straight side, as a fraction of its shorter edge. It lets float32 input pass."""

SIDE_CONCAVITY_FACTOR = 8
"""A side with several corners may be concave by this many times the concavity of any one corner."""

GRAZING = 1e-3
"""Directions within this many radians count as parallel in a search."""

OVERLAP_ANGLE = 1e-6
"""A non-observable successor overlaps the observable one by this many radians, so that rounding leaves no gap."""

ROUNDING_MARGIN = 64
"""Computed points are good to within `rounding`, so a bend or a gap between them counts from this many times that."""

DETAIL_FIT = 1e-3
"""How far a polygon's detail triangles may differ from it in plan, as a fraction of its size."""

SNAP_FRACTION = 0.01
"""With no agent, the snap extents are this fraction of the diagonal of the mesh's box."""

STEINER_PARTS_PER_PATH, STEINER_PARTS_PER_EDGE = 12, 12
"""The first weighted search spaces Steiner points by the distance to the goal over the first of these, but cuts no edge
into more parts than the second."""

STEINER_REFINEMENT = 3
"""Each later search has this many Steiner points to either side of a crossing, and divides their spacing by it."""

STEINER_GOOD_GAIN = 2e-3
"""A search that saves this fraction of the cost is repeated at the same spacing."""

STEINER_FINEST = 1e-3
"""Refinement ends when the spacing would be less than this fraction of the path's length."""


def rounding(vertices: Floats) -> float:
    """The distance within which two points are the same: over a hundred ulps of the largest coordinate."""
    return float(np.abs(vertices).max()) * 2.0**-45
