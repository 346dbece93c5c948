"""Explains a point or a route: rules out the simple causes first, then searches for the most nearly open route."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from navbake.analysis.explain.bottleneck_route import most_open_route
from navbake.analysis.explain.candidate_lines import IslandOutlines, linked_islands
from navbake.analysis.explain.detours import with_detours
from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.jumps import JumpExplainer
from navbake.analysis.explain.messages import MessageWriter, settings_in_words
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import Passage
from navbake.analysis.explain.passage_finder import PassageFinder
from navbake.analysis.explain.point import PointExplainer, standing_point
from navbake.analysis.explain.rebake import NO_ISLAND_FILTERS, bake_again, with_features_of
from navbake.analysis.explain.remedy import SETTINGS_BY_CAUSE, Changes, Remedy, route_remedy
from navbake.analysis.explain.snapping import snapped_in_sight
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.analysis.explain.thin_gaps import touching_corners
from navbake.baker.config import TOUCH
from navbake.errors import SettingsError
from navbake.geometry.up_axis import to_z_up
from navbake.level.level import Level
from navbake.level.scan_hint import scan_hint, scan_settings
from navbake.navmesh.navmesh import NavMesh
from navbake.queries.arguments import checked_point
from navbake.settings import Agent, BakeSettings, crouching, max_gap_of
from navbake.support.arrays import Floats
from navbake.support.formatting import listed

_MIN_BUDGET = 90
"""The search's work budget on a small level, in the units of `PassageFinder.budget`."""


def explain_mesh(level: Level, mesh: NavMesh, start: ArrayLike, goal: ArrayLike | None = None) -> Explanation:
    """`explain` on a mesh that was baked from this level, with the obstacles and links that it has now."""
    if mesh.agent is None or mesh.settings is None:
        raise SettingsError("The mesh was not baked from a level, so there are no triangles to explain it by.")
    return BakeExplainer(level, mesh.agent, mesh.settings, mesh).explain(checked_ends(start, goal))


def checked_ends(start: ArrayLike, goal: ArrayLike | None) -> Floats:
    return np.array([checked_point("start", start), *([] if goal is None else [checked_point("goal", goal)])])


