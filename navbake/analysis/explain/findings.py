"""One thing that is in the way, and how far it is from being open."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.source_geometry import Scenery, grade
from navbake.settings import Point

SHUT = 1.0
"""The severity of a wall. What another agent could pass is below it."""
_FIXED: dict[Cause, float] = {"wall": SHUT, "winding": 0.02, "no_ground": 0.3}
_SLIGHT = 1e-3
_UNMEASURED = 0.9
_OTHERS_SHARE, _OTHERS_COUNTED = 0.05, 4
_LONGEST_LEAP = 2.0
"""In agent heights. A longer gap is further from open than a wall is."""
_LASTING = ("slope", "headroom", "winding", "no_ground")
"""Causes that go on from one stretch to the next, and are told once."""

Rank = tuple[float, ...]


class Finding(NamedTuple):
    cause: Cause
    severity: float
    at: Point
    """In the inner frame."""
    measured: float | None = None
    faces: tuple[int, ...] = ()
    obstacles: tuple[int, ...] = ()
    """By their place among the mesh's obstacles."""
    until: Point | None = None
    """The furthest place along a walk at which it was met."""


def found(scenery: Scenery, cause: Cause, at: Point, measured: float | None, *faces: int) -> Finding:
    return Finding(cause, severity(scenery, cause, measured), at, measured, faces)


def severity(scenery: Scenery, cause: Cause, measured: float | None) -> float:
    """The share by which the size misses its limit, so that widths, heights and angles can be compared."""
    agent = scenery.agent
    if cause in _FIXED or measured is None:
        return _FIXED.get(cause, _UNMEASURED)
    if cause == "narrow":
        share = measured / (2 * (agent.radius or scenery.clearance))
    elif cause == "headroom":
        share = measured / agent.height
    elif cause == "slope":
        share = (grade(agent.slope) + 0.05) / (grade(measured) + 0.05)
    elif cause == "step":
        if measured >= agent.height:
            return 2 * SHUT - agent.height / measured + _SLIGHT
        share = (agent.climb + agent.height / 50) / (measured + agent.height / 50)
    elif measured > _LONGEST_LEAP * agent.height:
        return 2 * SHUT - _LONGEST_LEAP * agent.height / measured + _SLIGHT
    else:
        share = (scenery.bridge + scenery.clearance) / (measured + scenery.clearance)
    return max(1 - share, _SLIGHT / max(share, 1))


def rank(findings: Iterable[Finding], before: Rank = ()) -> Rank:
    """Sorts routes by their worst blocker, then by their next. Rounding keeps noise from deciding."""
    severities = [round(finding.severity * 1e4) / 1e4 for finding in findings]
    severities += before
    severities.sort(reverse=True)
    return tuple(severities)


def burden(ranked: Rank) -> float:
    """The worst blocker, and a little for the next few: nobody mends a row of things to gain a hair on the worst."""
    return ranked[0] + _OTHERS_SHARE * sum(ranked[1 : 1 + _OTHERS_COUNTED]) if ranked else 0.0


def midway(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def merged(
    findings: tuple[Finding, ...], new: Finding, span: tuple[Point, Point], clearance: float
) -> tuple[Finding, ...]:
    """Adds what was met over a span. Of two that are one thing, as the faces of a wall are, it keeps the worse."""
    is_lasting = new.cause in _LASTING
    since, until, reach = (*span, 2 * clearance) if is_lasting else (new.at, new.at, clearance / 3)
    for index, old in enumerate(findings):
        if old.cause == new.cause and (new.cause == "wall" or math.dist((old.until or old.at)[:2], since[:2]) < reach):
            worse = new if new.severity > old.severity + 1e-6 or (new.measured and not old.measured) else old
            if new.cause == "slope" and abs(new.severity - old.severity) <= 1e-6:  # One plane, so tell its middle.
                worse = old._replace(at=midway(old.at, new.at))
            return (*findings[:index], Finding(*worse[:-1], until), *findings[index + 1 :])
    return (*findings, Finding(*new[:-1], until))


def without_echoes(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """Inside a wall there may be no floor and no headroom, which is no news."""
    if any(finding.cause == "wall" for finding in findings):
        return tuple(each for each in findings if each.cause in ("wall", "step") or each.severity > 1)
    return findings
