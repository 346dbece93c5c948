"""The part of a face that stands in the way of a body, within one cell."""

import numpy as np

from navbake.baker.config import TOUCH, Gauge
from navbake.baker.face_overlap import centre, within
from navbake.baker.heightfield.headroom import WHOLE_FLOOR, ground_at, is_all_in_the_way, is_level, step_over
from navbake.baker.heightfield.rasterize import in_column
from navbake.baker.input.faces import crossing, height_on, inward_normal
from navbake.geometry.clip import EAST, NORTH, SOUTH, TAG, WEST, clip, extent, load_triangle
from navbake.geometry.vectors import norm
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints

INNER_EDGE, OUTER_EDGE = -1, 4
"""Tags of an obstacle's edges: it carries on beyond the edge, or it ends there. Tags 0 to 3 are sides of the cell."""


@helper
def plan_of_intrusion(
    faces: Records,
    start: Ints,
    fragments: Records,
    fragment: Record,
    floor: Record,
    ground: int,
    gauge: Gauge,
    spare: Floats,
    out: Floats,
) -> int:
    """`intrusion`, but that of an upright face is the one segment that it is from above."""
    face = faces[fragment.face]
    if face.facing == 0 and is_level(floor) and fragment.high > floor.high + gauge.climb:
        return _upright_intrusion(face, floor, gauge, out)
    corners = intrusion(faces, start, fragments, fragment, floor, ground, gauge, spare, out)
    return _flatten(out, corners) if face.facing == 0 and corners > 0 else corners


@helper
def intrusion(
    faces: Records,
    start: Ints,
    fragments: Records,
    fragment: Record,
    floor: Record,
    ground: int,
    gauge: Gauge,
    spare: Floats,
    out: Floats,
) -> int:
    """Writes the part of a fragment that is in the way of a body on some ground. Only its plan is of use."""
    face = faces[fragment.face]
    if ground != WHOLE_FLOOR and fragment.low >= fragments[ground].high + gauge.height:
        return 0
    load_triangle(face, out)
    for edge in range(3):
        out[edge, TAG] = OUTER_EDGE if face.open[edge] else INNER_EDGE
    count = _trim(out, 3, 0.0, 1.0, 0.0, floor.y - gauge.pad, SOUTH, spare)
    count = _trim(out, count, 0.0, -1.0, 0.0, -(floor.y + 1 + gauge.pad), NORTH, spare)
    count = _trim(out, count, 1.0, 0.0, 0.0, floor.x - gauge.pad, WEST, spare)
    count = _trim(out, count, -1.0, 0.0, 0.0, -(floor.x + 1 + gauge.pad), EAST, spare)
    if count == 0 or is_all_in_the_way(fragment, floor, gauge.climb, gauge.height):
        return count
    step = step_over(face, floor, gauge.climb)
    if ground != WHOLE_FLOOR:
        count = _clip_over(faces[fragments[ground].face], out, count, spare)
    else:
        if floor.high + TOUCH < fragment.high <= floor.high + step:
            step = max(step - _drop_beside(faces, start, fragments, face, floor, out, count, gauge), TOUCH)
        for point in range(count):
            out[point, 2] -= ground_at(faces, fragments, floor, out[point, 0], out[point, 1])
    count = _trim(out, count, 0.0, 0.0, 1.0, step, OUTER_EDGE, spare)
    return _trim(out, count, 0.0, 0.0, -1.0, -gauge.height, OUTER_EDGE, spare)


@helper
def _trim(polygon: Floats, count: int, a: float, b: float, c: float, limit: float, tag: int, spare: Floats) -> int:
    """`clip` in place. Most planes miss the polygon, and then nothing is copied."""
    inside = 0
    for point in range(count):
        inside += a * polygon[point, 0] + b * polygon[point, 1] + c * polygon[point, 2] >= limit
    if inside == 0 or inside == count:
        return inside
    count = clip(polygon, count, a, b, c, limit, tag, spare)
    for point in range(count):
        for axis in range(4):
            polygon[point, axis] = spare[point, axis]
    return count


@helper
def _clip_over(ground: Record, polygon: Floats, count: int, spare: Floats) -> int:
    """Keeps what is over a face, with heights from it."""
    for edge in range(3):
        a, b = inward_normal(ground, edge)
        limit, tag = a * ground.x[edge] + b * ground.y[edge], OUTER_EDGE if ground.open[edge] else INNER_EDGE
        count = _trim(polygon, count, a, b, 0.0, limit, tag, spare)
    for point in range(count):
        polygon[point, 2] -= height_on(ground, polygon[point, 0], polygon[point, 1])
    return count


