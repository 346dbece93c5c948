"""How near each other the floors of a mesh come."""

import math

import numpy as np

from navbake.support.arrays import Floats


def least_storey(ground: Floats, lowest: float) -> float:
    """The least height above `lowest` between the middle of a ground triangle and another one; or infinity."""
    if np.ptp(ground[..., 2]) <= lowest:
        return math.inf
    import shapely  # Most programs can do without it.

    normals = np.cross(ground[:, 1] - ground[:, 0], ground[:, 2] - ground[:, 0])
    ground, normals = ground[normals[:, 2] > 0], normals[normals[:, 2] > 0]
    middles = ground.mean(axis=1)
    tree = shapely.STRtree(shapely.polygons(ground[..., :2]))
    asked, other = tree.query(shapely.points(middles[:, :2]), predicate="intersects")
    gaps = np.abs(((middles[asked] - ground[other, 0]) * normals[other]).sum(axis=1)) / normals[other, 2]
    return float(gaps[(asked != other) & (gaps > lowest)].min(initial=math.inf))
