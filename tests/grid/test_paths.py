"""Paths on a grid, against Dijkstra, geometry and published lengths."""

import itertools
import math

import numpy as np
import pytest
import shapely

import navbake as nb
from benchmarks.moving_ai import read_map, read_scenarios
from tests.grid.grids import RULES, cheapest_from, drawn, integral, line_of, open_centres, scattered, walls_of

METHODS = ("astar", "smooth", "theta")


@pytest.mark.parametrize("name", ["arena", "aurora", "maze512-32-9"])
def test_every_published_optimum(shared, name):
    grid = nb.NavGrid(read_map(shared / f"data/paths/{name}.map"))
    starts, goals, lengths = read_scenarios(shared / f"data/paths/{name}.map.scen")
    paths = grid.find_paths(starts, goals, method="astar")
    assert paths.complete.all()
    np.testing.assert_allclose(paths.plan_lengths, lengths, rtol=5e-6)  # They are given to six digits.


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(9))
def test_astar_is_dijkstra(rule, seed):
    rng = np.random.default_rng(seed)
    walkable, costs = scattered(rng, with_costs=seed % 3 > 0)
    grid, links = nb.NavGrid(walkable, costs=costs, diagonal=rule), []
    for a, b in open_centres(rng, walkable, 6 * (seed % 2)).reshape(-1, 2, 2):
        link = grid.add_link(a, b, bidirectional=rng.random() < 0.5, cost=rng.choice([0.05, 1, 2]))
        links += [(a, b, link.cost), (b, a, link.cost)][: 1 + link.bidirectional]
    start, *goals = open_centres(rng, walkable, 40)
    truth = cheapest_from(start, walkable, costs, rule, links)[tuple(np.int_(goals).T[::-1])]
    paths = grid.find_paths(start, goals, method="astar")
    assert paths.complete.tolist() == np.isfinite(truth).tolist() == [grid.reachable(start, goal) for goal in goals]
    np.testing.assert_allclose(paths.costs[paths.complete], truth[paths.complete], rtol=1e-12)
    first = int(paths.complete.argmax())
    several, truth = grid.find_path(start, goals[: first + 5], method="astar"), truth[: first + 5]
    assert several.complete
    assert several.cost == pytest.approx(truth.min()) == truth[several.goal_index]


def test_jumps_see_a_road_far_from_the_straight_line():
    costs = np.ones((150, 200))
    costs[140] = 0.01
    path = nb.NavGrid(np.ones(costs.shape, bool), costs=costs).find_path((0, 70), (199, 70), method="astar")
    assert path.cost == pytest.approx(cheapest_from((0, 70), costs > 0, costs, "no_corner_cutting")[70, 199])


@pytest.mark.parametrize("radius", [0, 0.3, 0.5, 0.8, 1.3])
@pytest.mark.parametrize("rule", RULES)
def test_every_segment_has_line_of_sight_and_no_shortcut_costs_more(rule, radius):
    for seed in range(3):
        rng = np.random.default_rng([seed, RULES.index(rule), int(radius * 10)])
        walkable, costs = scattered(rng, closed=0.25 if radius <= 0.5 else 0.05, with_costs=seed > 0)
        grid, walls = nb.NavGrid(walkable, costs=costs, diagonal=rule), walls_of(walkable)
        inner = walls.buffer(-1e-6)
        ends = np.concatenate([open_centres(rng, walkable, 6), rng.uniform(-1, 25, (8, 2))]).reshape(-1, 2, 2)
        assert grid.find_paths(ends[:, 0], ends[:, 1], radius=radius).complete.any()
        for start, goal in ends:
            astar, smooth, theta = paths = [grid.find_path(start, goal, radius=radius, method=m) for m in METHODS]
            assert astar.status == smooth.status == theta.status
            assert theta.cost <= smooth.cost <= astar.cost + 1e-9
            for path in paths if astar.status != "off_surface" else ():
                assert all(grid.raycast(a, b, radius=radius).clear for a, b in itertools.pairwise(path.points))
                assert not inner.intersects(line_of(path.points))
                assert walls.distance(line_of(path.points)) >= radius - 1e-8
                assert walkable.flat[path.polygons].all()
                assert (np.abs(np.diff(np.divmod(path.polygons, walkable.shape[1]))).max(axis=0, initial=0) == 1).all()


