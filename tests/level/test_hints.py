import json

import numpy as np
import pytest

import navbake as nb
from fixtures.demo import DEMO_FILE
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from navbake.level.hints import level_hints


def flags_hinted(level, agent=None):
    return [hint[hint.rindex("--") :].rstrip(".") for hint in level_hints(level, agent or nb.Agent())]


def turned(level):
    """The level with its other axis up, read as if it were not."""
    order, advice = ([2, 0, 1], "--up z") if level.up == "y" else ([1, 2, 0], "--up y")
    return nb.Level(level.vertices[:, order], level.faces, level.up), advice


def test_real_levels(shared):
    folder = shared / "data" / "levels"
    levels = json.loads((folder / "levels.json").read_text())
    assert "house.obj" in levels
    for name, settings in levels.items():
        level, agent = nb.load_level(folder / name, settings["up"], settings["scale"]), nb.Agent(**settings["agent"])
        assert flags_hinted(level, agent) == [], name
        assert flags_hinted(nb.Level(level.vertices * 100, level.faces, level.up), agent) == ["--scale 0.01"], name
        wrong, advice = turned(level)
        # The house has as much wall as floor, and is nearly as tall as it is wide.
        assert flags_hinted(wrong, agent) == ([] if name == "house.obj" else [advice]), name


def test_demo():
    level = nb.load_level(DEMO_FILE)
    assert flags_hinted(level) == []
    assert flags_hinted(turned(level)[0]) == ["--up z"]
    assert flags_hinted(nb.load_level(DEMO_FILE, scale=100)) == ["--scale 0.01"]
    assert flags_hinted(nb.load_level(DEMO_FILE, scale=100), nb.Agent(40, 180, 30)) == []


@pytest.mark.parametrize(
    "shapes",
    [
        [box((0, 40), (0, 3), (0, 1.5))],
        [box((0, 10), (0, 60), (0, 10))],
        [plane((0, 2000), 0, (0, 2000)), *(box((at, at + 20), (0, 30), (at, at + 20)) for at in range(0, 2000, 100))],
    ],
    ids=["corridor", "tower", "town"],
)
def test_odd_shapes_get_none(shapes):
    assert flags_hinted(soup_level(np.concatenate(shapes))) == []


@pytest.mark.parametrize("name", ["Floor-colonly", "UCX_Ramp"])
def test_collision_names(load, name):
    text = DEMO_FILE.read_text().replace("o Floor", f"o {name}")
    assert flags_hinted(load("a.obj", text)) == ["--collision-only"]
    assert flags_hinted(load("a.obj", text, collision_only=True)) == []
    assert flags_hinted(load("a.obj", text, exclude=name)) == []
