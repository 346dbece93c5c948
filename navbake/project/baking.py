"""Bakes the meshes of a plan, and adds their obstacles, areas and links."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from navbake.baker.chunks.bake import BakedWorld, WorldFeatures, bake_world, reads_by_chunk
from navbake.baker.chunks.sources import NamedObjects
from navbake.baker.options import checked_execution, checked_settings
from navbake.baker.pipeline import bake_level
from navbake.errors import NavbakeError, SettingsError
from navbake.grid.navgrid import NavGrid
from navbake.level.hints import level_hints
from navbake.level.level import Level
from navbake.level.load_level import level_files, load_level, without_objects
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.project.features import FeatureSpec
from navbake.project.level_objects import patterns_of, with_shape
from navbake.project.plan import BakePlan, BakeTarget, check_targets
from navbake.project.toml_table import prefixed
from navbake.settings import Agent
from navbake.surface.surface import Surface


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
    check_targets(plan)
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
            mesh, own = bake_with_features(level, target.agent, keywords, features_of(target, features))
        baked.append(Baked(target, mesh, {"read": read_seconds, **mesh.timings}, own))
    return baked


def bake_with_features(
    level: Level, agent: Agent, keywords: Mapping[str, Any], features: list[FeatureSpec]
) -> tuple[NavMesh, Level]:
    """`bake`, but the seeds follow the links among the features, and all of those are added. Each is `with_shape`.

    Also returns the level that was baked. It lacks the objects that became obstacles.
    """
    level = without_objects(level, patterns_of(features, "obstacles"))
    mesh = bake_level(level, agent, checked_settings(agent, keywords), checked_execution(keywords), _links(features))
    add_features(mesh, features)
    return mesh, level


def bake_plan_in_chunks(
    plan: BakePlan, target: BakeTarget, chunk_size: float, hint: Callable[[str], None], **execution: Any
) -> BakedWorld:
    """Into the folder that the target's output names."""
    keywords, features = target.bake_keywords | execution, features_of(target, plan.features)

    def adder(named: Level | None) -> Callable[[NavMesh], None]:
        return partial(add_features, features=[with_shape(each, named) for each in features] if named else features)

    with prefixed(target.prefix, NavbakeError):
        settings, files = checked_settings(target.agent, keywords), level_files(plan.sources, **plan.level_keywords)
        level = files if reads_by_chunk(files, settings) else load_level(plan.sources, **plan.level_keywords)
        for text in level_hints(level, target.agent) if isinstance(level, Level) else ():
            hint(text)
        objects = NamedObjects(patterns_of(features, "areas", "obstacles"), patterns_of(features, "obstacles"))
        extras = WorldFeatures(adder, objects, _links(features))
        return bake_world(level, target.agent, settings, checked_execution(keywords), target.output, chunk_size, extras)


def _links(features: list[FeatureSpec]) -> list[dict[str, Any]]:
    return [each.values for each in features if each.kind == "links"]


def level_to_draw(plan: BakePlan, surface: Surface) -> Level:
    """The level beneath a finished surface, less the objects that became its obstacles.

    It has the surface's up axis, unless the plan has its own.
    """
    if plan.grid is not None:
        raise SettingsError(f"{plan.file} is for a grid, so it has no level to draw. Leave out --level.")
    level = load_level(plan.sources, **{"up": surface.up, **plan.level_keywords})
    return without_objects(
        level, patterns_of((each for each in plan.features if each.name in surface.obstacles), "obstacles")
    )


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


def add_features(mesh: NavMesh | NavGrid, features: list[FeatureSpec]) -> None:
    adders: dict[str, Callable[..., object]]
    adders = {"obstacles": mesh.add_obstacle, "areas": mesh.add_area, "links": mesh.add_link}
    adders["geometry"] = partial(_add_geometry, mesh)
    with mesh.changes():
        for feature in features:
            if feature.kind != "geometry" and "faces" in feature.values:
                raise SettingsError(
                    f"{feature.name!r} has faces, but a grid has none. Give it a box, cylinder or prism."
                )
            adders[feature.kind](name=feature.name, **feature.values)


def _add_geometry(mesh: Any, name: str, faces: tuple[str, ...] = (), **values: Any) -> None:
    if not faces:
        mesh.add_geometry(name=name, **values)
        return
    selection = mesh.select_geometry(faces, name)
    for key, value in values.items():
        setattr(selection, key, value)
