"""Grids to test on, and truths about them that share no code with the product. Points are (column, row) pairs."""

import math

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import navbake as nb

RULES = ("never", "no_corner_cutting", "past_one_corner", "always")


def drawn(*rows, **options) -> nb.NavGrid:
    """ "#" is closed, and a digit is a cost."""
    cells = np.array([list(row) for row in rows])
    costs = [[float(cell) if cell.isdigit() else 1.0 for cell in row] for row in rows]
    return nb.NavGrid(cells != "#", costs=costs, **options)


def scattered(rng, size=24, closed=0.25, with_costs=False):
    """A mask and costs: single cells or blocks, and patches or noise."""
    walkable, costs = np.ones((size, size + 3), bool), np.ones((size, size + 3))
    if rng.random() < 0.5:
        walkable = rng.random(walkable.shape) >= closed
    while walkable.mean() > 1 - closed * 0.6:
        (row, column), (rows, columns) = rng.integers(size, size=2), rng.integers(1, 6, 2)
        walkable[row : row + rows, column : column + columns] = False
    if with_costs and rng.random() < 0.3:
        return walkable, rng.uniform(0.5, 4, costs.shape)
    for _ in range(6 * with_costs):
        (row, column), (rows, columns) = rng.integers(size, size=2), rng.integers(1, 10, 2)
        costs[row : row + rows, column : column + columns] = rng.choice([0.25, 0.5, 2, 3, 10])
    return walkable, costs


def open_centres(rng, walkable, count):
    return rng.choice(np.argwhere(walkable)[:, ::-1], count).astype(float)


def cheapest_from(start, walkable, costs, rule, links=()):
    """Dijkstra, by row and column. A link is a start, an end and a cost per length."""
    rows, columns = walkable.shape
    padded, edges = np.pad(walkable, 1), {}
    for y, x in np.argwhere(walkable).tolist():
        for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)]:
            sides = int(padded[y + 1, x + 1 + dx]) + int(padded[y + 1 + dy, x + 1])
            if padded[y + 1 + dy, x + 1 + dx] and (dx * dy == 0 or sides >= 3 - RULES.index(rule)):
                edges[y * columns + x, (y + dy) * columns + x + dx] = math.hypot(dx, dy) * costs[y + dy, x + dx]
    for a, b, cost in links:
        key = int(a[1] * columns + a[0]), int(b[1] * columns + b[0])
        edges[key] = min(edges.get(key, math.inf), cost * math.dist(a, b))
    graph = csr_array((list(edges.values()), np.array(list(edges), np.int32).T), shape=(walkable.size,) * 2)
    return dijkstra(graph, indices=int(start[1] * columns + start[0])).reshape(rows, columns)


def walls_of(walkable):
    """The closed cells and the grid's surroundings, as one geometry."""
    y, x = (np.argwhere(~np.pad(walkable, 1)) - 1).T
    walls = shapely.union_all(shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5))
    shapely.prepare(walls)
    return walls


def line_of(points):
    return shapely.LineString(points) if len(points) > 1 else shapely.Point(points[0])


def integral(points, costs):
    """The length in each cell times its cost, by sampling."""
    points, t = np.asarray(points), (np.arange(200) + 0.5) / 200
    samples = points[:-1, None] + t[:, None] * np.diff(points, axis=0)[:, None]
    x, y = np.floor(samples + 0.5).astype(int).transpose(2, 0, 1)
    return float(costs[y, x].mean(axis=1) @ np.linalg.norm(np.diff(points, axis=0), axis=1))
