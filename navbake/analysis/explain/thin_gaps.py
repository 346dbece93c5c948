"""Finds openings in a wall that are too thin to show in the mesh's outline: slots, and corners that touch."""

import math

import numpy as np

from navbake.analysis.explain.findings import Finding, make_finding
from navbake.analysis.explain.ground_profile import SHEER_TILT
from navbake.analysis.explain.nearby_boundary import boundary_near
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.geometry.vectors_numpy import closest_on_segments, cross, dot, intersect, length, right_normals
from navbake.settings import as_point
from navbake.support.arrays import Flags, Floats, Longs

_MAX_SHIFT, _GRAZE = 0.8, 0.02
"""In clearances: how far a line may be shifted, and how close it then passes to a corner."""
_MAX_CORNERS = 150
_SAME_ANGLE = 0.02


def lines_past_corners(source: SourceGeometry, lines: Floats) -> Floats:
    """The lines, shifted sideways to pass each side of nearby wall corners. If there is a slot, one goes through it."""
    max_shift = _MAX_SHIFT * source.clearance
    raised = lines + np.array([0, 0, source.climb])
    line, face = touching_pairs(bounding_boxes(raised, np.array([max_shift, max_shift, 0])), source.boxes)
    is_wall = _is_vertical(source, face)
    line, corners = line[is_wall].repeat(3), source.triangles[face[is_wall]].reshape(-1, 3)
    runs, offsets = lines[line, 1] - lines[line, 0], corners - lines[line, 0]
    aside, along = dot(offsets, right_normals(runs)), dot(offsets, runs)
    rows = np.flatnonzero((np.abs(aside) < max_shift) & (along > 0) & (along < dot(runs, runs)))
    rows = rows[np.argsort(np.abs(aside[rows]), kind="stable")]
    rows = rows[np.unique(corners[rows, :2] @ (1, 1j), return_index=True)[1]]
    rows = rows[:: len(rows) // _MAX_CORNERS + 1]
    shifts = aside[rows] + np.array([[-_GRAZE], [_GRAZE]]) * source.clearance
    return np.reshape(lines[line[rows]] + (shifts[..., None] * right_normals(runs[rows]))[:, :, None], (-1, 2, 3))


def touching_corners(source: SourceGeometry, line: Floats) -> Finding | None:
    """A zero-width finding at a corner, visible from both ends, where solids left and right of the line touch."""
    boundary = boundary_near(source, source.agent, line, source.clearance)
    is_wall = _is_vertical(source, boundary.faces)
    segments, faces = (boundary.segments[is_wall] - line[0]) * (1, 1, 0), boundary.faces[is_wall]
    ends, corners, tolerance = line - line[0], segments.reshape(-1, 3), 4 * source.epsilon
    corners = corners[np.unique(np.rint(corners[:, :2] / tolerance) @ (1, 1j), return_index=True)[1]]
    corners = corners[length(corners - closest_on_segments(corners, ends[0], ends[1])) < source.clearance]
    for corner in corners[:_MAX_CORNERS]:
        meets = length(closest_on_segments(corner, segments[:, 0], segments[:, 1]) - corner) < tolerance
        if intersect(segments[~meets, :1], segments[~meets, 1:], corner, ends).any():
            continue
        spokes, owners = segments[meets].reshape(-1, 3) - corner, faces[meets].repeat(2)
        is_long = length(spokes) > 10 * tolerance
        back, onward = ends - corner
        angles, exit_angle = _angles_from(back, spokes[is_long]), _angles_from(back, onward)
        sides = angles < exit_angle, angles > exit_angle
        if all(side.any() and np.ptp(angles[side]) > _SAME_ANGLE for side in sides):
            at = as_point(line[0] + (*corner[:2], ends[1, 2] / 2))
            return make_finding(source, "narrow", at, 0.0, *(int(owners[is_long][side][0]) for side in sides))
    return None


def _is_vertical(source: SourceGeometry, faces: Longs) -> Flags:
    return np.abs(source.tilts[faces] - 90) < 90 - SHEER_TILT


def _angles_from(first: Floats, others: Floats) -> Floats:
    """The counter-clockwise angle from `first` to each of the others, in radians."""
    return np.asarray(np.arctan2(cross(first, others), dot(first, others)) % math.tau)
