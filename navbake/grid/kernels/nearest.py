"""Finds the nearest place where a body can stand."""

import math

from navbake.grid.kernels.arrays import MOVES, NO_NODE, Board, Lattice, Spot, clamp, gap, spot_of
from navbake.grid.kernels.line_of_sight import advance, nearest_in_cell, sees
from navbake.jit import helper, kernel
from navbake.support.arrays import Floats, Ints, Longs

_ROUNDS = 3
_NODES_ROUND = 4
"""How far a wide body looks for a node to start from."""


@kernel
def find_standing(
    board: Board, lattice: Lattice, labels: Ints, allowed: Ints, reach: float, spots: Floats, nodes: Longs
) -> None:
    """Moves each spot to where it stands, and notes the node that it starts from. See `stand`."""
    for row in range(len(spots)):
        spot, nodes[row] = stand(board, lattice, labels, allowed, reach, (spots[row, 0], spots[row, 1]))
        spots[row, 0], spots[row, 1] = spot


@helper
def stand(board: Board, lattice: Lattice, labels: Ints, allowed: Ints, reach: float, spot: Spot) -> tuple[Spot, int]:
    """The nearest place that the body fits, and a node in sight of it; or NO_NODE, if none is within reach.

    Unless `allowed` is empty, the node's label must be in it.
    """
    node = _node_in_sight(board, lattice, labels, allowed, spot)
    if node != NO_NODE:
        return spot, node
    node = _nearest_node(board, lattice, labels, allowed, reach + (board.radius > 0), spot)
    if node == NO_NODE:
        return spot, node
    found = _approach(board, lattice, node, spot)
    if gap(found, spot) > reach + 2 * board.skin:
        return spot, NO_NODE
    if board.is_wide and not lattice.flags[node] & MOVES:
        better = _node_in_sight(board, lattice, labels, allowed, found)
        node = node if better == NO_NODE else better
    return found, node


@helper
def _admits(lattice: Lattice, labels: Ints, allowed: Ints, node: int) -> bool:
    if lattice.flags[node] == 0 or len(allowed) == 0:
        return bool(lattice.flags[node] != 0)
    for label in allowed:
        if label == labels[node]:
            return True
    return False


@helper
def _closest_index(lattice: Lattice, coordinate: float, count: int) -> int:
    return int(clamp((coordinate - 0.5) / lattice.spacing + 0.5, 1.0, count - 2.0))


@helper
def _node_in_sight(board: Board, lattice: Lattice, labels: Ints, allowed: Ints, spot: Spot) -> int:
    """Lines pass slanted gaps that moves do not, so a node with no move is taken only if no other is in sight."""
    column, row = _closest_index(lattice, spot[0], lattice.width), _closest_index(lattice, spot[1], lattice.height)
    own = row * lattice.width + column
    if _admits(lattice, labels, allowed, own) and sees(board, spot, spot_of(lattice, own)):
        if not board.is_wide or lattice.flags[own] & MOVES:
            return own
    if not board.is_wide or not sees(board, spot, spot):
        return NO_NODE
    best, least = NO_NODE, math.inf
    for y in range(max(row - _NODES_ROUND, 0), min(row + _NODES_ROUND + 1, lattice.height)):
        for x in range(max(column - _NODES_ROUND, 0), min(column + _NODES_ROUND + 1, lattice.width)):
            node = y * lattice.width + x
            rank = gap(spot, spot_of(lattice, node)) + (0 if lattice.flags[node] & MOVES else _NODES_ROUND)
            if _admits(lattice, labels, allowed, node) and rank < least and sees(board, spot, spot_of(lattice, node)):
                best, least = node, rank
    return best


@helper
def _nearest_node(board: Board, lattice: Lattice, labels: Ints, allowed: Ints, reach: float, spot: Spot) -> int:
    """Searches square rings, from the node closest to the spot outwards."""
    column, row = _closest_index(lattice, spot[0], lattice.width), _closest_index(lattice, spot[1], lattice.height)
    outside = gap(spot, (clamp(spot[0], 1.0, board.width - 1.0), clamp(spot[1], 1.0, board.height - 1.0)))
    best, least = NO_NODE, reach + 2 * board.skin
    for ring in range(max(lattice.width, lattice.height)):
        if math.hypot(outside, max(ring - 1, 0) * lattice.spacing) > least:
            break
        for y in range(max(row - ring, 0), min(row + ring + 1, lattice.height)):
            whole = abs(y - row) == ring
            first, last = max(column - ring, 0) if whole else column - ring, min(column + ring, lattice.width - 1)
            for x in range(first, last + 1, 1 if whole else 2 * ring):
                if x >= 0 and _admits(lattice, labels, allowed, y * lattice.width + x):
                    distance = gap(spot, _near_node(board, lattice, x, y, spot))
                    if distance < least:
                        best, least = y * lattice.width + x, distance
    return best


@helper
def _near_node(board: Board, lattice: Lattice, x: int, y: int, spot: Spot) -> Spot:
    """The closest point to the spot that the body is sure to fit, given that it fits this node."""
    if lattice.spacing < 1:
        return spot_of(lattice, y * lattice.width + x)
    return nearest_in_cell(spot, x, y, max(board.radius, board.skin))


@helper
def _approach(board: Board, lattice: Lattice, node: int, spot: Spot) -> Spot:
    """Creeps from a node towards the spot, along each axis and straight, within a cell of the node."""
    centre = spot_of(lattice, node)
    if board.radius == 0:
        return nearest_in_cell(spot, int(centre[0]), int(centre[1]), board.skin)
    at = _near_node(board, lattice, node % lattice.width, node // lattice.width, spot)
    aim = clamp(spot[0], centre[0] - 1, centre[0] + 1), clamp(spot[1], centre[1] - 1, centre[1] + 1)
    for turn in range(3 * _ROUNDS):
        further = advance(board, centre, at, (at[0] if turn % 3 == 0 else aim[0], at[1] if turn % 3 == 1 else aim[1]))
        if gap(at, further) > 2 * board.skin:
            at = further
    return at
