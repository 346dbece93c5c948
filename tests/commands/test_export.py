"""`navbake export` with the engines' formats, and the other commands on what it wrote."""

from pathlib import Path

import pytest

import navbake as nb
from fixtures.scene import obj_text
from navbake.commands.view_input import source_of

ROUTE = ("--from", "-4,0,-5", "--to", "1,0,0", "--json")


@pytest.mark.parametrize("suffix", ["navmesh", "tres", "glb", "gltf", "obj", "json"])
def test_every_command_takes_an_export(navbake, corner, suffix):
    name = f"corner.{suffix}"
    assert navbake("export", corner, "-o", name).err == ""
    length = navbake("path", corner, *ROUTE).document["plan_length"]
    assert navbake("path", name, *ROUTE).document["plan_length"] == pytest.approx(length)
    assert navbake("closest", name, "--to", "6,1,1", "--json").document["point"] == pytest.approx([6, 0, 1])
    assert navbake("stats", name, "--json").document["islands"] == 2
    assert navbake("diff", corner, name).status == 0
    assert navbake("export", name, "-o", "again.png").status == 0
    assert source_of([name], [], {}, []).file == name, "view would bake it again"


def test_view_of_another_programs_mesh(navbake, corner):
    Path("theirs.obj").write_text(obj_text({"paths": nb.load(corner).triangles()}))
    words = "view", "theirs.obj", "--no-open", "--from", "-4,0,-5", "--to", "1,0,0", "--json"
    baked, as_it_is = navbake(*words), navbake(*words, "--no-bake")
    assert "--no-bake" in baked.err
    assert as_it_is.err == ""
    length = navbake("path", corner, *ROUTE).document["length"]
    assert as_it_is.document["path"]["length"] == pytest.approx(length)
    assert baked.document["path"]["length"] != pytest.approx(length)


def test_notes_and_the_area_table(navbake, corner):
    mesh = nb.load(corner)
    mesh.add_area(nb.Box((0, 0, 0), (1, 1, 1)), 3, "mud")
    mesh.save(corner)
    assert navbake("export", corner, "-o", "a.navmesh", "--tile-size", "5").out.endswith("Area 1 costs 3: mud\n")
    outcome = navbake("export", corner, "-o", "a", "--format", "tres", "--godot", "3", "--origin", "-1,0,0", "--json")
    (note,) = outcome.document["notes"]
    assert "'mud'" in note
    assert outcome.err == f"warning: {note}\n"


def test_the_flags_of_engines(navbake, corner):
    mesh = nb.load(corner)
    mesh.add_obstacle(nb.Box((0, 0, 0), (1, 1, 1)), name="gate", enabled=False)
    mesh.add_area(nb.Box((0, 0, 0), (1, 1, 1)), tags="wet")
    mesh.save(corner)
    assert "Flag 0x20: wet\nSwitch 'gate': polygons [" in navbake("export", corner, "-o", "a.navmesh").out
    areas = [
        navbake("stats", "a.navmesh", *words, "--json").document["area"] for words in ([], ["--exclude-flags", "0x4"])
    ]
    assert areas[0] > areas[1]
    assert navbake("export", corner, "-o", "a.tscn", "--exact").err == ""
    assert "habitat-sim" in navbake("export", corner, "-o", "a.navmesh", "--habitat").err
    assert "weld is for" in navbake("stats", corner, "--weld", "0.1").refusal


def test_an_option_of_another_format_is_refused(navbake, corner):
    assert "which is for tres" in navbake("export", corner, "-o", "a.glb", "--godot", "3").refusal
