"""Path search on the lattice: A* with jump point search, or Theta*.

Jump point search (Harabor and Grastien, AAAI 2011) prunes a neighbour if another route to it, of no greater cost, lies
within the 3 x 3 nodes round the current one. Its rules hold where those have one cost factor and no corner is cut. So
a jump also stops at each NON_UNIFORM node, and none of that node's neighbours is pruned.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.binary_search import lower_bound
from navbake.geometry.heap import Heap, pop, push
from navbake.geometry.vectors import distance
from navbake.grid.kernels.arrays import (
    FORCED,
    LINK_START,
    NO_NODE,
    NON_UNIFORM,
    STEPS,
    GridArrays,
    Lattice,
    node_xy,
    step_length,
    step_offset,
)
from navbake.grid.kernels.line_of_sight import segment_cost, step_factor
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.queries.flow import NO_LINK
from navbake.support.arrays import Flags, Longs

_STEPS_PER_CALL = 1 << 15

SEARCH_NODE = layout(g="f8", parent="i4", stamp="i4")
"""`stamp` is the search's own while the node is open, and one more once it is closed. So nothing is ever cleared.

A node that was reached by link k has the `parent` NO_NODE - 1 - k.
"""

_LONGEST_JUMP = 64
"""In steps. On open ground a longer jump would scan far more nodes than A* needs."""


class GridHeuristic(NamedTuple):
    """Estimates the cost to a goal by the distance to the box of nodes round all goals: octile, or else Euclidean."""

    left: int
    right: int
    top: int
    bottom: int
    least_step_cost: float
    diagonal_excess: float
    """How much longer a diagonal step is than a straight one, as a fraction of that."""


class GridSearch(NamedTuple):
    lattice: Lattice
    heuristic: GridHeuristic
    nodes: Records
    is_goal: Flags
    stamp: int
    any_angle: bool
    """Theta* if set, and jump point search if not."""
    least_factor: float


@kernel
def find_node_path(
    grid: GridArrays,
    search: GridSearch,
    links: Records,
    link_starts: Longs,
    start: int,
    open_list: Heap,
    open_count: Longs,
) -> Longs:
    """A* from a node to the cheapest goal, of which one must be reachable. `link_starts` is the links' sorted nodes.

    Returns a row for each node of the path: the node, and the link that leaves it or NO_LINK. `open_count` is 0 at
    first. With no rows it has paused, so that Python sees Ctrl-C or makes room in the open list: call it again.
    """
    nodes, size, node, steps = search.nodes, open_count[0], NO_NODE, 0
    if size == 0:
        size = _relax(search, open_list, 0, start, NO_NODE, 0.0)
    while size:
        open_count[0], steps = size, steps + 1
        if steps > _STEPS_PER_CALL or size + 8 + len(links) > len(open_list):
            return np.empty((0, 2), np.int64)
        node, size = pop(open_list, size), size - 1
        if search.is_goal[node]:
            break
        if nodes[node].stamp != search.stamp:
            continue
        nodes[node].stamp += 1
        if search.any_angle:
            size = _expand_theta(grid, search, open_list, size, node)
        else:
            size = _expand_jps(grid, search, open_list, size, node)
        if search.lattice.flags[node] & LINK_START:
            for link in range(lower_bound(link_starts, node), lower_bound(link_starts, node + 1)):
                g = nodes[node].g + links[link].cost
                size = _relax(search, open_list, size, links[link].to_node, NO_NODE - 1 - link, g)
    path = np.empty((_trace_parents(nodes, links, node, None), 2), np.int64)
    _trace_parents(nodes, links, node, path)
    return path


@helper
def _trace_parents(nodes: Records, links: Records, node: int, path: Longs | None) -> int:
    """Counts the nodes from this one back to the start, and fills `path` with them from its end."""
    count, link = 0, NO_LINK
    while node != NO_NODE:
        count += 1
        if path is not None:
            path[len(path) - count, 0], path[len(path) - count, 1] = node, link
        parent = nodes[node].parent
        link = NO_NODE - 1 - parent if parent < NO_NODE else NO_LINK
        node = parent if link == NO_LINK else links[link].from_node
    return count


@helper
def _relax(search: GridSearch, open_list: Heap, size: int, node: int, parent: int, g: float) -> int:
    """Pushes a node on the open list, unless it is closed or has as low a g already. Returns the list's new size."""
    known, heuristic = search.nodes[node], search.heuristic
    if known.stamp > search.stamp or (known.stamp == search.stamp and known.g <= g):
        return size
    known.g, known.parent, known.stamp = g, parent, search.stamp
    y, x = divmod(node, search.lattice.width)
    dx, dy = max(heuristic.left - x, x - heuristic.right, 0), max(heuristic.top - y, y - heuristic.bottom, 0)
    steps = math.sqrt(dx * dx + dy * dy) if search.any_angle else max(dx, dy) + heuristic.diagonal_excess * min(dx, dy)
    push(open_list, size, g + heuristic.least_step_cost * steps, node)
    return size + 1


