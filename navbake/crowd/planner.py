"""Keeps each agent's route in step with its target and with the surface."""

from functools import partial

import numpy as np

from navbake.crowd.agent_record import (
    BROKEN,
    IDLE,
    INTERVAL,
    MOVING,
    NEW_TARGET,
    NO_FIELD,
    NO_NEED,
    OFF_ROUTE,
    RESTING,
    TARGET_MOVED,
    WAITING,
)
from navbake.crowd.agent_table import Roster, phases
from navbake.crowd.budget import Repath, RepathBudget
from navbake.crowd.following import LOOK_EVERY
from navbake.crowd.routes import Routes, is_plain
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Record
from navbake.queries.path import Path
from navbake.support.arrays import Floats, Ints
from navbake.surface.surface import Surface

_REASONS = {
    NEW_TARGET: "new_target",
    TARGET_MOVED: "target_moved",
    BROKEN: "route_broken",
    OFF_ROUTE: "off_route",
    INTERVAL: "interval",
}
_URGENCY = {NEW_TARGET: 2, BROKEN: 2, OFF_ROUTE: 1, TARGET_MOVED: 1, INTERVAL: 0}
"""Added to the agent's priority. One that cannot walk on goes before one that might walk a better way."""
_CLEAR_GAIN = 0.9
"""An agent turns to another way only if that costs under this share of the one that it is on."""
_ALIKE = 0.9
"""The cosine between first legs above which a new route is no turn to another way."""


