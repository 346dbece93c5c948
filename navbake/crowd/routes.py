"""Routes: the waypoints that agents have still to pass, all in one array.

A route does the job of Detour's path corridor. It holds the corners of the path and not its polygons, so it is the same
on a mesh and on a grid. A leg is the straight line from one waypoint to the next.
"""

import math

import numpy as np

from navbake.geometry.vectors import cross, minus, norm, point_to_z_up, row, xy
from navbake.jit import kernel
from navbake.jit.records import Record, Records, joined, layout
from navbake.queries.path import Path
from navbake.support.arrays import Flags, Floats

LOOK_INTERVAL = 0.15
"""Seconds between an agent's raycasts along its route, or between its samples of a flow field."""

WAYPOINT = layout(
    **dict.fromkeys("xyz", "f8"),
    remaining="f8",  # The length of the route after it.
    turn="f8",  # The length of the difference between the unit headings before and after it, from 0 to 2.
    side="f8",  # 1 for a turn to the left, -1 for one to the right, and else 0.
    tangent_x="f8",  # The sum of those headings.
    tangent_y="f8",
    starts_link="?",
    unit_cost="?",  # See `has_unit_cost`. The same for the whole route.
)

ROUTE = layout(
    target="3f8",
    planned_target="3f8",  # The target at the last search.
    leg_x="f8",  # Where its current leg began.
    leg_y="f8",
    look_timer="f8",  # Seconds until its next raycasts,
    replan_timer="f8",  # and until its next chance of an INTERVAL search.
    cost_factor="f8",  # The route's cost for each unit of its length.
    link_patience="f8",  # The delay at a link after which it seeks to walk round.
    next_detour="f8",  # The crowd's time before which it seeks no detour,
    detour_tries="i4",  # and how often it has found none.
    field_filter="i4",  # While it has `left_field`, the index of that field's filter in `AgentTable.filters`.
    unchecked_steps="i4",  # The steps for which its agent has been `unchecked`.
    is_detour="?",
    on_foot="?",  # It has met a jam, and takes no generated link for the rest of this errand.
    asked_on_foot="?",  # Its last request was for such a path.
)
"""The part of an agent that only a route needs."""


class WaypointStore:
    """A bump allocator of WAYPOINT records. When it is full, the waypoints still in use are copied to a new array."""

    def __init__(self, y_up: bool) -> None:
        self.waypoints, self._used, self._y_up = np.zeros(0, WAYPOINT), 0, y_up

    def assign(self, agents: Records, index: int, points: Floats, links: list[int], unit_cost: bool) -> None:
        """Gives one agent a route through points in the level's frame. `links` are the indices at which links start."""
        if self._used + len(points) > len(self.waypoints):
            self._compact(agents, len(points))
        first, self._used = self._used, self._used + len(points)
        starts_link, out = np.zeros(len(points), bool), self.waypoints[first : self._used]
        starts_link[links] = True
        _write_waypoints(np.array(points, order="C"), self._y_up, starts_link, unit_cost, out)
        agent = agents[index]
        agent["next"], agent["end"] = first + (len(points) > 1 and not starts_link[0]), self._used
        agent["goal_x"], agent["goal_y"], agent["goal_z"] = out[-1].tolist()[:3]

    def points_ahead(self, agent: Record) -> Floats:
        """(n, 3): the waypoints that an agent has still to pass."""
        return np.column_stack([self.waypoints[axis][agent["next"] : agent["end"]] for axis in "xyz"])

    def links_ahead(self, agent: Record) -> list[int]:
        """The indices into `points_ahead` at which links start."""
        return list(np.flatnonzero(self.waypoints["starts_link"][agent["next"] : agent["end"]]).tolist())

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self.waypoints = joined(self.waypoints)  # An array that comes out of a pickle may be read-only.

    def _compact(self, agents: Records, extra: int) -> None:
        counts = agents["end"] - agents["next"]
        ends = np.cumsum(counts)
        kept = np.repeat(agents["end"] - ends, counts) + np.arange(ends[-1])
        waypoints = np.zeros(2 * (len(kept) + extra) + len(agents) + 256, WAYPOINT)
        waypoints[: len(kept)] = self.waypoints[kept]
        self.waypoints, self._used = waypoints, len(kept)
        agents["next"], agents["end"] = ends - counts, ends


def has_unit_cost(path: Path) -> bool:
    """Whether a path's cost equals its length, so that any shortcut over ground of cost 1 is cheaper."""
    return math.isclose(path.cost, path.plan_length, rel_tol=1e-6)


@kernel
def _write_waypoints(points: Floats, y_up: bool, starts_link: Flags, unit_cost: bool, out: Records) -> None:
    """Fills a WAYPOINT for each point, last to first. Walked legs are measured in plan, and links in 3D."""
    remaining, outgoing = 0.0, (0.0, 0.0)
    for index in range(len(points) - 1, -1, -1):
        here, before = point_to_z_up(row(points, index), y_up), point_to_z_up(row(points, max(index - 1, 0)), y_up)
        leg = minus(xy(here), xy(before))
        length = norm(leg)
        incoming = (leg[0] / length, leg[1] / length) if length > 0 else outgoing
        waypoint = out[index]
        waypoint.x, waypoint.y, waypoint.z = here
        waypoint.remaining, waypoint.starts_link, waypoint.unit_cost = remaining, starts_link[index], unit_cost
        waypoint.turn = norm(minus(outgoing, incoming)) if remaining > 0 else 0.0
        is_corner = waypoint.turn > 0 and not (starts_link[index] or starts_link[max(index - 1, 0)])
        waypoint.side = math.copysign(1.0, cross(incoming, outgoing)) if is_corner else 0.0
        waypoint.tangent_x, waypoint.tangent_y = incoming[0] + outgoing[0], incoming[1] + outgoing[1]
        remaining += norm((length, here[2] - before[2])) if starts_link[max(index - 1, 0)] else length
        outgoing = incoming
