"""Geometry comes and goes in a live mesh, and all else carries on."""

import copy
import threading

import numpy as np
import pytest
import trimesh

import navbake as nb
from fixtures.shapes import box, plane
from navbake.baker.live import live_level
from tests.interrupts import interrupts, on_another_thread
from tests.live.worlds import PLANK, gorge, moved, named_level, same_polygons

BEHIND_WALL, WEST, EAST = (2, 0, 5), (15, 0, 5), (40, 0, 5)


@pytest.fixture
def mesh():
    return nb.bake(named_level(gorge()), live=True)


def test_a_plank_bridges_a_gap_while_it_is_there(mesh):
    assert not mesh.reachable(WEST, EAST)
    plank = mesh.add_geometry(PLANK, name="plank")
    path = mesh.find_path(WEST, EAST)
    assert path.plan_length == pytest.approx(25)
    assert (mesh.revision, mesh.geometry["plank"], plank.name) == (1, plank, "plank")
    plank.transform = moved(z=3)
    assert not path.valid
    assert mesh.find_path(WEST, EAST).points[1:-1, 2] == pytest.approx(7.5, abs=0.1)
    plank.enabled = False
    assert not mesh.reachable(WEST, EAST)
    plank.enabled = True
    plank.remove()
    assert (mesh.reachable(WEST, EAST), dict(mesh.geometry)) == (False, {})
    assert path.ground_points[:, 1] == pytest.approx(0, abs=0.01)


def test_a_wall_of_the_level_breaks_for_good(mesh, tmp_path):
    wall = mesh.select_geometry("wall_0*", name="wall")
    assert not mesh.reachable(BEHIND_WALL, WEST)
    wall.remove()
    mesh.save(tmp_path / "a.nav")
    for each in (mesh, nb.load(tmp_path / "a.nav"), copy.deepcopy(mesh)):
        each.add_geometry(nb.Box((5, 0.1, 5), (1, 0.1, 1))).remove()
        assert each.reachable(BEHIND_WALL, WEST)
        assert each.geometry.all() == []


def test_selections_may_overlap(mesh):
    everything, wall = mesh.select_geometry("*"), mesh.select_geometry("Wall*")
    with mesh.changes():
        everything.transform, wall.transform = moved(y=10, turn=180), moved(x=5)
    assert mesh.raycast((-2, 10, -5), (-19, 10, -5)).point[0] == pytest.approx(-13.5, abs=0.01)
    everything.enabled = False
    assert mesh.stats().area == 0


@pytest.mark.parametrize(
    "source",
    [
        nb.Prism([(19, 4), (19, 6), (25, 6), (25, 4)], -1, 0),
        nb.Prism([(18, 1), (26, 1), (26, 9), (18, 9)], -1, 0, holes=[[(21, 6), (23, 6), (23, 8), (21, 8)]]),
        nb.Cylinder((22, -1, 5), 3, 1),
        trimesh.creation.box(bounds=[(19, -1, 4), (25, 0, 6)]),
        named_level({"deck": plane((19, 25), 0, (4, 6))}),
    ],
    ids=["prism", "holes", "cylinder", "trimesh", "level"],
)
def test_every_kind_of_source(mesh, source):
    mesh.add_geometry(source, walkable=False)
    assert not mesh.reachable(WEST, EAST)
    mesh.geometry.all()[0].remove()
    mesh.add_geometry(source)
    assert mesh.find_path(WEST, EAST).plan_length == pytest.approx(25)


def test_a_file_is_placed_by_its_transform_even_mirrored(mesh, tmp_path):
    trimesh.creation.box(bounds=[(0, -1, -1), (6, 0, 1)]).export(tmp_path / "plank.obj")
    mesh.add_geometry(tmp_path / "plank.obj", transform=moved(25, 0, 5) @ np.diag([-1, 1, 1, 1]))
    assert mesh.find_path(WEST, EAST).length == pytest.approx(25)


def test_shapes_are_solids_with_z_up():
    level = named_level({"floor": plane((0, 20), 0, (0, 20))[:, ::-1][..., [0, 2, 1]]}, up="z")
    mesh = nb.bake(level, live=True)
    mesh.add_geometry(nb.Box((10, 10, 2), (3, 3, 2.5), yaw=30))
    assert mesh.closest_point((10, 10, 5)).point[2] == pytest.approx(4.5)
    assert mesh.islands_at([(10, 10, 0)]) < 0


def test_handles_fields_and_crowds_carry_on(mesh):
    mesh.add_area(nb.Box((22, 0, 5), (1, 1, 5)), 3, "planks")
    gate = mesh.add_obstacle(nb.Box((22, 1, 5), (0.2, 1, 5)), enabled=False)
    link = mesh.add_link((22, 0, 5), (22, 0, 5.2), snap=3, enabled=False)
    field, crowd = mesh.flow_field([EAST]), nb.Crowd(mesh)
    crowd.set_targets(crowd.add(WEST), EAST)
    for _ in range(60):
        crowd.step(0.1)
    plank = mesh.add_geometry(PLANK)
    assert mesh.find_path(WEST, EAST).cost == pytest.approx(29)
    assert field.costs([WEST])[0] == pytest.approx(29, rel=0.02)
    for _ in range(200):
        crowd.step(0.1)
    assert crowd.positions[0] == pytest.approx(EAST, abs=0.5)
    gate.enabled = True
    assert not mesh.reachable(WEST, EAST)
    plank.transform = moved(z=2)
    assert not mesh.reachable(WEST, EAST)
    assert link.attached


