"""Phase 1d: finds the steep faces that are steps, and lays walkable faces on them. Lengths are in cells.

A steep face is a step where its fall line reaches walkable ground both ways, within the climb and over a run of up to
the radius. The line is followed across faces, so a cliff stays a cliff however finely it is cut.
"""

import math
from typing import NamedTuple

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig
from navbake.baker.input.faces import (
    FACE,
    STEEP,
    WALKABLE,
    WALL,
    box_of,
    corner_of,
    load_face,
    on_plane,
    set_face,
    vertical_hit,
    xy_area,
)
from navbake.geometry.bvh import Aabb, Bvh, build_bvh, next_overlap
from navbake.geometry.clip import CLIPPED_CORNERS, NO_TAG, VERTEX, clip_in_place, clip_segment_to_triangle
from navbake.geometry.vectors import Pair, advanced, dot, norm, position3, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, collect
from navbake.support.arrays import Floats, Ints

_MAX_PROBES = 512
"""Fall lines are a cell apart, and further only on a face that is wider than this."""
_PROBES = 8
"""Points at which the surface is looked for across a crack."""
_STEP, _CLIFF, _NEITHER = range(3)
"""What a fall line crosses. A cliff is too high or too long for a step."""


class _Surfaces(NamedTuple):
    """The faces near steep ones that face up. Item n of the tree is `faces[rows[n]]`."""

    faces: Records
    rows: Ints
    tree: Bvh


def find_steps(faces: Records, config: BakeConfig) -> Records:
    """Walkable copies of the parts of steep faces that are steps."""
    candidates, boxes = np.empty(len(faces), np.int32), np.empty((len(faces), 6))
    count = _list_candidates(faces, config, candidates, boxes)
    if not count:
        return faces[:0]
    near, rows = _tree(boxes[:count]), np.empty(len(faces), np.int32)
    surfaces = _Surfaces(faces, rows, _tree(boxes[: _list_surfaces(faces, near, rows, boxes)]))
    return collect(_find_steps, FACE, 2 * count, surfaces, candidates[:count], config)


def _tree(boxes: Floats) -> Bvh:
    return build_bvh(boxes, np.zeros(len(boxes), np.int32))


@helper
def _faces_up(face: Record) -> bool:
    return bool(face.kind == WALKABLE or face.kind == STEEP or (face.kind == WALL and face.facing > 0))


@helper
def _list(index: int, box: Aabb, rows: Ints, boxes: Floats, count: int) -> int:
    rows[count] = index
    for side in range(6):
        boxes[count, side] = box[side]
    return count + 1


@kernel
def _list_candidates(faces: Records, config: BakeConfig, rows: Ints, boxes: Floats) -> int:
    """Lists the steep faces that are low and short enough for a step, with the boxes of their reach. Counts them."""
    count, out, up = 0, 2 * config.max_step_run, config.climb
    for index in range(len(faces)):
        face = faces[index]
        gradient = norm((face.slope_x, face.slope_y)) if face.kind != WALKABLE and _faces_up(face) else np.inf
        # A step that is steeper still is so short that it is bridged as a crack.
        if gradient * config.max_gap / 2 < config.climb:
            first, last = _across(face, (-face.slope_y / gradient, face.slope_x / gradient))
            run = 2 * xy_area(face) / (last - first)
            if run <= config.max_step_run and run * gradient <= config.climb:
                west, south, low, east, north, high = box_of(face)
                reach = west - out, south - out, low - up, east + out, north + out, high + up
                count = _list(index, reach, rows, boxes, count)
    return count


@kernel
def _list_surfaces(faces: Records, near: Bvh, rows: Ints, boxes: Floats) -> int:
    """Lists the faces that face up and touch a box of the tree, with their own boxes. Counts them."""
    count = 0
    for index in range(len(faces)):
        if _faces_up(faces[index]) and next_overlap(near, 0, box_of(faces[index])) < len(near):
            count = _list(index, box_of(faces[index]), rows, boxes, count)
    return count


@helper
def _across(face: Record, direction: Pair) -> Pair:
    """The face's extent along a direction in plan."""
    a, b, c = (
        dot(direction, xy(corner_of(face, 0))),
        dot(direction, xy(corner_of(face, 1))),
        dot(direction, xy(corner_of(face, 2))),
    )
    return min(a, b, c), max(a, b, c)


