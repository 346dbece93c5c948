"""One any-angle search outwards from the goals of a flow field.

As in Theta*, each node gets an anchor: a node that it walks straight to, or an exit. Nodes are settled in waves, with
no heap: a wave takes each node that no other on the front could still make cheaper (Crauser and others, MFCS 1998).
"""

import math

from navbake.geometry.binary_search import lower_bound
from navbake.grid.kernels.arrays import MOUTH, ROUGH, spot_of, step_length, stride
from navbake.grid.kernels.flow_nodes import (
    HEAD,
    LOWEST_BIT,
    REACHED,
    SETTLED,
    Flood,
    anchored,
    cost_of,
    fare_of,
    neighbours,
)
from navbake.grid.kernels.flow_parents import flush
from navbake.grid.kernels.line_of_sight import step_fare
from navbake.jit import helper, kernel
from navbake.support.arrays import Ints

_CAUTION = 0.5
"""The share of a step that a wave spans. At half, the nodes between a node and its anchor come in earlier waves."""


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
            flush(flood, node)
            size = _step_back(flood, front, size, node, share)
            if flood.states[node] & HEAD:
                size = _link_back(flood, front, size, node)


@helper
def _least_step(flood: Flood, node: int) -> float:
    linked = len(flood.heads) > 0 and (flood.states[node] & HEAD or flood.lattice.flags[node] & MOUTH)
    fare = fare_of(flood, node)
    if flood.board.is_wide and flood.lattice.flags[node] & ROUGH:
        for diagonal in range(4, 8):
            fare = min(fare, step_fare(flood.board, flood.lattice, node, diagonal))
    return 0.0 if linked else _CAUTION * flood.lattice.spacing * fare


@helper
def _offer(flood: Flood, front: Ints, size: int, node: int, rest: float, anchor: int) -> int:
    state, lead = flood.states[node], flood.leads[node]
    is_new = state & REACHED == 0
    is_better = is_new | (rest < lead.rest)
    lead.rest, lead.anchor = (rest, anchor) if is_better else (lead.rest, lead.anchor)
    front[size], flood.states[node] = node, state | REACHED
    return size + int(is_new)


@helper
def _open_exit(flood: Flood, front: Ints, size: int, index: int) -> int:
    (spot, rest, _), node = anchored(flood, ~index), flood.exits[index].node
    if flood.states[node] & SETTLED:
        return size
    return _offer(flood, front, size, node, rest + cost_of(flood, spot_of(flood.lattice, node), spot), ~index)


@helper
def _step_back(flood: Flood, front: Ints, size: int, node: int, share: float) -> int:
    lattice, rest, others = flood.lattice, flood.leads[node].rest, neighbours(flood, node, 0)
    while others:
        direction, others = LOWEST_BIT[others], others & (others - 1)
        other = node + stride(lattice, direction)
        fare = share * fare_of(flood, node) + (1 - share) * fare_of(flood, other)
        if flood.board.is_wide:
            fare = step_fare(flood.board, lattice, node, direction)
        size = _offer(flood, front, size, other, rest + fare * step_length(lattice, direction), node)
    return size


@helper
def _link_back(flood: Flood, front: Ints, size: int, node: int) -> int:
    for index in range(lower_bound(flood.heads, node), lower_bound(flood.heads, node + 1)):
        door = flood.exits[index]
        door.rest, door.goal = math.inf, flood.leads[node].goal
        for spot, rest, _ in (anchored(flood, node), anchored(flood, flood.leads[node].anchor)):
            door.rest = min(door.rest, door.fee + cost_of(flood, (door.end[0], door.end[1]), spot) + rest)
        size = _open_exit(flood, front, size, index)
    return size
