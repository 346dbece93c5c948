"""`nb.diff`, against areas that follow from the geometry."""

import importlib
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.scene import obj_text, soup_level, triangles
from fixtures.shapes import box, plane
from tests.needs import need

PERSON = nb.Agent(0.3, 1.8, 0.4)
FLOOR = {"Floor": plane((0, 20), 0, (0, 20))}


@pytest.fixture(params=[Placement.random(3), Placement(20, (5e5, 0, 5e6))], ids=["turned", "far"])
def placement(request):
    return request.param


def baked(scene, placement=Placement(), agent=PERSON, **keywords):  # noqa: B008
    return nb.bake(soup_level(placement.to_world(triangles(scene))), agent, **keywords)


def slab(x, y, z):
    return nb.NavMesh.from_polygons([(x[0], y, z[0]), (x[1], y, z[0]), (x[1], y, z[1]), (x[0], y, z[1])], [range(4)])


def kinds(change):
    return [island.kind for island in change.islands]


def test_other_triangles_are_no_change(placement):
    level = soup_level(placement.to_world(triangles(cases.bridge())))
    finer = nb.Level(*trimesh.remesh.subdivide(level.vertices, level.faces))
    change = nb.diff(nb.bake(level, PERSON), nb.bake(finer, PERSON))
    assert (change.changed, change.drift, change.source_changed, change.lines()) == (False, 0, True, [])


def test_a_sliver_is_no_change_but_a_strip_is():
    old = baked(FLOOR)
    assert not nb.diff(old, baked({"Floor": plane((0, 20.01), 0, (0, 20))})).changed
    wider = baked({"Floor": plane((0, 20.05), 0, (0, 20))})
    assert nb.diff(old, wider).gained == pytest.approx(0.05 * 19.4, rel=0.01)
    assert not nb.diff(old, wider, min_width=0.06).changed


def test_a_deck_is_not_the_road_below_it(placement):
    road, both = baked(FLOOR, placement), baked(cases.balcony(solid=False), placement)
    change = nb.diff(both, road)
    [region] = change.lost_regions
    assert (change.gained, change.lost, kinds(change)) == (0, pytest.approx(5.4**2, rel=0.01), ["vanished"])
    assert placement.to_scene(region.at) == pytest.approx((10, 3, 10), abs=2.7)
    assert region.triangles[..., 1] == pytest.approx(placement.shift[1] + 3)
    assert kinds(nb.diff(road, both)) == ["appeared"]


def test_regions_over_each_other_stay_apart():
    change = nb.diff(baked(cases.bridge()), baked(cases.bridge() | {"Post": box((15, 16), (-1, 9), (7.5, 8.5))}))
    assert sorted(round(region.at[1]) for region in change.lost_regions) == [0, 3]


@pytest.mark.parametrize(("rise", "moved", "islands"), [(0.1, 19.4**2, []), (2, 0, ["vanished", "appeared"])])
def test_a_floor_that_moved_in_height(rise, moved, islands):
    change = nb.diff(baked(FLOOR), baked({"Floor": plane((0, 20), rise, (0, 20))}))
    assert (change.gained, change.lost, change.moved) == pytest.approx((19.4**2, 19.4**2, moved), rel=0.001)
    assert sorted(kinds(change)) == sorted(islands)


def test_a_doorway_that_closes_and_opens(placement):
    agent = nb.Agent(0.5, 1.8, 0.4)
    wide, narrow = (baked(cases.doorway(width), placement, agent) for width in (1.04, 0.98))
    [split], [joined] = nb.diff(wide, narrow).islands, nb.diff(narrow, wide).islands
    assert (split.kind, split.old, split.new, joined.kind, joined.old) == ("split", (0,), (0, 1), "joined", (0, 1))
    assert placement.to_scene(split.at) == pytest.approx((5, 0, 3), abs=0.3)
    assert joined.at == pytest.approx(split.at)


@pytest.mark.parametrize("seed", range(5))
def test_areas_agree_with_an_overlay_in_plan(seed):
    generator, meshes = np.random.default_rng(seed), [baked(FLOOR), baked(FLOOR)]
    for mesh in meshes:
        for x, z, size, yaw in generator.uniform((0, 0, 0.2, 0), (20, 20, 3, 90), (8, 4)):
            mesh.add_obstacle(nb.Box((x, 0, z), (size, 1, 0.5), yaw))
    old, new = (shapely.union_all(shapely.polygons(mesh.triangles()[..., ::2]), grid_size=1e-9) for mesh in meshes)
    change = nb.diff(*meshes)
    assert (change.lost, change.gained) == pytest.approx(((old - new).area, (new - old).area), rel=0.001)
    assert all((old - new).distance(shapely.Point(region.at[::2])) == 0 for region in change.lost_regions)


