"""Cuts clip regions into the subdivision of one base polygon, and then merges the faces that need not be apart."""

import numpy as np

from navbake.geometry.clip import NO_TAG, VERTEX, clip_in_place, set_vertex
from navbake.geometry.vectors import norm, orient2d, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.carving.convex_parts import OBSTACLE
from navbake.polymesh.carving.split import split_face
from navbake.polymesh.carving.subdivision import REMOVED, Subdivision, assign_face, init_subdivision, new_subdivision
from navbake.polymesh.carving.tolerances import STRAIGHT_ANGLE, CarveConfig
from navbake.support.arrays import Flags, Floats

EDGES_PER_CUT = 6
_ROUND_LINES, _COARSE_LINES = 32, 4
"""The fewest lines of a region that is cut coarse to fine, and the fewest that then cut first."""


def cut_polygon(outline: Records, lines: Records, config: CarveConfig) -> tuple[Records, Records, Records]:
    """The edges, faces and zones within an outline of SIDE records."""
    capacity = len(outline) + 16 * len(lines)
    while True:
        edges, faces, zones, counts = result = new_subdivision(capacity)
        polygons, bounding = np.empty((2, capacity + 2 * len(lines)), VERTEX), np.empty(len(lines), np.bool_)
        if _cut_all(outline, lines, config.epsilon, result, polygons, bounding):
            edge_count, face_count, zone_count = counts[0].item()
            merge_all(edges[:edge_count], faces, config.rounding / 4)
            return edges[:edge_count], faces[:face_count], zones[:zone_count]
        capacity *= 4


@kernel
def _cut_all(
    outline: Records, lines: Records, epsilon: float, result: Subdivision, polygons: Records, bounding: Flags
) -> bool:
    """Splits each face by each region that overlaps it, and removes or rezones the inside. False if out of capacity."""
    edges, faces, zones, counts, start = result.edges, result.faces, result.zones, result.counts[0], 0
    init_subdivision(outline, edges, faces, counts)
    zones[0].area, zones[0].parent, zones[0].child = OBSTACLE, -1, 0  # No area has this key.
    width = _width(faces[0].box)
    while start < len(lines):
        region = lines[start]
        stride = _first_stride(region) if region.size < len(lines) or width > 2 * _width(region.box) else 1
        for index in range(counts.faces):
            face = faces[index]
            if not _may_change(face, zones, region):
                continue
            if counts.edges + EDGES_PER_CUT * region.size >= len(edges):
                return False
            inside = find_bounding(edges, face, lines, start, epsilon / 2, polygons, bounding)
            if inside and _split_by_lines(outline, result, index, lines[start:], bounding[start:], stride, epsilon):
                face.zone = REMOVED if region.area == OBSTACLE else _child_zone(zones, counts, face.zone, region.area)
            if counts.zones == len(zones):
                return False
        start += region.size
    return True


@helper
def _width(box: Floats) -> float:
    return float(max(box[2] - box[0], box[3] - box[1]))


@helper
def _first_stride(region: Record) -> int:
    """Has a few lines of a round region cut first, so that those between them cut off only small corners.

    In their own order each would cut off a sliver. That slows paths where slivers are long, or other regions cut them.
    """
    stride = 1
    while region.size >= max(_ROUND_LINES, 2 * stride * _COARSE_LINES):
        stride *= 2
    return stride


@helper
def _split_by_lines(
    outline: Records, result: Subdivision, face: int, lines: Records, bounding: Flags, stride: int, epsilon: float
) -> bool:
    """Splits a face by the first region's bounding lines, at a stride that halves. False if none of it is inside."""
    while stride > 0:
        for line in range(0, lines[0].size, stride):
            if bounding[line]:
                bounding[line] = False
                if not split_face(outline, result.edges, result.faces, result.counts[0], face, lines[line], epsilon):
                    return False
        stride //= 2
    return True


@helper
def _may_change(face: Record, zones: Records, region: Record) -> bool:
    if face.zone == REMOVED or (region.area != OBSTACLE and zones[face.zone].area == region.area):
        return False
    apart = face.box[0] > region.box[2] or face.box[2] < region.box[0]
    return not (apart or face.box[1] > region.box[3] or face.box[3] < region.box[1])


