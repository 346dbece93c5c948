"""Keeps the fronts on each edge down to the stretches where they are cheapest. Else each would flood the mesh."""

from navbake.jit import helper
from navbake.jit.records import Records
from navbake.polymesh.flow_field.state import (
    NONE,
    Span,
    Wave,
    edge_of,
    enqueue,
    least_length,
    length_at,
    next_row,
    price_in,
    span_of,
)

_TIE = 1e-8
"""Costs that differ by less than this share are equal, and the older source keeps the ground."""
_HALVINGS = 10


@helper
def add_front(wave: Wave, source: int, corner: int, price: float, span: Span) -> None:
    """Queues what is left of a front once its rivals have had their share."""
    state, fronts, chain = wave.state[0], wave.fronts, _chain_of(wave, corner, price)
    index = next_row(state, state.fronts, len(fronts))
    if state.is_full:
        return
    front = fronts[index]
    front.low, front.high, front.foot, front.gap, front.lead = span
    front.source, front.corner, front.price, front.next, front.is_waiting = source, corner, price, wave.rivals[chain], 1
    if not trim(wave, index):
        return
    # The vertices within open ground split a front again and again, so its parts must join up behind them.
    other = front.next
    while other != NONE:
        twin = fronts[other]
        if twin.is_waiting and twin.source == source and twin.corner == corner:
            if max(twin.low, front.low) <= min(twin.high, front.high) + state.near:
                twin.low, twin.high = min(twin.low, front.low), max(twin.high, front.high)
                if front.key < twin.key:
                    twin.key = front.key
                    enqueue(wave, front.key, other)
                return
        other = twin.next
    wave.rivals[chain], state.fronts = index, index + 1
    enqueue(wave, front.key, index)


@helper
def trim(wave: Wave, index: int) -> bool:
    """Cuts from both ends of a front what others reach more cheaply, and sets its key. Returns whether any is left."""
    front, near = wave.fronts[index], wave.state[0].near
    first, length = wave.rivals[_chain_of(wave, front.corner, front.price)], edge_of(wave.corners, front.corner)[2]
    if first != NONE and not (first == index and front.next == NONE):
        front.low = _beaten_until(wave.fronts, index, first, length, False, near)
        if front.high - front.low > near:
            front.high = length - _beaten_until(wave.fronts, index, first, length, True, near)
    front.key = front.price * least_length(span_of(front))
    return bool(front.high - front.low > near)


@helper
def _chain_of(wave: Wave, corner: int, price: float) -> int:
    """The corner that chains a front's rivals. A border has a chain for each side, so rivals share a price."""
    twin = wave.corners[corner].twin
    if price_in(wave, wave.corners[corner].polygon) != price:
        return int(twin + 0)
    return min(corner, twin) if price_in(wave, wave.corners[twin].polygon) == price else corner


@helper
def _beaten_until(fronts: Records, index: int, first: int, length: float, from_end: bool, near: float) -> float:
    """How far along the edge, from its start or its end, a front is beaten without a break."""
    front = fronts[index]
    own = _turned(span_of(front), length, from_end)
    at, other, tie = own.low, first, near + _TIE * least_length(own)
    while other != NONE and at < own.high - near:
        rival = fronts[other]
        span, until = _turned(span_of(rival), length, from_end != (rival.corner != front.corner)), at
        if other != index and span.low <= at + near < span.high:
            until = _wins_until(span, own, at, min(span.high, own.high), tie if rival.source <= front.source else -tie)
        at, other = (until, first) if until > at + near else (at, rival.next + 0)
    return at


@helper
def _turned(span: Span, length: float, is_turned: bool) -> Span:
    return Span(length - span.high, length - span.low, length - span.foot, span.gap, span.lead) if is_turned else span


@helper
def _wins_until(rival: Span, own: Span, low: float, high: float, start: float) -> float:
    """The end of the run from `low` in which the rival is cheaper, when it is given a head start."""
    if length_at(rival, low) - start > length_at(own, low):
        return low
    # The difference of the two has one extreme, where their rays meet the edge at the same angle.
    extreme = (own.foot * rival.gap - rival.foot * own.gap) / (rival.gap - own.gap)
    if low < extreme < high and length_at(rival, extreme) - start > length_at(own, extreme):
        high = extreme
    elif length_at(rival, high) - start <= length_at(own, high):
        return high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if length_at(rival, middle) - start <= length_at(own, middle) else (low, middle)
    return low
