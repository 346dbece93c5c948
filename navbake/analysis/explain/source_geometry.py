"""The source triangles in the Z-up frame, as the baker takes them, with the limits that it held them to.

Rough ground is smoothed. After the level's own faces come walkable copies of the parts of steep faces that are steps.
"""

import math
from functools import cached_property

import numpy as np

from navbake.analysis.explain.smoothing import smooth_level
from navbake.baker.config import EXACT_RADIUS, TOUCH, BakeConfig, from_cells, make_bake_config, to_cells
from navbake.baker.input.faces import (
    DEGENERATE,
    STEEP,
    WALKABLE,
    classify_triangles,
    corners_of,
    mark_unwalkable,
)
from navbake.baker.input.prepare import LevelFaces, prepare_faces
from navbake.baker.input.steps import find_steps
from navbake.geometry.aabb import bounding_boxes, touching_box, touching_pairs
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import TINY, heights_at
from navbake.jit.records import Records
from navbake.level.level import Level
from navbake.settings import Agent, BakeSettings, crouching
from navbake.support.arrays import Floats, Ints, Longs

WIDTH_MARGIN = 1.04
"""The bake may close an opening that is less than this many times the agent's width."""


class SourceGeometry:
    def __init__(self, level: Level, agent: Agent, settings: BakeSettings) -> None:
        self.level, self.agent, self.settings = level, crouching(agent, settings), settings
        self.epsilon = TOUCH * settings.cell_size
        """Geometry that is closer than this counts as touching."""
        self.config = make_bake_config(agent, settings)
        self.climb, self.max_slope = agent.climb + self.epsilon, math.degrees(math.acos(self.config.min_normal_z))
        """The agent's climb and slope, plus the bake's tolerances."""
        self.max_gap = self.config.max_gap * settings.cell_size
        """The widest crack or steep strip that is stepped over."""
        self.is_coarse = agent.radius < EXACT_RADIUS * settings.cell_size
        """Whether the cells are so large that the mesh's outline follows them, and not the exact walls."""
        self.clearance = agent.radius + self.is_coarse * 1.5 * settings.cell_size
        """About how far the mesh keeps from a wall."""
        self.triangles = to_z_up(level.vertices, level.up).take(level.faces, axis=0)
        self.tilts = _tilts(self.triangles, settings.two_sided)
        """Each face's angle from horizontal, in degrees; over 90 if it faces down. See also `is_retilted`."""
        self.is_retilted = np.zeros(len(level.faces), np.bool_)
        """Whether a face has the tilt of its smooth plane, or as a step, the agent's slope."""
        self.rows, self.unwalkable = np.arange(len(level.faces)), level.unwalkable
        """Each face's row in the level, and its flag there."""
        points = to_cells(level.vertices, level.up, settings.cell_size)
        if settings.roughness:
            self._smooth(points)
        self.stepped = self._add_steps(points)
        """The steep faces that have copies."""
        self.boxes = bounding_boxes(self.triangles)
        self.parts: dict[bytes, Level | None] = {}
        """What trial bakes took of the level, by their boxes. A bisection bakes one box many times."""

    def _smooth(self, points: Floats) -> None:
        points[:, 2], ground, tilts, is_walkable = smooth_level(
            points, self.level.faces, self.prepared.faces, self.config
        )
        self.triangles[..., 2] = (points[:, 2] * self.settings.cell_size)[self.level.faces]
        self.tilts = _tilts(self.triangles, self.settings.two_sided)
        self.tilts[ground] = np.where(is_walkable, np.minimum(tilts, self.agent.slope), tilts)
        self.is_retilted[ground] = True

    def _add_steps(self, points: Floats) -> Longs:
        steep = np.flatnonzero((self.tilts > self.max_slope) & (self.tilts < 90 - 1e-3))
        if not len(steep):
            return steep
        upward = np.flatnonzero(self.tilts < 90)
        steps = find_steps(self.classified(points, self.level.faces[upward], upward, self.config), self.config)
        steps = from_cells(corners_of(steps), self.settings.cell_size)
        # Each step is copied from the steep face that its centre lies on.
        centres = steps.mean(axis=1)
        step, face = touching_pairs(bounding_boxes(centres[:, None]), bounding_boxes(self.triangles[steep]))
        is_on = np.abs(heights_at(centres[step], self.triangles, steep[face]) - centres[step, 2]) <= self.epsilon
        step, first = np.unique(step[is_on], return_index=True)
        origins = steep[face[is_on][first]]
        self.triangles, self.rows = np.concatenate([self.triangles, steps[step]]), np.append(self.rows, origins)
        self.tilts = np.append(self.tilts, np.full(len(step), self.agent.slope))
        self.is_retilted = np.append(self.is_retilted, np.ones(len(step), np.bool_))
        self.unwalkable = self.level.unwalkable[self.rows]
        return np.unique(origins)

    def classified(self, points: Floats, corners: Ints, rows: Longs, config: BakeConfig) -> Records:
        """These faces in the baker's form, given their corners among points in cells. `config` may be another's."""
        faces = classify_triangles(points, corners, config, self.settings.two_sided)
        retilted = np.flatnonzero(self.is_retilted[rows])
        kinds = np.where(np.cos(np.radians(self.tilts[rows[retilted]])) >= config.min_normal_z, WALKABLE, STEEP)
        faces["kind"][retilted] = np.where(faces["facing"][retilted] != 0, kinds, DEGENERATE)
        mark_unwalkable(faces, self.unwalkable[rows])
        return faces

    @cached_property
    def prepared(self) -> LevelFaces:
        return prepare_faces(self.level, self.settings, self.config)

    @cached_property
    def solids(self) -> Longs:
        """For each of the level's triangles, one that stands for its solid or closed room; or -1."""
        return solids_of(self.level, self.prepared)

    def faces_in_box(self, low: Floats, high: Floats) -> Longs:
        return touching_box(self.boxes, low, high)

    def name(self, face: int) -> str:
        """The name of the face's object; empty if the file gives none."""
        return next(iter(self.level.label(int(self.rows[face])).names()), "")


def solids_of(level: Level, prepared: LevelFaces) -> Longs:
    """See `SourceGeometry.solids`. Of a triangle that is given twice, only one has its solid."""
    solids, (faces, triangles) = np.full(len(level.faces), -1), prepared[:2]
    marked = np.flatnonzero(faces["solid"][: len(triangles)] >= 0)
    solids[triangles[marked]] = triangles[faces["solid"][marked]]
    return solids


def grade(degrees: float) -> float:
    return math.tan(math.radians(degrees))


def _tilts(triangles: Floats, two_sided: bool) -> Floats:
    (ax, ay, az), (bx, by, bz) = ((triangles[:, corner] - triangles[:, 0]).T for corner in (1, 2))
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return np.asarray(np.degrees(np.arctan2(np.sqrt(x * x + y * y) + TINY, np.abs(z) if two_sided else z)))
