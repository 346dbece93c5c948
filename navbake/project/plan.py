"""Works out what to bake, from level files or a navbake.toml, and from the flags that override it."""

import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from navbake.baker.options import checked_area_costs, checked_chunk_size, checked_settings, checked_workers
from navbake.errors import NavbakeError, SettingsError
from navbake.level.readers import is_heightmap
from navbake.project.check_specs import BaselineCheck, FileCheck, NamedCheck
from navbake.project.features import FeatureSpec
from navbake.project.file import ProjectFile, read_project
from navbake.project.grid_options import refuse_flags, refuse_grid_files
from navbake.project.keys import AGENT_KEYS, BAKE_KEYS, JUMP_FLAGS, LEVEL_KEYS
from navbake.project.toml_table import prefixed
from navbake.settings import Agent, BakeSettings, Jumps
from navbake.support.warn import warn

DEFAULT_FILE = "navbake.toml"


class BakeTarget(NamedTuple):
    """One mesh to bake."""

    name: str
    agent: Agent
    bake_keywords: dict[str, Any]
    """Keywords of `bake`."""
    output: str
    prefix: str
    """Starts a message about it. Empty when there is no project file."""


class BakePlan(NamedTuple):
    file: Path | None
    sources: list[Path]
    level_keywords: dict[str, Any]
    """Keywords of `load_level`."""
    targets: list[BakeTarget]
    features: list[FeatureSpec]
    checks: list[NamedCheck]
    grid: dict[str, Any] | None
    """Keywords of `load_grid`, if the level is a grid."""
    chunk_size: float | None
    """With one, each output is a folder of chunks."""

    def inputs(self) -> list[Path]:
        """The TOML file, if there is one, and then the files of the level and of its geometry."""
        added = [feature.values.get("source") for feature in self.features]
        return [*filter(None, [self.file]), *self.sources, *(file for file in added if isinstance(file, Path))]


def make_plan(inputs: Sequence[str], flags: Mapping[str, Any], agent_names: Sequence[str] = ()) -> BakePlan:
    """`inputs` is level files, one TOML file, or nothing for navbake.toml. A flag that is None was not given."""
    flags = {key: value for key, value in flags.items() if value is not None}
    file = _project_path(inputs)
    if file:
        project = read_project(file)
    elif agent_names:
        raise SettingsError(f"--agent chooses among the agents of a {DEFAULT_FILE}. Give that file, not the level.")
    else:
        sources = list(map(Path, inputs))
        refuse_grid_files([source for source in sources if not is_heightmap(source)])
        project = ProjectFile(sources, {}, {"default": {"output": f"{sources[0].stem}.nav"}}, [], [])
    for name in agent_names:
        if name not in project.agents:
            raise SettingsError(f"{file} has no agent {name!r}. It has {', '.join(map(repr, project.agents))}.")
    names = [name for name in project.agents if name in agent_names or not agent_names]
    if len(names) > 1 and "output" in flags:
        raise SettingsError(f"-o names one file, but there are {len(names)} agents to bake. Choose one with --agent.")
    defaults = {}
    if project.grid is not None:
        refuse_flags(flags)
        defaults = {"radius": 0.0}  # As in a query on a grid.
    targets = [_target(file, name, defaults | project.agents[name] | flags) for name in names]
    chunk_size = flags.get("chunk_size", project.chunk_size)
    if chunk_size is not None and "output" not in flags:
        targets = [target._replace(output=target.output.removesuffix(".nav")) for target in targets]
    _check_outputs_differ(targets)
    level_keywords, features = _only(project.level | flags, LEVEL_KEYS), _features(project, flags)
    return BakePlan(file, project.sources, level_keywords, targets, features, project.checks, project.grid, chunk_size)


