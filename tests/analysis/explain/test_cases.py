"""The scenes that have no path get the right cause and size wherever they lie, and the advice opens them."""

from dataclasses import replace

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.shapes import box
from tests.analysis.explain.questions import WIDE, Question, exactly, named_level
from tests.cases.baked import PERSON, placements

ROOMS = (2, 0, 3), (8, 0, 3)
UP_THE_RAMP = (2, 0, 5), (13, 2, 5)
ALONG = (1, 0, 1), (9, 0, 1)
OVER_THE_PLANKS = (1, 0, 2), (10, 0, 2)
TIMID = replace(PERSON, climb=0.1)


def corner_blocks(solid):
    """Blocks that meet at a corner, and leave no way round."""
    blocks = {"Block_A": box((0, 5), (0, 3), (0, 5)), "Block_B": box((5, 10), (0, 3), (5, 10))}
    return cases.touching_corners(solid) | blocks


# The scene, its ends, its agent; the cause, its size, its limit, one of its objects, and x where it is.
FAILING = {
    "doorway": (lambda s: cases.doorway(0.98, s), ROOMS, WIDE, "narrow", 0.98, 1.0, "Wall_A", (4.9, 5.1)),
    "lip": (lambda s: cases.ramp_to_platform(0.45, s), UP_THE_RAMP, PERSON, "step", 0.45, 0.4, "Ramp", (5.7, 5.8)),
    "steep": (lambda s: cases.steep_ramp(50, s), ((2, 0, 2), (11, 5.96, 2)), TIMID, "slope", 50, 45, "Ramp", (4, 9)),
    "cliff": (cases.cliff, ((2, 0, 10), (10, 2, 10)), PERSON, "slope", 60, 45, "Plateau", (5.8, 7)),
    "lintel": (lambda s: cases.lintel(1.75, s), ALONG, PERSON, "headroom", 1.75, 1.8, "Lintel", (4.8, 5.2)),
    "planks": (lambda s: cases.planks(0.35, s), OVER_THE_PLANKS, PERSON, "gap", 0.35, 0.15, "Plank_7", (5.1, 5.45)),
    "roof": (lambda s: cases.closed_box(0, s), ((2, 0, 10), (10, 4, 10)), PERSON, "step", 4, 0.4, "Box", (7, 7)),
    "balcony": (cases.balcony, ((8, 0, 10), (8, 3, 10)), PERSON, "step", 3, 0.4, "Balcony", (7, 7)),
    "thin wall": (cases.thin_wall, ((-5, 0, 2), (5, 0, 2)), PERSON, "wall", 3, 0.4, "Wall", (0, 0)),
}  # fmt: skip


@pytest.mark.parametrize("placement", placements(2))
@pytest.mark.parametrize("solid", [True, False], ids=["solid", "single-sided"])
@pytest.mark.parametrize("case", FAILING)
def test_failing_scene(case, solid, placement):
    build, ends, agent, cause, measured, limit, name, (west, east) = FAILING[case]
    asked = Question(build(solid), ends if solid else ends[::-1], agent, placement=placement)
    answer = asked.answer
    assert (answer.cause, answer.measured, answer.limit) == (cause, exactly(measured), exactly(limit))
    assert name in answer.objects
    assert name in str(answer)
    assert west - 0.01 <= asked.at[0] <= east + 0.01
    assert answer.others == ()
    assert bool(answer.settings) == (case in ("doorway", "lip", "steep", "cliff", "lintel", "planks"))
    assert asked.is_opened_by_advice()


def quartered(shape):
    a, b, c = shape.transpose(1, 0, 2)
    d, e, f = (a + b) / 2, (b + c) / 2, (c + a) / 2
    return np.concatenate([np.stack(corners, 1) for corners in ((a, d, f), (d, b, e), (f, e, c), (d, e, f))])


@pytest.mark.parametrize("case", ["doorway", "lip", "lintel", "planks"])
def test_fine_triangles_change_nothing(case):
    build, ends, agent, cause, measured, *_ = FAILING[case]
    scene = {name: quartered(quartered(quartered(shape))) for name, shape in build(True).items()}
    answer = Question(scene, ends, agent, placement=Placement.random(100)).answer
    assert (answer.cause, answer.measured, answer.others) == (cause, exactly(measured), ())


def test_the_sentence():
    assert str(Question(cases.doorway(0.96), ROOMS, WIDE).answer) == (
        "Too narrow at (5.0, 0.0, 3.0), between Wall_A and Wall_B: 0.96 wide, and the agent needs 1.00. "
        "Widen it by 0.08, or bake with a radius of 0.46."
    )


@pytest.mark.parametrize("placement", placements(2))
def test_a_route_that_exists(placement):
    answer = Question(cases.doorway(1.04), ROOMS, WIDE, placement=placement).answer
    assert (answer.cause, answer.measured, answer.blockers) == ("none", None, ())


@pytest.mark.parametrize("placement", placements(2))
@pytest.mark.parametrize("radius", [0.3, 0])
def test_corners_that_touch(radius, placement):
    asked = Question(corner_blocks(True), ((2, 0, 8), (8, 0, 2)), replace(PERSON, radius=radius), placement=placement)
    assert asked.answer.cause in ("wall", "narrow")
    assert asked.at == pytest.approx((5, 0, 5), abs=0.5)
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_far_away_in_other_units(scale):
    placement = Placement(31, (500_000 * scale, 0, 5_000_000 * scale), scale)
    asked = Question(cases.doorway(0.98), ROOMS, nb.Agent(0.5 * scale, 1.8 * scale, 0.4 * scale), placement=placement)
    assert (asked.answer.cause, asked.answer.measured) == ("narrow", exactly(0.98 * scale))
    assert asked.answer.settings == {"radius": pytest.approx(0.47 * scale, rel=0.01)}
    assert asked.is_opened_by_advice()


def test_a_stray_triangle_far_off():
    answer = Question(cases.doorway(0.98) | cases.stray_triangle((1e6, 0, 1e6)), ROOMS, WIDE).answer
    assert (answer.cause, answer.measured) == ("narrow", exactly(0.98))


def test_z_up():
    level = named_level(cases.ramp_to_platform(0.45))
    answer = nb.explain(nb.Level(level.vertices[:, [2, 0, 1]], level.faces, "z"), PERSON, (5, 2, 0), (5, 13, 2))
    assert (answer.cause, answer.measured, answer.objects) == ("step", exactly(0.45), ())
    assert answer.at == pytest.approx(np.array([5, 5.74, 0]), abs=0.3)


def test_a_gap_with_too_little_to_spare():
    aslant = 5 + 1.004 / 2**0.5
    scene = corner_blocks(True) | {"Block_B": box((aslant, 10), (0, 3), (aslant, 10))}
    doors = (Question(scene, ((2, 0, 8), (8, 0, 2)), WIDE, placement=Placement.random(seed)) for seed in range(4))
    closed = [asked for asked in doors if asked.answer.cause != "none"]
    assert closed
    for asked in closed:
        assert (asked.answer.cause, asked.answer.measured) == ("narrow", exactly(1.004))
        assert "4% to spare" in asked.answer.problem
        assert asked.is_opened_by_advice()


@pytest.mark.filterwarnings("ignore:A cell size")
def test_cells_too_coarse():
    asked = Question(cases.doorway(1.1), ROOMS, WIDE, {"cell_size": 1})
    assert (asked.answer.cause, asked.answer.measured) == ("narrow", exactly(1.1))
    assert asked.answer.settings == {"cell_size": 0.25}
    assert asked.is_opened_by_advice()
