"""Continuous Dijkstra (Mitchell, Mount and Papadimitriou, 1987): propagates windows from the goals, cheapest first.

Unlike in the paper, every corner becomes a pseudo-source once it is reached, and sends windows all round. Those that
were needless are trimmed away at the next edge.
"""

import math

from navbake.geometry.heap import pop
from navbake.geometry.vectors import Triple, advanced, position3, row
from navbake.jit import helper, kernel
from navbake.polymesh.edge_window import EdgeWindow, distance_at, window_of
from navbake.polymesh.flow_field.links import cross_link, cross_link_at
from navbake.polymesh.flow_field.propagate import propagate_source, propagate_window
from navbake.polymesh.flow_field.refraction import refract, within_critical_angle
from navbake.polymesh.flow_field.state import (
    NONE,
    Wavefront,
    add_source,
    add_walked_source,
    cost_factor_in,
    edge_axis,
    enqueue,
    is_beyond_limit,
)
from navbake.polymesh.flow_field.trim_windows import trim
from navbake.polymesh.links.table import side_point
from navbake.support.arrays import Floats, Ints

_STEPS = 1 << 15
"""Of one call of the kernel. Python sees Ctrl-C between two."""


@kernel
def run_continuous_dijkstra(front: Wavefront, goals: Floats, goal_ids: Ints, goal_polygons: Ints) -> bool:
    """Fills in the sources and wedges of some of the goals, which are in the Z-up frame. Call it until it is done."""
    state = front.state[0]
    for index in range(len(goal_ids) if state.sources == 0 else 0):
        source = add_source(front, NONE, row(goals, goal_ids[index]), goal_polygons[index], 0.0)
        front.sources[source].goal = goal_ids[index]
        propagate_source(front, source, goal_polygons[index], 0.0)
    for _ in range(_STEPS):
        if state.open_count == 0 or state.is_full:
            return True
        key, item = front.open_list[0].key, pop(front.open_list, state.open_count)
        state.open_count -= 1
        if item >= 0:
            _close_window(front, item, key)
        elif front.candidates[~item].is_open:
            _close_candidate(front, ~item)
    return False


@helper
def _close_window(front: Wavefront, index: int, key: float) -> None:
    """Trims a window that was popped with this key, and propagates what is left."""
    window = front.windows[index]
    if not window.is_open or window.key != key or is_beyond_limit(front, key):
        return
    is_left = trim(front, index)
    if is_left and window.key > key and front.state[0].open_count > 0 and window.key > front.open_list[0].key:
        enqueue(front, window.key, index)  # Its key has risen, and cheaper windows may yet trim it further.
        return
    window.is_open = False
    if is_left and window.edge >= len(front.edges):
        cross_link(front, window.source, window.edge - len(front.edges), window_of(window))
    elif is_left and window.factor == cost_factor_in(front, front.edges[window.edge].polygon):
        propagate_window(front, index)
    elif is_left:
        _cross_border(front, index)


@helper
def _cross_border(front: Wavefront, index: int) -> None:
    """Refracts a window on a cost border. Beyond the critical angle, a source at the last entering ray is used."""
    record, slack = front.windows[index], front.state[0].slack
    window, polygon = window_of(record), front.edges[record.edge].polygon
    low, high = within_critical_angle(window, record.factor / cost_factor_in(front, polygon))
    refract(front, record.source, record.edge, record.factor, window, max(low, window.low), min(high, window.high))
    start, heading, _ = edge_axis(front.edges, record.edge)
    before = front.edges[front.edges[record.edge].twin].polygon
    passes_low, passes_high = window.low < low + slack, window.high > high - slack
    for at, is_needed in ((min(low, window.high), passes_low), (max(high, window.low), passes_high)):
        if is_needed:
            x, y = advanced(start, heading, at)
            source = add_walked_source(front, record.source, (x, y, math.nan), before)
            propagate_source(front, source, polygon, record.factor * distance_at(window, at))


@helper
def _close_candidate(front: Wavefront, index: int) -> None:
    """Makes a source of a corner, or of both ends of a link, and propagates it."""
    candidate, end_index = front.candidates[index], index - len(front.edges)
    candidate.is_open = False
    if end_index < 0:
        edge = front.edges[index]
        if not is_beyond_limit(front, candidate.cost):
            source = _add_candidate_source(front, index, position3(edge), edge.polygon)
            propagate_source(front, source, edge.polygon, candidate.cost)
        return
    side, t = end_index // 2, float(end_index % 2)
    near, far = front.links.sides[side], front.links.sides[side ^ 1]
    landing = _add_candidate_source(front, index, side_point(near, t), near.polygon)
    cross_link_at(front, landing, side, t, candidate.cost)
    if near.length == 0 and far.length > 0:
        cross_link_at(front, landing, side, 1.0, candidate.cost)
        sigma = candidate.cost / cost_factor_in(front, near.polygon)
        cross_link(front, landing, side, EdgeWindow(0.0, 0.0, 0.0, 0.0, sigma))


@helper
def _add_candidate_source(front: Wavefront, index: int, point: Triple, polygon: int) -> int:
    """Appends the source at a candidate, after one for the bend in its path, if there is any."""
    candidate = front.candidates[index]
    parent = candidate.source + 0
    if candidate.is_bent:
        parent = add_walked_source(front, parent, (candidate.bend[0], candidate.bend[1], math.nan), polygon)
    return add_walked_source(front, parent, point, polygon)
