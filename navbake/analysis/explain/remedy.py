"""Finds settings that would open a route, and proves them by a trial bake."""

import math
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.rebake import bake_box, grown_box, with_features_of
from navbake.analysis.explain.source_geometry import WIDTH_MARGIN, SourceGeometry
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats

Changes = dict[str, float | bool]

SETTINGS_BY_CAUSE = {
    "narrow": ("radius", "cell_size"),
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


class Remedy(NamedTuple):
    changes: Changes
    opened: Collection[int]
    """The passages of the route that the changes open, once their obstacles are gone. The rest need links."""


def route_remedy(source: SourceGeometry, mesh: NavMesh, ends: Floats, route: list[Passage]) -> Remedy:
    """Settings for as much of the route as they can open, or else for its worst passage alone."""
    rows = [row for row, passage in enumerate(route) if needed_settings(source, passage.findings) is not None]
    for opened in [rows, [max(rows, key=lambda row: route[row].rank)]] if len(rows) > 1 else [rows]:
        for changes in _attempts(source, [finding for row in opened for finding in route[row].findings]):
            if _joins(source, mesh, ends, route, Remedy(changes, opened)):
                return Remedy(changes, opened)
    return Remedy({}, ())


def _joins(source: SourceGeometry, mesh: NavMesh, ends: Floats, route: list[Passage], remedy: Remedy) -> bool:
    """Whether a trial bake around the route, with the remedy and with links over the other passages, joins its ends."""
    stops = [from_z_up(passage.polyline[[0, -1]], mesh.up) for passage in route]
    # A smaller radius has a smaller max_gap, so it may break the route far from what it opens.
    first, last = ends if "radius" in remedy.changes else (stops[0][0], stops[-1][1])
    pairs = np.vstack([first, *stops, last]).reshape(-1, 2, 3)
    paths = [to_z_up(mesh.find_path(start, goal).points, mesh.up) for start, goal in pairs]
    box = grown_box(source, np.concatenate([*paths, *(passage.polyline for passage in route)]), _MARGIN)
    gone = {index for row in remedy.opened for finding in route[row].findings for index in finding.obstacles}
    trial = with_features_of(bake_box(source, box, remedy.changes), mesh, gone)
    if trial is None:
        return False
    with warnings.catch_warnings(action="ignore"):  # One that does not attach fails the trial.
        for row in set(range(len(route))) - set(remedy.opened):
            trial.add_link(stops[row][0], stops[row][1], snap=source.clearance)
    return trial.reachable(first, last)


def _attempts(source: SourceGeometry, findings: Sequence[Finding]) -> Iterator[Changes]:
    tried: list[Changes | None] = [None, {}]
    for allowance in _ALLOWANCES:
        if (changes := needed_settings(source, findings, allowance)) not in tried and changes:
            tried.append(changes)
            yield changes


def needed_settings(source: SourceGeometry, findings: Sequence[Finding], allowance: float = 1.0) -> Changes | None:
    """The settings that the findings call for, rounded to the safe side; None if no setting clears one of them."""
    agent, changes = source.agent, Changes()
    sizes: dict[str, list[float]] = {}
    for finding in findings:
        size = 2 * agent.radius / 1.2 if finding.measured is None else finding.measured
        sizes.setdefault(finding.cause, []).append(size)
    if not sizes.keys() <= {*SETTINGS_BY_CAUSE, "obstacle"} or any(finding.measured == 0 for finding in findings):
        return None
    if "narrow" in sizes:
        changes |= _settings_for_width(source, min(sizes["narrow"]) / allowance)
    if "step" in sizes:
        changes["climb"] = rounded_up(max(sizes["step"]) * allowance - source.epsilon / 2, agent.height)
    if "slope" in sizes:
        changes["slope"] = math.ceil(90 - (90 - max(sizes["slope"])) / allowance - 0.02)
    if "headroom" in sizes:
        changes["height"] = rounded_down(min(sizes["headroom"]) / allowance + source.epsilon / 2, agent.height)
    if "winding" in sizes:
        changes["two_sided"] = True
    is_valid = changes.get("climb", agent.climb) < changes.get("height", agent.height)
    return changes if is_valid and changes.get("radius", agent.radius) >= _MIN_RADIUS_FRACTION * agent.radius else None


def _settings_for_width(source: SourceGeometry, width: float) -> Changes:
    """The radius and the cell size with which the agent passes an opening of this width."""
    agent, cell = source.agent, source.settings.cell_size
    if not agent.radius:
        return {"cell_size": rounded_down(min(width / 4, cell / 2), cell * 5)}
    radius = min(rounded_down(width / 2 / WIDTH_MARGIN, agent.radius * 5), agent.radius)
    changes: Changes = {"radius": radius} if radius < agent.radius else {}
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
