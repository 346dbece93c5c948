"""Bends the wave at a border between prices, by Snell's law.

A bent front is no longer a circle, but each narrow piece of it nearly is: that round the point where its two outer rays
meet. A piece's cost is raised by what the circle misses, so a field never promises less than its way costs.
"""

import math

from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.polymesh.flow_field.state import Span, Wave, add_source, edge_of, length_at, point_at, price_in
from navbake.polymesh.flow_field.trim_windows import add_front

_FIT = 5e-4
"""The share of its cost by which a piece may miss its circle."""
_FAR = 1e6
"""A straight front is taken for a circle this many times wider than itself."""
_GRAZING = 0.9995
"""The sine of the flattest ray that enters cheaper ground. Flatter ones would have their root on the border."""
_FLATTEST = 0.999999


@helper
def steep_part(span: Span, ratio: float) -> tuple[float, float]:
    """The stretch of an edge whose rays can cross it. `ratio` is the price before it over the price beyond."""
    if ratio <= 1:
        return -math.inf, math.inf
    half = span.gap * _tangent(_GRAZING / ratio)
    return span.foot - half, span.foot + half


@helper
def refract(wave: Wave, parent: int, corner: int, price: float, span: Span, low: float, high: float) -> None:
    """Carries a stretch of a front that has crossed ground of this price into the polygon of `corner`."""
    polygon, near = wave.corners[corner].polygon, wave.state[0].near
    beyond, (start, heading, _) = price_in(wave, polygon), edge_of(wave.corners, corner)
    while high - low > near and not wave.state[0].is_full:
        end = high
        while True:
            piece, miss = _fitted(span, price / beyond, low, end)
            allowed = _FIT * price / beyond * min(length_at(span, low), length_at(span, end)) + (end - low) / _FAR
            if miss <= allowed + near or _bisected(span, low, end) - low <= near:
                break
            end = _bisected(span, low, end)
        x, y = point_at(point_at(start, heading, piece.foot), (heading[1], -heading[0]), piece.gap)
        index = add_source(wave, parent, (x, y, math.nan), polygon, price * span.lead)
        source = wave.sources[index]
        source.ax, source.ay = point_at(start, heading, low)
        source.bx, source.by = point_at(start, heading, end)
        source.on_border, source.price, low = True, price, end
        add_front(wave, index, corner, beyond, piece)


@helper
def _fitted(span: Span, ratio: float, low: float, high: float) -> tuple[Span, float]:
    """The circle for a stretch beyond the border, and by how much it misses."""
    first = _tangent(ratio * (low - span.foot) / norm((low - span.foot, span.gap)))
    last = _tangent(ratio * (high - span.foot) / norm((high - span.foot, span.gap)))
    middle, slope = (low + high) / 2, (first + last) / 2
    gap = (high - low) / max(last - first, norm((1.0, slope)) / _FAR)
    circle, least, most = Span(low, high, middle - gap * slope, gap, 0.0), math.inf, -math.inf
    for at in (low, _bisected(span, low, high), middle, high):
        lead = ratio * length_at(span, at) - length_at(circle, at)
        least, most = min(least, lead), max(most, lead)
    return Span(low, high, circle.foot, gap, most + (most - least) / 4), most - least


@helper
def _bisected(span: Span, low: float, high: float) -> float:
    """Where the ray falls that halves the angle between those to `low` and `high`."""
    to_low, to_high = norm((low - span.foot, span.gap)), norm((high - span.foot, span.gap))
    return low + (high - low) * to_low / (to_low + to_high)


@helper
def _tangent(sine: float) -> float:
    sine = min(max(sine, -_FLATTEST), _FLATTEST)
    return sine / math.sqrt(1 - sine * sine)
