"""One thing that is in the way, and how far it is from being open."""

from collections.abc import Iterable
from typing import NamedTuple

from navbake.diagnosis.explanation import Cause
from navbake.diagnosis.scenery import Scenery, grade
from navbake.settings import Point

SHUT = 1.0
"""The severity of a wall. What another agent could pass is below it."""
_FIXED: dict[Cause, float] = {"wall": SHUT, "winding": 0.02, "no_ground": 0.3}
_SLIGHT = 1e-3
_UNMEASURED = 0.9
_LONGEST_LEAP = 2.0
"""In agent heights. A longer gap is further from open than a wall is."""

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
    return tuple(sorted((*before, *(round(finding.severity, 4) for finding in findings)), reverse=True))
