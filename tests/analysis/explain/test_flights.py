"""A flight of stairs is one finding, whatever its build."""

import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.shapes import box
from navbake.analysis.explain.near_misses import near_misses
from navbake.analysis.explain.pipeline import explain_mesh
from tests.analysis.explain import stairs
from tests.analysis.explain.questions import Question, exactly, named_level

AGENTS = {"person": nb.Agent(0.3, 1.8, 0.2), "vacuum": nb.Agent(0.17, 0.1, 0.013)}


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
@pytest.mark.parametrize("build", stairs.BUILDS)
def test_risers_a_quarter_over_the_climb(build, agent):
    riser, placement = 1.25 * agent.climb, Placement.random(stairs.BUILDS.index(build))
    scene, *points = build(riser, 0.28)
    level, (foot, top, tread) = named_level(scene, placement), placement.to_world(points)
    mesh = nb.bake(level, agent)
    for ends in (foot, top), (top, foot), (tread,):
        answer = explain_mesh(level, mesh, *ends)
        [line] = answer.lines()
        assert line.startswith("A flight of stairs")
        assert (answer.cause, answer.measured, answer.objects) == ("step", exactly(riser), ("Stairs",))
        assert answer.settings == {"climb": pytest.approx(1.025 * riser, rel=0.025)}
    [miss] = near_misses(level, mesh)
    assert miss.problem.startswith("A flight of stairs")
    assert miss.measured == exactly(riser)
    assert sorted(mesh.islands_at([miss.start, miss.goal])) == sorted(mesh.islands_at([foot, top]))


def test_risers_far_over_the_climb():
    scene, foot, top, _ = stairs.under_a_ceiling(0.17, 0.28)
    answer = Question(scene, (foot, top), nb.Agent(0.17, 1, 0.013), placement=Placement.random(0)).answer
    assert (answer.settings, answer.others) == ({"climb": 0.17}, ())


def test_treads_that_are_islands():
    scene, foot, top, _ = stairs.with_a_turn(0.175, 0.3)
    asked = Question(scene, (top, foot), nb.Agent(0.1, 1.5, 0.14), placement=Placement.random(0))
    assert (asked.answer.settings, asked.answer.others) == ({"climb": 0.175}, ())
    assert len(near_misses(asked.level, nb.bake(asked.level, asked.agent))) == 1


def test_terraces_are_no_flight():
    terraces = {f"Terrace_{n}": box((4 * n, 4 * n + 4), (0, 0.5 * n + 0.5), (-6, 8)) for n in range(2)}
    answer = Question(stairs.FLOOR | terraces, ((-3, 0, 1), (6, 1, 1))).answer
    assert [each.problem[:15] for each in answer.blockers] == ["A step too high"] * 2
