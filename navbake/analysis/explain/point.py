"""Why one point is not walkable."""

from dataclasses import replace

import numpy as np

from navbake.analysis.explain.barriers import barriers_near
from navbake.analysis.explain.cross_section import cut
from navbake.analysis.explain.explanation import Cause, Explanation
from navbake.analysis.explain.findings import Finding, found
from navbake.analysis.explain.ground_profile import SHEER
from navbake.analysis.explain.messages import Voice, listed
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.rebake import bake_box, box_round, furnished, inner_bounds
from navbake.analysis.explain.remedy import needed
from navbake.analysis.explain.source_geometry import SPARE, Scenery, steepest
from navbake.analysis.explain.survey import as_point, throat_middle
from navbake.analysis.explain.width import narrowest
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import TINY, closest_on_segments, heights_at, length, right_normals
from navbake.navmesh.navmesh import NavMesh
from navbake.support.arrays import Floats, Longs
from navbake.surface.backend import backend_of

_RAYS = np.array([(np.cos(angle), np.sin(angle), 0.0) for angle in 0.3 + np.arange(6) * np.pi / 3])
_UPRIGHT = np.array([0.0, 0.0, np.inf])
_ASIDE = np.array([0.13, 0.07, 0.0])
"""In touches: moves an upright ray off the edges that round coordinates lie on."""


def standing_point(mesh: NavMesh, point: Floats, touch: float) -> Floats | None:
    """The ground of the mesh that a point of the level is straight over or just under, if there is any."""
    ground = backend_of(mesh).snap_points(point[None], None)[0]
    return ground if length(to_z_up(ground - point, mesh.up)) <= touch else None


def _column(scenery: Scenery, point: Floats) -> tuple[Longs, Floats]:
    """The faces over and under a point, and their heights there, rising."""
    faces = scenery.near(point - _UPRIGHT, point + _UPRIGHT)
    heights = heights_at(np.tile(point + _ASIDE * scenery.touch, (len(faces), 1)), scenery.triangles, faces)
    order = np.argsort(heights)[: np.count_nonzero(~np.isnan(heights))]
    return faces[order], heights[order]


