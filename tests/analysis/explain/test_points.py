"""Why a point is not walkable, and ends that are off the mesh."""

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.shapes import box, plane
from navbake.analysis.explain.pipeline import explain_mesh
from tests.analysis.explain.questions import WIDE, Question, exactly, named_level, points_in
from tests.cases.baked import PERSON, placements

FACING_DOWN = {"Floor": plane((0, 10), 0, (0, 10))[:, ::-1]}
SHELF = {"Floor": plane((0, 9), 0, (0, 9)), "Shelf": plane((2, 7), 1, (2, 7))}
STOOL = {"Stool": box((0, 0.5), (0, 1), (0, 0.5))}
ROOMS = (2, 0, 3), (8, 0, 3)
POINTS = {
    "open floor": (cases.closed_box(), (3, 0, 3), "none", None, None),
    "at head height": (cases.closed_box(), (3, 1.5, 3), "none", None, None),
    "under a single-sided deck": (cases.balcony(False), (10, 0, 10), "none", None, None),
    "in a room": (cases.hollow_room(), (10, 0, 10), "none", None, None),
    "in a box": (cases.closed_box(), (10, 0, 10), "inside_solid", None, "Box"),
    "high in a box": (cases.closed_box(), (10, 2.5, 10), "inside_solid", None, "Box"),
    "in a box with no bottom": (cases.closed_box(None, False), (10, 0, 10), "inside_solid", None, "Box"),
    "in a wall": (cases.doorway(1), (5, 0, 1), "inside_solid", None, "Wall_A"),
    "in a ramp": (cases.wedge(), (12, 0, 5), "inside_solid", None, "Wedge"),
    "in a doorway": (cases.doorway(0.5), (5, 0, 3.1), "narrow", 0.5, "Wall_B"),
    "by a wall": (cases.closed_box(), (6.8, 0, 10), "wall", 0.2, "Box"),
    "by a ledge": (cases.closed_box(), (0.1, 0, 10), "gap", 0.1, "Floor"),
    "by a step": (cases.ramp_to_platform(0.45), (5.6, 0, 5), "step", 0.45, "Ramp"),
    "on a cliff": (cases.cliff(), (6.42, 1, 10), "slope", 60, "Plateau"),
    "under a lintel": (cases.lintel(1.75), (5, 0, 1), "headroom", 1.75, "Lintel"),
    "under a low sheet": (SHELF, (4, 0, 4), "headroom", 1, "Shelf"),
    "in a gap": (cases.planks(0.35), (5.27, 0, 2), "no_ground", None, None),
    "over nothing": (cases.kerb(), (-3, 0, 3), "no_ground", None, None),
    "high in the air": (cases.kerb(), (2, 5, 3), "no_ground", 5, "Floor"),
    "on a floor that faces down": (FACING_DOWN, (5, 0, 5), "winding", None, "Floor"),
    "on a crate that is inside out": ({"Crate": cases.crate()["Crate"][:, ::-1]}, (4, 1, 2), "winding", None, "Crate"),
    "on the only floor, too small": (STOOL, (0.25, 1, 0.25), "narrow", 0.5, "Stool"),
}  # fmt: skip


@pytest.mark.parametrize("placement", placements(1))
@pytest.mark.parametrize("case", POINTS)
def test_a_point(case, placement):
    scene, point, cause, measured, name = POINTS[case]
    asked = Question(scene, [point], placement=placement)
    answer = asked.answer
    assert (answer.cause, answer.measured) == (cause, measured and exactly(measured))
    assert name in answer.objects if name else answer.objects == ()
    if cause in ("narrow", "step", "slope", "headroom", "winding"):
        assert answer.settings
        assert asked.advised_mesh().closest_point(answer.at if cause == "narrow" else asked.points[0]).distance < 0.05
    elif cause != "none":
        assert "Move it" in answer.advice
        assert nb.bake(asked.level, PERSON).closest_point(points_in(answer.advice)[0]).distance < 0.01


@pytest.mark.parametrize("placement", placements(5))
@pytest.mark.parametrize("point", [(0.25, 1, 0.25), (0.25, 1, 0.22)])
def test_a_stool_gets_the_radius_that_just_fits(point, placement):
    asked = Question(STOOL, [point], placement=placement)
    assert asked.answer.settings == {"radius": 0.24}


