"""`flee` ends as far from the threats on foot as any place within the distance is."""

import numpy as np
import pytest

import navbake as nb
from fixtures import shapes
from fixtures.scene import soup_level
from tests.meshes import hills, mesh_of
from tests.surface.scenes import KINDS, box, floor, rocky, two_rooms

both = pytest.mark.parametrize("kind", KINDS)


@both
@pytest.mark.parametrize("seed", range(6))
def test_no_place_within_the_distance_is_farther(kind, seed):
    surface = rocky(kind, np.random.default_rng(seed), obstacles=3)
    start, *threats = surface.random_points(2 + seed % 3, seed, island=0)
    path, places = surface.flee(start, threats, 6), surface.random_points(1500 if kind == "mesh" else 200, 9)
    places = places[np.linalg.norm(places - start, axis=1) <= 6]
    places = places[surface.distances(start, places)[0] <= 6]
    assert path.complete
    assert path.length <= 6
    assert path.points[0] == pytest.approx(start)
    best = surface.distances(threats, places).min(axis=0).max()
    assert surface.distances(threats, path.points[-1]).min() >= best * (0.995 if kind == "mesh" else 0.96)


@both
def test_in_the_open_it_runs_straight_away_whatever_the_cost(kind):
    surface = floor(kind, 40, 40)
    surface.add_area(box(21, 0, 40, 40), cost=5)
    assert surface.flee((20, 0, 20), (17, 0, 16), 10).points[-1] == pytest.approx([26, 0, 28], abs=0.15)


@both
def test_a_threat_behind_a_wall_is_as_far_as_its_way_round(kind):
    surface = floor(kind, 40, 6, (-1, 2.5, 36, 3.5))
    assert surface.flee((10, 0, 2), (7, 0, 4), 5).points[-1][0] < 5.5  # Towards it in a line, and away on foot.


@both
def test_from_a_threat_with_no_way_to_it_it_goes_farthest_in_a_line(kind):
    surface = floor(kind, 40, 6, (-1, 2.5, 41, 3.5))
    for threat in ((7, 0, 4), (7, 30, 4)):
        assert surface.flee((10, 0, 2), threat, 5).points[-1][0] > 14


@both
def test_it_keeps_to_bans(kind):
    surface = two_rooms(kind)
    assert surface.flee((8, 0, 5), (5, 0, 5), 8).points[-1][0] > 11
    assert surface.flee((8, 0, 5), (5, 0, 5), 8, avoid={"door"}).points[:, 0].max() <= 9.5


def test_on_hills_the_climb_counts_towards_the_distance():
    path = mesh_of(hills(np.random.default_rng(0))).flee(*np.array([(3, 1, 3), (1, 1, 1)]), 6)
    assert path.plan_length < 5.9 < path.length <= 6


@both
def test_with_nowhere_to_go_it_stays(kind):
    surface = floor(kind, 10, 10)
    for threats, distance in (([], 5), ((5, 0, 5), 0), ((5, 0, 5), 1)):
        assert surface.flee((0, 0, 0), threats, distance).length == pytest.approx(0, abs=1e-6)
    assert surface.flee((50, 0, 50), (5, 0, 5), 3).status == "off_surface"
    with pytest.raises(nb.QueryError, match="distance is -1"):
        surface.flee((0, 0, 0), (5, 0, 5), -1)


def test_on_a_grid_pairs_give_pairs_and_the_body_fits():
    assert floor("grid", 10, 10).flee((7, 7), (5, 5), 5, radius=1).points[-1] == pytest.approx([9, 9], abs=0.01)


@pytest.mark.parametrize(("fall", "jumps"), [(0.45, None), (2.0, nb.Jumps(drop=3))], ids=["step", "drop"])
def test_it_runs_on_where_the_distance_ends_on_a_step_or_in_the_air(fall, jumps):
    level = np.concatenate([shapes.box((0, 8), (-3, 0), (0, 1.2)), shapes.plane((8, 20), -fall, (0, 1.2))])
    mesh = nb.bake(soup_level(level), jumps=jumps)
    for distance in np.arange(3.55, 7, 0.1):
        assert 3.1 <= mesh.flee((4, 0, 0.6), [(1, 0, 0.6)], distance).length <= distance


def test_a_batch_has_its_lengths_along_the_ground():
    mesh = nb.bake(soup_level(shapes.profile([(0, 0), (12, 9)], (0, 4))))
    paths = mesh.find_paths((2, 1.5, 2), [(6, 4.5, 2), (10, 7.5, 2)])
    assert (paths.lengths, paths.plan_lengths) == (pytest.approx([5, 10]), pytest.approx([4, 8]))
