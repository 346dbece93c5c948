"""Blockers, and the severity scale on which widths, heights and angles are compared.

Severity is the fraction by which a measurement misses the agent's limit: near 0 is almost passable, and 1 is a wall. A
step as high as the agent, or a very long gap, lies between 1 and 2.
"""

from collections.abc import Iterable
from typing import NamedTuple

from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.source_geometry import SourceGeometry, grade
from navbake.settings import Point

WALL_SEVERITY = 1.0
"""Whatever a smaller or nimbler agent could pass is less severe than this."""
_FIXED_SEVERITIES: dict[Cause, float] = {"wall": WALL_SEVERITY, "winding": 0.02, "no_ground": 0.3}
_MIN_SEVERITY = 1e-3
_UNMEASURED_SEVERITY = 0.9
_OTHERS_WEIGHT, _OTHERS_COUNTED = 0.05, 4
_LONG_GAP = 2.0
"""In agent heights. A longer gap is more severe than a wall."""

Findings = tuple["Finding", ...]
Rank = tuple[float, ...]
"""Severities in falling order. Compared as tuples, the lesser rank is the more nearly open."""


class Finding(NamedTuple):
    cause: Cause
    severity: float
    at: Point
    measured: float | None = None
    faces: tuple[int, ...] = ()
    obstacles: tuple[int, ...] = ()
    """Indices into `mesh.obstacles.all()`."""
    is_flight: bool = False
    """Whether a step stands for all the risers of a flight of stairs."""
    tilt: float | None = None
    """Of a step that is a bevel, in degrees."""
    until: Point | None = None
    """The last point along a profile at which it was met."""


def make_finding(source: SourceGeometry, cause: Cause, at: Point, measured: float | None, *faces: int) -> Finding:
    return Finding(cause, severity(source, cause, measured), at, measured, faces)


def severity(source: SourceGeometry, cause: Cause, measured: float | None) -> float:
    """The fraction by which `measured` misses the agent's limit for that cause."""
    agent = source.agent
    if cause in _FIXED_SEVERITIES or measured is None:
        return _FIXED_SEVERITIES.get(cause, _UNMEASURED_SEVERITY)
    if cause == "narrow":
        ratio = measured / (2 * (agent.radius or source.clearance))
    elif cause == "headroom":
        ratio = measured / agent.height
    elif cause == "slope":
        ratio = (grade(agent.slope) + 0.05) / (grade(measured) + 0.05)
    elif cause == "step":
        if measured >= agent.height:
            return 2 * WALL_SEVERITY - agent.height / measured + _MIN_SEVERITY
        ratio = (agent.climb + agent.height / 50) / (measured + agent.height / 50)
    elif measured > _LONG_GAP * agent.height:
        return 2 * WALL_SEVERITY - _LONG_GAP * agent.height / measured + _MIN_SEVERITY
    else:
        ratio = (source.max_gap + source.clearance) / (measured + source.clearance)
    return max(1 - ratio, _MIN_SEVERITY / max(ratio, 1))


def rank(findings: Iterable[Finding], before: Rank = ()) -> Rank:
    """The severities of the findings and those of `before`, together. They are rounded, so that noise breaks no tie."""
    severities = [round(finding.severity * 1e4) / 1e4 for finding in findings]
    severities += before
    severities.sort(reverse=True)
    return tuple(severities)


def route_cost(ranked: Rank) -> float:
    """The worst severity, plus a little for the next few, so that many blockers do not narrowly beat a single one."""
    return ranked[0] + _OTHERS_WEIGHT * sum(ranked[1 : 1 + _OTHERS_COUNTED]) if ranked else 0.0
