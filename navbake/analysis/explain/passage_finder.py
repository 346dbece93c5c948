"""Finds the least severe passage between two islands, by lazy best-first evaluation of their candidate lines.

A line is rated in three steps of rising cost: an estimate from heights and rays, a ground profile along it, and a full
measurement that includes the body's width. Only the most promising line takes the next step.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.cross_section import cross_sections
from navbake.analysis.explain.findings import WALL_SEVERITY, Rank, rank
from navbake.analysis.explain.ground_profile import GroundProfile, trace_profile
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.passage import Passage, measure_passage
from navbake.analysis.explain.severity_estimate import estimate_by_height, estimate_by_rays
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.analysis.explain.thin_gaps import lines_past_corners
from navbake.geometry.vectors_numpy import TINY, intersect, length
from navbake.support.arrays import Floats


class PassageProgress(NamedTuple):
    lower_bound: Rank
    """An estimated lower bound on the rank of the best passage."""
    profile_rank: Rank = ()
    """The rank of the best profile that is not yet measured in full. Empty if there is none, or it met nothing."""
    passage: Passage | None = None
    """The best passage, once it is known."""


_MAX_PROFILES, _MAX_MEASURED, _MAX_CHOKEPOINTS = 12, 3, 8
"""For one pair of islands. Full measurements that find only a chokepoint are counted separately."""
_POINTS_PER_UNIT, _CUTS_PER_UNIT = 14, 1500
_SECTION_WORK, _CHOKEPOINT_WORK, _MEASURE_WORK = 1.2, 3, 9
"""What each step takes from the budget. Measuring a line whose profile is clear is the cheaper."""


@dataclass
class PassageFinder:
    source: SourceGeometry
    obstacles: ObstacleFootprints
    budget: float
    """The work that is left, in short profiles. Once it is spent, each further pair of islands gets the minimum."""
    ends: Floats | None = None
    """Among equal lines, the one that is most nearly on the way between these points is preferred."""

    def best_passage(self, lines: Floats) -> Iterator[PassageProgress]:
        """Yields before each step of work, so that the route search can pause it while another hop looks better."""
        may_have_slot = True
        for progress in self._best_first(lines):
            if may_have_slot and progress.lower_bound >= (WALL_SEVERITY,):
                yield PassageProgress((WALL_SEVERITY,))
                may_have_slot = False
                if self.budget > 0 and (slot := self._through_slot(lines)):
                    yield PassageProgress(slot.rank, slot.rank, slot)
                    return
            yield progress

    def _through_slot(self, lines: Floats) -> Passage | None:
        """A passage through a thin slot in the wall that stops all the lines, if there is one."""
        source = self.source
        lines = lines[estimate_by_height(source, lines) < WALL_SEVERITY]
        if not len(lines) or not len(shifted := lines_past_corners(source, lines)):
            return None
        profiles = _LazyProfiles(self, shifted)
        rows = np.flatnonzero(estimate_by_rays(source, shifted, profiles.sections) < WALL_SEVERITY).tolist()
        rows = [row for row in rows[:_MAX_PROFILES] if not profiles.rank(row)]  # Past a wall's end may be no floor.
        if not rows:
            return None
        for lower_bound, _, passage in self._best_first(shifted[rows]):
            if lower_bound >= (WALL_SEVERITY,):
                break
            if passage and all(each.cause == "narrow" and each.measured for each in passage.findings):
                # The shifted line's ends may be off the mesh, so report the nearest original line.
                return passage._replace(polyline=lines[np.square(lines - passage.polyline).sum(axis=(1, 2)).argmin()])
        return None

    def _best_first(self, lines: Floats) -> Iterator[PassageProgress]:
        """The best-first loop. `pending` lines have only an estimate, and `profiled` ones await a full measurement."""
        source, estimates = self.source, estimate_by_height(self.source, lines)
        yield PassageProgress((_optimistic(float(estimates.min()), 0),))
        profiles = _LazyProfiles(self, lines)
        estimates = np.maximum(estimates, estimate_by_rays(source, lines, profiles.sections))
        yield PassageProgress((_optimistic(float(estimates.min()), 0),))
        pending, traced = self._trial_order(lines, estimates)[::-1], 0
        profiled: list[tuple[Rank, int, int]] = []
        passages: list[Passage] = []
        while True:
            chokepoints = sum(passage.chokepoint is not None for passage in passages)
            is_under_limits = chokepoints < _MAX_CHOKEPOINTS and len(passages) - chokepoints < _MAX_MEASURED
            may_measure = not passages or (self.budget > 0 and is_under_limits)
            may_trace = may_measure and pending and traced < (_MAX_PROFILES if self.budget > 0 else 2)
            best_pending = (_optimistic(float(estimates[pending[-1]]), traced),) if may_trace else (np.inf,)
            best_profiled = profiled[0][0] if may_measure and profiled else (np.inf,)
            best = min(passages, key=lambda each: each.rank, default=None)
            if best and best.rank <= min(best_pending, best_profiled):
                yield PassageProgress(best.rank, best.rank, best)
                return
            yield PassageProgress(min(best_pending, best_profiled), best_profiled if profiled and not passages else ())
            if best_pending < best_profiled:
                row, traced = pending.pop(), traced + 1
                heapq.heappush(profiled, (profiles.rank(row), traced, row))
                continue
            row = heapq.heappop(profiled)[2]
            passages.append(measure_passage(source, self.obstacles, lines[row], profiles.along(row)))
            self.budget -= _MEASURE_WORK if profiles.along(row).findings else _CHOKEPOINT_WORK
            if (chokepoint := passages[-1].chokepoint) is not None:  # Other lines through it would measure the same.
                same = intersect(lines[:, 0], lines[:, 1], chokepoint[0], chokepoint[1])
                pending = [row for row in pending if not same[row]]
                profiled = sorted(each for each in profiled if not same[each[2]])

    def _trial_order(self, lines: Floats, estimates: Floats) -> list[int]:
        """The order to try the lines in. Among equal estimates, it goes round robin over the cells of a coarse grid."""
        middles, clearance, estimates = lines.mean(axis=1), self.source.clearance, estimates.round(2)
        ends = middles.mean(axis=0, keepdims=True) if self.ends is None else self.ends
        detours = np.square(middles[:, None] - ends).sum(axis=(1, 2))
        lengths = length(lines[:, 1] - lines[:, 0])
        order = np.lexsort((detours, np.floor(4 * (lengths - lengths.min()) / clearance), estimates))
        cells = np.floor((middles - middles[0]) / (4 * clearance)).astype(np.int64)
        counters: defaultdict[tuple[float, ...], Iterator[int]] = defaultdict(count)
        turns = [next(counters[key]) for key in zip(*cells[order].T.tolist(), estimates[order].tolist(), strict=True)]
        return list(order[np.lexsort((np.array(turns), estimates[order]))].tolist())


class _LazyProfiles:
    """The profiles along some lines, traced on demand. Lines with equal cross-sections share one rank."""

    def __init__(self, finder: PassageFinder, lines: Floats) -> None:
        if not finder.source.agent.radius:  # An end may lie exactly on a wall: extend the line past it.
            runs = lines - lines[:, ::-1]
            lines = lines + runs * (1, 1, 0) * 4 * finder.source.epsilon / (length(runs)[..., None] + TINY)
        self._finder, self._lines, self.sections = finder, lines, cross_sections(finder.source, lines)
        finder.budget -= _SECTION_WORK + len(self.sections.face) / _CUTS_PER_UNIT
        self._profiles: dict[int, GroundProfile] = {}
        self._ranks: dict[frozenset[object], Rank] = {}

    def along(self, row: int) -> GroundProfile:
        if row not in self._profiles:
            self._profiles[row] = trace_profile(self._finder.source, self._lines[row], [self.sections.of(row)])
            self._finder.budget -= len(self._profiles[row].points) / _POINTS_PER_UNIT
        return self._profiles[row]

    def rank(self, row: int) -> Rank:
        signature = self.sections.of(row).signature(self._finder.source)
        if signature in self._ranks:
            return self._ranks[signature]
        findings = self.along(row).findings
        if all(finding.cause != "gap" for finding in findings):  # The signature omits a gap's width.
            self._ranks[signature] = rank(findings)
        return rank(findings)


def _optimistic(estimate: float, traced: int) -> float:
    """The optimistic severity of a line that has only an estimate. For the first three lines it is 10% lower."""
    return 0.9 * estimate if traced < 3 and estimate != WALL_SEVERITY else round(estimate * 1.001, 4)
