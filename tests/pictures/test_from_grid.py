"""Grids from above."""

import numpy as np
import pytest

import navbake as nb
from navbake.pictures import palette
from tests.pictures.reading import drawn, is_like
from tests.pictures.scenes import point


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("region", [None, (5_000_001.3, -38.9, 5_000_017.1, -28.4)])
def test_every_cell_is_where_the_axes_say(tmp_path, up, region):
    walkable = np.random.default_rng(1).random((9, 13)) > 0.3
    grid = nb.NavGrid(walkable, 2, point(5e6, -40, 7, up), up=up)
    picture = drawn(tmp_path, grid, region=region, colour="plain")
    for (row, column), is_open in np.ndenumerate(walkable):
        if region is None or (1 <= row <= 5 and 1 <= column <= 8):
            for nudge in (-0.6, 0.6):
                colour = picture.colour(5e6 + 2 * column + nudge, 2 * row - 40 + nudge)
                assert is_like(colour, palette.PLAIN if is_open else palette.BLOCKED), (row, column)


def test_islands_costs_obstacles_edges_and_a_path_in_pairs(tmp_path):
    walkable, costs = np.ones((8, 12), bool), np.ones((8, 12))
    walkable[:, 8], costs[1, 1], costs[1, 3] = False, 2, 8
    grid = nb.NavGrid(walkable, costs=costs)
    grid.add_obstacle(nb.Cylinder((5, 0, 3), 0.2, 1))
    picture = drawn(tmp_path, grid, paths=grid.find_path((1, 6), (6, 6)), markers=[(10, 5)])
    assert is_like(picture.colour(10.2, 2.2), palette.ISLANDS[1])
    assert picture.colour(5.2, 1.2).sum() > picture.colour(1.2, 1.2).sum() + 30 > picture.colour(3.2, 1.2).sum() + 60
    assert is_like(picture.colour(5.35, 3.35), palette.UNDER_OBSTACLE)
    assert is_like(picture.near(7.5, 2.2), palette.INK, 70)
    assert is_like(picture.near(3.3, 6), palette.PATHS[0])
    assert is_like(picture.near(10, 5), palette.MARKER)
    assert "darker is dearer: cost 1 to 8" in picture.texts


def test_terrain_and_areas(tmp_path):
    grid = nb.NavGrid(np.ones((8, 12), bool), terrain={"swamp": np.arange(96).reshape(8, 12) < 24})
    grid.add_area(nb.Box((9, 0, 2), (1.4, 1, 1.4)), 1, "camp")
    picture = drawn(tmp_path, grid, colour="area")
    for a, b, wanted in [(2, 1, palette.AREAS[0]), (9, 1, palette.AREAS[1]), (2, 5, palette.PLAIN)]:
        assert is_like(picture.colour(a + 0.2, b + 0.2), wanted)
    assert {"swamp", "camp, cost 1"} <= set(picture.texts)


@pytest.mark.parametrize("suffix", ["png", "svg", "html"])
def test_every_cell_blocked(tmp_path, suffix):
    grid = nb.NavGrid([[True]])
    grid.walkable[0, 0] = False
    assert grid.export(tmp_path / f"a.{suffix}").format == suffix
    assert (tmp_path / f"a.{suffix}").stat().st_size > 1000