def test_a_mesh_made_elsewhere_may_float():
    mesh = baked(FLOOR)
    assert not nb.diff(mesh, slab((0.3, 19.7), 0.45, (0.3, 19.7))).changed
    assert nb.diff(slab((0.3, 18.7), 0.45, (0.3, 19.7)), mesh).gained == pytest.approx(19.4, rel=0.001)
    assert nb.diff(mesh, slab((0.3, 19.7), 0.45, (0.3, 19.7)), height_tolerance=0.1).changed
    assert nb.diff(slab((0, 9), 0, (0, 9)), slab((0, 9), 0.1, (0, 9))).lost == pytest.approx(81)


def test_against_recast_only_the_edges_differ(shared, monkeypatch, tmp_path):
    need(shutil.which("g++") and Path("/usr/include/recastnavigation").is_dir(), "g++ and librecast-dev")
    monkeypatch.syspath_prepend(shared / "tools")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    level = soup_level(triangles(cases.bridge()))
    peer = importlib.import_module("recast_peer").RecastMesh(
        level.vertices, level.faces, **vars(PERSON), cell_size=0.15, cell_height=0.2
    )
    (tmp_path / "recast.obj").write_text(obj_text({"Mesh": peer.triangles()}))
    mesh = nb.bake(level, PERSON)
    change = nb.diff(tmp_path / "recast.obj", mesh)
    assert 0 < change.gained < 0.1 * change.new_area
    assert change.gained - change.lost == pytest.approx(change.new_area - change.old_area, abs=0.5)
    assert max(mesh.wall_distance(region.at) for region in change.gained_regions) < 0.5


def test_settings_and_features():
    old, new = baked(FLOOR), baked(FLOOR, agent=nb.Agent(0.3, 1.8, 0.3))
    for mesh, cost in (old, 2), (new, 3):
        mesh.add_area(nb.Cylinder((5, 0, 5), 1, 1), cost, "mud")
        mesh.add_link((1, 0, 1), (9, 0, 9))
    old.add_link((1, 0, 1), (3, 0, 3), name="hop")
    new.add_obstacle(nb.Cylinder((5, 0, 9), 1, 1), enabled=False)
    change = nb.diff(old, new)
    assert (change.changed, change.drift) == (True, 0)
    assert change.lines() == [
        "An unnamed obstacle was added.",
        "The area 'mud' changed: cost was 2, and is 3.",
        "The link 'hop' was removed.",
        "The setting climb was 0.4, and is 0.3.",
    ]


def test_a_mesh_with_no_ground_left():
    full, empty = baked(FLOOR), baked(FLOOR)
    empty.add_obstacle(nb.Box((10, 0, 10), (20, 1, 20)))
    assert (nb.diff(full, empty).drift, kinds(nb.diff(empty, full))) == (pytest.approx(1), ["appeared"])
    assert not nb.diff(empty, empty).changed


@pytest.mark.parametrize("up", ["y", "z"])
def test_grids(up):
    old, new = (nb.NavGrid(np.ones((5, 7), bool), cell_size=2, up=up) for _ in range(2))
    assert not nb.diff(old, new).changed
    assert nb.diff(old, old.to_mesh()).drift == 0
    new.costs[0, 0] = 4
    assert (nb.diff(old, new).changed, nb.diff(old, new).cells) == (True, 1)
    new.walkable[:, 3] = False
    change = nb.diff(old, new)
    assert (change.lost, change.gained, change.cells, kinds(change)) == (pytest.approx(20, rel=1e-3), 0, 6, ["split"])
    assert change.islands[0].at[0] == pytest.approx(6, abs=1)


def test_the_picture_has_the_loss_on_its_left_and_the_gain_on_its_right(tmp_path):
    nb.diff(slab((0, 9), 0, (0, 5)), slab((3, 12), 0, (0, 5))).draw(tmp_path / "diff.png")
    pixels = np.asarray(Image.open(tmp_path / "diff.png").convert("RGB")).astype(int)
    red, green = (np.nonzero(pixels[..., a] - pixels[..., b] > 80)[1] for a, b in ((0, 1), (1, 0)))
    assert np.median(red) < pixels.shape[1] / 3 < 2 * pixels.shape[1] / 3 < np.median(green)
    assert len(red) == pytest.approx(len(green), rel=0.1)


def test_bad_input():
    with pytest.raises(nb.SettingsError, match="min_width is -1"):
        nb.diff(baked(FLOOR), baked(FLOOR), min_width=-1)
    with pytest.raises(nb.FileError, match="None"):
        nb.diff(None, baked(FLOOR))


def test_from_no_ground_there_is_no_drift_to_tell():
    empty, full = (nb.NavGrid(np.full((2, 2), is_open)) for is_open in (False, True))
    assert nb.diff(empty, full).summary() == "4 gained and 0 lost of 0"


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_straight_joins_give_no_warning(shared):
    file = shared / "data/engine/godot_collision_shapes.gltf"
    change = nb.diff(nb.bake(file), nb.bake(nb.load_level(file, collision_only=True)))
    assert change.lost == pytest.approx(2 * 19, abs=0.01)  # The wall and a radius on each side, across the floor.
