"""Openings in a wall that are too slight to dent the mesh's outline: slots, and corners that touch."""

import math

import numpy as np

from navbake.analysis.explain.barriers import barriers_near
from navbake.analysis.explain.findings import Finding, found
from navbake.analysis.explain.ground_profile import SHEER
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.survey import as_point
from navbake.geometry.aabb import boxes_round, touching
from navbake.geometry.vectors_numpy import closest_on_segments, cross, dot, intersect, length, right_normals
from navbake.support.arrays import Flags, Floats, Longs

_ASIDE, _GRAZE = 0.8, 0.02
"""In clearances: how far a line may be moved, and how near it then passes to a corner."""
_MOST_CORNERS = 150
_SAME_ANGLE = 0.02


def past_corners(scenery: Scenery, lines: Floats) -> Floats:
    """The lines, moved sideways to graze the corners of walls. If there is a slot, one of them goes through it."""
    reach = _ASIDE * scenery.clearance
    knees = lines + np.array([0, 0, scenery.climb])
    line, face = touching(boxes_round(knees, np.array([reach, reach, 0])), scenery.boxes)
    is_wall = _is_upright(scenery, face)
    line, corners = line[is_wall].repeat(3), scenery.triangles[face[is_wall]].reshape(-1, 3)
    runs, offsets = lines[line, 1] - lines[line, 0], corners - lines[line, 0]
    aside, along = dot(offsets, right_normals(runs)), dot(offsets, runs)
    rows = np.flatnonzero((np.abs(aside) < reach) & (along > 0) & (along < dot(runs, runs)))
    rows = rows[np.argsort(np.abs(aside[rows]), kind="stable")]
    rows = rows[np.unique(corners[rows, :2] @ (1, 1j), return_index=True)[1]]
    rows = rows[:: len(rows) // _MOST_CORNERS + 1]
    shifts = aside[rows] + np.array([[-_GRAZE], [_GRAZE]]) * scenery.clearance
    return np.reshape(lines[line[rows]] + (shifts[..., None] * right_normals(runs[rows]))[:, :, None], (-1, 2, 3))


def pinch(scenery: Scenery, line: Floats) -> Finding | None:
    """A corner that both ends of the line can see, at which a solid on its left touches one on its right."""
    barriers = barriers_near(scenery, scenery.agent, line, scenery.clearance)
    is_wall = _is_upright(scenery, barriers.faces)
    segments, faces = (barriers.segments[is_wall] - line[0]) * (1, 1, 0), barriers.faces[is_wall]
    ends, corners, near = line - line[0], segments.reshape(-1, 3), 4 * scenery.touch
    corners = corners[np.unique(np.rint(corners[:, :2] / near) @ (1, 1j), return_index=True)[1]]
    corners = corners[length(corners - closest_on_segments(corners, ends[0], ends[1])) < scenery.clearance]
    for corner in corners[:_MOST_CORNERS]:
        meets = length(closest_on_segments(corner, segments[:, 0], segments[:, 1]) - corner) < near
        if intersect(segments[~meets, :1], segments[~meets, 1:], corner, ends).any():
            continue
        arms, owners = segments[meets].reshape(-1, 3) - corner, faces[meets].repeat(2)
        is_long = length(arms) > 10 * near
        angles, way_out = _turns(ends[0] - corner, arms[is_long]), _turns(ends[0] - corner, ends[1] - corner)
        sides = angles < way_out, angles > way_out
        if all(side.any() and np.ptp(angles[side]) > _SAME_ANGLE for side in sides):
            at = as_point(line[0] + (*corner[:2], ends[1, 2] / 2))
            return found(scenery, "narrow", at, 0.0, *(int(owners[is_long][side][0]) for side in sides))
    return None


def _is_upright(scenery: Scenery, faces: Longs) -> Flags:
    return np.abs(scenery.tilts[faces] - 90) < 90 - SHEER


def _turns(first: Floats, others: Floats) -> Floats:
    """Radians, counter-clockwise."""
    return np.asarray(np.arctan2(cross(first, others), dot(first, others)) % math.tau)
