"""The agents of a crowd, as parallel arrays of AGENT and ROUTE records. An agent's id is its row."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.agent_record import AGENT, IDLE, NO_FIELD, NO_PASSAGE, REMOVED
from navbake.crowd.routes import ROUTE
from navbake.errors import FileError, QueryError
from navbake.jit.records import Records, joined
from navbake.settings import Agent
from navbake.support.arrays import Flags, Floats, Ints
from navbake.support.warn import warn
from navbake.surface.query_filter import DEFAULT_FILTER, QueryFilter

_DEFAULTS = {
    "max_speed": 3.0,
    "max_neighbours": 10,
    "horizon": 1.0,
    "wall_horizon": 0.3,
    "priority": 1.0,
    "layers": 1,
    "mask": 2**32 - 1,
}
_CACHE_LINE = 64
_GOLDEN_RATIO = 0.6180339887498949


class AgentTable:
    """`agents` and `routes` are views of buffers that move when they grow: fetch them again after rows are added."""

    def __init__(self) -> None:
        self.agents = self._agent_buffer = np.zeros(0, AGENT)
        self.routes = self._route_buffer = np.zeros(0, ROUTE)
        self.filters: list[QueryFilter] = [DEFAULT_FILTER]
        self.free_rows: tuple[int, ...] = ()
        """Those of removed agents, in the order that `add` takes them."""
        self.may_have_piles = False
        self._fitted_for: tuple[float, float] | None = None
        """The arguments of the last `fit_neighbour_distances`, or None if the agents have changed since."""
        self._has_warned = False

    def points(self, rows: Ints, prefix: str = "") -> Floats:
        """(n, 3): the agents' positions, or with the prefix "goal_" their goals."""
        return np.column_stack([self.agents[prefix + axis][rows] for axis in "xyz"])

    def has_route(self, rows: Ints | slice) -> Flags:
        return np.asarray(self.agents["next"][rows] < self.agents["end"][rows])

    def with_obstacles(self, obstacles: list[Records]) -> Records:
        """The agents, followed by copies of the moving obstacles' records, which last for one step."""
        count = len(self.agents)
        if obstacles:
            self._resize(count, spare=len(obstacles))
            self._agent_buffer[count : count + len(obstacles)] = joined(*obstacles)
        return self._agent_buffer[: count + len(obstacles)]

    def checked_rows(self, ids: ArrayLike) -> Ints:
        """The rows for a user's ids, or for a boolean mask of rows."""
        try:
            given = np.atleast_1d(np.asarray(ids))
        except ValueError:
            given = np.array([None])
        if given.dtype.kind == "b" and given.shape == self.agents.shape:
            given = np.flatnonzero(given)
        if given.ndim != 1 or (given.dtype.kind not in "iu" and len(given)):
            raise QueryError(f"ids is {reprlib.repr(ids)}; it must be the numbers that `add` returned.")
        is_known = (given >= 0) & (given < len(self.agents))
        is_known[is_known] = self.agents["state"][given[is_known].astype(np.int32)] != REMOVED
        if not is_known.all():
            raise QueryError(f"There is no agent {given[np.argmin(is_known)]}: it was removed, or never added.")
        return given.astype(np.int32)

    def add(self, count: int, settings: Mapping[str, Any], baked: Agent | None) -> Ints:
        """Adds idle agents with no position yet. Missing settings are derived from the given ones and from `baked`."""
        reused, self.free_rows = self.free_rows[:count], self.free_rows[count:]
        first = len(self.agents)
        self._resize(first + count - len(reused))
        rows = np.array([*reused, *range(first, len(self.agents))], np.int32)
        new = np.zeros(count, AGENT)
        for name, values in {**_DEFAULTS, "radius": (baked or Agent()).radius, **settings}.items():
            new[name] = values
        scale = np.maximum(new["radius"], new["max_speed"] / 30)
        new["acceleration"], new["arrival_radius"] = 6 * new["max_speed"], scale / 4
        new["height"] = baked.height if baked else 4 * scale
        new["state"], new["field"], new["least_clearance"], new["query_radius"] = IDLE, NO_FIELD, np.inf, 4 * scale
        new["passage"], new["is_new"], self.may_have_piles = NO_PASSAGE, True, True
        self.agents[rows], self.routes[rows] = new, np.zeros(1, ROUTE)
        self.configure(rows, settings)
        return rows

    def configure(self, rows: Ints, settings: Mapping[str, Any]) -> None:
        for name, values in settings.items():
            self.agents[name][rows] = values
        if "neighbour_distance" in settings:
            self.agents["has_own_distance"][rows] = True
        self.refit()

    def refit(self) -> None:
        """Has the next `fit_neighbour_distances` start afresh."""
        self._fitted_for = None

    def filter_index(self, query_filter: QueryFilter) -> int:
        if query_filter not in self.filters:
            self.filters.append(query_filter)
        return self.filters.index(query_filter)

    def set_filter(self, rows: Ints, query_filter: QueryFilter) -> None:
        self.agents["filter"][rows] = self.filter_index(query_filter)

    def set_velocities(self, rows: Ints, velocities: Floats) -> None:
        self.agents["vx"][rows], self.agents["vy"][rows], self.agents["vz"][rows] = velocities.T

    def remove(self, rows: Ints) -> None:
        self.agents["x"][rows] = self.agents["y"][rows] = self.agents["z"][rows] = np.nan
        self.set_velocities(rows, np.zeros(3))
        self.agents["state"][rows], self.agents["excluded"][rows] = REMOVED, False
        self.free_rows, self._fitted_for = tuple(sorted({*self.free_rows, *rows.tolist()})), None

    def fit_neighbour_distances(self, obstacle_radius: float, obstacle_speed: float) -> None:
        """Sets each `neighbour_distance` to cover any collision within the agent's time horizon, or warns if the user
        set a shorter one. The arguments are the largest among the moving obstacles."""
        if self._fitted_for == (obstacle_radius, obstacle_speed):
            return
        self._fitted_for, agents = (obstacle_radius, obstacle_speed), self.agents
        is_solid = (agents["state"] != REMOVED) & (agents["radius"] > 0)
        radius = agents["radius"].max(initial=obstacle_radius, where=is_solid)
        speed = agents["max_speed"].max(initial=obstacle_speed, where=is_solid)
        needed = agents["radius"] + radius + (agents["max_speed"] + speed) * agents["horizon"]
        np.copyto(agents["neighbour_distance"], needed, where=~agents["has_own_distance"])
        is_short = is_solid & (agents["neighbour_distance"] < needed * (1 - 1e-9))
        if is_short.any() and not self._has_warned:
            self._has_warned, row = True, int(np.argmax(is_short))
            warn(
                f"Agent {row} has a neighbour_distance of {agents['neighbour_distance'][row]:g}, but a conflict within "
                f"its horizon can start {needed[row]:g} away. Raise it to that, or shorten the horizon."
            )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("_buffer")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if (self.agents.dtype, self.routes.dtype) != (AGENT, ROUTE):
            self.agents, self.routes = (rearranged(each, self.agents, self.routes) for each in (AGENT, ROUTE))
        # An array that comes out of a pickle may be read-only.
        self.agents = self._agent_buffer = _aligned_copy(self.agents)
        self.routes = self._route_buffer = _aligned_copy(self.routes)

    def _resize(self, count: int, spare: int = 0) -> None:
        if count + spare > len(self._agent_buffer):
            more = max(count + spare - len(self.agents), len(self.agents) // 2) + 8
            self._agent_buffer = _aligned_copy(self._agent_buffer, more)
            self._route_buffer = _aligned_copy(self._route_buffer, more)
        self.agents, self.routes = self._agent_buffer[:count], self._route_buffer[:count]


def _aligned_copy(records: Records, more: int = 0) -> Records:
    """A copy that starts on a cache line, followed by `more` records of zeros.

    Unlike that of `joined`, its memory is numpy's own, which takes huge pages where the system has them.
    """
    size = (len(records) + more) * records.itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    aligned = memory[-memory.ctypes.data % _CACHE_LINE :][:size]
    aligned[: records.nbytes] = records.view(np.uint8)
    return aligned.view(records.dtype)


def rearranged(dtype: np.dtype[Any], *pickled: Records) -> Records:
    """Records that take each field by its name from parallel arrays, which another version laid out."""
    columns = {name: each[name] for each in pickled for name in each.dtype.names or ()}
    records = np.zeros(len(pickled[0]), dtype)
    for name in dtype.names or ():
        if name not in columns:
            raise FileError("This crowd was pickled by another version of navbake. Load it with that version.")
        records[name] = columns[name]
    return records


def stagger(rows: Ints | int) -> Any:
    """A fraction from 0 to 1 for each agent, evenly spread, so that their timers do not all run out in one step."""
    return (rows + 1) * _GOLDEN_RATIO % 1
