"""Paths through links and to several goals, against a graph of brute-force walks."""

import itertools
import math

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra

import navbake as nb
from navbake.errors import QueryError
from navbake.polymesh.search import workspace
from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, rectangle
from tests.polymesh.scenes import RouterScene
from tests.visibility import shortest_length

PADS = [rectangle(0, 0, 4, 4), rectangle(40, 0, 44, 4), rectangle(50, 0, 54, 4)]


def test_a_long_link_goes_one_way():
    scene = RouterScene(PADS, links=[((3, 0, 2), (41, 0, 2), False, 1.0)])
    path = scene.path((1, 0, 2), (43, 0, 2))
    assert path.complete
    assert path.points[:, 0].tolist() == path.ground_points[:, 0].tolist() == [1, 3, 41, 43]
    assert (path.links, path.polygons.tolist()) == ({1: 0}, [0, 1])
    assert path.plan_length == path.length == path.cost == 42
    assert scene.reachable((1, 0, 2), (43, 0, 2))
    assert not scene.reachable((43, 0, 2), (1, 0, 2))
    assert scene.path((43, 0, 2), (1, 0, 2)).points[-1].tolist() == [40, 0, 2]


def test_a_partial_path_ends_beyond_the_link():
    scene = RouterScene(PADS, links=[((3, 0, 2), (41, 0, 2), False, 1.0)])
    path = scene.path((1, 0, 2), (52, 0, 2))
    assert (path.status, path.points[-1].tolist(), path.goal_distance) == ("partial", [44, 0, 2], 8)
    points, polygons = scene.closest([(52, 0, 2), (-1, 0, 2)], (43, 0, 2))
    assert (points.tolist(), polygons.tolist()) == ([[44, 0, 2], [40, 0, 2]], [1, 1])
    assert scene.closest([(52, 0, 2)], (1, 0, 2))[0].tolist() == [[44, 0, 2]]


@pytest.mark.parametrize("link", [((3, 0, 2), (39, 0, 2), True, 1.0), ((3, 0, 2), (41, 0, 2), True, math.inf)])
def test_a_loose_or_excluded_link_joins_nothing(link):
    scene = RouterScene(PADS, links=[link])
    assert scene.path((1, 0, 2), (43, 0, 2)).status == "partial"
    assert not scene.reachable((1, 0, 2), (43, 0, 2))


def test_ladders_in_a_row_count_their_height():
    floors = [rectangle(0, 0, 4, 4, y) for y in (0, 3, 6)]
    scene = RouterScene(floors, links=[((1, y + 3, 1), (1, y, 1), True, 2.0) for y in (0, 3)])
    path = scene.path((1, 0, 1), (1, 6, 1))
    assert path.points[:, 1].tolist() == path.ground_points[:, 1].tolist() == [0, 3, 6]
    assert (path.links, path.plan_length, path.length, path.cost) == ({0: 0, 1: 1}, 6, 6, 12)


def test_a_chain_of_thousands_of_links():
    count = 3000
    pads = [rectangle(3 * x, 0, 3 * x + 2, 2) for x in range(count + 1)]
    scene = RouterScene(pads, links=[((3 * x + 1.5, 0, 1), (3 * x + 3.5, 0, 1), False, 0.5) for x in range(count)])
    path = scene.path((0.5, 0, 1), (3 * count + 0.5, 0, 1))
    assert list(path.links.values()) == list(range(count))
    assert path.cost == pytest.approx(2 * count)


@pytest.mark.parametrize("seed", range(6))
def test_cheap_links_and_several_goals_give_the_cheapest_path(seed):
    rng = np.random.default_rng(seed)
    cells_xy = blocks(rng, 7) if seed % 2 else boulders(rng, 4)
    region, points = (
        shapely.union_all([shapely.Polygon(cell_xy) for cell_xy in cells_xy]),
        awkward_points(cells_xy, rng, 14),
    )
    graph = np.zeros((14, 14))
    for a, b in zip(*np.triu_indices(14, 1), strict=True):
        graph[a, b] = graph[b, a] = shortest_length(region, points[a], points[b])
    links = []
    for a in range(0, 8, 2):
        two_way, cost = rng.random() < 0.5, rng.choice([0.01, 0.5, 1, 2])
        links.append((lifted(points[a]), lifted(points[a + 1]), two_way, cost))
        for pair in [(a, a + 1), (a + 1, a)][: 1 + two_way]:
            graph[pair] = min(graph[pair], cost * math.dist(points[a], points[a + 1]))
    truth = dijkstra(np.ma.masked_invalid(graph + 1e-300))
    scene, points = RouterScene([lifted(cell_xy) for cell_xy in cells_xy], links=links), lifted(points)
    ends = np.array([(a, b) for a in points for b in points])
    paths, joined = scene.paths(ends), np.isfinite(truth.ravel())
    assert paths.complete.tolist() == joined.tolist() == [scene.reachable(*pair) for pair in ends]
    assert paths.costs[joined] == pytest.approx(truth.ravel()[joined], abs=1e-7)
    for path in paths:
        assert path.length == pytest.approx(path.plan_length, abs=1e-7)
    starts = np.flatnonzero(np.isfinite(truth[:10, 10:].min(axis=1)))
    assert len(starts) >= 5
    for start in starts:
        path = scene.path(points[start], points[10:])
        assert [path.cost, truth[start, 10 + path.goal_index]] == pytest.approx([truth[start, 10:].min()] * 2, abs=1e-7)


