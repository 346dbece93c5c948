"""The test of phase 2b for ground that is inside a solid."""

import numpy as np

from navbake.baker.input.faces import vertical_hit
from navbake.jit import helper
from navbake.jit.records import Record, Records


@helper
def enclosing_solid(faces: Records, raw_spans: Records, first: int, span: Record, above: float) -> int:
    """The innermost closed component round a span; -1 if there is none, or if it faces inwards and so is a room.

    It takes winding numbers along a ray that goes up from the height `above`, through the raw spans from `first` on.
    """
    nearest, inside = np.inf, -1
    for index in range(first, span.first_raw):
        face = faces[raw_spans[index].face]
        if raw_spans[index].high <= above or face.bottom > above:
            continue
        height = vertical_hit(face, span.x + 0.5, span.y + 0.5)
        if not above < height < nearest:
            continue
        exits = 0
        for other_index in range(first, span.first_raw):
            other = faces[raw_spans[other_index].face]
            if other.solid == face.solid and vertical_hit(other, span.x + 0.5, span.y + 0.5) > above:
                exits += other.facing
        if exits != 0:
            nearest, inside = height, face.solid if exits > 0 else -1
    return inside
