"""What a path tells: its status, its ends and its heights."""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from navbake.errors import NavbakeWarning, QueryError
from navbake.navmesh.navmesh import NavMesh
from navbake.surface.backend import backend_of
from tests.meshes import AGENT, awkward_points, boulders, hills, lifted, mesh_of, rectangle, ring


def test_round_a_hole():
    path = mesh_of(ring()).find_path((0, 0, 1.25), (3, 0, 1.25))
    assert (path.status, path.complete, path.goal_distance, path.links) == ("complete", True, 0, {})
    assert path.points.tolist() == [[0, 0, 1.25], [1, 0, 1], [2, 0, 1], [3, 0, 1.25]]
    assert path.polygons.tolist() == [1, 0, 3, 5, 6]
    assert path.cost == path.plan_length == pytest.approx(1 + 2 * math.hypot(1, 0.25))


def test_to_the_same_point():
    path = mesh_of(ring()).find_path((1, 0, 1), (1, 0, 1))
    assert path.complete
    assert path.points.tolist() == path.ground_points.tolist() == [[1, 0, 1]] * 2
    assert path.length == 0


def test_partial_path_ends_nearest_the_goal():
    mesh = mesh_of([*ring(), rectangle(5, 0, 6, 3)])
    for goal, distance in ((5.5, 0, 2.5), 2.5), ((3, 40, 2.5), 40):
        path = mesh.find_path((0.5, 0, 0.5), goal)
        assert (path.status, path.complete, path.goal_distance) == ("partial", False, distance)
        assert path.points[-1].tolist() == [3, 0, 2.5]


def test_start_off_the_surface():
    path = mesh_of(ring()).find_path((0, 0, -4), (3, 0, 0))
    assert (path.status, path.complete, path.goal_distance) == ("off_surface", False, 5)
    assert path.points.shape == path.ground_points.shape == (0, 3)
    assert (len(path.polygons), path.plan_length, path.length) == (0, 0, 0)


def test_point_where_islands_touch_is_reached_from_both():
    mesh = mesh_of([rectangle(0, 0, 1, 1), rectangle(1, 1, 2, 2)])
    for end in (0, 0, 0), (2, 0, 2):
        assert mesh.find_path(end, (1, 0, 1)).complete
        assert mesh.find_path((1, 0, 1), end).complete
    assert not mesh.reachable((0, 0, 0), (2, 0, 2))


def test_ground_points_bend_only_with_the_ground():
    xs, ys = [0, 1, 4, 6, 8, 10, 14, 18], [0, 0, 0, 1, 2, 2, 0, 0]
    mesh = mesh_of([rectangle(xs[i], 0, xs[i + 1], 4, ys[i], ys[i + 1]) for i in range(7)])
    for z in 0, 2, 4:
        path = mesh.find_path((2, 0, z), (16, 0, z))
        assert len(path.points) == 2
        assert path.ground_points[:, :2] == pytest.approx(np.array([(2, 0), (4, 0), (8, 2), (10, 2), (14, 0), (16, 0)]))
        assert (path.plan_length, path.length) == pytest.approx((14, 6 + 2 * math.hypot(4, 2)))


def one_polygon_over(ground: list[np.ndarray], width: float, depth: float) -> NavMesh:
    """A rectangle whose ground is all of these polygons, as a bake gives for stairs and hills."""
    triangles = np.concatenate([backend_of(mesh_of([polygon])).contents.data.detail_triangles for polygon in ground])
    data = backend_of(mesh_of([rectangle(0, 0, width, depth)])).contents.data
    data = data._replace(detail_triangles=triangles, detail_start=np.array([0, len(triangles)], np.int32))
    mesh = NavMesh(data, up="y", agent=AGENT, settings=None)
    mesh.validate()
    return mesh


def test_ground_points_climb_each_step():
    steps = 300
    mesh = one_polygon_over([rectangle(x, 0, x + 1, 2, x / 4) for x in range(steps)], steps, 2)
    path = mesh.find_path((0.5, 0, 1), (steps - 0.5, (steps - 1) / 4, 1))
    risers = [(x, y / 4) for x in range(1, steps) for y in (x - 1, x)]
    assert path.ground_points[1:-1, :2] == pytest.approx(np.array(risers), abs=1e-8)
    assert path.length == pytest.approx((steps - 1) * 1.25)


@pytest.mark.parametrize("merge", [False, True])
def test_ground_points_stay_on_hills(merge):
    rng = np.random.default_rng(1)
    triangles = hills(rng)
    mesh = one_polygon_over(triangles, 12, 12) if merge else mesh_of(triangles)
    for path in mesh.find_paths(awkward_points(triangles, rng, 200), awkward_points(triangles, rng, 200)):
        points = path.ground_points
        assert points[[0, -1]].tolist() == path.points.tolist()
        samples = np.concatenate([points, (points[1:] + 2 * points[:-1]) / 3])
        assert mesh.closest_points(samples) == pytest.approx(samples, abs=1e-9)
        assert np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1).sum() == pytest.approx(path.plan_length)


