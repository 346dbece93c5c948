"""Paths and closest points on baked scenes."""

import math

import numpy as np
import pytest

from fixtures import cases
from fixtures.placement import Placement
from tests.cases.baked import MILLIMETRE, about, bake, placements


# In the last placement, two points on a seam between tiles lie a thousandth of a cell apart.
@pytest.mark.parametrize("placement", [*placements(5), pytest.param(Placement.random(34), id="seed-34")])
def test_shortest(placement, solid):
    baked = bake(cases.pillars_and_block(solid), placement)
    for start, goal in [((2, 0, 8), (38, 0, 12)), ((38, 0, 12), (2, 0, 8))]:
        straight = baked.walk(start, goal)
        assert straight.status == "complete"
        assert straight.points == pytest.approx(np.array([start, goal]), abs=MILLIMETRE)
        assert straight.plan_length == pytest.approx(math.hypot(36, 4))

    there, back = baked.walk((10, 0, 20), (30, 0, 20)), baked.walk((30, 0, 20), (10, 0, 20))
    assert (there.status, there.plan_length) == ("complete", about(22.18))
    assert there.points[1:-1, 2].min() > 24
    assert back.plan_length == pytest.approx(there.plan_length, rel=1e-9)
    assert back.points[::-1] == pytest.approx(there.points, abs=MILLIMETRE)


def test_hump(placement, solid):
    walk = bake(cases.hump(solid), placement).walk((2, 0, 2), (16, 0, 2))
    assert (walk.status, walk.plan_length, walk.length) == ("complete", about(14), about(14.94))
    x, y, _ = walk.ground_points.T
    assert y == pytest.approx(np.interp(x, [4, 8, 10, 14], [0, 2, 2, 0]), abs=0.02)

    apart = np.diff(x, prepend=-np.inf) > MILLIMETRE
    x, y = x[apart], y[apart]
    turns = np.abs(np.diff(np.arctan2(np.diff(y), np.diff(x))))
    assert x[1:-1][turns > math.radians(1)].tolist() == about([4, 8, 10, 14])


def test_wrong_floor(placement, solid):
    baked = bake(cases.balcony(solid), placement)
    assert baked.closest((10, 0.2, 10)) == pytest.approx((10, 0, 10), abs=MILLIMETRE)
    assert baked.closest((10, 3.2, 10)) == pytest.approx((10, 3, 10), abs=MILLIMETRE)
    for start, goal, floor in [((10, 0.2, 10), (10, 3.2, 10), 0), ((10, 3.2, 10), (10, 0.2, 10), 3)]:
        walk = baked.walk(start, goal)
        assert walk.status == "partial"
        assert walk.points[-1] == pytest.approx((10, floor, 10), abs=MILLIMETRE)


def test_on_the_edge(placement, solid):
    mesh = bake(cases.ramp_to_platform(solid=solid), placement).mesh
    generator = np.random.default_rng(0)
    bearings = generator.uniform(0, 2 * math.pi, 30)
    beyond_the_floor = np.c_[10 + 14 * np.cos(bearings), generator.uniform(-1, 3, 30), 5 + 14 * np.sin(bearings)]
    beside_the_ramp = generator.uniform((4, 0, 3.3), (10, 2, 3.7), (15, 3))
    round_a_corner = generator.uniform((15.9, 0, 7.9), (16.2, 0.3, 8.2), (15, 3))
    outside = placement.to_world(np.concatenate([beyond_the_floor, beside_the_ramp, round_a_corner]))
    inside = placement.to_world((1, 0, 5))

    snapped = mesh.closest_points(outside)
    assert (np.linalg.norm(snapped - outside, axis=1) > MILLIMETRE).all()
    assert mesh.closest_points(snapped) == pytest.approx(snapped, abs=1e-9)
    assert mesh.find_paths(snapped, np.roll(snapped, 1, axis=0)).complete.all()
    for point, edge in zip(outside, snapped, strict=True):
        assert mesh.closest_point(point).point == pytest.approx(edge, abs=1e-9)
        assert mesh.closest_point(edge).distance == pytest.approx(0, abs=1e-9)
        for start, goal in [(edge, inside), (inside, edge)]:
            path = mesh.find_path(start, goal)
            assert path.complete
            assert path.points[[0, -1]] == pytest.approx(np.array([start, goal]), abs=1e-6)
