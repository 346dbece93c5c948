"""The settings that would open a route, each proved by a bake."""

import math
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.rebake import bake_box, box_round, furnished
from navbake.analysis.explain.source_geometry import SPARE, Scenery
from navbake.analysis.explain.survey import Passage
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats

Changes = dict[str, float | bool]

KEYS = {
    "narrow": ("radius", "cell_size"),
    "step": ("climb",),
    "slope": ("slope",),
    "headroom": ("height",),
    "winding": ("two_sided",),
}
"""The settings that bear on each cause."""
_ALLOWANCES = (1.0, 1.15, 1.5)
"""Uneven ground may need more than its measures say, so wider margins are tried in turn."""
_MARGIN = 6.0
"""In clearances: how far from the route a trial bake goes."""
_THINNEST = 0.2
"""The least share of the radius that is worth advising."""


class Remedy(NamedTuple):
    changes: Changes
    opened: Collection[int]
    """The passages of the route that the changes open, once their obstacles are gone. The rest need links."""


def route_remedy(scenery: Scenery, mesh: NavMesh, ends: Floats, route: list[Passage]) -> Remedy:
    """Settings for as much of the route as they can open, or else for its worst passage alone."""
    rows = [row for row, passage in enumerate(route) if needed(scenery, passage.findings) is not None]
    for opened in [rows, [max(rows, key=lambda row: route[row].rank)]] if len(rows) > 1 else [rows]:
        for changes in _attempts(scenery, [finding for row in opened for finding in route[row].findings]):
            if _joins(scenery, mesh, ends, route, Remedy(changes, opened)):
                return Remedy(changes, opened)
    return Remedy({}, ())


def _joins(scenery: Scenery, mesh: NavMesh, ends: Floats, route: list[Passage], remedy: Remedy) -> bool:
    stops = [from_z_up(passage.trail[[0, -1]], mesh.up) for passage in route]
    # A smaller radius bridges smaller cracks, so it may break the route far from what it opens.
    first, last = ends if "radius" in remedy.changes else (stops[0][0], stops[-1][1])
    legs = np.vstack([first, *stops, last]).reshape(-1, 2, 3)
    walks = [to_z_up(mesh.find_path(start, goal).points, mesh.up) for start, goal in legs]
    box = box_round(scenery, np.concatenate([*walks, *(passage.trail for passage in route)]), _MARGIN)
    gone = {index for row in remedy.opened for finding in route[row].findings for index in finding.obstacles}
    trial = furnished(bake_box(scenery, box, remedy.changes), mesh, gone)
    if trial is None:
        return False
    with warnings.catch_warnings(action="ignore"):  # One that does not attach fails the trial.
        for row in set(range(len(route))) - set(remedy.opened):
            trial.add_link(stops[row][0], stops[row][1], snap=scenery.clearance)
    return trial.reachable(first, last)


def _attempts(scenery: Scenery, findings: Sequence[Finding]) -> Iterator[Changes]:
    tried: list[Changes | None] = [None, {}]
    for allowance in _ALLOWANCES:
        if (changes := needed(scenery, findings, allowance)) not in tried and changes:
            tried.append(changes)
            yield changes


def needed(scenery: Scenery, findings: Sequence[Finding], allowance: float = 1.0) -> Changes | None:
    """What the measures call for, rounded to the safe side; None if no setting clears one of them."""
    agent, changes = scenery.agent, Changes()
    sizes: dict[str, list[float]] = {}
    for finding in findings:
        size = 2 * agent.radius / 1.2 if finding.measured is None else finding.measured
        sizes.setdefault(finding.cause, []).append(size)
    if not sizes.keys() <= {*KEYS, "obstacle"} or any(finding.measured == 0 for finding in findings):
        return None
    if "narrow" in sizes:
        changes |= _slimmer(scenery, min(sizes["narrow"]) / allowance)
    if "step" in sizes:
        changes["climb"] = rounded_up(max(sizes["step"]) * allowance - scenery.touch / 2, agent.height)
    if "slope" in sizes:
        changes["slope"] = math.ceil(90 - (90 - max(sizes["slope"])) / allowance - 0.02)
    if "headroom" in sizes:
        changes["height"] = rounded_down(min(sizes["headroom"]) / allowance + scenery.touch / 2, agent.height)
    if "winding" in sizes:
        changes["two_sided"] = True
    is_body = changes.get("climb", agent.climb) < changes.get("height", agent.height)
    return changes if is_body and changes.get("radius", agent.radius) >= _THINNEST * agent.radius else None


def _slimmer(scenery: Scenery, width: float) -> Changes:
    agent, cell = scenery.agent, scenery.settings.cell_size
    if not agent.radius:
        return {"cell_size": rounded_down(min(width / 4, cell / 2), cell * 5)}
    radius = min(rounded_down(width / 2 / SPARE, agent.radius * 5), agent.radius)
    changes: Changes = {"radius": radius} if radius < agent.radius else {}
    if cell != agent.radius / 2 and cell > radius / 1.5:
        changes["cell_size"] = radius / 2
    return changes


def decimals(size: float) -> int:
    """The places after the point at which lengths beside one of this size are given."""
    return 2 - math.floor(math.log10(size))


def rounded_up(value: float, size: float) -> float:
    return round(math.ceil(value * 10.0 ** decimals(size) - 1e-6) / 10.0 ** decimals(size), decimals(size))


def rounded_down(value: float, size: float) -> float:
    return 0.0 - rounded_up(-value, size)
