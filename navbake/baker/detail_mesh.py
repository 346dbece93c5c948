"""Tile stage 12: heights. Each polygon is split along the creases of the faces under it, until every piece lies on
one plane. So steps are sharp, and flat ground costs no more triangles than the polygon itself.
"""

import math

import numpy as np

from navbake.baker.config import LATTICE, TOUCH, Gauge
from navbake.baker.face_overlap import centre, edge_line, meeting_line, overlaps, rise_over, straddle
from navbake.baker.heightfield.rasterize import cells_between
from navbake.baker.heightfield.spans import Floors
from navbake.baker.input.faces import crossing, height_on
from navbake.geometry.clip import clip, clip_to_row, extent
from navbake.geometry.hertel_mehlhorn import Polygons
from navbake.geometry.vectors import norm, orient2d, row_xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect, layout
from navbake.support.arrays import Floats, Ints

_TRIANGLE = layout(corners="(3,3)f8")
_PIECE = layout(
    corners="i8",
    faces="i8",  # The faces that may lie under it are the first so many of the list.
    depth="i8",
)
_DEEPEST = 64
_SMALLEST_PIECE = 1.5


def lay_ground(
    polygons: Polygons, faces: Records, fragments: Records, floors: Floors, gauge: Gauge
) -> tuple[Ints, Floats]:
    """Where each polygon's ground triangles start, and the triangles."""
    most_corners = 2 * (int((polygons.start[1:] - polygons.start[:-1]).max(initial=0)) + _DEEPEST)
    regions, pieces = np.empty((_DEEPEST + 3, most_corners, 4)), np.empty(_DEEPEST + 2, _PIECE)
    under, seen = np.empty(len(faces), np.int32), np.empty(len(faces), np.int32)
    start = np.zeros(len(polygons.start), np.int32)
    guess = 8 * len(polygons.corners) + 2 * len(faces)
    scratch = regions, pieces, under, seen
    triangles = collect(_lay, _TRIANGLE, guess, *polygons, faces, fragments, *floors, gauge, *scratch, start)
    return start, triangles["corners"]


@kernel
def _lay(
    corner_start: Ints,
    corners: Records,
    sheet: Ints,
    faces: Records,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    gauge: Gauge,
    regions: Floats,
    pieces: Records,
    under: Ints,
    seen: Ints,
    start: Ints,
    out: Records,
) -> int:
    for face in range(len(faces)):
        seen[face] = -1
    count = 0
    for polygon in range(len(sheet)):
        whole = pieces[0]
        whole.corners, whole.depth = corner_start[polygon + 1] - corner_start[polygon], 0
        for place in range(whole.corners):
            corner = corners[corner_start[polygon] + place]
            point = regions[0, place]
            point[0], point[1], point[2] = corner.x / LATTICE, corner.y / LATTICE, 0.0
        whole.faces = _list_faces(
            regions, whole.corners, sheet[polygon], fragments, floor_start, floors, gauge.side, polygon, seen, under
        )
        count = _split_all(
            regions, pieces, under, faces, fragments, floor_start, floors, sheet[polygon], gauge, out, count
        )
        start[polygon + 1] = count
    return count


@helper
def _floor_at(x: int, y: int, sheet: int, floor_start: Ints, floors: Records, side: int) -> int:
    for floor in range(floor_start[y * side + x], floor_start[y * side + x + 1]):
        if floors[floor].sheet == sheet:
            return floor
    return -1


@helper
def _list_faces(
    regions: Floats,
    corners: int,
    sheet: int,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    side: int,
    visit: int,
    seen: Ints,
    under: Ints,
) -> int:
    """Lists the faces of the sheet's floors under the first region."""
    count = 0
    south, north = extent(regions[0], corners, 1)
    first_row, last_row = cells_between(south, north, TOUCH, side)
    for row in range(first_row, last_row + 1):
        kept = clip_to_row(regions[0], corners, row - TOUCH, row + 1 + TOUCH, regions[1], regions[2])
        west, east = extent(regions[2], kept, 0)
        first, last = cells_between(west, east, TOUCH, side)
        for floor in range(floor_start[row * side + first], floor_start[row * side + last + 1]):
            for member in range(floors[floor].top, floors[floor].end if floors[floor].sheet == sheet else 0):
                face = fragments[member].face
                if seen[face] != visit:
                    seen[face], under[count] = visit, face
                    count += 1
    return count


@helper
def _split_all(
    regions: Floats,
    pieces: Records,
    under: Ints,
    faces: Records,
    fragments: Records,
    floor_start: Ints,
    floors: Records,
    sheet: int,
    gauge: Gauge,
    out: Records,
    count: int,
) -> int:
    """Works through a stack of pieces. The piece at each place has its corners at the same place in `regions`."""
    top, plane = 0, int(under[0])
    while top >= 0:
        piece, region = pieces[top], regions[top]
        if piece.corners < 3:
            top -= 1
            continue
        piece.faces = _keep_overlapping(region, piece.corners, faces, under, piece.faces)
        x, y = centre(region, piece.corners)
        floor = _floor_at(math.floor(x), math.floor(y), sheet, floor_start, floors, gauge.side)
        ground = _drop_overhead(x, y, floors[floor].high + TOUCH if floor >= 0 else np.inf, faces, under, piece.faces)
        highest = _highest_at(x, y, faces, under, ground)
        plane = highest if highest >= 0 else fragments[floors[floor].top].face if floor >= 0 else plane
        a, b, c = _choose_cut(
            region, piece.corners, faces, under, ground, faces[plane], highest < 0, gauge.ground_error
        )
        if (
            a == 0
            and b == 0
            and not _keeps_to_floors(region, piece.corners, faces[plane], sheet, floor_start, floors, gauge)
        ):
            a, b, c = _halving_line(region, piece.corners)
        if (a == 0 and b == 0) or piece.depth == _DEEPEST:
            count = _add_fan(region, piece.corners, faces[plane], out, count)
            top -= 1
        else:
            _split(regions, pieces, top, a, b, c)
            top += 1
    return count


