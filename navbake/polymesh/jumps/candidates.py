"""Proposes bands from the outline to the ground that is level with it or lower, and within the limits.

Every move has an upper end on the outline, so a climb is proposed as a drop turned round. The first choice leads
straight out, to the facing outline or to the ground under the ledge. The others are for where that is blocked or
finds nothing: farther out, square to the other outline, or between the nearest points of the two.
"""

import math
from typing import NamedTuple

from navbake.geometry.bvh import Aabb, Bvh, next_overlap
from navbake.geometry.hashing import mix
from navbake.geometry.line_profile import PlanLine, add_piece
from navbake.geometry.vectors import Pair, clip_interval, closest_t, cross, distance, dot, lerp3, minus, norm, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.polymesh.jumps.band import Band, fall_at, length_at, part_of, set_band, width_of
from navbake.polymesh.jumps.ground_lines import SLIVER, add_runs, ends_of
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.jumps.sweep import Blockers, Leg, frame_of, head_over, shifted, sweep_leg, whole
from navbake.polymesh.query_mesh import DetailMesh
from navbake.support.arrays import Ints, Longs

CANDIDATE = layout(
    corners="(4,3)f8",
    bend="f8",
    order="i8",  # The best has the least. It depends only on the corners, which also break ties.
    upper="i4",  # The polygon of each side, or -1 if it is not on the outline.
    lower="i4",
    rank="i4",
    upward="i4",
)
STRAIGHT_OUT, FARTHER_OUT, SQUARE_TO_LOWER, NEAREST_POINTS = range(4)
"""The ranks."""
_FACING = math.cos(math.radians(65))
"""A band meets the outline at no more than this angle from its normal."""
_DROP_LINES = 5


class Outline(NamedTuple):
    runs: Records
    tree: Bvh


class ProposalScratch(NamedTuple):
    triangles: Ints
    pieces: Records
    runs: Records
    """These three have a row for each detail triangle, and one more."""
    clear: Records


class _Pairing(NamedTuple):
    upper: int
    lower: int
    bend: float
    rank: int


@kernel
def propose(
    detail: DetailMesh,
    outline: Outline,
    rows: Longs,
    blockers: Blockers,
    limits: JumpLimits,
    scratch: ProposalScratch,
    out: Records,
) -> int:
    """Writes the CANDIDATEs that have their upper side on these runs. For `records.collect`."""
    count = 0
    for own in rows:
        run = outline.runs[own]
        if _is_walled_in(blockers, run, limits, scratch.clear):
            continue
        box = _box_in_reach(run, limits)
        index = next_overlap(outline.tree, 0, box)
        while index < len(outline.tree):
            count = _propose_across(run, outline.runs[outline.tree[index].item], limits, out, count)
            index = next_overlap(outline.tree, index + 1, box)
        count = _propose_below(detail, run, limits, scratch, out, count)
    return count


@helper
def _outward(run: Record) -> Pair:
    x, y = run.b[1] - run.a[1], run.a[0] - run.b[0]
    return x / norm((x, y)), y / norm((x, y))


@helper
def _is_walled_in(blockers: Blockers, run: Record, limits: JumpLimits, clear: Records) -> bool:
    """Whether a wall that is too high to climb stops the body as soon as it leaves a run."""
    (a, b), (x, y), by = ends_of(run), _outward(run), limits.unit / 2
    frame = frame_of(Band(a, b, (a[0] + by * x, a[1] + by * y, a[2]), (b[0] + by * x, b[1] + by * y, b[2])))
    bottom = shifted(frame.upper_z, max(limits.rise, limits.step))
    leg = Leg(frame.lower_v, frame.lower_v, bottom, head_over(frame.upper_z, limits.height, limits), limits.body)
    return sweep_leg(blockers, frame, leg, clear, whole(clear)) == 0


@helper
def _box_in_reach(run: Record, limits: JumpLimits) -> Aabb:
    ((ax, ay, az), (bx, by, bz)), reach = ends_of(run), limits.vault_reach
    low, high = min(az, bz) - max(limits.drop, limits.rise), max(az, bz) + limits.level
    return min(ax, bx) - reach, min(ay, by) - reach, low, max(ax, bx) + reach, max(ay, by) + reach, high


