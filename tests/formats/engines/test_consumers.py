"""The engines' own code agrees with navbake on what is reachable, and on heights."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from tests.formats.engines import scenes
from tests.formats.engines.consumers import DRIVERS
from tests.formats.engines.expected import check_answers, seeded_pairs, y_up
from tests.jumps.scenes import Jumping, clutter

RAMP = 0.08
"""How far from a step a welded surface may be off the ground: the ramp, and the engine's rounding."""
CASES = {
    "detour": ("detour", "navmesh", {}),
    "detour in tiles": ("detour", "navmesh", {"tile_size": 7}),
    "recast-navigation": ("recast_navigation", "navmesh", {"tile_size": 16}),
    "three-pathfinding": ("three_pathfinding", "glb", {}),
    "godot 3": ("godot3", "tres", {"godot": 3}),
    "godot 4": ("godot4", "tres", {"exact": True}),
}


def check(consumers, folder, meshes, count, consumer, suffix, options):
    """Gives which pairs are joined."""
    consumers.need(consumer)
    pairs, questions = {name: seeded_pairs(mesh, count) for name, mesh in meshes.items()}, {}
    for name, mesh in meshes.items():
        mesh.export(folder / f"{name}.{suffix}", **options)  # A note would be a warning, and so fail the test.
        questions[folder / f"{name}.{suffix}"] = y_up(pairs[name], mesh.up)
    results = [
        check_answers(mesh, pairs[name], answers, name, 0 if suffix == "navmesh" else RAMP)
        for (name, mesh), answers in zip(meshes.items(), consumers.ask(consumer, questions), strict=True)
    ]
    joined, compared = np.concatenate(results, axis=1)
    assert compared.mean() > 0.75
    return joined


@pytest.mark.parametrize("case", CASES)
def test_fixtures(consumers, tmp_path, case):
    joined = check(consumers, tmp_path, scenes.fixtures(), 60, *CASES[case])
    assert min(joined.sum(), (~joined).sum()) > 100


@pytest.mark.parametrize("case", CASES)
def test_real_levels(consumers, shared, tmp_path, case):
    meshes = {Path(name).stem: scenes.real(shared, name) for name in scenes.LEVELS}
    joined = check(consumers, tmp_path, meshes, 300, *CASES[case])
    assert min(joined.sum(), (~joined).sum()) > 50


@pytest.mark.parametrize("options", [{}, {"tile_size": 16}])
def test_detour_reaches_the_same_over_generated_links(consumers, tmp_path, options):
    consumers.need("detour")
    mesh, path = Jumping(clutter(0, 70), jumps=nb.Jumps(drop=2, gap=1.5, rise=1.2)).mesh, tmp_path / "a.navmesh"
    points = np.array(mesh.stats().island_points)
    pairs = np.random.default_rng(0).choice(points[mesh.wall_distances(points) > 0.03], (600, 2))
    mesh.export(path, **options)
    ours = mesh.find_paths(pairs[:, 0], pairs[:, 1]).complete
    assert min(ours.sum(), (~ours).sum()) > 100
    assert (consumers.ask("detour", {path: pairs})[0].reached == ours).all()


@pytest.mark.parametrize("suffix", ["tres", "tscn"])
def test_godot_4_with_default_settings_misses_no_pair(consumers, shared, tmp_path, suffix):
    consumers.need("godot4")
    for name in json.loads((shared / "data" / "levels" / "levels.json").read_text()):
        mesh, path = scenes.real(shared, name), tmp_path / f"a.{suffix}"
        pairs = seeded_pairs(mesh, 3000)
        joined = mesh.find_paths(pairs[:, 0], pairs[:, 1]).complete
        pairs = np.concatenate([pairs[joined][:200], pairs[~joined][:50]])
        assert joined.sum() >= 200
        assert not any("path_search_max_polygons" in note for note in scenes.export(mesh, path))
        check_answers(mesh, pairs, consumers.ask("godot4", {path: y_up(pairs, mesh.up)})[0], name, 0.4, 0.1)


def test_three_pathfinding_reads_obj(consumers, tmp_path):
    meshes = {name: scenes.fixtures()[name] for name in ("demo carved", "stairs turned", "bridge")}
    check(consumers, tmp_path, meshes, 60, "three_pathfinding", "obj", {})


def test_the_manual_shows_the_lines_that_are_run():
    root = Path(__file__).parents[3]
    page = (root / "docs" / "engines.md").read_text("utf-8")
    blocks = re.findall(r"```(?:cpp|js|gdscript3|gdscript)\n(.*?)```", page, re.DOTALL)
    drivers = [
        path.read_text() for path in [*DRIVERS.iterdir(), root / "benchmarks" / "detour_file.h"] if path.is_file()
    ]
    assert len(blocks) == 6
    for block in blocks:
        lines = {line.strip() for line in block.splitlines()}
        assert any(lines <= {line.strip() for line in driver.splitlines()} for driver in drivers), block
