"""Finds the points that stand on a grid's excluded cells, and the ways out from them."""

import math
from collections.abc import Callable

import numpy as np

from navbake.grid.filtered_grid import FilteredGrid, GoalLocations
from navbake.grid.kernels.arrays import NO_NODE
from navbake.jit.records import Records
from navbake.queries.way_out import WAY_OUT
from navbake.support.arrays import Flags, Floats

_ON_THE_BORDER = 0.01
"""In cells. A point no deeper than this in excluded ground is snapped off it."""


def ways_out(
    grid: FilteredGrid, on_any_ground: Callable[[FilteredGrid], FilteredGrid], points: Floats, snap: float | None
) -> Records:
    """WAY_OUT records for those of (n, 3) points that snap to excluded cells: to the nearest point where the body fits,
    and to any that is as near."""
    frame, rows = grid.frame, np.flatnonzero(_is_closed(grid, grid.frame.to_grid(points)))
    if not len(rows):
        return np.empty(0, WAY_OUT)
    any_ground = on_any_ground(grid)
    coords, nodes = any_ground.locate(points[rows], snap)
    is_inside = (nodes != NO_NODE) & _is_closed(grid, coords) & (grid.closest(coords, _ON_THE_BORDER).nodes == NO_NODE)
    rows, coords = rows[is_inside], coords[is_inside]
    starts = frame.to_level(coords)
    ends = grid.locate_goals(starts, math.inf) if len(rows) and grid.factor_range[0] < math.inf else None
    owners = np.concatenate([np.arange(len(rows)), ends.goals if ends else rows[:0]])
    ways = np.zeros(len(owners), WAY_OUT)
    ways["index"], ways["start"], ways["end"] = rows[owners], starts[owners], starts[owners]
    if ends:
        ways["end"][len(rows) :] = frame.to_level(ends.coords)
        ways["is_straight"][len(rows) :] = any_ground.segment_costs(coords[ends.goals], ends.coords) < math.inf
    return ways


def _is_closed(grid: FilteredGrid, coords: Floats) -> Flags:
    columns, rows = coords.clip(0, np.subtract(grid.factors.shape[::-1], 1)).astype(int).T
    return np.asarray(grid.factors[rows, columns] == math.inf)


def first_included_nodes(grid: FilteredGrid, any_ground: FilteredGrid) -> GoalLocations:
    """The nodes at which a way out may end: those beside excluded ones, and the ends of links."""
    from scipy.ndimage import binary_dilation

    shape, is_included = (grid.lattice.height, grid.lattice.width), grid.lattice.flags != 0
    is_excluded = ((any_ground.lattice.flags != 0) & ~is_included).reshape(shape)
    is_next = binary_dilation(is_excluded, np.ones((3, 3), bool)).reshape(-1)
    is_next[any_ground.links["to_node"]] = True
    nodes = np.flatnonzero(is_next & is_included)
    return GoalLocations(grid.node_coords(nodes), nodes, np.zeros_like(nodes))
