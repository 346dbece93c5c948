"""Solid or hollow, and what a bake says of the ground that it drops."""

import pickle

import numpy as np
import pytest

import navbake as nb
from fixtures import real_ground
from fixtures.demo import DEMO_FILE
from fixtures.placement import Placement
from fixtures.scene import obj_text
from fixtures.shapes import box, plane
from tests.cases.baked import PERSON, about, at_heights, bake

ROOM = box((-5, 5), (0, 4), (-5, 5))[:, ::-1]
"""Its first two triangles are the ceiling, and its last two a wall."""
FLOOR, CRATE = plane((0, 20), 0, (0, 20)), box((8, 12), (0, 3), (8, 12))


def both_ways(shape):
    return np.concatenate([shape, shape[:, ::-1]])


@pytest.mark.parametrize(
    "room",
    [
        pytest.param(ROOM[:-1], id="no wall face"),
        pytest.param(ROOM[1:], id="half a ceiling"),
        pytest.param(ROOM + np.random.default_rng(0).uniform(0, 0.002, (12, 1, 3)) * (1, 0, 1), id="unwelded"),
        pytest.param(both_ways(ROOM), id="double-sided"),
    ],
)
def test_a_room_cut_out_of_a_block_keeps_its_floor(placement, room):
    pillar = box((-1.5, 1.5), (-1, 5), (-1.5, 1.5))
    cave = bake(real_ground.cave(room) | {"Pillar": pillar}, placement)
    assert cave.plan_at(0).area == about(9.4**2 - 3.6**2)


@pytest.mark.parametrize("seed", range(3))
def test_a_prop_with_a_ragged_open_bottom_is_solid(placement, seed):
    prop = real_ground.open_prop(np.random.default_rng(seed).uniform(0, 0.5, 8))
    assert bake(prop, placement).heights(10, 10) == at_heights(2.5)


def test_a_shell_with_a_door_keeps_its_floor(placement):
    hut = real_ground.open_prop(np.array([0, -2.4, -2.4, 0, 0, 0, 0, 0]))
    assert bake(hut, placement).joined((2, 0, 11), (10, 0, 11))


def test_a_double_sided_box_is_a_prop_on_a_floor_and_a_room_alone(placement):
    assert bake({"Floor": FLOOR, "Crate": both_ways(CRATE)}, placement).heights(10, 10) == at_heights(3)
    assert bake({"Room": both_ways(CRATE)}, placement).heights(10, 10) == at_heights(0, 3)


@pytest.mark.parametrize("roughness", [0, 0.02])
@pytest.mark.parametrize("size", [6, 20])
def test_a_sky_dome_is_named_with_the_area_that_it_took(tmp_path, size, roughness):
    (tmp_path / "sky.obj").write_text(obj_text(real_ground.sky_dome(size)))
    with pytest.warns(nb.NavbakeWarning, match=r"inside closed solids, such as 'Sky'.*solids=False"):
        mesh = nb.bake(tmp_path / "sky.obj", roughness=roughness)
    (dropped,) = mesh.stats().dropped
    assert (dropped.cause, dropped.is_most, dropped.names) == ("solids", True, ("Sky",))
    assert size**2 - 1 <= dropped.area <= (size + 0.5) ** 2
    kept = nb.bake(tmp_path / "sky.obj", roughness=roughness, solids=False)
    assert kept.closest_point((-1, 0, -1)).distance < 1e-3
    assert not kept.stats().dropped


def test_objects_that_form_one_solid_are_not_named_for_their_floor():
    (dropped,) = nb.bake(DEMO_FILE, nb.Agent(radius=0.3, height=1.8)).stats().dropped
    assert ["Wall" in name for name in dropped.names] == [True]


def test_a_level_with_no_other_ground_blames_the_solid():
    with pytest.raises(nb.BakeError, match=r"no walkable ground.*inside closed solids"):
        bake(real_ground.sky_dome(6), Placement(), bounds=((-9, -1, -9), (9, 3, 9)))


def test_each_cause_of_dropped_ground_is_counted_and_saved(tmp_path):
    scene = {"Floor": FLOOR, "Crate": CRATE, "Stool": plane((30, 31), 0, (0, 1))}
    (tmp_path / "yard.obj").write_text(obj_text(scene))
    options = {"min_island_area": 1, "seeds": [(1, 0, 1)], "tile_cache": tmp_path / "tiles"}
    mesh, cached = (nb.bake(tmp_path / "yard.obj", PERSON, **options) for _ in range(2))
    mesh.save(tmp_path / "yard.nav")
    for each in mesh, cached, nb.load(tmp_path / "yard.nav"), pickle.loads(pickle.dumps(mesh)):
        assert [(dropped.cause, dropped.area, dropped.names, dropped.is_most) for dropped in each.stats().dropped] == [
            ("solids", pytest.approx(16, rel=0.1), ("Crate",), False),
            ("min_island_area", about(0.4**2), (), False),
            ("seeds", about(3.4**2), (), False),
        ]


@pytest.mark.parametrize("lava", [FLOOR, plane((5, 9), 0, (5, 9))], ids=["the same triangles", "others"])
def test_ground_wins_over_an_unwalkable_face_that_is_flush_with_it(lava):
    corners = np.concatenate([FLOOR, lava]).reshape(-1, 3)
    level = nb.Level(corners, np.arange(12).reshape(4, 3), unwalkable=np.array([False, False, True, True]))
    assert nb.bake(level).stats().area == about(19**2)
