"""Takes agents onto off-mesh links and off them, and aims them along their trajectories in between."""

import math
from dataclasses import dataclass, field

import numpy as np

from navbake.crowd.agent_record import NO_FIELD, ON_LINK
from navbake.crowd.agent_table import AgentTable, stagger
from navbake.crowd.follow_field import FieldFollower
from navbake.crowd.link_claims import claim_links
from navbake.crowd.planner import RoutePlanner
from navbake.crowd.repaths import ROUTE_BROKEN
from navbake.crowd.route_check import segment_of_link
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors import distance3, lerp3, position3, row
from navbake.jit import kernel
from navbake.jit.records import Record, Records
from navbake.queries.path import Path
from navbake.settings import Up
from navbake.support.arrays import Floats, Ints
from navbake.surface.flow_field import path_under_filter_of
from navbake.surface.handles import Link

_TURN_BACK_AFTER, _PAUSE = 1.0, 1.5
"""An agent that others stop on a link turns back, and then pauses, for between once and twice these seconds."""


@dataclass(frozen=True, eq=False)
class Crossing:
    """An agent's crossing of a link. `start` and `end` are on the ground, in the order that it travels."""

    link: Link
    start: Floats
    end: Floats
    trajectory: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """The points that its feet pass, from `start` to `end`."""

    @property
    def tags(self) -> frozenset[str]:
        """The link's, by which a game picks an animation."""
        return self.link.tags


