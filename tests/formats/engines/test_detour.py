"""Detour's limits, areas and links, as real Detour sees them; and real Recast bakes, imported."""

import struct
import warnings

import numpy as np
import pytest

import navbake as nb
from fixtures.shapes import strip
from navbake.formats.engines.detour import structs
from navbake.formats.engines.detour.unpack import unpack
from tests.formats.engines import scenes
from tests.formats.engines.expected import check_answers, seeded_pairs, y_up
from tests.meshes import lifted, mesh_of, rectangle


def agreed(consumers, mesh, path, pairs, consumer="detour"):
    answers = consumers.ask(consumer, {path: y_up(pairs, mesh.up)})[0]
    check_answers(mesh, pairs, answers, path.name, tolerance=2e-3)
    return answers


def pads(count, gap=6):
    """Square islands in a row, and the middle of each."""
    squares = [rectangle(gap * number, 0, gap * number + 4, 4) for number in range(count)]
    return mesh_of(squares), np.mean(squares, axis=1)


def all_pairs(points):
    return np.array([(a, b) for a in points for b in points])


@pytest.mark.parametrize("waves", [0, 0.01])
def test_a_polygon_with_hundreds_of_corners(consumers, tmp_path, waves):
    angles = np.arange(260) * 2 * np.pi / 260
    mesh = mesh_of([np.column_stack([20 * np.cos(angles), waves * np.sin(3 * angles), 20 * np.sin(angles)])])
    mesh.export(tmp_path / "a.navmesh")
    assert agreed(consumers, mesh, tmp_path / "a.navmesh", seeded_pairs(mesh, 50)).reached.all()


def test_a_polygon_with_more_detail_triangles_than_detour_can_index(consumers, tmp_path):
    heights = np.random.default_rng(0).uniform(0, 0.1, (25, 25))
    rows = [np.column_stack([np.arange(25) / 3, row, np.full(25, z / 3)]) for z, row in enumerate(heights)]
    mesh = scenes.bake({"rough": np.concatenate(list(map(strip, rows, rows[1:])))})
    assert len(mesh.triangles()) > 255 * len(mesh.polygons)
    mesh.export(tmp_path / "a.navmesh")
    agreed(consumers, mesh, tmp_path / "a.navmesh", seeded_pairs(mesh, 200))


def test_a_mesh_too_large_for_one_tile_is_tiled(consumers, tmp_path, monkeypatch):
    monkeypatch.setattr(structs, "MAX_POLYGONS", 30)
    mesh = scenes.fixtures()["spiral turned"]
    mesh.export(tmp_path / "a.navmesh")
    tiles = unpack((tmp_path / "a.navmesh").read_bytes()).tiles
    assert len(tiles) > 1
    assert max(len(tile.polygons) for tile in tiles) <= 30
    agreed(consumers, mesh, tmp_path / "a.navmesh", seeded_pairs(mesh, 60))


def test_tiles_that_references_cannot_number_are_refused(tmp_path, monkeypatch):
    mesh = mesh_of([rectangle(0, 0, 9, 9)])
    with pytest.raises(nb.FileError, match=r"too many. Use a larger --tile-size"):
        mesh.export(tmp_path / "a.navmesh", tile_size=1e-3)
    monkeypatch.setattr(structs, "REFERENCE_BITS", 4)
    with pytest.raises(nb.FileError, match=r"25 tiles.*more than its 4 bits"):
        mesh.export(tmp_path / "a.navmesh", tile_size=2)


def test_a_passage_too_narrow_for_a_tile_border_is_kept_off_it_or_named(consumers, tmp_path):
    def funnel(x, wide, narrow_x):
        return lifted(np.array([(x, -wide), (narrow_x, -0.005), (narrow_x, 0.005), (x, wide)]))

    mesh = mesh_of([funnel(0, 2, 3.5), rectangle(3.5, -0.005, 4.5, 0.005), funnel(7, 2, 4.5)])
    mesh.export(tmp_path / "a.navmesh", tile_size=4)
    assert agreed(consumers, mesh, tmp_path / "a.navmesh", seeded_pairs(mesh, 30)).reached.all()
    with pytest.warns(nb.NavbakeWarning, match="only by edges over 0.02 long"):
        mesh.export(tmp_path / "a.navmesh", tile_size=0.6)


@pytest.mark.parametrize("consumer", ["detour", "recast_navigation"])
def test_links_one_way_two_way_and_switched_off(consumers, tmp_path, consumer):
    mesh, middles = pads(5)
    mesh.add_link(middles[0], middles[1] + (0, 0.3, 0), bidirectional=False, name="drop")
    mesh.add_link(middles[2] - (2.2, 0, 0), middles[1])
    mesh.add_link(middles[2], middles[3], enabled=False)
    mesh.add_link(middles[4], middles[3], bidirectional=False)
    for tile_size in (None, 7):
        mesh.export(tmp_path / "a.navmesh", tile_size=tile_size)
        assert agreed(consumers, mesh, tmp_path / "a.navmesh", all_pairs(middles), consumer).reached.sum() == 10


def test_links_that_detour_cannot_hold_are_named(consumers, tmp_path):
    mesh, middles = pads(2, gap=50)
    mesh.add_link(*middles, name="zip line")
    with pytest.warns(nb.NavbakeWarning):
        mesh.add_link(middles[0], (20, 0, 0), name="plank")
    loose, long = scenes.export(mesh, tmp_path / "a.navmesh", tile_size=8)
    assert "'plank'" in loose
    assert "'zip line'. They need a --tile-size of 50 " in long
    for tile_size in (None, 50):
        assert scenes.export(mesh, tmp_path / "a.navmesh", tile_size=tile_size) == [loose]
        assert agreed(consumers, mesh, tmp_path / "a.navmesh", all_pairs(middles)).reached.all()


