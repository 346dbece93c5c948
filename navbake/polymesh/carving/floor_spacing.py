"""How near each other the floors of a mesh come."""

import math

import numpy as np

from navbake.support.arrays import Floats


def least_storey(detail: Floats, lowest: float) -> float:
    """The least height above `lowest` between the middle of a ground triangle and another one; or infinity."""
    if np.ptp(detail[..., 2]) <= lowest:
        return math.inf
    import shapely  # Most programs can do without it.

    normals = np.cross(detail[:, 1] - detail[:, 0], detail[:, 2] - detail[:, 0])
    detail, normals = detail[normals[:, 2] > 0], normals[normals[:, 2] > 0]
    middles = detail.mean(axis=1)
    tree = shapely.STRtree(shapely.polygons(detail[..., :2]))
    asked, other = tree.query(shapely.points(middles[:, :2]), predicate="intersects")
    gaps = np.abs(((middles[asked] - detail[other, 0]) * normals[other]).sum(axis=1)) / normals[other, 2]
    return float(gaps[(asked != other) & (gaps > lowest)].min(initial=math.inf))
