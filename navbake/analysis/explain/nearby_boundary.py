"""The boundary segments (walls and ledges) beside a short line on the ground, exact in plan.

The rules are the baker's own: its kinds of face, the height from which each blocks, and its ledge test. Only the search
differs. There is no heightfield, so heights are measured from the line, and faces are found by their bounding boxes.
Lengths are in cells, from the start of the line.
"""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.baker.boundaries.ledge_edges import EDGE_FRAME, edge_ledges, point_on_edge, set_frame
from navbake.baker.config import TOUCH, BakeConfig, make_bake_config
from navbake.baker.heightfield.headroom import free_height
from navbake.baker.heightfield.spans import SPAN
from navbake.baker.input.faces import DEGENERATE, UNWALKABLE, WALKABLE, classify_triangles, load_face
from navbake.geometry.aabb import bounding_boxes, touching_box, touching_pairs
from navbake.geometry.clip import Z, clip_line_to_slab, clip_to_slab, scratch_polygons
from navbake.geometry.intervals import INTERVAL
from navbake.geometry.vectors import Triple
from navbake.geometry.vectors_numpy import TINY, dot
from navbake.jit import helper, kernel
from navbake.jit.records import Records, collect, layout
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints, Longs

_SEGMENT = layout(ends="(2,3)f8", face="i8")
_OPEN_EDGE = layout(
    face="i8",
    corner="i8",  # The corner of the face that it leaves.
    first_nearby="i8",  # Its range in the list of nearby faces.
    end_nearby="i8",
)
_GROUND = np.zeros(1, SPAN)
"""A level span at height 0, for faces whose heights are measured from the ground."""


class NearbyBoundary(NamedTuple):
    segments: Floats
    """(n, 2, 3), in the level's units."""
    faces: Longs


def boundary_near(source: SourceGeometry, agent: Agent, line: Floats, radius: float) -> NearbyBoundary:
    """The walls and ledges that stop this agent within `radius` of the line."""
    cell, run = source.settings.cell_size, line[1] - line[0]
    config = make_bake_config(agent, source.settings)._replace(
        max_gap=source.config.max_gap, min_step_depth=source.config.min_step_depth
    )
    low = line.min(axis=0) - np.array([radius, radius, agent.climb + radius])
    high = line.max(axis=0) + np.array([radius, radius, agent.height])
    rows = source.faces_in_box(low - source.max_gap, high + source.max_gap)
    triangles = (source.triangles[rows] - line[0]) / cell
    corners = np.arange(3 * len(rows), dtype=np.int32).reshape(-1, 3)
    faces = classify_triangles(triangles.reshape(-1, 3), corners, config, source.settings.two_sided)
    faces["kind"][source.level.unwalkable[rows] & (faces["kind"] != DEGENERATE)] = UNWALKABLE
    edges, nearby = _open_edges(triangles, faces, (low - line[0]) / cell, (high - line[0]) / cell, config)

    gradient = run * run[2] / (dot(run, run) + TINY)
    heights = triangles[..., 2] - dot(triangles, gradient)
    scratch = np.empty(1, EDGE_FRAME), scratch_polygons(3), np.empty((2, 3 * len(rows) + 2), INTERVAL)
    ledges = collect(_list_ledges, _SEGMENT, 2 * len(edges) + 1, faces, heights, edges, nearby, config, scratch)
    faces["z"] = heights
    walls = collect(_list_walls, _SEGMENT, 5 * len(rows) + 1, faces, _GROUND, config, scratch[1])
    walls["ends"][..., 2] += dot(walls["ends"], gradient)
    segments = np.concatenate([walls["ends"], ledges["ends"]]) * cell + line[0]
    return NearbyBoundary(segments, rows[np.concatenate([walls["face"], ledges["face"]])])


def _open_edges(
    triangles: Floats, faces: Records, low: Floats, high: Floats, config: BakeConfig
) -> tuple[Records, Ints]:
    """The edges of walkable faces that touch a box and have no twin, and the walkable faces near each."""
    ground = np.flatnonzero(faces["kind"] == WALKABLE)
    ends = triangles[ground][:, [(0, 1), (1, 2), (2, 0)]].reshape(-1, 2, 3)
    chosen = touching_box(bounding_boxes(ends), low, high)
    keys = (np.rint(ends[chosen] / TOUCH) @ (1.0, np.pi * 1e3, np.e * 1e6)).tolist()  # A hash of each end.
    present = set(map(tuple, keys))
    chosen = chosen[np.array([(end, start) not in present for start, end in keys], bool)]
    margin = np.array([config.max_gap, config.max_gap, config.height])
    edge, face = touching_pairs(bounding_boxes(ends[chosen], margin), bounding_boxes(triangles[ground]))
    edges, starts = np.empty(len(chosen), _OPEN_EDGE), np.searchsorted(edge, np.arange(len(chosen) + 1))
    edges["face"], edges["corner"] = ground[chosen // 3], chosen % 3
    edges["first_nearby"], edges["end_nearby"] = starts[:-1], starts[1:]
    return edges, ground[face].astype(np.int32)


@kernel
def _list_ledges(
    faces: Records,
    heights: Floats,
    edges: Records,
    nearby: Ints,
    config: BakeConfig,
    scratch: tuple[Records, Records, Records],
    out: Records,
) -> int:
    """Writes the ledges on the open edges, from a step under the ground to the body's height. Returns their number."""
    frames, polygons, intervals = scratch
    frame, ledges, count = frames[0], intervals[0], 0
    for index in range(len(edges)):
        edge = edges[index]
        length, height = set_frame(frame, faces[edge.face], edge.corner), heights[edge.face, edge.corner]
        slope, lowest = (heights[edge.face, (edge.corner + 1) % 3] - height) / length, -config.climb - config.max_gap
        frame.first, frame.last = clip_line_to_slab(0.0, length, height, slope, lowest, config.height)
        if frame.first >= frame.last:
            continue
        for ledge in range(
            edge_ledges(frame, faces, nearby[edge.first_nearby : edge.end_nearby], config, polygons, intervals)
        ):
            start, end = point_on_edge(frame, ledges[ledge].start), point_on_edge(frame, ledges[ledge].end)
            count = _append(out, count, edge.face, start, end)
    return count


@kernel
def _list_walls(faces: Records, ground: Records, config: BakeConfig, polygons: Records, out: Records) -> int:
    """Writes the outline of the part of each face that blocks a body on the ground. Returns the number of segments."""
    polygon, spare, count = polygons[0], polygons[1], 0
    for index in range(len(faces)):
        face = faces[index]
        if face.kind == WALKABLE or face.kind == DEGENERATE:
            continue
        load_face(face, polygon)
        corners = clip_to_slab(polygon, 3, Z, free_height(face, ground[0], config.climb), config.height, spare, polygon)
        for corner in range(corners):
            a, b = polygon[corner], polygon[(corner + 1) % corners]
            count = _append(out, count, index, (a.x, a.y, a.z), (b.x, b.y, b.z))
    return count


@helper
def _append(out: Records, count: int, face: int, start: Triple, end: Triple) -> int:
    segment = out[min(count, len(out) - 1)]
    segment.face = face
    for axis in range(3):
        segment.ends[0, axis], segment.ends[1, axis] = start[axis], end[axis]
    return count + 1
