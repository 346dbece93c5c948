"""Vector arithmetic in plan on whole numpy arrays. A third coordinate, the height, may come along."""

import numpy as np

from navbake.geometry.vectors import Triple, closest_t, lerp3, orient2d, row, row_xy, xy
from navbake.jit import helper, kernel
from navbake.support.arrays import Flags, Floats, Longs

TINY = 1e-300
"""Added to a divisor that may be zero."""


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1])


def length(a: Floats) -> Floats:
    return np.asarray(np.sqrt(dot(a, a)))


def doubled_areas(triangles: Floats) -> Floats:
    """Twice the signed area of each triangle: positive if it is counter-clockwise."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def normals_of(triangles: Floats) -> Floats:
    """The normal of each triangle in 3D. Its length is twice the triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def signed_distances(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """(lines, points). How far each point is to the left of each line."""
    along = ends - starts
    normals = along[:, 1::-1] * (-1, 1) / np.maximum(length(along), TINY)[:, None]
    origin = points[0, :2]  # Far-off points stay precise.
    offsets = ((starts[:, :2] - origin) * normals).sum(axis=1)
    return np.asarray(normals @ (points[:, :2] - origin).T - offsets[:, None])


def right_normals(directions: Floats) -> Floats:
    """Horizontal unit vectors to the right of each direction. They point out of a counter-clockwise polygon."""
    turned = directions[..., [1, 0, 2]] * (1.0, -1.0, 0.0)
    return np.asarray(turned / (length(directions)[..., None] + TINY))


def closest_on_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The point of each segment that is nearest in plan to the matching point."""
    directions = ends - starts
    t = np.minimum(np.maximum(dot(points - starts, directions) / (dot(directions, directions) + TINY), 0.0), 1.0)
    return np.asarray(starts + t[..., None] * directions)


@helper
def closest_on_segment(point: Triple, start: Triple, end: Triple) -> Triple:
    """`closest_on_segments`, for one point in a kernel."""
    return lerp3(start, end, closest_t(xy(point), xy(start), xy(end)))


def intersect(a: Floats, b: Floats, c: Floats, d: Floats) -> Flags:
    """Whether segments ab and cd cross. An end of cd may lie on ab, but not the other way round."""
    ab, cd, ac = b - a, d - c, c - a
    across, first, second = cross(ab, cd), cross(ac, cd), cross(ac, ab)
    return np.asarray((first * (first - across) < 0) & (second * (second - across) <= 0))


def heights_at(points: Floats, triangles: Floats, which: Longs) -> Floats:
    """The height of triangle `which[i]` at `points[i]`; NaN where the point is outside it in plan."""
    heights = np.empty(len(points))
    _fill_heights(np.ascontiguousarray(points), triangles, which, heights)
    return heights


@kernel
def _fill_heights(points: Floats, triangles: Floats, which: Longs, heights: Floats) -> None:
    """Interpolates each triangle's height at its point, by barycentric coordinates."""
    for index in range(len(points)):
        point, triangle = row_xy(points, index), triangles[which[index]]
        a, b, c = row(triangle, 0), row(triangle, 1), row(triangle, 2)
        u, v, w = orient2d(point, xy(b), xy(c)), orient2d(point, xy(c), xy(a)), orient2d(point, xy(a), xy(b))
        total = u + v + w
        u, v, w = u / total, v / total, w / total
        heights[index] = u * a[2] + v * b[2] + w * c[2] if total != 0 and min(u, v, w) >= -1e-9 else np.nan


def douglas_peucker(points: Floats, tolerance: Floats) -> Floats:
    """Simplifies a polyline by Douglas-Peucker, with a tolerance for each axis."""
    scaled, keep = (points - points[0]) / tolerance, {0, len(points) - 1}
    pending = [(0, len(points) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first > 1:
            direction, offsets = scaled[last] - scaled[first], scaled[first + 1 : last] - scaled[first]
            t = np.clip(offsets @ direction / (direction @ direction + TINY), 0, 1)
            errors = np.square(offsets - t[:, None] * direction).sum(axis=1)
            if errors.max() > 1:
                worst = first + 1 + int(errors.argmax())
                keep.add(worst)
                pending += [(first, worst), (worst, last)]
    return points[sorted(keep)]
