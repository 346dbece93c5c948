from pathlib import Path

import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.shapes import plane

ROUTE = ("--from", "2,0,3", "--to", "8,0,3")
PROJECT = """
[level]
sources = ["door.obj"]
[agents.person]
radius = 0.3
[agents.tank]
radius = 0.8
[obstacles.gate]
box = { center = [5, 1, 3], half_extents = [0.1, 1, 0.6] }
agents = ["person"]
"""


@pytest.fixture
def door(write_level):
    return write_level("door.obj", cases.doorway(0.96))


def test_a_blocked_route(navbake, door):
    outcome = navbake("explain", door, *ROUTE)
    assert (outcome.status, outcome.err) == (1, "")
    assert outcome.out.startswith("Too narrow at (5.0, 0.0, 3.0), between Wall_A and Wall_B: 0.96 wide")
    assert navbake("explain", door, *ROUTE, "--radius", 0.46).status == 0
    assert [path.name for path in Path().iterdir()] == [door]


def test_json(navbake, door):
    document = navbake("explain", door, *ROUTE, "--height", 2.3, "--json").document
    assert document["at"] == pytest.approx([5, 0, 3], abs=0.48)
    assert (document["cause"], document["measured"], document["limit"]) == ("headroom", pytest.approx(2.2), 2.3)
    assert (document["objects"], document["settings"]) == (["Lintel"], {"radius": 0.46, "height": 2.2})
    assert [other["cause"] for other in document["others"]] == ["narrow"]
    assert "Raise it by 0.10" in document["advice"]


def test_points_may_be_negative(navbake, write_level):
    moved = Placement(shift=(-20, 0, -20))
    level = write_level("box.obj", {name: moved.to_world(shape) for name, shape in cases.closed_box().items()})
    walkable, buried = (navbake("explain", level, "--at", at, "--json") for at in ("-18,0,-18", "-10,0,-10"))
    assert (walkable.status, walkable.document["cause"], walkable.document["measured"]) == (0, "none", None)
    assert (buried.status, buried.document["cause"]) == (1, "inside_solid")


def test_a_level_with_no_ground(navbake, write_level):
    level = write_level("down.obj", {"Floor": plane((0, 10), 0, (0, 6))[:, ::-1]})
    outcome = navbake("explain", level, "--at", "5,0,3", "--picture", "why.png")
    assert (outcome.status, "--two-sided" in outcome.out, "no mesh to draw" in outcome.err) == (1, True, True)


def test_a_project_has_its_agents_and_obstacles(navbake, write_level):
    write_level("door.obj", cases.doorway(1.2))
    Path("navbake.toml").write_text(PROJECT)
    assert "--agent" in navbake("explain", *ROUTE).refusal
    assert navbake("explain", *ROUTE, "--agent", "tank", "--json").document["cause"] == "narrow"
    assert navbake("explain", *ROUTE, "--agent", "person", "--json").document["objects"] == ["gate"]
    assert nb.explain("navbake.toml", "person", (2, 0, 3), (8, 0, 3)).cause == "obstacle"
    with pytest.raises(nb.SettingsError, match="no agent 'cat'"):
        nb.explain(Path("navbake.toml"), "cat", (2, 0, 3))


@pytest.mark.parametrize("suffix", ["svg", "html"])
def test_the_picture_has_the_marker(navbake, door, suffix):
    assert navbake("explain", door, *ROUTE, "--picture", f"why.{suffix}").status == 1
    assert "Too narrow" in Path(f"why.{suffix}").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ((), "--at"),
        (("--from", "1,0,1"), "--to"),
        (("--at", "1,0,1", *ROUTE), "either"),
        (("--at", "1,0"), "not a point"),
        (("--at", "1e300,0,0"), "finite"),
        (("--at", "1,0,1", "--radius", "-1"), "radius"),
        (("--at", "1,0,1", "--picture", "why.gif"), ".png"),
        (("--at", "1,0,1", "--picture", "door.obj"), "also the input"),
    ],
)
def test_bad_input(navbake, door, words, expected):
    assert expected in navbake("explain", door, *words).refusal


def test_the_bake_names_its_near_miss_and_how_to_ask_about_it(navbake, door):
    *_, miss, question = navbake("bake", door).out.splitlines()
    assert "between Wall_A and Wall_B: 0.96 wide" in miss
    assert "Widen it by 0.08" in navbake("explain", door, *question.split()).out
    (miss,) = navbake("bake", door, "--json").document["near_misses"]
    assert (miss["cause"], miss["area"]) == ("narrow", pytest.approx(19.6, rel=0.01))
    assert navbake("bake", door, "--json", "--no-near-misses").document["near_misses"] is None
