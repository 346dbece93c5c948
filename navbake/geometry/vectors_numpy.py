"""Points and segments seen from above, many at a time. Heights may come along as a third coordinate."""

import numpy as np

from navbake.geometry.plan import share_along, turn
from navbake.geometry.vectors import Triple, along3, row
from navbake.jit import helper, kernel
from navbake.support.arrays import Flags, Floats, Longs

TINY = 1e-300


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1])


def length(a: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(a, a)))


def rightward(runs: Floats) -> Floats:
    """Level unit vectors, which point out of a counter-clockwise ring."""
    turned = runs[..., [1, 0, 2]] * (1.0, -1.0, 0.0)
    return np.asarray(turned / (length(runs)[..., None] + TINY))


def nearest_on(points: Floats, starts: Floats, ends: Floats) -> Floats:
    runs = ends - starts
    shares = np.minimum(np.maximum(dot(points - starts, runs) / (dot(runs, runs) + TINY), 0.0), 1.0)
    return np.asarray(starts + shares[..., None] * runs)


@helper
def foot_on(point: Triple, start: Triple, end: Triple) -> Triple:
    """`nearest_on`, for one point in a kernel."""
    return along3(start, end, share_along(point[0], point[1], start[0], start[1], end[0], end[1]))


def intersect(a: Floats, b: Floats, c: Floats, d: Floats) -> Flags:
    """Whether the segment from a to b has its ends on either side of that from c to d, and meets it."""
    ab, cd, ac = b - a, d - c, c - a
    across, first, second = cross(ab, cd), cross(ac, cd), cross(ac, ab)
    return np.asarray((first * (first - across) < 0) & (second * (second - across) <= 0))


def heights_at(points: Floats, triangles: Floats, which: Longs) -> Floats:
    """The height of one of the triangles over each point; NaN where it is not over it."""
    heights = np.empty(len(points))
    _fill_heights(np.ascontiguousarray(points), triangles, which, heights)
    return heights


@kernel
def _fill_heights(points: Floats, triangles: Floats, which: Longs, heights: Floats) -> None:
    for index in range(len(points)):
        x, y, triangle = points[index, 0], points[index, 1], triangles[which[index]]
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = row(triangle, 0), row(triangle, 1), row(triangle, 2)
        a, b, c = turn(x, y, bx, by, cx, cy), turn(x, y, cx, cy, ax, ay), turn(x, y, ax, ay, bx, by)
        total = a + b + c
        a, b, c = a / total, b / total, c / total
        heights[index] = a * az + b * bz + c * cz if total != 0 and min(a, b, c) >= -1e-9 else np.nan


def straightened(points: Floats, tolerance: Floats) -> Floats:
    """A polyline without the points that it can lose, given a tolerance for each axis."""
    scaled, keep = (points - points[0]) / tolerance, {0, len(points) - 1}
    pending = [(0, len(points) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first > 1:
            run, offsets = scaled[last] - scaled[first], scaled[first + 1 : last] - scaled[first]
            shares = np.clip(offsets @ run / (run @ run + TINY), 0, 1)
            errors = np.square(offsets - shares[:, None] * run).sum(axis=1)
            if errors.max() > 1:
                worst = first + 1 + int(errors.argmax())
                keep.add(worst)
                pending += [(first, worst), (worst, last)]
    return points[sorted(keep)]
