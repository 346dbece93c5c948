"""Choosing a format, its options, and its notes."""

import re
import subprocess
import sys

import numpy as np
import pytest

import navbake as nb
from fixtures.demo import demo
from fixtures.placement import Placement
from navbake.errors import FileError, NavbakeWarning, SettingsError
from tests.formats.engines import scenes
from tests.meshes import mesh_of, rectangle, ring

ENGINE_FORMATS = ["obj", "glb", "gltf", "json", "tres", "tscn", "navmesh"]


def test_listing_the_formats_loads_no_encoder():
    script = "import sys, navbake.formats.exporters; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "navbake.formats.exporters" in modules
    assert not {"numba", "navbake.formats.engines", "navbake.pictures"} & set(modules)


def test_format_overrides_the_suffix(tmp_path):
    mesh_of(ring()).export(tmp_path / "mesh.txt", format="obj")
    assert (tmp_path / "mesh.txt").read_text().count("\nf ") == 16


@pytest.mark.parametrize(
    ("name", "message"), [("a.fbx", "'fbx' is not known.*: obj"), ("a", "no suffix"), ("a.nav", "use save")]
)
def test_unknown_format(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        mesh_of(ring()).export(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.glb", {"tile_size": 4}, "glb has no option 'tile_size', which is for navmesh. Its options are: origin"),
        ("a.tres", {"godot": 5}, "godot is 5; it must be 4 or 3"),
        ("a.tres", {"godot": 3, "cell_size": 0.1}, "Godot 3 has none"),
        ("a.tres", {"cell_size": 0}, "cell_size is 0"),
        ("a.tscn", {"exact": "yes"}, "exact is 'yes'"),
        ("a.navmesh", {"tile_size": "big"}, "tile_size is 'big'"),
        ("a.obj", {"up": "x"}, "up is 'x'"),
        ("a.json", {"origin": (1, 2)}, "origin is"),
    ],
)
def test_bad_option(tmp_path, name, options, message):
    with pytest.raises(SettingsError, match=message):
        mesh_of(ring()).export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["obj", "glb", "tres"])
def test_what_a_format_cannot_hold_is_named(tmp_path, suffix):
    mesh = mesh_of([rectangle(0, 0, 9, 9)])
    mesh.add_area(nb.Box((2, 0, 2), (1, 1, 1)), 3, "mud")
    mesh.add_link((1, 0, 1), (8, 0, 8), name="rope")
    with pytest.warns(NavbakeWarning) as caught:
        notes = mesh.export(tmp_path / f"a.{suffix}").notes
    assert notes == [str(warning.message) for warning in caught]
    assert ["'mud'" in notes[0], "'rope'" in notes[1]] == [True, True]


@pytest.mark.parametrize("suffix", ["obj", "glb", "gltf", "tres", "navmesh"])
def test_far_off_coordinates_warn_and_the_advice_works(tmp_path, suffix):
    mesh, path = mesh_of([rectangle(0.1, 0.1, 7.9, 7.9) + np.array([5e6, 0, -3e6])]), tmp_path / f"a.{suffix}"
    with pytest.warns(NavbakeWarning) as caught:
        mesh.export(path)
    assert re.search("float32.*--origin 5000004,0,-2999996", str(caught[0].message))
    mesh.export(path, origin=(5000004, 0, -2999996))
    assert np.abs(nb.load(path).vertices[:, ::2]) == pytest.approx(3.9)


@pytest.mark.parametrize("godot", [4, 3])
def test_far_off_edges_that_no_setting_of_godot_separates(tmp_path, godot):
    mesh = scenes.bake(demo(), Placement(13, (5e5, 0, 4e6)))
    notes = scenes.export(mesh, tmp_path / "a.tres", godot=godot)
    assert ["--origin" in note for note in notes] == [True, True]


def test_a_note_counts_what_it_does_not_name(tmp_path):
    mesh = mesh_of([rectangle(0, 0, 9, 9)])
    mesh.add_area(nb.Box((2, 0, 2), (1, 1, 1)), 3)
    for number in range(30):
        mesh.add_link((1, 0, 1), (8, 0, 8), name=f"rope {number}")
    areas, links = scenes.export(mesh, tmp_path / "a.glb")
    assert "leaves out 1 area." in areas
    assert re.search("30 links: 'rope 0', .*'rope 9' and 20 more", links)


@pytest.mark.parametrize("suffix", ENGINE_FORMATS)
def test_a_mesh_with_no_ground_left(tmp_path, suffix):
    mesh = mesh_of([rectangle(0, 0, 2, 2)])
    mesh.add_obstacle(nb.Box((1, 0, 1), (3, 1, 3)))
    with pytest.raises(FileError, match="obstacles cover all"):
        mesh.export(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ENGINE_FORMATS)
def test_the_same_mesh_gives_the_same_bytes_whatever_its_history(tmp_path, suffix):
    mesh = scenes.fixtures()["stairs carved"]
    mesh.save(tmp_path / "a.nav")
    again = nb.load(tmp_path / "a.nav")
    again.add_obstacle(nb.Cylinder(mesh.random_points(1)[0], 0.4, 1)).remove()
    scenes.export(mesh, tmp_path / "a", format=suffix)
    scenes.export(again, tmp_path / "b", format=suffix)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
