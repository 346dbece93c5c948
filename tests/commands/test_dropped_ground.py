"""What `bake` and `stats` say of dropped ground, and the seeds of navbake.toml."""

from pathlib import Path

import pytest

import navbake as nb
from fixtures.real_ground import sky_dome
from fixtures.shapes import plane

LEDGES = {
    "Floor": plane((0, 6), 0, (0, 6)),
    "Ledge": plane((7, 12), 3, (0, 6)),
    "Roof": plane((13, 30), 6, (0, 6)),
}
PROJECT = """
[level]
sources = ["ledges.obj"]
[bake]
seeds = [[3, 0, 3]]
[agents.person]
output = "ledges.nav"
[links.ladder]
start = [5, 0, 3]
end = [8, 3, 3]
bidirectional = false
enabled = {enabled}
[links.drop]
start = [14, 6, 3]
end = [11, 3, 3]
bidirectional = false
"""


def test_the_summary_and_stats_name_the_solid_that_took_the_level(navbake, write_level):
    baked = navbake("bake", write_level("sky.obj", sky_dome(20)))
    assert "'Sky'" in baked.err
    for text in baked.out, navbake("stats", "sky.nav").out:
        assert "inside closed solids (Sky). Warning: that is most of the ground; see --no-solids" in text
    (dropped,) = navbake("stats", "sky.nav", "--json").document["dropped"]
    assert dropped == {"cause": "solids", "area": pytest.approx(400, rel=0.05), "is_most": True, "names": ["Sky"]}
    kept = navbake("bake", "sky.obj", "--no-solids")
    assert "dropped" not in kept.out
    assert "no solids" in kept.out


@pytest.mark.parametrize("enabled", ["true", "false"])
def test_seeds_follow_links_in_their_direction(navbake, write_level, enabled):
    write_level("ledges.obj", LEDGES)
    Path("navbake.toml").write_text(PROJECT.format(enabled=enabled))
    baked = navbake("bake")
    assert "that no seed reaches. Warning: that is most of the ground" in baked.out
    assert nb.load("ledges.nav").stats().island_areas == pytest.approx((25, 20), rel=0.01)