def test_an_end_off_the_mesh_is_reported_as_that():
    answer = Question(cases.closed_box(), ((10, 0, 10), (30, 0, 3))).answer
    assert [blocker.cause for blocker in answer.blockers] == ["inside_solid", "no_ground"]
    assert answer.problem.startswith("The start is off the mesh.")
    assert answer.others[0].problem.startswith("The goal is off the mesh.")


def test_a_route_on_a_level_with_no_ground():
    asked = Question(FACING_DOWN, ROOMS)
    assert (asked.answer.cause, asked.answer.settings) == ("winding", {"two_sided": True})
    assert asked.is_opened_by_advice()


def test_a_level_on_its_side_is_given_the_hint():
    level = nb.Level([(0, 0, 0), (9, 0, 0), (9, 9, 0), (0, 9, 0)], [(0, 1, 2), (0, 2, 3)])
    answer = nb.explain(level, PERSON, (4, 4, 0))
    assert answer.cause == "no_ground"
    assert "--up z" in answer.advice


def test_unwalkable_ground():
    level = named_level(
        {"Floor": plane((0, 9), 0, (0, 4)), "Lava": plane((9, 12), 0, (0, 4)), "Far": plane((12, 19), 0, (0, 4))}
    )
    level = nb.Level(level.vertices, level.faces, unwalkable=level.matching("Lava"))
    for ends in [(10.5, 0, 2)], [(2, 0, 2), (15, 0, 2)]:
        answer = nb.explain(level, PERSON, *ends)
        assert answer.cause == "no_ground"
        assert "unwalkable" in answer.problem


def test_inside_an_obstacle():
    level = named_level(cases.kerb())
    mesh = nb.bake(level, PERSON)
    mesh.add_obstacle(nb.Prism([(1, 1), (4, 1), (4, 4), (1, 4)], 0, 2), "pen")
    answer = explain_mesh(level, mesh, (2.5, 0, 2.5))
    assert (answer.cause, answer.objects) == ("obstacle", ("pen",))


def test_outside_the_bounds():
    asked = Question(cases.doorway(2), ROOMS, keywords={"bounds": ((0, -1, 0), (4, 3, 6))})
    assert asked.answer.cause == "out_of_bounds"
    assert asked.answer.at == pytest.approx(np.array(ROOMS[1]))


def test_a_route_that_leaves_the_bounds():
    ends = (2, 0, 1), (8, 0, 1)
    asked = Question(cases.doorway(1), ends, keywords={"bounds": ((0, -1, 0), (10, 3, 2))})
    assert asked.answer.cause == "out_of_bounds"
    assert nb.bake(asked.level, PERSON, bounds=points_in(asked.answer.advice)).reachable(*ends)


@pytest.mark.parametrize(
    ("keywords", "reason"), [({"seeds": [(1, 0, 1)]}, "no seed reaches it"), ({"min_island_area": 50}, "area of 29.16")]
)
def test_dropped_islands(keywords, reason):
    answer = Question(cases.closed_box(), [(10, 4, 10)], keywords=keywords).answer
    assert answer.cause == "out_of_bounds"
    assert reason in answer.problem


def test_all_ground_dropped():
    assert "min_island_area" in Question(cases.kerb(), [(2, 0, 2)], keywords={"min_island_area": 1e4}).answer.problem


def test_what_cuts_off_a_dropped_island_comes_first():
    asked = Question(cases.doorway(0.9), ROOMS, WIDE, {"seeds": [ROOMS[0]]})
    assert [blocker.cause for blocker in asked.answer.blockers] == ["narrow", "out_of_bounds"]
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize(
    ("arguments", "keywords", "words"),
    [
        ((PERSON, (0, 0)), {}, "start is"),
        ((PERSON, (0, 0, 0), (np.nan, 0, 0)), {}, "goal is"),
        (("person", (0, 0, 0)), {}, "navbake.toml"),
        ((0.5, (0, 0, 0)), {}, "must be an Agent"),
        ((PERSON, (0, 0, 0)), {"cellsize": 1}, "cell_size"),
        ((PERSON, (0, 0, 0)), {"cell_size": -1}, "cell_size is -1"),
    ],
)
def test_bad_input(arguments, keywords, words):
    with pytest.raises(nb.NavbakeError, match=words):
        nb.explain(named_level(cases.kerb()), *arguments, **keywords)


def test_it_takes_a_tile_cache_as_a_bake_does(tmp_path):
    level = named_level({"Floor": box((0, 4), (-0.2, 0), (0, 4))})
    assert nb.explain(level, WIDE, (2, 0, 2), tile_cache=tmp_path).cause == "none"
    assert any(tmp_path.iterdir())
