"""Works out what to bake from level files or navbake.toml, and the flags that win over it."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from navbake.errors import SettingsError
from navbake.project.features import Feature
from navbake.project.file import ProjectFile, read_project
from navbake.project.keys import BAKING, BODY, READING
from navbake.settings import Agent

USUAL_FILE = "navbake.toml"


class Target(NamedTuple):
    """One mesh to bake."""

    name: str
    agent: Agent
    baking: dict[str, Any]
    """Keywords of `bake`."""
    output: str
    prefix: str
    """Starts a message about it. Empty when there is no project file."""


class Plan(NamedTuple):
    file: Path | None
    sources: list[Path]
    reading: dict[str, Any]
    """Keywords of `load_level`."""
    targets: list[Target]
    features: list[Feature]


def make_plan(inputs: Sequence[str], flags: Mapping[str, Any], agent_names: Sequence[str] = ()) -> Plan:
    """`inputs` is level files, one TOML file, or nothing for navbake.toml. A flag that is None was not given."""
    flags = {key: value for key, value in flags.items() if value is not None}
    file = _project_path(inputs)
    if file:
        project = read_project(file)
    elif agent_names:
        raise SettingsError(f"--agent chooses among the agents of a {USUAL_FILE}. Give that file, not the level.")
    else:
        sources = list(map(Path, inputs))
        project = ProjectFile(sources, {}, {"default": {"output": f"{sources[0].stem}.nav"}}, [])
    for name in agent_names:
        if name not in project.agents:
            raise SettingsError(f"{file} has no agent {name!r}. It has {', '.join(map(repr, project.agents))}.")
    names = [name for name in project.agents if name in agent_names or not agent_names]
    if len(names) > 1 and "output" in flags:
        raise SettingsError(f"-o names one file, but there are {len(names)} agents to bake. Choose one with --agent.")
    targets = [_target(file, name, project.agents[name] | flags) for name in names]
    _check_apart(targets)
    return Plan(file, project.sources, _only(project.level | flags, READING), targets, _features(project, flags))


def _features(project: ProjectFile, flags: Mapping[str, Any]) -> list[Feature]:
    """The areas of `--area` come last, so that they win overlaps. Each replaces whatever has its name."""
    costs = dict(flags.get("areas", ()))
    flagged = [Feature("areas", pattern, {"faces": pattern, "cost": cost}) for pattern, cost in costs.items()]
    return [feature for feature in project.features if feature.name not in costs] + flagged


def _project_path(inputs: Sequence[str]) -> Path | None:
    if not inputs and not os.path.exists(USUAL_FILE):
        raise SettingsError(f"there is no {USUAL_FILE} in this folder. Give a LEVEL file, or the path of one.")
    files = [Path(name) for name in inputs or [USUAL_FILE] if name.lower().endswith(".toml")]
    if files and len(inputs) > 1:
        raise SettingsError(f"{files[0]} must be given alone. List the level files in its sources.")
    return files[0] if files else None


def _target(file: Path | None, name: str, values: dict[str, Any]) -> Target:
    prefix = f"{file}, agent {name!r}: " if file else ""
    try:
        return Target(name, Agent(**_only(values, BODY)), _only(values, BAKING), str(values["output"]), prefix)
    except SettingsError as error:
        raise SettingsError(f"{prefix}{error}") from None


def _check_apart(targets: list[Target]) -> None:
    owners: dict[str, str] = {}
    for target in targets:
        # Names that differ only in case are one file on Windows and macOS.
        owner = owners.setdefault(os.path.realpath(target.output).lower(), target.name)
        if owner != target.name:
            raise SettingsError(f"{target.prefix}{target.output} is also the output of {owner!r}. Give each its own.")


def _only(values: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}
