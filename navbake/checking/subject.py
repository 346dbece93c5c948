"""What one agent's checks are held against: a mesh with its level, or a grid."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from navbake.arrays import Floats
from navbake.checking.collisions import collision_reason
from navbake.checking.grids import corners_of, explain_on_grid
from navbake.checking.results import Reason, as_point
from navbake.checking.sweep.body import Body
from navbake.checking.sweep.walk import Sweeper
from navbake.diagnosis.verdict import explain_mesh
from navbake.grid.navgrid import NavGrid
from navbake.level.level import Level
from navbake.navmesh.navmesh import NavMesh
from navbake.project.baking import Baked
from navbake.project.plan import Target
from navbake.queries.path import Path
from navbake.settings import Point
from navbake.wording import place

_TOUCH = 1e-3
"""Share of a cell within which a point is right over the ground."""


class Subject(ABC):
    surface: NavMesh | NavGrid

    def __init__(self, target: Target) -> None:
        self.target, self.radius = target, target.agent.radius

    @abstractmethod
    def box(self) -> Floats:
        """The lowest and highest corner of the level, with room for an agent on it."""

    @abstractmethod
    def _explain(self, start: Point, goal: Point | None) -> list[Reason]: ...

    def placed(self, point: Point) -> Point:
        """A point of the file, as three numbers."""
        return point

    def explain(self, start: Point, goal: Point | None = None) -> tuple[Reason, ...]:
        """Why a point is off the surface, or a route is missing. There is always a reason, so the check fails."""
        point = start if goal is None else goal
        problem = f"{place(point)} is near the ground, but not within the check's snap of it."
        return tuple(self._explain(start, goal) or [Reason("snap", problem, "Move it, or raise snap.", point)])

    def is_walkable(self, point: Point, snap: float | None) -> bool:
        """A query would move a point out of a wall. With no `snap`, this asks for ground right under it."""
        path = self.surface.find_path(point, point, snap=snap, radius=self.radius)
        if path.status == "off_surface" or snap is not None:
            return path.status != "off_surface"
        sideways = np.delete(path.points[0] - point, "xyz".index(self.surface.up))
        return math.hypot(*sideways) <= _TOUCH * self._cell_size()

    def _cell_size(self) -> float:
        owner = self.surface if isinstance(self.surface, NavGrid) else self.surface.settings
        return owner.cell_size if owner else 0.0


class MeshSubject(Subject):
    surface: NavMesh

    def __init__(self, target: Target, mesh: NavMesh, level: Level) -> None:
        super().__init__(target)
        self.surface, self._level = mesh, level

    def box(self) -> Floats:
        vertices, margin = self._level.vertices, self.target.agent.height
        return np.array([vertices.min(axis=0) - margin, vertices.max(axis=0) + margin])

    def sweep(self, path: Path, body: Body) -> list[Reason]:
        return [collision_reason(each, body, self._level) for each in self._sweeper.collisions(path, body)]

    def _explain(self, start: Point, goal: Point | None) -> list[Reason]:
        return [
            Reason(each.cause, each.problem, each.advice, as_point(each.at), each.measured, each.limit, each.objects)
            for each in explain_mesh(self._level, self.surface, start, goal).blockers
        ]

    @cached_property
    def _sweeper(self) -> Sweeper:
        return Sweeper(self._level, self.target.agent, self.target.baking.get("two_sided", False))


class GridSubject(Subject):
    surface: NavGrid

    def __init__(self, target: Target, grid: NavGrid) -> None:
        super().__init__(target)
        self.surface = grid

    def placed(self, point: Point) -> Point:
        axis = "xyz".index(self.surface.up)
        return point if len(point) == 3 else as_point(np.insert(point, axis, self.surface.origin[axis]))

    def box(self) -> Floats:
        corners = corners_of(self.surface)
        return np.asarray(corners + np.outer((-1, 1), np.eye(3)["xyz".index(self.surface.up)]) * self.surface.cell_size)

    def _explain(self, start: Point, goal: Point | None) -> list[Reason]:
        return explain_on_grid(self.surface, self.radius, start, goal)


def subject_of(baked: Baked) -> Subject:
    if isinstance(baked.mesh, NavGrid):
        return GridSubject(baked.target, baked.mesh)
    assert baked.level
    return MeshSubject(baked.target, baked.mesh, baked.level)
