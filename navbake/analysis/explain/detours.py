"""Routes that no straight crossing finds: bent corridors, winding tunnels and long, steep paths.

They show up in a bake for a smaller and nimbler agent. Each path of that mesh is measured, and then shut at its worst
place, so that the next one goes another way.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from navbake.analysis.explain.findings import Finding, burden
from navbake.analysis.explain.frontier import Surveyor
from navbake.analysis.explain.rebake import bake_box, box_round
from navbake.analysis.explain.source_geometry import Scenery, grade
from navbake.analysis.explain.survey import Passage, route_rank, survey, walk_along
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import douglas_peucker
from navbake.navmesh.navmesh import NavMesh
from navbake.shapes import Cylinder
from navbake.support.arrays import Floats
from navbake.surface.backend import backend_of

_NEAR_MISS = 0.03
"""A route that is less severe than this is not worth a bake to better."""
_MOST_RELAXED, _THINNEST = 2.5, 0.25
_MARGIN = 24.0
"""In clearances: how far a detour may stray from the smaller island."""
_LEAST_CELLS = 60_000
_MOST_PATHS, _MOST_LEGS = 4, 120
_SNAP = 0.85


def with_detours(surveyor: Surveyor, mesh: NavMesh, route: list[Passage], island: Floats, area: float) -> list[Passage]:
    """The route, or one that is more nearly open.

    `island` is the outline of the smaller of its two islands, and `area` that of the whole mesh.
    """
    scenery, worst = surveyor.scenery, route_rank(route)[0]
    if worst < _NEAR_MISS or not scenery.agent.radius:
        return route
    box = box_round(scenery, np.concatenate([island, *(passage.trail for passage in route)]), _MARGIN)
    relaxed = bake_box(scenery, box, _relaxed(scenery, worst, box, area))
    if relaxed is None:
        return route
    if (whole := _bettered(surveyor, mesh, relaxed, route)) is not route or len(route) == 1:
        return whole
    return [part for passage in route for part in _bettered(surveyor, mesh, relaxed, [passage])]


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


def _bettered(surveyor: Surveyor, mesh: NavMesh, relaxed: NavMesh, route: list[Passage]) -> list[Passage]:
    scenery, legs, plugs = surveyor.scenery, 0, []
    start, goal = from_z_up(np.array([route[0].trail[0], route[-1].trail[-1]]), mesh.up)
    for _ in range(_MOST_PATHS):
        path = relaxed.find_path(start, goal)
        trails = _hops(scenery, mesh, path.ground_points) if path.complete else []
        legs += sum(map(len, trails))
        if not trails or legs > _MOST_LEGS:
            break
        found = [survey(scenery, surveyor.obstacles, trail, walk_along(scenery, trail)) for trail in trails]
        route = min(route, found, key=lambda each: (burden(route_rank(each)), route_rank(each)))
        worst = max((finding for passage in found for finding in passage.findings), key=lambda each: each.severity)
        plugs.append(relaxed.add_obstacle(_plug(scenery, worst)))
    for plug in plugs:
        plug.remove()
    return route


def _hops(scenery: Scenery, mesh: NavMesh, path: Floats) -> list[Floats]:
    """The parts of a path that lead from one island of the mesh to the next. Short cuts within one are left out."""
    step = scenery.clearance / 2
    parts = [np.linspace(a, b, math.ceil(math.dist(a, b) / step), endpoint=False) for a, b in pairwise(path)]
    points = np.concatenate([*parts, path[-1:]])
    # The path keeps less far from walls than the mesh does, but within a radius it cannot be across one.
    snap = _SNAP * scenery.agent.radius
    islands, standing = mesh.islands_at(points, snap=snap), to_z_up(backend_of(mesh).snap_points(points, snap), mesh.up)
    points, hops, row = to_z_up(points, mesh.up), [], 0
    if min(islands[0], islands[-1]) < 0:
        return []
    while (left := int(np.flatnonzero(islands == islands[row])[-1])) < len(points) - 1:
        row = left + 1 + int(np.argmax(islands[left + 1 :] >= 0))
        trail = np.concatenate([standing[[left]], points[left : row + 1], standing[[row]]])
        hops.append(douglas_peucker(trail, np.array([step / 4, step / 4, scenery.agent.height / 2])))
    return hops


def _plug(scenery: Scenery, finding: Finding) -> Cylinder:
    base = from_z_up(np.array(finding.at) - (0, 0, scenery.agent.climb), scenery.level.up)
    return Cylinder(base, scenery.clearance, scenery.agent.height + scenery.agent.climb)
