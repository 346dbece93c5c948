"""Whatever the triangles, a bake gives a valid mesh or says that there is no ground."""

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import soup_level
from tests.baker.soups import random_settings, random_soup

pytestmark = pytest.mark.filterwarnings("ignore:A cell size of:navbake.errors.NavbakeWarning")

# Floors that cross or are offered two neighbours, faces both underfoot and overhead, and tiles that disagree.
HARD_SEEDS = [156, 177, 232, 256, 269, 402, 750, 961, 1057]


def baked(soup, seed, **options):
    agent, settings = random_settings(seed)
    try:
        return nb.bake(soup_level(soup), nb.Agent(**agent), **settings, **options)
    except nb.BakeError as error:
        if "no walkable ground" not in str(error):
            raise
        return None


@pytest.mark.parametrize("seeds", [range(start, start + 40) for start in (0, 40, 80)] + [HARD_SEEDS])
def test_a_soup_gives_a_valid_mesh_or_no_ground(seeds):
    meshes = [mesh for seed in seeds if (mesh := baked(random_soup(seed), seed))]
    assert len(meshes) > len(seeds) / 2
    for mesh in meshes:
        mesh.validate()
        ends = mesh.vertices[np.random.default_rng(0).integers(len(mesh.vertices), size=(2, 20))]
        assert all(path.status != "off_surface" for path in mesh.find_paths(*ends))


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 6, 7, 8, 9])
def test_order_of_triangles_and_corners_changes_no_byte(seed, tmp_path):
    soup = random_soup(seed)
    generator = np.random.default_rng(seed)
    turns = (np.arange(3) + generator.integers(3, size=(len(soup), 1))) % 3
    shuffled = generator.permutation(np.take_along_axis(soup, turns[:, :, None], axis=1))
    nb.bake(soup_level(soup), workers=1).save(tmp_path / "one.nav")
    nb.bake(soup_level(shuffled), workers=3).save(tmp_path / "other.nav")
    assert (tmp_path / "one.nav").read_bytes() == (tmp_path / "other.nav").read_bytes()


@pytest.mark.parametrize("seeds", [range(200, 230), range(230, 260)])
def test_roughness_and_any_gap_keep_a_soup_valid(seeds):
    meshes = []
    for seed in seeds:
        roughness, share = np.random.default_rng([seed, 2]).choice([0, 0.001, 0.03, 0.15]), seed % 5 / 2
        max_gap = share * random_settings(seed)[0]["radius"]
        meshes += filter(None, [baked(random_soup(seed), seed, roughness=roughness, max_gap=max_gap)])
    assert len(meshes) > len(seeds) / 2
    for mesh in meshes:
        mesh.validate()
