"""Finds the route over the islands whose worst blocker is least: a bottleneck shortest path, by lazy Dijkstra.

Islands are the nodes, and a hop between two is an edge. Measuring a hop is costly, so each is refined only while it is
at the head of the open list.
"""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.candidate_lines import IslandNeighbours, IslandOutlines, far_lines, nearest_islands
from navbake.analysis.explain.findings import WALL_SEVERITY, Rank, rank, route_cost
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.passage_finder import PassageFinder, PassageProgress

_MAX_OVERDRAFT = 20
"""Once the budget is overdrawn by this much, only hops to the goal are refined."""
_ISLAND_WORK, _FAR_WORK, _LAST_HOP_WORK = 3, 2, 25
_PROMISING_SEVERITY, _BUDGET_BONUS = 0.55, 15
"""Unless start and goal are neighbours, each new island that is reached below this severity adds to the budget."""
_FIRST_PROFILE_STEPS = 4
"""The steps of work that take a hop to the end of its first profile."""
_FEW_EDGES = 80
"""The hops onto the goal's island are bounded in advance only if its outline has at most this many edges."""
_LAST_RESORT_SEVERITY = 2 * WALL_SEVERITY
_FAR_SEVERITY = 0.75
"""The initial severity of a hop to an island that is no neighbour, which defers it until nearer hops are worse."""


class _Hop:
    """An edge to `island`, measured only as far as the search has asked."""

    def __init__(self, island: int, work: Iterator[PassageProgress], initial: float = 0.0) -> None:
        self.island, self._work = island, work
        self.progress = PassageProgress((initial,) if initial else ())

    def advance(self) -> None:
        self.progress = next(self._work)


class _OpenRoute(NamedTuple):
    route_cost: float
    rank: Rank
    tie_break: int
    before: Rank
    route: tuple[_Hop, ...]


def most_open_route(
    finder: PassageFinder, outlines: IslandOutlines, ends: Sequence[int], links: Sequence[tuple[int, int]]
) -> list[Passage]:
    """The passages from island `ends[0]` to island `ends[1]`. `links` are free one-way edges between islands."""
    if outlines.areas[ends[0]] > outlines.areas[ends[1]]:  # The smaller has fewer neighbours to try.
        back = most_open_route(finder, outlines, ends[::-1], [(head, tail) for tail, head in links])
        return [passage.reversed() for passage in back[::-1]]
    search = _BottleneckSearch(finder, outlines, ends, links)
    while True:
        route = search.best_route()
        if not (unmeasured := [hop for hop in route if not hop.progress.passage]):
            return [hop.progress.passage for hop in route if hop.progress.passage]
        hop = max(unmeasured, key=lambda hop: hop.progress.profile_rank)
        while not hop.progress.passage:
            hop.advance()


