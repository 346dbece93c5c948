"""Cuts the region of each wall from the polygons that the wall faces."""

import math
from typing import NamedTuple

import numpy as np

from navbake.geometry.clip import VERTEX
from navbake.geometry.vectors import position
from navbake.jit import helper, kernel
from navbake.jit.records import Records, layout
from navbake.polymesh.carving.clip_regions import LINE
from navbake.polymesh.carving.cut import EDGES_PER_CUT, find_bounding
from navbake.polymesh.carving.split import split_face
from navbake.polymesh.carving.subdivision import REMOVED, SIDE, Subdivision, assign_face, new_subdivision, tick_count
from navbake.polymesh.erosion.wall_region import MOST_LINES, shadow_on_wall, wall_region
from navbake.polymesh.half_edges import HalfEdges
from navbake.support.arrays import Flags, Ints

NO_GROUP = -1
_FACING = layout(low="f8", high="f8", wall="i4", is_queued="?")
"""The last wall that a polygon was found to face, and the distances along it that it faces."""


class _CutScratch(NamedTuple):
    outline: Records
    """A SIDE for each half-edge of the mesh."""
    lines: Records
    bounding: Flags
    polygons: Records
    next_face: Ints
    """Lists the faces of each polygon. The first has the polygon's own index."""
    first_edge: Ints
    facing: Records
    stack: Ints


class Walls(NamedTuple):
    edges: HalfEdges
    """Those of the mesh, and then walls that lie within its polygons."""
    mesh_edges: int
    """How many the former are."""
    depth: float
    inner_depth: float
    """How far each kind erodes."""


def cut_walls(walls: Walls, groups: Ints, epsilon: float) -> tuple[Records, Records]:
    """The edges and faces of a subdivision, in which a face's zone is the polygon that it is part of, or REMOVED.

    Each polygon has a group. Portals between groups become sides, and polygons with NO_GROUP are removed uncut.
    """
    capacity = 12 * len(walls.edges) + 2 * EDGES_PER_CUT * MOST_LINES
    while True:
        result, facing = new_subdivision(capacity), np.zeros(len(groups), _FACING)
        facing["wall"] = -1
        scratch = _CutScratch(
            np.empty(walls.mesh_edges, SIDE),
            np.empty(MOST_LINES, LINE),
            np.empty(MOST_LINES, np.bool_),
            np.empty((2, capacity), VERTEX),
            np.empty(capacity, np.int32),
            np.empty(len(groups), np.int32),
            facing,
            np.empty(len(groups), np.int32),
        )
        if _cut_all_walls(walls, groups, epsilon, result, scratch):
            edge_count, face_count, _ = result.counts[0].item()
            return result.edges[:edge_count], result.faces[:face_count]
        capacity *= 3


@kernel
def _cut_all_walls(walls: Walls, groups: Ints, epsilon: float, result: Subdivision, scratch: _CutScratch) -> bool:
    """False if out of capacity."""
    baked = walls.edges
    _copy_mesh(baked[: walls.mesh_edges], groups, epsilon, result, scratch)
    for wall in range(len(baked)):
        if baked[wall].twin < 0:
            wall_region(
                baked, wall, walls.depth if wall < walls.mesh_edges else walls.inner_depth, epsilon, scratch.lines
            )
            if not _flood(baked, wall, epsilon, result, scratch):
                return False
    return True


@helper
def _copy_mesh(baked: HalfEdges, groups: Ints, epsilon: float, result: Subdivision, scratch: _CutScratch) -> None:
    for index in range(len(baked)):
        old, edge, side = baked[index], result.edges[index], scratch.outline[index]
        is_portal = old.twin >= 0 and groups[baked[old.twin].polygon] == groups[old.polygon]
        edge.x, edge.y, edge.next, edge.previous = old.x, old.y, old.next, old.previous
        edge.twin, edge.side = (old.twin + 0, -1) if is_portal else (-1, index)
        edge.tick[0], edge.tick[1] = 0, tick_count(position(old), position(baked[old.next]), epsilon)
        side.start[0], side.start[1], side.end[0], side.end[1] = old.x, old.y, baked[old.next].x, baked[old.next].y
        if old.next < index:
            assign_face(result.edges, result.faces, old.polygon, old.next)
            scratch.first_edge[old.polygon] = index
    for polygon in range(len(groups)):
        result.faces[polygon].zone = REMOVED if groups[polygon] == NO_GROUP else polygon
        scratch.next_face[polygon] = -1
    result.counts[0].edges, result.counts[0].faces = len(baked), len(groups)


@helper
def _flood(baked: HalfEdges, wall: int, epsilon: float, result: Subdivision, scratch: _CutScratch) -> bool:
    """Cuts each polygon that a line straight out from the wall reaches within its region.

    Spreading along the wall as well would climb a ramp beside it, and cut the floor above.
    """
    facing, stack, own = scratch.facing, scratch.stack, baked[wall].polygon
    facing[own].low, facing[own].high, facing[own].wall = -math.inf, math.inf, wall
    stack[0], count, has_room = scratch.first_edge[own], 1, _cut_faces(own, epsilon, result, scratch)
    while count and has_room:
        count -= 1
        first = edge = stack[count] + 0
        here = facing[baked[first].polygon]
        here.is_queued = False
        while True:
            twin = baked[edge].twin
            low, high = shadow_on_wall(baked, wall, scratch.lines, edge) if twin >= 0 else (math.inf, -math.inf)
            low, high = max(low - epsilon, here.low), min(high + epsilon, here.high)
            if low <= high:
                there = facing[baked[twin].polygon]
                if there.wall != wall:
                    there.low, there.high, there.wall = math.inf, -math.inf, wall
                    has_room &= _cut_faces(baked[twin].polygon, epsilon, result, scratch)
                if not there.is_queued and (low < there.low or high > there.high):
                    stack[count], count, there.is_queued = twin, count + 1, True
                there.low, there.high = min(low, there.low), max(high, there.high)
            edge = baked[edge].next + 0
            if edge == first:
                break
    return has_room


@helper
def _cut_faces(polygon: int, epsilon: float, result: Subdivision, scratch: _CutScratch) -> bool:
    """Removes the region from each face of a polygon. False if out of capacity."""
    edges, faces, counts, lines, index = result.edges, result.faces, result.counts[0], scratch.lines, polygon + 0
    box, next_face = lines[0].box, scratch.next_face
    while index >= 0:
        face, following = faces[index], next_face[index] + 0
        is_apart = face.box[0] > box[2] or face.box[2] < box[0] or face.box[1] > box[3] or face.box[3] < box[1]
        if face.zone != REMOVED and not is_apart:
            if counts.edges + EDGES_PER_CUT * MOST_LINES >= len(edges):
                return False
            first_new = counts.faces
            inside = find_bounding(edges, face, lines, 0, epsilon / 2, scratch.polygons, scratch.bounding)
            for line in range(lines[0].size):
                if inside and scratch.bounding[line]:
                    inside = split_face(scratch.outline, edges, faces, counts, index, lines[line], epsilon)
            for added in range(first_new, counts.faces):
                next_face[added], next_face[index] = next_face[index], added
            if inside:
                face.zone = REMOVED
        index = following
    return True
