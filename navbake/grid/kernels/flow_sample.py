"""Samples a flow field between its nodes: from each point, the cheapest straight walk to a nearby node or parent."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Pair, Triple, distance, lerp, row_xy
from navbake.grid.kernels.arrays import NO_NODE, NON_UNIFORM, node_xy, step_offset
from navbake.grid.kernels.flow_build import (
    ANCESTORS_TRIED,
    NEAR_GOAL_WINDOW,
    SETTLED,
    GridFieldArrays,
    has_uniform_line,
    is_near_goal,
    line_cost,
    resolve_parent,
)
from navbake.grid.kernels.line_of_sight import farthest_in_sight
from navbake.jit import helper, kernel
from navbake.jit.records import Records
from navbake.queries.flow import write_link, write_unreachable, write_walk
from navbake.support.arrays import Floats, Longs

Choice = tuple[float, Pair, int]
"""The cost to the goal, the waypoint, and the parent (a node or an exit) whose route the waypoint is on."""

_BETTER = 1 - 1e-12
_CLUTTER_WINDOW, _FEW_EXITS = 3, 64
_FARTHEST_HIDDEN = 16.0
"""In cells. Past a hidden ancestor this far off, a shortcut would save too little to look for."""


class GridToLevel(NamedTuple):
    """Maps the kernels' coordinates to the level's frame."""

    corner: Pair
    cell_size: float
    height: float
    y_up: bool


@kernel
def sample_field(field: GridFieldArrays, frame: GridToLevel, points: Floats, nodes: Longs, samples: Records) -> None:
    """Writes a FLOW_SAMPLE, in the level's frame and units, for each of (n, 2) points that has snapped to a node."""
    arrival = 2 * field.grid.skin * frame.cell_size
    for row in range(len(nodes)):
        node, point, sample = nodes[row], row_xy(points, row), samples[row]
        if node == NO_NODE or not field.states[node] & SETTLED:
            write_unreachable(sample)
            continue
        cost, waypoint, parent = _choose_waypoint(field, node, point)
        here, ahead, goal = _to_level(frame, point), _to_level(frame, waypoint), resolve_parent(field, parent)[2]
        write_walk(sample, here, ahead, cost * frame.cell_size, goal, frame.y_up, arrival)
        if parent < 0 and field.exits[~parent].link >= 0:
            link = field.exits[~parent]
            write_link(sample, link.link, _to_level(frame, (link.link_end[0], link.link_end[1])))


@helper
def _choose_waypoint(field: GridFieldArrays, node: int, point: Pair) -> Choice:
    """The best waypoint for a point near this node. In open ground it is the node's parent, with no line to trace."""
    lattice, parent = field.lattice, int(field.nodes[node].parent)
    is_uniform = has_uniform_line(field, node, parent)
    for direction in range(8):
        is_uniform = is_uniform and has_uniform_line(field, node + step_offset(lattice, direction), parent)
    if is_uniform:
        target, g, _ = resolve_parent(field, parent)
        best = g + distance(point, target) * lattice.factors[node], target, parent
    else:
        best = _try_waypoint(field, node, point, parent, (math.inf, point, parent))
        best = _try_surroundings(field, node, point, best)
        best = _try_joining_line(field, node, point, best)
    if is_near_goal(field, node) and len(field.exits) <= _FEW_EXITS:  # Another exit may be in sight, and nearer.
        for index in range(len(field.exits)):
            best = _try_waypoint(field, node, point, ~index, best)
    ancestor = best[2]
    for _ in range(2 * ANCESTORS_TRIED):  # A parent lies past its corner, so the next is in sight before it is reached.
        if ancestor < 0 or (ancestor != best[2] and distance(point, node_xy(lattice, ancestor)) > _FARTHEST_HIDDEN):
            break
        ancestor = field.nodes[ancestor].parent
        best = _try_waypoint(field, node, point, ancestor, best)
    return best


@helper
def _try_waypoint(field: GridFieldArrays, node: int, point: Pair, parent: int, best: Choice) -> Choice:
    """The better of `best` and a walk to this parent. Never the point's own node: an agent would pass it, and turn."""
    target, g, _ = resolve_parent(field, parent)
    if parent == node or g + distance(point, target) * field.least_factor >= best[0] * _BETTER:
        return best
    if field.grid.is_wide and parent >= 0 and g >= field.nodes[node].g:
        return best  # Its route may lead back over this node, round which the cost factor varies.
    total = g + line_cost(field, point, target)
    return (total, target, parent) if total < best[0] * _BETTER else best


@helper
def _try_surroundings(field: GridFieldArrays, node: int, point: Pair, best: Choice) -> Choice:
    """Tries the neighbours' parents, and then a square of nodes, which is larger near walls and changes of cost."""
    lattice, window = field.lattice, 1
    own = tried = int(field.nodes[node].parent)
    for direction in range(8):
        neighbour = node + step_offset(lattice, direction)
        if not field.states[neighbour] & SETTLED or lattice.flags[neighbour] & NON_UNIFORM:
            window = NEAR_GOAL_WINDOW if is_near_goal(field, node) else _CLUTTER_WINDOW
        if field.states[neighbour] & SETTLED and own != field.nodes[neighbour].parent != tried:
            tried = field.nodes[neighbour].parent
            best = _try_waypoint(field, node, point, tried, best)
    row, column = divmod(node, lattice.width)
    for y in range(max(row - window, 0), min(row + window + 1, lattice.height)):
        for x in range(max(column - window, 0), min(column + window + 1, lattice.width)):
            if field.states[y * lattice.width + x] & SETTLED:
                best = _try_waypoint(field, node, point, y * lattice.width + x, best)
    return best


@helper
def _try_joining_line(field: GridFieldArrays, node: int, point: Pair, best: Choice) -> Choice:
    """Tries to join the line from the node to its parent, one step or half a step along. The node is a last resort."""
    grid, centre, parent = field.grid, node_xy(field.lattice, node), int(field.nodes[node].parent)
    target, g, _ = resolve_parent(field, parent)
    t_per_step = field.lattice.spacing / max(abs(target[0] - centre[0]), abs(target[1] - centre[1]))
    for steps in (1.0, 0.5 - grid.skin / 32):  # Exactly half a step may be a corner that belongs to a closed cell.
        ahead = lerp(centre, target, steps * t_per_step) if steps * t_per_step < 1 else target
        if grid.radius > 0 and steps == 1:
            ahead = farthest_in_sight(grid, point, centre, ahead)
        if distance(point, ahead) > 2 * grid.skin:
            total = max(field.nodes[node].g - line_cost(field, centre, ahead), g) + line_cost(field, point, ahead)
            if total < best[0] * _BETTER:
                best = total, ahead, parent if distance(ahead, target) == 0 else node
    if best[0] == math.inf:
        return field.nodes[node].g + line_cost(field, point, centre), centre, node
    return best


@helper
def _to_level(frame: GridToLevel, point: Pair) -> Triple:
    x, y = frame.corner[0] + point[0] * frame.cell_size, frame.corner[1] + point[1] * frame.cell_size
    return (x, frame.height, y) if frame.y_up else (x, y, frame.height)
