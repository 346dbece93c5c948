"""Every tolerance of validation and queries."""

import numpy as np

from navbake.support.arrays import Floats

LARGEST_COORDINATE = 1e15
"""Beyond this, floats cannot tell places apart that are a tenth of a unit from each other."""

DENT = 1e-5
"""How far a corner may lie inside a straight side, as a share of its shorter edge. It lets float32 input pass."""

DENTS_IN_A_ROW = 8
"""A side may sag by this many times the deepest dent of any one corner."""

STRAIGHT = 1e-3
"""A corner that turns by fewer radians than this is straight, when a polygon is cut into triangles."""

GRAZING = 1e-3
"""A cone narrower than this many radians may run along a dented side, leaving the polygon and entering it again."""

OVERLAP_ANGLE = 1e-6
"""The view round a corner overlaps the view past it by this many radians, so that rounding leaves no gap."""

BLUR = 64
"""A route finds triangle edges to within `rounding`, so the ground must bend by this many times more to count."""

GROUND_FIT = 1e-3
"""How far a polygon's ground may differ from it in plan, as a share of its size."""

SNAP_SHARE = 0.01
"""With no agent, a point is on the surface within this share of the diagonal of the mesh's box."""

CROSSINGS_PER_ROUTE = 12
"""The first search under area costs may cross a border at points this many times closer than its start and goal."""

CROSSINGS_PER_EDGE = 12
"""It cuts no one edge into more parts than this. Later searches refine them."""

ZOOM = 3
"""Each later search tries this many points to either side of a crossing, and sets them this many times closer."""

GOOD_GAIN = 2e-3
"""A search that saves this share of the cost is repeated before the points are set closer."""

FINEST_CROSSING = 1e-3
"""Refining ends when the points would be closer than this share of the route's length."""

LIFTED_BAN = 100.0
"""To a unit that starts on banned ground, that ground seems this many times dearer than any other."""


def rounding(vertices: Floats) -> float:
    """The distance within which two places are the same: some hundred float steps of the largest coordinate."""
    return float(np.abs(vertices).max()) * 2.0**-45
