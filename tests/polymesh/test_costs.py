"""Routes under area costs and bans, against geometry and a dense graph."""

import itertools
import math

import numpy as np
import pytest
import shapely
from scipy.optimize import minimize

from tests.meshes import awkward_points, blocks, boulders, lifted, rectangle
from tests.polymesh.dense import dense_costs
from tests.polymesh.scenes import World
from tests.visibility import shortest_length


def tiled(xs, zs, costs, links=()):
    """Rectangles between the cuts, with their costs by (column, row); the rest cost 1."""
    cells = list(itertools.product(range(len(xs) - 1), range(len(zs) - 1)))
    polygons = [rectangle(xs[i], zs[j], xs[i + 1], zs[j + 1]) for i, j in cells]
    return World(polygons, [costs.get(cell, 1.0) for cell in cells], links)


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


def test_one_price_everywhere_scales_the_cost():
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
    world = World([rectangle(0, 0, 4, 9, 0, 2), rectangle(4, 0, 8, 9, 2, 2)], [1, 3])
    path = world.path((0, 0, 1), (8, 2, 8))
    assert path.points[:, :2].tolist() == path.ground_points[:, :2].tolist() == [[0, 0], [4, 2], [8, 2]]


def test_a_ban_stops_a_path_at_its_border():
    world = tiled([0, 8, 12, 20], [0, 10], {(1, 0): math.inf})
    path = world.path((2, 0, 4), (18, 0, 4))
    assert (path.status, path.points[-1].tolist()) == ("partial", [8, 0, 4])
    assert world.closest([(18, 0, 4)], (2, 0, 4))[0].tolist() == [[8, 0, 4]]
    for border, near, far in [(8, 2, 18), (12, 18, 2)]:
        assert world.path((near, 0, 4), (border, 0, 4)).complete
        assert not world.reachable((border, 0, 4), (far, 0, 4))


def test_a_unit_on_banned_ground_gets_off_it():
    path = tiled([0, 8, 12, 20], [0, 8, 10], {(1, 0): math.inf}).path((8.5, 0, 4), (18, 0, 4))
    assert path.points[1] == pytest.approx([8, 0, 4], abs=0.05)
    assert path.cost == pytest.approx(path.plan_length)


@pytest.mark.parametrize(("mud", "cost"), [(1.5, 18), (10, 6 + 2 * 6 + 4), (math.inf, 22)])
def test_a_bridge_is_taken_when_it_is_cheaper(mud, cost):
    world = tiled([0, 8, 12, 20], [0, 10], {(1, 0): mud}, [((7, 0, 4), (13, 0, 4), True, 2.0)])
    assert world.path((2, 0, 4), (18, 0, 4)).cost == pytest.approx(cost, rel=1e-4)


def random_scene(seed, prices):
    rng = np.random.default_rng(seed)
    plans = blocks(rng, 8) if seed % 2 else boulders(rng, 5)
    costs, points = rng.choice(prices, len(plans)).tolist(), awkward_points(plans, rng, 10)
    return plans, costs, points, World([lifted(plan) for plan in plans], costs)


def cost_along(path, plans, costs):
    """Each segment must lie on ground of one price, and pays the cheapest that it lies on."""
    cells = np.array([shapely.Polygon(plan).buffer(1e-9, join_style="mitre") for plan in plans])
    grounds = {cost: shapely.union_all(cells[np.equal(costs, cost)]) for cost in set(costs)}
    segments = [shapely.LineString(pair) for pair in itertools.pairwise(path.points[:, ::2])]
    return sum(line.length * min(c for c in grounds if grounds[c].covers(line)) for line in segments if line.length)


@pytest.mark.parametrize("seed", range(8))
def test_random_costs_against_a_dense_graph(seed):
    plans, costs, points, world = random_scene(seed, [0.5, 1, 1, 1, 3, 10])
    truth = dense_costs(plans, costs, points).ravel()
    paths, joined = world.paths(lifted(list(itertools.product(points, points)))), np.isfinite(truth)
    assert paths.complete.tolist() == joined.tolist()
    assert (paths.costs[joined] <= 1.01 * truth[joined] + 1e-9).all()
    for path in itertools.islice(paths, 0, None, 7):
        assert path.cost == pytest.approx(cost_along(path, plans, costs), rel=1e-6)
        assert path.length == pytest.approx(path.plan_length)


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_bans_leave_exactly_shortest_paths(seed):
    plans, costs, _, world = random_scene(seed, [1, 1, 1, 1, 1, math.inf])
    plans = [plan for plan, cost in zip(plans, costs, strict=True) if cost == 1]
    region = shapely.union_all([shapely.Polygon(plan) for plan in plans])
    centres = np.random.default_rng(seed).permutation([plan.mean(axis=0) for plan in plans])[:6]
    rest = World([lifted(plan) for plan in plans])
    for a, b in itertools.combinations(centres, 2):
        path, alike = world.path(lifted(a), lifted(b)), rest.path(lifted(a), lifted(b))
        truth = shortest_length(region, a, b)
        assert path.complete == world.reachable(lifted(a), lifted(b)) == math.isfinite(truth)
        assert (path.cost, path.goal_distance) == pytest.approx((alike.cost, alike.goal_distance))
        assert not path.complete or path.cost >= truth - 1e-9
