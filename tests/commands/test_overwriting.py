"""No command writes over a file that it read, over the level of its mesh, or a .nav file over a level."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from tests.formats.gridmaps import maps
from tests.gltfs import SQUARE, Gltf

FLOOR = "o Floor\nv 0 0 0\nv 0 0 {0}\nv {0} 0 {0}\nv {0} 0 0\nf 1 2 3 4\n"
PROJECT = """[level]
sources = ["level.gltf"]
scale = 1.5
[agents.person]
[checks.same]
baseline = "old.nav"
"""
HEIGHTMAP = "--pixel-size 1 --white-height 1"
GLTF = "level.gltf level.bin bricks.png"
TILED = "town.tmx land.tsx land.png"
ROS = "map.yaml room.png"

READERS = {
    "bake a.obj b.obj -o": "a.obj b.obj",
    "bake level.gltf -o": GLTF,
    f"bake hill.png {HEIGHTMAP} -o": "hill.png",
    "bake -o": f"navbake.toml {GLTF}",
    "grid map.yaml -o": ROS,
    "grid town.tmx -o": TILED,
    "check --junit": f"navbake.toml old.nav person.nav {GLTF}",
    "explain level.gltf --at 1,0,1 --picture": GLTF,
    "explain --at 1,0,1 --picture": f"navbake.toml {GLTF}",
    "export map.yaml --format png -o": ROS,
    "export town.tmx --format png -o": TILED,
    "export level.gltf --format obj -o": GLTF,
    "export old.nav --format png --level level.gltf -o": f"old.nav {GLTF}",
    "export old.nav --format png --level navbake.toml -o": f"navbake.toml {GLTF}",
    "view level.gltf --no-open -o": GLTF,
    "view map.yaml --no-open -o": ROS,
    "view old.nav --level a.obj --no-open -o": "old.nav a.obj",
    "diff map.yaml town.tmx -o": f"{ROS} {TILED}",
}
"""Each command line, and the files that it reads."""
MAKERS = {
    "bake a.obj b.obj --scale 1.7 --exclude Annex": "a.obj b.obj",
    "bake level.gltf": GLTF,
    f"bake hill.png {HEIGHTMAP}": "hill.png",
    "bake navbake.toml": f"navbake.toml {GLTF}",
    "grid map.yaml": ROS,
    "grid town.tmx": TILED,
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def files(navbake, corner):
    Path("a.obj").write_text(FLOOR.format(6))
    Path("b.obj").write_text(FLOOR.format(4).replace("Floor", "Annex"))
    gltf = Gltf()
    gltf.top(mesh=gltf.mesh(SQUARE * 6))
    gltf.add("images", uri="bricks.png")
    Path("level.gltf").write_bytes(gltf.text("level.bin"))
    Path("level.bin").write_bytes(gltf.data)
    for name in ("bricks.png", "hill.png", "room.png", "land.png"):
        Path(name).write_bytes(maps.image_bytes(np.full((6, 7), 255, np.uint8)))
    Path("map.yaml").write_text(maps.ROS)
    tileset = maps.as_xml(maps.tileset(), "tileset")
    Path("land.tsx").write_text(tileset.replace("</tileset>", '<image source="land.png"/></tileset>'))
    maps.write(Path("town.tmx"), maps.tiled(tilesets=[{"firstgid": 1, "source": "land.tsx"}]))
    Path("navbake.toml").write_text(PROJECT)
    shutil.copyfile(corner, "old.nav")
    shutil.copyfile(corner, "person.nav")


@pytest.fixture
def attributes():
    try:
        os.setxattr("a.obj", "user.probe", b"1")
    except (AttributeError, OSError):
        pytest.skip("needs a file system with extended attributes")


def assert_kept(navbake, line, names):
    """A picture needs a picture's suffix, so each file is also given as a link of such a name."""
    for name in names.split():
        Path("link.png").unlink(missing_ok=True)
        Path("link.png").symlink_to(name)
        before = contents()
        assert navbake(*line.split(), name).status == 2, name
        assert "--force" in navbake(*line.split(), "link.png").refusal, name
        assert contents() == before, name


@pytest.mark.parametrize("line", READERS)
def test_no_command_writes_over_what_it_reads(navbake, line):
    assert_kept(navbake, line, READERS[line])


@pytest.mark.parametrize("line", READERS)
def test_force_writes_anyway(navbake, line):
    Path("link.png").symlink_to(name := READERS[line].split()[-1])
    before = Path(name).read_bytes()
    assert navbake(*line.split(), "link.png", "--force").status in (0, 1)
    assert Path(name).read_bytes() != before


