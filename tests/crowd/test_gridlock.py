"""Traffic keeps moving where avoidance alone would lock."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from benchmarks import levels, soak
from benchmarks.recast import DetourCrowd
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from tests.crowd.scenes import GridWorld, Scene, World, assert_all_arrive, block, run
from tests.needs import need

DT = 1 / 20
WORLDS = {"mesh": lambda scene: World(scene, Placement.random(3)), "grid": GridWorld}
in_both_worlds = pytest.mark.parametrize("build", WORLDS.values(), ids=WORLDS)


def at_height(points, height):
    return np.insert(points, 1, height, axis=1)


@pytest.fixture(scope="module")
def one_lane():
    """The short form of the soak benchmark: its mesh, its errands, its result, and the crowd afterwards."""
    mesh = nb.bake(levels.corridor(), nb.Agent(0.3, 1.8, 0.4))
    errands, crowd = soak.errands_on(mesh, count=40), nb.Crowd(mesh)
    crowd.add(errands[:, 0], max_speed=soak.SPEED)
    return mesh, errands, soak.summary(soak.run_errands(crowd, errands, 3 * 60 * 15, 1 / 15), 40, 3, 1 / 15), crowd


def test_one_lane_carries_traffic_both_ways_for_good(one_lane):
    *_, result, crowd = one_lane
    assert result.keeps_moving()
    assert result.by_minute.min() > 150
    assert crowd.probe().least_clearance.min() >= -0.04 * 0.6


def test_one_lane_has_as_many_arrivals_as_with_detour_crowd(one_lane, tmp_path):
    need(shutil.which("g++") and Path("/usr/include/recastnavigation").is_dir(), "g++ and librecast-dev")
    mesh, errands, result, _ = one_lane
    assert result.by_minute.sum() >= len(DetourCrowd(tmp_path).run(mesh, errands, soak.SPEED, 3 * 60 * 15, 1 / 15)) > 40


@in_both_worlds
def test_those_who_wait_keep_the_mouth_clear_and_the_probe_tells_where(build):
    starts = np.vstack([block(3, 4, 0.9, (-9, 0)), block(3, 4, 0.9, (10, 0))])
    walls = [((-5, 5), (-6, -0.5)), ((-5, 5), (0.5, 6))]
    world = build(Scene((16, 6), starts, starts * (-1.3, 1.5), walls=walls))
    crowd, seen = world.crowd(), []
    assert_all_arrive(crowd, DT, 50, lambda crowd: seen.extend((jam, crowd.positions) for jam in crowd.probe().jams))
    jam, positions = next(each for each in seen if len(each[0].agents) >= 8)
    mouth = np.array([np.copysign(5, world.to_xy(jam.position)[0]), 0])
    assert jam.duration >= 3
    assert np.linalg.norm(world.to_xy(jam.position) - mouth) < 1
    assert np.linalg.norm(world.to_xy(positions[jam.agents]) - mouth, axis=1).min() > 0.9
    assert not crowd.probe().jams


@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_stacked_ladders(floors, seed, by_field):
    mesh, rng = floors(*((0, 0, 12, 12, height) for height in (0, 3, 6))), np.random.default_rng(seed)
    for height in (0, 3):
        mesh.add_link((6, height, 6), (6, height + 3, 6))
    crowd = nb.Crowd(mesh)
    for start, end in ((0, 6), (6, 0)):
        ids, goal = crowd.add(at_height(block(2, 3, 1.3, rng.uniform(2, 10, 2), rng), start)), (10, end, 2)
        crowd.set_targets(ids, mesh.flow_field(goal) if by_field else goal)
    assert_all_arrive(crowd, DT, 70)


def test_links_that_meet_on_a_landing_for_one(floors):
    mesh = floors((0, 0, 10, 10), (12, 5, 12.4, 5.4, 2), (8, 8, 18, 18, 5))
    mesh.add_link((9.5, 0, 5), (12.1, 2, 5.1))
    mesh.add_link((12.3, 2, 5.3), (12, 5, 8.5))
    crowd, low, high = nb.Crowd(mesh), at_height(block(2, 2, 1.3, (4, 5)), 0), at_height(block(2, 2, 1.3, (12, 14)), 5)
    crowd.set_targets(crowd.add(np.vstack([low, high])), np.vstack([high, low]))
    assert_all_arrive(crowd, DT, 60)


def errands_anywhere(mesh, count, seconds, goals=None):
    """The longest errand, in seconds, among agents that are sent to goals on any island."""
    starts = soak.errands_on(mesh, count=count)[:, :1]
    goals = mesh.random_points(99, 0) if goals is None else goals
    errands, crowd = np.hstack([starts, np.random.default_rng(0).choice(goals, (count, 99))]), nb.Crowd(mesh)
    crowd.add(starts[:, 0], max_speed=soak.SPEED)
    arrivals = soak.run_errands(crowd, errands, 10 * seconds, 0.1)
    assert crowd.probe().least_clearance.min() >= -0.04 * 2 * mesh.agent.radius
    return soak.summary(arrivals, count, seconds // 60, 0.1).longest_errands.max()


def test_a_catwalk_between_two_ladders_carries_traffic_both_ways(floors):
    mesh = floors((0, 0, 12, 12), (12, 5, 22, 5.3, 3), (22, 0, 33, 12))
    mesh.add_link((11.5, 0, 5.15), (12.1, 3, 5.15))
    mesh.add_link((22.5, 0, 5.15), (21.9, 3, 5.15))
    assert errands_anywhere(mesh, 12, 120) < 60


@pytest.mark.parametrize("by_ladder", [False, True])
def test_those_going_into_a_dead_end_and_those_coming_out_get_by(floors, by_ladder):
    mesh = floors((0, 0, 10, 5), (0, 5, 10, 5.3), (0, 5.3, 10, 10), (10, 5, 18, 5.3, 3 * by_ladder))
    if by_ladder:
        mesh.add_link((9.5, 0, 5.15), (10.1, 3, 5.15))
    goals = [(2, 0, 2), (2, 0, 8), (6, 0, 1), (14, 3 * by_ladder, 5.15), (17.9, 3 * by_ladder, 5.15)]
    assert errands_anywhere(mesh, 3, 180, np.array(goals)) < 90


def test_one_that_must_wait_for_the_next_passage_keeps_its_rank_in_this_one(floors):
    rooms = [(x, z0, x + 6, z1) for x in (0, 36, 62) for z0, z1 in ((0, 5), (5, 5.3), (5.3, 10))]
    crowd = nb.Crowd(floors(*rooms, (6, 5, 36, 5.3), (42, 5, 62, 5.3)))
    starts, targets = [(20, 0, 5.15), (24, 0, 5.15), (60, 0, 5.15)], [(66, 0, 5.15), (2, 0, 5.15), (39, 0, 1)]
    crowd.set_targets(crowd.add(starts, priority=[2, 1, 1], max_speed=[4, 4, 0.2]), targets)
    run(crowd, 0.1, 40)
    assert crowd.arrived[1]


def test_a_throng_at_a_generated_link_walks_round():
    deck = [box((6, 12), (0, 1), (0, 1.2)), plane((0, 18), 0, (0, 12)), box((6, 12), (0, 3), (1.2, 6))]
    mesh = nb.bake(soup_level(np.concatenate(deck)), nb.Agent(0.3, 1.8, 0.4), jumps=nb.Jumps(drop=2, rise=1.2))
    starts = at_height(np.vstack([block(3, 3, 0.8, (3, 1.5)), block(3, 3, 0.8, (15, 1.5))]), 0)
    crowd, reasons = nb.Crowd(mesh), set()
    crowd.set_targets(crowd.add(starts), np.roll(starts, 9, axis=0))
    assert mesh.find_path(starts[4], starts[13]).links
    trajectory = assert_all_arrive(crowd, DT, 25, lambda crowd: reasons.update(crowd.repaths.reasons)).trajectory
    assert "jam" in reasons
    assert 6 <= np.count_nonzero(trajectory[..., 2].max(axis=0) > 6) < 18


def test_a_climber_waits_for_a_slow_agent_to_clear_the_top(floors):
    mesh = floors((0, 0, 10, 10), (0, 0, 10, 10, 3))
    mesh.add_link((5, 0, 5), (5, 3, 5))
    crowd = nb.Crowd(mesh)
    crowd.add((5.01, 3, 5), max_speed=0.3)
    crowd.set_targets(crowd.add((8, 0, 5)), (8, 3, 8))
    apart = np.diff(run(crowd, DT, 15).trajectory, axis=1)[:, 0]
    assert crowd.arrived[1]
    assert np.hypot(*apart[np.abs(apart[:, 1]) < 1.99].T[::2]).min() >= 0.96
    assert crowd.probe().least_clearance.min() >= -0.04


CARTS = {
    "by the wall": [(10, 0.8)],
    "side by side": [(10, 0.5), (10, 1.5)],
    "a notch": [(10, 4.5), (10, 5.5)],
    "a row": [(10, z) for z in np.arange(0.5, 7)],
    "a cup": [(8, 3), (9, 3), (10, 3.5), (10.4, 4.5), (10.4, 5.5), (10, 6.5), (9, 7), (8, 7)],
}


@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize("carts", CARTS)
def test_it_goes_round_parked_carts(hall, carts, by_field):
    crowd, lane = nb.Crowd(hall), 0.6 if carts in ("by the wall", "side by side", "a row") else 5
    centres = at_height(np.array(CARTS[carts]), 0)
    for centre in centres:
        crowd.add_moving_obstacle(centre, 0.5)
    crowd.set_targets(
        crowd.add((2, 0, lane)), hall.flow_field((18, 0, lane), radius=0.5) if by_field else (18, 0, lane)
    )
    trajectory = assert_all_arrive(crowd, DT, 20).trajectory
    assert np.linalg.norm(trajectory - centres, axis=2).min() >= 0.96


def two_doors(starts):
    walls = [((-0.2, 0.2), interval) for interval in ((-8, -0.5), (0.5, 5), (6.6, 8))]
    return Scene((10, 8), starts, starts * (-1, 1), walls=walls)


@in_both_worlds
@pytest.mark.parametrize("by_field", [False, True])
def test_it_takes_another_door_when_a_cart_blocks_the_first(build, by_field):
    world = build(two_doors(block(1, 3, 1.0, (-5, 0))))
    crowd = world.crowd()
    if by_field:
        crowd.set_targets(crowd.ids, world.surface.flow_field(world.from_xy((5, 0)), radius=0.3))
    crowd.add_moving_obstacle(world.from_xy((0, 0)), 0.5)
    assert (world.to_xy(assert_all_arrive(crowd, DT, 30).trajectory)[..., 1].max(axis=0) > 5).all()


def test_a_detour_keeps_off_the_ground_that_its_flow_field_avoids():
    world = World(two_doors(block(1, 1, 1.0, (-5, 0))))
    world.surface.add_area(nb.Box((0, 0, 5.8), (0.5, 1, 1.5)), name="private")
    crowd = world.crowd()
    crowd.set_targets(0, world.surface.flow_field((5, 0, 0), avoid={"private"}))
    cart = crowd.add_moving_obstacle((0, 0, 0), 0.5)
    assert run(crowd, DT, 20).trajectory[..., 0].max() < 0
    cart.remove()
    assert_all_arrive(crowd, DT, 8)


def test_it_keeps_its_target_while_a_cart_blocks_the_only_door():
    world = World(
        Scene((10, 6), np.array([(-5.0, 0)]), np.array([(5.0, 0)]), walls=[((0, 1), (-6, -0.5)), ((0, 1), (0.5, 6))])
    )
    crowd = world.crowd()
    cart = crowd.add_moving_obstacle((0, 0, 0), 0.5)
    assert run(crowd, DT, 12).trajectory[..., 0].max() < 0
    assert crowd.probe().jams[0].agents.tolist() == [0]
    cart.remove()
    assert_all_arrive(crowd, DT, 5)


@in_both_worlds
def test_some_of_a_long_queue_take_the_far_door_within_the_budget(build):
    world, searches = build(two_doors(block(6, 8, 0.8, (-6, -1)))), []
    crowd = world.crowd(max_speed=2)
    trajectory = world.to_xy(
        assert_all_arrive(crowd, 1 / 10, 70, lambda crowd: searches.append(crowd.repaths.searches)).trajectory
    )
    at_the_wall = trajectory[np.abs(trajectory[..., 0]).argmin(axis=0), np.arange(48), 1]
    assert 5 <= np.count_nonzero(at_the_wall > 5) <= 40
    assert max(searches) <= 64


@pytest.mark.parametrize("target", [None, (45, 0, 45)])
def test_a_pile_at_one_spawn_point_spreads_out(yard, target):
    from scipy.spatial import KDTree

    crowd = nb.Crowd(yard)
    crowd.set_targets(crowd.add(np.zeros((400, 3))), target)
    crowd.step(DT)
    assert np.count_nonzero(crowd.probe().neighbours) <= 1  # The rest cost nothing.
    for _ in range(160):
        crowd.step(DT)
    assert KDTree(crowd.positions).query(crowd.positions, 2)[0][:, 1].min() >= 0.96


def test_a_pile_in_a_corner_gets_out_by_the_door():
    world = World(Scene((10, 6), np.tile((-9.0, 5), (60, 1)), block(6, 10, 1.0, (6, 0)), walls=[((-6, -5.8), (-3, 6))]))
    result = run(crowd := world.crowd(), 1 / 10, 60)
    assert crowd.arrived.all()
    assert result.max_off_surface < 1e-6
