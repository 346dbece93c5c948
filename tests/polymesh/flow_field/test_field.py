import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import navbake as nb
from navbake.polymesh.flow_field import build
from navbake.surface.backend import backend_of
from navbake.surface.flow_field import sample_located
from tests.meshes import lifted, mesh_of, rectangle, ring, spiral
from tests.polymesh.flow_field.following import hop, scatter

GOAL = (2, 0, 10)


@pytest.fixture
def yard():
    return mesh_of([rectangle(0, 0, 20, 20)])


def wall(x, half_length=20):
    return nb.Box((x, 0, 10), (1, 1, half_length))


def test_one_huge_polygon_points_straight_at_the_goal():
    mesh = mesh_of([rectangle(0, 0, 1e4, 1e4)])
    points = np.vstack([mesh.random_points(50), np.add(GOAL, (1e-3, 0, 0))])
    flow, offsets = mesh.flow_field(GOAL).read(points), GOAL - points
    np.testing.assert_allclose(flow.costs, np.linalg.norm(offsets, axis=1))
    np.testing.assert_allclose(flow.directions, offsets / flow.costs[:, None], atol=1e-12)


def test_one_bare_point_gets_bare_answers(yard):
    field = yard.flow_field(GOAL)
    assert field.costs((5, 0, 14)) == 5
    assert field.directions((5, 0, 14)).tolist() == [-0.6, 0, -0.8]
    assert (field.costs(GOAL), field.directions(GOAL).tolist()) == (0, [0, 0, 0])
    assert field.directions([]).shape == (0, 3)


def test_a_corner_leads_on_to_the_next():
    field = mesh_of(ring()).flow_field((2.5, 0, 1.2))
    assert field.read([(0.5, 0, 1.2), (1, 0, 1), (2, 0, 1)]).waypoints.tolist() == [[1, 0, 1], [2, 0, 1], [2.5, 0, 1.2]]


def test_each_point_goes_to_its_cheapest_goal(yard):
    flow = yard.flow_field([(99, 0, 99), GOAL, (18, 0, 10)]).read([(5, 0, 10), (11, 0, 10)])
    assert (flow.goal_indices.tolist(), flow.costs.tolist()) == ([1, 2], [3, 7])


def test_stacked_floors_have_their_own_directions():
    mesh = mesh_of(spiral())
    low, high = mesh.flow_field((2, 3, 0.01)).directions([(-2, 1.5, 0), (-2, 4.5, 0)])
    assert (low[2], high[2]) == pytest.approx((-0.5, 0.5))  # Each grazes the inner rim.


def test_z_up():
    mesh = mesh_of([each[:, [0, 2, 1]] for each in ring()], up="z")
    assert mesh.flow_field((2.5, 1.2, 0)).read((0.5, 1.2, 0)).waypoints.tolist() == [1, 1, 0]


def test_what_is_unreachable_is_marked(yard):
    yard.add_obstacle(wall(10))
    flow = yard.flow_field(GOAL).read([(15, 0, 10), (99, 0, 99), (5, 0, 10)])
    assert flow.reachable.tolist() == [False, False, True]
    assert flow.costs[:2].tolist() == [math.inf] * 2
    assert flow.goal_indices.tolist() == [-1, -1, 0]
    assert not flow.directions[:2].any()
    assert np.isnan(flow.waypoints[:2]).all()


def test_snap_is_for_goals_and_points_alike(yard):
    assert not yard.flow_field((-2, 0, 10)).reachable((5, 0, 10))
    assert yard.flow_field((-2, 0, 10), snap=3).costs((22, 0, 10)) == pytest.approx(20)


@pytest.mark.parametrize("factor", [0.01, 0.5, 1.001, 3, 1000])
def test_a_border_bends_the_path_by_snells_law(yard, factor):
    yard.add_area(nb.Box((20, 0, 10), (10, 1, 20)), factor)
    field = yard.flow_field(GOAL)
    for x, z in [(10.001, 19), (10.5, 1), (19, 19), (15, 10)]:

        def cost(at, x=x, z=z):
            return math.hypot(8, at - 10) + factor * math.hypot(x - 10, z - at)

        best = minimize_scalar(cost, bounds=(0, 20), options={"xatol": 1e-9})
        flow = field.read((x, 0, z))
        assert flow.costs == pytest.approx(best.fun, rel=1e-3)
        assert cost(flow.waypoints[2]) == pytest.approx(best.fun, rel=1e-3)


def test_a_road_is_joined_and_left_at_the_critical_angle(yard):
    yard.add_area(nb.Box((10, 0, 0), (20, 1, 1)), 0.25)
    assert yard.flow_field((1, 0, 3)).costs((19, 0, 4)) == pytest.approx(18 * 0.25 + 5 * math.sqrt(15 / 16), rel=1e-3)


def test_a_field_has_its_own_costs_and_exclusions(yard):
    yard.add_area(wall(10, 5), 100, "mud")
    round_it = 2 * math.hypot(7, 5) + 2
    assert yard.flow_field(GOAL).costs((18, 0, 10)) == pytest.approx(round_it)
    assert yard.flow_field(GOAL, costs={"mud": 1.1}).costs((18, 0, 10)) == pytest.approx(16.2, rel=1e-3)
    assert yard.flow_field(GOAL, costs={"mud": 1}, avoid="mud").costs((18, 0, 10)) == pytest.approx(round_it)


def test_excluded_ground_is_left_but_never_entered(yard):
    yard.add_area(wall(10), name="lava")
    field = yard.flow_field(GOAL, avoid={"lava"})
    assert field.costs([(9.5, 0, 10), (10.5, 0, 10), (12, 0, 10)]).tolist() == pytest.approx([7.5, math.inf, math.inf])
    assert not yard.flow_field((10, 0, 10), avoid={"lava"}).reachable(GOAL)


