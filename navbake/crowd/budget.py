"""Spreads path searches over ticks."""

import heapq
import itertools
import reprlib
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from navbake.crowd.arguments import checked_count, checked_surface, plan_or_point
from navbake.errors import QueryError
from navbake.queries.arguments import checked_length
from navbake.queries.path import Path
from navbake.settings import checked_number
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.surface import Surface

Where = ArrayLike | Callable[[], ArrayLike]


@dataclass(frozen=True)
class Repath:
    """A search that a `RepathBudget` ran."""

    agent: Hashable
    path: Path
    reason: str
    age: int
    """The ticks that it waited."""
    revision: int
    """That of the surface when it ran."""


@dataclass(frozen=True)
class BudgetReport:
    """One tick of a `RepathBudget`."""

    requests: int = 0
    """Made since the tick before."""
    searches: int = 0
    scanned: int = 0
    """Entries taken off the queue, with those that were cancelled or had moved up."""
    depth: int = 0
    """Requests that still wait."""
    oldest_age: int = 0
    """The ticks that the oldest of those has waited."""
    reasons: Mapping[str, int] = field(default_factory=dict)
    """How many of the requests were made for each reason."""


@dataclass
class _Request:
    start: Where
    goal: Where
    terms: QueryFilter
    radius: float | None
    reason: str
    made: int
    """The tick at which the agent began to wait."""
    place: tuple[float, int]
    """Where it is in the queue. An entry with another place is out of date."""


class RepathBudget:
    """A queue of path requests, one to an agent, that runs at most `searches` of them in a tick.

    A tick also takes at most `scans` entries off the queue, by default four to a search. Each unit of priority counts
    as `patience` ticks of waiting, so whatever has waited long enough goes first. Use it from one thread at a time.
    """

    def __init__(self, surface: Surface, searches: int = 64, scans: int | None = None, patience: float = 30.0) -> None:
        self._surface, self._searches = checked_surface(surface), checked_count("searches", searches)
        self._scans = 4 * self._searches if scans is None else checked_count("scans", scans)
        self._patience = checked_number("patience", patience)
        self._waiting: dict[Hashable, _Request] = {}
        """Oldest first."""
        self._queue: list[tuple[tuple[float, int], Hashable]] = []
        self._done: list[Repath] = []
        self._ticks, self._serials, self._reasons = 0, itertools.count(), Counter[str]()
        self._report = BudgetReport()

    @property
    def report(self) -> BudgetReport:
        """That of the last tick."""
        return self._report

    @property
    def waiting(self) -> dict[Hashable, str]:
        """The reason of each request that waits, by agent, oldest first."""
        return {agent: request.reason for agent, request in self._waiting.items()}

    def request(
        self,
        agent: Hashable,
        start: Where,
        goal: Where,
        *,
        priority: float = 0.0,
        reason: str = "asked",
        costs: Costs = None,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> None:
        """Asks for a path for an agent, which is any key. It replaces that agent's last request, and keeps its turn.

        `start` and `goal` are points, or functions that give them when the search runs.
        """
        _check_key(agent)
        terms = checked_filter(costs, avoid)
        with backend_of(self._surface).lock:
            backend_of(self._surface).check_filter(terms)
        start, goal = (
            where if callable(where) else plan_or_point(self._surface, name, where)
            for name, where in (("start", start), ("goal", goal))
        )
        radius = None if radius is None else checked_length("radius", radius)
        self._submit(agent, start, goal, terms, radius, checked_length("priority", priority), str(reason))

    def cancel(self, agent: Hashable) -> None:
        """Drops an agent's request, if it has one."""
        _check_key(agent)
        self._waiting.pop(agent, None)
        if not self._waiting:
            self._queue.clear()

    def tick(self) -> list[Repath]:
        """Runs the searches whose turn it is, on the surface as it is now.

        If one raises, that request is dropped, and the next tick returns those that had run.
        """
        searches = scanned = 0
        while self._queue and searches < self._searches and scanned < self._scans:
            place, agent = heapq.heappop(self._queue)
            scanned += 1
            request = self._waiting.get(agent)
            if request is not None and request.place == place:
                self.cancel(agent)
                searches += 1
                self._done.append(self._search(agent, request))
        self._ticks += 1
        oldest = self._ticks - next(iter(self._waiting.values())).made if self._waiting else 0
        self._report = BudgetReport(self._reasons.total(), searches, scanned, len(self), oldest, dict(self._reasons))
        self._reasons.clear()
        done, self._done = self._done, []
        return done

    def __len__(self) -> int:
        return len(self._waiting)

    def __repr__(self) -> str:
        return f"<RepathBudget: {self._searches} searches a tick, {len(self)} waiting>"

    def _submit(
        self,
        agent: Hashable,
        start: Where,
        goal: Where,
        terms: QueryFilter,
        radius: float | None,
        priority: float,
        why: str,
    ) -> None:
        old = self._waiting.get(agent)
        made = old.made if old else self._ticks
        place = made - priority * self._patience, next(self._serials)
        if old and old.place < place:
            place = old.place
        else:
            heapq.heappush(self._queue, (place, agent))
        self._waiting[agent] = _Request(start, goal, terms, radius, why, made, place)
        self._reasons[why] += 1

    def _search(self, agent: Hashable, request: _Request) -> Repath:
        start, goal = (where() if callable(where) else where for where in (request.start, request.goal))
        surface = self._surface
        with backend_of(surface).lock:
            # An area or a link that has been removed since has no price to change.
            costs = {name: cost for name, cost in request.terms.costs if self._is_priced(name)}
            avoid = {name for name in request.terms.avoid if self._is_priced(name)}
            path = surface.find_path(start, goal, costs=costs or None, avoid=avoid or None, radius=request.radius)
            return Repath(agent, path, request.reason, self._ticks - request.made, surface.revision)

    def _is_priced(self, name: str) -> bool:
        return name in self._surface.areas or name in self._surface.links


def _check_key(agent: Hashable) -> None:
    try:
        hash(agent)
    except TypeError:
        raise QueryError(f"agent is {reprlib.repr(agent)}; it must be a key, such as a number or a name.") from None
