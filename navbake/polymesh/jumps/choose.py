"""Turns candidates into links, the best first. Each gives a link for every part that is clear and is needed."""

from typing import NamedTuple

from navbake.geometry.vectors import Triple, clip_interval
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.polymesh.jumps.band import Band, band_of, fall_at, length_at, part_of, set_band, width_of
from navbake.polymesh.jumps.detours import Routes, is_needed, list_near, list_unwalked
from navbake.polymesh.jumps.ground_lines import SLIVER
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.jumps.sweep import (
    Blockers,
    between_ends,
    frame_of,
    head_over,
    measure_wall,
    shifted,
    sweep_arc,
    sweep_leg,
    whole,
)
from navbake.polymesh.outline import CLIMB, DROP, JUMP
from navbake.support.arrays import Longs

_RAISES = 8


class ChoiceScratch(NamedTuple):
    """A set of intervals for each step that may cut a band."""

    passable: Records
    level: Records
    vaulted: Records
    unwalked: Records
    spare: Records


class _Chooser(NamedTuple):
    blockers: Blockers
    routes: Routes
    sets: ChoiceScratch
    out: Records


@kernel
def choose(
    candidates: Records, order: Longs, blockers: Blockers, routes: Routes, sets: ChoiceScratch, out: Records
) -> int:
    """Writes JUMP_LINKs, and returns their count. It stops early if `out` is full. `routes.kept` is as long as that."""
    chooser, count = _Chooser(blockers, routes, sets, out), 0
    for index in order:
        candidate = candidates[index]
        band = band_of(candidate)
        parts = _sorted(sets.passable, _sweep_overhead(blockers, candidate, routes.limits, sets.passable))
        if parts:
            list_near(routes, count, candidate)
        for slot in range(parts):
            part = part_of(band, sets.passable[slot].start, sets.passable[slot].end)
            if is_needed(routes, candidate, part):
                count = _add_clear_parts(chooser, candidate, part, count)
        if count == len(out):
            break
    return count


@helper
def _sorted(intervals: Records, count: int) -> int:
    """Sorts a set in place, so that nothing depends on the order of the triangles. Returns its count."""
    for index in range(1, count):
        start, end, slot = intervals[index].start, intervals[index].end, index
        while slot > 0 and intervals[slot - 1].start > start:
            intervals[slot].start, intervals[slot].end = intervals[slot - 1].start, intervals[slot - 1].end
            slot -= 1
        intervals[slot].start, intervals[slot].end = start, end
    return count


@helper
def _sweep_overhead(blockers: Blockers, candidate: Record, limits: JumpLimits, clear: Records) -> int:
    """Where nothing is both too high for the feet to get over, and too low for the head to pass under."""
    frame = frame_of(band_of(candidate))
    bottom = shifted(
        frame.lower_z if candidate.upward else frame.upper_z, max(limits.rise, limits.climb) + candidate.bend
    )
    leg = between_ends(frame, bottom, head_over(frame.upper_z, limits.height, limits), limits)
    return sweep_leg(blockers, frame, leg, clear, whole(clear))


@helper
def _add_clear_parts(chooser: _Chooser, candidate: Record, band: Band, count: int) -> int:
    """First level with the upper side, and where that is blocked, over what blocks it."""
    limits, clear = chooser.routes.limits, chooser.sets.level
    parts = _sorted(clear, sweep_arc(chooser.blockers, frame_of(band), (0.0, 0.0, 1.0), candidate.bend, limits, clear))
    first, last = clip_interval(0.0, 1.0, limits.reach - length_at(band, 0.0), limits.reach - length_at(band, 1.0))
    for slot in range(parts):
        low, high = max(clear[slot].start, first), min(clear[slot].end, last)
        if low < high:
            count = _add_needed_parts(chooser, candidate, part_of(band, low, high), 0.0, count)
    for slot in range(parts + 1):
        low, high = clear[slot - 1].end if slot else 0.0, clear[slot].start if slot < parts else 1.0
        if high - low == 1 or (high - low) * width_of(band) > SLIVER * limits.unit:
            count = _add_vaults(chooser, candidate, part_of(band, low, high), count)
    return count


