"""Openings that leave no trace in the mesh."""

from dataclasses import replace

import numpy as np
import pytest

from fixtures.placement import Placement
from fixtures.shapes import box
from tests.analysis.explain.questions import WIDE, Question, exactly, partition
from tests.cases.baked import PERSON, placements

FLOOR = {"Floor": box((0, 10), (-0.2, 0), (0, 10))}
ACROSS = (2, 0, 8), (8, 0, 2)
POINT_SIZED = replace(PERSON, radius=0)


@pytest.mark.parametrize("placement", placements(1))
@pytest.mark.parametrize("width", [0.15, 0.04])
def test_a_slot_is_narrow(width, placement):
    question = Question(FLOOR | partition("Wall", 5, 10, (3.1, width)), ACROSS, WIDE, placement=placement)
    answer = question.answer
    assert (answer.cause, answer.measured, answer.objects) == ("narrow", exactly(width), ("Wall_0", "Wall_1"))
    assert question.at == pytest.approx((5, 0, 3.1), abs=0.11)
    assert f"Widen it by {1.04 - width:.2f}" in answer.advice
    assert question.is_opened_by_advice()


def test_a_slot_does_not_hide_the_door_behind_it():
    scene = FLOOR | partition("A", 3.5, 10, (3.1, 0.15)) | partition("B", 6.5, 10, (6, 0.8))
    blockers = Question(scene, ACROSS, WIDE).answer.blockers
    assert [blocker.measured for blocker in blockers] == exactly([0.15, 0.8])


@pytest.mark.parametrize("placement", placements(1))
@pytest.mark.parametrize("agent", [PERSON, POINT_SIZED])
def test_corners_that_touch_have_no_width(agent, placement):
    blocks = {"A": box((0, 5), (0, 3), (0, 5)), "B": box((5, 10), (0, 3), (5, 10))}
    question = Question(FLOOR | blocks, ACROSS, agent, placement=placement)
    answer = question.answer
    assert (answer.cause, answer.measured, answer.limit, answer.objects) == ("narrow", 0, 2 * agent.radius, ("A", "B"))
    assert question.at == pytest.approx((5, 0, 5), abs=0.01)
    assert question.is_opened_by_advice()


@pytest.mark.parametrize("agent", [WIDE, POINT_SIZED])
def test_the_seam_and_the_ends_of_a_wall_are_no_openings(agent):
    assert Question(FLOOR | partition("Wall", 5, 10, (3, 0)), ACROSS, agent).answer.cause == "wall"


@pytest.mark.parametrize("seed", [1, 11, 19])
def test_a_sheet_is_a_wall_at_radius_0(seed):
    """The mesh may reach right up to it, and the air past its ends is no opening."""
    sheet = np.array([[(2, 0, 0), (2, 3, 0), (2, 3, 2)], [(2, 0, 0), (2, 3, 2), (2, 0, 2)]], float)
    scene = {"Floor": box((0, 4), (-0.2, 0), (0, 2)), "Sheet": sheet}
    assert Question(scene, ((1, 0, 1), (3, 0, 1)), POINT_SIZED, placement=Placement.random(seed)).answer.cause == "wall"
