"""Generated links are saved and cached, follow obstacles and live ground, and cross chunks."""

import pickle

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import obj_text, soup_level, triangles
from fixtures.shapes import box, plane, profile
from navbake.formats.nav.mesh import read_nav, write_nav
from navbake.polymesh.jumps.finder import JumpFinder
from tests.interrupts import interrupts
from tests.jumps.scenes import AGENT, EAST, JUMPS, WEST, Jumping, chasm, clutter, ledge, links_of, slot, touches
from tests.live.worlds import moved, named_level, placed

TILE = 128 * AGENT.radius / 2
ROOF = {"roof": box((-9, -7), (0, 6), (-1, 1))}


def bake(scene, **options):
    return nb.bake(named_level(scene), AGENT, jumps=JUMPS, **options)


def assert_same_costs(mesh, expected, slack):
    points = expected.random_points(60, seed=1)
    with pytest.MonkeyPatch.context() as patch:  # Landmarks come part-way through a batch, and move costs by 1e-6.
        patch.setattr("navbake.polymesh.search.lazy_table._EXCESS_PER_CORNER", np.inf)
        costs, wanted = (each.distances(points[:12], points) for each in (mesh, expected))
    assert np.array_equal(np.isfinite(costs), np.isfinite(wanted))
    assert costs == pytest.approx(wanted, abs=slack)


@pytest.fixture(scope="module")
def whole():
    return bake(clutter(2), live=True)


def test_the_order_of_triangles_and_the_threads_do_not_matter(whole):
    soup = np.random.default_rng(0).permutation(triangles(clutter(2)))
    assert links_of(
        nb.bake(soup_level(np.roll(soup, 1, axis=1)), AGENT, jumps=JUMPS, workers=3, live=True)
    ) == links_of(whole)


def test_they_are_saved_and_pickled(whole, tmp_path):
    whole.save(tmp_path / "a.nav")
    for copy in (nb.load(tmp_path / "a.nav"), pickle.loads(pickle.dumps(whole))):
        assert (links_of(copy), copy.settings.jumps) == (links_of(whole), JUMPS)
        assert_same_costs(copy, whole, 1e-9)
    link = whole.links.all()[0]
    assert np.array_equal(pickle.loads(pickle.dumps(link)).segments, link.segments)


@pytest.mark.parametrize(("field", "value"), [("kind", 3), ("arc", -1), ("corners", np.nan), ("corners", 0)])
def test_a_file_with_an_impossible_link_is_refused(field, value, tmp_path):
    Jumping(ledge(3)).mesh.save(tmp_path / "a.nav")
    contents = read_nav(tmp_path / "a.nav")
    for tile in contents.outlines.values():
        tile.jumps[field] = value
    write_nav(tmp_path / "a.nav", contents)
    with pytest.raises(nb.FileError, match="generated link"):
        nb.load(tmp_path / "a.nav")


def test_they_are_cached_by_tile(tmp_path, monkeypatch):
    scene = {f"{name}{x}": shape + np.array([x, 0, 0]) for x in (0, 80) for name, shape in chasm(2).items()}
    calls, links_from = [], JumpFinder.links_from
    monkeypatch.setattr(JumpFinder, "links_from", lambda *arguments: calls.append(1) or links_from(*arguments))
    first, tiles = links_of(bake(scene, tile_cache=tmp_path)), len(calls)
    assert links_of(bake(scene, tile_cache=tmp_path)) == first
    assert len(calls) == tiles
    scene["screen"] = box((1, 1.1), (-5, 9), (-9, 9))
    edited = links_of(bake(scene, tile_cache=tmp_path))
    assert tiles < len(calls) < 2 * tiles
    assert edited == links_of(bake(scene)) != first
    assert not nb.bake(named_level(scene), AGENT, jumps=nb.Jumps(gap=1), tile_cache=tmp_path).links.all()


def test_a_generated_link_can_only_be_read():
    link = Jumping(ledge(3)).mesh.links.all()[0]
    for change in (link.remove, lambda: setattr(link, "enabled", False)):
        with pytest.raises(nb.SettingsError, match="avoid="):
            change()


def test_tags_ban_them_and_price_them():
    baked = Jumping(chasm(2))
    assert baked.moves(WEST, EAST, avoid={"jump"}) is None
    assert baked.path(WEST, EAST, costs={"jump": 2}).cost == pytest.approx(9 + 2.6, abs=0.01)


