"""Follows the ground through a section, by the way that is most nearly open, and notes what blocks it.

A few walkers set out together. At each stretch, every one of them tries every surface, and the air where the ground
ends; the best on each surface goes on.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.cross_section import Cut, Sections, Stretch, stretches
from navbake.analysis.explain.explanation import Cause
from navbake.analysis.explain.findings import SHUT, Finding, Rank, found, merged, midway, rank, without_echoes
from navbake.analysis.explain.source_geometry import Scenery
from navbake.settings import Point
from navbake.support.arrays import Floats

SHEER = 80.0
"""A steeper face is the side of a step, not a slope."""
_Plan = tuple[float, float]
_AIR = -1
_WALKERS = 3


class Walk(NamedTuple):
    findings: tuple[Finding, ...]
    ground: Floats
    """(n, 3): the way that was taken."""


class _Tread(NamedTuple):
    """What a walker may be on for one stretch."""

    start: Point
    end: Point
    face: int
    tilt: float
    roof: Cut | None
    """The lowest surface over it that is too high to step over."""
    passed: tuple[float, ...] = ()
    """In the air: the heights of the treads that it has not taken, at its end."""


class _Walker(NamedTuple):
    rank: Rank
    findings: tuple[Finding, ...]
    tread: _Tread
    footing: _Tread
    """The last tread that it could stand on."""
    peak: _Tread | None
    """The highest tread since."""
    is_aloft: bool
    """Whether it has been in the air since."""
    before: "_Walker | None"


def walk(scenery: Scenery, trail: Floats, sections: list[Sections]) -> Walk:
    """Along a polyline whose ends are on the ground, given the section of each leg."""
    points = [(x, y, z) for x, y, z in trail.tolist()]
    outset = _Tread(points[0], points[0], _AIR, 0.0, None)
    walkers = [_Walker((), (), outset, outset, None, False, None)]
    for (start, end), section in zip(pairwise(points), sections, strict=True):
        size = math.dist(start[:2], end[:2])
        for stretch in stretches(section, size, scenery.touch) if size > scenery.touch else ():
            ends = [_between(start, end, along / size) for along in (stretch.start, stretch.end)]
            walkers = _advance(scenery, walkers, stretch, ends)
    finish = _Tread(points[-1], points[-1], _AIR, 0.0, None)
    best = _best_onto(scenery, walkers, finish, [])
    ground: list[Point] = []
    walker: _Walker | None = best
    while walker:
        ground += [walker.tread.end, walker.tread.start]
        walker = walker.before
    return Walk(without_echoes(best.findings), np.array(ground[::-1]))


def _between(start: Point, end: Point, share: float) -> _Plan:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _standing(walker: _Walker) -> tuple[Rank, float]:
    return walker.rank, abs(walker.tread.end[2] - walker.footing.end[2])


def _advance(scenery: Scenery, walkers: list[_Walker], stretch: Stretch, ends: list[_Plan]) -> list[_Walker]:
    treads = list(_treads(scenery, stretch, ends))
    ahead = [_best_onto(scenery, walkers, tread, stretch.uprights) for tread in treads]
    floors = [tread for tread in treads if tread.tilt < SHEER]
    for walker in walkers:
        z = walker.tread.end[2]
        if not [tread for tread in floors if abs(tread.start[2] - z) <= scenery.climb]:
            if len(ahead) >= _WALKERS and sum(other.rank < walker.rank for other in ahead) >= _WALKERS:
                continue
            roof, passed = _roof(scenery, stretch, z, z), tuple([tread.end[2] for tread in floors])
            air = _Tread((*ends[0], z), (*ends[1], z), _AIR, math.inf, roof, passed)
            ahead.append(_stride(scenery, walker, air, stretch.uprights))
    return sorted(ahead, key=_standing)[:_WALKERS]


def _best_onto(scenery: Scenery, walkers: list[_Walker], tread: _Tread, uprights: list[Cut]) -> _Walker:
    """No stride lowers a rank, so after the walker that is nearest in height, few need to try."""
    height = tread.start[2]
    first, *rest = sorted(walkers, key=lambda walker: abs(walker.tread.end[2] - height)) if walkers[1:] else walkers
    best = _stride(scenery, first, tread, uprights)
    for walker in rest:
        if walker.rank < best.rank:
            best = min(best, _stride(scenery, walker, tread, uprights), key=_standing)
    return best


def _treads(scenery: Scenery, stretch: Stretch, ends: list[_Plan]) -> Iterator[_Tread]:
    """The surfaces that have no ground lying just over them. A floor that is wound the wrong way is one."""
    climb, touch, limit = scenery.climb, scenery.touch, scenery.steepest
    tilts = [scenery.tilts.item(face) for _, _, face in stretch.surfaces]
    for (z0, z1, face), tilt in zip(stretch.surfaces, tilts, strict=True):
        if 90 <= tilt < 180 - limit:
            continue
        for (top0, top1, _), other in zip(stretch.surfaces, tilts, strict=True):
            rise = max(top0 - z0, top1 - z1)
            if (other < 90 and -touch < rise) if tilt > 90 else (other <= limit and touch < rise <= climb):
                break
        else:
            yield _Tread((*ends[0], z0), (*ends[1], z1), face, tilt, _roof(scenery, stretch, z0, z1))


def _roof(scenery: Scenery, stretch: Stretch, z0: float, z1: float) -> Cut | None:
    climb = scenery.climb
    lowest, least = None, math.inf
    for cut in stretch.surfaces:
        first, last = cut[0] - z0, cut[1] - z1
        if (first > climb or last > climb) and (first < least or last < least):
            lowest, least = cut, min(first, last)
    return lowest


def _stride(scenery: Scenery, walker: _Walker, tread: _Tread, uprights: list[Cut]) -> _Walker:
    footing, peak, is_aloft = walker.footing, walker.peak, walker.is_aloft
    if not uprights and footing is walker.tread and _is_plain(scenery, footing, tread):
        return _Walker(walker.rank, walker.findings, tread, tread, None, False, walker)
    new = _overhead(scenery, walker.tread, tread, uprights)
    run = math.dist(footing.end[:2], tread.end[:2])
    if tread.tilt == math.inf:
        is_aloft = True
    elif tread.tilt > 90 or tread.tilt <= scenery.steepest or (tread.tilt < SHEER and run > scenery.bridge):
        new += _landing(scenery, walker, tread)
        footing, peak, is_aloft = tread, None, False
    else:
        peak = max(peak or tread, tread, key=_top)
        is_aloft |= tread.end[2] > tread.start[2] and tread.start[2] < footing.end[2] - scenery.climb  # A cleft.
    findings = walker.findings
    for finding in new:
        findings = merged(findings, finding, (tread.start, tread.end), scenery.clearance)
    return _Walker(rank(findings) if new else walker.rank, findings, tread, footing, peak, is_aloft, walker)


def _is_plain(scenery: Scenery, last: _Tread, tread: _Tread) -> bool:
    """Whether good ground just goes on, as it does for most strides."""
    if tread.tilt > scenery.steepest or abs(tread.start[2] - last.end[2]) > scenery.touch or tread.face == _AIR:
        return False
    roof, height = tread.roof, scenery.agent.height
    is_clear = roof is None or (roof[0] - tread.start[2] > height and roof[1] - tread.end[2] > height)
    return is_clear and not scenery.level.unwalkable[tread.face]


def _top(tread: _Tread) -> float:
    return max(tread.start[2], tread.end[2])


def _landing(scenery: Scenery, walker: _Walker, tread: _Tread) -> list[Finding]:
    """What it takes to get from the last footing onto a tread, and to stand there."""
    last, limit, new = walker.footing, scenery.steepest, []
    is_slope = limit < tread.tilt < 90
    # The foot of a slope is part of the slope, though it was too short to count until now.
    left = walker.tread.end if is_slope and limit < walker.tread.tilt < SHEER else last.end
    rise = tread.start[2] - left[2]
    # The two ends of the trail are on the mesh, which may lie a little off the ground.
    slack = scenery.settings.cell_height if _AIR in (last.face, tread.face) else 0.0
    low, high = sorted((last.end[2], tread.start[2]))
    if walker.peak and _top(walker.peak) > high + scenery.climb:  # A ridge with sheer sides.
        new.append(_upright(scenery, (*walker.peak.start[:2], low), _top(walker.peak) - low, walker.peak.face))
    elif abs(rise) > scenery.climb + slack:
        foot, top = (last, tread) if rise > 0 else (tread, last)
        new.append(found(scenery, "step", left if rise > 0 else tread.start, abs(rise), top.face, foot.face))
    span = math.dist(left[:2], tread.start[:2])
    if walker.is_aloft and span > scenery.bridge + scenery.touch:
        gap = found(scenery, "gap", midway(left, tread.start), span, last.face, tread.face)
        # To fly along over the ground, and then come down on it, is no way to make a step look lower.
        is_flight = new and any(abs(z - tread.start[2]) <= scenery.climb for z in walker.tread.passed)
        new.append(gap._replace(severity=2 * SHUT) if is_flight else gap)
    cause: Cause | None = "slope" if is_slope else "winding" if tread.tilt > 90 else None
    if tread.face != _AIR and scenery.level.unwalkable[tread.face]:
        cause = "no_ground"
    if cause:
        measured = tread.tilt if cause == "slope" else None
        new.append(found(scenery, cause, midway(tread.start, tread.end), measured, tread.face))
    return new


def _overhead(scenery: Scenery, last: _Tread, tread: _Tread, uprights: list[Cut]) -> list[Finding]:
    """What is within the body's height, where two treads meet and along the second."""
    climb, height = scenery.climb, scenery.agent.height - scenery.touch
    low, high = sorted((last.end[2], tread.start[2]))
    edge, new = (tread.start[0], tread.start[1], high), []
    rooms = [(last.roof[1] - high, edge, last.roof[2])] if last.roof and high > last.end[2] + scenery.touch else []
    if tread.roof:
        rooms += [(tread.roof[0] - high, edge, tread.roof[2]), (tread.roof[1] - tread.end[2], tread.end, tread.roof[2])]
    for bottom, top, face in uprights:
        if bottom > high + climb:
            rooms.append((bottom - high, edge, face))
        elif top > high + climb:
            new.append(_upright(scenery, (*edge[:2], low), top - low, face))
    if rooms and min(rooms)[0] < height:
        room, at, face = min(rooms)
        is_low = room > climb
        new.append(found(scenery, "headroom" if is_low else "wall", at, room if is_low else None, face))
    return new


def _upright(scenery: Scenery, foot: Point, height: float, face: int) -> Finding:
    return found(scenery, "step" if height < scenery.agent.height else "wall", foot, height, face)
