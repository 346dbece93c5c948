import re

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

import navbake as nb
from navbake.level.scan_hint import scan_hint

ROBOT = nb.Agent(radius=0.17, height=1.5, climb=0.02, slope=10)


def advice(heights, edge, agent=ROBOT, up="y", scatter=0.0):
    """The advised settings, for the floor as a turned, shifted and shuffled soup."""
    rng, level = np.random.default_rng(1), nb.Level.from_heightmap(heights, edge, up=up)
    points = Rotation.from_euler(up, rng.uniform(0, 7)).apply(level.vertices.copy()) + rng.uniform(-99, 99, 3)
    corners = (points + rng.normal(0, scatter, points.shape))[rng.permutation(level.faces)].reshape(-1, 3)
    hint = scan_hint(nb.Level(corners, np.arange(len(corners)).reshape(-1, 3), up), agent) or ""
    settings = re.findall(r"(\w+)=([\d.]+)", hint)
    assert all(f"--{name.replace('_', '-')} {value}" in hint for name, value in settings)
    return {name: float(value) for name, value in settings}


def noise(sigma, size=80):
    return np.random.default_rng(0).normal(0, sigma, (size, size))


@pytest.mark.parametrize("edge", [0.01, 0.04, 0.15])
@pytest.mark.parametrize("sigma", [0.005, 0.02])
@pytest.mark.parametrize(("radius", "up"), [(0.1, "y"), (0.5, "z")])
def test_roughness_is_three_or_four_times_the_noise(edge, sigma, radius, up):
    settings = advice(noise(sigma), edge, nb.Agent(radius, 1.5), up)
    assert list(settings) == ["roughness"]
    assert 3 * sigma <= settings["roughness"] <= 4 * sigma


def test_noise_that_folds_faces_over_is_still_a_scan():
    assert 0.05 <= advice(noise(0), 0.01, scatter=0.02)["roughness"] <= 0.08


def test_roughness_is_at_most_a_quarter_of_the_height():
    assert 0.04 < advice(noise(0.03), 0.04, nb.Agent(0.17, 0.19, 0.02))["roughness"] <= 0.19 / 4


@pytest.mark.parametrize(("missing", "helps"), [(1, False), (5, True), (19, False)])
@pytest.mark.parametrize("up", "yz")
def test_max_gap_is_advised_for_holes_that_only_it_can_bridge(missing, helps, up):
    heights, is_missing = noise(0.005, 200), np.arange(200) % (missing + 17) < missing
    heights[np.ix_(is_missing, is_missing)] = np.nan
    settings = advice(heights, 0.02, up=up)
    assert list(settings) == ["roughness", "max_gap"][: 1 + helps]
    assert not helps or 0.12 <= settings["max_gap"] <= 0.2


ROWS, COLUMNS = np.mgrid[:80, :80]
STAIRS = (0.8 * ROWS + 0.6 * COLUMNS) // 7 * 0.17
HILLS = np.sin(ROWS / 2) * np.cos(COLUMNS / 2) * 0.1
CLEAN = {
    "flat": noise(0),
    "rounding errors": noise(1e-6),
    "stairs": STAIRS,
    "blurred stairs": gaussian_filter(STAIRS, 1),
    "hills": HILLS,
    "terrain": gaussian_filter(noise(0.3), 2),
    "terraces": np.round(HILLS / 0.1) * 0.02,
}


@pytest.mark.parametrize("name", CLEAN)
def test_dense_clean_ground_is_no_scan(name):
    assert advice(CLEAN[name], 0.04) == {}


def test_bumps_wider_than_the_body_are_no_scan():
    assert advice(noise(0.1), 1.0) == {}


def test_leaves_are_no_scan():
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, (2, 0.1, 2), (20_000, 1, 3)) + rng.normal(0, 0.02, (20_000, 3, 3))
    assert scan_hint(nb.Level(corners.reshape(-1, 3), np.arange(60_000).reshape(-1, 3)), ROBOT) is None
