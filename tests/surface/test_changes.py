"""Handles, names, blocks of changes, and what a path knows of later ones."""

import itertools
import math

import numpy as np
import pytest

import navbake as nb
from navbake.polymesh.carving.carver import Carver
from tests.meshes import mesh_of, rectangle
from tests.surface.yard import EAST, WEST, block, form, random_shape, wall, yard


@pytest.fixture
def carves(monkeypatch):
    calls, apply = [], Carver.apply
    monkeypatch.setattr(Carver, "apply", lambda self, stamps, *rest: calls.append(stamps) or apply(self, stamps, *rest))
    return calls


def test_a_door():
    mesh = yard()
    before = form(mesh)
    door = mesh.add_obstacle(wall(), name="door")
    assert isinstance(mesh, nb.Surface)
    assert (mesh.revision, mesh.reachable(WEST, EAST), dict(mesh.obstacles)) == (1, False, {"door": door})
    assert (mesh.stats().islands, mesh.stats().area) == (2, pytest.approx(200 - 26))
    mesh.validate()
    door.enabled = True
    assert mesh.revision == 1
    door.enabled = False
    assert (mesh.revision, mesh.reachable(WEST, EAST), form(mesh)) == (2, True, before)
    door.remove()
    door.remove()
    assert (mesh.revision, mesh.obstacles.all(), door.name) == (3, [], "door")
    with pytest.raises(nb.SettingsError, match="was removed"):
        door.enabled = True


def test_ids_are_those_of_the_mesh_when_it_was_asked():
    mesh = yard()
    door = mesh.add_obstacle(wall(6))
    small, large, polygons = mesh.closest_point(WEST), mesh.closest_point((18, 0, 2)), form(mesh)
    assert mesh.islands_at([WEST, EAST, (6, 0, 5)]).tolist() == [1, 0, -1]
    door.remove()
    assert (small.island, large.island) == (1, 0)
    corners = np.array(polygons[0])[polygons[1][large.polygon]]
    assert corners.min(axis=0).tolist() + corners.max(axis=0).tolist() == [15, 0, 0, 20, 0, 5]


def test_no_ground_left():
    mesh = yard()
    lid = mesh.add_obstacle(block(-1, -1, 21, 11))
    mesh.validate()
    assert (mesh.stats().area, mesh.polygons, mesh.find_path(WEST, EAST).status) == (0, (), "off_surface")
    assert mesh.islands_at([WEST]).tolist() == [-1]
    for ask in (lambda: mesh.closest_point(WEST), lambda: mesh.closest_points([WEST]), lambda: mesh.random_points(1)):
        with pytest.raises(nb.QueryError, match="cover all"):
            ask()
    lid.remove()
    assert mesh.stats().area == 200


def test_a_block_is_one_rebuild_and_one_revision(carves):
    mesh = yard()
    with mesh.changes():
        for x in (4, 8, 12):
            with mesh.changes():
                mesh.add_obstacle(block(x, 1, x + 1, 2))
    assert (len(carves), mesh.revision) == (1, 1)


def test_costs_and_links_carve_nothing(carves):
    mesh = yard()
    mud = mesh.add_area(wall(), cost=2)
    mud.cost = 3
    assert mesh.find_path(WEST, EAST).cost == pytest.approx(22)
    link = mesh.add_link(WEST, (5, 0, 5))
    link.end, link.cost = EAST, 0.5
    assert mesh.find_path(WEST, EAST).cost == pytest.approx(9)
    link.enabled = False
    assert (mesh.find_path(WEST, EAST).cost, len(carves)) == (pytest.approx(22), 1)


def test_a_block_that_raises_is_undone_even_after_a_query():
    mesh = yard()
    crate, mud = mesh.add_obstacle(block(3, 1, 4, 2), name="crate"), mesh.add_area(wall(15), 2, "mud")
    before, path = form(mesh), mesh.find_path(WEST, EAST)

    def fail():
        with mesh.changes():
            crate.remove()
            mud.cost = 5
            mesh.add_obstacle(wall(), name="crate")
            assert not mesh.reachable(WEST, EAST)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    assert (mesh.revision, form(mesh), mud.cost, path.valid) == (2, before, 2, True)
    assert mesh.obstacles["crate"] is crate
    with mesh.changes():
        mud.cost = 4
        with pytest.raises(ZeroDivisionError):
            fail()
    assert (mesh.revision, form(mesh), mesh.find_path(WEST, EAST).cost) == (3, before, pytest.approx(24))