def test_a_seed_keeps_what_a_plank_reaches():
    mesh = nb.bake(named_level(gorge()), live=True, seeds=[WEST])
    assert mesh.islands_at([EAST]) < 0
    mesh.add_geometry(PLANK)
    assert mesh.reachable(WEST, EAST)
    with pytest.raises(nb.BakeError, match="No seed is on walkable ground"):
        mesh.add_geometry(nb.Box(WEST, (3, 5, 3)), "block")
    assert (mesh.reachable(WEST, EAST), list(mesh.geometry), mesh.revision) == (True, [], 1)


def test_a_block_is_seen_within_and_undone_whole(mesh):
    before = copy.deepcopy(mesh)

    def build_and_fail():
        with mesh.changes():
            mesh.add_geometry(PLANK, "plank")
            mesh.select_geometry("Wall*").remove()
            assert mesh.reachable(BEHIND_WALL, EAST)
            raise ValueError("no")

    with pytest.raises(ValueError, match="no"):
        build_and_fail()
    assert same_polygons(mesh, before)
    assert (mesh.revision, mesh.geometry.all()) == (0, [])


def test_a_mesh_with_no_ground_left_is_saved_and_built_on(mesh, tmp_path):
    mesh.select_geometry("*").remove()
    assert mesh.find_path(WEST, EAST).status == "off_surface"
    mesh.save(tmp_path / "a.nav")
    mesh = nb.load(tmp_path / "a.nav")
    mesh.add_geometry(nb.Box((5000, 0, 0), (5, 1, 5)))
    assert mesh.stats().area == pytest.approx(81, rel=0.01)


def test_only_the_touched_tiles_are_baked(monkeypatch):
    mesh = nb.bake(named_level({"floor": plane((0, 200), 0, (0, 200)), "hut": box((7, 8), (0, 3), (7, 8))}), live=True)
    counts, run_tiles = [], live_level.run_tiles
    monkeypatch.setattr(live_level, "run_tiles", lambda tiles, how: counts.append(len(tiles)) or run_tiles(tiles, how))
    mesh.add_geometry(nb.Box((104, 0.5, 104), (1, 0.5, 1)))
    mesh.select_geometry("hut").remove()
    assert counts == [1, 1]


def test_other_threads_get_answers_while_tiles_bake(mesh, monkeypatch):
    seen, run_tiles = [], live_level.run_tiles

    def look():
        return mesh.reachable(WEST, EAST), mesh.revision, list(mesh.geometry), list(mesh.obstacles)

    monkeypatch.setattr(
        live_level, "run_tiles", lambda *given: seen.append(on_another_thread(look)) or run_tiles(*given)
    )
    with mesh.changes():
        mesh.add_obstacle(nb.Box((30, 1, 1), (1, 1, 1)), "cart")
        mesh.add_geometry(PLANK, "plank")
    assert [*seen, look()] == [(False, 0, [], []), (True, 1, ["plank"], ["cart"])]


def test_threads_build_at_once(mesh):
    crates = [nb.Box((26 + 2 * index, 0.5, 1 + index), (0.5, 0.5, 0.5)) for index in range(8)]
    threads = [threading.Thread(target=mesh.add_geometry, args=[crate]) for crate in crates]
    expected = copy.deepcopy(mesh)
    for thread, crate in zip(threads, crates, strict=True):
        thread.start()
        expected.add_geometry(crate)
        assert mesh.reachable((26, 0, 9), (42, 0, 2))
    for thread in threads:
        thread.join()
    assert same_polygons(mesh, expected)


def test_an_interrupt_leaves_the_plank_as_its_handle_says(mesh):
    plank = mesh.add_geometry(PLANK)
    plank.enabled = False
    for _ in interrupts(lambda: setattr(plank, "enabled", True), 41):
        assert on_another_thread(lambda: mesh.reachable(WEST, EAST)) == plank.enabled
        plank.enabled = False
        assert not mesh.reachable(WEST, EAST)


def test_errors_name_their_cause(mesh):
    still = nb.bake(named_level(gorge()))
    assert still.geometry.all() == []
    for call in (lambda: still.add_geometry(PLANK), lambda: still.select_geometry("Wall*")):
        with pytest.raises(nb.SettingsError, match="live=True"):
            call()
    with pytest.raises(nb.SettingsError, match=r"'Wal_07' matches nothing.*'Wall_07'"):
        mesh.select_geometry("Wal_07")
    with pytest.raises(nb.SettingsError, match="4 by 4"):
        mesh.add_geometry(PLANK, transform=np.eye(3))
    with pytest.raises(nb.SettingsError, match="transpose"):
        mesh.add_geometry(PLANK, transform=moved(x=3).T)
    with pytest.raises(nb.BakeError, match="from the origin"):
        mesh.add_geometry(PLANK, transform=moved(x=1e12))
    mesh.add_geometry(PLANK, "plank")
    with pytest.raises(nb.QueryError, match="is geometry"):
        mesh.find_path(WEST, EAST, avoid="plank")
    assert mesh.revision == 1