def make_check_plan(file: str, agent_names: Sequence[str] = ()) -> BakePlan:
    """The plan for those agents that have checks. To have none at all is an error, since it would pass for ever."""
    if not file.lower().endswith(".toml"):
        raise SettingsError(f"{file!r} is not a TOML file. Checks are declared in a {DEFAULT_FILE}; give that.")
    plan = make_plan([file], {}, agent_names)
    checked = {agent for check in plan.checks for agent in check.agents}
    targets = [target for target in plan.targets if target.name in checked]
    if not targets:
        whose = f" for {', '.join(map(repr, agent_names))}" if plan.checks else ""
        raise SettingsError(f"{file} has no checks{whose}. Add a table such as [checks.exit], with from and to.")
    for check in (check for check in plan.checks if isinstance(check.spec, FileCheck)):
        for target in (each for each in targets if each.name in check.agents and Path(each.output) in plan.sources):
            raise SettingsError(f"{target.prefix}{check.name!r} would hold {target.output} against itself. Remove it.")
    if unchecked := [repr(target.name) for target in plan.targets if target.name not in checked]:
        warn(f"{file} has no checks for {', '.join(unchecked)}.")
    return plan._replace(targets=targets)


def check_targets(plan: BakePlan, chunk_size: float | None = None) -> None:
    """A mistake in the last agent must not wait for the bakes of all the others."""
    for target in plan.targets:
        with prefixed(target.prefix, NavbakeError):
            checked_workers(target.bake_keywords.get("workers"))
            settings = settings_of(target.agent, target.bake_keywords)
            if chunk_size is not None:
                checked_chunk_size(settings, chunk_size)


def settings_of(agent: Agent, keywords: Mapping[str, Any]) -> BakeSettings:
    """The settings that `bake` would use with these keywords, checked."""
    with warnings.catch_warnings(action="ignore"):  # The bake gives them.
        return checked_settings(agent, keywords)


def only_target(plan: BakePlan) -> BakeTarget:
    if len(plan.targets) > 1:
        names = ", ".join(repr(target.name) for target in plan.targets)
        raise SettingsError(f"{plan.file} has the agents {names}. Choose one with --agent.")
    return plan.targets[0]


def baseline_paths(plan: BakePlan) -> dict[tuple[str, str], Path]:
    """By the names of the check and the agent."""
    return {
        (check.name, target.name): check.spec.path(plan.file.parent, target.name)
        for check in plan.checks
        for target in plan.targets
        if plan.file and isinstance(check.spec, BaselineCheck) and target.name in check.agents
    }


def files_of(file: str) -> list[Path]:
    """A navbake.toml and every file that it names, for any agent."""
    plan = make_plan([file], {})
    outputs = [Path(target.output) for target in plan.targets]
    return [*plan.inputs(), *outputs, *baseline_paths(plan).values()]


def _features(project: ProjectFile, flags: Mapping[str, Any]) -> list[FeatureSpec]:
    """The areas of `--area` come last, so that they win overlaps. Each replaces whatever has its name."""
    costs = checked_area_costs(dict(flags.get("areas", ())))
    flagged = [FeatureSpec("areas", pattern, {"faces": pattern, "cost": cost}) for pattern, cost in costs.items()]
    return [feature for feature in project.features if feature.name not in costs] + flagged


def _project_path(inputs: Sequence[str]) -> Path | None:
    if not inputs and not os.path.exists(DEFAULT_FILE):
        raise SettingsError(f"there is no {DEFAULT_FILE} in this folder. Give a LEVEL file, or the path of one.")
    files = [Path(name) for name in inputs or [DEFAULT_FILE] if name.lower().endswith(".toml")]
    if files and len(inputs) > 1:
        raise SettingsError(f"{files[0]} must be given alone. List the level files in its sources.")
    return files[0] if files else None


def _target(file: Path | None, name: str, values: dict[str, Any]) -> BakeTarget:
    prefix = f"{file}, agent {name!r}: " if file else ""
    with prefixed(prefix):
        agent = Agent(**_only(values, AGENT_KEYS))
        if limits := {field: values[flag] for flag, field in JUMP_FLAGS.items() if flag in values}:
            values = values | {"jumps": replace(values.get("jumps", Jumps()), **limits)}
    return BakeTarget(name, agent, _only(values, BAKE_KEYS), str(values["output"]), prefix)


def _check_outputs_differ(targets: list[BakeTarget]) -> None:
    owners: dict[str, str] = {}
    for target in targets:
        # Names that differ only in case are one file on Windows and macOS.
        owner = owners.setdefault(os.path.realpath(target.output).lower(), target.name)
        if owner != target.name:
            raise SettingsError(f"{target.prefix}{target.output} is also the output of {owner!r}. Give each its own.")


def _only(values: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}
