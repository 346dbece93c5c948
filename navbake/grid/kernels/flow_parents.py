"""Chooses the anchor of a node of a flow field, from the nodes that were settled before it."""

import math

import numpy as np

from navbake.grid.kernels.arrays import ROUGH, Spot, gap, spot_of, stride
from navbake.grid.kernels.flow_nodes import (
    LOWEST_BIT,
    PLAIN,
    SETTLED,
    Flood,
    anchored,
    cost_of,
    fare_of,
    leads_plainly,
    neighbours,
)
from navbake.jit import helper

_LONGEST_LOOK = 24.0
"""In cells. A longer line is taken only if its neighbours vouch for it. A bend so far along costs next to nothing."""
FORESIGHT = 4
"""How many anchors further along a route are tried."""
_NEAR_GOAL, WIDE_LOOK = 24.0, 8
"""Within that many cells of a goal, every node up to this many away is tried as an anchor."""
_WORTH_A_LOOK = 0.05
"""In cells, the least that such an anchor must save."""
_SAME_COST = 1 + 1e-12


@helper
def flush(flood: Flood, node: int) -> None:
    """Most nodes just take the anchor of the neighbour that they were reached from."""
    lead, here = flood.leads[node], spot_of(flood.lattice, node)
    anchor = flood.leads[lead.anchor].anchor if lead.anchor >= 0 else lead.anchor
    spot, rest, goal = anchored(flood, anchor)
    if _vouched_for(flood, node, anchor, spot[0] - here[0], spot[1] - here[1]):
        lead.rest, lead.anchor = rest + gap(here, spot) * fare_of(flood, node), anchor
        flood.states[node] |= SETTLED | PLAIN
    else:
        flood.states[node] |= SETTLED | PLAIN * _straighten(flood, node, here)
        _look_beyond(flood, node, here)
    if is_near_goal(flood, node):
        _look_all_round(flood, node, here)
    lead.goal = goal if lead.anchor == anchor else anchored(flood, lead.anchor)[2]


@helper
def is_near_goal(flood: Flood, node: int) -> bool:
    """On a short route one lucky line between walls is a large share of the cost, so there every line is tried."""
    return bool(flood.leads[node].rest < _NEAR_GOAL * fare_of(flood, node))


@helper
def _look_all_round(flood: Flood, node: int, here: Spot) -> None:
    lattice, lead = flood.lattice, flood.leads[node]
    if lead.anchor < 0 and flood.states[node] & PLAIN and flood.cheapest == flood.dearest:
        return
    row, column = divmod(node, lattice.width)
    for y in range(max(row - WIDE_LOOK, 0), min(row + WIDE_LOOK + 1, lattice.height)):
        for x in range(max(column - WIDE_LOOK, 0), min(column + WIDE_LOOK + 1, lattice.width)):
            other, spot = y * lattice.width + x, (0.5 + x * lattice.spacing, 0.5 + y * lattice.spacing)
            if flood.states[other] & SETTLED:
                _shorten(flood, node, here, other, spot, flood.leads[other].rest)


@helper
def _straighten(flood: Flood, node: int, here: Spot) -> bool:
    """Takes the best anchor of the settled neighbours that is in sight and no dearer. Tells if the line is plain."""
    lattice, lead, fare = flood.lattice, flood.leads[node], fare_of(flood, node)
    tried, plain, others = node, not lattice.flags[node] & ROUGH, neighbours(flood, node, SETTLED)
    while others:
        anchor, others = flood.leads[node + stride(lattice, LOWEST_BIT[others])].anchor, others & (others - 1)
        if anchor == tried or anchor == lead.anchor:
            continue
        tried, (spot, rest, _) = anchor, anchored(flood, anchor)
        length = gap(here, spot)
        if rest + length * flood.cheapest > lead.rest * _SAME_COST:
            continue
        if _vouched_for(flood, node, anchor, spot[0] - here[0], spot[1] - here[1]):
            cost = length * fare
        else:
            cost = cost_of(flood, here, spot) if length <= _LONGEST_LOOK else math.inf
        if rest + cost <= lead.rest * _SAME_COST:
            lead.rest, lead.anchor, plain = rest + cost, anchor, abs(cost - length * fare) <= cost * (_SAME_COST - 1)
    return plain


@helper
def _look_beyond(flood: Flood, node: int, here: Spot) -> None:
    """Among scattered walls, a later anchor of the route may be in sight though no neighbour leads straight to it."""
    lead = flood.leads[node]
    anchor = lead.anchor
    for _ in range(FORESIGHT):
        if anchor < 0:
            break
        anchor = flood.leads[anchor].anchor
        spot, rest, _ = anchored(flood, anchor)
        if gap(here, spot) > _LONGEST_LOOK:
            break
        _shorten(flood, node, here, anchor, spot, rest)


@helper
def _shorten(flood: Flood, node: int, here: Spot, anchor: int, spot: Spot, rest: float) -> None:
    lead = flood.leads[node]
    if rest + (gap(here, spot) + _WORTH_A_LOOK) * flood.cheapest < lead.rest:
        total = rest + cost_of(flood, here, spot)
        if total < lead.rest:
            lead.rest, lead.anchor = total, anchor
            flood.states[node] &= ~np.uint8(PLAIN)


@helper
def _vouched_for(flood: Flood, node: int, anchor: int, dx: float, dy: float) -> bool:
    """Whether the line runs between the plain lines of two neighbours. No cell fits between those, so it is plain."""
    flags, across, down = (
        flood.lattice.flags,
        int(dx > 0) - int(dx < 0),
        (int(dy > 0) - int(dy < 0)) * flood.lattice.width,
    )
    ahead, beside = (across, down) if abs(dx) >= abs(dy) else (down, across)
    between = leads_plainly(flood, node + ahead, anchor) & leads_plainly(flood, node + ahead + beside, anchor)
    return bool(between & (flags[node] & ROUGH == 0) & (flags[node + beside] != 0))
