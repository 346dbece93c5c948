"""The obstacles, areas and links that navbake.toml declares."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from navbake.errors import SettingsError
from navbake.project.keys import AREA_TABLE, HOMES, LINK_TABLE, OBSTACLE_TABLE, SHAPES
from navbake.project.toml_table import Check, Table

KINDS: dict[str, dict[str, Check]] = {"obstacles": OBSTACLE_TABLE, "areas": AREA_TABLE, "links": LINK_TABLE}


class Feature(NamedTuple):
    kind: str
    name: str
    values: dict[str, Any]
    """Keywords of the method that adds it. An area may have `faces`, as patterns, in place of `shape`."""
    agents: tuple[str, ...] | None = None
    """The agents whose meshes have it; None for all."""


def read_features(root: Table, agents: Collection[str]) -> list[Feature]:
    """Areas keep the order of the file, which decides their overlaps."""
    features: dict[str, Feature] = {}
    for kind, checks in KINDS.items():
        group = root.table(kind)
        for name, given in group.values.items():
            if name in checks and not isinstance(given, dict):
                raise group.fault(name, f"{name} belongs to one of the {kind}. Head it [{kind}.NAME].")
            if name in features:
                raise group.fault(name, f"{name!r} already names one of the {features[name].kind}. Give each its own.")
            values = group.table(name).checked(checks, HOMES)
            try:
                features[name] = Feature(kind, name, _COMPLETE[kind](values), checked_agents(values, agents))
            except SettingsError as error:
                raise group.fault(name, f"{name!r} {error}") from None
    return list(features.values())


def checked_agents(values: Mapping[str, Any], known: Collection[str]) -> tuple[str, ...] | None:
    for agent in values.get("agents", ()):
        if agent not in known:
            raise SettingsError(f"is for the agent {agent!r}, but the agents are {', '.join(map(repr, known))}.")
    return values.get("agents")


def _with_one_shape(values: Mapping[str, Any], choices: Collection[str]) -> dict[str, Any]:
    if sum(choice in values for choice in choices) != 1:
        raise SettingsError(f"needs exactly one of {', '.join(choices)}.")
    return {"shape" if key in SHAPES else key: value for key, value in values.items() if key != "agents"}


def _with_both_ends(values: Mapping[str, Any]) -> dict[str, Any]:
    if "start" not in values or "end" not in values:
        raise SettingsError("needs a start and an end.")
    return {key: value for key, value in values.items() if key != "agents"}


_COMPLETE: dict[str, Callable[[Mapping[str, Any]], dict[str, Any]]] = {
    "obstacles": lambda values: _with_one_shape(values, SHAPES),
    "areas": lambda values: _with_one_shape(values, [*SHAPES, "faces"]),
    "links": _with_both_ends,
}