@kernel
def _find_steps(surfaces: _Surfaces, candidates: Ints, config: BakeConfig, out: Records) -> int:
    """Cuts each face into strips along its fall line, and writes each run of strips that are steps, as faces."""
    polygon, spare, count = np.empty(CLIPPED_CORNERS, VERTEX), np.empty(CLIPPED_CORNERS, VERTEX), 0
    for index in range(len(candidates)):
        face = surfaces.faces[candidates[index]]
        gradient = norm((face.slope_x, face.slope_y))
        uphill = face.slope_x / gradient, face.slope_y / gradient
        a, b = -uphill[1], uphill[0]
        first, last = _across(face, (a, b))
        strips = min(math.ceil(last - first), _MAX_PROBES)
        width, run_start, before = (last - first) / strips, 0, _NEITHER
        for strip in range(strips + 1):
            at = first + (strip + 0.5) * width
            crossed = _crossed(surfaces, face, (a * at, b * at), uphill, config) if strip < strips else _NEITHER
            if crossed == _STEP:
                continue
            # Where a cliff tapers to a point, its tip is low, but it is no step.
            is_tip = (strip - run_start) * width < config.radius < last - first and _CLIFF in (before, crossed)
            if run_start < strip and not is_tip:
                load_face(face, polygon)
                low = first + run_start * width if run_start > 0 else -np.inf
                high = first + strip * width if strip < strips else np.inf
                corners = clip_in_place(polygon, 3, a, b, 0.0, low, NO_TAG, spare)
                corners = clip_in_place(polygon, corners, -a, -b, 0.0, -high, NO_TAG, spare)
                for corner in range(2, corners):
                    fan = position3(polygon[0]), position3(polygon[corner - 1]), position3(polygon[corner])
                    step = out[min(count, len(out) - 1)]
                    set_face(step, fan, config.min_normal_z, False)
                    step.kind, step.is_step, count = WALKABLE, True, count + abs(step.facing)
            run_start, before = strip + 1, crossed
    return count


@helper
def _chord(face: Record, point: Pair, direction: Pair) -> Pair:
    """The distances from a point at which a line enters and leaves a face."""
    a, b, c = xy(corner_of(face, 0)), xy(corner_of(face, 1)), xy(corner_of(face, 2))
    return clip_segment_to_triangle(-np.inf, np.inf, point, direction, a, b, c, 0.0)


@helper
def _crossed(surfaces: _Surfaces, face: Record, point: Pair, uphill: Pair, config: BakeConfig) -> int:
    """What the fall line through a point of the face crosses. A step that is as short as a crack is _NEITHER."""
    entering, leaving = _chord(face, point, uphill)
    middle = advanced(point, uphill, (entering + leaving) / 2)
    down, foot, low, high = _follow(surfaces, face, middle, (-uphill[0], -uphill[1]), config)
    if down == np.inf:
        return _CLIFF if high - low > config.climb else _NEITHER
    up, top, other_low, other_high = _follow(surfaces, face, middle, uphill, config)
    rise = max(high, other_high) - min(low, other_low)
    # A ridge, such as a sill with no flat top, has two sides.
    sides = 2 - abs(top - foot) / max(rise, TOUCH)
    if rise > config.climb or sides * config.max_step_run < up + down < np.inf:
        return _CLIFF
    return _STEP if config.max_gap / 2 < up + down < np.inf else _NEITHER


@helper
def _follow(
    surfaces: _Surfaces, face: Record, start: Pair, direction: Pair, config: BakeConfig
) -> tuple[float, float, float, float]:
    """Follows the surface from a point on a face to walkable ground that is deep enough to step on.

    Returns the distance to that ground, infinite if none is near; its height; and the range of heights on the way.
    """
    low = high = height = ground_height = on_plane(face, start)[2]
    at, ground_at = 0.0, np.inf
    hairline = config.max_gap if config.roughness else config.min_step_depth / 2  # The widest crack on the way.
    while min(at, ground_at) <= 2 * config.max_step_run and high - low <= config.climb:
        if face.kind != WALKABLE:
            ground_at = np.inf
        elif ground_at == np.inf:
            ground_at, ground_height = at, height
        if at <= ground_at:
            low, high = min(low, height), max(high, height)
        at = max(at, _chord(face, start, direction)[1])
        if at - ground_at >= config.min_step_depth:
            return ground_at, ground_height, low, high
        height = on_plane(face, advanced(start, direction, at))[2]
        if face.kind != WALKABLE:
            low, high = min(low, height), max(high, height)
        stride, ahead = hairline / _PROBES, advanced(start, direction, at + TOUCH)
        following, probe = _top_face(surfaces, ahead, (0.0, 0.0), 1, height, config)
        if following < 0:
            step, probes = (stride * direction[0], stride * direction[1]), math.ceil((hairline - TOUCH) / stride)
            following, probe = _top_face(surfaces, ahead, step, probes, height, config)
        if following < 0:
            break
        face, at = surfaces.faces[following], at + TOUCH + probe * stride
        height = on_plane(face, advanced(start, direction, at - TOUCH))[2]
    return np.inf, ground_height, low, high


@helper
def _top_face(
    surfaces: _Surfaces, start: Pair, step: Pair, probes: int, height: float, config: BakeConfig
) -> tuple[int, int]:
    """The highest face within the climb of a height, at the first of some points in a row that has one; or -1.

    Also returns the number of that point.
    """
    (x, y), (last_x, last_y) = start, advanced(start, step, probes - 1.0)
    low, high = height - config.climb, height + config.climb
    box = min(x, last_x), min(y, last_y), low, max(x, last_x), max(y, last_y), high
    best, best_probe, best_hit, leaf = -1, probes - 1, low, next_overlap(surfaces.tree, 0, box)
    while leaf < len(surfaces.tree):
        face = surfaces.rows[surfaces.tree[leaf].item]
        for probe in range(best_probe + 1):
            hit = vertical_hit(surfaces.faces[face], x + probe * step[0], y + probe * step[1])
            if (best_hit if probe == best_probe else low) < hit <= high:
                best, best_probe, best_hit = face, probe, hit
                break
        leaf = next_overlap(surfaces.tree, leaf + 1, box)
    return best, best_probe
