"""A priority queue of path requests that runs a limited number in each tick, like Detour's `dtPathQueue`."""

import heapq
import reprlib
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.arguments import checked_vectors
from navbake.errors import QueryError, SettingsError
from navbake.queries.arguments import checked_length
from navbake.queries.path import Path
from navbake.settings import checked_count, checked_number
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.surface import Surface

Endpoint = ArrayLike | Callable[[], ArrayLike]


@dataclass(frozen=True)
class Repath:
    """A search that a `RepathBudget` ran."""

    agent: Hashable
    path: Path
    reason: str
    age: int
    """The ticks that it waited."""
    revision: int
    """The surface's revision when it ran."""


@dataclass(frozen=True)
class BudgetReport:
    """One tick of a `RepathBudget`."""

    requests: int = 0
    """Those made since the previous tick."""
    searches: int = 0
    scanned: int = 0
    """Entries taken off the queue, including those of cancelled requests and of requests that moved up."""
    depth: int = 0
    """Requests that still wait."""
    oldest_age: int = 0
    """The ticks that the oldest of those has waited."""
    reasons: Mapping[str, int] = field(default_factory=dict)
    """How many of the requests were made for each reason."""


@dataclass
class PathRequest:
    start: Endpoint
    goal: Endpoint
    query_filter: QueryFilter
    radius: float | None
    reason: str
    first_tick: int = 0
    """The tick at which the agent began to wait."""
    key: tuple[float, int] = (0.0, 0)
    """Its sort key in the heap. A heap entry for the same agent with another key is stale."""


class RepathQueue:
    """The queue behind a `RepathBudget`. A crowd uses it directly, since its own requests need no checks."""

    def __init__(self, surface: Surface, searches: int, scans: int | None, patience: float = 30.0) -> None:
        if not isinstance(surface, Surface):
            raise SettingsError(f"surface is {reprlib.repr(surface)}; it must be a NavMesh or a NavGrid.")
        self.surface, self.searches = surface, checked_count("searches", searches, 1)
        self.scans = 4 * self.searches if scans is None else checked_count("scans", scans, 1)
        self._patience, self.report = checked_number("patience", patience), BudgetReport()
        self.waiting: dict[Hashable, PathRequest] = {}
        """By agent, oldest first."""
        self._heap: list[tuple[tuple[float, int], Hashable]] = []
        self._done: list[Repath] = []
        self._ticks, self._serials, self._reasons = 0, 0, Counter[str]()

    def submit(self, agent: Hashable, request: PathRequest, priority: float) -> None:
        old = self.waiting.get(agent)
        request.first_tick = old.first_tick if old else self._ticks
        self._serials += 1
        request.key = request.first_tick - priority * self._patience, self._serials
        if old and old.key < request.key:
            request.key = old.key
        else:
            heapq.heappush(self._heap, (request.key, agent))
        self.waiting[agent] = request
        self._reasons[request.reason] += 1

    def cancel(self, agent: Hashable) -> None:
        self.waiting.pop(agent, None)
        if not self.waiting:
            self._heap.clear()

    def tick(self) -> list[Repath]:
        searches = scanned = 0
        while self._heap and searches < self.searches and scanned < self.scans:
            key, agent = heapq.heappop(self._heap)
            scanned += 1
            request = self.waiting.get(agent)
            if request is not None and request.key == key:
                self.cancel(agent)
                searches += 1
                self._done.append(self._search(agent, request))
        self._ticks += 1
        oldest = self._ticks - next(iter(self.waiting.values())).first_tick if self.waiting else 0
        reasons, self._reasons = self._reasons, Counter()
        self.report = BudgetReport(reasons.total(), searches, scanned, len(self.waiting), oldest, dict(reasons))
        done, self._done = self._done, []
        return done

    def _search(self, agent: Hashable, request: PathRequest) -> Repath:
        start, goal = (end() if callable(end) else end for end in (request.start, request.goal))
        surface = self.surface
        with backend_of(surface).lock:
            path = surface.find_path(start, goal, **search_keywords(surface, request.query_filter, request.radius))
            return Repath(agent, path, request.reason, self._ticks - request.first_tick, surface.revision)


def search_keywords(surface: Surface, query_filter: QueryFilter, radius: float | None) -> dict[str, Any]:
    """Those of `find_path`, without the names that have been removed since the filter was checked."""
    known = backend_of(surface).known_part(query_filter)
    return {"costs": dict(known.costs) or None, "avoid": known.avoid or None, "radius": radius}


class RepathBudget:
    """A queue of path requests, one for each agent, that runs at most `searches` of them in a tick.

    A tick also takes at most `scans` entries off the queue, by default four for each search. Each unit of priority
    counts as `patience` ticks of waiting, so no request starves. Use it from one thread at a time.
    """

    def __init__(self, surface: Surface, searches: int = 64, scans: int | None = None, patience: float = 30.0) -> None:
        self._queue = RepathQueue(surface, searches, scans, patience)

    @property
    def report(self) -> BudgetReport:
        """The report of the last tick."""
        return self._queue.report

    @property
    def waiting(self) -> dict[Hashable, str]:
        """The reason of each request that waits, by agent, oldest first."""
        return {agent: request.reason for agent, request in self._queue.waiting.items()}

    def request(
        self,
        agent: Hashable,
        start: Endpoint,
        goal: Endpoint,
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
        query_filter, surface = checked_filter(costs, avoid), self._queue.surface
        with backend_of(surface).lock:
            backend_of(surface).check_filter(query_filter)
        start, goal = _checked_endpoint(surface, "start", start), _checked_endpoint(surface, "goal", goal)
        radius = None if radius is None else checked_length("radius", radius)
        priority = checked_length("priority", priority)
        self._queue.submit(agent, PathRequest(start, goal, query_filter, radius, str(reason)), priority)

    def cancel(self, agent: Hashable) -> None:
        """Drops an agent's request, if it has one."""
        _check_key(agent)
        self._queue.cancel(agent)

    def tick(self) -> list[Repath]:
        """Runs the searches whose turn it is, on the surface as it is now.

        If one raises, that request is dropped, and the next tick returns those that had run.
        """
        return self._queue.tick()

    def __len__(self) -> int:
        return len(self._queue.waiting)

    def __repr__(self) -> str:
        return f"<RepathBudget: {self._queue.searches} searches a tick, {len(self)} waiting>"


def _checked_endpoint(surface: Surface, name: str, value: Endpoint) -> Endpoint:
    """A checked copy of a start or of goals. 2D pairs stay pairs, so that the path comes back in pairs."""
    if callable(value):
        return value
    with backend_of(surface).lock:
        points, in_pairs = checked_vectors(name, value, surface.up, backend_of(surface).motion_queries().plane)
    if points.ndim != 1 and (name == "start" or not len(points)):
        raise QueryError(f"{name} has shape {np.shape(value)}; it must be one point.")
    return np.delete(points, "xyz".index(surface.up), axis=-1) if in_pairs else points


def _check_key(agent: Hashable) -> None:
    try:
        hash(agent)
    except TypeError:
        raise QueryError(f"agent is {reprlib.repr(agent)}; it must be a key, such as a number or a name.") from None
