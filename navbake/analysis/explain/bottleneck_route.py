"""The most nearly open route over the islands: that whose worst blocker is least."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.crossings import Shores, far_crossings
from navbake.analysis.explain.findings import SHUT, Rank, burden, rank
from navbake.analysis.explain.frontier import Progress, Surveyor
from navbake.analysis.explain.neighbours import Neighbours, nearest_islands
from navbake.analysis.explain.survey import Passage

_OVERTIME = 20
"""Effort past its end, after which a search heads only for the goal."""
_ISLAND_EFFORT, _FAR_EFFORT, _LAST_HOP_EFFORT = 3, 2, 25
_PROMISING, _ROOM_EFFORT = 0.55, 15
"""On the way to a distant goal, each island that is reached with less severity than this earns more effort."""
_GLANCE = 4
"""The pieces of work that bring a hop to the end of its first walk."""
_FEW_EDGES = 80
"""An island with no more than these is quick to look round."""
_LAST_RESORT = 2 * SHUT
_FAR = 0.75
"""Crossings that are out of reach are tried when no route is less severe than this."""


class _Hop:
    """From one island to another, measured only as far as the search has asked."""

    def __init__(self, island: int, work: Iterator[Progress], floor: float = 0.0) -> None:
        self.island, self._work = island, work
        self.progress = Progress((floor,) if floor else ())

    def advance(self) -> None:
        self.progress = next(self._work)


class _Step(NamedTuple):
    burden: float
    rank: Rank
    turn: int
    before: Rank
    route: tuple[_Hop, ...]


def most_open_route(
    surveyor: Surveyor, shores: Shores, ends: Sequence[int], links: Sequence[tuple[int, int]]
) -> list[Passage]:
    """From the first island to the second. Links lead one way, from island to island, and cost nothing."""
    if shores.areas[ends[0]] > shores.areas[ends[1]]:  # The smaller has fewer neighbours to try.
        back = most_open_route(surveyor, shores, ends[::-1], [(head, tail) for tail, head in links])
        return [passage.reversed() for passage in back[::-1]]
    search = _Search(surveyor, shores, ends, links)
    while True:
        route = search.likeliest_route()
        if not (unsure := [hop for hop in route if not hop.progress.passage]):
            return [hop.progress.passage for hop in route if hop.progress.passage]
        hop = max(unsure, key=lambda hop: hop.progress.seen)
        while not hop.progress.passage:
            hop.advance()


class _Search:
    """Most hops lead nowhere. So one that looks good enough is taken on trust, until it is on a route to the goal."""

    def __init__(
        self, surveyor: Surveyor, shores: Shores, ends: Sequence[int], links: Sequence[tuple[int, int]]
    ) -> None:
        self._surveyor, self._shores, self._links, (self._start, self._goal) = surveyor, shores, links, ends
        self._neighbours = Neighbours(surveyor.scenery, shores)
        self._hops: dict[int, list[_Hop]] = {}
        self._are_neighbours = self._goal in self._neighbours.of(self._start)
        self._to_beat = self._glance()
        is_small = np.count_nonzero(shores.edge_islands == self._goal) <= _FEW_EDGES
        self._last = self._least_last_hop() if self._to_beat and is_small and not links else ()

    def _glance(self) -> float:
        """The worst blocker on the first walk straight to the goal; 0 if that is no guide."""
        direct = next(hop for hop in self._hops_from(self._start) if hop.island == self._goal)
        for _ in range(_GLANCE):
            if not direct.progress.passage and direct.progress.least < (SHUT,):
                direct.advance()
        seen = direct.progress.seen
        return seen[0] if seen and seen[0] < SHUT else 0.0

    def _least_last_hop(self) -> Rank:
        """What any way but the direct one must still pass, to get onto the goal's island."""
        hops = self._hops_from(self._goal)
        enough = self._surveyor.effort - _LAST_HOP_EFFORT
        while hop := min((hop for hop in hops if hop.island != self._start), key=_least, default=None):
            least, seen, _ = hop.progress
            if (seen and seen[0] <= least[0]) or least >= (self._to_beat,) or self._surveyor.effort < enough:
                return least[:1]
            hop.advance()
        return ()

    def likeliest_route(self) -> tuple[_Hop, ...]:
        heap: list[_Step] = []
        turns, reached = itertools.count(), set[int]()

        def offer(before: Rank, route: tuple[_Hop, ...]) -> None:
            ranked = rank((), before + route[-1].progress.least)
            whole = ranked if route[-1].island == self._goal else rank((), ranked + self._last)
            heapq.heappush(heap, _Step(burden(whole), ranked, next(turns), before, route))

        island, ranked, route = self._start, Rank(), tuple[_Hop, ...]()
        while True:
            linked = self._linked(island) - reached
            if self._goal in linked:
                return route
            reached |= linked
            for hop in (hop for each in sorted(linked) for hop in self._hops_from(each) if hop.island not in reached):
                offer(ranked, (*route, hop))
            while island in reached:
                _, ranked, _, before, route = heapq.heappop(heap)
                hop = route[-1]
                is_late = self._surveyor.effort <= -_OVERTIME and hop.island != self._goal
                if hop.island in reached or (is_late and hop.island not in self._hops):
                    continue
                if self._is_trusted(hop):
                    island = hop.island
                    if island not in self._hops and ranked < (_PROMISING,) and not self._are_neighbours:
                        self._surveyor.effort += _ROOM_EFFORT
                elif not is_late:
                    hop.advance()
                    offer(before, route)

    def _is_trusted(self, hop: _Hop) -> bool:
        least, seen, passage = hop.progress
        return bool(passage or (hop.island != self._goal and seen and (seen == least or seen[0] < self._to_beat)))

    def _linked(self, island: int) -> set[int]:
        """The island, and those that links lead to from it."""
        found = {island}
        while more := {head for tail, head in self._links if tail in found} - found:
            found |= more
        return found

    def _hops_from(self, island: int) -> list[_Hop]:
        if island not in self._hops:
            surveyor, shores, goal = self._surveyor, self._shores, self._goal
            near = self._neighbours.of(island)
            surveyor.effort -= _ISLAND_EFFORT
            hops = [_Hop(other, surveyor.best_passage(lines)) for other, lines in near.items()]
            for other in {goal, *(nearest_islands(shores, island) if surveyor.effort > 0 else ())} - {island, *near}:
                floor = 0.0 if goal in (island, other) else _FAR
                hops.append(_Hop(other, _from_afar(surveyor, shores, island, other), floor))
            self._hops[island] = hops
        return self._hops[island]


def _least(hop: _Hop) -> Rank:
    return hop.progress.least


def _from_afar(surveyor: Surveyor, shores: Shores, home: int, other: int) -> Iterator[Progress]:
    lines = far_crossings(shores, home, other)
    surveyor.effort -= _FAR_EFFORT
    clear = ~shores.crossed(lines, (home, other), surveyor.scenery.agent.climb + surveyor.scenery.clearance)
    if not clear.any():  # The way by the island between says more.
        yield Progress((_LAST_RESORT,))
    yield from surveyor.best_passage(lines[clear] if clear.any() else lines)
