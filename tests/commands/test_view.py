import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import navbake as nb

FIXTURES = Path(__file__).parents[2] / "fixtures"
ROUTE = "--from", "2,0,2", "--to", "18,1.5,6"


@pytest.fixture(autouse=True)
def no_screen(monkeypatch, tmp_path):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("navbake.commands.browser.sys.platform", "linux")
    shutil.copy(FIXTURES / "demo.obj", tmp_path)


def scene_in(name):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', Path(name).read_text("utf-8"))[1])


def test_with_no_screen_it_says_where_the_page_is(navbake, corner, tmp_path):
    for _ in range(2):
        done = navbake("view", corner)
        assert (done.status, done.out) == (0, "Wrote corner.html\n")
        assert str(tmp_path / "corner.html") in done.err


@pytest.mark.parametrize("name", ["a.png", "a.SVG"])
def test_a_flat_picture_needs_no_browser(navbake, corner, name):
    done = navbake("view", corner, "-o", name)
    assert (done.status, done.out, done.err) == (0, f"Wrote {name}\n", "")


@pytest.mark.parametrize(("flags", "opened"), [((), True), (("--no-open",), False)])
def test_it_opens_the_browser_unless_told_not_to(navbake, corner, monkeypatch, tmp_path, flags, opened):
    (tmp_path / "browser.py").write_text("import sys; print('chatter'); open('asked', 'w').write(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} browser.py %s")
    monkeypatch.setattr("navbake.commands.browser._TIMEOUT", 60)
    done = navbake("view", corner, "-o", "a b.html", "--json", *flags)
    assert (done.document, done.err) == (
        {"output": "a b.html", "opened": opened, "path": None, "explanation": None},
        "",
    )
    assert [file.read_text() for file in tmp_path.glob("asked")] == [(tmp_path / "a b.html").as_uri()] * opened


def test_a_level_is_baked_and_a_path_drawn(navbake):
    done = navbake("view", "demo.obj", "--radius", 0.3, *ROUTE, "--json")
    assert (done.document["path"]["complete"], done.document["explanation"]) == (True, None)
    scene = scene_in("demo.html")
    assert "radius 0.3" in scene["summary"]
    assert "Doorway_Lintel" in scene["level"]["names"]
    assert {stroke["layer"] for stroke in scene["strokes"]} == {"Paths"}


def test_markers_say_what_blocks_if_the_level_is_the_meshes_own(navbake):
    navbake("bake", "demo.obj", "--radius", 0.6, "--exclude", "*Lintel")
    done = navbake("view", "demo.nav", "--level", "demo.obj", "--exclude", "*Lintel", *ROUTE, "--json")
    assert (done.status, done.document["explanation"]["cause"]) == (1, "narrow")
    scene = scene_in("demo.html")
    blocker, goal = scene["markers"]
    assert np.add(blocker["at"], scene["origin"]) == pytest.approx((7, -8.55, 0), abs=0.15)
    assert (blocker["text"][:10], goal["text"]) == ("Too narrow", "The goal.")

    for words, expected in [(("--level", "demo.obj"), "other triangles"), ((), "--level")]:
        done = navbake("view", "demo.nav", *words, *ROUTE, "--json")
        assert done.document["explanation"] is None
        assert expected in done.err


def test_a_project_file_and_a_point(navbake, tmp_path):
    (tmp_path / "two.toml").write_text('[level]\nsources = ["demo.obj"]\n[agents.cat]\nradius = 0.3\n[agents.cow]\n')
    assert "--agent" in navbake("view", "two.toml").refusal
    assert "Wall_West" in navbake("view", "two.toml", "--agent", "cow", "--at", "0.4,0,5").out
    assert "Wall_West" in scene_in("two.html")["markers"][0]["text"]
    assert not list(tmp_path.glob("*.nav"))


