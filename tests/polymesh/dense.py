"""Cheapest paths over convex cells by brute force, sharing no code with navbake."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra


def dense_costs(cells_xy, costs, points, parts=24) -> np.ndarray:
    """The cost between each two points, in a graph that joins many points round each cell. It errs on the high side."""
    ids = {tuple(point): index for index, point in enumerate(points.tolist())}
    ts, firsts, seconds, weights = np.arange(1, parts)[:, None] / parts, [], [], []
    for cell_xy, cost in zip(cells_xy, costs, strict=True):
        sides = np.roll(cell_xy, -1, axis=0) - cell_xy
        offsets = points[:, None] - cell_xy
        nodes = [cell_xy, points[(sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0] >= -1e-12).all(axis=1)]]
        for side in zip(cell_xy.tolist(), np.roll(cell_xy, -1, axis=0).tolist(), strict=True):
            a, b = np.array(sorted(side))
            nodes.append(a + ts * (b - a))
        nodes = np.unique(np.concatenate(nodes), axis=0)
        names = np.array([ids.setdefault(tuple(node), len(points) + len(ids)) for node in nodes.tolist()])
        if np.isfinite(cost):
            a, b = np.triu_indices(len(nodes), 1)
            firsts.append(names[a])
            seconds.append(names[b])
            weights.append(cost * np.linalg.norm(nodes[a] - nodes[b], axis=1))
    firsts, seconds, weights = map(np.concatenate, (firsts, seconds, weights))
    size, order = len(points) + len(ids), np.argsort(weights)
    kept = order[np.unique((firsts * size + seconds)[order], return_index=True)[1]]  # The cheaper side of a border.
    graph = coo_array((weights[kept], (firsts[kept], seconds[kept])), (size, size)).tocsr()
    asked = [ids[tuple(point)] for point in points.tolist()]
    return dijkstra(graph, directed=False, indices=asked)[:, asked]
