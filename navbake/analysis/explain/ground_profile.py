"""Traces the most nearly open way along the ground through a cross-section, and finds what blocks it.

It is a beam search over the section's intervals. In each, every state tries every surface, and the air where its ground
ends. The best state on each surface is kept, and the best few of those go on. The body's width is ignored.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.bevels import as_step_if_milder
from navbake.analysis.explain.cross_section import (
    CrossSections,
    FaceCut,
    SectionInterval,
    section_intervals,
    with_upright_walls,
)
from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.findings import WALL_SEVERITY, Finding, Findings, Rank, make_finding, rank
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.settings import Point
from navbake.support.arrays import Floats

SHEER_TILT = 80.0
"""Degrees. A steeper face is the side of a step, not a slope."""
_XY = tuple[float, float]
_Beam = list["_BeamState"]
_NO_FACE = -1
_BEAM_WIDTH = 3
_EXTENDED_CAUSES = ("slope", "headroom", "winding", "no_ground")
"""Causes that extend over adjacent intervals, and are reported once."""


class GroundProfile(NamedTuple):
    findings: Findings
    points: Floats
    """(n, 3): the polyline that was traced."""


class _Underfoot(NamedTuple):
    """What the body is on over one interval: a face, or the air, whose tilt is infinite."""

    start: Point
    end: Point
    face: int
    tilt: float
    ceiling: FaceCut | None
    """The lowest surface over it that is too high to step over."""
    passed_floors: tuple[float, ...] = ()
    """In the air: the heights, at the interval's end, of the floors that it passes over or under."""


class _BeamState(NamedTuple):
    rank: Rank
    findings: Findings
    support: _Underfoot
    last_ground: _Underfoot
    """The last support that it could stand on."""
    peak: _Underfoot | None
    """The highest support since `last_ground`."""
    was_airborne: bool
    """Whether it has been in the air since `last_ground`."""
    parent: "_BeamState | None"


def trace_profile(source: SourceGeometry, polyline: Floats, sections: list[CrossSections]) -> GroundProfile:
    """The profile along a polyline whose ends are on the ground, given the cross-section of each of its lines."""
    points = [(x, y, z) for x, y, z in polyline.tolist()]
    first = _Underfoot(points[0], points[0], _NO_FACE, 0.0, None)
    beam = [_BeamState((), (), first, first, None, False, None)]
    for (start, end), section in zip(pairwise(points), sections, strict=True):
        length = math.dist(start[:2], end[:2])
        upright = with_upright_walls(source, section) if source.settings.roughness else section
        for interval in section_intervals(upright, length, source.epsilon) if length > source.epsilon else ():
            ends = [_lerp_xy(start, end, along / length) for along in (interval.start, interval.end)]
            beam = _advance(source, beam, interval, ends)
    finish = _Underfoot(points[-1], points[-1], _NO_FACE, 0.0, None)
    best = _best_onto(source, beam, finish, [])
    traced: list[Point] = []
    state: _BeamState | None = best
    while state:
        traced += [state.support.end, state.support.start]
        state = state.parent
    findings = tuple(as_step_if_milder(source, each) for each in _without_wall_interior(best.findings))
    return GroundProfile(findings, np.array(traced[::-1]))


def _without_wall_interior(findings: Findings) -> Findings:
    """If there is a wall, drops the missing floor and headroom that are found inside it."""
    if any(finding.cause == "wall" for finding in findings):
        return tuple(each for each in findings if each.cause in ("wall", "step") or each.severity > 1)
    return findings


def _with_finding(findings: Findings, new: Finding, support: _Underfoot, clearance: float) -> Findings:
    """Adds a finding met on a support. Of two for one thing, such as a wall's two faces, it keeps the worse."""
    is_extended = new.cause in _EXTENDED_CAUSES
    since, until, radius = (
        (support.start, support.end, 2 * clearance) if is_extended else (new.at, new.at, clearance / 3)
    )
    for index, old in enumerate(findings):
        if old.cause == new.cause and (new.cause == "wall" or math.dist((old.until or old.at)[:2], since[:2]) < radius):
            worse = new if new.severity > old.severity + 1e-6 or (new.measured and not old.measured) else old
            if new.cause == "slope" and abs(new.severity - old.severity) <= 1e-6:  # One plane: report its middle.
                worse = old._replace(at=_midway(old.at, new.at))
            return (*findings[:index], Finding(*worse[:-1], until), *findings[index + 1 :])
    return (*findings, Finding(*new[:-1], until))


