"""Triangles for the collision shapes of physics engines. Each is centred on the origin, and faces outward.

A round shape stands along y. Its triangles enclose it, so that a body which clears them clears the shape.
"""

import math

import numpy as np

from navbake.support.arrays import Floats, Ints

Triangles = tuple[Floats, Ints]
"""Vertices and faces."""

_SIDES = 32
_CAP_STEPS = 8
_DIGITS = 9
"""Sines are rounded to this many, because their last bits differ between math libraries."""


def box(size: Floats) -> Triangles:
    vertices, faces = _revolved([(0, -1), (1, -1), (1, 1), (0, 1)], np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]))
    return vertices * size / 2, faces


def rectangle(size_x: float, size_z: float) -> Triangles:
    corners = np.array([(1, 0, 1), (1, 0, -1), (-1, 0, -1), (-1, 0, 1)]) * (size_x / 2, 0, size_z / 2)
    return corners, np.array([(0, 1, 2), (0, 2, 3)], np.int32)


def cylinder(height: float, bottom_radius: float, top_radius: float) -> Triangles:
    profile = [(0, -height / 2), (bottom_radius, -height / 2), (top_radius, height / 2), (0, height / 2)]
    return _revolved(profile, _circle())


def capsule(height: float, bottom_radius: float, top_radius: float) -> Triangles:
    """The hull of two spheres whose centres are `height` apart."""
    if height <= abs(bottom_radius - top_radius):  # One sphere holds the other.
        radius, centre = max((bottom_radius, -height / 2), (top_radius, height / 2))
        profile = _arc(centre, radius, -math.pi / 2, math.pi / 2, 2 * _CAP_STEPS)
        return _revolved([(0, centre - radius), *profile, (0, centre + radius)], _circle())
    tangent = math.asin((bottom_radius - top_radius) / height)
    lower = _arc(-height / 2, bottom_radius, -math.pi / 2, tangent, _CAP_STEPS)
    upper = _arc(height / 2, top_radius, tangent, math.pi / 2, _CAP_STEPS)
    return _revolved([(0, -height / 2 - bottom_radius), *lower, *upper, (0, height / 2 + top_radius)], _circle())


def convex_hull(vertices: Floats, faces: Ints) -> Triangles:
    """A flat mesh has no hull, and is returned as it is. Each side is fanned here: Qhull's cuts vary by version."""
    from scipy.spatial import ConvexHull, QhullError

    points = np.unique(vertices, axis=0)
    try:
        hull = ConvexHull(points)
    except QhullError:
        return vertices, faces
    sides: dict[tuple[float, ...], set[int]] = {}
    for plane, triangle in zip(hull.equations.tolist(), hull.simplices.tolist(), strict=True):
        sides.setdefault(tuple(plane[:3]), set()).update(triangle)
    fans = []
    for normal, indices in sides.items():
        corners = np.array(sorted(indices))
        spokes = points[corners] - points[corners].mean(axis=0)
        angles = np.arctan2(np.cross(spokes[0], spokes[1:]) @ normal, spokes[1:] @ spokes[0]) % math.tau
        ring = corners[1:][np.argsort(angles)].tolist()
        fans += [(corners[0], ring[index], ring[index + 1]) for index in range(len(ring) - 1)]
    return points, np.array(fans, np.int32)


def _arc(centre: float, radius: float, first: float, last: float, steps: int) -> list[tuple[float, float]]:
    """The corners, as (distance from the axis, height), of the tangents to an arc between two latitudes."""
    step = (last - first) / steps
    angles = first + step * (np.arange(steps) + 0.5)
    unit = (np.column_stack([np.cos(angles), np.sin(angles)]) / math.cos(step / 2)).round(_DIGITS)
    return [(radius * across, centre + radius * up) for across, up in unit.tolist()]


def _circle() -> Floats:
    """The (x, z) corners of a polygon round the unit circle, counter-clockwise from above."""
    angles = (np.arange(_SIDES) + 0.5) * math.tau / _SIDES
    return np.asarray((np.column_stack([np.cos(angles), -np.sin(angles)]) / math.cos(math.pi / _SIDES)).round(_DIGITS))


def _revolved(profile: list[tuple[float, float]], ring: Floats) -> Triangles:
    """Sweeps a profile, from its bottom up, round the y axis. Triangles that collapse on the axis are left out."""
    radii, heights = np.array(profile, np.float64).T[..., None]
    vertices = np.stack(np.broadcast_arrays(radii * ring[:, 0], heights, radii * ring[:, 1]), axis=-1)
    here = np.arange(len(profile) * len(ring), dtype=np.int32).reshape(len(profile), -1)
    ahead, is_off_axis = np.roll(here, -1, axis=1), radii.ravel() > 0
    lower = np.stack([here[:-1], ahead[:-1], ahead[1:]], axis=-1)[is_off_axis[:-1]]
    upper = np.stack([here[:-1], ahead[1:], here[1:]], axis=-1)[is_off_axis[1:]]
    return vertices.reshape(-1, 3) + 0.0, np.concatenate([lower, upper]).reshape(-1, 3)
