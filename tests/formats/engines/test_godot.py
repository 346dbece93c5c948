"""The Godot 4 export, compared with a file that Godot 4 wrote, and with its rule for joining edges."""

import re

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from tests.formats.engines import scenes
from tests.formats.engines.expected import HeightLookup, is_near_step, seeded_pairs, y_up
from tests.formats.engines.godot_simulation import fans, join_by_cells, on_planes, read_tres
from tests.meshes import hills, mesh_of, ring

CELL = 0.25
"""The default cell size of a Godot 4 map."""


def turns(vertices, polygons):
    """How far each corner lies outside the line between its neighbours, if the polygon is clockwise from above."""
    a, b, c = vertices.astype(float)[[(r[i - 2], r[i - 1], r[i]) for r in polygons for i in range(len(r))]].transpose(
        1, 0, 2
    )
    return -np.cross(b - a, c - a)[:, 1] / np.linalg.norm((c - a)[:, ::2], axis=1)


def check_export(mesh, path, name, max_lost=0.01):
    notes = scenes.export(mesh, path)
    assert all("heights are off at" in note for note in notes), name
    vertices, polygons = read_tres(path)
    check_polygons(mesh, vertices, polygons, name, max_lost)
    check_heights(mesh, vertices.astype(float), polygons, notes, name)


