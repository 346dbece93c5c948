import importlib.util

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import navbake as nb
from tests.crowd.scenes import assert_all_arrive, block, run
from tests.needs import need

DT = 1 / 30
ENDS = np.array([(-5.0, 0, 0), (5, 0, 0)])


def scattered(generator, count, side, gap):
    points = generator.uniform(-side / 2, side / 2, (8 * count, 2))
    is_clear = ~np.tril(squareform(pdist(points)) < gap, -1).any(axis=1)
    return np.insert(points[is_clear][:count], 1, 0, axis=1)


def swerves(surface, ends=ENDS, **settings):
    """How far each of two that swap ends leaves the line."""
    crowd = nb.Crowd(surface)
    crowd.set_targets(crowd.add(ends, **settings), ends * (-1, 1, 1))
    trajectory = run(crowd, DT, 6).trajectory
    assert crowd.arrived.all()
    return np.abs(trajectory[..., 2]).max(axis=0)


@pytest.mark.parametrize("seed", range(12))
def test_safe_velocities_agree_with_rvo2(yard, seed):
    need(importlib.util.find_spec("pyrvo"), "RVO2: pip install --no-deps pyrvo")
    import pyrvo

    generator = np.random.default_rng(seed)
    points = scattered(generator, 80, (14, 24, 40)[seed % 3], 0.8)
    count, most, horizon = len(points), int(generator.integers(3, 14)), generator.uniform(0.5, 3)
    radii, speeds = generator.uniform(0.2, 0.5, count), generator.uniform(2, 4, count)
    velocities, distance = generator.uniform(-1.4, 1.4, (count, 3)) * (1, 0, 1), 1 + 8 * horizon
    crowd = nb.Crowd(yard, searches=count)
    settings = {"horizon": horizon, "max_neighbours": most, "neighbour_distance": distance, "acceleration": 1e3}
    ids = crowd.add(points, radius=radii, max_speed=speeds, **settings)
    crowd.place(ids, points, velocities)
    crowd.set_targets(ids, generator.uniform(-45, 45, (count, 3)) * (1, 0, 1))
    crowd.step(DT)
    probe, peer = crowd.probe(), pyrvo.RVOSimulator()
    peer.set_time_step(DT)
    for agent in ids.tolist():
        peer.add_agent(tuple(points[agent, ::2]), distance, most, horizon, horizon, radii[agent], speeds[agent])
        peer.set_agent_velocity(agent, tuple(velocities[agent, ::2]))
        peer.set_agent_pref_velocity(agent, tuple(probe.preferred[agent, ::2]))
    peer.do_step()
    theirs = np.array([(each.x, each.y) for each in map(peer.get_agent_velocity, ids.tolist())])

    offsets, relative = points[None] - points[:, None], velocities[:, None] - velocities[None]
    distances, approach = np.linalg.norm(offsets, axis=2), (offsets * relative).sum(axis=2)
    is_neighbour = distances <= np.sort(distances)[:, most, None]
    is_head_on = (is_neighbour & (np.abs(np.cross(offsets, relative)[..., 1]) < 0.01 * approach)).any(axis=1)
    assert is_head_on.mean() < 0.15
    assert (np.linalg.norm(probe.safe - probe.preferred, axis=1) > 0.1).mean() > 0.2
    assert np.abs(probe.safe[:, ::2] - theirs)[~is_head_on].max() < 1e-3  # RVO2 works in float32.


def test_neighbours_are_those_in_range_up_to_the_cap(yard):
    points = scattered(np.random.default_rng(0), 150, 60, 1.1)
    points[::2] += (19, 0, 19)
    crowd = nb.Crowd(yard)
    crowd.add(points, max_neighbours=np.arange(len(points)) % 9)
    crowd.step(DT)
    distances, probe = squareform(pdist(points)) + np.diag(np.full(len(points), np.inf)), crowd.probe()
    in_range, caps = (distances < 7).sum(axis=1), np.arange(len(points)) % 9
    assert probe.neighbours.tolist() == np.minimum(in_range, caps).tolist()
    assert probe.capped.tolist() == (in_range > caps).tolist()
    seen = probe.neighbours > 0
    assert 0 < probe.capped.sum() < len(points)
    assert seen.sum() > len(points) / 2
    assert probe.least_clearance[seen] == pytest.approx(distances.min(axis=1)[seen] - 1)


def test_parts_of_a_crowd_that_lie_far_apart_still_avoid(floors):
    crowd = nb.Crowd(floors((-1e6, -1e6, 1e6, 1e6)))
    shifts = np.repeat([(0, 0, 0), (9e5, 0, 3e5), (-7e5, 0, -8e5)], 2, axis=0)
    crowd.set_targets(crowd.add(shifts + np.tile(ENDS, (3, 1))), shifts - np.tile(ENDS, (3, 1)))
    assert_all_arrive(crowd, DT, 5)


