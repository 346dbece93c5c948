"""The corner graph changes how long a search takes, and never how long its path is."""

import itertools
import math

import numpy as np
import pytest
import shapely

import navbake as nb
from benchmarks.levels import car_park
from navbake.polymesh.search.corner_graph import NO_GRAPH, build_corner_graph
from navbake.surface.backend import backend_of
from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, moved, rectangle, spiral
from tests.polymesh.flow_field.following import scatter
from tests.visibility import shortest_length


def slits(rng):
    """Squares, some of whose corners are raised on one side. That leaves walls with no thickness, all in line."""
    is_raised, squares = rng.random((9, 9)) < 0.25, [rectangle(x, z, x + 1, z + 1) for x, z in np.ndindex(8, 8)]
    for square in squares:
        square[[0, 3], 1] = 0.2 * is_raised[tuple(square[[0, 3], ::2].astype(int).T)]
    return [square[corners] for square in squares for corners in ([0, 1, 2], [0, 2, 3])]


KINDS = {
    "blocks": lambda rng: [lifted(each) for each in blocks(rng)],
    "boulders": lambda rng: [lifted(each) for each in boulders(rng)],
    "slits": slits,
    "spiral": lambda rng: spiral(),
}


def graph_of(mesh):
    return backend_of(mesh).router.corner_graph


def with_graph(mesh):
    graph_of(mesh).count_excess(math.inf, backend_of(mesh).state().mesh, build_corner_graph)
    assert graph_of(mesh).table is not NO_GRAPH
    return mesh


def searched(paths):
    """Whether Polyanya found each."""
    return paths._summaries["nodes"] > 0


def bends_on_graph(paths):
    return [path for path in itertools.compress(paths, ~searched(paths)) if len(path.points) > 2]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", [blocks, boulders])
def test_paths_are_the_shortest_and_lie_in_their_corridors(kind, seed):
    rng = np.random.default_rng(seed)
    cells = kind(rng)
    mesh = with_graph(mesh_of([lifted(cell) for cell in cells]))
    region = shapely.union_all([shapely.Polygon(cell) for cell in cells])
    paths = bends_on_graph(mesh.find_paths(*lifted(awkward_points(cells, rng, 400)).reshape(2, -1, 3)))
    assert len(paths) >= 20
    for path in paths[:4]:
        assert path.plan_length == pytest.approx(shortest_length(region, *path.points[[0, -1], ::2]), abs=1e-7)
    for path in paths:
        corridor = path.polygons.tolist()
        assert len(set(corridor)) == len(corridor)
        assert all(len(set(mesh.polygons[a]) & set(mesh.polygons[b])) >= 2 for a, b in itertools.pairwise(corridor))
        allowed = shapely.union_all([shapely.Polygon(cells[polygon]) for polygon in corridor]).buffer(1e-9)
        assert allowed.covers(shapely.LineString(path.points[:, ::2]))


@pytest.mark.parametrize(("shift", "obstacles", "error"), [(0, 0, 1e-9), (5e6, 0, 2e-6), (0, 6, 2e-5)])
@pytest.mark.parametrize("seed", [1, 5])
@pytest.mark.parametrize("kind", KINDS)
def test_paths_and_distances_agree_with_polyanya(kind, seed, shift, obstacles, error):
    rng = np.random.default_rng(seed)
    polygons = [lifted(moved(each[:, ::2], seed - 1, 1, shift), each[:, 1]) for each in KINDS[kind](rng)]
    mesh = mesh_of(polygons)
    scatter(mesh, rng, 0.5, obstacles=obstacles)
    points = np.concatenate([awkward_points(polygons, rng, 30), [each.mean(axis=0) for each in polygons[:30]]])
    starts, goals = points.repeat(len(points), axis=0), np.tile(points, (len(points), 1))
    graph_of(mesh).is_final = True
    expected = mesh.find_paths(starts, goals)
    graph_of(mesh).reset()
    paths = with_graph(mesh).find_paths(starts, goals)
    assert searched(paths).sum() < searched(expected).sum() - 100
    assert abs(paths.plan_lengths - expected.plan_lengths).max() < error
    assert abs(mesh.distances(points, points).ravel() - expected.plan_lengths)[expected.complete].max() < error


@pytest.mark.parametrize("in_one_batch", [False, True])
def test_it_comes_after_many_searches_and_goes_with_a_change(in_one_batch):
    mesh = nb.bake(car_park(2))
    starts, goals = mesh.random_points(2000).reshape(2, -1, 3)
    first = mesh.find_paths(starts[:20], goals[:20])
    assert graph_of(mesh).table is NO_GRAPH
    if in_one_batch:
        mesh.find_paths(starts, goals)
    else:
        list(map(mesh.find_path, starts, goals))
    again = mesh.find_paths(starts[:20], goals[:20])
    assert not searched(again).any()
    assert again.lengths == pytest.approx(first.lengths)
    path = bends_on_graph(again)[0]
    mesh.add_obstacle(nb.Cylinder(path.points[1], 0.3, 1))
    around = mesh.find_path(*path.points[[0, -1]])
    assert around.valid
    assert not path.valid


def test_a_mesh_with_areas_gets_none_and_its_straight_paths_keep_their_borders():
    mesh = mesh_of([rectangle(0, 0, 9, 9)])
    mesh.add_area(nb.Box((4, 0, 4), (2, 2, 2)))
    assert build_corner_graph(backend_of(mesh).state().mesh) is NO_GRAPH
    assert [len(areas) for areas in mesh.find_path((0.5, 0, 4.1), (8, 0, 4.2)).areas] == [0, 1, 0]


def test_a_path_longer_than_the_buffers_is_whole():
    rows = 5000
    cells = [(x, 2 * row) for row in range(rows) for x in range(3)]
    cells += [(2 * (row % 2 == 0), 2 * row + 1) for row in range(rows - 1)]
    mesh = with_graph(mesh_of([rectangle(x, z, x + 1, z + 1) for x, z in cells]))
    (path,) = bends_on_graph(mesh.find_paths((0.5, 0, 0.5), [(0.5, 0, 2 * rows - 1.5)]))
    assert (len(path.points), len(path.polygons)) == (2 * rows, len(cells))


def test_a_live_mesh_gets_one_with_landmarks_after_each_change():
    mesh = nb.bake(car_park(2), live=True)
    starts, goals = mesh.random_points(200, island=0).reshape(2, -1, 3)
    for change, spot in zip([mesh.add_obstacle, mesh.add_geometry, mesh.add_obstacle], starts, strict=False):
        change(nb.Box(spot, (2, 1, 2)))
        expected = mesh.find_paths(starts, goals)
        assert searched(expected).any()
        assert with_graph(mesh).find_paths(starts, goals).costs == pytest.approx(expected.costs, abs=1e-7)
        assert graph_of(mesh).table.corners["distances"].any(axis=0).all()
