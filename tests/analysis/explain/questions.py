"""Asks for explanations in a scene's own frame, and applies their advice."""

import re
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles
from fixtures.shapes import box
from navbake.level.level import labelled
from navbake.level.names import Label
from tests.cases.baked import PERSON

WIDE = replace(PERSON, radius=0.5)
POINT = r"\((-?[\d.]+), (-?[\d.]+), (-?[\d.]+)\)"


def named_level(scene, placement=Placement()):  # noqa: B008
    faces = np.repeat(np.arange(len(scene)), [len(shape) for shape in scene.values()])
    return labelled(soup_level(placement.to_world(triangles(scene))), [Label(name) for name in scene], faces)


def partition(name, x, depth, *doors):
    """A wall across z 0..depth, with doors given as (middle, width) or (middle, width, headroom)."""
    span, scene, z = (x - 0.1, x + 0.1), {}, 0
    for index, (middle, width, *headroom) in enumerate(doors):
        scene[f"{name}_{index}"] = box(span, (0, 3), (z, middle - width / 2))
        z = middle + width / 2
        if headroom:
            scene[f"{name}_Lintel_{index}"] = box(span, (headroom[0], 3), (middle - width / 2, z))
    return scene | {f"{name}_{len(doors)}": box(span, (0, 3), (z, depth))}


def points_in(text):
    return np.array(re.findall(POINT, text), float)


def exactly(value):
    """Far better than the 3% that is promised."""
    return pytest.approx(value, rel=0.002)


@dataclass
class Question:
    scene: dict
    ends: tuple
    agent: nb.Agent = PERSON
    keywords: dict = field(default_factory=dict)
    placement: Placement = field(default_factory=Placement)

    def __post_init__(self):
        self.level, self.points = named_level(self.scene, self.placement), self.placement.to_world(self.ends)
        self.answer = nb.explain(self.level, self.agent, *self.points, **self.keywords)
        self.at = self.placement.to_scene(self.answer.at)

    def advised_mesh(self):
        """Baked with the advised settings, and given the advised links."""
        words = re.findall(r"a (radius|height|climb|slope|cell size|max_gap) of (\d+\.?\d*)", str(self.answer))
        settings = self.keywords | {key.replace(" ", "_"): float(value) for key, value in words} | self.answer.settings
        agent = nb.Agent(**{key: settings.pop(key, value) for key, value in asdict(self.agent).items()})
        mesh = nb.bake(self.level, agent, **settings)
        for blocker in self.answer.blockers:
            if "add a link" in blocker.advice:
                mesh.add_link(*points_in(blocker.advice))
        return mesh

    def is_opened_by_advice(self):
        return self.advised_mesh().reachable(*self.points)
