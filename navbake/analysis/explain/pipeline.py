"""Explains a point or a route on a mesh."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from navbake.analysis.explain.bottleneck_route import most_open_route
from navbake.analysis.explain.crossings import Shores
from navbake.analysis.explain.detours import with_detours
from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.frontier import Surveyor
from navbake.analysis.explain.messages import Voice, listed, settings_in_words
from navbake.analysis.explain.neighbours import linked_islands
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.point import Spot, standing_point
from navbake.analysis.explain.rebake import UNTRIMMED, bake_again, furnished
from navbake.analysis.explain.remedy import Remedy, route_remedy
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.survey import Passage
from navbake.analysis.explain.thin_gaps import pinch
from navbake.baker.config import TOUCH
from navbake.errors import SettingsError
from navbake.geometry.up_axis import to_z_up
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.queries.arguments import checked_point
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats

_LEAST_EFFORT = 90


def explain_mesh(level: Level, mesh: NavMesh, start: ArrayLike, goal: ArrayLike | None = None) -> Explanation:
    """`explain` on a mesh that was baked from this level, with the obstacles and links that it has now."""
    if mesh.agent is None or mesh.settings is None:
        raise SettingsError("The mesh was not baked from a level, so there are no triangles to explain it by.")
    return Inquiry(level, mesh.agent, mesh.settings, mesh).about(checked_ends(start, goal))


def checked_ends(start: ArrayLike, goal: ArrayLike | None) -> Floats:
    return np.array([checked_point("start", start), *([] if goal is None else [checked_point("goal", goal)])])


class Inquiry:
    """Points are in the level's frame. The mesh is None if the bake gave no ground."""

    def __init__(self, level: Level, agent: Agent, settings: BakeSettings, mesh: NavMesh | None) -> None:
        self._level, self._agent, self._settings, self._mesh = level, agent, settings, mesh

    def about(self, ends: Floats) -> Explanation:
        """One point, or the route between two."""
        mesh = self._mesh
        if len(ends) == 1:
            ground = None if mesh is None else standing_point(mesh, ends[0], TOUCH * self._settings.cell_size)
            if ground is None:
                return self._trimmed(ends[0], strictly=True) or self._off_mesh(ends[0])
            return Explanation("none", ground, problem="The point is walkable.")
        islands = [-1, -1] if mesh is None else mesh.islands_at(ends).tolist()
        if mesh is None or min(islands) < 0:
            return self._lost_ends(ends, islands)
        if mesh.reachable(ends[0], ends[1]):
            length = mesh.find_path(ends[0], ends[1]).length
            return Explanation("none", ends[1], problem=f"The points are joined, by a path {length:.6g} long.")
        return self._cut_by_bounds(mesh, ends) or self._blocked(mesh, ends, islands)

    @cached_property
    def _scenery(self) -> Scenery:
        return Scenery(self._level, self._agent, self._settings)

    @cached_property
    def _obstacles(self) -> Obstacles:
        return Obstacles(self._mesh)

    @cached_property
    def _voice(self) -> Voice:
        return Voice(self._scenery, self._obstacles)

    @cached_property
    def _untrimmed(self) -> NavMesh | None:
        """The mesh with the islands that were dropped; None if none can have been."""
        if not (self._settings.seeds or self._settings.min_island_area):
            return None
        whole = bake_again(self._level, self._agent, self._settings, UNTRIMMED)
        return furnished(whole, self._mesh) if self._mesh else whole

    def _off_mesh(self, point: Floats) -> Explanation:
        return Spot(self._scenery, self._obstacles, self._mesh, to_z_up(point, self._level.up)).explained()

    def _trimmed(self, point: Floats, *, strictly: bool) -> Explanation | None:
        whole, least = self._untrimmed, self._settings.min_island_area
        if whole is None or (strictly and standing_point(whole, point, self._scenery.touch) is None):
            return None
        if (island := int(whole.islands_at([point])[0])) < 0:
            return None
        area = whole.stats().island_areas[island]
        where = f"The ground at {self._voice.place(to_z_up(point, whole.up))} was baked, and then dropped"
        if area < least:
            problem = f"{where}: its island has an area of {area:.4g}, and min_island_area is {least:g}."
            return Explanation("out_of_bounds", point, area, least, problem, f"Lower that to {0.99 * area:.3g}.")
        return Explanation("out_of_bounds", point, None, None, f"{where}: no seed reaches it.", "Add a seed there.")

    def _lost_ends(self, ends: Floats, islands: list[int]) -> Explanation:
        answers, trimmed = [], []
        for role, point, island in zip(("start", "goal"), ends, islands, strict=True):
            if island < 0:
                trimmed.append(self._trimmed(point, strictly=False))
                answer = trimmed[-1] or self._off_mesh(point)
                answers.append(replace(answer, problem=f"The {role} is off the mesh. {answer.problem}"))
        if all(trimmed):  # What cuts the island off matters more than that it was dropped.
            whole = Inquiry(self._level, self._agent, replace(self._settings, **UNTRIMMED), self._untrimmed)
            answers = [*whole.about(ends).blockers, *answers]
        return replace(answers[0], others=tuple(replace(answer, others=()) for answer in answers[1:]))

    def _cut_by_bounds(self, mesh: NavMesh, ends: Floats) -> Explanation | None:
        if self._settings.bounds is None:
            return None
        low, high = np.array(self._settings.bounds)
        size = (high - low).max()
        wider = {**UNTRIMMED, "bounds": (low - size, high + size)}
        whole = furnished(bake_again(self._level, self._agent, self._settings, wider), mesh)
        if whole is None or not (path := whole.find_path(ends[0], ends[1])).complete:
            return None
        points, margin = path.ground_points, 2 * self._scenery.clearance
        at = points[np.abs(points - points.clip(low, high)).max(axis=1).argmax()]
        corners = np.minimum(low, points.min(axis=0) - margin), np.maximum(high, points.max(axis=0) + margin)
        at_words, *corner_words = (self._voice.place(to_z_up(point, mesh.up)) for point in (at, *corners))
        problem = f"The route leaves the bounds, and goes as far as {at_words}."
        return Explanation("out_of_bounds", at, None, None, problem, f"Widen them to {listed(corner_words)}.")

    def _blocked(self, mesh: NavMesh, ends: Floats, islands: list[int]) -> Explanation:
        scenery, shores = self._scenery, Shores(mesh)
        effort = _LEAST_EFFORT + len(shores.edges) // 40 + len(self._level.faces) // 350  # As a bake's time grows.
        surveyor = Surveyor(scenery, self._obstacles, effort, to_z_up(ends, mesh.up))
        route = most_open_route(surveyor, shores, islands, linked_islands(mesh))
        smaller = shores.points(min(islands, key=lambda island: shores.areas[island]))
        route = with_detours(surveyor, mesh, route, smaller, float(shores.areas.sum()))
        route = [_pinched(scenery, passage) for passage in route]
        return _in_words(self._voice, route, route_remedy(scenery, mesh, ends, route))