def test_z_up_gives_the_same_answers_turned():
    def turned(points):
        return np.asarray(points)[..., [0, 2, 1]] * (1, -1, 1)

    rng = np.random.default_rng(2)
    triangles = [triangle for triangle in hills(rng) if not 3 < triangle[:, 0].mean() < 5 or triangle[0, 2] < 2]
    y_up, z_up = mesh_of(triangles), mesh_of([turned(triangle) for triangle in triangles], up="z")
    assert (z_up.triangles() == turned(y_up.triangles())).all()
    for start, goal in rng.uniform((0, 0.5, 0), (12, 1.5, 12), (30, 2, 3)):
        expected, path = y_up.find_path(start, goal), z_up.find_path(turned(start), turned(goal))
        assert (path.status, path.goal_distance) == (expected.status, expected.goal_distance)
        assert np.array_equal(path.ground_points, turned(expected.ground_points))
        assert (z_up.closest_point(turned(start)).point == turned(y_up.closest_point(start).point)).all()


def test_batches_and_threads_agree_with_single_calls():
    rng = np.random.default_rng(3)
    mesh = mesh_of([lifted(cell_xy) for cell_xy in boulders(rng)])
    starts, goals = lifted(rng.uniform(-1, 21, (2, 1000, 2)))
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(mesh.find_path, starts, goals))
    paths = mesh.find_paths(starts, goals)
    assert {path.status for path in singles} == {"complete", "partial", "off_surface"}
    assert paths.complete.tolist() == [path.complete for path in singles]
    assert paths.plan_lengths.tolist() == paths.costs.tolist() == [path.plan_length for path in singles]
    assert paths.goal_distances.tolist() == [path.goal_distance for path in singles]
    assert [path.points.tolist() for path in paths] == [path.points.tolist() for path in singles]
    assert paths[-1].plan_length == singles[-1].plan_length
    with pytest.raises(IndexError):
        paths[1000]


def test_batch_shapes():
    mesh, starts = mesh_of(ring()), np.array([(1.0, 0, 0), (2, 0, 0)])
    paths = mesh.find_paths(starts, (0, 0, 0))
    starts[:] = 0
    assert paths.plan_lengths.tolist() == [path.plan_length for path in paths] == [1, 2]
    assert len(mesh.find_paths([], [])) == 0
    assert mesh.closest_points([]).shape == (0, 3)
    with pytest.raises(QueryError, match="2 starts and 3 goals"):
        mesh.find_paths(np.zeros((2, 3)), np.zeros((3, 3)))


def test_a_wider_body_warns_once():
    mesh, ends = mesh_of(ring()), ((0, 0, 0), (3, 0, 3))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        baked = mesh.find_path(*ends, radius=0.3)
        assert not caught
        assert mesh.find_path(*ends, radius=0.35).plan_length == baked.plan_length
        assert mesh.reachable(*ends, radius=0.4)
        assert mesh.find_paths(*ends, radius=0.5).complete.all()
    assert [(warning.category, warning.filename) for warning in caught] == [(NavbakeWarning, __file__)]
    assert "0.35 is wider than the 0.3" in str(caught[0].message)


BAD_POINTS = [(0, 0), (0, 0, 0, 0), 1.0, None, "abc", ("0", "0", "0"), (0, 1j, 0), (0, None, 0), [(0, 0), 0, 0], {}]


@pytest.mark.parametrize("bad", [*BAD_POINTS, (0, math.nan, 0), (math.inf, 0, 0), (0, 0, 2e15), (10**400, 0, 0)])
def test_bad_point_is_named(bad):
    mesh, good = mesh_of(ring()), (0, 0, 0)
    for name, call in [
        ("start", lambda: mesh.find_path(bad, good)),
        ("goal", lambda: mesh.find_path(good, bad)),
        ("goal", lambda: mesh.reachable(good, bad)),
        ("starts", lambda: mesh.find_paths([good, bad], [good, good])),
        ("point", lambda: mesh.closest_point(bad)),
        ("points", lambda: mesh.closest_points([good, bad])),
    ]:
        with pytest.raises(QueryError, match=f"^{name}"):
            call()
    assert mesh.find_path(good, good).complete


@pytest.mark.parametrize("option", ["snap", "radius"])
@pytest.mark.parametrize("value", [-1, math.nan, "1", (1, 2)])
def test_bad_option_is_named(option, value):
    with pytest.raises(QueryError, match=f"^{option} is"):
        mesh_of(ring()).find_path((0, 0, 0), (0, 0, 0), **{option: value})
