"""Measures the crossings between two islands, the most promising first, and no more of them than it must."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from navbake.arrays import Floats
from navbake.diagnosis.findings import SHUT, Rank, rank, severity
from navbake.diagnosis.flat import intersect, length
from navbake.diagnosis.obstacles import Obstacles
from navbake.diagnosis.scenery import Scenery
from navbake.diagnosis.section import Sections, cut
from navbake.diagnosis.survey import Passage, survey
from navbake.diagnosis.walk import SHEER, Walk, walk

Progress = tuple[Rank, Passage | None]
"""The least rank that the best passage is now expected to have; with the passage, once that is known."""

_WALKS, _SURVEYS, _THROATS = 12, 3, 8
"""The most for one pair of islands. Surveys that find only a narrow place are counted apart."""
_POINTS_PER_WALK, _SURVEY_EFFORT = 10, 4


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
        scenery, guesses = self.scenery, guessed_severities(self.scenery, lines)
        yield (_hope(float(guesses.min()), 0),), None
        sections = cut(scenery, lines)
        guesses = np.maximum(guesses, _barred(scenery, lines, sections))
        pending, walks = self._in_turn(lines, guesses)[::-1], 0
        walked: list[tuple[Rank, int, int, Walk]] = []
        passages: list[Passage] = []
        while True:
            throats = sum(passage.throat is not None for passage in passages)
            may_survey = not passages or (self.effort > 0 and throats < _THROATS and len(passages) - throats < _SURVEYS)
            may_walk = may_survey and pending and walks < (_WALKS if self.effort > 0 else 2)
            hope = (_hope(float(guesses[pending[-1]]), walks),) if may_walk else (np.inf,)
            ready = walked[0][0] if may_survey and walked else (np.inf,)
            best = min(passages, key=lambda each: each.rank, default=None)
            if best and best.rank <= min(hope, ready):
                yield best.rank, best
                return
            yield min(hope, ready), None
            if hope < ready:
                row, walks = pending.pop(), walks + 1
                middle = walk(scenery, lines[row], [sections.of(row)])
                heapq.heappush(walked, (rank(middle.findings), walks, row, middle))
                self.effort -= len(middle.ground) / _POINTS_PER_WALK
                continue
            _, _, row, middle = heapq.heappop(walked)
            passages.append(survey(scenery, self.obstacles, lines[row], middle))
            self.effort -= _SURVEY_EFFORT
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


def _hope(guess: float, walks: int) -> float:
    """The least that a line is expected to rate. The first few have the benefit of the doubt."""
    return 0.9 * guess if walks < 3 and guess != SHUT else round(guess * 1.001, 4)


def guessed_severities(scenery: Scenery, lines: Floats) -> Floats:
    """What the difference in height along each line suggests, as one step or as one slope."""
    agent, runs = scenery.agent, lines[:, 1] - lines[:, 0]
    rises = np.abs(runs[:, 2])
    slopes = np.degrees(np.arctan2(rises, np.maximum(length(runs) - 2 * scenery.clearance, 0)))
    guesses = np.zeros(len(lines))
    rows = np.flatnonzero((rises > agent.climb) & (slopes > agent.slope))
    guesses[rows] = [
        min(severity(scenery, "step", rise), severity(scenery, "slope", slope) if slope < SHEER else np.inf)
        for rise, slope in zip(rises[rows].tolist(), slopes[rows].tolist(), strict=True)
    ]
    return guesses


def _barred(scenery: Scenery, lines: Floats, sections: Sections) -> Floats:
    """The severity of what stands on each line, going by how many level rays it stops, from the knees up."""
    agent, tops, sizes = scenery.agent, lines[:, :, 2].max(axis=1), length(lines[:, 1] - lines[:, 0])
    stopped, guesses = np.ones(len(lines), np.bool_), np.zeros(len(lines))
    for share in (0.02, 0.5, 0.98):
        rise = agent.climb + share * (agent.height - agent.climb)
        stopped &= sections.crossed(tops + rise, sizes)
        guesses[stopped] = severity(scenery, "step", rise)
    guesses[stopped] = SHUT
    return guesses
