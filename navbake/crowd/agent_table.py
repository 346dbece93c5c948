"""The agents of a crowd, in rows that keep their numbers."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.agent_record import BODY, IDLE, NO_FIELD, PLAN, REMOVED
from navbake.errors import QueryError
from navbake.jit.records import Records, joined
from navbake.settings import Agent
from navbake.support.arrays import Ints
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
_GOLDEN = 0.6180339887498949
"""Its multiples spread evenly over a period, however many there are."""


class Roster:
    def __init__(self) -> None:
        self._bodies, self._plans, self.count = np.zeros(0, BODY), np.zeros(0, PLAN), 0
        self.terms: list[QueryFilter] = [DEFAULT_FILTER]
        self._free: list[int] = []
        self._largest: tuple[float, float] | None = None
        """The radius and the speed of moving obstacles that neighbour distances allow for; None if they are stale."""
        self._has_warned = False

    @property
    def bodies(self) -> Records:
        return self._bodies[: self.count]

    @property
    def plans(self) -> Records:
        return self._plans[: self.count]

    def with_guests(self, guests: Records) -> Records:
        """The bodies, and after them some that last for one step."""
        self._reserve(len(guests))
        self._bodies[self.count : self.count + len(guests)] = guests
        return self._bodies[: self.count + len(guests)]

    def rows(self, ids: ArrayLike) -> Ints:
        """Checks ids, or a mask of rows."""
        try:
            given = np.atleast_1d(np.asarray(ids))
        except ValueError:
            given = np.array([None])
        if given.dtype.kind == "b" and given.shape == (self.count,):
            given = np.flatnonzero(given)
        if given.ndim != 1 or (given.dtype.kind not in "iu" and len(given)):
            raise QueryError(f"ids is {reprlib.repr(ids)}; it must be the numbers that `add` returned.")
        is_known = (given >= 0) & (given < self.count)
        is_known[is_known] = self.bodies["mode"][given[is_known].astype(np.int32)] != REMOVED
        if not is_known.all():
            raise QueryError(f"There is no agent {given[np.argmin(is_known)]}: it was removed, or never added.")
        return given.astype(np.int32)

    def add(self, count: int, settings: Mapping[str, Any], agent: Agent | None) -> Ints:
        """Rows for idle agents that are still to be placed. What `settings` leaves out follows from the rest."""
        reused, self._free = self._free[:count], self._free[count:]
        fresh = count - len(reused)
        self._reserve(fresh)
        rows = np.array([*reused, *range(self.count, self.count + fresh)], np.int32)
        self.count += fresh
        new = np.zeros(count, BODY)
        for name, values in {**_DEFAULTS, "radius": (agent or Agent()).radius, **settings}.items():
            new[name] = values
        size = np.maximum(new["radius"], new["max_speed"] / 30)
        derived = {"acceleration": 6 * new["max_speed"], "arrival_radius": size / 4}
        for name, values in {**derived, "height": agent.height if agent else 4 * size, **settings}.items():
            new[name] = values
        new["mode"], new["field"], new["least_clearance"], new["search_radius"] = IDLE, NO_FIELD, np.inf, 4 * size
        self._bodies[rows], self._plans[rows] = new, np.zeros(1, PLAN)
        self.configure(rows, settings)
        return rows

    def configure(self, rows: Ints, settings: Mapping[str, Any]) -> None:
        for name, values in settings.items():
            self.bodies[name][rows] = values
        if "neighbour_distance" in settings:
            self.bodies["own_distance"][rows] = True
        self._largest = None

    def set_terms(self, rows: Ints, terms: QueryFilter) -> None:
        if terms not in self.terms:
            self.terms.append(terms)
        self.bodies["filter"][rows] = self.terms.index(terms)

    def remove(self, rows: Ints) -> None:
        for axis in "xyz":
            self.bodies[axis][rows], self.bodies[f"v{axis}"][rows] = np.nan, 0.0
        self.bodies["mode"][rows] = REMOVED
        self._free, self._largest = sorted({*self._free, *rows.tolist()}), None

    def fit_distances(self, radius: float, speed: float) -> None:
        """Lets each agent see any conflict within its horizon, given the largest and fastest moving obstacle."""
        if self._largest == (radius, speed):
            return
        self._largest, bodies = (radius, speed), self.bodies
        is_solid = (bodies["mode"] != REMOVED) & (bodies["radius"] > 0)
        radius, speed = (
            bodies["radius"].max(initial=radius, where=is_solid),
            bodies["max_speed"].max(initial=speed, where=is_solid),
        )
        needed = bodies["radius"] + radius + (bodies["max_speed"] + speed) * bodies["horizon"]
        np.copyto(bodies["neighbour_distance"], needed, where=~bodies["own_distance"])
        is_short = is_solid & (bodies["neighbour_distance"] < needed * (1 - 1e-9))
        if is_short.any() and not self._has_warned:
            self._has_warned, row = True, int(np.argmax(is_short))
            warn(
                f"Agent {row} has a neighbour_distance of {bodies['neighbour_distance'][row]:g}, but a conflict within "
                f"its horizon can start {needed[row]:g} away. Raise it to that, or shorten the horizon."
            )

    def _reserve(self, count: int) -> None:
        if self.count + count > len(self._bodies):
            more = max(count, self.count // 2) + 8
            self._bodies, self._plans = (
                joined(self._bodies, np.zeros(more, BODY)),
                joined(self._plans, np.zeros(more, PLAN)),
            )


def phases(rows: Ints | int) -> Any:
    """A share of a period for each agent, so that they do not all do a thing in the same step."""
    return (rows + 1) * _GOLDEN % 1
