"""Phase 3b: finds the walls, as the outline in plan of all that is within a body's height. Lengths are in cells.

Risers are left out. Seen from the floor beside a staircase, a riser has raised ground on both sides. As a wall it would
narrow the stairs.
"""

import math

import numpy as np

from navbake.baker.boundaries.segment import add_segment
from navbake.baker.config import DX, DY, ROUNDING, TOUCH, BakeConfig
from navbake.baker.face_set import FaceSet, add_face
from navbake.baker.heightfield.headroom import NO, ground_at, ground_range, intrudes
from navbake.baker.heightfield.intrusion import INNER_EDGE, OUTER_EDGE, intrusion
from navbake.baker.heightfield.overhead import PROGRESS, Overhead, list_overhead
from navbake.baker.heightfield.rasterize import Heightfield, walkable_under
from navbake.baker.heightfield.spans import BLOCKED_BORDER, CLEAR, CompactHeightfield, span_beside
from navbake.baker.input.faces import WALL, corner_of, plane_height
from navbake.geometry.clip import CLIPPED_CORNERS, VERTEX, clip_line_to_slab
from navbake.geometry.intervals import INTERVAL, UNLABELLED, set_interval, subtract
from navbake.geometry.vectors import Pair, Triple, cross, dot, lerp, minus, norm, position, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints


@kernel
def find_walls(heightfield: Heightfield, compact: CompactHeightfield, config: BakeConfig, out: Records) -> int:
    """Writes the outer edges of each intrusion on a BLOCKED_BORDER span, but for risers. Returns their number."""
    faces, spare, polygon = heightfield.faces, np.empty(CLIPPED_CORNERS, VERTEX), np.empty(CLIPPED_CORNERS, VERTEX)
    raised = FaceSet(np.empty(len(faces), np.int32), np.full(len(faces), -1, np.int32))
    overhead = Overhead(np.empty(len(faces), np.int32), np.zeros(1, PROGRESS))
    intervals, ceilings, count = np.empty(6 * len(faces) + 4, INTERVAL), np.empty(4, np.float64), 0
    for slot in range(len(compact.at_edge)):
        index = compact.at_edge[slot]
        span = compact.spans[index]
        if span.state != BLOCKED_BORDER:
            continue
        covered_from = span.high + config.climb + 3 * config.roughness if config.roughness else np.inf
        treads = -1
        ceilings[0] = ceilings[1] = ceilings[2] = ceilings[3] = np.nan
        for over in range(list_overhead(heightfield, span, config, overhead)):
            raw = heightfield.raw_spans[overhead.members[over]]
            if intrudes(faces, raw, span, config.climb, config.height) == NO:
                continue
            # On rough ground, the one face that stands for the obstacles of a cell also covers the ground above it.
            if raw.low > covered_from and faces[raw.face].kind != WALL:
                continue
            # Ground counts as raised if it is beyond the climb from the span, or within the climb of the face.
            lowest = span.high + min(max(raw.high - config.climb - span.high, TOUCH), config.climb)
            for ground in range(*ground_range(raw, span, config.climb, config.height)):
                corners = intrusion(heightfield, raw, span, ground, config, spare, polygon)
                for corner in range(corners):
                    if not _is_outer(polygon[corner].tag, raw.low, compact, span, ceilings):
                        continue
                    treads = _list_raised(heightfield, span, config, raised, index) if treads < 0 else treads
                    a, b = position(polygon[corner]), position(polygon[corner + 1 if corner + 1 < corners else 0])
                    parts = _wall_intervals(a, b, faces, raised.members[:treads], lowest, config.tread_gap, intervals)
                    for part in range(parts):
                        start = _on_ground(heightfield, span, lerp(a, b, intervals[part].start))
                        end = _on_ground(heightfield, span, lerp(a, b, intervals[part].end))
                        count = add_segment(out, count, index, start, end)
    return count


@helper
def _on_ground(heightfield: Heightfield, span: Record, point: Pair) -> Triple:
    return point[0], point[1], ground_at(heightfield, span, point[0], point[1])


@helper
def _is_outer(tag: int, underside: float, compact: CompactHeightfield, span: Record, ceilings: Floats) -> bool:
    """Whether an edge bounds the intrusion. A side of the cell does, if the same ceiling is high enough beyond it.

    `ceilings` keeps how high that is, for each side of this span; NaN until it is known.
    """
    if tag == OUTER_EDGE or tag == INNER_EDGE:
        return tag == OUTER_EDGE
    if math.isnan(ceilings[tag]):
        spans, beside = compact.spans, span_beside(compact, span, DX[tag], DY[tag])
        ceilings[tag] = spans[beside].high + compact.climb if beside >= 0 and spans[beside].state == CLEAR else np.inf
    return bool(underside > ceilings[tag])