def test_an_obstacle_shuts_the_part_of_a_link_that_it_is_in_the_way_of():
    baked = Jumping(chasm(2))
    mesh, path = baked.mesh, baked.path(WEST, EAST)
    crate = mesh.add_obstacle(nb.Box((1, 1, 0), (0.1, 0.1, 1)))
    (feet,) = baked.path(WEST, EAST).trajectories.values()
    assert np.abs(feet[:, 2]) == pytest.approx(1 + AGENT.radius, abs=0.01)
    assert not path.valid
    crate.shape = nb.Box((1, 1, 0), (0.1, 0.1, 5))
    assert not mesh.reachable(WEST, EAST)
    assert not any(link.attached for link in mesh.links.all())
    crate.shape = nb.Box((1, 3, 0), (0.1, 0.1, 5))
    assert mesh.reachable(WEST, EAST)
    crate.shape = nb.Cylinder((1, -1, 0), 0.3, 3)
    assert baked.path(WEST, EAST).plan_length > 9.01
    crate.enabled = False
    assert baked.path(WEST, EAST).plan_length == pytest.approx(9)
    assert path.valid


def test_moving_obstacles_leave_no_trace(whole, tmp_path):
    mesh, random = pickle.loads(pickle.dumps(whole)), np.random.default_rng(0)
    obstacles = [mesh.add_obstacle(nb.Cylinder((0, 0, 0), 1, 1)) for _ in range(6)]
    for obstacle in obstacles * 3:
        obstacle.shape = nb.Box(random.uniform((-12, 0, -12), (12, 4, 12)), random.uniform(0.2, 3, 3), 40)
    mesh.save(tmp_path / "a.nav")
    loaded = nb.load(tmp_path / "a.nav")
    assert [link.attached for link in mesh.links.all()] == [link.attached for link in loaded.links.all()]
    assert not all(link.attached for link in mesh.links.all())
    assert_same_costs(mesh, loaded, 1e-6)


def test_a_change_is_all_or_nothing():
    mesh = Jumping(chasm(2)).mesh
    gate = mesh.add_obstacle(nb.Box((1, 1, 0), (0.1, 0.1, 5)), enabled=False)
    for _ in interrupts(lambda: setattr(gate, "enabled", not gate.enabled), step=7):
        assert mesh.reachable(WEST, EAST) != gate.enabled


@pytest.mark.parametrize("live", [False, True])
def test_seeds_follow_them(live, tmp_path):
    scene = ledge(3) | ROOF | {"perch": box((-8, -6), (2.9, 3), (2, 4))}
    mesh = bake(scene, seeds=[WEST], live=live)
    assert (mesh.stats().islands, links_of(mesh)) == (2, links_of(bake(ledge(3), live=live)))
    assert len(bake(scene, live=live).links.all()) > len(mesh.links.all())
    assert bake(scene, seeds=[(6, -3, 0)], live=live).links.all() == []
    if live:
        mesh.save(tmp_path / "a.nav")
        mesh = nb.load(tmp_path / "a.nav")
        steps = {"a": box((-5, -4), (0, 1), (0, 1)), "b": box((-5, -4), (0, 2), (2, 3))}
        mesh.add_geometry(named_level(steps))
        assert links_of(mesh) == links_of(bake(scene | steps, seeds=[WEST], live=True))
        assert mesh.reachable(WEST, (-7, 3, 3))


def test_a_changed_live_mesh_has_the_links_of_a_fresh_bake(whole):
    mesh, scene, random = pickle.loads(pickle.dumps(whole)), clutter(2), np.random.default_rng(1)
    for index in random.permutation(45)[:4]:
        name, matrix = f"box{index}", moved(*random.uniform((-9, -1, -9), (9, 1, 9)))
        before, mesh.select_geometry(name).transform = links_of(mesh), matrix
        scene[name] = placed(scene[name], matrix)
        expected = bake(scene, live=True)
        assert links_of(mesh) == links_of(expected) != before
    assert_same_costs(mesh, expected, 1e-6)


@pytest.mark.parametrize("in_chunks", [False, True])
def test_geometry_in_the_air_of_another_tile_shuts_a_link(in_chunks, tmp_path):
    shift = np.array([TILE / 2 - 0.2, 0, 0])
    scene = {name: shape + shift for name, shape in chasm(2.4).items()}
    if in_chunks:
        nb.bake_chunks(named_level(scene), AGENT, tmp_path, TILE, jumps=JUMPS, live=True)
    mesh = nb.load(tmp_path) if in_chunks else bake(scene, live=True)
    before, screen = links_of(mesh), mesh.add_geometry(nb.Box(shift + np.array([2, 0, 0]), (0.02, 9, 9)))
    assert before
    assert links_of(mesh) == []
    screen.remove()
    assert links_of(mesh) == before
    assert mesh.reachable(WEST + shift, EAST + shift)
    mesh.select_geometry("east").enabled = False
    assert links_of(mesh) == []


