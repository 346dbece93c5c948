"""Signs that a level is about to be baked with the wrong settings. Each is a guess, so none stops a bake."""

from typing import NamedTuple

import numpy as np

from navbake.level.collision import colliding, collision_names
from navbake.level.level import Level, labels_of
from navbake.level.names import listed
from navbake.settings import Agent
from navbake.support.arrays import Floats

_FACES_AT_ONCE = 1 << 15
_FLAT = 0.8
"""The least cosine between the normal of a floor and the up axis."""
_WALL = 0.2
"""The greatest for a wall."""
_HUGE = 50
"""In heights of the agent. A wall of one metre, written in centimetres, is this tall beside a person."""


class _Survey(NamedTuple):
    extent: Floats
    facing: Floats
    """(2, 3). The area that faces along each axis, and against it."""
    has_huge_walls: bool
    has_huge_faces: bool


def level_hints(level: Level, agent: Agent) -> list[str]:
    with np.errstate(all="ignore"):
        survey = _survey(level, agent)
    hints = _collision_hint(level), _up_hint(level, survey, agent), _unit_hint(survey, agent)
    return [hint for hint in hints if hint]


def _collision_hint(level: Level) -> str | None:
    labels = labels_of(level)
    names = collision_names(labels)
    if not names or all(colliding(labels)):
        return None
    return f"The level has collision geometry ({listed(names, 3)}). To bake what collides, use --collision-only."


def _up_hint(level: Level, survey: _Survey, agent: Agent) -> str | None:
    """Levels are wider than they are tall, and have more floor than any one side has wall."""
    up, other = (1, 2) if level.up == "y" else (2, 1)
    floor, other_floor = survey.facing[:, up].max(), survey.facing[0, other]
    is_tall = survey.extent[other] < 0.75 * survey.extent[up]
    is_more_than_a_corridor = survey.extent[up] > 3 * agent.height or other_floor > 10 * floor
    if not (is_tall and is_more_than_a_corridor and other_floor > 1.3 * max(floor, survey.facing[:, 0].max())):
        return None
    axis = "xyz"[other]
    return f"The level looks {axis.upper()}-up: most of its flat area faces that way. If so, use --up {axis}."


def _unit_hint(survey: _Survey, agent: Agent) -> str | None:
    if survey.extent.max() < 4 * _HUGE * agent.height or not (survey.has_huge_walls or survey.has_huge_faces):
        return None
    return (
        f"The level is {survey.extent.max():,.0f} across, and the agent {agent.height:g} high. "
        "If the level is in centimetres, use --scale 0.01."
    )


def _survey(level: Level, agent: Agent) -> _Survey:
    up, huge = "xyz".index(level.up), _HUGE * agent.height
    columns = np.ascontiguousarray(level.vertices.T)
    facing, wall_area, huge_wall_area, huge_faces = np.zeros((2, 3)), 0.0, 0.0, 0
    for start in range(0, len(level.faces), _FACES_AT_ONCE):
        a, b, c = (columns.take(corner, axis=1) for corner in level.faces[start : start + _FACES_AT_ONCE].T)
        normals = np.cross(b - a, c - a, axis=0)
        areas = np.sqrt((normals * normals).sum(axis=0))
        facing += [np.where(sign * normals > _FLAT * areas, areas, 0).sum(axis=1) for sign in (1, -1)]
        is_wall = np.abs(normals[up]) < _WALL * areas
        wall_area += areas[is_wall].sum()
        huge_wall_area += areas[is_wall & (np.ptp([a[up], b[up], c[up]], axis=0) > huge)].sum()
        huge_faces += int((areas > huge * huge).sum())
    return _Survey(np.ptp(columns, axis=1), facing, huge_wall_area > wall_area / 2, huge_faces > len(level.faces) / 2)
