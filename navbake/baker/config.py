"""The agent and the grid as the baker sees them, and every tolerance of the bake.

The baker works in the inner frame (Z up), and measures all lengths in cells. So a level in centimetres bakes like
the same level in metres.
"""

import math
from typing import NamedTuple

from navbake.geometry.arcs import ARC_REACH
from navbake.geometry.up_axis import to_z_up
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Floats

GRID_SHIFT = (64.381966, 64.414214)
"""Where the level's origin lies on the grid: mid-tile, and off the round numbers that walls are built on."""
LATTICE = 1 << 16
"""Steps per cell of the lattice that vertices lie on. Integers on it make the triangulation exact."""
SEAM_STEPS = 1 << 10
"""Steps per cell at which an opening in a seam may end, so that both sides of it pick the same point."""
TOUCH = 1e-3
"""Source geometry nearer than this is taken to meet. It absorbs the rounding of float32 files."""
FLAT = TOUCH / 4
"""Heights within this count as one. An export that turns the up axis leaves no floor exactly level."""
ROUNDING = 1e-6
"""More than the error of any length that is computed within a tile."""
MARGIN = 1e-4
"""Added to the radius, so that no rounding to the lattice eats into it."""
JITTER = 4e-6
"""Each line of a grown barrier moves out by up to this much, so that no three lines meet in one point."""
SIMPLIFY_SHARE = 0.03
"""Share of the radius by which the outline may retreat to lose a vertex."""
EXACT_RADIUS = 1.5 - TOUCH
"""From this radius up, erosion removes every cell that is only partly ground."""
SLOPE_SLACK = 0.05
"""Degrees by which ground built at the slope limit may exceed it."""
BANK_SLOPE = 70.0
"""A face that is too steep to walk on, but flatter than this, blocks from its foot and not from the climb up."""
BANK_FOOT = 0.05
"""Height over the floor at which a bank starts to block."""
BARRED_FOOT = 2 * TOUCH
"""The same for unwalkable geometry, which is never stepped on but may be flush with the floor."""
CREASE_SLOPE = 1e-4
"""Change of gradient above which two faces are no longer one plane."""


class Gauge(NamedTuple):
    """Lengths in cells."""

    radius: float
    height: float
    climb: float
    least_upness: float
    """Least upward part of the unit normal of walkable ground."""
    bridge: float
    """Widest crack or steep strip that is stepped over."""
    tread: float
    """Narrowest ledge that gives footing for a step."""
    pad: float
    """Each cell is grown by this much when voxelized, so that a crack never holds a whole cell."""
    ground_error: float
    """How far the surface may lie from the ground."""
    tile: int
    """Cells along the side of a tile."""
    border: int
    """Cells that are voxelized round a tile, to see the barriers that reach into it."""
    side: int
    """Cells along the side of a tile with its border. Column `y * side + x` is the cell at (x, y)."""


def make_gauge(agent: Agent, settings: BakeSettings) -> Gauge:
    radius = agent.radius / settings.cell_size
    bridge = radius / 2 if radius else 0.5
    border = math.ceil(ARC_REACH * radius) + math.ceil(bridge) + 3
    tile = 128 * math.ceil(border / 16)
    return Gauge(
        radius=radius,
        height=agent.height / settings.cell_size - TOUCH,
        climb=agent.climb / settings.cell_size + TOUCH,
        least_upness=math.cos(math.radians(min(agent.slope + SLOPE_SLACK, 89.99))),
        bridge=max(bridge, 8 * TOUCH),
        tread=max(bridge / 4, 2 * TOUCH),
        pad=max(0.0, (bridge - 1) / 2),
        ground_error=max(settings.cell_height / settings.cell_size, TOUCH),
        tile=tile,
        border=border,
        side=tile + 2 * border,
    )


def to_cells(points: Floats, up: Up, cell_size: float) -> Floats:
    """Points of a level, on the grid."""
    cells = to_z_up(points, up)
    cells /= cell_size
    return shifted(cells, *GRID_SHIFT)


def from_cells(points: Floats, cell_size: float) -> Floats:
    """Points on the grid, in the inner frame and the level's units."""
    inner = shifted(points.copy(), -GRID_SHIFT[0], -GRID_SHIFT[1])
    inner *= cell_size
    return inner


def shifted(points: Floats, x: float, y: float) -> Floats:
    """Moves them in place, an axis at a time: numpy is slow to broadcast over rows of three."""
    points[..., 0] += x
    points[..., 1] += y
    return points
