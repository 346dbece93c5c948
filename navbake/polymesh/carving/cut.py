"""Cuts regions into a board, and then merges what was split for nothing."""

import numpy as np

from navbake.geometry.clip import TAG, clip
from navbake.geometry.vectors import norm, orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.carving.convex_parts import OBSTACLE
from navbake.polymesh.carving.split import split_face
from navbake.polymesh.carving.subdivision import EDGE, FACE, GONE, TALLY, ZONE, claim, lay_out
from navbake.polymesh.carving.tolerances import STRAIGHT_ANGLE, CarveConfig
from navbake.support.arrays import Flags, Floats

_EDGES_PER_CUT = 6


def cut_polygon(
    corners: Records, first: int, size: int, lines: Records, config: CarveConfig
) -> tuple[Records, Records, Records]:
    """The edges, faces and zones of the baked polygon whose corners start at `first`."""
    room = size + 16 * len(lines)
    while True:
        edges, faces, zones = np.empty(room, EDGE), np.empty(room, FACE), np.empty(room, ZONE)
        tally, (polygon, spare) = np.empty(1, TALLY), np.empty((2, room + 2 * len(lines), 4))
        bounding = np.empty(len(lines), np.bool_)
        if _cut_all(corners, first, size, lines, config.width, edges, faces, zones, tally, polygon, spare, bounding):
            edge_count, face_count, zone_count = tally[0].item()
            _tidy(edges[:edge_count], faces, config.rounding / 4)
            return edges[:edge_count], faces[:face_count], zones[:zone_count]
        room *= 4


@kernel
def _cut_all(
    corners: Records,
    first: int,
    size: int,
    lines: Records,
    width: float,
    edges: Records,
    faces: Records,
    zones: Records,
    tallies: Records,
    polygon: Floats,
    spare: Floats,
    bounding: Flags,
) -> bool:
    """False if it ran out of room."""
    tally, start = tallies[0], 0
    lay_out(corners, first, size, width, edges, faces, tally)
    zones[0].area, zones[0].within = OBSTACLE, -1
    while start < len(lines):
        region = lines[start]
        for face in range(tally.faces):
            if not _may_change(faces[face], zones, region):
                continue
            if tally.edges + _EDGES_PER_CUT * region.size >= len(edges):
                return False
            inside = _find_bounding(edges, faces[face].edge, lines, start, width / 2, polygon, spare, bounding)
            for line in range(start, start + region.size):
                if inside and bounding[line]:
                    inside = split_face(corners, edges, faces, tally, face, lines[line], width)
            if inside:
                faces[face].zone = (
                    GONE if region.area == OBSTACLE else _zone(zones, tally, faces[face].zone, region.area)
                )
            if tally.zones == len(zones):
                return False
        start += region.size
    return True


@helper
def _may_change(face: Record, zones: Records, region: Record) -> bool:
    if face.zone == GONE or (region.area != OBSTACLE and zones[face.zone].area == region.area):
        return False
    apart = face.box[0] > region.box[2] or face.box[2] < region.box[0]
    return not (apart or face.box[1] > region.box[3] or face.box[3] < region.box[1])


@helper
def _find_bounding(
    edges: Records,
    first: int,
    lines: Records,
    start: int,
    least: float,
    polygon: Floats,
    spare: Floats,
    bounding: Flags,
) -> bool:
    """Whether a region overlaps a face by more than `least`. Marks the lines that bound the overlap."""
    count, edge = 0, first
    while count == 0 or edge != first:
        polygon[count, 0], polygon[count, 1], polygon[count, 2], polygon[count, TAG] = (
            edges[edge].x,
            edges[edge].y,
            0,
            -1,
        )
        count, edge = count + 1, edges[edge].next
    for index in range(start, start + lines[start].size):
        line, bounding[index] = lines[index], False
        count = clip(polygon, count, line.a, line.b, 0.0, line.c + least, index, spare)
        polygon, spare = spare, polygon
    for point in range(count):
        if polygon[point, TAG] >= 0:
            bounding[int(polygon[point, TAG])] = True
    return count > 0


@helper
def _zone(zones: Records, tally: Record, within: int, area: int) -> int:
    for index in range(tally.zones - 1, 0, -1):
        if zones[index].area == area and zones[index].within == within:
            return index
    zones[tally.zones].area, zones[tally.zones].within = area, within
    tally.zones += 1
    return int(tally.zones - 1)


@kernel
def _tidy(edges: Records, faces: Records, rounding: float) -> None:
    for index in range(len(edges)):
        edge = edges[index]
        if faces[edge.face].zone == GONE:
            edge.face = GONE
            if edge.twin >= 0:
                edges[edge.twin].twin = -1
    changed = True
    while changed:
        changed = False
        for index in range(len(edges) - 1, -1, -1):
            if edges[index].face != GONE:
                changed |= _merge_faces(edges, faces, index, rounding) or _merge_edges(edges, faces, index, rounding)


@helper
def _bend(before: Record, here: Record, after: Record, rounding: float) -> int:
    """1 for a turn to the left, -1 for one to the right, and 0 for a line that is straight up to rounding."""
    area = orient2d(position(before), position(here), position(after))
    arriving, leaving = norm((here.x - before.x, here.y - before.y)), norm((after.x - here.x, after.y - here.y))
    # Beside a very short edge, even a sharp turn strays by no more than rounding.
    slack = min(rounding * (arriving + leaving), STRAIGHT_ANGLE * arriving * leaving)
    return 1 if area > slack else -1 if area < -slack else 0


@helper
def _stays_convex(edges: Records, removed: Record, twin: Record, rounding: float) -> bool:
    """Whether the corner where an edge starts would be convex without it."""
    if edges[removed.previous].twin == twin.next:
        return False
    return _bend(edges[removed.previous], removed, edges[edges[twin.next].next], rounding) >= 0


@helper
def _merge_faces(edges: Records, faces: Records, index: int, rounding: float) -> bool:
    edge = edges[index]
    if edge.twin < index or faces[edge.face].zone != faces[edges[edge.twin].face].zone:
        return False
    twin = edges[edge.twin]
    if not (_stays_convex(edges, edge, twin, rounding) and _stays_convex(edges, twin, edge, rounding)):
        return False
    edges[edge.previous].next, edges[twin.next].previous = twin.next, edge.previous
    edges[twin.previous].next, edges[edge.next].previous = edge.next, twin.previous
    faces[twin.face].zone = GONE
    claim(edges, faces, edge.face, edge.next)
    edge.face = twin.face = GONE
    return True


@helper
def _merge_edges(edges: Records, faces: Records, index: int, rounding: float) -> bool:
    """Removes the vertex where an edge starts, if a straight line runs through it and nothing else ends there."""
    edge = edges[index]
    before = edges[edge.previous]
    if edge.base != before.base or (edge.twin < 0) != (before.twin < 0):
        return False
    if edge.twin >= 0 and edges[edge.twin].next != before.twin:
        return False
    if edge.base < 0 and _bend(before, edge, edges[edge.next], rounding) != 0:
        return False
    if edge.twin >= 0:
        _unlink(edges, faces, before.twin)
        before.twin, edges[edge.twin].twin = edge.twin, edge.previous
    before.tick[1] = edge.tick[1]
    _unlink(edges, faces, index)
    return True


@helper
def _unlink(edges: Records, faces: Records, index: int) -> None:
    edge = edges[index]
    edges[edge.previous].next, edges[edge.next].previous = edge.next, edge.previous
    faces[edge.face].edge, edge.face = edge.next, GONE