class BakeExplainer:
    """Explains one bake. Points are in the level's frame. The mesh is None if the bake gave no ground."""

    def __init__(self, level: Level, agent: Agent, settings: BakeSettings, mesh: NavMesh | None) -> None:
        self._level, self._agent, self._mesh = level, crouching(agent, settings), mesh
        self._settings = replace(settings, crouch_height=None, max_radius=None)

    def explain(self, ends: Floats) -> Explanation:
        """Explains the point, if `ends` holds one, or the route between the two."""
        mesh = self._mesh
        if len(ends) == 1:
            ground = None if mesh is None else standing_point(mesh, ends[0], TOUCH * self._settings.cell_size)
            if ground is None:
                return self._as_scan(ends) or self._on_dropped_island(ends[0], exact=True) or self._off_mesh(ends[0])
            return Explanation("none", ground, problem="The point is walkable.")
        if mesh is None:
            return self._as_scan(ends) or self._ends_off_mesh(ends, [-1, -1], [None, None])
        snapped = [snapped_in_sight(self._source, mesh, end) for end in ends]
        moved, barriers = np.array([each.point for each in snapped]), [each.barrier for each in snapped]
        islands = mesh.islands_at(moved).tolist()
        if min(islands) < 0 or any(barriers):
            return self._as_scan(ends) or self._ends_off_mesh(moved, islands, barriers)
        if mesh.reachable(moved[0], moved[1]):
            length = mesh.find_path(moved[0], moved[1]).length
            return Explanation("none", moved[1], problem=f"The points are joined, by a path {length:.6g} long.")
        return self._as_scan(ends) or self._cut_by_bounds(mesh, moved) or self._blocked_route(mesh, moved, islands)

    def behind(self, barrier: Finding, point: Floats) -> Explanation:
        """Explains a point that could snap to the mesh only through this barrier."""
        own, wall = self._off_mesh(point), self._writer.blocker(barrier, None, {})
        if own.cause == "inside_solid":
            return own
        problem = f"{wall.problem} The point is behind it, and so is not reachable. {own.problem}"
        return replace(wall, problem=problem, advice="Move the point, or make room for the agent and a way in.")

    @cached_property
    def _source(self) -> SourceGeometry:
        return SourceGeometry(self._level, self._agent, self._settings)

    @cached_property
    def _obstacles(self) -> ObstacleFootprints:
        return ObstacleFootprints(self._mesh)

    @cached_property
    def _writer(self) -> MessageWriter:
        return MessageWriter(self._source, self._obstacles)

    @cached_property
    def _unfiltered_mesh(self) -> NavMesh | None:
        """The mesh without the island filters (seeds and `min_island_area`); None if neither was used."""
        if not (self._settings.seeds or self._settings.min_island_area):
            return None
        return with_features_of(bake_again(self._level, self._agent, self._settings, NO_ISLAND_FILTERS), self._mesh)

    def _as_scan(self, ends: Floats) -> Explanation | None:
        """For a scan that was baked without `roughness`: advises that, after whatever still blocks a bake with it."""
        level, agent = self._level, self._agent
        if self._settings.roughness or not scan_hint(level, agent):
            return None
        changes: Changes = dict(scan_settings(level, agent))
        if changes.get("max_gap", 0) <= max_gap_of(agent, self._settings):
            changes.pop("max_gap", None)
        links = self._mesh.links.added() if self._mesh else ()
        mesh = with_features_of(bake_again(level, agent, self._settings, changes, links), self._mesh)
        if mesh is None or mesh.settings is None:
            return None
        answer = BakeExplainer(level, agent, mesh.settings, mesh).explain(ends)
        settings = changes | answer.settings if answer.settings or not answer.blockers else {}
        problem = "The level looks like a scan: its floor is rough, and each bump counts as a slope or a step."
        advice = f"Bake with {settings_in_words({key: (changes | settings)[key] for key in changes})}."
        rough = Explanation("rough", ends[0], None, None, problem, advice)
        first, *others = (replace(each, settings=settings, others=()) for each in (*answer.blockers, rough))
        return replace(first, others=tuple(others))

    def _off_mesh(self, point: Floats) -> Explanation:
        return PointExplainer(self._source, self._obstacles, self._mesh, to_z_up(point, self._level.up)).explain()

    def _on_dropped_island(self, point: Floats, *, exact: bool) -> Explanation | None:
        """Says so if an island filter dropped the point's ground. Unless `exact`, the point may snap to it."""
        unfiltered, min_area = self._unfiltered_mesh, self._settings.min_island_area
        if unfiltered is None or (exact and standing_point(unfiltered, point, self._source.epsilon) is None):
            return None
        if (island := int(unfiltered.islands_at([point])[0])) < 0:
            return None
        area = unfiltered.stats().island_areas[island]
        where = f"The ground at {self._writer.point_text(to_z_up(point, unfiltered.up))} was baked, and then dropped"
        if area < min_area:
            problem = f"{where}: its island has an area of {area:.4g}, and min_island_area is {min_area:g}."
            return Explanation("out_of_bounds", point, area, min_area, problem, f"Lower that to {0.99 * area:.3g}.")
        return Explanation("out_of_bounds", point, None, None, f"{where}: no seed reaches it.", "Add a seed there.")

    def _ends_off_mesh(self, ends: Floats, islands: list[int], barriers: list[Finding | None]) -> Explanation:
        answers, dropped = [], []
        for role, point, island, barrier in zip(("start", "goal"), ends, islands, barriers, strict=True):
            if island < 0 or barrier:
                dropped.append(self._on_dropped_island(point, exact=bool(barrier)))
                answer = dropped[-1] or (self.behind(barrier, point) if barrier else self._off_mesh(point))
                answers.append(replace(answer, problem=f"The {role} is off the mesh. {answer.problem}"))
        if all(dropped):  # What cuts the island off matters more than that it was dropped.
            settings = replace(self._settings, **NO_ISLAND_FILTERS)
            unfiltered = BakeExplainer(self._level, self._agent, settings, self._unfiltered_mesh)
            answers = [*unfiltered.explain(ends).blockers, *answers]
        return replace(answers[0], others=tuple(replace(answer, others=()) for answer in answers[1:]))

    def _cut_by_bounds(self, mesh: NavMesh, ends: Floats) -> Explanation | None:
        """Says so if a bake with wider bounds has the route."""
        if self._settings.bounds is None:
            return None
        low, high = np.array(self._settings.bounds)
        size = (high - low).max()
        wider = {**NO_ISLAND_FILTERS, "bounds": (low - size, high + size)}
        wider_mesh = with_features_of(bake_again(self._level, self._agent, self._settings, wider), mesh)
        if wider_mesh is None or not (path := wider_mesh.find_path(ends[0], ends[1])).complete:
            return None
        points, margin = path.ground_points, 2 * self._source.clearance
        at = points[np.abs(points - points.clip(low, high)).max(axis=1).argmax()]
        corners = np.minimum(low, points.min(axis=0) - margin), np.maximum(high, points.max(axis=0) + margin)
        at_words, *corner_words = (self._writer.point_text(to_z_up(point, mesh.up)) for point in (at, *corners))
        problem = f"The route leaves the bounds, and goes as far as {at_words}."
        return Explanation("out_of_bounds", at, None, None, problem, f"Widen them to {listed(corner_words)}.")

    def _blocked_route(self, mesh: NavMesh, ends: Floats, islands: list[int]) -> Explanation:
        source, outlines = self._source, IslandOutlines(mesh)
        budget = _MIN_BUDGET + len(outlines.edges) // 40 + len(self._level.faces) // 350  # Grows as a bake's time does.
        finder = PassageFinder(source, self._obstacles, budget, to_z_up(ends, mesh.up))
        route = most_open_route(finder, outlines, islands, linked_islands(mesh))
        smaller = outlines.points(min(islands, key=lambda island: outlines.areas[island]))
        route = with_detours(finder, mesh, route, smaller, float(outlines.areas.sum()))
        route = [_with_touching_corners(source, passage) for passage in route]
        answer = _route_explanation(self._writer, route, route_remedy(source, mesh, ends, route))
        if not self._settings.jumps:
            return answer
        return JumpExplainer(source, self._writer, self._unfiltered_mesh or mesh, ends).beside(answer)


