"""Builds a flow field: one any-angle Dijkstra search outwards from the goals.

As in Theta*, each node gets a parent that it has line of sight to: a node nearer to the goal, or an exit. There is no
heap. Each pass settles all open nodes that no other open node could make cheaper (Crauser and others, MFCS 1998).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.vectors import Pair, distance, minus
from navbake.grid.kernels.arrays import LINK_START, NON_UNIFORM, GridArrays, Lattice, node_xy, step_length, step_offset
from navbake.grid.kernels.line_of_sight import line_integral, segment_cost, step_factor
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.support.arrays import Ints, Longs

FIELD_NODE = layout(g="f8", parent="i4", goal="i4")
"""`g` is the cost from the node to its goal. A negative `parent` stands for the exit `~parent`."""
EXIT = layout(point="2f8", node="i8", g="f8", goal="i8", link_end="2f8", link_cost="f8", link="i8")
"""Where a walk ends: at the start of a link, or at a goal, for which `link` is NO_LINK."""

REACHED, SETTLED, UNIFORM_LINE, LINK_END = 1, 2, 4, 8
"""Bits of a node's state. UNIFORM_LINE: the whole line to its parent has the node's own cost factor."""

ANCESTORS_TRIED = 4
_NEAR_GOAL, NEAR_GOAL_WINDOW = 24.0, 8
"""Within that many cells of a goal, every node up to this many rows and columns away is tried as a parent."""
_PASS_WIDTH = 0.5
"""The range of g that one pass settles, in steps. At half a step, nodes on the line to a parent are settled first."""
_LONGEST_TRACED_LINE = 24.0
"""In cells. A longer line is taken only if `_between_uniform_lines` proves it. A bend so far off costs very little."""
_LEAST_GAIN = 0.05
"""In cells: what a parent that no neighbour has must be able to save, for its line to be traced."""
_NODES_PER_CALL = 1 << 16
"""Python sees Ctrl-C between two calls."""
_LIMIT_MARGIN = 2.0
"""In cells: how far past `max_g` the search goes, so that a point within it has all its neighbours settled."""
_SAME_COST = 1 + 1e-12
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(256)], np.int8)


class GridFieldArrays(NamedTuple):
    grid: GridArrays
    lattice: Lattice
    nodes: Records
    states: NDArray[np.uint8]
    exits: Records
    """The links, and then the goals."""
    link_ends: Longs
    """The node at which each link ends. Links are sorted by it."""
    least_factor: float
    greatest_factor: float
    uses_path_costs: bool
    """Whether a line costs its `segment_cost`, as in a path, or its `line_integral`."""


@kernel
def build_field(field: GridFieldArrays, open_list: Ints, settled: Ints, max_g: float, counts: Longs) -> bool:
    """Gives every node within `max_g` of a goal its g, parent and goal, and lists it. Call it until it is done.

    `counts` has those of the open and the settled nodes, and is 0 at first.
    Both buffers have capacity for every node. It writes to no node that it does not list.
    """
    entered = 1.0 if field.uses_path_costs else 0.5  # The fraction of a step at the entered node's factor.
    size, count = counts[0], counts[1]
    for index in range(len(field.link_ends), len(field.exits) if count == 0 else 0):
        size = _relax_exit(field, open_list, size, index)
    while size and count < counts[1] + _NODES_PER_CALL:
        bound, waiting, first = math.inf, 0, count
        for node in open_list[:size]:
            bound = min(bound, field.nodes[node].g + entered * _least_step_cost(field, node))
        for node in open_list[:size]:
            is_final = field.nodes[node].g - (1 - entered) * _least_step_cost(field, node) <= bound
            open_list[waiting] = settled[count] = node
            waiting, count = waiting + (not is_final), count + is_final
        size = waiting
        for node in settled[first:count]:
            _settle(field, node)
            if field.nodes[node].g - _LIMIT_MARGIN * _factor(field, node) <= max_g:
                size = _relax_neighbours(field, open_list, size, node, entered)
                if field.states[node] & LINK_END:
                    size = _relax_links(field, open_list, size, node)
    counts[0], counts[1] = size, count
    return bool(size == 0)


@helper
def _least_step_cost(field: GridFieldArrays, node: int) -> float:
    """A lower bound on the cost of a step at this node, times _PASS_WIDTH; 0 where a link starts or ends."""
    linked = len(field.link_ends) > 0 and (field.states[node] & LINK_END or field.lattice.flags[node] & LINK_START)
    factor = _factor(field, node)
    if field.grid.is_wide and field.lattice.flags[node] & NON_UNIFORM:
        for diagonal in range(4, 8):
            factor = min(factor, step_factor(field.grid, field.lattice, node, diagonal))
    return 0.0 if linked else _PASS_WIDTH * field.lattice.spacing * factor


@helper
def _relax(field: GridFieldArrays, open_list: Ints, size: int, node: int, g: float, parent: int) -> int:
    """Gives a node this g and parent if they are better, and opens it if it is new. Returns the list's new size."""
    state, known = field.states[node], field.nodes[node]
    is_new = state & REACHED == 0
    is_better = is_new | (g < known.g)
    known.g, known.parent = (g, parent) if is_better else (known.g, known.parent)
    open_list[size], field.states[node] = node, state | REACHED
    return size + int(is_new)