@pytest.mark.parametrize("maker", MAKERS)
def test_no_command_writes_over_the_source_of_its_mesh(navbake, attributes, maker):
    assert navbake(*maker.split(), "-o", "made.nav").status == 0
    for line in ("export made.nav --format obj -o", "view made.nav --no-open -o", "diff old.nav made.nav -o"):
        assert_kept(navbake, line, MAKERS[maker])


@pytest.mark.parametrize("name", ["made.glb", "made.navmesh"])
def test_an_export_keeps_the_sources_of_its_mesh(navbake, attributes, name):
    navbake("bake", "a.obj", "-o", "made.nav")
    assert navbake("export", "made.nav", "-o", name).status == 0
    assert f"is a source of {name}" in navbake("export", name, "-o", "a.obj").refusal
    assert navbake("export", name, "-o", "b.obj").status == 0


def test_a_source_is_known_after_an_edit_and_a_move(navbake, attributes):
    navbake("bake", "a.obj", "-o", "made.nav")
    Path("a.obj").write_text(FLOOR.format(9))
    Path("moved").mkdir()
    Path("made.nav").rename("moved/made.nav")
    assert "a source of moved" in navbake("export", "moved/made.nav", "-o", "a.obj").refusal
    Path("a.obj").rename("moved/a.obj")
    assert "a source of moved" in navbake("export", "moved/made.nav", "-o", "moved/a.obj").refusal


@pytest.mark.parametrize(
    ("make", "nav", "source"),
    [
        (lambda: nb.bake("a.obj"), "made.nav", "a.obj"),
        (lambda: nb.bake("a.obj", scale=2), "made.nav", "a.obj"),
        (lambda: nb.bake("a.obj", scale=1.7), "a.nav", "a.obj"),
        (lambda: nb.bake("level.gltf", scale=1.5), "person.nav", "level.gltf"),
        (lambda: nb.load("map.yaml"), "made.nav", "room.png"),
    ],
    ids=["triangles", "scaled", "name", "project", "cells"],
)
def test_a_source_is_known_without_a_record(navbake, make, nav, source):
    make().save(nav)
    assert f"is a source of {nav}" in navbake("export", nav, "-o", source).refusal
    assert navbake("export", nav, "-o", "b.obj").status == 0


def test_other_names_of_an_input(navbake):
    os.link("level.bin", "hard.nav")
    Path("folder").symlink_to(".", target_is_directory=True)
    for name in ("hard.nav", "folder/level.bin", Path("level.bin").absolute()):
        assert "is also the input level.bin" in navbake("bake", "level.gltf", "-o", name).refusal


@pytest.mark.parametrize("line", ["bake b.obj -o", "grid town.tmx -o"])
def test_no_nav_file_is_written_over_a_level(navbake, line):
    Path("castle.FBX").write_bytes(b"Kaydara")
    assert_kept(navbake, line, "a.obj level.gltf hill.png map.yaml castle.FBX")


def test_any_other_file_is_replaced(navbake):
    Path("notes.txt").write_text("old")
    for line in (
        "bake a.obj -o notes.txt",
        "bake a.obj -o old.nav",
        "bake level.gltf",
        *["export level.nav -o level.obj", "export level.nav -o level.png"] * 2,
        "export level.nav -o a.obj",
        "bake level.gltf -o a.obj",
        "grid map.yaml -o a.obj",
    ):
        assert navbake(*line.split()).status == 0, line


def test_the_image_of_a_ros_export_is_guarded_too(navbake):
    Path("room.png").rename("room.pgm")
    Path("map.yaml").write_text(maps.ROS.replace("png", "pgm"))
    before = contents()
    assert "room.pgm is also the input" in navbake("export", "map.yaml", "-o", "room.yaml").refusal
    assert contents() == before
    navbake("grid", "map.yaml", "-o", "map.nav")
    assert "room.pgm is a source" in navbake("export", "map.nav", "-o", "room.yaml").refusal
    assert [navbake("export", "map.nav", "-o", "copy.yaml").status for _ in range(2)] == [0, 0]


def test_a_ros_export_replaces_no_image_but_its_own(navbake):
    Path("room.png").rename("room.pgm")
    Path("map.yaml").unlink()
    Path("room.yaml").write_text(maps.ROS.replace("png", "pgm"))
    before = contents()
    assert "would replace room.pgm" in navbake("export", "old.nav", "-o", "room.yml").refusal
    with pytest.raises(nb.FileError, match=r"would replace room\.pgm"):
        nb.load("old.nav").export("room.yml")
    assert contents() == before
    for words in (["room.yaml"], ["room.yml", "--force"]):
        Path("room.pgm").write_bytes(before[Path("room.pgm")])
        assert navbake("export", "old.nav", "-o", *words).status == 0
        assert Path("room.pgm").read_bytes() != before[Path("room.pgm")]
