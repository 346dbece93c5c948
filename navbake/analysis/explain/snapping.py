"""Snaps a point to the mesh as a query does, but never through a wall. A query has no triangles to tell by."""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.candidate_lines import IslandOutlines
from navbake.analysis.explain.cross_section import column_at, cross_sections
from navbake.analysis.explain.findings import Finding, make_finding
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.geometry.aabb import touching_box
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import TINY, closest_on_segments, length
from navbake.navmesh.navmesh import NavMesh
from navbake.settings import as_point
from navbake.support.arrays import Floats
from navbake.surface.backend import backend_of

_PROP_HEIGHT = 0.5
"""In agent heights. A point in or under something lower, such as a chest or a table, counts as on top of it."""
_MAX_TRIED = 24


class SnappedPoint(NamedTuple):
    point: Floats
    """What to give a query in place of the point, in the level's frame."""
    barrier: Finding | None = None
    """What parts the point from all the ground that it could snap to."""


def snapped_in_sight(source: SourceGeometry, mesh: NavMesh, point: Floats, snap: float | None = None) -> SnappedPoint:
    """The point is in the level's frame. It is moved only if it would snap through a wall, and need not."""
    asked, ground = to_z_up(np.array([point, backend_of(mesh).snap_points(point[None], snap)[0]]), mesh.up)
    if np.isnan(ground).any() or length(ground - asked) <= 8 * source.epsilon:
        return SnappedPoint(point)
    obstacles = ObstacleFootprints(mesh)
    if barrier := _barrier(source, obstacles, asked, ground):
        for other in _ground_within_snap(mesh, asked, snap):
            if not _barrier(source, obstacles, asked, other):
                return SnappedPoint(from_z_up(other, mesh.up))
    return SnappedPoint(point, barrier)


def _ground_within_snap(mesh: NavMesh, point: Floats, snap: float | None) -> Floats:
    """The closest point of each border edge that is within the snap extents, nearest first."""
    outlines, (radius, above, below, *_) = IslandOutlines(mesh), backend_of(mesh).extents_for(snap)
    edges = touching_box(
        outlines.edge_boxes, point - (radius, radius, above), point + np.array([radius, radius, below])
    )
    closest = outlines.on_ground(closest_on_segments(point, outlines.edges[edges, 0], outlines.edges[edges, 1]), edges)
    rises = closest[:, 2] - point[2]
    closest = closest[(length(closest - point) <= radius) & (-above <= rises) & (rises <= below)]
    return np.asarray(closest[np.argsort(np.linalg.norm(closest - point, axis=1))[:_MAX_TRIED]])


def _barrier(source: SourceGeometry, obstacles: ObstacleFootprints, point: Floats, ground: Floats) -> Finding | None:
    """The face or obstacle that a body with no width would meet, on its way from under the point to the ground."""
    agent = source.agent
    start = point + (ground - point) * (1, 1, 0) * 4 * source.epsilon / (length(ground - point) + TINY)  # Off a wall.
    faces, heights = column_at(source, start)
    floors = heights[(source.tilts[faces] < 90) & (heights >= point[2] - agent.height)]
    floor = floors[floors <= max(point[2], ground[2] + _PROP_HEIGHT * agent.height) + source.epsilon].max(
        initial=ground[2]
    )
    noise = source.settings.roughness
    low = floor + source.climb + noise
    high = heights[heights > low].min(initial=max(ground[2] + agent.height, low + agent.height / 4)) - source.epsilon
    line = np.array([(*start[:2], floor), (*ground[:2], floor)])
    section, run = cross_sections(source, line[None]), length(line[1] - line[0])
    (near, far), (first, last) = section.along.T, section.heights.T
    # Each segment's heights where it enters and leaves the line's length.
    enters = first + (last - first) * np.maximum(-near, 0) / (far - near + TINY)
    leaves = last - (last - first) * np.maximum(far - run, 0) / (far - near + TINY)
    is_met = (np.maximum(enters, leaves) > low) & (np.minimum(enters, leaves) < high - 2 * noise)
    rows = np.flatnonzero(is_met & (np.abs(source.tilts[section.face] - 90) < 90 - source.max_slope))
    if len(rows):
        row = rows[near[rows].argmin()]
        at = line[0] + (line[1] - line[0]) * max(near[row], 0) / run
        return make_finding(source, "wall", as_point(at), None, int(section.face[row]))
    across = obstacles.near(line, agent, 0).keys() - obstacles.near(line[[0, 0]], agent, 0).keys()
    return Finding("obstacle", 0.0, as_point(line.mean(axis=0)), None, (), tuple(sorted(across))) if across else None