def test_area_ids_are_those_of_the_table(consumers, tmp_path):
    mesh = mesh_of([rectangle(0, 0, 12, 4)])
    mesh.add_area(nb.Box((4, 0, 2), (2, 1, 3)), 3, "mud")
    mesh.add_area(nb.Box((6, 0, 2), (1, 1, 3)), 0.5, "road")
    mesh.add_area(nb.Box((10, 0, 2), (1, 1, 3)), 9, "flood", enabled=False)
    mesh.add_link((1, 0, 1), (11, 0, 1), cost=2, name="ferry")
    table = mesh.export(tmp_path / "a.navmesh").areas
    assert [(row["id"], *row["names"], row["cost"]) for row in table] == [
        (1, "mud", 3),
        (2, "road", 0.5),
        (3, "ferry", 2),
    ]
    points = np.array([(x, 0, 2) for x in (1, 3, 5.5, 10)])
    answers = agreed(consumers, mesh, tmp_path / "a.navmesh", np.stack([points] * 2, axis=1))
    assert answers.marks[:, 0].tolist() == [
        0,
        1,
        2,
        0,
    ]
    back = nb.load(tmp_path / "a.navmesh")
    path = back.find_path((0, 0, 2), (12, 0, 2), costs={"area 1": 3, "area 2": 0.5}, avoid={"link 0"})
    assert path.cost == pytest.approx(mesh.find_path((0, 0, 2), (12, 0, 2), avoid={"ferry"}).cost, rel=1e-3)


@pytest.mark.parametrize(("costs", "ids", "named"), [(5, 5, 0), (66, 63, 3)])
def test_more_areas_than_ids(tmp_path, costs, ids, named):
    mesh = mesh_of([rectangle(0, 0, 66, 1)])
    with mesh.changes():
        for number in range(66):
            mesh.add_area(nb.Box((number + 0.5, 0, 0), (0.4, 1, 2)), 2 + number % costs, f"strip {number}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nb.NavbakeWarning)
        exported = mesh.export(tmp_path / "a.navmesh")
    assert [row["id"] for row in exported.areas] == list(range(1, ids + 1))
    assert sum(len(row["names"]) for row in exported.areas) == 66
    assert "".join(exported.notes).count("'strip ") == named


@pytest.mark.parametrize(("baker", "tile_cells"), [("recast", 0), ("recast", 32), ("recast_navigation", 48)])
def test_an_imported_recast_bake_answers_as_detour_does(consumers, shared, tmp_path, baker, tile_cells):
    level, _ = scenes.level(shared, "nav_test.obj")
    path, random = tmp_path / "a.navmesh", np.random.default_rng(0)
    starts = scenes.real(shared, "nav_test.obj").random_points(60)
    ends = scenes.real(shared, "nav_test.obj").closest_points(starts + random.normal(0, 8, starts.shape))
    consumers.bake(baker, level.vertices[level.faces], np.stack([starts, ends], axis=1), path, tile_cells)
    with pytest.warns(nb.NavbakeWarning, match="Detour finds no ground for these links"):
        mesh = nb.load(path)
    assert sum(link.enabled for link in mesh.links.values()) > 10
    assert "join 0" not in mesh.links, "an edge was not joined, and a link stands in for it"
    reached = agreed(consumers, mesh, path, seeded_pairs(mesh, 300)).reached
    assert 20 < reached.sum() < 295

    mesh.save(tmp_path / "a.nav")
    scenes.export(nb.load(tmp_path / "a.nav"), tmp_path / "b.navmesh")
    agreed(consumers, mesh, tmp_path / "b.navmesh", seeded_pairs(mesh, 300))


def test_polygons_with_no_flags_are_left_out(tmp_path):
    mesh, _ = pads(2)
    mesh.export(tmp_path / "a.navmesh")
    content = bytearray((tmp_path / "a.navmesh").read_bytes())
    struct.pack_into("<H", content, 40 + 8 + 100 + 8 * 12 + 28, 0)
    (tmp_path / "a.navmesh").write_bytes(content)
    with pytest.warns(nb.NavbakeWarning, match="have no flags"):
        assert nb.load(tmp_path / "a.navmesh").stats().area == 16


def test_imported_areas_on_rough_ground_have_no_cheap_cracks(shared, tmp_path):
    mesh = nb.bake(*scenes.level(shared, "gdquest_terrain.glb"))
    with mesh.changes():
        for number, point in enumerate(mesh.random_points(12, 3)):
            mesh.add_area(nb.Cylinder(point - (0, 1, 0), 4, 2), 2 + number)
    table = mesh.export(tmp_path / "a.navmesh").areas
    back, costs = nb.load(tmp_path / "a.navmesh"), {f"area {row['id']}": row["cost"] for row in table}
    back.validate()
    pairs = mesh.random_points(400, 1).reshape(2, -1, 3)
    ours, theirs = mesh.find_paths(*pairs), back.find_paths(*pairs, costs=costs)
    assert ours.complete.sum() > 40
    assert theirs.costs[ours.complete] == pytest.approx(ours.costs[ours.complete], rel=0.01)
