"""Arithmetic on pairs and triples of floats, for use inside kernels."""

import math

from navbake.jit import helper
from navbake.support.arrays import Floats

Pair = tuple[float, float]
Triple = tuple[float, float, float]


@helper
def minus(a: Pair, b: Pair) -> Pair:
    return a[0] - b[0], a[1] - b[1]


@helper
def cross(a: Pair, b: Pair) -> float:
    """Above zero when b points to the left of a."""
    return a[0] * b[1] - a[1] * b[0]


@helper
def dot(a: Pair, b: Pair) -> float:
    return a[0] * b[0] + a[1] * b[1]


@helper
def norm(a: Pair) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1])


@helper
def along(a: Pair, b: Pair, share: float) -> Pair:
    """The point that lies this share of the way from a to b."""
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@helper
def clamped(share: float) -> float:
    """The nearest value from 0 to 1. The NaN of 0 / 0 gives 0."""
    return (share if share < 1.0 else 1.0) if share > 0.0 else 0.0


@helper
def narrowed(low: float, high: float, at_start: float, at_end: float) -> Pair:
    """The part of a range of shares where a value is 0 or more, given the value at share 0 and at share 1."""
    if at_start < 0 and at_end < 0:
        return 1.0, 0.0
    if at_start < 0:
        return max(low, at_start / (at_start - at_end)), high
    if at_end < 0:
        return low, min(high, at_start / (at_start - at_end))
    return low, high


@helper
def segment_gap(a: Pair, b: Pair) -> float:
    """The distance from the origin to a segment."""
    edge = minus(b, a)
    return norm(along(a, b, clamped(-dot(a, edge) / dot(edge, edge))))


@helper
def plan(a: Triple) -> Pair:
    return a[0], a[1]


@helper
def row(points: Floats, index: int) -> Triple:
    return points[index, 0], points[index, 1], points[index, 2]


@helper
def set_row(points: Floats, index: int, point: Triple) -> None:
    points[index, 0], points[index, 1], points[index, 2] = point


@helper
def plus3(a: Triple, b: Triple) -> Triple:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def minus3(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def cross3(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def dot3(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def along3(a: Triple, b: Triple, share: float) -> Triple:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@helper
def inner_point(point: Triple, y_up: bool) -> Triple:
    """`navbake.geometry.up_axis.to_inner`, for one point."""
    return (point[0], 0.0 - point[2], point[1]) if y_up else point


@helper
def level_point(point: Triple, y_up: bool) -> Triple:
    """`navbake.geometry.up_axis.to_level`, for one point."""
    return (point[0], point[2], 0.0 - point[1]) if y_up else point
