"""Dominance pruning: drops a node if others reach all of its interval more cheaply.

Without it, each Steiner point would flood all that it sees. The test uses linear bounds, so it is conservative. The
flow field's `trim_windows` is exact and no slower here, but would change which of two equally cheap paths is returned.
"""

from navbake.geometry.vectors import Pair, clamp01, clip_interval, cross, dot, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.edge_window import distance_at, window_of
from navbake.polymesh.half_edges import edge_from
from navbake.polymesh.search.nodes import OBSERVABLE, root_of
from navbake.polymesh.search.weighted.state import WeightedSearch, cost_factor_at, extra_root


@helper
def is_dominated(search: WeightedSearch, index: int) -> bool:
    """Tests a node's extra root, then its interval. If it passes, later nodes on its portal are tested against it."""
    state, node, window = search.state[0], search.nodes[index], search.windows[index]
    if extra_root(node.root) >= 0 and node.g > search.roots[extra_root(node.root)].g:
        return True
    if node.kind != OBSERVABLE:
        return False
    edge = min(node.edge, search.edges[node.edge].twin)  # Nodes from both sides compete.
    mark = search.edge_marks[edge]
    if mark.windows_id != state.search_id:
        mark.windows_id, mark.window = state.search_id, -1
    a, b = edge_from(search.edges, edge, root_of(node))
    _set_geometry(window, node, a, b)
    window.sigma = node.g / cost_factor_at(search, edge)
    low, high, other = window.low, window.high, mark.window
    while other >= 0:
        # Both distances are convex along the portal: this node's is above its tangent, and the other's below its chord.
        rival, middle = search.windows[other], (low + high) / 2
        length = norm((middle - window.foot, window.depth))
        at_middle = window.sigma + length - 4 * state.slack
        rise = (middle - window.foot) / max(length, state.tolerance) * (high - middle)
        lead_low = _distance_along(rival, low) - at_middle + rise
        first, last = clip_interval(0.0, 1.0, lead_low, _distance_along(rival, high) - at_middle - rise)
        if first > last:
            return True
        low, high, other = low + first * (high - low), low + last * (high - low), rival.next
    window.next, mark.window = mark.window, index
    return False


@helper
def _set_geometry(window: Record, node: Record, a: Pair, b: Pair) -> None:
    """Fills in a node's window on the edge a-b, which is given relative to its root."""
    edge = minus(b, a)
    length = norm(edge)
    right, left = (node.right_x, node.right_y), (node.left_x, node.left_y)
    one, other = clamp01(cross(right, a) / cross(edge, right)), clamp01(cross(left, a) / cross(edge, left))
    window.low, window.high = length * min(one, other), length * max(one, other)
    window.foot, window.depth = -dot(a, edge) / length, cross(a, edge) / length


@helper
def _distance_along(window: Record, at: float) -> float:
    """The distance to any point of the edge: straight to the nearest point of the window, then along the edge."""
    nearest: float = min(max(at, window.low), window.high)
    return distance_at(window_of(window), nearest) + abs(at - nearest)
