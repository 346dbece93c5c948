"""Heuristics that spot wrong settings before a bake: the up axis, the unit, unused collision geometry."""

from typing import NamedTuple

import numpy as np

from navbake.level.collision import colliding, collision_names
from navbake.level.level import Level, labels_of, unread_shapes_of
from navbake.settings import Agent
from navbake.support.arrays import Floats
from navbake.support.formatting import quoted_names

_FACES_PER_BATCH = 1 << 15
_MIN_FLOOR_COSINE, _MAX_WALL_COSINE = 0.8, 0.2
"""Of the angle between a face's normal and the up axis."""
_HUGE_HEIGHTS = 50
"""In agent heights. A wall of 1 m in a level that is in centimetres is about this tall, for a person in metres."""


class _FaceStats(NamedTuple):
    extent: Floats
    facing: Floats
    """(2, 3). The area of the faces whose normals point along each axis (row 0) and against it (row 1)."""
    has_huge_walls: bool
    has_huge_faces: bool


def level_hints(level: Level, agent: Agent) -> list[str]:
    with np.errstate(all="ignore"):
        stats = _face_stats(level, agent)
    hints = _collision_hint(level), _up_hint(level, stats, agent), _unit_hint(stats, agent)
    return [hint for hint in hints if hint]


def _collision_hint(level: Level) -> str | None:
    labels = labels_of(level)
    names, shapes = collision_names(labels), unread_shapes_of(level)
    if shapes:
        return (
            f"The level has collision shapes ({quoted_names(list(dict.fromkeys(shapes)), 3)}), which are not baked. "
            "To bake what collides, use --collision-only."
        )
    if not names or all(colliding(labels)):
        return None
    return f"The level has collision geometry ({quoted_names(names, 3)}). To bake what collides, use --collision-only."


def _up_hint(level: Level, stats: _FaceStats, agent: Agent) -> str | None:
    """Assumes that a level is wider than it is tall, and has more floor area than wall area facing any one way."""
    up, other = (1, 2) if level.up == "y" else (2, 1)
    floor, other_floor = stats.facing[:, up].max(), stats.facing[0, other]
    is_tall = stats.extent[other] < 0.75 * stats.extent[up]
    is_more_than_a_corridor = stats.extent[up] > 3 * agent.height or other_floor > 10 * floor
    if not (is_tall and is_more_than_a_corridor and other_floor > 1.3 * max(floor, stats.facing[:, 0].max())):
        return None
    axis = "xyz"[other]
    return f"The level looks {axis.upper()}-up: most of its flat area faces that way. If so, use --up {axis}."


def _unit_hint(stats: _FaceStats, agent: Agent) -> str | None:
    if stats.extent.max() < 4 * _HUGE_HEIGHTS * agent.height or not (stats.has_huge_walls or stats.has_huge_faces):
        return None
    return (
        f"The level is {stats.extent.max():,.0f} across, and the agent {agent.height:g} high. "
        "If the level is in centimetres, use --scale 0.01."
    )


def _face_stats(level: Level, agent: Agent) -> _FaceStats:
    up, huge = "xyz".index(level.up), _HUGE_HEIGHTS * agent.height
    columns = np.ascontiguousarray(level.vertices.T)
    facing, wall_area, huge_wall_area, huge_faces = np.zeros((2, 3)), 0.0, 0.0, 0
    for start in range(0, len(level.faces), _FACES_PER_BATCH):
        a, b, c = (columns.take(corner, axis=1) for corner in level.faces[start : start + _FACES_PER_BATCH].T)
        normals = np.cross(b - a, c - a, axis=0)
        areas = np.sqrt((normals * normals).sum(axis=0))
        facing += [np.where(sign * normals > _MIN_FLOOR_COSINE * areas, areas, 0).sum(axis=1) for sign in (1, -1)]
        is_wall = np.abs(normals[up]) < _MAX_WALL_COSINE * areas
        wall_area += areas[is_wall].sum()
        huge_wall_area += areas[is_wall & (np.ptp([a[up], b[up], c[up]], axis=0) > huge)].sum()
        huge_faces += int((areas > huge * huge).sum())
    return _FaceStats(
        np.ptp(columns, axis=1), facing, huge_wall_area > wall_area / 2, huge_faces > len(level.faces) / 2
    )
