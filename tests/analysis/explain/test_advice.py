"""What the advice says to do to the level opens the route, for the agent as it is."""

import re
from dataclasses import asdict, replace

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.shapes import block, box, facing_up, plane, profile, upright
from tests.analysis.explain.questions import WIDE, Question, named_level, partition
from tests.cases.baked import PERSON, placements

FLOOR = {"Floor": box((0, 10), (-0.2, 0), (0, 6))}
ROOMS = (2, 0, 3), (8, 0, 3)
UP_THE_RAMP = (2, 0, 5), (13, 2, 5)
# The scene for a size, the size that fails, the ends, the agent, the advice, and the size that follows from it.
FIXES = {
    "door": (cases.doorway, 0.96, ROOMS, WIDE, r"Widen it by ([\d.]+)", lambda by: 0.96 + by),
    "lip": (cases.ramp_to_platform, 0.453, UP_THE_RAMP, PERSON, r"Lower it by ([\d.]+)", lambda by: 0.453 - by),
    "lintel": (cases.lintel, 1.747, ((1, 0, 1), (9, 0, 1)), PERSON, r"Raise it by ([\d.]+)", lambda by: 1.747 + by),
    "ramp": (cases.steep_ramp, 50, None, PERSON, r"Flatten it to ([\d.]+)", float),
    "gap": (cases.planks, 0.35, ((1, 0, 2), (10, 0, 2)), PERSON, r"Close it to ([\d.]+)", float),
}  # fmt: skip


@pytest.mark.parametrize("placement", placements(1))
@pytest.mark.parametrize("case", FIXES)
def test_the_change_to_the_level_opens_the_route(case, placement):
    build, size, ends, agent, words, mended = FIXES[case]

    def ask(size):
        scene = build(size)
        return Question(scene, ends or ((2, 0, 2), (11, scene["Ramp"][..., 1].max(), 2)), agent, placement=placement)

    advised = float(re.search(words, ask(size).answer.advice)[1])
    assert ask(mended(advised)).answer.cause == "none"


@pytest.mark.parametrize("placement", placements(1))
def test_the_doorway_that_is_advised_for_a_wall(placement):
    advice = Question(FLOOR | partition("Wall", 5, 6), ROOMS, placement=placement).answer.advice
    width, height = map(float, re.search(r"doorway ([\d.]+) wide and ([\d.]+) high", advice).groups())
    assert (
        Question(FLOOR | partition("Wall", 5, 6, (3, width, height)), ROOMS, placement=placement).answer.cause == "none"
    )


@pytest.mark.parametrize(("crack", "keys"), [(0.2, {"radius", "max_gap"}), (0.45, set())])
def test_no_setting_is_advised_that_breaks_the_route_elsewhere(crack, keys):
    """The door needs a radius under 0.2, whose default max_gap no longer spans the cracks between the planks."""
    planks = {f"Plank_{n}": box((10 + crack + 2 * n, 12 + 2 * n), (-0.2, 0), (0, 6)) for n in range(3)}
    scene, ends = FLOOR | partition("Wall", 5, 6, (3, 0.4)) | planks, ((2, 0, 3), (15.2, 0, 3))
    asked = Question(scene, ends, replace(WIDE, radius=0.95 if crack > 0.25 else 0.5))
    assert (asked.answer.cause, asked.answer.settings.keys()) == ("narrow", keys)
    assert ("radius" in asked.answer.advice) == bool(keys)
    assert asked.is_opened_by_advice()


def under_a_gable(width, eaves):
    underside = profile([(3 - width / 2, -eaves), (3, -eaves - width / 2), (3 + width / 2, -eaves)], (4.9, 5.1))
    gable = block(facing_up(underside[..., ::-1]), -3)[:, ::-1] * (1, -1, 1)
    return FLOOR | partition("Wall", 5, 6, (3, width)) | {"Gable": gable}


