"""What stands in the way of a body on one floor of one column."""

import numpy as np

from navbake.arrays import Floats, Ints
from navbake.baker.faces import BANK, BARRED, CAP, WALKABLE, crossing, height_on, inward_normal
from navbake.baker.gauge import BANK_FOOT, BARRED_FOOT, TOUCH, Gauge
from navbake.baker.region import centre
from navbake.geometry.clip import EAST, TAG, WEST, clip, clip_to_row, load_triangle
from navbake.geometry.plan import norm
from navbake.jit import helper
from navbake.records import Record, Records

INNER_EDGE, OUTER_EDGE = -1, 4
"""Tags of an obstacle's edges: it carries on beyond the edge, or it ends there. Tags 0 to 3 are sides of the cell."""
NO, MAYBE, YES = 0, 1, 2
NO_MORE, WHOLE_FLOOR = -1, -2


@helper
def ground_at(faces: Records, fragments: Records, floor: Record, x: float, y: float) -> float:
    """The floor's height at a point of its cell. Where the cell holds a step, this is its upper side."""
    if floor.top_low == floor.high:
        return float(floor.high)
    height, member = -np.inf, floor.top
    while member >= 0:
        fragment = fragments[member]
        height = max(height, min(max(height_on(faces[fragment.face], x, y), fragment.low), fragment.high))
        member = fragment.next
    return height


@helper
def _step_over(face: Record, floor: Record, climb: float) -> float:
    """The height over the floor up to which the face is no obstacle."""
    if face.kind == BARRED:
        return BARRED_FOOT
    if face.kind == BANK and max(face.z[0], face.z[1], face.z[2]) > floor.high + climb:
        return min(climb, BANK_FOOT)
    return climb


@helper
def intrudes(faces: Records, fragment: Record, floor: Record, climb: float, height: float) -> int:
    """Whether the fragment is in a body's way, as far as height ranges alone can tell."""
    if fragment.high <= floor.top_low or fragment.low >= floor.high + height:
        return NO
    face = faces[fragment.face]
    step = _step_over(face, floor, climb)
    if face.kind == CAP or (face.kind == WALKABLE and fragment.high <= floor.high):
        return NO
    if fragment.high <= min(floor.top_low + step, floor.high + TOUCH):
        return NO
    return YES if fragment.high > floor.high + step and fragment.low < floor.low + height else MAYBE


@helper
def first_ground(fragment: Record, floor: Record, climb: float) -> int:
    """A ceiling over uneven ground is held against each fragment of the floor in turn; all else, against it whole."""
    return int(floor.top) if floor.low < floor.high and fragment.low > floor.high + climb else WHOLE_FLOOR


@helper
def next_ground(fragments: Records, ground: int) -> int:
    return NO_MORE if ground == WHOLE_FLOOR else int(fragments[ground].next)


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
    """Writes the part of a fragment that is in the way of a body on some ground, with heights over that ground."""
    face = faces[fragment.face]
    load_triangle(face, out)
    for edge in range(3):
        out[edge, TAG] = OUTER_EDGE if face.open[edge] else INNER_EDGE
    count = clip_to_row(out, 3, floor.y - gauge.pad, floor.y + 1 + gauge.pad, spare, out)
    count = clip(out, count, 1.0, 0.0, 0.0, floor.x - gauge.pad, WEST, spare)
    count = clip(spare, count, -1.0, 0.0, 0.0, -(floor.x + 1 + gauge.pad), EAST, out)
    step = _step_over(face, floor, gauge.climb)
    if ground != WHOLE_FLOOR:
        count = _clip_over(faces[fragments[ground].face], out, count, spare)
    elif count > 0:
        if floor.high + TOUCH < fragment.high <= floor.high + step:
            step = max(step - _drop_beside(faces, start, fragments, face, floor, out, count, gauge), TOUCH)
        for point in range(count):
            out[point, 2] -= ground_at(faces, fragments, floor, out[point, 0], out[point, 1])
    count = clip(out, count, 0.0, 0.0, 1.0, step, OUTER_EDGE, spare)
    return clip(spare, count, 0.0, 0.0, -1.0, -gauge.height, OUTER_EDGE, out)


@helper
def _clip_over(ground: Record, polygon: Floats, count: int, spare: Floats) -> int:
    """Keeps what is over a face, with heights from it."""
    for edge in range(3):
        a, b = inward_normal(ground, edge)
        limit, tag = a * ground.x[edge] + b * ground.y[edge], OUTER_EDGE if ground.open[edge] else INNER_EDGE
        count = clip(polygon, count, a, b, 0.0, limit, tag, spare)
        for point in range(count):
            for axis in range(4):
                polygon[point, axis] = spare[point, axis]
    for point in range(count):
        polygon[point, 2] -= height_on(ground, polygon[point, 0], polygon[point, 1])
    return count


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
    length, top, drop = norm(out_x, out_y), ground_at(faces, fragments, floor, x, y), 0.0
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
        for index in range(start[int(y) * side + int(x)], start[int(y) * side + int(x) + 1]):
            face = fragments[index].face
            if faces[face].kind == WALKABLE and best_height < crossing(faces[face], x, y) <= floor.high + climb:
                best, best_height = face, height_on(faces[face], x, y)
    return best
