"""Paths under area costs and exclusions, against geometry and a dense graph."""

import itertools
import math

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize

import navbake as nb
from tests.meshes import awkward_points, blocks, boulders, lifted, mesh_of, rectangle
from tests.polymesh.dense import dense_costs
from tests.polymesh.scenes import RouterScene
from tests.visibility import shortest_length


def tiled(xs, zs, costs, links=()):
    """Rectangles between the cuts, with their costs by (column, row); the rest cost 1."""
    cells = list(itertools.product(range(len(xs) - 1), range(len(zs) - 1)))
    polygons = [rectangle(xs[i], zs[j], xs[i + 1], zs[j + 1]) for i, j in cells]
    return RouterScene(polygons, [costs.get(cell, 1.0) for cell in cells], links)


@pytest.mark.parametrize("cost", [10, math.inf])
def test_mud_is_walked_round(cost):
    path = tiled([0, 8, 12, 20], [0, 8, 10], {(1, 0): cost}).path((2, 0, 4), (18, 0, 4))
    assert path.cost == pytest.approx(4 + 2 * math.hypot(6, 4))
    assert path.points.tolist() == [[2, 0, 4], [8, 0, 8], [12, 0, 8], [18, 0, 4]]


def test_the_corner_of_light_mud_is_cut():
    def cost(cut):
        (x, z), start, goal = cut, (1, 11), (11, 1)
        return math.dist(start, (x, 10)) + 1.2 * math.dist((x, 10), (10, z)) + math.dist((10, z), goal)

    best = minimize(cost, [9, 9], bounds=[(0, 10)] * 2).fun
    path = tiled([0, 10, 20], [0, 10, 20], {(0, 0): 1.2}).path((1, 0, 11), (11, 0, 1))
    assert best < cost((10, 10)) - 1
    assert path.cost == pytest.approx(best, rel=1e-4)


def test_mud_right_across_is_waded():
    path = tiled([0, 8, 12, 20], [0, 10], {(1, 0): 10}).path((2, 0, 4), (18, 0, 4))
    assert (path.cost, path.plan_length, path.length) == pytest.approx((52, 16, 16), rel=1e-4)
    assert path.points[:, 2] == pytest.approx([4] * 4, abs=1e-9)


def test_a_road_attracts():
    path = tiled([0, 40], [0, 8, 10], {(0, 1): 0.5}).path((2, 0, 4), (38, 0, 4))
    assert path.cost == pytest.approx(18 + 4 * math.sqrt(3), rel=1e-4)
    assert path.points[:, 2] == pytest.approx([4, 8, 8, 4])


@pytest.mark.parametrize("miss", [-1e-5, 0, 1e-6, 1e-5, 1e-4])
def test_a_road_is_joined_at_a_corner_that_lies_at_the_critical_angle(miss):
    """The angle's sine is 0.8, so the way to the road and the way back are each the long side of 3, 4 and 5."""
    path = tiled([0, 10, 40], [0, 4, 8], {(0, 1): 0.8, (1, 1): 0.8}).path((6 + miss, 0, 1), (38, 0, 1))
    assert path.cost == pytest.approx(5 + 0.8 * 24 + 5, rel=1e-4)


def test_one_cost_factor_everywhere_scales_the_cost():
    assert tiled([0, 9], [0, 9], {(0, 0): 3}).path((1, 0, 1), (4, 0, 5)).cost == 15


@pytest.mark.parametrize("seed", range(20))
def test_strips_refract(seed):
    rng = np.random.default_rng(seed)
    widths, costs = rng.choice([0.05, 1, 6], 5), rng.choice([0.3, 1, 2, 40], 5)
    xs, (first, last) = np.cumsum([0, *widths]), rng.uniform(0, 30, 2)
    costs[[0, -1]] = np.minimum(costs[[0, -1]], 2)

    def cost(crossings):
        return costs @ np.hypot(widths, np.diff([first, *crossings, last]))

    best = minimize(cost, np.linspace(first, last, 6)[1:-1]).fun
    path = tiled(xs, [0, 11, 30], {(i, j): costs[i] for i in range(5) for j in range(2)}).path(
        (0, 0, first), (xs[-1], 0, last)
    )
    assert best * (1 - 1e-4) <= path.cost <= best * 1.01


def test_crossings_lie_on_sloping_ground():
    scene = RouterScene([rectangle(0, 0, 4, 9, 0, 2), rectangle(4, 0, 8, 9, 2, 2)], [1, 3])
    path = scene.path((0, 0, 1), (8, 2, 8))
    assert path.points[:, :2].tolist() == path.ground_points[:, :2].tolist() == [[0, 0], [4, 2], [8, 2]]


def test_an_excluded_area_stops_a_path_at_its_border():
    scene = tiled([0, 8, 12, 20], [0, 10], {(1, 0): math.inf})
    path = scene.path((2, 0, 4), (18, 0, 4))
    assert (path.status, path.points[-1].tolist()) == ("partial", [8, 0, 4])
    assert scene.closest([(18, 0, 4)], (2, 0, 4))[0].tolist() == [[8, 0, 4]]
    for border, near, far in [(8, 2, 18), (12, 18, 2)]:
        assert scene.path((near, 0, 4), (border, 0, 4)).complete
        assert not scene.reachable((border, 0, 4), (far, 0, 4))