def test_with_no_reachable_goal_the_path_ends_nearest_to_one():
    path = RouterScene(PADS).path((41, 0, 2), [(2, 0, 2), (52, 0, 2), (99, 0, 2)])
    assert (path.status, path.goal_index, path.goal_distance) == ("partial", 1, 8)
    assert RouterScene(PADS).path((20, 0, 2), [(2, 0, 2), (52, 0, 2)]).status == "off_surface"


@pytest.mark.parametrize("goals", [np.empty((0, 3)), [(0, 0, 0), (0, math.nan, 0)], (0, math.nan, 0)])
def test_bad_goals_are_refused(goals):
    with pytest.raises(QueryError, match="goal"):
        RouterScene(PADS, links=[((3, 0, 2), (41, 0, 2), False, 1.0)]).path((1, 0, 2), goals)


def test_a_large_batch_keeps_every_path():
    rng = np.random.default_rng(0)
    cells_xy = blocks(rng)
    scene, ends = (
        RouterScene([lifted(cell_xy) for cell_xy in cells_xy]),
        lifted(awkward_points(cells_xy, rng, 40000)).reshape(-1, 2, 3),
    )
    paths = scene.paths(ends)
    for index in range(-1, len(ends), 97):
        alone = scene.path(*ends[index])
        assert np.array_equal(paths[index].points, alone.points)
        assert np.array_equal(paths[index].polygons, alone.polygons)


@pytest.mark.parametrize("bidirectional", [False, True])
def test_a_wide_link_of_no_length_is_not_taken_round_and_round(bidirectional):
    mesh = mesh_of([rectangle(0, 0, 9, 9)])
    mesh.add_link([(2, 0, 4), (7, 0, 4)], [(2, 0, 4), (7, 0, 4)], bidirectional)
    mesh.add_area(nb.Box((4, 0, 8), (1, 1, 0.5)), 0.5)
    paths = mesh.find_paths([(4, 0, 1)], [(4, 0, 7)])
    assert paths.costs == pytest.approx([6], rel=1e-3)
    assert paths._summaries["nodes"] < 500


@pytest.mark.parametrize(
    ("far", "start", "goal"),
    [([(8, 0, 8), (14, 0, 5)], (11, 0, 0), (16, 0, 7)), ([(12, 0, 8), (19, 0, 5)], (16, 0, 1), (18, 0, 8))],
)
def test_a_beam_at_a_skewed_link_is_split_only_a_few_times(far, start, goal, monkeypatch):
    near, mesh = [(3, 0, 3), (19, 0, 3)], mesh_of([rectangle(0, 0, 20, 4), rectangle(0, 5, 20, 8)])
    mesh.add_link(near, far)
    mesh.find_path(start, start)
    monkeypatch.setattr(workspace, "new_scratch", lambda *_: pytest.fail("The search ran out of nodes."))
    way = [start, np.linspace(*near, 2000), np.linspace(*far, 2000), goal]
    least = sum(np.linalg.norm(np.subtract(*leg), axis=1) for leg in itertools.pairwise(way)).min()
    assert mesh.find_path(start, goal).cost == pytest.approx(least, rel=1e-3)


@pytest.mark.parametrize("order", [1, -1])
def test_a_side_on_a_portal_is_seen_at_a_flat_angle(order):
    """The side runs from a wall onto a portal. The corner at (3, 3.5) hides all of it that is before x = 5."""
    cells = [
        [(0, 0), (0, 3.5), (3, 3.5), (3, 0)],
        [(3, 0), (3, 3.5), (3, 4), (20, 4), (20, 0)],
        [(0, 4), (0, 8), (20, 8), (20, 4), (3, 4)],
        [(0, 9), (0, 12), (20, 12), (20, 9)],
    ]
    mesh = mesh_of([lifted(np.array(cell, float)) for cell in cells[::order]])
    mesh.add_link([(1, 0, 4), (17, 0, 4)], [(1, 0, 10), (17, 0, 10)])
    assert mesh.find_path((1, 0, 3), (11, 0, 11)).cost == pytest.approx(6 + math.hypot(10, 2), rel=1e-4)
