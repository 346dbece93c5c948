"""Bakes a navbake.toml, and runs its checks."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from navbake.checking.file_checks import check_baseline, check_up_to_date
from navbake.checking.point_checks import check_points
from navbake.checking.results import CheckOutcome, CheckReport, CheckResult
from navbake.checking.route_checks import check_routes
from navbake.checking.stats_checks import check_stats
from navbake.checking.subject import CheckSubject, GridSubject, MeshSubject
from navbake.checking.trap_checks import check_traps
from navbake.errors import FileError
from navbake.grid.navgrid import NavGrid
from navbake.loading.load_surface import load
from navbake.navmesh.navmesh import NavMesh
from navbake.project.baking import bake_plan
from navbake.project.check_specs import (
    BaselineCheck,
    NamedCheck,
    PointCheck,
    RouteCheck,
    StatsCheck,
    TrapCheck,
    check_names,
)
from navbake.project.features import FeatureSpec
from navbake.project.plan import DEFAULT_FILE, BakePlan, baseline_paths, make_check_plan
from navbake.project.toml_table import prefixed
from navbake.support.atomic_write import FilePath, checked_path
from navbake.surface.backend import backend_of


def check(path: FilePath = DEFAULT_FILE, agents: str | Iterable[str] = ()) -> CheckReport:
    """Bakes the level of a navbake.toml in memory, and runs its checks for these agents, or all. Nothing is written.

    A check that fails is in the report. Only bad input raises, such as a file with no checks.
    """
    names = [agents] if isinstance(agents, str) else list(agents)
    return run_plan(make_check_plan(str(checked_path(path)), names), lambda _: None)


def run_plan(plan: BakePlan, hint: Callable[[str], None], progress: bool = False) -> CheckReport:
    baselines = {key: (path, _baseline(key[0], path)) for key, path in baseline_paths(plan).items()}
    results = []
    for baked in bake_plan(plan, hint, progress):
        subject = GridSubject(baked) if baked.level is None else MeshSubject(baked, baked.level)
        if isinstance(subject.surface, NavGrid):
            _check_names_on(subject.surface, plan)
        agent = subject.target.name
        for each in (each for each in plan.checks if agent in each.agents):
            started = time.perf_counter()
            message, reasons = _outcome(each, subject, baselines)
            seconds = time.perf_counter() - started
            results.append(CheckResult(each.name, agent, each.spec.kind, not reasons, message, reasons, seconds))
    return CheckReport(str(plan.file), all(result.passed for result in results), tuple(results))


def _check_names_on(grid: NavGrid, plan: BakePlan) -> None:
    """Checks the names in a grid's route checks. Its terrain and saved features are known only once it is read."""
    saved = {"obstacles": [*grid.obstacles], "areas": [*grid.areas], "links": [*grid.links]}
    features = {name: FeatureSpec(kind, name, {}) for kind, names in saved.items() for name in names}
    features |= {feature.name: feature for feature in plan.features}
    for each in plan.checks:
        if isinstance(each.spec, RouteCheck):
            with prefixed(f"{plan.file}: the check {each.name!r} "):
                check_names(each.spec, features.values(), [*grid.terrain_names, *sorted(backend_of(grid).tags())])


def _baseline(name: str, path: Path) -> NavMesh | NavGrid:
    with prefixed(f"The check {name!r} has no usable baseline. ", FileError):
        return load(path)


def _outcome(
    named: NamedCheck, subject: CheckSubject, baselines: Mapping[tuple[str, str], tuple[Path, NavMesh | NavGrid]]
) -> CheckOutcome:
    match named.spec:
        case RouteCheck():
            starts, goals = (list(map(subject.in_3d, ends)) for ends in (named.spec.starts, named.spec.goals))
            return check_routes(replace(named.spec, starts=starts, goals=goals), subject)
        case PointCheck():
            return check_points(replace(named.spec, at=list(map(subject.in_3d, named.spec.at))), subject)
        case TrapCheck():
            return check_traps(named.spec, subject)
        case StatsCheck():
            return check_stats(named.spec, subject)
        case BaselineCheck():
            return check_baseline(*baselines[named.name, subject.target.name], named.spec.max_drift, subject)
    return check_up_to_date(subject)
