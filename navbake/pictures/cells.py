"""Turns a grid into the ground of a drawing."""

import numpy as np

from navbake.geometry.up_axis import to_z_up
from navbake.grid.navgrid import NavGrid
from navbake.pictures.drawing import NO_AREA, Cells, Ground, Zone
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of

_MOST_BORDERS = 100_000
"""Beyond this they would hide the cells."""


def grid_ground(grid: NavGrid) -> Ground:
    """The caller holds the grid's lock."""
    costs, (areas, zones) = grid.prices(), _areas(grid)
    is_open, islands = np.isfinite(costs), np.full(grid.shape, -1, np.int32)
    islands[is_open] = grid.islands_at(grid.center_of(np.argwhere(is_open)), snap=0)
    areas[~is_open] = NO_AREA
    low, high = np.sort(to_z_up(grid.center_of(np.array([(0, 0), grid.shape]) - 0.5), grid.up), axis=0)
    corners = np.array([low, (high[0], *low[1:]), high, (low[0], *high[1:])])
    rows = slice(None, None, 1 if grid.up == "y" else -1)
    cells = Cells(
        np.array([low[:2], high[:2]]), grid.cell_size, costs[rows], (np.asarray(grid.walkable) & ~is_open)[rows]
    )
    outline = _borders(is_open[rows]) * (grid.cell_size, -grid.cell_size, 0) + corners[3]
    seams = np.empty((0, 2, 3))
    return Ground(
        corners[[[0, 1, 2], [0, 2, 3]]], islands[rows].ravel(), areas[rows].ravel(), outline, seams, zones, cells
    )


def _areas(grid: NavGrid) -> tuple[Ints, tuple[Zone, ...]]:
    """Terrain counts as areas that lie under all others. It has no cost of its own."""
    found, terrain = np.full(grid.shape, NO_AREA, np.int32), np.asarray(grid.terrain)
    zones: list[Zone] = []
    for name in grid.terrain_names:
        found[terrain == name] = len(zones)
        zones.append(Zone(name, None))
    scenery = backend_of(grid).view().scenery
    for serial, area in scenery.areas.items():
        if placed := scenery.footprint(serial):
            found[placed.block][placed.covered] = len(zones)
        zones.append(Zone(area.name, area.cost))
    return found, tuple(zones)


def _borders(is_open: Flags) -> Floats:
    """Between open and blocked cells, as (column, row, 0). Those in a line are joined."""
    padded = np.pad(is_open, 1)
    across, down = _runs(padded[1:] != padded[:-1]), _runs((padded[:, 1:] != padded[:, :-1]).T)[..., ::-1]
    borders = np.insert(np.concatenate([across, down]), 2, 0, axis=2)
    return borders if len(borders) <= _MOST_BORDERS else borders[:0]


def _runs(flags: Flags) -> Floats:
    """The two ends of each run in a row, which starts and ends with False."""
    rows, columns = np.nonzero(flags[:, 1:] != flags[:, :-1])
    return np.column_stack([columns, rows]).reshape(-1, 2, 2).astype(np.float64)
