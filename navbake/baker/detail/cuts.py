"""Phase 7: chooses the lines on which a convex piece of a polygon is split. Lengths are in cells.

A line is a triple (a, b, c), whose value at a point is a x + b y - c.
"""

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.input.faces import edge_line, plane_height
from navbake.geometry.clip import X, Y, extent
from navbake.geometry.vectors import Pair, Triple, norm, position
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

_MIN_PIECE_SIZE = 1.5


@helper
def _line_range(polygon: Records, corners: int, line: Triple) -> Pair:
    """The least and greatest value of a line in the polygon."""
    values = np.inf, -np.inf
    for corner in range(corners):
        values = _widened(values, line, position(polygon[corner]))
    return values


@helper
def _edge_ranges(polygon: Records, corners: int, a: Triple, b: Triple, c: Triple) -> tuple[Pair, Pair, Pair]:
    """`_line_range` of three lines, in one pass."""
    on_a = on_b = on_c = np.inf, -np.inf
    for corner in range(corners):
        point = position(polygon[corner])
        on_a, on_b, on_c = _widened(on_a, a, point), _widened(on_b, b, point), _widened(on_c, c, point)
    return on_a, on_b, on_c


@helper
def _widened(values: Pair, line: Triple, point: Pair) -> Pair:
    value = line[0] * point[0] + line[1] * point[1] - line[2]
    return min(values[0], value), max(values[1], value)


@helper
def overlaps(polygon: Records, corners: int, face: Record) -> bool:
    """Whether the two overlap by more than TOUCH, by the separating axis test."""
    first, second, third = _scaled_edge_line(face, 0), _scaled_edge_line(face, 1), _scaled_edge_line(face, 2)
    (_, one), (_, two), (_, three) = _edge_ranges(polygon, corners, first, second, third)
    if not (_exceeds_touch(one, first) & _exceeds_touch(two, second) & _exceeds_touch(three, third)):
        return False
    before = position(polygon[corners - 1])
    for corner in range(corners):
        x, y = position(polygon[corner])
        a, b, before = before[1] - y, x - before[0], (x, y)
        depth = max(a * face.x[0] + b * face.y[0], a * face.x[1] + b * face.y[1], a * face.x[2] + b * face.y[2])
        if not _exceeds_touch(depth - a * x - b * y, (a, b, 0.0)) and a * a + b * b > TOUCH**4:
            return False
    return True


@helper
def sides_reached(face: Record, line: Triple) -> tuple[bool, bool]:
    """Whether a face reaches more than TOUCH in front of a line, and whether it does behind it."""
    low, high = _face_range(face, line)
    return _exceeds_touch(high, line), _exceeds_touch(-low, line)


@helper
def _face_range(face: Record, line: Triple) -> Pair:
    """`_line_range`, in a face."""
    a, b, c = line
    first, second = a * face.x[0] + b * face.y[0] - c, a * face.x[1] + b * face.y[1] - c
    third = a * face.x[2] + b * face.y[2] - c
    return min(first, second, third), max(first, second, third)


@helper
def _scaled_edge_line(face: Record, edge: int) -> Triple:
    """`edge_line` times the length of the edge, which saves a root and a division."""
    following = edge + 1 if edge < 2 else 0
    a, b = (face.y[edge] - face.y[following]) * face.facing, (face.x[following] - face.x[edge]) * face.facing
    return a, b, a * face.x[edge] + b * face.y[edge]


@helper
def _exceeds_touch(value: float, line: Triple) -> bool:
    """Whether a point at which a line has this value is more than TOUCH in front of it."""
    return value * abs(value) > TOUCH * TOUCH * (line[0] * line[0] + line[1] * line[1])


@helper
def _intersection_line(face: Record, other: Record) -> Triple:
    """The line where two faces' planes meet. Its value is how far the plane of `face` lies above the other."""
    offset = plane_height(other, 0.0, 0.0) - plane_height(face, 0.0, 0.0)
    return face.slope_x - other.slope_x, face.slope_y - other.slope_y, offset


@helper
def _height_range_over(polygon: Records, corners: int, face: Record, other: Record) -> Pair:
    """Bounds on how far the part of `face` in the polygon lies above the plane of `other`."""
    line = _intersection_line(face, other)
    (low, high), (face_low, face_high) = _line_range(polygon, corners, line), _face_range(face, line)
    return max(low, face_low), min(high, face_high)


@helper
def set_mean_plane(
    plane: Record, polygon: Records, corners: int, faces: Records, under: Ints, config: BakeConfig
) -> bool:
    """Sets `plane` to the mean of the faces, and returns whether all are near it. One rough face is a poor guide."""
    plane.x[0] = plane.y[0] = plane.z[0] = plane.slope_x = plane.slope_y = 0.0
    for index in under:
        face, share = faces[index], 1 / len(under)
        plane.x[0], plane.y[0] = plane.x[0] + share * face.x[0], plane.y[0] + share * face.y[0]
        plane.z[0] += share * face.z[0]
        plane.slope_x, plane.slope_y = plane.slope_x + share * face.slope_x, plane.slope_y + share * face.slope_y
    for index in under:
        low, high = _height_range_over(polygon, corners, faces[index], plane)
        if max(high, -low) > config.detail_error:
            return False
    return len(under) > 0


@helper
def choose_cut(
    polygon: Records, corners: int, faces: Records, under: Ints, count: int, plane: Record, in_crack: bool, error: float
) -> Triple:
    """The line a x + b y = c to split a piece on; all zero if the face `plane` is its ground to within `error`."""
    best_score, best_face, best_edge = 0.0, -1, 0
    above, below, creased = -1, False, in_crack
    for index in range(count):
        face = faces[under[index]]
        low, high = _height_range_over(polygon, corners, face, plane)
        above, below = (under[index] if high > error else above), below or low < -error
        # A lower face matters only if the ground above it has a crease in this piece.
        if not (high >= -error or in_crack):
            continue
        a, b, c = _scaled_edge_line(face, 0), _scaled_edge_line(face, 1), _scaled_edge_line(face, 2)
        on_a, on_b, on_c = _edge_ranges(polygon, corners, a, b, c)
        for edge, rating in enumerate((_cut_score(on_a, a), _cut_score(on_b, b), _cut_score(on_c, c))):
            score = rating * (1.0 if face.crease[edge] else TOUCH)
            creased |= (score > 0) & (face.crease[edge] != 0)
            if score > best_score:
                best_score, best_face, best_edge = score, under[index], edge
    if best_face >= 0 and (above >= 0 or (below and creased)):
        return edge_line(faces[best_face], best_edge)
    return _intersection_line(faces[above], plane) if above >= 0 else (0.0, 0.0, 0.0)


@helper
def _cut_score(values: Pair, line: Triple) -> float:
    """Rates an edge's line by its values in the piece: highest for a long one through the middle, and 0 for a miss."""
    low, high = values
    score = min(-low, high) / (high - low) * norm((line[0], line[1]))
    return score if _exceeds_touch(min(-low, high), line) else 0.0


@helper
def halving_line(polygon: Records, corners: int) -> Triple:
    """The line that halves the longer side of a piece's box; all zero if the piece is too small to split."""
    west, east = extent(polygon, corners, X)
    south, north = extent(polygon, corners, Y)
    if max(east - west, north - south) < _MIN_PIECE_SIZE:
        return 0.0, 0.0, 0.0
    return (1.0, 0.0, (west + east) / 2) if east - west > north - south else (0.0, 1.0, (south + north) / 2)