class _BottleneckSearch:
    """Most hops lead nowhere, so one that looks good is accepted unmeasured until it lies on a route to the goal."""

    def __init__(
        self, finder: PassageFinder, outlines: IslandOutlines, ends: Sequence[int], links: Sequence[tuple[int, int]]
    ) -> None:
        self._finder, self._outlines, self._links, (self._start, self._goal) = finder, outlines, links, ends
        self._neighbours = IslandNeighbours(finder.source, outlines)
        self._hops: dict[int, list[_Hop]] = {}
        self._are_neighbours = self._goal in self._neighbours.of(self._start)
        self._to_beat = self._direct_severity()
        is_small = np.count_nonzero(outlines.edge_islands == self._goal) <= _FEW_EDGES
        self._heuristic = self._last_hop_bound() if self._to_beat and is_small and not links else ()

    def _direct_severity(self) -> float:
        """The worst severity on the first profile straight to the goal; 0 if there is none, or it is a wall."""
        direct = next(hop for hop in self._hops_from(self._start) if hop.island == self._goal)
        for _ in range(_FIRST_PROFILE_STEPS):
            if not direct.progress.passage and direct.progress.lower_bound < (WALL_SEVERITY,):
                direct.advance()
        profile_rank = direct.progress.profile_rank
        return profile_rank[0] if profile_rank and profile_rank[0] < WALL_SEVERITY else 0.0

    def _last_hop_bound(self) -> Rank:
        """A lower bound on the last hop of any indirect route, which serves as the heuristic."""
        hops = [hop for hop in self._hops_from(self._goal) if hop.island != self._start]
        stop_at = self._finder.budget - _LAST_HOP_WORK
        while hop := min(hops, key=lambda hop: hop.progress.lower_bound, default=None):
            lower_bound, profile_rank, _ = hop.progress
            is_tight = profile_rank and profile_rank[0] <= lower_bound[0]
            if is_tight or lower_bound >= (self._to_beat,) or self._finder.budget < stop_at:
                return lower_bound[:1]
            hop.advance()
        return ()

    def best_route(self) -> tuple[_Hop, ...]:
        """One run of Dijkstra over the hops as they are rated now. Some on the route may be unmeasured."""
        open_list: list[_OpenRoute] = []
        counter, reached = itertools.count(), set[int]()

        def push(before: Rank, route: tuple[_Hop, ...]) -> None:
            ranked = rank((), before + route[-1].progress.lower_bound)
            with_heuristic = ranked if route[-1].island == self._goal else rank((), ranked + self._heuristic)
            heapq.heappush(open_list, _OpenRoute(route_cost(with_heuristic), ranked, next(counter), before, route))

        island, ranked, route = self._start, Rank(), tuple[_Hop, ...]()
        while True:
            linked = self._linked(island) - reached
            if self._goal in linked:
                return route
            reached |= linked
            for hop in (hop for each in sorted(linked) for hop in self._hops_from(each) if hop.island not in reached):
                push(ranked, (*route, hop))
            while island in reached:
                _, ranked, _, before, route = heapq.heappop(open_list)
                hop = route[-1]
                is_overdrawn = self._finder.budget <= -_MAX_OVERDRAFT and hop.island != self._goal
                if hop.island in reached or (is_overdrawn and hop.island not in self._hops):
                    continue
                if self._is_accepted(hop):
                    island = hop.island
                    if island not in self._hops and ranked < (_PROMISING_SEVERITY,) and not self._are_neighbours:
                        self._finder.budget += _BUDGET_BONUS
                elif not is_overdrawn:
                    hop.advance()
                    push(before, route)

    def _is_accepted(self, hop: _Hop) -> bool:
        """Whether the search may pass over the hop without refining it further."""
        lower_bound, profile_rank, passage = hop.progress
        looks_good = profile_rank and (profile_rank == lower_bound or profile_rank[0] < self._to_beat)
        return bool(passage or (hop.island != self._goal and looks_good))

    def _linked(self, island: int) -> set[int]:
        """The island, and all that are reachable from it by links alone."""
        islands = {island}
        while more := {head for tail, head in self._links if tail in islands} - islands:
            islands |= more
        return islands

    def _hops_from(self, island: int) -> list[_Hop]:
        if island not in self._hops:
            finder, outlines, goal = self._finder, self._outlines, self._goal
            near = self._neighbours.of(island)
            finder.budget -= _ISLAND_WORK
            hops = [_Hop(other, finder.best_passage(lines)) for other, lines in near.items()]
            for other in {goal, *(nearest_islands(outlines, island) if finder.budget > 0 else ())} - {island, *near}:
                initial = 0.0 if goal in (island, other) else _FAR_SEVERITY
                hops.append(_Hop(other, _far_hop(finder, outlines, island, other), initial))
            self._hops[island] = hops
        return self._hops[island]


def _far_hop(finder: PassageFinder, outlines: IslandOutlines, home: int, other: int) -> Iterator[PassageProgress]:
    """Measures a hop between two islands that are not neighbours."""
    lines = far_lines(outlines, home, other)
    finder.budget -= _FAR_WORK
    clear = ~outlines.crosses_other_island(lines, (home, other), finder.source.agent.climb + finder.source.clearance)
    if not clear.any():  # Every line crosses a third island, and a route by that one explains more.
        yield PassageProgress((_LAST_RESORT_SEVERITY,))
    yield from finder.best_passage(lines[clear] if clear.any() else lines)
