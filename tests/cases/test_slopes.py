"""Ramps, cliffs and steps join exactly where the agent can climb them."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import shapely

from fixtures import cases
from tests.cases.baked import PERSON, about, at_heights, bake

FLOOR, PLATFORM = (1, 0, 5), (13, 2, 5)


def test_flush_ramp(placement, solid):
    baked = bake(cases.ramp_to_platform(solid=solid), placement)
    assert baked.islands == 1
    assert baked.joined(FLOOR, PLATFORM)
    walk, run = baked.walk(FLOOR, PLATFORM), 2 / cases.RAMP_GRADE
    assert walk.plan_length == about(12)
    assert walk.length == about(12 - run + math.hypot(run, 2))
    x, y, _ = walk.ground_points.T
    assert y == pytest.approx(np.interp(x, [10 - run, 10], [0, 2]), abs=0.02)


@pytest.mark.parametrize(("lip", "joined"), [(0.45, False), (0.3, True)])
def test_ramp_lip(placement, solid, lip, joined):
    assert bake(cases.ramp_to_platform(lip, solid), placement).joined(FLOOR, PLATFORM) == joined


def test_ramp_side(placement, solid):
    baked, beside, on_top = bake(cases.wedge(solid), placement), (11, 0, 1), (11, 7 * cases.RAMP_GRADE, 5.5)
    assert baked.joined(beside, on_top)
    entry = baked.walk(beside, on_top).plan.intersection(shapely.box(4, 4, 14, 7).exterior)
    assert entry.geom_type == "Point"
    assert entry.y == pytest.approx(4), "the shortest way on is over the low end of the side, not round by the foot"
    assert (entry.x - 4) * cases.RAMP_GRADE <= PERSON.climb


@pytest.mark.parametrize(("degrees", "joined"), [(40, True), (50, False)])
def test_steep_legal_ramp(placement, solid, degrees, joined):
    baked = bake(cases.steep_ramp(degrees, solid), placement, replace(PERSON, climb=0.1), cell_size=0.15)
    assert baked.joined((2, 0, 2), (11, 5 * math.tan(math.radians(degrees)), 2)) == joined


@pytest.mark.parametrize("climb", [0.2, 0.3, 0.4])
def test_cliff(placement, solid, climb):
    baked = bake(cases.cliff(solid), placement, replace(PERSON, climb=climb))
    assert not baked.joined((2, 0, 10), (10, 2, 10))
    assert baked.joined((2, 0, 10), (18, 0, 10))
    assert baked.islands == 2


def test_raising_the_climb_never_removes_a_route(placement, solid):
    # The first four stand just clear of the cliff's foot, at x or z = 5.845 and 14.155.
    probes = [(5.5, 0, 10), (14.5, 0, 10), (10, 0, 5.5), (10, 0, 14.5), (1, 0, 1), (7.4, 2, 7.4), (12.6, 2, 12.6)]
    for climb in (0.2, 0.3, 0.4):
        baked = bake(cases.cliff(solid), placement, replace(PERSON, climb=climb))
        for a, b in combinations(probes, 2):
            assert baked.joined(a, b) == (a[1] == b[1]), f"{a} to {b} with a climb of {climb}"


def test_stairs_join(placement, solid):
    baked = bake(cases.stairs(solid), placement)
    assert baked.joined((1, 0, 2), (8, 1.8, 2))
    assert baked.walk((1, 0, 2), (8, 1.8, 2)).plan_length == about(7)


def test_landings_lie_on_their_ground(placement, solid):
    baked = bake(cases.stairs(solid), placement)
    for distance in (2, 1, 0.5, 0.3, 0.15, 0.05, 0.01):
        assert baked.heights(3 - distance, 2) == at_heights(0), f"{distance} before the first riser"
        assert baked.heights(5.52 + distance, 2) == at_heights(1.8), f"{distance} past the last riser"


def test_kerb(placement, solid):
    baked = bake(cases.kerb(solid), placement)
    assert baked.islands == 1
    for z in np.linspace(0.5, 5.5, 11):
        for distance in (0.3, 0.5, 1, 4):
            assert baked.heights(5 - distance, z) == at_heights(0), f"{distance} before the riser at z = {z}"
            assert baked.heights(5 + distance, z) == at_heights(0.35), f"{distance} past the riser at z = {z}"
