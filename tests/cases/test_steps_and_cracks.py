"""Open stairs, slats, sills and holes."""

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures import real_ground
from fixtures.placement import Placement
from fixtures.shapes import box, plane, profile, strip, upright
from tests.cases.baked import PERSON, about, at_heights, bake

ROBOT = nb.Agent(0.1, 1.5, 0.2)
MANY = [Placement.random(seed) for seed in range(100)]


def test_open_treads_join_and_never_dip():
    for placement in MANY:
        stairs = bake(real_ground.open_treads(), placement, nb.Agent(0.5, 1.8, 0.5))
        walk = stairs.walk((-2, 0, 0.8), (5.5, 2.75, 0.8))
        assert (walk.status, walk.length) == ("complete", about(7.5 + 2.75))


def test_a_leaning_ladder_needs_no_last_resort():
    for placement in MANY:
        assert bake(real_ground.leaning_ladder(), placement, ROBOT).heights(-2, 0.2) == at_heights(0)


@pytest.mark.parametrize("length", [3.0, 0.46], ids=["slats", "pavers"])
def test_a_bridged_crack_has_the_height_of_its_sides(placement, length):
    deck = bake(real_ground.deck(length), placement)
    assert deck.walk((1, 0.3, 1.48), (7, 0.3, 1.48)).length == about(6)
    assert deck.heights(1.18, 0.02) == at_heights(0.3)
    assert deck.heights(1.18, -0.02) == at_heights(0)


@pytest.mark.parametrize("top", [0, 0.02, 0.2])
@pytest.mark.parametrize(("rise", "degrees", "is_step"), [(0.2, 50, True), (0.38, 50, False), (0.45, 65, False)])
def test_a_steep_face_is_a_step_if_it_is_low_and_short(placement, rise, degrees, top, is_step):
    assert bake(real_ground.bevelled_sill(rise, degrees, top), placement).joined((2, 0, 2), (8, 0, 2)) == is_step


def test_a_finely_cut_cliff_is_no_flight_of_steps(placement):
    cliff = real_ground.height_grid(lambda x, _: np.clip((x - 2) * 2, 0, 0.5), 0.05)
    assert not bake({"Cliff": cliff}, placement).joined((1, 0, 1), (3, 0.5, 1))


def test_a_bank_is_a_step_only_where_it_is_low(placement):
    foot, top = [(3, 0, 0), (3, 0, 12)], [(3.2, 0.25, 0), (3.2, 0.65, 12)]
    bank = np.concatenate([plane((0, 3), 0, (0, 12)), strip(foot, top), strip(top, np.add(top, (3, 0, 0)))])
    walk = bake({"Bank": bank}, placement).walk((2, 0, 10), (5, 0.58, 10))
    assert walk.status == "complete"
    assert 3.8 < walk.points[:, 2].min() < 4.5  # The bank is 0.4 high at z = 4.5.


def test_the_tips_of_a_cliff_are_no_steps(placement):
    """A peak with three sides of 60 degrees. Only the very points of its foot are bridged, as cracks."""
    ring = np.array([(np.cos(turn), 0, np.sin(turn)) for turn in np.radians([0, 120, 240, 360])])
    scene = {"Floor": plane((-5, 5), 0, (-5, 5)), "Peak": strip(3 * ring, 0.113 * ring + (0, 2.5, 0))}
    clear = 81 - shapely.Polygon(3 * ring[:, ::2]).buffer(0.5).area
    assert bake(scene, placement, nb.Agent(0.5, 2, 0.35)).plan_at(0).area == pytest.approx(clear, abs=0.15)


def test_a_chamfer_over_a_drop_is_no_ground(placement):
    deck = {"Deck": profile([(0, 0), (4, 0), (4.2, -0.3)], (0, 4)), "Floor": plane((0, 8), -3, (0, 4))}
    assert bake(deck, placement).plan_at(0).bounds[2] == about(3.7)


@pytest.mark.parametrize("turn", [0, 0.6])
def test_blurred_stairs_join(placement, turn):
    along = np.array([np.cos(turn), 0, np.sin(turn)])
    stairs = real_ground.height_grid(
        lambda x, z: real_ground.stair_heights(x * along[0] + z * along[2], z), 0.02, (1, 2.4), (0, 1), blur=0.02
    )
    assert bake({"Stairs": stairs}, placement, ROBOT).islands == 1


@pytest.mark.parametrize(
    ("width", "max_gap", "is_bridged"), [(0.09, 0.12, True), (0.2, 0.12, False), (0.3, 0.34, True), (0.03, 0, False)]
)
def test_max_gap_sets_which_holes_are_ground(placement, width, max_gap, is_bridged):
    floor = bake(real_ground.holed_floor(width), placement, nb.Agent(0.17), max_gap=max_gap)
    hole = 0 if is_bridged else width**2 + 4 * width * 0.17 + np.pi * 0.17**2
    assert floor.mesh.stats().area == pytest.approx(3.66**2 - hole, abs=0.01)


def test_the_widest_gap_neither_passes_a_wall_nor_closes_a_door(placement):
    banks = {"West": plane((0, 3), 0, (0, 4)), "East": plane((3.55, 7), 0, (0, 4))}
    assert bake(banks, placement, max_gap=0.6).joined((1, 0, 2), (5, 0, 2))
    wall = {"Wall": upright((3.3, -1), (3.3, 5), (0, 1))}
    assert not bake(banks | wall, placement, max_gap=0.6).joined((1, 0, 2), (5, 0, 2))
    door = {"Left": box((1.5, 2), (0, 1), (0, 2)), "Right": box((1.5, 2), (0, 1), (2.625, 4))}
    assert bake(banks | door, placement, PERSON, max_gap=0.6).joined((1, 0, 2), (5, 0, 2))