@helper
def _propose_across(upper: Record, lower: Record, limits: JumpLimits, out: Records, count: int) -> int:
    """The bands between two runs of the outline."""
    (a, b), (c, d), outward, (x, y) = ends_of(upper), ends_of(lower), _outward(upper), _outward(lower)
    beyond = max(dot(outward, minus(xy(c), xy(a))), dot(outward, minus(xy(d), xy(a))))
    before = max(dot((x, y), minus(xy(a), xy(c))), dot((x, y), minus(xy(b), xy(c))))
    if min(beyond, before) < limits.unit / 4:
        return count
    bend, first = max(upper.bend, lower.bend), count
    if -dot(outward, (x, y)) >= _FACING:
        pairing = _Pairing(upper.polygon, lower.polygon, bend, STRAIGHT_OUT)
        count = _add_facing(Band(a, b, d, c), outward, pairing, limits, out, count)
        if -dot(outward, (x, y)) < 0.99:
            pairing = _Pairing(upper.polygon, lower.polygon, bend, SQUARE_TO_LOWER)
            count = _add_facing(Band(a, b, d, c), (-x, -y), pairing, limits, out, count)
    if count > first:
        return count
    band = _nearest_points(Band(a, b, c, d))
    step = minus(xy(band.lower_a), xy(band.upper_a))
    if min(dot(step, outward), -dot(step, (x, y))) < norm(step) / 4:
        return count
    return _add(band, _Pairing(upper.polygon, lower.polygon, bend, NEAREST_POINTS), limits, out, count)


@helper
def _add_facing(sides: Band, ahead: Pair, pairing: _Pairing, limits: JumpLimits, out: Records, count: int) -> int:
    """Adds the parts of two segments that face each other in a direction. Both run to its left."""
    a, b, c, d = sides
    end, first, last = (
        cross(ahead, minus(xy(b), xy(a))),
        cross(ahead, minus(xy(c), xy(a))),
        cross(ahead, minus(xy(d), xy(a))),
    )
    low, high = max(first, 0.0), min(last, end)
    if high - low < SLIVER * limits.unit:
        return count
    near, far = (low - first) / (last - first), (high - first) / (last - first)
    band = Band(lerp3(a, b, low / end), lerp3(a, b, high / end), lerp3(c, d, near), lerp3(c, d, far))
    at_a, at_b = (
        dot(ahead, minus(xy(band.lower_a), xy(band.upper_a))),
        dot(ahead, minus(xy(band.lower_b), xy(band.upper_b))),
    )
    low, high = clip_interval(0.0, 1.0, at_a - limits.unit / 4, at_b - limits.unit / 4)
    return _add(part_of(band, low, high), pairing, limits, out, count) if low < high else count


@helper
def _nearest_points(sides: Band) -> Band:
    a, b, c, d = sides
    upper, lower = a, lerp3(c, d, closest_t(xy(a), xy(c), xy(d)))
    for p, q in (
        (b, lerp3(c, d, closest_t(xy(b), xy(c), xy(d)))),
        (lerp3(a, b, closest_t(xy(c), xy(a), xy(b))), c),
        (lerp3(a, b, closest_t(xy(d), xy(a), xy(b))), d),
    ):
        if distance(xy(p), xy(q)) < distance(xy(upper), xy(lower)):
            upper, lower = p, q
    return Band(upper, upper, lower, lower)


