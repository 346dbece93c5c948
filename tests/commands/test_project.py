"""`navbake bake` with a TOML file, and with faces chosen by name."""

import os
import re
import shutil
from pathlib import Path

import pytest

import navbake as nb
from fixtures.demo import DEMO_FILE
from fixtures.shapes import box, plane

YARD = {"Floor": plane((0, 20), 0, (0, 10)), "Table": box((4, 8), (0, 1), (3, 7))}


@pytest.fixture
def game(tmp_path):
    """A folder with the demo level and its navbake.toml."""
    (tmp_path / "game").mkdir()
    shutil.copy(DEMO_FILE, tmp_path / "game")
    return Path(shutil.copy(DEMO_FILE.with_name("navbake.toml"), tmp_path / "game"))


def test_a_mesh_for_each_agent_beside_the_file(navbake, game):
    baked = navbake("bake", "game/navbake.toml", "--json").document["agents"]
    assert {name: mesh["agent"]["radius"] for name, mesh in baked.items()} == {"person": 0.4, "tank": 1.2}
    through_the_doorway = "--from", "3,0,5", "--to", "12,0,9"
    assert [navbake("path", f"game/{name}.nav", *through_the_doorway).status for name in baked] == [0, 1]


def test_the_file_gives_the_bytes_that_flags_give(navbake, game, monkeypatch):
    monkeypatch.chdir(game.parent)
    assert navbake("bake", "--agent", "person", "--height", "1.7").out.startswith("Wrote person.nav")
    flags = "--unwalkable Wall_* --unwalkable Doorway_* --min-island-area 1.5 --radius 0.4 --height 1.7 --climb 0.3"
    assert navbake("bake", "demo.obj", *flags.split()).status == 0
    assert sorted(os.listdir()) == ["demo.nav", "demo.obj", "navbake.toml", "person.nav"]
    assert Path("person.nav").read_bytes() == Path("demo.nav").read_bytes()


def test_the_example_in_the_manual(navbake):
    manual = (DEMO_FILE.parents[1] / "docs" / "config.md").read_text()
    Path("navbake.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])
    shutil.copy(DEMO_FILE, "town.obj")
    assert (navbake("bake").status, nb.load("heavy.nav").agent.radius) == (0, 1.2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("bounds = [[90, 0, 0], [99, 9, 9]]", "agent 'tank': The level has no walkable ground"),
        ("bounds = [[9, 9, 9], [0, 0, 0]]", "agent 'tank': bounds is"),
        ("output = 'demo.obj'", "also the input"),
        ("output = 'navbake.toml'", "also the input"),
        ("output = 'gone/tank.nav'", "Give the agent 'tank' a file in another folder"),
    ],
)
def test_one_agent_that_fails_leaves_every_file_as_it_was(navbake, game, line, words):
    game.write_text(game.read_text() + line)
    Path("game/person.nav").write_text("old")
    before = {path: path.read_bytes() for path in game.parent.iterdir()}
    assert words in navbake("bake", game).refusal
    assert {path: path.read_bytes() for path in game.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "no navbake.toml in this folder"),
        ("gone.toml", "gone.toml: it cannot be read"),
        ("game/navbake.toml game/demo.obj", "must be given alone"),
        ("game/demo.obj --agent tank", "--agent chooses"),
        ("game/demo.obj --exclude -1", "exclude pattern '-1' matches nothing"),
    ],
)
def test_bad_command_lines(navbake, game, words, message):
    assert message in navbake("bake", *words.split()).refusal


@pytest.mark.parametrize(
    ("flags", "height", "distance"),
    [("", 1, 0.5), ("--exclude Table", 0, 1.5), ("--include Floor", 0, 1.5), ("--unwalkable Table", 0, 8.5**0.5)],
)
def test_choosing_by_name(navbake, write_level, flags, height, distance):
    assert navbake("bake", write_level("yard.obj", YARD), *flags.split()).status == 0
    hit = nb.load("yard.nav").closest_point((6, 1.5, 5))
    assert (hit.point[1], hit.distance) == pytest.approx((height, distance), abs=0.02)


def test_collision_names_get_a_hint_until_they_are_used(navbake, write_level):
    level = write_level("yard.obj", {"Floor-col": YARD["Floor"], "Table": YARD["Table"]})
    hinted, used = navbake("bake", level, "--json"), navbake("bake", level, "--json", "--collision-only")
    assert re.fullmatch("hint: .*'Floor-col'.*--collision-only.\n", hinted.err)
    assert (hinted.document["islands"], used.document["islands"], used.err) == (2, 1, "")
