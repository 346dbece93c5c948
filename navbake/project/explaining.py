"""`explain`, for a level or for an agent of navbake.toml."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.pipeline import BakeExplainer, checked_ends
from navbake.analysis.explain.rebake import NO_ISLAND_FILTERS
from navbake.baker.options import checked_agent, checked_areas
from navbake.errors import BakeError, SettingsError
from navbake.level.hints import level_hints
from navbake.level.level import Level
from navbake.level.load_level import LevelSource, as_level, load_level
from navbake.navmesh.current_level import current_level
from navbake.navmesh.navmesh import NavMesh
from navbake.project.baking import bake_with_features, features_of
from navbake.project.features import FeatureSpec
from navbake.project.keys import BAKE_KEYS
from navbake.project.level_objects import with_shape
from navbake.project.plan import BakePlan, make_plan, only_target, settings_of
from navbake.project.toml_table import suggestion
from navbake.settings import Agent
from navbake.support.arrays import Floats

_KEYWORDS = (*BAKE_KEYS, "up", "scale", "areas", "executor", "tile_cache", "progress")


class Explained(NamedTuple):
    explanation: Explanation
    level: Level
    mesh: NavMesh | None
    """None if the bake gave no ground."""


def explain(
    level: LevelSource, agent: Agent | str | None, start: ArrayLike, goal: ArrayLike | None = None, **keywords: Any
) -> Explanation:
    """Bakes the level, and says what blocks the most nearly open route between two points.

    Without a goal, it says why the start is or is not walkable.

    Args:
        level: What `bake` takes, or the path of a navbake.toml, whose obstacles and links then count.
        agent: Who walks. With a navbake.toml, the name of one of its agents, or None if it has only one.
        start: A point in the level's own frame.
        goal: Another.
        keywords: Those of `bake`. They win over a navbake.toml.
    """
    ends = checked_ends(start, goal)
    for key in keywords.keys() - _KEYWORDS:
        raise SettingsError(f"{key!r} is not a keyword of bake. {suggestion(key, _KEYWORDS, {})}")
    reading = {key: keywords.pop(key) for key in ("up", "scale") if key in keywords}
    if isinstance(level, str | os.PathLike) and str(level).lower().endswith(".toml"):
        names, body = ([agent], {}) if isinstance(agent, str) else ([], asdict(checked_agent(agent)) if agent else {})
        return explain_plan(
            make_plan([str(level)], body | reading, names), ends, lambda _: None, **keywords
        ).explanation
    if isinstance(agent, str):
        raise SettingsError(f"agent is {agent!r}, which is a name. Give the navbake.toml that has it, or an Agent.")
    return _explained(as_level(level, **reading), checked_agent(agent), keywords, [], ends).explanation


def explain_plan(plan: BakePlan, ends: Floats, hint: Callable[[str], None], **keywords: Any) -> Explained:
    """For the plan's one agent. Nothing is written."""
    if plan.grid is not None:
        raise SettingsError(
            f"{plan.file} describes a grid, which has no triangles to explain it by. Use 'navbake check'."
        )
    target, level = only_target(plan), load_level(plan.sources, **plan.level_keywords)
    for text in level_hints(level, target.agent):
        hint(text)
    features = [with_shape(feature, level) for feature in features_of(target, plan.features)]
    return _explained(level, target.agent, target.bake_keywords | keywords, features, ends)


def _explained(
    level: Level, agent: Agent, keywords: Mapping[str, Any], features: list[FeatureSpec], ends: Floats
) -> Explained:
    areas = checked_areas(level, keywords.get("areas"))
    named = [FeatureSpec("areas", name, {"shape": shape, "cost": cost}) for shape, cost, name in areas]
    try:
        mesh, level = bake_with_features(level, agent, keywords, named + features)
    except BakeError as error:
        return Explained(_without_mesh(level, agent, keywords, ends, error), level, None)
    assert mesh.settings
    level = current_level(mesh, level)
    return Explained(BakeExplainer(level, agent, mesh.settings, mesh).explain(ends), level, mesh)


def _without_mesh(
    level: Level, agent: Agent, keywords: Mapping[str, Any], ends: Floats, error: BakeError
) -> Explanation:
    """A bake that found no ground, or dropped it all, can be explained. Any other failure is raised again."""
    settings = settings_of(agent, keywords)
    with warnings.catch_warnings(action="ignore"):  # The bake gave them.
        if not str(error).startswith("The level has no walkable ground."):
            bake_with_features(level, agent, {**keywords, **NO_ISLAND_FILTERS}, [])
    answer = BakeExplainer(level, agent, settings, None).explain(ends)
    return answer if answer.settings else replace(answer, advice=f"{answer.advice} {error}".strip())
