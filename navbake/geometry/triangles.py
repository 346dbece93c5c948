"""Closest points on a triangle, in 3D and in plan.

The query point is always the origin: callers subtract it first, which keeps far-off levels precise.
"""

from navbake.geometry.vectors import Triple, clamp01, cross, cross3, dot, dot3, lerp3, minus, minus3, xy
from navbake.jit import helper
from navbake.support.arrays import Floats

Triangle = tuple[Triple, Triple, Triple]


@helper
def relative_triangle(triangles: Floats, index: int, point: Triple) -> Triangle:
    """One of (n, 3, 3) triangles, moved so that `point` is the origin."""
    x, y, z = point
    return (
        (triangles[index, 0, 0] - x, triangles[index, 0, 1] - y, triangles[index, 0, 2] - z),
        (triangles[index, 1, 0] - x, triangles[index, 1, 1] - y, triangles[index, 1, 2] - z),
        (triangles[index, 2, 0] - x, triangles[index, 2, 1] - y, triangles[index, 2, 2] - z),
    )


@helper
def closest_on_triangle(triangle: Triangle) -> Triple:
    """The point of a triangle that is nearest to the origin in 3D."""
    a, b, c = triangle
    ab, bc, ca = minus3(b, a), minus3(c, b), minus3(a, c)
    best = lerp3(a, b, clamp01(-dot3(a, ab) / dot3(ab, ab)))
    second = lerp3(b, c, clamp01(-dot3(b, bc) / dot3(bc, bc)))
    third = lerp3(c, a, clamp01(-dot3(c, ca) / dot3(ca, ca)))
    best = second if dot3(second, second) < dot3(best, best) else best
    best = third if dot3(third, third) < dot3(best, best) else best
    normal = cross3(ab, bc)
    if dot3(cross3(a, ab), normal) > 0 and dot3(cross3(b, bc), normal) > 0 and dot3(cross3(c, ca), normal) > 0:
        # A thin triangle's normal is rough, so its plane is measured from the nearest edge, not from a far corner.
        scale = dot3(best, normal) / dot3(normal, normal)
        return scale * normal[0], scale * normal[1], scale * normal[2]
    return best


@helper
def closest_in_xy(triangle: Triangle) -> Triple:
    """The point of a counter-clockwise triangle that is nearest to the origin in plan, with its height."""
    a, b, c = triangle
    at_a, at_b, at_c = cross(xy(b), xy(c)), cross(xy(c), xy(a)), cross(xy(a), xy(b))
    if at_a > 0 and at_b > 0 and at_c > 0:
        return 0.0, 0.0, a[2] + (at_b * (b[2] - a[2]) + at_c * (c[2] - a[2])) / (at_a + at_b + at_c)
    return _closer_in_xy(_closer_in_xy(_closest_on_edge(a, b), _closest_on_edge(b, c)), _closest_on_edge(c, a))


@helper
def is_outside_in_xy(triangle: Triangle, margin: float) -> bool:
    """A quick test that the origin is more than a margin beyond some side of a counter-clockwise triangle, in plan."""
    a, b, c = xy(triangle[0]), xy(triangle[1]), xy(triangle[2])
    size = abs(b[0] - a[0]) + abs(b[1] - a[1]) + abs(c[0] - a[0]) + abs(c[1] - a[1])
    return min(cross(a, b), cross(b, c), cross(c, a)) < -margin * size


@helper
def is_inside_in_xy(triangle: Triangle, margin: float) -> bool:
    """A quick test that the origin is more than a margin inside every side."""
    return not is_outside_in_xy(triangle, -margin)


@helper
def closest_in_xy_between(triangle: Triangle, low: float, high: float) -> Triple:
    """The nearest in plan of the points with a height from low to high. The triangle must have some."""
    point = closest_in_xy(triangle)
    if low <= point[2] <= high:
        return point
    # The answer now lies on the line where the triangle has the height of the limit that was passed.
    level, side = (low, 1.0) if point[2] < low else (high, -1.0)
    entry = leaving = point
    for corner in range(3):
        a, b = triangle[corner], triangle[(corner + 1) % 3]
        a_within, b_within = side * (a[2] - level) >= 0, side * (b[2] - level) >= 0
        if a_within != b_within:
            crossing = lerp3(a, b, (level - a[2]) / (b[2] - a[2]))
            entry, leaving = (entry, crossing) if a_within else (crossing, leaving)
    return _closest_on_edge(entry, leaving)


@helper
def _closest_on_edge(a: Triple, b: Triple) -> Triple:
    edge = minus(xy(b), xy(a))
    return lerp3(a, b, clamp01(-dot(xy(a), edge) / dot(edge, edge)))


@helper
def _closer_in_xy(a: Triple, b: Triple) -> Triple:
    return b if dot(xy(b), xy(b)) < dot(xy(a), xy(a)) else a
