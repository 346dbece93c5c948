"""The geometry, obstacles, areas and links that navbake.toml declares."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from navbake.errors import SettingsError
from navbake.project.keys import AREA_TABLE, GEOMETRY_TABLE, LINK_TABLE, OBSTACLE_TABLE, SHAPES
from navbake.project.toml_table import TomlTable, Validator

KINDS: dict[str, dict[str, Validator]] = {
    "geometry": GEOMETRY_TABLE,
    "obstacles": OBSTACLE_TABLE,
    "areas": AREA_TABLE,
    "links": LINK_TABLE,
}


class FeatureSpec(NamedTuple):
    kind: str
    name: str
    values: dict[str, Any]
    """Keywords of the method that adds it. It may have `faces`, as patterns, in place of `shape`."""
    agents: tuple[str, ...] | None = None
    """The agents whose meshes have it; None for all."""
    objects: tuple[str, ...] = ()
    """The patterns of `faces`, once those have become its shape."""


def read_features(root: TomlTable, agents: Collection[str]) -> list[FeatureSpec]:
    """Areas keep the order of the file, which decides their overlaps."""
    features: dict[str, FeatureSpec] = {}
    for kind, validators in KINDS.items():
        group = root.table(kind)
        for name, given in group.values.items():
            if name in validators and not isinstance(given, dict):
                raise group.error(name, f"{name} belongs to one of the {kind}. Head it [{kind}.NAME].")
            if name in features:
                raise group.error(name, f"{name!r} already names one of the {features[name].kind}. Give each its own.")
            values = group.table(name).checked(validators)
            try:
                features[name] = FeatureSpec(kind, name, _keywords(kind, values), checked_agents(values, agents))
            except SettingsError as error:
                raise group.error(name, f"{name!r} {error}") from None
    return list(features.values())


def checked_agents(values: Mapping[str, Any], known: Collection[str]) -> tuple[str, ...] | None:
    for agent in values.get("agents", ()):
        if agent not in known:
            raise SettingsError(f"is for the agent {agent!r}, but the agents are {', '.join(map(repr, known))}.")
    return values.get("agents")


def _keywords(kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """A table's values as keywords of the method that adds the feature. Raises if a required one is missing."""
    choices = [*SHAPES, "faces", "source"] if kind == "geometry" else [*SHAPES, "faces"]
    if kind != "links" and sum(choice in values for choice in choices) != 1:
        raise SettingsError(f"needs exactly one of {', '.join(choices)}.")
    if kind == "links" and not ("start" in values and "end" in values):
        raise SettingsError("needs a start and an end.")
    if "faces" in values and "walkable" in values:
        raise SettingsError("is part of the level, so it takes no walkable. Under [level], list it in unwalkable.")
    shape = "source" if kind == "geometry" else "shape"
    return {shape if key in SHAPES else key: value for key, value in values.items() if key != "agents"}