class LinkTraversal:
    def __init__(self, table: AgentTable, planner: RoutePlanner, field_follower: FieldFollower, up: Up) -> None:
        self._table, self._planner, self._field_follower, self._up = table, planner, field_follower, up
        self.crossings: dict[int, Crossing] = {}
        """By agent id, in the level's frame."""
        self._courses: dict[int, Floats] = {}
        """The points that each of those agents passes, from where it set out, in the Z-up frame."""
        self._points: Floats = np.empty((0, 3))
        """The courses end to end."""

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._points = self._points.copy()  # An array that comes out of a pickle may be read-only.

    def update(self, rows: Ints, dt: float) -> None:
        """Settles the claims of the agents near links, lets them enter, and sets the steer points of those on one."""
        agents = self._table.agents
        for each in claim_links(agents, rows, self._planner.store.waypoints, dt).tolist():
            if crossing := self._crossing_ahead(each, agents[each]):
                self._enter(each, crossing)
        stalled = rows[(agents["state"][rows] == ON_LINK) & ~agents["manual_links"][rows]]
        for each in stalled[agents["stall_time"][stalled] > _TURN_BACK_AFTER * (1 + stagger(stalled))].tolist():
            self._turn_back(each)
        _aim(agents, rows, self._points, dt)

    def forget(self, rows: Ints) -> None:
        for each in rows.tolist():
            self.crossings.pop(each, None)
            self._courses.pop(each, None)

    def finished(self) -> Ints:
        rows = np.array(list(self.crossings), np.int32)
        return rows.compress(self._table.agents["remaining"][rows] == 0)

    def leave(self, rows: Ints) -> Floats:
        """Advances the agents' routes past their links, and returns the links' ends in the Z-up frame.

        One that has turned back is where it set out, with no route.
        """
        agents, routes = self._table.agents, self._table.routes
        ends = to_z_up(np.array([self.crossings[each].end for each in rows.tolist()]).reshape(-1, 3), self._up)
        is_back = agents["is_returning"][rows] & (agents["remaining"][rows] == 0)
        ends[is_back], agents["next"][rows[is_back]] = agents["link_end"][rows[is_back]], agents["end"][rows[is_back]]
        agents["link_pause"][rows[is_back]] = _PAUSE * (1 + stagger(rows[is_back]))
        self.forget(rows)
        routes["leg_x"][rows], routes["leg_y"][rows] = ends[:, 0], ends[:, 1]
        routed = rows[agents["next"][rows] + 1 < agents["end"][rows]]
        agents["next"][routed] += ~self._planner.store.waypoints["starts_link"][agents["next"][routed]]
        agents["has_claim"][rows], agents["link_ahead"][rows] = agents["has_further_link"][rows] & ~is_back, False
        return ends

    def _crossing_ahead(self, index: int, agent: Record) -> Crossing | None:
        """A route holds only points, so this searches across the link for its handle and trajectory as they are now."""
        ends = from_z_up(np.array([agent["link_start"], agent["link_end"]]), self._up)
        if agent["next"] == agent["end"]:
            return None if agent["field"] == NO_FIELD else self._field_crossing(agent)
        if agent["repath"] == ROUTE_BROKEN:
            return None
        path = self._planner.path_between(index, *ends)
        if crossing := _crossing_of(path, ends, agent):
            return crossing
        if path.complete and not agent["unchecked"]:  # Another way is as cheap.
            self._planner.splice(index, path, 2)
        else:
            agent["repath"] = ROUTE_BROKEN
        return None

    def _field_crossing(self, agent: Record) -> Crossing | None:
        followed = self._field_follower.fields[int(agent["field"])]
        flow = followed.read(from_z_up(np.array([[agent["x"], agent["y"], agent["z"]]]), self._up))
        if not flow.takes_link[0]:
            return None
        ends = np.array([flow.waypoints[0], flow.link_ends[0]])
        found = _crossing_of(path_under_filter_of(followed, *ends), ends, agent)
        return found or Crossing(flow.links[0], ends[0], ends[1], ends)

    def _enter(self, index: int, crossing: Crossing) -> None:
        agent, course = self._table.agents[index], to_z_up(crossing.trajectory, self._up).copy()
        self.crossings[index] = crossing
        agent["next"] += agent["next"] < agent["end"]
        agent["state"], agent["queued"], agent["excluded"], agent["is_returning"] = ON_LINK, False, False, False
        # It stands a little off the start. That offset fades along the way, so that a climb still begins straight up.
        offset, to_go = (
            self._table.points(np.array([index], np.int32))[0] - course[0],
            np.hypot(*(course - course[-1]).T[:2]),
        )
        course[:-1] += offset * np.minimum(to_go[:-1, None] / max(to_go[0], 1e-300), 1)
        course[0] = agent["x"], agent["y"], agent["z"]
        self._set_course(index, course, len(course) - 1)

    def _turn_back(self, index: int) -> None:
        """Reverses an agent whose way is blocked by one that cannot make room, such as one in a nook."""
        agent, course = self._table.agents[index], self._courses[index].copy()
        ahead = len(course) - int(agent["end_point"] - agent["next_point"])
        if ahead > 1:  # It has cut a corner. It goes back parallel to its course, as getting onto that may be blocked.
            offset, leg = (
                self._table.points(np.array([index], np.int32))[0] - course[ahead],
                course[ahead - 1] - course[ahead],
            )
            course[ahead - 1, :2] += (offset - leg * (offset @ leg) / max(leg @ leg, 1e-300))[:2]
        agent["is_returning"] = not agent["is_returning"]
        self._set_course(index, course[::-1], ahead)

    def _set_course(self, index: int, course: Floats, points_left: int) -> None:
        agents, agent = self._table.agents, self._table.agents[index]
        self._courses[index], agent["link_start"], agent["link_end"] = course, course[0], course[-1]
        agent["remaining"], agent["stall_time"], agent["next_point"], agent["end_point"] = math.inf, 0, 0, points_left
        rows = list(self._courses)
        left = agents["end_point"][rows] - agents["next_point"][rows]
        agents["end_point"][rows] = np.cumsum([len(each) for each in self._courses.values()])
        agents["next_point"][rows] = agents["end_point"][rows] - left
        self._points = np.ascontiguousarray(np.concatenate(list(self._courses.values())))


def _crossing_of(path: Path, ends: Floats, agent: Record) -> Crossing | None:
    segment = segment_of_link(path, ends, agent)
    if segment is None:
        return None
    return Crossing(path.links[segment], path.points[segment], path.points[segment + 1], path.trajectories[segment])


@kernel
def _aim(agents: Records, rows: Ints, points: Floats, dt: float) -> None:
    """Sets the steer point of each agent on a link to where one step along its trajectory leads."""
    for index in rows:
        agent = agents[index]
        if agent.state != ON_LINK:
            continue
        at, left = position3(agent), agent.max_speed * dt
        while agent.next_point + 1 < agent.end_point and distance3(at, row(points, agent.next_point)) <= left:
            left -= distance3(at, row(points, agent.next_point))
            at, agent.next_point = row(points, agent.next_point), agent.next_point + 1
        ahead = row(points, agent.next_point)
        if left < agent.max_speed * dt and distance3(at, ahead) > left:
            ahead = lerp3(at, ahead, left / distance3(at, ahead))
        agent.steer_x, agent.steer_y, agent.steer_z = ahead
