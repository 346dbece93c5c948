"""navbake.toml and the command line declare geometry, and bake chunks."""

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import obj_text
from fixtures.shapes import box, upright
from navbake.commands.main import main
from tests.live.test_chunks import files_of
from tests.live.worlds import gorge

BEHIND_WALL, WEST, EAST = [2, 0, 5], [15, 0, 5], [40, 0, 5]
GEOMETRY = f"""
[geometry.plank]
source = "plank.obj"
transform = [[1, 0, 0, 19], [0, 1, 0, 0], [0, 0, 1, 5], [0, 0, 0, 1]]
[geometry.wall]
faces = "Wall*"
[checks.over]
from = {WEST}
to = {EAST}
body = true
[checks.through]
from = {BEHIND_WALL}
to = {EAST}
disable = "wall"
body = true
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plank.obj").write_text(obj_text({"plank": box((0, 6), (-1, 0), (-1, 1))}))

    def write(text, objects=None):
        sources = [file.name for file in files_of(objects or gorge(), tmp_path)]
        (tmp_path / "navbake.toml").write_text(f"[level]\nsources = {sources}\n[agents.a]\n{text}")
        return tmp_path / "navbake.toml"

    return write


@pytest.mark.parametrize(("flags", "output"), [([], "a.nav"), (["--chunk-size", "16"], "a")])
def test_declared_geometry_is_baked_and_can_be_switched(project, flags, output):
    project(GEOMETRY)
    assert main(["bake", *flags]) == 0
    mesh = nb.load(output)
    assert (mesh.reachable(WEST, EAST), mesh.reachable(BEHIND_WALL, EAST)) == (True, False)
    mesh.geometry["wall"].enabled = False
    assert mesh.reachable(BEHIND_WALL, EAST)
    assert main(["path", output, "--from", "15,0,5", "--to", "40,0,5"]) == 0


def test_checks_sweep_the_geometry_that_is_on(project):
    report = nb.check(project(GEOMETRY))
    assert [result.passed for result in report.results] == [True, True]


def test_explain_names_added_geometry(project):
    file = project("[geometry.rubble]\nbox = { center = [30, 1, 5], half_extents = [1, 1, 6] }")
    assert "rubble" in nb.explain(file, None, (26, 0, 5), EAST).objects


@pytest.mark.parametrize(("flags", "output"), [([], "a.nav"), (["--chunk-size", "16", "-o", "world/"], "world")])
@pytest.mark.parametrize("wall", [gorge()["Wall_07"], upright((9, 0), (10, 10), (0, 3))], ids=["box", "sheet"])
def test_an_object_of_the_level_becomes_an_obstacle(project, flags, output, wall):
    link = f"[links.rope]\nstart = {WEST}\nend = {EAST}"
    project(f'seeds = [{WEST}]\n[obstacles.door]\nfaces = "Wall*"\n{link}', gorge() | {"Wall_07": wall})
    assert main(["bake", *flags]) == 0
    mesh = nb.load(output)
    assert not mesh.reachable(BEHIND_WALL, WEST)
    mesh.obstacles["door"].enabled = False
    assert mesh.find_path(BEHIND_WALL, EAST).length == pytest.approx(38)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[obstacles.both]\nfaces = ["west", "east"]', "2 separate places"),
        ('[geometry.wall]\nfaces = "Wal"', "matches nothing"),
        ('live = false\n[geometry.wall]\nfaces = "Wall*"', "live = true"),
        ('[geometry.wall]\nfaces = "Wall*"\ntransform = [1, 2, 3]', "4 by 4"),
        ("[geometry.wall]\nenabled = false", "exactly one of"),
    ],
)
def test_mistakes_name_their_cause(project, capsys, text, cause):
    project(text)
    assert main(["bake"]) == 2
    assert cause in capsys.readouterr().err


def test_the_tile_cache_drops_the_tiles_that_were_used_longest_ago(tmp_path):
    def bake(height):
        floor = nb.Level.from_heightmap(np.full((2, 2), height), 10)
        cache = nb.TileCache(tmp_path, max_bytes=3.5 * size)
        nb.bake(floor, tile_cache=cache)
        return cache.reused

    size = 1e6
    bake(0)
    size = sum(file.stat().st_size for file in tmp_path.iterdir())
    (tmp_path / "mine.tile").write_bytes(bytes(9000))
    assert [bake(height) for height in (1, 2, 0, 3, 0, 2, 1)] == [0, 0, 1, 0, 1, 1, 0]
    assert len(list(tmp_path.iterdir())) == 4
