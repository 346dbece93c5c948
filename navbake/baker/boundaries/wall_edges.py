"""Phase 3b: finds the walls, as the outline in plan of all that is within a body's height. Lengths are in cells."""

import numpy as np

from navbake.baker.boundaries.risers import list_raised, wall_intervals
from navbake.baker.boundaries.segment import BoundarySegmentList, add_segment
from navbake.baker.config import DX, DY, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, clear_face_set, new_face_set
from navbake.baker.heightfield.headroom import NO, ground_at, ground_range, intrudes
from navbake.baker.heightfield.intrusion import INNER_EDGE, OUTER_EDGE, intrusion_xy
from navbake.baker.heightfield.rasterize import Heightfield, in_column
from navbake.baker.heightfield.spans import BLOCKED_BORDER, CLEAR, CompactHeightfield, span_beside
from navbake.geometry.clip import scratch_polygons
from navbake.geometry.intervals import INTERVAL
from navbake.geometry.vectors import Pair, Triple, lerp, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records


def find_walls(
    heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig, segments: BoundarySegmentList
) -> None:
    raised, intervals = new_face_set(heightfield.faces), np.empty(6 * len(heightfield.faces) + 4, INTERVAL)
    segments.extend(_find_walls, heightfield, compact, config, raised, *scratch_polygons(2), intervals)


@kernel
def _find_walls(
    heightfield: Heightfield,
    compact: CompactHeightfield,
    config: BakeConfig,
    raised: FaceSet,
    spare: Records,
    polygon: Records,
    intervals: Records,
    out: Records,
) -> int:
    """Writes the outer edges of each intrusion on a BLOCKED_BORDER span, but for risers. Returns their number."""
    (faces, raw_start, raw_spans), spans, count = heightfield, compact.spans, 0
    clear_face_set(raised)
    for index in range(len(spans)):
        span = spans[index]
        if span.state != BLOCKED_BORDER:
            continue
        treads = raised.members[: list_raised(heightfield, span, config, raised, index)]
        for raw_index in range(in_column(raw_start, span.y * config.width + span.x)[0], span.first_raw):
            raw = raw_spans[raw_index]
            if intrudes(faces, raw, span, config.climb, config.height) == NO:
                continue
            # Ground counts as raised if it is beyond the climb from the span, or within the climb of the obstacle.
            lowest = span.high + min(max(raw.high - config.climb - span.high, TOUCH), config.climb)
            for ground in range(*ground_range(raw, span, config.climb, config.height)):
                corners = intrusion_xy(heightfield, raw, span, ground, config, spare, polygon)
                for corner in range(corners):
                    if not _is_outer(polygon[corner].tag, raw.low, compact, span):
                        continue
                    a, b = position(polygon[corner]), position(polygon[corner + 1 if corner + 1 < corners else 0])
                    for part in range(wall_intervals(a, b, faces, treads, lowest, config.max_gap, intervals)):
                        start = _on_ground(heightfield, span, lerp(a, b, intervals[part].start))
                        end = _on_ground(heightfield, span, lerp(a, b, intervals[part].end))
                        count = add_segment(out, count, index, start, end)
    return count


@helper
def _on_ground(heightfield: Heightfield, span: Record, point: Pair) -> Triple:
    return point[0], point[1], ground_at(heightfield, span, point[0], point[1])


@helper
def _is_outer(tag: int, underside: float, compact: CompactHeightfield, span: Record) -> bool:
    """Whether an edge bounds the obstacle. A side of the cell does, if the same ceiling is high enough beyond it."""
    if tag == OUTER_EDGE or tag == INNER_EDGE:
        return tag == OUTER_EDGE
    spans, beside = compact.spans, span_beside(compact, span, DX[tag], DY[tag])
    return bool(beside >= 0 and spans[beside].state == CLEAR and underside > spans[beside].high + compact.climb)