@helper
def find_bounding(
    edges: Records, face: Record, lines: Records, start: int, inset: float, polygons: Records, bounding: Flags
) -> bool:
    """Whether a region, shrunk by `inset`, overlaps a face. Marks the region's lines that bound the overlap."""
    polygon, spare, count, edge = polygons[0], polygons[1], 0, face.edge
    west, south, east, north = face.box[0], face.box[1], face.box[2], face.box[3]
    while count == 0 or edge != face.edge:
        set_vertex(polygon[count], edges[edge].x, edges[edge].y, 0.0, NO_TAG)
        count, edge = count + 1, edges[edge].next
    for index in range(start, start + lines[start].size):
        line, bounding[index] = lines[index], False
        if min(line.a * west, line.a * east) + min(line.b * south, line.b * north) <= line.c + 2 * inset:
            count = clip_in_place(polygon, count, line.a, line.b, 0.0, line.c + inset, index, spare)
            if count == 0:
                return False
    for index in range(count):
        if polygon[index].tag != NO_TAG:
            bounding[polygon[index].tag] = True
    return count > 0


@helper
def _child_zone(zones: Records, counts: Record, parent: int, area: int) -> int:
    """The zone that is `parent` plus one area. It is added if it is new. An area's regions come in a row."""
    child = zones[parent].child
    if zones[child].area != area:
        child = zones[parent].child = counts.zones
        zones[child].area, zones[child].parent, zones[child].child = area, parent, 0
        counts.zones += 1
    return int(child)


@kernel
def merge_all(edges: Records, faces: Records, rounding: float) -> None:
    """Drops the edges of removed faces, then merges faces (Hertel-Mehlhorn) and edges until nothing changes."""
    for index in range(len(edges)):
        edge = edges[index]
        if faces[edge.face].zone == REMOVED:
            edge.face = REMOVED
            if edge.twin >= 0:
                edges[edge.twin].twin = -1
    changed = True
    while changed:
        changed = False
        for index in range(len(edges) - 1, -1, -1):
            if edges[index].face != REMOVED:
                changed |= merge_faces(edges, faces, index, rounding) or _merge_edges(edges, faces, index, rounding)


@helper
def _turn(before: Record, here: Record, after: Record, rounding: float) -> int:
    """1 for a turn to the left, -1 for one to the right, and 0 for a line that is straight up to rounding."""
    area = orient2d(position(before), position(here), position(after))
    arriving, leaving = norm((here.x - before.x, here.y - before.y)), norm((after.x - here.x, after.y - here.y))
    # Beside a very short edge, even a sharp turn is within rounding of a straight line.
    tolerance = min(rounding * (arriving + leaving), STRAIGHT_ANGLE * arriving * leaving)
    return 1 if area > tolerance else -1 if area < -tolerance else 0


@helper
def _stays_convex(edges: Records, removed: Record, twin: Record, rounding: float) -> bool:
    """Whether the corner where an edge starts would be convex without it."""
    before, after = edges[removed.previous], edges[edges[twin.next].next]
    return before.twin != twin.next and _turn(before, removed, after, rounding) >= 0


@helper
def merge_faces(edges: Records, faces: Records, index: int, rounding: float) -> bool:
    """Removes an edge between two faces of one zone, if their union is convex. True if so."""
    edge = edges[index]
    if edge.twin < index or faces[edge.face].zone != faces[edges[edge.twin].face].zone:
        return False
    twin = edges[edge.twin]
    if not (_stays_convex(edges, edge, twin, rounding) and _stays_convex(edges, twin, edge, rounding)):
        return False
    edges[edge.previous].next, edges[twin.next].previous = twin.next, edge.previous
    edges[twin.previous].next, edges[edge.next].previous = edge.next, twin.previous
    faces[twin.face].zone = REMOVED
    assign_face(edges, faces, edge.face, edge.next)
    edge.face = twin.face = REMOVED
    return True


@helper
def _merge_edges(edges: Records, faces: Records, index: int, rounding: float) -> bool:
    """Removes the vertex where an edge starts, if a straight line runs through it and nothing else ends there."""
    edge = edges[index]
    before = edges[edge.previous]
    if edge.side != before.side or (edge.twin < 0) != (before.twin < 0):
        return False
    if edge.twin >= 0 and edges[edge.twin].next != before.twin:
        return False
    if edge.side < 0 and _turn(before, edge, edges[edge.next], rounding) != 0:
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
    faces[edge.face].edge, edge.face = edge.next, REMOVED
