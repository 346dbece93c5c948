"""Cuts polygons into facets that each lie in one plane of the detail mesh, and triangulates those."""

import numpy as np

from navbake.formats.engines.chord_cutter import Line, cut_face, extent_across, line_through, side_of_line
from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    add_chord,
    corner_count,
    doubled_area_between,
    editable_mesh,
    edited,
    has_room,
    next_in_face,
    plane_height,
    tail_xy,
)
from navbake.geometry.vectors import Pair, cross3, distance, minus3, orient2d, row, row_xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.data import MeshData
from navbake.support.arrays import Floats, Ints

_MAX_TRIED = 24
"""How many detail triangles have their edges tried as the next cut."""
_MIN_DEPTH = 1e-3
"""A triangle must overlap a part by this fraction of `snap`, or of the polygon's width, to count."""

_DETAIL = layout(
    **dict.fromkeys(["x", "y", "z", "slope_x", "slope_y", "width"], "f8"), corners="(3,2)f8", lines="(3,4)f8"
)
_PART = layout(face="i8", count="i8", line="(1,4)f8")
"""A part lies to the left of `line`. The detail triangles that may meet it are among the first `count` candidates."""
_LIMITS = layout(snap="f8", flatness="f8", min_depth="f8")


def triangulate_facets(data: MeshData, snap: float, flatness: float) -> EditableMesh:
    """Triangles with planes, whose vertices' heights are not yet set.

    No cut leaves a part narrower than `snap`, and planes that differ by no more than `flatness` count as one.
    """
    most, triangles = int(np.diff(data.detail_start).max()), data.detail_triangles
    scratch = np.empty(most, _DETAIL), np.empty(most, np.int32), np.zeros(3 * most + 2, _PART)
    spare = 2 * len(triangles) + len(data.corner_vertex)
    return edited(editable_mesh(data), spare, _triangulate, data.detail_start, triangles, *scratch, snap, flatness)


@kernel
def _triangulate(
    mesh: EditableMesh,
    detail_start: Ints,
    triangles: Floats,
    details: Records,
    candidates: Ints,
    stack: Records,
    snap: float,
    flatness: float,
) -> None:
    limits = np.empty(1, _LIMITS)
    limits[0].snap = snap
    for polygon in range(len(detail_start) - 1):
        first, count = detail_start[polygon], detail_start[polygon + 1] - detail_start[polygon]
        narrowest, widest = np.inf, 0.0
        for index in range(count):
            _describe(triangles, first + index, details[index], snap)
            narrowest, widest = min(narrowest, details[index].width), max(widest, details[index].width)
        is_simple = narrowest > snap and count <= corner_count(mesh, polygon) - 2  # Its triangles are kept as they are.
        limits[0].flatness, limits[0].min_depth = -1.0 if is_simple else flatness, _MIN_DEPTH * min(snap, widest)
        stack[0].face, stack[0].count = polygon, 0
        for index in range(count):
            if details[index].width >= min(limits[0].min_depth, widest):
                candidates[stack[0].count] = index
                stack[0].count += 1
        _partition(mesh, details, candidates, stack, limits[0])
    for face in range(mesh.used[0].faces):
        facet = mesh.faces[face]
        facet.detail += detail_start[facet.polygon]
        _clip_ears(mesh, face, snap)
        _start_at(mesh, face, row_xy(triangles[facet.detail], 0))


@helper
def _describe(triangles: Floats, index: int, detail: Record, snap: float) -> None:
    triangle, longest = triangles[index], snap
    for corner in range(3):
        start, end = row_xy(triangle, corner), row_xy(triangle, (corner + 1) % 3)
        detail.corners[corner, 0], detail.corners[corner, 1] = start
        _set_line(detail.lines, corner, line_through(start, end))
        longest = max(longest, distance(start, end))
    a = row(triangle, 0)
    x, y, z = cross3(minus3(row(triangle, 1), a), minus3(row(triangle, 2), a))
    detail.x, detail.y, detail.z = a
    detail.slope_x, detail.slope_y = (-x / z, -y / z) if z > 0 else (0.0, 0.0)
    detail.width = z / longest


@helper
def _partition(mesh: EditableMesh, details: Records, candidates: Ints, stack: Records, limits: Record) -> None:
    """Binary space partition along detail edges, of the part at the bottom of the stack."""
    size, is_whole = 1, True
    while size:
        size -= 1
        face, count = stack[size].face, stack[size].count
        if not is_whole:
            count = _keep_left(details, candidates, count, _line(stack[size].line, 0), limits.min_depth) or count
        meeting, is_whole = _keep_meeting(mesh, face, details, candidates, count, limits.min_depth), False
        line, right = (0.0, 0.0, 0.0, 0.0), NONE
        if (
            meeting > 1
            and size + 2 <= len(stack)
            and _spread(mesh, face, details, candidates, meeting) > limits.flatness
        ):
            line = _best_line(mesh, face, details, candidates, meeting, limits)
            right = cut_face(mesh, face, line, limits.snap)
        if right == NONE:
            _take_plane(mesh, face, details, candidates, meeting or count)
            continue
        stack[size].face, stack[size].count, stack[size + 1].face, stack[size + 1].count = right, meeting, face, meeting
        _set_line(stack[size].line, 0, (line[0], line[1], -line[2], -line[3]))
        _set_line(stack[size + 1].line, 0, line)
        size += 2


@helper
def _keep_left(details: Records, candidates: Ints, count: int, line: Line, min_depth: float) -> int:
    """Moves the candidates that reach to the left of a line to the front, and returns how many they are."""
    kept = 0
    for slot in range(count):
        if _reach(details[candidates[slot]], line)[1] > min_depth:
            candidates[kept], candidates[slot] = candidates[slot], candidates[kept]
            kept += 1
    return kept


