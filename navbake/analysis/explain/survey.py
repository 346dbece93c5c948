"""All that blocks a trail for a body that has a width."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.barriers import barriers_near
from navbake.analysis.explain.cross_section import cut
from navbake.analysis.explain.findings import SHUT, Finding, Rank, found, rank, severity
from navbake.analysis.explain.ground_profile import Walk, walk
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.width import Throat, narrowest
from navbake.geometry.vectors_numpy import closest_on_segments, douglas_peucker, length, right_normals
from navbake.settings import Agent, Point
from navbake.support.arrays import Floats

_OBSTACLE = 0.01
"""The severity of an obstacle, which is there to be switched off."""
_CLASH = 0.95 * SHUT
_ROUGH = 1.1
"""In clearances: the most that the bake keeps from fine detail."""
_LEG, _MOST_LEGS = 5.0, 16
"""The length of a leg in clearances, and the most into which a straight line is cut."""
_SIZED = ("step", "slope", "headroom")


class Passage(NamedTuple):
    """A way from one island to another."""

    trail: Floats
    """(n, 3); both ends are on the mesh."""
    findings: tuple[Finding, ...]
    """In the order that they are met."""
    throat: Floats | None = None
    """(2, 3): the line across its narrowest place, if nothing else blocks it."""

    @property
    def rank(self) -> Rank:
        """Blockers of several kinds in one place count as one, which is worse than any of them."""
        worst = {finding.cause: finding.severity for finding in sorted(self.findings, key=lambda each: each.severity)}
        shares = [1 - severity for severity in worst.values()]
        return rank(self.findings, (round(1 - math.prod(shares), 4),) if len(shares) > 1 and min(shares) > 0 else ())

    def reversed(self) -> "Passage":
        return Passage(self.trail[::-1], self.findings[::-1], self.throat)


def route_rank(route: Iterable[Passage]) -> Rank:
    return rank((), tuple(severity for passage in route for severity in passage.rank))


def walk_along(scenery: Scenery, trail: Floats) -> Walk:
    sections = cut(scenery, np.stack([trail[:-1], trail[1:]], axis=1))
    return walk(scenery, trail, [sections.of(leg) for leg in range(len(trail) - 1)])


def survey(scenery: Scenery, obstacles: Obstacles, trail: Floats, middle: Walk) -> Passage:
    """Adds to the walk along a trail what the sides of the body meet."""
    findings = list(middle.findings)
    is_shut = any(finding.severity >= SHUT for finding in findings)
    if len(trail) == 2 and not is_shut and any(finding.cause in _SIZED for finding in findings):
        findings = _at_their_worst(scenery, trail, findings)
    findings = _with_clash(findings)
    tolerance = np.array([scenery.clearance / 20] * 2 + [max(scenery.agent.climb / 2, scenery.settings.cell_height)])
    body, ground = able_body(scenery, findings), douglas_peucker(middle.ground, tolerance)
    legs = list(_legs(scenery, ground))
    for leg in legs:
        findings += _obstructions(scenery, obstacles, body, leg, findings)
    widest = 2 * _ROUGH * scenery.clearance
    throats = [] if is_shut else [narrowest(barriers_near(scenery, body, leg, widest), leg, widest) for leg in legs]
    throats = [None if throat and _is_over_gap(scenery, throat, findings) else throat for throat in throats]
    # A gap that is a little wider than the agent may be open, so it is blamed only when nothing else is.
    narrows = _narrows(throats, 2 * scenery.agent.radius) or ([] if findings else _narrows(throats, widest))
    line = narrows[0][0].ends if len(narrows) == 1 and not findings else None
    for throat, row in narrows:
        findings.append(found(scenery, "narrow", throat_middle(throat, legs[row]), throat.width, *throat.faces))
    if not findings:
        findings.append(found(scenery, "narrow", as_point(middle.ground[len(middle.ground) // 2]), None))
    findings.sort(key=lambda finding: _progress(ground, finding.at))
    return Passage(trail, tuple(findings), line)


def _with_clash(findings: list[Finding]) -> list[Finding]:
    """No agent climbs as high as it is tall, so a ceiling that is lower than a step is all but a wall."""
    step = max((each.measured or 0 for each in findings if each.cause == "step"), default=0)
    clashes = [each.cause == "headroom" and (each.measured or 0) <= step * 1.02 for each in findings]
    return [each._replace(severity=_CLASH) if clash else each for each, clash in zip(findings, clashes, strict=True)]


def _legs(scenery: Scenery, ground: Floats) -> Iterator[Floats]:
    """Straight pieces of the ground, each too short to hold two doorways."""
    for start, end in pairwise(ground):
        size = float(length(end - start))
        if size > scenery.bridge / 4:
            count = min(math.ceil(size / (_LEG * scenery.clearance)), _MOST_LEGS)
            yield from map(np.array, pairwise(np.linspace(start, end, count + 1)))


def _is_over_gap(scenery: Scenery, throat: Throat, findings: list[Finding]) -> bool:
    """The ledges of a gap run past both sides of the trail, but do not narrow it."""
    gaps = (each for each in findings if each.cause == "gap" and each.measured)
    return any(math.dist(gap.at[:2], throat.centre[:2]) < (gap.measured or 0) / 2 + scenery.clearance for gap in gaps)


def _narrows(throats: list[Throat | None], widest: float) -> list[tuple[Throat, int]]:
    """The narrowest of each run of legs that are narrow, and its leg. Of several alike, the middle one."""
    narrow = [(throat, row) for row, throat in enumerate(throats) if throat and throat.width <= widest]
    worst = []
    for _, group in groupby(enumerate(narrow), key=lambda each: each[1][1] - each[0]):
        run = [each for _, each in group]
        least = min(throat.width for throat, _ in run)
        ties = [each for each in run if each[0].width <= least + widest * 1e-6]
        worst.append(ties[len(ties) // 2])
    return worst


def able_body(scenery: Scenery, findings: list[Finding]) -> Agent:
    """The agent, changed just enough to pass these steps, slopes and ceilings."""
    agent = scenery.agent
    steps, slopes, rooms = ([each.measured or 0 for each in findings if each.cause == cause] for cause in _SIZED)
    height = min([agent.height, *rooms])
    climb = min(max([agent.climb, *(1.02 * step for step in steps)]), 0.99 * height)
    return replace(agent, height=height, climb=climb, slope=max([agent.slope, *slopes]))


def as_point(point: Floats) -> Point:
    x, y, z = point.tolist()
    return x, y, z


def throat_middle(throat: Throat, leg: Floats) -> Point:
    return (
        float(throat.centre[0]),
        float(throat.centre[1]),
        float(closest_on_segments(throat.centre, leg[0], leg[1])[2]),
    )


def _progress(ground: Floats, at: Point) -> float:
    feet = closest_on_segments(np.array(at), ground[:-1], ground[1:])
    leg = int(length(feet - at).argmin())
    return float(length(np.diff(ground[: leg + 1], axis=0)).sum() + length(feet[leg] - ground[leg]))


def _at_their_worst(scenery: Scenery, trail: Floats, findings: list[Finding]) -> list[Finding]:
    """A step, a slope or a ceiling counts by its worst across the body, which may be under either side."""
    lines = trail + np.multiply.outer([-1, 1], right_normals(trail[1] - trail[0]) * scenery.agent.radius)[:, None]
    sections = cut(scenery, lines)
    for side, line in enumerate(lines):
        beside = walk(scenery, line, [sections.of(side)]).findings
        if all(each.severity < SHUT for each in beside):
            for index, old in enumerate(findings):
                same = [each for each in beside if each.cause == old.cause and each.severity > old.severity + 1e-3]
                near = [each for each in same if math.dist(each.at, old.at) < 2 * scenery.clearance]
                if near and old.cause in _SIZED:
                    findings[index] = max(near, key=lambda each: each.severity)
    return findings


def _obstructions(
    scenery: Scenery, obstacles: Obstacles, body: Agent, leg: Floats, known: list[Finding]
) -> list[Finding]:
    """Obstacles that lie across the leg, or that leave too little room beside it."""
    widest, told = 2 * _ROUGH * scenery.clearance, {index for finding in known for index in finding.obstacles}
    near = {index: gap for index, gap in obstacles.near(leg, body, widest).items() if index not in told}
    across = tuple(index for index, gap in near.items() if gap == 0)
    if across:
        return [Finding("obstacle", 2 * _OBSTACLE, as_point(leg.mean(axis=0)), None, (), (index,)) for index in across]
    if near:
        barriers = obstacles.added_to(barriers_near(scenery, body, leg, widest), leg, body, widest)
        throat = narrowest(barriers, leg, widest)
        if throat and min(throat.faces) < 0:
            rated = _OBSTACLE * (1 + severity(scenery, "narrow", throat.width))
            faces = tuple(face for face in throat.faces if face >= 0)
            sides = tuple({~face: None for face in throat.faces if face < 0})
            return [Finding("obstacle", rated, throat_middle(throat, leg), throat.width, faces, sides)]
    return []
