"""One any-angle search outwards from the goals of a flow field.

As in Theta*, each node gets an anchor: a node that it walks straight to, or an exit. Nodes are settled in waves, with
no heap: a wave takes each node that no other on the front could still make cheaper (Crauser and others, MFCS 1998).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.arrays import Ints, Longs
from navbake.grid.kernels.board import MOUTH, ROUGH, Board, Lattice, Spot, first_at, gap, spot_of, step_length, stride
from navbake.grid.kernels.sight import charge, survey
from navbake.jit import helper, kernel
from navbake.records import Records, layout

LEAD = layout(rest="f8", anchor="i4", goal="i4")
"""What is left to pay from a node. An `anchor` under 0 is the exit `~anchor`."""
EXIT = layout(spot="2f8", node="i8", rest="f8", goal="i8", end="2f8", fee="f8", link="i8")
"""Where a walk ends: at a goal, or at the start of a way. `link` is -1 for a goal."""

REACHED, SETTLED, PLAIN, HEAD = 1, 2, 4, 8
"""Bits of a node's state. PLAIN: the line to its anchor has one price. HEAD: a way ends at it."""

_CAUTION = 0.5
"""The share of a step that a wave spans. At half, the nodes between a node and its anchor come in earlier waves."""
_LONGEST_LOOK = 24.0
"""In cells. A longer line is taken only if its neighbours vouch for it. A bend so far along costs next to nothing."""
FORESIGHT = 4
"""How many anchors further along a route are tried."""
_NEAR_GOAL, WIDE_LOOK = 24.0, 8
"""Within that many cells of a goal, every node up to this many away is tried as an anchor."""
_WORTH_A_LOOK = 0.05
"""In cells, the least that such an anchor must save."""
_SAME_COST = 1 + 1e-12
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class Flood(NamedTuple):
    board: Board
    lattice: Lattice
    leads: Records
    states: NDArray[np.uint8]
    exits: Records
    """Ways first, sorted by `heads`."""
    heads: Longs
    cheapest: float
    dearest: float
    on_entering: bool
    """Whether a walk costs what a path is charged, or its length in each cell times the price."""


@helper
def cost_of(flood: Flood, a: Spot, b: Spot) -> float:
    return charge(flood.board, a, b)[0] if flood.on_entering else survey(flood.board, a, b)[0]


@helper
def anchored(flood: Flood, anchor: int) -> tuple[Spot, float, int]:
    """Where an anchor is, what is left to pay from it, and its goal."""
    if anchor >= 0:
        return spot_of(flood.lattice, anchor), flood.leads[anchor].rest, int(flood.leads[anchor].goal)
    door = flood.exits[~anchor]
    return (door.spot[0], door.spot[1]), door.rest, door.goal


@kernel
def spread(flood: Flood, front: Ints, wave: Ints) -> None:
    """`front` and `wave` have room for every node."""
    size, share = 0, 1.0 if flood.on_entering else 0.5
    for index in range(len(flood.heads), len(flood.exits)):
        size = _open_exit(flood, front, size, index)
    while size:
        bound, waiting, count = math.inf, 0, 0
        for node in front[:size]:
            bound = min(bound, flood.leads[node].rest + share * _least_step(flood, node))
        for node in front[:size]:
            due = flood.leads[node].rest - (1 - share) * _least_step(flood, node) <= bound
            front[waiting] = wave[count] = node
            waiting, count = waiting + (not due), count + due
        size = waiting
        for node in wave[:count]:
            _settle(flood, node)
            size = _step_back(flood, front, size, node, share)
            if flood.states[node] & HEAD:
                size = _link_back(flood, front, size, node)


@helper
def _least_step(flood: Flood, node: int) -> float:
    linked = len(flood.heads) > 0 and (flood.states[node] & HEAD or flood.lattice.flags[node] & MOUTH)
    return 0.0 if linked else _CAUTION * flood.lattice.spacing * fare_of(flood, node)


@helper
def _offer(flood: Flood, front: Ints, size: int, node: int, rest: float, anchor: int) -> int:
    state, lead = flood.states[node], flood.leads[node]
    is_new = state & REACHED == 0
    is_better = is_new | (rest < lead.rest)
    lead.rest, lead.anchor = (rest, anchor) if is_better else (lead.rest, lead.anchor)
    front[size], flood.states[node] = node, state | REACHED
    return size + is_new


@helper
def _open_exit(flood: Flood, front: Ints, size: int, index: int) -> int:
    (spot, rest, _), node = anchored(flood, ~index), flood.exits[index].node
    if flood.states[node] & SETTLED:
        return size
    return _offer(flood, front, size, node, rest + cost_of(flood, spot_of(flood.lattice, node), spot), ~index)


@helper
def _step_back(flood: Flood, front: Ints, size: int, node: int, share: float) -> int:
    lattice, rest, others = flood.lattice, flood.leads[node].rest, _neighbours(flood, node, 0)
    while others:
        direction, others = _LOWEST_BIT[others], others & (others - 1)
        other = node + stride(lattice, direction)
        fare = share * fare_of(flood, node) + (1 - share) * fare_of(flood, other)
        size = _offer(flood, front, size, other, rest + fare * step_length(lattice, direction), node)
    return size


@helper
def _link_back(flood: Flood, front: Ints, size: int, node: int) -> int:
    for index in range(first_at(flood.heads, node), first_at(flood.heads, node + 1)):
        door = flood.exits[index]
        door.rest, door.goal = math.inf, flood.leads[node].goal
        for spot, rest, _ in (anchored(flood, node), anchored(flood, flood.leads[node].anchor)):
            door.rest = min(door.rest, door.fee + cost_of(flood, (door.end[0], door.end[1]), spot) + rest)
        size = _open_exit(flood, front, size, index)
    return size


@helper
def _settle(flood: Flood, node: int) -> None:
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
    tried, plain, others = node, not lattice.flags[node] & ROUGH, _neighbours(flood, node, SETTLED)
    while others:
        anchor, others = flood.leads[node + stride(lattice, _LOWEST_BIT[others])].anchor, others & (others - 1)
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
def _neighbours(flood: Flood, node: int, settled: int) -> int:
    """A bit for each move from a node to one that is SETTLED; or given 0, to one that is not."""
    found = 0
    for direction in range(8):
        found |= (flood.states[node + stride(flood.lattice, direction)] & SETTLED == settled) << direction
    return found & flood.lattice.flags[node]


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


@helper
def fare_of(flood: Flood, node: int) -> float:
    return flood.cheapest if flood.cheapest == flood.dearest else float(flood.lattice.fares[node])


@helper
def leads_plainly(flood: Flood, node: int, anchor: int) -> bool:
    return bool((flood.states[node] & PLAIN != 0) & (flood.leads[node].anchor == anchor))
