"""Random points are uniform over just the ground that is asked for."""

import numpy as np
import pytest
from scipy import stats

import navbake as nb
from tests.meshes import mesh_of, spiral
from tests.surface.scenes import KINDS, box, floor, rocky, two_rooms

both = pytest.mark.parametrize("kind", KINDS)


def assert_alike(points, others):
    """A chi-squared test that two samples fill the same squares of side 1 alike."""
    squares = np.unique(np.floor(np.concatenate([points, others])), axis=0, return_inverse=True)[1].ravel()
    counts = np.array([np.bincount(part, minlength=squares.max() + 1) for part in np.split(squares, [len(points)])])
    assert stats.chi2_contingency(counts[:, counts.sum(axis=0) >= 10]).pvalue > 1e-3


@both
@pytest.mark.parametrize("seed", range(4))
def test_near_a_point_they_are_those_of_all_the_ground_that_are_within_the_walk(kind, seed):
    surface = rocky(kind, np.random.default_rng(seed), obstacles=3)
    near, far = surface.random_points(2, seed, island=0)
    surface.add_link(near, far, bidirectional=False, cost=1)
    within = np.linalg.norm(far - near) + 2 if seed == 3 else 5
    points, anywhere = surface.random_points(1500, seed, near=near, within=within), surface.random_points(3000, 99)
    assert surface.distances(near, points[:300]).max() <= within * (1.05 if kind == "grid" else 1 + 1e-9)
    anywhere = anywhere[np.linalg.norm(anywhere - near, axis=1) <= within][:700]
    assert_alike(points, anywhere[surface.distances(near, anywhere)[0] <= within])


@both
def test_a_small_disc_of_a_large_floor_is_filled_evenly_whatever_its_cost(kind):
    surface = floor(kind, 200, 200, cell=1)
    surface.add_area(box(0, 0, 100, 200), cost=9)
    x, _, z = (surface.random_points(4000, near=(100, 0, 50), within=3) - (100, 0, 50)).T
    assert stats.kstest((x**2 + z**2) / 9, "uniform").pvalue > 1e-3
    assert stats.kstest(np.arctan2(x, z) / (2 * np.pi) + 0.5, "uniform").pvalue > 1e-3


def test_they_stay_on_their_own_turn_of_a_spiral():
    heights = mesh_of(spiral(3)).random_points(300, near=(2, 3, 0), within=2)[:, 1]
    assert 2 < heights.min() < heights.max() < 4


@both
def test_a_one_way_link_is_taken_only_forwards(kind):
    surface = floor(kind, 10, 4, (4, -1, 6, 5))
    surface.add_link((3, 0, 2), (7, 0, 2), bidirectional=False)
    assert surface.random_points(200, near=(3, 0, 2), within=6)[:, 0].max() > 8
    assert surface.random_points(200, near=(7, 0, 2), within=6)[:, 0].min() > 5


@both
def test_none_lies_on_or_behind_a_banned_door(kind):
    surface = two_rooms(kind)
    at_the_door = surface.slide((8, 0, 5), (12, 0, 5), avoid={"door"})
    for start in ((2, 0, 5), at_the_door, (9.7, 0, 5)):
        for keywords in ({"reachable_from": start}, {"near": start, "within": 12}):
            assert surface.random_points(300, **keywords)[:, 0].max() > 11
            assert surface.random_points(300, avoid={"door"}, **keywords)[:, 0].max() <= 9.5
    x = surface.random_points(3000, avoid={"door"})[:, 0]
    assert not ((x > 9.5) & (x < 10.5)).any()
    assert np.mean(x > 10) == pytest.approx(0.5, abs=0.04)
    assert surface.closest_point((9.9, 0, 5), avoid={"door"}).point == pytest.approx([9.5, 0, 5])
    assert surface.closest_points([(15, 0, 5)], (2, 0, 5), avoid={"door"})[0] == pytest.approx([9.5, 0, 5])


@both
def test_islands(kind):
    surface = floor(kind, 10, 4, (6, -1, 7, 5))
    surface.add_link((5, 0, 2), (8, 0, 2), name="jump")
    for island in (0, 1):
        for keywords in ({}, {"near": (5, 0, 2), "within": 4}, {"reachable_from": (1, 0, 1)}, {"avoid": {"jump"}}):
            assert set(surface.islands_at(surface.random_points(50, island=island, **keywords))) == {island}
    for keywords in ({"near": (1, 0, 2), "within": 2}, {"reachable_from": (1, 0, 1), "avoid": {"jump"}}):
        with pytest.raises(nb.QueryError, match=r"island (is )?1"):
            surface.random_points(5, island=1, **keywords)
    with pytest.raises(nb.QueryError, match="island is 2; it must be less than the number of islands, 2"):
        surface.random_points(5, island=2)


@both
def test_a_seed_repeats_and_a_generator_goes_on(kind):
    surface, near = floor(kind, 4, 4), {"near": (1, 0, 1), "within": 2}
    generator = np.random.default_rng(7)
    first, second = (surface.random_points(5, generator, **near).tolist() for _ in range(2))
    assert second != first == surface.random_points(5, 7, **near).tolist()
    assert surface.random_points(5, None).tolist() != surface.random_points(5, None).tolist()
    assert surface.random_points(0, **near).shape == (0, 3)
    assert surface.random_points(2, near=(1, 0, 1), within=0).tolist() == [[1, 0, 1]] * 2


def test_on_a_grid_the_body_fits_and_pairs_give_pairs():
    grid = floor("grid", 8, 8, (3, 3, 5, 5))
    for keywords in ({"reachable_from": (1, 1)}, {"near": (2, 2), "within": 4}):
        points = grid.random_points(500, radius=0.6, **keywords)
        assert points.shape == (500, 2)
        assert 0.6 - 1e-6 <= grid.wall_distances(points).min() < 0.62
    assert floor("grid", 8, 1).random_points(9, radius=0.5)[:, 2] == pytest.approx([0.5] * 9)
    with pytest.raises(nb.QueryError, match="radius"):
        grid.random_points(1, radius=3)


@both
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"near": (1, 0, 1)}, "near and within go together"),
        ({"within": 3}, "near and within go together"),
        ({"near": (1, 0, 1), "within": -1}, "within is -1"),
        ({"near": (50, 0, 1), "within": 1}, "near is .* off the surface"),
        ({"seed": "x"}, "seed is 'x'"),
        ({"island": -1}, "island is -1"),
        ({"avoid": {"lava"}}, "lava"),
    ],
)
def test_bad_arguments_are_named(kind, keywords, message):
    with pytest.raises(nb.QueryError, match=message):
        floor(kind, 4, 4).random_points(1, **keywords)
