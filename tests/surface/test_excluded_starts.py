"""Paths and fields from avoided ground take the nearest way out, and gain nothing by it."""

import math

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.meshes import mesh_of, rectangle

AVOID = {"avoid": {"lava"}}


@pytest.fixture(params=["mesh", "grid"])
def floor(request):
    """x from 0 to 20, and z from 0 to 10."""
    if request.param == "mesh":
        return mesh_of([rectangle(0, 0, 20, 10)])
    return nb.NavGrid(np.ones((20, 40), bool), 0.5, origin=(0.25, 0, 0.25))


def block(x0, z0, x1, z1):
    return nb.Box(((x0 + x1) / 2, 0, (z0 + z1) / 2), ((x1 - x0) / 2 - 1e-6, 1, (z1 - z0) / 2 - 1e-6))


def test_the_far_side_is_no_way_out(floor):
    floor.add_area(block(9, -1, 11, 11), name="lava")
    starts, goal = [(9.01, 0, 5), (9.9, 0, 5), (10.1, 0, 5), (2, 0, 5)], (18, 0, 5)
    expected = [False, False, True, False]
    paths = floor.find_paths(starts, goal, **AVOID)
    assert paths.complete.tolist() == [floor.reachable(start, goal, **AVOID) for start in starts] == expected
    assert floor.flow_field(goal, **AVOID).reachable(starts).tolist() == expected
    assert paths[1].points[-1] == pytest.approx([9, 0, 5], abs=1e-4)
    assert paths[1].goal_distance == pytest.approx(9, abs=1e-4)


def test_random_starts_leave_by_the_nearest_border_and_stay_out(floor):
    boxes, goal = [(4, 1, 6, 9), (6, 4, 13, 6), (12, 1, 15, 5)], (19, 0, 9)
    for index, each in enumerate(boxes):
        floor.add_area(block(*np.add(each, (-1e-5, 0, 0, 0) if index == 1 else 0)), name=f"lava {index}")
    avoid, lava = {f"lava {index}" for index in range(3)}, shapely.union_all([shapely.box(*each) for each in boxes])
    points = np.random.default_rng(0).uniform((4, 0, 1), (15, 0, 9), (60, 3))
    points = points[shapely.contains_xy(lava.buffer(-0.02), points[:, 0], points[:, 2])]
    field = floor.flow_field(goal, avoid=avoid)
    assert len(points) > 15
    for start, flow_cost, waypoint in zip(points, field.costs(points), field.read(points).waypoints, strict=True):
        path, depth = floor.find_path(start, goal, avoid=avoid), lava.boundary.distance(shapely.Point(start[::2]))
        inside = shapely.LineString(path.points[:, ::2]).intersection(lava.buffer(-1e-4)).length
        assert (inside, math.dist(start, waypoint)) == pytest.approx((depth, depth), abs=2e-3)
        assert (path.complete, path.valid, path.length) == (True, True, pytest.approx(path.cost))
        assert flow_cost == pytest.approx(path.cost, rel=0.02)


def test_a_border_behind_a_wall_is_not_the_nearest(floor):
    floor.add_area(block(5, -1, 12, 11), name="lava")
    floor.add_obstacle(block(5.5, -1, 6, 9))
    floor.add_obstacle(block(9, -1, 9.5, 2))
    start, goal = (7, 0, 1), (18, 0, 5)
    path = floor.find_path(start, goal, **AVOID)
    assert path.cost == pytest.approx(math.hypot(2, 1) + 3 + math.hypot(6, 3), rel=0.04)
    assert floor.flow_field(goal, **AVOID).costs(start) == pytest.approx(path.cost)
    assert not floor.reachable(start, (2, 0, 5), **AVOID)


def test_a_link_is_a_way_out_where_there_is_none_on_foot(floor):
    floor.add_area(block(-1, -1, 10, 11), name="lava")
    floor.add_obstacle(block(9, -1, 11, 11))
    start, goal = (2, 0, 5), (18, 0, 5)
    stuck = floor.find_path(start, goal, **AVOID)
    assert (stuck.status, stuck.plan_length, stuck.goal_distance) == ("partial", 0, pytest.approx(16))
    link = floor.add_link((8, 0, 5), (12, 0, 5), name="rope")
    assert floor.find_path(start, goal, **AVOID).links == {1: link}
    assert floor.flow_field(goal, **AVOID).read(start).links == {0: link}
    assert not floor.reachable(start, goal, avoid={"lava", "rope"})
