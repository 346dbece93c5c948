"""Says why one point is not walkable, by testing each cause in turn on the triangles around it."""

from dataclasses import replace
from functools import partial

import numpy as np

from navbake.analysis.explain.bevels import as_step_if_milder
from navbake.analysis.explain.cross_section import column_at
from navbake.analysis.explain.explanation import Cause, Explanation
from navbake.analysis.explain.findings import Finding, make_finding
from navbake.analysis.explain.flights import flights_near
from navbake.analysis.explain.ground_profile import SHEER_TILT
from navbake.analysis.explain.messages import MessageWriter, settings_in_words
from navbake.analysis.explain.nearby_boundary import boundary_near
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.rebake import bake_box, grown_box, with_features_of, z_up_bounds
from navbake.analysis.explain.remedy import Changes, least_changes
from navbake.analysis.explain.solids import may_be_shell, solid_around
from navbake.analysis.explain.source_geometry import WIDTH_MARGIN, SourceGeometry
from navbake.analysis.explain.width import find_chokepoint
from navbake.baker.config import to_cells
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import (
    TINY,
    closest_on_segments,
    length,
    right_normals,
)
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import as_point
from navbake.support.arrays import Floats
from navbake.support.formatting import listed
from navbake.surface.backend import backend_of


def standing_point(mesh: NavMesh, point: Floats, epsilon: float) -> Floats | None:
    """The mesh's ground straight under or just over a point, or None. Both points are in the level's frame."""
    ground = backend_of(mesh).snap_points(point[None], None)[0]
    return ground if length(to_z_up(ground - point, mesh.up)) <= epsilon else None