def _with_touching_corners(source: SourceGeometry, passage: Passage) -> Passage:
    """Replaces a wall by an opening of zero width, if the passage really runs between two corners that touch."""
    is_walled = len(passage.polyline) == 2 and {finding.cause for finding in passage.findings} == {"wall"}
    finding = touching_corners(source, passage.polyline) if is_walled else None
    return Passage(passage.polyline, (finding,)) if finding else passage


def _route_explanation(writer: MessageWriter, route: list[Passage], remedy: Remedy) -> Explanation:
    """The explanation of the worst blocker, with the others in the order that they are met."""
    changes = remedy.changes if len(remedy.opened) == len(route) else {}
    if changes:  # What the trial bake passed with no setting changed for it does not block.
        spared = {cause for cause, keys in SETTINGS_BY_CAUSE.items() if changes.keys().isdisjoint(keys)}
        route = [each._replace(findings=tuple(f for f in each.findings if f.cause not in spared)) for each in route]
    findings = [finding for passage in route for finding in passage.findings]
    blockers = []
    for row, passage in enumerate(route):
        advised = remedy.changes if row in remedy.opened else {}
        blockers += [writer.blocker(finding, passage.polyline, advised) for finding in passage.findings]
    blockers = [replace(blocker, settings=changes) for blocker in blockers]
    worst = blockers.pop(max(range(len(findings)), key=lambda row: round(findings[row].severity, 4)))
    if not blockers:
        return worst
    more = "One more thing blocks" if len(blockers) == 1 else f"{len(blockers)} more things block"
    needs_obstacles_gone = any(finding.obstacles for finding in findings)
    together = f"; a bake with {settings_in_words(changes)} opens it" if changes and not needs_obstacles_gone else ""
    return replace(worst, advice=f"{worst.advice} {more} this route{together}.", others=tuple(blockers))
