"""Floors above floors, ceilings, and the insides of solids."""

import math

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures import cases
from fixtures.scene import gltf_text
from tests.cases.baked import MILLIMETRE, PERSON, Baked, about, at_heights, bake


@pytest.mark.parametrize(("underside", "joined"), [(1.85, True), (1.75, False)])
def test_headroom(placement, solid, underside, joined):
    assert bake(cases.lintel(underside, solid), placement).joined((1, 0, 1), (9, 0, 1)) == joined


def test_bridge(placement, solid):
    baked = bake(cases.bridge(solid), placement)
    assert baked.heights(16, 8) == at_heights(0, 3)

    under = baked.walk((16, 0, 1), (16, 0, 15))
    assert (under.status, under.length) == ("complete", about(14))
    assert np.abs(under.ground_points[:, 1]).max() < MILLIMETRE

    over = baked.walk((1, 0, 8), (20, 3, 8))
    assert (over.status, over.length) == ("complete", about(10 + math.hypot(9, 3)))

    up = baked.walk((16, 0, 8), (16, 3, 8))
    assert up.status == "complete"
    assert up.points[:, 0].min() <= 2 + 3 * PERSON.climb, "it must go back to where the ramp is low enough"


def test_spiral(placement, solid):
    baked = bake(cases.spiral(solid), placement)
    assert baked.islands == 1
    assert baked.joined((4, 0, 4), (0, 5.25, -2))

    walk = baked.walk((0, 0.75, 2), (0, 3.75, 2))
    assert walk.status == "complete"
    bearings = np.unwrap(np.arctan2(walk.points[:, 2], walk.points[:, 0]))
    assert bearings[-1] - bearings[0] == about(2 * math.pi)
    wrap = 1 + PERSON.radius
    assert walk.plan_length == about(2 * math.sqrt(4 - wrap**2) + wrap * (2 * math.pi - 2 * math.acos(wrap / 2)))


@pytest.mark.parametrize("bottom", [0.0, -0.1, None], ids=["standing", "sunk", "bottomless"])
def test_inside_a_solid(placement, solid, bottom):
    baked = bake(cases.closed_box(bottom, solid), placement)
    assert baked.heights(10, 10) == at_heights(4)
    assert baked.plan_at(0).contains(shapely.Point(2, 2))
    assert not baked.plan_at(0).intersects(shapely.box(7, 7, 13, 13))
    assert baked.plan_at(4).area == about(29.16)
    assert baked.islands == 2
    assert not baked.joined((2, 0, 2), (10, 4, 10))


def test_hollow_room_keeps_its_floor(placement, solid):
    baked = bake(cases.hollow_room(solid), placement)
    assert baked.heights(10, 10) == at_heights(0, 3.2)
    assert baked.joined((2, 0, 2), (12, 0, 12))
    assert baked.plan_at(0).intersection(shapely.box(7.5, 7.2, 12.8, 12.8)).area == about(5 * 5)


def test_deck_keeps_the_floor_under_it(placement, solid):
    baked = bake(cases.balcony(solid), placement)
    assert baked.heights(10, 10) == at_heights(0, 3)
    assert baked.plan_at(0).area == about(19.4**2)
    assert baked.joined((2, 0, 2), (10, 0, 10))


@pytest.mark.parametrize("thickness", [0, 0.1, 0.37, 1.13])
def test_floating_mesh(placement, thickness):
    baked = bake(cases.floating_slab(thickness), placement)
    assert np.abs(baked.triangles[:, :, 1]).max() < MILLIMETRE
    assert np.abs(placement.to_scene(baked.mesh.vertices)[:, 1]).max() < MILLIMETRE
    assert baked.mesh.stats().area == about(9.4**2)


def test_mirrored_box_is_walkable_on_top(placement, tmp_path):
    file = tmp_path / "mirrored.gltf"
    file.write_text(gltf_text(cases.crate(), placement, node_scale=(-1, 1, 1)))
    baked = Baked(nb.bake(file, PERSON), placement)
    assert baked.heights(-4, 2) == at_heights(1)
    assert baked.mesh.stats().area == about(3.4**2)


def test_floor_that_faces_down(placement):
    scene = {"Floor": cases.floating_slab(0)["Slab"][:, ::-1]}
    with pytest.raises(nb.BakeError) as raised:
        bake(scene, placement)
    for words in ("winding", "two_sided=True", "--two-sided"):
        assert words in str(raised.value)
    assert bake(scene, placement, two_sided=True).plan_at(0).area == about(9.4**2)
