import itertools
import math
import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

import navbake as nb

POINTS = [(0, 0, 0), (3, 4, 0), (6, 0, 0), (6, 0, 8), (20, 0, 0)]
EDGES = [(0, 1), (1, 2), (0, 2), (2, 3)]


@pytest.fixture
def graph():
    return nb.WaypointGraph(POINTS, EDGES, weights=[1, 1, 2, 1], bidirectional=[True, True, True, False])


@pytest.mark.parametrize("seed", range(10))
def test_random_graphs_against_dijkstra(seed):
    rng = np.random.default_rng(seed)
    points, edges = rng.uniform(0, 10, (60, 3)), rng.integers(60, size=(130, 2))
    weights, two_way, on = rng.choice([0.05, 1, 1, 4], 130), rng.random(130) < 0.5, rng.random(60) < 0.85
    graph = nb.WaypointGraph(points, edges, weights, two_way)
    graph.disable(np.flatnonzero(~on))
    matrix = np.full((60, 60), math.inf)
    for (a, b), weight, both in zip(edges, weights, two_way, strict=True):
        for tail, head in [(a, b), (b, a)][: (1 + both) * (on[a] & on[b])]:
            matrix[tail, head] = min(matrix[tail, head], weight * math.dist(points[a], points[b]))
    truth, alive = dijkstra(matrix), np.flatnonzero(on)

    for start, goal in rng.choice(alive, (30, 2)):
        path, reached = graph.find_path(points[start], points[goal]), np.flatnonzero(truth[start] < math.inf)
        end = reached[np.linalg.norm(points[reached] - points[goal], axis=1).argmin()]
        assert (path.complete, path.polygons[0], path.polygons[-1]) == (goal in reached, start, end)
        assert path.cost == pytest.approx(truth[start, end])
        assert path.cost == pytest.approx(sum(matrix[step] for step in itertools.pairwise(path.polygons)))
        assert graph.closest_point(points[goal], reachable_from=start).polygon == end
    for goals in (alive[1:4], alive[1:30]):
        path = graph.find_path(alive[0], points[goals])
        assert (path.cost if path.complete else math.inf) == pytest.approx(truth[alive[0], goals].min())
    places = rng.uniform(0, 10, (50, 3))
    nearest = alive[np.linalg.norm(places[:, None] - points[alive], axis=2).argmin(axis=1)]
    np.testing.assert_array_equal(graph.closest_points(places), points[nearest])


def test_a_path_is_like_that_of_a_mesh(graph):
    path = graph.find_path((0, 1, 0), [(99, 0, 0), (6, 0, 9)])
    assert isinstance(path, nb.Path)
    assert path.points.tolist() == path.ground_points.tolist() == [list(point) for point in POINTS[:4]]
    assert (path.status, path.cost, path.length, path.plan_length, path.links) == ("complete", 18, 18, 14, {})
    assert (path.goal_index, path.goal_distance) == (1, 1)
    assert graph.find_paths(POINTS[2:4], POINTS[0]).complete.tolist() == [True, False]


def test_changes(graph):
    path = graph.find_path(0, 2)
    graph.disable(1)
    graph.disable({1})
    assert (path.valid, graph.find_path(0, 2).cost, graph.revision) == (False, 12, 1)
    assert graph.closest_point((3.1, 4, 0)).polygon == 2
    graph.enable([1])
    graph.set_weights(2, 0.5)
    assert (path.valid, graph.find_path(0, 2).cost, graph.revision) == (True, 3, 3)
    assert pickle.loads(pickle.dumps(graph)).find_path(0, 2).cost == 3
    with pytest.raises(ValueError, match="read-only"):
        graph.enabled[0] = False


def test_ends_that_stand_for_no_point(graph):
    assert graph.find_path((0, 9, 9), 2, snap=1).status == "off_surface"
    assert graph.find_path(0, (6, 0, 11), snap=1).status == "partial"
    assert [graph.closest_point(point).island for point in POINTS[3:]] == [0, 1]
    graph.disable(range(5))
    assert graph.find_path(POINTS[0], POINTS[1]).points.shape == (0, 3)
    with pytest.raises(nb.QueryError, match="switched off"):
        graph.closest_point(POINTS[0])


def test_one_point_and_points_that_coincide():
    assert nb.WaypointGraph([(1, 2, 3)], []).find_path((0, 0, 0), (9, 9, 9)).points.tolist() == [[1, 2, 3]]
    assert nb.WaypointGraph([(0, 0, 0), (0, 0, 0), (1, 0, 0)], [(0, 1), (1, 2)]).find_path(0, 2).cost == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "points is empty"),
        (([(0, 0, math.nan)], []), "must be finite"),
        ((POINTS, [(0, 5)]), r"edges\[0, 1\] is 5; there are 5 points"),
        ((POINTS, [(0, -1)]), "is -1"),
        ((POINTS, [(0, 1.5)]), "is 1.5"),
        ((POINTS, [(0, 1, 2.0)]), "weights="),
        ((POINTS, EDGES, [1, 1, 0, 1]), r"weights\[2\] is 0"),
        ((POINTS, EDGES, [1, 1]), "one for each edge"),
        ((POINTS, EDGES, 1, "no"), "bidirectional"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(nb.SettingsError, match=message):
        nb.WaypointGraph(*arguments)
