"""Lights one polygon: notes the beam, offers its corners and link ends a way, and passes the wave on."""

import math

from navbake.geometry.vectors import Pair, clip_interval, cross, dot, minus, norm, position
from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.flow_field.refraction import refract
from navbake.polymesh.flow_field.state import NONE, Span, Wave, edge_of, enqueue, may_pass, next_row, point_at, price_in
from navbake.polymesh.flow_field.trim_windows import add_front
from navbake.polymesh.flow_field.windows import reach
from navbake.polymesh.search.polyanya import distance_outside, touches


@helper
def light_front(wave: Wave, ends: Records, index: int) -> None:
    """Lets a front into its polygon."""
    front = wave.fronts[index]
    start, heading, _ = edge_of(wave.corners, front.corner)
    right, left = point_at(start, heading, front.high), point_at(start, heading, front.low)
    beam = _add_beam(wave, front.source, wave.corners[front.corner].polygon, front.lead, right, left)
    wave.beams[beam].least = front.key / front.price
    _shine(wave, ends, beam, front.corner, False)


@helper
def light_around(wave: Wave, ends: Records, source: int, polygon: int, cost: float) -> None:
    """Lights all of each polygon that a point touches."""
    corners, at = wave.corners, position(wave.sources[source])
    within = wave.state[0].near + distance_outside(corners, wave.polygons[polygon].corner, at)
    wave.queue[0], wave.lit_by[polygon], done, count = polygon, source, 0, 1
    while done < count and not wave.state[0].is_full:
        here, done = wave.queue[done], done + 1
        first = corner = wave.polygons[here].corner
        _shine(wave, ends, _add_beam(wave, source, here, cost / price_in(wave, here), at, at), first, True)
        while True:
            twin = corners[corner].twin
            if twin >= 0 and touches(corners, corner, at, within):
                onward = corners[twin].polygon
                # A goal on the rim of banned ground stands on both sides of it.
                if wave.lit_by[onward] != source and (may_pass(wave, here, onward) or cost == 0):
                    wave.queue[count], wave.lit_by[onward], count = onward, source, count + 1
                if price_in(wave, here) < price_in(wave, onward):
                    _run_along(wave, source, twin, price_in(wave, here), cost)
            corner = corners[corner].next
            if corner == first:
                break


@helper
def _run_along(wave: Wave, source: int, corner: int, price: float, cost: float) -> None:
    """From a point on a border, the wave runs along the cheap side and sheds a straight front into the dear one."""
    (start, heading, length), near = edge_of(wave.corners, corner), wave.state[0].near
    foot = dot(minus(position(wave.sources[source]), start), heading)
    for low, high in ((0.0, foot - near), (foot + near, length)):
        refract(wave, source, corner, price, Span(low, high, foot, 0.0, cost / price), low, high)


@helper
def _add_beam(wave: Wave, source: int, polygon: int, lead: float, right: Pair, left: Pair) -> int:
    state = wave.state[0]
    index = next_row(state, state.beams, len(wave.beams))
    beam, state.beams = wave.beams[index], index + 1
    beam.x, beam.y = position(wave.sources[source])
    beam.ax, beam.ay = right
    beam.bx, beam.by = left
    beam.lead, beam.least, beam.source, beam.polygon = lead, lead, source, polygon
    return index


@helper
def _shine(wave: Wave, ends: Records, index: int, first: int, is_whole: bool) -> None:
    """Goes round a beam's polygon. Unless the beam is whole, it came in by the edge of the first corner."""
    corners, beam, corner = wave.corners, wave.beams[index], first
    while True:
        edge = corners[corner]
        if edge.twin >= 0 or corners[edge.previous].twin >= 0:  # No way bends round a corner between two walls.
            _offer(wave, index, corner, position(edge), is_whole)
        if (
            edge.twin >= 0
            and (is_whole or corner != first)
            and may_pass(wave, beam.polygon, corners[edge.twin].polygon)
        ):
            _cast(wave, index, edge.twin)
        corner = edge.next
        if corner == first:
            break
    stop = wave.stops[beam.polygon]
    while stop != NONE:
        _offer(wave, index, stop, position(ends[stop - len(corners)]), False)
        stop = wave.spots[stop].next


@helper
def _offer(wave: Wave, index: int, spot_index: int, point: Pair, may_be_source: bool) -> None:
    beam, spot, near = wave.beams[index], wave.spots[spot_index], wave.state[0].near
    price = price_in(wave, beam.polygon)
    is_source = may_be_source and norm(minus(point, position(beam))) <= near
    length, is_bent, bend = reach(beam, point, spot.cost / price + (2 * near if is_source else -near), near)
    if length < math.inf:
        spot.cost, spot.source, spot.is_bent, spot.is_waiting = price * length, beam.source, is_bent, not is_source
        spot.bend[0], spot.bend[1] = bend
        if not is_source:
            enqueue(wave, spot.cost, ~spot_index)


@helper
def _cast(wave: Wave, index: int, corner: int) -> None:
    """Adds the front that a beam casts on the edge of a neighbour's corner. An edge seen end on is left to its ends."""
    beam, near = wave.beams[index], wave.state[0].near
    root, (start, heading, length) = position(beam), edge_of(wave.corners, corner)
    a = minus(start, root)
    b, gap = point_at(a, heading, length), cross(heading, a)
    right, left = minus((beam.ax, beam.ay), root), minus((beam.bx, beam.by), root)
    low, high = clip_interval(0.0, 1.0, cross(right, a), cross(right, b))
    low, high = clip_interval(low, high, cross(a, left), cross(b, left))
    if gap > near and (high - low) * length > near:
        span = Span(low * length, high * length, -dot(a, heading), gap, beam.lead)
        add_front(wave, beam.source, corner, price_in(wave, beam.polygon), span)
