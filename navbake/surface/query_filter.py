"""The query filter: the costs and exclusions that one query asks for, by name or tag. Detour's dtQueryFilter."""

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
    on_any_ground: bool = False
    """For the way out of a grid's excluded cells: all ground costs 1, and the rest applies only to links."""
    ignores_costs: bool = False
    """For the queries that go by length: all that is not excluded costs 1."""

    def names(self) -> list[str]:
        return sorted(self.avoid.union(name for name, _ in self.costs))

    def costs_of(self, specs: Iterable[AreaSpec | LinkSpec]) -> list[float]:
        """The cost factor of each under this filter; infinity if it is excluded or switched off."""
        costs = [(self.cost_for(spec.name, spec.tags) or spec.cost) if spec.enabled else math.inf for spec in specs]
        return [1.0 if cost < math.inf else cost for cost in costs] if self.ignores_costs else costs

    def cost_for(self, name: str | None, tags: frozenset[str]) -> float | None:
        """The cost factor that it sets for a name and tags, if any. A name's wins, and then the highest of a tag."""
        if name in self.avoid or not self.avoid.isdisjoint(tags):
            return math.inf
        matches = [(word == name, cost) for word, cost in self.costs if word == name or word in tags]
        return max(matches)[1] if matches else None


DEFAULT_FILTER = QueryFilter()


def checked_filter(costs: Costs, avoid: Avoid) -> QueryFilter:
    """Checks the types of the arguments. `Backend.check_filter` checks that the names exist."""
    if costs is None and avoid is None:
        return DEFAULT_FILTER
    return QueryFilter(
        () if costs is None else _checked_costs(costs), frozenset(() if avoid is None else _names(avoid))
    )


def overlap_cost(costs: list[float]) -> float:
    """The cost factor where areas overlap, given theirs from the oldest on. An exclusion wins; if none, the newest."""
    return math.inf if math.inf in costs else costs[-1] if costs else 1.0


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
        raise QueryError(f"avoid is {reprlib.repr(avoid)}; it must be names or tags, such as {{'ladder'}}.")
    return names
