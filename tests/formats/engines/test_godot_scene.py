"""The .tscn export: its regions, costs and links, as text and in Godot 4."""

import re

import numpy as np
import pytest

import navbake as nb
from tests.formats.engines import scenes
from tests.formats.engines.godot_simulation import fans, join_by_cells, read_tres
from tests.meshes import mesh_of, rectangle

AWKWARD = 'a "b".c/d:\\ é\n%'


def marsh():
    """A strip with mud and a road over it, and three pads beyond it."""
    mesh = mesh_of(
        [rectangle(0, 0, 12, 4), *(rectangle(x, 0, x + 2, 4) for x in (14, 18, 22))], nb.Agent(0.3, 1.8, 0.4)
    )
    mesh.add_area(nb.Box((4, 0, 2), (2, 1, 1.2), 20), 3, "mud")
    mesh.add_area(nb.Box((6, 0, 2), (1, 1, 3)), 0.5, AWKWARD)
    mesh.add_link((11, 0, 1), (15, 0, 1), cost=2, name="ferry")
    mesh.add_link((15, 0, 3), (19, 0, 3), bidirectional=False)
    mesh.add_link((19, 0, 1), (23, 0, 1), enabled=False)
    return mesh


def test_regions_tile_the_ground_and_join(tmp_path):
    mesh = marsh()
    mesh.export(tmp_path / "a.tscn")
    text, areas, vertices, polygons = (tmp_path / "a.tscn").read_text("utf-8"), {}, np.empty((0, 3), np.float32), []
    for name, body in re.findall(r'\[sub_resource [^\n]*id="(\w+)"\]\n(.*?)\n\n', text, re.DOTALL):
        (tmp_path / "part").write_text(body + "\n")
        points, rings = read_tres(tmp_path / "part")
        cost = float((re.findall(rf'"{name}"\)\n.*\ntravel_cost = (.*)', text) or [1])[0])
        a, b, c = fans(points, rings)[0].transpose(1, 0, 2)
        areas[cost] = areas.get(cost, 0) + np.cross(b - a, c - a)[:, 1].sum() / 2
        polygons += [[len(vertices) + corner for corner in ring] for ring in rings]
        vertices = np.concatenate([vertices, points])
    mud = 4 * 2.4 - 2.4 / np.cos(np.radians(20)) * (2 * np.cos(np.radians(20)) - 1)  # Less what the road covers.
    assert areas == pytest.approx({0.5: 8, 3: mud, 1: mesh.stats().area - 8 - mud}, abs=0.02)
    islands, dropped = join_by_cells(vertices, polygons, 0.025)
    assert (islands.max() + 1, dropped) == (4, 0)
    names = re.findall(r'^\[node name="(.*?)" type', text, re.MULTILINE)
    assert len(set(names)) == len(names) == 1 + 4 + 3
    assert text.count("use_edge_connections = false") == 4


def test_godot_has_the_costs_and_links(consumers, tmp_path):
    mesh, points = marsh(), np.array([(x, 0, 2) for x in (1, 3, 5.5, 15, 19, 23)])
    mesh.export(tmp_path / "a.tscn")
    pairs = np.array([(a, b) for a in points for b in points])
    answers = consumers.ask("godot4", {tmp_path / "a.tscn": pairs})[0]
    assert (answers.reached == mesh.find_paths(pairs[:, 0], pairs[:, 1]).complete).all()
    assert answers.reached.sum() == 22
    assert answers.marks[:: len(points), 0].tolist() == [1, 3, 0.5, 1, 1, 1]


def test_a_link_with_no_ground_is_named(tmp_path):
    mesh = marsh()
    with pytest.warns(nb.NavbakeWarning):
        mesh.add_link((1, 0, 1), (40, 0, 0), name="plank")
    (note,) = scenes.export(mesh, tmp_path / "a.tscn")
    assert "'plank'" in note
    assert "plank" not in (tmp_path / "a.tscn").read_text("utf-8")