@helper
def _keep_meeting(mesh: EditableMesh, face: int, details: Records, candidates: Ints, count: int, depth: float) -> int:
    """Likewise for those that have some of the face inside each of their edges."""
    kept = 0
    for slot in range(count):
        lines, edge = details[candidates[slot]].lines, 0
        while edge < 3 and extent_across(mesh, face, _line(lines, edge))[1] > depth:
            edge += 1
        if edge == 3:
            candidates[kept], candidates[slot] = candidates[slot], candidates[kept]
            kept += 1
    return kept


@helper
def _spread(mesh: EditableMesh, face: int, details: Records, candidates: Ints, count: int) -> float:
    """The most that the candidates' planes differ at a corner of the face."""
    spread, edge = 0.0, mesh.faces[face].edge
    while edge != NONE:
        low, high, corner = np.inf, -np.inf, tail_xy(mesh, edge)
        for slot in range(count):
            height = plane_height(details[candidates[slot]], corner)
            low, high = min(low, height), max(high, height)
        spread, edge = max(spread, high - low), next_in_face(mesh, edge)
    return spread


@helper
def _best_line(mesh: EditableMesh, face: int, details: Records, candidates: Ints, count: int, limits: Record) -> Line:
    """The line through the face that cuts the fewest triangles, and most evenly. With none, one that cuts nothing."""
    best, least, stride = (0.0, 0.0, 0.0, 0.0), np.inf, 1 + count // _MAX_TRIED
    for offset in range(stride):
        for slot in range(offset, count, stride):
            for edge in range(3):
                line = _line(details[candidates[slot]].lines, edge)
                low, high, _, _ = extent_across(mesh, face, line)
                if low < -limits.snap and high > limits.snap:
                    cost = _cut_cost(details, candidates, count, line, limits.min_depth, least)
                    if cost < least:
                        best, least = line, cost
        if least < np.inf:
            break
    return best


@helper
def _cut_cost(details: Records, candidates: Ints, count: int, line: Line, min_depth: float, enough: float) -> float:
    cost = balance = 0
    for slot in range(count):
        low, high = _reach(details[candidates[slot]], line)
        left, right = int(high > min_depth), int(low < -min_depth)
        cost, balance = cost + count * left * right, balance + left - right
        if cost >= enough:
            break
    return float(cost + abs(balance))


@helper
def _take_plane(mesh: EditableMesh, face: int, details: Records, candidates: Ints, count: int) -> None:
    """Gives a facet the plane of the candidate that its centre is deepest in."""
    facet, x, y, corners = mesh.faces[face], 0.0, 0.0, corner_count(mesh, face)
    edge = facet.edge
    while edge != NONE:
        corner, edge = tail_xy(mesh, edge), next_in_face(mesh, edge)
        x, y = x + corner[0] / corners, y + corner[1] / corners
    deepest, facet.detail = -np.inf, candidates[0]
    for slot in range(count):
        depth = np.inf
        for side in range(3):
            depth = min(depth, side_of_line(_line(details[candidates[slot]].lines, side), (x, y)))
        if depth > deepest:
            deepest, facet.detail = depth, candidates[slot]
    plane = details[facet.detail]
    facet.x, facet.y, facet.z, facet.slope_x, facet.slope_y = plane.x, plane.y, plane.z, plane.slope_x, plane.slope_y


@helper
def _clip_ears(mesh: EditableMesh, face: int, snap: float) -> None:
    """Triangulates a facet by ear clipping, best-shaped ear first. Its corners may be collinear."""
    facet, edges = mesh.faces[face], mesh.edges
    rest, reach, edge = doubled_area_between(mesh, facet.edge, facet.edge), 0.0, facet.edge
    while edge != NONE:
        reach, edge = max(reach, distance(tail_xy(mesh, facet.edge), tail_xy(mesh, edge))), next_in_face(mesh, edge)
    facet.is_narrow = rest < snap * reach
    for _ in range(corner_count(mesh, face) - 3):
        best, best_quality, best_area, edge = facet.edge, -np.inf, 0.0, facet.edge
        while edge != NONE:
            a, b, c = tail_xy(mesh, edge), tail_xy(mesh, edge ^ 1), tail_xy(mesh, edges[edge].next ^ 1)
            area = orient2d(a, b, c)
            quality = min(area, rest - area) / (max(distance(a, b), distance(b, c), distance(c, a)) ** 2 or 1.0)
            if quality > best_quality:
                best, best_quality, best_area = edge, quality, area
            edge = next_in_face(mesh, edge)
        if has_room(mesh):
            add_chord(mesh, best, edges[edges[best].next].next)
        rest -= best_area


@helper
def _start_at(mesh: EditableMesh, face: int, corner: Pair) -> None:
    """Makes a face start at this point, if it is one of its corners."""
    edge = mesh.faces[face].edge
    while edge != NONE and distance(tail_xy(mesh, edge), corner) > 0:
        edge = next_in_face(mesh, edge)
    if edge != NONE:
        mesh.faces[face].edge = edge


@helper
def _reach(detail: Record, line: Line) -> Pair:
    """The least and greatest `side_of_line` of a triangle's corners."""
    a, b = side_of_line(line, row_xy(detail.corners, 0)), side_of_line(line, row_xy(detail.corners, 1))
    c = side_of_line(line, row_xy(detail.corners, 2))
    return min(a, b, c), max(a, b, c)


@helper
def _line(lines: Floats, index: int) -> Line:
    return lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]


@helper
def _set_line(lines: Floats, index: int, line: Line) -> None:
    lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3] = line