class PointExplainer:
    """Explains a point that is not on the mesh. The point is in the Z-up frame."""

    def __init__(
        self, source: SourceGeometry, obstacles: ObstacleFootprints, mesh: NavMesh | None, point: Floats
    ) -> None:
        self._source, self._obstacles, self._mesh, self._point = source, obstacles, mesh, point
        self._writer = MessageWriter(source, obstacles)
        self._faces, self._heights = column_at(source, point)

    def explain(self) -> Explanation:
        source, point = self._source, self._point
        if source.settings.bounds and (point.clip(*z_up_bounds(source)) != point).any():
            corners = listed([str(corner) for corner in source.settings.bounds])
            problem = f"is outside the bounds, whose corners are {corners}"
            return self._answer("out_of_bounds", problem, advice="Widen the bounds.")
        floor = self._floor()
        ground = point if floor is None else np.array([*point[:2], self._heights[floor]])
        over = point[2] + 4 * source.epsilon if floor is None else max(ground[2] + source.climb, point[2])
        in_cells = to_cells(np.array([*point[:2], over]), "z", source.settings.cell_size)
        if (solid := solid_around(source.prepared, in_cells)) is not None:
            return self._inside(solid, ground, over)
        if floor is None:
            return self._no_floor()
        face = int(self._faces[floor])
        if flight := self._on_flight(ground, face):
            return flight
        finding = self._bad_floor(ground, face) or self._low_ceiling(ground) or self._no_clearance(ground)
        return self._blocked(finding, ground) if finding else self._near_boundary(ground)

    def _floor(self) -> int | None:
        """The row in the point's column of the face that an agent would stand on. Faces that face up are preferred."""
        source, rises = self._source, self._heights - self._point[2]
        below = max(source.agent.climb, source.settings.cell_size)
        rows = np.flatnonzero((rises <= below) & (rises >= -source.agent.height))[::-1]
        tilts = source.tilts[self._faces[rows]]
        flipped = rows[tilts >= 180 - source.max_slope]
        # But the top of an inside-out solid wins over that solid's bottom, which faces up.
        tops = [row for row in flipped if abs(rises[row]) <= below / 4 and row == rows[0] and self._is_top(row)]
        chosen = [*tops, *rows[tilts < 90], *flipped]
        return int(chosen[0]) if chosen else None

    def _is_top(self, row: int) -> bool:
        """Whether no upward face lies within the agent's height above this row of the column."""
        rises = self._heights - self._heights[row]
        over = (rises > -self._source.epsilon) & (rises < self._source.agent.height)
        return not (self._source.tilts[self._faces[over]] < 90).any()

    def _inside(self, solid: int, ground: Floats, height: float) -> Explanation:
        """Objects that share edges are one solid. It is named by its first face over this height."""
        source, over = self._source, self._faces[self._heights > height]
        face = int(next(iter(over[source.solids[source.rows[over]] == solid]), solid))
        answer = self._answer("inside_solid", f"is inside {source.name(face) or 'a closed solid'}", face)
        changes: Changes = {"solids": False}
        if not (may_be_shell(source, solid) and self._is_walkable(ground, source.epsilon, changes)):
            return answer
        advice = "If that is a sky dome or a room that faces outwards, leave it out, or bake with"
        return replace(answer, advice=f"{advice} {settings_in_words(changes)}.", settings=changes)

    def _no_floor(self) -> Explanation:
        facing_up = self._source.tilts[self._faces] < SHEER_TILT
        rises, faces = self._heights[facing_up] - self._point[2], self._faces[facing_up]
        if not len(rises):
            return self._answer("no_ground", "has no floor over or under it")
        row = int(np.abs(rises).argmin())
        name, distance = self._source.name(int(faces[row])) or "a floor", abs(float(rises[row]))
        side, limit = ("under", self._source.agent.climb) if rises[row] > 0 else ("over", self._source.agent.height)
        problem = f"is not on the ground: it is {self._writer.number(distance)} {side} {name}"
        return replace(self._answer("no_ground", problem, int(faces[row])), measured=distance, limit=limit)

    def _bad_floor(self, ground: Floats, face: int) -> Finding | None:
        source, tilt = self._source, float(self._source.tilts[face])
        if tilt > 90:
            return make_finding(source, "winding", as_point(ground), None, face)
        if source.unwalkable[face]:
            return make_finding(source, "no_ground", as_point(ground), None, face)
        return make_finding(source, "slope", as_point(ground), tilt, face) if tilt > source.max_slope else None

    def _low_ceiling(self, ground: Floats) -> Finding | None:
        source, headrooms = self._source, self._heights - ground[2]
        rows = np.flatnonzero((headrooms > source.agent.climb) & (headrooms < source.agent.height - source.epsilon))
        if not len(rows):
            return None
        return make_finding(source, "headroom", as_point(ground), float(headrooms[rows[0]]), int(self._faces[rows[0]]))

    def _no_clearance(self, ground: Floats) -> Finding | None:
        """An obstacle on the point, or boundary segments too close on both sides of it."""
        source, at_point = self._source, np.array([ground, ground])
        if near := self._obstacles.near(at_point, source.agent, WIDTH_MARGIN * source.agent.radius + source.epsilon):
            return Finding("obstacle", 0.0, as_point(ground), None, (), tuple(near))
        max_width = 2 * WIDTH_MARGIN * source.clearance
        boundary = boundary_near(source, source.agent, at_point, max_width)
        if not len(boundary.faces):
            return None
        offsets = closest_on_segments(ground, boundary.segments[:, 0], boundary.segments[:, 1]) - ground
        line = ground + np.outer([-0.5, 0.5], right_normals(offsets[length(offsets).argmin()])) * source.clearance
        chokepoint = find_chokepoint(boundary, line, max_width)
        return chokepoint and make_finding(source, "narrow", chokepoint.centre, chokepoint.width, *chokepoint.faces)

    def _on_flight(self, ground: Floats, face: int) -> Explanation | None:
        """Explains a point on a tread, unless a greater climb would not help it."""
        source = self._source
        for flight in flights_near(source, ground):
            if face in flight.treads:
                finding = make_finding(source, "step", as_point(ground), flight.riser, face)._replace(is_flight=True)
                if changes := self._remedy(finding, ground, source.clearance):
                    return self._writer.blocker(finding, None, changes)
        return None

    def _blocked(self, finding: Finding, ground: Floats) -> Explanation:
        finding, tolerance = as_step_if_milder(self._source, finding), self._source.epsilon
        if finding.cause == "narrow":  # Only the centre becomes walkable. On a perch, that may be a spot further along.
            ground = np.array(finding.at)
            is_perch = self._mesh is None or not self._has_ground(self._mesh, ground, 2 * self._source.clearance)
            tolerance = self._source.clearance / (1 if is_perch else 10)
        return self._writer.blocker(finding, None, self._remedy(finding, ground, tolerance))

    def _remedy(self, finding: Finding, ground: Floats, tolerance: float) -> Changes:
        """The least change with which a trial bake has ground within the tolerance of this, in plan."""
        return least_changes(self._source, [finding], partial(self._is_walkable, ground, tolerance))

    def _is_walkable(self, ground: Floats, tolerance: float, changes: Changes) -> bool:
        trial = with_features_of(bake_box(self._source, grown_box(self._source, ground[None], 6), changes), self._mesh)
        return trial is not None and self._has_ground(trial, ground, tolerance)

    def _has_ground(self, mesh: NavMesh, ground: Floats, tolerance: float) -> bool:
        """Whether the mesh comes within the tolerance of this ground in plan, and not on a floor far below it."""
        point = self._writer.to_level_frame(ground)
        found = standing_point(mesh, point, tolerance)
        return found is not None and bool(np.linalg.norm(found - point) <= tolerance + self._source.climb)

    def _near_boundary(self, ground: Floats) -> Explanation:
        """Explains a point on good ground that erosion removed, being too near a wall or a ledge."""
        source, radius = self._source, self._source.agent.radius
        boundary = boundary_near(source, source.agent, np.array([ground, ground]), 2 * source.clearance)
        offsets = (closest_on_segments(ground, boundary.segments[:, 0], boundary.segments[:, 1]) - ground) * (1, 1, 0)
        distances = length(offsets)
        if not len(distances) or distances.min() > 1.5 * source.clearance:
            return self._answer("no_ground", "is on ground that is too broken or enclosed to be baked")
        _, faces, is_ledge = boundary
        row = int(np.argmin(distances + is_ledge * source.epsilon))  # A wall wins a tie with the ledge on its own top.
        face, distance = int(faces[row]), float(distances[row])
        if finding := self._step_or_slope(ground, offsets[row]):
            explanation = self._blocked(finding, ground)
            return replace(explanation, problem=f"{explanation.problem} The point is within the agent's radius of it.")
        name = source.name(face)
        what = f"the edge of {name or 'the floor'}" if is_ledge[row] else name or "a wall"
        problem = f"is {self._writer.number(distance, radius)} from {what}, and the agent keeps {radius:g} away"
        problem += ", and a little more at corners" if distance >= radius else ""
        explanation = self._answer("gap" if is_ledge[row] else "wall", problem, face)
        return replace(explanation, measured=distance, limit=radius)

    def _step_or_slope(self, ground: Floats, offset: Floats) -> Finding | None:
        """The step or the slope at `ground + offset`, if that is what stops the agent there."""
        source, agent = self._source, self._source.agent
        past = offset * max(8 * source.epsilon, 2 * source.settings.roughness) / (length(offset) + TINY)
        (_, near), (faces, far) = column_at(source, ground + offset - past), column_at(source, ground + offset + past)
        foot = near[np.abs(near - ground[2]).argmin()] if len(near) else ground[2]
        rows = np.flatnonzero((np.abs(far - foot) < agent.height) & (source.tilts[faces] < SHEER_TILT))
        if not len(rows):
            return None
        face, rise, at = int(faces[rows[-1]]), abs(float(far[rows[-1]] - foot)), as_point(ground + offset)
        if source.tilts[face] > source.max_slope:
            return make_finding(source, "slope", at, float(source.tilts[face]), face)
        return make_finding(source, "step", at, rise, face) if rise > agent.climb + source.epsilon else None

    def _answer(self, cause: Cause, problem: str, *faces: int, advice: str = "") -> Explanation:
        """An explanation at the point itself. The advice is to move it, unless another is given."""
        advice = advice or self._move_advice()
        names = tuple(filter(None, map(self._source.name, faces)))
        problem = f"The point {self._writer.point_text(self._point)} {problem}."
        return Explanation(cause, self._writer.to_level_frame(self._point), None, None, problem, advice, names)

    def _move_advice(self) -> str:
        if self._mesh is None or not len(self._mesh.vertices):
            return "The mesh has no ground to move it to."
        nearest = self._mesh.closest_point(self._writer.to_level_frame(self._point)).point
        return f"Move it to the nearest walkable ground, at {self._writer.point_text(to_z_up(nearest, self._mesh.up))}."