@pytest.mark.parametrize("radius", [0, 0.25, 0.5, 1.2])
@pytest.mark.parametrize("rule", RULES)
def test_line_of_sight_is_symmetric_and_true_to_geometry(rule, radius):
    rng = np.random.default_rng([RULES.index(rule), int(radius * 100)])
    walkable = rng.random((12, 12)) > (0.15 if radius < 1 else 0.01)
    walkable[6, 6] = False
    grid, walls = nb.NavGrid(walkable, 0.1, (7.3, -2.9), diagonal=rule), walls_of(walkable)
    # Centres, sides and corners make every tie.
    points = np.concatenate([rng.integers(-1, 24, (40, 2)) / 2, rng.uniform(0, 11, (8, 2))])
    points = points[(shapely.distance(walls, shapely.points(points)) >= radius)]
    points = points[~shapely.contains_xy(walls, *points.T)][:20]
    inner, seen = walls.buffer(-1e-7), set()
    for a, b in itertools.combinations(points, 2):
        ends, line = np.array([a, b]) * 0.1 + (7.3, -2.9), shapely.LineString([a, b])
        clear = grid.raycast(*ends, radius=radius * 0.1).clear
        assert clear == grid.raycast(*ends[::-1], radius=radius * 0.1).clear
        if radius:
            assert clear == (walls.distance(line) >= radius - 1e-12)
        elif inner.intersects(line) or not walls.intersects(line):
            assert clear == (not walls.intersects(line))
        seen.add(clear)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("rows", "passes"), [((".#", "#."), {"always"}), ((".#", ".."), {"always", "past_one_corner"})]
)
def test_a_line_through_a_corner_obeys_the_rule(rows, passes):
    for rule in RULES:
        grid = drawn(*rows, diagonal=rule)
        assert grid.raycast((0, 0), (1, 1)).clear == grid.raycast((1, 1), (0, 0)).clear == (rule in passes)
        for method in METHODS:
            assert (grid.find_path((0, 0), (1, 1), method=method).plan_length == math.sqrt(2)) == (rule in passes)
        assert not grid.raycast((0, 0), (1, 1), radius=0.01).clear


@pytest.mark.parametrize("method", METHODS)
def test_a_step_costs_the_cell_that_it_enters(method):
    grid = drawn("9.3", cell_size=2)
    assert grid.find_path((0, 0), (4, 0), method=method).cost == 2 * (1 + 3)
    assert grid.find_path((4, 0), (0, 0), method=method).cost == 2 * (1 + 9)


def test_a_shortcut_keeps_off_the_swamp():
    grid = drawn(".......", ".99999.", ".99999.", ".99999.", ".......")
    for method in METHODS:
        path = grid.find_path((0, 2), (6, 2), method=method)
        assert integral(path.points, np.array(grid.costs)) == pytest.approx(path.plan_length, rel=0.01) == path.cost


def test_smooth_leaves_no_waypoint_that_could_be_skipped():
    rng = np.random.default_rng(1)
    walkable, _ = scattered(rng, 40)
    grid = nb.NavGrid(walkable)
    paths = grid.find_paths(*open_centres(rng, walkable, 30).reshape(2, -1, 2))
    assert max(len(path.points) for path in paths) > 3
    for path in paths:
        for first, last in itertools.combinations(range(len(path.points)), 2):
            assert grid.raycast(path.points[first], path.points[last]).clear == (last == first + 1)


def test_theta_takes_the_other_side_of_an_obstacle():
    """Eight directions overrate the path below the wall, which is the shorter in straight lines."""
    walkable = np.ones((41, 41), bool)
    walkable[1:18, 20] = False
    theta = nb.NavGrid(walkable).find_path((0, 0), (40, 20), method="theta")
    assert theta.complete
    above, below = 21 + math.hypot(19, 20), math.hypot(19, 18) + math.hypot(21, 2)
    assert theta.cost <= min(above, below) + 1e-9
    rng = np.random.default_rng(0)
    walkable, _ = scattered(rng, 40, 0.1)
    grid, sides = nb.NavGrid(walkable), []
    for ends in open_centres(rng, walkable, 80).reshape(-1, 2, 2):
        smooth, theta = (grid.find_path(*ends, method=method) for method in ("smooth", "theta"))
        if theta.cost < smooth.cost - 1e-6:
            between = shapely.make_valid(shapely.Polygon([*smooth.points, *theta.points[::-1]]))
            sides.append(shapely.contains_xy(between, *np.argwhere(~walkable).T[::-1]).any())
    assert any(sides)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gap", [1, 2, 3, 4])
