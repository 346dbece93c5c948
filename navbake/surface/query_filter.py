"""One query's own prices and bans."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from navbake.errors import QueryError, SettingsError
from navbake.surface.specs import AreaSpec, LinkSpec, checked_cost

Costs = Mapping[str, float] | None
Avoid = Iterable[str] | None


class QueryFilter(NamedTuple):
    costs: tuple[tuple[str, float], ...] = ()
    avoid: frozenset[str] = frozenset()

    def names(self) -> list[str]:
        return sorted(self.avoid.union(name for name, _ in self.costs))

    def costs_of(self, specs: Iterable[AreaSpec | LinkSpec]) -> list[float]:
        """What each costs on these terms; infinity if it is banned or switched off."""
        own: dict[str | None, float] = dict(self.costs)
        own.update(dict.fromkeys(self.avoid, math.inf))
        return [own.get(spec.name, spec.cost) if spec.enabled else math.inf for spec in specs]


DEFAULT_FILTER = QueryFilter()


def checked_filter(costs: Costs, avoid: Avoid) -> QueryFilter:
    """Whether the names are known is for the surface to check."""
    if costs is None and avoid is None:
        return DEFAULT_FILTER
    return QueryFilter(
        () if costs is None else _checked_costs(costs), frozenset(() if avoid is None else _names(avoid))
    )


def overlap_cost(prices: list[float]) -> float:
    """The price of a place, given those of the areas over it, oldest first. Any ban holds; or else the newest wins."""
    return math.inf if math.inf in prices else prices[-1] if prices else 1.0


def _checked_costs(costs: object) -> tuple[tuple[str, float], ...]:
    if not isinstance(costs, Mapping) or not all(isinstance(name, str) for name in costs):
        raise QueryError(f"costs is {reprlib.repr(costs)}; it must map names to costs, such as {{'mud': 2.0}}.")
    try:
        return tuple(sorted((name, checked_cost(f"costs[{name!r}]", cost)) for name, cost in costs.items()))
    except SettingsError as error:
        raise QueryError(str(error)) from None


def _names(avoid: object) -> list[str]:
    names: list[Any] = list(avoid) if isinstance(avoid, Iterable) and not isinstance(avoid, str) else [avoid]
    if not all(isinstance(name, str) for name in names):
        raise QueryError(f"avoid is {reprlib.repr(avoid)}; it must be names of areas and links, such as {{'ladder'}}.")
    return names