def check_polygons(mesh, vertices, polygons, name, max_lost, cells=(CELL, CELL / 10)):
    rounding = 2 * np.spacing(np.abs(vertices).max())
    assert turns(vertices, polygons).min() >= -rounding, f"{name}: a polygon is concave"
    assert turns(vertices, [ring[:3] for ring in polygons]).min() > 0, f"{name}: a polygon has no plane"
    triangles, owners = fans(vertices, polygons)
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 1] / 2
    assert areas.sum() >= (1 - max_lost) * mesh.stats().area, name

    ground = HeightLookup(y_up(mesh.triangles(), mesh.up))
    on_edges = np.concatenate([vertices, ((triangles + np.roll(triangles, 1, axis=1)) / 2).reshape(-1, 3)])
    assert np.abs(ground.rises(on_edges, max(2e-4, rounding))).max() <= 0.5, f"{name}: ground was gained"

    middles = triangles[np.searchsorted(owners, range(len(polygons)))].mean(axis=1)
    middles[:, 1] += ground.rises(middles, max(2e-4, rounding))
    ours = mesh.islands_at(middles if mesh.up == "y" else middles[:, (0, 2, 1)] * (1, -1, 1))
    for cell in cells:
        theirs, dropped = join_by_cells(vertices, polygons, cell)
        assert dropped == 0, name
        assert len(set(zip(ours, theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands, name


def height_error(vertices, polygons, points):
    """The worst at these points of the ground, by Godot's triangles or by its planes."""
    surfaces = fans(vertices, polygons)[0], on_planes(vertices, polygons)
    return max(np.abs(HeightLookup(each).rises(points, 1e-6)).max() for each in surfaces)


def check_heights(mesh, vertices, polygons, notes, name):
    """Open ground is always within `cell_height`. A note excuses only as many vertices as it counts, by its figure."""
    ground, tolerance = HeightLookup(y_up(mesh.triangles(), mesh.up)), mesh.settings.cell_height
    points = y_up(mesh.random_points(300), mesh.up)
    points = points[ground.is_smooth(points, 0.6, tolerance / 2)]
    assert len(points) >= 40, name
    assert height_error(vertices, polygons, points) <= tolerance, f"{name}: open ground is off"

    noted = re.search(r"off at (\d+) points?, by ([\d.]+) at most", "".join(notes))
    count, worst = (int(noted[1]), float(noted[2])) if notes else (0, 0.0)
    assert worst <= 0.51 * CELL, name
    errors = np.abs(ground.rises(vertices[~is_near_step(mesh, vertices, 0.3)], 2e-4))
    assert errors.max() <= max(tolerance, 1.05 * worst), f"{name}: a vertex is off by more than is noted"  # Two digits.
    assert min(count, 1) <= (errors > tolerance).sum() <= count, f"{name}: the note miscounts"


@pytest.mark.parametrize(
    ("broken", "lift", "fault"),
    [("all", 0.02, "open ground is off"), ("worst", 0.02, "more than is noted"), ("next", 0.012, "miscounts")],
)
def test_a_note_does_not_excuse_a_broken_height(tmp_path, broken, lift, fault):
    mesh = scenes.bake(cases.doorway(0.62), Placement.random(1))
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


@pytest.mark.parametrize("seed", [*range(6), 27])
def test_a_door_that_barely_fits_stays_open(tmp_path, seed):
    mesh = scenes.bake(cases.doorway(0.61 + 0.01 * (seed % 3)), Placement.random(seed))
    assert len([area for area in mesh.stats().island_areas if area > 5]) == 1
    check_export(mesh, tmp_path / "a.tres", seed)


def test_where_clashes_remain_the_setting_is_named_and_works(tmp_path):
    mesh = scenes.bake(cases.doorway(0.7), Placement(20, scale=0.02), agent=nb.Agent(0.006, 0.036, 0.008))
    (note,) = scenes.export(mesh, tmp_path / "a.tres")
    scale = float(re.search(r"navigation/3d/merge_rasterizer_cell_scale to ([\d.]+\d)", note)[1])
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), CELL / 10)[1] > 0
    islands, dropped = join_by_cells(*read_tres(tmp_path / "a.tres"), CELL * scale)
    assert (islands.max() + 1, dropped) == (mesh.stats().islands, 0)


def test_a_clash_that_only_old_releases_have_is_no_note(tmp_path):
    mesh = scenes.bake(cases.doorway(0.7), Placement(20, scale=0.1), agent=nb.Agent(0.03, 0.18, 0.04))
    assert not any("join" in note for note in scenes.export(mesh, tmp_path / "a.tres"))
    assert join_by_cells(*read_tres(tmp_path / "a.tres"), CELL)[1] > 0
    check_polygons(mesh, *read_tres(tmp_path / "a.tres"), "tiny", 0.02, [CELL / 10])


def test_flat_ground_takes_no_more_polygons_than_our_own(tmp_path):
    mesh = scenes.fixtures()["pillars turned"]
    mesh.export(tmp_path / "a.tres")
    assert len(read_tres(tmp_path / "a.tres")[1]) <= len(mesh.polygons)


def inner_points(mesh, count):
    """Clear of the corners that may be cut, with Y up."""
    return y_up(seeded_pairs(mesh, count // 2, 0.11).reshape(-1, 3), mesh.up)


@pytest.mark.parametrize("terrain", ["rolling", "undulating.obj"])
def test_height_is_given_up_for_the_search_limit(request, tmp_path, terrain):
    mesh = scenes.rolling(0.5) if terrain == "rolling" else scenes.real(request.getfixturevalue("shared"), terrain)
    (note,) = scenes.export(mesh, tmp_path / "a.tres")
    noted, (vertices, polygons) = float(re.search(r"off by up to ([\d.]+\d)", note)[1]), read_tres(tmp_path / "a.tres")
    assert len(polygons) <= 4096
    check_polygons(mesh, vertices, polygons, terrain, 0.002)
    assert noted / 2 < height_error(vertices, polygons, inner_points(mesh, 4000)) <= noted <= 0.1


def test_exact_keeps_the_heights_and_names_the_setting(tmp_path):
    mesh = scenes.rolling(0.5)
    (note,) = scenes.export(mesh, tmp_path / "a.tres", exact=True)
    vertices, polygons = read_tres(tmp_path / "a.tres")
    assert re.match(f"{len(polygons):,} polygons are connected.*path_search_max_polygons", note)
    check_polygons(mesh, vertices, polygons, "exact", 1e-4, [CELL / 10])
    assert height_error(vertices, polygons, inner_points(mesh, 4000)) <= mesh.settings.cell_height


def test_ground_too_rough_for_the_limit_names_the_setting(tmp_path, monkeypatch):
    monkeypatch.setattr("navbake.formats.engines.godot.write.SEARCH_LIMIT", 20)
    mesh = mesh_of(hills(np.random.default_rng(0), size=8))
    assert "path_search_max_polygons" in scenes.export(mesh, tmp_path / "a.tres")[1]
    assert height_error(*read_tres(tmp_path / "a.tres"), inner_points(mesh, 1000)) <= 0.1


def test_islands_within_the_limit_keep_their_heights(tmp_path, monkeypatch):
    monkeypatch.setattr("navbake.formats.engines.godot.write.SEARCH_LIMIT", 200)
    large, small = (np.array(hills(np.random.default_rng(0), size=size)) * (1, 0.1, 1) for size in (16, 4))
    mesh = mesh_of([*large, *(small + np.array([40, 0, 0]))])
    scenes.export(mesh, tmp_path / "a.tres")
    points, exported = inner_points(mesh, 2000), read_tres(tmp_path / "a.tres")
    assert height_error(*exported, points[points[:, 0] > 30]) <= 0.01 < height_error(*exported, points)


def test_the_file_has_the_form_of_one_that_godot_wrote(shared, tmp_path):
    real, ours = shared / "data" / "engine" / "navmesh_sponza.tres", tmp_path / "a.tres"
    mesh_of(ring(), nb.Agent(0.4, 1.7, 0.3, 40)).export(ours)

    def form(path):
        text = re.sub(r' uid="[^"]*"|resource_name.*\n|(cell|agent)_.*\n', "", path.read_text())
        text = re.sub(r"-?\d+(\.\d+)?(?=[,)])", "N", text)
        return re.sub(r"(PackedInt32Array\(N\), )+", "", re.sub(r"(N, )+", "", text))

    assert form(ours) == form(real)
    for path in (real, ours):
        assert turns(*read_tres(path)).min() >= 0
    settings = "cell_size = 0.25\ncell_height = 0.25\nagent_height = 1.7\nagent_radius = 0.4\nagent_max_climb = 0.3\n"
    assert ours.read_text().endswith(settings + "agent_max_slope = 40.0\n")


def test_import_of_a_file_that_godot_wrote(shared):
    path = shared / "data" / "engine" / "navmesh_sponza.tres"
    mesh, (vertices, polygons) = nb.load(path), read_tres(path)
    middles = fans(vertices, polygons)[0].mean(axis=1)
    assert np.abs(mesh.closest_points(middles) - middles).max() < 1e-3
    theirs = join_by_cells(vertices, polygons, CELL / 10)[0]
    assert len(set(zip(mesh.islands_at(middles), theirs, strict=True))) == theirs.max() + 1 == mesh.stats().islands
    assert mesh.agent == nb.Agent(0.5, 1.5, 0.25, 45)
