"""Finds where an island only just fails to join a larger one. It bakes nothing, so every `navbake bake` can run it."""

from dataclasses import dataclass

import numpy as np

from navbake.analysis.explain.candidate_lines import (
    CandidateLines,
    IslandOutlines,
    by_neighbour,
    linked_islands,
    near_lines,
)
from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.messages import MessageWriter
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.passage_finder import PassageFinder
from navbake.analysis.explain.severity_estimate import estimate_by_height
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats, Longs

_MAX_SEVERITY = 0.35
"""The greatest severity of a near miss: about a third off its limit."""
_MAX_REPORTED = 3
_MAX_ISLANDS, _MAX_EDGES, _MAX_SAMPLES, _BUDGET = 40, 4000, 2000, 100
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
    """A point on the larger island, beside the blocker."""
    goal: Floats
    """One on the island that is cut off."""


def near_misses(level: Level, mesh: NavMesh) -> list[NearMiss]:
    """The near misses that cut off the most ground, largest first. Islands that links join are not cut off."""
    outlines = IslandOutlines(mesh)
    if len(outlines.areas) < 2 or mesh.agent is None or mesh.settings is None:
        return []
    finder = PassageFinder(SourceGeometry(level, mesh.agent, mesh.settings), ObstacleFootprints(mesh), _BUDGET)
    source, writer = finder.source, MessageWriter(finder.source, finder.obstacles)
    candidates = near_lines(source, outlines, _edges_to_try(outlines), _MAX_SAMPLES)
    rows = estimate_by_height(source, candidates.lines) <= _MAX_SEVERITY
    candidates = CandidateLines(candidates.lines[rows], candidates.islands[rows])
    groups = _groups(mesh, len(outlines.areas))
    misses: list[NearMiss] = []
    for island in np.flatnonzero(groups == np.arange(len(groups)))[1:_MAX_ISLANDS].tolist():
        if outlines.areas[island] < (2 * source.clearance) ** 2:  # Too small to matter.
            break
        larger = [lines for other, lines in by_neighbour(candidates, island).items() if groups[other] < island]
        if larger and (passage := _nearly_open(finder, np.concatenate(larger))):
            worst = writer.blocker(max(passage.findings, key=lambda finding: finding.severity), None, {})
            fields = worst.cause, worst.at, worst.measured, worst.limit, worst.problem, worst.objects
            goal, start = map(writer.to_level_frame, passage.polyline)
            misses.append(NearMiss(*fields, float(outlines.areas[groups == island].sum()), start, goal))
        if len(misses) == _MAX_REPORTED or finder.budget <= 0:
            break
    return sorted(misses, key=lambda miss: -miss.area)


def _edges_to_try(outlines: IslandOutlines) -> Longs:
    """The border edges of the large islands, except the largest, thinned evenly if they are many."""
    edges = np.flatnonzero((outlines.edge_islands > 0) & (outlines.edge_islands < _MAX_ISLANDS))
    return edges[:: len(edges) // _MAX_EDGES + 1]


def _groups(mesh: NavMesh, count: int) -> Longs:
    """For each island, the largest island that links connect it to."""
    groups = np.arange(count)
    for pair in linked_islands(mesh):
        low, high = sorted(groups[list(pair)])
        groups[groups == high] = low
    return groups


def _nearly_open(finder: PassageFinder, lines: Floats) -> Passage | None:
    """The best passage, if it is a near miss. An obstacle is there on purpose, so it is none."""
    for lower_bound, _, passage in finder.best_passage(lines):
        if lower_bound and lower_bound[0] > _MAX_SEVERITY:
            break
        if passage and not any(finding.obstacles for finding in passage.findings):
            return passage
    return None
