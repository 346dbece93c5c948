"""The places where an island is all but joined to a larger one. It is quick, as it bakes nothing."""

from dataclasses import dataclass

import numpy as np

from navbake.analysis.explain.crossings import Crossings, Shores, near_crossings
from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.frontier import Surveyor
from navbake.analysis.explain.messages import Voice
from navbake.analysis.explain.neighbours import by_neighbour, linked_islands
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.severity_estimate import guessed_severities
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.survey import Passage
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats, Longs

_NEAR = 0.35
"""The greatest severity of a near miss: about a third off its limit."""
_MOST_TOLD = 3
_MOST_ISLANDS, _MOST_EDGES, _MOST_SAMPLES, _EFFORT = 40, 4000, 2000, 100
"""These bound the work on a level of any size."""


@dataclass(frozen=True, eq=False)
class NearMiss:
    """The first six fields are those of an `Explanation`."""

    cause: Cause
    at: Floats
    measured: float | None
    limit: float | None
    problem: str
    objects: tuple[str, ...]
    area: float
    """Of the island that it cuts off."""
    start: Floats
    """A point on the larger island, beside the place."""
    goal: Floats
    """One on the island that is cut off."""


def near_misses(level: Level, mesh: NavMesh) -> list[NearMiss]:
    """Those that cut off the most ground, largest first. Islands that links join are not cut off."""
    shores = Shores(mesh)
    if len(shores.areas) < 2 or mesh.agent is None or mesh.settings is None:
        return []
    surveyor = Surveyor(Scenery(level, mesh.agent, mesh.settings), Obstacles(mesh), _EFFORT)
    scenery, voice = surveyor.scenery, Voice(surveyor.scenery, surveyor.obstacles)
    crossings = near_crossings(scenery, shores, _edges_to_try(shores), _MOST_SAMPLES)
    rows = guessed_severities(scenery, crossings.lines) <= _NEAR
    crossings, groups = Crossings(crossings.lines[rows], crossings.islands[rows]), _groups(mesh, len(shores.areas))
    misses: list[NearMiss] = []
    for island in np.flatnonzero(groups == np.arange(len(groups)))[1:_MOST_ISLANDS].tolist():
        if shores.areas[island] < (2 * scenery.clearance) ** 2:  # No more than a place to stand.
            break
        larger = [lines for other, lines in by_neighbour(crossings, island).items() if groups[other] < island]
        if larger and (passage := _nearly_open(surveyor, np.concatenate(larger))):
            worst = voice.blocker(max(passage.findings, key=lambda finding: finding.severity), None, {})
            told = worst.cause, worst.at, worst.measured, worst.limit, worst.problem, worst.objects
            goal, start = map(voice.outer, passage.trail)
            misses.append(NearMiss(*told, float(shores.areas[groups == island].sum()), start, goal))
        if len(misses) == _MOST_TOLD or surveyor.effort <= 0:
            break
    return sorted(misses, key=lambda miss: -miss.area)


def _edges_to_try(shores: Shores) -> Longs:
    """Those of the large islands but the first, thinned evenly if they are many."""
    edges = np.flatnonzero((shores.edge_islands > 0) & (shores.edge_islands < _MOST_ISLANDS))
    return edges[:: len(edges) // _MOST_EDGES + 1]


def _groups(mesh: NavMesh, count: int) -> Longs:
    """For each island, the largest that links tie it to."""
    groups = np.arange(count)
    for pair in linked_islands(mesh):
        low, high = sorted(groups[list(pair)])
        groups[groups == high] = low
    return groups


def _nearly_open(surveyor: Surveyor, lines: Floats) -> Passage | None:
    """An obstacle is there on purpose, so it is no near miss."""
    for least, _, passage in surveyor.best_passage(lines):
        if least and least[0] > _NEAR:
            break
        if passage and not any(finding.obstacles for finding in passage.findings):
            return passage
    return None