class Planner:
    def __init__(self, surface: Surface, roster: Roster, budget: RepathBudget, interval: float) -> None:
        self._surface, self._roster, self.budget, self.interval = surface, roster, budget, interval
        self.routes = Routes(surface.up == "y")
        self.paths: dict[int, Path] = {}
        """What each route was laid from. The route's last point may have moved on since."""

    def set_targets(self, rows: Ints, targets: Floats) -> None:
        """Asks for no search itself, so it is cheap to call in every frame."""
        bodies, plans = self._roster.bodies, self._roster.plans
        self.forget(rows[bodies["field"][rows] != NO_FIELD])
        plans["target"][rows] = targets
        has_moved = np.linalg.norm(targets - plans["planned"][rows], axis=1) > bodies["arrival_radius"][rows]
        is_new = ~bodies["has_target"][rows]
        self.stop(rows[is_new], NEW_TARGET)
        self.stop(rows[has_moved & (bodies["mode"][rows] == RESTING)], TARGET_MOVED)
        bodies["has_target"][rows] = True

    def forget(self, rows: Ints) -> None:
        """Leaves agents with no target. One that is on a link finishes it."""
        bodies = self._roster.bodies
        self.cancel(rows)
        self.stop(rows, NO_NEED)
        bodies["has_target"][rows], bodies["field"][rows] = False, NO_FIELD
        bodies["mode"][rows[bodies["mode"][rows] == WAITING]] = IDLE
        for row in rows.tolist() if self.paths else ():
            self.paths.pop(row, None)

    def stop(self, rows: Ints, need: int) -> None:
        """Drops the routes of agents, which then wait for new ones."""
        bodies = self._roster.bodies
        bodies["need"][rows] = need
        for name in ("next", "end", "partial", "away", "at_link", "unchecked"):
            bodies[name][rows] = 0
        bodies["mode"][rows[np.isin(bodies["mode"][rows], (IDLE, MOVING, RESTING))]] = WAITING

    def cancel(self, rows: Ints) -> None:
        bodies = self._roster.bodies
        for row in rows[bodies["queued"][rows]].tolist():
            self.budget.cancel(row)
        bodies["queued"][rows] = False

    def surface_changed(self) -> None:
        bodies = self._roster.bodies
        is_routed = bodies["next"] < bodies["end"]
        bodies["outdated"] |= is_routed
        bodies["unchecked"] |= is_routed & (bodies["mode"] != RESTING)
        # The change may have opened the way for those that stopped short.
        bodies["need"][is_routed & bodies["partial"] & (bodies["mode"] == RESTING)] = INTERVAL

    def check_routes(self) -> bool:
        """Looks for broken routes, at as many as the budget may scan. Returns whether any are left to look at."""
        bodies = self._roster.bodies
        rows = np.flatnonzero(bodies["unchecked"])
        first = np.argsort(-bodies["wait"][rows], kind="stable")[: self.budget._scans]
        bodies["wait"][rows] += 1
        bodies["wait"][rows[first]], bodies["unchecked"][rows[first]] = 0, False
        for row in rows[first].tolist():
            if bodies["next"][row] < bodies["end"][row] and not self.paths[row].valid:
                bodies["need"][row] = BROKEN
        return len(first) < len(rows)

    def tick(self, needy: Ints) -> None:
        bodies = self._roster.bodies
        for row in needy.tolist():
            body = bodies[row]
            ends = partial(self._position, row), partial(self._target, row)
            priority = body["priority"] + _URGENCY[body["need"]]
            terms = self._roster.terms[body["filter"]]
            self.budget._submit(row, *ends, terms, body["radius"], priority, _REASONS[body["need"]])
            body["queued"] = True
        for repath in self.budget.tick():
            self._take(repath)

    def _position(self, row: int) -> Floats:
        body = self._roster.bodies[row]
        return from_z_up(np.array([body["x"], body["y"], body["z"]]), self._surface.up)

    def _target(self, row: int) -> Floats:
        return from_z_up(self._roster.plans["target"][row], self._surface.up)

    def _take(self, repath: Repath) -> None:
        row, path = repath.agent, repath.path
        assert isinstance(row, int)
        body, plan = self._roster.bodies[row], self._roster.plans[row]
        if path.status == "off_surface":  # A grid has ground that is too tight for this body to set out from.
            self.routes.lay(self._roster.bodies, row, self._position(row)[None], [], True)
            self.paths[row] = path
        elif body["need"] in (INTERVAL, TARGET_MOVED) and (kept := self._old_way(row, body, path)) is not None:
            self.routes.lay(self._roster.bodies, row, *kept, is_plain(self.paths[row]))
        else:
            self.routes.lay(self._roster.bodies, row, path.points, list(path.links), is_plain(path))
            self.paths[row] = path
        if body["need"] == TARGET_MOVED:
            body["away"] = 0.0
        body["mode"], body["need"], body["partial"] = MOVING, NO_NEED, not path.complete
        body["queued"] = body["outdated"] = body["unchecked"] = False
        plan["planned"], plan["from_x"], plan["from_y"] = plan["target"], body["x"], body["y"]
        plan["replan_in"], plan["look_in"] = self.interval * (0.5 + phases(row)), LOOK_EVERY * phases(row)

    def _old_way(self, row: int, body: Record, new: Path) -> tuple[Floats, list[int]] | None:
        """The route that an agent is on and its links, led on to the new end, if turning away gains little."""
        if body["mode"] != MOVING or body["end"] - body["next"] < 2 or len(new.points) < 2:
            return None
        old, here, up = self.paths[row], self._position(row), self._surface.up
        way = np.vstack([here, from_z_up(self.routes.ahead(body), up)])
        if old.complete != new.complete or _set_out_alike(way, new.points) or not old.valid:
            return None
        if body["outdated"] and not is_plain(old):  # What it costs now is not known.
            return None
        links = (1 + np.flatnonzero(self.routes.waypoints["link"][body["next"] : body["end"]])).tolist()
        kept = self._led_on(way, links, new.points[-1])
        if kept is None or (is_plain(old) and not is_plain(new)):
            return None
        legs = to_z_up(np.diff(kept, axis=0), up)
        lengths = np.hypot(legs[:, 0], legs[:, 1])
        lengths[links] = np.linalg.norm(legs[links], axis=1)
        cost = lengths.sum() * (old.cost / old.plan_length if old.plan_length else 1.0)
        return (kept, links) if new.cost >= _CLEAR_GAIN * cost else None

    def _led_on(self, way: Floats, links: list[int], end: Floats) -> Floats | None:
        """Ending from the last corner keeps a target that wanders from leaving a trail of old ends."""
        if len(way) - 2 not in links and self._surface.raycast(way[-2], end).clear:
            return np.vstack([way[:-1], end])
        # A route's links are counted from its end, so one with links may not grow.
        return np.vstack([way, end]) if not links and self._surface.raycast(way[-1], end).clear else None


def _set_out_alike(way: Floats, other: Floats) -> bool:
    leg, other_leg = way[1] - way[0], other[1] - way[0]
    return bool(leg @ other_leg > _ALIKE * np.linalg.norm(leg) * np.linalg.norm(other_leg))