@helper
def _expand_jps(grid: GridArrays, search: GridSearch, open_list: Heap, size: int, node: int) -> int:
    """Jumps from a node in each direction that is not pruned, and relaxes the jump points that it finds."""
    lattice, current = search.lattice, search.nodes[node]
    directions = _unpruned_directions(lattice, node, current.parent)
    for direction in range(8):
        if not directions >> direction & 1:
            continue
        steps = _jump_straight(search, node, direction) if direction < 4 else _jump_diagonal(search, node, direction)
        if steps:
            jump_point = node + steps * step_offset(lattice, direction)
            # The factor can change only between two NON_UNIFORM nodes, so only in a jump of one step.
            factor = step_factor(grid, lattice, node, direction) if steps == 1 else lattice.factors[jump_point]
            g = current.g + steps * step_length(lattice, direction) * factor
            size = _relax(search, open_list, size, jump_point, node, g)
    return size


@helper
def _unpruned_directions(lattice: Lattice, node: int, parent: int) -> int:
    """A bit for the direction of each natural and each forced neighbour of a node that is entered from its parent."""
    flags = int(lattice.flags[node])
    if flags & NON_UNIFORM or parent < 0:
        return flags & STEPS
    (y, x), (parent_y, parent_x) = divmod(node, lattice.width), divmod(parent, lattice.width)
    if x != parent_x and y != parent_y:
        first = (0 if y > parent_y else 3) if x > parent_x else (1 if y > parent_y else 2)
        return flags & (1 << first | 1 << ((first + 1) & 3) | 16 << first)  # 16 << k is the diagonal after k.
    ahead = (0 if x > parent_x else 2) if y == parent_y else (1 if y > parent_y else 3)
    left, right, directions = (ahead + 1) & 3, (ahead + 3) & 3, 1 << ahead
    if not flags & 16 << left:  # The diagonal behind on this side is closed, so the side's neighbours are forced.
        directions |= 1 << left | 16 << ahead
    if not flags & 16 << (ahead ^ 2):
        directions |= 1 << right | 16 << right
    return flags & directions


@helper
def _jump_straight(search: GridSearch, node: int, direction: int) -> int:
    """The number of steps along a row or a column to the next jump point; 0 at a dead end."""
    flags, is_goal, offset = search.lattice.flags, search.is_goal, step_offset(search.lattice, direction)
    stops, onward = FORCED << direction | NON_UNIFORM | LINK_START, 1 << direction
    (y, x), goals = divmod(node, search.lattice.width), search.heuristic
    may_hit_goal = goals.left <= x <= goals.right if direction & 1 else goals.top <= y <= goals.bottom
    for steps in range(1, _LONGEST_JUMP):
        node += offset
        if flags[node] & stops or (may_hit_goal and is_goal[node]):
            return steps
        if not flags[node] & onward:
            return 0
    return _LONGEST_JUMP


@helper
def _jump_diagonal(search: GridSearch, node: int, direction: int) -> int:
    """The same along a diagonal. There, a node is also a jump point if a straight jump from it finds one."""
    flags, offset = search.lattice.flags, step_offset(search.lattice, direction)
    for steps in range(1, _LONGEST_JUMP):
        node += offset
        if flags[node] & (NON_UNIFORM | LINK_START) or search.is_goal[node]:
            return steps
        for side in (direction & 3, (direction + 1) & 3):
            if flags[node] >> side & 1 and _jump_straight(search, node, side):
                return steps
        if not flags[node] >> direction & 1:
            return 0
    return _LONGEST_JUMP


@helper
def _expand_theta(grid: GridArrays, search: GridSearch, open_list: Heap, size: int, node: int) -> int:
    """Theta*: relaxes each neighbour from the node's parent if that line costs no more, and else from the node."""
    lattice, nodes, parent = search.lattice, search.nodes, search.nodes[node].parent
    for direction in range(8):
        neighbour = node + step_offset(lattice, direction)
        if not lattice.flags[node] >> direction & 1 or nodes[neighbour].stamp > search.stamp:
            continue
        source, g = node, nodes[node].g + step_length(lattice, direction) * step_factor(grid, lattice, node, direction)
        if parent >= 0:
            a, b, known = node_xy(lattice, parent), node_xy(lattice, neighbour), nodes[neighbour]
            if known.stamp < search.stamp or nodes[parent].g + distance(a, b) * search.least_factor < known.g:
                direct = nodes[parent].g + segment_cost(grid, a, b)[0]
                if direct <= g * (1 + 1e-12):
                    source, g = parent, direct
        size = _relax(search, open_list, size, neighbour, source, g)
    return size
