"""What stands in the way of a body on one floor of one column."""

import numpy as np

from navbake.arrays import Floats
from navbake.baker.faces import BANK, BARRED, CAP, WALKABLE, height_on
from navbake.baker.gauge import BANK_FOOT, BARRED_FOOT, Gauge
from navbake.geometry.clip import EAST, TAG, WEST, clip, clip_to_row, load_triangle
from navbake.jit import helper
from navbake.records import Record, Records

INNER_EDGE, OUTER_EDGE = -1, 4
"""Tags of an obstacle's edges: it carries on beyond the edge, or it ends there. Tags 0 to 3 are sides of the cell."""
NO, MAYBE, YES = 0, 1, 2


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
    if face.kind == CAP or fragment.high <= (floor.high if face.kind == WALKABLE else floor.top_low + step):
        return NO
    return YES if fragment.high > floor.high + step and fragment.low < floor.top_low + height else MAYBE


@helper
def intrusion(
    faces: Records, fragments: Records, face: Record, floor: Record, gauge: Gauge, spare: Floats, out: Floats
) -> int:
    """Writes the part of the face that is in a body's way in the floor's cell, with heights over the ground."""
    load_triangle(face, out)
    for edge in range(3):
        out[edge, TAG] = OUTER_EDGE if face.open[edge] else INNER_EDGE
    count = clip_to_row(out, 3, floor.y - gauge.pad, floor.y + 1 + gauge.pad, spare, out)
    count = clip(out, count, 1.0, 0.0, 0.0, floor.x - gauge.pad, WEST, spare)
    count = clip(spare, count, -1.0, 0.0, 0.0, -(floor.x + 1 + gauge.pad), EAST, out)
    for point in range(count):
        out[point, 2] -= ground_at(faces, fragments, floor, out[point, 0], out[point, 1])
    count = clip(out, count, 0.0, 0.0, 1.0, _step_over(face, floor, gauge.climb), OUTER_EDGE, spare)
    return clip(spare, count, 0.0, 0.0, -1.0, -gauge.height, OUTER_EDGE, out)
