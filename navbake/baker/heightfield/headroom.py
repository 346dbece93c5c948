"""The quick headroom test of phase 2b: whether a raw span blocks a body on a span, from their height ranges alone."""

import numpy as np

from navbake.baker.config import FLAT, STEEP_STEP, TOUCH, UNWALKABLE_STEP
from navbake.baker.heightfield.rasterize import Heightfield
from navbake.baker.input.faces import CAP, STEEP, UNWALKABLE, plane_height
from navbake.jit import helper
from navbake.jit.records import Record, Records

NO, MAYBE, YES = 0, 1, 2
WHOLE_SPAN = -1


@helper
def is_level(span: Record) -> bool:
    return bool(span.high - span.low < FLAT)


@helper
def ground_at(heightfield: Heightfield, span: Record, x: float, y: float) -> float:
    """The height of a span at a point of its cell. Where the cell holds a step, this is its upper side."""
    if span.high - span.top_low < FLAT:
        return float(span.high)
    height = -np.inf
    for index in range(span.first_raw, span.end_raw):
        raw = heightfield.raw_spans[index]
        if raw.high <= height:
            break
        height = max(height, min(max(plane_height(heightfield.faces[raw.face], x, y), raw.low), raw.high))
    return height


@helper
def free_height(face: Record, span: Record, climb: float) -> float:
    """The height over a span up to which a face does not block: the climb, for most faces."""
    if face.kind == UNWALKABLE:
        return UNWALKABLE_STEP
    if face.kind == STEEP and max(face.z[0], face.z[1], face.z[2]) > span.high + climb:
        return min(climb, STEEP_STEP)
    return climb


@helper
def intrudes(faces: Records, raw: Record, span: Record, climb: float, height: float) -> int:
    """Whether a raw span that is not part of a span blocks a body on it: YES, NO, or MAYBE if that takes clipping."""
    if raw.high <= span.top_low or raw.low >= span.high + height:
        return NO
    face = faces[raw.face]
    step = free_height(face, span, climb)
    if face.kind == CAP or raw.high <= min(span.top_low + step, span.high + TOUCH):
        return NO
    return YES if raw.high > span.high + step and raw.low < span.low + height else MAYBE


@helper
def blocks_entirely(raw: Record, span: Record, climb: float, height: float) -> bool:
    """Whether all of a raw span is within the body's height. Never over stacked steps, whose lowest may be clear."""
    stacked = span.high - span.low > climb / 2
    return bool(raw.low > span.high + climb and raw.high < span.low + height and not stacked)


@helper
def ground_range(raw: Record, span: Record, climb: float, height: float) -> tuple[int, int]:
    """The range of the span's raw spans to measure a face from, or a range that holds only WHOLE_SPAN.

    A ceiling over uneven ground is tested against each of them in turn; anything else, against the span as a whole.
    """
    ceiling = raw.low > span.high + climb and not blocks_entirely(raw, span, climb, height)
    return (span.first_raw + 0, span.end_raw + 0) if ceiling and not is_level(span) else (WHOLE_SPAN, WHOLE_SPAN + 1)