@helper
def _propose_below(
    detail: DetailMesh, run: Record, limits: JumpLimits, scratch: ProposalScratch, out: Records, count: int
) -> int:
    """The bands to lower ground under lines along a run. On the first, the body just clears the ledge."""
    (a, b), (x, y) = ends_of(run), _outward(run)
    nearest, length = min(2 * limits.radius + 0.07 * limits.unit, limits.reach), distance(xy(a), xy(b))
    farthest = (limits.vault_reach if limits.rise > limits.level else limits.reach) - SLIVER * limits.unit
    found = _gather_below(detail, run, (nearest, farthest), limits, scratch.triangles)
    for number in range(_DROP_LINES if found else 0):
        by = nearest + (farthest - nearest) * (number / (_DROP_LINES - 1)) ** 1.5
        line, pieces = PlanLine((a[0] + by * x, a[1] + by * y), (-y, x), length), 0
        for slot in range(found):
            pieces = add_piece(detail.triangles, scratch.triangles[slot], line, scratch.pieces, pieces)
        for index in range(add_runs(scratch.pieces, pieces, line, limits, -1, scratch.runs, 0)):
            (c, d), bend = ends_of(scratch.runs[index]), max(run.bend, scratch.runs[index].bend)
            band = Band(lerp3(a, b, closest_t(xy(c), xy(a), xy(b))), lerp3(a, b, closest_t(xy(d), xy(a), xy(b))), c, d)
            low, high = clip_interval(0.0, 1.0, fall_at(band, 0.0) - limits.climb, fall_at(band, 1.0) - limits.climb)
            if low < high:
                pairing = _Pairing(run.polygon, -1, bend, FARTHER_OUT if number else STRAIGHT_OUT)
                count = _add(part_of(band, low, high), pairing, limits, out, count)
    return count


@helper
def _gather_below(detail: DetailMesh, run: Record, distances: Pair, limits: JumpLimits, triangles: Ints) -> int:
    """Lists the triangles that may be under the strip between two distances from a run."""
    ((ax, ay, az), (bx, by, bz)), (x, y), (near, far) = ends_of(run), _outward(run), distances
    west, east = min(ax, bx) + min(near * x, far * x), max(ax, bx) + max(near * x, far * x)
    south, north = min(ay, by) + min(near * y, far * y), max(ay, by) + max(near * y, far * y)
    box = west, south, min(az, bz) - max(limits.drop, limits.rise), east, north, max(az, bz) - limits.climb
    count, index = 0, next_overlap(detail.tree, 0, box)
    while index < len(detail.tree):
        triangles[count], count = detail.tree[index].item, count + 1
        index = next_overlap(detail.tree, index + 1, box)
    return count


@helper
def _add(band: Band, pairing: _Pairing, limits: JumpLimits, out: Records, count: int) -> int:
    """Adds the part of a band that is within the limits downward, and the part that is upward."""
    at_a, at_b, fall_a, fall_b = length_at(band, 0.0), length_at(band, 1.0), fall_at(band, 0.0), fall_at(band, 1.0)
    shortest = max(1.9 * limits.radius, limits.unit / 4)
    first, last = clip_interval(0.0, 1.0, at_a - shortest, at_b - shortest)
    first, last = clip_interval(first, last, limits.vault_reach - at_a, limits.vault_reach - at_b)
    for upward in range(2):
        least = limits.level if upward else -limits.level
        most = (limits.rise if upward else limits.drop) - 2 * pairing.bend
        low, high = clip_interval(first, last, fall_a - least, fall_b - least)
        low, high = clip_interval(low, high, most - fall_a, most - fall_b)
        if low < high and (pairing.rank == NEAREST_POINTS or (high - low) * width_of(band) > SLIVER * limits.unit):
            found, count, part = out[min(count, len(out) - 1)], count + 1, part_of(band, low, high)
            set_band(found.corners, part)
            found.upper, found.lower, found.bend, found.rank = pairing
            found.upward, found.order = upward, _order(part, pairing.rank, limits) + upward
    return count


@helper
def _order(band: Band, rank: int, limits: JumpLimits) -> int:
    """By rank, and then the short and wide first."""
    merit = (length_at(band, 0.5) - min(width_of(band) / 4, 8 * limits.unit)) / limits.unit
    tie = 0
    for point in band:
        for value in point:
            tie = mix(tie, int(value / (SLIVER * limits.unit)))
    return (rank << 60) + (min(int((merit + 8) * 256), (1 << 20) - 1) << 40) + (tie & ((1 << 40) - 2))
