"""The passages that a crowd has come upon. They are surveyed when an agent first walks in one, and forgotten when none
has for a while, so their number follows the crowd and not the level."""

from itertools import compress

import numpy as np

from navbake.crowd.agent_record import NO_PASSAGE
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.passage_map import first_unmapped, map_of, mark_overlapped
from navbake.crowd.survey import PASSAGE_POINT, Survey, set_mouth, survey
from navbake.crowd.turns import PASSAGE, take_turns
from navbake.jit.records import Records, joined
from navbake.support.arrays import Flags, Ints
from navbake.surface.motion_queries import MotionQueries

_FORGET_AFTER, _SURVEY_AGAIN_AFTER = 120.0, 2.0
"""Seconds since a passage was last used, and since it was surveyed if the surface has changed."""


class Passages:
    def __init__(self) -> None:
        self.records, self._map = np.zeros(0, PASSAGE), map_of(np.zeros(0, PASSAGE_POINT))
        self._pairs: list[Ints] = []
        """Those of each passage's survey."""

    def surface_changed(self) -> None:
        self.records["is_stale"] = True

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        # An array that comes out of a pickle may be read-only.
        self.records, self._map = joined(self.records), map_of(joined(self._map.points))
        self._pairs = [pairs.copy() for pairs in self._pairs]

    def update(self, queries: MotionQueries, table: AgentTable, waypoints: Records, narrow: Ints, dt: float) -> None:
        """Holds the agents whose turn it is not. `narrow` lists those that walk on narrow ground."""
        agents, passages = table.agents, self.records
        # One passage at most is changed in a step, which bounds its time.
        if len(passages) and (landing := take_turns(agents, waypoints, self._map, passages, dt)) >= 0:
            self._add_mouth(landing)
        elif len(narrow) and (row := first_unmapped(agents, narrow, self._map)) >= 0:
            found, is_same = survey(queries, agents[row : row + 1]), np.zeros(len(passages), bool)
            mark_overlapped(found.points, self._map, agents["height"][row], is_same)
            self._forget(agents, is_same)
            self._add(found)
        elif len(passages):
            is_due = passages["is_stale"] & (passages["age"] > _SURVEY_AGAIN_AFTER) & (passages["unused"] == 0)
            if (is_old := is_due | (passages["unused"] > _FORGET_AFTER)).any():
                self._forget(agents, np.arange(len(passages)) == is_old.argmax())

    def _add(self, found: Survey) -> None:
        record = np.zeros(1, PASSAGE)
        record["mouths"], record["is_island"] = found.mouths, not found.mouths
        found.points["passage"] = len(self.records)
        self.records = joined(self.records, record)
        self._pairs.append(found.pairs)
        self._map = map_of(joined(self._map.points, found.points))

    def _add_mouth(self, landing: int) -> None:
        """Makes a mouth of a point where a link ends."""
        points = joined(self._map.points)
        passage = points["passage"][landing]
        first, end = np.searchsorted(points["passage"], (passage, passage + 1))
        set_mouth(points[first:end], self._pairs[passage], self.records["mouths"][passage], [landing - first])
        self.records["mouths"][passage] += 1
        self._map = self._map._replace(points=points)

    def _forget(self, agents: Records, is_dropped: Flags) -> None:
        numbers = np.append(np.where(is_dropped, NO_PASSAGE, np.cumsum(~is_dropped) - 1), NO_PASSAGE)
        points = self._map.points[~is_dropped[self._map.points["passage"]]]
        points["passage"], agents["passage"] = numbers[points["passage"]], numbers[agents["passage"]]
        agents["held"] &= agents["passage"] != NO_PASSAGE
        self.records, self._pairs = self.records[~is_dropped], list(compress(self._pairs, ~is_dropped))
        self._map = map_of(points)
