from collections import Counter

import numpy as np
import pytest

import navbake as nb
from tests.crowd.scenes import assert_all_arrive, block, run
from tests.meshes import read_polyanya

DT = 1 / 30


def walker(surface, start, target, **settings):
    crowd = nb.Crowd(surface)
    crowd.set_targets(crowd.add(start, **settings), target)
    return crowd


def length_of(trajectory):
    return np.linalg.norm(np.diff(trajectory[:, 0], axis=0), axis=1).sum()


def reasons_in(crowd, steps, each_step=lambda: None):
    reasons = Counter()
    for _ in range(steps):
        each_step()
        crowd.step(DT)
        reasons.update(crowd.repaths.reasons)
    return reasons


def test_it_keeps_to_its_speed_and_acceleration_and_then_asks_for_nothing(yard):
    crowd = walker(yard, (0, 0, 0), (10, 0, 0), max_speed=2, acceleration=1.5)
    assert crowd.states[0] == "waiting"
    speeds = np.diff(assert_all_arrive(crowd, DT, 10).trajectory[:, 0, 0]) / DT
    assert speeds.max() == pytest.approx(2)
    assert speeds.min() >= 0
    assert np.abs(np.diff(speeds[:-1], prepend=0)).max() <= 1.5 * DT + 1e-9
    assert not reasons_in(crowd, 100, lambda: crowd.set_targets(0, (10, 0, 0)))
    assert not crowd.probe().preferred.any()
    assert not crowd.velocities.any()


def test_it_stops_at_the_arrival_radius(yard):
    crowd = walker(yard, (0, 0, 0), (10, 0, 0), arrival_radius=2)
    assert 8 <= assert_all_arrive(crowd, DT).trajectory[-1, 0, 0] < 8.4


@pytest.mark.parametrize("dt", [1 / 60, 1 / 10, 0.6])
def test_it_does_not_orbit_a_target_beside_it(yard, dt):
    crowd = walker(yard, (0, 0, 0), (0, 0, 1), max_speed=8, acceleration=6)
    crowd.place(0, (0, 0, 0), (8, 0, 0))
    offsets = assert_all_arrive(crowd, dt, 8).trajectory[:, 0] - (0, 0, 1)
    assert np.ptp(np.unwrap(np.arctan2(offsets[:, 2], offsets[:, 0]))) < 2 * np.pi


@pytest.mark.parametrize("dt", [1 / 60, 1 / 10])
def test_it_never_steps_back_to_a_corner(hall, dt):
    for x, z in ((5, 3), (10, 7), (15, 3)):
        hall.add_obstacle(nb.Box((x, 0, z), (0.2, 1, 3.5)))
    start, goal = (1, 0, 1), (19, 0, 1)
    trajectory = assert_all_arrive(walker(hall, start, goal), dt).trajectory
    assert (np.diff(trajectory[:, 0, 0]) >= 0).all()
    assert length_of(trajectory) < 1.05 * hall.find_path(start, goal, radius=0.5).plan_length


def test_a_near_tie_between_routes_does_not_make_it_oscillate(yard):
    yard.add_obstacle(nb.Box((0, 0, 0), (1, 1, 3)))
    crowd, sides = walker(yard, (-4, 0, 0), (4, 0, 0.6), max_speed=0.3), []
    for step in range(90):
        crowd.set_targets(0, (4, 0, 0.6 * (-1) ** step))
        crowd.step(DT)
        sides.append(np.sign(crowd.route(0)[0, 2]))
    assert crowd.repaths.searches == 1
    assert set(sides) in ({1}, {-1})


@pytest.mark.parametrize("height", [0, 5])
def test_one_that_is_placed_away_from_its_target_has_not_arrived(floors, height):
    crowd = walker(floors((0, 0, 10, 10), (0, 0, 10, 10, 5)), (1, 0, 1), (2, 0, 2))
    assert_all_arrive(crowd, DT, 3)
    crowd.place(0, (2, 5, 2) if height else (8, 0, 8))
    assert not crowd.arrived[0]
    crowd.step(5)
    assert crowd.states[0] == ("blocked" if height else "arrived")


def test_a_crowd_settles_though_its_field_is_made_anew_in_every_frame(hall):
    surface = hall
    crowd = walker(surface, np.insert(block(2, 4, 0.8, (8, 5)), 1, 0, axis=1), None, radius=0.3)
    for x in (12, 5):
        for _ in range(60):
            crowd.set_targets(crowd.ids, surface.flow_field((x, 0, 5)))
            crowd.step(0.1)
        assert crowd.arrived.all()
        assert np.linalg.norm(crowd.positions - (x, 0, 5), axis=1).max() < 1.6


