"""Small geometry that shares a cell with something else: trim, joints, and what lies under ramps and stairs."""

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import block, box, plane, profile, slab, upright

PERSON = nb.Agent(0.3, 1.8, 0.4)
FLOOR = plane((-5, 9), 0, (-5, 5))
WEST, EAST = (-3, 0, 0), (7, 0, 0)


def joined(shapes, start=WEST, goal=EAST, agent=PERSON):
    """The distinct answers, over several placements."""
    answers = set()
    for placement in [Placement(), *map(Placement.random, range(7))]:
        mesh = nb.bake(soup_level(placement.to_world(np.concatenate([FLOOR, *shapes]))), agent)
        answers.add(mesh.find_path(*placement.to_world([start, goal])).status)
    return answers


def jambs(width, x=(3, 3.2), y=(0, 3)):
    return [box(x, y, (-5, -width / 2)), box(x, y, (width / 2, 5))]


@pytest.mark.parametrize(
    "walls",
    [
        pytest.param([part for y in np.arange(8) / 4 for part in jambs(0.63, y=(y, y + 0.25))], id="stacked blocks"),
        pytest.param([*jambs(0.65), *jambs(0.63, x=(2.99, 3.21), y=(0, 0.15))], id="skirting"),
    ],
)
def test_a_ledge_in_the_jamb_takes_no_headroom_from_the_door(walls):
    assert joined([*walls, box((3, 3.2), (1.9, 3), (-5, 5))]) == {"complete"}


@pytest.mark.parametrize("climb", [0.4, 0.6])
def test_an_aisle_stays_open_when_the_benches_can_be_climbed(climb):
    shapes = [*jambs(0.64, x=(2.5, 4.5), y=(0, 0.5)), box((2, 5), (2.2, 3), (-5, 5))]
    assert joined(shapes, agent=nb.Agent(0.3, 1.8, climb)) == {"complete"}


@pytest.mark.parametrize(("underside", "status"), [(2.15, "complete"), (2.05, "partial")])
def test_headroom_over_a_platform_is_measured_from_it(underside, status):
    assert joined([box((2, 5), (0, 0.3), (-5, 5)), box((3, 3.2), (underside, 4), (-5, 5))]) == {status}


@pytest.mark.parametrize(
    "fence",
    [
        pytest.param([upright((3, -5), (3, 5), (0, 0.7)), box((2.99, 3.01), (0, 0.35), (-5, 5))], id="sheet"),
        pytest.param([upright((3, -5), (3, 5), (0, 0.7)), box((3, 5), (0, 0.35), (-5, 5))], id="on a kerb's edge"),
        pytest.param(
            [block(profile([(2.97, 0.6), (3, 0.7), (3.03, 0.6)], (-5, 5)), 0), box((2.96, 3.04), (0, 0.35), (-5, 5))],
            id="ridged",
        ),
    ],
)
def test_a_fence_is_as_high_as_it_is_from_the_floor(fence):
    assert joined(fence) == {"partial"}


@pytest.mark.parametrize("agent", [nb.Agent(0.6, 2, 0.9), nb.Agent(1, 2, 0.4), nb.Agent(climb=0.75), PERSON], ids=str)
@pytest.mark.parametrize("degrees", [30, 44])
def test_the_low_space_under_a_ramp_does_not_cut_the_ramp(agent, degrees):
    top = 4 * np.tan(np.radians(degrees))
    assert joined([slab(profile([(0, 0), (4, top), (9, top)], (-3, 3)), 0.2)], goal=(7, top, 0), agent=agent) == {
        "complete"
    }


@pytest.mark.parametrize("climb", [0.4, 0.8])
@pytest.mark.parametrize("gap", [-0.03, 0.001, 0.05])
def test_open_stairs_over_a_floor(gap, climb):
    treads = [
        box((0.28 * k, 0.28 * (k + 1) - gap), (0.18 * k + 0.14, 0.18 * (k + 1)), (-0.35, 0.35)) for k in range(14)
    ]
    landing = box((3.92, 8), (2.42, 2.52), (-2, 2))
    assert joined([*treads, landing], goal=(7, 2.52, 0), agent=nb.Agent(0.3, 1.8, climb)) == {"complete"}


@pytest.mark.parametrize("height", [0.5, 0.7])
def test_a_boardwalk_just_over_a_floor(height):
    planks = [box((x, x + 0.3), (height - 0.04, height), (-0.35, 0.35)) for x in np.arange(15) * 0.35]
    ends = [box((-4, 0), (0, height), (-2, 2)), box((5.25, 8), (0, height), (-2, 2))]
    assert joined([*planks, *ends], (-3, height, 0), (7, height, 0)) == {"complete"}


@pytest.mark.parametrize(("headroom", "status"), [(1.82, "complete"), (1.78, "partial")])
def test_headroom_in_a_steep_tunnel(headroom, status):
    ramp = block(profile([(-2, 0), (4, 5), (9, 5)], (-1, 1)), 0)
    roof = slab(profile([(x, (x + 2) * 5 / 6 + headroom + 0.2) for x in (-1, 3)], (-2, 2)), 0.2)
    assert joined([ramp, roof], goal=(7, 5, 0)) == {status}


@pytest.mark.parametrize(("going", "rise", "climb"), [(0.25, 0.2, 0.5), (0.22, 0.18, 0.2)])
def test_open_treads_that_are_shallower_than_half_the_radius(going, rise, climb):
    treads = [
        box((going * k, going * (k + 1) - 0.05), (rise * (k + 1) - 0.04, rise * (k + 1)), (-0.6, 0.6)) for k in range(8)
    ]
    landing = box((8 * going, 8), (8 * rise - 0.1, 8 * rise), (-2, 2))
    assert joined([*treads, landing], goal=(7, 8 * rise, 0), agent=nb.Agent(climb=climb)) == {"complete"}
