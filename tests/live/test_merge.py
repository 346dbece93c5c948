"""Bakes with adjacent bounds merge into the ground of one bake."""

import itertools

import numpy as np
import pytest

import navbake as nb
from fixtures.shapes import box, plane
from tests.live.worlds import assert_same_ground, named_level, village

FLAT = named_level({"floor": plane((0, 16), 0, (0, 16)), "mud": plane((4, 12), 0, (4, 12))})


def half(low, high, level=FLAT, **keywords):
    return nb.bake(level, bounds=[(-1, -5, low), (17, 5, high)], **keywords)


@pytest.mark.parametrize("seed", range(4))
def test_any_cut_gives_the_ground_of_one_bake(seed, tmp_path):
    random, level = np.random.default_rng(seed), village(seed, up="yz"[seed % 2])
    xs, ys = ([-99, *random.uniform((5, 25), (20, 40)).round(3 * seed), 99] for _ in range(2))
    boxes = np.array([np.array([x, y]).T for x in itertools.pairwise(xs) for y in itertools.pairwise(ys)])
    parts = [nb.bake(level, bounds=np.insert(plan, 1 + seed % 2, (-9, 19), axis=1)) for plan in boxes]
    parts[0].save(tmp_path / "part.nav")
    corner = nb.merge([nb.load(tmp_path / "part.nav"), parts[1], parts[3]])
    merged = nb.merge([*parts[4:], corner, parts[2]])
    assert_same_ground(merged, nb.bake(level))


def test_two_halves_are_one_floor_with_the_features_of_both():
    south, north = half(-1, 8, areas={"mud": 2}), half(8, 17, areas={"mud": 2}, live=True)
    north.add_obstacle(nb.Box((1, 1, 14), (1, 1, 1)), "cart")
    whole = nb.merge([south, north])
    path = whole.find_path((8, 0, 1), (8, 0, 15), costs={"mud": 1})
    assert (whole.stats().islands, path.length) == (1, pytest.approx(14))
    assert path.points[:, 2] == pytest.approx([1, 4, 12, 15])  # The borders of the mud, and nothing at the seam.
    assert (list(whole.areas), list(whole.obstacles), whole.settings.live) == (["mud"], ["cart"], False)


@pytest.mark.parametrize(("high", "low"), [(8.1 + 0.2, 8.3), (8.3, 8.1 + 0.2)], ids=["gap", "overlap"])
def test_bounds_that_differ_by_rounding_meet(high, low):
    assert high != low
    whole = nb.merge([half(-1, high), half(low, 17)])
    whole.validate()
    assert (whole.stats().islands, whole.find_path((8, 0, 1), (8, 0, 15)).length) == (1, pytest.approx(14))


def test_a_cliff_on_the_seam_stays_a_cliff_at_radius_zero():
    level = named_level({"low": plane((0, 16), 0, (0, 8)), "high": box((0, 16), (-1, 0.8), (8, 16))})
    halves = [half(*cut, level, agent=nb.Agent(radius=0)) for cut in [(-1, 8), (8, 17)]]
    assert not nb.merge(halves).reachable((8, 0, 1), (8, 0.8, 15))


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: half(8.001, 17), "0.001 apart"),
        (lambda: half(7, 17), "overlap by 1"),
        (lambda: half(-1, 8), "overlap by 9"),
        (lambda: half(8, 17, agent=nb.Agent(radius=0.4)), "agent"),
        (lambda: half(8, 17, cell_size=0.2), "cell_size 0.2"),
        (lambda: half(8, 17, named_level({"floor": plane((0, 16), 1, (0, 16))})), "source level"),
        (lambda: nb.bake(FLAT), "not baked with bounds"),
        (lambda: half(8, 17, areas={"mud": 3}), "'mud' two meanings"),
        (lambda: nb.NavGrid(np.ones((2, 2), bool)), "NavMesh"),
    ],
)
def test_meshes_that_do_not_fit_are_told_why(other, cause):
    with pytest.raises(nb.SettingsError, match=cause):
        nb.merge([half(-1, 8, areas={"mud": 2}), other()])


def test_floors_that_were_cut_apart_in_height_are_refused():
    level = named_level({"low": plane((0, 9), 0, (0, 9)), "high": plane((0, 9), 6, (0, 9))})
    with pytest.raises(nb.SettingsError, match="one above the other"):
        nb.merge([nb.bake(level, bounds=[(0, low, 0), (9, low + 5, 9)]) for low in (-1, 4)])