def test_a_removed_agent_keeps_no_velocity(yard):
    crowd = walker(yard, (0, 0, 0), (10, 0, 0))
    crowd.step(1)
    assert crowd.velocities.any()
    crowd.remove(0)
    assert not crowd.velocities.any()


def test_a_target_that_moves_in_every_frame_is_caught_with_few_searches(yard):
    crowd = walker(yard, (-20, 0, 0), (10, 0, 0))
    reasons = reasons_in(crowd, 450, lambda: crowd.set_targets(0, (10, 0, min(crowd.time, 8))))
    assert crowd.arrived.all()
    assert np.linalg.norm(crowd.positions[0] - (10, 0, 8)) < 0.3
    assert reasons["interval"] > 0
    assert 0 < reasons["target_moved"] < 15
    crowd.set_targets(0, (0, 0, 0))
    assert not crowd.arrived.any()


def test_replanning_on_the_interval_is_staggered(yard):
    starts = np.insert(block(1, 40, 2.0, (-45, 0)), 1, 0, axis=1)
    crowd = walker(yard, starts, starts * (-1, 1, 1))
    crowd.step(DT)
    crowd.set_targets(crowd.ids, starts * (-0.99, 1, 1))
    searches = [reasons_in(crowd, 1)["interval"] for _ in range(95)]
    assert sum(searches) == 40
    assert max(searches) <= 2


def test_it_replans_when_pushed_off_its_route_or_when_that_breaks(yard):
    crowd = walker(yard, (-40, 0, 0), (40, 0, 0))
    assert reasons_in(crowd, 10) == {"new_target": 1}
    crowd.place(0, (-39, 0, 10))
    assert reasons_in(crowd, 10) == {"off_route": 1}
    yard.add_obstacle(nb.Box((0, 0, -30), (1, 1, 1)))
    assert not reasons_in(crowd, 2)
    yard.add_obstacle(nb.Box((0, 0, 5), (1, 1, 3)))
    assert reasons_in(crowd, 2) == {"route_broken": 1}


def test_a_crowd_keeps_to_its_budget_and_drops_removed_agents(yard):
    crowd = nb.Crowd(yard, searches=3)
    crowd.set_targets(crowd.add(np.insert(block(1, 11, 2.0, (0, 0)), 1, 0, axis=1)), (40, 0, 0))
    crowd.step(DT)
    crowd.remove(10)
    assert Counter(crowd.states) == {"moving": 3, "waiting": 7, "removed": 1}
    assert [(crowd.step(DT), crowd.repaths.searches)[1] for _ in range(4)] == [3, 3, 1, 0]


@pytest.mark.parametrize("by_field", [False, True])
def test_with_no_route_it_goes_as_near_as_it_can_until_the_way_opens(hall, by_field):
    wall = hall.add_obstacle(nb.Box((10, 0, 5), (0.5, 1, 6)))
    crowd = walker(hall, (2, 0, 2), hall.flow_field((14, 0, 7)) if by_field else (14, 0, 7))
    run(crowd, DT, 5)
    assert crowd.states[0] == "blocked"
    assert crowd.positions[0] == pytest.approx((9, 0, 7), abs=0.3)
    assert not reasons_in(crowd, 90)
    wall.remove()
    assert_all_arrive(crowd, DT, 5)


@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize(("depth", "cost"), [(8, 18.42), (10, 52)], ids=["round", "wading"])
def test_mud(floors, depth, cost, by_field):
    mesh = floors((0, 0, 20, 10))
    mesh.add_area(nb.Box((10, 0, depth / 2), (2, 1, depth / 2)), 10, "mud")
    goal = mesh.flow_field((18, 0, 4)) if by_field else (18, 0, 4)
    trajectory = assert_all_arrive(walker(mesh, (2, 0, 4), goal, radius=0.3), 1 / 60).trajectory[:, 0]
    trajectory = np.linspace(trajectory[:-1], trajectory[1:], 20, axis=1).reshape(-1, 3)
    middles = (trajectory[1:] + trajectory[:-1]) / 2
    cost_factors = np.where((np.abs(middles[:, 0] - 10) < 2) & (middles[:, 2] < depth - 1e-3), 10, 1)
    assert np.linalg.norm(np.diff(trajectory, axis=0), axis=1) @ cost_factors == pytest.approx(cost, rel=0.01)


