"""The bottleneck is that of the most nearly open route, however it winds, and nothing else on it is left out."""

from dataclasses import replace

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.shapes import block, box, plane, profile
from navbake.analysis.explain.pipeline import explain_mesh
from tests.analysis.explain.questions import WIDE, Question, exactly, named_level, partition
from tests.cases.baked import PERSON, placements

HALL = {"Floor": box((0, 20), (-0.2, 0), (0, 20))}
ACROSS = (2, 0, 2), (18, 0, 2)
TALL = (0, 3)


@pytest.fixture(params=placements(1))
def ask(request):
    return lambda scene, ends=ACROSS, agent=WIDE: Question(scene, ends, agent, placement=request.param)


def sizes(answer):
    return [(blocker.cause, blocker.measured) for blocker in answer.blockers]


def dogleg(width):
    """Solid from x = 6 to 14, but for a corridor that goes in at z = 4, runs along x = 10, and comes out at z = 12."""
    half = width / 2
    return HALL | {
        "South_West": box((6, 10 + half), TALL, (0, 4 - half)),
        "North_West": box((6, 10 - half), TALL, (4 + half, 20)),
        "South_East": box((10 + half, 14), TALL, (0, 12 - half)),
        "North_East": box((10 - half, 14), TALL, (12 + half, 20)),
    }


def test_the_widest_door_is_named_though_it_is_furthest(ask):
    asked = ask(HALL | partition("Wall", 10, 20, (2, 0.8), (6, 0.93), (10, 0.7), (14, 0.9), (18, 0.95)))
    assert sizes(asked.answer) == [("narrow", exactly(0.95))]
    assert asked.at == pytest.approx((10, 0, 18), abs=0.11)


def test_the_highest_of_the_low_doors(ask):
    asked = ask(HALL | partition("Wall", 10, 20, (2, 2, 1.5), (9, 2, 1.6), (17, 1.2, 1.7)))
    assert sizes(asked.answer) == [("headroom", exactly(1.7))]
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize(("width", "headroom", "cause"), [(0.96, 1.3, "narrow"), (0.6, 1.75, "headroom")])
def test_unlike_blockers_compare_by_how_far_they_miss(ask, width, headroom, cause):
    assert ask(HALL | partition("Wall", 10, 20, (5, width), (15, 2, headroom))).answer.cause == cause


def test_blockers_in_series(ask):
    walls = partition("A", 5, 20, (4, 0.9)) | partition("B", 10, 20, (15, 2, 1.7))
    asked = ask(HALL | walls | {"Stage": box((15, 20), (0, 0.6), (0, 20))}, ((2, 0, 2), (18, 0.6, 2)))
    assert sizes(asked.answer) == [("step", exactly(0.6)), ("narrow", exactly(0.9)), ("headroom", exactly(1.7))]
    assert asked.answer.settings.keys() == {"radius", "climb", "height"}
    assert len(str(asked.answer).splitlines()) == 3
    assert asked.is_opened_by_advice()


def test_two_slight_blockers_are_more_open_than_one_bad_one(ask):
    rooms = partition("A", 7, 20, (2, 0.6), (15, 0.95)) | {"Divider": box((7, 13), TALL, (9.9, 10.1))}
    assert sizes(ask(HALL | rooms | partition("B", 13, 20, (2, 2), (15, 0.9))).answer) == [
        ("narrow", exactly(0.9)),
        ("narrow", exactly(0.95)),
    ]


def test_a_door_and_then_a_gap(ask):
    floors = {"Near": plane((0, 12), 0, (0, 6)), "Far": plane((13, 20), 0, (0, 6))}
    asked = ask(floors | partition("Wall", 6, 6, (3, 0.9)))
    assert sizes(asked.answer) == [("gap", exactly(1)), ("narrow", exactly(0.9))]
    assert asked.answer.settings == {}
    assert "radius of 0.43" in asked.answer.others[0].advice
    assert asked.is_opened_by_advice()


def test_one_door_both_narrow_and_low(ask):
    asked = ask(HALL | partition("Wall", 10, 20, (9, 0.8, 1.7)))
    assert sizes(asked.answer) == [("narrow", exactly(0.8)), ("headroom", exactly(1.7))]
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize("width", [0.9, 0.6])
def test_a_bent_corridor(ask, width):
    asked = ask(dogleg(width))
    assert sizes(asked.answer)[0] == ("narrow", exactly(width))
    assert asked.is_opened_by_advice()