def _midway(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def _lerp_xy(start: Point, end: Point, t: float) -> _XY:
    return start[0] + t * (end[0] - start[0]), start[1] + t * (end[1] - start[1])


def _beam_order(state: _BeamState) -> tuple[Rank, float]:
    return state.rank, abs(state.support.end[2] - state.last_ground.end[2])


def _advance(source: SourceGeometry, beam: _Beam, interval: SectionInterval, ends: list[_XY]) -> _Beam:
    """The beam after one more interval, whose ends in plan are `ends`."""
    supports = list(_supports(source, interval, ends))
    ahead = [_best_onto(source, beam, support, interval.verticals) for support in supports]
    floors = [support for support in supports if support.tilt < SHEER_TILT]
    for state in beam:
        z = state.support.end[2]
        if not [support for support in floors if abs(support.start[2] - z) <= source.climb]:
            if state.was_airborne and sum(other.rank < state.rank for other in ahead) >= _BEAM_WIDTH:
                continue
            ceiling, passed_floors = _ceiling(source, interval, z, z), tuple([support.end[2] for support in floors])
            air = _Underfoot((*ends[0], z), (*ends[1], z), _NO_FACE, math.inf, ceiling, passed_floors)
            ahead.append(_moved_onto(source, state, air, interval.verticals))
    ahead.sort(key=_beam_order)
    if len(ahead) <= _BEAM_WIDTH:
        return ahead
    # A state in the air is charged only when it lands, so down a flight of stairs those would crowd out the treads.
    grounded = [state for state in ahead if not state.was_airborne][:1]
    latest = sorted((state for state in ahead if state.was_airborne), key=_air_distance)[:1]
    return [state for row, state in enumerate(ahead) if row < _BEAM_WIDTH or id(state) in map(id, grounded + latest)]


def _air_distance(state: _BeamState) -> float:
    return math.dist(state.last_ground.end[:2], state.support.end[:2])


def _best_onto(source: SourceGeometry, beam: _Beam, support: _Underfoot, verticals: list[FaceCut]) -> _BeamState:
    """The best state on a support. No move lowers a rank, so after the state nearest in height few need to try."""
    height = support.start[2]
    first, *rest = sorted(beam, key=lambda state: abs(state.support.end[2] - height)) if beam[1:] else beam
    best = _moved_onto(source, first, support, verticals)
    for state in rest:
        if state.rank < best.rank:
            best = min(best, _moved_onto(source, state, support, verticals), key=_beam_order)
    return best


def _supports(source: SourceGeometry, interval: SectionInterval, ends: list[_XY]) -> Iterator[_Underfoot]:
    """The interval's surfaces, except those buried just under other ground. A floor with reversed winding counts."""
    climb, epsilon, limit = source.climb, source.epsilon, source.max_slope
    tilts = [source.tilts.item(face) for _, _, face in interval.surfaces]
    for (z0, z1, face), tilt in zip(interval.surfaces, tilts, strict=True):
        if 90 <= tilt < 180 - limit:
            continue
        for (top0, top1, _), other in zip(interval.surfaces, tilts, strict=True):
            rise = max(top0 - z0, top1 - z1)
            if (other < 90 and -epsilon < rise) if tilt > 90 else (other <= limit and epsilon < rise <= climb):
                break
        else:
            yield _Underfoot((*ends[0], z0), (*ends[1], z1), face, tilt, _ceiling(source, interval, z0, z1))


def _ceiling(source: SourceGeometry, interval: SectionInterval, z0: float, z1: float) -> FaceCut | None:
    """The lowest surface that is more than the climb above a support with these end heights."""
    climb = source.climb
    lowest, least = None, math.inf
    for surface in interval.surfaces:
        first, last = surface[0] - z0, surface[1] - z1
        if (first > climb or last > climb) and (first < least or last < least):
            lowest, least = surface, min(first, last)
    return lowest


def _moved_onto(source: SourceGeometry, state: _BeamState, support: _Underfoot, verticals: list[FaceCut]) -> _BeamState:
    """The state after moving onto a support of the next interval, with the findings of that move."""
    last_ground, peak, was_airborne = state.last_ground, state.peak, state.was_airborne
    if not verticals and last_ground is state.support and _is_clear_ground(source, last_ground, support):
        return _BeamState(state.rank, state.findings, support, support, None, False, state)
    new = _overhead(source, state.support, support, verticals)
    run = math.dist(last_ground.end[:2], support.end[:2])
    if support.tilt == math.inf:
        was_airborne = True
    elif support.tilt > 90 or support.tilt <= source.max_slope or (support.tilt < SHEER_TILT and run > source.max_gap):
        new += _landing(source, state, support)
        last_ground, peak, was_airborne = support, None, False
    else:
        peak = max(peak or support, support, key=_top)
        # A sheer face that rises from more than a step below is the far side of a gap.
        was_airborne |= support.end[2] > support.start[2] and support.start[2] < last_ground.end[2] - source.climb
    findings = state.findings
    for finding in new:
        findings = _with_finding(findings, finding, support, source.clearance)
    return _BeamState(rank(findings) if new else state.rank, findings, support, last_ground, peak, was_airborne, state)


def _is_clear_ground(source: SourceGeometry, last: _Underfoot, support: _Underfoot) -> bool:
    """The fast path: whether walkable ground simply continues, with enough headroom."""
    rise = support.start[2] - last.end[2]
    if support.tilt > source.max_slope or abs(rise) > source.epsilon or support.face == _NO_FACE:
        return False
    ceiling, height = support.ceiling, source.agent.height
    is_clear = ceiling is None or (ceiling[0] - support.start[2] > height and ceiling[1] - support.end[2] > height)
    return is_clear and not source.unwalkable[support.face]


def _top(support: _Underfoot) -> float:
    return max(support.start[2], support.end[2])


def _landing(source: SourceGeometry, state: _BeamState, support: _Underfoot) -> list[Finding]:
    """The findings of getting from the last ground onto a support (a step or a gap), and of standing there."""
    last, limit, new = state.last_ground, source.max_slope, []
    is_slope = limit < support.tilt < 90
    # The foot of a slope is part of the slope, though it was too short to count until now.
    takeoff = state.support.end if is_slope and limit < state.support.tilt < SHEER_TILT else last.end
    rise = support.start[2] - takeoff[2]
    # The two ends of the polyline are on the mesh, which may lie a little off the ground.
    slack = source.settings.cell_height if _NO_FACE in (last.face, support.face) else 0.0
    low, high = sorted((last.end[2], support.start[2]))
    if state.peak and _top(state.peak) > high + source.climb:  # A ridge with sheer sides.
        new.append(_vertical_finding(source, (*state.peak.start[:2], low), _top(state.peak) - low, state.peak.face))
    elif abs(rise) > source.climb + slack:
        foot, top = (last, support) if rise > 0 else (support, last)
        new.append(make_finding(source, "step", takeoff if rise > 0 else support.start, abs(rise), top.face, foot.face))
    distance = math.dist(takeoff[:2], support.start[:2])
    if state.was_airborne and distance > source.max_gap + source.epsilon:
        gap = make_finding(source, "gap", _midway(takeoff, support.start), distance, last.face, support.face)
        # Penalise staying in the air over a floor and landing on it later, which would understate a step.
        is_flight = new and any(abs(z - support.start[2]) <= source.climb for z in state.support.passed_floors)
        new.append(gap._replace(severity=2 * WALL_SEVERITY) if is_flight else gap)
    cause: Cause | None = "slope" if is_slope else "winding" if support.tilt > 90 else None
    if support.face != _NO_FACE and source.unwalkable[support.face]:
        cause = "no_ground"
    if cause:
        measured = support.tilt if cause == "slope" else None
        new.append(make_finding(source, cause, _midway(support.start, support.end), measured, support.face))
    return new


def _overhead(source: SourceGeometry, last: _Underfoot, support: _Underfoot, verticals: list[FaceCut]) -> list[Finding]:
    """The walls, steps and ceilings within the body's height, where two supports meet and along the second."""
    climb, height = source.climb, source.agent.height - source.epsilon
    low, high = sorted((last.end[2], support.start[2]))
    edge, new = (support.start[0], support.start[1], high), []
    headrooms = []
    if last.ceiling and high > last.end[2] + source.epsilon:
        headrooms.append((last.ceiling[1] - high, edge, last.ceiling[2]))
    if support.ceiling:
        z0, z1, face = support.ceiling
        headrooms += [(z0 - high, edge, face), (z1 - support.end[2], support.end, face)]
    for bottom, top, face in verticals:
        if bottom > high + climb:
            headrooms.append((bottom - high, edge, face))
        elif top > high + climb:
            new.append(_vertical_finding(source, (*edge[:2], low), top - low, face))
    if headrooms and min(headrooms)[0] < height:
        headroom, at, face = min(headrooms)
        is_low = headroom > climb
        new.append(make_finding(source, "headroom" if is_low else "wall", at, headroom if is_low else None, face))
    return new


def _vertical_finding(source: SourceGeometry, foot: Point, height: float, face: int) -> Finding:
    """A vertical face is a step if it is lower than the agent, and otherwise a wall."""
    return make_finding(source, "step" if height < source.agent.height else "wall", foot, height, face)
