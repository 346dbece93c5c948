"""Trims the windows on each edge to where they are the cheapest. Without that, each source would flood the mesh."""

from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.edge_window import EdgeWindow, distance_at, window_of
from navbake.polymesh.flow_field.state import NONE, Wavefront, cost_factor_in, edge_axis, enqueue, next_row

_TIE = 1e-8
"""Costs that differ by less than this fraction are equal, and the older source wins."""
_BISECTIONS = 10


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
        length = edge_axis(front.edges, window.edge)[2]
        window.low = _dominated_until(front.windows, index, first, length, False, slack)
        if window.high - window.low > slack:
            window.high = length - _dominated_until(front.windows, index, first, length, True, slack)
    window.key = window.factor * _min_distance(window_of(window))
    return bool(window.high - window.low > slack)


@helper
def _min_distance(window: EdgeWindow) -> float:
    return distance_at(window, min(max(window.foot, window.low), window.high))


@helper
def _chain_of(front: Wavefront, edge: int, factor: float) -> int:
    """The half-edge that lists a window's competitors. A cost border has one list for each side's cost factor."""
    twin = front.edges[edge].twin
    if cost_factor_in(front, front.edges[edge].polygon) != factor:
        return int(twin + 0)
    return min(edge, twin) if cost_factor_in(front, front.edges[twin].polygon) == factor else edge


@helper
def _dominated_until(windows: Records, index: int, first: int, length: float, from_end: bool, slack: float) -> float:
    """How far along the edge, from its start or its end, the windows listed from `first` dominate this one unbroken."""
    record = windows[index]
    own = _mirrored(window_of(record), length, from_end)
    at, other, tie = own.low, first, slack + _TIE * _min_distance(own)
    while other != NONE and at < own.high - slack:
        rival = windows[other]
        theirs, until = _mirrored(window_of(rival), length, from_end != (rival.edge != record.edge)), at
        if other != index and theirs.low <= at + slack < theirs.high:
            bonus = tie if rival.source <= record.source else -tie
            until = _cheaper_until(theirs, own, at, min(theirs.high, own.high), bonus)
        at, other = (until, first) if until > at + slack else (at, rival.next + 0)
    return at


@helper
def _mirrored(window: EdgeWindow, length: float, is_mirrored: bool) -> EdgeWindow:
    """The window, measured from the other end of its edge if `is_mirrored`."""
    low, high, foot, depth, sigma = window
    return EdgeWindow(length - high, length - low, length - foot, depth, sigma) if is_mirrored else window


@helper
def _cheaper_until(rival: EdgeWindow, own: EdgeWindow, low: float, high: float, bonus: float) -> float:
    """The end of the interval from `low` in which the rival's distance, less a bonus, is the lower. By bisection."""
    if distance_at(rival, low) - bonus > distance_at(own, low):
        return low
    # The difference of the two has one extreme, where their rays meet the edge at the same angle.
    extreme = (own.foot * rival.depth - rival.foot * own.depth) / (rival.depth - own.depth)
    if low < extreme < high and distance_at(rival, extreme) - bonus > distance_at(own, extreme):
        high = extreme
    elif distance_at(rival, high) - bonus <= distance_at(own, high):
        return high
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if distance_at(rival, middle) - bonus <= distance_at(own, middle) else (low, middle)
    return low
