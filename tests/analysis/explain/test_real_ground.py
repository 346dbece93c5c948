"""Solids, bevels, rough ground and seeds: `explain` must agree with the baker about each."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

import navbake as nb
from fixtures import cases
from fixtures.real_ground import bevelled_sill
from fixtures.scene import obj_text
from fixtures.shapes import box, plane, profile, upright
from navbake.analysis.explain.near_misses import near_misses
from navbake.analysis.explain.rebake import bake_box, grown_box
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.up_axis import to_z_up
from tests.analysis.explain.questions import Question, exactly, named_level, partition
from tests.analysis.explain.real_ground import FLOOR, ROBOT, SCAN, VACUUM, blurred_stairs, kerb, scanned
from tests.cases.baked import PERSON, placements

pytestmark = pytest.mark.parametrize("placement", placements(1)[-1:])

YARD = {"Floor": plane((-9, 9), 0, (-9, 9))}
DOME = {"Sky": trimesh.creation.icosphere(2, 30).triangles}
CRATE = box((-2, 2), (-0.5, 2.5), (-2, 2))
_SIDES = CRATE[(CRATE[..., 1] > 0).any(axis=1)]
UNEVEN = _SIDES + (_SIDES[..., 1:2] < 0) * (_SIDES[..., :1] * _SIDES[..., 2:]) * (0, 0.05, 0)
_ROOM = box((-6, 6), (0, 4), (-6, 6))[:, ::-1]
CAVE = {"Block": box((-20, 20), (-10, 10), (-20, 20)), "Room": _ROOM[~(_ROOM[..., 0] == 6).all(axis=1)]}
FAR_CLUTTER = {"Clutter": np.concatenate([plane((40 + n, 41 + n), 0, (0, 2)) for n in range(400)])}
"""So many faces that a trial bake takes only a part of the level."""
SOLIDS = {
    "an uneven bottom": (YARD | {"Crate": UNEVEN}, (0, 0, 0), "inside_solid", "Crate"),
    "double-sided": (YARD | {"Crate": np.concatenate([CRATE, CRATE[:, ::-1]])}, (0, 0, 0), "inside_solid", "Crate"),
    "a crate in a dome": (YARD | DOME | {"Crate": CRATE}, (0, 0, 0), "inside_solid", "Crate"),
    "a crate in a cave": (CAVE | {"Crate": CRATE}, (0, 0, 0), "inside_solid", "Crate"),
    "by the wall of a cave": (CAVE, (-5.9, 0, 0), "wall", "Room"),
}


@pytest.mark.filterwarnings("ignore:Most of")
@pytest.mark.parametrize("case", SOLIDS)
def test_the_solid_is_the_bakers(case, placement):
    scene, point, cause, name = SOLIDS[case]
    answer = Question(scene, [point], placement=placement).answer
    assert (answer.cause, answer.objects, answer.settings) == (cause, (name,), {})


@pytest.mark.filterwarnings("ignore:Most of")
@pytest.mark.parametrize("shell", [DOME["Sky"], np.array([(0, 99, 0), (40, -1, 0), (-30, -1, -40), (-30, -1, 40)])])
def test_a_dome_gets_no_solids(shell, placement):
    """The spire has no ground of its own, so its bake fails."""
    shell = shell if shell.ndim == 3 else trimesh.convex.convex_hull(shell).triangles
    asked = Question(YARD | {"Sky": shell}, [(0, 0, 0), (5, 0, 5)], placement=placement)
    assert (asked.answer.cause, asked.answer.objects) == ("inside_solid", ("Sky",))
    assert "--no-solids" in asked.answer.advice
    assert asked.is_opened_by_advice()


def test_nothing_is_inside_without_solids(placement):
    asked = Question(YARD | {"Crate": CRATE}, [(1.9, 0, 0)], keywords={"solids": False}, placement=placement)
    assert (asked.answer.cause, asked.answer.measured) == ("wall", exactly(0.1))


TOWER = box((-2, 2), (-0.5, 40), (-2, 2))
PARTS = {
    "dome": (YARD | DOME, False),
    "double-sided tower": (YARD | {"Tower": np.concatenate([TOWER, TOWER[:, ::-1]])}, False),
    "cave": (CAVE, True),
}


@pytest.mark.filterwarnings("ignore:Most of")
@pytest.mark.parametrize("case", PARTS)
def test_a_trial_bake_has_the_solids_of_the_whole_level(case, placement):
    scene, is_kept = PARTS[case]
    level, point = named_level(scene | FAR_CLUTTER, placement), placement.to_world([(0, 0, 0)])
    source = SourceGeometry(level, PERSON, nb.bake(level, PERSON).settings)
    trial = bake_box(source, grown_box(source, to_z_up(point, "y"), 2), {})
    assert (trial is not None) == is_kept


@pytest.mark.parametrize("degrees", [60, 75])
@pytest.mark.parametrize("top", [0, 1.5])
def test_a_bevel_that_is_too_high_is_a_step(degrees, top, placement):
    rise, ends = 1.1 * PERSON.climb, [(2, 0, 2), (10, 0, 2)]
    asked = Question(bevelled_sill(rise, degrees, top), ends, placement=placement)
    assert {(each.cause, round(each.measured / rise, 2)) for each in asked.answer.blockers} == {("step", 1)}
    assert asked.answer.settings == {"climb": pytest.approx(rise, rel=0.05)}
    assert Question(asked.scene, [(4.05, 0.1, 2)], placement=placement).answer.cause == "step"


def test_a_bevel_is_a_near_miss(placement):
    level = named_level(bevelled_sill(1.1 * PERSON.climb, 70), placement)
    assert {miss.cause for miss in near_misses(level, nb.bake(level, PERSON))} == {"step"}


@pytest.mark.parametrize(
    ("ground", "agent", "x", "ends"),
    [
        (bevelled_sill(0.2, 50), PERSON, 4.1, [(2, 0, 2), (10, 0, 2)]),
        (blurred_stairs(), ROBOT, 1.3, [(0.4, 0, 0.5), (2.6, 0.68, 0.5)]),
    ],
    ids=["sill", "blurred stairs"],
)
def test_a_step_in_a_narrow_door_is_not_blamed(ground, agent, x, ends, placement):
    middle, width = ends[0][2], 1.8 * agent.radius
    scene = ground | partition("Wall", x, 2 * middle, (middle, width))
    for points in (ends, [(x, ends[1][1] / 2 + 0.1, middle)]):
        answer = Question(scene, points, agent, placement=placement).answer
        assert [(each.cause, each.measured) for each in answer.blockers] == [("narrow", exactly(width))]


def _wall(*spans):
    return {"Wall": np.concatenate([upright((1.5, a), (1.5, b), (0, 1.2)) for a, b in spans])}


ACROSS = (0.6, 0, 0.75), (2.4, 0, 0.75)
ROUGH = {
    "kerb": (kerb(0.1), "step", 0.1),
    "door": (FLOOR | _wall((0, 0.6), (0.88, 1.5)), "narrow", 0.28),
    "hole": ({"Floor": plane((0, 1.4), 0, (0, 1.5)), "Far": plane((1.6, 3), 0, (0, 1.5))}, "gap", 0.2),
    "table": (FLOOR | {"Table": box((1.2, 1.8), (0.75, 0.8), (0, 1.5))}, "headroom", 0.75),
    "wall": (FLOOR | _wall((0, 1.5)), "wall", 1.2),
}


@pytest.mark.parametrize("case", ROUGH)
def test_rough_ground_is_not_blamed(case, placement):
    scene, cause, size = ROUGH[case]
    ends = np.add(ACROSS, [(0, 0, 0), (0, size * (case == "kerb"), 0)])
    asked = Question(scanned(scene), ends, VACUUM, SCAN, placement)
    assert [(each.cause, each.measured) for each in asked.answer.blockers] == [(cause, pytest.approx(size, abs=0.025))]
    assert asked.is_opened_by_advice()


@pytest.mark.filterwarnings("ignore:The level looks like a scan")
@pytest.mark.parametrize(("case", "causes"), [(None, ["rough"]), ("table", ["headroom", "rough"])])
def test_a_scan_gets_roughness(case, causes, placement):
    asked = Question(
        scanned(ROUGH[case][0] if case else FLOOR), ACROSS, replace(VACUUM, climb=0.01, slope=5), placement=placement
    )
    assert [each.cause for each in asked.answer.blockers] == causes
    assert "--roughness" in str(asked.answer)
    assert asked.is_opened_by_advice()


def test_seeds_follow_links(tmp_path, placement):
    scene = YARD | {"Ledge": box((0, 4), (0, 3), (0, 4))}
    low, high = placement.to_world([(-1, 0, 2), (1, 3, 2)]).tolist()
    (tmp_path / "a.obj").write_text(obj_text({name: placement.to_world(each) for name, each in scene.items()}))
    (tmp_path / "navbake.toml").write_text(
        f'[level]\nsources = ["a.obj"]\n[bake]\nseeds = [{low}]\n[links.ladder]\nstart = {low}\nend = {high}\n'
    )
    assert nb.explain(tmp_path / "navbake.toml", None, low, high).cause == "none"


def test_up_and_scale(placement):
    level = named_level(cases.doorway(0.5), placement)
    points, ends = (
        100 * np.roll(each, 1, axis=-1) for each in (level.vertices, placement.to_world([(2, 0, 3), (8, 0, 3)]))
    )
    answer = nb.explain(trimesh.Trimesh(points, level.faces), PERSON, *ends / 100, up="z", scale=0.01)
    assert (answer.cause, answer.measured) == ("narrow", exactly(0.5))


def test_a_scanned_ridge_is_one_step(placement):
    ridge = {"Floor": profile([(0, 0), (1.42, 0), (1.5, 0.22), (1.58, 0), (3, 0)], (0, 1.5))}
    ends, agent = [(0.6, 0, 0.75), (2.4, 0, 0.75)], nb.Agent(0.25, 1, 0.05, 30)
    answer = Question(scanned(ridge, noise=0.002), ends, agent, {"roughness": 0.05}, placement=placement).answer
    assert [each.cause for each in answer.blockers] == ["step"]


def test_a_scanned_strip_that_is_unwalkable_is_no_narrow_place(placement):
    parts = [plane(x, 0, (0, 1.5)) for x in ((0, 1.5), (1.5, 1.57), (1.57, 3))]
    scene = scanned(dict(zip(("West", "Rug", "East"), parts, strict=True)), noise=0.002)
    triangles = placement.to_world(np.concatenate(list(scene.values())))
    is_rug = np.concatenate([np.full(len(shape), name == "Rug") for name, shape in scene.items()])
    level = nb.Level(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3), unwalkable=is_rug)
    answer = nb.explain(level, VACUUM, *placement.to_world([(0.6, 0, 0.75), (2.4, 0, 0.75)]), **SCAN)
    assert [each.cause for each in answer.blockers] == ["no_ground"]