@helper
def _upright_intrusion(face: Record, floor: Record, gauge: Gauge, out: Floats) -> int:
    """A short cut for the commonest case: an upright face, higher than a step, on a level floor."""
    low, high = floor.high + step_over(face, floor, gauge.climb), floor.high + gauge.height
    run_x, run_y = face.x[1] - face.x[0], face.y[1] - face.y[0]
    other_x, other_y = face.x[2] - face.x[0], face.y[2] - face.y[0]
    if abs(other_x) + abs(other_y) > abs(run_x) + abs(run_y):
        run_x, run_y = other_x, other_y
    first, last, scale = np.inf, -np.inf, 1 / (run_x * run_x + run_y * run_y)
    along, height = (other_x * run_x + other_y * run_y) * scale, face.z[2]
    for corner in range(3):
        next_along = ((face.x[corner] - face.x[0]) * run_x + (face.y[corner] - face.y[0]) * run_y) * scale
        start, end = within(0.0, 1.0, height, face.z[corner] - height, low, high)
        if start <= end:
            start, end = along + start * (next_along - along), along + end * (next_along - along)
            first, last = min(first, start, end), max(last, start, end)
        along, height = next_along, face.z[corner]
    first, last = within(first, last, face.x[0], run_x, floor.x - gauge.pad - TOUCH, floor.x + 1 + gauge.pad + TOUCH)
    first, last = within(first, last, face.y[0], run_y, floor.y - gauge.pad - TOUCH, floor.y + 1 + gauge.pad + TOUCH)
    out[0, 0], out[0, 1], out[0, TAG] = face.x[0] + first * run_x, face.y[0] + first * run_y, OUTER_EDGE
    out[1, 0], out[1, 1], out[1, TAG] = face.x[0] + last * run_x, face.y[0] + last * run_y, INNER_EDGE
    return 2 if first <= last else 0


@helper
def _drop_beside(
    faces: Records,
    start: Ints,
    fragments: Records,
    face: Record,
    floor: Record,
    polygon: Floats,
    count: int,
    gauge: Gauge,
) -> float:
    """How far under the floor's top the ground lies, a tread away on either side of a low face.

    A fence is as high as it is from there, even if a skirting board runs along its foot.
    """
    x, y = centre(polygon, count)
    ax, ay, az = face.x[1] - face.x[0], face.y[1] - face.y[0], face.z[1] - face.z[0]
    bx, by, bz = face.x[2] - face.x[0], face.y[2] - face.y[0], face.z[2] - face.z[0]
    out_x, out_y = ay * bz - az * by, az * bx - ax * bz
    length, top, drop = norm((out_x, out_y)), ground_at(faces, fragments, floor, x, y), 0.0
    for side in range(2 if length > 0 else 0):
        reach = (2 * side - 1) * gauge.tread / length
        footing = _footing(
            faces, start, fragments, x + reach * out_x, y + reach * out_y, floor, gauge.climb, gauge.side
        )
        if footing >= 0:
            drop = max(drop, top - height_on(faces[footing], x, y))
    return drop


@helper
def _footing(
    faces: Records, start: Ints, fragments: Records, x: float, y: float, floor: Record, climb: float, side: int
) -> int:
    """The highest walkable face at a point that is within a step of the floor, or -1."""
    best, best_height = -1, floor.low - climb
    if 0 <= min(x, y) and max(x, y) < side:
        _, first, end = in_column(start, int(y) * side + int(x))
        for index in range(first, end):
            fragment = fragments[index]
            if fragment.high < best_height - TOUCH:
                break
            height = crossing(faces[fragment.face], x, y) if fragment.low <= floor.high + climb + TOUCH else -np.inf
            if best_height < height <= floor.high + climb:
                best, best_height = fragment.face, height
    return best


@helper
def _flatten(polygon: Floats, corners: int) -> int:
    """Makes an upright polygon the one segment that it is from above."""
    west, east = extent(polygon, corners, 0)
    south, north = extent(polygon, corners, 1)
    axis = 0 if east - west > north - south else 1
    low = high = 0
    for corner in range(1, corners):
        low = corner if polygon[corner, axis] < polygon[low, axis] else low
        high = corner if polygon[corner, axis] > polygon[high, axis] else high
    for coordinate in range(2):
        polygon[0, coordinate], polygon[1, coordinate] = polygon[low, coordinate], polygon[high, coordinate]
    polygon[0, TAG], polygon[1, TAG] = OUTER_EDGE, INNER_EDGE
    return 2
