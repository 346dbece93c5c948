"""Links, areas, obstacles and placement on baked scenes."""

import itertools

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.shapes import box, plane
from tests.cases.baked import MILLIMETRE, about, bake
from tests.surface.yard import form


def floor(x, z):
    return {"Floor": plane((0, x), 0, (0, z))}


def block(placement, x, z):
    centre = placement.to_world((sum(x) / 2, 0.5, sum(z) / 2))
    return nb.Box(centre, ((x[1] - x[0]) / 2, 1, (z[1] - z[0]) / 2), placement.turn)


def test_through_a_wall(placement):
    scene = floor(10, 6) | {"Wall": box((5, 5.05), cases.WALL, (0, 6)), "Counter": box((4.5, 5), (0, 0.9), (1, 5))}
    mesh = bake(scene, placement).mesh
    back, here = placement.to_world([(4.95, 0.9, 3), (1, 0, 3)])
    assert placement.to_scene(mesh.closest_point(back).point) == pytest.approx((5.35, 0, 3), abs=0.01)
    assert placement.to_scene(mesh.closest_point(back, here).point) == pytest.approx((4.2, 0, 3), abs=0.01)


def test_motion_queries_from_the_edge(placement):
    mesh = bake(cases.ramp_to_platform(), placement).mesh
    outside = placement.to_world(np.random.default_rng(0).uniform((-5, 0, -3), (25, 2, 0), (20, 3)))
    inside = placement.to_world((1, 0, 1))
    for edge in mesh.closest_points(outside):
        assert mesh.raycast(edge, inside).clear
        assert mesh.raycast(inside, edge).clear
        assert mesh.slide(edge, inside) == pytest.approx(inside, abs=MILLIMETRE)
        assert mesh.wall_distance(edge) == pytest.approx(0, abs=1e-9)
        assert len(mesh.random_points(1, reachable_from=edge)) == 1


@pytest.mark.parametrize("scene", [cases.spiral, cases.stairs, cases.wedge, cases.bridge])
def test_a_path_passes_its_own_raycasts(placement, scene):
    mesh = bake(scene(), placement).mesh
    paths = list(mesh.find_paths(*mesh.random_points(80).reshape(2, -1, 3)))
    mesh.add_obstacle(block(placement, (90, 91), (90, 91)))
    assert len(paths) == 40
    for path in paths:
        assert path.valid
        assert len(path.points) >= 2
        assert all(mesh.raycast(a, b).clear for a, b in itertools.pairwise(path.points))


def test_long_link(placement, tmp_path):
    mesh = bake(floor(4, 4) | {"Far": plane((40, 44), 0, (0, 4))}, placement).mesh
    start, take_off, landing, goal = placement.to_world([(1, 0, 2), (3, 0, 2), (41, 0, 2), (43, 0, 2)])
    mesh.add_link(take_off, landing, bidirectional=False, name="leap")
    mesh.save(tmp_path / "pads.nav")
    for each in (mesh, nb.load(tmp_path / "pads.nav")):
        path = each.find_path(start, goal)
        assert (path.status, path.plan_length, path.links) == ("complete", about(42), {1: each.links["leap"]})
        assert each.find_path(goal, start).status == "partial"


@pytest.mark.parametrize(("gap", "passes"), [(0.55, False), (0.65, True)])
def test_carved_gap(placement, gap, passes):
    baked = bake(floor(12, 4), placement)
    before = form(baked.mesh)
    bases = placement.to_world([(6, 0, 1 - gap / 2), (6, 0, 3 + gap / 2)])
    pillars = [baked.mesh.add_obstacle(nb.Cylinder(base, 1, 3)) for base in bases]
    baked.mesh.validate()
    walk = baked.walk((1, 0, 2), (11, 0, 2))
    assert walk.status == ("complete" if passes else "partial")
    if passes:
        assert len(walk.points) == 2
    assert form(baked.mesh) != before
    for pillar in pillars:
        pillar.remove()
    assert form(baked.mesh) == before


def test_mud(placement):
    mesh, ends = bake(floor(20, 10), placement).mesh, placement.to_world([(2, 0, 4), (18, 0, 4)])
    mud = mesh.add_area(block(placement, (8, 12), (0, 8)), cost=10)
    assert mesh.find_path(*ends).cost == about(18.42)
    mud.shape = block(placement, (8, 12), (0, 10))
    assert mesh.find_path(*ends).cost == about(52)


def test_road(placement):
    mesh = bake(floor(40, 10), placement).mesh
    mesh.add_area(block(placement, (0, 40), (8, 10)), cost=0.5)
    assert mesh.find_path(*placement.to_world([(2, 0, 4), (38, 0, 4)])).cost == about(24.93)


def test_last_gap(placement):
    mesh = bake(floor(20, 10), placement).mesh
    route = nb.Route(*placement.to_world([(1, 0, 5), (19, 0, 5)]), name="creeps")
    for z in (0, 8, 2, 4):
        assert mesh.try_place(block(placement, (9, 11), (z, z + 2)), [route]).ok
    before = mesh.revision, form(mesh)
    verdict = mesh.try_place(block(placement, (9, 11), (6, 8)), [route])
    assert (verdict.ok, verdict.broken, "creeps" in verdict.reason) == (False, (route,), True)
    assert (mesh.revision, form(mesh)) == before
