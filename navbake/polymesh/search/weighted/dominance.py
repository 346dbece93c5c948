"""Dominance pruning: drops a node if others reach all of its interval more cheaply.

Without it, each Steiner point would flood all that it sees.
"""

from navbake.geometry.vectors import Pair, clamp01, cross, dot, minus, norm
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.polymesh.edge_window import dominated_until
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
    window.edge, window.source = edge, 0
    if mark.window >= 0:
        window.source = search.windows[mark.window].source - 1  # So that no rival wins a tie.
        until = dominated_until(search.windows, index, mark.window, 0.0, False, 4 * state.slack)
        if until > window.low and until >= window.high - 4 * state.slack:
            return True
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
    window.foot, window.depth = -dot(a, edge) / length, abs(cross(a, edge)) / length
