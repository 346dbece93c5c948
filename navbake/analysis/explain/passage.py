"""Measures a passage: adds to a ground profile what the body's width meets, such as obstacles and chokepoints."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.cross_section import cross_sections
from navbake.analysis.explain.findings import WALL_SEVERITY, Finding, Findings, Rank, make_finding, rank, severity
from navbake.analysis.explain.flights import is_same_flight, with_flights
from navbake.analysis.explain.ground_profile import GroundProfile, trace_profile
from navbake.analysis.explain.nearby_boundary import boundary_near
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.analysis.explain.width import Chokepoint, find_chokepoint
from navbake.geometry.vectors_numpy import closest_on_segments, douglas_peucker, length, right_normals
from navbake.settings import Agent, Point, as_point
from navbake.support.arrays import Floats

_OBSTACLE_SEVERITY = 0.01
"""It is low, because an obstacle can be switched off."""
_LOW_OVER_STEP_SEVERITY = 0.95 * WALL_SEVERITY
_MAX_WIDTH = 2.2
"""In clearances: the widest opening that the bake may close, where the geometry is finely detailed."""
_LINE_LENGTH, _MAX_LINES = 5.0, 16
"""The length in clearances of the lines that a profile is measured in, and the most for one straight part."""
_VERTICAL = ("step", "slope", "headroom")
"""The causes that a change of the agent's climb, slope or height clears."""


class Passage(NamedTuple):
    """A polyline from one island to another, with what blocks it."""

    polyline: Floats
    """(n, 3); both ends are on the mesh."""
    findings: Findings
    """In the order that they are met."""
    chokepoint: Floats | None = None
    """The line across its chokepoint, if nothing else blocks it."""

    @property
    def rank(self) -> Rank:
        """Blockers of several causes add a combined severity, 1 - prod(1 - s), which is worse than any of them."""
        worst = {finding.cause: finding.severity for finding in sorted(self.findings, key=lambda each: each.severity)}
        ratios = [1 - severity for severity in worst.values()]
        return rank(self.findings, (round(1 - math.prod(ratios), 4),) if len(ratios) > 1 and min(ratios) > 0 else ())

    def reversed(self) -> "Passage":
        return Passage(self.polyline[::-1], self.findings[::-1], self.chokepoint)


def route_rank(route: Iterable[Passage]) -> Rank:
    return rank((), tuple(severity for passage in route for severity in passage.rank))


def profile_along(source: SourceGeometry, polyline: Floats) -> GroundProfile:
    sections = cross_sections(source, np.stack([polyline[:-1], polyline[1:]], axis=1))
    return trace_profile(source, polyline, [sections.of(index) for index in range(len(polyline) - 1)])


