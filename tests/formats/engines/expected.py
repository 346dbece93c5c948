"""navbake's own answers about a mesh, in the engines' axes, to compare theirs with."""

import functools

import numpy as np
import shapely


def y_up(points, up):
    """A quarter turn about x, which keeps the hand of the axes."""
    return points if up == "y" else points[..., (0, 2, 1)] * (1, 1, -1)


@functools.cache
def seeded_pairs(mesh, count, margin=0.03):
    """(count, 2, 3), clear of the outline by more than an engine's rounding."""
    points = [point for point in mesh.random_points(3 * count, seed=1) if mesh.wall_distance(point) > margin]
    return np.reshape(points[: 2 * count], (count, 2, 3))


class HeightLookup:
    """Y-up triangles, indexed by shapely."""

    def __init__(self, triangles):
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        self._corners, self._normals = triangles[normals[:, 1] > 1e-12, 0], normals[normals[:, 1] > 1e-12]
        self._tree = shapely.STRtree(shapely.polygons(triangles[normals[:, 1] > 1e-12][..., ::2]))

    def rises(self, points, slack=1e-9):
        """From each point to the nearest ground straight above or below; infinite where there is none."""
        point, triangle = self._tree.query(shapely.points(points[:, ::2]), "dwithin", slack)
        normals = self._normals[triangle]
        rises = ((self._corners[triangle] - points[point]) * normals).sum(axis=1) / normals[:, 1]
        nearest, order = np.full(len(points), np.inf), np.argsort(-np.abs(rises))
        nearest[point[order]] = rises[order]
        return nearest

    def is_smooth(self, points, radius, tolerance):
        """Whether the ground runs straight through each point, to `radius` on all sides where there is any."""
        angles = np.arange(8) * np.pi / 8
        offsets = radius * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
        ahead, behind = (self.rises((points[:, None] + each).reshape(-1, 3)) for each in (offsets, -offsets))
        is_known = np.isfinite(ahead) & np.isfinite(behind)
        bends = np.abs(np.where(is_known, ahead, 0) + np.where(is_known, behind, 0)).reshape(len(points), -1)
        return is_known.reshape(len(points), -1).all(axis=1) & (bends <= tolerance).all(axis=1)


def is_near_step(mesh, points, radius):
    """Whether each Y-up point is within `radius`, in plan, of an edge at which the ground jumps."""
    triangles, tolerance = y_up(mesh.triangles(), mesh.up), mesh.settings.cell_height
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    outward = np.cross(edges[:, 1] - edges[:, 0], (0, 1, 0))
    outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-300)
    jumps = np.abs(HeightLookup(triangles).rises(edges.mean(axis=1) + 1e-4 * outward))
    steps = edges[(jumps > tolerance / 2) & (jumps <= mesh.agent.climb + tolerance)]
    near = shapely.STRtree(shapely.linestrings(steps[..., ::2])).query(
        shapely.points(points[:, ::2]), "dwithin", radius
    )
    return np.isin(np.arange(len(points)), near[0])


def check_answers(mesh, pairs, answers, name, ramp=0.0, tolerance=None):
    """Heights are compared wherever no step is within `ramp`. Gives which pairs are joined, and whose were compared."""
    ours = mesh.find_paths(pairs[:, 0], pairs[:, 1])
    assert (answers.reached == ours.complete).all(), name
    tolerance = tolerance or mesh.settings.cell_height
    ground, starts = HeightLookup(y_up(mesh.triangles(), mesh.up)), y_up(pairs[:, 0], mesh.up)
    compared = ground.is_smooth(starts, ramp, tolerance / 2) if ramp else np.ones(len(pairs), bool)
    assert np.linalg.norm(answers.ground - starts, axis=1)[compared].max() <= tolerance, name
    assert np.abs(ground.rises(answers.ground[compared])).max() <= tolerance, name
    assert ours.complete.any(), name
    if not len(mesh.links):
        theirs, shortest = answers.plan_lengths[ours.complete], ours.plan_lengths[ours.complete]
        assert (theirs >= 0.99 * shortest - 0.05).all(), f"{name}: a path cuts a corner"
        assert np.median((theirs + 1e-3) / (shortest + 1e-3)) < 1.15, f"{name}: paths are not pulled taut"
    return ours.complete, compared
