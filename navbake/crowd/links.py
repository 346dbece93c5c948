"""Takes agents onto off-mesh links and off them. While on one, they move in `steering` and `apply_step`."""

import math
from dataclasses import dataclass

import numpy as np

from navbake.crowd.agent_record import NO_FIELD, ON_LINK
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.follow_field import FieldFollower
from navbake.crowd.planner import ROUTE_BROKEN, RoutePlanner
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Record
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints
from navbake.surface.handles import Link


@dataclass(frozen=True, eq=False)
class Crossing:
    """An agent's crossing of a link. `start` and `end` are on the ground, in the order that it travels."""

    link: Link
    start: Floats
    end: Floats


class LinkTraversal:
    def __init__(self, table: AgentTable, planner: RoutePlanner, field_follower: FieldFollower, up: Up) -> None:
        self._table, self._planner, self._field_follower, self._up = table, planner, field_follower, up
        self.crossings: dict[int, Crossing] = {}
        """By agent id, in the level's frame."""

    def enter(self, rows: Ints) -> None:
        """Puts agents that stand at the starts of links onto them, if those are free."""
        for row in rows.tolist():
            agent = self._table.agents[row]
            has_route = agent["next"] < agent["end"]
            crossing = self._route_crossing(row, agent) if has_route else self._field_crossing(agent)
            if crossing is not None and self._is_free(crossing, agent):
                self._planner.cancel(np.array([row], np.int32))
                self.crossings[row] = crossing
                agent["state"], agent["remaining"], agent["at_link"], agent["stall_time"] = ON_LINK, math.inf, False, 0
                agent["steer_x"], agent["steer_y"], agent["steer_z"] = to_z_up(crossing.end, self._up)
                agent["next"], agent["excluded"] = agent["next"] + has_route, False

    def finished(self) -> Ints:
        rows = np.array(list(self.crossings), np.int32)
        return rows.compress(self._table.agents["remaining"][rows] == 0)

    def leave(self, rows: Ints) -> Floats:
        """Advances the agents' routes past their links, and returns the links' ends in the Z-up frame."""
        agents, routes = self._table.agents, self._table.routes
        ends = to_z_up(np.array([self.crossings.pop(row).end for row in rows.tolist()]).reshape(-1, 3), self._up)
        routes["leg_x"][rows], routes["leg_y"][rows] = ends[:, 0], ends[:, 1]
        routed = rows[agents["next"][rows] + 1 < agents["end"][rows]]
        agents["next"][routed] += ~self._planner.store.waypoints["starts_link"][agents["next"][routed]]
        return ends

    def _route_crossing(self, row: int, agent: Record) -> Crossing | None:
        path = self._planner.paths[row]
        start = len(path.points) - int(agent["end"] - agent["next"])
        link = path.links[start]
        if agent["repath"] == ROUTE_BROKEN or ((agent["unchecked"] or not link.enabled) and not path.valid):
            agent["repath"] = ROUTE_BROKEN
            return None
        return Crossing(link, path.points[start], path.points[start + 1])

    def _field_crossing(self, agent: Record) -> Crossing | None:
        if agent["field"] == NO_FIELD:
            return None
        here = from_z_up(np.array([[agent["x"], agent["y"], agent["z"]]]), self._up)
        flow = self._field_follower.fields[int(agent["field"])].read(here)
        return Crossing(flow.links[0], flow.waypoints[0], flow.link_ends[0]) if flow.takes_link[0] else None

    def _is_free(self, crossing: Crossing, agent: Record) -> bool:
        """A link takes agents in one direction at a time, each once the one before is clear of its start in plan."""
        for row, taken in self.crossings.items():
            other = self._table.agents[row]
            is_solid = agent["radius"] > 0 and other["radius"] > 0
            if taken.link is crossing.link and is_solid and agent["mask"] & other["layers"]:
                is_oncoming = (taken.end - taken.start) @ (crossing.end - crossing.start) < 0
                distance = math.hypot(other["x"] - agent["x"], other["y"] - agent["y"])
                if is_oncoming or distance < 0.9 * (agent["radius"] + other["radius"]):
                    return False
        return True
