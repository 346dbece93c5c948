"""Counts the ground of a tile that each solid holds, for the summary of a bake. Lengths are in cells."""

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.heightfield.spans import IN_SOLID, CompactHeightfield
from navbake.jit import kernel
from navbake.jit.records import Records, collect, layout
from navbake.support.arrays import Floats

CELLS_IN_SOLID = layout(solid="i8", cells="i8")
"""`solid` is a face of the tile."""


def count_in_solids(compact: CompactHeightfield, faces: int, box: Floats, config: BakeConfig) -> Records:
    """Of the spans that are in the tile and within the bounds."""
    return collect(_count, CELLS_IN_SOLID, 0, compact, faces, box, config)


@kernel
def _count(compact: CompactHeightfield, faces: int, box: Floats, config: BakeConfig, out: Records) -> int:
    """Tallies the spans by solid, and then writes the tallies that are not zero. Returns their number."""
    cells = np.zeros(faces, np.int32)
    for slot in range(len(compact.at_edge)):
        span = compact.spans[compact.at_edge[slot]]
        if span.state != IN_SOLID:
            continue
        is_counted = min(span.x, span.y) >= config.border and max(span.x, span.y) < config.width - config.border
        for axis, centre in enumerate((span.x + 0.5, span.y + 0.5, span.high)):
            is_counted = is_counted and box[0, axis] - TOUCH < centre < box[1, axis] + TOUCH
        cells[span.face] += is_counted
    count = 0
    for solid in range(len(cells)):
        if cells[solid] > 0:
            found = out[min(count, len(out) - 1)]
            found.solid, found.cells, count = solid, cells[solid], count + 1
    return count
