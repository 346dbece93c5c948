"""The lengths that carving goes by, and its tolerances."""

import math
from typing import NamedTuple

import numpy as np

from navbake.polymesh.carving.floor_spacing import least_storey
from navbake.polymesh.data import MeshData
from navbake.polymesh.tolerances import SNAP_SHARE, rounding
from navbake.settings import Agent, BakeSettings

ROUNDNESS = 1e-3
"""Share of its radius by which the polygon that stands for a cylinder may exceed it."""
STRAIGHT_ANGLE = 1e-7
"""Radians by which a line may bend through rounding, and still count as straight when pieces are merged."""
FLAT_SHARE = 2.0**-10
"""A piece that is thinner than this share of the width has no area: a few float steps, at the least."""
TICKS_PER_WIDTH = 4
"""A baked edge is cut only at whole ticks, so that both its polygons pick the very same points."""


class CarveConfig(NamedTuple):
    radius: float
    height: float
    climb: float
    steepness: float
    """Greatest gradient of the ground."""
    flush: float
    """A shape whose top or bottom is this near the ground, or the headroom, only touches it."""
    ground_error: float
    """How far the ground may lie from the faces that it was baked from."""
    width: float
    """A point this near a line is on it. So no piece is thinner."""
    rounding: float


def make_carve_config(
    data: MeshData, agent: Agent | None, settings: BakeSettings | None, concavity: float
) -> CarveConfig:
    """With no agent, shapes are not grown, and reach as far as a point snaps, but never to another floor.

    `concavity` is the deepest in the sides of the polygons. A piece that was no wider would not be convex.
    """
    vertices = data.vertices
    if agent is None:
        reach = SNAP_SHARE * float(np.linalg.norm(np.ptp(vertices, axis=0)))
        radius, height, climb, slope = 0.0, reach, reach, 45.0
    else:
        radius, height, climb, slope = agent.radius, agent.height, agent.climb, agent.slope
    width = max(16 * rounding(vertices), 1e-6 * height, 4 * concavity)
    flush = max(2e-4 * height, width)
    error = 2 * settings.cell_height if settings else 0.01 * height
    if agent is None:
        height = climb = min(height, least_storey(data.detail_triangles, error) / 2)
    return CarveConfig(
        radius, height, climb, math.tan(math.radians(slope)), flush, error + flush, width, rounding(vertices)
    )
