"""Whether a fragment stands in the way of a body on one floor, judged by their height ranges."""

import numpy as np

from navbake.baker.config import BANK_FOOT, BARRED_FOOT, FLAT, TOUCH
from navbake.baker.input.faces import BANK, BARRED, CAP, height_on
from navbake.jit import helper
from navbake.jit.records import Record, Records

NO, MAYBE, YES = 0, 1, 2
WHOLE_FLOOR = -1


@helper
def is_level(floor: Record) -> bool:
    return bool(floor.high - floor.low < FLAT)


@helper
def ground_at(faces: Records, fragments: Records, floor: Record, x: float, y: float) -> float:
    """The floor's height at a point of its cell. Where the cell holds a step, this is its upper side."""
    if floor.high - floor.top_low < FLAT:
        return float(floor.high)
    height = -np.inf
    for member in range(floor.top, floor.end):
        fragment = fragments[member]
        if fragment.high <= height:
            break
        height = max(height, min(max(height_on(faces[fragment.face], x, y), fragment.low), fragment.high))
    return height


@helper
def step_over(face: Record, floor: Record, climb: float) -> float:
    """The height over the floor up to which the face is no obstacle."""
    if face.kind == BARRED:
        return BARRED_FOOT
    if face.kind == BANK and max(face.z[0], face.z[1], face.z[2]) > floor.high + climb:
        return min(climb, BANK_FOOT)
    return climb


@helper
def intrudes(faces: Records, fragment: Record, floor: Record, climb: float, height: float) -> int:
    """Whether a fragment before the floor's own is in a body's way, as far as height ranges alone can tell."""
    if fragment.high <= floor.top_low or fragment.low >= floor.high + height:
        return NO
    face = faces[fragment.face]
    step = step_over(face, floor, climb)
    if face.kind == CAP or fragment.high <= min(floor.top_low + step, floor.high + TOUCH):
        return NO
    return YES if fragment.high > floor.high + step and fragment.low < floor.low + height else MAYBE


@helper
def is_all_in_the_way(fragment: Record, floor: Record, climb: float, height: float) -> bool:
    """Never over a stack of ledges, since the ground beside them may be a lower floor with room to spare."""
    stacked = floor.high - floor.low > climb / 2
    return bool(fragment.low > floor.high + climb and fragment.high < floor.low + height and not stacked)


@helper
def grounds(fragment: Record, floor: Record, climb: float, height: float) -> tuple[int, int]:
    """The range of grounds to hold a fragment against.

    A ceiling over uneven ground is held against each fragment of the floor in turn; all else, against it whole.
    """
    ceiling = fragment.low > floor.high + climb and not is_all_in_the_way(fragment, floor, climb, height)
    return (floor.top + 0, floor.end + 0) if ceiling and not is_level(floor) else (WHOLE_FLOOR, WHOLE_FLOOR + 1)
