"""Says why a point or a route fails on a grid, in cells."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from navbake.checking.results import Reason
from navbake.errors import QueryError
from navbake.grid.navgrid import NavGrid
from navbake.settings import Point, as_point
from navbake.support.arrays import Floats, Longs
from navbake.support.formatting import counted, decimal, first_of, point_text

Cell = tuple[int, int]
_OPEN, _COVERED, _CLOSED = 1e-6, 1e-2, 1.0
"""The cost of entering an island, a cell under an obstacle, and a closed cell. An obstacle is easier to move."""
_BISECTIONS = 14
_MAX_CELLS = 6


def explain_on_grid(grid: NavGrid, radius: float, start: Point, goal: Point | None) -> list[Reason]:
    if goal is None:
        return _point_reasons(grid, radius, start)
    for point in (start, goal):
        if grid.islands_at([point])[0] < 0:
            return _point_reasons(grid, radius, point)
    if grid.reachable(start, goal, radius=radius):
        return []
    if grid.reachable(start, goal):
        return _width_reasons(grid, radius, start, goal)
    return _cell_reasons(grid, _fewest_to_open(grid, start, goal))


def point_on_grid(grid: NavGrid, point: Sequence[float]) -> Point:
    """The point as three numbers. A plan pair is put at the grid's height."""
    axis = "xyz".index(grid.up)
    return as_point(np.insert(point, axis, grid.origin[axis]) if len(point) == 2 else point)


def corners_of(grid: NavGrid) -> Floats:
    return grid.center_of(np.array([(0, 0), grid.shape]) - 0.5)


def _point_reasons(grid: NavGrid, radius: float, point: Point) -> list[Reason]:
    try:
        cell = grid.cell_at(point)
    except QueryError:
        low, high = corners_of(grid)
        problem = (
            f"{point_text(point)} is outside the grid, which reaches from {point_text(low)} to {point_text(high)}."
        )
        return [Reason("out_of_bounds", problem, "Check the point, and the grid's origin and cell size.", point)]
    if not math.isfinite(grid.prices()[cell]):
        return _cell_reasons(grid, [cell])
    if grid.islands_at([point])[0] < 0:
        problem = f"{point_text(point)} is too far over or under the grid, whose origin is {point_text(grid.origin)}."
        return [Reason("no_ground", problem, "Give the point the grid's height.", point)]
    distance = grid.wall_distance(point)
    if distance >= radius:
        return []
    clearance = f"{decimal(distance)} from a closed cell or the edge"
    problem = f"{point_text(point)} is {clearance}, and the agent's radius is {radius:g}."
    return [Reason("narrow", problem, "Move the point, or open the cells round it.", point, distance, radius)]


def _width_reasons(grid: NavGrid, radius: float, start: Point, goal: Point) -> list[Reason]:
    """Finds the widest body that passes by bisection, and reports the narrowest point of its path."""
    fits, too_wide = 0.0, radius
    for _ in range(_BISECTIONS):
        middle = (fits + too_wide) / 2
        fits, too_wide = (middle, too_wide) if grid.reachable(start, goal, radius=middle) else (fits, middle)
    corners = grid.find_path(start, goal, radius=fits).points
    points = [corners[0]]
    for first, last in itertools.pairwise(corners):
        points += list(np.linspace(first, last, math.ceil(2 * math.dist(first, last) / grid.cell_size) + 1)[1:])
    # A slightly wider body can follow that path only as far as its narrowest point.
    snap = grid.cell_size / 4
    reached = (point for point in reversed(points) if grid.reachable(start, point, radius=too_wide, snap=snap))
    at, width = as_point(next(reached, points[0])), 2 * too_wide
    sizes = f"{width:.3g} wide, and the agent needs {2 * radius:g}"
    problem = f"Too narrow at {point_text(at)}, by {_listed([grid.cell_at(at)])}: {sizes}."
    advice = f"Open more cells there, or use a radius under {width / 2:.3g}."
    return [Reason("narrow", problem, advice, at, width, 2 * radius)]


def _fewest_to_open(grid: NavGrid, start: Point, goal: Point) -> list[Cell]:
    """The closed cells on the cheapest way through, by Dijkstra. Each island is one node, as is each closed cell."""
    is_open = np.isfinite(grid.prices())
    islands, closed = grid.stats().islands, np.argwhere(~is_open)
    nodes = np.empty(grid.shape, np.int64)
    nodes[is_open] = grid.islands_at(grid.center_of(np.argwhere(is_open)))
    nodes[~is_open] = islands + np.arange(len(closed))
    costs = np.concatenate([np.full(islands, _OPEN), np.where(np.asarray(grid.walkable)[~is_open], _COVERED, _CLOSED)])
    tails, heads = np.divmod(np.unique(_graph_edges(grid, nodes) @ (len(costs), 1)), len(costs))
    graph = coo_array((costs[heads], (tails, heads)), shape=(len(costs),) * 2)
    first, node = grid.islands_at([start, goal]).tolist()
    before, cells = dijkstra(graph, indices=first, return_predecessors=True)[1], []
    while (node := before[node]) >= 0:
        cells += [tuple(closed[node - islands].tolist())] if node >= islands else []
    return cells[::-1]


def _graph_edges(grid: NavGrid, nodes: Longs) -> Longs:
    """(n, 2): the graph's directed edges, across the sides of cells and along links."""
    sides = [np.stack(pair, axis=2).reshape(-1, 2) for pair in ((nodes[1:], nodes[:-1]), (nodes[:, 1:], nodes[:, :-1]))]
    edges = [each[:, ::order] for each in sides for order in (1, -1)]
    for link in grid.links.all():
        if link.enabled and link.attached:
            ends = grid.islands_at(grid.closest_points(link.segments.mean(axis=1)))
            edges.append(np.array([ends, ends[::-1]] if link.bidirectional else [ends]))
    joined = np.concatenate(edges)
    return np.asarray(joined[joined[:, 0] != joined[:, 1]])


def _cell_reasons(grid: NavGrid, cells: list[Cell]) -> list[Reason]:
    reasons = []
    for is_covered, group in itertools.groupby(cells, lambda cell: bool(grid.walkable[cell])):
        run = list(group)
        at = as_point(grid.center_of(run[0]))
        if is_covered:
            names = _obstacles_on(grid, run)
            problem = f"An obstacle at {point_text(at)}, {' and '.join(names)}, covers {_listed(run)}."
            reasons.append(Reason("obstacle", problem, "Switch it off, or move it.", at, objects=names))
        else:
            problem = f"A wall at {point_text(at)}: {_listed(run)} {'is' if len(run) == 1 else 'are'} closed."
            reasons.append(Reason("wall", problem, f"Open {counted(len(run), 'cell')} there.", at, len(run)))
    return reasons


def _obstacles_on(grid: NavGrid, cells: list[Cell]) -> tuple[str, ...]:
    """The names of the obstacles that cover any of these cells, found by carving each into an empty grid."""
    empty, names = NavGrid(np.ones(grid.shape, bool), grid.cell_size, grid.origin, up=grid.up), []
    rows, columns = np.transpose(cells)
    for obstacle in (each for each in grid.obstacles.all() if each.enabled):
        copy = empty.add_obstacle(obstacle.shape)
        names += [] if np.isfinite(empty.prices()[rows, columns]).all() else [obstacle.name or "unnamed"]
        copy.remove()
    return tuple(names)


def _listed(cells: list[Cell]) -> str:
    if len(cells) == 1:
        return "the cell in row {}, column {}".format(*cells[0])
    return f"the cells (row, column) {first_of(map(str, cells), len(cells), _MAX_CELLS)}"
