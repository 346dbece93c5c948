"""The Godot 4 export, compared with a file that Godot 4 wrote, and with its rule for joining edges."""

import re

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from tests.formats.engines import scenes
from tests.formats.engines.expected import HeightLookup, is_near_step, y_up
from tests.formats.engines.godot_simulation import join_by_cells, read_tres
from tests.meshes import mesh_of, ring

CELL = 0.25
"""The default cell size of a Godot 4 map."""


def normals(vertices, polygons):
    a, b, c = vertices[polygons].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def check_export(mesh, path, name, max_lost=0.01):
    notes = scenes.export(mesh, path)
    assert all("heights are off" in note for note in notes), name
    vertices, polygons = read_tres(path)
    assert (normals(vertices, polygons)[:, 1] < 0).all(), name
    assert -normals(vertices, polygons)[:, 1].sum() / 2 >= (1 - max_lost) * mesh.stats().area, name

    corners, ground = vertices[polygons].astype(float), HeightLookup(y_up(mesh.triangles(), mesh.up))
    on_edges = np.concatenate([corners, (corners + np.roll(corners, 1, axis=1)) / 2]).reshape(-1, 3)
    assert np.abs(ground.rises(on_edges, 2e-4)).max() <= 0.5, f"{name}: ground was gained"

    middles = corners.mean(axis=1)
    middles[:, 1] += ground.rises(middles, 2e-4)
    ours = mesh.islands_at(middles if mesh.up == "y" else middles[:, (0, 2, 1)] * (1, -1, 1))
    for cell in (CELL, CELL / 10):
        theirs, dropped = join_by_cells(vertices, polygons, cell)
        assert dropped == 0, name
        assert len(set(zip(ours, theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands, name

    check_heights(mesh, vertices.astype(float), polygons, notes, name)


def check_heights(mesh, vertices, polygons, notes, name):
    """Open ground is always within `cell_height`. A note excuses only as many vertices as it counts, by its figure."""
    ground, tolerance = HeightLookup(y_up(mesh.triangles(), mesh.up)), mesh.settings.cell_height
    points = y_up(mesh.random_points(300), mesh.up)
    points = points[ground.is_smooth(points, 0.6, tolerance / 2)]
    assert len(points) >= 40, name
    rises = HeightLookup(vertices[polygons][:, ::-1]).rises(points)
    assert np.abs(rises).max() <= tolerance, f"{name}: open ground is off"

    noted = re.search(r"off at (\d+) points?, by ([\d.]+) at most", "".join(notes))
    count, worst = (int(noted[1]), float(noted[2])) if notes else (0, 0.0)
    assert worst <= CELL / 2, name
    errors = np.abs(ground.rises(vertices[~is_near_step(mesh, vertices, 0.3)], 2e-4))
    assert errors.max() <= max(tolerance, 1.05 * worst), f"{name}: a vertex is off by more than is noted"  # Two digits.
    assert min(count, 1) <= (errors > tolerance).sum() <= count, f"{name}: the note miscounts"


@pytest.mark.parametrize(
    ("broken", "lift", "fault"),
    [("all", 0.02, "open ground is off"), ("worst", 0.02, "more than is noted"), ("next", 0.012, "miscounts")],
)
def test_a_note_does_not_excuse_a_broken_height(tmp_path, broken, lift, fault):
    mesh = scenes.fixtures()["doorway turned"]
    (note,) = scenes.export(mesh, tmp_path / "a.tres")
    vertices, polygons = read_tres(tmp_path / "a.tres")
    vertices = vertices.astype(float)
    rises = HeightLookup(mesh.triangles()).rises(vertices, 2e-4)
    nearest = np.argsort(np.linalg.norm(vertices - vertices[np.abs(rises).argmax()], axis=1))
    chosen = {"all": nearest, "worst": nearest[0], "next": nearest[1]}[broken]
    vertices[chosen, 1] -= np.sign(rises[nearest[0]]) * lift
    with pytest.raises(AssertionError, match=fault):
        check_heights(mesh, vertices, polygons, [note], broken)


def test_fixtures_join_as_ours_do_and_gain_no_ground(tmp_path):
    for name, mesh in scenes.fixtures().items():
        check_export(mesh, tmp_path / "a.tres", name, max_lost=0.02)


@pytest.mark.parametrize("name", scenes.LEVELS)
def test_real_levels_join_as_ours_do_and_gain_no_ground(shared, tmp_path, name):
    check_export(scenes.real(shared, name), tmp_path / "a.tres", name)


def test_the_simulation_finds_unresolved_clashes(tmp_path):
    scenes.export(scenes.fixtures()["doorway turned"], tmp_path / "a.tres", cell_size=0.001)
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), CELL)[1] > 0


@pytest.mark.parametrize("seed", range(6))
def test_a_door_that_barely_fits_stays_open(tmp_path, seed):
    mesh = scenes.bake(cases.doorway(0.61 + 0.01 * (seed % 3)), Placement.random(seed))
    assert len([area for area in mesh.stats().island_areas if area > 5]) == 1
    check_export(mesh, tmp_path / "a.tres", seed)


def test_where_clashes_remain_the_setting_is_named_and_works(tmp_path):
    mesh = scenes.bake(cases.doorway(0.7), Placement(20, scale=0.1), agent=nb.Agent(0.03, 0.18, 0.04))
    (note,) = scenes.export(mesh, tmp_path / "a.tres")
    scale = float(re.search(r"navigation/3d/merge_rasterizer_cell_scale to ([\d.]+\d)", note)[1])
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), CELL)[1] > 0
    islands, dropped = join_by_cells(*read_tres(tmp_path / "a.tres"), CELL * scale)
    assert (islands.max() + 1, dropped) == (mesh.stats().islands, 0)


def test_the_file_has_the_form_of_one_that_godot_wrote(shared, tmp_path):
    real, ours = shared / "data" / "engine" / "navmesh_sponza.tres", tmp_path / "a.tres"
    mesh_of(ring(), nb.Agent(0.4, 1.7, 0.3, 40)).export(ours)

    def form(path):
        text = re.sub(r' uid="[^"]*"|resource_name.*\n|(cell|agent)_.*\n', "", path.read_text())
        text = re.sub(r"-?\d+(\.\d+)?(?=[,)])", "N", text)
        return re.sub(r"(PackedInt32Array\(N, N, N\), )+|(N, N, N, )+", "", text)

    assert form(ours) == form(real)
    for path in (real, ours):
        assert normals(*read_tres(path))[:, 1].max() <= 0
    settings = "cell_size = 0.25\ncell_height = 0.25\nagent_height = 1.7\nagent_radius = 0.4\nagent_max_climb = 0.3\n"
    assert ours.read_text().endswith(settings + "agent_max_slope = 40.0\n")


def test_import_of_a_file_that_godot_wrote(shared):
    path = shared / "data" / "engine" / "navmesh_sponza.tres"
    mesh, (vertices, polygons) = nb.load(path), read_tres(path)
    middles = vertices[polygons].astype(float).mean(axis=1)
    assert np.abs(mesh.closest_points(middles) - middles).max() < 1e-3
    theirs = join_by_cells(vertices, polygons, CELL / 10)[0]
    assert len(set(zip(mesh.islands_at(middles), theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands
    assert mesh.agent == nb.Agent(0.5, 1.5, 0.25, 45)
