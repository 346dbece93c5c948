"""Refracts windows at a cost border, by Snell's law.

Refracted rays have no common source, but those of a narrow window nearly do: the point where its two outer rays meet.
So a window is split until such a virtual source fits each part. Its sigma is raised by the error of the fit, so that
the search never underestimates a path.
"""

import math

from navbake.geometry.vectors import advanced, norm
from navbake.jit import helper
from navbake.polymesh.edge_window import EdgeWindow, distance_at, ray_tangent
from navbake.polymesh.flow_field.state import Wavefront, add_source, cost_factor_in, edge_axis
from navbake.polymesh.flow_field.trim_windows import add_window

_MAX_FIT_ERROR = 5e-4
"""As a fraction of the cost."""
_FAR = 1e6
"""Parallel rays get a virtual source that is this many times as far away as their window is wide."""
_MAX_ENTRY_SINE = 0.9995
"""Of the flattest ray that is refracted into cheaper ground. Flatter ones would have their source on the border."""


@helper
def within_critical_angle(window: EdgeWindow, ratio: float) -> tuple[float, float]:
    """The interval of an edge whose rays can cross it. `ratio` is the cost factor before it over that beyond."""
    if ratio <= 1:
        return -math.inf, math.inf
    half = window.depth * ray_tangent(_MAX_ENTRY_SINE / ratio)
    return window.foot - half, window.foot + half


@helper
def refract(
    front: Wavefront, parent: int, edge: int, factor: float, window: EdgeWindow, low: float, high: float
) -> None:
    """Refracts part of a window, from ground of this cost factor into the polygon of `edge`, as new windows."""
    polygon, slack = front.edges[edge].polygon, front.state[0].slack
    beyond, (start, heading, _) = cost_factor_in(front, polygon), edge_axis(front.edges, edge)
    while high - low > slack and not front.state[0].is_full:
        end = high
        while True:
            part, error = _fit_source(window, factor / beyond, low, end)
            allowed = _MAX_FIT_ERROR * factor / beyond * min(distance_at(window, low), distance_at(window, end))
            if error <= allowed + (end - low) / _FAR + slack or _bisector(window, low, end) - low <= slack:
                break
            end = _bisector(window, low, end)
        x, y = advanced(advanced(start, heading, part.foot), (heading[1], -heading[0]), part.depth)
        index = add_source(front, parent, (x, y, math.nan), polygon, factor * window.sigma)
        source = front.sources[index]
        source.ax, source.ay = advanced(start, heading, low)
        source.bx, source.by = advanced(start, heading, end)
        source.is_refracted, source.factor, low = True, factor, end
        add_window(front, index, edge, beyond, part)


@helper
def _fit_source(window: EdgeWindow, ratio: float, low: float, high: float) -> tuple[EdgeWindow, float]:
    """The refracted window from `low` to `high`, with its virtual source; and the error of its distances."""
    first = ray_tangent(ratio * (low - window.foot) / norm((low - window.foot, window.depth)))
    last = ray_tangent(ratio * (high - window.foot) / norm((high - window.foot, window.depth)))
    middle, slope = (low + high) / 2, (first + last) / 2
    depth = (high - low) / max(last - first, norm((1.0, slope)) / _FAR)
    fitted, least, most = EdgeWindow(low, high, middle - depth * slope, depth, 0.0), math.inf, -math.inf
    for at in (low, _bisector(window, low, high), middle, high):
        sigma = ratio * distance_at(window, at) - distance_at(fitted, at)
        least, most = min(least, sigma), max(most, sigma)
    return EdgeWindow(low, high, fitted.foot, depth, most + (most - least) / 4), most - least


@helper
def _bisector(window: EdgeWindow, low: float, high: float) -> float:
    """Where the ray that halves the angle between those to `low` and `high` meets the edge."""
    to_low, to_high = norm((low - window.foot, window.depth)), norm((high - window.foot, window.depth))
    return low + (high - low) * to_low / (to_low + to_high)
