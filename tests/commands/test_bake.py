import os
from pathlib import Path

import pytest

import navbake as nb
from fixtures import cases
from fixtures.demo import DEMO_FILE
from fixtures.shapes import plane

FLOOR = {"Floor": plane((-10, 0), 0, (-10, 0))}


def test_bakes_the_demo_into_the_current_folder(navbake):
    done = navbake("bake", DEMO_FILE)
    assert (done.status, done.err, os.listdir()) == (0, "", ["demo.nav"])
    assert done.out.startswith("Wrote demo.nav")
    assert f"{nb.load('demo.nav').stats().polygons} polygons" in done.out
    assert navbake("path", "demo.nav", "--from", "2,0,2", "--to", "18,1.5,6").status == 0


def test_each_flag_reaches_the_bake(navbake, write_level):
    flags = (
        "--radius 0.4 --height 1.7 --climb 0.3 --slope 30 --cell-size 0.125 --cell-height 0.05 --scale 2 "
        "--bounds -30,-1,-30 -5,1,1 --seed -9,0,-9 --seed -8,0,-8 --min-island-area 3 --two-sided --workers 1 "
        "--max-gap 0.3 --roughness 0.01 --no-solids --live"
    )
    baked = navbake("bake", write_level("floor.obj", FLOOR), *flags.split(), "-o", "out.nav", "--json").document
    assert baked["agent"] == {"radius": 0.4, "height": 1.7, "climb": 0.3, "slope": 30}
    assert baked["settings"] == {
        "cell_size": 0.125,
        "cell_height": 0.05,
        "bounds": [[-30, -1, -30], [-5, 1, 1]],
        "seeds": [[-9, 0, -9], [-8, 0, -8]],
        "min_island_area": 3,
        "two_sided": True,
        "max_gap": 0.3,
        "roughness": 0.01,
        "solids": False,
        "live": True,
        "max_radius": None,
        "crouch_height": None,
        "jumps": None,
    }
    assert baked["area"] == pytest.approx(14.6 * 19.2, rel=0.01)
    assert (baked.pop("output"), len(baked.pop("timings")) > 1) == ("out.nav", True)
    assert baked.pop("near_misses") == []
    assert navbake("stats", "out.nav", "--json").document == baked
    assert "bounds -30,-1,-30 to -5,1,1, 2 seeds, min island area 3, two-sided" in navbake("stats", "out.nav").out


def test_z_up_stays_z_up(navbake, write_level):
    level = write_level("floor.obj", {"Floor": plane((0, 10), 7, (0, 10))[:, :, [2, 0, 1]]})
    done = navbake("bake", level)
    hint, error = done.err.splitlines()
    assert (done.status, hint[:6], "--up z" in hint, "--up z" in error) == (2, "hint: ", True, True)
    assert navbake("bake", level, "--up", "z").status == 0
    assert navbake("closest", "floor.nav", "--to", "2,3,9", "--json").document["point"] == pytest.approx([2, 3, 7])


def test_several_files_bake_as_one(navbake, write_level):
    levels = write_level("west.obj", FLOOR), write_level("east.obj", {"Floor": plane((0, 10), 0, (-10, 0))})
    baked = navbake("bake", *levels, "--json").document
    assert (baked["output"], baked["islands"], baked["area"]) == ("west.nav", 1, pytest.approx(19 * 9, rel=0.01))


def test_warning_is_one_line_beside_the_json(navbake, write_level):
    done = navbake("bake", write_level("floor.obj", FLOOR), "--radius", "0.1", "--cell-size", "0.5", "--json")
    assert (done.status, done.document["islands"]) == (0, 1)
    assert done.err.startswith("warning: ")
    assert len(done.err.splitlines()) == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--radius -1", "radius is -1"),
        ("--radius -1e-3", "radius is -0.001"),
        ("--radius nan", "radius is nan"),
        ("--radius 0,3", "'0,3' is not a number"),
        ("--climb 3", "climb is 3"),
        ("--scale 0", "scale is 0"),
        ("--cell-size 0", "is 0"),
        ("--workers 0", "workers is 0"),
        ("--up x", "'x'"),
        ("--bounds 0,0,0", "--bounds"),
        ("--seed 1,2", "'1,2' is not a point"),
        ("--rad 1", "--rad"),
    ],
)
def test_bad_setting(navbake, flags, words):
    assert words in navbake("bake", DEMO_FILE, *flags.split()).refusal
    assert os.listdir() == []


def test_failed_bake_keeps_the_old_mesh(navbake, write_level):
    Path("down.nav").write_text("old")
    level = write_level("down.obj", {"Floor": cases.floating_slab(0)["Slab"][:, ::-1]})
    assert "--two-sided" in navbake("bake", level).refusal
    assert Path("down.nav").read_text() == "old"


@pytest.mark.parametrize(
    "output", ["missing/out.nav", "folder", "new/", "broken.obj/out.nav", "./broken.obj", "", os.devnull]
)
def test_unusable_output_is_found_before_the_level_is_read(navbake, output):
    Path("broken.obj").write_text("no triangles")
    Path("folder").mkdir()
    message = navbake("bake", "broken.obj", "-o", output).refusal
    assert (output or "''") in message
    assert "Give -o" in message
    assert sorted(os.listdir()) == ["broken.obj", "folder"]


def test_a_tile_cache_spares_the_second_bake(navbake, tmp_path):
    words = "bake", Path(__file__).parents[2] / "fixtures" / "demo.obj", "--tile-cache", "new/tiles", "-o"
    assert "Tiles: 0 from the cache, 2 baked" in navbake(*words, "first.nav").err
    assert "Tiles: 2 from the cache, 0 baked" in navbake(*words, "second.nav", "--json").err
    assert (tmp_path / "first.nav").read_bytes() == (tmp_path / "second.nav").read_bytes()
