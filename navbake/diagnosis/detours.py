"""Routes that no straight crossing finds: bent corridors, winding tunnels and long, steep paths.

They show up in a bake for a smaller and nimbler agent. Each path of that mesh is measured, and then shut at its worst
place, so that the next one goes another way.
"""

import math
from typing import Any

import numpy as np

from navbake.arrays import Floats
from navbake.diagnosis.findings import Finding, rank
from navbake.diagnosis.flat import length
from navbake.diagnosis.obstacles import Obstacles
from navbake.diagnosis.scenery import Scenery, grade
from navbake.diagnosis.survey import Passage, survey, walk_along
from navbake.diagnosis.trials import bake_box, box_round
from navbake.geometry.frame import to_inner, to_level
from navbake.navmesh.navmesh import NavMesh
from navbake.shapes import Cylinder

_NEAR_MISS = 0.03
"""A route that is less severe than this is not worth a bake to better."""
_MOST_RELAXED, _THINNEST = 2.5, 0.25
_MARGIN = 24.0
"""In clearances: how far a detour may stray from the smaller island."""
_LEAST_CELLS = 60_000
_MOST_PATHS, _MOST_LEGS = 4, 60


def with_detours(
    scenery: Scenery, obstacles: Obstacles, route: list[Passage], island: Floats, ground_area: float
) -> list[Passage]:
    """The route, or one that is more nearly open. `island` is the outline of the smaller of its two islands."""
    findings = [finding for passage in route for finding in passage.findings]
    worst = max(finding.severity for finding in findings)
    if worst < _NEAR_MISS or not scenery.agent.radius:
        return route
    box = box_round(scenery, np.concatenate([island, *(passage.trail for passage in route)]), _MARGIN)
    mesh = bake_box(scenery, box, _relaxed(scenery, worst, box, ground_area))
    if mesh is None:
        return route
    if len(route) > 1 and (whole := _better(scenery, obstacles, mesh, route)):
        return [whole]
    return [_better(scenery, obstacles, mesh, [passage]) or passage for passage in route]


def _relaxed(scenery: Scenery, worst: float, box: Floats, ground_area: float) -> dict[str, Any]:
    """An agent that passes what is less severe than the worst, with a radius that the first bake's time allows."""
    agent, ratio = scenery.agent, 1 / max(1 - worst, 1 / _MOST_RELAXED)
    cells = max(_LEAST_CELLS, ground_area / scenery.settings.cell_size**2)
    area = min(float(np.prod(box[1, :2] - box[0, :2])), 1.5 * ground_area)
    radius = min(max(agent.radius * max(1 - worst, _THINNEST), 1.5 * math.sqrt(area / cells)), 0.9 * agent.radius)
    height = max(
        agent.height / min(ratio, 2), (agent.height + agent.climb) / 2 if agent.climb > agent.height / 3 else 0
    )
    return {
        "radius": radius,
        "cell_size": radius / 1.5,
        "height": height,
        "climb": max(agent.climb, min(agent.climb * ratio, 0.7 * height)),
        "slope": math.degrees(math.atan((grade(agent.slope) + 0.05) * ratio)),
        "cell_height": scenery.settings.cell_height,
    }


def _better(scenery: Scenery, obstacles: Obstacles, mesh: NavMesh, route: list[Passage]) -> Passage | None:
    ends = to_level(np.array([route[0].trail[0], route[-1].trail[-1]]), mesh.up)
    best, to_beat = None, rank(finding for passage in route for finding in passage.findings)
    legs, plugs = 0, []
    for _ in range(_MOST_PATHS):
        path = mesh.find_path(ends[0], ends[1])
        if not path.complete or legs > _MOST_LEGS or len(path.points) < 2:
            break
        trail = _draped(scenery, to_inner(path.points, mesh.up))
        passage, legs = survey(scenery, obstacles, trail, walk_along(scenery, trail)), legs + len(trail)
        if rank(passage.findings) < to_beat:
            best, to_beat = passage, rank(passage.findings)
        elif len(trail) == 2:
            break
        plugs.append(mesh.add_obstacle(_plug(scenery, max(passage.findings, key=lambda each: each.severity))))
    for plug in plugs:
        plug.remove()
    return best


def _draped(scenery: Scenery, corners: Floats) -> Floats:
    """Without the corners that are all but on top of each other, of which a round bend has many."""
    kept = [corners[0]]
    for corner in corners[1:-1]:
        if length(corner - kept[-1]) > scenery.clearance / 4:
            kept.append(corner)
    return np.array([*kept, corners[-1]])


def _plug(scenery: Scenery, finding: Finding) -> Cylinder:
    base = to_level(np.array(finding.at) - (0, 0, scenery.agent.climb), scenery.level.up)
    return Cylinder(base, scenery.clearance, scenery.agent.height + scenery.agent.climb)
