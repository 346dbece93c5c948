"""The test of phase 2b for ground that is inside a solid."""

import numpy as np

from navbake.baker.input.faces import vertical_hit
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints


@helper
def enclosing_solid(faces: Records, raw_spans: Records, over: Ints, span: Record, above: float) -> int:
    """The innermost closed component round a span; -1 if there is none, or if it faces inwards and so is a room.

    It takes winding numbers along a ray that goes up from the height `above`, through the listed raw spans.
    """
    nearest, inside, outside = np.inf, -1, -1
    for slot in range(len(over) - 1, -1, -1):
        face = faces[raw_spans[over[slot]].face]
        if raw_spans[over[slot]].high <= above or face.bottom > above or face.solid == outside:
            continue
        height = vertical_hit(face, span.x + 0.5, span.y + 0.5)
        if not above < height <= nearest:
            continue
        exits = 0
        for other_slot in range(len(over)):
            other = faces[raw_spans[over[other_slot]].face]
            if other.solid == face.solid and vertical_hit(other, span.x + 0.5, span.y + 0.5) > above:
                exits += other.facing
        if exits == 0:
            outside = face.solid
        else:
            nearest, inside = height, face.solid if exits > 0 else -1
    return inside
