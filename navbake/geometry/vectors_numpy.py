"""Points and segments seen from above, many at a time. Heights may come along as a third coordinate."""

import numpy as np

from navbake.geometry.vectors import Triple, closest_t, lerp3, orient2d, row
from navbake.jit import helper, kernel
from navbake.support.arrays import Flags, Floats, Longs

TINY = 1e-300


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1])


def length(a: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(a, a)))


def doubled_areas(triangles: Floats) -> Floats:
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def signed_distances(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """(lines, points). How far each point is to the left of each line."""
    along = ends - starts
    normals = along[:, 1::-1] * (-1, 1) / np.maximum(length(along), TINY)[:, None]
    origin = points[0, :2]  # Far-off places stay precise.
    offsets = ((starts[:, :2] - origin) * normals).sum(axis=1)
    return np.asarray(normals @ (points[:, :2] - origin).T - offsets[:, None])


def right_normals(runs: Floats) -> Floats:
    """Level unit vectors, which point out of a counter-clockwise ring."""
    turned = runs[..., [1, 0, 2]] * (1.0, -1.0, 0.0)
    return np.asarray(turned / (length(runs)[..., None] + TINY))


def closest_on_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    runs = ends - starts
    shares = np.minimum(np.maximum(dot(points - starts, runs) / (dot(runs, runs) + TINY), 0.0), 1.0)
    return np.asarray(starts + shares[..., None] * runs)


@helper
def closest_on_segment(point: Triple, start: Triple, end: Triple) -> Triple:
    """`closest_on_segments`, for one point in a kernel."""
    return lerp3(start, end, closest_t((point[0], point[1]), (start[0], start[1]), (end[0], end[1])))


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
        a, b, c = (
            orient2d((x, y), (bx, by), (cx, cy)),
            orient2d((x, y), (cx, cy), (ax, ay)),
            orient2d((x, y), (ax, ay), (bx, by)),
        )
        total = a + b + c
        a, b, c = a / total, b / total, c / total
        heights[index] = a * az + b * bz + c * cz if total != 0 and min(a, b, c) >= -1e-9 else np.nan


def douglas_peucker(points: Floats, tolerance: Floats) -> Floats:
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
