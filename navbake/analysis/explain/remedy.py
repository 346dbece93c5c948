"""Finds settings that would open a route, and proves them by a trial bake."""

import math
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.rebake import bake_box, grown_box, max_gap_after, widest_gap, with_features_of
from navbake.analysis.explain.source_geometry import WIDTH_MARGIN, SourceGeometry
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats

Changes = dict[str, float | bool]

SETTINGS_BY_CAUSE = {
    "narrow": ("radius", "cell_size", "max_gap"),
    "gap": ("max_gap",),
    "step": ("climb",),
    "slope": ("slope",),
    "headroom": ("height",),
    "winding": ("two_sided",),
}
"""The settings that bear on each cause."""
_ALLOWANCES = (1.0, 1.15, 1.5)
"""Factors on the measurements, tried in turn. Uneven ground may need more than was measured."""
_MARGIN = 6.0
"""In clearances: how far from the route a trial bake goes."""
_MIN_RADIUS_FRACTION = 0.2
"""A smaller radius than this is not worth advising."""
_EXCESS = 0.048
"""The greatest fraction by which an advised setting may overshoot the one that just passes."""


class Remedy(NamedTuple):
    changes: Changes
    opened: Collection[int]
    """The passages of the route that the changes open, once their obstacles are gone. The rest need links."""


def route_remedy(source: SourceGeometry, mesh: NavMesh, ends: Floats, route: list[Passage]) -> Remedy:
    """Settings for as much of the route as they can open; else for all but its gaps, or for its worst passage."""
    rows = [row for row, passage in enumerate(route) if _needed_settings(source, passage.findings) is not None]
    no_gaps = [row for row in rows if all(finding.cause != "gap" for finding in route[row].findings)]
    worst = sorted(rows, key=lambda row: route[row].rank, reverse=True)[:1]
    for opened in dict.fromkeys(map(tuple, (rows, no_gaps, worst))):
        findings = [finding for row in opened for finding in route[row].findings]
        if changes := least_changes(source, findings, partial(_joins, source, mesh, ends, route, opened)):
            return Remedy(changes, opened)
    return Remedy({}, ())


def least_changes(source: SourceGeometry, findings: Sequence[Finding], works: Callable[[Changes], bool]) -> Changes:
    """Settings that clear the findings, each needed and no further from the bake's than it must be. Empty if none."""
    changes = next(filter(works, _attempts(source, findings)), {})
    for key in list(changes)[::-1]:
        rest = {other: value for other, value in changes.items() if other != key}
        if rest and _is_legal(source, rest) and works(rest):
            changes = rest
    for key in [key for key in changes if key not in ("cell_size", "two_sided")]:
        changes = _tightened(source, changes, key, works)
    return changes


def _tightened(source: SourceGeometry, changes: Changes, key: str, works: Callable[[Changes], bool]) -> Changes:
    """Bisects one setting towards the bake's own. The measured value is usually tight, so a small move goes first."""
    good = changes[key]
    bad = max_gap_after(source.agent, source.settings, changes) if key == "max_gap" else getattr(source.agent, key)
    if key == "max_gap" and bad > good:  # It was lowered only as far as the radius demands.
        return changes
    sign = math.copysign(1, bad - good)
    tried = good / (1 - sign * _EXCESS)
    while (bad - tried) * sign > 0 and abs(bad - good) > _EXCESS * bad:
        rounded = (rounded_up if sign > 0 else rounded_down)(tried, tried / 2)
        if _is_legal(source, changes | {key: rounded}) and works(changes | {key: rounded}):
            good = rounded
        else:
            bad = tried
        tried = (good + bad) / 2 if abs(bad - good) > 1.001 * _EXCESS * bad else bad
    return changes | {key: good}


def _joins(
    source: SourceGeometry, mesh: NavMesh, ends: Floats, route: list[Passage], opened: Collection[int], changes: Changes
) -> bool:
    """Whether a trial bake around the route, with links over the passages that are not `opened`, joins its ends."""
    stops = [from_z_up(passage.polyline[[0, -1]], mesh.up) for passage in route]
    # A smaller radius has a smaller max_gap, so it may break the route far from what it opens.
    first, last = ends if "radius" in changes else (stops[0][0], stops[-1][1])
    pairs = np.vstack([first, *stops, last]).reshape(-1, 2, 3)
    paths = [to_z_up(mesh.find_path(start, goal).points, mesh.up) for start, goal in pairs]
    box = grown_box(source, np.concatenate([*paths, *(passage.polyline for passage in route)]), _MARGIN)
    gone = {index for row in opened for finding in route[row].findings for index in finding.obstacles}
    trial = with_features_of(bake_box(source, box, changes), mesh, gone)
    if trial is None:
        return False
    with warnings.catch_warnings(action="ignore"):  # One that does not attach fails the trial.
        for row in set(range(len(route))) - set(opened):
            trial.add_link(stops[row][0], stops[row][1], snap=source.clearance)
    return trial.reachable(first, last)


