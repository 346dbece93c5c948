"""Bakes the meshes of a plan, and adds their obstacles, areas and links."""

import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from navbake.baker.options import checked_execution, checked_settings, checked_workers, named_faces
from navbake.baker.pipeline import bake_level
from navbake.errors import NavbakeError, SettingsError
from navbake.grid.navgrid import NavGrid
from navbake.level.hints import level_hints
from navbake.level.level import Level
from navbake.level.load_level import load_level
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.project.features import FeatureSpec
from navbake.project.plan import BakePlan, BakeTarget
from navbake.project.toml_table import prefixed
from navbake.settings import Agent, BakeSettings, Up


class Baked(NamedTuple):
    target: BakeTarget
    mesh: NavMesh | NavGrid
    timings: dict[str, float]
    level: Level | None
    """None for a grid."""


def bake_plan(plan: BakePlan, hint: Callable[[str], None], progress: bool = False, **execution: Any) -> list[Baked]:
    """Reads the level once, and bakes every target. Nothing is written, so a failure leaves no mix of old and new.

    `execution` has the keywords of `bake` that say where it runs.
    """
    if plan.grid is not None:
        return [_read_grid(plan, plan.grid, target) for target in plan.targets]
    for target in plan.targets:  # A mistake in the last agent must not wait for the bakes of all the others.
        with prefixed(target.prefix, NavbakeError):
            checked_workers(target.bake_keywords.get("workers"))
            settings_of(target.agent, target.bake_keywords)
    started = time.perf_counter()
    with prefixed(f"{plan.file}: " if plan.file else ""):
        level = load_level(plan.sources, **plan.level_keywords)
        features = [with_shape(feature, level) for feature in plan.features]
    # The tallest agent is the best guide to the units: beside a mouse, any level looks huge.
    for text in level_hints(level, max((target.agent for target in plan.targets), key=lambda agent: agent.height)):
        hint(text)
    read_seconds = time.perf_counter() - started
    baked = []
    for target in plan.targets:
        with prefixed(target.prefix, NavbakeError):
            keywords = {"progress": progress} | target.bake_keywords | execution
            mesh = bake_with_features(level, target.agent, keywords, features_of(target, features))
        baked.append(Baked(target, mesh, {"read": read_seconds, **mesh.timings}, level))
    return baked


def bake_with_features(level: Level, agent: Agent, keywords: Mapping[str, Any], features: list[FeatureSpec]) -> NavMesh:
    """`bake`, but the seeds follow the links among the features, and all of those are added."""
    settings = checked_settings(agent, keywords)
    execution = checked_execution(*map(keywords.get, ("workers", "executor", "tile_cache", "progress")))
    mesh = bake_level(level, agent, settings, execution, [each.values for each in features if each.kind == "links"])
    add_features(mesh, features)
    return mesh


def level_to_draw(plan: BakePlan, up: Up) -> Level:
    """The level beneath a finished surface, with that surface's up axis unless the plan has its own."""
    if plan.grid is not None:
        raise SettingsError(f"{plan.file} is for a grid, so it has no level to draw. Leave out --level.")
    return load_level(plan.sources, **{"up": up, **plan.level_keywords})


def _read_grid(plan: BakePlan, options: dict[str, Any], target: BakeTarget) -> Baked:
    from navbake.loading.load_grid import load_grid  # It loads Pillow and PyYAML, which a mesh can do without.

    started, source = time.perf_counter(), plan.sources[0]
    with prefixed(f"{plan.file}: "):
        is_saved = source.suffix.lower() == ".nav"
        grid = load(source, **plan.level_keywords) if is_saved else load_grid(source, **plan.level_keywords, **options)
        if not isinstance(grid, NavGrid):
            raise SettingsError(f"{source} is a finished mesh. In sources, give the level that it was baked from.")
        add_features(grid, features_of(target, plan.features))
    return Baked(target, grid, {"read": time.perf_counter() - started}, None)


def features_of(target: BakeTarget, features: list[FeatureSpec]) -> list[FeatureSpec]:
    return [each for each in features if each.agents is None or target.name in each.agents]


def with_shape(feature: FeatureSpec, level: Level) -> FeatureSpec:
    """The feature with its `faces` patterns, if any, replaced by the shape of the faces that match."""
    values = dict(feature.values)
    if "faces" in values:
        values["shape"] = named_faces(level, values.pop("faces"))
    return feature._replace(values=values)


def add_features(mesh: NavMesh | NavGrid, features: list[FeatureSpec]) -> None:
    adders: dict[str, Callable[..., object]]
    adders = {"obstacles": mesh.add_obstacle, "areas": mesh.add_area, "links": mesh.add_link}
    with mesh.changes():
        for feature in features:
            adders[feature.kind](name=feature.name, **feature.values)


def settings_of(agent: Agent, keywords: Mapping[str, Any]) -> BakeSettings:
    """The settings that `bake` would use with these keywords, checked."""
    with warnings.catch_warnings(action="ignore"):  # The bake gives them.
        return checked_settings(agent, keywords)
