"""Phase 3d: erodes the spans that were carried across a crack which proved too wide. Lengths are in cells.

With a wide `max_gap`, the middle of such a crack can be further than the radius from both of its ledges.
"""

import numpy as np

from navbake.baker.boundaries.segment import end_xy
from navbake.baker.config import BakeConfig
from navbake.baker.heightfield.rasterize import Heightfield, cells_between
from navbake.baker.heightfield.spans import CLEAR, ERODED, CompactHeightfield
from navbake.baker.input.faces import vertical_hit
from navbake.geometry.vectors import orient2d, segment_distance
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records


@kernel
def erode_overhangs(ledges: Records, heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig) -> None:
    """Erodes each span that is on the open side of a ledge, near it, and has no ground at its centre."""
    spans, width, reach = compact.spans, config.width, config.crack_cells / 2 + 1.25
    for index in range(len(ledges) if config.crack_cells and reach > config.radius else 0):
        holder, start, end = spans[ledges[index].span], end_xy(ledges[index], 0), end_xy(ledges[index], 1)
        first_x, last_x = cells_between(holder.x, holder.x + 1, reach, width)
        first_y, last_y = cells_between(holder.y, holder.y + 1, reach, width)
        for y in range(first_y, last_y + 1):
            for other in range(compact.start[y * width + first_x], compact.start[y * width + last_x + 1]):
                span = spans[other]
                centre, is_same_floor = (span.x + 0.5, y + 0.5), abs(span.high - holder.high) < config.height / 2
                is_beyond = orient2d(start, end, centre) < 0 and segment_distance(centre, start, end) <= reach
                if span.state == CLEAR and is_same_floor and is_beyond and not _has_ground(heightfield, span):
                    span.state = ERODED


@helper
def _has_ground(heightfield: Heightfield, span: Record) -> bool:
    for index in range(span.first_raw, span.end_raw):
        if vertical_hit(heightfield.faces[heightfield.raw_spans[index].face], span.x + 0.5, span.y + 0.5) > -np.inf:
            return True
    return False
