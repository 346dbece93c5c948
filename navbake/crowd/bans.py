"""Holds agents to their `avoid`: keeps a placed one on its side of excluded ground, and leads out one that is on it.

While an agent is `excluded` it has a route whose first part is the nearest way out. It moves only along that, however
it is pushed, and plans again as soon as it is out.
"""

import numpy as np

from navbake.crowd.agent_record import IDLE, NO_FIELD, ON_LINK, moves_from
from navbake.crowd.agent_table import AgentTable
from navbake.crowd.planner import RoutePlanner
from navbake.crowd.repaths import NO_REPATH, OFF_ROUTE
from navbake.queries.motion_records import NO_LOCATION
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.motion_queries import MotionQueries

_WALKED_SECONDS = 0.25
"""`place` is a walk if it moves an agent by at most its radius and this much of its speed, and otherwise a teleport."""


def stop_at_bans(queries: MotionQueries, table: AgentTable, rows: Ints, points: Floats, locations: Ints) -> None:
    """Where excluded ground is in the way of a short move to a snapped point, replaces that by where the move stops."""
    walks = np.flatnonzero(_has_bans(table, rows) & (locations != NO_LOCATION))
    if not len(walks):
        return
    agents = table.agents[rows[walks]]
    offsets = points[walks] - table.points(rows[walks])
    is_short = np.linalg.norm(offsets, axis=1) <= agents["radius"] + _WALKED_SECONDS * agents["max_speed"]
    walks, agents, offsets = (each[is_short & ~agents["excluded"]] for each in (walks, agents, offsets))
    held, free, placed = (moves_from(agents, offsets[:, None, :2])[:, 0].copy() for _ in range(3))
    held["margin"] = free["margin"] = free["filter"] = 0
    (placed["x"], placed["y"], placed["z"]), placed["location"] = points[walks].T, locations[walks]
    queries.move_along_surface(held, table.filters)
    queries.move_along_surface(free, table.filters)
    queries.mark_excluded(placed, table.filters)
    is_stopped = np.hypot(held["x"] - free["x"], held["y"] - free["y"]) > 1e-6 * np.linalg.norm(offsets, axis=1)
    is_stopped |= placed["is_excluded"]
    points[walks[is_stopped]] = np.column_stack([held[axis][is_stopped] for axis in "xyz"])
    locations[walks[is_stopped]] = held["location"][is_stopped]


def update_excluded(queries: MotionQueries, table: AgentTable, rows: Ints) -> Ints:
    """Sets `excluded` for these agents, and returns those for which it has changed."""
    agents, on_ground = table.agents, rows[_has_bans(table, rows)]
    before, agents["excluded"][rows] = agents["excluded"][rows], False
    if len(on_ground):
        moves = moves_from(agents[on_ground], np.zeros((len(on_ground), 1, 2))).reshape(-1)
        queries.mark_excluded(moves, table.filters)
        agents["excluded"][on_ground], agents["location"][on_ground] = moves["is_excluded"], moves["location"]
    return np.asarray(rows[(before != agents["excluded"][rows]) & _is_on_ground(table, rows)])


def request_ways_out(table: AgentTable, planner: RoutePlanner, rows: Ints) -> None:
    """Has each of these excluded agents ask for a route if it has none. With no point to go to, it only gets out."""
    agents = table.agents
    rows = rows[~table.has_route(rows) & (agents["repath"][rows] == NO_REPATH)]
    aimless = rows[~agents["has_target"][rows] | (agents["field"][rows] != NO_FIELD)]
    table.routes["target"][aimless] = table.points(aimless)
    planner.drop_routes(rows, OFF_ROUTE)


def _has_bans(table: AgentTable, rows: Ints) -> Flags:
    """Whether each agent is on the ground, and avoids anything."""
    avoids = np.array([bool(each.avoid) for each in table.filters])
    return np.asarray(avoids[table.agents["filter"][rows]] & _is_on_ground(table, rows))


def _is_on_ground(table: AgentTable, rows: Ints) -> Flags:
    states = table.agents["state"][rows]
    return np.asarray((states >= IDLE) & (states != ON_LINK))
