import numpy as np
import pytest
from PIL import Image

import navbake as nb
from tests.crowd.scenes import assert_all_arrive, block, run

HERE = (0, 0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda crowd: nb.Crowd("level.nav"), "surface is 'level.nav'"),
        (lambda crowd: nb.Crowd(crowd.surface, searches=0), "searches is 0"),
        (lambda crowd: crowd.add((0, 0)), "positions has shape"),
        (lambda crowd: crowd.add((0, np.nan, 0)), "finite"),
        (lambda crowd: crowd.add(HERE, radius=-1), "radius is -1"),
        (lambda crowd: crowd.add(HERE, radius=[1, 2]), "one for each of 1"),
        (lambda crowd: crowd.add([HERE, HERE], max_speed=[1, np.inf]), r"max_speed\[1\] is inf"),
        (lambda crowd: crowd.add(HERE, horizon=0), "horizon is 0; .* above 0"),
        (lambda crowd: crowd.add(HERE, wall_horizon=-1), "wall_horizon is -1"),
        (lambda crowd: crowd.add(HERE, max_neighbours=2.5), "whole number"),
        (lambda crowd: crowd.add(HERE, manual_links="yes"), "True or False"),
        (lambda crowd: crowd.add(HERE, manual_links=[[True], [True, False]]), "manual_links"),
        (lambda crowd: nb.RepathBudget(crowd.surface).request(([],), HERE, HERE), "must be a key"),
        (lambda crowd: crowd.add(HERE, speed=2), "no setting 'speed'.*max_speed"),
        (lambda crowd: crowd.add(HERE, avoid={"lava"}), "lava"),
        (lambda crowd: crowd.configure(0, radius="wide"), "radius is 'wide'"),
        (lambda crowd: crowd.set_targets(1, HERE), "no agent 1"),
        (lambda crowd: crowd.set_targets(-1, HERE), "no agent -1"),
        (lambda crowd: crowd.set_targets(0.5, HERE), "ids is 0.5"),
        (lambda crowd: crowd.set_targets(0, [HERE, HERE]), "2 targets for 1 agents"),
        (lambda crowd: crowd.set_targets(0, nb.NavGrid([[True]]).to_mesh().flow_field(HERE)), "another surface"),
        (lambda crowd: crowd.step(-1), "dt is -1"),
        (lambda crowd: crowd.step(1e9), "seconds"),
        (lambda crowd: crowd.add_moving_obstacle(HERE, -1), "radius is -1"),
        (lambda crowd: nb.Recording(crowd, rate=100), "rate is 100"),
        (lambda crowd: nb.Recording(crowd).save("run.mp4"), r"\.gif"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(yard, call, message):
    crowd = nb.Crowd(yard)
    crowd.add(HERE)
    with pytest.raises(nb.NavbakeError, match=message):
        call(crowd)
    crowd.step(0.1)
    assert (list(crowd.states), crowd.moving_obstacles) == (["idle"], ())


def test_an_empty_crowd_steps(hall):
    crowd = nb.Crowd(hall)
    crowd.set_targets(crowd.add([]), HERE)
    crowd.step(0.1)
    crowd.step(0)
    assert crowd.positions.shape == crowd.probe().safe.shape == (0, 3)


def test_an_agent_wider_than_the_bake_warns_once(yard):
    crowd = nb.Crowd(yard)
    with pytest.warns(nb.NavbakeWarning, match=r"radius 0\.55 is wider") as caught:
        crowd.add(HERE, radius=0.55)
    assert [warning.filename for warning in caught] == [__file__]
    crowd.add((5, 0, 0), radius=0.7)
    crowd.set_targets(crowd.ids, (9, 0, 9))
    assert_all_arrive(crowd, 0.1)


def test_ids_stay_rows_and_are_used_again(yard):
    crowd = nb.Crowd(yard)
    crowd.set_targets(crowd.add([(0, 0, 0), (3, 0, 0), (6, 0, 0)]), (0, 0, 20))
    crowd.step(0.5)
    crowd.remove(1)
    crowd.step(0.1)
    assert (crowd.ids.tolist(), len(crowd)) == ([0, 2], 2)
    assert np.isnan(crowd.positions[1]).all()
    assert crowd.add([(9, 0, 0), (12, 0, 0)]).tolist() == [1, 3]
    crowd.step(0.1)
    assert list(crowd.states) == ["moving", "idle", "moving", "idle"]


def test_settings_and_targets_change_on_the_way(yard):
    crowd = nb.Crowd(yard)
    crowd.set_targets(crowd.add(HERE), yard.flow_field((40, 0, 0)))
    crowd.step(1)
    crowd.configure(0, max_speed=1)
    crowd.set_targets(~crowd.arrived, (0, 0, 40))
    crowd.step(1)
    assert crowd.velocities[0, 2] == pytest.approx(1, abs=0.01)
    crowd.set_targets(0, None)
    crowd.step(0.1)
    assert (crowd.states[0], crowd.velocities.any()) == ("idle", False)


def test_many_routes_survive_compaction_of_the_waypoint_store(yard):
    yard.add_obstacle(nb.Cylinder(HERE, 8, 2))
    starts = np.insert(block(1, 30, 1.5, (-14, 0)), 1, 0, axis=1)
    crowd = nb.Crowd(yard, searches=7)
    ids = crowd.add(starts)
    for x in (30, 20, 40, 14):
        crowd.set_targets(ids, starts * (0, 0, 1) + (x, 0, 0))
        crowd.step(1.0)
    assert assert_all_arrive(crowd, 0.1).trajectory[-1] == pytest.approx(starts * (-1, 0, 1), abs=0.5)


def test_a_run_is_drawn_in_real_time(hall, tmp_path):
    crowd = nb.Crowd(hall)
    crowd.set_targets(crowd.add((2, 0, 5)), (12, 0, 5))
    recording = nb.Recording(crowd, rate=5)
    run(crowd, 1 / 30, 6, lambda crowd: recording.capture())
    recording.capture()
    recording.save(tmp_path / "run.gif", width=400)
    milliseconds, columns = 0, []
    with Image.open(tmp_path / "run.gif") as animation:
        for frame in range(animation.n_frames):
            animation.seek(frame)
            milliseconds += animation.info["duration"]
            panel = np.array(animation.convert("RGB"), int)[:180]
            columns += np.nonzero(np.abs(panel - (0x1C, 0x4F, 0xD6)).max(axis=2) < 12)[1][:1].tolist()
    assert milliseconds == pytest.approx(1000 * (crowd.time + 1), abs=30)
    assert len(columns) >= 15
    assert (np.diff(columns) > 0).all()


def test_it_uses_only_the_cores_that_the_process_may(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda process: {0, 1, 2}, raising=False)
    assert nb.Crowd(nb.NavGrid([[True]]))._simulation._solver.workers == 3