def test_a_one_way_link_is_taken_one_way():
    mesh = mesh_of([rectangle(0, 0, 4, 4), rectangle(0, 0, 4, 4, 5)])
    drop = mesh.add_link((1, 5, 1), (1, 0, 1), bidirectional=False, cost=2, name="drop")
    flow = mesh.flow_field((4, 0, 1)).read([(3, 0, 1), (3, 5, 1), (1, 5, 1)])
    assert (flow.costs.tolist(), flow.links) == ([1, 15, 13], {1: drop, 2: drop})
    assert flow.takes_link.tolist() == [False, True, True]
    assert (flow.waypoints[1].tolist(), flow.link_ends[1].tolist()) == ([1, 5, 1], [1, 0, 1])
    assert flow.directions[1:].tolist() == [[-1, 0, 0], [0, -1, 0]]
    assert not mesh.flow_field((4, 5, 1)).reachable((3, 0, 1))
    assert not mesh.flow_field((4, 0, 1), avoid={"drop"}).reachable((3, 5, 1))


def test_a_read_after_a_change_searches_again(yard):
    field = yard.flow_field(GOAL)
    door = yard.add_obstacle(wall(10))
    assert field.stale
    assert not field.reachable((18, 0, 10))
    assert not field.stale
    door.enabled = False
    field.refresh()
    assert not field.stale
    assert field.costs((18, 0, 10)) == 16


def test_a_block_is_seen_while_it_is_open_and_not_once_it_is_undone(yard):
    mud, field = yard.add_area(wall(10), 2), yard.flow_field(GOAL)
    with backend_of(yard).log.changes(keep=False):
        for mud.cost in (3, 4):
            assert field.costs((18, 0, 10)) == pytest.approx(14 + 2 * mud.cost, rel=1e-3)
    assert field.costs((18, 0, 10)) == pytest.approx(18, rel=1e-3)


def test_a_trial_placement_leaves_a_field_as_it_was(yard):
    yard.add_obstacle(wall(10, 5))
    field, points = yard.flow_field(GOAL), yard.random_points(100)
    before = field.costs(points)
    assert not yard.can_place(wall(6), nb.Route((18, 0, 10), GOAL))
    assert not field.stale
    polygons = backend_of(yard).snapped(points, backend_of(yard).extents)[1]
    polygons[::5] = -1
    np.testing.assert_array_equal(field.costs(points), before)
    np.testing.assert_array_equal(sample_located(field, points, polygons)[0]["cost"], before)


def test_a_field_outlives_its_names_and_all_the_ground(yard):
    fire = yard.add_area(wall(10), name="fire")
    field = yard.flow_field(GOAL, avoid={"fire"})
    fire.remove()
    assert field.costs((18, 0, 10)) == 16
    yard.add_obstacle(nb.Box((10, 0, 10), (30, 1, 30)))
    assert field.costs(GOAL) == math.inf


@pytest.mark.parametrize("is_grid", [False, True])
def test_a_pickled_field_follows_the_copy_of_its_surface(yard, is_grid):
    surface = nb.NavGrid(np.ones((11, 11), bool), 2) if is_grid else yard
    surface.add_area(wall(10, 5), name="mud")
    field = surface.flow_field(GOAL, avoid={"mud"}, snap=3, radius=0.3)
    copy = pickle.loads(pickle.dumps(field))
    assert copy.costs((22, 0, 10)) == field.costs((22, 0, 10)) < math.inf
    copy.surface.add_obstacle(wall(6))
    assert (copy.reachable((22, 0, 10)), field.reachable((22, 0, 10))) == (False, True)


def test_readers_see_all_of_a_change_or_none(yard):
    door, field = yard.add_obstacle(wall(10)), yard.flow_field(GOAL)
    with ThreadPoolExecutor(3) as pool:
        reads = [pool.submit(field.costs, [(18, 0, 10)] * 500) for _ in range(200)]
        for _ in range(20):
            door.enabled = not door.enabled
    assert {tuple(set(read.result().round(6).tolist())) for read in reads} <= {(16,), (math.inf,)}


def test_a_search_that_runs_out_of_capacity_gets_more(yard, monkeypatch):
    scatter(yard, np.random.default_rng(0), 2, areas=5, links=2)
    points = yard.random_points(50)
    expected = yard.flow_field(GOAL).costs(points)
    monkeypatch.setattr(build, "_CAPACITY_PER_EDGE", 0)
    monkeypatch.setattr(build, "_MIN_CAPACITY", 1)
    np.testing.assert_array_equal(yard.flow_field(GOAL).costs(points), expected)


def test_vertices_in_open_ground_do_not_multiply_the_wedges():
    mesh = mesh_of([rectangle(x, z, x + 1, z + 1) for x in range(30) for z in range(30)])
    field = mesh.flow_field((3.3, 0, 7.1))
    assert len(field._last.solution.sample.args[0].wedges) < 4 * len(mesh.polygons)
    assert len(hop(field, lifted([(29, 29)]))[1]) == 1


@pytest.mark.parametrize(
    ("goals", "keywords", "message"),
    [
        ([], {}, "goals is empty"),
        ((1, 2), {}, "goals has shape"),
        ((0, math.nan, 0), {}, "must be finite"),
        (GOAL, {"avoid": {"lava"}}, "lava"),
        (GOAL, {"snap": -1}, "snap"),
    ],
)
def test_bad_input_is_named(yard, goals, keywords, message):
    with pytest.raises(nb.QueryError, match=message):
        yard.flow_field(goals, **keywords)
