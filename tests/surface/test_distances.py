"""`distances` is the matrix of what `find_path` gives."""

import math

import numpy as np
import pytest

import navbake as nb
from tests.meshes import awkward_points, blocks, boulders, hills, lifted, mesh_of, moved, rectangle, spiral
from tests.polymesh.flow_field.following import scatter
from tests.surface.scenes import KINDS, floor, rocky, two_rooms


def assert_equals_paths(surface, starts, goals, **keywords):
    paths = surface.find_paths(starts.repeat(len(goals), axis=0), np.tile(goals, (len(starts), 1)), **keywords)
    expected = np.where(paths.complete, paths.costs, math.inf).reshape(len(starts), len(goals))
    # Carving moves corners by a millionth of the agent's height, and a path may cut them by a few times that.
    np.testing.assert_allclose(surface.distances(starts, goals, **keywords), expected, rtol=0, atol=1e-5)
    return expected


@pytest.mark.parametrize("seed", range(24))
def test_from_corners_and_edges_of_meshes_full_of_points_in_a_line(seed):
    rng = np.random.default_rng(seed)
    turn, shift = rng.uniform(0, 7) * (seed % 3 > 0), (1e4, -3e3) if seed % 3 == 2 else (0, 0)
    polygons = [lifted(moved(each, turn, shift=shift)) for each in (blocks, boulders)[seed % 2](rng)]
    points = awkward_points(polygons, rng, 60)
    assert np.isfinite(assert_equals_paths(mesh_of(polygons), points[:35], points[25 + seed % 4 :])).any()


def test_over_hills_and_between_floors():
    rng = np.random.default_rng(0)
    for polygons in (hills(rng), spiral(3)):
        points = awkward_points(polygons, rng, 40)
        assert_equals_paths(mesh_of(polygons), points[:20], points[20:])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_with_obstacles_links_costs_and_bans(kind, seed):
    rng = np.random.default_rng(seed)
    surface = rocky(kind, rng, obstacles=4, links=seed % 3 * 3)
    scatter(surface, rng, 1.5, areas=3, costs=[(1,), (3,), (0.5, 2)][seed // 2])
    points = np.concatenate([surface.random_points(32, seed), [(99, 0, 99)]])
    first, last = (points[16:], points[:16]) if seed % 2 else (points[:16], points[16:])
    assert_equals_paths(surface, first, last, avoid={"area 0"}, radius=0.3 * (seed == 1))


def test_on_a_baked_level():
    mesh = nb.bake("fixtures/demo.obj")
    points = mesh.random_points(60)
    assert_equals_paths(mesh, points[:30], points[30:])


def test_a_point_where_two_islands_touch_is_on_both():
    mesh = mesh_of([rectangle(0, 0, 1, 1), rectangle(1, 1, 2, 2)])
    found = assert_equals_paths(mesh, np.array([(1.0, 0, 1)] * 8), mesh.random_points(40))
    assert np.isfinite(found).all()


def test_the_graph_grows_past_its_first_buffers():
    mesh = floor("mesh", 10, 10, (4, 4, 6, 6))
    points = mesh.random_points(400)
    expected = [mesh.find_paths(start, points[200:]).costs for start in points[:200:33]]
    assert mesh.distances(points[:200], points[200:])[::33] == pytest.approx(np.array(expected))


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_infinite_where_a_path_is_partial_and_always_a_matrix(kind):
    surface, west, east = two_rooms(kind), (2, 0, 5), (18, 0, 5)
    assert surface.find_path(west, east, avoid={"door"}).cost < math.inf
    assert surface.distances(west, [east, west], avoid={"door"}).tolist() == [[math.inf, 0]]
    assert surface.distances(west, east) == pytest.approx(np.array([[16]]))
    assert surface.distances([], [east]).shape == (0, 1)
    assert surface.distances([west], []).shape == (1, 0)
