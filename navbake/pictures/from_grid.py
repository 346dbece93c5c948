"""Turns a grid into the ground of a drawing."""

import numpy as np

from navbake.geometry.up_axis import to_z_up
from navbake.grid.navgrid import NavGrid
from navbake.pictures.drawing import NO_AREA, DrawnCells, DrawnGround, area_label
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of

_MOST_SEGMENTS = 100_000
"""With more segments than this, no outline is drawn: it would hide the cells."""


def grid_ground(grid: NavGrid) -> DrawnGround:
    """The caller holds the grid's lock."""
    costs, (areas, labels) = grid.prices(), _areas(grid)
    is_open, islands = np.isfinite(costs), np.full(grid.shape, -1, np.int32)
    islands[is_open] = grid.islands_at(grid.center_of(np.argwhere(is_open)), snap=0)
    areas[~is_open] = NO_AREA
    low, high = np.sort(to_z_up(grid.center_of(np.array([(0, 0), grid.shape]) - 0.5), grid.up), axis=0)
    corners = np.array([low, (high[0], *low[1:]), high, (low[0], *high[1:])])
    rows = slice(None, None, 1 if grid.up == "y" else -1)
    under_obstacle = np.asarray(grid.walkable) & ~is_open
    cells = DrawnCells(np.array([low[:2], high[:2]]), grid.cell_size, costs[rows], under_obstacle[rows])
    outline = _outline(is_open[rows]) * (grid.cell_size, -grid.cell_size, 0) + corners[3]
    triangles, portals = corners[[[0, 1, 2], [0, 2, 3]]], np.empty((0, 2, 3))
    return DrawnGround(triangles, islands[rows].ravel(), areas[rows].ravel(), outline, portals, labels, cells)


def _areas(grid: NavGrid) -> tuple[Ints, tuple[str, ...]]:
    """The area of each cell, and the areas' labels. Each terrain counts as an area under all the others."""
    found, terrain = np.full(grid.shape, NO_AREA, np.int32), np.asarray(grid.terrain)
    labels: list[str] = []
    for name in grid.terrain_names:
        found[terrain == name] = len(labels)
        labels.append(area_label(name))
    overlays = backend_of(grid).filtered().overlays
    for serial, area in overlays.areas.items():
        if footprint := overlays.footprint(serial):
            found[footprint.block][footprint.covered] = len(labels)
        labels.append(area_label(area.name, area.cost))
    return found, tuple(labels)


def _outline(is_open: Flags) -> Floats:
    """The segments between open and blocked cells, with ends as (column, row, 0). Collinear ones are merged."""
    padded = np.pad(is_open, 1)
    across, down = _runs(padded[1:] != padded[:-1]), _runs((padded[:, 1:] != padded[:, :-1]).T)[..., ::-1]
    segments = np.insert(np.concatenate([across, down]), 2, 0, axis=2)
    return segments if len(segments) <= _MOST_SEGMENTS else segments[:0]


def _runs(flags: Flags) -> Floats:
    """The two ends of each run of True in each row. Every row starts and ends with False."""
    rows, columns = np.nonzero(flags[:, 1:] != flags[:, :-1])
    return np.column_stack([columns, rows]).reshape(-1, 2, 2).astype(np.float64)
