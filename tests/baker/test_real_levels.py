"""Public levels, held against their own triangles by a judge that uses no voxels, and against Recast."""

import importlib.util
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import soup_level
from tests.needs import need

pytestmark = pytest.mark.filterwarnings("ignore:A cell size of:navbake.errors.NavbakeWarning")


@pytest.fixture(scope="module")
def scoreboard(shared, tmp_path_factory):
    import numba

    need(shutil.which("g++") and Path("/usr/include/recastnavigation").is_dir(), "g++ and librecast-dev")
    need(importlib.util.find_spec("PIL"), "Pillow")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared / "tools")
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setattr(numba.config, "CACHE_DIR", str(tmp_path_factory.mktemp("judge")))
        patch.setenv("NUMBA_CACHE_DIR", numba.config.CACHE_DIR)
        yield importlib.import_module("scoreboard")


@pytest.fixture(scope="module")
def levels(scoreboard):
    found = list(scoreboard.levels(scoreboard.LEVELS))
    assert len(found) == 7
    return found


def test_quality(scoreboard, levels):
    polygon_ratios = []
    for name, triangles, agent in levels:
        ours, theirs = (bake() for bake in scoreboard._bakers(triangles, agent))
        figures = scoreboard.Judge(triangles, **agent, samples=8000).score(ours.triangles())
        assert figures["unsafe"] <= 0.001, name
        assert figures["edge"] <= 0.01, name
        assert figures["coverage"] >= 0.998, name
        assert figures["height"] <= 0.10, name
        polygon_ratios.append(ours.stats().polygons / theirs.polygons)
    assert np.exp(np.log(polygon_ratios).mean()) <= 4


@pytest.mark.parametrize(("radius", "cell_size"), [(0.0, 0.2), (0.3, None), (0.2, 0.4), (1.2, 0.25)])
def test_other_agents_give_a_mesh_whose_paths_are_the_same_both_ways(levels, radius, cell_size):
    for name, triangles, agent in levels:
        mesh = nb.bake(soup_level(triangles), nb.Agent(**agent | {"radius": radius}), cell_size=cell_size)
        middles = mesh.triangles().mean(axis=1)
        starts, goals = middles[np.random.default_rng(0).integers(len(middles), size=(2, 200))]
        there, back = mesh.find_paths(starts, goals), mesh.find_paths(goals, starts)
        joined = there.complete & back.complete
        assert joined.any(), name
        assert there.plan_lengths[joined] == pytest.approx(back.plan_lengths[joined]), name


def test_a_scanned_house(scoreboard, monkeypatch):
    board = importlib.import_module("scan_board")
    monkeypatch.setattr(board, "best_time", lambda bake: 0)
    for name, agent in board.AGENTS.items():
        figures = board.measure(agent)
        assert figures["covered"][0] >= 0.99, name
        assert figures["astray"][0] <= 0.005, name
        assert figures["polygons"][0] <= 5 * figures["polygons"][1], name
