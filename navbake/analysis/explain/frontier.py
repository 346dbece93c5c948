"""Measures the crossings between two islands, the most promising first, and no more of them than it must."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from navbake.analysis.explain.cross_section import cut
from navbake.analysis.explain.findings import SHUT, Rank, rank
from navbake.analysis.explain.ground_profile import Walk, walk
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.severity_estimate import barred, guessed_severities
from navbake.analysis.explain.source_geometry import Scenery
from navbake.analysis.explain.survey import Passage, survey
from navbake.analysis.explain.thin_gaps import past_corners
from navbake.geometry.vectors_numpy import TINY, intersect, length
from navbake.support.arrays import Floats


class Progress(NamedTuple):
    least: Rank
    """The least rank that the best passage is now expected to have."""
    seen: Rank = ()
    """That of the best walk so far that has not been surveyed. Empty if there is none, or it met nothing."""
    passage: Passage | None = None
    """The best, once it is known."""


_WALKS, _SURVEYS, _THROATS = 12, 3, 8
"""The most for one pair of islands. Surveys that find only a narrow place are counted apart."""
_POINTS_PER_WALK, _CUTS_PER_WALK = 14, 1500
_CUT_EFFORT, _THROAT_EFFORT, _SURVEY_EFFORT = 1.2, 3, 9
"""In short walks. A survey that has only a width to find is the quicker."""


@dataclass
class Surveyor:
    scenery: Scenery
    obstacles: Obstacles
    effort: float
    """What is left, in short walks. When it runs out, each further pair of islands gets only a quick look."""
    ends: Floats | None = None
    """Of crossings that are alike, the one most nearly on the way between these points is taken."""

    def best_passage(self, lines: Floats) -> Iterator[Progress]:
        """Yields before each piece of work, so that a search can leave off where another way is better."""
        may_have_slot = True
        for progress in self._along(lines):
            if may_have_slot and progress.least >= (SHUT,):
                yield Progress((SHUT,))
                may_have_slot = False
                if self.effort > 0 and (slot := self._through_slot(lines)):
                    yield Progress(slot.rank, slot.rank, slot)
                    return
            yield progress

    def _through_slot(self, lines: Floats) -> Passage | None:
        scenery = self.scenery
        lines = lines[guessed_severities(scenery, lines) < SHUT]
        if not len(lines) or not len(moved := past_corners(scenery, lines)):
            return None
        walks = _Walks(self, moved)
        rows = np.flatnonzero(barred(scenery, moved, walks.sections) < SHUT)[:_WALKS].tolist()
        if not (rows := [row for row in rows if not walks.rank(row)]):  # Past the end of a wall there may be no floor.
            return None
        for least, _, passage in self._along(moved[rows]):
            if least >= (SHUT,):
                break
            if passage and all(each.cause == "narrow" and each.measured for each in passage.findings):
                # Its own ends may have moved off the mesh.
                return passage._replace(trail=lines[np.square(lines - passage.trail).sum(axis=(1, 2)).argmin()])
        return None

    def _along(self, lines: Floats) -> Iterator[Progress]:
        scenery, guesses = self.scenery, guessed_severities(self.scenery, lines)
        yield Progress((_hope(float(guesses.min()), 0),))
        trails = _Walks(self, lines)
        guesses = np.maximum(guesses, barred(scenery, lines, trails.sections))
        yield Progress((_hope(float(guesses.min()), 0),))
        pending, walks = self._in_turn(lines, guesses)[::-1], 0
        walked: list[tuple[Rank, int, int]] = []
        passages: list[Passage] = []
        while True:
            throats = sum(passage.throat is not None for passage in passages)
            may_survey = not passages or (self.effort > 0 and throats < _THROATS and len(passages) - throats < _SURVEYS)
            may_walk = may_survey and pending and walks < (_WALKS if self.effort > 0 else 2)
            hope = (_hope(float(guesses[pending[-1]]), walks),) if may_walk else (np.inf,)
            ready = walked[0][0] if may_survey and walked else (np.inf,)
            best = min(passages, key=lambda each: each.rank, default=None)
            if best and best.rank <= min(hope, ready):
                yield Progress(best.rank, best.rank, best)
                return
            yield Progress(min(hope, ready), ready if walked and not passages else ())
            if hope < ready:
                row, walks = pending.pop(), walks + 1
                heapq.heappush(walked, (trails.rank(row), walks, row))
                continue
            row = heapq.heappop(walked)[2]
            passages.append(survey(scenery, self.obstacles, lines[row], trails.along(row)))
            self.effort -= _SURVEY_EFFORT if trails.along(row).findings else _THROAT_EFFORT
            if (throat := passages[-1].throat) is not None:  # All other lines through it would measure the same.
                same = intersect(lines[:, 0], lines[:, 1], throat[0], throat[1])
                pending = [row for row in pending if not same[row]]
                walked = sorted(each for each in walked if not same[each[2]])

    def _in_turn(self, lines: Floats, guesses: Floats) -> list[int]:
        """The order to try the lines in. Among equal guesses, each place has a turn before any has two."""
        middles, clearance, guesses = lines.mean(axis=1), self.scenery.clearance, guesses.round(2)
        ends = middles.mean(axis=0, keepdims=True) if self.ends is None else self.ends
        detours = np.square(middles[:, None] - ends).sum(axis=(1, 2))
        sizes = length(lines[:, 1] - lines[:, 0])
        order = np.lexsort((detours, np.floor(4 * (sizes - sizes.min()) / clearance), guesses))
        seen: Counter[tuple[float, ...]] = Counter()
        turns = []
        for place in np.column_stack([np.floor((middles - middles[0]) / (4 * clearance)), guesses])[order].tolist():
            seen[tuple(place)] += 1
            turns.append(seen[tuple(place)])
        return list(order[np.lexsort((np.array(turns), guesses[order]))].tolist())


class _Walks:
    """Along the lines between two islands. Most lines over a straight edge are alike, and one walk rates them all."""

    def __init__(self, surveyor: Surveyor, lines: Floats) -> None:
        if not surveyor.scenery.agent.radius:  # An end may lie right on a wall, which a walk must not stop short of.
            runs = lines - lines[:, ::-1]
            lines = lines + runs * (1, 1, 0) * 4 * surveyor.scenery.touch / (length(runs)[..., None] + TINY)
        self._surveyor, self._lines, self.sections = surveyor, lines, cut(surveyor.scenery, lines)
        surveyor.effort -= _CUT_EFFORT + len(self.sections.face) / _CUTS_PER_WALK
        self._walks: dict[int, Walk] = {}
        self._ranks: dict[frozenset[float], Rank] = {}

    def along(self, row: int) -> Walk:
        if row not in self._walks:
            self._walks[row] = walk(self._surveyor.scenery, self._lines[row], [self.sections.of(row)])
            self._surveyor.effort -= len(self._walks[row].ground) / _POINTS_PER_WALK
        return self._walks[row]

    def rank(self, row: int) -> Rank:
        likeness = self.sections.of(row).likeness(self._surveyor.scenery)
        if likeness in self._ranks:
            return self._ranks[likeness]
        findings = self.along(row).findings
        if all(finding.cause != "gap" for finding in findings):  # Heights say nothing of its width.
            self._ranks[likeness] = rank(findings)
        return rank(findings)


def _hope(guess: float, walks: int) -> float:
    """The least that a line is expected to rate. The first few have the benefit of the doubt."""
    return 0.9 * guess if walks < 3 and guess != SHUT else round(guess * 1.001, 4)
