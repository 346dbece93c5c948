"""Closest points, and the rule by which starts and goals snap to the ground."""

import numpy as np
import pytest
import trimesh

from navbake.errors import QueryError
from navbake.settings import Agent
from tests.meshes import hills, mesh_of, rectangle, ring, spiral


def brute_force_distances(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    repeated = np.repeat(points, len(triangles), axis=0)
    nearest = trimesh.triangles.closest_point(np.tile(triangles, (len(points), 1, 1)), repeated)
    return np.linalg.norm(nearest - repeated, axis=1).reshape(len(points), -1).min(axis=1)


@pytest.mark.parametrize("shift", [(0, 0, 0), (5e5, 0, 5e6)])
def test_closest_points_match_brute_force_and_stay_put(shift):
    rng = np.random.default_rng(0)
    mesh = mesh_of([polygon + shift for polygon in hills(rng, 8) + [turn + np.array((4, 2, 4)) for turn in spiral()]])
    points = np.concatenate([rng.uniform(-2, 10, (3000, 3)), rng.normal(0, 1000, (50, 3))]) + shift
    found = mesh.closest_points(points)
    triangles, sample = mesh.triangles() - shift, slice(-300, None)
    distances = np.linalg.norm(found - points, axis=1)[sample]
    assert distances == pytest.approx(brute_force_distances(triangles, points[sample] - shift), abs=1e-8)
    assert brute_force_distances(triangles, found[sample] - shift).max() < 1e-8
    assert (mesh.closest_points(found) == found).all()
    paths = mesh.find_paths(found, found, snap=0)
    assert paths.complete.all()
    assert paths.goal_distances.max() < 1e-6


def test_points_on_a_thin_triangle_stay_put():
    rng = np.random.default_rng(0)
    a, b = np.array([(0.1, 0.2, 0.3), (17.3, 5.1, 9.7)])
    triangle = np.array([a, b, (a + b) / 2 + (1e-5, 2e-6, -1e-5)])
    points = rng.dirichlet([1, 1, 1], 500) @ triangle
    assert (mesh_of([triangle]).closest_points(points) == points).all()


def test_hit():
    hit = mesh_of([rectangle(9, 0, 10, 1), rectangle(0, 0, 4, 4)]).closest_point((13, 4, 0.5))
    assert (hit.point.tolist(), hit.distance, hit.island, hit.polygon) == ([10, 0, 0.5], 5, 1, 0)


def test_reachable_from_keeps_to_one_island_among_many():
    mesh = mesh_of([rectangle(3 * i, 0, 3 * i + 1, 1) for i in range(150)])
    for i in range(150):
        hit = mesh.closest_point((-5, 0, 0), reachable_from=(3 * i + 0.5, 1, 0.5))
        assert hit.point.tolist() == [3 * i, 0, 0]
    assert mesh.closest_points([(900, 0, 0)], reachable_from=(0, 0, 0)).tolist() == [[1, 0, 0]]
    with pytest.raises(QueryError, match=r"reachable_from .* off the surface"):
        mesh.closest_point((0, 0, 0), reachable_from=(0, 9, 0))


@pytest.mark.parametrize(
    ("point", "on_surface"),
    [
        ((-0.59, 0, 0.5), True),
        ((-0.61, 0, 0.5), False),
        ((-0.45, 0, -0.45), False),
        ((0.5, 1.79, 0.5), True),
        ((0.5, 1.81, 0.5), False),
        ((0.5, -0.39, 0.5), True),
        ((0.5, -0.41, 0.5), False),
        ((-0.59, 1.79, 0.5), True),
    ],
)
def test_extents_are_twice_the_radius_by_height_and_climb(point, on_surface):
    mesh = mesh_of(ring())
    assert mesh.islands_at([point]).tolist() == [0 if on_surface else -1]
    assert mesh.find_path(point, (3, 0, 3)).status == ("complete" if on_surface else "off_surface")
    assert mesh.find_path((3, 0, 3), point).status == ("complete" if on_surface else "partial")


def test_extents_are_never_less_than_a_cell():
    mesh = mesh_of(ring(), Agent(radius=0, height=2, climb=0))
    assert mesh.islands_at([(-0.09, -0.09, 0), (-0.11, 0, 0), (0, -0.11, 0)]).tolist() == [0, -1, -1]


def test_extents_with_no_agent_are_a_hundredth_of_the_mesh():
    mesh = mesh_of([rectangle(0, 0, 300, 400)], agent=None)
    assert mesh.islands_at([(-4.9, 4.9, 0), (-5.1, 0, 0), (0, 5.1, 0)]).tolist() == [0, -1, -1]


def test_snap_sets_the_extents():
    mesh = mesh_of(ring())
    assert mesh.find_path((3, 0, 3), (-3, -4, 0), snap=4).goal_distance == 5
    assert mesh.reachable((3, 0, 3), (-3, -4, 0), snap=4)
    assert not mesh.reachable((3, 0, 3), (0, 0.2, 0), snap=0.1)


@pytest.mark.parametrize(
    ("balcony", "point", "height"),
    [
        (3, (2, 0.2, 2), 0),
        (3, (2, 3.2, 2), 3),
        (3, (2, 2.7, 2), 3),
        (3, (2, 1.7, 2), 0),
        (3, (-0.3, 1.7, 2), 0),
        (2, (2, 1.7, 2), 0),
        (1.8, (2, 1.75, 2), 1.8),
    ],
)
def test_under_a_balcony(balcony, point, height):
    mesh = mesh_of([rectangle(0, 0, 9, 9), rectangle(0, 0, 4, 4, balcony)])
    assert mesh.find_path(point, point).points[0] == pytest.approx((max(point[0], 0), height, 2))


def test_a_wide_snap_does_not_drop_off_a_balcony():
    mesh = mesh_of([rectangle(0, 0, 9, 9), rectangle(0, 0, 4, 4, 3)])
    assert mesh.find_path((4.2, 3, 2), (0, 3, 0), snap=10).complete


def test_on_a_slope():
    mesh = mesh_of([rectangle(0, 0, 10, 4, 0, 5)])
    assert mesh.find_path((4, 3.5, 2), (0, 0, 0)).points[0] == pytest.approx((4, 2, 2))
    # Too deep under the slope here, but not under the ground 0.4 further down it.
    assert mesh.find_path((4, 1.4, 2), (0, 0, 0)).points[0] == pytest.approx((3.6, 1.8, 2))
    assert mesh.find_path((4, 1.2, 2), (0, 0, 0)).status == "off_surface"
