"""Decides where a band is worth a link: where neither walking nor a link that was kept is nearly as short."""

import math
from typing import NamedTuple

from navbake.geometry.vectors import Triple, closest_t, distance, distance3, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records
from navbake.polymesh.jumps.band import Band, band_of, lower_at, upper_at, width_of
from navbake.polymesh.jumps.candidates import STRAIGHT_OUT
from navbake.polymesh.jumps.limits import WALK_SLACK, WALK_STRETCH, JumpLimits
from navbake.polymesh.jumps.walks import Place, WalkScratch, walk_length
from navbake.polymesh.nearest import snap
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.support.arrays import Ints

_INSET = 1e-3
"""Of t. Samples keep off the ends of a band, where polygons meet."""
_BISECTIONS = 3


class Routes(NamedTuple):
    """The ways that there are so far."""

    mesh: QueryMesh
    stack: Ints
    walks: WalkScratch
    kept: Records
    """CANDIDATEs, cut to the parts that became links."""
    near: Ints
    """The rows of those that are near the candidate at hand. Its first entry is their count."""
    limits: JumpLimits


@helper
def list_near(routes: Routes, kept: int, candidate: Record) -> None:
    """Notes which of the first `kept` links could stand in for a candidate."""
    own, count = candidate.corners, 0
    reach = _allowance(candidate, routes.limits.vault_reach, max(routes.limits.drop, routes.limits.rise), routes.limits)
    west, east = min(own[0, 0], own[1, 0]) - reach, max(own[0, 0], own[1, 0]) + reach
    south, north = min(own[0, 1], own[1, 1]) - reach, max(own[0, 1], own[1, 1]) + reach
    low, high = min(own[0, 2], own[1, 2]) - routes.limits.height, max(own[0, 2], own[1, 2]) + routes.limits.height
    for index in range(kept):
        other = routes.kept[index].corners
        in_x = (min(other[0, 0], other[1, 0]) <= east) & (max(other[0, 0], other[1, 0]) >= west)
        in_y = (min(other[0, 1], other[1, 1]) <= north) & (max(other[0, 1], other[1, 1]) >= south)
        in_z = (min(other[0, 2], other[1, 2]) <= high) & (max(other[0, 2], other[1, 2]) >= low)
        routes.near[count + 1] = index
        count += in_x & in_y & in_z & (routes.kept[index].upward == candidate.upward)
    routes.near[0] = count


@helper
def is_needed(routes: Routes, candidate: Record, band: Band) -> bool:
    """Whether any sample of a part of a candidate has no other way that is nearly as short."""
    steps = _steps(band, routes.limits)
    for step in range(steps + 1):
        t = _sample(step, steps)
        if not _is_linked(routes, candidate, upper_at(band, t), lower_at(band, t)):
            if not _is_walked(routes, candidate, band, t):
                return True
    return False


@helper
def list_unwalked(routes: Routes, candidate: Record, band: Band, out: Records) -> int:
    """Writes the intervals of t where walking is not nearly as short, and returns their count."""
    steps, count, was_walked = _steps(band, routes.limits), 0, True
    for step in range(steps + 1):
        is_walked = _is_walked(routes, candidate, band, _sample(step, steps))
        if is_walked == was_walked or count == len(out):
            continue
        before, after = _sample(step - 1, steps), _sample(step, steps)
        for _ in range(_BISECTIONS if step else 0):
            middle = (before + after) / 2
            is_same = _is_walked(routes, candidate, band, middle) == was_walked
            before, after = (middle, after) if is_same else (before, middle)
        if is_walked:
            out[count].end, count = (before + after) / 2, count + 1
        else:
            out[count].start, out[count].end = (before + after) / 2 if step else 0.0, 1.0
        was_walked = is_walked
    return count + (not was_walked)


@helper
def _steps(band: Band, limits: JumpLimits) -> int:
    return math.ceil(width_of(band) / (2 * limits.unit) - 0.125)


@helper
def _sample(step: int, steps: int) -> float:
    return _INSET + (1 - 2 * _INSET) * step / steps if steps else 0.5


@helper
def _place(routes: Routes, polygon: int, point: Triple) -> Place:
    """`polygon` is -1 for a side that is not on the outline, and may cross many."""
    if polygon >= 0:
        return polygon, xy(point)
    reach, detail = 2 * routes.limits.bend, routes.mesh.detail
    triangle, _ = snap(detail, routes.stack, point, SnapExtents(0.0, reach, reach, reach, reach, reach))
    return detail.owner[triangle] if triangle >= 0 else -1, xy(point)


@helper
def _is_walked(routes: Routes, candidate: Record, band: Band, t: float) -> bool:
    upper, lower = upper_at(band, t), lower_at(band, t)
    limit = WALK_STRETCH * distance3(upper, lower) + WALK_SLACK * routes.limits.unit
    start, goal = _place(routes, candidate.upper, upper), _place(routes, candidate.lower, lower)
    return walk_length(routes.mesh, routes.walks, start, goal, limit) <= limit


@helper
def _allowance(candidate: Record, length: float, fall: float, limits: JumpLimits) -> float:
    """By how much the way over another link may be longer in plan. Less, for a first choice: it is the natural way."""
    if candidate.rank == STRAIGHT_OUT:
        return 2 * limits.unit + 0.4 * (length - 2 * limits.radius)
    return 3 * limits.unit + 0.6 * (length + fall)


@helper
def _is_linked(routes: Routes, candidate: Record, upper: Triple, lower: Triple) -> bool:
    length = distance(xy(upper), xy(lower))
    limit = length + _allowance(candidate, length, upper[2] - lower[2], routes.limits)
    for slot in range(routes.near[0]):
        link = routes.kept[routes.near[slot + 1]]
        band = band_of(link)
        t = closest_t(xy(upper), xy(band.upper_a), xy(band.upper_b))
        t = _INSET + (1 - 2 * _INSET) * (t + closest_t(xy(lower), xy(band.lower_a), xy(band.lower_b))) / 2
        first, last = upper_at(band, t), lower_at(band, t)
        left, after = limit - distance(xy(first), xy(last)), distance(xy(last), xy(lower))
        if distance(xy(upper), xy(first)) + after > left or abs(last[2] - lower[2]) > 2 * after + routes.limits.step:
            continue
        start, goal = _place(routes, candidate.upper, upper), _place(routes, link.upper, first)
        left -= walk_length(routes.mesh, routes.walks, start, goal, left - after)
        if left >= after:
            start, goal = _place(routes, link.lower, last), _place(routes, candidate.lower, lower)
            if walk_length(routes.mesh, routes.walks, start, goal, left) <= left:
                return True
    return False
