"""The passages that a crowd has come upon. They are surveyed when an agent first walks in one, and forgotten when none
has for a while, so their number follows the crowd and not the level."""

import numpy as np

from navbake.crowd.agent_record import NO_PASSAGE
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.survey import PASSAGE_POINT, survey
from navbake.crowd.turns import CELL_KEYS, PASSAGE, PassageMap, first_unmapped, mark_overlapped, take_turns
from navbake.jit.records import Records, joined
from navbake.support.arrays import Flags, Ints
from navbake.surface.motion_queries import MotionQueries

_FORGET_AFTER, _SURVEY_AGAIN_AFTER = 120.0, 2.0
"""Seconds since a passage was last used, and since it was surveyed if the surface has changed."""


class Passages:
    def __init__(self) -> None:
        self.records, self._points = np.zeros(0, PASSAGE), np.zeros(0, PASSAGE_POINT)
        self._map = _map_of(self._points)

    def surface_changed(self) -> None:
        self.records["is_stale"] = True

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        # An array that comes out of a pickle may be read-only.
        self.records, self._points = joined(self.records), joined(self._points)
        self._map = _map_of(self._points)

    def update(self, queries: MotionQueries, table: AgentTable, waypoints: Records, narrow: Ints, dt: float) -> None:
        """Holds the agents whose turn it is not. `narrow` lists those that walk on narrow ground."""
        agents, passages = table.agents, self.records
        if len(passages):
            take_turns(agents, waypoints, self._map, passages, dt)
        # One passage at most is surveyed or forgotten in a step, which bounds its time.
        if len(narrow) and (row := first_unmapped(agents, narrow, self._map)) >= 0:
            points, is_same = survey(queries, agents[row : row + 1]), np.zeros(len(passages), bool)
            mark_overlapped(points, self._map, agents["height"][row], is_same)
            self._replace(agents, is_same, points)
        elif len(passages):
            is_due = passages["is_stale"] & (passages["age"] > _SURVEY_AGAIN_AFTER) & (passages["unused"] == 0)
            if (is_old := is_due | (passages["unused"] > _FORGET_AFTER)).any():
                self._replace(agents, np.arange(len(passages)) == is_old.argmax(), self._points[:0])

    def _replace(self, agents: Records, is_dropped: Flags, new: Records) -> None:
        """Forgets some passages, and adds one if there are `new` points."""
        numbers = np.append(np.where(is_dropped, NO_PASSAGE, np.cumsum(~is_dropped) - 1), NO_PASSAGE)
        points = self._points[~is_dropped[self._points["passage"]]]
        points["passage"], agents["passage"] = numbers[points["passage"]], numbers[agents["passage"]]
        agents["held"] &= agents["passage"] != NO_PASSAGE
        new["passage"] = np.count_nonzero(~is_dropped)
        self.records = joined(self.records[~is_dropped], np.zeros(min(len(new), 1), PASSAGE))
        self._points = joined(points, new)
        self._map = _map_of(self._points)


def _map_of(points: Records) -> PassageMap:
    """Lists each point in every cell that its disc may touch."""
    size = 2 * points["radius"].max(initial=1e-9)
    columns, rows = (
        np.floor((points[axis] + np.array([[-1], [1]]) * points["radius"]) / size).astype(np.int64) for axis in "xy"
    )
    keys = (columns[:, None] * CELL_KEYS + rows).reshape(-1)
    order = np.argsort(keys, kind="stable")
    return PassageMap(points, keys[order], np.tile(np.arange(len(points), dtype=np.int32), 4)[order], 1 / size)
