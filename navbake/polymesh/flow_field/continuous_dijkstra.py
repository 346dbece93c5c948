"""The search: Dijkstra's, over stretches of edges (Mitchell, Mount and Papadimitriou, 1987), from the goals outward.

Every corner becomes a source once it is reached, and shines all round. Where that was needless, its fronts lose to
their rivals at the next edge.
"""

import math

from navbake.geometry.heap import pop
from navbake.geometry.vectors import Triple, row, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.polymesh.flow_field.propagate import light_around, light_front
from navbake.polymesh.flow_field.refraction import refract, steep_part
from navbake.polymesh.flow_field.state import (
    NONE,
    Wave,
    add_source,
    charge_in,
    edge_of,
    enqueue,
    length_at,
    may_pass,
    point_at,
    price_in,
    span_of,
)
from navbake.polymesh.flow_field.trim_windows import trim
from navbake.polymesh.flow_field.windows import cost_through
from navbake.support.arrays import Floats, Ints

LINK_END = layout(x="f8", y="f8", z="f8", toll="f8", polygon="i4")
"""Two in a row make a link. `toll` is the cost of arriving at this end from the other; infinite if none may."""


@kernel
def spread(wave: Wave, ends: Records, goals: Floats, goal_polygons: Ints) -> None:
    """Goals are in the inner frame, on the ground. One with the polygon -1 is left out."""
    state, corners = wave.state[0], len(wave.corners)
    for index in range(len(ends)):
        polygon = ends[index].polygon
        if ends[index].toll < math.inf and may_pass(wave, polygon, ends[index ^ 1].polygon):
            wave.spots[corners + index].next, wave.stops[polygon] = wave.stops[polygon], corners + index
    for index in range(len(goals)):
        if goal_polygons[index] >= 0:
            source = add_source(wave, NONE, row(goals, index), goal_polygons[index], 0.0)
            wave.sources[source].goal = index
            light_around(wave, ends, source, goal_polygons[index], 0.0)
    while state.waiting > 0 and not state.is_full:
        key, item = wave.heap[0].key, pop(wave.heap, state.waiting)
        state.waiting -= 1
        if item >= 0:
            _advance(wave, ends, item, key)
        elif wave.spots[~item].is_waiting:
            _settle(wave, ends, ~item)


@helper
def _advance(wave: Wave, ends: Records, index: int, key: float) -> None:
    front = wave.fronts[index]
    if not front.is_waiting or front.key != key:
        return
    is_left = trim(wave, index)
    if is_left and front.key > key and wave.state[0].waiting > 0 and front.key > wave.heap[0].key:
        enqueue(wave, front.key, index)  # What beats the rest of it may yet come.
        return
    front.is_waiting = False
    if is_left and front.price == price_in(wave, wave.corners[front.corner].polygon):
        light_front(wave, ends, index)
    elif is_left:
        _cross_border(wave, ends, index)


@helper
def _cross_border(wave: Wave, ends: Records, index: int) -> None:
    """Rays too flat to enter cheaper ground lose to the way along the border, from the last ray that can."""
    front, near = wave.fronts[index], wave.state[0].near
    span, polygon = span_of(front), wave.corners[front.corner].polygon
    low, high = steep_part(span, front.price / price_in(wave, polygon))
    refract(wave, front.source, front.corner, front.price, span, max(low, span.low), min(high, span.high))
    start, heading, _ = edge_of(wave.corners, front.corner)
    before = wave.corners[wave.corners[front.corner].twin].polygon
    for at, is_needed in ((min(low, span.high), span.low < low + near), (max(high, span.low), span.high > high - near)):
        if is_needed:
            x, y = point_at(start, heading, at)
            source = _walked_source(wave, front.source, (x, y, math.nan), before)
            light_around(wave, ends, source, polygon, front.price * length_at(span, at))


@helper
def _settle(wave: Wave, ends: Records, index: int) -> None:
    """Makes a source of a corner, or of the place where a link is entered."""
    spot, end_index = wave.spots[index], index - len(wave.corners)
    spot.is_waiting = False
    if end_index < 0:
        corner = wave.corners[index]
        source = _source_at(wave, index, (corner.x, corner.y, corner.z), corner.polygon)
        light_around(wave, ends, source, corner.polygon, spot.cost)
        return
    end, start = ends[end_index], ends[end_index ^ 1]
    landing = _source_at(wave, index, (end.x, end.y, end.z), end.polygon)
    source = add_source(
        wave, landing, (start.x, start.y, start.z), start.polygon, wave.sources[landing].cost + end.toll
    )
    entrance = wave.sources[source]
    entrance.link, entrance.link_end[0], entrance.link_end[1], entrance.link_end[2] = (
        end_index // 2,
        end.x,
        end.y,
        end.z,
    )
    light_around(wave, ends, source, start.polygon, spot.cost + end.toll)


@helper
def _source_at(wave: Wave, index: int, point: Triple, polygon: int) -> int:
    """Adds the source at a spot, after one for the bend in its way, if there is any."""
    spot = wave.spots[index]
    parent = spot.source + 0
    if spot.is_bent:
        parent = _walked_source(wave, parent, (spot.bend[0], spot.bend[1], math.nan), polygon)
    return _walked_source(wave, parent, point, polygon)


@helper
def _walked_source(wave: Wave, parent: int, point: Triple, polygon: int) -> int:
    """Adds a source that is reached from its parent across this polygon's kind of ground."""
    return add_source(
        wave, parent, point, polygon, cost_through(wave.sources, parent, xy(point), charge_in(wave, polygon))
    )
