"""The bake's settings in cells, like Recast's rcConfig, and the tolerances that its phases share.

The baker works in the Z-up frame and measures all lengths in cells, so a level in centimetres bakes like the same level
in metres.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.geometry.up_axis import to_z_up
from navbake.settings import LEAST_TREAD, Agent, BakeSettings, Up, crouching, default_max_gap, max_gap_of
from navbake.support.arrays import Floats

WEST, SOUTH, EAST, NORTH = 0, 1, 2, 3
"""The directions from a cell to its neighbours, counter-clockwise. The opposite of `direction` is `direction ^ 2`."""
DX, DY = (-1, 0, 1, 0), (0, -1, 0, 1)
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
"""Each line of a capsule moves out by up to this much, so that no three lines meet in one point."""
SIMPLIFY_FRACTION = 0.03
"""Fraction of the radius by which simplification may move a contour inwards."""
EXACT_RADIUS = 1.5 - TOUCH
"""From this radius up, erosion removes every cell that is only partly ground."""
SLOPE_SLACK = 0.05
"""Degrees by which ground built at the slope limit may exceed it."""
STEEP_SLOPE = 70.0
"""Degrees. A face that is too steep to walk on, but flatter than this, is STEEP and not a WALL."""
STEEP_STEP = 0.05
"""A STEEP face that rises beyond the climb blocks from this height over a span, and not from the climb up."""
UNWALKABLE_STEP = 2 * TOUCH
"""The same for unwalkable geometry, which is never stepped on but may be flush with the floor."""
CREASE_SLOPE = 1e-4
"""Change of gradient above which two faces are no longer one plane."""


class BakeConfig(NamedTuple):
    """The agent and the grid, in cells."""

    radius: float
    height: float
    climb: float
    min_normal_z: float
    """The cosine of the slope limit."""
    max_gap: float
    """Widest crack that the agent steps over."""
    tread_gap: float
    """How far beyond an edge the next tread is looked for: `max_gap`, but no less than its default."""
    min_step_depth: float
    """Narrowest ground that the agent can step onto."""
    max_step_run: float
    """Longest run of a steep face that is a step."""
    roughness: float
    detail_error: float
    """How far the detail mesh may lie above or below the level's faces."""
    tile_size: int
    border: int
    """Cells that are rasterized round a tile, to find the boundary segments that erode it from outside."""
    width: int
    """The side of a tile with its border. Column `y * width + x` is the cell at (x, y)."""


def make_bake_config(agent: Agent, settings: BakeSettings) -> BakeConfig:
    radius = agent.radius / settings.cell_size
    roughness = settings.roughness and max(settings.roughness / settings.cell_size, 16 * TOUCH)
    max_gap = max(
        max_gap_of(agent, settings) / settings.cell_size + roughness / 2, 8 * TOUCH
    )  # Rough edges are ragged.
    default_gap = default_max_gap(agent, settings.cell_size) / settings.cell_size
    tread_gap = max(max_gap, default_gap)
    border = math.ceil(ARC_VERTEX_RADIUS * radius) + math.ceil(tread_gap) + math.ceil(tread_gap - default_gap) + 3
    border += math.ceil(max(radius, 2)) if roughness else 0
    tile_size = (64 if settings.live else 128) * math.ceil(border / 16)  # A change bakes whole tiles again.
    return BakeConfig(
        radius=radius,
        height=crouching(agent, settings).height / settings.cell_size - TOUCH,
        climb=max(agent.climb / settings.cell_size, roughness / 2) + TOUCH,  # Smooth planes do not quite meet.
        min_normal_z=math.cos(math.radians(min(agent.slope + SLOPE_SLACK, 89.99))),
        max_gap=max_gap,
        tread_gap=tread_gap,
        min_step_depth=max(LEAST_TREAD * (radius or 1.0), 2 * TOUCH),
        max_step_run=radius + (1 if roughness else 4 * TOUCH),  # Rough ground is steep by whole cells.
        roughness=roughness,
        detail_error=max(settings.cell_height / settings.cell_size, TOUCH),
        tile_size=tile_size,
        border=border,
        width=tile_size + 2 * border,
    )


def with_tile_size(config: BakeConfig, size: int) -> BakeConfig:
    return config._replace(tile_size=size, width=size + 2 * config.border)


def bounds_in_cells(settings: BakeSettings, up: Up) -> Floats:
    """(2, 3). The lowest and highest corner; infinite without bounds."""
    if settings.bounds is None:
        return np.array([[-np.inf] * 3, [np.inf] * 3])
    return np.sort(to_cells(np.array(settings.bounds), up, settings.cell_size), axis=0)


def to_cells(points: Floats, up: Up, cell_size: float) -> Floats:
    """Converts points from the level's frame and units to the Z-up frame, in cells."""
    cells = to_z_up(points, up)
    cells /= cell_size
    return shifted(cells, *GRID_SHIFT)


def from_cells(points: Floats, cell_size: float) -> Floats:
    """Converts points from cells to the level's units. They stay in the Z-up frame."""
    scaled = shifted(points.copy(), -GRID_SHIFT[0], -GRID_SHIFT[1])
    scaled *= cell_size
    return scaled


def shifted(points: Floats, x: float, y: float) -> Floats:
    """Moves points in place, an axis at a time: numpy is slow to broadcast over rows of three."""
    points[..., 0] += x
    points[..., 1] += y
    return points
