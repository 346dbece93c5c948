"""Noisy ground with `roughness`, held against the clean shapes that it was sampled from."""

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.real_ground import height_grid, stair_heights
from fixtures.scene import soup_level
from fixtures.shapes import box, profile, upright
from tests.cases.baked import about, bake

WHEELED, LEGGED = nb.Agent(0.17, 1.5, 0.02, 10), nb.Agent(0.17, 1.5, 0.2, 45)


def scanned(heights=lambda x, z: 0 * x, **options):
    return height_grid(heights, **{"step": 0.04, "noise": 0.005} | options)


FLOOR = scanned()


def crosses(placement, agent, *shapes, rise=0, roughness=0.02, **options):
    scene = bake({"Scene": np.concatenate(shapes)}, placement, agent, roughness=roughness, **options)
    return scene.joined((0.6, 0, 1), (3.4, rise, 1))


def test_a_rough_floor_is_one_smooth_island(placement):
    floor = bake({"Floor": scanned(z=(0, 4))}, placement, WHEELED, roughness=0.02)
    assert floor.mesh.stats().island_areas == (about(13.4),)
    assert floor.walk((0.5, 0, 0.5), (3.5, 0, 3.5)).length == about(3 * 2**0.5)
    assert np.abs(floor.triangles[..., 1]).max() < 0.01


@pytest.mark.parametrize("step", [0.015, 0.1, 0.2])
def test_rough_hills_are_followed_without_steps(step):
    def hills(x, z):
        return 0.2 * np.sin(2 * x) * np.cos(z)

    scene = bake({"Hills": scanned(hills, step=step)}, Placement.random(0), LEGGED, roughness=0.02)
    x, y, z = scene.triangles.reshape(-1, 3).T
    assert np.abs(y - hills(x, z)).max() < 0.02
    along = np.linspace(0.5, 3.5, 200)
    ends = [(x, hills(x, 1), 1) for x in along[[0, -1]]]
    assert scene.walk(*ends).length == about(np.hypot(np.diff(along), np.diff(hills(along, 1))).sum())


def test_without_roughness_a_hint_names_it():
    with pytest.warns(nb.NavbakeWarning, match=r"looks like a scan.*roughness=0\.02"):
        nb.bake(soup_level(FLOOR), WHEELED)
    with pytest.raises(nb.BakeError, match=r"no walkable ground.*looks like a scan.*roughness="):
        nb.bake(soup_level(scanned(noise=0.02)), WHEELED)


@pytest.mark.parametrize("blur", [0, 0.02])
@pytest.mark.parametrize(
    ("agent", "rise", "is_low"),
    [(WHEELED, 0.01, True), (WHEELED, 0.06, False), (LEGGED, 0.18, True), (LEGGED, 0.23, False)],
)
def test_a_kerb_keeps_its_height(placement, agent, rise, is_low, blur):
    assert crosses(placement, agent, scanned(lambda x, _: (x > 2) * rise, blur=blur), rise=rise) == is_low


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("agent", [nb.Agent(0.3, 1.8, 0.1, 45), nb.Agent(0.5, 2, 0.05, 45)], ids=str)
def test_a_blurred_kerb_or_sill_is_no_ramp_though_a_cell_is_wider_than_it_is_high(seed, agent):
    placement, rise = Placement.random(seed), agent.climb + 0.05
    kerb = scanned(lambda x, _: (x > 2) * rise, step=0.03, blur=0.02, noise=0.002)
    sill = scanned(lambda x, _: (abs(x - 2) < 0.07) * rise, step=0.03, blur=0.02, noise=0.002)
    assert not crosses(placement, agent, kerb, rise=rise, roughness=0.01)
    assert not crosses(placement, agent, sill, roughness=0.01)


def test_a_threshold_ramp_or_a_pair_of_steps_is_no_kerb(placement):
    ramp = scanned(lambda x, _: np.clip((x - 2) / 5, 0, 0.06), noise=0.002)
    assert crosses(placement, nb.Agent(0.25, 1.5, 0.03, 15), ramp, rise=0.06, roughness=0.01)
    steps = scanned(lambda x, z: np.minimum(stair_heights(x, z), 0.34), blur=0.02)
    assert crosses(placement, nb.Agent(0.5, 2, 0.25), steps, rise=0.34)


