import re
from pathlib import Path

import pytest

import navbake as nb
from navbake.project.keys import HOMES
from navbake.project.plan import make_plan

LEVEL = '[level]\nsources = ["a.obj"]\n'
FULL = """# F\xfcr alle
[level]
sources = ["a.obj", '..\\parts\\b.glb']
up = "Z"
exclude = "Sky*"
collision_only = true

[bake]
cell_size = 0.1
two_sided = true

[agents.person]
radius = 0.3

[agents.tank]
cell_size = 0.4
seeds = [[1, 2, 3.5]]
output = "out/heavy.nav"
"""


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game").mkdir()

    def make(content, *agents, **flags):
        Path("game/navbake.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return make_plan(["game/navbake.toml"], flags, agents)

    return make


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_saved_in_any_way(plan, encoding, line_end):
    made = plan(FULL.replace("\n", line_end).encode(encoding))
    assert made.sources == [Path("game/a.obj"), Path("game/../parts/b.glb")]
    assert made.level_keywords == {"up": "z", "exclude": ("Sky*",), "collision_only": True}
    assert [(target.name, target.agent, target.bake_keywords, Path(target.output)) for target in made.targets] == [
        ("person", nb.Agent(radius=0.3), {"cell_size": 0.1, "two_sided": True}, Path("game/person.nav")),
        ("tank", nb.Agent(), {"cell_size": 0.4, "two_sided": True, "seeds": [(1, 2, 3.5)]}, Path("game/out/heavy.nav")),
    ]


def test_flags_win_even_when_they_are_zero_or_false(plan):
    made = plan(FULL, "person", radius=0.0, two_sided=False, exclude=["Fog"], up=None, output="here.nav")
    assert made.level_keywords == {"up": "z", "exclude": ["Fog"], "collision_only": True}
    (target,) = made.targets
    assert (target.agent.radius, target.bake_keywords["two_sided"], target.output) == (0, False, "here.nav")


def test_file_with_no_agents(plan):
    (target,) = plan(LEVEL).targets
    assert (target.name, target.agent, Path(target.output)) == ("default", nb.Agent(), Path("game/a.nav"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("[bake]", "names no level"),
        ("[level]\nsource = 'a.obj'", "line 2, [level]: unknown key 'source'. Did you mean 'sources'?"),
        ("sources = ['a.obj']", "line 1: unknown key 'sources'. It belongs under [level]."),
        (LEVEL + "[agent.tank]", "line 3: unknown key 'agent'. Did you mean 'agents'?"),
        (LEVEL + "[agents.a]\nradius = 1\n[agents.b]\nraduis = 1", "line 6, [agents.b]: unknown key 'raduis'"),
        (LEVEL + "[bake]\nCell-Size = 1", "Did you mean 'cell_size'?"),
        (LEVEL + "[bake]\nagent_radius = 1", "Did you mean 'radius', under [agents.NAME]?"),
        (LEVEL + "[bake]\ntile_cache = 't'", "It is only a flag: give --tile-cache to 'navbake bake'."),
        (LEVEL + "[bake]\ncache = 't'", "The keys here are cell_size,"),
        (LEVEL + "[bake]\nthreads = 2", "The keys here are cell_size,"),
        (LEVEL + "[agents.a]\nwalkable_slope_angle = 30", "Did you mean 'slope'?"),
        (LEVEL + "[bake]\nzzz = 1", "The keys here are cell_size,"),
        (LEVEL + "[agents]\nradius = 1", "line 4, [agents]: radius belongs to a named agent"),
        (LEVEL + "[[agents]]\nradius = 1", "it must be a table"),
        (LEVEL + "[agents.'../up']", "cannot name an agent"),
        (LEVEL + "[agents.a]\nclimb = 3", "agent 'a': climb is 3"),
        (LEVEL + "[agents.a]\n[agents.b]\noutput = './a.nav'", "also the output of 'a'"),
        (LEVEL + "scale = 0,01\n", "decimal comma"),
        (LEVEL + "scale = '0.01'", "line 3, [level]: scale is '0.01'; it must be a number, without quotes"),
        (LEVEL + "scale =\xa02\n", "no-break space"),
        (LEVEL + "scale = nan", "scale is nan"),
        (LEVEL + "scale = true", "scale is True"),
        (LEVEL + "up = z\n", "Put text in quotes"),
        (LEVEL + "up = \u201cz\u201d\n", "straight quotes"),
        (LEVEL + "collision_only = 'false'", "true or false"),
        (LEVEL + "exclude = [1]", "exclude is [1]"),
        (LEVEL + "[bake]\nseeds = [[1,5, 0, 2]]", "list of points"),
        (LEVEL + "[bake]\nworkers = 1.5", "whole number"),
        ('[level]\nsources = "maps\\town.obj"', "forward slashes"),
        ('[level]\nsources = "maps\\city.obj"\n', "forward slashes"),
        (LEVEL[:-4], "cut off"),
        ("a = " + "[" * 9999, "nested too deeply"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_are_named(plan, text, words):
    with pytest.raises(nb.SettingsError, match=f"^game.navbake.toml.*{re.escape(words)}"):
        plan(text)


def test_choosing_agents(plan):
    with pytest.raises(nb.SettingsError, match=r"no agent 'tnak'\. It has 'person', 'tank'"):
        plan(FULL, "tnak")
    with pytest.raises(nb.SettingsError, match="Choose one with --agent"):
        plan(FULL, output="both.nav")


def test_the_manual_names_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "config.md").read_text()
    assert [key for key in HOMES if f"`{key}`" not in manual] == []
