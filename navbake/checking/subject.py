"""What one agent's checks run on: a mesh with its level, or a grid."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.pipeline import BakeExplainer, explain_mesh
from navbake.analysis.explain.snapping import snapped_in_sight
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.checking.grid_reasons import corners_of, explain_on_grid, point_on_grid
from navbake.checking.results import Reason
from navbake.checking.sweep.body import Body, step_for
from navbake.checking.sweep.sweeper import Collision, Sweeper
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import doubled_areas, heights_at
from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level
from navbake.navmesh.current_level import current_level
from navbake.navmesh.navmesh import NavMesh
from navbake.project.baking import Baked
from navbake.queries.path import Path
from navbake.settings import Point, as_point
from navbake.support.arrays import Floats
from navbake.support.formatting import decimal, point_text
from navbake.surface.solids import solid_of

_TOLERANCE = 1e-3
"""The fraction of a cell within which a point is straight over the ground."""


class CheckSubject(ABC):
    def __init__(self, baked: Baked) -> None:
        self.target, self.surface, self.radius = baked.target, baked.mesh, baked.target.agent.radius

    @abstractmethod
    def box(self) -> Floats:
        """The lowest and highest corner of the level, with a margin for an agent on it."""

    @abstractmethod
    def has_floor_at(self, point: Point) -> bool:
        """Whether the level has something there to stand on, walkable or not."""

    @abstractmethod
    def _explain(self, start: Point, goal: Point | None) -> list[Reason]: ...

    def in_3d(self, point: Point) -> Point:
        """A point from the file, as three numbers. A grid also takes plan pairs."""
        return point

    def in_sight(self, point: Point, snap: float | None) -> Point | Reason:
        """What to give a query so that the point snaps through no wall; or the reason why it cannot."""
        return point

    def explain(self, start: Point, goal: Point | None = None) -> tuple[Reason, ...]:
        """Why a point is off the surface, or a route is missing. There is always a reason, so the check fails."""
        point = start if goal is None else goal
        problem = f"{point_text(point)} is near the ground, but not within the check's snap of it."
        return tuple(self._explain(start, goal) or [Reason("snap", problem, "Move it, or raise snap.", point)])

    def is_walkable(self, point: Point, snap: float | None) -> bool:
        """With no `snap`, the ground must be straight under or over the point: a query would move it out of a wall."""
        path = self.surface.find_path(point, point, snap=snap, radius=self.radius)
        if path.status == "off_surface" or snap is not None:
            return path.status != "off_surface" and not isinstance(self.in_sight(point, snap), Reason)
        return self.is_straight_over(path.points[0], point)

    def is_straight_over(self, ground: Floats, point: Point) -> bool:
        """Whether the point is straight over or under this ground."""
        sideways = np.delete(ground - point, "xyz".index(self.surface.up))
        cells = self.surface if isinstance(self.surface, NavGrid) else self.surface.settings
        return math.hypot(*sideways) <= _TOLERANCE * (cells.cell_size if cells else 0.0)


class MeshSubject(CheckSubject):
    surface: NavMesh

    def __init__(self, baked: Baked, level: Level) -> None:
        super().__init__(baked)
        self.baked_level, self._two_sided = level, bool(self.target.bake_keywords.get("two_sided"))
        self._level_with = lru_cache(1)(lambda _: current_level(self.surface, level))
        self._source_of = lru_cache(1)(SourceGeometry)
        self._sweepers: dict[tuple[object, ...], Sweeper] = {}
        """Only the latest is kept, by its level and obstacles, because each holds a copy of the level."""

    @property
    def level(self) -> Level:
        """With the geometry that is on at this moment."""
        return self._level_with(tuple(each.enabled for each in self.surface.geometry.all()))

    def box(self) -> Floats:
        vertices, margin = self.level.vertices, self.target.agent.height
        return np.array([vertices.min(axis=0) - margin, vertices.max(axis=0) + margin])

    def sweep(self, path: Path, body: Body) -> list[Reason]:
        """Against the level, and the obstacles that are on at this moment."""
        obstacles = [each for each in self.surface.obstacles.all() if each.enabled]
        names = self.level, *(each.name for each in obstacles)
        if names not in self._sweepers:
            solids = [solid_of(each, self.surface.up) for each in obstacles]
            roughness = self.surface.settings.roughness if self.surface.settings else 0.0
            self._sweepers = {names: Sweeper(self.level, self.target.agent, self._two_sided, solids, roughness)}
        return [_collision_reason(each, body) for each in self._sweepers[names].collisions(path, body)]

    def has_floor_at(self, point: Point) -> bool:
        triangles = to_z_up(self.level.vertices - point, self.level.up)[self.level.faces]
        floors = np.flatnonzero((doubled_areas(triangles) > 0) | self._two_sided)
        heights = heights_at(np.zeros((len(floors), 3)), triangles, floors)
        return bool(((-self.target.agent.height <= heights) & (heights <= self.target.agent.climb)).any())

    def _explain(self, start: Point, goal: Point | None) -> list[Reason]:
        return [_reason(each) for each in explain_mesh(self.level, self.surface, start, goal).blockers]

    def in_sight(self, point: Point, snap: float | None) -> Point | Reason:
        source = self._source
        moved, barrier = snapped_in_sight(source, self.surface, np.array(point), snap)
        if barrier is None:
            return as_point(moved)
        return _reason(BakeExplainer(self.level, source.agent, source.settings, self.surface).behind(barrier, moved))

    @property
    def _source(self) -> SourceGeometry:
        assert self.surface.settings  # The mesh was just baked.
        return self._source_of(self.level, self.target.agent, self.surface.settings)


class GridSubject(CheckSubject):
    surface: NavGrid

    def in_3d(self, point: Point) -> Point:
        return point_on_grid(self.surface, point)

    def box(self) -> Floats:
        corners = corners_of(self.surface)
        return np.asarray(corners + np.outer((-1, 1), np.eye(3)["xyz".index(self.surface.up)]) * self.surface.cell_size)

    def has_floor_at(self, point: Point) -> bool:
        return bool(self.surface.islands_at([point])[0] >= 0)

    def _explain(self, start: Point, goal: Point | None) -> list[Reason]:
        return explain_on_grid(self.surface, self.radius, start, goal)


def _reason(why: Explanation) -> Reason:
    return Reason(why.cause, why.problem, why.advice, as_point(why.at), why.measured, why.limit, why.objects)


def _collision_reason(collision: Collision, body: Body) -> Reason:
    objects = collision.objects
    at, measured, limit = point_text(collision.at), decimal(collision.measured), decimal(collision.limit)
    on = f", at {objects[0]}" if objects else ""
    excess, radius = decimal(abs(collision.measured - collision.limit)), f"{body.radius:g}"
    or_else = "or use a body no wider than the bake."
    if collision.cause == "step":
        problem = f"Step too high at {at}{on}: {measured} high, and the body steps {limit}."
        step = decimal(step_for(collision.measured))
        advice = f"Lower it by {excess}, let the body step {step}, or bake with a climb of {limit}."
    elif collision.cause == "headroom":
        problem = f"Too low at {at}{on}: {measured} of headroom, and the body is {limit} tall."
        advice = f"Raise it by {excess}, or bake with a height of {limit}."
    elif collision.cause == "narrow":
        between = f", between {' and '.join(sorted(objects))}" if len(objects) > 1 else on
        problem = f"Too narrow at {at}{between}: {measured} wide, and the body needs {limit}."
        advice = f"Widen it by more than {excess} and bake with a radius of {radius}, {or_else}"
    else:
        problem = f"Too near a wall at {at}{on}: the route passes {measured} from it, and the body's radius is {limit}."
        advice = f"Bake with a radius of {radius}, {or_else}"
    point = as_point(collision.at)
    return Reason(collision.cause, problem, advice, point, collision.measured, collision.limit, objects)
