"""The commands that read a mesh."""

import os
from pathlib import Path

import pytest
import trimesh

from fixtures.cases import doorway

ROUND_THE_CORNER = ("--from", "-5,0,-6", "--to", "2,0,1")


def test_path(navbake, corner):
    done = navbake("path", corner, "--from", "-3,0,-6", "--to", "2,0,-1")
    assert (done.status, done.err) == (0, "")
    assert done.out == "complete: 8.246 along the ground, 8.246 in plan\n  -3,0,-6\n  -2,0,-2\n  2,0,-1\n"


def test_path_as_json(navbake, corner):
    path = navbake("path", corner, *ROUND_THE_CORNER, "--json").document
    assert (path["status"], path["complete"], path["goal_distance"]) == ("complete", True, 0)
    assert path["points"] == [[-5, 0, -6], [-2, 0, -2], [2, 0, 1]]
    assert [path["plan_length"], path["length"], path["cost"]] == pytest.approx([10, 10, 10])
    assert (path["polygons"][0], path["polygons"][-1]) == (0, 2)


@pytest.mark.parametrize("words", [("--from", "-.5,-0,-1e0"), ("--from=-.5,0,-1",), ("--from", "-0.5, 0, -1")])
def test_negative_coordinates_as_typed(navbake, corner, words):
    assert navbake("path", *words, "--to", "-4,0,-4", corner, "--json").document["points"][0] == [-0.5, 0, -1]


def test_partial_path(navbake, corner):
    words = ("path", corner, "--from", "0,0,1", "--to", "6,0,1")
    text, as_json = navbake(*words), navbake(*words, "--json")
    assert (text.status, as_json.status) == (1, 1)
    assert text.out.startswith("partial: 2 along the ground, 2 in plan; it ends 4 from the goal\n")
    assert (as_json.document["status"], as_json.document["goal_distance"]) == ("partial", pytest.approx(4))


def test_start_off_the_surface(navbake, corner):
    words = ("path", corner, "--from", "-50,0,0", "--to", "0,0,0")
    text, as_json = navbake(*words), navbake(*words, "--json")
    assert (text.status, as_json.status) == (1, 1)
    assert text.out == "off_surface: the start is 44 from the mesh, whose closest point is -6,0,0\n"
    assert (as_json.document["status"], as_json.document["complete"]) == ("off_surface", False)


def test_closest(navbake, corner):
    here = navbake("closest", corner, "--to", "-9,4,-1", "--json").document
    apart = navbake("closest", corner, "--to", "6,0,1", "--json").document
    assert (here["point"], here["distance"]) == (pytest.approx([-6, 0, -1]), pytest.approx(5))
    assert {here["island"], apart["island"]} == {0, 1}
    assert navbake("closest", corner, "--to", "-9,4,-1").out == f"-6,0,-1 is 5 away, on island {here['island']}\n"


def test_stats(navbake, corner):
    stats = navbake("stats", corner, "--json").document
    assert [stats[key] for key in ("polygons", "vertices", "islands", "area")] == pytest.approx([4, 12, 2, 52])
    assert (stats["up"], stats["agent"], stats["settings"]) == ("y", None, None)
    text = navbake("stats", corner).out
    assert "4 polygons, 12 vertices" in text
    assert "area 52 in 2 islands" in text


def test_export(navbake, corner):
    assert navbake("export", corner, "-o", "corner.obj", "--json").document["output"] == "corner.obj"
    assert trimesh.load_mesh("corner.obj").area == pytest.approx(52)


def test_export_to_an_unknown_format_writes_nothing(navbake, corner):
    assert "xyz" in navbake("export", corner, "-o", "corner.xyz").refusal
    assert os.listdir() == [corner]


@pytest.mark.parametrize(
    "words", [("stats",), ("path", *ROUND_THE_CORNER), ("closest", "--to", "0,0,0"), ("export", "-o", "out.obj")]
)
def test_missing_or_damaged_mesh(navbake, corner, words):
    Path("cut.nav").write_bytes(Path(corner).read_bytes()[:-9])
    Path("text.nav").write_text("v 0 0 0\n")
    for name in ("gone.nav", "cut.nav", "text.nav"):
        assert name in navbake(*words, name, "--json").refusal


def test_path_for_a_wider_body(navbake, write_level):
    level, ends = write_level("door.obj", doorway(1.5)), ("--from", "2,0,3", "--to", "8,0,3")
    assert "max radius 1" in navbake("bake", level, "--radius", 0.2, "--max-radius", 1).out
    assert [navbake("path", "door.nav", *ends, "--radius", radius).status for radius in (0.7, 0.8)] == [0, 1]
    assert navbake("path", "door.nav", *ends, "--widest", "--json").document["max_radius"] == pytest.approx(0.75, 0.01)
    assert "widest body: radius 0.7" in navbake("path", "door.nav", *ends, "--widest").out
    assert "--radius" in navbake("path", "door.nav", *ends, "--widest", "--radius", 1).refusal
