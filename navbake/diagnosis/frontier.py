"""Measures the crossings between two islands, the most promising first, and no more of them than it must."""

import heapq
from collections.abc import Iterator

import numpy as np

from navbake.arrays import Floats
from navbake.diagnosis.findings import SHUT, Rank, rank, severity
from navbake.diagnosis.flat import TINY, intersect, length
from navbake.diagnosis.obstacles import Obstacles
from navbake.diagnosis.scenery import Scenery
from navbake.diagnosis.section import cut
from navbake.diagnosis.survey import Passage, survey
from navbake.diagnosis.walk import SHEER, Walk, walk

Progress = tuple[Rank, Passage | None]
"""The least rank that the best passage is now expected to have; with the passage, once that is known."""

_WALKS, _SURVEYS = 10, 4
_HOPE = 0.9
"""The share of its guessed severity at which a crossing is still worth a walk."""


class Effort:
    """Counts the work of one question, so that a level of very many islands gets a quicker look at each."""

    def __init__(self, walks: int) -> None:
        self.left = walks


def best_passage(scenery: Scenery, obstacles: Obstacles, lines: Floats, effort: Effort) -> Iterator[Progress]:
    """Yields before each piece of work, so that a search can leave off where another way is better."""
    runs = lines[:, 1] - lines[:, 0]
    sizes = length(runs)
    guesses = _guesses(scenery, sizes, np.abs(runs[:, 2]))
    yield (_HOPE * float(guesses.min()),), None
    sections, tops = cut(scenery, lines), lines[:, :, 2].max(axis=1)
    agent = scenery.agent
    for share in (0.02, 0.5, 0.98):  # A line is no better than the highest of these rays that it needs to clear.
        rise = agent.climb + share * (agent.height - agent.climb)
        blocked = (
            sections.crossed(tops + rise, sizes) if share < 0.1 else blocked & sections.crossed(tops + rise, sizes)
        )
        least = severity(scenery, "step", rise) if share < 0.9 else SHUT / _HOPE
        guesses[blocked] = np.maximum(guesses[blocked], least)

    pending = _spread(lines, guesses, sizes, scenery.clearance)
    walked: list[tuple[Rank, float, int, Walk]] = []
    passages: list[Passage] = []
    walks = 0
    while True:
        is_rushed = effort.left <= 0
        hopes = [(_HOPE * float(guesses[pending[-1]]),)] if pending and walks < (2 if is_rushed else _WALKS) else []
        ready = [walked[0][0]] if walked and len(passages) < (1 if is_rushed else _SURVEYS) else []
        if len(passages) >= (1 if is_rushed else _SURVEYS):
            hopes = []
        best = min(passages, key=lambda each: rank(each.findings), default=None)
        if best and all(rank(best.findings) <= hope for hope in (*hopes, *ready)):
            yield rank(best.findings), best
            return
        yield min([*hopes, *ready]), None
        if hopes and (not ready or hopes[0] < ready[0]):
            row, walks, effort.left = pending.pop(), walks + 1, effort.left - 1
            middle = walk(scenery, lines[row], [sections.of(row)])
            heapq.heappush(walked, (rank(middle.findings), float(sizes[row]), row, middle))
            continue
        _, _, row, middle = heapq.heappop(walked)
        passages.append(survey(scenery, obstacles, lines[row], middle))
        effort.left -= 4
        if (throat := passages[-1].throat) is not None:  # All other lines through it would measure the same.
            same = intersect(lines[:, 0], lines[:, 1], throat[0], throat[1])
            pending = [row for row in pending if not same[row]]
            walked = sorted(each for each in walked if not same[each[2]])


def _guesses(scenery: Scenery, sizes: Floats, rises: Floats) -> Floats:
    """The severity that the difference in height suggests, as one step or as one slope."""
    agent = scenery.agent
    slopes = np.degrees(np.arctan(rises / np.maximum(sizes - 2 * scenery.clearance, scenery.touch + TINY)))
    guesses = np.zeros(len(sizes))
    for row in np.flatnonzero((rises > agent.climb) & (slopes > agent.slope)).tolist():
        as_slope = severity(scenery, "slope", slopes[row]) if slopes[row] < SHEER else np.inf
        guesses[row] = min(severity(scenery, "step", rises[row]), as_slope)
    return guesses


def _spread(lines: Floats, guesses: Floats, sizes: Floats, clearance: float) -> list[int]:
    """The order to try the lines in, last first. Among equal guesses, each place has a turn before any has two."""
    order = np.lexsort((sizes.round(9), guesses.round(2)))
    places = np.floor((lines.mean(axis=1) - lines[0, 0]) / (4 * clearance)).tolist()
    seen: dict[tuple[float, ...], int] = {}
    turns = []
    for row in order.tolist():
        place = (*places[row], round(guesses[row], 1))
        seen[place] = seen.get(place, -1) + 1
        turns.append(seen[place])
    return list(order[np.lexsort((turns, guesses[order].round(2)))][::-1].tolist())
