"""Snaps points to a grid: finds the nearest point where the body fits, and a node to start a search from."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, distance, row_xy
from navbake.grid.kernels.arrays import NO_NODE, STEPS, GridArrays, Lattice, clamp, node_xy
from navbake.grid.kernels.line_of_sight import farthest_in_sight, line_of_sight, nearest_in_cell
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats, Ints, Longs

_APPROACH_ROUNDS = 3
_NODE_WINDOW = 4
"""How many rows and columns away a wide body looks for a node in sight."""


class ComponentFilter(NamedTuple):
    """Limits snapping to the nodes whose label is in `allowed`, unless that is empty."""

    labels: Ints
    allowed: Ints


@kernel
def snap_all(
    grid: GridArrays, lattice: Lattice, only: ComponentFilter, limit: float, points: Floats, nodes: Longs
) -> None:
    """Snaps (n, 2) points in place, by at most `limit`, and writes a node in sight of each; NO_NODE if it cannot."""
    for row in range(len(points)):
        point, nodes[row] = _snap(grid, lattice, only, limit, row_xy(points, row))
        points[row, 0], points[row, 1] = point


@helper
def _snap(grid: GridArrays, lattice: Lattice, only: ComponentFilter, limit: float, point: Pair) -> tuple[Pair, int]:
    """A point with a node in sight stays. Any other goes to the nearest node, and from there back towards itself."""
    node = _node_in_sight(grid, lattice, only, point)
    if node != NO_NODE:
        return point, node
    node = _nearest_node(grid, lattice, only, limit + (grid.radius > 0), point)
    if node == NO_NODE:
        return point, node
    found = _approach(grid, lattice, node, point)
    if distance(found, point) > limit + 2 * grid.skin:
        return point, NO_NODE
    if grid.is_wide and not lattice.flags[node] & STEPS:
        better = _node_in_sight(grid, lattice, only, found)
        node = node if better == NO_NODE else better
    return found, node


@helper
def _is_allowed(lattice: Lattice, only: ComponentFilter, node: int) -> bool:
    if lattice.flags[node] == 0:
        return False
    for label in only.allowed:
        if label == only.labels[node]:
            return True
    return len(only.allowed) == 0


@helper
def _closest_index(lattice: Lattice, coordinate: float, count: int) -> int:
    return int(clamp((coordinate - 0.5) / lattice.spacing + 0.5, 1.0, count - 2.0))


@helper
def _node_in_sight(grid: GridArrays, lattice: Lattice, only: ComponentFilter, point: Pair) -> int:
    """A nearby node with line of sight to the point, or NO_NODE.

    A node with no steps is the last choice: a line can pass a slanted gap that no step passes.
    """
    column, row = _closest_index(lattice, point[0], lattice.width), _closest_index(lattice, point[1], lattice.height)
    own = row * lattice.width + column
    if _is_allowed(lattice, only, own) and line_of_sight(grid, point, node_xy(lattice, own)):
        if not grid.is_wide or lattice.flags[own] & STEPS:
            return own
    if not grid.is_wide or not line_of_sight(grid, point, point):
        return NO_NODE
    best, least = NO_NODE, math.inf
    for y in range(max(row - _NODE_WINDOW, 0), min(row + _NODE_WINDOW + 1, lattice.height)):
        for x in range(max(column - _NODE_WINDOW, 0), min(column + _NODE_WINDOW + 1, lattice.width)):
            node = y * lattice.width + x
            rank = distance(point, node_xy(lattice, node)) + (0 if lattice.flags[node] & STEPS else _NODE_WINDOW)
            if _is_allowed(lattice, only, node) and rank < least and line_of_sight(grid, point, node_xy(lattice, node)):
                best, least = node, rank
    return best


@helper
def _nearest_node(grid: GridArrays, lattice: Lattice, only: ComponentFilter, limit: float, point: Pair) -> int:
    """The node whose ground is nearest to a point, within `limit`, or NO_NODE. It searches square rings outwards."""
    column, row = _closest_index(lattice, point[0], lattice.width), _closest_index(lattice, point[1], lattice.height)
    outside = distance(point, (clamp(point[0], 1.0, grid.width - 1.0), clamp(point[1], 1.0, grid.height - 1.0)))
    best, least = NO_NODE, limit + 2 * grid.skin
    for ring in range(max(lattice.width, lattice.height)):
        if math.hypot(outside, max(ring - 1, 0) * lattice.spacing) > least:
            break
        for y in range(max(row - ring, 0), min(row + ring + 1, lattice.height)):
            whole_row = abs(y - row) == ring
            first, last = max(column - ring, 0) if whole_row else column - ring, min(column + ring, lattice.width - 1)
            for x in range(first, last + 1, 1 if whole_row else 2 * ring):
                if x >= 0 and _is_allowed(lattice, only, y * lattice.width + x):
                    away = distance(point, _closest_at_node(grid, lattice, x, y, point))
                    if away < least:
                        best, least = y * lattice.width + x, away
    return best


@helper
def _closest_at_node(grid: GridArrays, lattice: Lattice, x: int, y: int, point: Pair) -> Pair:
    """The closest point to `point` where the body surely fits, given only that it fits at node (x, y)."""
    if lattice.spacing < 1:
        return node_xy(lattice, y * lattice.width + x)
    return nearest_in_cell(point, x, y, max(grid.radius, grid.skin))


@helper
def _approach(grid: GridArrays, lattice: Lattice, node: int, point: Pair) -> Pair:
    """Moves up to a cell from a node towards the point, while the node stays in sight: by turns in y, x and both."""
    centre = node_xy(lattice, node)
    if grid.radius == 0:
        return nearest_in_cell(point, int(centre[0]), int(centre[1]), grid.skin)
    at = _closest_at_node(grid, lattice, node % lattice.width, node // lattice.width, point)
    x, y = clamp(point[0], centre[0] - 1, centre[0] + 1), clamp(point[1], centre[1] - 1, centre[1] + 1)
    for turn in range(3 * _APPROACH_ROUNDS):
        further = farthest_in_sight(grid, centre, at, (at[0] if turn % 3 == 0 else x, at[1] if turn % 3 == 1 else y))
        if distance(at, further) > 2 * grid.skin:
            at = further
    return at
