"""A search over links gives the same path wherever its nodes run out."""

import pytest

import navbake as nb
from fixtures.scene import soup_level, triangles
from navbake.polymesh.search.router import MeshRouter
from navbake.surface.backend import backend_of
from tests.jumps.scenes import AGENT, JUMPS, clutter


def test_any_first_capacity_gives_the_same_costs(monkeypatch):
    mesh = nb.bake(soup_level(triangles(clutter(1))), AGENT, jumps=JUMPS)
    starts, goals = mesh.random_points(12, seed=1).reshape(2, -1, 3)
    expected = mesh.find_paths(starts, goals).costs
    for capacity in range(16, 200, 2):
        monkeypatch.setattr("navbake.polymesh.search.workspace._FIRST_CAPACITY", capacity)
        for start, goal, cost in zip(starts, goals, expected, strict=True):
            backend_of(mesh).router = MeshRouter()
            assert mesh.find_path(start, goal).cost == pytest.approx(cost, rel=1e-3)
