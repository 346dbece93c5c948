"""Bakes a part of the level again with other settings, to find out what they would open."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from navbake.analysis.explain.source_geometry import Scenery
from navbake.baker.pipeline import bake
from navbake.errors import BakeError, SettingsError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats

_BODY = {field.name for field in fields(Agent)}
UNTRIMMED: dict[str, Any] = {"seeds": (), "min_island_area": 0.0}


def bake_again(level: Level, agent: Agent, settings: BakeSettings, changes: Mapping[str, Any]) -> NavMesh | None:
    """With some fields of the agent and keywords of the bake changed. None if that gives no mesh."""
    keywords = asdict(settings) | {key: value for key, value in changes.items() if key not in _BODY}
    if settings.cell_size == agent.radius / 2 and "cell_size" not in changes:
        keywords["cell_size"] = None  # The default follows the radius.
    if settings.cell_height == agent.height / 200 and "cell_height" not in changes:
        keywords["cell_height"] = None
    try:
        with warnings.catch_warnings(action="ignore"):  # The first bake gave them.
            return bake(level, replace(agent, **{key: changes[key] for key in _BODY & changes.keys()}), **keywords)
    except (BakeError, SettingsError):
        return None


def bake_box(scenery: Scenery, box: Floats, changes: Mapping[str, Any]) -> NavMesh | None:
    """Only what is in a box of the inner frame, (2, 3), with no island dropped."""
    level, agent = scenery.level, scenery.agent
    margin = np.array([2 * scenery.clearance, 2 * scenery.clearance, 2 * agent.height])
    faces = scenery.near(box[0] - margin, box[1] + margin)
    if not len(faces):
        return None
    if 2 * len(faces) < len(level.faces):
        corners = level.vertices[level.faces[faces]].reshape(-1, 3)
        level = Level(corners, np.arange(len(corners)).reshape(-1, 3), level.up, unwalkable=level.unwalkable[faces])
    if scenery.settings.bounds:
        box = box.clip(*inner_bounds(scenery))
    bounds = np.sort(from_z_up(box, level.up), axis=0)
    return bake_again(level, agent, scenery.settings, {**UNTRIMMED, "bounds": bounds, **changes})


def inner_bounds(scenery: Scenery) -> Floats:
    return np.sort(to_z_up(np.array(scenery.settings.bounds), scenery.level.up), axis=0)


def box_round(scenery: Scenery, points: Floats, clearances: float) -> Floats:
    margin = np.array(
        [clearances * scenery.clearance] * 2 + [scenery.agent.height + clearances * scenery.clearance / 2]
    )
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def furnished(bare: NavMesh | None, like: NavMesh, without: Collection[int] = ()) -> NavMesh | None:
    """Gives a new mesh the links and obstacles of another, but for the obstacles at these places."""
    if bare is not None and (like.obstacles.all() or like.links.all()):
        with warnings.catch_warnings(action="ignore"), bare.changes():
            for index, obstacle in enumerate(like.obstacles.all()):
                bare.add_obstacle(obstacle.shape, obstacle.name, enabled=obstacle.enabled and index not in without)
            for link in like.links.all():
                bare.add_link(link.start, link.end, link.bidirectional, link.snap, name=link.name, enabled=link.enabled)
    return bare
