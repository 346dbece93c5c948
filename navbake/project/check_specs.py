"""The checks that navbake.toml declares. The keys of a check say which kind it is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from navbake.errors import SettingsError
from navbake.project.features import FeatureSpec, checked_agents
from navbake.project.keys import (
    BASELINE_CHECK,
    CHECK_TABLE,
    FILE_CHECK,
    POINT_CHECK,
    ROUTE_CHECK,
    STATS_CHECK,
    TRAP_CHECK,
)
from navbake.project.toml_table import TomlTable
from navbake.settings import CROUCH, Point
from navbake.surface.specs import JUMP_TAGS


@dataclass(frozen=True)
class RouteCheck:
    kind: ClassVar[str] = "route"
    starts: list[Point]
    goals: list[Point]
    """On a grid, each may be a plan pair."""
    require: Literal["any", "all"] = "any"
    """Which of the goals each start must reach."""
    reachable: bool = True
    max_length: float | None = None
    min_width: float | None = None
    """A body this wide must get through too."""
    body: Mapping[str, float] | None = None
    """How the body to sweep differs from the agent; None for no sweep."""
    snap: float | None = None
    avoid: tuple[str, ...] = ()
    costs: Mapping[str, float] = field(default_factory=dict)
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()


@dataclass(frozen=True)
class PointCheck:
    kind: ClassVar[str] = "points"
    at: list[Point]
    walkable: bool = True
    snap: float | None = None


@dataclass(frozen=True)
class TrapCheck:
    kind: ClassVar[str] = "traps"
    starts: list[Point]
    goals: list[Point]
    """From wherever a start leads, one of these must be in reach."""


@dataclass(frozen=True)
class StatsCheck:
    kind: ClassVar[str] = "stats"
    min: Mapping[str, float] = field(default_factory=dict)
    max: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class BaselineCheck:
    kind: ClassVar[str] = "baseline"
    baseline: str
    """A path from the file's folder, in which {agent} stands for the agent's name."""
    max_drift: float = 0.0

    def path(self, folder: Path, agent: str) -> Path:
        return folder / self.baseline.replace("{agent}", agent)


@dataclass(frozen=True)
class FileCheck:
    kind: ClassVar[str] = "up_to_date"


CheckSpec = RouteCheck | PointCheck | TrapCheck | StatsCheck | BaselineCheck | FileCheck


@dataclass(frozen=True)
class NamedCheck:
    name: str
    spec: CheckSpec
    agents: tuple[str, ...]


def read_checks(
    root: TomlTable, agents: Collection[str], features: Collection[FeatureSpec], on_grid: bool
) -> list[NamedCheck]:
    group, checks = root.table("checks"), []
    for name, given in group.values.items():
        if name in CHECK_TABLE and not isinstance(given, dict):
            raise group.error(name, f"{name} belongs to a named check. Head it [checks.NAME].")
        values = group.table(name).checked(CHECK_TABLE)
        try:
            chosen = checked_agents(values, agents)
            if chosen == ():
                raise SettingsError("is for no agent, so it would never run. Name some, or leave out agents for all.")
            spec = _spec({key: value for key, value in values.items() if key != "agents"})
            _check_level_kind(spec, on_grid)
            if isinstance(spec, RouteCheck) and not on_grid:  # A grid's terrain is known only once it is read.
                check_names(spec, features)
        except SettingsError as error:
            raise group.error(name, f"the check {name!r} {error}") from None
        checks.append(NamedCheck(name, spec, chosen or tuple(agents)))
    return checks


def _spec(values: dict[str, Any]) -> CheckSpec:
    """The check of the kind whose keys these are. `snap` is shared by two kinds, so it alone decides nothing."""
    for keys, make in _KINDS:
        if values.keys() <= keys.keys() and values.keys() - {"snap"}:
            return make(values)
    if values.keys() - {"snap"}:
        raise SettingsError(f"mixes the keys of several kinds of check: {', '.join(values)}. Give each its own table.")
    raise SettingsError("asserts nothing. Give it from and to; at; traps; min or max; baseline; or up_to_date.")


def _route(values: dict[str, Any]) -> RouteCheck:
    if not values.get("from") or not values.get("to"):
        raise SettingsError("is of a route, so it needs both from and to.")
    route = RouteCheck(values.pop("from"), values.pop("to"), **values)
    if not route.reachable and (route.max_length is not None or route.body is not None):
        raise SettingsError("is of a route that must not exist, so it can have no max_length or body.")
    if not route.reachable and route.min_width is not None:
        raise SettingsError("is of a route that must not exist, so it can have no min_width.")
    if not route.reachable and "require" in values:
        raise SettingsError("is of routes that must not exist, so no start may reach any goal. Remove require.")
    return route


def _points(values: dict[str, Any]) -> PointCheck:
    if not values.get("at"):
        raise SettingsError("has no point. Write at = [x, y, z], or a list of points.")
    return PointCheck(**values)


def _traps(values: dict[str, Any]) -> TrapCheck:
    if values["traps"]:
        raise SettingsError("asks for traps. To assert that there are none, write traps = false.")
    if not values.get("from"):
        raise SettingsError("is for traps, so it needs from: the places where agents start.")
    return TrapCheck(values["from"], values.get("to") or values["from"])


def _stats(values: dict[str, Any]) -> StatsCheck:
    bounds = StatsCheck(**values)
    for name in bounds.min:
        if bounds.min[name] > bounds.max.get(name, bounds.min[name]):
            raise SettingsError(f"can never pass: its min of {name} is above its max.")
    return bounds


def _baseline(values: dict[str, Any]) -> BaselineCheck:
    if "baseline" not in values:
        raise SettingsError('has nothing to measure its drift from. Write baseline = "old.nav".')
    return BaselineCheck(**values)


def _file(values: dict[str, Any]) -> FileCheck:
    if not values["up_to_date"]:
        raise SettingsError("asserts nothing. Write up_to_date = true, or remove the check.")
    return FileCheck()


def _check_level_kind(spec: CheckSpec, on_grid: bool) -> None:
    points = [*spec.starts, *spec.goals] if isinstance(spec, RouteCheck | TrapCheck) else getattr(spec, "at", [])
    if not on_grid and any(len(point) == 2 for point in points):
        raise SettingsError("has a point of two numbers, which only a grid takes. Write [x, y, z].")
    if on_grid and isinstance(spec, TrapCheck):
        raise SettingsError("is for traps, which are looked for only on a mesh. Check the routes back instead.")
    if on_grid and getattr(spec, "body", None) is not None:
        raise SettingsError("has a body, but a grid has no triangles to sweep it against. Give the agent a radius.")


def check_names(route: RouteCheck, features: Collection[FeatureSpec], words: Collection[str] = ()) -> None:
    """`words` are a grid's terrains and saved tags."""
    switches = [feature.name for feature in features]
    with_cost = [feature.name for feature in features if feature.kind in ("areas", "links")] + list(words)
    with_cost += sorted({tag for feature in features for tag in feature.values.get("tags", ())})
    for key, known in ("avoid", with_cost), ("costs", with_cost), ("enable", switches), ("disable", switches):
        for name in getattr(route, key):
            if name not in known and not (known is with_cost and name in (*JUMP_TAGS, CROUCH)):
                choices = f"Choose among {', '.join(map(repr, known))}" if known else "Declare it, or remove it"
                raise SettingsError(f"has {name!r} in {key}, but nothing that can go there has that name. {choices}.")
    for name in set(route.enable) & set(route.disable):
        raise SettingsError(f"has {name!r} in both enable and disable. Choose one.")


_KINDS: list[tuple[Mapping[str, object], Callable[[dict[str, Any]], CheckSpec]]] = [
    (ROUTE_CHECK, _route),
    (POINT_CHECK, _points),
    (TRAP_CHECK, _traps),
    (STATS_CHECK, _stats),
    (BASELINE_CHECK, _baseline),
    (FILE_CHECK, _file),
]
