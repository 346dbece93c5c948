"""The agent's measures and the tolerances that carving uses, in the level's units."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors_numpy import normals_of
from navbake.polymesh.ground import TiledGround, WholeGround
from navbake.polymesh.tolerances import SNAP_FRACTION, rounding
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats

ROUNDNESS = 1e-3
"""Fraction of its radius by which the polygon that stands for a cylinder may exceed it."""
STRAIGHT_ANGLE = 1e-7
"""Radians by which a line may bend through rounding, and still count as straight when pieces are merged."""
SLIVER_FRACTION = 2.0**-10
"""A piece that is thinner than this fraction of `epsilon` has no area: a few float steps, at the least."""
TICKS_PER_WIDTH = 4
"""A baked edge is cut only at whole ticks, which are about `epsilon` divided by this."""


class CarveConfig(NamedTuple):
    radius: float
    height: float
    floor_spacing: float
    """The least headroom that any ground has."""
    climb: float
    max_gradient: float
    """Greatest gradient of the ground."""
    touch_tolerance: float
    """A shape whose top or bottom is this near the ground, or the headroom, only touches it."""
    detail_error: float
    """How far the ground may lie from the faces that it was baked from."""
    epsilon: float
    """The epsilon of a cut: a point this near a line is on it. So no piece is thinner."""
    rounding: float


def make_carve_config(ground: WholeGround, agent: Agent | None, settings: BakeSettings | None) -> CarveConfig:
    """With no agent, shapes are not grown, and apply as far in height as a point snaps, but never to another floor.

    A piece that was no wider than the greatest concavity of the mesh's polygons would not be convex.
    """
    if isinstance(ground, TiledGround):
        # Baked polygons are convex, but for corners that were moved onto the bounds by half a lattice step.
        vertices = np.array([ground.reach])
        concavity = settings.cell_size * 2.0**-17 if settings and settings.bounds else 0.0
    else:
        vertices, concavity = ground.data.vertices, ground.base.concavity
    if agent is None:
        snap = SNAP_FRACTION * float(np.linalg.norm(np.ptp(vertices, axis=0)))
        radius, height, climb, slope = 0.0, snap, snap, 45.0
    else:
        radius, height, climb, slope = agent.radius, agent.height, agent.climb, agent.slope
    epsilon = max(16 * rounding(vertices), 1e-6 * height, 4 * concavity)
    touch_tolerance = max(2e-4 * height, epsilon)
    error = 2 * settings.cell_height if settings else 0.01 * height
    if agent is None:
        height = climb = min(height, _min_floor_spacing(ground.data.detail_triangles, error) / 2)
    return CarveConfig(
        radius,
        height,
        (settings and settings.crouch_height) or height,
        climb,
        math.tan(math.radians(slope)),
        touch_tolerance,
        error + touch_tolerance,
        epsilon,
        rounding(vertices),
    )


def _min_floor_spacing(detail: Floats, ignored: float) -> float:
    """The least vertical gap over `ignored` from a detail triangle's centroid to another triangle; or infinity."""
    if np.ptp(detail[..., 2]) <= ignored:
        return math.inf
    import shapely  # Most programs can do without it.

    normals = normals_of(detail)
    detail, normals = detail[normals[:, 2] > 0], normals[normals[:, 2] > 0]
    centroids = detail.mean(axis=1)
    tree = shapely.STRtree(shapely.polygons(detail[..., :2]))
    asked, other = tree.query(shapely.points(centroids[:, :2]), predicate="intersects")
    gaps = np.abs(((centroids[asked] - detail[other, 0]) * normals[other]).sum(axis=1)) / normals[other, 2]
    return float(gaps[(asked != other) & (gaps > ignored)].min(initial=math.inf))
