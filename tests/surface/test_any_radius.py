"""One bake for many bodies: `max_radius`, `widest_path` and `crouch_height`."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import navbake as nb
from fixtures.cases import doorway, lintel
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles
from fixtures.shapes import box, plane
from navbake.surface.backend import backend_of
from tests.surface.scenes import floor

RAT = nb.Agent(radius=0.2, height=1.8, climb=0.4)
WEST, EAST = (4, 0, 3), (16, 0, 3)
DOORS = {3: 0.8, 9: 1.6, 16: 2.6}
"""The width of each, by its z."""


def hall():
    """Two rooms of 10 by 20, with three doors in the wall between them."""
    ends = [0, *(z + side * width / 2 for z, width in DOORS.items() for side in (-1, 1)), 20]
    walls = [box((9.8, 10.2), (0, 3), span) for span in zip(ends[::2], ends[1::2], strict=True)]
    return soup_level(np.concatenate([plane((0, 20), 0, (0, 20)), *walls]))


@pytest.fixture
def mesh():
    return nb.bake(hall(), RAT, max_radius=1.5)


def door_of(points):
    z = np.interp(10, points[:, 0], points[:, 2])
    return min(DOORS, key=lambda door: abs(door - z))


@pytest.mark.parametrize(("radius", "door"), [(0.1, 3), (0.37, 3), (0.41, 9), (0.75, 9), (0.81, 16), (1.2, 16)])
def test_every_query_agrees_with_a_bake_for_the_radius(mesh, radius, door):
    own = nb.bake(hall(), nb.Agent(max(radius, RAT.radius), RAT.height, RAT.climb))
    for each in mesh, own:
        each.add_obstacle(nb.Cylinder((14, 0, 10), 0.7, 2))
    assert door_of(mesh.find_path(WEST, EAST, radius=radius).points) == door
    starts = own.random_points(40, reachable_from=WEST)
    starts = starts[own.wall_distances(starts) > 0.06]
    ends = starts[::-1]
    near = {"rel": 0.02, "abs": 0.05}
    lengths = own.find_paths(starts, ends).costs
    assert mesh.find_paths(starts, ends, radius=radius).costs == pytest.approx(lengths, **near)
    assert mesh.distances(starts, ends, radius=radius).diagonal() == pytest.approx(lengths, **near)
    assert mesh.flow_field(EAST, radius=radius).costs(starts) == pytest.approx(
        own.flow_field(EAST).costs(starts), **near
    )
    assert mesh.wall_distances(starts, radius=radius) == pytest.approx(own.wall_distances(starts), **near)
    assert mesh.raycast(WEST, (-9, 0, 3), radius=radius).point[0] == pytest.approx(own.agent.radius, abs=1e-3)
    assert mesh.slide(WEST, (-9, 0, 5), radius=radius) == pytest.approx(own.slide(WEST, (-9, 0, 5)), abs=1e-3)
    drawn = mesh.random_points(200, island=0, radius=radius)
    assert np.abs(own.closest_points(drawn) - drawn).max() < 0.04 * own.agent.radius


@pytest.mark.parametrize("seed", range(4))
def test_a_gap_six_percent_wider_is_open_and_a_narrower_one_is_not(seed):
    placement = Placement.random(seed)
    mesh = nb.bake(soup_level(placement.to_world(triangles(doorway(1.5)))), RAT, max_radius=1)
    ends = placement.to_world(np.array([(2, 0, 3), (8, 0, 3)], float))
    assert mesh.reachable(*ends, radius=0.75 / 1.06)
    assert not mesh.reachable(*ends, radius=0.7501)
    assert 0.75 / 1.06 < mesh.widest_path(*ends).max_radius <= 0.75


@pytest.mark.parametrize(("tread", "radius"), [(0.05, 0.3), (0.05, 0.5), (0.1, 0.7), (0.1, 0.9), (0.3, 1.4)])
def test_steep_stairs_are_a_ladder_to_a_wide_body_as_in_its_own_bake(tread, radius):
    steps = [box((5 + tread * step, 12), (0.35 * step, 0.35 * step + 0.35), (0, 6)) for step in range(4)]
    placement = Placement.random(1)
    level = soup_level(placement.to_world(np.concatenate([plane((0, 12), 0, (0, 6)), *steps])))
    mesh, own = nb.bake(level, RAT, max_radius=1.5), nb.bake(level, nb.Agent(radius, RAT.height, RAT.climb))
    ends = placement.to_world(np.array([(2, 0, 3), (9, 1.4, 3)]))
    assert mesh.reachable(*ends)
    assert mesh.reachable(*ends, radius=radius) == own.reachable(*ends) == (tread > radius / 8)
    assert mesh.find_path(*ends, radius=radius).plan_length == pytest.approx(own.find_path(*ends).plan_length, abs=0.11)


def test_radii_share_obstacles_areas_and_links(mesh):
    path, field = mesh.find_path(WEST, EAST, radius=0.6), mesh.flow_field(EAST, radius=0.6)
    crate = mesh.add_obstacle(nb.Box((10, 0, 8.3), (0.3, 1, 0.5)))  # It leaves 1.0 of the middle door.
    assert not path.valid
    assert [door_of(mesh.find_path(WEST, EAST, radius=radius).points) for radius in (0.45, 0.6)] == [9, 16]
    assert field.costs(WEST) == pytest.approx(mesh.find_path(WEST, EAST, radius=0.6).cost, rel=0.01)
    mesh.add_area(nb.Box((10, 0, 16), (0.5, 1, 3)), name="gate")
    assert not mesh.reachable(WEST, EAST, radius=0.6, avoid={"gate"})
    link = mesh.add_link((8, 0, 5), (12, 0, 5))
    assert list(mesh.find_path(WEST, EAST, radius=0.6).links.values()) == [link]
    link.remove()
    crate.remove()
    assert path.valid
    assert mesh.find_path(WEST, EAST, radius=0.6).points == pytest.approx(path.points)


def test_radii_follow_a_live_mesh():
    mesh = nb.bake(hall(), RAT, max_radius=1.5, live=True)
    path, field = mesh.find_path(WEST, EAST, radius=0.6), mesh.flow_field(EAST, radius=0.6)
    post = mesh.add_geometry(nb.Box((10, 1, 8.3), (0.3, 1, 0.5)))
    assert not path.valid
    assert [door_of(mesh.find_path(WEST, EAST, radius=radius).points) for radius in (0.45, 0.6)] == [9, 16]
    assert field.costs(WEST) == pytest.approx(mesh.find_path(WEST, EAST, radius=0.6).cost, rel=0.01)
    post.remove()
    assert mesh.find_path(WEST, EAST, radius=0.6).cost == pytest.approx(path.cost)
    mesh.add_geometry(soup_level(plane((20, 26), 0, (0, 6))))
    assert mesh.widest_path(EAST, (23, 0, 3)).max_radius == 1.5
    assert mesh.reachable(WEST, (25, 0, 3), radius=0.6, snap=0.1)


def test_polygons_and_islands_are_those_of_the_mesh(mesh):
    hit = mesh.closest_point((0, 0, 5), radius=1.4)
    assert hit.point[0] == pytest.approx(1.4, abs=1e-3)
    assert (hit.polygon, hit.island) == (mesh.closest_point(hit.point).polygon, 0)
    path = mesh.find_path(WEST, EAST, radius=0.6)
    along = np.linspace(path.points[:-1], path.points[1:], 9)[1:-1].reshape(-1, 3)
    assert {mesh.closest_point(point).polygon for point in along} <= set(path.polygons.tolist())
    assert np.ptp(mesh.random_points(99, island=0, radius=1.4)[:, 0]) > 12  # Both rooms, though it cannot pass.


def test_placement_keeps_each_route_open_for_its_own_body(mesh):
    pillar = nb.Cylinder((10, 0, 16), 0.2, 2)
    assert mesh.can_place(pillar, nb.Route(WEST, EAST, radius=0.7))
    assert mesh.can_place(pillar, nb.Route(WEST, EAST, radius=1.2)).cause == "blocks"
    beside_spawn = nb.Cylinder((5, 0, 3), 0.2, 2)
    assert mesh.can_place(beside_spawn, nb.Route(WEST, EAST))
    assert mesh.can_place(beside_spawn, nb.Route(WEST, EAST, radius=1.2)).cause == "covers_spawn"


def test_a_body_that_fits_nowhere():
    mesh = nb.bake(soup_level(plane((0, 2), 0, (0, 2))), RAT, max_radius=3)
    mesh.add_obstacle(nb.Cylinder((0, 0, 0), 0.1, 1))
    assert mesh.find_path((1, 0, 1), (1, 0, 1), radius=2).status == "off_surface"
    assert not mesh.flow_field((1, 0, 1), radius=2).reachable((1, 0, 1))
    assert mesh.wall_distance((1, 0, 1), radius=2) == 0
    with pytest.raises(nb.QueryError, match="no ground"):
        mesh.closest_point((1, 0, 1), radius=2)
    assert mesh.widest_path((1, 0, 1), (1, 0, 1)).max_radius == pytest.approx(1, rel=0.01)


def test_beyond_max_radius_it_warns_and_routes_as_the_widest():
    mesh = nb.bake(hall(), RAT, max_radius=0.6)
    with pytest.warns(nb.NavbakeWarning, match="wider than the 0.6"):
        assert door_of(mesh.find_path(WEST, EAST, radius=1.2).points) == 9
    with pytest.raises(nb.SettingsError, match="at least the agent's radius"):
        nb.bake(hall(), RAT, max_radius=0.1)


def test_it_is_saved_and_pickled(mesh, tmp_path):
    mesh.save(tmp_path / "hall.nav")
    for copy in nb.load(tmp_path / "hall.nav"), pickle.loads(pickle.dumps(mesh)):
        assert copy.settings.max_radius == 1.5
        assert door_of(copy.find_path(WEST, EAST, radius=1).points) == 16
    field = mesh.flow_field(EAST, radius=1)
    assert pickle.loads(pickle.dumps(field)).costs(WEST) == pytest.approx(field.costs(WEST))


def test_old_radii_are_freed_without_the_collector(mesh):
    gc.disable()
    try:
        path, seen = mesh.find_path(WEST, EAST, radius=0.6), []
        for radius in np.linspace(0.3, 1.2, 30):
            mesh.find_path(WEST, EAST, radius=radius)
            seen.append(weakref.ref(backend_of(mesh).for_radius(radius).state()))
        assert sum(each() is not None for each in seen) == 8
    finally:
        gc.enable()
    assert path.valid


def test_threads_may_ask_for_new_radii_at_once(mesh):
    radii = [0.3, 0.6, 1.0] * 8
    with ThreadPoolExecutor(4) as pool:
        doors = list(pool.map(lambda radius: door_of(mesh.find_path(WEST, EAST, radius=radius).points), radii))
    assert doors == [3, 9, 16] * 8


@pytest.mark.parametrize("by_field", [False, True])
def test_a_rat_and_an_ogre_take_different_doors(mesh, by_field):
    crowd, radii = nb.Crowd(mesh), np.array([0.2, 0.613, 1.1])
    ids = crowd.add([(4, 0, 2), (4, 0, 5), (4, 0, 8)], radius=radii)
    crowd.set_targets(ids, mesh.flow_field(EAST) if by_field else [EAST, (16, 0, 5), (16, 0, 8)])
    trails = []
    for step in range(260):
        if step == 20:
            mesh.add_obstacle(nb.Cylinder((2, 0, 18), 0.5, 2))
        crowd.step(0.05)
        trails.append(crowd.positions)
    trails = np.array(trails).transpose(1, 0, 2)
    assert crowd.arrived.all()
    assert [door_of(trail[np.abs(trail[:, 0] - 10) < 1]) for trail in trails] == [3, 9, 16]
    for trail, radius in zip(trails, radii, strict=True):
        assert mesh.wall_distances(trail).min() + RAT.radius > 0.999 * radius


def test_an_agent_that_grows_moves_to_its_own_ground(mesh):
    crowd = nb.Crowd(mesh)
    ids = crowd.add([(0.3, 0, 5)])
    crowd.configure(ids, radius=1.0)
    assert crowd.positions[0] == pytest.approx((1, 0, 5), abs=1e-3)


def test_the_widest_path(mesh):
    path = mesh.widest_path(WEST, EAST)
    assert (path.complete, door_of(path.points), path.max_radius) == (True, 16, pytest.approx(1.3, rel=0.01))
    assert pickle.loads(pickle.dumps(path)).max_radius == path.max_radius
    assert mesh.widest_path(WEST, (5, 0, 15)).max_radius == 1.5
    assert mesh.widest_path((0.2, 0, 0.2), (10.6, 0, 3)).max_radius == pytest.approx(1.3, rel=0.01)
    mesh.add_area(nb.Box((10, 0, 16), (0.5, 1, 3)), name="gate")
    assert mesh.widest_path(WEST, EAST, avoid={"gate"}).max_radius == pytest.approx(0.8, rel=0.01)
    mesh.add_obstacle(nb.Box((10, 0, 10), (0.5, 1, 11)))
    assert not path.valid
    assert (mesh.widest_path(WEST, EAST).status, mesh.widest_path(WEST, EAST).max_radius) == ("partial", 0)


@pytest.mark.parametrize("kind", ["grid", "mesh"])
def test_the_widest_body_does_not_snap_past_the_door_of_a_closet(kind):
    blocks = [(8, 0, 8.25, 4.5), (8, 5.5, 8.25, 10), (8, 0, 10, 4), (8, 6, 10, 10)]
    walls = [box((x0, x1), (0, 3), (z0, z1)) for x0, z0, x1, z1 in blocks]
    level = soup_level(np.concatenate([plane((0, 10), 0, (0, 10)), *walls]))
    surface = floor(kind, 10, 10, *blocks) if kind == "grid" else nb.bake(level, RAT, max_radius=2)
    assert surface.widest_path((4, 0, 5), (9, 0, 5)).max_radius == pytest.approx(0.5, rel=0.02)


def test_with_no_max_radius_the_widest_is_the_baked_one():
    with pytest.warns(nb.NavbakeWarning, match="max_radius"):
        assert nb.bake(hall(), RAT).widest_path(WEST, EAST).max_radius == RAT.radius


def with_table():
    top, wall = box((4, 6), (1.2, 1.3), (3, 7)), box((1, 2), (0, 1.5), (8, 9))
    return soup_level(np.concatenate([plane((0, 10), 0, (0, 10)), top, wall]))


@pytest.mark.parametrize("radius", [0.2, 0.6])
def test_a_body_that_avoids_crouching_keeps_its_full_radius_from_low_things(radius, tmp_path):
    nb.bake(with_table(), RAT, crouch_height=1, max_radius=0.6).save(tmp_path / "table.nav")
    mesh, upright = nb.load(tmp_path / "table.nav"), nb.bake(with_table(), nb.Agent(radius, RAT.height, RAT.climb))
    ends = (1, 0, 5), (9, 0, 5)
    assert mesh.find_path(*ends, radius=radius).plan_length == pytest.approx(8)
    round_it = mesh.find_path(*ends, radius=radius, avoid={"crouch"})
    assert round_it.plan_length == pytest.approx(upright.find_path(*ends).plan_length, rel=0.003)
    assert mesh.raycast(*ends, radius=radius, avoid={"crouch"}).point[0] == pytest.approx(4 - radius, abs=1e-3)
    assert mesh.reachable((4.8, 1.3, 4), (5.2, 1.3, 6), radius=radius, avoid={"crouch"})  # On the table.
    corners = np.array(mesh.areas["crouch"].shape.triangles)
    assert np.abs(corners - (5, 0, 5)).max(axis=(0, 1)) == pytest.approx((1.2, 0, 2.2), abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_low_beam_closes_a_corridor_to_those_who_stand(seed):
    placement = Placement.random(seed)
    ends = placement.to_world(np.array([(1, 0, 1), (9, 0, 1)], float))
    for underside, is_open in (0.9, (False, False)), (1.3, (True, False)), (1.9, (True, True)):
        mesh = nb.bake(soup_level(placement.to_world(triangles(lintel(underside)))), RAT, crouch_height=1, max_radius=1)
        for radius in 0.2, 0.7:
            assert tuple(mesh.reachable(*ends, avoid=avoid, radius=radius) for avoid in (None, {"crouch"})) == is_open


def test_crouch_height_is_between_the_climb_and_the_height():
    for height in 0.4, 1.9:
        with pytest.raises(nb.SettingsError, match="crouch_height"):
            nb.bake(with_table(), RAT, crouch_height=height)


@pytest.mark.parametrize("in_chunks", [False, True])
def test_bakes_in_parts_have_one_area_to_crouch_in(in_chunks, tmp_path):
    halves = [((x, -1, -1), (x + 6, 3, 11)) for x in (-1, 5)]
    mesh = nb.merge([nb.bake(with_table(), RAT, crouch_height=1, max_radius=0.6, bounds=each) for each in halves])
    if in_chunks:
        nb.bake_chunks(with_table(), RAT, tmp_path, chunk_size=2, crouch_height=1, max_radius=0.6)
        mesh = nb.load(tmp_path)
    for start, end, x in ((1, 0, 5), (9, 0, 5), 3.4), ((9, 0, 5), (1, 0, 5), 6.6):
        assert mesh.raycast(start, end, radius=0.6, avoid={"crouch"}).point[0] == pytest.approx(x, abs=1e-3)


def test_crouching_is_refused_where_its_area_could_not_follow():
    with pytest.raises(nb.SettingsError, match="crouch_height"):
        nb.bake(with_table(), RAT, crouch_height=1, live=True)


def test_radii_follow_a_streamed_world(tmp_path):
    nb.bake_chunks(hall(), RAT, tmp_path, chunk_size=6, max_radius=1.5)
    world = nb.load(tmp_path, stream=True)
    assert world.find_path(WEST, EAST, radius=1).status == "off_surface"
    world.keep_loaded([WEST, EAST], 4)
    assert world.find_path(WEST, EAST, radius=1).status == "partial"
    world.keep_loaded([WEST], 40)
    whole = nb.bake(hall(), RAT, max_radius=1.5)
    assert world.find_path(WEST, EAST, radius=1).cost == pytest.approx(whole.find_path(WEST, EAST, radius=1).cost, 1e-3)
