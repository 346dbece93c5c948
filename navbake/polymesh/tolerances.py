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

FIT_OF_PATH, FIT_OF_LEG = 1e-4, 2e-3
"""A refracted beam may overestimate by the lesser of these fractions of a cost: the path's, and the last leg's."""

LINK_BEND = 1e-3
"""A side of a wide link counts as straight if it bends by at most this fraction of the link's length."""


def rounding(vertices: Floats) -> float:
    """The distance within which two points are the same: over a hundred ulps of the largest coordinate."""
    return float(np.abs(vertices).max()) * 2.0**-45
