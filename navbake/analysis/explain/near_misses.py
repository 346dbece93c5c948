"""Finds where an island only just fails to join a larger one. Every bake runs it, so it bakes only steep stairs."""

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
from navbake.analysis.explain.findings import Finding, make_finding, severity
from navbake.analysis.explain.flights import Flight, flight_climb, flights_in
from navbake.analysis.explain.messages import MessageWriter
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.passage_finder import PassageFinder
from navbake.analysis.explain.rebake import bake_box, grown_box
from navbake.analysis.explain.severity_estimate import estimate_by_height
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import touching_box
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import closest_on_segments
from navbake.level.level import Level
from navbake.level.scan_hint import scan_hint
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import as_point
from navbake.support.arrays import Floats, Longs

_MAX_SEVERITY = 0.35
"""The greatest severity of a near miss: about a third off its limit."""
_MAX_REPORTED = 3
_MAX_ISLANDS, _MAX_EDGES, _MAX_SAMPLES, _MAX_FLIGHTS, _BUDGET = 40, 4000, 2000, 8, 100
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
    if not mesh.settings.roughness and scan_hint(level, mesh.agent):  # They would be noise, and the bake says so.
        return []
    finder = PassageFinder(SourceGeometry(level, mesh.agent, mesh.settings), ObstacleFootprints(mesh), _BUDGET)
    source, writer = finder.source, MessageWriter(finder.source, finder.obstacles)
    candidates = near_lines(source, outlines, _edges_to_try(outlines), _MAX_SAMPLES)
    rows = estimate_by_height(source, candidates.lines) <= _MAX_SEVERITY
    candidates = CandidateLines(candidates.lines[rows], candidates.islands[rows])
    groups = _groups(mesh, len(outlines.areas))
    misses, on_flights = _flight_misses(source, writer, outlines, groups)
    enough = len(misses) + _MAX_REPORTED
    for island in np.flatnonzero(groups == np.arange(len(groups)))[1:_MAX_ISLANDS].tolist():
        if outlines.areas[island] < (2 * source.clearance) ** 2:  # Too small to matter.
            break
        larger = [lines for other, lines in by_neighbour(candidates, island).items() if groups[other] < island]
        if larger and island not in on_flights and (passage := _nearly_open(finder, np.concatenate(larger))):
            worst = max(passage.findings, key=lambda finding: finding.severity)
            misses.append(_near_miss(writer, worst, outlines.areas[groups == island].sum(), passage.polyline[::-1]))
        if len(misses) == enough or finder.budget <= 0:
            break
    return sorted(misses, key=lambda miss: -miss.area)[:_MAX_REPORTED]


def _near_miss(writer: MessageWriter, finding: Finding, area: float, ends: Floats) -> NearMiss:
    worst, (start, goal) = writer.blocker(finding, None, {}), map(writer.to_level_frame, ends)
    fields = worst.cause, worst.at, worst.measured, worst.limit, worst.problem, worst.objects
    return NearMiss(*fields, float(area), start, goal)


def _flight_misses(
    source: SourceGeometry, writer: MessageWriter, outlines: IslandOutlines, groups: Longs
) -> tuple[list[NearMiss], set[int]]:
    """One near miss for each flight of stairs, and the islands that those cut off."""
    flights = flights_in(source, np.arange(len(source.tilts)), 2 * source.climb + source.agent.height / 50)
    flights = [flight for flight in flights if severity(source, "step", flight.riser) <= _MAX_SEVERITY]
    misses, cut_off = [], set[int]()
    for flight in flights[:_MAX_FLIGHTS]:
        joined = _joined_by(source, outlines, groups, flight)
        if len(islands := sorted(joined.keys() - cut_off)) > 1:
            cut_off.update(islands[1:])
            tread = int(flight.treads[source.boxes[0, 2, flight.treads].argmin()])
            finding = make_finding(source, "step", as_point(source.triangles[tread].mean(axis=0)), flight.riser, tread)
            area, ends = outlines.areas[np.isin(groups, islands[1:])].sum(), np.array([joined[i] for i in islands[:2]])
            misses.append(_near_miss(writer, finding._replace(is_flight=True), area, ends))
    return misses, cut_off


def _joined_by(source: SourceGeometry, outlines: IslandOutlines, groups: Longs, flight: Flight) -> dict[int, Floats]:
    """The groups of islands that a trial bake with a greater climb joins to a flight, and the nearest point of each."""
    treads = source.triangles[flight.treads]
    box, middle = grown_box(source, treads.reshape(-1, 3), 6), treads[len(treads) // 2].mean(axis=0)
    edges = touching_box(outlines.edge_boxes, *box)
    owners = groups[outlines.edge_islands[edges]]
    if (
        len(set(owners.tolist())) < 2
        or (trial := bake_box(source, box, {"climb": flight_climb(source, flight)})) is None
    ):
        return {}
    points = closest_on_segments(middle, outlines.edges[edges, 0], outlines.edges[edges, 1])
    points = outlines.on_ground(points, edges)
    own, *islands = trial.islands_at(from_z_up(np.vstack([middle, points]), trial.up)).tolist()
    farthest_first = np.argsort(-np.linalg.norm(points - middle, axis=1))
    return {int(owners[row]): points[row] for row in farthest_first if islands[row] == own >= 0}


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