def measure_passage(
    source: SourceGeometry, obstacles: ObstacleFootprints, polyline: Floats, profile: GroundProfile
) -> Passage:
    """`profile` is the ground profile along the polyline. The passage always has at least one finding."""
    findings = list(profile.findings)
    has_wall = any(finding.severity >= WALL_SEVERITY for finding in findings)
    if len(polyline) == 2 and not has_wall and any(finding.cause in _VERTICAL for finding in findings):
        findings = _worst_across_body(source, polyline, findings)
    findings = _with_ceiling_over_step(findings)
    tolerance = np.array([source.clearance / 20] * 2 + [max(source.agent.climb / 2, source.settings.cell_height)])
    agent, simplified = _adapted_agent(source, findings), douglas_peucker(profile.points, tolerance)
    lines = list(_short_lines(source, simplified))
    for line in lines:
        findings += _obstacle_findings(source, obstacles, agent, line, findings)
    worst = [] if has_wall else _chokepoints(source, agent, lines, findings)
    across = worst[0].ends if len(worst) == 1 and not findings else None
    findings += [make_finding(source, "narrow", each.centre, each.width, *each.faces) for each in worst]
    if not findings:
        findings.append(make_finding(source, "narrow", as_point(profile.points[len(profile.points) // 2]), None))
    findings.sort(key=lambda finding: _distance_along(simplified, finding.at))
    return Passage(polyline, tuple(with_flights(source, findings)), across)


def with_whole_flights(source: SourceGeometry, route: list[Passage]) -> list[Passage]:
    """Joins the passages along each flight, whose treads or landings may be islands of their own."""
    joined = route[:1]
    for passage in route[1:]:
        last = joined[-1]
        if any(is_same_flight(source, old, new) for old in last.findings for new in passage.findings):
            findings = with_flights(source, last.findings + passage.findings)
            joined[-1] = Passage(np.concatenate([last.polyline, passage.polyline]), tuple(findings))
        else:
            joined.append(passage)
    return joined


def _with_ceiling_over_step(findings: list[Finding]) -> list[Finding]:
    """Rates a ceiling that is no higher than a step as almost a wall, since an agent's climb is under its height."""
    step = max((each.measured or 0 for each in findings if each.cause == "step"), default=0)
    low = [each for each in findings if each.cause == "headroom" and (each.measured or 0) <= step * 1.02]
    return [each._replace(severity=_LOW_OVER_STEP_SEVERITY) if each in low else each for each in findings]


def _short_lines(source: SourceGeometry, polyline: Floats) -> Iterator[Floats]:
    """Cuts a polyline into lines that are each too short to hold two doorways."""
    for start, end in pairwise(polyline):
        distance = float(length(end - start))
        if distance > source.max_gap / 4:
            count = min(math.ceil(distance / (_LINE_LENGTH * source.clearance)), _MAX_LINES)
            yield from map(np.array, pairwise(np.linspace(start, end, count + 1)))


def _chokepoints(source: SourceGeometry, agent: Agent, lines: list[Floats], known: list[Finding]) -> list[Chokepoint]:
    """The chokepoints to blame, in order. One a little wider than the agent is blamed only when nothing else is."""
    max_width = _MAX_WIDTH * source.clearance
    found = [find_chokepoint(boundary_near(source, agent, line, max_width), line, max_width) for line in lines]
    found = [None if each and _is_part_of(source, each, known) else each for each in found]
    return _narrowest_of_runs(found, 2 * source.agent.radius) or ([] if known else _narrowest_of_runs(found, max_width))


def _is_part_of(source: SourceGeometry, chokepoint: Chokepoint, findings: list[Finding]) -> bool:
    """Whether a chokepoint is only the edges of what the line crosses: a gap, unwalkable ground, or a rough step."""
    is_ragged = source.is_retilted[list(chokepoint.faces)].all() and chokepoint.width < source.clearance
    for each in findings:
        apart = math.dist(each.at[:2], chokepoint.centre[:2]) - source.clearance
        if each.cause == "gap" and each.measured and apart < each.measured / 2:
            return True
        if each.cause == "no_ground" and apart < math.dist(each.at, each.until or each.at):
            return True
        if each.cause == "step" and is_ragged and apart < source.clearance:
            return True
    return False


def _narrowest_of_runs(chokepoints: list[Chokepoint | None], max_width: float) -> list[Chokepoint]:
    """The narrowest of each run of consecutive chokepoints that are at most so wide. Ties go to the middle one."""
    worst = []
    for is_narrow, group in groupby(chokepoints, lambda each: each is not None and each.width <= max_width):
        if is_narrow:
            run = list(filter(None, group))
            least = min(each.width for each in run)
            ties = [each for each in run if each.width <= least + max_width * 1e-6]
            worst.append(ties[len(ties) // 2])
    return worst


def _adapted_agent(source: SourceGeometry, findings: list[Finding]) -> Agent:
    """The agent, changed just enough to pass these steps, slopes and ceilings."""
    agent, noise = source.agent, source.settings.roughness
    steps, slopes, headrooms = ([each.measured or 0 for each in findings if each.cause == cause] for cause in _VERTICAL)
    slopes += [each.tilt for each in findings if each.tilt]
    height = min([agent.height, *(max(headroom - 2 * noise, headroom / 2) for headroom in headrooms)])
    climb = min(max([agent.climb, *(1.02 * step + noise for step in steps)]), 0.99 * height)
    return replace(agent, height=height, climb=climb, slope=max([agent.slope, *slopes]))


def _distance_along(polyline: Floats, at: Point) -> float:
    """The xy distance along the polyline to its point closest to `at`."""
    closest = closest_on_segments(np.array(at), polyline[:-1], polyline[1:])
    index = int(length(closest - at).argmin())
    return float(length(np.diff(polyline[: index + 1], axis=0)).sum() + length(closest[index] - polyline[index]))


def _worst_across_body(source: SourceGeometry, polyline: Floats, findings: list[Finding]) -> list[Finding]:
    """Raises each step, slope or ceiling to its worst across the body, by tracing a profile along each side."""
    aside = right_normals(polyline[1] - polyline[0]) * source.agent.radius
    lines = np.stack([polyline - aside, polyline + aside])
    sections = cross_sections(source, lines)
    for side, line in enumerate(lines):
        beside = trace_profile(source, line, [sections.of(side)]).findings
        if all(each.severity < WALL_SEVERITY for each in beside):
            for index, old in enumerate(findings):
                same = [each for each in beside if each.cause == old.cause and each.severity > old.severity + 1e-3]
                near = [each for each in same if math.dist(each.at, old.at) < 2 * source.clearance]
                if near and old.cause in _VERTICAL:
                    findings[index] = max(near, key=lambda each: each.severity)
    return findings


def _obstacle_findings(
    source: SourceGeometry, obstacles: ObstacleFootprints, agent: Agent, line: Floats, known: list[Finding]
) -> list[Finding]:
    """The obstacles, not yet known, that lie across the line or leave too little clearance beside it."""
    max_width, reported = _MAX_WIDTH * source.clearance, {index for each in known for index in each.obstacles}
    distances = obstacles.near(line, agent, max_width)
    near = [index for index in distances if index not in reported]
    if across := [index for index in near if distances[index] == 0]:
        at = as_point(line.mean(axis=0))
        return [Finding("obstacle", 2 * _OBSTACLE_SEVERITY, at, None, (), (index,)) for index in across]
    if near:
        boundary = obstacles.added_to(boundary_near(source, agent, line, max_width), line, agent, max_width)
        chokepoint = find_chokepoint(boundary, line, max_width)
        if chokepoint and min(chokepoint.faces) < 0:
            rating = _OBSTACLE_SEVERITY * (1 + severity(source, "narrow", chokepoint.width))
            faces = tuple(face for face in chokepoint.faces if face >= 0)
            sides = tuple({~face: None for face in chokepoint.faces if face < 0})
            return [Finding("obstacle", rating, chokepoint.centre, chokepoint.width, faces, sides)]
    return []
