"""Commands, checks, diffs and pictures take live meshes and worlds of chunks."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import obj_text
from fixtures.shapes import box, plane
from navbake.baker.chunks import bake as chunk_bake
from navbake.commands.main import main
from navbake.pictures.draw import drawing_of
from navbake.surface.backend import backend_of
from tests.live.test_chunks import ROAD, files_of
from tests.live.test_project import BEHIND_WALL, EAST, GEOMETRY, WEST, project  # noqa: F401
from tests.live.worlds import PLANK, gorge, moved, named_level

UP_TO_DATE = "[checks.committed]\nup_to_date = true\n"
RUBBLE = "[geometry.rubble]\nbox = { center = [30, 1, 5], half_extents = [1, 1, 6] }\n"


@pytest.fixture
def road(tmp_path, monkeypatch):
    """The command that has baked it."""
    monkeypatch.chdir(tmp_path)
    command = ["bake", *(file.name for file in files_of(ROAD, tmp_path)), "--chunk-size", "32", "-o", "road"]
    assert main(command) == 0
    return command


def test_the_command_bakes_edited_and_damaged_chunks_again(road):
    Path("road20.obj").write_text(obj_text({"road20": plane((20, 40), 0, (0, 5))}))
    max(Path("road").glob("chunk_*")).write_bytes(b"damaged")
    assert main(road) == 0
    assert nb.load("road").islands_at([(30, 0, 2), (30, 0, 9), (118, 0, 5)]).tolist() == [0, -1, 0]


def test_no_source_of_a_world_is_overwritten(road, capsys):
    before = Path("road40.obj").read_bytes()
    assert main(["export", "road", "-o", "road40.obj"]) == 2
    assert "is a source of road" in capsys.readouterr().err
    assert Path("road40.obj").read_bytes() == before
    for output in ["mesh.obj", "mesh.png"] * 2:
        assert main(["export", "road", "-o", output]) == 0


@pytest.mark.parametrize(
    ("words", "advice"),
    [(["stats", "road/world.navindex"], "Give its folder"), (["bake", "road"], "it is a folder")],
)
def test_the_wrong_part_of_a_world_is_told_what_to_give(road, capsys, words, advice):
    assert main(words) == 2
    assert advice in capsys.readouterr().err


def test_a_project_declares_chunks_and_checks_them(project):  # noqa: F811
    file = project(f"[bake]\nchunk_size = 16\n{UP_TO_DATE}")
    assert not nb.check(file).passed
    assert main(["bake"]) == 0
    assert Path("a/world.navindex").exists()
    assert nb.check(file).passed
    project(f"[bake]\nchunk_size = 16\n{UP_TO_DATE}", gorge() | {"east": plane((24, 40), 0, (0, 10))})
    assert not nb.check(file).passed


def test_a_mistake_in_a_pattern_does_not_wait_for_the_chunks(project, monkeypatch, capsys):  # noqa: F811
    monkeypatch.setattr(chunk_bake, "bake_chunk", lambda *_, **__: pytest.fail("A chunk was baked."))
    with pytest.raises(nb.SettingsError, match="matches nothing"):
        nb.bake_chunks(named_level(gorge()), None, "world", 16, areas={"mud": 2})
    project('[obstacles.both]\nfaces = ["west", "east"]')
    assert main(["bake", "--chunk-size", "16"]) == 2
    assert "2 separate places" in capsys.readouterr().err


def test_a_world_that_is_no_longer_live_loses_its_level(tmp_path):
    for live in (True, False):
        nb.bake_chunks(named_level(gorge()), None, tmp_path, 16, live=live)
        assert (tmp_path / "world.navlevel").exists() == live


def test_the_chunks_near_points_are_those_within_the_distance(tmp_path):
    nb.bake_chunks(named_level({"floor": plane((-20, 20), 0, (-20, 20))}), None, tmp_path, 8)
    world, random = nb.load(tmp_path, stream=True), np.random.default_rng(0)
    source = backend_of(world).source
    keys = sorted(source.chunks_near(np.zeros((1, 3)), math.inf))
    assert len(keys) == len(list(tmp_path.glob("chunk_*")))
    middles = source._grid.squares(keys).mean(axis=1) * (1, -1)
    for distance in (0, 3, 9, 1e300):
        points = random.uniform(-30, 30, (3, 3))
        gaps = np.linalg.norm((np.abs(points[:, None, ::2] - middles) - 4).clip(min=0), axis=2).min(axis=0)
        assert source.chunks_near(points, distance) == {keys[row] for row in np.flatnonzero(gaps <= distance)}


def test_a_mesh_with_no_ground_says_why(road):
    live = nb.bake(named_level(gorge()), live=True)
    live.select_geometry("*").enabled = False
    for mesh, cause in [(nb.load("road", stream=True), "keep_loaded"), (live, "geometry")]:
        for ask in (mesh.closest_point, lambda point, mesh=mesh: mesh.closest_points([point])):
            with pytest.raises(nb.QueryError, match=cause):
                ask(WEST)
        for output in ("mesh.obj", "map.yaml"):
            with pytest.raises(nb.FileError, match=cause):
                mesh.export(output)
    nb.draw(live, "nothing.svg", level=named_level(gorge()))


@pytest.mark.parametrize(
    ("old", "new"),
    [("[0, 0, 1, 5]", "[0, 0, 1, 5.05]"), ("[checks.over]", f"{RUBBLE}enabled = false\n[checks.over]")],
    ids=["moved a little", "added and off"],
)
def test_a_file_with_other_geometry_is_stale(project, old, new):  # noqa: F811
    file = project(GEOMETRY + UP_TO_DATE)
    assert main(["bake", "--no-near-misses"]) == 0
    assert nb.check(file).passed
    project(GEOMETRY.replace(old, new) + UP_TO_DATE)
    assert [result.name for result in nb.check(file).failures] == ["committed"]


def test_a_diff_names_the_geometry_that_differs():
    old, new = (nb.bake(named_level(gorge()), live=True) for _ in range(2))
    for mesh, crate in [(old, box((1, 2), (0, 1), (1, 2))), (new, box((1, 3), (0, 1), (1, 2)))]:
        mesh.add_geometry(PLANK, "plank")
        mesh.add_geometry(named_level({"crate": crate}), "crate", enabled=False)
    assert [(each.name, each.settings[0].name) for each in nb.diff(old, new).features] == [("crate", "source")]
    new.geometry["plank"].transform = moved(z=1)
    new.select_geometry("Wall*").remove()
    lines = "\n".join(nb.diff(old, new).lines())
    assert "The geometry 'plank' changed: transform" in lines
    assert "The geometry 'Wall*' was removed." in lines


@pytest.mark.parametrize(("flags", "output"), [([], "a.nav"), (["--chunk-size", "16"], "a")])
def test_commands_list_and_switch_geometry(project, capsys, flags, output):  # noqa: F811
    project(GEOMETRY)
    assert main(["bake", "--no-near-misses", *flags]) == 0
    route = ["path", output, "--from", "2,0,5", "--to", "40,0,5"]
    assert (main(route), main([*route, "--disable", "wall"])) == (1, 0)
    capsys.readouterr()
    assert main(["stats", output, "--json"]) == 0
    assert [each["name"] for each in json.loads(capsys.readouterr().out)["geometry"]] == ["plank", "wall"]


@pytest.mark.parametrize(
    "inputs", [["navbake.toml"], ["a.nav"], ["a"], ["a.nav", "--level", "navbake.toml"]], ids=" ".join
)
def test_view_blames_added_geometry(project, capsys, inputs):  # noqa: F811
    project(f'{RUBBLE}[obstacles.door]\nfaces = "Wall*"')
    assert main(["bake", "--no-near-misses", *(["--chunk-size", "16"] if inputs == ["a"] else [])]) == 0
    capsys.readouterr()
    assert main(["view", *inputs, "--from", "26,0,5", "--to", "40,0,5", "-o", "why.svg", "--no-open", "--json"]) == 1
    assert "rubble" in json.loads(capsys.readouterr().out)["explanation"]["objects"]


def test_a_picture_shows_the_level_as_it_is_now():
    level, other = named_level(gorge()), named_level({"other": plane((0, 44), 0, (0, 10))})
    mesh = nb.bake(level, live=True)
    mesh.add_geometry(PLANK, "plank")
    mesh.select_geometry("Wall*").remove()
    assert drawing_of(mesh, level).level_names == ("west", "east", "plank")
    assert drawing_of(mesh, other).level_names == ("other",)
