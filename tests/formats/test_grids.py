"""Grids in .nav files."""

import json
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from navbake.formats.nav.container import pack, unpack
from navbake.formats.nav.grid import GRID_SECTIONS

KEPT = Path(__file__).with_name("version1_grid.nav")
"""Never write it again: it shows that old files still open."""


def sample():
    grid = nb.NavGrid(
        [[1, 1, 1, 1, 1], [1, 0, 0, 1, 1], [1, 1, 1, 1, 0]],
        0.5,
        (10, 20, 1),
        [[1, 2, 2, 1, 1], [1, 1, 1, 1, 1], [1, 1, 0.5, 1, 1]],
        "past_one_corner",
        terrain={"märsh": np.eye(3, 5, 2), "unused": False},
        up="z",
    )
    grid.add_obstacle(nb.Box((10, 20.5), (0.25, 0.25)), "door")
    grid.add_link((10, 20), (12, 20.5), name="rope")
    return grid


def test_the_kept_file_opens_and_is_what_is_written_today(tmp_path):
    grid, made = nb.load(KEPT), sample()
    assert (grid.cell_size, grid.origin, grid.diagonal, grid.up) == (0.5, (10, 20, 1), "past_one_corner", "z")
    assert (grid.terrain_names, list(grid.obstacles), list(grid.links)) == (("märsh", "unused"), ["door"], ["rope"])
    for layer in ("walkable", "costs", "terrain"):
        assert np.array_equal(getattr(grid, layer), getattr(made, layer))
    for each in (grid, made):
        each.save(tmp_path / "again.nav")
        sections = unpack(tmp_path / "again.nav", [*GRID_SECTIONS, "changes"])  # It skips the optional "stats".
        assert b"".join(pack(sections)) == KEPT.read_bytes()


@pytest.mark.parametrize(
    "change",
    [
        {"rows": 4},
        {"rows": 10**30},
        {"columns": "5"},
        {"cell_size": -1},
        {"origin": None},
        {"diagonal": []},
        {"up": 3},
        {"terrain": ["märsh", 7]},
        {"terrain": [[], {}]},
        {"terrain": []},
        {"grid": b"[]"},
        {"walkable": None},
        {"costs": bytes(120)},
    ],
    ids=str,
)
def test_a_file_that_makes_no_sense(tmp_path, change):
    sections = {name: bytes(content) for name, content in unpack(KEPT, [*GRID_SECTIONS, "changes"]).items()}
    if change.keys() & {"grid", "walkable", "costs"}:
        sections |= change
    else:
        sections["grid"] = json.dumps(json.loads(sections["grid"]) | change).encode()
    (tmp_path / "bad.nav").write_bytes(b"".join(pack({name: each for name, each in sections.items() if each})))
    with pytest.raises(nb.FileError, match="is damaged"):
        nb.load(tmp_path / "bad.nav")


def test_a_grid_is_exported_as_its_mesh(tmp_path):
    grid = nb.NavGrid([[1, 1], [1, 0]])
    for name, surface in (("grid.obj", grid), ("mesh.obj", grid.to_mesh())):
        surface.export(tmp_path / name)
    assert (tmp_path / "grid.obj").read_bytes() == (tmp_path / "mesh.obj").read_bytes()
