"""Carries out a plan."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from navbake.baker.options import checked_settings, checked_workers
from navbake.baker.pipeline import bake
from navbake.errors import NavbakeError, SettingsError
from navbake.level.hints import level_hints
from navbake.level.load import load_level
from navbake.mesh.navmesh import NavMesh
from navbake.project.plan import Plan, Target


class Baked(NamedTuple):
    target: Target
    mesh: NavMesh
    timings: dict[str, float]


def bake_plan(plan: Plan, hint: Callable[[str], None], progress: bool = False) -> list[Baked]:
    """Reads the level once, and bakes every target. Nothing is written, so a failure leaves no mix of old and new."""
    for target in plan.targets:
        with _prefixed(target.prefix):
            _check_settings(target)
    started = time.perf_counter()
    with _prefixed(f"{plan.file}: " if plan.file else "", SettingsError):
        level = load_level(plan.sources, **plan.reading)
    # The tallest agent is the best guide to the units: beside a mouse, any level looks huge.
    for text in level_hints(level, max((target.agent for target in plan.targets), key=lambda agent: agent.height)):
        hint(text)
    read_seconds = time.perf_counter() - started
    baked = []
    for target in plan.targets:
        with _prefixed(target.prefix):
            mesh = bake(level, target.agent, progress=progress, **target.baking)
        baked.append(Baked(target, mesh, {"read": read_seconds, **mesh.timings}))
    return baked


def _check_settings(target: Target) -> None:
    """A slip in the last agent must not wait for the bakes of all the others."""
    unset = {"cell_size": None, "cell_height": None, "bounds": None, "seeds": (), "min_island_area": 0}
    given = unset | {"two_sided": False} | target.baking
    checked_workers(given.pop("workers", None))
    with warnings.catch_warnings(action="ignore"):  # The bake gives them.
        checked_settings(target.agent, **given)


@contextmanager
def _prefixed(prefix: str, kind: type[NavbakeError] = NavbakeError) -> Iterator[None]:
    try:
        yield
    except kind as error:
        error.args = (f"{prefix}{error}",)
        raise