@helper
def _keep_overlapping(region: Floats, corners: int, faces: Records, under: Ints, count: int) -> int:
    """Moves the faces that overlap the region to the front, which leaves every longer list whole."""
    kept = 0
    for place in range(count):
        if overlaps(region, corners, faces[under[place]]):
            under[kept], under[place] = under[place], under[kept]
            kept += 1
    return kept


@helper
def _drop_overhead(x: float, y: float, ceiling: float, faces: Records, under: Ints, count: int) -> int:
    """Moves to the back the faces that pass over the floor at a point, though they are part of it elsewhere."""
    for place in range(count - 1, -1, -1):
        if height_on(faces[under[place]], x, y) > ceiling and crossing(faces[under[place]], x, y) > ceiling:
            count -= 1
            under[count], under[place] = under[place], under[count]
    return count


@helper
def _highest_at(x: float, y: float, faces: Records, under: Ints, count: int) -> int:
    best, best_height = -1, -np.inf
    for place in range(count):
        height = crossing(faces[under[place]], x, y)
        if height > best_height:
            best, best_height = under[place], height
    return best


@helper
def _choose_cut(
    region: Floats, corners: int, faces: Records, under: Ints, count: int, plane: Record, in_crack: bool, error: float
) -> tuple[float, float, float]:
    """The line to split a piece on, as in `edge_line`; all zero if `plane` is its ground throughout."""
    best_score, best_face, best_edge = 0.0, -1, 0
    above, below, creased = -1, False, in_crack
    for place in range(count):
        face = faces[under[place]]
        low, high = rise_over(region, corners, face, plane)
        above, below = (under[place] if high > error else above), below or low < -error
        # A lower face is hidden, until a crease of the ground over it shows otherwise.
        for edge in range(3 if high >= -error or in_crack else 0):
            score = _cut_score(region, corners, face, edge)
            creased = creased or (score > 0 and face.crease[edge])
            if score > best_score:
                best_score, best_face, best_edge = score, under[place], edge
    if best_face >= 0 and (above >= 0 or (below and creased)):
        return edge_line(faces[best_face], best_edge)
    return meeting_line(faces[above], plane) if above >= 0 else (0.0, 0.0, 0.0)


@helper
def _cut_score(region: Floats, corners: int, face: Record, edge: int) -> float:
    """Highest for a long crease through the middle of the region, and zero for an edge that misses it."""
    a, b, c = edge_line(face, edge)
    low, high = straddle(region, corners, a, b, c)
    if min(-low, high) <= TOUCH:
        return 0.0
    length = norm((face.x[edge] - face.x[(edge + 1) % 3], face.y[edge] - face.y[(edge + 1) % 3]))
    return min(-low, high) / (high - low) * length * (1.0 if face.crease[edge] else TOUCH)


@helper
def _keeps_to_floors(
    region: Floats, corners: int, plane: Record, sheet: int, floor_start: Ints, floors: Records, gauge: Gauge
) -> bool:
    """False where a plane is carried along a crack, far from the ground on both sides of it."""
    slack = gauge.climb / 2 + 2 * gauge.ground_error
    for corner in range(corners):
        x, y = region[corner, 0], region[corner, 1]
        index = _floor_at(math.floor(x), math.floor(y), sheet, floor_start, floors, gauge.side)
        if index >= 0 and not floors[index].low - slack <= height_on(plane, x, y) <= floors[index].high + slack:
            return False
    return True


@helper
def _halving_line(region: Floats, corners: int) -> tuple[float, float, float]:
    west, east = extent(region, corners, 0)
    south, north = extent(region, corners, 1)
    if max(east - west, north - south) < _SMALLEST_PIECE:
        return 0.0, 0.0, 0.0
    return (1.0, 0.0, (west + east) / 2) if east - west > north - south else (0.0, 1.0, (south + north) / 2)


@helper
def _split(regions: Floats, pieces: Records, top: int, a: float, b: float, c: float) -> None:
    piece, other, spare = pieces[top], pieces[top + 1], regions[top + 2]
    other.corners = clip(regions[top], piece.corners, a, b, 0.0, c, 0, regions[top + 1])
    piece.corners = clip(regions[top], piece.corners, -a, -b, 0.0, -c, 0, spare)
    for corner in range(piece.corners):
        for axis in range(3):
            regions[top, corner, axis] = spare[corner, axis]
    piece.depth += 1
    other.faces, other.depth = piece.faces, piece.depth


@helper
def _add_fan(region: Floats, corners: int, plane: Record, out: Records, count: int) -> int:
    for last in range(2, corners):
        area = orient2d(row_xy(region, 0), row_xy(region, last - 1), row_xy(region, last))
        if area > 0.25 / LATTICE**2:
            points = out[min(count, len(out) - 1)].corners
            for place in range(3):
                x, y = region[last - 2 + place if place else 0, 0], region[last - 2 + place if place else 0, 1]
                points[place, 0], points[place, 1], points[place, 2] = x, y, height_on(plane, x, y)
            count += 1
    return count
