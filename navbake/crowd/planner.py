"""Keeps routes up to date: queues the path search that each agent needs, and makes a route of the path."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, IDLE, MOVING, NO_FIELD, WAITING
from navbake.crowd.agent_table import AgentTable, stagger
from navbake.crowd.budget import PathRequest, RepathQueue, search_keywords
from navbake.crowd.repaths import (
    INTERVAL,
    JAM,
    NEW_TARGET,
    NO_REPATH,
    OFF_ROUTE,
    REASON_NAMES,
    ROUTE_BROKEN,
    TARGET_DRIFT,
    TARGET_MOVED,
    URGENCY,
    list_repaths,
)
from navbake.crowd.route_check import broken_routes, segment_of_link
from navbake.crowd.routes import LOOK_INTERVAL, WaypointStore, has_unit_cost
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Record
from navbake.queries.path import Path
from navbake.support.arrays import Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import QueryFilter
from navbake.surface.specs import JUMP_TAGS
from navbake.surface.surface import Surface

_SWITCH_COST = 0.9
"""Hysteresis: an agent switches to a route in another direction only if that costs under this fraction of its own."""
_FIRST_PATIENCE, _WALK_FOR_WAIT = 0.3, 10.0
"""An agent that is held up at a link for these seconds seeks a way with no generated links. It takes that once the way
is at most so many seconds longer for each second of its delay."""
_SAME_DIRECTION = 0.9
"""Two routes go in the same direction if the cosine between their first legs is above this."""


class RoutePlanner:
    def __init__(self, surface: Surface, table: AgentTable, queue: RepathQueue, replan_interval: float) -> None:
        self._surface, self._table, self.queue, self._replan_interval = surface, table, queue, replan_interval
        self.store, self._has_unchecked = WaypointStore(surface.up == "y"), False

    def set_targets(self, rows: Ints, targets: Floats) -> None:
        """Stores the targets. Only `update` asks for searches, so this is cheap to call in every frame."""
        agents, routes = self._table.agents, self._table.routes
        self.clear_targets(rows[agents["field"][rows] != NO_FIELD])
        before, routes["target"][rows] = routes["target"][rows], targets
        has_moved = np.linalg.norm(targets - routes["planned_target"][rows], axis=1) > agents["arrival_radius"][rows]
        self.drop_routes(rows[~agents["has_target"][rows]], NEW_TARGET)
        self.drop_routes(rows[has_moved & (agents["state"][rows] == AT_GOAL)], TARGET_MOVED)
        agents["has_target"][rows] = True
        is_new_errand = np.linalg.norm(targets - before, axis=1) > TARGET_DRIFT * agents["remaining"][rows]
        routes["is_detour"][rows[is_new_errand]] = routes["on_foot"][rows[is_new_errand]] = False

    def clear_targets(self, rows: Ints) -> None:
        """Leaves agents with no target and no flow field. One that is on a link still finishes it."""
        agents = self._table.agents
        self.cancel(rows)
        self.drop_routes(rows, NO_REPATH)
        agents["has_target"][rows], agents["field"][rows] = False, NO_FIELD
        agents["state"][rows[agents["state"][rows] == WAITING]] = IDLE

    def drop_routes(self, rows: Ints, reason: int) -> None:
        """Stops agents, which then wait for new routes."""
        agents = self._table.agents
        agents["repath"][rows] = reason
        for name in ("next", "end", "partial", "displaced_time", "link_ahead", "unchecked", "lost_time", "left_field"):
            agents[name][rows] = 0
        for name in ("is_detour", "on_foot", "detour_tries", "next_detour"):
            self._table.routes[name][rows] = 0
        agents["state"][rows[np.isin(agents["state"][rows], (IDLE, MOVING, AT_GOAL))]] = WAITING

    def cancel(self, rows: Ints) -> None:
        """Withdraws these agents' requests. They leave the queue in the next `update`."""
        self._table.agents["queued"][rows] = False

    def invalidate(self, rows: Ints) -> None:
        """Has agents search again, unless they have arrived, because their radius or query filter has changed."""
        agents, routed = self._table.agents, rows[self._table.has_route(rows)]
        self.cancel(rows)
        agents["repath"][routed[(agents["state"][routed] != AT_GOAL) | agents["partial"][routed]]] = ROUTE_BROKEN

    def surface_changed(self) -> None:
        agents, has_route, self._has_unchecked = self._table.agents, self._table.has_route(slice(None)), True
        agents["outdated"] |= has_route
        agents["unchecked"] |= has_route & (agents["state"] != AT_GOAL)
        # The change may have opened the way for those that stopped short of their targets.
        agents["repath"][has_route & agents["partial"] & (agents["state"] == AT_GOAL)] = INTERVAL

    def update(self, queries: MotionQueries, dt: float) -> None:
        """Queues a request for each agent that needs a search, and runs one tick of the queue."""
        if self._has_unchecked:
            self._check_routes(queries)
        if self.queue.waiting:
            waiting = np.fromiter(self.queue.waiting, np.int32)
            for row in waiting[~self._table.agents["queued"][waiting]].tolist():
                self.queue.cancel(row)
        agents, rows = self._table.agents, np.empty(len(self._table.agents), np.int32)
        for row in rows[: list_repaths(agents, self._table.routes, dt, self._replan_interval, rows)].tolist():
            agent, ends = agents[row], (partial(self._position, row), partial(self._target, row))
            reason, on_foot = agent["repath"], self._searches_on_foot(row)
            request = PathRequest(*ends, self._filter(row, on_foot), self._ground_radius(agent), REASON_NAMES[reason])
            self.queue.submit(row, request, agent["priority"] + URGENCY[reason])
            agent["queued"], self._table.routes["asked_on_foot"][row] = True, on_foot
        for repath in self.queue.tick():
            assert isinstance(repath.agent, int)
            self._accept(repath.agent, repath.path)

    def path_between(self, row: int, start: Floats, goal: Floats) -> Path:
        """A path for an agent, outside the budget. The points are in the level's frame."""
        return self._surface.find_path(start, goal, **self.keywords(row))

    def keywords(self, row: int) -> dict[str, Any]:
        """Those of `find_path` for an agent."""
        query_filter = self._filter(row, self._table.routes["on_foot"][row])
        return search_keywords(self._surface, query_filter, self._ground_radius(self._table.agents[row]))

    def _filter(self, row: int, on_foot: bool) -> QueryFilter:
        agent, route = self._table.agents[row], self._table.routes[row]
        found = self._table.filters[int(agent["filter"])]
        if agent["left_field"]:
            of_field = self._table.filters[int(route["field_filter"])]
            found = of_field._replace(avoid=of_field.avoid | found.avoid)
        return found._replace(avoid=found.avoid | JUMP_TAGS) if on_foot else found

    def _searches_on_foot(self, row: int) -> bool:
        return bool(self._table.routes["on_foot"][row] or self._table.agents["repath"][row] == JAM)

    def _ground_radius(self, agent: Record) -> float:
        return backend_of(self._surface).motion_queries().ground_radius(float(agent["radius"]))

    def follow(self, row: int, parts: Sequence[Path]) -> None:
        """Gives an agent a route along paths that follow one another."""
        firsts = np.cumsum([0, *(len(part.points) - 1 for part in parts)]).tolist()
        points = np.concatenate([parts[0].points, *(part.points[1:] for part in parts[1:])])
        links = [first + segment for first, part in zip(firsts, parts, strict=False) for segment in part.links]
        length = sum(part.plan_length for part in parts)
        self._table.routes["cost_factor"][row] = sum(part.cost for part in parts) / length if length else 1.0
        self._assign(row, points, links, all(map(has_unit_cost, parts)))

    def splice(self, row: int, path: Path, count: int) -> None:
        """Replaces the next waypoints of an agent by a path that ends at the last of them."""
        agent, joint = self._table.agents[row], len(path.points) - count
        rest = from_z_up(self.store.points_ahead(agent)[count:], self._surface.up)
        links = [*path.links, *(joint + each for each in self.store.links_ahead(agent) if each >= count - 1)]
        self._assign(row, np.vstack([path.points, rest]), links, self._has_unit_cost(agent) and has_unit_cost(path))

    def _assign(self, row: int, points: Floats, links: list[int], unit_cost: bool) -> None:
        agent, route = self._table.agents[row], self._table.routes[row]
        old = self.store.points_ahead(agent)[self.store.links_ahead(agent)] if agent["has_claim"] else None
        # Shortcuts know only the agent's own filter, so one that has left a flow field takes none.
        self.store.assign(self._table.agents, row, points, links, unit_cost and not agent["left_field"])
        route["leg_x"], route["leg_y"], route["link_patience"] = agent["x"], agent["y"], _FIRST_PATIENCE
        if old is not None:
            agent["has_claim"] = np.array_equal(old, self.store.points_ahead(agent)[self.store.links_ahead(agent)])

    def _has_unit_cost(self, agent: Record) -> bool:
        return bool(self.store.waypoints["unit_cost"][agent["next"]])

    def _check_routes(self, queries: MotionQueries) -> None:
        """Marks the routes that a change has broken. It checks at most `scans` in a step, longest unchecked first."""
        agents, routes = self._table.agents, self._table.routes
        rows = np.flatnonzero(agents["unchecked"]).astype(np.int32)
        due = rows[np.argsort(-routes["unchecked_steps"][rows], kind="stable")[: self.queue.scans]]
        routes["unchecked_steps"][rows] += 1
        routes["unchecked_steps"][due], agents["unchecked"][due] = 0, False
        routed = due[self._table.has_route(due)]
        agents["repath"][broken_routes(queries, self._table, self.store.waypoints, routed, self._has_link)] = (
            ROUTE_BROKEN
        )
        self._has_unchecked = len(due) < len(rows)

    def _has_link(self, row: int, ends: Floats) -> bool:
        ends = from_z_up(ends, self._surface.up)
        return segment_of_link(self.path_between(row, *ends), ends, self._table.agents[row]) is not None

    def _position(self, row: int) -> Floats:
        agent = self._table.agents[row]
        return from_z_up(np.array([agent["x"], agent["y"], agent["z"]]), self._surface.up)

    def _target(self, row: int) -> Floats:
        agent = self._table.agents[row]
        target = self.store.points_ahead(agent)[0] if self._rejoins(row) else self._table.routes["target"][row]
        return from_z_up(target, self._surface.up)

    def _rejoins(self, row: int) -> bool:
        """Whether an agent searches only for the way back to its route. The best path would lead into the jam again."""
        agent = self._table.agents[row]
        return bool(
            self._table.routes["is_detour"][row] and agent["repath"] == OFF_ROUTE and agent["next"] < agent["end"]
        )

    def _accept(self, row: int, path: Path) -> None:
        """Sets an agent off along the result of its search."""
        agent, route = self._table.agents[row], self._table.routes[row]
        agent["queued"] = False
        if route["asked_on_foot"] != self._searches_on_foot(row):
            return  # That changed while it waited, so it asks again.
        if self._rejoins(row):
            route["is_detour"] = path.complete
            if path.complete:
                self.splice(row, path, 1)
                agent["repath"] = NO_REPATH
            return
        if agent["repath"] == JAM:
            self._walk_round(row, path)
            return
        if route["on_foot"] and not path.complete:
            route["on_foot"] = False  # It still has its reason, so it searches again.
            return
        if path.status == "off_surface":  # On a grid, the ground where it stands may be too narrow for its radius.
            self._assign(row, self._position(row)[None], [], True)
        elif agent["repath"] in (INTERVAL, TARGET_MOVED) and (kept := self._route_to_keep(row, agent, path)):
            self._assign(row, *kept, self._has_unit_cost(agent))
        else:
            self.follow(row, [path])
            route["is_detour"] = False
        if agent["repath"] == TARGET_MOVED:
            agent["displaced_time"] = 0.0
        agent["state"], agent["repath"], agent["partial"] = MOVING, NO_REPATH, not path.complete
        agent["outdated"] = agent["unchecked"] = False
        route["planned_target"], route["look_timer"] = route["target"], LOOK_INTERVAL * stagger(row)
        route["replan_timer"] = self._replan_interval * (0.5 + stagger(row))

    def _walk_round(self, row: int, path: Path) -> None:
        """Switches an agent that is held up at a link to a path without it, or sets how long it waits before that."""
        agent, route = self._table.agents[row], self._table.routes[row]
        agent["repath"], route["link_patience"] = NO_REPATH, math.inf
        if path.complete and not path.links:
            extra = (path.cost - agent["remaining"] * route["cost_factor"]) / agent["max_speed"]
            route["link_patience"] = extra / _WALK_FOR_WAIT
            if agent["delay"] >= route["link_patience"]:
                self.follow(row, [path])
                route["is_detour"], route["on_foot"] = False, True

    def _route_to_keep(self, row: int, agent: Record, new: Path) -> tuple[Floats, list[int]] | None:
        """The points and links of the current route, ending where `new` ends; or None to switch to `new`."""
        if agent["state"] != MOVING or agent["end"] - agent["next"] < 2 or len(new.points) < 2:
            return None
        if agent["partial"] == new.complete or agent["unchecked"]:
            return None
        route, up = self._table.routes[row], self._surface.up
        points = np.vstack([self._position(row), from_z_up(self.store.points_ahead(agent), up)])
        links = [1 + each for each in self.store.links_ahead(agent)]
        if not route["is_detour"]:
            may_cost_more = not has_unit_cost(new) if self._has_unit_cost(agent) else agent["outdated"]
            if may_cost_more or _same_direction(points, new.points):
                return None
        kept = self._with_end(points, links, new.points[-1])
        if kept is None:
            return None
        legs = to_z_up(np.diff(kept, axis=0), up)
        lengths = np.hypot(legs[:, 0], legs[:, 1])
        lengths[links] = np.linalg.norm(legs[links], axis=1)
        is_worth_it = new.cost < _SWITCH_COST * lengths.sum() * route["cost_factor"] and not route["is_detour"]
        return None if is_worth_it else (kept, links)

    def _with_end(self, points: Floats, links: list[int], end: Floats) -> Floats | None:
        """Replaces a route's last point by `end`, or failing that appends it. None if walls block both."""
        if len(points) - 2 not in links and self._surface.raycast(points[-2], end).clear:
            return np.vstack([points[:-1], end])
        if np.array_equal(points[-1], end):
            return points
        return np.vstack([points, end]) if self._surface.raycast(points[-1], end).clear else None


def _same_direction(points: Floats, other: Floats) -> bool:
    leg, other_leg = points[1] - points[0], other[1] - other[0]
    return bool(leg @ other_leg > _SAME_DIRECTION * np.linalg.norm(leg) * np.linalg.norm(other_leg))
