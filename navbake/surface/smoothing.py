"""Rounds the corners of a path, each with as much of the turn radius as the ground has room for."""

import numpy as np

from navbake.geometry.rounded_corners import RoundedLine, round_corners
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.surface.walk_queries import LocalQueries

_SHRINK = 0.75
_SMALLEST = 1e-3
"""A radius under this fraction of the first that was tried becomes 0, which leaves the corner as it was."""
_LEAST_TURN = 1e-6
"""Radians. A point where the path turns less, such as on the border of an area, is no corner."""


def with_round_corners(local: LocalQueries, points: Floats, turn_radius: float) -> Floats:
    """New points for a stretch of a path that has no link. The ends stay."""
    points = corners_of(points, local.up)
    if len(points) < 3:
        return points
    lifted = to_z_up(points, local.up)
    radii = np.zeros(len(points))
    radii[1:-1] = largest = min(turn_radius, float(np.linalg.norm(np.diff(lifted, axis=0), axis=1).sum()))
    while radii.any():
        line = round_corners(lifted[:, :2], radii)
        rounded, crowded = (points, line.crowded) if line.crowded else _on_ground(local, points, lifted, line)
        if not crowded:
            return rounded
        before = radii.copy()
        for corners in crowded:  # Only the largest discs shrink, so that one tight place does not spoil its neighbours.
            own = before[corners]
            radii[corners] = np.minimum(radii[corners], np.where(own == own.max(), own * _SHRINK, own))
        radii[radii < _SMALLEST * largest] = 0
        if np.array_equal(radii, before):
            break
    return points


def corners_of(points: Floats, up: Up) -> Floats:
    """The ends, and the points where the line turns in plan."""
    plan = to_z_up(points, up)[:, :2]
    moves = np.flatnonzero(np.diff(plan, axis=0).any(axis=1))
    headings = np.unwrap(np.arctan2(*(plan[moves + 1] - plan[moves]).T))
    return np.concatenate([points[:1], points[moves[1:][np.abs(np.diff(headings)) > _LEAST_TURN]], points[-1:]])


def _on_ground(local: LocalQueries, points: Floats, lifted: Floats, line: RoundedLine) -> tuple[Floats, list[range]]:
    """The line's points at the height of the ground, and the corners that each blocked segment depends on."""
    anchors = np.array(
        [
            first + np.linalg.norm(lifted[first : last + 1, :2] - point, axis=1).argmin() if first < last else first
            for point, first, last in zip(line.points, line.first, line.last, strict=True)
        ]
    )
    level = from_z_up(np.column_stack([line.points, lifted[anchors, 2]]), local.up)
    out = local.raycasts(points[anchors], level)
    rounded = np.concatenate([points[:1], out.points[1:-1], points[-1:]])
    is_open = local.raycasts(rounded[:-1], rounded[1:]).clear
    crowded = [range(line.first[row], line.last[row] + 1) for row in np.flatnonzero(out.fractions < 1)]
    is_open |= (out.fractions[:-1] < 1) | (out.fractions[1:] < 1)
    return rounded, crowded + [range(line.first[row], line.last[row + 1] + 1) for row in np.flatnonzero(~is_open)]
