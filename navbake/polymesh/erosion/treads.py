"""Finds the treads that the baked body steps on, but that are too shallow for a wider one: a ladder to it."""

import numpy as np

from navbake.polymesh.carving.tolerances import CarveConfig
from navbake.polymesh.half_edges import HALF_EDGE, HalfEdges
from navbake.polymesh.local.raycast import RayArrays, raycast_all
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.settings import LEAST_TREAD
from navbake.support.arrays import Floats, Longs


def shallow_treads(mesh: QueryMesh, radius: float, config: CarveConfig) -> HalfEdges:
    """A wall of no thickness along each: two half-edges, numbered as if they followed those of the uncarved mesh.

    Across such a tread, the ground rises by more than one step within the least depth of a tread.
    """
    at_steps = _at_steps(mesh.detail.triangles, config)
    triangles, owner, depth = mesh.detail.triangles[at_steps], mesh.detail.owner[at_steps], LEAST_TREAD * radius
    x, y = triangles[..., 0], triangles[..., 1]
    dx, dy = np.roll(x, -1, axis=1) - x, np.roll(y, -1, axis=1) - y
    squares, areas = dx * dx + dy * dy, (dx[:, 0] * dy[:, 1] - dy[:, 0] * dx[:, 1])[:, None]
    # Each side that the far corner is near, with the point halfway between the two.
    rows, side = np.nonzero((areas * areas < depth**2 * squares) & (areas * areas > config.epsilon**2 * squares))
    middles = (triangles[rows].sum(axis=1) + triangles[rows, side - 1]) / 4
    across = np.column_stack([-dy[rows, side], dx[rows, side], np.zeros(len(rows))])
    across *= depth / 2 / np.sqrt(squares[rows, side, None])
    starts, ends = np.concatenate([middles, middles]), np.concatenate([middles + across, middles - across])
    rays = RayArrays(starts, ends, np.empty(len(ends), bool), ends.copy(), ends.copy(), np.empty(len(ends)))
    in_z_up, extents = mesh._replace(detail=mesh.detail._replace(y_up=False)), [config.detail_error] * 6
    raycast_all(in_z_up, new_stack(), SnapExtents(*extents), np.empty(0), rays)
    rises = np.abs(np.subtract(*rays.points[:, 2].reshape(2, -1)))
    is_steep = rises > config.climb + depth * config.max_gradient + config.detail_error
    rows, side = rows[is_steep].repeat(2), (side[is_steep, None] + (0, 1)).ravel() % 3
    walls = np.zeros(len(rows), HALF_EDGE)
    walls["x"], walls["y"], walls["polygon"], walls["twin"] = x[rows, side], y[rows, side], owner[rows], -1
    walls["next"] = walls["previous"] = len(mesh.edges) + (np.arange(len(rows)) ^ 1)
    return walls


def _at_steps(triangles: Floats, config: CarveConfig) -> Longs:
    """Those with a corner where the ground has two heights. A terrain has none."""
    x, y = (np.rint(triangles[..., axis].ravel() / config.touch_tolerance).astype(np.int64) for axis in range(2))
    places = (x << 32) + y
    order = places.argsort()
    places, heights = places[order], triangles[..., 2].ravel()[order]
    firsts = np.flatnonzero(np.diff(places, prepend=places[0] - 1))
    is_step = np.maximum.reduceat(heights, firsts) - np.minimum.reduceat(heights, firsts) > config.detail_error
    return np.unique(order[is_step.repeat(np.diff(firsts, append=len(order)))] // 3)
