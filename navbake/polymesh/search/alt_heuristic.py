"""The ALT heuristic (A*, landmarks and the triangle inequality: Goldberg and Harrelson, SODA 2005).

The Euclidean heuristic knows nothing of floors, so a search to another floor would flood all between. Landmark
distances are those of the uncarved mesh. Carving only lengthens paths, so the bounds hold; its new vertices have none.
"""

from typing import NamedTuple

import numpy as np

from navbake.geometry.vectors import Pair, clamp01, cross, dot, lerp, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.half_edges import HalfEdges, edge_from
from navbake.polymesh.search.nodes import OBSERVABLE, root_of
from navbake.polymesh.tolerances import GRAZING
from navbake.support.arrays import Floats, Ints

LANDMARKS = 8
UNMEASURED = -1.0
_X, _Y = LANDMARKS, LANDMARKS + 1
_LOWER, _UPPER = range(2)


class LandmarkTable(NamedTuple):
    distances: Floats
    """For the start of each base half-edge: its path length to each landmark of its island, and then its x and y.

    Other half-edges that lie between those have UNMEASURED.
    """
    corner_start: Ints
    """As in `MeshData`."""


NO_LANDMARKS = LandmarkTable(np.empty((0, LANDMARKS + 2)), np.empty(0, np.int32))


@helper
def set_goal_bounds(table: LandmarkTable, base_polygon: int, goal: Pair, bounds: Floats) -> None:
    """Fills `bounds`, (2, LANDMARKS), with a lower and an upper bound of the goal's distance to each landmark."""
    distances = table.distances
    if len(distances) == 0:
        return
    for landmark in range(LANDMARKS):
        bounds[_LOWER, landmark], bounds[_UPPER, landmark] = -np.inf, np.inf
    for corner in range(table.corner_start[base_polygon], table.corner_start[base_polygon + 1]):
        if distances[corner, 0] == UNMEASURED:
            break
        to_goal = norm(minus((distances[corner, _X], distances[corner, _Y]), goal))
        for landmark in range(LANDMARKS):
            bounds[_LOWER, landmark] = max(bounds[_LOWER, landmark], distances[corner, landmark] - to_goal)
            bounds[_UPPER, landmark] = min(bounds[_UPPER, landmark], distances[corner, landmark] + to_goal)


@helper
def alt_f_value(edges: HalfEdges, node: Record, distances: Floats, bounds: Floats) -> float:
    """g + h, where h comes from the ALT bounds at the ends of the node's portal. Admissible up to rounding."""
    g: float = node.g
    if node.kind != OBSERVABLE:
        return g + _vertex_h(distances, bounds, node.root)
    b, a = edge_from(edges, node.edge, root_of(node))
    h_b, h_a = _vertex_h(distances, bounds, node.edge), _vertex_h(distances, bounds, edges[node.edge].next)
    portal = minus(b, a)
    length = norm(portal)
    first = _crossing_t(a, portal, (node.right_x, node.right_y), 0.0)
    last = _crossing_t(a, portal, (node.left_x, node.left_y), 1.0)
    # Along the portal, each end's bound falls faster than the distance from the root can grow. So f is lowest where
    # the two bounds are equal, or as near to that as the interval allows.
    t = min(max((h_a - h_b + length) / (2 * length), min(first, last)), max(first, last))
    return g + norm(lerp(a, b, t)) + max(h_a - t * length, h_b - (1 - t) * length)


@helper
def _crossing_t(start: Pair, portal: Pair, ray: Pair, if_parallel: float) -> float:
    """Where a ray from the origin crosses a portal. If they are nearly parallel, rounding would decide that."""
    across = cross(portal, ray)
    return clamp01(cross(ray, start) / across) if abs(across) > GRAZING * abs(dot(portal, ray)) else if_parallel


@helper
def _vertex_h(distances: Floats, bounds: Floats, edge: int) -> float:
    """For the start of a half-edge."""
    is_measured = edge < len(distances) and distances[edge, 0] != UNMEASURED
    return bound_by_landmarks(bounds, distances[edge]) if is_measured else 0.0


@helper
def bound_by_landmarks(bounds: Floats, distances: Floats) -> float:
    """A lower bound of the distance to the goal from a point that is this far from each landmark."""
    h = 0.0
    for landmark in range(LANDMARKS):
        distance = distances[landmark]
        h = max(h, max(distance - bounds[_UPPER, landmark], bounds[_LOWER, landmark] - distance))
    return h


@helper
def clear_bounds(bounds: Floats) -> None:
    """For `widen_bounds`."""
    for landmark in range(LANDMARKS):
        bounds[_LOWER, landmark], bounds[_UPPER, landmark] = np.inf, -np.inf


@helper
def widen_bounds(bounds: Floats, corner: Record, rest: float) -> None:
    """Makes `bounds` hold for the paths that end with a line of this length from a GRAPH_CORNER."""
    for landmark in range(LANDMARKS):
        bounds[_LOWER, landmark] = min(bounds[_LOWER, landmark], corner.distances[landmark] + rest)
        bounds[_UPPER, landmark] = max(bounds[_UPPER, landmark], corner.distances[landmark] - rest)