class Spot:
    """A point that is not on the mesh, in the inner frame."""

    def __init__(self, scenery: Scenery, obstacles: Obstacles, mesh: NavMesh | None, point: Floats) -> None:
        self._scenery, self._obstacles, self._mesh, self._point = scenery, obstacles, mesh, point
        self._voice = Voice(scenery, obstacles)
        self._faces, self._heights = _column(scenery, point)

    def explained(self) -> Explanation:
        scenery, point = self._scenery, self._point
        if scenery.settings.bounds and (point.clip(*inner_bounds(scenery)) != point).any():
            corners = listed([str(corner) for corner in scenery.settings.bounds])
            return self._said(
                "out_of_bounds", f"is outside the bounds, whose corners are {corners}", "Widen the bounds."
            )
        floor = self._floor()
        ground = point if floor is None else np.array([*point[:2], self._heights[floor]])
        if (solid := self._solid_round(max(ground[2], point[2]))) is not None:
            name = scenery.name(solid)
            return self._said("inside_solid", f"is inside {name or 'a closed solid'}", self._move(), solid)
        if floor is None:
            return self._groundless()
        finding = self._underfoot(ground, int(self._faces[floor])) or self._overhead(ground) or self._cramped(ground)
        return self._blocked(finding, ground) if finding else self._beside(ground)

    def _floor(self) -> int | None:
        """The face that an agent at the point would stand on. One that faces up comes before one that faces down."""
        scenery, rises = self._scenery, self._heights - self._point[2]
        below = max(scenery.agent.climb, scenery.settings.cell_size)
        rows = np.flatnonzero((rises <= below) & (rises >= -scenery.agent.height))[::-1]
        tilts = scenery.tilts[self._faces[rows]]
        flipped = rows[tilts >= 180 - steepest(scenery.agent)]
        # The top of a shape that is inside out has its own floor under it, and nothing just over it.
        tops = [row for row in flipped if abs(rises[row]) <= below / 4 and row == rows[0] and self._is_top(row)]
        chosen = [*tops, *rows[tilts < 90], *flipped]
        return int(chosen[0]) if chosen else None

    def _is_top(self, row: int) -> bool:
        rises = self._heights - self._heights[row]
        over = (rises > -self._scenery.touch) & (rises < self._scenery.agent.height)
        return not (self._scenery.tilts[self._faces[over]] < 90).any()

    def _solid_round(self, height: float) -> int | None:
        """A face of the solid that holds the point: one whose backs are all that is seen, upwards and to each side."""
        scenery = self._scenery
        over = self._heights > height + 4 * scenery.touch
        faces, heights = self._faces[over], self._heights[over]
        corners = scenery.triangles[faces]
        exits = np.cumsum(np.sign(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]))
        if not (exits > 0).any():
            return None
        top = int(np.argmax(exits > 0))
        eye = np.array([*self._point[:2], height + min((heights[0] - height) / 2, scenery.agent.height / 10)])
        reach = float(np.abs(scenery.boxes[:, :2] - eye[:2, None]).max()) * 1.5
        sections = cut(scenery, np.stack([np.broadcast_to(eye, _RAYS.shape), eye + reach * _RAYS], axis=1))
        for row, ray in enumerate(_RAYS):
            section = sections.of(row)
            first, last = (section.heights - eye[2]).T
            along = section.along[:, 0] + np.ptp(section.along, axis=1) * np.abs(first) / (np.abs(first - last) + TINY)
            met = np.flatnonzero((first * last < 0) & (along > 0))
            corners = scenery.triangles[section.face[met[np.argsort(along[met])]]]
            outward = np.sign(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) @ ray)
            if outward.sum() <= 0:
                return None
        return int(faces[top])

    def _groundless(self) -> Explanation:
        facing_up = self._scenery.tilts[self._faces] < SHEER
        rises, faces = self._heights[facing_up] - self._point[2], self._faces[facing_up]
        if not len(rises):
            return self._said("no_ground", "has no floor over or under it", self._move())
        row = int(np.abs(rises).argmin())
        name, distance = self._scenery.name(int(faces[row])) or "a floor", abs(float(rises[row]))
        way, limit = ("under", self._scenery.agent.climb) if rises[row] > 0 else ("over", self._scenery.agent.height)
        problem = f"is not on the ground: it is {self._voice.number(distance)} {way} {name}"
        return replace(self._said("no_ground", problem, self._move(), int(faces[row])), measured=distance, limit=limit)

    def _underfoot(self, ground: Floats, face: int) -> Finding | None:
        scenery, tilt = self._scenery, float(self._scenery.tilts[face])
        if tilt > 90:
            return found(scenery, "winding", as_point(ground), None, face)
        if scenery.level.unwalkable[face]:
            return found(scenery, "no_ground", as_point(ground), None, face)
        return found(scenery, "slope", as_point(ground), tilt, face) if tilt > steepest(scenery.agent) else None

    def _overhead(self, ground: Floats) -> Finding | None:
        scenery, rooms = self._scenery, self._heights - ground[2]
        rows = np.flatnonzero((rooms > scenery.agent.climb) & (rooms < scenery.agent.height - scenery.touch))
        if not len(rows):
            return None
        return found(scenery, "headroom", as_point(ground), float(rooms[rows[0]]), int(self._faces[rows[0]]))

    def _cramped(self, ground: Floats) -> Finding | None:
        """An obstacle on the point, or barriers on both sides of it."""
        scenery, spot = self._scenery, np.array([ground, ground])
        if near := self._obstacles.near(spot, scenery.agent, SPARE * scenery.agent.radius + scenery.touch):
            return Finding("obstacle", 0.0, as_point(ground), None, (), tuple(near))
        widest = 2 * SPARE * scenery.clearance
        barriers = barriers_near(scenery, scenery.agent, spot, widest)
        if not len(barriers.faces):
            return None
        feet = closest_on_segments(ground, barriers.segments[:, 0], barriers.segments[:, 1]) - ground
        leg = ground + np.outer([-0.5, 0.5], right_normals(feet[length(feet).argmin()])) * scenery.clearance
        throat = narrowest(barriers, leg, widest)
        return found(scenery, "narrow", throat_middle(throat, leg), throat.width, *throat.faces) if throat else None

    def _blocked(self, finding: Finding, ground: Floats) -> Explanation:
        scenery, changes = self._scenery, needed(self._scenery, [finding])
        if changes:
            trial = bake_box(scenery, box_round(scenery, ground[None], 6), changes)
            trial = furnished(trial, self._mesh) if self._mesh else trial
            # Only the middle of a narrow place becomes walkable.
            place, reach = (
                (finding.at, scenery.clearance / 10) if finding.cause == "narrow" else (ground, scenery.touch)
            )
            if trial is None or standing_point(trial, self._voice.outer(place), reach) is None:
                changes = None
        return self._voice.blocker(finding, None, changes or {})

    def _beside(self, ground: Floats) -> Explanation:
        """Good ground, but too near a wall or a ledge."""
        scenery, radius = self._scenery, self._scenery.agent.radius
        barriers = barriers_near(scenery, scenery.agent, np.array([ground, ground]), 2 * scenery.clearance)
        ways = (closest_on_segments(ground, barriers.segments[:, 0], barriers.segments[:, 1]) - ground) * (1, 1, 0)
        distances = length(ways)
        if not len(distances) or distances.min() > 1.5 * scenery.clearance:
            return self._said("no_ground", "is on ground that is too broken or enclosed to be baked", self._move())
        # The edge of a wall's own top is as near as the wall is.
        is_ledge = (scenery.tilts[barriers.faces] <= steepest(scenery.agent)) & ~scenery.level.unwalkable[
            barriers.faces
        ]
        row = int(np.argmin(distances + is_ledge * scenery.touch))
        face, distance = int(barriers.faces[row]), float(distances[row])
        if finding := self._beyond(ground, ways[row]):
            said = self._blocked(finding, ground)
            return replace(said, problem=f"{said.problem} The point is within the agent's radius of it.")
        name = scenery.name(face)
        what = f"the edge of {name or 'the floor'}" if is_ledge[row] else name or "a wall"
        problem = f"is {self._voice.number(distance, radius)} from {what}, and the agent keeps {radius:g} away"
        problem += ", and a little more at corners" if distance >= radius else ""
        said = self._said("gap" if is_ledge[row] else "wall", problem, self._move(), face)
        return replace(said, measured=distance, limit=radius)

    def _beyond(self, ground: Floats, way: Floats) -> Finding | None:
        """The step or the slope at the end of a way from the point, if that is what stops the agent there."""
        scenery, agent = self._scenery, self._scenery.agent
        past = way * 8 * scenery.touch / (length(way) + TINY)
        (_, near), (faces, far) = _column(scenery, ground + way - past), _column(scenery, ground + way + past)
        foot = near[np.abs(near - ground[2]).argmin()] if len(near) else ground[2]
        rows = np.flatnonzero((np.abs(far - foot) < agent.height) & (scenery.tilts[faces] < SHEER))
        if not len(rows):
            return None
        face, rise, at = int(faces[rows[-1]]), abs(float(far[rows[-1]] - foot)), as_point(ground + way)
        if scenery.tilts[face] > steepest(agent):
            return found(scenery, "slope", at, float(scenery.tilts[face]), face)
        return found(scenery, "step", at, rise, face) if rise > agent.climb + scenery.touch else None

    def _said(self, cause: Cause, problem: str, advice: str, *faces: int) -> Explanation:
        names = tuple(filter(None, map(self._scenery.name, faces)))
        problem = f"The point {self._voice.place(self._point)} {problem}."
        return Explanation(cause, self._voice.outer(self._point), None, None, problem, advice, names)

    def _move(self) -> str:
        if self._mesh is None or not len(self._mesh.vertices):
            return "The mesh has no ground to move it to."
        nearest = self._mesh.closest_point(self._voice.outer(self._point)).point
        return f"Move it to the nearest walkable ground, at {self._voice.place(to_z_up(nearest, self._mesh.up))}."
