"""The most nearly open route over the islands: that whose worst blocker is least."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.arrays import Floats
from navbake.diagnosis.crossings import Crossings, Shores, far_crossings, near_crossings
from navbake.diagnosis.findings import SHUT, Rank, rank
from navbake.diagnosis.frontier import Progress, Surveyor
from navbake.diagnosis.scenery import Scenery
from navbake.diagnosis.survey import Passage, route_rank
from navbake.navmesh.navmesh import NavMesh

_OVERTIME = 30
"""Walks past its effort, after which a search heads only for the goal."""
_FAR_NEIGHBOURS = 3
_LAST_RESORT = 2 * SHUT
_FAR = 0.5
"""Crossings that are out of reach are tried when no route is less severe than this."""


class _Step(NamedTuple):
    rank: Rank
    turn: int
    island: int
    route: tuple[Passage, ...]
    work: Iterator[Progress] | None
    """What is still to be measured to get there; None once the route does."""


def most_open_route(
    surveyor: Surveyor, shores: Shores, ends: Sequence[int], links: Sequence[tuple[int, int]]
) -> list[Passage]:
    """From the first island to the second. Links lead one way, from island to island, and cost nothing."""
    if shores.areas[ends[0]] > shores.areas[ends[1]]:  # The smaller has fewer neighbours to try.
        back = most_open_route(surveyor, shores, ends[::-1], [(head, tail) for tail, head in links])
        return [passage.reversed() for passage in back[::-1]]
    start, goal = ends
    neighbours, turns = _Neighbours(surveyor.scenery, shores), itertools.count()
    heap, reached = [_Step((), next(turns), start, (), None)], set()
    while True:
        ranked, _, island, route, work = heapq.heappop(heap)
        if island in reached:
            continue
        so_far = route_rank(route)
        if work is not None:
            least, passage = next(work)
            route, work = ((*route, passage), None) if passage else (route, work)
            heapq.heappush(heap, _Step(rank((), so_far + least), next(turns), island, route, work))
            continue
        if island == goal:
            return list(route)
        reached.add(island)
        for other in (head for tail, head in links if tail == island):
            heapq.heappush(heap, _Step(ranked, next(turns), other, route, None))
        near = neighbours.of(island)
        for other, lines in near.items():
            if other == goal or (other not in reached and surveyor.effort > -_OVERTIME):
                work = surveyor.best_passage(lines)
                heapq.heappush(heap, _Step(ranked, next(turns), other, route, work))
        for other in {goal, *(_nearest(shores, island) if surveyor.effort > 0 else ())} - near.keys() - reached:
            work = _from_afar(surveyor, shores, island, other)
            heapq.heappush(heap, _Step(rank((), (*ranked, _FAR * (other != goal))), next(turns), other, route, work))


def linked_islands(mesh: NavMesh) -> list[tuple[int, int]]:
    """The islands that each link leads from and to."""
    joined = []
    for link in mesh.links.all():
        if link.enabled and link.attached:
            tail, head = mesh.islands_at([link.start, link.end], snap=link.snap).tolist()
            joined += [(tail, head), (head, tail)][: 1 + link.bidirectional] if min(tail, head) >= 0 else []
    return joined


def by_neighbour(crossings: Crossings, island: int) -> dict[int, Floats]:
    """The lines that have an end on an island, leading away from it, by the island at their other end."""
    parts = defaultdict(list)
    for end, way in ((0, 1), (1, -1)):
        rows = np.flatnonzero(crossings.islands[:, end] == island)
        others = crossings.islands[rows, 1 - end]
        for other in set(others.tolist()):
            parts[other].append(crossings.lines[rows[others == other], ::way])
    return {other: np.concatenate(parts[other]) for other in sorted(parts)}


class _Neighbours:
    """Finds crossings as the search comes to them. Those down from a ledge are found from the ledge."""

    def __init__(self, scenery: Scenery, shores: Shores) -> None:
        self._scenery, self._shores = scenery, shores
        self._sampled = np.zeros(len(shores.edges), np.bool_)
        self._found = Crossings(np.empty((0, 2, 3)), np.empty((0, 2), np.int64))

    def of(self, island: int) -> dict[int, Floats]:
        points, margin = self._shores.points(island), 8 * self._scenery.clearance
        low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
        boxes = self._shores.edge_boxes[:, :2]
        wanted = ((boxes[0] <= high[:2, None]) & (boxes[1] >= low[:2, None])).all(axis=0) & ~self._sampled
        if wanted.any():
            self._sampled |= wanted
            new = near_crossings(self._scenery, self._shores, np.flatnonzero(wanted))
            self._found = Crossings._make(map(np.concatenate, zip(self._found, new, strict=True)))
        return by_neighbour(self._found, island)


def _nearest(shores: Shores, island: int) -> list[int]:
    points = shores.points(island)
    low, high = points.min(axis=0)[:, None], points.max(axis=0)[:, None]
    gaps = np.maximum(np.maximum(shores.edge_boxes[0] - high, low - shores.edge_boxes[1]), 0)
    distances = np.full(len(shores.areas), np.inf)
    np.minimum.at(distances, shores.edge_islands, np.square(gaps).sum(axis=0))
    return list(np.argsort(distances, kind="stable")[: _FAR_NEIGHBOURS + 1].tolist())


def _from_afar(surveyor: Surveyor, shores: Shores, home: int, other: int) -> Iterator[Progress]:
    lines = far_crossings(shores, home, other)
    clear = ~shores.crossed(lines, (home, other), surveyor.scenery.agent.climb + surveyor.scenery.clearance)
    if not clear.any():  # The way by the island between says more.
        yield (_LAST_RESORT,), None
    yield from surveyor.best_passage(lines[clear] if clear.any() else lines)
