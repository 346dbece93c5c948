"""A route that must stay open, and the answer to whether an obstacle leaves it so."""

import reprlib
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from navbake.errors import QueryError
from navbake.queries.arguments import checked_length, checked_point_or_pair, checked_points_or_pairs
from navbake.settings import Point
from navbake.surface.handles import Obstacle
from navbake.surface.query_filter import Avoid, Costs, checked_filter

Cause = Literal["none", "covers_spawn", "covers_goal", "blocks", "already_broken"]


@dataclass(frozen=True, init=False, repr=False)
class Route:
    """A spawn that must reach "any" or "all" of its goals. `goals` is one point or several; on a grid, pairs too.

    The other keywords are those of `find_path`. `name` is for a verdict's `reason`.
    """

    spawn: Point
    goals: tuple[Point, ...]
    require: Literal["any", "all"]
    name: str | None
    costs: tuple[tuple[str, float], ...]
    avoid: frozenset[str]
    snap: float | None
    radius: float | None

    def __init__(
        self,
        spawn: ArrayLike,
        goals: ArrayLike,
        require: Literal["any", "all"] = "any",
        *,
        name: str | None = None,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> None:
        points = checked_points_or_pairs("goals", goals)
        if not len(points):
            raise QueryError("goals is empty; a route needs at least one.")
        if not isinstance(require, str) or require not in ("any", "all"):
            raise QueryError(f"require is {reprlib.repr(require)}; it must be 'any' or 'all'.")
        if not isinstance(name, str | None):
            raise QueryError(f"name is {reprlib.repr(name)}; it must be text, or None.")
        values: dict[str, Any] = {
            "spawn": checked_point_or_pair("spawn", spawn),
            "goals": tuple(map(tuple, points.tolist())),
            "require": require,
            "name": name,
            "snap": None if snap is None else checked_length("snap", snap),
            "radius": None if radius is None else checked_length("radius", radius),
        }
        vars(self).update(values, **checked_filter(costs, avoid)._asdict())

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        goals = self.goals[0] if len(self.goals) == 1 else f"{self.require} of {len(self.goals)} goals"
        return f"<Route{name}: {self.spawn} to {goals}>"


@dataclass(frozen=True)
class Verdict:
    """The answer of `can_place` and `try_place`. It is true when `ok` is."""

    cause: Cause = "none"
    """Why it was refused, as a word for programs."""
    reason: str = ""
    """The same as a sentence, which names the route; empty when `ok`."""
    broken: tuple[Route, ...] = ()
    """The routes that would not hold with the obstacle there."""
    already_broken: tuple[Route, ...] = ()
    """Those of `broken` that do not hold without it either."""
    obstacle: Obstacle | None = None
    """What `try_place` added."""

    @property
    def ok(self) -> bool:
        return self.cause == "none"

    def __bool__(self) -> bool:
        return self.ok
