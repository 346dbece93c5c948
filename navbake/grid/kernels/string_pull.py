"""Turns the nodes that a search found into waypoints, and shortens the path by string pulling with line of sight."""

import math

import numpy as np

from navbake.geometry.vectors import Pair, cross, distance, dot, lerp, minus, position
from navbake.grid.kernels.arrays import GridArrays, Lattice, node_xy
from navbake.grid.kernels.line_of_sight import line_of_sight, segment_cost, traverse
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.queries.flow import NO_LINK
from navbake.support.arrays import Floats, Ints, Longs

WAYPOINT = layout(x="f8", y="f8", g="f8", link="i8")
"""A point of a path, the cost up to it, and the index of the link that leaves it, or NO_LINK."""

_SAME_COST = 1 + 1e-12
_BACK_OFF = 32
"""After a shortcut that is clear but costs more, the next is shorter by one part in this many: each is slow to test."""
_MOST_BEND_SHIFTS = 8
_LEAST_BEND_GAIN = 1e-3
"""In cells of the cheapest ground."""


@kernel
def to_waypoints(grid: GridArrays, lattice: Lattice, links: Records, path: Longs, start: Pair, end: Pair) -> Records:
    """Expands what `find_node_path` gave: a waypoint at the start, every node passed, each link's ends, and the end."""
    capacity = 2
    for index in range(len(path)):
        capacity += 3 + _steps_between(lattice, path[max(index - 1, 0), 0], path[index, 0])
    waypoints = np.empty(capacity, WAYPOINT)
    waypoints[0].x, waypoints[0].y, waypoints[0].g, waypoints[0].link = start[0], start[1], 0.0, NO_LINK
    count, walking = 1, False
    for index in range(len(path)):
        node, link, last = path[index, 0], path[index, 1], position(waypoints[count - 1])
        walk_end = end if link == NO_LINK else (links[link].start[0], links[link].start[1])
        if walking:
            previous = path[index - 1, 0]
            steps = _steps_between(lattice, previous, node)
            for step in range(1, steps + 1):
                count = _walk_to(grid, waypoints, count, node_xy(lattice, previous + (node - previous) // steps * step))
        elif (link == NO_LINK and index + 1 < len(path)) or not line_of_sight(grid, last, walk_end):
            count = _walk_to(grid, waypoints, count, node_xy(lattice, node))
        walking = link == NO_LINK
        if not walking:
            count = _walk_to(grid, waypoints, count, walk_end)
            waypoints[count - 1].link = link
            count = _append(waypoints, count, (links[link].end[0], links[link].end[1]), links[link].link_cost)
    return waypoints[: _walk_to(grid, waypoints, count, end)]


@helper
def _append(waypoints: Records, count: int, point: Pair, cost: float) -> int:
    waypoints[count].x, waypoints[count].y = point
    waypoints[count].g, waypoints[count].link = waypoints[count - 1].g + cost, NO_LINK
    return count + 1


@helper
def _walk_to(grid: GridArrays, waypoints: Records, count: int, point: Pair) -> int:
    last = position(waypoints[count - 1])
    return count if distance(last, point) == 0 else _append(waypoints, count, point, segment_cost(grid, last, point)[0])


@helper
def _steps_between(lattice: Lattice, node: int, other: int) -> int:
    """The number of steps between two nodes in one of the eight directions; 1 at any other angle."""
    dx, dy = abs(node % lattice.width - other % lattice.width), abs(node // lattice.width - other // lattice.width)
    return max(dx, dy, 1) if dx == dy or dx * dy == 0 else 1


@kernel
def string_pull(grid: GridArrays, waypoints: Records, shortcuts: bool) -> Records:
    """Drops collinear waypoints. With `shortcuts`, also skips from each to the farthest in sight that costs no more.

    No shortcut passes the start of a link.
    """
    kept = np.empty(len(waypoints), WAYPOINT)
    kept[0].x, kept[0].y, kept[0].g, kept[0].link = waypoints[0].x, waypoints[0].y, 0.0, waypoints[0].link
    count, current, walk_end, longest_step = 1, 0, 0, 1.0
    for index in range(1, len(waypoints)):
        if waypoints[index - 1].link == NO_LINK:
            dx, dy = minus(position(waypoints[index]), position(waypoints[index - 1]))
            longest_step = max(longest_step, abs(dx), abs(dy))
    while current + 1 < len(waypoints):
        while walk_end + 1 < len(waypoints) and (walk_end < current or waypoints[walk_end].link == NO_LINK):
            walk_end += 1
        target, cost = _farthest_shortcut(grid, waypoints, current, walk_end if shortcuts else current, longest_step)
        if count > 1 and _continues_straight(kept, count, position(waypoints[target])):
            count, cost = count - 1, cost + kept[count - 1].g - kept[count - 2].g
        count = _append(kept, count, position(waypoints[target]), cost)
        kept[count - 1].link, current = waypoints[target].link, target
    return kept[:count]


@helper
def _farthest_shortcut(grid: GridArrays, waypoints: Records, first: int, last: int, step: float) -> tuple[int, float]:
    """The farthest waypoint up to `last` whose line from `first` costs no more than the path does, and that cost.

    Neighbouring waypoints are at most `step` apart on each axis.
    """
    a, wall, target = position(waypoints[first]), (math.nan, math.nan), last
    while target > first + 1:
        b = position(waypoints[target])
        depth = _depth_in_shadow(a, b, wall)
        if depth > 0:  # The last wall that was hit hides these waypoints too, so they need no test.
            target -= 1 + int(depth / step)
            continue
        blocker = traverse(grid, a, b, None)[3]  # From a, since the nearest wall hides the most.
        cost, blocker = segment_cost(grid, a, b) if blocker < 0 else (math.inf, blocker)
        if cost <= (waypoints[target].g - waypoints[first].g) * _SAME_COST:
            return target, cost
        if blocker >= 0 and grid.factors[blocker] == math.inf:
            wall = blocker % grid.width + 0.5, blocker // grid.width + 0.5
        target -= 1 if cost == math.inf else 1 + (target - first) // _BACK_OFF
    return first + 1, waypoints[first + 1].g - waypoints[first].g


@helper
def _depth_in_shadow(a: Pair, b: Pair, centre: Pair) -> float:
    """How far b can move on each axis while the cell with this centre surely hides it from a; negative if unsure."""
    line, (x, y) = minus(b, a), minus(centre, a)
    if not dot((x, y), line) > 0 or max(abs(x), abs(y)) < 1:
        return -1.0
    aside = (0.499 * (abs(line[0]) + abs(line[1])) - abs(cross((x, y), line))) / (abs(x) + abs(y) + 1)
    beyond = (dot((x, y), line) - x * x - y * y) / (abs(x) + abs(y)) - 0.5
    return min(aside, beyond)


@helper
def _continues_straight(kept: Records, count: int, point: Pair) -> bool:
    before, last = kept[count - 2], kept[count - 1]
    arriving, leaving = minus(position(last), position(before)), minus(point, position(last))
    return bool(before.link == last.link == NO_LINK and cross(arriving, leaving) == 0 and dot(arriving, leaving) > 0)


@kernel
def shift_bends(grid: GridArrays, spacing: float, least_factor: float, waypoints: Records) -> None:
    """Moves each bend of a pulled path to nearby nodes, in place, for as long as that lowers the cost.

    String pulling bends at the farthest waypoint in sight, which is often well past the corner that it rounds.
    """
    saved = 0.0
    for index in range(1, len(waypoints) - 1):
        before, bend, after = waypoints[index - 1], waypoints[index], waypoints[index + 1]
        after.g -= saved
        if before.link == bend.link == NO_LINK:
            a, b, cost = position(before), position(after), after.g - before.g
            for _ in range(_MOST_BEND_SHIFTS):
                point, total = _best_bend(grid, spacing, least_factor, a, position(bend), b, cost)
                if total == cost:
                    break
                bend.x, bend.y, bend.g = point[0], point[1], before.g + segment_cost(grid, a, point)[0]
                saved, cost, after.g = saved + cost - total, total, before.g + total


@helper
def _best_bend(
    grid: GridArrays, spacing: float, least_factor: float, a: Pair, bend: Pair, b: Pair, cost: float
) -> tuple[Pair, float]:
    """Tries the nodes round a bend, and round the points 1/2, 1/4, ... along its two segments. Gives the cheapest."""
    best = bend, cost
    for index in range(9):
        best = _try_bend(grid, least_factor, a, _node_near(bend, spacing, index % 3 - 1, index // 3 - 1), b, best)
    for end in (a, b):
        t = 0.5
        while t * distance(bend, end) > spacing:
            for index in range(4):
                candidate = _node_near(lerp(bend, end, t), spacing, index & 1, index >> 1)
                best = _try_bend(grid, least_factor, a, candidate, b, best)
            t /= 2
    return best


@helper
def _node_near(point: Pair, spacing: float, right: int, down: int) -> Pair:
    x, y = math.floor((point[0] - 0.5) / spacing) + right, math.floor((point[1] - 0.5) / spacing) + down
    return 0.5 + x * spacing, 0.5 + y * spacing


@helper
def _try_bend(
    grid: GridArrays, least_factor: float, a: Pair, bend: Pair, b: Pair, best: tuple[Pair, float]
) -> tuple[Pair, float]:
    """This bend and the cost from a to b through it, if that is clearly lower than the best's; otherwise `best`."""
    limit, first, second = best[1] - _LEAST_BEND_GAIN * least_factor, distance(a, bend), distance(bend, b)
    if (first + second) * least_factor >= limit or first * second == 0:
        return best
    total = segment_cost(grid, a, bend)[0]
    if total + second * least_factor >= limit:
        return best
    total += segment_cost(grid, bend, b)[0]
    return (bend, total) if total < limit else best


@kernel
def trace_path(grid: GridArrays, waypoints: Records, points: Floats, lengths: Floats) -> Ints:
    """The cells that a path enters, numbered without the padding. Writes its points, and its length up to each."""
    capacity, length = 0, 0.0
    for index in range(len(waypoints)):
        a, b = position(waypoints[max(index - 1, 0)]), position(waypoints[index])
        points[index, 0], points[index, 1] = b
        capacity, length = capacity + int(abs(b[0] - a[0]) + abs(b[1] - a[1])) + 3, length + distance(a, b)
        lengths[index] = length
    cells, count = np.empty(capacity, np.int32), 0
    for index in range(len(waypoints)):
        if index and waypoints[index - 1].link == NO_LINK:
            count += traverse(grid, position(waypoints[index - 1]), position(waypoints[index]), cells[count:])[4]
        else:
            cells[count], count = int(waypoints[index].y) * grid.width + int(waypoints[index].x), count + 1
    for index in range(count):
        row, column = divmod(cells[index], grid.width)
        cells[index] = (row - 1) * (grid.width - 2) + column - 1
    return cells[:count]
