"""A bake with a tile cache is the same as one without, and redoes only what it must."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import navbake as nb
from benchmarks.town import town
from fixtures.scene import soup_level
from fixtures.shapes import box
from navbake.baker.tiling import cache as tile_cache
from navbake.jit import cache as kernel_cache

TOWN = town(5)
SOUP = TOWN.vertices[TOWN.faces]
TILES = 16
KILLED_AT_FIVE = """
import os, signal, sys
import navbake as nb
from benchmarks.town import town

nb.bake(town(5), tile_cache=sys.argv[1], progress=lambda done, _: done == 5 and os.kill(os.getpid(), signal.SIGKILL))
"""


@pytest.fixture
def bake(tmp_path):
    """Bakes with the cache, holds the file against a fresh bake's, and tells how many tiles were baked."""

    def run(level, *agent, **options):
        cache = nb.TileCache(tmp_path / "tiles")
        nb.bake(level, *agent, tile_cache=cache, **options).save(tmp_path / "cached.nav")
        nb.bake(level, *agent, **options).save(tmp_path / "fresh.nav")
        assert (tmp_path / "cached.nav").read_bytes() == (tmp_path / "fresh.nav").read_bytes()
        return cache.baked

    return run


def test_the_same_triangles_in_any_order_bake_nothing(bake):
    assert bake(TOWN) == TILES
    assert bake(soup_level(np.random.default_rng(0).permutation(SOUP))) == 0


@pytest.mark.parametrize(("x", "z", "touched"), [(1, 1, 1), (60, 40, 1), (47.5, 40, 2), (79.5, 79.5, 4)])
def test_an_edit_redoes_the_tiles_that_it_touches(bake, x, z, touched):
    """Tiles are 32 wide here, with seams near 16, 48 and 80. The new box renumbers the solids of other tiles."""
    bake(TOWN)
    assert bake(soup_level(np.concatenate([SOUP, box((x, x + 1), (0, 1), (z, z + 1))]))) == touched


@pytest.mark.parametrize(
    "options",
    [{"cell_size": 0.26}, {"cell_height": 0.02}, {"two_sided": True}, {"bounds": ((-1, -1, -1), (101, 2, 101))}],
    ids=lambda options: next(iter(options)),
)
def test_other_settings_take_no_tile_of_the_old_ones(bake, options):
    bake(TOWN)
    assert bake(TOWN, **options) == TILES
    assert bake(TOWN, nb.Agent(climb=0.1), **options) == TILES


def test_moving_a_solid_with_an_open_bottom_redoes_only_its_new_tile(bake):
    """The baker adds faces of its own to close it."""

    def with_shed(x):
        shed = box((x, x + 3), (0, 3), (0.5, 3.5))
        return soup_level(np.concatenate([SOUP, shed[shed[..., 1].any(axis=1)]]))

    assert [bake(with_shed(x)) for x in (1, 5, 1)] == [TILES, 1, 0]


@pytest.mark.parametrize("edited", ["baker.erosion.erode", "baker.tiling.cache"])
def test_other_code_takes_no_tile_of_the_old(bake, monkeypatch, edited):
    bake(TOWN)
    source = kernel_cache._source
    monkeypatch.setattr(tile_cache, "source_hash", kernel_cache.source_hash.__wrapped__)
    monkeypatch.setattr(
        kernel_cache, "_source", lambda module: (source(module)[0] + b"#" * (module == edited), source(module)[1])
    )
    assert bake(TOWN) == TILES


def test_a_bake_that_was_stopped_resumes(bake, tmp_path):
    def stop_at_five(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nb.bake(TOWN, tile_cache=tmp_path / "tiles", progress=stop_at_five)
    assert bake(TOWN) == TILES - 5


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_bake_that_was_killed_resumes(bake, tmp_path):
    command = [sys.executable, "-c", KILLED_AT_FIVE, tmp_path / "tiles"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr
    assert bake(TOWN) == TILES - 5


def test_damaged_and_swapped_files_are_baked_again(bake, tmp_path):
    bake(TOWN)
    empty, cut, flipped, swapped, other = sorted((tmp_path / "tiles").iterdir())[:5]
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-8])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\xff")
    swapped.write_bytes(other.read_bytes())
    assert bake(TOWN) == 4
    assert bake(TOWN) == 0


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "tiles").write_text("mine")
    with pytest.raises(nb.FileError, match="Cannot keep tiles in"):
        nb.bake(TOWN, tile_cache=tmp_path / "tiles")
    assert (tmp_path / "tiles").read_text() == "mine"


def test_an_empty_name_is_not_the_current_folder():
    with pytest.raises(nb.FileError, match="name is empty"):
        nb.TileCache("")


@pytest.mark.parametrize("fault", [errno.EROFS, errno.ENOSPC])
def test_a_cache_that_cannot_be_written_is_read_and_warns_once(bake, tmp_path, monkeypatch, fault):
    bake(TOWN)
    for file in sorted((tmp_path / "tiles").iterdir())[:3]:
        file.unlink()
    replace = os.replace

    def refuse_tiles(draft, target):
        if str(target).endswith(".tile"):
            raise OSError(fault, os.strerror(fault))
        replace(draft, target)

    monkeypatch.setattr(os, "replace", refuse_tiles)  # Permissions would not stop root.
    with pytest.warns(nb.NavbakeWarning, match=f"Not all tiles are kept.*{os.strerror(fault)}") as told:
        assert bake(TOWN) == 3
    assert len(told) == 1
    assert len(os.listdir(tmp_path / "tiles")) == TILES - 3


def test_a_cache_outlives_its_folder_and_a_change_of_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cache = nb.TileCache("tiles")
    shutil.rmtree("tiles")
    monkeypatch.chdir(tmp_path.parent)
    nb.bake(TOWN, tile_cache=cache)
    assert len(os.listdir(tmp_path / "tiles")) == TILES
