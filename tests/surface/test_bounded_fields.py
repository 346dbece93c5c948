"""A flow field with `max_cost` is the whole field, cut off at that cost."""

import math
import pickle

import numpy as np
import pytest

import navbake as nb
from tests.surface.scenes import KINDS, box, floor, rocky

pytestmark = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("seed", range(8))
def test_it_is_the_whole_field_within_the_limit_and_unreachable_beyond(kind, seed):
    rng = np.random.default_rng(seed)
    surface = rocky(kind, rng, obstacles=2, areas=4 * (seed % 2), links=seed % 3 * 2)
    points, avoid = surface.random_points(300, seed), {"area 0"} if seed % 4 == 1 else None
    whole = surface.flow_field(points[:2], avoid=avoid).costs(points)
    limits = 0, 2, 7, 15
    for limit, field in [(limit, surface.flow_field(points[:2], avoid=avoid, max_cost=limit)) for limit in limits]:
        flow = field.read(points)
        assert np.isinf(flow.costs[whole > 1.01 * limit + 1e-9]).all()
        assert flow.costs[whole < 0.99 * limit] == pytest.approx(whole[whole < 0.99 * limit], rel=0.01)
        assert (flow.costs[flow.reachable] <= limit).all()
        assert not flow.directions[~flow.reachable].any()
    assert surface.flow_field(points[:2], avoid=avoid, max_cost=math.inf).costs(points).tolist() == whole.tolist()


def test_it_leads_off_avoided_ground_as_far_as_the_limit(kind):
    surface = floor(kind, 20, 4)
    surface.add_area(box(4, -1, 21, 5), name="lava")
    costs = surface.flow_field((2, 0, 2), avoid={"lava"}, max_cost=8).costs([(9, 0, 2), (11, 0, 2)])
    assert costs == pytest.approx([7, math.inf], rel=0.01)


def test_it_follows_changes_and_outlasts_those_that_are_undone(kind):
    surface = floor(kind, 20, 10, (14, 4, 15, 5))
    field, points = surface.flow_field((2, 0, 5), max_cost=7), [(8, 0, 5), (10, 0, 5)]
    assert not surface.can_place(box(4, -1, 5, 11), nb.Route((2, 0, 5), (8, 0, 5))).ok
    assert not field.stale
    for each in (field, pickle.loads(pickle.dumps(field))):
        assert each.costs(points) == pytest.approx([6, math.inf], rel=0.01)
    surface.add_obstacle(box(4, 1, 5, 9))
    assert not field.reachable(points).any()


@pytest.mark.parametrize("limit", [-1, math.nan, "far"])
def test_a_bad_limit_is_refused(kind, limit):
    with pytest.raises(nb.QueryError, match="max_cost is"):
        floor(kind, 2, 2).flow_field((1, 0, 1), max_cost=limit)
