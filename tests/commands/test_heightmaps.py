import numpy as np
import pytest
from PIL import Image

import navbake as nb

SIZES = ("--pixel-size", 0.5, "--white-height", 2)


@pytest.fixture
def ramp(tmp_path):
    """10 long and 5 wide, and 2 high at its far end."""
    Image.fromarray(np.tile(np.linspace(0, 65535, 21), (11, 1)).astype(np.uint16)).save(tmp_path / "ramp.png")
    return "ramp.png"


def test_a_heightmap_is_baked_explained_and_viewed(navbake, ramp):
    assert navbake("bake", ramp, *SIZES).status == 0
    mesh = nb.load("ramp.nav")
    assert mesh.stats().area == pytest.approx(9 * 4, rel=0.03)
    assert mesh.closest_point((7.5, 1.5, 2)).distance < 0.02
    assert navbake("explain", ramp, *SIZES, "--from", "1,0.2,1", "--to", "9,1.8,4").status == 0
    assert navbake("view", "ramp.nav", "--level", ramp, *SIZES, "--no-open").status == 0
    assert navbake("view", ramp, *SIZES, "--no-open").status == 0


@pytest.mark.parametrize("command", ["bake", "view"])
def test_without_its_sizes_both_meanings_of_an_image_are_named(navbake, ramp, command):
    refusal = navbake(command, ramp).refusal
    assert all(words in refusal for words in ("--pixel-size", "--white-height", "'navbake grid'"))


def test_a_png_source_is_a_heightmap_only_with_its_sizes(navbake, ramp, tmp_path):
    def write(lines):
        (tmp_path / "navbake.toml").write_text(f"[level]\nsources = ['{ramp}']\n{lines}")

    write("pixel_size = 0.5\nwhite_height = 2\n[checks.up]\nfrom = [1, 0.2, 1]\nto = [9, 1.8, 4]")
    assert navbake("check").status == navbake("bake").status == 0
    assert nb.load("ramp.nav").closest_point((7.5, 1.5, 2)).distance < 0.02
    write("pixel_size = 0.5")
    assert "white_height" in navbake("bake").refusal
    write("[agents.person]\nheight = 2")
    assert "pixel_size and white_height" in navbake("bake").refusal
    write("")
    assert navbake("bake").status == 0
    assert isinstance(nb.load("ramp.nav"), nb.NavGrid)