@pytest.mark.parametrize("seed", range(3))
def test_the_foot_of_a_ramp_is_no_step(seed):
    ramp = scanned(lambda x, _: np.clip(x - 1.5, 0, 1) * 0.8, noise=0.001)
    assert crosses(Placement.random(seed), nb.Agent(0.25, 1.5, 0.03, 45), ramp, rise=0.8, roughness=0.05)


def test_the_ground_under_a_ramp_does_not_block_it(placement):
    hill, ramp = profile([(0, 0), (6, 1.2)], (0, 2)), profile([(1, 0.2), (6, 3.2)], (0, 2))
    scene = bake({"Hill": hill, "Ramp": ramp}, placement, nb.Agent(0.5, 2, 0.5), roughness=0.03)
    assert scene.joined((0.6, 0.12, 1), (5, 2.6, 1))


def test_an_agent_that_climbs_nothing_keeps_a_rough_floor(placement):
    assert crosses(placement, nb.Agent(0.17, 1.5, 0, 10), FLOOR)


@pytest.mark.parametrize(("agent", "degrees"), [(WHEELED, 9), (WHEELED, 14), (LEGGED, 43), (LEGGED, 50)])
def test_a_ramp_keeps_its_slope(placement, agent, degrees):
    rise = np.tan(np.radians(degrees))
    ramp = scanned(lambda x, _: np.clip(x - 1.5, 0, 1) * rise)
    assert crosses(placement, agent, ramp, rise=rise) == (degrees < agent.slope)


@pytest.mark.parametrize("agent", [nb.Agent(0.1, 1.5, 0.2), LEGGED, nb.Agent(0.5, 2, 0.5, 30)], ids=str)
def test_scanned_stairs_join(placement, agent):
    assert crosses(placement, agent, scanned(stair_heights, blur=0.02), rise=1.02)


def door(width, height=2.0):
    jambs = [box((2, 2.1), (0, 3), z) for z in ((-1, 1 - width / 2), (1 + width / 2, 3))]
    return np.concatenate([*jambs, box((2, 2.1), (height, 3), (-1, 3))])


@pytest.mark.parametrize(
    ("obstacle", "is_open"),
    [
        pytest.param(upright((2, -1), (2, 3), (0, 0.06)), False, id="low wall of no thickness"),
        pytest.param(box((2, 2.002), (0.5, 0.502), (-1, 3)), False, id="wire"),
        pytest.param(
            np.concatenate([box((2, 2.002), (0, 2), (z, z + 0.002)) for z in np.arange(7) * 0.32]), False, id="poles"
        ),
        pytest.param(scanned(x=(0, 2))[..., [1, 0, 2]] + (2, 0, 0), False, id="scanned wall"),
        pytest.param(door(0.33), False, id="narrow door"),
        pytest.param(door(0.36), True, id="door"),
        pytest.param(door(1, 1.48), False, id="low lintel"),
        pytest.param(door(1, 1.52), True, id="lintel"),
    ],
)
def test_what_blocks_a_body_still_does(placement, obstacle, is_open):
    assert crosses(placement, WHEELED, FLOOR, obstacle) == is_open


def test_a_crack_is_bridged_up_to_max_gap_but_not_through_a_wall(placement):
    cracked = FLOOR[np.abs(FLOOR[..., 0].mean(axis=1) - 2) > 0.08]
    assert crosses(placement, WHEELED, cracked, max_gap=0.2)
    assert not crosses(placement, WHEELED, cracked, max_gap=0.12)
    assert not crosses(placement, WHEELED, cracked, upright((2, -1), (2, 3), (0, 1)), max_gap=0.2)


def test_tiles_meet_and_the_order_of_triangles_changes_no_byte(tmp_path):
    floor = scanned(step=0.08, x=(0, 14), z=(4.5, 6.5))
    soup = np.concatenate([floor, box((5.3, 5.6), (0, 1), (5.3, 5.6))])
    shuffled = np.roll(np.random.default_rng(0).permutation(soup), 1, axis=1)
    meshes = [nb.bake(soup_level(each), WHEELED, roughness=0.02) for each in (soup, shuffled)]
    assert meshes[0].stats().island_areas == (pytest.approx(13.66 * 1.66 - 0.64**2, rel=0.02),)
    for name, mesh in zip("ab", meshes, strict=True):
        mesh.save(tmp_path / f"{name}.nav")
    assert (tmp_path / "a.nav").read_bytes() == (tmp_path / "b.nav").read_bytes()
    assert nb.load(tmp_path / "a.nav").settings == meshes[0].settings