@pytest.mark.parametrize("seed", range(6))
def test_any_changes_end_as_the_last_state_made_directly(seed):
    rng, mesh = np.random.default_rng(seed), yard()
    for _ in range(8):
        with mesh.changes():
            for step in rng.integers(6, size=3):
                handles = mesh.obstacles.all() + mesh.areas.all()
                handle = handles[rng.integers(len(handles))] if handles else None
                if step == 0 or handle is None:
                    mesh.add_area(random_shape(rng), rng.uniform(1, 3))
                elif step in (1, 2):
                    mesh.add_obstacle(random_shape(rng))
                elif step == 3:
                    handle.shape = random_shape(rng)
                elif step == 4:
                    handle.enabled = not handle.enabled
                else:
                    handle.remove()
    direct = yard()
    with direct.changes():
        for obstacle in reversed(mesh.obstacles.all()):
            direct.add_obstacle(obstacle.shape, enabled=obstacle.enabled)
        for area in mesh.areas.all():
            direct.add_area(area.shape, area.cost, enabled=area.enabled)
    mesh.validate()
    assert form(mesh) == form(direct)
    starts, goals = direct.random_points(40, seed).reshape(2, -1, 3)
    assert mesh.find_paths(starts, goals).costs == pytest.approx(direct.find_paths(starts, goals).costs, rel=0.01)


def test_the_latest_area_wins_and_any_ban_holds():
    mesh = yard()
    mud, road = mesh.add_area(wall(), 5, "mud"), mesh.add_area(wall(), 2, "road")
    assert mesh.find_path(WEST, EAST).cost == pytest.approx(20)
    assert mesh.find_path(WEST, EAST, costs={"mud": 9, "road": 3}).cost == pytest.approx(22)
    assert mesh.find_path(WEST, EAST, avoid={"mud"}).status == "partial"
    assert not mesh.reachable(WEST, EAST, avoid="mud")
    road.enabled = False
    assert mesh.find_paths([WEST], [EAST], avoid=["road"]).costs.tolist() == pytest.approx([26])
    mud.remove()
    assert mesh.find_path(WEST, EAST).cost == pytest.approx(18)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": {"mdu": 2}}, "named 'mdu'. The nearest name is 'mud'"),
        ({"avoid": {"lader"}}, "The nearest name is 'ladder'"),
        ({"avoid": {"door"}}, "is an obstacle"),
        ({"avoid": 3}, "avoid is 3"),
        ({"costs": ["mud"]}, "must map names"),
        *[({"costs": {"mud": cost}}, "must be a number above 0") for cost in (0, -1, math.inf, math.nan, "2")],
    ],
)
def test_bad_terms(options, message):
    mesh = yard()
    mesh.add_area(wall(), 2, "mud"), mesh.add_link(WEST, EAST, name="ladder"), mesh.add_obstacle(wall(4), "door")
    for ask in (mesh.find_path, mesh.find_paths, mesh.reachable):
        with pytest.raises(nb.QueryError, match=message):
            ask(WEST, EAST, **options)


def test_bad_changes_leave_nothing():
    mesh = yard()
    mud = mesh.add_area(wall(), 2, "mud")
    for change, message in [
        (lambda: mesh.add_obstacle(wall(), name="mud"), "has already"),
        (lambda: mesh.add_obstacle((1, 2, 3)), "must be a navbake.Box"),
        (lambda: mesh.add_area(wall(), 0), "cost is 0"),
        (lambda: mesh.add_link(WEST, (1, 2)), "end is"),
        (lambda: mesh.add_link(WEST, EAST, snap=-1), "snap is -1"),
        (lambda: setattr(mud, "cost", math.nan), "cost is nan"),
        (lambda: setattr(mud, "enabled", "no"), "True or False"),
        (lambda: mesh.areas["mudd"], "nearest name is 'mud'"),
    ]:
        with pytest.raises(nb.NavbakeError, match=message):
            change()
    assert (mesh.revision, mud.cost, mesh.areas.get("sand"), "mud" in mesh.links) == (1, 2, None, False)


def test_a_link_finds_its_ground_again():
    mesh = yard()
    mesh.add_obstacle(wall())
    with pytest.warns(nb.NavbakeWarning, match=r"no ground within 0\.5 of its end") as caught:
        link = mesh.add_link((5, 0, 5), (15, 3, 5))
    assert (caught[0].filename, link.attached, mesh.reachable(WEST, EAST)) == (__file__, False, False)
    link.end = (15, 0, 5)
    assert mesh.find_path(WEST, EAST).links == {1: link}
    crate = mesh.add_obstacle(block(13, 3, 14.9, 7))
    assert mesh.find_path(WEST, EAST).points[2] == pytest.approx((15.2, 0, 5), abs=1e-4)
    crate.shape = block(13, 3, 17, 7)
    assert (link.attached, mesh.reachable(WEST, EAST)) == (False, False)
    crate.remove()
    assert (link.attached, mesh.reachable(WEST, EAST)) == (True, True)


@pytest.mark.parametrize(("seconds", "count"), [(0.001, 1), (1, 0)])
def test_one_warning_for_an_obstacle_that_never_rests(monkeypatch, recwarn, seconds, count):
    clock = itertools.count(0, seconds).__next__
    for module in ("move_rate_warning", "change_log"):
        monkeypatch.setattr(f"navbake.surface.{module}.monotonic", clock)
    cart = yard().add_obstacle(block(1, 1, 2, 2))
    for x in np.linspace(2, 15, 45):
        cart.shape = block(x, 1, x + 1, 2)
    assert ["avoidance" in str(warning.message) for warning in recwarn] == [True] * count