def _attempts(source: SourceGeometry, findings: Sequence[Finding]) -> Iterator[Changes]:
    tried: list[Changes] = []
    for allowance in _ALLOWANCES:
        if not (needed := _needed_settings(source, findings, allowance)):
            continue
        # The default max_gap shrinks with the radius, and a crack elsewhere may need the old one.
        kept = min(source.max_gap, widest_gap(source.agent, source.settings, needed))
        shrinks = max_gap_after(source.agent, source.settings, needed) < kept - source.epsilon
        for changes in [needed, {"max_gap": rounded_down(kept, kept)} | needed] if shrinks else [needed]:
            if changes not in tried:
                tried.append(changes)
                yield changes


def _needed_settings(source: SourceGeometry, findings: Sequence[Finding], allowance: float = 1.0) -> Changes | None:
    """The settings that the findings call for, rounded to the safe side; None if no setting clears one of them."""
    agent, changes, slack = source.agent, Changes(), source.epsilon / 2
    sizes: dict[str, list[float]] = {}
    for finding in findings:
        size = 2 * agent.radius / 1.2 if finding.measured is None else finding.measured
        sizes.setdefault(finding.cause, []).append(size)
    if not sizes.keys() <= {*SETTINGS_BY_CAUSE, "obstacle"} or any(finding.measured == 0 for finding in findings):
        return None
    if "narrow" in sizes:
        changes |= _settings_for_width(source, min(sizes["narrow"]) / allowance)
    if "step" in sizes:
        climb = max(sizes["step"]) * allowance
        changes["climb"] = rounded_up(climb - slack, min(agent.height, 4 * climb))
    if "slope" in sizes:
        slope = 90 - (90 - max(sizes["slope"])) / allowance
        changes["slope"] = rounded_up(slope - 0.02, 4 * slope)
    if "headroom" in sizes:
        height = min(sizes["headroom"]) / allowance
        changes["height"] = rounded_down(height + slack, min(agent.height, 4 * height))
    if "winding" in sizes:
        changes["two_sided"] = True
    widest = widest_gap(agent, source.settings, changes)
    if "gap" in sizes:
        if (gap := max(sizes["gap"])) > widest + slack:
            return None
        changes["max_gap"] = min(rounded_up(gap * allowance + slack, 4 * gap), widest)
    elif max_gap_after(agent, source.settings, changes) > widest:
        changes["max_gap"] = widest
    return changes if _is_legal(source, changes) else None


def _is_legal(source: SourceGeometry, changes: Changes) -> bool:
    """Whether `bake` takes these settings, and the radius is worth advising."""
    agent, settings = source.agent, source.settings
    return (
        changes.get("climb", agent.climb) < changes.get("height", agent.height)
        and changes.get("radius", agent.radius) >= _MIN_RADIUS_FRACTION * agent.radius
        and changes.get("max_gap", max_gap_after(agent, settings, changes)) <= widest_gap(agent, settings, changes)
    )


def _settings_for_width(source: SourceGeometry, width: float) -> Changes:
    """The radius and the cell size with which the agent passes an opening of this width."""
    agent, cell = source.agent, source.settings.cell_size
    if not agent.radius:
        return {"cell_size": rounded_down(min(width / 4, cell / 2), cell * 5)}
    radius = rounded_down(width / 2 / WIDTH_MARGIN, agent.radius * 5)
    if radius < width / 2 * (1 - _EXCESS):  # It needs another decimal.
        radius = rounded_down(width / 2 / WIDTH_MARGIN, width / 2)
    changes: Changes = {"radius": radius} if radius < agent.radius else {}
    radius = min(radius, agent.radius)
    if cell != agent.radius / 2 and cell > radius / 1.5:
        changes["cell_size"] = radius / 2
    return changes


def decimals(size: float) -> int:
    """The number of decimals for lengths that are reported beside one of this size."""
    return 2 - math.floor(math.log10(size))


def rounded_up(value: float, size: float) -> float:
    return round(math.ceil(value * 10.0 ** decimals(size) - 1e-6) / 10.0 ** decimals(size), decimals(size))


def rounded_down(value: float, size: float) -> float:
    return 0.0 - rounded_up(-value, size)
