"""Trial bakes: the level, or a part of it, baked again with other settings to see what they open."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry, solids_of
from navbake.baker.input.prepare import prepare_faces
from navbake.baker.options import checked_execution, checked_settings
from navbake.baker.pipeline import bake_level
from navbake.errors import BakeError, SettingsError
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import Agent, BakeSettings, default_cell_height, default_max_gap
from navbake.support.arrays import Floats
from navbake.surface.handles import Link

_AGENT_FIELDS = {field.name for field in fields(Agent)}
NO_ISLAND_FILTERS: dict[str, Any] = {"seeds": (), "min_island_area": 0.0}


def bake_again(
    level: Level, agent: Agent, settings: BakeSettings, changes: Mapping[str, Any], links: Iterable[Link] = ()
) -> NavMesh | None:
    """Bakes the level with some fields of the agent or keywords of the bake changed. None if that gives no mesh.

    The seeds follow the links, which are not added.
    """
    keywords = vars(settings) | {key: value for key, value in changes.items() if key not in _AGENT_FIELDS}
    keywords["cell_size"] = _cell_size_after(agent, settings, changes)
    if "max_gap" not in changes:
        keywords["max_gap"] = min(max_gap_after(agent, settings, changes), widest_gap(agent, settings, changes))
    is_default = settings.cell_height == default_cell_height(agent, settings.roughness)
    if is_default and "cell_height" not in changes:
        keywords["cell_height"] = None
    try:
        with warnings.catch_warnings(action="ignore"):  # The first bake gave them.
            agent = replace(agent, **{key: changes[key] for key in _AGENT_FIELDS & changes.keys()})
            return bake_level(
                level, agent, checked_settings(agent, keywords), checked_execution({}), map(_keywords, links)
            )
    except (BakeError, SettingsError):
        return None


def max_gap_after(agent: Agent, settings: BakeSettings, changes: Mapping[str, Any]) -> float:
    """The `max_gap` that a change of other settings leaves: the default follows the radius, and any other stays."""
    if settings.max_gap is not None:
        return settings.max_gap
    changed = replace(agent, radius=changes.get("radius", agent.radius))
    return default_max_gap(changed, _cell_size_after(agent, settings, changes))


def widest_gap(agent: Agent, settings: BakeSettings, changes: Mapping[str, Any]) -> float:
    """The greatest `max_gap` that `bake` takes after the changes."""
    return max(2 * float(changes.get("radius", agent.radius)), _cell_size_after(agent, settings, changes))


def _cell_size_after(agent: Agent, settings: BakeSettings, changes: Mapping[str, Any]) -> float:
    is_default = settings.cell_size == agent.radius / 2  # The default follows the radius.
    return float(
        changes.get("cell_size", changes.get("radius", agent.radius) / 2 if is_default else settings.cell_size)
    )


def bake_box(source: SourceGeometry, box: Floats, changes: Mapping[str, Any]) -> NavMesh | None:
    """Bakes only what is in a (2, 3) box of the Z-up frame, with the island filters off."""
    agent = source.agent
    margin = np.array([2 * source.clearance + source.max_gap] * 2 + [2 * agent.height])
    if (key := box.tobytes()) not in source.parts:
        source.parts[key] = _part_of_level(source, box[0] - margin, box[1] + margin)
    if (level := source.parts[key]) is None:
        return None
    if source.settings.bounds:
        box = box.clip(*z_up_bounds(source))
    bounds = np.sort(from_z_up(box, level.up), axis=0)
    return bake_again(level, agent, source.settings, {**NO_ISLAND_FILTERS, "bounds": bounds, **changes})


def _part_of_level(source: SourceGeometry, low: Floats, high: Floats) -> Level | None:
    """The faces in a box, and every solid in or over it. It is the whole level if the part would have other solids."""
    level = source.level
    faces, solids = source.rows[source.faces_in_box(low, high)], source.solids
    if not len(faces):
        return None
    over = solids[source.rows[source.faces_in_box(low, high + np.array([0, 0, np.inf]))]]
    faces = np.union1d(faces, np.flatnonzero(np.isin(solids, over[over >= 0])))
    if 2 * len(faces) >= len(level.faces):
        return level
    corners = level.vertices[level.faces[faces]].reshape(-1, 3)
    part = Level(corners, np.arange(len(corners)).reshape(-1, 3), level.up, unwalkable=level.unwalkable[faces])
    found = solids_of(part, prepare_faces(part, source.settings, source.config))
    return part if np.array_equal(found >= 0, solids[faces] >= 0) else level


def z_up_bounds(source: SourceGeometry) -> Floats:
    return np.sort(to_z_up(np.array(source.settings.bounds), source.level.up), axis=0)


def grown_box(source: SourceGeometry, points: Floats, clearances: float) -> Floats:
    """The (2, 3) bounding box of the points, grown by so many clearances."""
    margin = np.array([clearances * source.clearance] * 2 + [source.agent.height + clearances * source.clearance / 2])
    return np.array([points.min(axis=0) - margin, points.max(axis=0) + margin])


def with_features_of(trial: NavMesh | None, original: NavMesh | None, without: Collection[int] = ()) -> NavMesh | None:
    """Copies the links and obstacles of `original` to a trial mesh, disabling the obstacles at indices `without`."""
    if trial is not None and original is not None and (original.obstacles.all() or original.links.added()):
        with warnings.catch_warnings(action="ignore"), trial.changes():
            for index, obstacle in enumerate(original.obstacles.all()):
                trial.add_obstacle(obstacle.shape, obstacle.name, enabled=obstacle.enabled and index not in without)
            for link in original.links.added():
                trial.add_link(**_keywords(link))
    return trial


def _keywords(link: Link) -> dict[str, Any]:
    """Those of `add_link` that make the same link, but for its cost."""
    return {key: getattr(link, key) for key in ("start", "end", "bidirectional", "snap", "name", "enabled", "tags")}
