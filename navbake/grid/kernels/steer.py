"""Reads a flow field: for each point, the cheapest straight walk to an anchor near it."""

import math
from typing import NamedTuple

from navbake.arrays import Floats, Longs
from navbake.geometry.vectors import Triple
from navbake.grid.kernels.board import NO_NODE, Spot, gap, spot_of, stride
from navbake.grid.kernels.flood import SETTLED, Flood, anchored, cost_of, leads_plainly
from navbake.jit import helper, kernel
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.records import Record, Records

Choice = tuple[float, Spot, int]
"""All that is left to pay, the waypoint, and the anchor that it is or is on the way to."""

_BETTER = 1 - 1e-12
_ON_NODE = 0.3
"""In cells. A body with width that is this near its node may go on as if it stood there, or it would dither."""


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
    if best[2] >= 0:  # Anchors are centres, so the next one comes into sight before this one is reached.
        best = _try(flood, node, spot, int(flood.leads[best[2]].anchor), best)
    return best


@helper
def _try(flood: Flood, node: int, spot: Spot, anchor: int, best: Choice) -> Choice:
    """A point's own node is never a waypoint: a walker would step over it, and turn back."""
    target, rest, _ = anchored(flood, anchor)
    if anchor == node or rest + gap(spot, target) * flood.cheapest >= best[0] * _BETTER:
        return best
    total = rest + cost_of(flood, spot, target)
    return (total, target, anchor) if total < best[0] * _BETTER else best


@helper
def _try_round(flood: Flood, node: int, spot: Spot, best: Choice) -> Choice:
    """The neighbours' anchors, and then the neighbours."""
    own = tried = int(flood.leads[node].anchor)
    for turn in range(16):
        other = node + stride(flood.lattice, turn & 7)
        if flood.states[other] & SETTLED:
            anchor = other if turn >= 8 else int(flood.leads[other].anchor)
            if anchor != own and anchor != tried:
                best, tried = _try(flood, node, spot, anchor, best), anchor
    return best


@helper
def _try_rejoining(flood: Flood, node: int, spot: Spot, best: Choice) -> Choice:
    """Points of the node's own line: a node along it, and where it leaves the node's square, which may be a corner."""
    centre, anchor = spot_of(flood.lattice, node), int(flood.leads[node].anchor)
    target, rest, _ = anchored(flood, anchor)
    dx, dy = target[0] - centre[0], target[1] - centre[1]
    for part in (1.0, 0.5):
        share = part * flood.lattice.spacing / max(abs(dx), abs(dy))
        ahead = (centre[0] + share * dx, centre[1] + share * dy) if share < 1 else target
        if gap(spot, ahead) <= 2 * flood.board.skin or (share >= 1 and best[0] < math.inf and best[2] == anchor):
            continue
        left = max(flood.leads[node].rest - cost_of(flood, centre, ahead), rest)
        total = left + cost_of(flood, spot, ahead)
        if total == math.inf and part < 1 and flood.board.radius > 0 and gap(spot, centre) <= _ON_NODE:
            total = left + gap(spot, ahead) * flood.lattice.fares[node]
        if total < best[0] * _BETTER:
            best = total, ahead, anchor if share >= 1 else node
    if best[0] == math.inf or (flood.board.radius > 0 and gap(spot, centre) > _ON_NODE):
        total = flood.leads[node].rest + cost_of(flood, spot, centre)
        best = (total, centre, node) if total < best[0] * _BETTER else best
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
