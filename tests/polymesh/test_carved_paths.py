"""Paths on baked meshes with obstacles and areas, against brute force on the polygons that result."""

import itertools

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import plane
from tests.meshes import awkward_points, lifted, mesh_of, rectangle
from tests.polymesh.carving.terrains import footprint, random_shape
from tests.polymesh.dense import dense_costs
from tests.polymesh.flow_field.following import scatter
from tests.visibility import shortest_length


def carved_floor(rng, obstacles):
    mesh = nb.bake(soup_level(plane((0, 24), 0, (0, 24))), nb.Agent(0.3, 1.8, 0.4))
    for x, z in rng.uniform(0, 24, (obstacles, 2)):
        mesh.add_obstacle(random_shape(rng, x, 0, z))
    return mesh


def cells_xy_of(mesh):
    return [mesh.vertices[polygon[::-1], ::2] for polygon in mesh.polygons]


@pytest.mark.parametrize("seed", range(4))
def test_paths_round_obstacles_are_shortest(seed):
    rng = np.random.default_rng(seed)
    mesh = carved_floor(rng, 8)
    cells_xy = cells_xy_of(mesh)
    region = shapely.union_all([shapely.Polygon(cell_xy) for cell_xy in cells_xy])
    for a, b in awkward_points(cells_xy, rng, 12).reshape(-1, 2, 2):
        truth = shortest_length(region, a, b)
        for path in (mesh.find_path(lifted(a), lifted(b)), mesh.find_path(lifted(a), lifted([b, b]))):
            assert (path.plan_length if path.complete else np.inf) == pytest.approx(truth, abs=1e-7)


def test_a_path_goes_through_a_dead_end_to_pass_an_obstacle():
    mesh = mesh_of([rectangle(0, 0, 4, 10), rectangle(4, 0, 8, 10)], agent=None)
    mesh.add_obstacle(nb.Box((2, 0, 5), (3, 1, 1)))
    assert mesh.find_path((2, 0, 0), (2, 0, 10)).plan_length == pytest.approx(12, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_areas_against_a_dense_graph(seed):
    rng = np.random.default_rng(seed)
    mesh, areas = carved_floor(rng, 3), []
    for x, z in itertools.product((6, 18), repeat=2):
        shape = nb.Box((x, 0, z), (rng.uniform(0.1, 4), 1, 4), rng.uniform(0, 90))
        areas.append((footprint(shape), mesh.add_area(shape, cost=rng.choice([0.4, 2, 10])).cost))
    cells_xy, points = cells_xy_of(mesh), mesh.random_points(8, seed=seed)
    costs = [
        next((c for area, c in areas if area.contains(shapely.Point(cell_xy.mean(axis=0)))), 1) for cell_xy in cells_xy
    ]
    truth = dense_costs(cells_xy, costs, points[:, ::2]).ravel()
    paths, joined = mesh.find_paths(points.repeat(8, axis=0), np.tile(points, (8, 1))), np.isfinite(truth)
    assert paths.complete.tolist() == joined.tolist()
    assert paths.costs[joined] == pytest.approx(truth[joined], rel=0.03)
    assert (paths.costs[joined] <= 1.01 * truth[joined]).all()


def test_paths_stay_readable_after_a_change():
    mesh = carved_floor(np.random.default_rng(0), 0)
    block = mesh.add_obstacle(nb.Box((12, 0, 12), (2, 1, 2)))
    known, path = (mesh.find_path((2, 0, 11), (22, 0, 11)) for _ in range(2))
    paths, expected = mesh.find_paths([(2, 0, 11)], [(22, 0, 11)]), (known.ground_points, known.polygons)
    block.shape = nb.Box((8, 0, 9), (2, 1, 4))
    for kept in (path, paths[0]):
        assert np.array_equal(kept.ground_points, expected[0])
        assert np.array_equal(kept.polygons, expected[1])


def test_a_start_in_line_with_a_row_of_edges_finds_its_path():
    """Cuts leave straight rows of short edges. A search node along one has no width, and must not turn round."""
    mesh = mesh_of([rectangle(0, 0, 20, 20)])
    scatter(mesh, np.random.default_rng(374), 2, obstacles=3, areas=8)
    edges = np.concatenate([mesh.vertices[np.stack([each, np.roll(each, 1)], axis=1)] for each in mesh.polygons])
    middles = edges.mean(axis=1)
    starts, goal = middles[np.linalg.norm(middles - (9.8, 0, 4.5), axis=1) < 0.3], (17.478445168005, 0, 12.030202697164)
    assert len(starts)
    nudged = mesh.find_paths(starts + np.array([1e-5, 0, 0]), goal)
    assert mesh.find_paths(starts, goal).costs == pytest.approx(nudged.costs, rel=0.01)


def test_round_an_obstacle_through_a_dead_end_that_has_two_portals():
    hall = lifted([(0, 0), (2, 0), (2, 4), (2, 8), (0, 8)])
    room = lifted([(2, 0), (6, 0), (6, 8), (2, 8), (2, 4)])
    mesh = mesh_of([hall, room])
    mesh.add_obstacle(nb.Box((1, 0, 4), (2, 1, 0.5)))
    for ends in ((1, 0, 1), (1, 0, 7)), ((1, 0, 7), (1, 0, 1)):
        path = mesh.find_path(*ends)
        assert path.complete
        assert path.points[:, 0].max() > 3


def test_a_round_area_cuts_few_polygons_away_from_its_rim():
    mesh = mesh_of([rectangle(-9, -9, 9, 9)])
    mesh.add_area(nb.Cylinder((0, -1, 0), 2, 2), 4)
    assert len(mesh.polygons) > 70
    for side in -4, 4:
        assert len(mesh.find_path((side, 0, -8), (side, 0, 8)).polygons) <= 3


@pytest.mark.parametrize(("cost", "enters"), [(0.2, True), (4, False)])
def test_a_path_enters_a_dead_end_only_for_cheaper_ground(cost, enters):
    hall = lifted([(0, 0), (2, 0), (2, 1), (2, 19), (2, 20), (0, 20)])
    mesh = mesh_of([hall, rectangle(2, 1, 6, 19)])
    mesh.add_area(nb.Box((4, 0, 10), (1, 1, 8)), cost)
    path = mesh.find_path((1, 0, 0.5), (1, 0, 19.5))
    assert (path.points[:, 0].max() > 2) == enters
    assert (path.cost < 12) if enters else (path.cost == pytest.approx(19))
