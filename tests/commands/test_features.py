"""Obstacles, areas and links, from navbake.toml and from flags to `navbake path`."""

from pathlib import Path

import pytest

import navbake as nb
from fixtures.shapes import plane

FIELD = {
    "West": plane((0, 8), 0, (0, 10)),
    "Mud_1": plane((8, 12), 0, (0, 10)),
    "East": plane((12, 20), 0, (0, 10)),
    "Tower": plane((24, 28), 4, (3, 7)),
}
HEAD = '[level]\nsources = "field.obj"\n[agents.person]\n[agents.cart]\n'
FEATURES = """
[obstacles.gate]
box = { center = [15, 1, 5], half_extents = [0.1, 1, 6] }
enabled = false

[areas.mud]
faces = "mud*"
cost = 10

[areas.boards]
prism = { outline = [[8, 0], [9, 0], [9, 10], [8, 10]], bottom = 0, top = 1 }

[links.ladder]
start = [19, 0, 5]
end = [25, 4, 5]
bidirectional = false
agents = ["person"]
"""
ACROSS = "--from", "2,0,5", "--to", "18,0,5"
UP = "--from", "18,0,5", "--to", "26,4,5"


@pytest.fixture
def project(navbake, write_level):
    write_level("field.obj", FIELD)

    def bake(features, *flags):
        Path("navbake.toml").write_text(HEAD + features)
        return navbake("bake", *flags)

    return bake


def test_the_summary_lists_them(project):
    out = project(FEATURES, "--agent", "person").out
    assert all(words in out for words in ("gate (off)", "mud (cost 10), boards", "links     ladder"))


def test_the_later_area_wins_and_a_path_can_set_its_own_cost(navbake, project):
    project(FEATURES)
    assert navbake("path", "cart.nav", *ACROSS, "--json").document["cost"] == pytest.approx(13 + 30)
    assert navbake("path", "cart.nav", *ACROSS, "--cost", "mud=2", "--json").document["cost"] == pytest.approx(13 + 6)
    assert "cost 43" in navbake("path", "cart.nav", *ACROSS).out
    assert "cost" not in navbake("path", "cart.nav", *ACROSS, "--disable", "mud").out


def test_enable_and_avoid_leave_the_file_alone(navbake, project):
    project(FEATURES)
    before = Path("cart.nav").read_bytes()
    flags = [(), ("--enable", "gate"), ("--avoid", "mud")]
    assert [navbake("path", "cart.nav", *ACROSS, *each).status for each in flags] == [0, 1, 1]
    assert Path("cart.nav").read_bytes() == before


def test_a_link_is_only_for_its_agents_and_is_named_in_the_path(navbake, project):
    project(FEATURES)
    assert "25,4,5  by the link 'ladder'" in navbake("path", "person.nav", *UP).out
    assert navbake("path", "person.nav", *UP, "--json").document["links"]["1"]["name"] == "ladder"
    assert navbake("path", "person.nav", *UP, "--disable", "ladder").status == 1
    assert navbake("path", "cart.nav", *UP).status == 1


def test_the_area_flag_and_keyword_give_the_same_file(navbake, write_level):
    navbake("bake", write_level("field.obj", FIELD), "--area", "mud*=4")
    nb.bake("field.obj", areas={"mud*": 4}).save("again.nav")
    assert Path("field.nav").read_bytes() == Path("again.nav").read_bytes()
    assert navbake("path", "field.nav", *ACROSS, "--json").document["cost"] == pytest.approx(12 + 16)


def test_the_area_flag_wins_over_the_file(navbake, project):
    project(FEATURES, "--area", "mud*=3")
    assert navbake("path", "cart.nav", *ACROSS, "--json").document["cost"] == pytest.approx(12 + 12)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("[obstacles.a]\nenabled = true", "line 5, [obstacles]: 'a' needs exactly one of box, cylinder, prism"),
        ("[obstacles.a]\nbox = { center = [0, 0, 0] }", "line 6, [obstacles.a]: box is"),
        ("[obstacles.a]\nbox = { centre = [0, 0, 0] }", "Did you mean 'center'?"),
        ("[obstacles.a]\nbox = 3", "a table with the keys center, half_extents, yaw"),
        ("[areas.a]\ncylinder = { base = [0, 0, 0], radius = -1, height = 1 }", "radius is -1"),
        ("[areas.a]\nfaces = 'mud*'\ncost = 0", "cost is 0"),
        ("[areas.a]\nfaces = 'lava'", "Mud_1"),
        ("[areas]\ncost = 2", "Head it [areas.NAME]"),
        ("[links.a]\nstart = [0, 0, 0]", "needs a start and an end"),
        ("[links.a]\nstart = [0, 0]", "it must be a point"),
        ("[links.a]\nstrat = [0, 0, 0]", "Did you mean 'start'?"),
        ("[areas.a]\nfaces = 'mud*'\n[links.a]", "already names one of the areas"),
        ("[areas.a]\nfaces = 'mud*'\nagents = ['tank']", "the agents are 'person', 'cart'"),
    ],
)
def test_a_mistake_in_the_file_is_named(project, features, message):
    assert message in project(features).refusal


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--enable", "gaet"), "'gate'"),
        (("--enable", "gate", "--disable", "gate"), "both"),
        (("--avoid", "lava"), "lava"),
        (("--cost", "mud"), "such as mud=4"),
        (("--cost", "mud=0"), "above 0"),
    ],
)
def test_a_mistake_in_a_flag_is_named(navbake, project, flags, message):
    project(FEATURES)
    assert message in navbake("path", "cart.nav", *ACROSS, *flags).refusal