def test_a_bent_tunnel(ask):
    asked = ask(dogleg(1.5) | {"Roof": box((6, 14), (1.5, 3), (0, 20))})
    assert sizes(asked.answer) == [("headroom", exactly(1.5))]
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize("width", [0.8, 0.3])
def test_a_long_straight_corridor_beside_a_thin_wall(ask, width):
    sides = {"Left": box((10, 17), TALL, (9.8, 10)), "Right": box((10, 17), TALL, (10 + width, 10.2 + width))}
    asked = ask(HALL | partition("Wall", 10, 20, (10 + width / 2, width)) | sides)
    assert sizes(asked.answer)[0] == ("narrow", exactly(width))
    assert asked.is_opened_by_advice()


def test_a_catwalk(ask):
    pads = {"West": plane((0, 4), 0, (0, 4)), "East": plane((16, 20), 0, (0, 4))}
    asked = ask(pads | {"Catwalk": box((4, 16), (-0.1, 0), (2.5, 3.3))})
    assert sizes(asked.answer) == [("narrow", exactly(0.8))]
    assert asked.answer.objects == ("Catwalk",)
    assert asked.is_opened_by_advice()


def test_corners_that_face_each_other_aslant(ask):
    blocks = {"A": box((6, 10), TALL, (0, 10)), "B": box((10.6, 14), TALL, (10.6, 20))}
    assert sizes(ask(HALL | blocks).answer) == [("narrow", exactly(0.6 * 2**0.5))]


def test_narrow_stairs(ask):
    asked = ask(cases.stairs(), ((1, 0, 2), (8, 1.8, 2)), replace(PERSON, radius=0.4))
    assert sizes(asked.answer) == [("narrow", exactly(0.7))]
    assert asked.is_opened_by_advice()


def test_stairs_with_high_risers(ask):
    asked = ask(cases.stairs(), ((1, 0, 2), (8, 1.8, 2)), replace(PERSON, climb=0.15))
    assert (asked.answer.cause, asked.answer.measured) == ("step", exactly(0.18))
    assert asked.is_opened_by_advice()


def test_a_steep_spiral(ask):
    turned = cases.spiral() | {"Top": plane((1, 3), 6, (0, 3))}
    asked = ask(turned, ((4, 0, -4), (2, 6, 2)), replace(PERSON, slope=8))
    assert asked.answer.cause == "slope"
    assert asked.is_opened_by_advice()


def test_the_lowest_part_of_a_ledge(ask):
    terrace = block(profile([(0, 1.5), (12, 0.6), (15, 0.6), (20, 1.2)], (10, 20)), 0)
    asked = ask(HALL | {"Terrace": terrace}, ((2, 0, 2), (2, 1.35, 15)))
    assert sizes(asked.answer) == [("step", exactly(0.6))]
    assert 12 < asked.at[0] < 15


def test_a_thick_wall_and_a_low_one(ask):
    assert sizes(ask(HALL | {"Wall": box((8, 12), TALL, (0, 20))}).answer) == [("wall", exactly(3))]
    fence = ask(HALL | {"Fence": box((10, 10.05), (0, 0.7), (0, 20))})
    assert sizes(fence.answer) == [("step", exactly(0.7))]
    assert fence.is_opened_by_advice()


def test_a_wall_that_tapers(ask):
    ridge = block(profile([(9.8, 0), (10, 3), (10.2, 0)], (0, 20)), 0)
    assert sizes(
        ask({"West": plane((0, 9.8), 0, (0, 20)), "Ridge": ridge, "East": plane((10.2, 20), 0, (0, 20))}).answer
    ) == [("wall", exactly(3))]


def test_a_patch_of_floor_that_faces_down(ask):
    floors = {"West": plane((0, 8), 0, (0, 4)), "East": plane((12, 20), 0, (0, 4))}
    asked = ask(floors | {"Patch": plane((8, 12), 0, (0, 4))[:, ::-1]})
    assert (asked.answer.cause, asked.answer.objects) == ("winding", ("Patch",))
    assert asked.is_opened_by_advice()


@pytest.mark.parametrize("seed", range(8))
def test_random_doors_in_random_walls(seed):
    """Each wall is passed by its widest door."""
    generator = np.random.default_rng(seed)
    widths, scene = generator.uniform(0.5, 0.98, (3, 3)), dict(HALL)
    for wall, x in enumerate((5, 10, 15)):
        scene |= partition(
            f"Wall{wall}", x, 20, *zip(generator.uniform(-2, 2, 3) + np.array([3, 10, 17]), widths[wall], strict=True)
        )
    answer = Question(scene, ACROSS, WIDE, placement=Placement.random(seed)).answer
    assert answer.measured == exactly(widths.max(axis=1).min())
    assert sorted(blocker.measured for blocker in answer.blockers) == exactly(sorted(widths.max(axis=1)))


