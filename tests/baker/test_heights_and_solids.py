"""The surface lies on the ground, and nowhere inside a solid."""

import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, facing_up, plane

FLOOR = plane((0, 20), 0, (0, 20))
CRATE = box((7, 13), (0, 4), (7, 13))
HILL = facing_up([[(10, 6, 10), (a, 0, b), (b, 0, 20 - a)] for a, b in ((0, 0), (0, 20), (20, 20), (20, 0))])


def scattered(mesh, per_triangle=3):
    triangles = mesh.triangles()
    weights = np.random.default_rng(0).dirichlet(np.ones(3), (len(triangles), per_triangle))
    return np.einsum("tpk,tkd->tpd", weights, triangles).reshape(-1, 3)


def hills(seed):
    """Triangles, and the height of their surface by (x, z)."""
    generator = np.random.default_rng(seed)
    plan = np.mgrid[:30, :30].reshape(2, -1).T * 1.5 + generator.uniform(-0.4, 0.4, (900, 2))
    heights = 1.5 * np.sin(plan[:, 0] / 4) * np.cos(plan[:, 1] / 5) + generator.uniform(0, 0.1, 900)
    surface = LinearNDInterpolator(plan, heights)
    return facing_up(np.insert(plan, 1, heights, axis=1)[surface.tri.simplices]), surface


@pytest.mark.parametrize("seed", range(3))
def test_hills_are_followed_to_the_cell_height(seed):
    triangles, surface = hills(seed)
    counts = []
    for cell_height in (0.002, 0.2):
        mesh = nb.bake(soup_level(triangles), cell_height=cell_height, bounds=((3, -9, 3), (40, 9, 40)))
        points = scattered(mesh)
        assert np.abs(points[:, 1] - surface(points[:, ::2])).max() <= cell_height * 1.001
        counts.append(len(mesh.triangles()))
    assert counts[1] < counts[0] / 2


def test_flat_ground_of_many_faces_costs_two_triangles():
    squares = [plane((x, x + 1), 0, (z, z + 1)) for x in range(10) for z in range(10)]
    assert len(nb.bake(soup_level(np.concatenate(squares))).triangles()) == 2


def test_a_crack_up_a_flight_of_stairs_follows_the_steps():
    steps = [plane((k / 2, (k + 1) / 2), k / 5, z) for k in range(12) for z in ((0, 2), (2.1, 4))]
    points = scattered(nb.bake(soup_level(np.concatenate(steps))))
    assert np.abs(points[:, 1] - np.floor(points[:, 0] * 2) / 5).max() < 0.21


def has_ground_in_the_middle(*shapes, seed=0):
    placement = Placement.random(seed)
    mesh = nb.bake(soup_level(placement.to_world(np.concatenate(shapes))))
    return mesh.closest_point(placement.to_world((10, 0, 10))).distance < 1e-6


def without(shape, axis, value):
    return shape[(shape[:, :, axis] != value).any(axis=1)]


@pytest.mark.parametrize(
    "solid",
    [
        pytest.param([CRATE], id="closed"),
        pytest.param([without(CRATE, 1, 0)], id="no bottom"),
        pytest.param([CRATE, CRATE], id="doubled"),
        pytest.param([without(CRATE, 1, 4), plane((7, 9), 4, (7, 13)), plane((9, 13), 4, (7, 13))], id="T-junctions"),
        pytest.param([CRATE, box((13, 16), (0, 4), (7, 13))], id="sharing a face"),
        pytest.param([CRATE, box((9, 15), (3, 6), (9, 15))], id="crossing another"),
        pytest.param([CRATE, plane((7, 13), 4, (13, 18))], id="sharing an edge with a deck"),
        pytest.param([CRATE, box((1, 19), (-1, 9), (1, 19))[:, ::-1]], id="in a room that faces inwards"),
    ],
)
def test_nothing_is_baked_inside_a_solid(solid):
    assert not any(has_ground_in_the_middle(FLOOR, *solid, seed=seed) for seed in range(3))


def test_nothing_is_baked_in_a_solid_that_shares_its_edges_with_floor_tiles():
    tiles = [plane((x, x + 6), 0, (z, z + 6)) for x in (1, 7, 13) for z in (1, 7, 13)]
    assert not has_ground_in_the_middle(*tiles, CRATE)


@pytest.mark.parametrize(
    "cover",
    [
        pytest.param([CRATE + np.array([0, 3, 0])], id="floating box"),
        pytest.param([without(CRATE, 1, 0) + np.array([0, 3, 0])], id="floating box with no bottom"),
        pytest.param([without(without(CRATE, 1, 0), 0, 7)], id="shed with an open side"),
        pytest.param([without(without(CRATE + np.array([0, -1, 0]), 0, 7), 0, 13)], id="tube"),
        pytest.param([HILL], id="hill with a level border"),
        pytest.param([CRATE[:, ::-1] + np.array([0, 3, 0])], id="floating box, inside out"),
        pytest.param([box((6, 14), (-2, 5), (6, 14)), box((7, 13), (-1, 4), (7, 13))[:, ::-1]], id="hollow box"),
    ],
)
def test_ground_under_cover_is_kept(cover):
    assert all(has_ground_in_the_middle(FLOOR, *cover, seed=seed) for seed in range(3))


@pytest.mark.parametrize(
    ("bottom", "top", "blocks"), [(0, 0.05, True), (1.5, 1.6, True), (-1, 0, False), (2.1, 3, False)]
)
def test_unwalkable_geometry_blocks_however_low_and_is_never_stood_on(bottom, top, blocks):
    shape = box((7, 13), (bottom, top), (7, 13))
    soup = np.concatenate([FLOOR, shape])
    faces = np.arange(3 * len(soup)).reshape(-1, 3)
    mesh = nb.bake(nb.Level(soup.reshape(-1, 3), faces, unwalkable=np.arange(len(soup)) >= len(FLOOR)))
    assert mesh.stats().area == pytest.approx(19**2 - blocks * (36 + 24 * 0.5 + np.pi / 4), abs=0.05)
