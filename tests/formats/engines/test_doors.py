"""Doors, and areas that are switched off: a format either lets the game switch them, or a note names them."""

import json

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from tests.formats.engines import scenes
from tests.formats.engines.expected import check_answers, seeded_pairs, y_up
from tests.meshes import mesh_of, rectangle

DOOR = 0x04


def corridor():
    """Three rooms in a row, with a closed gate and an open door between them, and mud under the door."""
    mesh = mesh_of([rectangle(0, 0, 18, 4)], nb.Agent(0.3, 1.8, 0.4))
    mesh.add_obstacle(nb.Box((6, 1, 2), (0.1, 1, 3), 10), name="gate")
    mesh.add_obstacle(nb.Box((12, 1, 2), (0.1, 1, 3)), name='the "red" door', enabled=False)
    mesh.add_area(nb.Box((12, 0, 1), (2, 1, 1)), 1, "mud")
    mesh.add_area(nb.Box((16, 0, 2), (1, 1, 1)), 9, "flood", enabled=False)
    return mesh


def agrees(consumers, consumer, mesh, path):
    pairs = seeded_pairs.__wrapped__(mesh, 80)
    answers = consumers.ask(consumer, {path: y_up(pairs, mesh.up)})[0]
    return check_answers(mesh, pairs, answers, path.name, tolerance=0.01)[0]


@pytest.mark.parametrize("tile_size", [None, 5])
def test_detour_opens_and_closes_doors_by_their_flags(consumers, tmp_path, tile_size):
    mesh, path = corridor(), tmp_path / "a.navmesh"
    gate, door, flood = mesh.export(path, tile_size=tile_size).switches
    assert [(row["name"], row["kind"], row["enabled"]) for row in (gate, flood)] == [
        ("gate", "door", True),
        ("flood", "area", False),
    ]
    assert not agrees(consumers, "detour", mesh, path).all()
    points = np.array([(x, 0, 3) for x in (11.55, 11.65, 12.35, 12.45)] + [(12, 0, 1)])
    marks = consumers.ask("detour", {path: np.stack([points] * 2, axis=1)})[0].marks
    assert marks.tolist() == [[0, 1], [0, 1 | DOOR], [0, 1 | DOOR], [0, 1], [1, 1 | DOOR]]

    opened = np.column_stack([gate["polygons"], gate["flags"]])
    np.savetxt(f"{path}.flags", opened, fmt="%d")
    mesh.obstacles["gate"].enabled = False
    assert agrees(consumers, "detour", mesh, path).all()
    np.savetxt(f"{path}.flags", [*opened, *((reference, 0) for reference in door["polygons"])], fmt="%d")
    mesh.obstacles[door["name"]].enabled = True
    assert not agrees(consumers, "detour", mesh, path).all()


def test_godot_opens_and_closes_doors_by_their_groups(consumers, tmp_path):
    mesh, path = corridor(), tmp_path / "a.tscn"
    mesh.export(path)
    assert not agrees(consumers, "godot4", mesh, path).all()
    for switched in ("gate true\n", 'gate true\nthe "red" door false\n'):
        (tmp_path / "a.tscn.groups").write_text(switched)
        mesh.obstacles["gate"].enabled, mesh.obstacles['the "red" door'].enabled = False, "false" in switched
        assert agrees(consumers, "godot4", mesh, path).all() == ("false" not in switched)


@pytest.mark.parametrize(("consumer", "suffix"), [("detour", "navmesh"), ("godot4", "tscn")])
def test_closed_doors_block_as_unnamed_obstacles_do(consumers, tmp_path, consumer, suffix):
    consumers.need(consumer)
    for seed, scene in enumerate([cases.doorway(0.9), cases.stairs(), cases.spiral()]):
        mesh = scenes.bake(scene, Placement.random(seed), "yz"[seed % 2])
        ends = mesh.random_points(2, seed)
        with mesh.changes():
            for number, point in enumerate(mesh.random_points(8, seed + 1)):
                mesh.add_obstacle(
                    nb.Box(point, (0.4, 0.3, 0.3), 40 * number), name=f"crate {number}", enabled=number > 1
                )
        mesh.add_link(*mesh.closest_points(ends), name="rope")
        scenes.export(mesh, tmp_path / f"a.{suffix}")
        pairs = seeded_pairs(mesh, 100, 0.1)
        answers = consumers.ask(consumer, {tmp_path / f"a.{suffix}": y_up(pairs, mesh.up)})[0]
        check_answers(mesh, pairs, answers, seed, 0.4 if suffix == "tscn" else 0, 0.02)


@pytest.mark.parametrize("suffix", ["obj", "glb", "tres"])
def test_a_format_with_no_doors_names_them(tmp_path, suffix):
    areas, doors = scenes.export(corridor(), tmp_path / f"a.{suffix}")
    assert "2 areas: 'mud', 'flood'" in areas
    assert """'gate' closed, 'the "red" door' open""" in doors


def test_json_lists_them_and_gives_back_those_that_are_off(tmp_path):
    mesh = corridor()
    mesh.add_obstacle(nb.Prism([(8, -1), (9, -1), (9, 5), (8, 5)], 0, 2), name="wall", enabled=False)
    mesh.export(tmp_path / "a.json", origin=(10, 5, 1))
    assert [each["enabled"] for each in json.loads((tmp_path / "a.json").read_text())["switches"]] == [True] + 3 * [
        False
    ]
    back = nb.load(tmp_path / "a.json")
    for name in ("wall", 'the "red" door'):
        back.obstacles[name].enabled = mesh.obstacles[name].enabled = True
        assert back.stats().area == pytest.approx(mesh.stats().area)
    assert back.areas["flood"].shape == nb.Box((6, -5, 1), (1, 1, 1))
