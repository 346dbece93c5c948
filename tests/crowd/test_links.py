import pickle

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from tests.crowd.scenes import assert_all_arrive, block, run

DT = 1 / 20
LINKS = {"jump": ((9, 0, 5), (14, 0, 5)), "ladder": ((9.9, 0, 5), (10, 4, 5))}


def two_pads(floors, kind):
    start, end = LINKS[kind]
    mesh = floors((0, 0, 10, 10), (end[0] - (kind == "jump"), 0, 24, 10, end[1]))
    return mesh, mesh.add_link(start, end, name=kind)


@pytest.mark.parametrize("by_field", [False, True])
@pytest.mark.parametrize("kind", LINKS)
def test_groups_cross_both_ways(floors, kind, by_field):
    mesh, _ = two_pads(floors, kind)
    crowd, height = nb.Crowd(mesh), LINKS[kind][1][1]
    for (x, y), goal in (((4, 0), (20, height, 5)), ((20, height), (4, 0, 5))):
        ids = crowd.add(np.insert(block(2, 2, 1.3, (x, 5)), 1, y, axis=1))
        crowd.set_targets(ids, mesh.flow_field(goal) if by_field else goal)
    trajectory = assert_all_arrive(crowd, DT, 60).trajectory
    assert np.linalg.norm(np.diff(trajectory, axis=0), axis=2).max() <= 3 * DT + 1e-6
    assert (np.abs(trajectory[-1, :, 0] - trajectory[0, :, 0]) > 12).all()


@pytest.mark.parametrize("by_field", [False, True])
def test_it_crosses_a_link_on_a_grid(by_field):
    grid = nb.NavGrid([[True] * 4 + [False] * 3 + [True] * 4] * 3)
    grid.add_link((3, 1), (7, 1))
    crowd, seen = nb.Crowd(grid), []
    crowd.set_targets(crowd.add((0, 0), radius=0.3), grid.flow_field((10, 2)) if by_field else (10, 2))
    assert_all_arrive(crowd, DT, 10, lambda crowd: seen.extend(crowd.crossings.values()))
    assert (seen[0].start.tolist(), seen[0].end.tolist()) == ([3, 1], [7, 1])


def test_a_near_tie_between_links_does_not_make_it_oscillate(floors):
    mesh = floors((0, 0, 10, 10), (13, 0, 24, 10))
    for z in (1, 9):
        mesh.add_link((9, 0, z), (14, 0, z))
    crowd, sides = nb.Crowd(mesh, replan_interval=0.2), set()
    agent = crowd.add((6, 0, 5), max_speed=0.1)
    for step in range(60):
        crowd.set_targets(agent, (20, 0, 5 + 0.5 * (-1) ** (step // 7)))
        crowd.step(DT)
        sides.add(crowd.route(agent)[0, 2])
    assert sides in ({1}, {9})
    crowd.configure(agent, max_speed=3, acceleration=18)
    assert_all_arrive(crowd, DT, 10)


def test_the_game_takes_over_and_the_route_is_kept(floors):
    mesh, link = two_pads(floors, "jump")
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add((20, 0, 8), manual_links=True), (2, 0, 2))
    with pytest.raises(nb.QueryError, match="not on a link"):
        crowd.finish_links(0)
    run(crowd, DT, 6)
    crossing = crowd.crossings[0]
    assert (crowd.states[0], crossing.link, crossing.end.tolist()) == ("on_link", link, [9, 0, 5])
    assert crowd.positions[0] == pytest.approx(crossing.start, abs=0.13)
    crowd.place(0, (11.5, 3, 5))
    crowd.step(DT)
    assert (crowd.states[0], crowd.positions[0].tolist()) == ("on_link", [11.5, 3, 5])
    crowd.finish_links(0)
    searches = []
    assert_all_arrive(crowd, DT, 5, lambda crowd: searches.append(crowd.repaths.searches))
    assert sum(searches) == 0


def test_a_game_with_its_own_physics_gets_velocities_over_a_link(floors):
    crowd = nb.Crowd(two_pads(floors, "ladder")[0])
    crowd.set_targets(crowd.add((2, 0, 2)), (20, 4, 5))
    for _ in range(200):
        crowd.step(DT, move=False)
        crowd.place(0, crowd.positions + DT * crowd.velocities)
    assert crowd.arrived.all()


@pytest.mark.parametrize("target", [(2, 0, 2), None])
def test_a_crossing_is_finished_whatever_changes(floors, target):
    mesh, link = two_pads(floors, "jump")
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add((7, 0, 5)), (20, 0, 5))
    run(crowd, DT, 1.5)
    assert crowd.states[0] == "on_link"
    link.remove()
    crowd.set_targets(0, target)
    run(crowd, DT, 5)
    assert crowd.states[0] == ("blocked" if target else "idle")
    assert 13 - 1e-6 <= crowd.positions[0, 0] <= 14 + 1e-6


def test_a_link_that_is_switched_off_is_not_entered(floors):
    mesh, link = two_pads(floors, "jump")
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add((2, 0, 5)), (20, 0, 5))
    crowd.step(1.0)
    link.enabled = False
    assert run(crowd, DT, 5).trajectory[..., 0].max() <= 10
    assert crowd.states[0] == "blocked"