def test_a_one_way_link_is_no_way_back():
    level = named_level({"West": plane((0, 4), 0, (0, 4)), "East": plane((40, 44), 0, (0, 4))})
    mesh = nb.bake(level, PERSON)
    mesh.add_link((3, 0, 2), (41, 0, 2), bidirectional=False)
    assert explain_mesh(level, mesh, (1, 0, 2), (43, 0, 2)).cause == "none"
    assert sizes(explain_mesh(level, mesh, (43, 0, 2), (1, 0, 2))) == [("gap", exactly(36))]


def test_a_link_leaves_only_what_lies_beyond_it():
    level = named_level(HALL | partition("A", 5, 20) | partition("B", 10, 20, (9, 0.9)))
    mesh = nb.bake(level, WIDE)
    mesh.add_link((4, 0, 2), (6, 0, 2), bidirectional=False)
    answer = explain_mesh(level, mesh, *ACROSS)
    assert (sizes(answer), answer.settings) == ([("narrow", exactly(0.9))], {"radius": 0.43})


@pytest.mark.parametrize("placement", placements(1))
def test_obstacles_that_leave_too_little_clearance(placement):
    level = named_level({"Floor": plane((0, 12), 0, (0, 4))}, placement)
    mesh, ends = nb.bake(level, PERSON), placement.to_world([(1, 0, 2), (11, 0, 2)])
    for name, z in ("left", 0.725), ("right", 3.275):
        mesh.add_obstacle(nb.Cylinder(placement.to_world((6, 0, z)), 1, 2), name)
    answer = explain_mesh(level, mesh, *ends)
    assert (sizes(answer), answer.limit) == ([("obstacle", pytest.approx(0.55, rel=0.01))], 0.6)
    assert set(answer.objects) == {"left", "right"}
    mesh.obstacles["left"].enabled = False
    assert explain_mesh(level, mesh, *ends).cause == "none"


def test_a_shut_door_comes_before_a_narrow_one():
    level = named_level(HALL | partition("Wall", 10, 20, (3, 0.9), (15, 2)))
    mesh = nb.bake(level, WIDE)
    mesh.add_obstacle(nb.Box((10, 1, 15), (0.1, 1, 1)), "door")
    answer = explain_mesh(level, mesh, *ACROSS)
    assert (answer.cause, answer.objects, answer.others) == ("obstacle", ("door",), ())
    assert answer.at == pytest.approx(np.array([10, 0, 15]), abs=1)


def test_a_shut_door_in_a_narrow_frame():
    level = named_level(HALL | partition("Wall", 10, 20, (15, 0.9)))
    mesh = nb.bake(level, WIDE)
    mesh.add_obstacle(nb.Box((10, 1, 15), (0.1, 1, 0.45)), "door")
    assert sizes(explain_mesh(level, mesh, *ACROSS)) == [("narrow", exactly(0.9)), ("obstacle", None)]


@pytest.mark.parametrize(("width", "expected"), [(0.605, [0.6]), (0.65, [0.65, 0.65])])
def test_two_doors_must_beat_one_by_a_clear_margin(width, expected):
    """One door leads straight to the goal, and two lead there through a side room."""
    scene = {"Floor": box((0, 12), (-0.2, 0), (0, 12))}
    scene |= partition("Wall", 6, 12, (3, 0.6), (9, width))
    scene["Side"], scene["Jamb"] = box((6, 9), (0, 3), (5.9, 6.1)), box((9 + width, 12), (0, 3), (5.9, 6.1))
    answer = Question(scene, ((2, 0, 3), (10, 0, 2)), WIDE).answer
    assert [blocker.measured for blocker in answer.blockers] == exactly(expected)


@pytest.mark.parametrize("seed", range(2))
def test_the_widest_way_through_many_rooms(seed):
    """Five rooms by five, with a door in every wall. One winding way has doors of 0.9 and the rest are narrower."""
    generator, scene = np.random.default_rng(seed), {"Floor": box((0, 25), (-0.2, 0), (0, 25))}
    for wall in range(1, 5):
        doors = [(5 * room + 2.5, 0.9) for room in range(5)]
        scene |= partition(f"Across{wall}", 5 * wall, 25, *doors)
        doors = [(middle, generator.uniform(0.5, 0.7)) for middle, _ in doors]
        doors[4 * (wall % 2)] = (2.5 + 20 * (wall % 2), 0.9)
        turned = partition(f"Along{wall}", 5 * wall, 25, *doors)
        scene |= {name: shape[:, ::-1, ::-1] for name, shape in turned.items()}
    assert Question(scene, ((2, 0, 2), (23, 0, 23)), WIDE).answer.measured == exactly(0.9)