def test_a_point_with_no_level_is_reported_by_its_distance(navbake, corner):
    lines = [navbake("view", corner, "--at", at).out.splitlines()[1] for at in ("6,0,1", "7.02,0,1", "50,0,1")]
    assert lines == ["On island 1.", "0.02 from the ground of island 1.", "Off the surface."]


def test_a_grid_with_pairs_as_a_png(navbake):
    nb.NavGrid(np.ones((5, 9), bool), origin=(-4, 0, 0)).save("grid.nav")
    done = navbake("view", "grid.nav", "--from", "-4,0", "--to", "0,3", "-o", "grid.png", "--width", 400)
    assert "complete: 5 long" in done.out
    with Image.open("grid.png") as image:
        assert image.width == 400


def test_on_a_grid_markers_say_which_cells_block(navbake):
    nb.NavGrid(np.array([[1, 1, 0, 1]], bool), origin=(0, 2, 0)).save("grid.nav")
    done = navbake("view", "grid.nav", "--from", "0,0", "--to", "3,0")
    assert (done.status, "row 0, column 2 is closed" in done.out) == (1, True)
    assert "column 2" in scene_in("grid.html")["markers"][0]["text"]
    assert "column 2" in navbake("view", "grid.nav", "--at", "2,0").out
    assert "On island 0" in navbake("view", "grid.nav", "--at", "1,0").out
    for bad in ("1", "1,2,3,4", "nan,0"):
        assert navbake("view", "grid.nav", "--at", bad).refusal


def test_export_takes_the_same_options(navbake, corner):
    assert (
        navbake("export", corner, "-o", "a.svg", "--region", "-6,-6,0,0", "--floor-at", "-1", "--title", "Hi").status
        == 0
    )
    assert ">Hi<" in Path("a.svg").read_text()
    assert "1 floor" in navbake("export", corner, "-o", "a.png", "--floor", 2).refusal


@pytest.mark.parametrize(("command", "scale"), [("view", "--scale"), ("export", "--level-scale")])
def test_the_level_may_be_that_of_a_project_file(navbake, corner, command, scale):
    def level(*words):
        assert navbake(command, corner, "-o", "a.html", "--level", *words).status == 0
        return scene_in("a.html")["level"]

    Path("x.toml").write_text('[level]\nsources = ["demo.obj"]\nscale = 2\n')
    assert level("x.toml") == level("demo.obj", scale, 2) != level("demo.obj") == level("x.toml", scale, 1)
    Path("x.toml").write_text('[level]\nsources = ["a.csv"]\n')
    assert "no level to draw" in navbake(command, corner, "-o", "a.html", "--level", "x.toml").refusal


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("missing.nav",), "missing.nav"),
        (("corner.nav", "--from", "1,2,3"), "--to"),
        (("corner.nav", "--at", "1,2"), "three numbers"),
        (("corner.nav", "--at", "1,x,2"), "1,x,2"),
        (("corner.nav", "-o", "a.jpg"), ".html"),
        (("corner.nav", "-o", "corner.nav"), "input"),
        (("corner.nav", "--radius", "1"), "--radius"),
        (("corner.nav", "--scale", "2"), "--scale"),
        (("corner.nav", "demo.obj"), "--level"),
        (("corner.nav", "--level", "missing.obj"), "missing.obj"),
        (("corner.nav", "--colour", "mauve"), "island"),
        (("demo.obj", "--level", "demo.obj"), "--level"),
    ],
)
def test_bad_input(navbake, corner, tmp_path, words, expected):
    assert expected in navbake("view", *words).refusal
    assert not list(tmp_path.glob("*.html"))


def test_a_page_of_the_users_is_not_replaced_unasked(navbake, corner):
    Path("corner.html").write_text("mine")
    assert "-o" in navbake("view", corner).refusal
    assert Path("corner.html").read_text() == "mine"


def test_the_help_tells_of_every_kind_of_input(navbake):
    words = " ".join(navbake("view", "--help").out.split())
    assert re.search(r"positional arguments: NAV \| LEVEL a baked mesh.*OBJ.*TOML.* options:", words)