@helper
def _add_vaults(chooser: _Chooser, candidate: Record, band: Band, count: int) -> int:
    limits, clear, frame = chooser.routes.limits, chooser.sets.vaulted, frame_of(band)
    room, top, wall = _room_to_rise(candidate, band, limits), 0.0, 0.0
    for _ in range(_RAISES if room > limits.climb else 0):
        head = head_over(frame.upper_z, top + limits.height, limits)
        leg = between_ends(frame, shifted(frame.upper_z, limits.climb), head, limits)
        highest, near, far = measure_wall(chooser.blockers, frame, leg, room)
        top, wall = max(top, highest), far - near
        if top < limits.height:
            break
    if top == 0:
        return count
    reach = limits.reach + wall
    first, last = clip_interval(0.0, 1.0, reach - length_at(band, 0.0), reach - length_at(band, 1.0))
    for slot in range(
        _sorted(clear, sweep_arc(chooser.blockers, frame, (top, 0.0, 1.0), candidate.bend, limits, clear))
    ):
        low, high = max(clear[slot].start, first), min(clear[slot].end, last)
        if low < high:
            count = _add_needed_parts(chooser, candidate, part_of(band, low, high), top, count)
    return count


@helper
def _room_to_rise(candidate: Record, band: Band, limits: JumpLimits) -> float:
    """How far the feet may go above the upper side."""
    climbed = max(fall_at(band, 0.0), fall_at(band, 1.0)) + 2 * candidate.bend if candidate.upward else 0.0
    return float(limits.rise - climbed)


@helper
def _add_needed_parts(chooser: _Chooser, candidate: Record, band: Band, top: float, count: int) -> int:
    routes, unwalked = chooser.routes, chooser.sets.unwalked
    if 0 < width_of(band) < SLIVER * routes.limits.unit:
        return count
    for slot in range(list_unwalked(routes, candidate, band, unwalked)):
        part = part_of(band, unwalked[slot].start, unwalked[slot].end)
        kind = _kind_of(candidate, part, top, routes.limits)
        if kind < 0 or count == len(chooser.out) or not is_needed(routes, candidate, part):
            continue
        link, kept, count = chooser.out[count], routes.kept[count], count + 1
        set_band(link.corners, part)
        set_band(kept.corners, part)
        kept.upper, kept.lower, kept.upward = candidate.upper, candidate.lower, candidate.upward
        link.bend, link.kind, link.upward = candidate.bend, kind, candidate.upward
        link.arc[0], link.arc[1], link.arc[2] = (
            _natural_arc(chooser, candidate, part, kind) if top == 0 else (top, 0.0, 1.0)
        )
    return count


@helper
def _kind_of(candidate: Record, band: Band, top: float, limits: JumpLimits) -> int:
    """-1 for a jump by a body that cannot jump."""
    void, fall = length_at(band, 0.5) - 2 * limits.radius, fall_at(band, 0.5)
    if top > 0:
        return CLIMB
    if fall > limits.climb and (void <= max(limits.unit, fall / 2) or limits.gap == 0):
        return CLIMB if candidate.upward else DROP
    return JUMP if limits.gap > 0 else -1


@helper
def _natural_arc(chooser: _Chooser, candidate: Record, band: Band, kind: int) -> Triple:
    """Parabolas if they are clear all along the band. Or else straight across and straight down, which is."""
    limits, clear = chooser.routes.limits, chooser.sets.spare
    length = min(length_at(band, 0.0), length_at(band, 1.0))
    peak = max(0.5, 2.1 * limits.radius / length) if fall_at(band, 0.5) > limits.climb else 0.5
    if peak < 1:
        top = max(min(length / 5, _room_to_rise(candidate, band, limits) - limits.level), 0.0) if kind == JUMP else 0.0
        arc = top, peak if top > 0 else 0.0, peak
        parts = sweep_arc(chooser.blockers, frame_of(band), arc, candidate.bend, limits, clear)
        if parts == 1 and clear[0].end - clear[0].start == 1:
            return arc
    return 0.0, 0.0, 1.0
