"""`up_to_date` does not depend on how earcut cuts a concave face, or on small changes between versions."""

from pathlib import Path

import mapbox_earcut
import numpy as np
import pytest

import navbake as nb
from navbake.formats.nav.mesh import read_nav, write_nav

OUTLINE = [(0, 0), (0, 9), (3, 9), (3.5, 3), (6, 4), (6, 9), (9, 9), (10, 4), (9, 0), (4, -1)]
LEVEL = "".join(f"v {x} 0 {z}\n" for x, z in OUTLINE) + "o Floor\nf 1 2 3 4 5 6 7 8 9 10\n"
LAMP = "v 1 5 1\nv 1 6 1\nv 2 5 1\no Lamp\nf -3 -2 -1\n"


@pytest.fixture(autouse=True)
def project(navbake):
    Path("level.obj").write_text(LEVEL)
    Path("navbake.toml").write_text("[level]\nsources = ['level.obj']\n[checks.fresh]\nup_to_date = true")


@pytest.fixture
def change_earcut(monkeypatch):
    cut = mapbox_earcut.triangulate_float64

    def from_another_corner(xy, ends):
        return (cut(np.roll(xy, -3, axis=0), ends) + 3) % len(xy)

    return lambda: monkeypatch.setattr(mapbox_earcut, "triangulate_float64", from_another_corner)


def save_as_released():
    """With the hash of the triangles as they were cut."""
    level = nb.load_level("level.obj")
    nb.bake(nb.Level(level.vertices, level.faces)).save("level.nav")


def test_a_new_file(navbake, change_earcut):
    navbake("bake")
    before = nb.load_level("level.obj")
    change_earcut()
    after = nb.load_level("level.obj")
    assert sorted(before.faces.tolist()) != sorted(after.faces.tolist())
    assert before.source_hash() == after.source_hash()
    assert navbake("check").status == 0
    Path("level.obj").write_text(LEVEL + LAMP)
    assert "level has changed" in navbake("check").out


def test_the_hash_follows_selection_scale_and_several_files(change_earcut):
    Path("lamp.obj").write_text(LAMP)
    Path("both.obj").write_text(LEVEL + LAMP)
    whole, floor = nb.load_level("both.obj", scale=2).source_hash(), nb.load_level("level.obj").source_hash()
    change_earcut()
    assert nb.bake(nb.load_level(["lamp.obj", "level.obj"]), scale=2).source_hash == whole
    assert nb.load_level("both.obj", exclude="Lamp").source_hash() == floor
    lamp = nb.load_level("both.obj", include="Lamp")
    assert lamp.source_hash() == nb.Level(lamp.vertices, lamp.faces).source_hash()


def test_a_released_file(navbake, change_earcut):
    save_as_released()
    assert navbake("check").status == 0
    change_earcut()
    assert navbake("check").status == 0
    Path("level.obj").write_text(LEVEL.replace("v 10 0 4", "v 10.3 0 4"))
    assert navbake("check").status == 1


@pytest.mark.parametrize(("corner", "status"), [(10.08, 0), (12, 1)])
def test_ground_from_another_version(navbake, corner, status):
    Path("other.obj").write_text(LEVEL.replace("v 10 0 4", f"v {corner} 0 4"))
    nb.bake("other.obj").save("level.nav")
    write_nav("level.nav", read_nav("level.nav")._replace(source_hash=nb.load_level("level.obj").source_hash()))
    outcome = navbake("check")
    assert (outcome.status, "another version" in outcome.out) == (status, True)