def test_a_wide_link_is_crossed_side_by_side_and_both_ways_at_once(floors):
    mesh = floors((0, 0, 10, 10), (14, 0, 24, 10))
    mesh.add_link(((10, 0, 0), (10, 0, 10)), ((14, 0, 0), (14, 0, 10)), tags={"leap"})
    starts = np.array([(6, 0, 1), (18, 0, 3), (6, 0, 5), (18, 0, 7), (6, 0, 9)])
    crowd, seen = nb.Crowd(mesh), []
    crowd.set_targets(crowd.add(starts), starts * (-1, 1, 1) + (24, 0, 0))
    assert_all_arrive(crowd, DT, 6, lambda crowd: seen.append(crowd.crossings))
    crossings = max(seen, key=len)
    assert [crossings[agent].trajectory[:, 2].tolist() for agent in range(5)] == [
        pytest.approx([z, z]) for z in starts[:, 2]
    ]
    assert crossings[0].tags == {"leap"}


def test_it_turns_back_while_the_landing_is_blocked(floors):
    crowd = nb.Crowd(two_pads(floors, "jump")[0])
    cart = crowd.add_moving_obstacle((14, 0, 5), 0.5)
    crowd.set_targets(crowd.add((7, 0, 5)), (20, 0, 5))
    x = run(crowd, DT, 10).trajectory[:, 0, 0]
    assert 12.5 < x.max() < 13.05
    assert x[np.argmax(x > 12.5) :].min() < 9.2
    cart.remove()
    assert_all_arrive(crowd, DT, 10)


@pytest.mark.parametrize("by_field", [False, True])
def test_generated_links_are_followed_along_their_trajectories(by_field):
    level = soup_level(np.concatenate([plane((0, 14), 0, (0, 6)), box((5, 9), (0, 1), (0, 6))]))
    mesh = nb.bake(level, nb.Agent(0.3, 1.8, 0.4), jumps=nb.Jumps(drop=2, gap=0, rise=1.2))
    crowd, seen, goal = nb.Crowd(mesh), [], (13, 0, 3)
    crowd.set_targets(crowd.add((1, 0, 3)), mesh.flow_field(goal) if by_field else goal)
    assert_all_arrive(
        crowd, DT, 8, lambda crowd: seen.extend((each, crowd.positions[0]) for each in crowd.crossings.values())
    )
    assert list(dict.fromkeys(crossing.tags for crossing, _ in seen)) == [{"climb"}, {"drop"}]
    for crossing, feet in seen:
        dense = np.linspace(crossing.trajectory[:-1], crossing.trajectory[1:], 100).reshape(-1, 3)
        assert np.linalg.norm(dense - feet, axis=1).min() < 0.3 / 4 + 0.01
        assert not (5 < feet[0] < 9 and feet[1] < 1 - 1e-6)  # A straight line would cut through the block.
    while not crowd.crossings and crowd.time < 12:
        crowd.set_targets(0, (1, 0, 3))
        crowd.step(DT)
    copies = [crowd, pickle.loads(pickle.dumps(crowd))]
    assert copies[1].crossings[0].tags == {"climb"}
    assert np.array_equal(*(assert_all_arrive(each, DT, 8).trajectory for each in copies))
