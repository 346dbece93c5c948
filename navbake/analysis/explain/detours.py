"""Finds routes that no straight line does: bent corridors, winding tunnels, stairs and long, steep paths.

They exist in a bake for a smaller and nimbler agent. A path on that relaxed mesh is measured, and then blocked by an
obstacle at its worst point, so that the next path goes another way. Steep stairs get a bake of their own,
in which only the climb is greater.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from navbake.analysis.explain.findings import Finding, route_cost, severity
from navbake.analysis.explain.flights import flight_climb, flights_in
from navbake.analysis.explain.passage import Passage, measure_passage, profile_along, route_rank, with_whole_flights
from navbake.analysis.explain.passage_finder import PassageFinder
from navbake.analysis.explain.rebake import bake_box, grown_box
from navbake.analysis.explain.source_geometry import SourceGeometry, grade
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import douglas_peucker
from navbake.navmesh.navmesh import NavMesh
from navbake.shapes import Cylinder
from navbake.support.arrays import Floats
from navbake.surface.backend import backend_of

_MIN_SEVERITY = 0.03
"""A route that is less severe than this is not worth another bake."""
_MAX_RELAXATION, _MIN_RADIUS_FRACTION = 2.5, 0.25
"""The greatest factor on the relaxed agent's climb and gradient, and the least on its radius."""
_MARGIN = 24.0
"""In clearances: how far a detour may stray from the smaller island."""
_MIN_CELLS = 60_000
_MAX_PATHS, _MAX_LINES, _MAX_CLIMBS = 4, 120, 3
_SNAP_IN_RADII = 0.85


def with_detours(
    finder: PassageFinder, mesh: NavMesh, route: list[Passage], island: Floats, area: float
) -> list[Passage]:
    """The route, or one that is more nearly open.

    `island` is the outline of the smaller of its two islands, and `area` the area of the whole mesh.
    """
    source, route = finder.source, with_whole_flights(finder.source, route)
    if route_rank(route)[0] < _MIN_SEVERITY or not source.agent.radius:
        return route
    box = grown_box(source, np.concatenate([island, *(passage.polyline for passage in route)]), _MARGIN)
    route = _by_relaxed_bake(finder, mesh, route, box, _relaxed_settings(source, route_rank(route)[0], box, area))
    climbs = sorted({flight_climb(source, flight) for flight in flights_in(source, source.faces_in_box(*box))})
    for climb in climbs[:_MAX_CLIMBS]:
        if severity(source, "step", climb) < route_cost(route_rank(route)) + _MIN_SEVERITY:
            route = _by_relaxed_bake(finder, mesh, route, box, {"climb": climb})
    return route


def _by_relaxed_bake(
    finder: PassageFinder, mesh: NavMesh, route: list[Passage], box: Floats, changes: dict[str, Any]
) -> list[Passage]:
    """The route, improved as a whole or else passage by passage, on a bake of the box with these changes."""
    if (relaxed := bake_box(finder.source, box, changes)) is None:
        return route
    if (whole := _improved(finder, mesh, relaxed, route)) is not route or len(route) == 1:
        return whole
    parts = [part for passage in route for part in _improved(finder, mesh, relaxed, [passage])]
    return with_whole_flights(finder.source, parts)


def _relaxed_settings(source: SourceGeometry, worst: float, box: Floats, ground_area: float) -> dict[str, Any]:
    """Settings that pass anything less severe than `worst`. The radius is kept large enough for a quick bake."""
    agent, ratio = source.agent, 1 / max(1 - worst, 1 / _MAX_RELAXATION)
    cells = max(_MIN_CELLS, ground_area / source.settings.cell_size**2)
    area = min(float(np.prod(box[1, :2] - box[0, :2])), 1.5 * ground_area)
    thinner = agent.radius * max(1 - worst, _MIN_RADIUS_FRACTION)
    radius = min(max(thinner, 1.5 * math.sqrt(area / cells)), 0.9 * agent.radius)
    min_height = (agent.height + agent.climb) / 2 if agent.climb > agent.height / 3 else 0
    height = max(agent.height / min(ratio, 2), min_height)
    return {
        "radius": radius,
        "cell_size": radius / 1.5,
        "height": height,
        "climb": max(agent.climb, min(agent.climb * ratio, 0.7 * height)),
        "slope": math.degrees(math.atan((grade(agent.slope) + 0.05) * ratio)),
        "cell_height": source.settings.cell_height,
    }


def _improved(finder: PassageFinder, mesh: NavMesh, relaxed: NavMesh, route: list[Passage]) -> list[Passage]:
    """The best of the route and a few paths between its ends on the relaxed mesh."""
    source, line_count, obstacles = finder.source, 0, []
    start, goal = from_z_up(np.array([route[0].polyline[0], route[-1].polyline[-1]]), mesh.up)
    for _ in range(_MAX_PATHS):
        path = relaxed.find_path(start, goal)
        polylines = _between_islands(source, mesh, path.ground_points) if path.complete else []
        line_count += sum(map(len, polylines))
        if not polylines or line_count > _MAX_LINES:
            break
        measured = [measure_passage(source, finder.obstacles, each, profile_along(source, each)) for each in polylines]
        measured = with_whole_flights(source, measured)
        route = min(route, measured, key=lambda each: (route_cost(route_rank(each)), route_rank(each)))
        worst = max((finding for passage in measured for finding in passage.findings), key=lambda each: each.severity)
        obstacles.append(relaxed.add_obstacle(_blocking_cylinder(source, worst)))
    for obstacle in obstacles:
        obstacle.remove()
    return route


def _between_islands(source: SourceGeometry, mesh: NavMesh, path: Floats) -> list[Floats]:
    """The parts of a path that lead from one island of the mesh to the next. Short cuts within one are left out."""
    step = source.clearance / 2
    parts = [np.linspace(a, b, math.ceil(math.dist(a, b) / step), endpoint=False) for a, b in pairwise(path)]
    points = np.concatenate([*parts, path[-1:]])
    # The relaxed path runs closer to walls than the mesh does. A snap of under one radius cannot cross a wall.
    snap = _SNAP_IN_RADII * source.agent.radius
    islands, snapped = mesh.islands_at(points, snap=snap), to_z_up(backend_of(mesh).snap_points(points, snap), mesh.up)
    points, polylines, row = to_z_up(points, mesh.up), [], 0
    if min(islands[0], islands[-1]) < 0:
        return []
    while (left := int(np.flatnonzero(islands == islands[row])[-1])) < len(points) - 1:
        row = left + 1 + int(np.argmax(islands[left + 1 :] >= 0))
        polyline = np.concatenate([snapped[[left]], points[left : row + 1], snapped[[row]]])
        polylines.append(douglas_peucker(polyline, np.array([step / 4, step / 4, source.agent.height / 2])))
    return polylines


def _blocking_cylinder(source: SourceGeometry, finding: Finding) -> Cylinder:
    base = from_z_up(np.array(finding.at) - (0, 0, source.agent.climb), source.level.up)
    return Cylinder(base, source.clearance, source.agent.height + source.agent.climb)
