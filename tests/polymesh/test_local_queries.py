"""Raycasts, sliding, wall distances and random points, against plane geometry."""

from itertools import pairwise

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, moved, rectangle, spiral
from tests.surface.yard import EAST, WEST, random_shape, wall, yard


@pytest.fixture(params=[(make, seed) for make in (blocks, boulders, None) for seed in range(3)])
def scene(request):
    """A flat mesh, its ground in plan, and pairs of points on its corners, on its edges and within it."""
    make, seed = request.param
    rng = np.random.default_rng(seed)
    if make:
        mesh = mesh_of([lifted(moved(polygon, seed * 0.7, shift=(40 * seed, 0))) for polygon in make(rng)])
    else:
        mesh = yard()
        for _ in range(6):
            mesh.add_obstacle(random_shape(rng))
    polygons = [mesh.vertices[polygon] for polygon in mesh.polygons]
    region = shapely.union_all([shapely.Polygon(polygon[:, ::2]) for polygon in polygons])
    return mesh, region, awkward_points(polygons, rng, 300).reshape(-1, 2, 3)


def test_raycast(scene):
    mesh, region, pairs = scene
    grown, rays = region.buffer(1e-7), [mesh.raycast(a, b) for a, b in pairs]
    assert {ray.clear for ray in rays} == {True, False}
    for (a, b), ray in zip(pairs, rays, strict=True):
        assert ray.clear == grown.covers(shapely.MultiPoint([a[::2], b[::2]]).convex_hull)
        assert ray.point == pytest.approx(a + ray.fraction * (b - a), abs=1e-6)
        assert grown.covers(shapely.MultiPoint([a[::2], ray.point[::2]]).convex_hull)
        if not ray.clear:
            ahead = (b - a) / np.linalg.norm(b - a)
            assert not region.contains(shapely.Point((ray.point + 1e-6 * ahead)[::2]))
            assert (np.linalg.norm(ray.normal), ray.normal[1]) == (pytest.approx(1), 0)
            assert ray.normal @ ahead < 0


def test_every_segment_of_a_path_is_clear(scene):
    mesh, _, pairs = scene
    segments = [ends for path in mesh.find_paths(pairs[:, 0], pairs[:, 1]) for ends in pairwise(path.points)]
    assert len(segments) > len(pairs)
    for a, b in segments:
        assert mesh.raycast(a, b).clear
        assert mesh.raycast(b, a).clear


def test_slide_ends_where_no_step_leads_nearer_or_at_the_length_of_its_move(scene):
    mesh, region, pairs = scene
    for a, b in pairs + np.array([(0, 0, 0), (0.3, 0, 0.4)]):
        end = mesh.slide(a, b)
        left = np.linalg.norm(b - end)
        assert mesh.find_path(a, end).goal_distance < 1e-9
        assert left <= np.linalg.norm(b - a) + 1e-9
        spare = np.linalg.norm(b - a) - np.linalg.norm(end - a)
        near = region.intersection(shapely.Point(end[::2]).buffer(1e-5))
        assert abs(spare) < 1e-9 or (spare > 0 and near.distance(shapely.Point(b[::2])) > left - 1e-7)


def test_wall_distance(scene):
    mesh, region, pairs = scene
    expected = shapely.distance(region.boundary, shapely.points(pairs[:, 0, ::2]))
    assert [mesh.wall_distance(point) for point in pairs[:, 0]] == pytest.approx(expected, abs=1e-9)


def test_a_wall():
    mesh = yard()
    ray = mesh.raycast((2, 0, 2), (6, 0, -2))
    assert (ray.point.tolist(), ray.normal.tolist(), ray.fraction) == (
        pytest.approx([4, 0, 0]),
        [0, 0, 1],
        pytest.approx(0.5),
    )
    assert mesh.slide((2, 0, 2), (12, 0, -2)) == pytest.approx((12, 0, 0))
    assert mesh.slide((2, 0, 2), (25, 0, -9)) == pytest.approx((20, 0, 0))


def test_off_the_surface():
    mesh, nowhere = yard(), (50, 0, 5)
    ray = mesh.raycast(nowhere, WEST)
    assert (ray.clear, ray.fraction, ray.point.tolist(), mesh.wall_distance(nowhere)) == (False, 0, [50, 0, 5], 0)
    with pytest.raises(nb.QueryError, match="off the surface"):
        mesh.slide(nowhere, WEST)


def test_other_floors_do_not_count():
    mesh = mesh_of([rectangle(0, 0, 20, 20), rectangle(7, 7, 13, 13, 3)])
    ray = mesh.raycast((1, 0, 10), (10, 3, 10))
    assert (ray.clear, ray.fraction, ray.point.tolist()) == (False, 1, [10, 0, 10])
    assert mesh.raycast((1, 1, 10), (10, 1.5, 10)).clear
    assert mesh.raycast((10, 3, 10), (1, 0, 10)).point == pytest.approx((7, 3, 10))
    assert [mesh.wall_distance((10, y, 10)) for y in (0, 3)] == pytest.approx([10, 3])


@pytest.mark.parametrize("rise", [1, 3])
def test_a_ray_stays_on_its_turn_of_a_spiral(rise):
    ramp = spiral(rise=rise)
    mesh, (a, b, above) = mesh_of(ramp), (ramp[step].mean(axis=0) for step in (0, 2, 14))
    assert mesh.raycast(a, b).clear
    assert not mesh.raycast(a, above).clear
    assert mesh.slide(a, above) == pytest.approx(mesh.closest_point(b).point, abs=0.05)


def test_queries_that_outgrow_the_initial_visited_set():
    mesh = mesh_of([rectangle(x / 10, 0, (x + 1) / 10, 60) for x in range(700)])
    assert mesh.raycast((0, 0, 1), (70, 0, 9)).clear
    assert mesh.wall_distance((35, 0, 30)) == pytest.approx(30)


def test_random_points_are_seeded_and_uniform_in_plan():
    mesh = mesh_of([rectangle(0, 0, 1, 4, 0, 5), rectangle(2, 0, 5, 4)])
    points = mesh.random_points(8000, seed=3)
    assert points.tolist() == mesh.random_points(8000, seed=3).tolist() != mesh.random_points(8000).tolist()
    assert mesh.closest_points(points) == pytest.approx(points)
    counts = np.histogram2d(points[:, 0], points[:, 2], [np.arange(6), np.arange(5)])[0]
    assert counts == pytest.approx(np.outer([1, 0, 1, 1, 1], [500] * 4), rel=0.2)
    assert mesh.random_points(0).shape == (0, 3)
    assert mesh.random_points(n=2).shape == (2, 3)
    for count, seed in [(-1, 0), (1.5, 0), (1, -1), (1, "a")]:
        with pytest.raises(nb.QueryError, match="whole number"):
            mesh.random_points(count, seed)


def test_reachable_from_follows_the_direction_of_links():
    mesh = yard()
    mesh.add_obstacle(wall())
    link = mesh.add_link(WEST, EAST, bidirectional=False)
    assert set(mesh.random_points(50, reachable_from=WEST)[:, 0] > 10) == {True, False}
    assert set(mesh.random_points(50, reachable_from=EAST)[:, 0] > 10) == {True}
    assert mesh.closest_point(EAST, reachable_from=WEST).distance == 0
    assert mesh.closest_points([WEST], reachable_from=EAST)[0] == pytest.approx((11.3, 0, 5), abs=1e-4)
    link.enabled = False
    assert set(mesh.random_points(50, reachable_from=WEST)[:, 0] > 10) == {False}
