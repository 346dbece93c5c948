"""Phase 7b: tells walls from ledges, by what the heightfield holds a radius beyond each edge. Lengths are in cells."""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import LATTICE, TOUCH, BakeConfig
from navbake.baker.heightfield.rasterize import Heightfield, in_column, is_tall, unwalkable_over, walkable_under
from navbake.baker.input.faces import STEEP, UNWALKABLE
from navbake.geometry.hertel_mehlhorn import ConvexPolygons
from navbake.geometry.line_profile import PIECE, PlanLine, add_piece, line_left_of, point_on
from navbake.geometry.vectors import Pair, Triple, clamp01, dot, set_row
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect
from navbake.polymesh.outline import OUTLINE_PART
from navbake.support.arrays import Flags, Floats, Ints

_LEAP = 3
"""Between samples along an edge, until two differ."""
_STRIDE = 0.6
"""Between samples outward."""


class _OutlineProbe(NamedTuple):
    """What `_meets_wall` reads, and the links that let it skip the floors above."""

    heightfield: Heightfield
    config: BakeConfig
    lower: Ints
    """For each unwalkable raw span of a tall column, the last one before it that reaches lower."""
    is_linked: Flags
    """The columns for which that is known."""


def find_outline_parts(
    polygons: ConvexPolygons, detail_start: Ints, detail: Floats, heightfield: Heightfield, config: BakeConfig
) -> Records:
    """The OUTLINE_PARTs of every edge that is neither a portal nor a seam. An edge is cut to the nearest cell."""
    return collect(
        _find_parts, OUTLINE_PART, len(polygons.corners), polygons, detail_start, detail, heightfield, config
    )


@kernel
def _find_parts(
    polygons: ConvexPolygons,
    detail_start: Ints,
    detail: Floats,
    heightfield: Heightfield,
    config: BakeConfig,
    out: Records,
) -> int:
    pieces, count = np.empty(len(detail), PIECE), 0
    lower, is_linked = np.empty(len(heightfield.raw_spans), np.int32), np.zeros(config.width**2, np.bool_)
    probe = _OutlineProbe(heightfield, config, lower, is_linked)
    for polygon in range(len(polygons.start) - 1):
        first, end = polygons.start[polygon], polygons.start[polygon + 1]
        for corner in range(first, end):
            here, there = polygons.corners[corner], polygons.corners[corner + 1 if corner + 1 < end else first]
            if here.twin >= 0 or here.seam:
                continue
            start, along = (
                (here.x / LATTICE, here.y / LATTICE),
                ((there.x - here.x) / LATTICE, (there.y - here.y) / LATTICE),
            )
            inside, found = line_left_of(start, along, TOUCH), 0
            for triangle in range(detail_start[polygon], detail_start[polygon + 1]):
                found = add_piece(detail, triangle, inside, pieces, found)
            if found:
                count = _add_parts(line_left_of(start, along, 0.0), pieces, found, probe, out, count)
    return count


@helper
def _add_parts(line: PlanLine, pieces: Records, found: int, probe: _OutlineProbe, out: Records, count: int) -> int:
    """The heights of the parts are those of the straight line between the edge's ends."""
    steps, outward = math.ceil(line.length), (line.direction[1], -line.direction[0])
    first_z, rise = pieces[0].start_z, pieces[found - 1].end_z - pieces[0].start_z
    step, start, stride = 0, 0.0, _LEAP
    is_wall = _meets_wall(probe, _ground_at(line, pieces, found, 0.5 / steps), outward)
    while step < steps:
        ahead = min(step + stride, steps - 1) if step < steps - 1 else steps
        point = _ground_at(line, pieces, found, (ahead + 0.5) / steps)
        if ahead < steps and _meets_wall(probe, point, outward) == is_wall:
            step = ahead
        elif ahead > step + 1:
            stride = 1
        else:
            part, count, end = out[min(count, len(out) - 1)], count + 1, ahead / steps
            set_row(part.ends, 0, point_on(line, start * line.length, first_z + start * rise))
            set_row(part.ends, 1, point_on(line, end * line.length, first_z + end * rise))
            part.is_wall = is_wall
            step, start, stride, is_wall = ahead, end, _LEAP, not is_wall
    return count


@helper
def _ground_at(line: PlanLine, pieces: Records, found: int, t: float) -> Triple:
    at, index = t * line.length, 0
    while index < found - 1 and pieces[index].end < at:
        index += 1
    piece = pieces[index]
    share = clamp01((at - piece.start) / (piece.end - piece.start))
    return point_on(line, at, piece.start_z + share * (piece.end_z - piece.start_z))


@helper
def _meets_wall(probe: _OutlineProbe, point: Triple, outward: Pair) -> bool:
    """Follows the ground outward. A wall is what would be walked into: also a low ceiling, or a steep slope up."""
    heightfield, config = probe.heightfield, probe.config
    ground, reach = point[2], 1.07 * config.radius + config.roughness + (0.5 if config.radius >= 1.5 else 1.5)
    steps = math.ceil(reach / _STRIDE)
    for step in range(1, steps + 1):
        x, y = point[0] + step / steps * reach * outward[0], point[1] + step / steps * reach * outward[1]
        column, highest = int(y) * config.width + int(x), -math.inf
        (first, end), tall = unwalkable_over(heightfield, column, ground - TOUCH), is_tall(heightfield.start, column)
        if tall and not probe.is_linked[column]:
            _link_to_lower(probe, column)
        while end > first:
            raw = heightfield.raw_spans[end - 1]
            is_near = raw.low < ground + config.height
            is_beside = is_near & (raw.high > ground - TOUCH)
            if is_beside and _bars(heightfield.faces[raw.face], raw.high - ground, outward, config):
                return True
            end = probe.lower[end - 1] + 1 if tall and not is_near else end - 1
        walkable, end = walkable_under(heightfield, column, ground + config.height)
        for index in range(walkable, end):
            raw = heightfield.raw_spans[index]
            if raw.high < ground - config.climb:
                break
            if raw.low <= ground + config.climb:
                highest = max(highest, raw.high)
            elif raw.low < ground + config.height:
                return True
        ground = highest if highest > -math.inf else ground
    return False


@helper
def _link_to_lower(probe: _OutlineProbe, column: int) -> None:
    raw_spans, (first, end, _) = probe.heightfield.raw_spans, in_column(probe.heightfield.start, column)
    for index in range(first, end):
        lower = index - 1
        while lower >= first and raw_spans[lower].low >= raw_spans[index].low:
            lower = probe.lower[lower]
        probe.lower[index] = lower
    probe.is_linked[column] = True


@helper
def _bars(face: Record, top: float, outward: Pair, config: BakeConfig) -> bool:
    """Whether a face that is not walkable, and has its top this far over the ground, is a wall."""
    if face.kind == STEEP:
        return dot((face.slope_x, face.slope_y), outward) > 0
    return bool(face.kind == UNWALKABLE or top > config.climb)
