"""`margin` and `smoothed`, against plane geometry."""

import pickle

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.cases import spiral
from fixtures.scene import soup_level, triangles
from tests.surface.scenes import box, floor, rocky, two_rooms

both_kinds = pytest.mark.parametrize("kind", ["mesh", "grid"])


def along(path, step=0.05):
    line = shapely.segmentize(shapely.LineString(path.points[:, ::2]), step)
    return np.insert(shapely.get_coordinates(line), 1, 0, axis=1)


def turns(path):
    steps = np.diff(path.points[:, ::2], axis=0)
    return np.degrees(np.abs(np.diff(np.unwrap(np.arctan2(*steps.T)))))


def assert_is_a_walk_like(surface, path, plain, **keywords):
    assert (path.status, path.goal_distance) == (plain.status, plain.goal_distance)
    assert path.points[[0, -1]] == pytest.approx(plain.points[[0, -1]], abs=1e-6)
    walked = np.delete(np.arange(len(path.points) - 1), list(path.links))
    assert surface.raycasts(path.points[walked], path.points[walked + 1], **keywords).clear.all()
    assert len(path.areas) == len(path.points) - 1
    assert path.valid


@both_kinds
def test_a_margin_is_kept_where_there_is_room_at_little_more_than_the_least_length(kind):
    surface, ends = floor(kind, 20, 20, (8, -1, 12, 10)), ((3, 0, 3), (17, 0, 3))
    path = surface.find_path(*ends, margin=1)
    assert surface.wall_distances(along(path)).min() > 0.99
    tangent, turn = np.sqrt(74 - 1), np.arctan2(7, 5) + np.arcsin(1 / np.sqrt(74))
    assert path.plan_length == pytest.approx(2 * (tangent + turn) + 4, rel=0.01)
    assert path.cost == pytest.approx(path.plan_length)
    assert surface.find_paths(ends[0], [ends[1]], margin=1).plan_lengths[0] == path.plan_length


@both_kinds
def test_in_a_narrow_place_it_takes_the_middle(kind):
    surface = floor(kind, 20, 10, (6, -1, 14, 4.5), (6, 5.5, 14, 11))
    points = along(surface.find_path((2, 0, 2), (18, 0, 8), margin=1.5))
    assert points[np.abs(points[:, 0] - 10) < 4, 2] == pytest.approx(5, abs=0.03)


@both_kinds
@pytest.mark.parametrize("seed", range(3))
def test_neither_closes_a_route_nor_leaves_the_ground(kind, seed):
    rng = np.random.default_rng(seed)
    surface = rocky(kind, rng)
    for start, goal in surface.random_points(16, rng).reshape(-1, 2, 3):
        plain, wide = surface.find_path(start, goal), surface.find_path(start, goal, margin=rng.uniform(0.1, 2))
        for path in wide, plain.smoothed(rng.uniform(0.2, 3)), wide.smoothed():
            assert_is_a_walk_like(surface, path, plain)
            assert list(path.links.values()) == list(plain.links.values())


@both_kinds
def test_corners_get_the_turn_radius(kind):
    surface = floor(kind, 20, 20, (8, -1, 12, 10))
    plain = surface.find_path((3, 0, 3), (17, 0, 3))
    path = plain.smoothed(1.5)
    assert_is_a_walk_like(surface, path, plain)
    assert turns(path).max() < 10.01 < turns(plain).min()
    lengths = np.linalg.norm(np.diff(path.points, axis=0), axis=1)
    assert ((lengths[:-1] + lengths[1:]) / 2 / np.radians(turns(path))).min() > 1.49
    assert plain.plan_length < path.plan_length < 1.03 * plain.plan_length


@both_kinds
def test_both_keep_to_the_filter_and_follow_changes(kind):
    surface = two_rooms(kind)
    surface.add_area(box(3, 3, 6, 11), cost=2, name="mud")
    ends = (1, 0, 9), (8, 0, 9)
    plain = surface.find_path(*ends, avoid={"mud"})
    for path in plain.smoothed(), surface.find_path(*ends, avoid={"mud"}, margin=0.5):
        assert_is_a_walk_like(surface, path, plain, avoid={"mud"})
    wading = surface.find_path(*ends, margin=0.5)
    assert wading.cost == pytest.approx(10)
    assert [len(areas) for areas in wading.areas] == [0, 1, 0]
    out = surface.find_path((3.5, 0, 9), ends[1], avoid={"mud"}, margin=0.5).smoothed()
    assert (out.complete, out.points[1, 0]) == (True, pytest.approx(3, abs=0.01))
    surface.add_obstacle(box(4, -1, 5, 11))
    assert not path.valid
    assert plain.smoothed() is plain


def test_on_a_grid_pairs_stay_pairs_and_a_radius_is_kept():
    grid = floor("grid", 20, 20, (8, -1, 12, 10))
    path = grid.find_path((3, 3), (17, 3), radius=0.5, margin=0.5).smoothed()
    assert shapely.LineString(path.points).distance(shapely.box(8, 0, 12, 10)) > 0.99


def test_floors_over_each_other():
    mesh = nb.bake(soup_level(triangles(spiral())), nb.Agent(0.2, 1.8, 0.4), max_radius=0.4)
    points = mesh.random_points(50, island=0, radius=0.3)
    ends = points[[points[:, 1].argmin(), points[:, 1].argmax()]]
    plain = mesh.find_path(*ends, radius=0.3)
    for path in plain.smoothed(), mesh.find_path(*ends, radius=0.3, margin=0.3):
        assert_is_a_walk_like(mesh, path, plain, radius=0.3)
        assert np.abs(mesh.closest_points(path.ground_points) - path.ground_points).max() < 1e-6
    assert np.median(mesh.wall_distances(path.points, radius=0.3)) > 0.29


def test_bad_arguments():
    mesh = floor("mesh", 20, 20, (8, -1, 12, 10))
    path = mesh.find_path((3, 0, 3), (17, 0, 3))
    with pytest.raises(nb.QueryError, match="margin"):
        mesh.find_path((3, 0, 3), (17, 0, 3), margin=-1)
    with pytest.raises(nb.QueryError, match="turn_radius"):
        path.smoothed(float("nan"))
    with pytest.raises(nb.QueryError, match="pickled"):
        pickle.loads(pickle.dumps(path)).smoothed()
    assert mesh.find_path((99, 0, 0), (3, 0, 3), margin=1).smoothed().status == "off_surface"