def test_priority_divides_the_avoiding(yard):
    high, low = swerves(yard, priority=[9, 1])
    assert low > 4 * high > 0


def test_layers_and_masks(yard):
    assert swerves(yard, layers=[1, 2], mask=[1, 2]).max() < 1e-9
    avoiding, ignoring = swerves(yard, layers=[1, 2], mask=[2, 0])
    assert avoiding > 0.95
    assert ignoring < 1e-9


def test_radius_0_neither_gives_nor_gets_way(yard):
    assert swerves(yard, radius=[0, 0.5]).max() < 1e-9


def test_agents_on_different_floors_ignore_each_other(floors):
    two_floors = floors((-9, -9, 9, 9), (-9, -9, 9, 9, 2.0))
    assert swerves(two_floors, ENDS + np.array([(0, 0, 0), (0, 2, 0)])).max() < 1e-9


def test_a_longer_horizon_turns_aside_sooner(yard):
    def first_swerve(horizon):
        crowd = nb.Crowd(yard)
        crowd.set_targets(crowd.add(3 * ENDS, horizon=horizon), -3 * ENDS)
        return np.flatnonzero(np.abs(run(crowd, DT, 6).trajectory[:, 0, 2]) > 1e-6)[0] * DT

    assert first_swerve(0.5) - first_swerve(2.5) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("horizon", [0.5, 1.0])
def test_it_brakes_for_a_wall_by_its_horizon(hall, horizon):
    crowd = nb.Crowd(hall)
    crowd.set_targets(crowd.add((5, 0, 1), radius=0, wall_horizon=horizon), (18, 0, 1))
    crowd.place(0, (5, 0, 1), (0, 0, -3))
    crowd.step(DT)
    assert crowd.probe().preferred[0, 2] < -2.1
    assert crowd.probe().safe[0, 2] == pytest.approx(-1 / horizon)


def test_a_moving_obstacle_is_dodged_and_gives_no_way(yard):
    crowd = nb.Crowd(yard)
    crowd.set_targets(crowd.add([(-5, 0, 0), (0, 0, 0.5)])[0], (12, 0, 0))
    cart = crowd.add_moving_obstacle((8, 0, 0), 1.5, (-2, 0, 0))
    run(crowd, DT, 8)
    assert crowd.arrived[0]
    assert 0.5 > crowd.probe().least_clearance.min() > -0.05
    assert cart.position == pytest.approx((8 - 2 * crowd.time, 0, 0))
    cart.remove()
    cart.remove()
    assert crowd.moving_obstacles == ()


def test_agents_stay_apart_even_with_no_neighbours_to_avoid(yard):
    generator = np.random.default_rng(0)
    points = scattered(generator, 60, 20, 1.1)
    crowd = nb.Crowd(yard)
    ids = crowd.add(points, radius=generator.uniform(0.1, 0.5, len(points)), max_speed=9, max_neighbours=0)
    crowd.set_targets(ids, -points)
    assert run(crowd, 1 / 10, 8).min_separation >= 0.96 - 1e-9


def test_agents_added_at_one_point_move_apart(yard):
    crowd = nb.Crowd(yard)
    crowd.add(np.zeros((40, 3)))
    run(crowd, DT, 6)
    assert pdist(crowd.positions).min() > 0.95
    assert np.abs(crowd.positions).max() < 8


def test_a_neighbour_distance_that_is_too_short_warns_once(yard):
    crowd = nb.Crowd(yard)
    crowd.add((0, 0, 0), neighbour_distance=7)
    with pytest.warns(nb.NavbakeWarning, match=r"neighbour_distance of 6\.9, .* 7 away") as caught:
        crowd.add((5, 0, 0), neighbour_distance=6.9)
    crowd.add((9, 0, 0), neighbour_distance=1)
    crowd.step(DT)
    assert len(caught) == 1


def test_a_run_is_the_same_on_any_number_of_threads(floors):
    mesh = floors((-60, -60, 60, 60))
    mesh.add_obstacle(nb.Cylinder((45, 0, 0), 3, 2))
    starts, ends = np.insert(block(60, 52, 1.1, (0, 0), np.random.default_rng(0)), 1, 0, axis=1), []
    for workers in (1, 2, 3):
        crowd = nb.Crowd(mesh, workers=workers)
        ids = crowd.add(starts, radius=0.45)
        crowd.set_targets(ids[::2], mesh.flow_field((55, 0, 0)))
        crowd.set_targets(ids[1::8], (-55, 0, 0))
        crowd.step(3.0)
        ends.append(crowd.positions.tobytes())
    assert len(set(ends)) == 1
    assert np.median(np.linalg.norm(crowd.positions - starts, axis=1)[::2]) > 0.5
    assert pdist(crowd.positions).min() >= 0.95 * 0.9
