"""Reads a flow field: for each point, the cheapest straight walk to an anchor near it."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Triple, lerp
from navbake.grid.kernels.arrays import NO_NODE, ROUGH, Spot, gap, spot_of, stride
from navbake.grid.kernels.flow_nodes import SETTLED, Flood, anchored, cost_of, leads_plainly
from navbake.grid.kernels.flow_parents import FORESIGHT, WIDE_LOOK, is_near_goal
from navbake.grid.kernels.line_of_sight import advance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.support.arrays import Floats, Longs

Choice = tuple[float, Spot, int]
"""All that is left to pay, the waypoint, and the anchor that it is or is on the way to."""

_BETTER = 1 - 1e-12
_NODES_IN_CLUTTER, _FEW_EXITS = 3, 64
_FARTHEST_HIDDEN = 16.0
"""In cells. Past a hidden anchor this far off, a shortcut would save too little to look for."""


class Placing(NamedTuple):
    """Where the kernels' cells are in the level."""

    corner: Spot
    cell_size: float
    ground: float
    y_up: bool


@kernel
def steer(flood: Flood, placing: Placing, spots: Floats, nodes: Longs, readings: Records) -> None:
    for row in range(len(nodes)):
        node, spot = nodes[row], (spots[row, 0], spots[row, 1])
        if node == NO_NODE or not flood.states[node] & SETTLED:
            write_unreachable(readings[row])
        else:
            _write(flood, placing, readings[row], spot, _choose(flood, node, spot))


@helper
def _choose(flood: Flood, node: int, spot: Spot) -> Choice:
    lattice, anchor = flood.lattice, int(flood.leads[node].anchor)
    is_plain = leads_plainly(flood, node, anchor)
    for direction in range(8):
        is_plain = is_plain and leads_plainly(flood, node + stride(lattice, direction), anchor)
    if is_plain:
        target, rest, _ = anchored(flood, anchor)
        best = rest + gap(spot, target) * lattice.fares[node], target, anchor
    else:
        best = _try(flood, node, spot, anchor, (math.inf, spot, anchor))
        best = _try_round(flood, node, spot, best)
        best = _try_rejoining(flood, node, spot, best)
    if is_near_goal(flood, node) and len(flood.exits) <= _FEW_EXITS:  # Another exit may be in sight, and nearer.
        for index in range(len(flood.exits)):
            best = _try(flood, node, spot, ~index, best)
    anchor = best[2]
    for _ in range(2 * FORESIGHT):  # Anchors are centres, so a later one comes into sight before this one is reached.
        if anchor < 0 or (anchor != best[2] and gap(spot, spot_of(lattice, anchor)) > _FARTHEST_HIDDEN):
            break
        anchor = flood.leads[anchor].anchor
        best = _try(flood, node, spot, anchor, best)
    return best


@helper
def _try(flood: Flood, node: int, spot: Spot, anchor: int, best: Choice) -> Choice:
    """A point's own node is never a waypoint: a walker would step over it, and turn back."""
    target, rest, _ = anchored(flood, anchor)
    if anchor == node or rest + gap(spot, target) * flood.cheapest >= best[0] * _BETTER:
        return best
    if flood.board.is_wide and anchor >= 0 and rest >= flood.leads[node].rest:
        return best  # Its way may lead back over this node, whose square has several prices.
    total = rest + cost_of(flood, spot, target)
    return (total, target, anchor) if total < best[0] * _BETTER else best


@helper
def _try_round(flood: Flood, node: int, spot: Spot, best: Choice) -> Choice:
    """The neighbours' anchors; and then nearby nodes, more of them where walls or prices may hide the anchors."""
    lattice, reach = flood.lattice, 1
    own = tried = int(flood.leads[node].anchor)
    for direction in range(8):
        other = node + stride(lattice, direction)
        if not flood.states[other] & SETTLED or lattice.flags[other] & ROUGH:
            reach = WIDE_LOOK if is_near_goal(flood, node) else _NODES_IN_CLUTTER
        if flood.states[other] & SETTLED and own != flood.leads[other].anchor != tried:
            tried = flood.leads[other].anchor
            best = _try(flood, node, spot, tried, best)
    row, column = divmod(node, lattice.width)
    for y in range(max(row - reach, 0), min(row + reach + 1, lattice.height)):
        for x in range(max(column - reach, 0), min(column + reach + 1, lattice.width)):
            if flood.states[y * lattice.width + x] & SETTLED:
                best = _try(flood, node, spot, y * lattice.width + x, best)
    return best


@helper
def _try_rejoining(flood: Flood, node: int, spot: Spot, best: Choice) -> Choice:
    """Points of the node's own line: a node along it, and where it leaves the node's square."""
    board, centre, anchor = flood.board, spot_of(flood.lattice, node), int(flood.leads[node].anchor)
    target, rest, _ = anchored(flood, anchor)
    per_node = flood.lattice.spacing / max(abs(target[0] - centre[0]), abs(target[1] - centre[1]))
    for part in (1.0, 0.5 - board.skin / 32):  # It may leave by a corner, which may belong to a closed cell.
        ahead = lerp(centre, target, part * per_node) if part * per_node < 1 else target
        if board.radius > 0 and part == 1:
            ahead = advance(board, spot, centre, ahead)
        if gap(spot, ahead) > 2 * board.skin:
            total = max(flood.leads[node].rest - cost_of(flood, centre, ahead), rest) + cost_of(flood, spot, ahead)
            if total < best[0] * _BETTER:
                best = total, ahead, anchor if gap(ahead, target) == 0 else node
    if best[0] == math.inf:
        return flood.leads[node].rest + cost_of(flood, spot, centre), centre, node
    return best


@helper
def _write(flood: Flood, placing: Placing, reading: Record, spot: Spot, choice: Choice) -> None:
    total, waypoint, anchor = choice
    at, ahead, near = _in_level(placing, spot), _in_level(placing, waypoint), 2 * flood.board.skin * placing.cell_size
    write_walk(reading, at, ahead, total * placing.cell_size, anchored(flood, anchor)[2], placing.y_up, near)
    if anchor < 0 and flood.exits[~anchor].link >= 0:
        door = flood.exits[~anchor]
        write_link(reading, door.link, _in_level(placing, (door.end[0], door.end[1])))


@helper
def _in_level(placing: Placing, spot: Spot) -> Triple:
    x, y = placing.corner[0] + spot[0] * placing.cell_size, placing.corner[1] + spot[1] * placing.cell_size
    return (x, placing.ground, y) if placing.y_up else (x, y, placing.ground)
