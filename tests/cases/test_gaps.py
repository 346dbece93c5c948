"""Gaps, walls and pinches that are thinner than a voxel."""

import math
from dataclasses import replace

import pytest
import shapely

from fixtures import cases
from fixtures.placement import Placement
from tests.cases.baked import PERSON, about, bake, footprint

POINT = replace(PERSON, radius=0)


def test_planks(placement, solid):
    baked = bake(cases.planks(solid=solid), placement)
    assert baked.joined((1, 0, 2), (10, 0, 2))
    assert baked.walk((1, 0, 2), (10, 0, 2)).length == about(9)


def test_missing_plank(placement, solid):
    assert not bake(cases.planks(0.35, solid), placement).joined((1, 0, 2), (10, 0, 2))


@pytest.mark.parametrize("agent", [PERSON, POINT], ids=["person", "point"])
def test_thin_wall(placement, solid, agent):
    assert not bake(cases.thin_wall(solid), placement, agent).joined((-2, 0, 2), (2, 0, 2))


@pytest.mark.parametrize("agent", [PERSON, POINT], ids=["person", "point"])
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_thin_wall_on_a_tile_border(turn, solid, agent):
    # The wall passes through the origin, 256 cells from either end: a tile border, wherever tiles are counted from.
    baked = bake(cases.thin_wall(solid), Placement(turn), agent, cell_size=0.125)
    assert not baked.joined((-2, 0, 2), (2, 0, 2))


def length_round_a_block(clearance):
    """From (6, 4) to (4, 6), round three corners of one block."""
    swing = math.pi / 4 + math.asin(clearance / math.sqrt(2))
    return 2 * math.sqrt(2 - clearance**2) + 4 + clearance * (2 * swing + math.pi / 2)


@pytest.mark.parametrize("agent", [PERSON, POINT], ids=["person", "point"])
def test_touching_corners(placement, solid, agent):
    scene = cases.touching_corners(solid)
    baked = bake(scene, placement, agent)
    walk = baked.walk((6, 0, 4), (4, 0, 6))
    assert walk.status == "complete"
    assert walk.plan.distance(shapely.Point(5, 5)) > 1
    assert not walk.plan.intersects(footprint(scene["Block_A"], scene["Block_B"]).buffer(-1e-3))
    # At radius 0 the outline is good to a cell, which is as much as its diagonal on a turned wall.
    most_clearance = agent.radius or baked.mesh.settings.cell_size * math.sqrt(2)
    assert 0.99 * length_round_a_block(agent.radius) <= walk.plan_length <= 1.01 * length_round_a_block(most_clearance)
