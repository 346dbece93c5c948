import itertools

import numpy as np
import pytest
import shapely

import navbake as nb
from benchmarks.town import town
from navbake.geometry.clip_box import clip_to_box
from navbake.geometry.floors import find_floors
from navbake.geometry.up_axis import to_z_up
from tests.meshes import hills, mesh_of, spiral
from tests.pictures.scenes import decks, squares


def floors_of(mesh, headroom=2.0):
    return find_floors(to_z_up(mesh.triangles(), mesh.up), headroom)


def hidden_fraction(mesh, floors):
    """By shapely: the area of each floor's triangles beyond that of their union."""
    triangles, total, seen = to_z_up(mesh.triangles(), mesh.up), 0, 0
    for floor in floors:
        pieces = clip_to_box(triangles, np.array([(-np.inf, -np.inf, floor.low), (np.inf, np.inf, floor.high)]))[0]
        polygons = shapely.polygons(pieces[..., :2])
        polygons = polygons[shapely.area(polygons) > 1e-12]
        total, seen = total + shapely.area(polygons).sum(), seen + shapely.union_all(polygons, grid_size=1e-6).area
    assert total == pytest.approx(mesh.stats().area)
    return 1 - seen / total


def test_hills_and_terraces_are_one_floor():
    assert len(floors_of(mesh_of(hills(np.random.default_rng(0))))) == 1
    assert len(floors_of(squares(*((5 * step, 0, 5 * step + 4, 4, 3 * step) for step in range(6))))) == 1


def test_decks_are_a_floor_each():
    floors = floors_of(decks())
    assert [floor.low < height < floor.high for floor, height in zip(floors, (0, 3, 6), strict=True)] == [True] * 3
    assert all(below.high == above.low for below, above in itertools.pairwise(floors))


def test_every_storey_of_a_tower():
    assert len(floors_of(squares(*((0, 0, 20, 20, 3.1 * storey) for storey in range(40))))) == 40


def test_a_small_upstairs_on_wide_ground_is_a_floor():
    assert len(floors_of(squares((0, 0, 200, 200, 0), (50, 50, 58, 58, 3)))) == 2


def test_a_spiral_has_no_flat_storeys_and_still_hides_nothing():
    mesh = mesh_of(spiral(turns=4))
    floors = floors_of(mesh)
    assert 4 <= len(floors) <= 5
    assert hidden_fraction(mesh, floors) < 0.02


def test_houses_on_a_hill_give_few_floors_and_say_what_they_hide():
    houses = [(10 * nth, 0, 10 * nth + 8, 8, 2.5 * nth + storey) for nth in range(20) for storey in (0, 3)]
    mesh = squares(*houses)
    floors = floors_of(mesh)
    assert len(floors) <= 4
    reported = [floor.hidden for floor in floors]
    assert min(reported) <= hidden_fraction(mesh, floors) <= max(reported)


def test_stairs_go_with_the_floor_that_they_start_from():
    lower, _ = floors_of(nb.bake(town(2), nb.Agent(0.3, 1.8, 0.4)), 1.8)
    assert 2.4 < lower.high < 3


@pytest.mark.parametrize(("name", "up", "most"), [("parking_garage.obj", "z", 6), ("zdm2.glb", "y", 7)])
def test_real_levels(shared, name, up, most):
    mesh = nb.bake(nb.load_level(shared / "data/levels" / name, up), nb.Agent(0.3, 1.8, 0.4))
    floors = floors_of(mesh, 1.8)
    assert len(floors) <= most
    assert hidden_fraction(mesh, floors) < 0.01
