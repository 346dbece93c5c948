"""The boundary segments (walls and ledges) beside a short line on the ground, exact in plan.

The rules are the baker's own: its kinds of face, the height from which each blocks, its open edges and its ledge test.
Only the search differs. There is no heightfield, so heights are measured from the line, and faces are found by their
bounding boxes. Lengths are in cells, from the start of the line.
"""

from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.baker.boundaries.edge_frame import EDGE_FRAME, point_on_edge, set_frame
from navbake.baker.boundaries.ledge_edges import edge_ledges
from navbake.baker.boundaries.segment import BOUNDARY_SEGMENT, add_segment
from navbake.baker.config import BakeConfig, make_bake_config
from navbake.baker.heightfield.headroom import free_height
from navbake.baker.heightfield.spans import SPAN
from navbake.baker.input.components import find_components
from navbake.baker.input.faces import DEGENERATE, STEEP, WALKABLE, WALL, load_face, weld_keys
from navbake.geometry.aabb import bounding_boxes, touching_box, touching_pairs
from navbake.geometry.clip import Z, clip_line_to_slab, clip_to_slab, scratch_polygons
from navbake.geometry.intervals import INTERVAL
from navbake.geometry.vectors import position3
from navbake.geometry.vectors_numpy import TINY, dot
from navbake.jit import kernel
from navbake.jit.records import Records, collect, joined
from navbake.settings import Agent
from navbake.support.arrays import Flags, Floats, Ints, Longs

_GROUND = np.zeros(1, SPAN)
"""A level span at height 0, for faces whose heights are measured from the ground."""


class NearbyBoundary(NamedTuple):
    segments: Floats
    """(n, 2, 3), in the level's units."""
    faces: Longs
    is_ledge: Flags


def boundary_near(source: SourceGeometry, agent: Agent, line: Floats, radius: float) -> NearbyBoundary:
    """The walls and ledges that stop this agent within `radius` of the line."""
    cell, run = source.settings.cell_size, line[1] - line[0]
    config = make_bake_config(agent, source.settings)._replace(
        max_gap=source.config.max_gap, tread_gap=source.config.tread_gap, min_step_depth=source.config.min_step_depth
    )
    low = line.min(axis=0) - np.array([radius, radius, agent.climb + radius])
    high = line.max(axis=0) + np.array([radius, radius, agent.height])
    rows = source.faces_in_box(low - source.max_gap, high + source.max_gap)
    rows = rows[~np.isin(rows, source.stepped)]  # Ledges mark where their copies end.
    triangles = (source.triangles[rows] - line[0]) / cell
    points, corners = triangles.reshape(-1, 3), np.arange(3 * len(rows), dtype=np.int32).reshape(-1, 3)
    faces = source.classified(points, corners, rows, config)
    find_components(faces, weld_keys(points).reshape(-1, 3))  # Sets `open`.
    edges, starts, nearby = _open_edges(triangles, faces, (low - line[0]) / cell, (high - line[0]) / cell, config)

    gradient = run * run[2] / (dot(run, run) + TINY)
    heights = triangles[..., 2] - dot(triangles, gradient)
    scratch = np.empty(1, EDGE_FRAME), scratch_polygons(3), np.empty((2, 6 * len(rows) + 4), INTERVAL)
    ledges = collect(
        _list_ledges, BOUNDARY_SEGMENT, 2 * len(edges) + 1, faces, heights, edges, starts, nearby, config, scratch
    )
    faces["z"] = heights
    if config.roughness:  # Noise at the foot of a wall is neither steep ground nor in the way.
        faces["kind"][faces["kind"] == STEEP] = WALL
        config = config._replace(climb=config.climb + config.roughness)
    walls = collect(_list_walls, BOUNDARY_SEGMENT, 5 * len(rows) + 1, faces, _GROUND, config, scratch[1])
    walls["z"] += walls["x"] * gradient[0] + walls["y"] * gradient[1]
    found = joined(walls, ledges)  # With no spans, a segment's `span` is its face.
    segments = np.stack([found[axis] for axis in "xyz"], axis=2) * cell + line[0]
    return NearbyBoundary(segments, rows[found["span"]], np.arange(len(found)) >= len(walls))


def _open_edges(
    triangles: Floats, faces: Records, low: Floats, high: Floats, config: BakeConfig
) -> tuple[Longs, Longs, Ints]:
    """The open edges of walkable faces that touch a box, where the list of each starts, and those lists.

    Edge e is edge `e % 3` of face `e // 3`. Its list has the walkable faces near it.
    """
    ground = np.flatnonzero(faces["kind"] == WALKABLE)
    ends = triangles[ground][:, [(0, 1), (1, 2), (2, 0)]].reshape(-1, 2, 3)
    chosen = touching_box(bounding_boxes(ends), low, high)
    chosen = chosen[faces["open"][ground].ravel()[chosen] != 0]
    margin = np.array([config.max_gap, config.max_gap, config.height])
    edge, face = touching_pairs(bounding_boxes(ends[chosen], margin), bounding_boxes(triangles[ground]))
    starts = np.searchsorted(edge, np.arange(len(chosen) + 1))
    return 3 * ground[chosen // 3] + chosen % 3, starts, ground[face].astype(np.int32)


@kernel
def _list_ledges(
    faces: Records,
    heights: Floats,
    edges: Longs,
    starts: Longs,
    nearby: Ints,
    config: BakeConfig,
    scratch: tuple[Records, Records, Records],
    out: Records,
) -> int:
    """Writes the ledges on the open edges, from a step under the ground to the body's height. Returns their number."""
    frames, polygons, intervals = scratch
    frame, ledges, count = frames[0], intervals[0], 0
    for index in range(len(edges)):
        face, corner = edges[index] // 3, edges[index] % 3
        length, height = set_frame(frame, faces[face], corner), heights[face, corner]
        slope, lowest = (heights[face, (corner + 1) % 3] - height) / length, -config.climb - config.max_gap
        frame.first, frame.last = clip_line_to_slab(0.0, length, height, slope, lowest, config.height)
        if frame.first >= frame.last:
            continue
        near = nearby[starts[index] : starts[index + 1]]
        for ledge in range(edge_ledges(frame, faces, near, config, polygons, intervals)):
            start, end = point_on_edge(frame, ledges[ledge].start), point_on_edge(frame, ledges[ledge].end)
            count = add_segment(out, count, face, start, end)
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
            count = add_segment(out, count, index, position3(a), position3(b))
    return count