def _pinched(scenery: Scenery, passage: Passage) -> Passage:
    """Where corners touch, a walk finds a wall, and a person sees an opening of no width."""
    is_walled = len(passage.trail) == 2 and {finding.cause for finding in passage.findings} == {"wall"}
    finding = pinch(scenery, passage.trail) if is_walled else None
    return Passage(passage.trail, (finding,)) if finding else passage


def _in_words(voice: Voice, route: list[Passage], remedy: Remedy) -> Explanation:
    """The worst blocker, with the others in the order that they are met."""
    changes = remedy.changes if len(remedy.opened) == len(route) else {}
    findings = [finding for passage in route for finding in passage.findings]
    blockers = [
        replace(voice.blocker(finding, passage.trail, remedy.changes if row in remedy.opened else {}), settings=changes)
        for row, passage in enumerate(route)
        for finding in passage.findings
    ]
    worst = blockers.pop(max(range(len(findings)), key=lambda row: round(findings[row].severity, 4)))
    if not blockers:
        return worst
    more = "One more thing blocks" if len(blockers) == 1 else f"{len(blockers)} more things block"
    needs_obstacles_gone = any(finding.obstacles for finding in findings)
    together = f"; a bake with {settings_in_words(changes)} opens it" if changes and not needs_obstacles_gone else ""
    return replace(worst, advice=f"{worst.advice} {more} this route{together}.", others=tuple(blockers))
