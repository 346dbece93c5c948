"""Trims the windows on each edge to where they are the cheapest. Without that, each source would flood the mesh."""

from navbake.jit import helper
from navbake.polymesh.edge_window import EdgeWindow, dominated_until, min_distance, window_of
from navbake.polymesh.flow_field.state import NONE, Wavefront, cost_factor_in, edge_axis, enqueue, next_row


@helper
def add_window(front: Wavefront, source: int, edge: int, factor: float, window: EdgeWindow) -> None:
    """Trims a new window, and puts what is left on the open list."""
    state, windows, chain = front.state[0], front.windows, _chain_of(front, edge, factor)
    index = next_row(state, state.windows, len(windows))
    if state.is_full:
        return
    new = windows[index]
    new.low, new.high, new.foot, new.depth, new.sigma = window
    new.source, new.edge, new.factor, new.next, new.is_open = source, edge, factor, front.newest_window[chain], 1
    if not trim(front, index):
        return
    # Each vertex in open ground splits a window, so adjacent windows of one source are merged again.
    other = new.next
    while other != NONE:
        old = windows[other]
        is_same_source = old.is_open and old.source == source and old.edge == edge
        if is_same_source and max(old.low, new.low) <= min(old.high, new.high) + state.slack:
            old.low, old.high = min(old.low, new.low), max(old.high, new.high)
            if new.key < old.key:
                old.key = new.key
                enqueue(front, new.key, other)
            return
        other = old.next
    front.newest_window[chain], state.windows = index, index + 1
    enqueue(front, new.key, index)


@helper
def trim(front: Wavefront, index: int) -> bool:
    """Cuts from both ends of a window what others reach more cheaply, and sets its key. Returns whether any is left."""
    window, slack = front.windows[index], front.state[0].slack
    first = front.newest_window[_chain_of(front, window.edge, window.factor)]
    if first != NONE and not (first == index and window.next == NONE):
        side = window.edge - len(front.edges)
        length = edge_axis(front.edges, window.edge)[2] if side < 0 else front.links.sides[side].length
        window.low = dominated_until(front.windows, index, first, length, False, slack)
        if window.high - window.low > slack:
            window.high = length - dominated_until(front.windows, index, first, length, True, slack)
    window.key = window.factor * min_distance(window_of(window))
    return bool(window.high - window.low > slack)


@helper
def _chain_of(front: Wavefront, edge: int, factor: float) -> int:
    """The half-edge that lists a window's competitors. A cost border has one list for each side's cost factor."""
    if edge >= len(front.edges):
        return edge
    twin = front.edges[edge].twin
    if cost_factor_in(front, front.edges[edge].polygon) != factor:
        return int(twin + 0)
    return min(edge, twin) if cost_factor_in(front, front.edges[twin].polygon) == factor else edge