@pytest.mark.parametrize("options", [{}, {"seeds": [(16, 0, 16)]}, {"min_island_area": 3}])
def test_chunks_have_the_links_of_one_bake(options, tmp_path):
    nb.bake_chunks(named_level(clutter(2)), AGENT, tmp_path, TILE, jumps=JUMPS, **options)
    world, expected = nb.load(tmp_path), bake(clutter(2), **options)
    assert links_of(world) == links_of(expected)
    assert_same_costs(world, expected, 2e-3)  # Links in another order steer the search a little differently.


def test_a_link_between_chunks_of_many_files_waits_for_both(tmp_path):
    shift = np.array([TILE / 2 - 1, 0, 0])
    for name, shape in chasm(2).items():
        (tmp_path / f"{name}.obj").write_text(obj_text({name: shape + shift}))
    files = nb.bake_chunks(sorted(tmp_path.iterdir()), AGENT, tmp_path / "world", TILE, jumps=JUMPS)
    world = nb.load(tmp_path / "world", stream=True)
    world.keep_loaded([WEST + shift], 1)
    assert [link.attached for link in world.links.all()] == [False]
    world.keep_loaded([WEST + shift, EAST + shift], 1)
    for each in (world, nb.merge(map(nb.load, files))):
        assert each.reachable(WEST + shift, EAST + shift)
        assert each.reachable(EAST + shift, WEST + shift)


def test_merged_bakes_have_the_links_across_their_seam():
    halves = [bake(chasm(2), bounds=[(low, -9, -9), (high, 9, 9)]) for low, high in ((-9, 1), (1, 9))]
    assert [half.links.all() for half in halves] == [[], []]
    assert_same_costs(nb.merge(halves), bake(chasm(2)), 1e-3)
    parts = [bake(clutter(2), bounds=[(low, -9, -20), (high, 9, 20)]) for low, high in ((-20, -3), (-3, 4), (4, 20))]
    assert_same_costs(nb.merge([nb.merge(parts[:2]), parts[2]]), bake(clutter(2)), 2.5)


@pytest.mark.parametrize("placement", [Placement(), Placement.random(0)])
def test_a_link_knows_the_widest_body_that_it_fits(placement):
    baked = Jumping(slot(1.4), placement, max_radius=1.0)
    assert max(link.max_radius for link in baked.mesh.links.all()) == pytest.approx(0.7, abs=0.015)
    assert baked.moves(WEST, EAST, radius=0.68) == ["jump"]
    assert baked.moves(WEST, EAST, radius=0.72) is None
    assert baked.mesh.widest_path(*placement.to_world([WEST, EAST])).max_radius == pytest.approx(0.7, abs=0.02)


def test_a_wide_body_drops_clear_of_the_ledge():
    scene = {"deck": box((-5, 0), (2.8, 3), (-4, 4)), "floor": plane((-9, 9), 0, (-9, 9))}
    baked = Jumping(scene, Placement(30), max_radius=1.0)
    assert baked.moves((-3, 3, 0), EAST, radius=1.0) == ["drop"]


def test_a_wide_body_lands_on_a_slope():
    scene = {"deck": box((-5, 0), (-9, 0), (-4, 4)), "ramp": profile([(0, -3), (9, 0)], (-4, 4))}
    assert Jumping(scene, Placement(30), nb.Jumps(drop=4), max_radius=1.0).moves(WEST, (6, -1, 0), radius=1) == ["drop"]


def test_no_link_that_a_wide_body_takes_in_clutter_touches_it():
    baked = Jumping(clutter(1), max_radius=0.7)
    ends = np.array([link.trajectory()[[0, -1]] for link in baked.mesh.links.all()])
    starts, goals = (baked.mesh.closest_points(each, radius=0.6) for each in ends.transpose(1, 0, 2))
    taken = [feet for path in baked.mesh.find_paths(starts, goals, radius=0.6) for feet in path.trajectories.values()]
    assert len(taken) > 50
    assert not any(touches(baked.triangles, feet, AGENT, 0.6) for feet in taken)