def test_an_agent_on_excluded_ground_gets_off_it():
    path = tiled([0, 8, 12, 20], [0, 8, 10], {(1, 0): math.inf}).path((8.5, 0, 4), (18, 0, 4))
    assert path.points[1] == pytest.approx([8, 0, 4], abs=0.05)
    assert path.cost == pytest.approx(path.plan_length)


@pytest.mark.parametrize(("mud", "cost"), [(1.5, 18), (10, 6 + 2 * 6 + 4), (math.inf, 22)])
def test_a_bridge_is_taken_when_it_is_cheaper(mud, cost):
    scene = tiled([0, 8, 12, 20], [0, 10], {(1, 0): mud}, [((7, 0, 4), (13, 0, 4), True, 2.0)])
    assert scene.path((2, 0, 4), (18, 0, 4)).cost == pytest.approx(cost, rel=1e-4)


def random_scene(seed, factors):
    rng = np.random.default_rng(seed)
    cells_xy = blocks(rng, 8) if seed % 2 else boulders(rng, 5)
    costs, points = rng.choice(factors, len(cells_xy)).tolist(), awkward_points(cells_xy, rng, 10)
    return cells_xy, costs, points, RouterScene([lifted(cell_xy) for cell_xy in cells_xy], costs)


def cost_along(path, cells_xy, costs):
    """Each segment must lie on ground of one cost factor, and takes the lowest that it lies on."""
    cells = np.array([shapely.Polygon(cell_xy).buffer(1e-9, join_style="mitre") for cell_xy in cells_xy])
    grounds = {cost: shapely.union_all(cells[np.equal(costs, cost)]) for cost in set(costs)}
    segments = [shapely.LineString(pair) for pair in itertools.pairwise(path.points[:, ::2])]
    return sum(line.length * min(c for c in grounds if grounds[c].covers(line)) for line in segments if line.length)


@pytest.mark.parametrize("seed", range(8))
def test_random_costs_against_a_dense_graph(seed):
    cells_xy, costs, points, scene = random_scene(seed, [0.5, 1, 1, 1, 3, 10])
    truth = dense_costs(cells_xy, costs, points).ravel()
    paths, joined = scene.paths(lifted(list(itertools.product(points, points)))), np.isfinite(truth)
    assert paths.complete.tolist() == joined.tolist()
    assert (paths.costs[joined] <= 1.01 * truth[joined] + 1e-9).all()
    for path in itertools.islice(paths, 0, None, 7):
        assert path.cost == pytest.approx(cost_along(path, cells_xy, costs), rel=1e-6)
        assert path.length == pytest.approx(path.plan_length)


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_exclusions_leave_exactly_shortest_paths(seed):
    cells_xy, costs, _, scene = random_scene(seed, [1, 1, 1, 1, 1, math.inf])
    cells_xy = [cell_xy for cell_xy, cost in zip(cells_xy, costs, strict=True) if cost == 1]
    region = shapely.union_all([shapely.Polygon(cell_xy) for cell_xy in cells_xy])
    unpinched = region.buffer(-1e-7, join_style="mitre", mitre_limit=1e3)  # No path passes where cells only touch.
    centres = np.random.default_rng(seed).permutation([cell_xy.mean(axis=0) for cell_xy in cells_xy])[:6]
    rest = RouterScene([lifted(cell_xy) for cell_xy in cells_xy])
    for a, b in itertools.combinations(centres, 2):
        path, alike = scene.path(lifted(a), lifted(b)), rest.path(lifted(a), lifted(b))
        truth = shortest_length(region, a, b)
        assert path.complete == scene.reachable(lifted(a), lifted(b)) == math.isfinite(truth)
        assert (path.cost, path.goal_distance) == pytest.approx((alike.cost, alike.goal_distance))
        assert truth - 1e-9 <= (path.cost if path.complete else math.inf) <= shortest_length(unpinched, a, b) + 1e-9


def test_a_path_turns_at_edges_that_are_hardly_longer_than_the_slack():
    rng = np.random.default_rng(6)
    mesh = mesh_of([lifted(cell) for cell in boulders(rng)])
    for centre in mesh.random_points(6, 6):
        kind, is_box = rng.integers(3), rng.random() < 0.6
        shape = (
            nb.Box(centre, (0.5, 1, 0.4), rng.choice([0, 30])) if is_box else nb.Cylinder(centre - (0, 0.5, 0), 0.8, 2)
        )
        if kind == 0:
            mesh.add_obstacle(shape)
        else:
            mesh.add_area(shape, rng.choice([2, 8]), tags=["fire" if kind == 1 else "mud"])
    ends = np.array([(18.50502817, 0, 14.48559428), (0.28123921, 0, 19.95026749)])
    there, back = mesh.find_paths(ends, ends[::-1], avoid="fire").costs
    assert there == pytest.approx(back, rel=1e-4)