BIG = nb.Agent(1.2, 2, 0.4)
SHEETS = [((0, 2.2), (0, 3)), ((2.2, 3.8), (1.8, 3)), ((3.8, 6), (0, 3))]
# The scene, the agent, and the settings that it needs.
TIGHT = {
    "lintel": (FLOOR | partition("Wall", 5, 6, (3, 1.6, 2.1)), BIG, {"radius"}),
    "sheets": (FLOOR | {str(z): upright((5, z[0]), (5, z[1]), y) for z, y in SHEETS}, BIG, {"radius", "height"}),
    "gable": (under_a_gable(1.6, 1.7), BIG, {"radius"}),
    "small door": (FLOOR | partition("Wall", 5, 6, (3, 0.6)), WIDE, {"radius"}),
    "sill": (FLOOR | {"Sill": box((4, 6), (0, 0.0205), (0, 6))}, nb.Agent(0.17, 1.2, 0.013), {"climb"}),
    "ramp": (FLOOR | {"Hump": profile([(4, 0), (5, 0.18), (6, 0)], (0, 6))}, nb.Agent(0.3, 1.8, 0.02, 8), {"slope"}),
    "crack": ({"Near": plane((0, 5), 0, (0, 6)), "Far": plane((5.21, 10), 0, (0, 6))}, PERSON, {"max_gap"}),
}


@pytest.mark.parametrize("placement", placements(1))
@pytest.mark.parametrize("case", TIGHT)
def test_the_advice_is_the_least_change_that_works(case, placement):
    scene, agent, keys = TIGHT[case]
    asked = Question(scene, ROOMS, agent, placement=placement)

    def opens(settings):
        body = nb.Agent(**{key: settings.pop(key, value) for key, value in asdict(agent).items()})
        return nb.bake(asked.level, body, **settings).reachable(*asked.points)

    advised = asked.answer.settings
    assert advised.keys() == keys
    assert opens(dict(advised))
    for key, value in advised.items():
        assert not opens(advised | {key: value / (0.95 if key in ("radius", "height") else 1.05)})


def test_a_gap_wider_than_the_agent_gets_no_max_gap():
    answer = Question({"Near": plane((0, 5), 0, (0, 6)), "Far": plane((5.61, 10), 0, (0, 6))}, ROOMS).answer
    assert (answer.cause, answer.settings) == ("gap", {})


def test_a_smaller_radius_comes_with_a_max_gap_that_it_allows():
    asked = Question(FLOOR | partition("Wall", 5, 6, (3, 0.4)), ROOMS, WIDE, {"max_gap": 0.44})
    assert asked.answer.settings["max_gap"] <= 2 * asked.answer.settings["radius"]
    assert asked.is_opened_by_advice()


def heap_of_things(generator):
    """Boxes, ramps, sheets and loose triangles, through each other and over a floor."""
    scene = {"Floor": plane((0, 12), 0, (0, 12))}
    for index in range(8):
        (width, depth), y, rise = generator.uniform(0.1, 6, 2), generator.choice([0, 0, 1.3]), generator.uniform(0.1, 3)
        shapes = [
            box((0, width), (y, y + rise), (0, depth)),
            block(profile([(0, y), (width, y + rise)], (0, depth)), 0),
            plane((0, width), y + rise / 2, (0, depth)),
            generator.uniform(0, 4, (2, 3, 3)),
        ]
        placement = Placement(generator.uniform(0, 360), tuple(generator.uniform(0, 12, 3) * (1, 0, 1)))
        scene[f"Thing_{index}"] = placement.to_world(shapes[generator.integers(4)])
    return scene


@pytest.mark.parametrize("seed", range(12))
def test_the_advice_joins_any_two_islands(seed):
    generator = np.random.default_rng(seed)
    scene = heap_of_things(generator) | {"Raft": plane((14, 17), 0.6, (0, 3))}
    agent = replace(PERSON, radius=generator.choice([0, 0.3, 0.5]), climb=generator.choice([0, 0.4, 1.2]))
    mesh = nb.bake(named_level(scene), agent)
    points = mesh.random_points(200)
    asked = Question(
        scene, generator.choice(points[np.unique(mesh.islands_at(points), return_index=True)[1]], 2, False), agent
    )
    assert asked.answer.cause != "none"
    assert asked.is_opened_by_advice()


def test_the_ramp_that_is_advised_for_a_cliff():
    scene, ends, agent = FLOOR | {"Cliff": box((8, 10), (0, 3), (0, 6))}, ((1, 0, 3), (9, 3, 3)), nb.Agent(slope=30)
    run = float(re.search(r"ramp at least ([\d.]+) long", Question(scene, ends, agent).answer.advice)[1])
    assert run == pytest.approx(3 / np.tan(np.radians(30)), abs=0.01)
