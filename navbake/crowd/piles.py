"""Spreads out agents that were added or teleported onto one spot, in time linear in their number.

Avoidance among n agents that all overlap would take n * n. So those in such a pile take no part in it. Each walks
outwards in a direction of its own, and joins in once it gets to a cell that no other has taken.
"""

import math

import numpy as np

from navbake.crowd.agent_record import IDLE, is_kinematic
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout

_MOST_IN_CELL = 12
"""A cell is about an agent's width across. More agents than this in one are a pile."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MODULUS, _MULTIPLIER = 2**41 - 21, 2_654_435
_CELL = layout(key="i8", count="i4", solid="i4")


def update_piles(agents: Records) -> bool:
    """Sets `piled` and `scatter_angle`, and returns whether any agent is piled."""
    return _update_piles(agents, np.zeros(1 << (2 * len(agents)).bit_length(), _CELL))


@kernel
def _update_piles(agents: Records, cells: Records) -> bool:
    """`cells` is an empty hash table, whose size is a power of two."""
    cell_of, any_piled = np.full(len(agents), -1, np.int32), False
    for index in range(len(agents)):
        agent = agents[index]
        if agent.state >= IDLE and not is_kinematic(agent) and agent.radius > 0 and agent.mask & agent.layers:
            cell_of[index] = _counted(cells, _cell_key(agent))
    for index in range(len(agents)):
        agent, cell = agents[index], cell_of[index]
        if agent.is_new and cell >= 0 and cells[cell].count > _MOST_IN_CELL:
            agent.piled, agent.scatter_angle = True, index * _GOLDEN_ANGLE % (2 * math.pi)
        elif agent.piled and agent.impatience == 1:  # A wall is in its way.
            agent.scatter_angle, agent.impatience = (agent.scatter_angle + _GOLDEN_ANGLE) % (2 * math.pi), 0.0
        agent.is_new, agent.piled = False, agent.piled and cell >= 0
        if cell >= 0 and not agent.piled:
            cells[cell].solid += 1
    for index in range(len(agents)):
        if agents[index].piled and cells[cell_of[index]].solid == 0:
            agents[index].piled, cells[cell_of[index]].solid = False, 1
        any_piled |= agents[index].piled
    return any_piled


@helper
def _cell_key(agent: Record) -> int:
    """A hash of an agent's cell. Agents of quite different sizes, or on other layers, have cells of their own."""
    size_class = math.floor(2 * math.log2(2 * agent.radius) + 0.5)
    side, key = 2.0 ** (size_class / 2), (size_class + (np.int64(agent.layers) << 12)) % _MODULUS
    for coordinate in (agent.x / side, agent.y / side, agent.z / (2 * side)):
        key = (key + math.floor(coordinate)) % _MODULUS * _MULTIPLIER % _MODULUS
    return int(key)


@helper
def _counted(cells: Records, key: int) -> int:
    """Counts one more in the cell with this key, and returns its index."""
    index = key & (len(cells) - 1)
    while cells[index].count and cells[index].key != key:
        index = (index + 1) & (len(cells) - 1)
    cells[index].key, cells[index].count = key, cells[index].count + 1
    return index
