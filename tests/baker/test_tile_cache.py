"""A bake with a tile cache is the same as one without, and redoes only what it must."""

import numpy as np
import pytest

import navbake as nb
from benchmarks.town import town
from fixtures.scene import soup_level
from fixtures.shapes import box

TOWN = town(5)
SOUP = TOWN.vertices[TOWN.faces]
TILES = 16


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


def test_a_bake_that_was_stopped_resumes(bake, tmp_path):
    def stop_at_five(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nb.bake(TOWN, tile_cache=tmp_path / "tiles", progress=stop_at_five)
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
