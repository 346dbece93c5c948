"""Reads navbake.toml."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from navbake.project.check_specs import NamedCheck, read_checks
from navbake.project.features import KINDS, FeatureSpec, read_features
from navbake.project.grid_options import read_grid_options
from navbake.project.keys import AGENT_TABLE, BAKE_TABLE, HOMES, LEVEL_TABLE
from navbake.project.toml_table import TomlTable, read_table

_AGENT_NAME = re.compile(r"\w[\w .-]*")


class ProjectFile(NamedTuple):
    """What the file says, with each value validated on its own. Paths are relative to the current folder."""

    sources: list[Path]
    level: dict[str, Any]
    agents: dict[str, dict[str, Any]]
    """By name, each with the settings of [bake] filled in, and an output."""
    features: list[FeatureSpec]
    checks: list[NamedCheck]
    grid: dict[str, Any] | None = None
    """Keywords of `load_grid`, if the level is a grid."""
    chunk_size: float | None = None


def read_project(path: Path) -> ProjectFile:
    root = read_table(path, HOMES)
    root.refuse_unknown(["level", "bake", "agents", "grid", *KINDS, "checks"])
    level = root.table("level").checked(LEVEL_TABLE)
    shared = root.table("bake").checked(BAKE_TABLE)
    chunk_size = shared.pop("chunk_size", None)
    sources = [path.parent / source for source in level.pop("sources", ())]
    if not sources:
        raise root.error("level", 'it names no level. Under [level], write sources = ["level.glb"].')
    agents = _agents(root.table("agents")) or {"default": {"output": f"{sources[0].stem}.nav"}}
    for name, own in agents.items():
        agents[name] = shared | own | {"output": path.parent / own.get("output", f"{name}.nav")}
    features = read_features(root, agents)
    grid = read_grid_options(root, sources)
    for feature in (feature for feature in features if feature.kind == "geometry"):
        if grid is not None:
            raise root.error("geometry", "a grid has no triangles to add to. Use [obstacles.NAME].")
        if isinstance(source := feature.values.get("source"), str):
            feature.values["source"] = path.parent / source
        for name in feature.agents or agents:
            agents[name].setdefault("live", True)
    checks = read_checks(root, agents, features, grid is not None)
    return ProjectFile(sources, level, agents, features, checks, grid, chunk_size)


def _agents(table: TomlTable) -> dict[str, dict[str, Any]]:
    for name, value in table.values.items():
        if name in AGENT_TABLE and not isinstance(value, dict):
            raise table.error(name, f"{name} belongs to a named agent. Head it [agents.person], for example.")
        if not _AGENT_NAME.fullmatch(name):
            raise table.error(name, f"{name!r} cannot name an agent and its file. Use letters, digits, - and _.")
    return {name: table.table(name).checked(AGENT_TABLE) for name in table.values}
