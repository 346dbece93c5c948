"""The tower-defence rule."""

import numpy as np
import pytest

import navbake as nb
from navbake.polymesh.carving.carver import Carver
from tests.meshes import AGENT
from tests.surface.yard import EAST, WEST, block, form, random_shape, wall, yard

ACROSS = nb.Route(WEST, EAST, name="creeps")


def test_a_refusal_names_the_route_and_leaves_no_trace():
    mesh, local = yard(), nb.Route(WEST, (2, 0, 2))
    before, path = form(mesh), mesh.find_path(WEST, EAST)
    verdict = mesh.try_place(wall(), [local, ACROSS], name="tower")
    assert (bool(verdict), verdict.cause, verdict.broken, verdict.obstacle) == (False, "blocks", (ACROSS,), None)
    assert "route 1, <Route 'creeps'" in verdict.reason
    assert (mesh.revision, form(mesh), path.valid, mesh.obstacles.all()) == (0, before, True, [])
    assert mesh.try_place(block(9, 2, 11, 8), [local, ACROSS], name="tower").obstacle is mesh.obstacles["tower"]
    assert (mesh.revision, path.valid) == (1, False)


@pytest.mark.parametrize(("x", "cause"), [(1.2, "covers_spawn"), (19.2, "covers_goal")])
def test_covering_is_refused_though_the_point_could_snap_aside(x, cause):
    mesh, post = yard(), nb.Cylinder((x, 0, 5), 0.05, 1)
    assert mesh.can_place(post, ACROSS).cause == cause
    mesh.add_obstacle(post)
    assert mesh.reachable(WEST, EAST)


def test_any_and_all():
    mesh, goals = yard(), [EAST, (5, 0, 5)]
    assert mesh.can_place(wall(), [nb.Route(WEST, goals)]).ok
    assert not mesh.can_place(wall(), [nb.Route(WEST, goals, require="all")]).ok


def test_a_route_that_was_broken_already_is_told_apart():
    mesh, near = yard(), nb.Route(WEST, (7, 0, 5))
    mesh.add_obstacle(wall())
    assert mesh.can_place(block(3, 8, 4, 9), [near, ACROSS]).cause == "already_broken"
    verdict = mesh.can_place(wall(4), [near, ACROSS])
    assert (verdict.cause, verdict.broken, verdict.already_broken) == ("blocks", (near, ACROSS), (ACROSS,))


def test_routes_keep_their_bans():
    mesh = yard()
    mesh.add_link((3, 0, 5), (17, 0, 5), name="jump")
    assert mesh.can_place(wall(), ACROSS).ok
    assert not mesh.can_place(wall(), nb.Route(WEST, EAST, avoid={"jump"})).ok
    assert not mesh.can_place(block(2, -1, 4, 11), ACROSS).ok


def test_a_blocker_that_misses_the_routes_needs_no_search_or_carve(monkeypatch):
    mesh = yard()
    assert mesh.try_place(block(3, 8, 4, 9), [ACROSS]).ok
    for owner, name in [(Carver, "apply"), (nb.NavMesh, "find_path"), (nb.NavMesh, "reachable")]:
        monkeypatch.setattr(owner, name, None)
    assert mesh.can_place(block(9, 1, 11, 4), [ACROSS]).ok


@pytest.mark.parametrize("seed", range(4))
def test_the_quick_check_agrees_with_carving_and_searching(seed):
    rng, mesh, twin = np.random.default_rng(seed), yard(), yard()
    ends = np.array([WEST, EAST, (10, 0, 9), (3, 0, 1)], float)
    routes = [nb.Route(ends[0], ends[1:3], require="all"), nb.Route(ends[3], ends[1:3])]
    for each in (mesh, twin):
        each.add_link((6, 0, 2), (13, 0, 2), bidirectional=False)
    answers = []
    for _ in range(40):
        shape = random_shape(rng, size=2)
        tower = twin.add_obstacle(shape)
        first, second = (twin.find_paths(spawn, ends[1:3]).complete for spawn in ends[[0, 3]])
        expected = np.allclose(twin.closest_points(ends), ends, rtol=0, atol=1e-9) and first.all() and second.any()
        answers.append(mesh.try_place(shape, routes).ok)
        assert answers[-1] == expected
        if not expected:
            tower.remove()
    assert 0 < sum(answers) < len(answers)
    assert form(mesh) == form(twin)


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_turned_box_turns_the_same_way_for_the_quick_check(up):
    order = [0, 1, 2] if up == "y" else [0, 2, 1]
    floor = np.array([(-9, 0, -9), (9, 0, -9), (9, 0, 9), (-9, 0, 9)])[:, order]
    mesh = nb.NavMesh.from_polygons(floor, [range(4)], AGENT, up)
    spawn = np.array((3, 0, -3) if up == "y" else (3, 3, 0))
    for yaw, cause in [(45, "covers_spawn"), (-45, "none")]:
        assert mesh.can_place(nb.Box((0, 0, 0), (6, 0.5, 0.5), yaw), nb.Route(spawn, 2 * spawn)).cause == cause


def test_bad_routes():
    for make, message in [
        (lambda: nb.Route(WEST, []), "goals is empty"),
        (lambda: nb.Route(WEST, EAST, require="some"), "'any' or 'all'"),
        (lambda: yard().can_place(wall(), [WEST]), "list of navbake.Route"),
        (lambda: yard().can_place(wall(), nb.Route(WEST, EAST, avoid="mud")), "named 'mud'"),
    ]:
        with pytest.raises(nb.QueryError, match=message):
            make()