@helper
def _list_raised(heightfield: Heightfield, span: Record, config: BakeConfig, raised: FaceSet, visit: int) -> int:
    """Lists the walkable faces that are over a span but too low to pass under; if any, also those `tread_gap` away."""
    reach = 1 if config.tread_gap < 1.5 else 2
    stride = max(1, round(config.tread_gap / reach))
    count = _add_raised(heightfield, span, (span.x + 0, span.y + 0), config, raised, visit, 0)
    for dy in range(-reach, reach + 1 if count else -reach):
        for dx in range(-reach, reach + 1):
            x, y = span.x + stride * dx, span.y + stride * dy
            if (dx != 0 or dy != 0) and min(x, y) >= 0 and max(x, y) < config.width:
                count = _add_raised(heightfield, span, (x, y), config, raised, visit, count)
    return count


@helper
def _add_raised(
    heightfield: Heightfield,
    span: Record,
    cell: tuple[int, int],
    config: BakeConfig,
    raised: FaceSet,
    visit: int,
    count: int,
) -> int:
    # The faces that stand for rough obstacles are at most two steps up.
    highest = span.high + (min(config.height, 3 * config.climb) if config.roughness else config.height)
    for index in range(*walkable_under(heightfield, cell[1] * config.width + cell[0], highest)):
        raw = heightfield.raw_spans[index]
        if raw.high <= span.high:
            break
        if raw.high < highest:
            count = add_face(raised, count, raw.face, visit)
    return count


@helper
def _wall_intervals(a: Pair, b: Pair, faces: Records, raised: Ints, lowest: float, max_gap: float, out: Records) -> int:
    """Writes the intervals of t where edge ab lacks ground above `lowest` on one side. Returns their number."""
    length = norm(minus(b, a))
    set_interval(out[0], 0.0, 1.0, UNLABELLED)
    if len(raised) == 0 or length == 0:
        return 1
    count = _uncovered(a, b, faces, raised, lowest, 4 * TOUCH / length, max_gap / length, out)
    if count == 1 and out[0].end - out[0].start == 1:
        return 1
    return count + _uncovered(a, b, faces, raised, lowest, -4 * TOUCH / length, -max_gap / length, out[count:])


@helper
def _uncovered(
    a: Pair, b: Pair, faces: Records, raised: Ints, lowest: float, near: float, far: float, out: Records
) -> int:
    """Writes the intervals of t with no raised face from `near` to `far` on the left of edge ab, in edge lengths."""
    set_interval(out[0], 0.0, 1.0, UNLABELLED)
    count, (dx, dy), low, high = 1, minus(b, a), min(near, far), max(near, far)
    scaled = dx / (dx * dx + dy * dy), dy / (dx * dx + dy * dy)
    for index in range(len(raised)):
        face = faces[raised[index]]
        if plane_height(face, a[0] + dx / 2, a[1] + dy / 2) <= lowest:
            continue
        corners = _in_lengths(a, scaled, face, 0), _in_lengths(a, scaled, face, 1), _in_lengths(a, scaled, face, 2)
        (x0, y0), (x1, y1), (x2, y2) = corners
        is_beside = (max(y0, y1, y2) >= low) & (min(y0, y1, y2) <= high)
        is_abreast = (max(x0, x1, x2) > -ROUNDING) & (min(x0, x1, x2) < 1 + ROUNDING)
        if not (is_beside & is_abreast):
            continue
        start, end, before = np.inf, -np.inf, corners[2]
        for here in corners:
            first, last = clip_line_to_slab(0.0, 1.0, before[1], here[1] - before[1], low, high)
            if first <= last:
                first, last = lerp(before, here, first)[0], lerp(before, here, last)[0]
                start, end = min(start, first, last), max(end, first, last)
            before = here
        count = subtract(out, count, start - ROUNDING, end + ROUNDING, UNLABELLED)
        if count == 0:
            break
    return count


@helper
def _in_lengths(origin: Pair, scaled: Pair, face: Record, corner: int) -> Pair:
    """How far a corner is along an edge and to the left of it, in edge lengths. `scaled` is its inverse vector."""
    offset = minus(xy(corner_of(face, corner)), origin)
    return dot(scaled, offset), cross(scaled, offset)