def test_a_body_takes_exactly_the_gaps_that_it_fits(gap, method):
    walkable = np.ones((15, 15), bool)
    walkable[7, :3] = walkable[7, 3 + gap :] = False
    grid = nb.NavGrid(walkable, cell_size=0.3)
    for radius, fits in [(0.15 * gap - 0.01, True), (0.15 * gap, True), (0.15 * gap + 0.001, False)]:
        assert grid.find_path((3, 0.9), (3, 3.3), radius=radius, method=method).complete == fits
        assert grid.reachable((3, 0.9), (3, 3.3), radius=radius) == fits


@pytest.mark.parametrize("radius", [0.2, 0.5, 0.7, 1.6])
def test_a_goal_is_approached_as_closely_as_the_body_fits(radius):
    walkable = np.ones((12, 12), bool)
    walkable[:, 9:] = False
    grid = nb.NavGrid(walkable)
    for goal, end in [((8.4, 5.3), (8.5 - radius, 5.3)), ((8.4, -0.4), (8.5 - radius, radius - 0.5))]:
        path = grid.find_path((3, 6), goal, radius=radius)
        assert (path.status, path.goal_distance) == ("complete", pytest.approx(math.dist(goal, end)))
        assert path.points[-1] == pytest.approx(end)
    far = grid.find_path((3, 6), (30, 5.3), radius=radius)
    assert (far.status, far.points[-1]) == ("partial", pytest.approx((8.5 - radius, 5.3)))


def test_a_body_that_fits_nowhere_is_off_the_surface():
    assert [drawn("...", "...").find_path((1, 0), (2, 1), radius=r).status for r in (1.1, 1e15)] == ["off_surface"] * 2


def test_a_goal_in_a_thin_wall_is_reached_from_either_side():
    grid = drawn("..#..")
    assert [grid.find_path((x, 0), (2, 0)).status for x in (0, 4)] == ["complete"] * 2
    assert grid.find_path((0, 0), (3, 0)).status == "partial"


def test_each_query_has_its_own_terrain_costs_and_exclusions():
    grid = nb.NavGrid(np.ones((1, 4), bool), terrain=[["", "swamp", "swamp", None]])
    assert [grid.find_path((0, 0), (3, 0), costs=costs).cost for costs in (None, {"swamp": 3})] == pytest.approx([3, 7])
    assert not grid.reachable((0, 0), (3, 0), avoid={"swamp"})
    assert grid.find_path((2, 0), (3, 0), avoid={"swamp"}).cost == pytest.approx(1)
    assert not grid.reachable((1, 0), (3, 0), avoid={"swamp"})
    with pytest.raises(nb.QueryError, match="nearest name is 'swamp'"):
        grid.find_path((0, 0), (3, 0), costs={"swomp": 3})


@pytest.mark.parametrize("method", ["astar", "smooth", "theta"])
@pytest.mark.parametrize("turned", [False, True])
def test_a_wide_body_pays_for_a_river_once(method, turned):
    costs = np.ones((11, 15))
    costs[:, 7], costs[7:, 7] = 5, 1  # The ford is a little too far off.
    ends = np.array([(5, 3), (9, 3)])
    grid, ends = nb.NavGrid(np.ones((15, 11) if turned else (11, 15))), ends[:, ::-1] if turned else ends
    grid.costs = costs.T if turned else costs
    for start, goal in (ends, ends[::-1]):
        assert grid.find_path(start, goal, radius=0.8, method=method).cost == pytest.approx(8)
        assert grid.flow_field(goal, radius=0.8).costs(start) == pytest.approx(8)
