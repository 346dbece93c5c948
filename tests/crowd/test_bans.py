"""No rounding, push or `place` takes an agent across ground that it avoids."""

import numpy as np
import pytest

import navbake as nb
from tests.crowd.scenes import block

DT = 1 / 30
WEST_SIDE, BEYOND = 10.0, (18, 0, 5)


def lock(surface, west=WEST_SIDE, east=WEST_SIDE + 0.2):
    return surface.add_area(nb.Box(((west + east) / 2, 0, 5), ((east - west) / 2 - 1e-7, 1, 6)), name="door")


@pytest.mark.parametrize("radius", [0.3, 0.0])
@pytest.mark.parametrize("shove", [0.0, 0.4])
def test_a_locked_door_holds_against_float32_and_shoves(hall, radius, shove):
    lock(hall)
    crowd = nb.Crowd(hall)
    ids = crowd.add(np.insert(block(4, 5, 0.8, (7.5, 5)), 1, 0, axis=1), radius=radius, avoid={"door"})
    crowd.set_targets(ids[::2], BEYOND)
    crowd.set_targets(ids[1::2], hall.flow_field(BEYOND))  # This field knows of no ban, so they press on the door.
    for _ in range(90):
        crowd.step(DT)
        crowd.place(ids, (crowd.positions + np.array([shove, 0, 0])).astype(np.float32))
        assert crowd.positions[:, 0].max() <= WEST_SIDE + 1e-6
    assert crowd.positions[:, 0].max() > WEST_SIDE - 0.5


def test_a_change_elsewhere_lets_nobody_through(hall):
    lock(hall)
    crowd = nb.Crowd(hall)
    crowd.set_targets(crowd.add((9, 0, 5), radius=0, avoid={"door"}), hall.flow_field(BEYOND))
    for _ in range(10):
        crowd.step(0.2)
        hall.add_obstacle(nb.Box((2, 0, 2), (0.3, 1, 0.3))).remove()
    assert WEST_SIDE - 0.01 < crowd.positions[0, 0] <= WEST_SIDE + 1e-6


def test_a_long_move_is_a_teleport(hall):
    lock(hall)
    crowd = nb.Crowd(hall)
    agent = crowd.add((9, 0, 5), avoid={"door"})
    crowd.place(agent, (14, 0, 5))
    assert crowd.positions[0] == pytest.approx([14, 0, 5])


@pytest.mark.parametrize("order", ["none", "point", "field"])
@pytest.mark.parametrize(("start", "is_west"), [(10.3, True), (10.7, False)])
def test_one_inside_leaves_by_the_nearest_way_however_it_is_pushed(hall, order, start, is_west):
    crowd, far_side = nb.Crowd(hall), (18 if is_west else 2, 0, 5)
    door = lock(hall, 10, 11)
    door.enabled = False
    agent = crowd.add((start, 0, 5), radius=0.3, avoid={"door"})
    crowd.set_targets(agent, {"none": None, "point": far_side, "field": hall.flow_field(far_side)}[order])
    door.enabled = True
    others = crowd.add(np.insert(block(2, 3, 0.7, (9 if is_west else 12, 5)), 1, 0, axis=1), radius=0.3, priority=9)
    crowd.set_targets(others, far_side)
    depths = []
    for _ in range(90):
        crowd.step(DT)
        x = crowd.positions[0, 0]
        depths.append(x - 10 if is_west else 11 - x)
    assert max(depths) <= 0.3 + 1e-6
    assert depths[-1] <= 1e-6
    assert order != "none" or crowd.states[0] == "idle"


def test_with_no_way_out_it_stays(hall):
    hall.add_area(nb.Box((10, 0, 5), (20, 1, 20)), name="gas")
    crowd = nb.Crowd(hall)
    crowd.set_targets(crowd.add((5, 0, 5), avoid={"gas"}), BEYOND)
    crowd.step(2.0)
    assert (crowd.states[0], crowd.positions[0].tolist()) == ("blocked", pytest.approx([5, 0, 5]))