@helper
def _relax_exit(field: GridFieldArrays, open_list: Ints, size: int, index: int) -> int:
    (point, g, _), node = resolve_parent(field, ~index), field.exits[index].node
    if field.states[node] & SETTLED:
        return size
    return _relax(field, open_list, size, node, g + line_cost(field, node_xy(field.lattice, node), point), ~index)


@helper
def _relax_neighbours(field: GridFieldArrays, open_list: Ints, size: int, node: int, entered: float) -> int:
    """Offers a settled node as the parent of each neighbour that is not settled."""
    lattice, g, directions = field.lattice, field.nodes[node].g, _steps_to(field, node, 0)
    while directions:
        direction, directions = _LOWEST_BIT[directions], directions & (directions - 1)
        neighbour = node + step_offset(lattice, direction)
        factor = entered * _factor(field, node) + (1 - entered) * _factor(field, neighbour)
        if field.grid.is_wide:
            factor = step_factor(field.grid, lattice, node, direction)
        size = _relax(field, open_list, size, neighbour, g + factor * step_length(lattice, direction), node)
    return size


@helper
def _relax_links(field: GridFieldArrays, open_list: Ints, size: int, node: int) -> int:
    """Works out g for each link that ends at a settled node, and offers the link to the node at its start."""
    for index in range(lower_bound(field.link_ends, node), lower_bound(field.link_ends, node + 1)):
        link = field.exits[index]
        link.g, link.goal = math.inf, field.nodes[node].goal
        for point, g, _ in (resolve_parent(field, node), resolve_parent(field, field.nodes[node].parent)):
            link.g = min(link.g, link.link_cost + line_cost(field, (link.link_end[0], link.link_end[1]), point) + g)
        size = _relax_exit(field, open_list, size, index)
    return size


@helper
def _settle(field: GridFieldArrays, node: int) -> None:
    """Chooses a node's final parent. Most nodes take that of the neighbour that they were reached from."""
    own, here = field.nodes[node], node_xy(field.lattice, node)
    parent = field.nodes[own.parent].parent if own.parent >= 0 else own.parent
    point, g, goal = resolve_parent(field, parent)
    if _between_uniform_lines(field, node, parent, minus(point, here)):
        own.g, own.parent = g + distance(here, point) * _factor(field, node), parent
        field.states[node] |= SETTLED | UNIFORM_LINE
    else:
        field.states[node] |= SETTLED | UNIFORM_LINE * _try_neighbours_parents(field, node, here)
        _try_ancestors(field, node, here)
    if is_near_goal(field, node):
        _try_nearby_nodes(field, node, here)
    own.goal = goal if own.parent == parent else resolve_parent(field, own.parent)[2]


@helper
def _between_uniform_lines(field: GridFieldArrays, node: int, parent: int, line: Pair) -> bool:
    """Proves a node's line to a parent clear and uniform without tracing it.

    That holds if the two neighbours on either side of the line have uniform lines to it: no cell fits between those.
    """
    flags, (dx, dy) = field.lattice.flags, line
    across, down = int(dx > 0) - int(dx < 0), (int(dy > 0) - int(dy < 0)) * field.lattice.width
    ahead, beside = (across, down) if abs(dx) >= abs(dy) else (down, across)
    between = has_uniform_line(field, node + ahead, parent) & has_uniform_line(field, node + ahead + beside, parent)
    return bool(between & (flags[node] & NON_UNIFORM == 0) & (flags[node + beside] != 0))