def test_it_goes_out_to_the_road(floors):
    mesh = floors((0, 0, 40, 10))
    mesh.add_area(nb.Box((20, 0, 9), (20, 1, 1)), 0.5)
    trajectory = assert_all_arrive(walker(mesh, (2, 0, 4), (38, 0, 4)), DT).trajectory[:, 0]
    assert trajectory[np.abs(trajectory[:, 0] - 20) < 14, 2].min() > 7.99


def test_each_has_its_own_costs_and_exclusions(hall):
    mud = hall.add_area(nb.Box((10, 0, 4), (2, 1, 4)), 10, "mud")
    crowd = nb.Crowd(hall)
    wader = crowd.add((2, 0, 1), radius=0.3, costs={"mud": 1})
    dry = crowd.add(np.insert(block(3, 3, 0.8, (3, 5)), 1, 0, axis=1), radius=0.3, avoid={"mud"})
    crowd.set_targets(wader, (18, 0, 1))
    crowd.set_targets(dry, (18, 0, 6))
    trajectory = assert_all_arrive(crowd, DT, 20).trajectory
    in_mud = ((np.abs(trajectory[..., 0] - 10) < 2 - 1e-6) & (trajectory[..., 2] < 8 - 1e-6)).any(axis=0)
    assert in_mud.tolist() == [True] + [False] * 9
    mud.remove()
    crowd.set_targets(dry, (2, 0, 5))
    assert_all_arrive(crowd, DT, 20)


def test_it_walks_out_of_excluded_ground(hall):
    hall.add_area(nb.Box((10, 0, 4), (2, 1, 4)), 10, "mud")
    assert_all_arrive(walker(hall, (10, 0, 4), (18, 0, 4), avoid={"mud"}), DT, 10)


def test_a_game_moves_the_agents_itself(hall):
    hall.add_obstacle(nb.Cylinder((10, 0, 5), 2, 2))
    game_positions = np.array([(2.0, 0, 5), (18, 0, 5.5)])
    crowd = walker(hall, game_positions, game_positions[::-1])
    for _ in range(300):
        crowd.place(crowd.ids, game_positions)
        before = crowd.positions
        crowd.step(DT, move=False)
        assert np.array_equal(crowd.positions, before)
        game_positions = game_positions + 0.9 * DT * crowd.velocities
    assert crowd.arrived.all()
    assert game_positions == pytest.approx(np.array([(18, 0, 5.5), (2, 0, 5)]), abs=0.3)


def test_off_the_surface_it_waits_for_ground(hall):
    crowd = walker(hall, [(5, 0, 5), (5, 0, 30)], (18, 0, 5))
    rock = hall.add_obstacle(nb.Cylinder((5, 0, 5), 3, 2))
    crowd.step(DT)
    assert list(crowd.states) == ["off_surface"] * 2
    assert crowd.positions == pytest.approx(np.array([(5, 0, 5), (5, 0, 30)]))
    rock.remove()
    crowd.place(1, (5, 0, 8))
    assert_all_arrive(crowd, DT, 10)


def test_the_end_of_an_old_route_is_no_arrival(yard):
    starts = np.insert(block(1, 40, 2.0, (0, 0)), 1, 0, axis=1)
    crowd = nb.Crowd(yard, searches=1)
    last = crowd.add(starts[0])
    crowd.set_targets(last, starts[0] + (1, 0, 0))
    crowd.step(DT)
    crowd.set_targets(crowd.add(starts[1:]), (40, 0, 0))
    crowd.set_targets(last, (-40, 0, 0))
    reasons_in(crowd, 30)
    assert (crowd.states[0], crowd.arrived[0]) == ("waiting", False)
    assert crowd.positions[0, 0] == pytest.approx(1, abs=0.2)


def test_it_gets_round_every_corner_of_a_real_map_at_a_long_step(shared):
    mesh = read_polyanya(shared / "data/paths/aurora-merged.mesh")
    points = mesh.random_points(150, seed=1)
    points = points[mesh.islands_at(points) == 0]
    assert len(points) > 100
    crowd = walker(mesh, points, points[::-1], radius=0, max_speed=20)
    for _ in range(round(1.1 * mesh.find_paths(points, points[::-1]).plan_lengths.max() / 2)):
        crowd.step(0.1)
    assert crowd.arrived.all()