def test_a_path_knows_when_its_ground_is_cut():
    mesh = yard()
    mesh.add_obstacle(block(9, 2, 11, 9))
    path = mesh.find_path(WEST, EAST)
    points = path.ground_points.tolist()
    crate = mesh.add_obstacle(block(3, 8, 4, 9))
    mesh.add_area(wall(15), 9)
    assert path.valid
    for shape in (wall(5), block(0.5, 4.5, 1.5, 5.5), block(18.9, 4.9, 19.1, 5.1)):
        crate.shape = shape
        assert not path.valid
    crate.remove()
    assert (path.valid, path.ground_points.tolist()) == (True, points)


def test_a_path_knows_when_an_area_that_it_avoids_comes_over_it():
    mesh = yard()
    fire = mesh.add_area(block(9, 2, 11, 9), name="fire")
    careful, careless = mesh.find_path(WEST, EAST, avoid={"fire"}), mesh.find_path(WEST, EAST)
    fire.shape = block(9, 2, 11, 8)
    assert careful.valid
    fire.shape = wall()
    assert (careful.valid, careless.valid) == (False, True)


def test_a_path_knows_when_its_link_is_gone():
    mesh = yard()
    mesh.add_obstacle(wall())
    link, other = mesh.add_link((5, 0, 5), (15, 0, 5)), mesh.add_link((5, 0, 1), (15, 0, 1))
    path = mesh.find_path(WEST, EAST)
    other.remove()
    link.cost = 2
    assert path.valid
    for name, value, back in [("enabled", False, True), ("end", (15, 0, 6), (15, 0, 5))]:
        setattr(link, name, value)
        assert not path.valid
        setattr(link, name, back)
        assert path.valid
    link.remove()
    assert not path.valid


def test_the_nearest_goal_is_the_cheapest_to_reach():
    mesh = yard()
    mesh.add_obstacle(block(3, 1, 4, 11)), mesh.add_obstacle(wall(17))
    goals = [(5, 0, 9), (1, 0, 2), EAST, (1, 9, 9)]
    path = mesh.find_path((1, 0, 9), goals)
    assert (path.goal_index, path.cost) == (1, pytest.approx(7))
    mesh.add_link((1, 0, 8), EAST, cost=0.1)
    assert mesh.find_path((1, 0, 9), goals).goal_index == 2
    path = mesh.find_path((1, 0, 9), [(1, 50, 9), (1, 9, 9)])
    assert (path.goal_index, path.status) == (1, "partial")


def test_an_interrupted_change_is_undone(monkeypatch):
    mesh, snapshot = yard(), Carver.snapshot
    before = form(mesh)

    def interrupt_once(terrain):
        monkeypatch.setattr(Carver, "snapshot", snapshot)
        raise KeyboardInterrupt

    monkeypatch.setattr(Carver, "snapshot", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        mesh.add_obstacle(wall())
    assert (mesh.revision, mesh.reachable(WEST, EAST), form(mesh)) == (0, True, before)


def test_carving_and_asking_number_no_world(monkeypatch):
    mesh = yard()
    mesh.closest_point(WEST)
    monkeypatch.setattr("navbake.polymesh.carving.snapshot.compose", None)
    monkeypatch.setattr("navbake.polymesh.carving.snapshot.label_islands", None)
    mesh.add_obstacle(block(9, 2, 11, 8))
    assert len(mesh.find_path(WEST, EAST).polygons) > 1
    assert mesh.closest_point((10, 0, 5)).distance == pytest.approx(1.3, abs=1e-4)
    assert not mesh.can_place(wall(), nb.Route(WEST, EAST))


@pytest.mark.parametrize("width", [40, 400, 4000])
def test_with_no_agent_a_shape_keeps_to_its_own_floor(width):
    mesh = mesh_of([rectangle(0, 0, width, 10, y) for y in (0, 3)], agent=None)
    lower, upper = (((1, y, 5), (9, y, 5)) for y in (0, 3))
    shape = nb.Box((5, 4, 5), (1, 1, 6))
    mesh.add_area(shape, cost=5)
    assert [mesh.find_path(*ends).cost for ends in (lower, upper)] == pytest.approx([8, 16], rel=1e-3)
    mesh.add_obstacle(shape)
    assert mesh.reachable(*lower)
    assert not mesh.reachable(*upper)


def test_reachable_takes_several_goals_as_find_path_does():
    mesh = yard()
    mesh.add_obstacle(wall())
    nowhere = (100, 0, 100)
    assert mesh.reachable(WEST, [EAST, nowhere, (2, 0, 2)])
    assert not mesh.reachable(WEST, [EAST, nowhere])
    assert not mesh.reachable(nowhere, [EAST, WEST])
    mesh.add_link(WEST, EAST, name="jump")
    assert mesh.reachable(WEST, [nowhere, EAST])
    assert not mesh.reachable(WEST, [nowhere, EAST], avoid={"jump"})