@helper
def _try_neighbours_parents(field: GridFieldArrays, node: int, here: Pair) -> bool:
    """Takes the cheapest parent of a settled neighbour, unless it costs more. Tells if the node's line is uniform."""
    lattice, own, factor = field.lattice, field.nodes[node], _factor(field, node)
    tried, is_uniform, directions = node, not lattice.flags[node] & NON_UNIFORM, _steps_to(field, node, SETTLED)
    while directions:
        direction, directions = _LOWEST_BIT[directions], directions & (directions - 1)
        parent = field.nodes[node + step_offset(lattice, direction)].parent
        if parent == tried or parent == own.parent:
            continue
        tried, (point, g, _) = parent, resolve_parent(field, parent)
        length = distance(here, point)
        if g + length * field.least_factor > own.g * _SAME_COST:
            continue
        if _between_uniform_lines(field, node, parent, minus(point, here)):
            cost = length * factor
        else:
            cost = line_cost(field, here, point) if length <= _LONGEST_TRACED_LINE else math.inf
        if g + cost <= own.g * _SAME_COST:
            own.g, own.parent, is_uniform = g + cost, parent, abs(cost - length * factor) <= cost * (_SAME_COST - 1)
    return is_uniform


@helper
def _try_ancestors(field: GridFieldArrays, node: int, here: Pair) -> None:
    """Tries the parent's own ancestors. Among scattered walls, one may be in sight though it is no neighbour's."""
    ancestor = field.nodes[node].parent
    for _ in range(ANCESTORS_TRIED):
        if ancestor < 0:
            break
        ancestor = field.nodes[ancestor].parent
        point, g, _ = resolve_parent(field, ancestor)
        if distance(here, point) > _LONGEST_TRACED_LINE:
            break
        _try_parent(field, node, here, ancestor, point, g)


@helper
def _try_nearby_nodes(field: GridFieldArrays, node: int, here: Pair) -> None:
    """Tries every settled node within NEAR_GOAL_WINDOW, unless the node has the best possible line to an exit."""
    lattice, is_uniform = field.lattice, field.least_factor == field.greatest_factor
    if field.nodes[node].parent < 0 and field.states[node] & UNIFORM_LINE and is_uniform:
        return
    row, column = divmod(node, lattice.width)
    for y in range(max(row - NEAR_GOAL_WINDOW, 0), min(row + NEAR_GOAL_WINDOW + 1, lattice.height)):
        for x in range(max(column - NEAR_GOAL_WINDOW, 0), min(column + NEAR_GOAL_WINDOW + 1, lattice.width)):
            other, point = y * lattice.width + x, (0.5 + x * lattice.spacing, 0.5 + y * lattice.spacing)
            if field.states[other] & SETTLED:
                _try_parent(field, node, here, other, point, field.nodes[other].g)


@helper
def _try_parent(field: GridFieldArrays, node: int, here: Pair, parent: int, point: Pair, g: float) -> None:
    """Gives a node this parent, which is at `point` and has this g, if that lowers the node's own g."""
    own = field.nodes[node]
    if g + (distance(here, point) + _LEAST_GAIN) * field.least_factor < own.g:
        total = g + line_cost(field, here, point)
        if total < own.g:
            own.g, own.parent = total, parent
            field.states[node] &= ~np.uint8(UNIFORM_LINE)


@helper
def is_near_goal(field: GridFieldArrays, node: int) -> bool:
    """On a short route, one missed line between walls is a large fraction of the cost. So more lines are tried."""
    return bool(field.nodes[node].g < _NEAR_GOAL * _factor(field, node))


@helper
def line_cost(field: GridFieldArrays, a: Pair, b: Pair) -> float:
    return segment_cost(field.grid, a, b)[0] if field.uses_path_costs else line_integral(field.grid, a, b)[0]


@helper
def resolve_parent(field: GridFieldArrays, parent: int) -> tuple[Pair, float, int]:
    """The point, the g and the goal of a node, or of the exit `~parent`."""
    if parent >= 0:
        return node_xy(field.lattice, parent), field.nodes[parent].g, int(field.nodes[parent].goal)
    end = field.exits[~parent]
    return (end.point[0], end.point[1]), end.g, end.goal


@helper
def has_uniform_line(field: GridFieldArrays, node: int, parent: int) -> bool:
    return bool((field.states[node] & UNIFORM_LINE != 0) & (field.nodes[node].parent == parent))


@helper
def _steps_to(field: GridFieldArrays, node: int, settled: int) -> int:
    """A bit for each direction in which a step leads to a SETTLED node; or, given 0, to one that is not."""
    found = 0
    for direction in range(8):
        found |= (field.states[node + step_offset(field.lattice, direction)] & SETTLED == settled) << direction
    return int(found & field.lattice.flags[node])


@helper
def _factor(field: GridFieldArrays, node: int) -> float:
    return field.least_factor if field.least_factor == field.greatest_factor else float(field.lattice.factors[node])
