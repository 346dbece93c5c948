"""Vector arithmetic for kernels, on tuples of two or three floats.

A `t` is a position along a segment: 0 at its start, and 1 at its end. `vectors_numpy` works on whole arrays instead.
"""

import math

from navbake.jit import helper
from navbake.jit.records import Record
from navbake.support.arrays import Floats

Pair = tuple[float, float]
Triple = tuple[float, float, float]


@helper
def minus(a: Pair, b: Pair) -> Pair:
    return a[0] - b[0], a[1] - b[1]


@helper
def cross(a: Pair, b: Pair) -> float:
    """Positive when b points to the left of a."""
    return a[0] * b[1] - a[1] * b[0]


@helper
def dot(a: Pair, b: Pair) -> float:
    return a[0] * b[0] + a[1] * b[1]


@helper
def norm(a: Pair) -> float:
    """The length of a vector; several times faster than `math.hypot`."""
    return math.sqrt(a[0] * a[0] + a[1] * a[1])


@helper
def distance(a: Pair, b: Pair) -> float:
    return norm(minus(a, b))


@helper
def orient2d(a: Pair, b: Pair, c: Pair) -> float:
    """Twice the signed area of a triangle: positive if c lies left of the line from a to b."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@helper
def lerp(a: Pair, b: Pair, t: float) -> Pair:
    return a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])


@helper
def advanced(start: Pair, direction: Pair, t: float) -> Pair:
    return start[0] + t * direction[0], start[1] + t * direction[1]


@helper
def clamp01(t: float) -> float:
    """The nearest value from 0 to 1. The NaN of 0 / 0 gives 0."""
    return (t if t < 1.0 else 1.0) if t > 0.0 else 0.0


@helper
def closest_t(point: Pair, a: Pair, b: Pair) -> float:
    """Where the segment from a to b comes closest to a point."""
    edge = minus(b, a)
    along, squared = dot(minus(point, a), edge), dot(edge, edge)
    return 0.0 if along <= 0 else 1.0 if along >= squared else along / squared


@helper
def segment_distance(point: Pair, a: Pair, b: Pair) -> float:
    return norm(minus(lerp(a, b, closest_t(point, a, b)), point))


@helper
def origin_distance(a: Pair, b: Pair) -> float:
    """`segment_distance` from (0, 0), for a caller that has moved its point there."""
    return segment_distance((0.0, 0.0), a, b)


@helper
def clip_interval(low: float, high: float, at_start: float, at_end: float) -> Pair:
    """Clips an interval of t to where a linear function is 0 or more: one step of Liang-Barsky.

    The function is given by its values at t = 0 and t = 1. If nothing is left, the result has low > high.
    """
    if at_start < 0 and at_end < 0:
        return 1.0, 0.0
    if at_start < 0:
        return max(low, at_start / (at_start - at_end)), high
    if at_end < 0:
        return low, min(high, at_start / (at_start - at_end))
    return low, high


@helper
def xy(a: Triple) -> Pair:
    return a[0], a[1]


@helper
def position(record: Record) -> Pair:
    return record.x, record.y


@helper
def position3(record: Record) -> Triple:
    return record.x, record.y, record.z


@helper
def row_xy(points: Floats, index: int) -> Pair:
    return points[index, 0], points[index, 1]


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
def distance3(a: Triple, b: Triple) -> float:
    return math.sqrt(dot3(minus3(a, b), minus3(a, b)))


@helper
def lerp3(a: Triple, b: Triple, t: float) -> Triple:
    return a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])


@helper
def point_to_z_up(point: Triple, y_up: bool) -> Triple:
    """`up_axis.to_z_up`, for one point."""
    return (point[0], 0.0 - point[2], point[1]) if y_up else point


@helper
def point_from_z_up(point: Triple, y_up: bool) -> Triple:
    """`up_axis.from_z_up`, for one point."""
    return (point[0], point[2], 0.0 - point[1]) if y_up else point


@helper
def unit(vector: Pair) -> Pair:
    """Of length 1, or else zero."""
    length = norm(vector)
    return (vector[0] / length, vector[1] / length) if length > 0 else vector
