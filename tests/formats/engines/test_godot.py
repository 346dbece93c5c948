"""The Godot 4 export, held against a file that Godot 4 wrote and against its rule for joining edges."""

import re

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from tests.formats.engines import scenes
from tests.formats.engines.keyed import join_by_cells, read_tres
from tests.formats.engines.truth import Ground, y_up
from tests.meshes import mesh_of, ring


def normals(vertices, polygons):
    a, b, c = vertices[polygons].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def check_mended(mesh, path, name, most_lost=0.01):
    notes = scenes.export(mesh, path)
    assert all("heights are off" in note for note in notes), name
    vertices, polygons = read_tres(path)
    assert (normals(vertices, polygons)[:, 1] < 0).all(), name
    assert -normals(vertices, polygons)[:, 1].sum() / 2 >= (1 - most_lost) * mesh.stats().area, name

    corners, ground = vertices[polygons].astype(float), Ground(y_up(mesh.triangles(), mesh.up))
    on_edges = np.concatenate([corners, (corners + np.roll(corners, 1, axis=1)) / 2]).reshape(-1, 3)
    assert np.abs(ground.rises(on_edges, 2e-4)).max() <= 0.5, f"{name}: ground was gained"

    middles = corners.mean(axis=1)
    middles[:, 1] += ground.rises(middles, 2e-4)
    ours = mesh.islands_at(middles if mesh.up == "y" else middles[:, (0, 2, 1)] * (1, -1, 1))
    for cell in (0.25, 0.025):
        theirs, dropped = join_by_cells(vertices, polygons, cell)
        assert dropped == 0, name
        assert len(set(zip(ours, theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands, name

    points, tolerance = y_up(mesh.random_points(300), mesh.up), mesh.settings.cell_height
    rises = Ground(corners[:, ::-1]).rises(points[ground.is_smooth(points, 0.6, tolerance / 2)])
    assert notes or np.abs(rises).max(initial=0) <= tolerance, name


def test_fixtures_join_as_ours_do_and_gain_no_ground(tmp_path):
    for name, mesh in scenes.fixtures().items():
        check_mended(mesh, tmp_path / "a.tres", name, most_lost=0.02)


@pytest.mark.parametrize("name", scenes.LEVELS)
def test_real_levels_join_as_ours_do_and_gain_no_ground(shared, tmp_path, name):
    check_mended(scenes.real(shared, name), tmp_path / "a.tres", name)


def test_without_mending_the_simulation_finds_faults(tmp_path):
    scenes.export(scenes.fixtures()["doorway turned"], tmp_path / "a.tres", cell_size=0.001)
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), 0.25)[1] > 0


@pytest.mark.parametrize("seed", range(6))
def test_a_door_that_barely_fits_stays_open(tmp_path, seed):
    mesh = scenes.bake(cases.doorway(0.61 + 0.01 * (seed % 3)), Placement.random(seed))
    assert len([area for area in mesh.stats().island_areas if area > 5]) == 1
    check_mended(mesh, tmp_path / "a.tres", seed)


def test_where_mending_cannot_help_the_setting_is_named_and_works(tmp_path):
    mesh = scenes.bake(cases.doorway(0.7), Placement(20, scale=0.1), agent=nb.Agent(0.03, 0.18, 0.04))
    (note,) = scenes.export(mesh, tmp_path / "a.tres")
    scale = float(re.search(r"navigation/3d/merge_rasterizer_cell_scale to ([\d.]+\d)", note)[1])
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), 0.25)[1] > 0
    islands, dropped = join_by_cells(*read_tres(tmp_path / "a.tres"), 0.25 * scale)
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
    theirs = join_by_cells(vertices, polygons, 0.025)[0]
    assert len(set(zip(mesh.islands_at(middles), theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands
    assert mesh.agent == nb.Agent(0.5, 1.5, 0.25, 45)
